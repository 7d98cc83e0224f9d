"""Release notes in, releases out. docs/reading-notes.md gives the grammar.

    markup     any form of document → HTML          entries   an outline → its entries
    blocks     HTML → blocks                        verdicts  an entry → breaking, deprecation, migration
    outline    blocks → releases and sections       findings  entries → a Release

Every finding names the rule that made it.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from releasefeed.api.release import Release
from releasefeed.api.versions import Version, version_of
from releasefeed.notes.classify.decision import Position
from releasefeed.notes.document import boilerplate, inline, outline
from releasefeed.notes.document.blocks import Block, Shape, read_blocks
from releasefeed.notes.document.dates import front_matter_date
from releasefeed.notes.document.entries import find_entries
from releasefeed.notes.document.headings import Role, guide_role, role_of
from releasefeed.notes.document.markup import MOST_FINDINGS, Page, render, too_many
from releasefeed.notes.document.outline import Section
from releasefeed.notes.document.release_headings import release_heading, upgrade_heading
from releasefeed.notes.extract import notices
from releasefeed.notes.extract.compatibility import compatibility_of
from releasefeed.notes.extract.prose import Prose
from releasefeed.notes.findings import build_release
from releasefeed.notes.merging import merge, without_repeats

__all__ = ["Outlined", "merge", "outline_releases", "read_guide", "read_notes"]


class Outlined(NamedTuple):
    """A release that a heading names. Its entries are judged only when `read` is called, once."""

    version: Version
    released_at: str | None
    read: Callable[[], Release]

    @property
    def prerelease(self) -> bool:
        return bool(self.version.prerelease)


def read_notes(
    text: str, *, version: str | None = None, url: str = "", tag_prefix: str = ""
) -> list[Release]:
    """The releases that the headings name, highest first; with `version`, that release alone."""
    if version is None:
        return [release.read() for release in outline_releases(text, url=url, tag_prefix=tag_prefix)]
    page = render(text)
    sections = outline.split_releases(read_blocks(page.html))
    place = Position(role=_document_role(page, sections))
    own = version_of(version)
    return [_outlined(page, outline.own_sections(sections, own), own, url, place).read()]


def outline_releases(text: str, *, url: str = "", tag_prefix: str = "") -> list[Outlined]:
    """The releases that the headings name, highest first."""
    page = render(text)
    sections = outline.split_releases(read_blocks(page.html), or_guide=release_heading(page.title) is None)
    place = Position(role=_document_role(page, sections))
    if not any(section.heading for section in sections):
        sections[0].heading = release_heading(page.title) or upgrade_heading(page.title)
    by_version: dict[Version, list[Section]] = {}
    for heading, section in outline.released(sections, tag_prefix):
        by_version.setdefault(heading.version, []).append(section)
    if len(by_version) > 1:
        page = Page()
    room = MOST_FINDINGS - len(by_version)
    if room < 0:
        raise too_many()

    def counted(read: Callable[[], Release]) -> Release:
        nonlocal room
        release = read()
        room -= len(release.findings) + len(release.security)
        if room < 0:
            raise too_many()
        return release

    found = (_outlined(page, by_version[each], each, url, place) for each in sorted(by_version, reverse=True))
    return [each._replace(read=partial(counted, each.read)) for each in found]


def read_guide(text: str, *, version: str, url: str = "") -> Release:
    """A provider's separate guide to one release: its findings, with no list of other changes."""
    page = render(text)
    blocks = read_blocks(page.html)
    title = page.title or next((block.text for block in blocks[:1] if block.shape is Shape.HEADING), "")
    role = guide_role(f"{title} {url.rpartition('/')[2]}")
    # Every part is kept, whatever version its heading names: a guide is read for one upgrade.
    place = Position(role=role, developers=any(map(boilerplate.addresses_developers, blocks[:3])))
    guide = _outlined(Page(), outline.split_releases(blocks), version_of(version), url, place).read()
    guide.changes, guide.released_at, guide.changes_since, guide.linked_guides = [], None, None, None
    return guide.recount()


def _document_role(page: Page, sections: list[Section]) -> Role:
    """Notes that are titled as an upgrade guide, or as a list of breaking changes, are read as one."""
    if guide_role(page.title) is Role.BREAKING:
        return Role.BREAKING
    top = [b.text for b in sections[0].blocks[:1] if b.shape is Shape.HEADING and b.number == 1]
    if len(sections) > 1 and top and role_of(top[0]) is Role.BREAKING:
        return Role.BREAKING
    titled = any(role_of(title) is Role.UPGRADE or upgrade_heading(title) for title in (page.title, *top))
    return Role.UPGRADE if titled or any(s.heading and s.heading.guide for s in sections) else Role.GENERAL


def _outlined(page: Page, sections: list[Section], version: Version, url: str, place: Position) -> Outlined:
    url = inline.web_address(url)
    dates, links = [], []
    for section in sections:
        date = outline.take_date(section.blocks)
        if section.heading is None or section.heading.version == version:
            dates += [section.heading and section.heading.date, date]
            links += [inline.first_link(section.title.html, url)] if section.title else []
    released_at = next(filter(None, dates), None) or (front_matter_date(page.date) if page.date else None)

    def read() -> Release:
        blocks = _take_blocks(sections)
        prose = Prose(blocks)
        titles = [s.title for s in sections if s.title and s.heading and s.heading.version == version]
        release = build_release(find_entries(blocks, place), version.text, url)
        release.compatibility = compatibility_of(prose, version)
        release.changes_since = notices.changes_since(prose, titles, version)
        release.avoid = notices.avoided(prose, titles, version)
        release.linked_guides = notices.linked_guides(prose, url)
        release.released_at = released_at
        release.url = next((link for link in links if link and not (url and "/compare/" in link)), url)
        return without_repeats(release)

    return Outlined(version, released_at, read)


def _take_blocks(sections: list[Section]) -> list[Block]:
    """Empties the sections, so that each entry's text is freed once it has been used."""
    blocks: list[Block] = []
    for section in sections:
        blocks += outline.nest(section.blocks)
        section.blocks = []
    return blocks
