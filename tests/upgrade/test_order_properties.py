"""The joint order on invented providers, against a checker and a brute force that share no code with it."""

import random
from collections import Counter, deque
from dataclasses import dataclass, replace

import pytest

from releasefeed.api.affected import AffectedObject
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts, Workloads
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.joint import plan_order
from releasefeed.upgrade.order import find_order

ANY = (0, 99)


@dataclass(frozen=True)
class Invented:
    minor: int
    patch: int
    management: tuple[int, int] = ANY
    workloads: tuple[int, int] = ANY
    contract: str = ""
    built_on: int | None = None

    @property
    def version(self):
        return f"v1.{self.minor}.{self.patch}"


@dataclass(frozen=True)
class Provider:
    name: str
    releases: tuple[Invented, ...]  # from the installed one to the target
    step: int
    stop: int | None


@dataclass(frozen=True)
class World:
    providers: tuple[Provider, ...]  # the core first
    kubernetes: int
    workloads: tuple[int, ...]
    at: tuple[int, ...]


def offered_by(core_minor):
    return {"v1beta1"} if core_minor < 11 else {"v1beta1", "v1beta2"} if core_minor < 16 else {"v1beta2"}


def faults(world):
    """By how much each rule is broken."""
    found = Counter()
    offered = offered_by(world.providers[0].releases[world.at[0]].minor)
    for provider, at in zip(world.providers, world.at, strict=True):
        release = provider.releases[at]
        found[provider.name, "too old"] = release.management[0] - world.kubernetes
        found[provider.name, "too new"] = world.kubernetes - release.management[1]
        found[provider.name, "workloads too old"] = release.workloads[0] - min(world.workloads)
        found[provider.name, "workloads too new"] = max(world.workloads) - release.workloads[1]
        if release.built_on:
            found[provider.name, "contract"] = release.contract not in offered
            found[provider.name, "api"] = ("v1beta1" if release.built_on < 11 else "v1beta2") not in offered
    return +found


def may_hop(provider, start, end):
    old, new = provider.releases[start], provider.releases[end]
    stop = max((i for i, each in enumerate(provider.releases) if each.minor == provider.stop), default=0)
    skips_stop = start < stop < end and provider.stop != provider.releases[0].minor
    return start < end and new.minor - old.minor <= provider.step and not skips_stop


def hopped(world, index, end):
    return replace(world, at=(*world.at[:index], end, *world.at[index + 1 :]))


def with_newer_workloads(world):
    return replace(world, workloads=tuple(max(each, min(world.workloads) + 1) for each in world.workloads))


def is_done(world):
    return not faults(world) and world.at == tuple(len(each.releases) - 1 for each in world.providers)


def fewest_steps(world, *, highest_patches):
    queue, seen = deque([(world, 0)]), set()
    while queue:
        world, steps = queue.popleft()
        if is_done(world):
            return steps
        options = [replace(world, kubernetes=world.kubernetes + 1), with_newer_workloads(world)]
        for index, provider in enumerate(world.providers):
            highest = {each.minor: end for end, each in enumerate(provider.releases)}.values()
            ends = highest if highest_patches else range(len(provider.releases))
            options += [hopped(world, index, end) for end in ends if may_hop(provider, world.at[index], end)]
        before = faults(world)
        for option in options:
            key = option.kubernetes, option.workloads, option.at
            if key not in seen and not faults(option) - before:
                seen.add(key)
                queue.append((option, steps + 1))
    return None


def replay(world, steps):
    for step in steps:
        old, new = (int(each.split(".")[1]) for each in (step.from_, step.to))
        if step.action == "ManagementKubernetes":
            assert (old, new) == (world.kubernetes, world.kubernetes + 1)
            after = replace(world, kubernetes=new)
        elif step.action == "WorkloadKubernetes":
            assert (old, new) == (min(world.workloads), min(world.workloads) + 1)
            older = [f"c{index}" for index, minor in enumerate(world.workloads) if minor < new]
            assert sorted(each.name for each in step.objects) == older
            after = with_newer_workloads(world)
        else:
            index = [each.name for each in world.providers].index(step.feed)
            provider = world.providers[index]
            start, end = map([each.version for each in provider.releases].index, (step.from_, step.to))
            assert start == world.at[index]
            assert may_hop(provider, start, end)
            after = hopped(world, index, end)
            assert faults(after) or not step.open
        assert not faults(after) - faults(world)
        world = after
    assert is_done(world)


