import pytest

from releasefeed.api.affected import Affected
from releasefeed.api.comparison import Comparison
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.finding import Finding, Migration
from releasefeed.api.release import Dependency, Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan

SOURCE = {"source": {"configMap": {"name": "notes"}}}


def plan(releases, installed, *, spec=None, cluster=None, examine=None, **upgrade):
    releases = [Release(version=each) if isinstance(each, str) else each for each in releases]
    resolved = resolve_spec(SOURCE | {"upgrade": {"notesOnly": True} | upgrade} | (spec or {}))
    return make_plan(
        PlanInputs(
            resolved, releases, version_of(installed), cluster=cluster or ClusterFacts(), examine=examine
        )
    )


def breaks(version, *ids, **fields):
    return Release(version=version, breaking_changes=[Finding(id=each, title=each, **fields) for each in ids])


def listed(result):
    return [(each.id, each.release, each.state) for hop in result.hops for each in hop.findings]


def reasons(result):
    return [(each.release, each.reason) for each in result.unchecked]


HISTORY = [
    "1.0.0",
    "1.0.1",
    "1.1.0",
    "1.1.1",
    "1.1.2-rc.0",
    "1.2.0",
    Release(version="1.2.3", changes_since="1.2.0"),
    "1.3.0",
    "1.3.1",
    "1.4.0",
    breaks("2.0.0", "a", audience="Developers"),
    "2.0.1",
    "2.1.0",
    "2.2.0-rc.0",
]


@pytest.mark.parametrize(
    ("installed", "upgrade", "hops"),
    [
        ("1.0.0", {}, "2.1.0"),
        ("1.0.0", {"maxMinorStep": 1}, "1.1.1 1.2.3 1.3.1 1.4.0 2.0.1 2.1.0"),
        ("1.0.0", {"maxMinorStep": 3, "target": "2.0.0"}, "1.3.1 2.0.0"),
        ("1.0.0", {"maxMinorStep": 2, "stops": ["1.1", "1.0", "3.0"]}, "1.1.1 1.3.1 2.0.1 2.1.0"),
        ("1.0.0", {"stops": ["1.3"], "target": "1.3.0"}, "1.3.0"),
        ("1.2.0", {"maxMinorStep": 1, "target": "v1.2.3"}, "1.2.3"),
        ("1.1.2-rc.0", {}, "2.2.0-rc.0"),
        ("1.0.0", {"target": "v1.2"}, "1.2.3"),
        ("1.0.0-debian-12-r3", {}, "2.1.0"),
        ("v1.3.0-gke.1", {"target": "1.3.1-eks-a737599"}, "1.3.1"),
    ],
)
def test_hops(installed, upgrade, hops):
    result = plan(HISTORY, installed, **upgrade)
    assert ([hop.version for hop in result.hops], result.next) == (hops.split(), hops.split()[0])
    assert (result.verdict, result.hops[0].verdict) == ("ActionRequired" if " " in hops else "Clear", "Clear")


def test_the_default_target_is_the_highest_whatever_the_range():
    assert plan(HISTORY, "1.0.0", spec={"versions": {"range": ">=9"}}).target == "2.1.0"


def test_the_forges_prerelease_flag_counts_for_the_default_target():
    releases = ["1.0.0", "1.0.1", *(Release(version=each, prerelease=True) for each in ("1.0.2", "1.0.3"))]
    assert (plan(releases, "1.0.0").target, plan(releases, "1.0.2").target) == ("1.0.1", "1.0.3")


@pytest.mark.parametrize("installed", ["2.1.0", "v2.1.0", "2.1.0+abc123"])
def test_up_to_date(installed):
    assert plan(HISTORY, installed).verdict == "UpToDate"


@pytest.mark.parametrize(
    ("installed", "target", "reason", "words"),
    [
        ("1.3.0", "1.2.0", "Downgrade", "lower than the installed 1.3.0"),
        ("1.0.0", "1.2.9", "TargetUnknown", "the nearest is 1.2.3"),
        ("9.0.0", None, "InstalledVersionUnknown", "9.0.0 is not a release"),
    ],
)
def test_a_route_that_cannot_be_planned_says_why(installed, target, reason, words):
    result = plan(HISTORY, installed, target=target)
    assert (result.verdict, result.unchecked[0].reason) == ("Unknown", reason)
    assert words in result.unchecked[0].message


