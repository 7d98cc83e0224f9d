"""The kustomize base on a real API server: who may do what, and whether its pods would be admitted."""

import json
import tomllib

import pytest
import requests

from hack.testbed import REPOSITORY
from hack.testbed.configmap_feed import widget_feed, widget_notes
from hack.testbed.controlplane import CommandError, ControlPlane, wait_until
from hack.testbed.feeds import Feed, releasefeed
from hack.testbed.manifests import BASE, kustomized, run_flags
from hack.testbed.operator import NAMESPACE, SERVICE_ACCOUNT, Operator, install
from hack.testbed.processes import free_port
from releasefeed.api.presets import all_presets

OPERATOR = f"system:serviceaccount:{NAMESPACE}:{SERVICE_ACCOUNT}"
TEAM = "team"


@pytest.fixture(scope="module")
def cluster():
    """Its own, since an operator with the base's flags syncs every feed that it finds."""
    with ControlPlane() as plane:
        install(plane)
        plane.kubectl("create", "namespace", TEAM)
        for role in ("view", "edit", "admin"):
            plane.kubectl(
                "create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}", "-n", TEAM
            )
        wait_until(lambda: plane.allows("admin", "create", "releasefeeds.releasefeed.dev", TEAM))
        yield plane


@pytest.mark.parametrize(
    ("user", "verb", "resource", "expected"),
    [
        ("view", "list", "releasefeeds.releasefeed.dev", True),
        ("view", "watch", "providerreleases.releasefeed.dev", True),
        ("view", "create", "releasefeeds.releasefeed.dev", False),
        ("edit", "create", "releasefeeds.releasefeed.dev", True),
        ("edit", "patch", "releasefeeds.releasefeed.dev", True),
        ("edit", "delete", "releasefeeds.releasefeed.dev", True),
        ("edit", "list", "providerreleases.releasefeed.dev", True),
        ("stranger", "list", "releasefeeds.releasefeed.dev", False),
        (OPERATOR, "get", "secrets", True),
        (OPERATOR, "list", "secrets", False),
        (OPERATOR, "watch", "secrets", False),
        (OPERATOR, "list", "configmaps", False),
        (OPERATOR, "update", "releasefeeds.releasefeed.dev", False),
        (OPERATOR, "patch", "releasefeeds.releasefeed.dev", False),
        (OPERATOR, "list", "deployments.apps", True),
        (OPERATOR, "list", "daemonsets.apps", True),
        (OPERATOR, "list", "prometheusrules.monitoring.coreos.com", True),
        (OPERATOR, "list", "pods", False),
        (OPERATOR, "patch", "deployments.apps", False),
        (OPERATOR, "update", "clusters.cluster.x-k8s.io", False),
        (OPERATOR, "create", "leases.coordination.k8s.io", False),
    ],
)
def test_rights_in_a_team_namespace(cluster, user, verb, resource, expected):
    assert cluster.allows(user, verb, resource, TEAM) is expected


@pytest.mark.parametrize(
    "resource", ["providerreleases.releasefeed.dev", "releasefeeds.releasefeed.dev/status"]
)
def test_only_the_operator_writes_releases_and_verdicts(cluster, resource):
    assert cluster.allows(OPERATOR, "update", resource, TEAM)
    for user in ("view", "edit", "admin"):
        for verb in ("create", "update", "patch", "delete"):
            assert not cluster.allows(user, verb, resource, TEAM), (user, verb)


def test_any_user_reads_the_operators_lease_and_no_other(cluster):
    leases = "leases.coordination.k8s.io"
    assert cluster.allows("stranger", "get", leases, NAMESPACE, name="releasefeed")
    assert not cluster.allows("stranger", "get", leases, NAMESPACE, name="other")
    assert not cluster.allows("stranger", "list", leases, NAMESPACE)
    assert not cluster.allows("stranger", "update", leases, NAMESPACE, name="releasefeed")


