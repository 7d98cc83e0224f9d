"""The installed version, from each installer's objects on a real API server."""

import json

import pytest

from hack.testbed.widget import crd, install_crds, instance
from releasefeed.api.errors import FeedError
from releasefeed.api.resolve import resolve_spec
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.discovery import discover
from releasefeed.cluster.records import RECORD_KINDS
from releasefeed.pipeline.live import installed_version

CRDS = {
    kind: crd(kind, group=RECORD_KINDS[kind].group, version=RECORD_KINDS[kind].api_version.partition("/")[2])
    for kind in ("Provider", "CoreProvider", "HelmRelease", "Application")
}
ROLLED_OUT = {
    "observedGeneration": 1,
    "replicas": 1,
    "updatedReplicas": 1,
    "readyReplicas": 1,
    "availableReplicas": 1,
}


@pytest.fixture(scope="module")
def cluster(control_plane):
    install_crds(control_plane, *CRDS.values())
    return Cluster(str(control_plane.kubeconfig))


def read(cluster, namespace, **record):
    spec = resolve_spec({"provider": "aso", "upgrade": {"installed": {"from": {"name": "it", **record}}}})
    found = installed_version(cluster, spec, namespace)
    return getattr(found, "message", None) or found.text


def deployment(namespace, name, **images):
    labels = {"app": name}
    pod = {"containers": [{"name": container, "image": image} for container, image in images.items()]}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }


def history(*entries, **status):
    return {"status": {"history": list(entries), **status}}


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("Provider", {"version": "v1.2.3"}, "v1.2.3"),
        ("CoreProvider", {"spec": {"version": "v2.0.0"}, "status": {"installedVersion": "v1.2.3"}}, "v1.2.3"),
        ("CoreProvider", {"spec": {"version": "v2.0.0"}}, "has no status.installedVersion yet"),
        (
            "HelmRelease",
            history(
                {"status": "failed", "chartVersion": "2.0.0"},
                {"status": "deployed", "chartVersion": "1.2.3+abc", "version": 7},
            ),
            "1.2.3",
        ),
        (
            "HelmRelease",
            history({"status": "deployed", "chartVersion": "0.1.0", "appVersion": "v1.2.3"}),
            "v1.2.3",
        ),
        ("HelmRelease", {}, "has no deployed release yet"),
        (
            "HelmRelease",
            history({"status": "deployed", "chartVersion": "1.1.0", "appVersion": "v1.1.0"})
            | {"spec": {"values": {"image": {"tag": "v1.0.0"}}}},
            "v1.0.0",
        ),
        (
            "Application",
            history({"id": 1, "revision": "1.1.0"}, summary={"images": ["a/b:v1.0.0"]}),
            "v1.0.0",
        ),
        (
            "Application",
            history({"id": 1, "revision": "1.1.0"}, summary={"images": ["a/b:v1.0.0", "a/proxy:v0.8.0"]})
            | {"spec": {"sources": [{"chart": "b"}]}},
            "v1.0.0",
        ),
        (
            "Application",
            history({"id": 1, "revision": "1.1.0"}, summary={"images": ["a/b:v1.0.0", "a/proxy:v0.8.0"]}),
            "name its Deployment instead",
        ),
        (
            "Application",
            history(
                {"id": 9, "revision": "1.2.3"}, {"id": 2, "revision": "1.0.0"}, sync={"revision": "2.0.0"}
            ),
            "1.2.3",
        ),
        ("Application", history({"id": 1, "revisions": ["4b825dc6", "1.2.3"]}), "1.2.3"),
        (
            "Application",
            history({"id": 1, "revision": "4b825dc6"}, summary={"images": ["a/b:v1.2.3"]}),
            "v1.2.3",
        ),
        (
            "Application",
            history({"id": 1, "revision": "4b825dc6"}, summary={"images": ["a/b:v1.2.3", "a/c:v0.8.0"]}),
            "name its Deployment instead",
        ),
        (
            "Application",
            history(summary={"images": ["a/azureserviceoperator:v2.0.0", "a/azureserviceoperator:v1.2.3"]}),
            "v1.2.3",
        ),
    ],
)
def test_records(control_plane, cluster, namespace, kind, fields, expected):
    control_plane.apply(instance(CRDS[kind], namespace, "it", **fields))
    assert read(cluster, namespace, kind=kind).endswith(expected)


@pytest.mark.parametrize(
    ("images", "status", "expected"),
    [
        (
            {"proxy": "proxy:v9.0.0", "manager": "registry.example:5000/a/b:v1.2.3@sha256:00"},
            ROLLED_OUT,
            "v1.2.3",
        ),
        ({"only": "b:1.2.3"}, {}, "1.2.3"),
        ({"manager": "b:v1.2.3"}, ROLLED_OUT | {"replicas": 2}, "has not finished its rollout"),
        ({"manager": "registry.example:5000/b@sha256:00"}, ROLLED_OUT, "tag is not a version"),
        ({"one": "a:v1.0.0", "two": "b:v2.0.0"}, ROLLED_OUT, "set installed.from.container"),
    ],
)
def test_deployments(control_plane, cluster, namespace, images, status, expected):
    control_plane.apply(deployment(namespace, "it", **images))
    patch = json.dumps({"status": status})
    control_plane.kubectl(
        "-n", namespace, "patch", "deployment", "it", "--subresource=status", "--type=merge", "-p", patch
    )
    assert read(cluster, namespace, kind="Deployment").endswith(expected)


def test_a_forbidden_read_names_the_missing_right(control_plane, cluster, namespace):
    control_plane.kubectl("-n", namespace, "create", "serviceaccount", "nobody")
    nobody = Cluster(str(control_plane.kubeconfig_for(namespace, "nobody")))
    assert read(nobody, namespace, kind="Deployment").endswith("grant get on deployments.apps")


@pytest.mark.parametrize(
    "record", [{"kind": "Secret"}, {"kind": "Provider", "apiGroup": "pkg.crossplane.io"}]
)
def test_no_other_kind_can_be_read(cluster, record):
    with pytest.raises(FeedError, match="must be"):
        read(cluster, "default", **record)


def test_discovery_leaves_out_what_comes_with_a_provider(control_plane, cluster, namespace):
    bundled = deployment(namespace, "bundled", manager="example.com/azureserviceoperator:v2.9.0")
    bundled["metadata"]["labels"] = {"cluster.x-k8s.io/provider": "infrastructure-azure"}
    control_plane.apply(bundled)
    assert "bundled" not in [record.name for _, record in discover(cluster, namespace).found]


def test_discovery_knows_a_provider_by_its_chart_or_its_image(control_plane, cluster, namespace):
    control_plane.apply(
        instance(
            CRDS["HelmRelease"],
            namespace,
            "iam",
            **history({"status": "deployed", "chartName": "capa-iam-operator"}),
        ),
        deployment(namespace, "renamed", manager="mirror.example/azure-cloud-controller-manager:v1.33.0"),
        deployment(namespace, "cloud-controller-manager", manager="mirror.example/another-cloud:v1.33.0"),
    )
    found = {
        preset.name: record.name
        for preset, record in discover(cluster, namespace).found
        if record.namespace == namespace
    }
    assert found == {"capa-iam-operator": "iam", "cloud-provider-azure": "renamed"}
