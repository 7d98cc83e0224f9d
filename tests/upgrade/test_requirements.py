"""A feed's own verdict: what its hops need of the cluster, and what they must not land on."""

from dataclasses import replace

import pytest

from releasefeed.api.affected import AffectedObject
from releasefeed.api.comparison import Comparison
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts, InstalledProvider, Workloads
from releasefeed.api.finding import Finding
from releasefeed.api.installation import Installation
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Avoid, Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan, with_unchecked
from releasefeed.upgrade.route import first_hop


def inputs(*releases, provider=None, cluster=None, crds=(), **upgrade):
    """The first release is the installed one."""
    releases = [Release(version=each) if isinstance(each, str) else each for each in releases]
    written = {"provider": provider, "crds": list(crds), "upgrade": {"notesOnly": True} | upgrade}
    spec = resolve_spec(written, local_notes=True)
    return PlanInputs(spec, releases, releases[0].semver, cluster or ClusterFacts(), name="widget")


def plan(*releases, **options):
    return make_plan(inputs(*releases, **options))


def release(version, **compatibility):
    return Release(version=version, compatibility=Compatibility(**compatibility))


def opened(result):
    return [each for hop in result.hops for each in hop.findings if each.state == "Open"]


def titles(result):
    return [each.title for each in opened(result)]


def ends(result):
    return [hop.version for hop in result.hops]


def workloads(**minors):
    return [
        Workloads(kubernetes=minor, count=1, objects=[AffectedObject(kind="Cluster", name=name)])
        for name, minor in minors.items()
    ]


class TestSeveralHops:
    history = ("1.0.0", "1.1.0", Release(version="1.2.0", notes="Missing"), "1.3.0")

    def test_each_has_its_own_verdict_and_the_target_does_not_pass(self):
        result = plan(*self.history, maxMinorStep=1, failOn=["Schema"])
        assert (result.next, titles(result)) == ("1.1.0", ["Apply 1.1.0 first"])
        assert [hop.verdict for hop in result.hops] == ["Clear", "Unknown", "ActionRequired"]

    def test_one_acknowledgement_lasts_for_the_way_to_one_target(self):
        waived = [{"id": opened(plan(*self.history, maxMinorStep=1))[0].id}]
        assert plan(*self.history[1:], maxMinorStep=1, acknowledged=waived).open == 0
        assert plan(*self.history, "1.4.0", maxMinorStep=1, acknowledged=waived).open == 1

    def test_the_first_can_be_judged_alone(self):
        later = Unchecked(release="1.3.0", reason="ReleasesNotStored", message="")
        result = make_plan(first_hop(replace(inputs(*self.history, maxMinorStep=1), unchecked=[later])))
        assert (result.target, result.verdict) == ("1.1.0", "Clear")

    def test_what_is_unchecked_of_the_whole_feed_counts_in_each(self):
        result = with_unchecked(plan("1.0.0", "1.1.0"), [Unchecked(reason="Stale", message="")])
        assert (result.verdict, result.hops[0].verdict) == ("Unknown", "Unknown")

    def test_their_ends_have_ranges_that_overlap(self):
        history = [
            release(f"1.{n}.0", kubernetes=f">=1.{25 + n}", kubernetes_max=f"1.{27 + n}") for n in range(6)
        ]
        assert ends(plan(*history)) == ["1.2.0", "1.4.0", "1.5.0"]

    def test_a_patch_that_raises_the_range_may_come_first(self):
        history = [
            release("1.0.0", kubernetes=">=1.25", kubernetes_max="1.27"),
            release("1.0.1", kubernetes=">=1.25", kubernetes_max="1.28"),
        ]
        assert ends(plan(*history, release("1.1.0", kubernetes=">=1.28"))) == ["1.0.1", "1.1.0"]
        assert ends(plan(*history, release("1.1.0", kubernetes=">=1.30"))) == ["1.1.0"]


