"""The verdict's rules, on generated histories. Above all: hiding evidence never clears an upgrade."""

import copy
import random
from dataclasses import dataclass, field

import pytest

from releasefeed.api.affected import Affected
from releasefeed.api.comparison import Comparison
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.finding import Finding, Migration
from releasefeed.api.fitting import fit_plan
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan
from releasefeed.upgrade.route import route_of

NOTE_IDS, SCHEMA_IDS = ["a", "b", "c"], ["s", "t"]


@dataclass
class World:
    spec: dict
    installed: str
    releases: list[Release]
    affected: dict[str, Affected]
    cluster: ClusterFacts
    unchecked: list[Unchecked] = field(default_factory=list)

    def plan(self):
        return make_plan(
            PlanInputs(
                resolve_spec(self.spec),
                self.releases,
                version_of(self.installed),
                cluster=self.cluster,
                examine=lambda *_: self.affected,
                unchecked=self.unchecked,
            ),
            at_once=False,  # or several hops would block, whatever is hidden
        )


def generate_release(rng, version):
    def entry(kind, **fields):
        return kind(
            id=rng.choice(NOTE_IDS),
            title="",
            basis=rng.choice(["Declared", "Inferred"]),
            audience=rng.choice(["Operators", "Operators", "Developers"]),
            pull_request=rng.choice([None, "1", "2"]),
            **fields,
        )

    return Release(
        version=version,
        notes="Missing" if rng.random() < 0.03 else "Read",
        breaking_changes=[entry(Finding) for _ in range(rng.choice([0, 0, 0, 0, 1, 2]))],
        migrations=[entry(Migration, required=rng.random() < 0.5) for _ in range(rng.random() < 0.1)],
        compatibility=Compatibility(contract="v1beta2" if version >= "1.2" else "v1beta1"),
    )


def generate_world(seed):
    rng = random.Random(seed)
    suffixes = ("0-rc.0", "0", "1", "2")
    versions = [
        f"1.{minor}.{end}" for minor in range(4) for end in suffixes if end == "0" or rng.random() < 0.6
    ]
    installed, target = sorted(rng.sample(versions, 2), key=version_of)
    upgrade = {
        "target": target,
        "maxMinorStep": rng.choice([None, 1, 2]),
        "failOn": rng.choice([["Declared", "Inferred", "Schema"], ["Declared", "Schema"]]),
        "acknowledged": [{"id": each} for each in NOTE_IDS + SCHEMA_IDS if rng.random() < 0.3],
    }
    world = World(
        {"source": {"configMap": {"name": "notes"}}, "crds": [{"asset": "crds.yaml"}], "upgrade": upgrade},
        installed,
        [generate_release(rng, version) for version in versions],
        {each: Affected(count=rng.choice([0, 0, 1])) for each in SCHEMA_IDS},
        ClusterFacts(core_contracts=rng.choice([["v1beta1"], *[["v1beta2", "v1beta1"]] * 5])),
    )
    for start, end in route_of(
        PlanInputs(resolve_spec(world.spec), world.releases, version_of(installed))
    ).hops:
        changed = [Finding(id=each, title="", basis="Schema") for each in SCHEMA_IDS if rng.random() < 0.2]
        world.releases[versions.index(end.text)].hop = Comparison(from_=start.text, breaking_changes=changed)
    return world


def blank_a_body(world, release):
    if not release.semver.prerelease:  # An empty prerelease is told of by its final release.
        release.notes, release.breaking_changes, release.migrations = "Missing", [], []


def cut_for_size(world, release):
    release.notes, release.breaking_changes = "Truncated", release.breaking_changes[1:]


def lose_a_guide(world, release):
    release.unread_guides, release.migrations = ["unreadable"], []


def drop_an_x_y_0(world, release):
    if release.version.endswith(".0") and not release.semver.prerelease:
        world.releases.remove(release)


def fail_a_fetch(world, release):
    del world.releases[world.releases.index(release) :]
    world.unchecked = [Unchecked(reason="FeedFailing", message="")]


def lose_a_comparison(world, release):
    release.hop = None


def fail_a_comparison(world, release):
    release.hop = release.hop and Comparison(from_=release.hop.from_, state="Unavailable")


def cut_a_comparison(world, release):
    release.hop = release.hop and Comparison(from_=release.hop.from_, truncated=True)


def forbid_reading_objects(world, release):
    world.affected = dict.fromkeys(SCHEMA_IDS, Affected(unproved="forbidden"))


def forbid_reading_contracts(world, release):
    world.cluster = ClusterFacts(unreadable="forbidden")


def break_a_metadata_file(world, release):
    release.compatibility = Compatibility(contract_unknown="metadata.yaml is not valid YAML")


HIDINGS = [
    blank_a_body,
    cut_for_size,
    lose_a_guide,
    drop_an_x_y_0,
    fail_a_fetch,
    lose_a_comparison,
    fail_a_comparison,
    cut_a_comparison,
    forbid_reading_objects,
    forbid_reading_contracts,
    break_a_metadata_file,
]


@pytest.fixture(scope="module")
def worlds():
    return [generate_world(seed) for seed in range(300)]


def test_the_generated_worlds_reach_every_verdict(worlds):
    verdicts = [world.plan().verdict for world in worlds]
    assert min(verdicts.count(each) for each in ("Clear", "ActionRequired", "Unknown")) >= 3


@pytest.mark.parametrize("hide", HIDINGS)
def test_hiding_evidence_never_clears_an_upgrade(worlds, hide):
    for seed, world in enumerate(worlds):
        for index in range(len(world.releases) * (not world.plan().verdict.passes)):
            hidden = copy.copy(world)
            hidden.releases = [release.model_copy() for release in world.releases]
            hide(hidden, hidden.releases[index])
            assert not hidden.plan().verdict.passes, (seed, world.releases[index].version)


def test_the_verdict_follows_from_what_is_open_and_unchecked(worlds):
    for plan in (world.plan() for world in worlds):
        assert plan.open == sum(each.state == "Open" for hop in plan.hops for each in hop.findings)
        assert plan.verdict == ("ActionRequired" if plan.open else "Unknown" if plan.unchecked else "Clear")
        assert (fit_plan(plan, 0).verdict, fit_plan(plan, 0).open) == (plan.verdict, plan.open)


def test_the_order_of_releases_does_not_matter(worlds):
    for seed, world in enumerate(worlds):
        shuffled = copy.copy(world)
        shuffled.releases = random.Random(seed).sample(world.releases, len(world.releases))
        assert shuffled.plan() == world.plan()


def test_acknowledging_what_is_open_leaves_nothing_open(worlds):
    for world in map(copy.deepcopy, worlds):
        listed = [each for hop in world.plan().hops for each in hop.findings if each.state == "Open"]
        world.spec["upgrade"]["acknowledged"] += [{"id": each.id, "release": each.release} for each in listed]
        assert world.plan().open == 0
