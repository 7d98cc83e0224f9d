"""Each change to the components, and the differences that are none."""

import pytest

from releasefeed.schemas.compare import compare_crds
from tests.schemas.builders import compared, crd, write

PROXY = {"name": "proxy", "image": "registry.example/proxy:v1", "ports": [{"containerPort": 8443}]}
POD_NAME = {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}
TOKEN = {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "cloud", "key": "token"}}}


def workload(
    *args, name="widgets", kind="Deployment", namespace="system", app=None, sidecars=(), **container
):
    manager = {"name": "manager", "image": "registry.example/widget:v1.0.0", "args": list(args)} | container
    labels = {"app": app or name}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [manager, *sidecars]}}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    }


def core(kind, name="metrics", **content):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}} | content


def service(port, target, name="metrics"):
    spec = {"selector": {"app": "widgets"}, "ports": [{"port": port, "targetPort": target}]}
    return core("Service", name, spec=spec)


def secret(value):
    return core("Secret", data={"region": value})


def configured(text, name="config"):
    return [
        workload(envFrom=[{"configMapRef": {"name": name}}]),
        core("ConfigMap", name, data={"a.yaml": text}),
    ]


def env(**values):
    return workload(env=[{"name": name, "value": value} for name, value in values.items()])


def port(number, name):
    return workload(ports=[{"containerPort": number, "name": name}])


def gates(text, **settings):
    return workload(f"--feature-gates={text}", **settings)


def findings(folder, old, new):
    sides = ([crd(), *(each if isinstance(each, list) else [each])] for each in (old, new))
    return compared(folder, *sides).findings


# The change, the two sides, and the first subject's name, `affects`, `value` and `to`.


def optional(key):
    reference = {"secretKeyRef": {"name": "cloud", "key": key, "optional": True}}
    return workload(env=[{"name": "TOKEN", "valueFrom": reference}])