class TestReleasesToAvoid:
    @staticmethod
    def yanked(version, **fields):
        return Release(version=version, avoid=[Avoid(version=version, text="YANKED", **fields)])

    def test_the_target_is_open_and_names_the_better_version(self):
        teller = Release(version="1.1.1", avoid=[Avoid(version="v1.1.0", text="Skip it.")])
        result = plan("1.0.0", "1.1.0", teller, "1.1.2", "1.2.0", target="1.1.0")
        assert titles(result) == ["1.1.0 must not be applied; take 1.1.2"]
        assert titles(plan("1.0.0", self.yanked("1.1.0", instead="1.0.9"))) == [
            "1.1.0 must not be applied; take 1.0.9"
        ]

    def test_no_hop_ends_on_one_unless_the_step_limit_leaves_no_other(self):
        assert ends(plan("1.0.0", "1.1.0", self.yanked("1.1.1"), "1.2.0", maxMinorStep=1)) == [
            "1.1.0",
            "1.2.0",
        ]
        history = ("1.0.0", "1.1.0", self.yanked("1.2.0"), "1.3.0")
        assert ends(plan(*history, maxMinorStep=2)) == ["1.1.0", "1.3.0"]
        assert plan(*history, maxMinorStep=1).hops[1].verdict == "ActionRequired"

    def test_one_that_the_source_withdrew_is_no_default_target_yet_still_counts(self):
        withdrawn = Release(
            version="1.1.0", withdrawn=True, breaking_changes=[Finding(id="a", title="A break")]
        )
        assert plan("1.0.0", withdrawn).verdict == "UpToDate"
        assert titles(plan("1.0.0", withdrawn, "1.1.1")) == ["A break"]
        assert plan("1.0.0", withdrawn, target="1.1.0").open == 2

    def test_a_series_as_the_target_passes_over_them(self):
        assert plan("1.0.0", "1.1.0", "1.1.1", self.yanked("1.1.2"), target="1.1").target == "1.1.1"


class TestUnchecked:
    @pytest.mark.parametrize(
        ("major", "verdict"),
        [
            (Release(version="2.0.0"), "Unknown"),
            (Release(version="2.0.0", declares_no_breaks=True), "Clear"),
            (
                Release(version="2.0.0", breaking_changes=[Finding(id="a", title="", audience="Developers")]),
                "Clear",
            ),
        ],
    )
    def test_a_major_release_must_say_what_breaks(self, major, verdict):
        assert plan("1.9.0", major).verdict == verdict

    def test_a_new_year_is_no_major_release(self):
        assert plan("2025.0.0", "2026.0.0").verdict == "Clear"

    @pytest.mark.parametrize(
        ("since", "verdict"), [(None, "Clear"), ("1.0.0", "Clear"), ("1.1.0-rc.1", "Unknown")]
    )
    def test_a_final_release_covers_its_empty_prereleases(self, since, verdict):
        empty = Release(version="1.1.0-rc.1", notes="Missing")
        assert plan("1.0.0", empty, Release(version="1.1.0", changes_since=since)).verdict == verdict

    def test_a_linked_guide_is_asked_for_once_in_each_series(self):
        history = [
            Release(version=each, linked_guides=["https://docs.example/up"])
            for each in ("1.1.0", "1.1.1", "1.2.0")
        ]
        first, second = plan("1.0.0", *history).unchecked
        assert (first.release, second.release, "https://docs.example/up" in first.message) == (
            "1.1.0",
            "1.2.0",
            True,
        )
        result = plan("1.0.0", *history, acknowledged=[{"id": first.id}, {"release": "1.2.0"}])
        assert (result.verdict, result.warnings) == ("Clear", [])

    def test_a_number_that_was_never_released_is_not_missed(self):
        assert plan("0.1.10", "0.10.0", provider="capk").verdict == "Clear"
        assert len(plan("0.1.10", "0.10.0").unchecked) == 8

    def test_an_entry_that_brings_an_id_can_be_acknowledged(self):
        given = [
            Unchecked(reason="BumpUnplanned", message="", id="a1"),
            Unchecked(reason="Stale", message=""),
        ]
        result = make_plan(replace(inputs("1.0.0", "1.1.0", acknowledged=[{"id": "a1"}]), unchecked=given))
        assert [each.reason for each in result.unchecked] == ["Stale"]

    def test_nobody_waits_for_a_comparison_that_will_not_be_made(self):
        given = inputs("1.0.0", "1.1.0", crds=[{"asset": "crds.yaml"}])
        hop = version_of("1.0.0"), version_of("1.1.0")
        reasons = [
            make_plan(replace(given, pending_hops=each)).unchecked[0].reason for each in (None, [hop], [])
        ]
        assert reasons == ["CRDsPending", "CRDsPending", "CRDsUnavailable"]

    def test_crds_that_were_left_out_or_unavailable_can_be_checked_by_hand(self):
        for hop in (
            Comparison(from_="1.0.0", left_out=["a.tgz"]),
            Comparison(from_="1.0.0", state="Unavailable"),
        ):
            history, crds = ("1.0.0", Release(version="1.1.0", hop=hop)), [{"asset": "crds.yaml"}]
            (entry,) = plan(*history, crds=crds).unchecked
            assert plan(*history, crds=crds, acknowledged=[{"id": entry.id}]).verdict == "Clear"


