"""Which releases' CRDs to compare, and fetching and comparing one pair."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import digest
from releasefeed.api.limits import MIB
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, parse_version
from releasefeed.pipeline.catalog import CatalogEntry
from releasefeed.pipeline.revisions import reader_revision
from releasefeed.schemas.bundles import size_of
from releasefeed.schemas.compare import compare_crds
from releasefeed.sources.source import Source
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.route import route_of

_LARGE_BYTES = 16 * MIB
_one_large_at_a_time = threading.Lock()
_two_small_at_a_time = threading.Semaphore(2)
_CURED_ELSEWHERE = (Reason.UNAUTHORIZED, Reason.ADDRESS_NOT_ALLOWED)


class Pair(NamedTuple):
    old: Version | None  # None for a source's first release, whose CRDs are only checked to be there
    new: Version


@dataclass(frozen=True)
class ComparisonResult:
    pair: Pair
    comparison: Comparison
    error: FeedError | None = None


@dataclass(frozen=True)
class CrdFinder:
    """What is kept of a catalog to fetch any release's CRDs later."""

    source: Source
    spec: FeedSpec
    entries: Mapping[Version, CatalogEntry]
    mentioned: Mapping[Version, set[str]] = field(default_factory=dict)  # the names in each release's notes

    @classmethod
    def of(cls, source: Source, spec: FeedSpec, entries: Iterable[CatalogEntry]) -> "CrdFinder":
        def slim(entry: CatalogEntry) -> CatalogEntry:
            spellings = (entry.tag, entry.version.text)
            names = {
                (each.asset or "").replace("{version}", text) for each in spec.crds for text in spellings
            }
            return replace(
                entry, parts=[], assets={name: entry.assets[name] for name in names & entry.assets.keys()}
            )

        return cls(source, spec, {entry.version: slim(entry) for entry in entries})

    def naming(self, releases: Iterable[Release]) -> "CrdFinder":
        """With the names in these releases' notes, which each comparison resolves in its two manifests."""
        names = {release.semver: release.names_to_resolve for release in releases}
        return replace(self, mentioned={version: each for version, each in names.items() if each})

    def attach(self, releases: list[Release], stored: Iterable[Release]) -> None:
        """Gives freshly read releases the stored comparisons that still hold, and marks the rest pending."""
        earlier = {release.semver: release for release in stored}
        bases = dict(self._bases())
        for release in releases:
            pair, before = Pair(bases[release.semver], release.semver), earlier.get(release.semver)
            own = before.own_comparison if before else None
            if own is None or own.inputs != self.inputs(pair):
                own = Comparison(from_=pair.old.text if pair.old else "", state=CrdsState.PENDING)
            release.set_own_comparison(own)
            hop = before.hop if before else None
            if hop and hop.inputs == self.inputs(Pair(parse_version(hop.from_), release.semver)):
                release.hop = hop

    def inputs(self, pair: Pair) -> str:
        ends = [self._entry(version) for version in pair if version]
        return digest(
            [
                reader_revision(self.spec),
                self.spec.source.model_dump(mode="json", exclude={"secret_ref"}),
                [location.to_json() for location in self.spec.crds],
                self._mentioned(pair),
                [
                    [end.tag, {name: [asset.revision, asset.size] for name, asset in end.assets.items()}]
                    for end in ends
                ],
            ]
        )

    def compare(self, pair: Pair) -> ComparisonResult:
        old, new = pair.old or pair.new, pair.new
        error = None
        try:
            with TemporaryDirectory(prefix="releasefeed-crds-") as folder:
                files = [self._fetch(version, folder) for version in (old, new)]
                is_large = sum(map(size_of, files)) > _LARGE_BYTES
                names = f"the CRDs of {old}", f"the CRDs of {new}"
                with _one_large_at_a_time if is_large else _two_small_at_a_time:
                    comparison = compare_crds(*files, names=names, mentioned=self._mentioned(pair))
            if all(each.url and "{version}" not in each.url for each in self.spec.crds):
                raise FeedError(
                    Reason.INVALID_SPEC,
                    "crds names the same file for every release; put {version} in its url",
                )
        except FeedError as caught:
            comparison, error = Comparison(state=CrdsState.UNAVAILABLE, message=str(caught)), caught
        return self.outcome(pair, comparison, error)

    def outcome(self, pair: Pair, comparison: Comparison, error: FeedError | None = None) -> ComparisonResult:
        comparison.from_, comparison.inputs = pair.old.text if pair.old else "", self.inputs(pair)
        return ComparisonResult(pair, comparison, error)

    def _mentioned(self, pair: Pair) -> list[str]:
        crossed = (
            names for each, names in self.mentioned.items() if pair.old and pair.old < each <= pair.new
        )
        return sorted({name for names in crossed for name in names})

    def _fetch(self, version: Version, parent: str) -> list[Path]:
        entry = self._entry(version)
        return [
            file
            for location in self.spec.crds
            for file in self.source.crds(location, entry.tag, entry.assets, Path(mkdtemp(dir=parent)))
        ]

    def _entry(self, version: Version) -> CatalogEntry:
        # The installed version may have CRDs to fetch, and yet no notes.
        return self.entries.get(version) or CatalogEntry(
            version, self.spec.versions.tag_prefix + version.text, False
        )

    def _bases(self) -> Iterator[tuple[Version, Version | None]]:
        """For each release, the highest lower stable one that was out by then."""
        stable: list[CatalogEntry] = []
        for entry in self.entries.values():
            out_by_then = (
                each.version
                for each in reversed(stable)
                if not (each.released_at and entry.released_at and each.released_at > entry.released_at)
            )
            yield entry.version, next(out_by_then, stable[-1].version if stable else None)
            if not entry.prerelease:
                stable.append(entry)


