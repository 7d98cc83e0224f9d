"""An entry is ruled out only on evidence, and never for a cluster that sets what it is about."""

import pytest

from releasefeed.api.release import Release
from releasefeed.api.versions import version_of
from releasefeed.upgrade.findings.evidence import HopEvidence
from tests.relevance.widgets import (
    ARGS,
    Upgrade,
    breaking,
    controller,
    crd,
    findings_of,
    plan_notes,
    running,
    section,
    version,
    widget,
)

STOCK = [running(), widget()]
SETS_ALL = [running("--old-auth=x", "--feature-gates=Zones=true"), widget("old-style", legacy="x")]


def only(findings):
    (finding,) = findings
    return finding


@pytest.mark.parametrize(
    ("entry", "hit"),
    [
        ("The `--old-auth` flag has been removed", "widget-controller"),
        ("Remove the deprecated `old-auth` argument. Use `--auth` instead.", "widget-controller"),
        ("Rename `--old-auth` to `--auth` (#4)", "widget-controller"),
        ("The `--old-auth` flag on all WID controllers is no longer supported", "widget-controller"),
        ("The `--old-auth` flag is gone. See the guide for details.", "widget-controller"),
        ("The `Zones` feature gate has been removed", "widget-controller"),
        ("Remove the `--old-auth` command-line flag. It was deprecated in v0.5.", "widget-controller"),
        ("`--old-auth` is gone. If you set it, remove it before upgrading.", "widget-controller"),
        ("Rename the `legacy` parameter to `classic` to be consistent with other kinds", "old-style"),
        ("Remove `spec.legacy` as it was never implemented", "old-style"),
        ("Remove the `legacy` flag", "old-style"),
        ("Widget's `spec.legacy` is now ignored", "old-style"),
        ("API: Drop Widget.Spec.Legacy", "old-style"),
        ("`spec.legacy` is now immutable", "old-style"),
        ("Widgets that set `legacy` now get a second disk", "old-style"),
    ],
)
def test_an_entry_about_one_thing_hits_only_those_who_set_it(tmp_path, entry, hit):
    upgrade = Upgrade(tmp_path, breaking(entry))
    assert (only(upgrade.findings(STOCK)).state, upgrade.plan(STOCK).verdict) == ("NotAffected", "Clear")
    finding = only(upgrade.findings(SETS_ALL))
    assert (finding.state, [each.name for each in finding.affected.objects]) == ("Open", [hit])
    assert only(upgrade.findings(None)).state == "Open"