# fmt: off
CHANGES = [
    ("FlagRemoved", workload("--old=${OLD:=a}"), workload(), ("--old", "Set", None, None)),
    ("FlagDefaultChanged", workload("--qps", "5"), workload("--qps=${QPS:=9}"), ("--qps", "Unset", "5", "9")),
    ("FlagDefaultChanged", workload("-a=b", "-a=c"), workload("-a=c"), ("--a", "Unset", "b, c", "c")),
    ("FlagDefaultChanged", workload("--to=:80"), workload("--to=:81"), ("--to", "Unset", ":80", ":81")),
    ("GateRemoved", gates("A=true,B=true"), gates("B=true"), ("A", "Set", None, None)),
    ("GateDefaultChanged", gates("A=${A:=false}"), gates("A=${A:=true}"), ("A", "Unset", "false", "true")),
    ("GateDefaultChanged", workload(), gates("A=true"), ("A", "Unset", None, "true")),
    ("VariableRemoved", workload("-a=${A:=1}"), workload("-a=1"), ("A", "Set", "1", None)),
    ("VariableRemoved", gates("A=${EXP_A:=true}"), gates("A=${A:=true}"), ("EXP_A", "Set", "true", "A")),
    ("VariableRemoved", secret("${A}"), secret("${B:=west}"), ("A", "Set", None, "B")),
    ("VariableRequired", workload(), workload("--region=${ A }"), ("A", "Either", None, None)),
    ("VariableRequired", env(A="${A:=west}"), env(A="${A}"), ("A", "Either", None, None)),
    ("VariableDefaultChanged", secret("${A:=west}"), secret("${A:=east}"), ("A", "Unset", "west", "east")),
    ("EnvironmentRemoved", workload(env=[TOKEN, POD_NAME]), workload(), ("TOKEN", "Either", None, None)),
    ("EnvironmentRemoved", workload(envFrom=[{"secretRef": {"name": "a"}}]), workload(),
     ("Secret a", "Either", None, None)),
    ("EnvironmentChanged", env(G="A=true"), env(G="A=false"), ("G", "Unset", "A=true", "A=false")),
    ("EnvironmentChanged", env(SYNC="1h"), env(SYNC="5m"), ("SYNC", "Unset", "1h", "5m")),
    ("WorkloadRemoved", [workload(), service(80, 80)], [], ("Deployment", "Either", None, None)),
    ("WorkloadRemoved", workload(kind="DaemonSet"), workload(), ("DaemonSet", "Either", None, None)),
    ("WorkloadRemoved", [workload(sidecars=[PROXY]), service(8443, 8443)], workload(),
     ("Deployment", "Either", None, None)),
    ("PortChanged", port(8080, "metrics"), port(8443, "metrics"), ("Deployment", "Either", None, None)),
    ("PortChanged", port(8080, "http"), port(8080, "metrics"), ("Deployment", "Either", None, None)),
    ("PortChanged", service(80, 80), service(443, 80), ("Service", "Either", None, None)),
    ("WorkloadMoved", workload(), workload(namespace="other"), ("Deployment", "Either", None, None)),
    ("ConfigChanged", configured("qps: 5"), configured("qps: 9"), ("Deployment", "Either", None, None)),
    ("ConfigChanged", configured("a: 1"), configured("a: 1\nfeatureGates: {A: true}"),
     ("Deployment", "Either", None, None)),
    ("ConfigRequired", env(TOKEN="a"), workload(env=[TOKEN]), ("Deployment", "Either", None, None)),
    ("ConfigRequired", optional("token"), optional("api-token"), ("Deployment", "Either", None, None)),
    ("VariableRequired", workload(), workload("--region=${A,,}"), ("A", "Either", None, None)),
    ("SelectorChanged", workload(app="a"), workload(app="b"), ("Deployment", "Either", None, None)),
]
NO_CHANGES = [
    (workload("--a", "b", "--c"), workload("-c=True", "--a=${A:=b}", "--new=1")),
    (gates("A=true"), workload("--feature-gates=B=${B:=false}", "--feature-gates=A=true")),
    ([gates("A=true"), workload(name="b")], [gates("A=true"), gates("A=true", name="b")]),
    (workload("-a"), workload("-a", name="renamed")),
    (workload("-a"), workload("-a", name="renamed", app="widgets", image="registry.example/renamed")),
    (workload(sidecars=[PROXY]), workload(sidecars=[PROXY | {"name": "renamed"}])),
    (workload(), [workload(sidecars=[PROXY]), workload(name="more"), service(80, 80)]),
    (workload("--helper=old.example/helper:v1"), workload("--helper=new.example/a/helper:v2@sha256:ab")),
    (workload("--agent=widget/1.0.0"), workload("--agent=widget/1.1.0", image="a.example/widget:v1.1.0")),
    (workload(env=[POD_NAME, {"name": "NAMESPACE", "value": "system"}]), workload()),
    (env(TOKEN="a"), [workload(env=[TOKEN]), core("Secret", "cloud")]),
    (workload(), workload(envFrom=[{"secretRef": {"name": "a", "optional": True}}])),
    (configured("a: 1", "c-2bcdfghkmt"), configured("b: 2\na: 1\nfeatureGates: {A: false}", "c-9bcdfghkmt")),
    (workload("--sync=10m", "--kinds=a,b"), workload("--sync=10m0s", "--kinds=b,a")),
    (env(GATES="A=true", OPERATOR_VERSION="2.0"), env(GATES="A=true,B=false", OPERATOR_VERSION="2.1")),
    (port(9440, "healthz"), port(8081, "healthz")),
    (service(80, 80), service(80, 8080, "renamed")),
    (secret("${A}"), secret("${A:=west}")),
    ([], core("ConfigMap", data={"run.sh": "echo ${HOME}"})),
    (workload(), workload("echo ${POD}", command=["sh", "-c"], env=[POD_NAME])),
]
# fmt: on


@pytest.mark.parametrize(("change", "old", "new", "subject"), CHANGES)
def test_a_change_is_one_finding_with_its_subject(tmp_path, change, old, new, subject):
    [finding] = findings(tmp_path, old, new)
    [found] = finding.subjects
    assert (finding.basis, finding.change, finding.informational) == ("Components", change, None)
    assert (found.name, found.affects, found.value, found.to) == subject


