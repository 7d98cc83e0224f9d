import tomllib
from pathlib import Path

import pytest

from hack import crds
from hack.testbed import REPOSITORY
from releasefeed.api import presets
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.presets import all_presets, preset_named
from releasefeed.api.resolve import resolve_spec


@pytest.mark.parametrize("preset", all_presets(), ids=lambda preset: preset.name)
def test_a_preset_is_a_whole_feed(preset):
    spec = resolve_spec({"provider": preset.name})
    assert spec.source.github.repository == preset.repository
    assert bool(spec.crds) != spec.upgrade.notes_only
    assert spec.reads_installed_version
    assert all(preset_named(name) is preset for name in [*preset.aliases, *preset.components])


def test_a_preset_says_only_what_differs_from_the_provider_contract():
    plain, paired = preset_named("cloudstack"), preset_named("bootstrap-rke2")
    assert (plain.repository, plain.components, plain.assets, plain.groups) == (
        "kubernetes-sigs/cluster-api-provider-cloudstack",
        ["infrastructure-cloudstack"],
        ["infrastructure-components.yaml"],
        ["infrastructure.cluster.x-k8s.io"],
    )
    assert paired.assets == ["bootstrap-components.yaml", "control-plane-components.yaml"]


def test_presets_have_no_mistyped_key():
    written = tomllib.loads(Path(presets.__file__).with_suffix(".toml").read_text())["presets"]
    known = {field.alias for field in presets.Preset.model_fields.values()} | {"otherGroups"}
    page = (REPOSITORY / "docs" / "presets.md").read_text()
    assert {key for preset in written.values() for key in preset} <= known
    assert [key for key in known - {"name"} if f"`{key}`" not in page] == []


def test_a_field_that_the_user_sets_wins():
    source = {"github": {"apiURL": "https://git.example/api/v3"}, "secretRef": {"name": "token"}}
    spec = resolve_spec({"provider": "aso", "source": source, "guides": [], "upgrade": {"maxMinorStep": 2}})
    assert spec.source.github.to_json() == source["github"] | {"repository": "Azure/azure-service-operator"}
    assert (spec.guides, len(spec.crds), spec.upgrade.max_minor_step) == ([], 1, 2)


def test_another_kind_of_source_drops_the_presets_locations_and_keeps_its_step():
    spec = resolve_spec({"provider": "aso", "source": {"configMap": {"name": "notes"}}})
    assert (spec.source.github, spec.crds, spec.guides) == (None, [], [])
    assert (spec.upgrade.max_minor_step, spec.upgrade.notes_only) == (1, False)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"provider": "capzz"}, "Did you mean capz"),
        ({}, "exactly one of source.github"),
        ({"source": {"github": {}}}, "needs a repository"),
        ({"provider": "capz", "upgrade": {"acknowleged": []}}, "spec.upgrade.acknowleged: unknown field"),
        ({"provider": "capz", "upgrade": {"notes_only": True}}, "notes_only: unknown field"),
        ({"provider": "capz", "upgrade": {"stops": [1.1]}}, "put it in quotes"),
        ({"provider": "capz", "upgrade": {"target": "latest"}}, "not a version such as"),
        ({"provider": "capz", "upgrade": {"acknowledged": [{"reason": "x"}]}}, "needs an id"),
        ({"provider": "capz", "versions": {"range": "new"}}, "not a version range"),
        ({"provider": "capz", "interval": "5s"}, "at least 1m"),
        (None, "must be a mapping"),
    ],
)
def test_a_wrong_spec_gets_a_message_that_names_the_cause(written, words):
    with pytest.raises(FeedError, match=words) as caught:
        resolve_spec(written)
    assert caught.value.reason == Reason.INVALID_SPEC


def test_the_committed_crds_are_current():
    committed = {file.name: file.read_text() for file in crds.FOLDER.iterdir()}
    assert committed == crds.files(), "run `make crds`"


@pytest.mark.parametrize("crd", [crds.feed_crd(), crds.release_crd()], ids=["feed", "release"])
def test_every_field_is_explained(crd):
    def unexplained(schema, path):
        for name, child in schema.get("items", schema).get("properties", {}).items():
            if not child.get("description"):
                yield f"{path}.{name}"
            yield from unexplained(child, f"{path}.{name}")

    root = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    assert list(unexplained(root, "")) == [".apiVersion", ".kind", ".metadata"]