@pytest.mark.parametrize(
    "entry",
    [
        "Remove `spec.legacy`. Every Widget's pods are restarted once.",
        "Remove `spec.legacy`, so all disks are encrypted",
        "Remove `spec.legacy` and the old API",
        "Remove `spec.legacy` and `spec.neverHeardOf`",
        "Remove `spec.legacy` and Windows support",
        "Remove `spec.legacy` support and Kubernetes 1.24",
        "Remove the default of `spec.legacy`",
        "Remove `status.ready`",
        "Remove the `widget_errors_total` metric",
        "Remove the `Healthy` condition",
        "Remove the `WIDGET_TOKEN` environment variable",
        "Remove ZoneSpread from the public API",
        "`spec.legacy` is now required",
        "`spec.legacy` now defaults to `on`",
        "`spec.legacy` can no longer be left out",
        "`spec.size` now requires `spec.size`",
        "Validate that `spec.legacy` is set",
        "Stop using `legacy` in controllers",
        "widgetctl: An upgrade now needs cert-manager",
        "CLI: Rename the timeout flags",
        "Add validation for `spec.legacy`",
        "Remove support for a Widget without `legacy`",
        "Remove support for a missing `spec.legacy`",
        "`spec.legacy` is no longer implicitly provided",
        "Remove the Kubernetes feature gates",
        "util: Change how instances are named",
        "Remove `spec.legacy` (always on now)",
        "Bump controller-runtime to v0.22 and Ironic to 30.0",
        "Bump CAPI to v1.12.3 and the minimum version to 1.31",
        'Do not allow `""` anywhere',
        "Move the images to registry.k8s.io/widget",
        "CRDs are using `apiextensions.k8s.io/v1`",
        "Move the load balancer to internal subnets",
        "Remove `spec.legacy` to always encrypt disks",
        "Remove `spec.legacy` to align with upstream and encrypt all disks",
        "Remove `--old-auth`. If you use tokens, they expire.",
        "`spec.size` now defaults to `m`. If you set it, your disks shrink.",
        "Bump CAPI to v1.12.3 and Kubernetes to v1.31",
        "`spec.legacy` is no longer optional",
        "`spec.legacy` is no longer provided",
        "Switch to `spec.diskType`",
        "Widgets without `legacy` now get a second disk",
        "Widgets that set `legacy` keep their disks, and all others lose them",
        "The kubelet's `--old-auth` flag is no longer set",
        "kubelet: Remove `--old-auth`",
        "Data is lost: Remove `--old-auth`",
        "Remove `--old-auth`\n  ```yaml\n  auth: {mode: new}\n  ```",
        "Remove `--old-auth`\n  - Tokens expire after an hour",
        "The `ScaleGuard` feature gate is now enabled by default",
        "util: Nodes are recreated once",
        "util: Remove the legacy field",
        "widgetctl: Require the `WIDGET_REGION` variable",
        "widgetctl: Add a permission that the controller needs",
        "Make `spec.size` a pointer, and default it to `m`",
        "Change `spec.size` from metav1.Duration to int32",
        "Bump controller-runtime to v0.22, which renames all metrics",
        "Bump CAPI to v1.11.0",
        "Remove the password authentication method",
        "Deprecate legacy disks",
        "Deprecate `spec.neverHeardOf`",
    ],
)
def test_what_no_lookup_settles_stays_open(tmp_path, entry):
    assert Upgrade(tmp_path, breaking(entry)).plan(STOCK).verdict == "ActionRequired"


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("Bump to controller-runtime v0.22 and k8s.io/* v0.34", "Developers"),
        ("Bump CAPI to v1.12.3", "Developers"),
        ("API: Change bool fields to *bool", "Developers"),
        ("Make `spec.size` a pointer", "Developers"),
        ("util: Improve logging in predicates", "Developers"),
        ("Remove the deprecated ShouldSkipChecks", "Developers"),
        ("Package `wal` was moved to `storage/wal`", "Developers"),
        ("Move the controllers to internal (#4)", "Developers"),
        ("Bump CAPI to v1.12.3 and Kubernetes to v0.34", "Developers"),
        ("Move the webhooks out of the api folder", "Developers"),
        ("widgetctl: Remove the `--wide` flag", "CommandLine"),
        ("The `widgetctl plan` command has been removed", "CommandLine"),
        ("Deprecate `spec.legacy`", "Announcement"),
        ("Deprecate the counters that are planned for removal", "Announcement"),
    ],
)
def test_what_is_advisory_says_why(tmp_path, entry, reason):
    findings = Upgrade(tmp_path, breaking(entry)).findings(STOCK)
    finding = only([each for each in findings if each.type != "Requirement"])
    assert (finding.state, finding.reason, bool(finding.why)) == ("Advisory", reason, True)


@pytest.mark.parametrize(
    "notes",
    [
        breaking("util: Remove the `--old-auth` flag"),
        breaking("util: Remove the `spec.legacy` field"),
        breaking("Remove the `Legacy` field from the `WidgetSpec` struct"),
        breaking("test: Remove the `spec.legacy` field. It was unused by the API"),
        breaking("widgetctl: Remove the `--old-auth` flag"),
        breaking("Deprecate `spec.legacy`"),
        section("Deprecations", "Deprecate `spec.legacy`"),
    ],
)
def test_nothing_is_advisory_for_a_cluster_that_sets_its_subject(tmp_path, notes):
    upgrade = Upgrade(tmp_path, notes)
    assert [only(upgrade.findings(each)).state for each in (STOCK, SETS_ALL)] == ["Advisory", "Open"]


def test_a_go_name_that_is_also_a_field_is_a_field(tmp_path):
    upgrade = Upgrade(tmp_path, breaking("Remove SetOwner"), old=[crd(version(fields=["size", "setOwner"]))])
    assert only(upgrade.findings([widget(setOwner="x")])).state == "Open"


