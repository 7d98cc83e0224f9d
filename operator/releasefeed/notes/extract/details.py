"""Facts that an entry states: resources, renames, impact and advisories."""

import re
from itertools import pairwise

from releasefeed.api.changes import Resource
from releasefeed.api.finding import Rename
from releasefeed.api.text import shorten
from releasefeed.notes.classify import renames
from releasefeed.notes.document.blocks import Block

_GROUP = r"(?:[a-z][a-z0-9-]{0,62}\.){1,5}[a-z]{2,10}"
_API_VERSION = r"v\d{1,8}(?:(?:alpha|beta|api|preview)\d{0,8}){0,3}"
_KIND = r"[A-Z][A-Za-z0-9]{2,80}"
_FIELD = r"[A-Za-z][\w\[\]*]{0,80}(?:\.[A-Za-z\[][\w\[\]*]{0,80}){0,15}"
_QUALIFIED = re.compile(
    rf"(?<![\w./-])({_GROUP})/(?:({_API_VERSION})/)?({_KIND})\b(?![/-])(?:`?:? (?:[Pp]roperty"
    rf"|[Ff]ield) `?\.?({_FIELD}))?"
)
_PATH = re.compile(rf"(?<![\w./-])(?:({_KIND})(?:\.|`? `?\.?)|\.)?((?:[Ss]pec|[Ss]tatus)\.{_FIELD})")
_NAMED_KIND = re.compile(
    r"(?<![\w./-])([A-Z]++[a-z0-9]++[A-Z][A-Za-z0-9]{0,80}+|(?<=`)[A-Z][a-z]++)`? (?:CRDs?|CRs?"
    r"|(?:custom )?resources?|objects?|kind)\b"
)
_IS_KIND = re.compile(r"[A-Z]+[a-z0-9]+[A-Z]|Cluster$|Machine$")
_IMPACT = re.compile(
    r"(?i)(?:^|(?<=\s))((?:(?:minimal|small|low|minor|moderate|medium|large|high|major) )?impact): *+(.+)"
)
_ADVISORY = re.compile(r"\b(?:CVE-\d{4}-\d{4,8}|GHSA(?:-[a-z0-9]{4}){3})\b")
_MOST = 200


def resources_in(blocks: list[Block]) -> list[Resource]:
    found: list[tuple[str, str, str, str]] = []
    for block in blocks:
        cells = block.cells or {}
        if field := cells.get("property") or cells.get("field"):
            kind = cells.get("resource") or cells.get("kind", "")
            found.append((cells.get("group", ""), "", kind.strip("`"), field.strip("`")))
        elif "/" in block.text and (qualified := _QUALIFIED.findall(block.text)):
            found += qualified
        else:
            kinds = _NAMED_KIND.findall(block.text)
            fields = _PATH.findall(block.text) if "pec." in block.text or "tatus." in block.text else []
            only = kinds[0] if len(set(kinds)) == 1 else ""
            paths = [("", "", k if _IS_KIND.match(k) else only, f) for k, f in fields]
            found += paths or [("", "", kind, "") for kind in kinds]
    return [
        Resource(group=group[:253], version=version, kind=kind[:253], field=field[:1000])
        for group, version, kind, field in list(dict.fromkeys(found))[:_MOST]
    ]


def renames_in(blocks: list[Block]) -> list[Rename]:
    found: dict[str, str] = {}
    for block in blocks:
        for (title, old), (next_title, new) in pairwise((block.cells or {}).items()):
            if title.startswith(("old", "before", "previous")) and next_title.startswith(("new", "after")):
                found.setdefault(old.strip("`")[:200], new.strip("`")[:200])
        found |= {pair.from_: pair.to for pair in renames.renames_in(block.text) if pair.from_ not in found}
    return [Rename(from_=old, to=new) for old, new in found.items() if old and new and old != new][:_MOST]


def impact_in(text: str) -> str:
    """The notes' own impact line, with its size where they give one."""
    match = _IMPACT.search(text) if "mpact:" in text else None
    if not match:
        return ""
    return shorten(match[2] if match[1].lower() == "impact" else f"{match[1]}: {match[2]}", 2000)


def advisories_in(text: str) -> list[str]:
    return list(dict.fromkeys(_ADVISORY.findall(text))) if "CVE-" in text or "GHSA-" in text else []
