"""Seeing from metadata alone whether what was read has changed."""

from contextlib import suppress

import pytest

from hack.testbed.apiproxy import ApiProxy
from hack.testbed.feeds import config_map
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