class TestRanges:
    history = (
        release(
            "1.0.0", kubernetes=">=1.26", kubernetes_max="1.30", workload_min="1.24", workload_max="1.30"
        ),
        release(
            "1.1.0", kubernetes=">=1.28", kubernetes_max="1.31", workload_min="1.26", workload_max="1.31"
        ),
        "1.1.1",
    )

    @pytest.mark.parametrize(
        ("running", "expected"),
        [
            ("v1.27.9", ["Needs Kubernetes 1.28 or later"]),
            ("v1.31.9-gke.1", []),
            ("v1.32.0", ["Supports Kubernetes up to 1.31"]),
        ],
    )
    def test_both_ends_for_the_management_cluster(self, running, expected):
        assert titles(plan(*self.history, cluster=ClusterFacts(kubernetes=running))) == expected

    def test_workload_clusters_outside_either_end_are_named(self):
        cluster = ClusterFacts(workloads=workloads(oldest="1.24", old="1.25", fine="1.26", new="1.32"))
        result = plan(*self.history, cluster=cluster)
        assert [[hit.name for hit in each.affected.objects] for each in opened(result)] == [
            ["oldest", "old"],
            ["new"],
        ]

    def test_a_higher_minimum_blocks_where_workloads_could_not_be_seen(self):
        cluster = ClusterFacts(workloads=[], workloads_unseen="Forbidden")
        assert titles(plan(*self.history, cluster=cluster)) == [
            "Needs workload clusters on Kubernetes 1.26 or later"
        ]
        assert plan(*self.history[1:], cluster=cluster).verdict == "Clear"

    def test_a_maximum_does_not_carry_into_the_next_series(self):
        assert plan(*self.history, "1.2.0", cluster=ClusterFacts(kubernetes="v1.34.0")).verdict == "Clear"

    def test_a_cluster_that_is_outside_already_is_told_so(self):
        result = plan(self.history[0], cluster=ClusterFacts(kubernetes="v1.34.0"))
        assert result.warnings[0].endswith("1.0.0 supports Kubernetes up to 1.30")

    def test_no_release_is_asked_for_that_the_step_limit_forbids(self):
        def remedy(*history):
            (finding,) = opened(plan(*history, cluster=ClusterFacts(kubernetes="v1.32.0")))
            return finding.description.partition(". ")[2]

        assert remedy(*self.history).startswith("The installed release does not support it either")
        assert remedy("1.0.0", *self.history[1:]) == "Take a release that supports it."

    def test_a_provider_that_is_tied_to_the_kubernetes_minor(self):
        history = ("1.29.0", "1.30.0", "1.30.1", "1.31.0")
        options = {"provider": "cloud-provider-azure", "cluster": ClusterFacts(kubernetes="v1.30.6")}
        assert (plan(*history, **options).target, plan(*history, **options).verdict) == ("1.30.1", "Clear")
        assert titles(plan(*history, target="1.31.0", **options)) == ["Needs Kubernetes 1.31 or later"]


