"""Reading a source: the releases that a feed keeps, and where their CRDs are."""

from dataclasses import dataclass

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.left_out import LeftOut
from releasefeed.api.presets import preset_of
from releasefeed.api.release import Release
from releasefeed.api.status import Gap
from releasefeed.api.versions import Version, version_of
from releasefeed.pipeline.built_with import BuiltWith
from releasefeed.pipeline.catalog import Catalog
from releasefeed.pipeline.comparing import CrdFinder
from releasefeed.pipeline.contracts import take_contract_at_tag
from releasefeed.pipeline.reading import ReleaseReader
from releasefeed.pipeline.selection import Selection
from releasefeed.sources.source import Source


@dataclass(frozen=True)
class Fetched:
    releases: list[Release]
    known: frozenset[Version]  # all that the source has
    highest: Version
    latest: Version  # of those in range or kept
    left_out: list[LeftOut]
    skipped: int
    other_prefixes: list[str]
    gaps: list[Gap]
    finder: CrdFinder | None
    faults: list[FeedError]  # that cost only a guide, or one release's notes

    @property
    def unread(self) -> list[str]:
        """A message for each thing that is part of no release."""
        return [each.message for each in self.left_out if not each.read_into]

    def lacks(self, version: Version) -> bool:
        """True if the source is sure not to have it: it may be among what was left out."""
        return version not in self.known and not any(
            each.may_be_release
            and (not each.lowest or version_of(each.lowest) <= version)
            and (not each.highest or version <= version_of(each.highest))
            for each in self.left_out
        )


def fetch_releases(source: Source, spec: FeedSpec, installed: Version | None) -> Fetched:
    catalog = Catalog(source.documents(), spec)
    selection = Selection(catalog, spec, installed)
    reader = ReleaseReader(source, spec, catalog)
    releases = reader.read(selection.entries)
    ends = selection.possible_ends
    BuiltWith(source, catalog, preset_of(spec), reader.notes).fill_in(releases, ends)
    if spec.source.forge and spec.source.forge.path:
        newest = {version.series: version for version in catalog.entries}
        for release in releases:
            version = release.semver
            if version in ends and version != newest[version.series] and release.compatibility.contract:
                take_contract_at_tag(source, catalog.entries[version], release.compatibility)
    return Fetched(
        releases=releases,
        known=frozenset(catalog.entries),
        highest=selection.highest,
        latest=selection.latest,
        left_out=catalog.left_out.records,
        skipped=catalog.skipped,
        other_prefixes=catalog.other_prefixes,
        gaps=selection.gaps,
        finder=CrdFinder.of(source, spec, catalog.entries.values()).naming(releases) if spec.crds else None,
        faults=reader.faults,
    )
