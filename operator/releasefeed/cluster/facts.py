"""What a cluster runs that a release may have requirements on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus

from releasefeed.api.facts import ClusterFacts, InstalledProvider, Topic
from releasefeed.api.installation import CORE_COMPONENT, Installation
from releasefeed.api.model import Json
from releasefeed.api.presets import all_presets, contracts_accepted_by, preset_with
from releasefeed.api.versions import parse_version, upstream_version
from releasefeed.api.workloads import CORE_GROUP, MACHINE_GROUP_KINDS, WorkloadSurvey
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.feeds import list_feeds
from releasefeed.cluster.installed import locate_installed, read_installations
from releasefeed.cluster.objects import Objects, UnreadableError
from releasefeed.cluster.records import ForbiddenVersionError, NoVersionError

_CRDS = path_of("apiextensions.k8s.io/v1", "customresourcedefinitions")
_PROVIDER_LABEL = "cluster.x-k8s.io/provider"
_CONTRACT_LABEL = re.compile(r"cluster\.x-k8s\.io/(v\d+(?:(?:alpha|beta)\d+)?)")
_FORBIDDEN = "Reading this cluster's CRDs or its providers is forbidden, so check by hand."


def read_facts(cluster: Cluster, namespace: str, topics: Topic, *, all_namespaces: bool) -> ClusterFacts:
    """Without `all_namespaces`, only the workload clusters in `namespace` are looked at."""
    facts = ClusterFacts(kubernetes=kubernetes_version(cluster))
    objects = Objects(cluster)
    if Topic.CORE in topics:
        _read_core(facts, cluster, objects, namespace)
    if Topic.PROVIDERS in topics:
        _read_providers(facts, cluster, namespace)
    elif Topic.PLANNED_CORE in topics and not facts.core_contracts:
        facts.providers = [
            each for each in _planned_providers(cluster, namespace) if each.name == CORE_COMPONENT
        ]
    if Topic.WORKLOADS in topics:
        _read_workloads(facts, objects, None if all_namespaces else namespace)
    return facts


def kubernetes_version(cluster: Cluster) -> str:
    return str(cluster.request("GET", "/version")["gitVersion"])


def _read_core(facts: ClusterFacts, cluster: Cluster, objects: Objects, namespace: str) -> None:
    """Its contracts by its version, or else by the API versions that it serves."""
    forbidden: list[str] = []
    facts.installations = read_installations(cluster, namespace, forbidden)
    for preset in (each for each in all_presets() if each.core):
        if not any(each.component in preset.components for each in facts.installations):
            try:
                facts.installations.append(locate_installed(cluster, preset, namespace))
            except ForbiddenVersionError:
                forbidden.append(preset.name)
            except NoVersionError:
                continue
    try:
        kind = objects.discovered(CORE_GROUP, "Cluster")
        facts.served_versions = list(kind.served) if kind else None
    except UnreadableError as error:
        facts.unreadable = f"Cluster API's versions were not seen ({error}), so check by hand."
    versions = (each.version for each in facts.installations if each.component == CORE_COMPONENT)
    core = parse_version(next(versions, None) or "")
    facts.core_contracts = (core and contracts_accepted_by(upstream_version(core))) or facts.served_versions
    if forbidden and not facts.core_contracts:
        facts.unreadable = _FORBIDDEN


def _read_providers(facts: ClusterFacts, cluster: Cluster, namespace: str) -> None:
    """clusterctl takes a contract from metadata.yaml, which a provider's feed or its operator has read."""
    try:
        facts.provider_contracts = _labelled_contracts(cluster)
    except ClusterError as error:
        _raise_unless(error, HTTPStatus.FORBIDDEN)
        facts.unreadable = _FORBIDDEN
    planned = _planned_providers(cluster, namespace)
    providers = {each.name: each for each in reversed(planned)}
    providers |= {each.component: _provider(each, planned) for each in facts.installations}
    facts.providers = [providers[name] for name in sorted(providers)]


def _provider(installation: Installation, planned: list[InstalledProvider]) -> InstalledProvider:
    """A feed that plans from another version than the one that runs tells nothing of it."""
    name, version = installation.component, parse_version(installation.version or "")
    preset = preset_with(name)
    found = InstalledProvider(name=name, version=installation.version, contract=installation.contract)
    for each in planned:
        is_same = each.name in (preset.components if preset else [name])
        if is_same and version and parse_version(each.version or "") in (version, upstream_version(version)):
            found.contract, found.built_against = each.contract or found.contract, each.built_against
    return found


def _planned_providers(cluster: Cluster, namespace: str) -> list[InstalledProvider]:
    try:
        plans = [
            feed.manifest.get("status", {}).get("upgrade", {}) for feed in list_feeds(cluster, namespace)
        ]
    except ClusterError as error:
        _raise_unless(error, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
        return []
    return [InstalledProvider.model_validate(plan["running"]) for plan in plans if "running" in plan]


def _labelled_contracts(cluster: Cluster) -> dict[str, list[str]]:
    contracts: dict[str, set[str]] = defaultdict(set)
    for crd in cluster.items(_CRDS, selector=_PROVIDER_LABEL, metadata_only=True):
        labels = crd["metadata"]["labels"]
        for match in filter(None, map(_CONTRACT_LABEL.fullmatch, labels)):
            contracts[labels[_PROVIDER_LABEL]].add(match[1])
    return {provider: sorted(each) for provider, each in contracts.items()}


def _read_workloads(facts: ClusterFacts, objects: Objects, namespace: str | None) -> None:
    survey, problems = WorkloadSurvey(), []

    def read(group: str, name: str) -> Iterator[Json]:
        try:
            if kind := objects.discovered(group, name):
                yield from objects.of(kind, kind.storage, namespace)
        except UnreadableError as error:
            problems.append(f"Some workload clusters were not seen ({error})")

    for each in read(CORE_GROUP, "Cluster"):
        survey.add_cluster(each)
    for group, kind in [*sorted(survey.control_plane_kinds), *((CORE_GROUP, k) for k in MACHINE_GROUP_KINDS)]:
        for each in read(group, kind) if group else ():
            survey.add_part(kind, each)
    if namespace:
        problems.append(f"This feed may look only at the workload clusters in {namespace}")
    facts.workloads, facts.workloads_unseen = survey.by_minor(), next(iter(problems), survey.unseen())


def _raise_unless(error: ClusterError, *statuses: HTTPStatus) -> None:
    if error.status not in statuses:
        raise error
