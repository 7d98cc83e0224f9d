from dataclasses import replace

import pytest

from releasefeed.api.affected import AffectedObject
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts, InstalledProvider, Workloads
from releasefeed.api.finding import Finding, Migration
from releasefeed.api.installation import Installation
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.pipeline.fetching import fetch_releases
from releasefeed.sources.local import LocalNotes
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.joint import plan_order
from releasefeed.upgrade.order import find_order
from releasefeed.upgrade.planner import NO_INSTALLED_VERSION


def release(version, **compatibility):
    return Release(version=version, compatibility=Compatibility(**compatibility))


def feed(name, releases, *, provider=None, **upgrade):
    spec = resolve_spec({"provider": provider, "upgrade": {"notesOnly": True} | upgrade}, local_notes=True)
    return PlanInputs(spec, releases, releases[0].semver, name=name)


def core(first, last, *, name="capi", **upgrade):
    """v1.N runs on Kubernetes 1.(N+19) to 1.(N+22)."""
    releases = [
        release(
            f"v1.{minor}.0",
            contract="v1beta1" if minor < 11 else "v1beta2",
            kubernetes=f">=1.{minor + 19}",
            kubernetes_max=f"1.{minor + 22}",
        )
        for minor in range(first, last + 1)
    ]
    return feed(name, releases, provider=name, **upgrade)


def widget(*built_against, **upgrade):
    releases = [
        release(f"v2.{minor}.0", contract="v1beta1", built_against=f"v1.{built}.0")
        for minor, built in enumerate(built_against)
    ]
    return feed("widget", releases, **{"maxMinorStep": 1} | upgrade)


def joint(*feeds, at_once=False, **facts):
    feeds = [replace(each, cluster=ClusterFacts(**facts)) for each in feeds]
    return plan_order(feeds, find_order(feeds), at_once=at_once)


def moves(plan):
    return [f"{step.feed or step.action} {step.to}" for step in plan.steps]


def open_titles(steps):
    return [each.title for step in steps for each in step.findings if each.state == "Open"]


def test_a_provider_moves_as_soon_as_the_core_it_was_built_on_runs():
    plan = joint(widget(8, 9, 10, 11, 12), core(8, 12, maxMinorStep=2))
    assert moves(plan) == [
        *("capi v1.10.0", "widget v2.1.0", "widget v2.2.0"),
        *("capi v1.12.0", "widget v2.3.0", "widget v2.4.0"),
    ]
    assert (plan.verdict, plan.open) == ("Clear", 0)


def test_kubernetes_moves_only_when_a_step_waits_for_it():
    plan = joint(core(8, 12, maxMinorStep=2), kubernetes="v1.28.4-eks-a737599")
    assert moves(plan) == [
        *("ManagementKubernetes 1.29", "capi v1.10.0"),
        *("ManagementKubernetes 1.30", "ManagementKubernetes 1.31", "capi v1.12.0"),
    ]
    assert plan.steps[0].why == "capi v1.10.0 needs Kubernetes 1.29 or later"
    assert (plan.verdict, plan.open, plan.steps[1].verdict) == ("ActionRequired", 0, "Clear")


def test_a_kubernetes_step_passes_once_its_requirement_is_acknowledged():
    releases = [release("v1.0.0"), release("v1.1.0", kubernetes=">=1.30")]
    plan = joint(feed("a", releases, acknowledged=[{"id": "cacc59e4"}]), kubernetes="v1.29.1")
    assert (moves(plan), plan.verdict, plan.warnings) == (
        ["ManagementKubernetes 1.30", "a v1.1.0"],
        "Clear",
        [],
    )


def test_a_minimum_within_the_running_minor_is_a_step_to_that_patch():
    releases = [release("v1.0.0"), release("v1.1.0", kubernetes=">=1.30.4")]
    assert moves(joint(feed("a", releases), kubernetes="v1.30.1")) == [
        "ManagementKubernetes 1.30.4",
        "a v1.1.0",
    ]


