"""What a cluster runs that a release may have requirements on."""

import re
from collections import defaultdict
from http import HTTPStatus

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.presets import contracts_accepted_by, preset_named
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.installed import find_installed
from releasefeed.cluster.records import ForbiddenVersionError, NoVersionError

_CRDS = path_of("apiextensions.k8s.io/v1", "customresourcedefinitions")
_PROVIDER_LABEL = "cluster.x-k8s.io/provider"
_CONTRACT_LABEL = re.compile(r"cluster\.x-k8s\.io/(v\d+(?:(?:alpha|beta)\d+)?)")


def read_facts(cluster: Cluster, namespace: str, *, contracts: bool) -> ClusterFacts:
    facts = ClusterFacts(kubernetes=cluster.request("GET", "/version")["gitVersion"])
    if contracts:
        try:
            facts.core_contracts = _core_contracts(cluster, namespace)
            facts.provider_contracts = _provider_contracts(cluster)
        except (ClusterError, ForbiddenVersionError) as error:
            if isinstance(error, ClusterError) and error.status != HTTPStatus.FORBIDDEN:
                raise
            facts.unreadable = "Reading this cluster's CRDs or its providers is forbidden, so check by hand."
    return facts


def _core_contracts(cluster: Cluster, namespace: str) -> list[str] | None:
    """By the core's version, or else by the API versions that it serves."""
    try:
        return contracts_accepted_by(find_installed(cluster, preset_named("cluster-api"), namespace)) or None
    except NoVersionError as error:
        if crd := cluster.get(f"{_CRDS}/clusters.cluster.x-k8s.io"):
            return [version["name"] for version in crd["spec"]["versions"] if version["served"]]
        if isinstance(error, ForbiddenVersionError):
            raise
        return None


def _provider_contracts(cluster: Cluster) -> dict[str, list[str]]:
    contracts: dict[str, set[str]] = defaultdict(set)
    for crd in cluster.items(_CRDS, selector=_PROVIDER_LABEL, metadata_only=True):
        labels = crd["metadata"]["labels"]
        for match in filter(None, map(_CONTRACT_LABEL.fullmatch, labels)):
            contracts[labels[_PROVIDER_LABEL]].add(match[1])
    return {provider: sorted(each) for provider, each in contracts.items()}