@pytest.mark.parametrize(("old", "new"), NO_CHANGES)
def test_what_changes_nothing_for_users_is_no_finding(tmp_path, old, new):
    assert findings(tmp_path, old, new) == []


def test_one_gate_on_several_workloads_is_one_finding_whatever_their_order(tmp_path):
    old, new = ([gates(f"Guard={state}", name=name) for name in "ab"] for state in ("false", "true"))
    [finding] = findings(tmp_path, old, new)
    assert finding.title == "The default of the feature gate Guard goes from false to true"
    assert [each.workload for each in finding.subjects] == ["a", "b"]
    # Users keep ids in Git, so this value must never change.
    assert finding.id == findings(tmp_path, old[::-1], new)[0].id == "da324319"


def test_each_flavour_of_a_workload_is_compared(tmp_path):
    old, new = ([workload(f"--a={value}"), workload(f"--b={value}")] for value in "xy")
    assert [each.subjects[0].name for each in findings(tmp_path, old, new)] == ["--a", "--b"]


def test_an_address_flag_that_goes_takes_its_port_along(tmp_path):
    removed, ports = findings(tmp_path, workload("--metrics=localhost:8080"), workload("--diagnostics=:8443"))
    assert (removed.change, ports.change) == ("FlagRemoved", "PortChanged")
    assert "lose port 8080 (--metrics); the new release has 8443 (--diagnostics)" in ports.description


def test_more_logging_is_informational(tmp_path):
    assert [each.informational for each in findings(tmp_path, workload("--v=0"), workload("--v=2"))] == [True]


def test_the_starts_containers_keep_their_variables_even_inside_brackets(tmp_path):
    path = write(tmp_path / "all.yaml", crd(), workload("@", env=[TOKEN]))
    path.write_text(path.read_text().replace('"@"', "--port=${PORT:=:80}"))
    [container] = compare_crds([path], [path]).containers
    assert (container.workload, container.image, container.args, container.env) == (
        "widgets",
        "widget",
        ["--port=${PORT:=:80}"],
        {"TOKEN": ""},
    )


def role(group, resource):
    rule = {"apiGroups": [group], "resources": [resource], "verbs": ["list", "watch"]}
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "rules": [rule]}


INFRASTRUCTURE = crd(kind="Net", group="infrastructure.cluster.x-k8s.io")


@pytest.mark.parametrize(
    ("group", "stays", "change"),
    [
        ("store.test", [role("store.test", "blobs")], "CRDHandedOver"),
        ("store.test", [role("store.test", "*")], "CRDHandedOver"),
        ("store.test", [role("store.test", "*"), crd(group="store.test")], "CRDRemoved"),
        ("store.test", [role("*", "*"), role("other.test", "blobs")], "CRDRemoved"),
        ("resources.azure.com", [INFRASTRUCTURE], "CRDHandedOver"),
        ("resources.azure.com", [crd(group="network.azure.com")], "CRDRemoved"),
    ],
)
def test_a_crd_that_is_still_in_use_is_handed_over_and_keeps_its_id(tmp_path, group, stays, change):
    blob = crd(kind="Blob", group=group)
    [finding] = findings(tmp_path, [blob, *stays], stays)
    assert finding.change == change
    assert finding.id == findings(tmp_path, blob, [])[0].id


def test_a_manifest_without_workloads_is_known_to_have_no_containers(tmp_path):
    assert compared(tmp_path, crd(), crd()).containers == []


def test_the_tags_of_the_images_that_both_releases_run_are_kept(tmp_path):
    new = workload(image="other.example:5000/widget:v1.1.0@sha256:ab", sidecars=[PROXY])
    images = compared(tmp_path, [crd(), workload(sidecars=[PROXY])], [crd(), new]).images
    assert [(each.image, each.from_, each.to) for each in images] == [
        ("proxy", "v1", "v1"),
        ("widget", "v1.0.0", "v1.1.0"),
    ]