def test_a_cluster_that_breaks_a_rule_is_told_so_and_put_right_first():
    other = feed("other", [release("v1.0.0"), release("v1.1.0")])
    plan = joint(other, widget(11), core(10, 11))
    assert plan.broken == ["widget v2.0.0 needs a Cluster API that serves v1beta2"]
    assert moves(plan) == ["capi v1.11.0", "other v1.1.0"]


def test_a_feed_with_nothing_to_upgrade_constrains_the_others_with_no_cluster():
    plan = joint(core(10, 12, target="v1.10.0"), widget(10, 11), at_once=True)
    assert (plan.verdict, plan.steps) == ("ActionRequired", [])
    assert plan.conflict.demands == [
        "widget v2.1.0 needs a Cluster API that serves v1beta2",
        "capi v1.10.0 serves only v1beta1",
    ]
    assert open_titles(plan.unordered) == ["Needs a Cluster API that serves v1beta2"]


def test_a_core_that_cannot_be_planned_still_constrains_the_others():
    plan = joint(core(10, 10, target="v1.9.0"), widget(10, 11))
    assert open_titles(plan.unordered) == ["Needs a Cluster API that serves v1beta2"]
    assert [each.reason for each in plan.unchecked] == ["Downgrade"]


def test_an_acknowledged_requirement_is_given_up_only_where_no_order_meets_it():
    (finding,) = joint(core(10, 10), widget(10, 11)).unordered[0].findings
    waived = widget(10, 11, acknowledged=[{"id": finding.id}])
    assert moves(joint(core(10, 10), waived)) == ["widget v2.1.0"]
    assert moves(joint(waived, core(10, 11))) == ["capi v1.11.0", "widget v2.1.0"]


def test_a_provider_without_a_feed_holds_the_core_back():
    providers = [InstalledProvider(name="infrastructure-old", version="v0.1.0", contract="v1beta1")]
    plan = joint(core(15, 16), providers=providers)
    assert plan.conflict.demands[0] == "capi v1.16.0 accepts only contract v1beta2"
    assert plan.conflict.demands[1].startswith("infrastructure-old ")


def test_a_controller_that_is_no_cluster_api_provider_has_no_contract_to_know():
    assert joint(core(15, 16), feed("certs", [release("v1.0.0")])).verdict == "Clear"


@pytest.mark.parametrize(("namespace", "expected"), [("capz-system", []), ("its-own", ["aso v2.1.0"])])
def test_a_bundled_provider_takes_steps_only_if_it_was_installed_on_its_own(namespace, expected):
    feeds = (
        feed("capz", [release("v1.0.0")], provider="capz"),
        feed("aso", [release("v2.0.0"), release("v2.1.0")], provider="aso"),
    )
    installations = [
        Installation(component="aso", version="v2.0.0", installer="Manifests", namespace=namespace)
    ]
    plan = joint(*feeds, installations=installations)
    assert (moves(plan), bool(plan.warnings)) == (expected, not expected)


def test_a_pull_request_of_several_hops_does_not_pass():
    assert open_titles(joint(widget(9, 9, 9), at_once=True).steps) == ["Apply v2.1.0 first"]
    assert joint(widget(9, 9, 9)).verdict == "Clear"


def test_those_released_together_move_in_one_step_with_the_findings_of_each():
    kubeadm = core(9, 11, name="kubeadm")
    kubeadm.releases[-1].breaking_changes = [Finding(id="a", title="Of kubeadm")]
    plan = joint(kubeadm, core(10, 11))
    assert plan.broken == ["kubeadm v1.9.0 lags behind Cluster API v1.10.0"]
    assert (moves(plan), open_titles(plan.steps[1:])) == (["kubeadm v1.10.0", "capi v1.11.0"], ["Of kubeadm"])


def test_kubeadm_may_not_be_left_behind():
    plan = joint(core(10, 11), core(10, 11, name="kubeadm", target="v1.10.0"), at_once=True)
    assert plan.conflict.demands[1] == "the target of kubeadm is v1.10.0"
    assert (plan.verdict, plan.open) == ("ActionRequired", 1)


