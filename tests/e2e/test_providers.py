"""Providers that depend on each other: one that is bundled, and those that share a cluster."""

import json

import pytest

from hack.testbed.feeds import config_map, findings_of
from hack.testbed.forges import faults
from hack.testbed.widget import FIX, breaking, crd_with_roles

MOVES_ASO = (
    "## Dependencies\n\n### Changed\n\n- github.com/Azure/azure-service-operator/v2: v2.8.0 → v2.9.0\n"
)
BREAK = "TLS is required"


def planned(installed):
    return {"crds": [], "guides": [], "upgrade": {"installed": {"version": installed}, "notesOnly": True}}


def causes(plan):
    return [each["reason"] for each in plan["unchecked"]]


class TestBundled:
    @pytest.fixture
    def azure(self, github):
        """The spec of a plan whose one hop moves Azure Service Operator."""
        host = github.repository("kubernetes-sigs/cluster-api-provider-azure")
        host.release("v1.17.0", FIX)
        host.release("v1.18.0", f"{FIX}\n{MOVES_ASO}")
        return {"provider": "capz", "source": {"github": {"apiURL": github.api_url}}} | planned("v1.17.0")

    @pytest.fixture
    def bundled(self, github):
        repository = github.repository("Azure/azure-service-operator")
        definition = json.dumps(crd_with_roles("Vault", "a", group="keyvault.azure.com"))
        for version, notes in {"v2.8.0": FIX, "v2.9.0": breaking(BREAK)}.items():
            asset = f"azureserviceoperator_customresourcedefinitions_{version}.yaml"
            repository.release(version, notes, assets={asset: definition})
        repository.write("docs/hugo/content/guide/breaking-changes/breaking-changes-v2.0.0.md", FIX)

    def test_its_notes_count_and_a_quiet_sync_rewrites_nothing(self, feed, azure, bundled):
        feed.apply(azure).ready()
        plan = feed.sync()["upgrade"]
        assert (BREAK in json.dumps(findings_of(plan)), causes(plan)) == (True, [])
        before = feed.resource_versions()
        assert (feed.sync()["upgrade"], feed.resource_versions()) == (plan, before)

    def test_an_outage_is_unchecked_and_tried_again_unasked(self, feed, github, azure, bundled):
        github.inject(faults.status(503), match="azure-service-operator")
        feed.apply(azure).ready()
        assert causes(feed.sync()["upgrade"]) == ["BundledUnchecked"]
        github.heal()
        assert causes(feed.verdict("ActionRequired")) == []

    def test_a_feed_beside_it_says_where_it_is(self, plane, new_feed, azure):
        host, mirror = new_feed("capz"), new_feed("aso")
        host.apply(azure).ready()
        assert causes(host.sync()["upgrade"]) == ["BundledUnchecked"]
        plane.apply(config_map("aso", host.namespace, {"v2.8.0.md": FIX, "v2.9.0.md": FIX}))
        mirror.apply({"provider": "aso", "source": {"configMap": {"name": "aso"}}} | planned("v2.8.0"))
        host.verdict("Clear")
        plane.apply(config_map("aso", host.namespace, {"v2.8.0.md": FIX, "v2.9.0.md": breaking(BREAK)}))
        assert BREAK in json.dumps(findings_of(host.verdict("ActionRequired")))


def test_when_one_provider_is_upgraded_the_others_verdicts_follow(plane, new_feed):
    def feed_of(provider, contracts, installed):
        series = [{"major": 1, "minor": minor, "contract": each} for minor, each in contracts.items()]
        notes = {f"v1.{minor}.0.md": FIX for minor in contracts}
        feed = new_feed(provider, trusted=True)
        metadata = {"metadata.yaml": json.dumps({"releaseSeries": series})}
        plane.apply(config_map(feed.name, feed.namespace, notes | metadata))
        source = {"configMap": {"name": feed.name}}
        return feed.apply({"provider": provider, "source": source} | planned(installed))

    provider = feed_of("capg", {8: "v1beta1", 9: "v1beta2"}, "v1.8.0")
    core = feed_of("cluster-api", {15: "v1beta2", 16: "v1beta2"}, "v1.15.0")
    assert "infrastructure-gcp" in json.dumps(findings_of(core.verdict("ActionRequired")))
    provider.patch(planned("v1.9.0"))
    core.verdict("Clear")
