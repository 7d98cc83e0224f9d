"""Which live objects, or which manifests, the findings of a plan hit.

`live` and `manifests` find the objects, and hand each one to an `examination`, which has one matcher for each
type of subject. Nothing here raises for what cannot be read. It becomes `unproved`, which keeps the finding
open. An object that cannot be judged exactly is named as well, since it is the one to try by hand.
"""

from collections.abc import Collection, Sequence

from releasefeed.api.affected import Affected
from releasefeed.api.finding import Finding
from releasefeed.cluster.client import Cluster
from releasefeed.impact.live import ClusterExaminer
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests


def examine_cluster(
    cluster: Cluster, findings: Sequence[Finding], groups: Collection[str], namespace: str | None
) -> dict[str, Affected]:
    examiner = ClusterExaminer(cluster, namespace or "", all_namespaces=namespace is None)
    return examiner.examine(findings, groups)


def examine_manifests(path: str, findings: Sequence[Finding], groups: Collection[str]) -> dict[str, Affected]:
    return ManifestExaminer(Manifests(path)).examine(findings, groups)
