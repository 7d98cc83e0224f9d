"""Each change is listed once, and no change hides another."""

import pytest

from tests.relevance.widgets import breaking, findings_of, plan_notes, section

ZONE = "The `--zone` flag has been removed"
STEP = section("Action required", "You must re-apply the CRDs by hand before upgrading. (#10)")
FIX = section("Fixes", "Fix a leak")


def listed(*args, **upgrade):
    return [(each.release, each.reason or each.state) for each in findings_of(plan_notes(*args, **upgrade))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{ZONE} (#12)", "Remove the deprecated `--zone` flag (#12)"),
        (f"{ZONE} (#12)", "core: Drop `--zone`"),
        ("Pools: Own their machines (#12)", "Pools now own their machines and disks (#12)"),
        ("Fix version validation in webhooks (#12)", "Version validation now enforces strict semver (#12)"),
    ],
)
def test_two_tellings_are_one_change_and_either_id_covers_both(first, second):
    notes = {"1.1.0-rc.0": breaking(first), "1.1.0": breaking(second)}
    (finding,) = findings_of(plan_notes(notes))
    assert (finding.release, [each.release for each in finding.also]) == ("1.1.0", ["1.1.0-rc.0"])
    for id_ in (finding.id, finding.also[0].id):
        plan = plan_notes(notes, acknowledged=[{"id": id_}])
        assert (plan.verdict, plan.warnings) == ("Clear", [])


DIFFERENT = [
    (f"{ZONE} (#12)", "Existing volumes are deleted on upgrade (#12)"),
    (f"{ZONE} (#12)", "The `--region` flag has been removed (#12)"),
    (f"{ZONE} (#12)", "The `--zone` flag is now required (#12)"),
    (f"{ZONE} (#12)", "Revert in part the removal of `--zone` (#12)"),
    (f"{ZONE} (acme/other#12)", "Pools own their machines (#12)"),
    ("Old volumes are deleted on upgrade (#12)", "Old snapshots are deleted on upgrade (#12)"),
    ("Pools now default to on, not off", "Pools now default to off, not on"),
    ("Remove the `tier` label", "Remove the `tier` annotation"),
    ("Gateway: Remove the `--zone` flag", "Agent: Remove the `--zone` flag"),
]


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_a_number_or_a_few_shared_words_join_nothing(first, second):
    assert len(listed({"1.1.0": breaking(first, second)})) == 2
    assert listed({"1.0.1": breaking(first), "1.1.0": breaking(second)}, "1.0.1") == [("1.1.0", "Open")]


def test_what_is_already_installed_is_listed_as_such():
    notes = {"1.0.1": breaking(f"{ZONE} (#12)"), "1.1.0": breaking(f"{ZONE} (#11)")}
    (finding,) = findings_of(plan_notes(notes, "1.0.1"))
    assert (finding.state, finding.why) == ("Advisory", "already installed, with 1.0.1")


@pytest.mark.parametrize("revert", [f'Revert "[release-1.0] {ZONE}" (#13)', "Revert #12"])
def test_a_backport_that_was_reverted_is_not_installed(revert):
    notes = {"1.0.1": breaking(f"{ZONE} (#12)"), "1.0.2": f"- {revert}", "1.1.0": breaking(f"{ZONE} (#11)")}
    assert listed(notes, "1.0.2") == [("1.1.0", "Open")]


def test_two_vague_words_are_no_sign_of_a_backport():
    notes = {
        "1.0.1": breaking("Remove deprecated flags (#12)"),
        "1.1.0": breaking("Remove deprecated flags (#90)"),
    }
    assert listed(notes, "1.0.1") == [("1.1.0", "Open")]


def test_an_installed_change_does_not_hide_one_that_says_more():
    notes = {"1.0.1": breaking(f"{ZONE} (#12)"), "1.1.0": breaking(f"{ZONE} and pools move (#12)")}
    assert listed(notes, "1.0.1") == [("1.1.0", "Open")]


@pytest.mark.parametrize(("number", "outcome"), [(12, "AlreadyInstalled"), (13, "Open")])
def test_a_patch_repeats_its_own_series_only_under_the_same_number(number, outcome):
    notes = {"1.0.0": breaking(f"{ZONE} (#12)"), "1.0.1": breaking(f"{ZONE} (#{number})")}
    assert listed(notes) == [("1.0.1", outcome)]


def test_a_sentence_that_each_minor_says_is_a_new_change_each_time():
    notes = dict.fromkeys(("1.0.0", "1.0.1", "1.1.0", "1.2.0"), breaking("The oldest image is withdrawn"))
    assert listed(notes, "1.1.0") == [("1.2.0", "Open")]
    assert listed(notes, "1.0.1") == [("1.1.0", "AlreadyInstalled"), ("1.2.0", "Open")]


def test_a_step_is_asked_for_at_each_upgrade_and_once_in_each_hop():
    notes = dict.fromkeys(("1.0.1", "1.1.0", "1.1.1", "1.2.0", "1.2.1"), STEP)
    plan = plan_notes(notes, "1.0.1", maxMinorStep=1)
    steps = [[each.state for each in hop.findings if each.type != "Requirement"] for hop in plan.hops]
    assert steps == [["Open"], ["Open"]]


@pytest.mark.parametrize(
    ("later", "outcome"),
    [
        (['Revert "Pools own their machines" (#20)'], "Reverted"),
        (['Revert "Pools own their machines (#12)" (#20)'], "Reverted"),
        (["Revert #12"], "Reverted"),
        (['Revert "Pools own their machines" by @kim in https://git.example/a/b/pull/20'], "Reverted"),
        (['Revert "Pools own their machines" for now'], "Reverted"),
        (['Revert "Pools own their machines" for the bastion (#20)'], "Open"),
        (["Revert #12 on Windows"], "Open"),
        (["Revert #13"], "Open"),
        (['Revert "Pools own their disks" (#20)'], "Open"),
        (['Partially revert "Pools own their machines" (#20)'], "Open"),
        (["Revert #12", 'Revert "Revert #12"'], "Open"),
        (["Revert #12", 'Reapply "Pools own their machines"'], "Open"),
    ],
)
def test_a_change_that_is_reverted_before_the_target(later, outcome):
    notes = {"1.1.0-rc.0": breaking("Pools own their machines (#12)"), "1.1.0": section("Fixes", *later)}
    assert listed(notes)[0] == ("1.1.0-rc.0", outcome)


def test_a_revert_counts_only_in_the_hop_and_on_the_branch_that_has_it():
    change, revert = breaking("Pools own their machines (#12)"), section("Fixes", "Revert #12")
    assert ("1.1.0", "Open") in listed({"1.1.0": change, "1.2.0": revert}, maxMinorStep=1)
    assert listed({"1.1.0": change, "1.1.1": revert, "1.2.0": FIX}) == [("1.1.0", "Open")]
    assert listed({"1.1.0-rc.0": change, "1.1.0-rc.1": revert, "1.1.0": change}) == [("1.1.0", "Open")]


def test_waiving_a_release_waives_no_finding():
    assert listed({"1.1.0": breaking(ZONE)}, acknowledged=[{"release": "1.1.0"}]) == [("1.1.0", "Open")]


def test_acknowledgements_from_a_finished_upgrade_are_one_line():
    left = [{"id": f"a{number:07}"} for number in range(40)] + [{"id": "b1234567", "release": "1.0.0"}]
    (warning,) = plan_notes({"1.1.0": FIX}, acknowledged=left).warnings
    assert "41 acknowledgements" in warning
    assert warning.endswith("a0000004 and 36 more")
