"""Splits a document into its releases, judging by its place whether a heading that could name one does."""

import re
from itertools import pairwise
from typing import NamedTuple

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.text import shorten
from releasefeed.api.versions import Series, Version, parse_version
from releasefeed.notes.classify.classification import Position
from releasefeed.notes.classify.decision import judge
from releasefeed.notes.document.blocks import Block, Shape, positions_of
from releasefeed.notes.document.dates import date_in, date_line, puts_day_first
from releasefeed.notes.document.headings import Role, role_of
from releasefeed.notes.document.outline import RELEASE_LABEL
from releasefeed.notes.document.release_headings import (
    ReleaseHeading,
    is_unreleased,
    release_heading,
    upgrade_heading,
)

_SOME_VERSION = re.compile(r"(?<![\d.])(?:\d{1,9}\.\d{1,9}(?:\.\d{1,9})?|(?<=\bv)\d{1,9}\b)")
_OF_SOMETHING_ELSE = re.compile(r"(?i)\b(?:kubernetes|k8s|go|since|from|before|older|earlier|previous)\b|\.x")


class Section(NamedTuple):
    """The blocks under a release's heading. With no heading, those that come before the first."""

    heading: ReleaseHeading | None
    title: Block | None
    blocks: list[Block]


Releases = dict[Version, list[Section]]
_Starts = dict[int, ReleaseHeading]


class StrayHeading(NamedTuple):
    """A heading that may start a release's notes, and is in none. With no version, any plan may need it."""

    heading: str
    version: Version | None


def split_releases(blocks: list[Block], *, or_guide: bool = False) -> list[Section]:
    headings = positions_of(blocks, Shape.HEADING)
    starts = _release_starts(blocks, headings)
    if or_guide:
        starts |= _guide_starts(headings, starts)
    ends = [*sorted(starts), len(blocks)]
    sections = (Section(starts[at], blocks[at], blocks[at + 1 : end]) for at, end in pairwise(ends))
    return [Section(None, None, blocks[: ends[0]]), *sections]


def own_sections(sections: list[Section], version: Version) -> list[Section]:
    """The parts of one release's notes that are about it, where they also embed other releases.

    Others are left out only if the release has a heading of its own, and theirs is dated or no deeper, which
    shows that they are not its parts. Its prereleases stay, since their changes are its changes.
    """
    own = [title.number for heading, title, _ in sections if heading and title and heading.names(version)]
    level, numbers = min(own, default=0), (*version.numbers, 0, 0)[:4]
    return [
        section
        for section in sections
        if not (own and (heading := section.heading) and section.title)
        or heading.names(version)
        or (*heading.version.numbers, 0, 0)[:4] == numbers
        or (section.title.number > level and not heading.date)
    ]


def by_version(sections: list[Section], tag_prefix: str) -> Releases:
    """The sections of one line of releases. Two lines are never mixed."""
    found = [(s.heading, s) for s in sections if s.heading and not s.heading.unreleased]
    prefixes = {heading.prefix for heading, _ in found}
    if not tag_prefix and len(prefixes) > 1 and "" not in prefixes:
        raise FeedError(
            Reason.INVALID_SPEC,
            f"the headings have several tag prefixes ({', '.join(sorted(prefixes)[:10])}); "
            "set versions.tagPrefix to one of them",
        )
    wanted = (tag_prefix, tag_prefix.removesuffix("v")) if tag_prefix or len(prefixes) > 1 else prefixes
    releases: Releases = {}
    for heading, section in found:
        if not heading.is_series and (heading.prefix in wanted or f"{heading.name} " in wanted):
            for version in (heading.version, *heading.also):
                releases.setdefault(version, []).append(section)
    # What is said of a whole series comes with its first release.
    in_order = sorted(releases, key=lambda version: (bool(version.prerelease), version), reverse=True)
    first = {version.series: version for version in in_order}
    preamble = _preamble(sections)
    # A heading with a number in it may be that of another release.
    is_own = not any(b.shape is Shape.HEADING and re.search(r"\d", b.text) for b in preamble)
    is_one_series = len(first) == 1 and (len(releases) == 1 or not in_order[-1].is_patch)
    if is_own and is_one_series and not sections[0].heading and any(map(_flags, preamble)):
        releases[in_order[-1]].append(Section(None, None, preamble))
    for heading, section in found:
        if heading.is_series and heading.version.series in first:
            releases[first[heading.version.series]].append(section)
    return releases


