"""Release notes in, releases out. docs/reading-notes.md gives the grammar.

    document/markup     any form of a document → well-formed HTML
    document/blocks     HTML → headings, paragraphs, items, rows and code
    document/releases   blocks → each release's blocks
    document/outline    a release's blocks → a tree
    document/entries    the tree → entries, each judged by classify/
    findings, extract/  entries → a Release

No step changes what it is given.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from releasefeed.api.limits import NOTES_BYTES
from releasefeed.api.release import NotesState, Release
from releasefeed.api.versions import Version, version_of
from releasefeed.notes.classify.classification import Position
from releasefeed.notes.document import boilerplate, dates, inline, outline, releases
from releasefeed.notes.document.blocks import Shape, read_blocks
from releasefeed.notes.document.budget import Budget, Meter
from releasefeed.notes.document.entries import Entries
from releasefeed.notes.document.headings import Role, guide_role, role_of
from releasefeed.notes.document.markup import render
from releasefeed.notes.document.release_headings import release_heading, upgrade_heading
from releasefeed.notes.document.releases import Section, StrayHeading
from releasefeed.notes.document.substance import are_notes
from releasefeed.notes.extract import notices
from releasefeed.notes.extract.changes import other_changes
from releasefeed.notes.extract.compatibility import compatibility_of
from releasefeed.notes.extract.prose import Prose
from releasefeed.notes.extract.pull_requests import repository_of
from releasefeed.notes.extract.subjects.reverts import reverts_in
from releasefeed.notes.findings import add_findings
from releasefeed.notes.merging import merge, without_repeats

__all__ = ["StrayHeading", "merge", "read_changelog", "read_guide", "read_notes"]


class ChangelogRelease(NamedTuple):
    """A release that a heading names. Its entries are judged only when `read` is called."""

    version: Version
    released_at: str | None
    # Its text, if that is only paragraphs.
    prose: str
    read: Callable[[], Release]

    @property
    def prerelease(self) -> bool:
        return bool(self.version.prerelease)


class Changelog(NamedTuple):
    # Highest first.
    releases: list[ChangelogRelease]
    left_out: list[StrayHeading]


def read_notes(
    text: str, *, version: str | None = None, url: str = "", tag_prefix: str = "", repository: str = ""
) -> list[Release]:
    """The releases that the headings name, highest first; with `version`, that release alone."""
    if version is None:
        changelog = read_changelog(text, url=url, tag_prefix=tag_prefix, repository=repository)
        return [release.read() for release in changelog.releases]
    notes, own = _Notes(text, url, repository), version_of(version)
    sections = releases.split_releases(notes.blocks)
    return [notes.read(releases.own_sections(sections, own), own, notes.position(sections))]


def read_changelog(text: str, *, url: str = "", tag_prefix: str = "", repository: str = "") -> Changelog:
    notes = _Notes(text, url, repository)
    titled = release_heading(notes.title)
    sections = releases.split_releases(notes.blocks, or_guide=titled is None)
    place = notes.position(sections)
    if len(sections) == 1:
        sections[0] = sections[0]._replace(heading=titled or upgrade_heading(notes.title))
    elif titled and len(titled.version.numbers) == 2:
        sections[0] = sections[0]._replace(heading=titled._replace(is_series=True))
    found = releases.by_version(sections, tag_prefix)
    notes.date = notes.date if len(found) == 1 else None
    Meter(notes.budget).charge(findings=len(found))
    listed = []
    for version, own in sorted(found.items(), reverse=True):
        read = partial(notes.read, own, version, place)
        listed.append(ChangelogRelease(version, notes.date_of(own, version), _only_prose(own), read))
    return Changelog(listed, releases.left_out(sections, found, tag_prefix))


def _only_prose(sections: list[Section]) -> str:
    blocks = [block for section in sections for block in section.blocks[:9]]
    return " ".join(b.text for b in blocks) if all(b.shape is Shape.PARAGRAPH for b in blocks) else ""


def read_guide(text: str, *, version: str, url: str = "", repository: str = "") -> Release:
    """A provider's separate guide to one release: its findings, with no list of other changes."""
    notes = _Notes(text, url, repository)
    title = notes.title or next((b.text for b in notes.blocks[:1] if b.shape is Shape.HEADING), "")
    for_developers = any(map(boilerplate.addresses_developers, notes.blocks[:3]))
    place = Position(role=guide_role(f"{title} {url.rpartition('/')[2]}"), developers=for_developers)
    # Every part is kept, whatever version its heading names: a guide is read for one upgrade.
    guide = notes.read(releases.split_releases(notes.blocks), version_of(version), place)
    guide.changes, guide.released_at, guide.changes_since, guide.linked_guides = [], None, None, None
    return guide.recount()


