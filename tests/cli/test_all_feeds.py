"""`plan --all`, from nothing on a real API server, and from files."""

import json

import pytest
import yaml

from hack.testbed.controlplane import ControlPlane
from hack.testbed.feeds import config_map, feed_manifest, releasefeed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import Operator, install
from hack.testbed.widget import FIX, crd, install_crds, instance
from releasefeed.api.presets import preset_named

BUILT = "\n## Dependencies\n\n### Changed\n- sigs.k8s.io/cluster-api: v1.10.0 → v1.11.0\n"
NOTES = {
    "capa": {"v2.9.0": FIX, "v2.10.0": FIX + BUILT},
    "capi": {"v1.10.0": FIX, "v1.11.0": f"{FIX}- Fix a leak.\n"},
}
ORDER = [("capi", "v1.10.0", "v1.11.0"), ("capa", "v2.9.0", "v2.10.0")]


def order(result):
    assert result.stdout, result.stderr
    return [(step["feed"], step["from"], step["to"]) for step in json.loads(result.stdout)["steps"]]


def write_feeds(folder, **sources):
    for name, notes in NOTES.items():
        upgrade = {"installed": {"version": next(iter(notes))}, "notesOnly": True}
        spec = {"provider": name, "source": {"configMap": {"name": name}}, "upgrade": upgrade}
        (folder / f"{name}.yaml").write_text(
            yaml.safe_dump(feed_manifest(name, spec | sources.get(name, {})))
        )
        data = {f"{version}.md": text for version, text in notes.items()}
        (folder / f"{name}-notes.yaml").write_text(yaml.safe_dump(config_map(name, "default", data)))


def test_discover_then_plan_all_is_the_whole_way():
    inventory = crd("Provider", group="clusterctl.cluster.x-k8s.io", version="v1alpha3")
    with ControlPlane() as plane, GitHubServer() as github:
        install_crds(plane, inventory)
        for name, notes in NOTES.items():
            preset = preset_named(name)
            assets = dict.fromkeys(preset.assets, json.dumps(crd(name.title())))
            for version, text in notes.items():
                github.repository(preset.repository).release(version, text, assets=assets)
            plane.apply(instance(inventory, "default", preset.components[0], version=next(iter(notes))))
        plane.apply(instance(inventory, "default", "infrastructure-acme", version="v1.0.0"))
        cluster = ("--kubeconfig", plane.kubeconfig)
        discovered = releasefeed("discover", *cluster)
        assert "infrastructure-acme has no preset" in discovered.stderr
        feeds = list(yaml.safe_load_all(discovered.stdout))
        for feed in feeds:
            feed["spec"] |= {"source": {"github": {"apiURL": github.api_url}}, "guides": []}
        with Operator(install(plane), "--allow-network=127.0.0.1/32"):
            plane.apply(*feeds)
            result = releasefeed("plan", "--all", *cluster, "-o", "json")
            text = releasefeed("plan", "--all", *cluster).stdout
        assert order(result) == ORDER
        assert "--infrastructure aws:v2.10.0" in text
        assert (text.count("no downgrade"), text.count("clusterctl v1.11.0")) == (1, 2)
        assert releasefeed("check", "--all", *cluster).returncode != 0  # with no operator


def test_a_folder_of_feeds_needs_no_cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    write_feeds(tmp_path)
    result = releasefeed("check", "--all", "-f", tmp_path, "-o", "json")
    assert (result.returncode, order(result)) == (0, ORDER)


def test_one_feed_of_a_folder_is_held_against_the_core_beside_it(tmp_path):
    write_feeds(tmp_path)
    result = releasefeed("check", "capa", "-f", tmp_path)
    assert (result.returncode, "v1beta2" in result.stdout) == (1, True)


def test_a_feed_that_cannot_be_read_keeps_the_order_from_passing(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    write_feeds(tmp_path, capa={"source": {"configMap": {"name": "absent"}}})
    result = releasefeed("check", "--all", "-f", tmp_path, "-o", "json")
    assert (result.returncode, order(result)) == (2, ORDER[:1])
    assert json.loads(result.stdout)["unchecked"][0]["reason"] == "FeedFailing"


def test_local_notes_are_never_taken_for_another_feeds(tmp_path):
    write_feeds(tmp_path)
    (tmp_path / "notes").mkdir()
    for notes in NOTES.values():
        for version, text in notes.items():
            (tmp_path / "notes" / f"{version}.md").write_text(text)
    assert releasefeed("check", "--all", "-f", tmp_path, "--notes", tmp_path / "notes").returncode == 2


@pytest.mark.parametrize(
    ("text", "words"), [("kind: ReleaseFeed\n\t[", "not valid YAML"), (None, "is in both")]
)
def test_a_broken_or_repeated_feed_is_an_error(tmp_path, text, words):
    write_feeds(tmp_path)
    (tmp_path / "other.yaml").write_text(text or (tmp_path / "capa.yaml").read_text())
    result = releasefeed("check", "--all", "-f", tmp_path)
    assert (result.returncode, words in result.stderr) == (2, True)
