"""Turning a catalog's entries into releases: notes, guides and the contract."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.release import NotesState, Release
from releasefeed.api.versions import Version, parse_version
from releasefeed.notes.reader import merge, read_guide, read_notes
from releasefeed.pipeline.catalog import Catalog, CatalogEntry
from releasefeed.pipeline.contracts import Contracts
from releasefeed.sources.source import Document, Source

_DOWNLOADS = 4


class ReleaseReader:
    """A fault that will pass stops the whole read. Any other costs only the release that it is in."""

    def __init__(self, source: Source, spec: FeedSpec, catalog: Catalog) -> None:
        self._source, self._spec, self._catalog = source, spec, catalog
        self.faults: list[FeedError] = []  # of guides and of single documents

    def read(self, entries: list[CatalogEntry], *, is_part: bool = False) -> list[Release]:
        """`entries` are in version order. It fails if none can be read, unless they are only a part."""
        guides, unlisted = self._guides()
        contracts = Contracts(self._source, entries)
        forge = self._spec.source.forge
        if forge and forge.path:  # Each file is a download.
            with ThreadPoolExecutor(_DOWNLOADS) as pool:
                releases = list(pool.map(self._notes, entries))
        else:
            releases = list(map(self._notes, entries))
        if self.faults and not is_part and all(release.notes_message for release in releases):
            raise self.faults[-1]
        for index, entry in enumerate(entries):
            release = self._with_guides(releases[index], guides[entry.version], unlisted)
            release.version, release.sort_key = entry.version.text, entry.version.sort_key
            release.released_at = entry.released_at or release.released_at
            release.prerelease = entry.prerelease
            contracts.fill_in(release.compatibility, entry.version.series)
            releases[index] = release
        return releases

    def _notes(self, entry: CatalogEntry) -> Release:
        parts = [
            self._document(part, entry) if isinstance(part, Document) else part.read() for part in entry.parts
        ]
        release = reduce(merge, parts)
        if message := next((part.notes_message for part in parts if part.notes_message), None):
            release.notes, release.notes_message = NotesState.MISSING, message
        return release

    def _document(self, document: Document, entry: CatalogEntry) -> Release:
        try:
            if document.guide:
                return read_guide(document.read(), version=entry.version.text, url=document.url)
            return read_notes(document.read(), version=entry.version.text, url=document.url)[0]
        except FeedError as error:
            if error.transient:
                raise
            self.faults.append(error)
            return Release(
                version=entry.version.text,
                url=document.url,
                notes=NotesState.MISSING,
                notes_message=str(error),
            )

    def _guides(self) -> tuple[dict[Version, list[Document]], list[str]]:
        guides: dict[Version, list[Document]] = defaultdict(list)
        unlisted = []
        for location in self._spec.guides:
            try:
                for guide in self._source.guides(location):
                    version = parse_version(guide.tag or "")
                    if version and (home := self._catalog.home_of_guide(version)):
                        guides[home].append(guide)
            except FeedError as error:
                self.faults.append(error)
                unlisted.append(f"the guides in {location.path} cannot be listed: {error}")
        return guides, unlisted

    def _with_guides(self, release: Release, guides: list[Document], unlisted: list[str]) -> Release:
        unread = list(unlisted)
        for guide in guides:
            try:
                release = merge(release, read_guide(guide.read(), version=release.version, url=guide.url))
            except FeedError as error:
                self.faults.append(error)
                unread.append(f"the guide {guide.name} cannot be read: {error}")
        release.unread_guides = unread or None
        return release
