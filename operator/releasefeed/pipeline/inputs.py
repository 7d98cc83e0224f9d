"""The one way to a plan's inputs: the feed's side from its releases, the cluster's from a view of it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec, UpgradeSpec
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Release
from releasefeed.api.status import FeedStatus
from releasefeed.api.versions import Version, parse_version
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.facts import with_manifests
from releasefeed.upgrade.coverage import unstored
from releasefeed.upgrade.inputs import Examine, PlanInputs
from releasefeed.upgrade.route import route_of


@dataclass(frozen=True)
class ClusterView:
    """What is known of a cluster, and a way to look findings up in it. By default, nothing."""

    facts: ClusterFacts = field(default_factory=ClusterFacts)
    examine: Examine | None = None

    def with_manifests(self, manifests: Manifests, *, repository: bool = False) -> "ClusterView":
        """They stand in for live objects. A whole `repository` also holds files that are no manifests."""
        examiner = ManifestExaminer(manifests, repository=repository)
        return ClusterView(with_manifests(self.facts, manifests), examiner.examine)

    def with_facts(self, **facts: object) -> "ClusterView":
        return replace(self, facts=self.facts.model_copy(update=facts))

    def applied_to(self, inputs: PlanInputs) -> PlanInputs:
        return replace(inputs, cluster=self.facts, examine=self.examine)


def stored_inputs(
    name: str,
    spec: FeedSpec,
    status: FeedStatus,
    releases: Collection[Release],
    installed: Version | Unchecked,
    unchecked: Sequence[Unchecked] = (),
) -> PlanInputs:
    """From a feed's ProviderReleases. Its status tells what the source has besides."""
    if isinstance(installed, Version):
        unchecked = [*unchecked, *unstored(spec, installed, status, releases)]
    left_out = status.checkpoint.left_out if status.checkpoint else ()
    return PlanInputs(spec, releases, installed, unchecked=unchecked, left_out=left_out, name=name)


def stated_version(spec: FeedSpec) -> Version | None:
    installed = spec.upgrade.installed if spec.upgrade else None
    return parse_version((installed and installed.version) or "")


def with_target(spec: FeedSpec, target: Version | None) -> FeedSpec:
    upgrade = (spec.upgrade or UpgradeSpec()).model_copy(update={"target": target.text} if target else {})
    return spec.model_copy(update={"upgrade": upgrade})


def unattended_hops(inputs: PlanInputs) -> list[tuple[Version, Version]]:
    """Those whose manifests and bundled providers no operator sees to."""
    route = route_of(inputs)
    return [hop for hop in route.hops if hop not in (inputs.pending_hops or ())] if route else []
