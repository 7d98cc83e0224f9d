"""Which release an upgrade guide is read into, and which links in the notes lead to a guide that is read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.api.versions import Series, Version, parse_version, version_of
from releasefeed.notes.reader import ChangelogRelease
from releasefeed.pipeline.left_out import LeftOutLog
from releasefeed.sources.source import Document, DocumentType

Part = Document | ChangelogRelease  # a document about one release, or its section of one about many


class Guides:
    def __init__(self, releases: Sequence[Version], left_out: LeftOutLog) -> None:
        """`releases` are in order."""
        self._releases, self._left_out = releases, left_out
        self._series: dict[Series, list[Version]] = defaultdict(list)
        for release in releases:
            self._series[release.series].append(release)
        self._by_release: dict[Version, list[Part]] = defaultdict(list)
        self._pages: dict[str, set[Version]] = defaultdict(set)

    def of(self, release: Version) -> list[Part]:
        return self._by_release.get(release, [])

    def unread_among(self, links: Iterable[str], release: Version) -> list[str]:
        """The links in a release's notes, less those to a guide that is read."""
        return [link for link in links if not self._is_read(link, release)]

    def add(self, documents: Iterable[Document]) -> None:
        for document in documents:
            version, since = parse_version(document.tag or ""), parse_version(document.since or "")
            if document.type is DocumentType.UNKNOWN:
                self._left_out.unknown_type(
                    document, is_released=bool(version and self._home_of(version) == version)
                )
            elif version:
                self._place(document, document, version, since)
            elif since:
                self._place_after(document, since)
            elif (sections := self._left_out.sections_of(document)) is not None:
                for section in sections:
                    self._place(document, section, section.version)
                if not sections and document.type is DocumentType.GUIDE:
                    self._place_by_guess(document)

    def _place(self, document: Document, part: Part, version: Version, since: Version | None = None) -> None:
        identity, home = f"{document.path} {version.sort_key}", self._home_of(version)
        if home:
            self._by_release[home].append(part)
            self._pages[_page_name(document.path)].add(home)
        first = self._first_about(version, since)
        earlier = first if first and first < (home or version) else None
        if home is None:
            message = f"{document.name} is a guide to {version}, which has no notes, so it was left out"
            record = self._left_out.add(identity, message, version)
        elif earlier:
            message = f"{document.name} is read only into {home}, and is about the releases before it too"
            record = self._left_out.add(identity, message, home)
            record.read_into = home.text
        else:
            return
        record.lowest = earlier.text if earlier else record.lowest

    def _place_after(self, document: Document, since: Version) -> None:
        """upgrading-from-1.2.md is a guide to what follows 1.2."""
        if first := self._first_after(since, within_series=since.is_patch):
            series = self._series[first.series]
            self._place(
                document,
                document,
                next((each for each in series if each >= first and not each.prerelease), series[-1]),
            )

    def _place_by_guess(self, document: Document) -> None:
        likely = parse_version(document.likely_tag or "")
        if likely and self._home_of(likely):
            self._place(document, document, likely)
        else:
            self._left_out.nameless(document)

    def _home_of(self, version: Version) -> Version | None:
        """A guide's own release, or else the one that brings the same changes."""
        series = self._series.get(version.series, [])
        index = bisect_left(series, version)
        if index == len(series):
            return series[-1] if series and series[-1].prerelease and not version.is_patch else None
        return series[index] if series[index] == version or version.is_patch or version.prerelease else None

    def _first_about(self, version: Version, since: Version | None) -> Version | None:
        """A guide is also about its release's prereleases, or all after the release that it starts from."""
        if since:
            return self._first_after(since, within_series=since.series == version.series)
        return self._first_after(version_of(f"{'.'.join(map(str, version.numbers))}-0"), within_series=True)

    def _first_after(self, since: Version, *, within_series: bool) -> Version | None:
        if within_series:
            index = bisect_right(self._releases, since)
        else:
            index = bisect_right(self._releases, since.series, key=lambda release: release.series)
        return self._releases[index] if index < len(self._releases) else None

    def _is_read(self, link: str, release: Version) -> bool:
        # A page with a section for each version answers only for those that it has.
        homes = self._pages.get(_page_name(link), ())
        is_of_one = any(character.isdigit() for character in _page_name(link))
        return bool(homes) and (is_of_one or any(home.series == release.series for home in homes))


def _page_name(address: str) -> str:
    """The same for a guide's file and for the page that a documentation site makes of it."""
    path = PurePosixPath(unquote(address.partition("#")[0].partition("?")[0]).lower())
    name = path.stem if path.suffix in NOTES_SUFFIXES else path.name
    return path.parent.name if name in ("index", "_index", "readme") else name
