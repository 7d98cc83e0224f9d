"""Turning a catalog's entries into releases: notes, guides and the contract."""

from concurrent.futures import ThreadPoolExecutor
from functools import reduce

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.limits import DOWNLOADS_AT_ONCE
from releasefeed.api.release import NotesState, Release
from releasefeed.notes.reader import merge, read_guide, read_notes
from releasefeed.pipeline.catalog import Catalog, CatalogEntry
from releasefeed.pipeline.contracts import Contracts
from releasefeed.pipeline.descriptions import Descriptions
from releasefeed.pipeline.guides import Part
from releasefeed.sources.sites import link_base
from releasefeed.sources.source import Document, DocumentType, Source


class ReleaseReader:
    """A fault that will pass stops the whole read. Any other costs only the release that it is in."""

    def __init__(self, source: Source, spec: FeedSpec, catalog: Catalog) -> None:
        self._source, self._spec, self._catalog = source, spec, catalog
        self._repository = link_base(spec)
        self._descriptions = Descriptions(catalog)
        self.faults: list[FeedError] = []  # of guides and of single documents
        self._unlisted: list[str] = []
        for location in spec.guides:
            try:
                catalog.guides.add(source.guides(location))
            except FeedError as error:
                self.faults.append(error)
                self._unlisted.append(f"the guides in {location.path} cannot be listed: {error}")

    def read(self, entries: list[CatalogEntry], *, is_part: bool = False) -> list[Release]:
        """`entries` are in version order. It fails if none can be read, unless they are only a part."""
        contracts = Contracts(self._source, entries)
        forge = self._spec.source.forge
        if forge and forge.path:  # Each file is a download.
            with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
                releases = list(pool.map(self.notes, entries))
        else:
            releases = list(map(self.notes, entries))
        if self.faults and not is_part and all(release.notes_message for release in releases):
            raise self.faults[-1]
        for index, entry in enumerate(entries):
            release = self._with_guides(releases[index], entry)
            release.version, release.sort_key = entry.version.text, entry.version.sort_key
            release.released_at = entry.released_at or release.released_at
            release.prerelease = entry.prerelease
            contracts.fill_in(release.compatibility, entry.version)
            releases[index] = release
        return releases

    def notes(self, entry: CatalogEntry) -> Release:
        """What its notes alone say."""
        parts = [self._part(part, entry) for part in entry.parts]
        release = reduce(merge, parts)
        if message := next((part.notes_message for part in parts if part.notes_message), None):
            release.notes, release.notes_message = NotesState.MISSING, message
        elif not release.findings and self._descriptions.is_repeated(entry.version):
            release.notes = NotesState.MISSING
        return release

    def _part(self, part: Part, entry: CatalogEntry) -> Release:
        if not isinstance(part, Document):
            return part.read()
        version = entry.version.text
        try:
            if part.type is DocumentType.GUIDE:
                return self._guide(part, version)
            self._descriptions.remember(entry.version, text := part.read())
            return read_notes(text, version=version, url=part.url, repository=self._repository)[0]
        except FeedError as error:
            if error.transient:
                raise
            self.faults.append(error)
            return Release(version=version, url=part.url, notes=NotesState.MISSING, notes_message=str(error))

    def _guide(self, guide: Part, version: str) -> Release:
        if isinstance(guide, Document):
            return read_guide(guide.read(), version=version, url=guide.url, repository=self._repository)
        # A guide tells some of what changed and not all, so it must not pass for notes.
        return guide.read().model_copy(update={"changes": [], "changes_since": None})

    def _with_guides(self, release: Release, entry: CatalogEntry) -> Release:
        unread = list(self._unlisted)
        for guide in self._catalog.guides.of(entry.version):
            try:
                told = self._guide(guide, release.version)
            except FeedError as error:
                self.faults.append(error)
                unread.append(f"a guide to {entry.version} cannot be read: {error}")
                continue
            release = merge(release, told)
            if isinstance(guide, Document) and told.notes is NotesState.MISSING and not told.findings:
                unread.append(f"the guide {guide.name} holds nothing that could be read as one")
        release.unread_guides = unread or None
        links = self._catalog.guides.unread_among(release.linked_guides or [], entry.version)
        release.linked_guides = links or None
        return release
