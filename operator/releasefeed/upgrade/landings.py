"""The releases that a hop may end on, and what each hop between them costs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from releasefeed.api.versions import Series, Version
from releasefeed.upgrade.requirements import Needs

# Each cost outweighs any number of those below it.
AVOIDED = 10**25  # ending on a release that must not be applied
UNSUPPORTED = 10**20  # a step after which a requirement is not met
OLDER_PATCH = 10**15  # ending on another patch than the highest of its series
STEP = 10**10
CORE_BEHIND = 10**5  # a provider arrives before the Cluster API that it was built against
DETOUR = 1  # a hop that the feed's own plan does not take, and whose CRDs are not compared already

_ENDS_TRIED = 25  # of the furthest and of the nearest in reach, which keeps the time linear


@dataclass(frozen=True, slots=True)
class Landing:
    version: Version
    needs: Needs
    cost: int = STEP  # of a hop that ends here
    reach: int = 0  # the index of the furthest landing that one hop from here may end on


@dataclass(frozen=True)
class StepRules:
    series: Sequence[Series]  # all from the installed one to the target's, released or not
    max_minor_step: int | None
    stops: Container[Series]  # whose highest patch must run
    avoided: Container[Version]


def find_landings(
    installed: Version,
    target: Version,
    stable: Sequence[Version],
    needs: Mapping[Version, Needs],
    rules: StepRules,
) -> list[Landing]:
    """In order, from the installed version to the target. A lower patch counts only if its needs differ."""
    running = needs_at(needs, installed)
    if installed == target:
        return [Landing(installed, running)]
    by_series: dict[Series, list[Version]] = defaultdict(list)
    for version in sorted(stable, key=lambda each: (each not in rules.avoided, each)):
        if installed < version < target:
            by_series[version.series].append(version)
    by_series[target.series].append(target)
    costs = {installed: STEP}
    for patches in by_series.values():
        for version in {needs[each].requirements: each for each in patches}.values():
            costs[version] = STEP + OLDER_PATCH * (version != patches[-1])
            costs[version] += AVOIDED * (version in rules.avoided and version != target)
    versions = sorted(costs)
    place = {series: index for index, series in enumerate(rules.series)}
    places = [place[each.series] for each in versions]
    stops = [
        index
        for index, each in enumerate(versions)
        if each == target or (each.series in rules.stops and [each] == by_series[each.series][-1:])
    ]

    def reach(index: int) -> int:
        following = places[min(bisect_right(places, places[index]), len(places) - 1)]
        # Where a series was never released, the next one that was is in reach.
        furthest = max(places[index] + (rules.max_minor_step or len(place)), following)
        return min(bisect_right(places, furthest) - 1, stops[min(bisect_right(stops, index), len(stops) - 1)])

    return [
        Landing(each, needs[each] if index else running, costs[each], reach(index))
        for index, each in enumerate(versions)
    ]


def needs_at(needs: Mapping[Version, Needs], version: Version) -> Needs:
    """Of a version that need not be a known release. `needs` is in version order."""
    return next((needs[each] for each in reversed(list(needs)) if each <= version), Needs())


def hop_cost(start: Landing, end: Landing, *, by_ranges: bool) -> int:
    """With `by_ranges`, a hop is unsupported unless some cluster is inside the ranges of both its ends."""
    return end.cost + UNSUPPORTED * (by_ranges and not start.needs.overlaps(end.needs))


def cheapest_hops(landings: Sequence[Landing], *, by_ranges: bool) -> list[tuple[int, int]]:
    """For each landing, the least cost from there to the target, and where the first such hop ends."""
    best = [(0, len(landings) - 1)] * len(landings)
    for index in reversed(range(len(landings) - 1)):
        options = []
        ends = range(landings[index].reach, index, -1)
        for end in [*ends[:_ENDS_TRIED], *ends[_ENDS_TRIED:][-_ENDS_TRIED:]]:
            options.append(
                (hop_cost(landings[index], landings[end], by_ranges=by_ranges) + best[end][0], end)
            )
            if options[0][0] < OLDER_PATCH:  # Nothing is wrong with going as far as is allowed.
                break
        best[index] = min(options, key=lambda option: option[0])
    return best
