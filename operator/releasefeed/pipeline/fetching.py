"""Reading a source: the releases that a feed keeps, and where their CRDs are."""

from dataclasses import dataclass

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.release import Release
from releasefeed.api.status import Gap
from releasefeed.api.versions import Version
from releasefeed.pipeline.catalog import Catalog
from releasefeed.pipeline.comparing import CrdFinder
from releasefeed.pipeline.reading import ReleaseReader
from releasefeed.sources.source import Source


@dataclass(frozen=True)
class Fetched:
    releases: list[Release]
    known: frozenset[Version]  # all that the source has
    highest: Version
    latest: Version  # of those in range or kept
    unread: list[str]
    skipped: int
    other_prefixes: list[str]
    gaps: list[Gap]
    finder: CrdFinder | None
    faults: list[FeedError]  # that cost only a guide, or one release's notes


def fetch_releases(source: Source, spec: FeedSpec, installed: Version | None) -> Fetched:
    catalog = Catalog(source.documents(), spec)
    kept = catalog.select(installed)
    reader = ReleaseReader(source, spec, catalog)
    return Fetched(
        releases=reader.read(kept),
        known=frozenset(catalog.entries),
        highest=catalog.highest(catalog.entries),
        latest=catalog.latest(kept),
        unread=catalog.unread,
        skipped=catalog.skipped,
        other_prefixes=catalog.other_prefixes,
        gaps=catalog.gaps(kept),
        finder=CrdFinder.of(source, spec, catalog.entries.values()) if spec.crds else None,
        faults=reader.faults,
    )
