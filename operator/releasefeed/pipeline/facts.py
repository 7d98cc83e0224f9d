"""Which facts of a cluster some feeds need, and those that manifests in Git can give."""

import re
from collections.abc import Iterable

from releasefeed.api.facts import ClusterFacts, InstalledProvider, Topic, Workloads
from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import CORE_COMPONENT, OPERATOR_GROUP
from releasefeed.api.unvalidated import text_at
from releasefeed.api.versions import parse_version, version_of
from releasefeed.api.workloads import CORE_GROUP, MACHINE_GROUP_KINDS, WorkloadSurvey
from releasefeed.manifests.reading import Manifests
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.requirements import (
    component_of,
    core_requirements,
    core_version,
    is_released_with_core,
)

_WORKLOAD_KIND = re.compile(
    r"""kind["']?\s*:\s*["']?(?:Cluster|MachineDeployment|MachinePool|\w+ControlPlane)\b"""
)
_CORE_VERSION_AT = {
    (OPERATOR_GROUP, "CoreProvider"): ("spec", "version"),
    ("clusterctl.cluster.x-k8s.io", "Provider"): ("version",),
}


def topics_of(feeds: Iterable[PlanInputs]) -> Topic:
    """What is not read costs nothing, and a change to it makes no plan stale."""
    topics = Topic(0)
    for feed in feeds:
        if is_released_with_core(component_of(feed.spec)):
            topics |= Topic.CORE | Topic.PROVIDERS
        stated = [release.compatibility for release in feed.releases]
        if any(each.contract or each.contract_unknown or each.built_against for each in stated):
            topics |= Topic.CORE
        needs = (
            core_requirements([each.contract], parse_version(each.built_against or "")) for each in stated
        )
        if len({requirement.value for each in needs for requirement in each}) > 1:
            topics |= Topic.PLANNED_CORE
        if any(each.workload_min or each.workload_max for each in stated):
            topics |= Topic.WORKLOADS
    return topics


def with_stated_core(facts: ClusterFacts, specs: Iterable[FeedSpec]) -> ClusterFacts:
    """With the Cluster API that a feed at hand says is installed."""
    installed = (
        each.upgrade.installed for each in specs if each.upgrade and component_of(each) == CORE_COMPONENT
    )
    return _with_core(facts, [each.version for each in installed if each])


def with_manifests(facts: ClusterFacts, manifests: Manifests) -> ClusterFacts:
    """With the workload clusters and the Cluster API that they hold."""
    documents, _ = manifests.documents(lambda text: "CoreProvider" in text, ())
    versions = [
        text_at(each.value, *_CORE_VERSION_AT[each.group, each.kind])
        for document in documents
        for each in document.objects
        if (each.group, each.kind) in _CORE_VERSION_AT and each.name == CORE_COMPONENT
    ]
    return _with_workloads(_with_core(facts, versions), manifests)


def _with_core(facts: ClusterFacts, versions: Iterable[str | None]) -> ClusterFacts:
    """What a cluster showed comes first. Of several, as for several environments, the oldest counts."""
    oldest = min(filter(None, (parse_version(each or "") for each in versions)), default=None)
    if oldest is None or facts.core_contracts or core_version(facts):
        return facts
    core = InstalledProvider(name=CORE_COMPONENT, version=oldest.text)
    return facts.model_copy(update={"providers": [core, *(facts.providers or [])]})


def _with_workloads(facts: ClusterFacts, manifests: Manifests) -> ClusterFacts:
    """Manifests that hold none tell nothing of them."""
    survey = WorkloadSurvey()
    documents, left_out = manifests.documents(_may_be_workload, ())
    objects = [each for document in documents for each in document.objects]
    for each in objects:
        if (each.group, each.kind) == (CORE_GROUP, "Cluster"):
            survey.add_cluster(each.value, each.file, each.line)
    kinds = {*survey.control_plane_kinds, *((CORE_GROUP, kind) for kind in MACHINE_GROUP_KINDS)}
    for each in objects:
        if (each.group, each.kind) in kinds:
            survey.add_part(each.kind, each.value, each.file, each.line)
    unreadable = (each.message for each in left_out if _may_be_workload(each.text))
    unseen = facts.workloads_unseen or survey.unseen() or next(unreadable, None)
    groups = [*survey.by_minor(), *(facts.workloads or [])]
    minors = sorted({each.kubernetes for each in groups}, key=version_of)
    workloads = [Workloads.joined([g for g in groups if g.kubernetes == minor], minor) for minor in minors]
    return facts.model_copy(update={"workloads": workloads or facts.workloads, "workloads_unseen": unseen})


def _may_be_workload(text: str) -> bool:
    return CORE_GROUP in text and _WORKLOAD_KIND.search(text) is not None