def invent_provider(rng, name, first, kubernetes, core_minor):
    releases, low, high, built = [], kubernetes - rng.randint(0, 2), kubernetes, core_minor
    is_core = name == "core"
    has_range = is_core or rng.random() < 0.3
    for minor in range(first, first + rng.randint(1, 6 if is_core else 4)):
        for patch in range(rng.choice([1, 1, 2])):
            if releases:
                low += rng.choice([0, 0, 1] if patch else [0, 1, 1, 2])
                built += rng.choice([0, 0, 1] if patch else [0, 1, 2])
            high = max(low, high + rng.choice([-1, *[0, 1, 1, 2] * 3]))
            ranges = {"management": (low, high + 2 * (not is_core))} if has_range else {}
            if is_core:
                ranges |= {"workloads": (low - 2, high), "contract": "v1beta1" if minor < 11 else "v1beta2"}
            else:
                contract = "v1beta2" if built >= 11 and (built >= 14 or rng.random() < 0.5) else "v1beta1"
                ranges |= {"contract": contract, "built_on": built}
            releases.append(Invented(minor, patch, **ranges))
    return Provider(name, tuple(releases), rng.choice([1, 2, 3, 99]), rng.choice([None, None, first + 1]))


def invent_world(seed):
    rng = random.Random(seed)
    first = rng.choice([8, 9, 10, 13, 14])
    providers = [invent_provider(rng, "core", first, 28, first)]
    providers += [
        invent_provider(rng, f"p{index}", 1, 28, first - rng.randint(0, 4))
        for index in range(rng.randint(1, 2))
    ]
    workloads = tuple(rng.choice([24, 26, 26, 27, 27, 28, 28, 30]) for _ in range(2))
    return World(tuple(providers), rng.choice([26, 28, 28, 28, 28, 30]), workloads, (0,) * len(providers))


def feed_of(provider, cluster):
    def release(each):
        (low, high), (lowest, highest) = (
            (None, None) if ends == ANY else (f"1.{end}" for end in ends)
            for ends in (each.management, each.workloads)
        )
        compatibility = Compatibility(
            kubernetes=f">={low}" if low else "",
            kubernetes_max=high,
            workload_min=lowest,
            workload_max=highest,
            contract=each.contract,
            built_against=each.built_on and f"v1.{each.built_on}.0",
        )
        return Release(version=each.version, compatibility=compatibility)

    upgrade = {
        "notesOnly": True,
        "maxMinorStep": provider.step,
        "stops": [f"1.{provider.stop}"] * bool(provider.stop),
    }
    spec = {"source": {"configMap": {"name": "notes"}}, "upgrade": upgrade}
    spec |= {"provider": "capi"} if provider.name == "core" else {}
    releases = [release(each) for each in provider.releases]
    return PlanInputs(
        resolve_spec(spec), releases, version_of(releases[0].version), cluster, name=provider.name
    )


def joint_plan(world):
    workloads = [
        Workloads(kubernetes=f"1.{minor}", count=len(named), objects=named)
        for minor in sorted(set(world.workloads))
        for named in [
            [
                AffectedObject(kind="Cluster", name=f"c{i}")
                for i, m in enumerate(world.workloads)
                if m == minor
            ]
        ]
    ]
    cluster = ClusterFacts(kubernetes=f"v1.{world.kubernetes}.3", workloads=workloads)
    feeds = [feed_of(each, cluster) for each in world.providers]
    return plan_order(feeds, find_order(feeds))


@pytest.fixture(scope="module")
def planned():
    return [(world, joint_plan(world)) for world in map(invent_world, range(400))]


def test_the_invented_worlds_are_of_every_sort(planned):
    sorts = Counter((bool(faults(world)), bool(plan.conflict)) for world, plan in planned)
    assert len(sorts) == 4
    assert min(sorts.values()) >= 25


def test_every_order_is_legal_at_each_step(planned):
    for world, plan in planned:
        assert len(plan.broken) == len(faults(world))
        if not plan.conflict:
            replay(world, plan.steps)


def test_no_order_exists_only_where_brute_force_finds_none(planned):
    for seed, (world, plan) in enumerate(planned):
        if plan.conflict:
            assert fewest_steps(world, highest_patches=False) is None, seed
            assert (plan.verdict, plan.steps, len(set(plan.conflict.demands))) == ("ActionRequired", [], 2)


def test_no_order_is_shorter(planned):
    for seed, (world, plan) in enumerate(planned):
        if not (plan.conflict or faults(world)):
            assert fewest_steps(world, highest_patches=True) in (len(plan.steps), None), seed