@pytest.mark.parametrize(("image", "state"), [("cluster-api-controller", "Advisory"), ("widget", "Open")])
def test_a_preset_names_the_components_that_its_manifest_does_not_hold(tmp_path, image, state):
    upgrade = Upgrade(tmp_path, breaking("CAPD: Drop the old backend"), old=[crd(), controller(image=image)])
    assert only(upgrade.findings(STOCK)).state == state


def test_a_kind_that_is_now_required_hits_those_who_have_none(tmp_path):
    upgrade = Upgrade(tmp_path, breaking("A `Gear` is now required"), old=[crd(), crd(kind="Gear")])
    assert upgrade.plan([widget()]).verdict == "ActionRequired"


def test_a_plain_word_is_a_gate_if_the_manifest_has_it(tmp_path):
    stock = controller("--feature-gates=VPN=true")
    upgrade = Upgrade(tmp_path, breaking("Remove the VPN feature gate"), old=[crd(), stock])
    changed = controller("--feature-gates=VPN=false")
    assert [only(upgrade.findings([each, widget()])).state for each in (stock, changed)] == [
        "NotAffected",
        "Open",
    ]


def test_a_kind_of_one_word_is_looked_up(tmp_path):
    removed = Upgrade(tmp_path, breaking("Remove the Gear CRD"), old=[crd(), crd(kind="Gear")], new=[crd()])
    assert only(removed.findings([widget(kind="Gear")])).change == "CRDRemoved"
    finding = only(Upgrade(tmp_path, breaking("Widget is no longer reconciled")).findings(STOCK))
    assert (finding.state, finding.affected.objects[0].name) == ("Open", "plain")


