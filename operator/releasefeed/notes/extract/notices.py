"""What notes say of releases and of other documents: where they start, what to avoid, and what to read."""

import re
from collections.abc import Iterator

from releasefeed.api.release import Avoid
from releasefeed.api.text import shorten
from releasefeed.api.versions import Version, parse_version, split_tag
from releasefeed.notes.classify import sentences
from releasefeed.notes.document import inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.entries import Entry
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract.prose import Prose

_MOST = 20
_SINCE = re.compile(
    r"(?i)\W*+(?:(?:all|full|no|what.s) )?(?:change[sd]?|change ?log|commits|new) (?:since|from) (?:the )?"
    r"(?:release |version )?[`(]?([\w./+-]++)"
)
_COMPARISON = re.compile(r"/compare/(\S{1,200}?)\.{2,3}([^\s?#]+)")

_VERSION = r"v?\d{1,9}\.\d{1,9}\.\d{1,9}(?:-[\w.]{0,30}\w)?"
_NOUN = r"(?:release|version|tag)"
_RELEASE = rf"(?:this (?:\w+ )?(?:{_NOUN}|build)|(?:the )?(?:{_NOUN} )?({_VERSION}))"
_WITHDRAWN = r"(?:yanked|retracted|withdrawn|recalled|revoked)"
_DO_NOT = r"(?:do not|don['\u2019]t|never|(?:should|must) not|(?:recommend|advise) (?:against|not)|avoid)"
_USE = r"(?:(?:us|instal+|deploy|run+|appl)(?:e|y|y?ing)?|(?:upgrad|updat)(?:e|ing) to)"
_AVOIDED = re.compile(
    rf"(?i)(?:^|[:,;] |\b(?:that|and) )\W*+{_RELEASE}(?: release)?(?: [^.]{{1,100}}? and(?: it)?)? "
    rf"(?:(?:is|was|(?:has|have) been) (?:\w+ )?(?:{_WITHDRAWN}|pulled\b(?! from \S+\.| in)|broken)"
    r"|(?:should|must) (?:not be (?:used|installed|deployed)|be (?:skipped|avoided)))(?! in production)"
    rf"|\b(?:{_DO_NOT} (?:{_USE} (?:(?:\w+ ){{1,2}}(?:from|of) )?)?|(?<!not )(?<!n't )(?<!never )skip "
    rf"|(?:retract|yank|withdraw)\w* ){_RELEASE}(?![\w-]|\.\d)"
    r"(?! (?:of|in production|for production|directly|from|before|without|until)\b)"
    rf"|{_RELEASE} [^.]{{1,100}}[.,;] (?:please |so )?(?:{_DO_NOT} {_USE}|skip) it\b(?! in production)"
)
_NAMES_A_RELEASE = re.compile(r"[Hh][Ii][Ss] |\.\d+\.\d")
_MARKED = re.compile(rf"\b(?:{_WITHDRAWN}|{_DO_NOT} {_USE}|broken|pulled)\W*+(?:$|(?<=[\])]))", re.I)
_ONLY_MARKED = re.compile(rf"(?i)\W*+(?:\w+: )?(?:{_WITHDRAWN}|(?:please )?{_DO_NOT} {_USE})(?:\W*+$|[.!:,])")
_INSTEAD = re.compile(rf"\b(?:use|to|take|install|for|by|of) (?:release |version )?({_VERSION})", re.I)
_SENT_ON = re.compile(rf"\b(?:{_USE} ({_VERSION}) instead|(?:directly|straight) to ({_VERSION}))", re.I)
_AVOID_CUES = "yank,retract,withdr,recalled,revoked,pulled,broken,skip,avoid,against,instead,ly to,ght to"
_NEGATED_USE = "t us,t be ,t install,t deploy,t run,t appl,t up,not v,not this,never"

_NO_BREAKS = re.compile(
    r"(?i)(?:^\W*+|\b(?:there (?:are|were)|release|version)(?: \w+){0,2} )(?:no|without"
    r"|not \w+(?: any)?) breaking ch|\b(?:release|version) is (?:fully )?backwards?.compatible"
    r"|^\W*+breaking changes?: (?:none|no|n/a)\W*+$"
)

_TOPIC = r"(?:upgrad(?:e|ing)|migration|breaking.changes?)[ -]"
_GUIDE_NAME = re.compile(rf"\b(?:{_TOPIC}(?:guide|doc\w*|page)|(?:upgrad|migrat)[\w.-]{{0,40}}\.md\b)", re.I)
_GUIDE = re.compile(rf"{_GUIDE_NAME.pattern}|\b{_TOPIC}(?:notes|instructions|steps|procedure)", re.I)
_OF_UPGRADING = re.compile(r"upgrad|migrat|breaking.change", re.I)
_BEFORE_UPGRADING = re.compile(
    r"(?i)\b(?:(?:before|when|to) (?:you )?(?:upgrad|migrat)|before (?:you )?(?:updat|roll|appl|deploy)"
    r"|(?:coming|upgrading|migrating) from\b)"
)
_SENDS = re.compile(
    r"(?i)\b(?:see|read|refer|follow|consult|review|check|visit|look at|(?:found|available|described"
    r"|documented|listed|are|is) (?:at|in|on|here))\b"
)
_NO_GUIDE = re.compile(
    r"^#|/(?:pulls?|issues|merge_requests|commits?|compare|releases/tag|proposals|developers?)\b"
    r"|/install(?!.*upgrad)"
)
# Advice for others than those who upgrade today.
_NOT_FOR_NOW = re.compile(r"deprecat|\bfor (?:providers|developers|contributors)\b", re.I)
_GUIDELESS = frozenset({Role.DOCUMENTATION, Role.DEPENDENCIES, Role.FEATURE})


