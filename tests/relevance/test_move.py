"""The move to a new API version is one finding."""

import pytest

from releasefeed.api.release import Release
from releasefeed.api.versions import version_of
from releasefeed.upgrade.findings.evidence import HopEvidence
from tests.relevance.widgets import Upgrade, breaking, controller, crd, version, widget

NOTES = breaking(
    "API: Add v2beta1 types", "API: Rename `spec.size` to `spec.capacity`", "API: Restructure fields"
)


def adding(tmp_path, notes=NOTES, status=("ready",), others=()):
    new = version("v2beta1", fields=["capacity", "diskType"], status=status)
    return Upgrade(tmp_path, notes, old=[crd(), *others], new=[crd(version(storage=False), new), *others])


def the_move(findings):
    (move,) = (each for each in findings if each.change == "VersionAdded")
    return move


def test_it_gives_files_lines_and_new_paths_and_does_not_block(tmp_path):
    upgrade = adding(tmp_path)
    move = the_move(upgrade.findings([widget()]))
    assert (move.state, move.reason, len(move.also)) == ("Advisory", "NewVersion", 3)
    assert [(each.from_, each.to) for each in move.affected.moves] == [("spec.size", "spec.capacity")]
    (hit,) = move.affected.objects
    assert (hit.name, hit.file, hit.line) == ("plain", str(tmp_path / "git.yaml"), 1)
    assert upgrade.plan([widget()]).verdict == "Clear"


@pytest.mark.parametrize(
    "objects", [[widget(legacy="x")], [], None], ids=["set", "not seen", "not looked for"]
)
def test_it_is_open_where_a_field_may_lose_its_effect(tmp_path, objects):
    assert the_move(adding(tmp_path).findings(objects)).state == "Open"


def test_it_is_open_where_the_notes_flag_a_version_whose_status_differs(tmp_path):
    assert the_move(adding(tmp_path, status=["conditions"]).findings([widget()])).state == "Open"


def test_a_removal_that_hits_is_a_finding_of_its_own(tmp_path):
    upgrade = adding(tmp_path, NOTES + breaking("Remove `spec.legacy`"))
    titles = [each.title for each in upgrade.findings([widget(legacy="x")]) if each.state == "Open"]
    assert "Remove spec.legacy" in titles
    assert upgrade.plan([widget()]).verdict == "Clear"


@pytest.mark.parametrize(
    "entry",
    [
        "API: Add validation to ensure that name fields are equal",
        "Stop using the `diskType` field in controllers",
        "API: Restructure disk fields. Every node is restarted once.",
        "API: Remove ZoneSpread from the public API",
        "API: Remove `spec.diskType` support for old images",
        "Gear: Restructure fields",
        "`spec.diskType` is now required",
        "`spec.diskType` must now be an ARN",
        "`spec.diskType` is now in gigabytes",
        "Change the default of `spec.diskType` to `ssd` in v2beta1",
        "Serve v2beta1. Existing clusters must be recreated",
        "Serve v2beta1. You must upgrade Cluster API to v1.11 first",
        "Serve v2beta1 and rename the metrics",
    ],
)
def test_it_takes_in_nothing_that_holds_for_the_old_version_too(tmp_path, entry):
    plan = adding(tmp_path, NOTES + breaking(entry), others=[crd(kind="Gear")]).plan([widget()])
    assert plan.open == 1


def test_a_preset_says_when_the_old_version_goes(tmp_path):
    core = controller(image="cluster-api-controller")
    new = crd(version("v1beta1", storage=False), version("v1beta2"))
    upgrade = Upgrade(tmp_path, NOTES, old=[crd(version("v1beta1")), core], new=[new, core])
    assert "v1.16 stops serving v1beta1" in the_move(upgrade.findings(None)).description


def test_it_takes_in_the_rules_of_the_new_contract(tmp_path):
    notes = NOTES + "### Contract changes\n\n- The controller no longer reads `status.ready` of a provider\n"
    assert len(the_move(adding(tmp_path, notes).findings([widget()])).also) == 4


def test_in_a_long_hop_it_is_dated_to_the_release_that_adds_the_version(tmp_path):
    first = Release(version="1.1.0", migrations=adding(tmp_path).release.hop.migrations)
    whole_hop = adding(tmp_path).release.hop
    whole_hop.migrations[0].id = "a1234567"  # as when a later release gives the version to more kinds
    hop = HopEvidence(version_of("1.0.0"), version_of("1.2.0"), [first, Release(version="1.2.0")], whole_hop)
    (move,) = hop.moves
    assert (move.finding.id, move.release.text) == ("a1234567", "1.1.0")