def hops_of(spec: FeedSpec, releases: Iterable[Release], installed: Version | None) -> list[Pair]:
    route = route_of(PlanInputs(spec, list(releases), installed)) if installed else None
    return [Pair(*hop) for hop in route.hops] if route else []


def own_pair(release: Release) -> Pair:
    return Pair(parse_version(release.compared_with), release.semver)


def record(outcome: ComparisonResult, release: Release, *, ends_hop: bool) -> None:
    comparison = outcome.comparison
    if outcome.error and (outcome.error.transient or outcome.error.reason in _CURED_ELSEWHERE):
        comparison = comparison.model_copy(update={"inputs": None})  # so that it is tried again
    is_own = own_pair(release) == outcome.pair
    replaces_hop = release.hop is not None and release.hop.from_ == comparison.from_
    # Where findings were cut, the release's own lists cannot vouch for a hop.
    if replaces_hop or (ends_hop and (not is_own or release.crds_truncated)):
        release.hop = comparison
    if is_own:
        release.set_own_comparison(comparison)


def pairs_for_plan(
    releases: Mapping[Version, Release], hops: Sequence[Pair], *, retry_all: bool
) -> list[Pair]:
    """The hops that lack a comparison, then each x.y.0 on the way, which dates their findings."""
    pairs = []
    for hop in hops:
        release = releases[hop.new]
        known = release.comparison_from(hop.old) if hop.old else None
        failed_for_good = known and known.state == CrdsState.UNAVAILABLE and known.inputs and not retry_all
        is_whole = (
            known and known.state == CrdsState.COMPARED and (known is release.hop or not known.truncated)
        )
        if not (failed_for_good or is_whole):
            pairs.append(hop)
    pairs += [
        own_pair(release)
        for version, release in releases.items()
        if release.crds == CrdsState.PENDING
        and not (version.is_patch or version.prerelease)
        and any(hop.old and hop.old < version <= hop.new for hop in hops)
    ]
    return list(dict.fromkeys(pairs))


def may_be_replaced(spec: FeedSpec) -> bool:
    """Unseen, that is. A list of releases shows a change to an asset, but GitLab's are links."""
    return spec.source.gitlab is not None or not all(location.asset for location in spec.crds)


def pairs_to_compare(
    spec: FeedSpec, releases: Mapping[Version, Release], hops: Sequence[Pair], *, was_requested: bool
) -> tuple[list[Pair], list[Pair]]:
    """What a sync of stored releases calls for: the pairs that the plan waits for, and the others."""
    offered = {version: release for version, release in releases.items() if not release.withdrawn}
    for_plan = pairs_for_plan(releases, hops, retry_all=was_requested)
    for_releases = pairs_for_releases(offered, retry_all=was_requested)
    if may_be_replaced(spec):
        for_plan += hops
        for_releases += [own_pair(release) for release in offered.values() if was_requested]
    return list(dict.fromkeys(for_plan)), list(dict.fromkeys(for_releases))


def pairs_for_releases(releases: Mapping[Version, Release], *, retry_all: bool) -> list[Pair]:
    """The highest first, and those never tried before any that failed."""
    ordered = [releases[version] for version in sorted(releases, reverse=True)]
    pending = [release for release in ordered if release.crds == CrdsState.PENDING]
    failed = [release for release in ordered if release.crds == CrdsState.UNAVAILABLE]
    return [
        own_pair(each) for each in (*pending, *(each for each in failed if retry_all or not each.crds_inputs))
    ]
