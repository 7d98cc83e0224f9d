"""Reading a cluster's state: from manifests, and from a real API server."""

import json

import pytest

from hack.testbed import REPOSITORY
from hack.testbed.controlplane import ControlPlane
from hack.testbed.widget import crd, install_crds, instance
from releasefeed.api.facts import ClusterFacts, Topic
from releasefeed.api.resolve import resolve_spec
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.facts import read_facts
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.facts import with_manifests, with_stated_core
from releasefeed.upgrade.requirements import installed_providers, state_of

CLUSTER, DEPLOYMENT, POOL = (
    crd(kind, group="cluster.x-k8s.io") for kind in ("Cluster", "MachineDeployment", "MachinePool")
)
CONTROL_PLANE = crd("TalosControlPlane", group="controlplane.cluster.x-k8s.io")
INVENTORY = crd("Provider", group="clusterctl.cluster.x-k8s.io", version="v1alpha3")
EVERYTHING = Topic.CORE | Topic.PROVIDERS | Topic.WORKLOADS
BY_MINOR = [("1.27", ["east"]), ("1.28", ["west"]), ("1.29", ["east"]), ("1.30", ["west"])]


def workload_objects(namespace):
    def machines(kind, cluster, version):
        spec = {"clusterName": cluster, "template": {"spec": {"version": version}}}
        return instance(kind, namespace, f"{cluster}-0", spec=spec)

    reference = {"apiGroup": CONTROL_PLANE["spec"]["group"], "kind": "TalosControlPlane", "name": "east-cp"}
    return [
        instance(CONTROL_PLANE, namespace, "east-cp", spec={"version": "v1.29.1+rke2r1"}),
        instance(CLUSTER, namespace, "east", spec={"controlPlaneRef": reference}),
        instance(CLUSTER, namespace, "west", spec={"topology": {"version": "v1.30.2"}}),
        machines(DEPLOYMENT, "east", "v1.27.0"),
        machines(POOL, "west", "1.28"),
    ]


def by_minor(facts):
    return [(each.kubernetes, [cluster.name for cluster in each.objects]) for each in facts.workloads]


def from_files(*documents):
    text = "\n---\n".join(each if isinstance(each, str) else json.dumps(each) for each in documents)
    return with_manifests(ClusterFacts(), Manifests.of_bytes({"clusters.yaml": text.encode()}))


def test_workload_versions_come_from_manifests():
    facts = from_files(*workload_objects("prod"))
    assert (by_minor(facts), facts.workloads_unseen) == (BY_MINOR, None)
    assert (facts.workloads[0].objects[0].file, facts.workloads[0].objects[0].line) == ("clusters.yaml", 3)


def test_manifests_without_a_workload_cluster_tell_nothing_of_them():
    database = instance(
        crd("Cluster", group="postgresql.example"), "prod", "db", spec={"topology": {"version": "1.2"}}
    )
    assert from_files(database) == ClusterFacts()


@pytest.mark.parametrize(
    "document",
    [
        instance(CLUSTER, "prod", "north", spec={"topology": {"version": "${KUBERNETES_VERSION}"}}),
        instance(CLUSTER, "prod", "north", spec=["not", "a", "mapping"]),
        "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nspec: [",
    ],
)
def test_a_cluster_whose_version_cannot_be_read_is_unseen(document):
    facts = from_files(*workload_objects("prod"), document)
    assert (by_minor(facts), bool(facts.workloads_unseen)) == (BY_MINOR, True)


def test_with_no_cluster_the_core_comes_from_its_object_or_its_feed():
    provider = crd("CoreProvider", group="operator.cluster.x-k8s.io")
    pinned = [
        instance(provider, "a", "cluster-api", spec={"version": each}) for each in ("v1.11.0", "v1.10.4", 1)
    ]
    feeds = [
        resolve_spec({"provider": name, "upgrade": {"installed": {"version": version}}})
        for name, version in (("capz", "v1.2.0"), ("capi", "v1.11.0"))
    ]
    assert state_of(from_files(*pinned)).served == ("v1beta1",)
    assert state_of(with_stated_core(ClusterFacts(), feeds)).served == ("v1beta2", "v1beta1")
    assert state_of(with_stated_core(ClusterFacts(core_contracts=["v1beta1"]), feeds)).served == ("v1beta1",)


@pytest.fixture(scope="module")
def plane():
    """Of its own, since the facts are of a whole cluster."""
    labelled = crd("AzureCluster")
    labelled["metadata"]["labels"] = {
        "cluster.x-k8s.io/provider": "infrastructure-azure",
        "cluster.x-k8s.io/v1alpha4": "v1beta1",
    }
    versions = {"cluster-api": "v1.10.4", "infrastructure-azure": "v1.21.0"}
    with ControlPlane() as plane:
        install_crds(plane, CLUSTER, DEPLOYMENT, POOL, CONTROL_PLANE, INVENTORY, labelled)
        plane.apply(
            *workload_objects("default"),
            *(instance(INVENTORY, "default", name, version=each) for name, each in versions.items()),
        )
        yield plane


def read(plane, namespace="default", *, all_namespaces=True):
    return read_facts(Cluster(str(plane.kubeconfig)), namespace, EVERYTHING, all_namespaces=all_namespaces)


def test_the_facts_of_a_live_cluster(plane):
    facts = read(plane, "kube-system")
    assert (by_minor(facts), facts.workloads_unseen) == (BY_MINOR, None)
    assert (facts.served_versions, facts.core_contracts, facts.unreadable) == (["v1beta1"], ["v1beta1"], None)


def test_a_feed_outside_the_operators_namespace_names_no_other_namespaces_clusters(plane):
    facts = read(plane, "kube-system", all_namespaces=False)
    assert (facts.workloads, "kube-system" in facts.workloads_unseen) == ([], True)


def test_a_providers_feed_tells_its_contract_before_its_labels_do(plane):
    def needs():
        return [each.value for each in installed_providers(read(plane))["infrastructure-azure"]]

    def plan_from(version):
        running = {
            "name": "infrastructure-azure",
            "version": version,
            "contract": "v1beta1",
            "builtAgainst": "v1.11.0",
        }
        status = json.dumps({"status": {"upgrade": {"verdict": "UpToDate", "running": running}}})
        plane.kubectl(
            "patch", "releasefeed/capz", "-n=default", "--subresource=status", "--type=merge", "-p", status
        )

    plane.kubectl("apply", "--server-side", "-k", REPOSITORY / "crds")
    plane.wait_until_established("releasefeeds.releasefeed.dev")
    plane.apply(
        {
            "apiVersion": "releasefeed.dev/v1alpha1",
            "kind": "ReleaseFeed",
            "metadata": {"name": "capz", "namespace": "default"},
            "spec": {"provider": "capz"},
        }
    )
    plan_from("v1.20.0")
    assert needs() == ["v1alpha4"]
    plan_from("v1.21.0")
    assert needs() == ["v1beta1", "v1beta2"]
