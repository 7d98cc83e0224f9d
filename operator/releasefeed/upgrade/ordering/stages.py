"""The states that a cluster passes through: its Kubernetes, its workloads' and its core."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from operator import le
from typing import NamedTuple

from releasefeed.api.versions import Version, version_of
from releasefeed.upgrade.landings import Landing
from releasefeed.upgrade.requirements import ClusterState, Needs, RequirementKind, shortfall, with_core

_MOST_MINORS = 50

UNKNOWN_VERSION = version_of("0.0.0-unknown")

# The shortfall for each kind of requirement, or nothing if all are met.
Shortfalls = tuple[int, ...]


@dataclass(frozen=True)
class Member:
    """A provider in the order. With one landing, it only constrains the others."""

    name: str
    landings: Sequence[Landing]

    def describe(self, landing: Landing) -> str:
        return self.name if landing.version is UNKNOWN_VERSION else f"{self.name} {landing.version}"


class Stage(NamedTuple):
    """Indexes into the Kubernetes versions that each may pass through, and into the core's landings."""

    kubernetes: int = 0
    workloads: int = 0
    core: int = 0


class Stages:
    """The states that the cluster may pass through, apart from its providers."""

    def __init__(self, start: ClusterState, core: Member | None, providers: Sequence[Member]) -> None:
        self.start, self.core = start, core
        every = [each.needs for member in filter(None, [core, *providers]) for each in member.landings]
        self.kubernetes = _upgrades(start.kubernetes, every, RequirementKind.KUBERNETES_MIN)
        self.workloads = _upgrades(
            next(iter(start.workloads or ()), None), every, RequirementKind.WORKLOAD_MIN
        )
        self.state = cache(self._state)

    def _state(self, stage: Stage) -> ClusterState:
        state = self.start
        if stage.kubernetes:
            state = replace(state, kubernetes=self.kubernetes[stage.kubernetes])
        if stage.workloads:
            lowest = self.workloads[stage.workloads]
            state = replace(state, workloads=(lowest, *(v for v in state.workloads or () if v > lowest)))
        if self.core:
            landing = self.core.landings[stage.core]
            state = with_core(state, landing.version, landing.needs.contract)
        return state


def _upgrades(start: Version | None, every: Sequence[Needs], kind: RequirementKind) -> list[Version]:
    """From the version that runs, each minor up to the highest that is asked for, at the patch asked for."""
    if start is None:
        return []
    major, minor = start.series
    minimums = {needs.by_kind[kind].version for needs in every if kind in needs.by_kind}
    asked = {each.series: each for each in sorted(minimums) if start < each and each.series[0] == major}
    highest = min(max(asked, default=start.series)[1], minor + _MOST_MINORS)
    later = (asked.get((major, each), version_of(f"{major}.{each}")) for each in range(minor, highest + 1))
    return [start, *(each for each in later if each > start)]


def shortfalls(needs: Needs, state: ClusterState) -> Shortfalls:
    missed = {each.kind: amount for each in needs.requirements if (amount := shortfall(each, state))}
    return tuple(missed.get(kind, 0) for kind in RequirementKind) if missed else ()


def is_no_worse(after: Shortfalls, before: Shortfalls) -> bool:
    return not after or bool(before and all(map(le, after, before)))


def next_minors(versions: Sequence[Version], at: int) -> Iterator[int]:
    """Kubernetes skips no minor."""
    for end in range(at + 1, min(at + 3, len(versions))):
        if versions[end].series[1] <= versions[at].series[1] + 1:
            yield end
