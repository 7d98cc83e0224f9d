"""Which versions to apply, in which order, to get from the installed one to the target."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from releasefeed.api.feed import FeedSpec, UpgradeSpec
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.release import Release
from releasefeed.api.versions import Series, Version, version_of
from releasefeed.upgrade.inputs import PlanInputs

# Every known release, and whether it is stable. A forge can call v1.2.0 a prerelease.
Stability = Mapping[Version, bool]

_FIRST_CALENDAR_YEAR = 1900
_MOST_SERIES = 5000


@dataclass(frozen=True)
class Route:
    installed: Version
    target: Version
    hops: list[tuple[Version, Version]] = field(default_factory=list)
    problem: Unchecked | None = None

    def needs(self, version: Version) -> bool:
        """The installed series is needed too: its patches tell which backports already run."""
        return version.series >= self.installed.series and version <= max(self.installed, self.target)


def find_route(spec: FeedSpec, known: Stability, installed: Version) -> Route:
    upgrade = spec.upgrade or UpgradeSpec()
    installed = _as_released(installed, known)
    if upgrade.target:
        target = _as_released(version_of(upgrade.target), known)
    else:
        takes_any = runs_prerelease(installed, known)
        target = max([installed, *(each for each in known if known[each] or takes_any)])
    if problem := _problem(installed, target, known):
        return Route(installed, target, problem=problem)
    ends = _hop_ends(upgrade, known, installed, target)
    return Route(installed, target, list(pairwise([installed, *ends])))


def route_of(inputs: PlanInputs) -> Route | None:
    """The hops that `make_plan` takes. None without an installed version."""
    if isinstance(inputs.installed, Unchecked):
        return None
    route = find_route(inputs.spec, stability_of(inputs.releases), inputs.installed)
    if inputs.hop_ends and not route.problem:
        return Route(
            route.installed, inputs.hop_ends[-1], list(pairwise([route.installed, *inputs.hop_ends]))
        )
    return route


def first_hop(inputs: PlanInputs) -> PlanInputs:
    """The inputs of a plan that goes no further than the first hop."""
    route = route_of(inputs)
    return replace(inputs, hop_ends=[route.hops[0][1]]) if route and route.hops else inputs


def stability_of(releases: Iterable[Release]) -> Stability:
    return {release.semver: not (release.prerelease or release.semver.prerelease) for release in releases}


def runs_prerelease(installed: Version, known: Stability) -> bool:
    return not known.get(installed, not installed.prerelease)


def series_after(installed: Version, target: Version, known: Stability) -> list[Series]:
    """The minor series above the installed one, up to the target's, with those that numbering implies."""
    seen = {version.series for version in known if installed.series < version.series <= target.series}
    marks = sorted({installed.series, target.series, *seen})
    implied = (series for low, high in pairwise(marks) for series in _between(low, high))
    return sorted({*marks[1:], *islice(implied, _MOST_SERIES)})


def _between(low: Series, high: Series) -> Iterator[Series]:
    if high[0] >= _FIRST_CALENDAR_YEAR:  # 2025.3 after 2024.11 skips nothing
        return
    yield from ((major, 0) for major in range(low[0] + 1, high[0]))
    first_minor = low[1] + 1 if low[0] == high[0] else 0
    yield from ((high[0], minor) for minor in range(first_minor, high[1]))


def _as_released(version: Version, known: Stability) -> Version:
    """In the provider's spelling, and without a build suffix that an installer added."""
    spellings = {each: each for each in known}
    return spellings.get(version) or spellings.get(version_of(version.text.partition("+")[0]), version)


def _problem(installed: Version, target: Version, known: Stability) -> Unchecked | None:
    if target < installed:
        message = f"the target {target} is lower than the installed {installed}; downgrades are not planned"
        return Unchecked(release=target.text, reason=UncheckedReason.DOWNGRADE, message=message)
    if target in known:
        return None
    if target == installed:
        message = f"the installed version {installed} is not a release of this feed, and none is above it"
        return Unchecked(release=target.text, reason=UncheckedReason.INSTALLED_UNKNOWN, message=message)
    in_series = [each.text for each in sorted(known) if each.series == target.series]
    nearest = in_series[-1:] or difflib.get_close_matches(target.text, [each.text for each in known], 1)
    message = f"the target {target} is not a release of this feed"
    return Unchecked(
        release=target.text,
        reason=UncheckedReason.TARGET_UNKNOWN,
        message=f"{message}; the nearest is {nearest[0]}" if nearest else message,
    )


def _hop_ends(upgrade: UpgradeSpec, known: Stability, installed: Version, target: Version) -> list[Version]:
    if target == installed:
        return []
    stops = {version_of(stop).series for stop in upgrade.stops}
    highest = {version.series: version for version in sorted(known) if known[version]}
    ends: list[Version] = []
    landing: tuple[int, Version] | None = None  # the furthest release that the hop under way can end on
    start = 0
    for position, series in enumerate(series_after(installed, target, known), start=1):
        if landing and position - start > (upgrade.max_minor_step or position):
            start, end = landing
            ends.append(end)
            landing = None
        if series in highest and series != target.series:
            landing = position, highest[series]
            if series in stops:
                ends.append(highest[series])
                start, landing = position, None
    return [*ends, target]