@pytest.mark.parametrize(
    ("releases", "installed", "absent"),
    [
        ("1.0.0 1.1.1", "1.0.0", "1.1.0"),
        ("1.0.0 1.3.0", "1.0.0", "1.1.0 1.2.0"),
        ("1.5.0", "1.3.2", "1.4.0"),
        ("1.0.0 3.1.0", "1.0.0", "2.0.0 3.0.0"),
        ("1.0.0-rc.1 1.0.0-rc.2 1.0.1", "1.0.0-rc.1", "1.0.0"),
        ("2025.11.0 2026.2.0", "2025.11.0", ""),
    ],
)
def test_a_crossed_series_needs_its_first_release(releases, installed, absent):
    assert reasons(plan(releases.split(), installed)) == [(each, "NotesMissing") for each in absent.split()]
    waivers = [{"release": each} for each in absent.split()]
    assert plan(releases.split(), installed, acknowledged=waivers).verdict == "Clear"


@pytest.mark.parametrize(
    ("releases", "upgrade", "absent"),
    [
        (["1.0.2", "1.0.3"], {}, "1.0.1"),
        (["1.0.12"], {}, "1.0.1"),
        (["1.0.2", "1.1.0"], {}, ""),
        (["1.0.1", "1.1.0", "1.1.2", "1.2.0"], {"maxMinorStep": 1}, "1.1.1"),
        ([Release(version="1.0.2", changes_since="1.0.0")], {}, ""),
        ([Release(version="1.0.3", changes_since="1.0.2")], {}, "1.0.1"),
        ([Release(version="1.1.1", changes_since="1.0.0")], {}, ""),
        (["1.0.2"], {"acknowledged": [{"release": "1.0.1"}]}, ""),
        (["1.0.2043"], {}, ""),
    ],
)
def test_a_missing_patch_that_a_hops_end_contains_is_unchecked(releases, upgrade, absent):
    result = plan(["1.0.0", *releases], "1.0.0", **upgrade)
    assert (reasons(result), result.warnings) == ([(each, "NotesMissing") for each in absent.split()], [])


def test_a_backport_appears_once_and_not_at_all_where_it_already_runs():
    releases = ["1.0.0", breaks("1.0.1", "a"), breaks("1.1.0", "a")]
    assert listed(plan(releases, "1.0.0")) == [("a", "1.0.1", "Open")]
    assert plan(releases, "1.0.1").verdict == "Clear"


@pytest.mark.parametrize(
    ("running", "later"),
    [
        ({"deprecations": [Finding(id="a", title="")]}, Finding(id="a", title="")),
        (
            {"deprecations": [Finding(id="a", title="", pull_request="7")]},
            Finding(id="b", title="", pull_request="7"),
        ),
        ({"breaking_changes": [Finding(id="a", title="", audience="Developers")]}, Finding(id="a", title="")),
        (
            {"breaking_changes": [Finding(id="a", title="", pull_request="7")]},
            Finding(id="b", title="Revert a", pull_request="7"),
        ),
    ],
    ids=["deprecated then removed", "the same by pull request", "now for operators", "reverted"],
)
def test_a_patch_that_runs_does_not_hide_a_later_step_of_its_change(running, later):
    releases = [Release(version="1.0.1", **running), Release(version="1.1.0", breaking_changes=[later])]
    assert listed(plan(releases, "1.0.1")) == [(later.id, "1.1.0", "Open")]


def test_a_break_that_only_a_beta_announces_counts():
    assert listed(plan(["1.0.0", breaks("1.1.0-beta.0", "a"), "1.1.0"], "1.0.0")) == [
        ("a", "1.1.0-beta.0", "Open")
    ]