def changes_since(prose: Prose, titles: list[Block], version: Version) -> str | None:
    """Of several statements the highest counts, since it claims to cover the least."""
    tags: list[str] = []
    for block in [*titles, *(block for block, _ in prose.containing("change,since ,..,compare"))]:
        if block.shape is not Shape.ITEM and (since := _SINCE.match(block.text)):
            tags.append(since[1].rstrip("."))
        if "/compare/" in block.html and "→" not in block.text:
            compared = filter(None, (_COMPARISON.search(link.target) for link in inline.links(block.html)))
            tags += [ends[1] for ends in compared if _version_of_tag(ends[2]) == version]
    earlier = [start for start in map(_version_of_tag, tags) if start and start < version]
    return max(earlier).text if earlier else None


def avoided(prose: Prose, titles: list[Block], version: Version) -> list[Avoid] | None:
    """The releases that are withdrawn or to be skipped. `titles` are this release's own headings."""
    statements = [(version, title.text) for title in titles if _MARKED.search(title.text[:300])]
    for block, role in prose.containing(f"{_AVOID_CUES},{_NEGATED_USE}"):
        if role is not Role.DEPENDENCIES and block.label.role is not Role.INTERNAL:
            statements += [(each, block.text) for each in _avoided_in(block, version)]
    found: dict[Version, Avoid] = {}
    for each, text in statements[:_MOST]:
        named = filter(None, map(parse_version, _INSTEAD.findall(text.replace("`", ""))))
        instead = next((better.text for better in named if better > each), None)
        if each not in found or (instead and not found[each].instead):
            found[each] = Avoid(version=each.text, instead=instead, text=shorten(text, 1000))
    return list(found.values()) or None


def linked_guides(prose: Prose, base: str) -> list[str] | None:
    """The address of each guide that users are sent to, or its name where the notes give no address."""
    found: list[str] = []
    for block, role in prose.containing(
        "upgrad,migrat,breaking,see ,refer ,before ,coming ", or_under=Role.UPGRADE
    ):
        text, links = block.text, inline.links(block.html)
        pages = [link for link in links if not _NO_GUIDE.search(link.target)]
        name = None if links or "below" in text else _GUIDE_NAME.search(text)
        if not (pages or name):
            continue
        is_urged = _BEFORE_UPGRADING.search(text)
        is_sent = _SENDS.search(text) or (pages and pages[0].text == text)
        is_in_passing = not is_sent or (block.label.role or role) in _GUIDELESS
        is_of_one_change = block.shape is Shape.ITEM and is_in_passing
        if not is_urged and (is_of_one_change or role is Role.DEPRECATED or _NOT_FOR_NOW.search(text)):
            continue
        named = [link for link in pages if _OF_UPGRADING.search(f"{link.text} {link.target}")]
        if name:
            found += [name[0]] if is_sent else []
        elif _GUIDE.search(text) or (is_sent and (named or is_urged or role is Role.UPGRADE)):
            found += [inline.web_address(link.target, base) or link.target for link in named or pages[:1]]
    return [shorten(guide, 2000) for guide in dict.fromkeys(found)][:_MOST] or None


def declares_no_breaks(prose: Prose, placeholders: list[Entry]) -> bool:
    said = (_NO_BREAKS.search(block.text) for block, _ in prose.containing("breaking,compatible"))
    return any(said) or any(entry.place.role is Role.BREAKING for entry in placeholders)


def _avoided_in(block: Block, version: Version) -> Iterator[Version]:
    text = block.text.replace("`", "")
    if block.shape is not Shape.ITEM and _ONLY_MARKED.match(sentences.first(text)):
        yield version
    if not _NAMES_A_RELEASE.search(text):
        return
    for match in _AVOIDED.finditer(text):
        named = parse_version(next(filter(None, match.groups()), version.text))
        # Another major's number is most likely that of another product.
        if named and abs(named.numbers[0] - version.numbers[0]) <= 1:
            yield named
    for better in (parse_version(match[1] or match[2]) for match in _SENT_ON.finditer(text)):
        if better and better > version and better.series == version.series:
            yield version


def _version_of_tag(tag: str) -> Version | None:
    parts = split_tag(tag.replace("%2F", "/"))
    return parts[1] if parts else None
