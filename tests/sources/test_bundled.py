"""A bundled provider's notes, guides and CRDs, read for the hop of its host that moves it."""

import pytest

from hack.testbed.forges import faults
from releasefeed.api.changes import ImageTags
from releasefeed.api.comparison import Comparison
from releasefeed.api.release import Dependency, DependencyChange, Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.pipeline.bundled import BundledReader
from releasefeed.upgrade.bundled import bundled_in_hop, bundled_moves

START, END = version_of("v1.0.0"), version_of("v1.1.0")
MODULE = "github.com/Azure/azure-service-operator/v2"
FIX = "## Bug fixes\n\n- Fix a leak (#9)\n"
CRD = """apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: vaults.keyvault.azure.com}
spec:
  group: keyvault.azure.com
  scope: Namespaced
  names: {kind: Vault, plural: vaults}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {FIELD: {type: string}}}}}
"""


def host_releases(name=MODULE, old="v2.1.0", new="v2.3.0"):
    bump = Dependency(name=name, from_=old, to=new, change=DependencyChange.UPGRADED)
    return [Release(version=START.text), Release(version=END.text, dependencies=[bump])]


def publish(repository):
    for minor, field in enumerate(["legacy", "legacy", "legacy", "sku", "sku"]):
        tag = f"v2.{minor}.0"
        asset = f"azureserviceoperator_customresourcedefinitions_{tag}.yaml"
        repository.release(tag, FIX, assets={asset: CRD.replace("FIELD", field)})
        guide = f"# Breaking changes\n\n- The `--mode-{minor}` flag has been removed\n"
        repository.write(f"docs/hugo/content/guide/breaking-changes/breaking-changes-{tag}.md", guide)
    return repository


@pytest.fixture
def bundled(github):
    return publish(github.repository("Azure/azure-service-operator"))


@pytest.fixture
def judge(operator, github):
    def judge(releases, source=None, feeds=()):
        host = resolve_spec({"provider": "capz", "source": source or {"github": {"apiURL": github.api_url}}})
        reader = BundledReader(host, lambda spec: operator.sync(spec.source.to_json()).source, feeds)
        releases[-1].bundled = reader.read_hop(releases, START, END)
        return bundled_in_hop(host, releases, START, END)

    return judge


def test_its_guides_and_crds_over_the_range_count(judge, bundled):
    found = judge(host_releases())
    (upgrade,) = found.upgrades
    assert [
        (each.component, each.title) for release in upgrade.releases for each in release.breaking_changes
    ] == [
        ("aso v2.2.0", "The --mode-2 flag has been removed"),
        ("aso v2.3.0", "The --mode-3 flag has been removed"),
    ]
    assert ["spec.legacy" in each.title for each in upgrade.comparison.breaking_changes] == [True]
    assert found.unchecked == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda releases: releases.pop(2), "has no 2.2.0"),
        (lambda releases: releases.pop(1), "has no v2.3.0"),
        (lambda releases: setattr(releases[2], "body", ""), "v2.2.0 has no notes"),
        (lambda releases: releases[1].assets.clear(), "CRDs could not be compared"),
        (lambda releases: releases.clear(), "cannot be read"),
    ],
)
def test_what_could_not_be_read_is_unchecked(judge, bundled, spoil, cause):
    spoil(bundled.releases)
    (unchecked,) = judge(host_releases()).unchecked
    assert (unchecked.reason, unchecked.release, bool(unchecked.id)) == ("BundledUnchecked", "v1.1.0", True)
    assert cause in unchecked.message


def test_a_host_that_is_on_no_forge_needs_a_feed_for_it(judge, github):
    offline = {"configMap": {"name": "notes"}}
    assert len(judge(host_releases(), offline).unchecked) == 1
    assert github.requests == []
    publish(github.repository("mirror/aso"))
    feed = resolve_spec({"provider": "aso", "source": github.source("mirror/aso")})
    assert judge(host_releases(), offline, [feed]).unchecked == []


def test_a_second_read_compares_nothing_and_survives_an_outage(judge, bundled, github):
    releases = host_releases()
    first = judge(releases).upgrades
    comparison = releases[-1].bundled[0].comparison
    assert judge(releases).upgrades == first
    assert releases[-1].bundled[0].comparison is comparison
    github.inject(faults.status(503))
    assert judge(releases).upgrades == first


def test_what_was_read_for_another_range_does_not_count(judge, bundled):
    releases, wider = host_releases(), host_releases(old="v2.0.0")
    judge(releases)
    wider[-1].bundled = releases[-1].bundled
    assert len(bundled_in_hop(resolve_spec({"provider": "capz"}), wider, START, END).unchecked) == 1


def test_a_move_is_seen_in_a_bump_by_name_and_is_unchecked_without_its_start(judge):
    assert [move.to for move in bundled_moves(host_releases("ASO"), START, END)] == ["v2.3.0"]
    assert len(judge(host_releases("ASO", old="")).unchecked) == 1


@pytest.mark.parametrize(
    ("name", "tags", "moves"),
    [
        ("golang.org/x/net", ("v2.0.0", "v2.2.0-vendor.1"), [("v2.0.0", "v2.2.0")]),
        (MODULE, ("v2.1.0", "v2.1.0"), []),
        (MODULE, ("latest", "latest"), [("v2.1.0", "v2.3.0")]),
    ],
)
def test_the_manifests_image_tags_outrank_the_notes(name, tags, moves):
    releases = host_releases(name)
    images = [ImageTags(image="azureserviceoperator", from_=tags[0], to=tags[1])]
    releases[-1].hop = Comparison(from_=START.text, images=images)
    assert [(each.from_, each.to) for each in bundled_moves(releases, START, END)] == moves


def test_in_an_outage_an_earlier_read_does_not_pass_for_another_range(judge, bundled, github):
    releases, wider = host_releases(), host_releases(new="v2.4.0")
    judge(releases)
    wider[-1].bundled = releases[-1].bundled
    github.inject(faults.status(503))
    assert "cannot be read" in judge(wider).unchecked[0].message
