"""Seeing from metadata alone whether what was read has changed."""

from contextlib import suppress

import pytest

from hack.testbed.apiproxy import ApiProxy
from hack.testbed.feeds import config_map
from hack.testbed.widget import crd, install_crds, instance
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.reads import RecordingCluster, Snapshot
from releasefeed.controller.refresh import outdated


@pytest.fixture
def proxy(control_plane):
    with ApiProxy(control_plane, page_size=2) as proxy:
        yield proxy


@pytest.fixture
def cluster(control_plane, proxy, tmp_path):
    return Cluster(str(proxy.route(control_plane.kubeconfig, tmp_path / "kubeconfig")))


def test_only_the_readers_of_what_changed_are_outdated(control_plane, namespace, cluster, proxy):
    path = path_of("v1", "configmaps", namespace)
    control_plane.apply(*(config_map(name, namespace, {}) for name in "abc"))
    ways = {
        "list": lambda reader: list(reader.items(path)),
        "page": lambda reader: reader.request("GET", path, query={"limit": 100}),
        "c": lambda reader: reader.get(f"{path}/c"),
        "d": lambda reader: reader.get(f"{path}/d"),
        "version": lambda reader: reader.get("/version"),
        "discovery": lambda reader: reader.get("/apis/apps/v1"),
        "no such kind": lambda reader: list(reader.items(path_of("absent.example/v1", "things"))),
    }

    def outdated_by(*command):
        readers = {name: RecordingCluster(cluster) for name in ways}
        for name, read in ways.items():
            with suppress(ClusterError):
                read(readers[name])
        control_plane.kubectl("-n", namespace, *command)
        return sorted(outdated(cluster, {name: each.fingerprints for name, each in readers.items()}))

    assert outdated_by("create", "serviceaccount", "unrelated") == []
    assert outdated_by("label", "configmap", "c", "a=b") == ["c", "list", "page"]
    assert outdated_by("create", "configmap", "d") == ["d", "list", "page"]
    assert outdated_by("delete", "configmap", "a") == ["list", "page"]


def test_many_readers_of_one_thing_cost_one_request(cluster, proxy, namespace):
    snapshot = Snapshot(cluster)
    readers = [RecordingCluster(snapshot) for _ in range(50)]
    assert [list(each.items(path_of("v1", "configmaps", namespace))) for each in readers] == [[]] * 50
    assert len(proxy.requests) == 1
    assert list(outdated(cluster, {number: each.fingerprints for number, each in enumerate(readers)})) == []
    assert len(proxy.requests) == 2


@pytest.mark.parametrize("expires", [False, True])
def test_each_page_of_custom_resources_is_asked_for_once(control_plane, namespace, cluster, proxy, expires):
    definition = crd("Widget", group=f"{namespace}.example")
    install_crds(control_plane, definition)
    control_plane.apply(*(instance(definition, namespace, name) for name in "abcde"))
    if expires:
        proxy.refuse_once(410, lambda _, path: "continue=" in path)
    listed = cluster.items(path_of(f"{namespace}.example/v1beta1", "widgets", namespace))
    assert [each["metadata"]["name"] for each in listed] == list("abcde")
    assert len(proxy.requests) == (5 if expires else 3)