def test_the_most_pressing_wording_of_a_change_decides():
    releases = [breaks("1.0.1", "a", audience="Developers"), breaks("1.1.0", "a")]
    assert listed(plan(releases, "1.0.0")) == [("a", "1.1.0", "Open")]


def test_what_is_advisory():
    release = Release(
        version="1.1.0",
        breaking_changes=[
            Finding(id="a", title="", audience="Developers"),
            Finding(id="b", title="", basis="Inferred"),
        ],
        migrations=[Migration(id="c", title="", required=False)],
        deprecations=[Finding(id="d", title="")],
    )
    result = plan([release], "1.0.0", failOn=["Declared", "Schema"])
    assert (result.verdict, {state for *_, state in listed(result)}, len(listed(result))) == (
        "Clear",
        {"Advisory"},
        4,
    )


def test_steps_for_after_an_upgrade_stay_in_sight():
    release = Release(version="1.1.0", migrations=[Migration(id="a", title="", timing="After")])
    assert plan([release], "1.0.0").verdict == "ActionRequired"
    done = plan([release], "1.1.0")
    assert (done.verdict, listed(done)) == ("UpToDate", [("a", "1.1.0", "Advisory")])


def test_an_acknowledgement_can_be_narrowed_to_one_release():
    result = plan(
        [breaks("1.1.0", "a"), breaks("1.2.0", "a")], "1.0.0", acknowledged=[{"id": "a", "release": "v1.1.0"}]
    )
    assert (listed(result), result.warnings) == ([("a", "1.1.0", "Acknowledged"), ("a", "1.2.0", "Open")], [])


@pytest.mark.parametrize(
    ("acknowledgement", "words"),
    [
        ({"id": "f3a91c2f"}, "did you mean f3a91c2e?"),
        ({"id": "f3a91c2e", "release": "1.0.1"}, "not a finding of release 1.0.1"),
        ({"release": "1.0.7"}, "1.0.7 is not a release"),
    ],
)
def test_a_mistyped_acknowledgement_is_named(acknowledgement, words):
    result = plan(["1.0.1", breaks("1.1.0", "f3a91c2e")], "1.0.0", acknowledged=[acknowledgement])
    assert result.verdict == "ActionRequired"
    assert words in result.warnings[0]


class TestCrds:
    spec = {"crds": [{"url": "https://crds.example/{version}.yaml"}]}  # noqa: RUF012
    finding = Finding(id="s", title="", basis="Schema", change="EnumNarrowed")

    def history(self, *hop_findings, **hop):
        first = Release(
            version="1.1.0", crds="Compared", compared_with="1.0.0", breaking_changes=[self.finding]
        )
        comparison = Comparison(from_="1.0.0", breaking_changes=list(hop_findings), **hop)
        return [first, Release(version="1.1.1", crds="Pending", hop=comparison)]

    def test_they_must_be_configured_unless_there_are_none(self):
        assert reasons(plan(["1.1.0"], "1.0.0", notesOnly=False)) == [("1.1.0", "CRDsNotConfigured")]

    def test_a_finding_is_dated_to_the_release_that_brought_it(self):
        assert listed(plan(self.history(self.finding), "1.0.0", spec=self.spec)) == [("s", "1.1.0", "Open")]

    def test_a_change_that_a_patch_took_back_is_none(self):
        assert plan(self.history(), "1.0.0", spec=self.spec).verdict == "Clear"

    def test_a_comparison_from_another_version_does_not_count(self):
        assert reasons(plan(self.history(), "1.0.5", spec=self.spec)) == [("1.1.1", "CRDsPending")]

    def test_waiving_a_release_never_waives_its_crds(self):
        waivers = [{"release": "1.1.0"}, {"release": "1.1.1"}]
        result = plan(self.history(state="Unavailable"), "1.0.0", spec=self.spec, acknowledged=waivers)
        assert (listed(result), reasons(result)) == ([("s", "1.1.0", "Open")], [("1.1.1", "CRDsUnavailable")])

    @pytest.mark.parametrize(
        ("affected", "state"),
        [(Affected(), "NotAffected"), (Affected(count=1), "Open"), (Affected(unproved="forbidden"), "Open")],
    )
    def test_only_proof_makes_a_finding_harmless(self, affected, state):
        result = plan(self.history(self.finding), "1.0.0", spec=self.spec, examine=lambda *_: {"s": affected})
        assert listed(result) == [("s", "1.1.0", state)]


