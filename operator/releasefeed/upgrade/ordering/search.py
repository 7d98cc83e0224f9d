"""The shortest order of steps after each of which every requirement holds.

Providers depend on Kubernetes and on the core, and never on one another. So the search walks only through
stages (the management cluster's Kubernetes, the workloads', the core), and carries along, for each provider,
the least cost of standing on each of its landings. That keeps it exact without trying their interleavings.

Where a requirement is not met at the start, a step may leave it unmet, but may not make it worse.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import NamedTuple

from releasefeed.api.errors import FeedError, Reason
from releasefeed.upgrade.landings import STEP, UNSUPPORTED, Landing, cheapest_hops, hop_cost
from releasefeed.upgrade.ordering.costs import Costs, ProviderCosts
from releasefeed.upgrade.ordering.stages import (
    UNKNOWN_VERSION,
    Member,
    Shortfalls,
    Stage,
    Stages,
    is_no_worse,
    next_minors,
    shortfalls,
)
from releasefeed.upgrade.requirements import Needs, RequirementKind, shortfall

# How often a stage is tried again with the same landings in reach, at other costs. It never hides an order.
_MOST_VISITS = 8
_MOST_STAGES_TRIED = 100_000


class ProviderHop(NamedTuple):
    provider: int
    start: int
    end: int


class Visit(NamedTuple):
    stage: Stage
    costs: tuple[Costs, ...]
    previous: "Visit | None"

    @property
    def furthest(self) -> list[int]:
        return [max(index for index, cost in enumerate(each) if cost is not None) for each in self.costs]


@dataclass
class SearchResult:
    """Each stage with the providers' hops in it, or else the furthest that any order gets."""

    stages: list[tuple[Stage, list[ProviderHop]]] = field(default_factory=list)
    dead_end: Visit | None = None