@pytest.mark.parametrize(
    ("entry", "count"), [("Add MaxLength markers", 0), ("All fields are now immutable", 1)]
)
def test_new_limits_stand_only_for_an_entry_about_the_schema(tmp_path, entry, count):
    limited = version()
    limited["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["size"]["maxLength"] = 9
    assert Upgrade(tmp_path, breaking(entry), old=[crd()], new=[crd(limited)]).plan(STOCK).open == count


@pytest.mark.parametrize(
    "entry", ["Drop the v1alpha1 API types", "Remove v1alpha1 and its conversion webhooks"]
)
def test_a_versions_code_goes_with_it(tmp_path, entry):
    old = crd(version("v1alpha1", storage=False), version())
    finding = only(Upgrade(tmp_path, breaking(entry), old=[old], new=[crd()]).findings(STOCK))
    assert (finding.change, len(finding.also)) == ("VersionRemoved", 1)


def test_a_field_of_another_kind_is_not_meant(tmp_path):
    upgrade = Upgrade(
        tmp_path, breaking("Widget's `spec.legacy` is now ignored"), old=[crd(), crd(kind="Gear")]
    )
    assert only(upgrade.findings([widget(), widget(kind="Gear", legacy="x")])).state == "NotAffected"


class TestANoteThatRepeatsAnExactFinding:
    @pytest.fixture
    def upgrade(self, tmp_path):
        notes = breaking("API: Remove Widget `spec.legacy` (#40)")
        notes += section("Highlights", "The deprecated `spec.legacy` field of Widget has been removed")
        return Upgrade(tmp_path, notes, old=[crd()], new=[crd(version(fields=["size", "diskType"]))])

    def test_takes_its_state(self, upgrade):
        finding = only(upgrade.findings([widget()]))
        assert (finding.basis, finding.state, len(finding.also)) == ("Schema", "NotAffected", 2)

    def test_links_to_its_release(self, upgrade):
        upgrade.release.url = "https://git.example/widget/releases/1.1.0"
        assert only(upgrade.findings(STOCK)).url == upgrade.release.url

    def test_has_an_id_that_is_accepted_and_does_not_cover_it(self, upgrade):
        finding = only(upgrade.findings(SETS_ALL))
        plan = upgrade.plan(SETS_ALL, acknowledged=[{"id": finding.also[0].id}])
        assert (plan.verdict, plan.warnings) == ("ActionRequired", [])
        assert upgrade.plan(SETS_ALL, acknowledged=[{"id": finding.id}]).verdict == "Clear"

    def test_still_blocks_where_only_the_notes_do(self, upgrade):
        note = only(upgrade.findings(SETS_ALL)).also[0].id
        assert upgrade.plan(SETS_ALL, failOn=["Declared"]).verdict == "ActionRequired"
        assert upgrade.plan(SETS_ALL, failOn=["Declared"], acknowledged=[{"id": note}]).verdict == "Clear"


@pytest.mark.parametrize(
    "entry",
    [
        "ScaleGuard is now enabled by default",
        "Enable ScaleGaurd per default",
        "Set scaleguard to true by default",
    ],
)
def test_a_gates_new_default_is_one_finding(tmp_path, entry):
    new = [crd(), controller(ARGS[0], ARGS[1].replace("false", "true"))]
    upgrade = Upgrade(tmp_path, breaking(entry), new=new)
    finding = only(upgrade.findings(STOCK))
    assert (finding.change, finding.state, len(finding.also)) == ("GateDefaultChanged", "Open", 1)
    assert finding.why == "you take the default, which goes from false to true"


@pytest.mark.parametrize(("fail_on", "verdict"), [("Schema", "ActionRequired"), ("Declared", "Clear")])
def test_schema_covers_components_in_fail_on(tmp_path, fail_on, verdict):
    upgrade = Upgrade(
        tmp_path, section("Fixes", "Fix a leak"), new=[crd(), controller(*ARGS, "--zone=${ZONE}")]
    )
    assert upgrade.plan(STOCK, failOn=[fail_on]).verdict == verdict


@pytest.mark.parametrize(
    ("entry", "running_version", "verdict"),
    [
        ("This release requires Kubernetes v1.30 or later", "v1.34.3", "Clear"),
        ("Requires Kubernetes 1.30+", None, "ActionRequired"),
        ("Requires Kubernetes 1.30+ and cert-manager", "v1.34.3", "ActionRequired"),
        ("Workload clusters now require Kubernetes 1.30", "v1.34.3", "ActionRequired"),
    ],
)
def test_an_entry_that_only_restates_a_met_minimum_does_not_block(entry, running_version, verdict):
    assert plan_notes({"1.1.0": section("Changes", entry)}, kubernetes=running_version).verdict == verdict


@pytest.mark.parametrize(("installed", "state"), [("1.1.0", "Advisory"), ("1.0.0", "Open")])
def test_advice_to_skip_no_minor_is_met_by_a_hop_that_skips_none(installed, state):
    notes = {"1.1.0": section("Fixes", "Fix a leak")}
    notes["1.2.0"] = section("Action required", "You must upgrade one minor version at a time.")
    assert only(findings_of(plan_notes(notes, installed))).state == state


@pytest.mark.parametrize(
    ("entry", "tentative"),
    [
        ("Remove `spec.legacy`", None),
        ("The `--old-auth` flag is removed, and each login is then slower for a while", None),
        ("Make `spec.size` and the autoscaler mutually exclusive", True),
        ("Remove `TypeMeta` from `spec.size`", True),
    ],
)
def test_an_object_is_only_said_to_be_hit_by_an_entry_that_was_understood(tmp_path, entry, tentative):
    finding = only(Upgrade(tmp_path, breaking(entry)).findings(SETS_ALL))
    assert (finding.state, finding.affected.count, finding.tentative) == ("Open", 1, tentative)


def test_a_new_default_is_dated_to_the_release_that_brings_it(tmp_path):
    on = [crd(), controller("--feature-gates=ScaleGuard=true")]
    turned_on = Upgrade(tmp_path, "", new=on).release.hop.breaking_changes
    whole_hop = Upgrade(tmp_path, "", old=[crd(), controller()], new=on).release.hop
    releases = [Release(version="1.1.0", breaking_changes=turned_on), Release(version="1.2.0")]
    (gate,) = HopEvidence(version_of("0.9.0"), version_of("1.2.0"), releases, whole_hop).exact
    assert (gate.release.text, gate.finding.id in [each.id for each in turned_on]) == ("1.1.0", False)