def test_the_lookup_role_reads_exactly_the_presets_groups(cluster):
    rules = cluster.get("clusterrole", "releasefeed-lookup")["rules"]
    whole_groups = {group for rule in rules if rule["resources"] == ["*"] for group in rule["apiGroups"]}
    assert whole_groups == {group for preset in all_presets() for group in preset.groups}
    assert {verb for rule in rules for verb in rule["verbs"]} == {"get", "list"}
    assert not {"", "*"} & {group for rule in rules for group in rule["apiGroups"]}


def test_a_labelled_role_extends_what_the_operator_reads(cluster):
    assert not cluster.allows(OPERATOR, "list", "widgets.example.com")
    cluster.apply(
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRole",
            "metadata": {"name": "widgets", "labels": {"releasefeed.dev/aggregate-to-lookup": "true"}},
            "rules": [{"apiGroups": ["example.com"], "resources": ["*"], "verbs": ["list"]}],
        }
    )
    wait_until(lambda: cluster.allows(OPERATOR, "list", "widgets.example.com"))


def test_the_pod_meets_the_restricted_standard_that_its_namespace_enforces(cluster):
    spec = cluster.get("deployment", "releasefeed", "-n", NAMESPACE)["spec"]["template"]["spec"]
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "operator"}, "spec": spec}
    create = ("create", "--dry-run=server", "-n", NAMESPACE, "-f", "-")
    assert "created" in cluster.kubectl(*create, stdin=json.dumps(pod))

    del spec["securityContext"]["seccompProfile"]
    with pytest.raises(CommandError, match='violates PodSecurity "restricted'):
        cluster.kubectl(*create, stdin=json.dumps(pod))


def test_applying_again_changes_nothing(cluster):
    assert cluster.kubectl("diff", "-k", BASE) == ""


def test_an_overlay_moves_it_to_another_namespace_and_image(tmp_path):
    (tmp_path / "base").symlink_to(BASE)
    image = {"name": "releasefeed", "newName": "registry.example.com/releasefeed", "newTag": "7"}
    overlay = {"resources": ["base"], "namespace": "platform", "images": [image]}
    (tmp_path / "kustomization.yaml").write_text(json.dumps(overlay))
    objects = kustomized(tmp_path)
    assert NAMESPACE not in json.dumps(list(objects.values()))
    assert "registry.example.com/releasefeed:7" in json.dumps(objects["Deployment", "releasefeed"])
    assert run_flags(objects["Deployment", "releasefeed"]) == ["--operator-namespace=platform"]


def test_the_image_tag_is_the_projects_version():
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    (container,) = kustomized()["Deployment", "releasefeed"]["spec"]["template"]["spec"]["containers"]
    assert container["image"] == f"releasefeed:{version}"


def test_the_operator_works_with_the_deployments_flags_probes_and_token(cluster):
    deployment = cluster.get("deployment", "releasefeed", "-n", NAMESPACE)
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    address = f"127.0.0.1:{free_port()}"
    flags = [*run_flags(deployment), f"--health-address={address}"]
    cluster.apply(widget_notes(TEAM), widget_feed(TEAM, "widget", "v1.1.0"))
    cluster.kubectl("create", "serviceaccount", "pipeline", "-n", TEAM)
    viewer = ("--clusterrole=view", f"--serviceaccount={TEAM}:pipeline")
    cluster.kubectl("create", "rolebinding", "pipeline", *viewer, "-n", TEAM)

    with Operator(cluster.kubeconfig_for(NAMESPACE, SERVICE_ACCOUNT), *flags) as operator:
        assert Feed(cluster, TEAM, "widget").until()["releases"] == 3
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            url = f"http://{address}{container[probe]['httpGet']['path']}"
            wait_until(lambda url=url: requests.get(url, timeout=10).ok)
        gate = releasefeed("check", "widget", "--kubeconfig", cluster.kubeconfig_for(TEAM, "pipeline"))
    assert gate.returncode == 0, gate.stdout + gate.stderr
    assert "forbidden" not in operator.log.lower()


def test_uninstalling_leaves_nothing(cluster):
    try:
        cluster.kubectl("delete", "-k", BASE, "--timeout=90s")
        assert "releasefeed" not in cluster.kubectl("get", "crds,clusterroles,clusterrolebindings,namespaces")
    finally:
        install(cluster)
