"""The operator, on a live API server, comes to what the command line does from files."""

import json

from hack.testbed.controlplane import ControlPlane
from hack.testbed.feeds import Feed, findings_of, releasefeed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import NAMESPACE, Operator, install
from hack.testbed.widget import FIX, install_crds
from tests.relevance.widgets import ARGS, as_yaml, breaking, controller, crd, running, version, widget

NOTES = breaking(
    "The `--old-auth` flag has been removed",
    "The `--zone` flag has been removed",
    "ScaleGuard is now enabled by default",
    "Widget's `spec.legacy` is now ignored",
    "Remove Widget `spec.diskType`",
    "Bump to controller-runtime v0.22",
    "Pools own their machines",
)
RELEASES = {
    "v1.0.0": (FIX, [crd(), controller(*ARGS)]),
    "v1.1.0": (
        NOTES,
        [crd(version(fields=["size", "legacy"])), controller(ARGS[0], ARGS[1].replace("false", "true"))],
    ),
}
OBJECTS = [running("--old-auth=x"), widget(), widget("old-style", legacy="x")]


def outcomes(plan):
    return {
        each["id"]: (
            each["state"],
            each.get("reason"),
            [hit["name"] for hit in each.get("affected", {}).get("objects", [])],
        )
        for each in findings_of(plan)
    }


def from_files(folder):
    for part in ("notes", "crds"):
        (folder / part).mkdir()
    for name, (notes, manifest) in RELEASES.items():
        (folder / "notes" / f"{name}.md").write_text(notes)
        (folder / "crds" / f"{name}.yaml").write_text(as_yaml(manifest))
    inputs = ("--notes", folder / "notes", "--crds", folder / "crds", "--manifests", "-")
    return json.loads(
        releasefeed("plan", *inputs, "--from=v1.0.0", "-o", "json", stdin=as_yaml(OBJECTS)).stdout
    )


def from_the_operator():
    with ControlPlane() as plane, GitHubServer() as github:
        repository = github.repository("acme/widget")
        for name, (notes, manifest) in RELEASES.items():
            repository.release(name, notes, assets={"components.yaml": as_yaml(manifest)})
        install_crds(plane, crd())
        for namespace in ("widget-system", "prod"):
            plane.kubectl("create", "namespace", namespace)
        plane.apply(*OBJECTS)
        spec = {
            "source": github.source(repository.name),
            "crds": [{"asset": "components.yaml"}],
            "upgrade": {"installed": {"version": "v1.0.0"}},
        }
        with Operator(install(plane), "--allow-network=127.0.0.1/32"):
            return Feed(plane, NAMESPACE, "widget").apply(spec).verdict("ActionRequired")


def test_the_same_results_come_from_a_live_cluster(tmp_path):
    expected = outcomes(from_files(tmp_path))
    assert sorted(expected.values(), key=str) == sorted(
        [
            ("Open", None, ["widget-controller"]),
            ("NotAffected", "NotHit", []),
            ("Open", None, ["widget-controller"]),
            ("Open", None, ["old-style"]),
            ("NotAffected", "NotHit", []),
            ("Advisory", "Developers", []),
            ("Open", None, []),
        ],
        key=str,
    )
    assert outcomes(from_the_operator()) == expected
