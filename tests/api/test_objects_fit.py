import re

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from releasefeed.api.bundled import BundledChanges, BundledRelease
from releasefeed.api.changes import Resource, StockContainer
from releasefeed.api.comparison import Comparison
from releasefeed.api.finding import Finding, Migration
from releasefeed.api.fitting import fit_plan, fit_release
from releasefeed.api.limits import OBJECT_BYTES
from releasefeed.api.objects import feed_label, release_name, to_manifest
from releasefeed.api.plan import Hop, Plan
from releasefeed.api.planned import FullFinding
from releasefeed.api.release import Change, ChangeKind, Release
from releasefeed.api.sizes import encoded_size, stored_size
from releasefeed.api.subjects import Subject

NAME = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")


def findings(count, words="words " * 100, **fields):
    return [
        Finding(id=f"a{index:07}", title="A title", description=words, **fields) for index in range(count)
    ]


def fitted(**lists):
    release = fit_release(Release(version="v1.0.0", **lists).recount())
    assert encoded_size(orjson.dumps(to_manifest(release, "feed"))) < OBJECT_BYTES - 4096
    return release


def test_names_keep_the_version_where_they_can():
    assert release_name("aso", "v2.0.0-alpha.6") == "aso-v2.0.0-alpha.6"
    assert len({release_name("k3s", each) for each in ("v1.0.0+k3s1", "v1.0.0-k3s1", "v1.0.0-K3S1")}) == 3


@given(st.from_regex(NAME, fullmatch=True).map(lambda name: name * 9), st.text(min_size=1))
def test_names_and_labels_are_always_valid(feed, version):
    assert NAME.fullmatch(release_name(feed, version)[:254])
    assert len(release_name(feed, version)) <= 253
    assert NAME.fullmatch(feed_label(feed))
    assert len(feed_label(feed)) <= 63


def test_other_changes_are_cut_first_and_that_truncates_no_finding():
    release = fitted(
        breaking_changes=findings(10), changes=[Change(kind=ChangeKind.FIX, title="x" * 200)] * 5000
    )
    assert (release.notes, len(release.breaking_changes), release.counts.fixes) == ("Read", 10, 5000)
    assert 0 < len(release.changes) < 5000


def test_breaking_changes_are_cut_last_and_counts_stay_true():
    release = fitted(breaking_changes=findings(400), deprecations=findings(2000))
    assert (release.notes, len(release.breaking_changes), release.counts.deprecations) == (
        "Truncated",
        400,
        2000,
    )


def test_one_huge_finding_is_shortened_and_costs_no_other():
    release = fitted(breaking_changes=[*findings(1, "<&>" * 100_000), *findings(5)])
    assert [each.truncated for each in release.breaking_changes] == [True, *[None] * 5]
    assert release.notes == "Truncated"


@pytest.mark.parametrize(("others", "is_cut"), [({"deprecations": findings(2000)}, None), ({}, True)])
def test_a_releases_own_comparison_counts_as_cut_only_if_it_was(others, is_cut):
    own = findings(2000 if is_cut else 1, basis="Schema")
    release = fitted(breaking_changes=own, **others)
    assert (release.notes, release.own_comparison.truncated) == ("Truncated", is_cut)


def test_a_hops_comparison_says_when_it_was_cut():
    wide = findings(3, basis="Schema", resources=[Resource(kind="Widget", field="spec.a" * 20)] * 2000)
    release = fitted(hop=Comparison(breaking_changes=wide))
    assert (release.notes, release.hop.truncated) == ("Read", True)


def test_a_moves_paths_and_the_stock_containers_go_before_any_break():
    paths = [Subject(type="Field", name="spec.a" * 20)] * 3000
    subjects = [Subject(type="APIVersion", name="example.test/v1"), *paths]
    move = Migration(id="a0", title="A move", basis="Schema", change="VersionAdded", subjects=subjects)
    container = StockContainer(kind="Deployment", workload="a", name="a", args=["--a"] * 100_000)
    whole = Comparison(
        breaking_changes=findings(50, basis="Schema"), migrations=[move], containers=[container]
    )
    release = Release(version="v1.0.0", hop=whole)
    release.set_own_comparison(whole)

    release = fit_release(release)

    assert release.notes == "Read"
    for kept in (release.hop, release.own_comparison):
        assert (kept.breaking_changes, kept.truncated, kept.containers) == (
            whole.breaking_changes,
            None,
            None,
        )
        assert (kept.migrations[0].truncated, kept.migrations[0].subjects[0]) == (True, subjects[0])


def test_a_bundled_providers_findings_that_are_cut_count_as_unread():
    releases = [BundledRelease(version=f"v2.{n}.0", breaking_changes=findings(100)) for n in range(20)]
    [bundled] = fitted(
        bundled=[BundledChanges(name="aso", from_="v2.0.0", to="v2.19.0", releases=releases)]
    ).bundled
    assert 0 < len(bundled.releases) < 20
    assert "too many to store" in bundled.unread[0]


def test_a_releases_own_comparison_is_stored_with_every_field():
    container = StockContainer(kind="Deployment", workload="a", name="a")
    whole = Comparison(from_="v1", message="m", groups=["g"], kinds=["K.g"], truncated=True, inputs="i")
    whole.left_out, whole.containers, whole.names, whole.images = ["file"], [container], [], []
    release = Release(version="v1.0.0")
    release.set_own_comparison(whole)

    assert Release.model_validate(release.to_json()).own_comparison == whole
    assert None not in dict(whole).values()


def test_a_long_plan_keeps_its_open_findings_and_true_counts():
    listed = [
        FullFinding(**vars(each), release="v2.0.0", type="BreakingChange", state=state)
        for state in ("Advisory", "Open")
        for each in findings(300)
    ]
    plan = Plan(
        verdict="ActionRequired", open=300, hops=[Hop(version="v2.0.0", from_="v1.0.0", findings=listed)]
    )
    brief = fit_plan(plan, 50_000)
    states = [each.state for each in brief.hops[0].findings]
    assert stored_size(brief) <= 50_000
    assert (brief.open, states.count("Open"), len(states) + brief.omitted) == (300, 300, 600)
    assert "description" not in brief.to_json()["hops"][0]["findings"][0]