class _Notes:
    def __init__(self, text: str, url: str, repository: str) -> None:
        self.budget = Budget(len(text))
        meter, rendering = Meter(self.budget), render(text)
        self.blocks = outline.with_labels_as_headings(read_blocks(rendering.html, meter))
        self.title = rendering.title
        self.date = dates.front_matter_date(rendering.date) if rendering.date else None
        self._url, self._repository = inline.web_address(url), repository
        self._charged: set[Version] = set()
        meter.charge(is_last=True)

    def position(self, sections: list[Section]) -> Position:
        """Notes that are titled as an upgrade guide, or as a list of breaking changes, are read as one."""
        top = next((b.text for b in sections[0].blocks[:1] if b.shape is Shape.HEADING and b.number == 1), "")
        if guide_role(self.title) is Role.BREAKING or (len(sections) > 1 and role_of(top) is Role.BREAKING):
            return Position(Role.BREAKING)
        titles = filter(None, (self.title, top))
        titled = any(role_of(title) is Role.UPGRADE or upgrade_heading(title) for title in titles)
        is_guide = titled or any(section.heading and section.heading.guide for section in sections)
        return Position(Role.UPGRADE if is_guide else Role.GENERAL)

    def date_of(self, sections: list[Section], version: Version) -> str | None:
        own = (s for s in sections if s.heading is None or s.heading.names(version))
        stated = (
            (s.heading and s.heading.date) or dates.date_below([b.text for b in s.blocks[:3]]) for s in own
        )
        return next(filter(None, stated), self.date)

    def read(self, sections: list[Section], version: Version, place: Position) -> Release:
        # Reading a release again costs the document nothing more.
        meter = Meter(Budget(NOTES_BYTES) if version in self._charged else self.budget)
        self._charged.add(version)
        titles = [title for heading, title, _ in sections if title and heading and heading.names(version)]
        blocks = [block for section in sections for block in outline.nest(section.blocks)]
        entries = Entries(blocks, titles, place, meter)
        prose = Prose(blocks, entries.dependencies)
        release = Release(
            version=version.text,
            prerelease=bool(version.prerelease),
            released_at=self.date_of(sections, version),
            url=self._url,
            compatibility=compatibility_of(prose, list(entries.dependencies.values()), version),
            changes_since=notices.changes_since(prose, titles, version),
            avoid=notices.avoided(prose, titles, version),
            linked_guides=notices.linked_guides(prose, self._url),
            declares_no_breaks=notices.declares_no_breaks(prose, entries.placeholders) or None,
            reverts=reverts_in(prose),
        )
        release.changes, release.dependencies, fixes = other_changes(entries)
        if entries.findings or fixes:
            fragments = (entry.block.html for entry in entries.findings[:20] + entries.others[:20])
            repository = repository_of(self._repository, self._url, fragments)
            add_findings(release, entries, fixes, repository, meter)
        if not are_notes(blocks, entries):
            release.notes, release.changes = NotesState.MISSING, []
        links = (inline.first_link(title.html, self._url) for title in titles)
        pages = (link for link in links if link and not (self._url and "/compare/" in link))
        release.url = next(pages, self._url)
        meter.charge(is_last=True)
        return without_repeats(release)