class TestCore:
    provider = (
        release("1.21.0", contract="v1beta1", built_against="v1.10.4"),
        release("1.22.0", contract="v1beta1", built_against="v1.11.5"),
        release("1.22.1", contract="v1beta1"),
    )
    core = tuple(release(f"1.{minor}.0", contract="v1beta2") for minor in (15, 16))

    @pytest.mark.parametrize(
        ("served", "expected"),
        [(["v1beta1"], ["Needs a Cluster API that serves v1beta2"]), (["v1beta2", "v1beta1"], [])],
    )
    def test_a_provider_needs_the_api_that_it_was_built_against(self, served, expected):
        cluster = ClusterFacts(core_contracts=served, served_versions=served)
        assert titles(plan(*self.provider, cluster=cluster)) == expected

    def test_a_plan_tells_the_other_feeds_what_runs(self):
        assert plan(*self.provider, provider="capz").running == InstalledProvider(
            name="infrastructure-azure", version="1.21.0", contract="v1beta1", built_against="v1.10.4"
        )

    @pytest.mark.parametrize(
        ("needs", "labels", "expected"),
        [
            ({"contract": "v1beta2", "built_against": "v1.11.0"}, ["v1beta1"], []),
            (
                {"contract": "v1beta2", "built_against": "v1.10.0"},
                [],
                ["No longer serves v1beta1, which a uses"],
            ),
            (
                {"contract": "v1beta1"},
                ["v1beta2"],
                ["Needs every provider on contract v1beta2, and a is not"],
            ),
            ({}, ["v1beta1", "v1beta2"], []),
            ({}, [], ["Needs every provider on contract v1beta2, and that of a is not known"]),
        ],
    )
    def test_a_new_core_must_still_serve_the_providers(self, needs, labels, expected):
        cluster = ClusterFacts(
            core_contracts=["v1beta2", "v1beta1"],
            providers=[InstalledProvider(name="a", **needs)],
            provider_contracts={"a": labels} if labels else {},
        )
        assert titles(plan(*self.core, provider="capi", cluster=cluster)) == expected

    @pytest.mark.parametrize("provider", ["capi", "kubeadm"])
    def test_kubeadm_that_lags_is_never_up_to_date(self, provider):
        versions = {
            "cluster-api": "v1.16.0",
            "control-plane-kubeadm": "v1.15.0",
            "infrastructure-azure": "v1.2.0",
        }
        installations = [
            Installation(component=name, version=each, installer="Clusterctl")
            for name, each in versions.items()
        ]
        running = self.core[provider == "capi"]
        result = plan(running, provider=provider, cluster=ClusterFacts(installations=installations))
        assert (result.verdict, result.next) == ("ActionRequired", None)
        assert titles(result)[0].endswith("1.15.0 lags behind Cluster API v1.16.0")


def test_a_presets_stop_asks_for_the_latest_patch_even_of_the_installed_series():
    assert ends(plan("0.7.0", "0.8.0", "0.8.1", "0.9.0", provider="proxmox")) == ["0.8.1", "0.9.0"]
    assert ends(plan("0.8.0", "0.8.1", "0.9.0", provider="proxmox")) == ["0.8.1", "0.9.0"]
    assert ends(plan("0.8.1", "0.9.0", provider="proxmox")) == ["0.9.0"]


def test_each_security_fix_that_does_not_run_yet_counts_once():
    def fixing(version, *advisories):
        return Release(
            version=version, security=[Finding(id=each, title=each, advisories=[each]) for each in advisories]
        )

    result = plan(
        fixing("1.0.1", "CVE-1"), fixing("1.0.2", "CVE-2"), fixing("1.1.0", "CVE-1", "CVE-2", "CVE-3")
    )
    assert [(each.release, each.title) for each in result.security_fixes] == [
        ("1.0.2", "CVE-2"),
        ("1.1.0", "CVE-3"),
    ]
    assert result.security_fix_count == 2


@pytest.mark.parametrize(("minor", "state"), [(11, "EndOfLife"), (12, "Maintenance"), (13, "Supported")])
def test_whether_the_installed_series_is_supported(minor, state):
    history = (f"1.{minor}.0", "1.14.0", "1.15.0-rc.0")
    assert plan(*history, provider="capi", target=history[0]).support.state == state
    assert plan(*history).support is None


def test_kubeadm_may_not_run_ahead_of_the_core():
    cluster = ClusterFacts(
        installations=[Installation(component="cluster-api", version="v1.9.2", installer="Clusterctl")]
    )
    assert plan("1.9.0", "1.9.1", provider="kubeadm", cluster=cluster).verdict == "Clear"
    assert titles(plan("1.9.2", "1.10.0", provider="kubeadm", cluster=cluster)) == [
        "Needs Cluster API 1.10.0, which it is released with"
    ]