@pytest.mark.parametrize(
    ("running", "states"), [("v1.29.9", ["Open"]), ("v1.30.0-eks-a737599", []), (None, ["Advisory"])]
)
def test_the_kubernetes_minimum(running, states):
    release = Release(version="1.1.0", compatibility=Compatibility(kubernetes=">=1.30"))
    result = plan([release, "1.1.1"], "1.0.0", cluster=ClusterFacts(kubernetes=running))
    assert [state for *_, state in listed(result)] == states


def test_a_requirements_id_never_changes():
    release = Release(version="1.1.0", compatibility=Compatibility(kubernetes=">=1.30"))
    assert listed(plan([release], "1.0.0"))[0][0] == "cacc59e4"


def on_contract(version, contract):
    return Release(version=version, compatibility=Compatibility(contract=contract))


@pytest.mark.parametrize(
    ("cluster", "states"),
    [
        (ClusterFacts(core_contracts=["v1beta1"]), ["Open"]),
        (ClusterFacts(core_contracts=["v1beta2", "v1beta1"]), []),
        (ClusterFacts(unreadable="forbidden"), ["Open"]),
        (ClusterFacts(), ["Advisory"]),
    ],
)
def test_a_providers_contract_must_be_one_that_the_core_accepts(cluster, states):
    result = plan(
        [on_contract("1.0.0", "v1beta1"), on_contract("1.1.0", "v1beta2")], "1.0.0", cluster=cluster
    )
    assert [state for *_, state in listed(result)] == states


@pytest.mark.parametrize(("before", "cause"), [("v1beta1", None), ("", "metadata.yaml is not valid YAML")])
@pytest.mark.parametrize(
    ("cluster", "state"), [(ClusterFacts(core_contracts=["v1beta1"]), "Open"), (ClusterFacts(), "Advisory")]
)
def test_a_contract_that_is_not_known_blocks_where_cluster_api_runs(before, cause, cluster, state):
    target = Release(version="1.1.0", compatibility=Compatibility(contract_unknown=cause))
    (finding,) = plan([on_contract("1.0.0", before), target], "1.0.0", cluster=cluster).hops[0].findings
    assert (finding.state, finding.title) == (state, "The Cluster API contract of 1.1.0 is not known")
    assert (cause or "no metadata.yaml") in finding.description


def test_the_core_may_not_leave_its_providers_behind():
    cluster = ClusterFacts(
        provider_contracts={"infrastructure-azure": ["v1beta1"], "bootstrap-kubeadm": ["v1beta1"]}
    )
    releases = [on_contract(f"1.{minor}.0", "v1beta2") for minor in (14, 15, 16)]
    core = {"provider": "capi"}
    assert plan(releases, "1.14.0", spec=core, cluster=cluster, target="1.15.0").verdict == "Clear"
    (finding,) = plan(releases, "1.14.0", spec=core, cluster=cluster).hops[0].findings
    assert (finding.state, "infrastructure-azure" in finding.title) == ("Open", True)


def test_each_hop_names_the_bundled_provider_that_it_moves():
    def bump(version, old, new):
        name = "github.com/Azure/azure-service-operator/v2"
        return Release(
            version=version, dependencies=[Dependency(name=name, from_=old, to=new, change="Upgraded")]
        )

    releases = [
        bump("1.0.1", "v2.5.0", "v2.6.0"),
        bump("1.0.2", "v2.6.0", "v2.6.1"),
        bump("1.1.0", "v2.5.0", "v2.8.0"),
    ]
    result = plan([*releases, "1.2.0"], "1.0.1", maxMinorStep=1)
    assert [[each.to_json() for each in hop.bundled] for hop in result.hops] == [
        [{"name": "aso", "from": "v2.6.0", "to": "v2.8.0"}],
        [],
    ]
