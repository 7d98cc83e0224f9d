"""All that a plan is made from. `pipeline.inputs` puts it together."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Finding
from releasefeed.api.left_out import LeftOut
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Release
from releasefeed.api.versions import Version

# Findings and what the provider ships in; for each finding's id, the objects that it hits.
Examine = Callable[[Sequence[Finding], Stock], Mapping[str, Affected]]


@dataclass(frozen=True)
class PlanInputs:
    spec: FeedSpec
    releases: Collection[Release]
    installed: Version | Unchecked  # the version, or why there is none
    cluster: ClusterFacts = field(default_factory=ClusterFacts)
    examine: Examine | None = None
    unchecked: Sequence[Unchecked] = ()  # what could not be looked at on the way here
    left_out: Sequence[LeftOut] = ()  # what the source holds, and no release has
    name: str = ""  # of the feed
    # Where the hops end, if that is settled from outside: by the joint order, or by `first_hop`.
    hop_ends: Sequence[Version] | None = None
    # The hops whose CRDs are still going to be compared. None: the operator is at work on this very plan.
    pending_hops: Collection[tuple[Version, Version]] | None = None
    # In a joint order: the cluster as each hop will find it, once the steps before it are done.
    hop_clusters: Sequence[ClusterFacts] = ()

    def cluster_before(self, hop: int) -> ClusterFacts:
        return self.hop_clusters[hop] if self.hop_clusters else self.cluster