def test_kubeadm_that_lags_without_a_feed_is_a_step():
    installations = [Installation(component="bootstrap-kubeadm", version="v1.9.0", installer="Clusterctl")]
    plan = joint(core(10, 10), installations=installations)
    assert (
        open_titles(plan.steps) == plan.broken == ["bootstrap-kubeadm v1.9.0 lags behind Cluster API v1.10.0"]
    )


def test_a_provider_that_is_tied_to_the_kubernetes_minor_keeps_up_with_it():
    cloud = feed(
        "cloud", [release(f"v1.{minor}.0") for minor in range(28, 36)], provider="cloud-provider-azure"
    )
    assert moves(joint(cloud, core(8, 11), kubernetes="v1.28.0")) == [
        *("ManagementKubernetes 1.29", "cloud v1.29.0"),
        *("ManagementKubernetes 1.30", "cloud v1.30.0", "capi v1.11.0"),
    ]


def test_what_is_unchecked_stands_in_its_step_or_beside_them():
    unread = widget(9, 9, 9)
    unread.releases[2].notes = "Missing"
    plan = joint(unread, replace(core(9, 10), installed=NO_INSTALLED_VERSION))
    assert [(step.verdict, len(step.unchecked)) for step in plan.steps] == [("Clear", 0), ("Unknown", 1)]
    assert (plan.verdict, [each.reason for each in plan.unchecked]) == (
        "Unknown",
        ["InstalledVersionUnknown"],
    )


def test_nothing_to_upgrade():
    plan = joint(core(10, 10), widget(10), kubernetes="v1.30.0")
    assert (plan.verdict, plan.steps, plan.broken) == ("UpToDate", [], [])


@pytest.fixture(scope="module")
def real_feeds(corpus):
    def read(name, folder, installed, target):
        spec = resolve_spec(
            {"provider": name, "upgrade": {"target": target, "notesOnly": True}}, local_notes=True
        )
        fetched = fetch_releases(LocalNotes(str(corpus / "history" / folder)), spec, version_of(installed))
        return PlanInputs(spec, fetched.releases, version_of(installed), name=name)

    return [
        read("capi", "cluster-api", "v1.6.3", "v1.14.0"),
        read("capz", "cluster-api-provider-azure", "v1.13.2", "v1.26.0"),
    ]


def test_cluster_api_and_the_azure_provider_from_their_real_notes(real_feeds):
    west = AffectedObject(kind="Cluster", namespace="prod", name="west")
    plan = joint(
        *real_feeds, kubernetes="v1.27.3", workloads=[Workloads(kubernetes="1.26", count=1, objects=[west])]
    )
    management, workloads = "ManagementKubernetes", "WorkloadKubernetes"
    assert [".".join(each.split(".")[:2]) for each in moves(plan)] == [
        *(f"{management} 1.28", "capi v1.9", *(f"capz v1.{minor}" for minor in range(14, 20))),
        *(f"{management} 1.{minor}" for minor in (29, 30, 31)),
        *(f"{workloads} 1.{minor}" for minor in (27, 28, 29)),
        *("capi v1.12", *(f"capz v1.{minor}" for minor in range(20, 24))),
        *(f"{management} 1.32", f"{management} 1.33", f"{workloads} 1.30", f"{workloads} 1.31"),
        *("capi v1.14", "capz v1.24", "capz v1.25", "capz v1.26"),
    ]
    assert all(step.objects == [west] for step in plan.steps if step.action == workloads)
    assert not [each for step in plan.steps for each in step.findings if each.type == "Requirement"]


def test_what_is_left_from_the_last_upgrade_is_named_at_the_end():
    last = Release(version="v2.0.0", migrations=[Migration(id="a1234567", title="Rewrite", timing="After")])
    plan = joint(feed("widget", [last]))
    assert (plan.verdict, plan.steps) == ("UpToDate", [])
    assert "`releasefeed plan widget`" in plan.warnings[0]


def test_a_provider_without_a_feed_is_no_news_in_a_pull_request():
    other = [Installation(component="infrastructure-aws", version="v2.0.0", installer="Clusterctl")]
    warnings = [joint(widget(8, 8), installations=other, at_once=each).warnings for each in (False, True)]
    assert warnings == [["infrastructure-aws: it has no feed, so the order leaves it as it is"], []]
