"""What it costs one provider to stand on each of its landings, as the cluster goes from stage to stage."""

from functools import cache

from releasefeed.upgrade.landings import CORE_BEHIND, UNSUPPORTED, Landing, cheapest_hops, hop_cost
from releasefeed.upgrade.ordering.stages import Member, Shortfalls, Stage, Stages, is_no_worse, shortfalls

# For each of a provider's landings, the least cost of standing there. None where it cannot be reached.
Costs = tuple[int | None, ...]


class ProviderCosts:
    def __init__(self, member: Member, stages: Stages) -> None:
        self.landings, self._stages = member.landings, stages
        self._by_ranges = stages.start.kubernetes is None
        self.to_target = [cost for cost, _ in cheapest_hops(self.landings, by_ranges=self._by_ranges)]
        kinds = {each.kind for landing in self.landings for each in landing.needs.requirements}
        self._minds = (
            any(not (kind.is_on_core or kind.is_on_workloads) for kind in kinds),
            any(kind.is_on_workloads for kind in kinds),
            any(kind.is_on_core for kind in kinds),
        )
        self.view = cache(self._view)
        self.unmet = cache(self._unmet)
        self.hops = cache(self._hops)
        self.advance = cache(self._advance)

    def _view(self, stage: Stage) -> Stage:
        """Without what the provider does not mind, so that stages alike to it are worked out once."""
        return Stage(*(index if minds else 0 for index, minds in zip(stage, self._minds, strict=True)))

    def _unmet(self, stage: Stage) -> list[Shortfalls]:
        state = self._stages.state(stage)
        return [shortfalls(each.needs, state) for each in self.landings]

    def _hops(self, stage: Stage, start: int) -> dict[int, int]:
        """The cost of each hop that it may take from a landing."""
        unmet, origin = self.unmet(stage), self.landings[start]
        return {
            end: hop_cost(origin, self.landings[end], by_ranges=self._by_ranges)
            + UNSUPPORTED * bool(unmet[end])
            + CORE_BEHIND * self._is_ahead_of_core(self.landings[end], stage)
            for end in range(start + 1, origin.reach + 1)
            if is_no_worse(unmet[end], unmet[start])
        }

    def _is_ahead_of_core(self, landing: Landing, stage: Stage) -> bool:
        core, built = self._stages.core, landing.needs.built_against
        return bool(
            core and built and core.landings[stage.core].version < min(built, core.landings[-1].version)
        )

    def carried(self, costs: Costs, before: Stage | None, stage: Stage) -> list[int | None]:
        """The costs of staying where it is while the cluster takes a step."""
        if before is None:
            return list(costs)
        return [
            cost + UNSUPPORTED * bool(now) if cost is not None and is_no_worse(now, then) else None
            for cost, then, now in zip(costs, self.unmet(before), self.unmet(stage), strict=True)
        ]

    def _advance(self, costs: Costs, before: Stage | None, stage: Stage) -> tuple[int, Costs] | None:
        """By how much its least cost to the target rises, and its costs less that. None if it cannot stay."""
        reached = self.carried(costs, before, stage)
        for start in range(len(reached)):
            if (cost := reached[start]) is not None:
                for end, more in self.hops(stage, start).items():
                    if (known := reached[end]) is None or cost + more < known:
                        reached[end] = cost + more
        totals = [cost + rest for cost, rest in zip(reached, self.to_target, strict=True) if cost is not None]
        if not totals:
            return None
        rise = min(totals)
        return rise, tuple(None if cost is None else cost - rise for cost in reached)