class OrderSearch:
    """A*, with the hops and Kubernetes steps that are left as its estimate."""

    def __init__(self, stages: Stages, providers: Sequence[Member]) -> None:
        self._stages = stages
        self._providers = [ProviderCosts(each, stages) for each in providers]
        self._core = stages.core.landings if stages.core else [Landing(UNKNOWN_VERSION, Needs())]
        self._by_ranges = stages.start.kubernetes is None
        self._core_hops = cheapest_hops(self._core, by_ranges=self._by_ranges)
        self._targets = [self._core[-1].needs, *(each.landings[-1].needs for each in providers)]
        self._estimate = cache(self._least_cost_left)

    def run(self) -> SearchResult:
        standing = tuple((0, *[None] * (len(each.landings) - 1)) for each in self._providers)
        first = self._visit(Stage(), standing, None)
        assert first
        tiebreak = count()
        # Among equals the deepest comes first, and then the order of `_steps`.
        queue: list[tuple[int, int, int, Visit, bool]] = [(0, 0, 0, first[1], False)]
        seen: set[object] = set()
        visits: Counter[object] = Counter()
        furthest = (-1, 0), first[1]
        while queue:
            total, depth, _, visit, is_end = heapq.heappop(queue)
            if is_end:
                return SearchResult(self._way_to(visit))
            in_reach = visit.stage, tuple(tuple(cost is None for cost in each) for each in visit.costs)
            if (visit.stage, visit.costs) in seen or visits[in_reach] == _MOST_VISITS:
                continue
            seen.add((visit.stage, visit.costs))
            visits[in_reach] += 1
            if len(seen) > _MOST_STAGES_TRIED:
                raise FeedError(Reason.TOO_LARGE, "there are too many orders to try; choose nearer targets")
            progress = (
                visit.stage.core + sum(visit.furthest),
                visit.stage.kubernetes + visit.stage.workloads,
            )
            furthest = max(furthest, (progress, visit), key=lambda each: each[0])
            if (rest := self._cost_of_ending(visit)) is not None:
                heapq.heappush(queue, (total + rest, depth - 1, next(tiebreak), visit, True))
            for stage, cost in self._steps(visit.stage):
                if following := self._visit(stage, visit.costs, visit):
                    cost += following[0] + self._estimate(stage) - self._estimate(visit.stage)
                    heapq.heappush(queue, (total + cost, depth - 1, next(tiebreak), following[1], False))
        return SearchResult(dead_end=furthest[1])

    def _visit(
        self, stage: Stage, costs: tuple[Costs, ...], previous: Visit | None
    ) -> tuple[int, Visit] | None:
        rise, advanced = 0, []
        for provider, own in zip(self._providers, costs, strict=True):
            outcome = provider.advance(own, previous and provider.view(previous.stage), provider.view(stage))
            if outcome is None:
                return None
            rise += outcome[0]
            advanced.append(outcome[1])
        return rise, Visit(stage, tuple(advanced), previous)

    def _core_unmet(self, stage: Stage) -> Shortfalls:
        return shortfalls(self._core[stage.core].needs, self._stages.state(stage))

    def _steps(self, stage: Stage) -> Iterator[tuple[Stage, int]]:
        """The core goes first and furthest, and Kubernetes moves only when something waits for it."""
        origin, before = self._core[stage.core], self._core_unmet(stage)
        steps = [
            (stage._replace(core=end), hop_cost(origin, self._core[end], by_ranges=self._by_ranges))
            for end in range(origin.reach, stage.core, -1)
        ]
        management = [
            stage._replace(kubernetes=end) for end in next_minors(self._stages.kubernetes, stage.kubernetes)
        ]
        workloads = [
            stage._replace(workloads=end) for end in next_minors(self._stages.workloads, stage.workloads)
        ]
        awaited = self._core[self._core_hops[stage.core][1]].needs.by_kind.get(RequirementKind.KUBERNETES_MIN)
        goes_first = awaited and shortfall(awaited, self._stages.state(stage))
        steps += [(each, STEP) for each in (management + workloads if goes_first else workloads + management)]
        for following, cost in steps:
            if is_no_worse(unmet := self._core_unmet(following), before):
                yield following, cost + UNSUPPORTED * bool(unmet)

    def _least_cost_left(self, stage: Stage) -> int:
        state = self._stages.state(stage)
        minors = [
            max(
                shortfall(each.by_kind[kind], state) or 0 if kind in each.by_kind else 0
                for each in self._targets
            )
            for kind in (RequirementKind.KUBERNETES_MIN, RequirementKind.WORKLOAD_MIN)
        ]
        return self._core_hops[stage.core][0] + STEP * sum(minors)

    def _cost_of_ending(self, visit: Visit) -> int | None:
        state, lasts = self._stages.state(visit.stage), [each[-1] for each in visit.costs]
        if visit.stage.core < len(self._core) - 1 or None in lasts:
            return None
        return None if any(shortfalls(each, state) for each in self._targets) else sum(filter(None, lasts))

    def _way_to(self, end: Visit) -> list[tuple[Stage, list[ProviderHop]]]:
        """Each provider moves as early as it can at no cost, once the cluster has been put right."""
        visits = [end]
        while previous := visits[-1].previous:
            visits.append(previous)
        visits.reverse()
        first_sound = next(index for index, visit in enumerate(visits) if self._is_sound(visit))
        hops: list[list[ProviderHop]] = [[] for _ in visits]
        for number, provider in enumerate(self._providers):
            at = len(provider.landings) - 1
            for index in reversed(range(len(visits))):
                for start in self._hops_back(visits[index], number, at, is_late=index <= first_sound):
                    hops[index].append(ProviderHop(number, start, at))
                    at = start

        def urgency(stage: Stage, hop: ProviderHop) -> tuple[bool, int, int]:
            provider = self._providers[hop.provider]
            return not provider.unmet(provider.view(stage))[hop.start], hop.provider, hop.start

        return [
            (visit.stage, sorted(own, key=lambda hop: urgency(visit.stage, hop)))
            for visit, own in zip(visits, hops, strict=True)
        ]

    def _hops_back(self, visit: Visit, number: int, at: int, *, is_late: bool) -> Iterator[int]:
        """Where the provider came from within this stage, last hop first."""
        provider, costs = self._providers[number], visit.costs[number]
        stage = provider.view(visit.stage)
        stayed: list[int | None] = [None] * len(costs)
        if visit.previous and not is_late:
            earlier, before = visit.previous.costs[number], provider.view(visit.previous.stage)
            rise = (provider.advance(earlier, before, stage) or (0,))[0]
            stayed = [
                None if each is None else each - rise for each in provider.carried(earlier, before, stage)
            ]
        while stayed[at] != costs[at]:
            starts = (
                start
                for start in reversed(range(at))
                if (cost := costs[start]) is not None
                and (more := provider.hops(stage, start).get(at))
                and cost + more == costs[at]
            )
            if (start := next(starts, None)) is None:
                return
            yield (at := start)

    def _is_sound(self, visit: Visit) -> bool:
        return not self._core_unmet(visit.stage) and all(
            any(
                cost is not None and not unmet
                for cost, unmet in zip(own, each.unmet(each.view(visit.stage)), strict=True)
            )
            for each, own in zip(self._providers, visit.costs, strict=True)
        )
