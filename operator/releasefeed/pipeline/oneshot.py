"""A plan's inputs straight from a source, with no operator and nothing stored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Release
from releasefeed.api.versions import Version
from releasefeed.pipeline.bundled import BundledReader
from releasefeed.pipeline.comparing import Pair, pairs_for_plan, record
from releasefeed.pipeline.fetching import Fetched, fetch_releases
from releasefeed.pipeline.inputs import unattended_hops
from releasefeed.pipeline.staleness import failing
from releasefeed.sources.source import Source
from releasefeed.upgrade.inputs import PlanInputs


@dataclass
class SourceReading:
    """One feed's source, asked only when something is wanted of it."""

    name: str
    spec: FeedSpec
    installed: Version | Unchecked
    open: Callable[[FeedSpec], Source]
    progress: Callable[[str], None]

    def inputs(self) -> PlanInputs:
        inputs = PlanInputs(self.spec, [], self.installed, name=self.name, pending_hops=())
        if isinstance(self.installed, Unchecked):
            return inputs
        return replace(inputs, releases=self._fetched.releases, left_out=self._fetched.left_out)

    def inputs_or_failure(self) -> PlanInputs:
        """Among several feeds, one that fails leaves the others' plans standing."""
        try:
            return self.inputs()
        except FeedError as error:
            return PlanInputs(self.spec, [], self.installed, unchecked=[failing(error)], name=self.name)

    def complete(self, inputs: PlanInputs, feeds: Sequence[FeedSpec]) -> None:
        """Compares the manifests and reads the bundled providers of each hop that no operator sees to."""
        hops = unattended_hops(inputs)
        releases = {release.semver: release for release in inputs.releases}
        if self.spec.crds:
            self._compare(releases, [Pair(*hop) for hop in hops])
        bundled = BundledReader(self.spec, open=self.open, feeds=feeds)
        for start, end in hops:
            releases[end].bundled = bundled.read_hop(inputs.releases, start, end) or None

    def _compare(self, releases: Mapping[Version, Release], hops: list[Pair]) -> None:
        quiet_hops: list[Pair] = []
        for pair in pairs_for_plan(releases, hops, retry_all=False):
            if any(start and start < pair.new <= end for start, end in quiet_hops):
                continue  # An x.y.0 is compared only to date its hop's findings.
            try:
                finder = self._fetched.finder
            except FeedError:  # The releases are the operator's, and the plan says what they lack.
                return
            assert finder
            self.progress(f"Comparing the manifests of {pair.old} and {pair.new}")
            result = finder.compare(pair)
            record(result, releases[pair.new], ends_hop=pair in hops)
            if pair in hops and not result.error and not result.comparison.findings:
                quiet_hops.append(pair)

    @cached_property
    def _fetched(self) -> Fetched:
        self.progress(f"Reading the release notes of {self.name or 'the provider'}")
        only_needed = self.spec.model_copy(
            update={"versions": self.spec.versions.model_copy(update={"limit": 1})}
        )
        installed = self.installed if isinstance(self.installed, Version) else None
        fetched = fetch_releases(self.open(self.spec), only_needed, installed)
        if fetched.finder:
            fetched.finder.attach(fetched.releases, [])
        return fetched


def complete_among(readings: Sequence[SourceReading], beside: Sequence[FeedSpec], inputs: PlanInputs) -> None:
    own = next(each for each in readings if each.name == inputs.name)
    own.complete(inputs, [*(each.spec for each in readings if each is not own), *beside])
