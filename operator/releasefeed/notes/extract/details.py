"""Facts that an entry states: resources, renames, impact and advisories."""

import re

from releasefeed.api.changes import Resource
from releasefeed.api.finding import Rename
from releasefeed.api.text import shorten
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
_MAY_NAME_KIND = re.compile(r"[ ](?:CR|resource|object|kind)")
_IS_KIND = re.compile(r"[A-Z]+[a-z0-9]+[A-Z]|Cluster$|Machine$")
_TOKEN = (
    r'(?:`([^`]{1,200})`|"([^"\s]{1,200})"|(?<![\w./-])(--?[a-z][\w.-]{0,100}(?<!\.)'
    r"|(?=[\w/-]{1,60}[._][A-Za-z]|[A-Za-z][a-z]{1,60}[A-Z])[\w./-]{3,200}(?<!\.)))"
)
_FILL = r"(?:[\w-]{1,30} ){0,3}?"
# Each pattern with text that an entry must hold for it to be worth trying.
_RENAMES = (
    (("=>", "->", "→"), re.compile(rf"{_TOKEN} ?(?:=+>|-+>|→) ?{_TOKEN}")),
    (
        ("enam", "eplac", "Move", " move"),
        re.compile(
            rf"\b(?i:renam|replac|mov)(?:e|es|ed|ing) {_FILL}{_TOKEN} {_FILL}(?:to|into|with|by"
            rf"|as) {_FILL}{_TOKEN}"
        ),
    ),
    (
        (" from ",),
        re.compile(
            r"\b(?i:renamed?|moved?|changed? (?:\S+ ){0,4}(?:name|group|label"
            rf"|prefix)) (?:\S{{1,60}} ){{0,5}}?from {_TOKEN} to {_TOKEN}"
        ),
    ),
    (
        ("renamed", "moved to", "replaced", "favo", "now called", "now named"),
        re.compile(
            rf"{_TOKEN} (?!and |or )(?:[\w-]{{1,30}}+ ){{0,9}}?(?:renamed (?:to|as|into)|moved to"
            rf"|replaced (?:by|with)|in favou?r of|now (?:called|named)) (?:the )?{_TOKEN}"
        ),
    ),
    ((" is now ",), re.compile(rf"{_TOKEN} (?:flag|field|option) is now {_TOKEN}(?:\.|$)")),
)
_MAY_RENAME = re.compile("|".join(cue for cues, _ in _RENAMES for cue in cues).replace(" ", "[ ]"))
_IMPACT = re.compile(
    r"(?:^|(?<=\s))((?:(?:minimal|small|low|minor|moderate|medium|large|high|major) )?impact): *+(.+)",
    re.I,
)
_ADVISORY = re.compile(r"\b(?:CVE-\d{4}-\d{4,8}|GHSA(?:-[a-z0-9]{4}){3})\b")
_MOST = 200


def resources_in(blocks: list[Block]) -> list[Resource]:
    found: list[tuple[str, str, str, str]] = []
    for block in blocks:
        cells = block.cells or {}
        if field := cells.get("property") or cells.get("field"):
            found.append((cells.get("group", ""), "", cells.get("resource") or cells.get("kind", ""), field))
        elif "/" in block.text and (qualified := _QUALIFIED.findall(block.text)):
            found += qualified
        else:
            kinds = _NAMED_KIND.findall(block.text) if _MAY_NAME_KIND.search(block.text) else []
            fields = _PATH.findall(block.text) if "pec." in block.text or "tatus." in block.text else []
            only = kinds[0] if len(set(kinds)) == 1 else ""
            paths = [("", "", k if _IS_KIND.match(k) else only, f) for k, f in fields]
            found += paths or [("", "", kind, "") for kind in kinds]
    return [
        Resource(
            group=group[:253], version=version, kind=kind.strip("`")[:253], field=field.strip("`")[:1000]
        )
        for group, version, kind, field in list(dict.fromkeys(found))[:_MOST]
    ]


def renames_in(blocks: list[Block]) -> list[Rename]:
    found: dict[str, str] = {}
    for block in blocks:
        if not block.cells and not _MAY_RENAME.search(block.text):
            continue
        titles, cells = list(block.cells or ()), list((block.cells or {}).values())
        for index, title in enumerate(titles[:-1]):
            if title.startswith(("old", "before", "previous")) and titles[index + 1].startswith(
                ("new", "after")
            ):
                found.setdefault(cells[index].strip("`")[:200], cells[index + 1].strip("`")[:200])
        for cues, pattern in _RENAMES:
            if any(cue in block.text for cue in cues):
                for match in pattern.finditer(block.text):
                    old, new = filter(None, match.groups())
                    found.setdefault(old, new)
    return [Rename(from_=old, to=new) for old, new in found.items() if old and new and old != new][:_MOST]


def impact_in(text: str) -> str:
    """The notes' own impact line, with its size where they give one."""
    match = _IMPACT.search(text) if "mpact:" in text else None
    if not match:
        return ""
    return shorten(match[2] if match[1].lower() == "impact" else f"{match[1]}: {match[2]}", 2000)


def advisories_in(text: str) -> list[str]:
    return list(dict.fromkeys(_ADVISORY.findall(text))) if "CVE-" in text or "GHSA-" in text else []