def left_out(sections: list[Section], found: Releases, tag_prefix: str) -> list[StrayHeading]:
    taken = [section for own in found.values() for section in own]
    level = max((section.title.number for section in taken if section.title), default=0)
    peer_levels = {*range(level + 1), RELEASE_LABEL}
    majors = [version.numbers[0] for version in found] or [0]
    near = range(min(majors), max(majors) + 2)
    # Flagged text above all releases is in none, unless it went with one, or is under a stray heading.
    flagged = next(filter(_flags, _preamble(sections)), None) if all(s.title for s in taken) else None
    strays = []
    for heading, title, blocks in sections:
        # Choosing a prefix says that the headings with another are another product's.
        is_due = heading and not (heading.unreleased or heading.is_series or (tag_prefix and heading.prefix))
        for block in [title, *blocks] if title and is_due else blocks:
            is_peer = block.shape is Shape.HEADING and block.number in peer_levels
            version = _version_in(block.text[:200]) if is_peer else None
            if version and version not in found and version.numbers[0] in near:
                strays.append(StrayHeading(shorten(block.text, 100), version))
            elif block is flagged and found and not strays:
                strays.append(StrayHeading(shorten(block.text, 100), None))
    return strays


def _version_in(title: str) -> Version | None:
    if heading := upgrade_heading(title) or release_heading(title):
        return None if _OF_SOMETHING_ELSE.search(heading.name) else heading.version
    number = None if _OF_SOMETHING_ELSE.search(title) else _SOME_VERSION.search(title)
    return parse_version(number[0] + ".0" * ("." not in number[0])) if number else None


def _preamble(sections: list[Section]) -> list[Block]:
    """What stands above all releases, less the document's title and what is not released yet."""
    blocks = sections[0].blocks
    start = int(bool(blocks) and blocks[0].shape is Shape.HEADING and blocks[0].number == 1)
    ends = (at for at, b in enumerate(blocks) if b.shape is Shape.HEADING and is_unreleased(b.text))
    return blocks[start : next(ends, None)]


def _flags(block: Block) -> bool:
    if block.shape is Shape.HEADING:
        return role_of(block.text) in (Role.BREAKING, Role.MIXED)
    return bool(block.alert and (verdict := judge(block, Position())) and verdict.breaking)


def _release_starts(blocks: list[Block], headings: dict[int, Block]) -> _Starts:
    named = [(at, b.number, found) for at, b in headings.items() if (found := release_heading(b.text))]
    if any(level < RELEASE_LABEL and not found.name for _, level, found in named):
        named = [each for each in named if each[1] < RELEASE_LABEL]
    day_first = puts_day_first(blocks[at].text for at, _, _ in named)
    has_unnamed = any(not found.name and found.tidy for _, _, found in named)
    starts: _Starts = {}
    names: set[str] = set()
    current_level, current_major = 0, 0
    for position, (index, level, found) in enumerate(named):
        complete, major = len(found.version.numbers) > 2, found.version.numbers[0]
        for _, below, first in named[position + 1 : position + 2]:
            if not complete and below > level and first.version.series == found.version.series:
                found = found._replace(is_series=len(first.version.numbers) > 2)
        if not found.date and day_first is not None:
            found = found._replace(date=date_in(blocks[index].text, day_first=day_first))
        inside = 0 < current_level < level
        is_title = index == 0 and level == 1 and complete and not has_unnamed
        is_dated = found.date or any(date_line(block.text) for block in blocks[index + 1 : index + 2])
        if not (is_title or is_dated or found.is_series):
            foreign = found.name and (not found.tidy or found.name not in names)
            if foreign and (inside or not found.tidy or (has_unnamed and (current_level or not complete))):
                continue
            if (inside and not (complete and found.tidy)) or not (complete or found.tidy):
                continue
            if inside and level > current_level + 1 and major != current_major:
                continue
        starts[index] = found
        if not found.is_series:
            current_level, current_major = level, major
            names.add(found.name)
    return _with_unreleased(starts, headings)


def _with_unreleased(starts: _Starts, headings: dict[int, Block]) -> _Starts:
    """A "TBD" that nobody filled in is out once a later release of its line is. An "Unreleased" heading below
    all releases, as in a changelog kept oldest first, ends the last. Between two, it was never renamed."""
    highest: dict[tuple[str, Series | None], Version] = {}
    for found in sorted((each for each in starts.values() if not each.unreleased), key=lambda h: h.version):
        highest[found.prefix, None] = highest[found.prefix, found.version.series] = found.version
    settled: _Starts = {}
    last, final = None, max(starts, default=0)
    for index, block in headings.items():
        if own := starts.get(index):
            latest = highest.get((own.prefix, own.version.series if own.version.is_patch else None))
            is_out = own.unreleased and latest and latest > own.version
            settled[index] = last = own._replace(unreleased=False) if is_out else own
        elif last and index > final and "unreleased" in block.text.lower() and is_unreleased(block.text):
            settled[index] = last._replace(unreleased=True)
    return settled


def _guide_starts(headings: dict[int, Block], starts: _Starts) -> _Starts:
    """Headings such as "Upgrading to v2", unless they are sections of the releases in `starts`."""
    found = {at: up for at, b in headings.items() if at not in starts and (up := upgrade_heading(b.text))}
    levels = {headings[at].number for at in starts} or {min((headings[at].number for at in found), default=0)}
    first = min(starts, default=None)
    peers = {at for at, b in headings.items() if first is not None and at > first and b.number in levels}
    if peers <= starts.keys() | found.keys():
        return {at: heading for at, heading in found.items() if headings[at].number in levels}
    return {}
