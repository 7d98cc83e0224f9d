"""Which facts of a cluster some feeds need, and those that manifests in Git can give."""

import re
from collections.abc import Iterable

from releasefeed.api.facts import ClusterFacts, Topic, Workloads
from releasefeed.api.versions import version_of
from releasefeed.api.workloads import CORE_GROUP, MACHINE_GROUP_KINDS, WorkloadSurvey
from releasefeed.manifests.reading import Manifests
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.requirements import component_of, is_released_with_core

_WORKLOAD_KIND = re.compile(
    r"""kind["']?\s*:\s*["']?(?:Cluster|MachineDeployment|MachinePool|\w+ControlPlane)\b"""
)


def topics_of(feeds: Iterable[PlanInputs]) -> Topic:
    """What is not read costs nothing, and a change to it makes no plan stale."""
    topics = Topic(0)
    for feed in feeds:
        if is_released_with_core(component_of(feed.spec)):
            topics |= Topic.CORE | Topic.PROVIDERS
        stated = [release.compatibility for release in feed.releases]
        if any(each.contract or each.contract_unknown or each.built_against for each in stated):
            topics |= Topic.CORE
        if any(each.workload_min or each.workload_max for each in stated):
            topics |= Topic.WORKLOADS
    return topics


def with_manifests(facts: ClusterFacts, manifests: Manifests) -> ClusterFacts:
    """With the workload clusters that they hold. Manifests that hold none tell nothing of them."""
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
