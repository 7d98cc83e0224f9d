from hack.testbed.feeds import feed_manifest
from hack.testbed.tools import KUBERNETES_VERSION
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import Feed
from releasefeed.pipeline.stored import view_of


def test_kubernetes_is_taken_as_it_is_now_and_not_as_the_operator_last_saw_it(control_plane, namespace):
    manifest = feed_manifest("widget", {"source": {"configMap": {"name": "notes"}}}, namespace)
    manifest["metadata"] |= {"uid": "1", "generation": 1}
    manifest["status"] = {"cluster": {"kubernetes": "v1.20.0", "servedVersions": ["v1beta1"]}}
    facts = view_of([Feed(Cluster(str(control_plane.kubeconfig)), manifest)], []).facts
    assert facts.kubernetes.startswith(f"v{KUBERNETES_VERSION}")
    assert facts.served_versions == ["v1beta1"]
