"""Which versions to apply, in which order, to get from the installed one to the target."""

import difflib
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

from releasefeed.api.feed import FeedSpec, UpgradeSpec
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.presets import preset_of
from releasefeed.api.ranges import Predicate, parse_range
from releasefeed.api.release import Avoid, Release
from releasefeed.api.versions import Series, Version, first_of, parse_version, upstream_version, version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.landings import Landing, StepRules, cheapest_hops, find_landings
from releasefeed.upgrade.requirements import Needs, minor_of, needs_by_version

# Every known release, and whether it is stable. A forge can call v1.2.0 a prerelease.
Stability = Mapping[Version, bool]

FIRST_CALENDAR_YEAR = 1900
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

    def reads(self, version: Version) -> bool:
        """Also the target's later patches, whose notes may withdraw it."""
        return self.needs(version) or version.series == self.target.series


def route_of(inputs: PlanInputs) -> Route | None:
    """The hops that `make_plan` takes. None without an installed version."""
    if isinstance(inputs.installed, Unchecked):
        return None
    spec, known = _aimed_at_the_cluster(inputs), stability_of(inputs.releases)
    if inputs.hop_ends is not None:
        spec = aimed_at(spec, (inputs.installed, *inputs.hop_ends)[-1].text)
    # What only the notes withdraw can still be applied, so as the newest release it is warned of.
    withdrawn = {release.semver for release in inputs.releases if release.withdrawn}
    passed_over = avoided_releases(inputs.releases) if spec.upgrade and spec.upgrade.target else withdrawn
    route = find_route(spec, known, inputs.installed, passed_over, is_exact=inputs.hop_ends is not None)
    if route.problem or route.installed == route.target:
        return route
    ends = _shortest(landings_of(inputs, route)) if inputs.hop_ends is None else inputs.hop_ends
    return replace(route, hops=list(pairwise([route.installed, *ends])))


def first_hop(inputs: PlanInputs) -> PlanInputs:
    """The inputs of a plan that goes no further than the first hop."""
    route = route_of(inputs)
    return replace(inputs, hop_ends=[route.hops[0][1]]) if route and route.hops else inputs


def aimed_at(spec: FeedSpec, target: str) -> FeedSpec:
    upgrade = (spec.upgrade or UpgradeSpec()).model_copy(update={"target": target})
    return spec.model_copy(update={"upgrade": upgrade})


def find_route(
    spec: FeedSpec,
    known: Stability,
    installed: Version,
    passed_over: Container[Version] = (),
    *,
    is_exact: bool = False,
) -> Route:
    """Only its two ends, which can be told before any notes are read. A target v1.9 is its highest patch."""
    installed = _as_released(installed, known)
    written = parse_version((spec.upgrade and spec.upgrade.target) or "")
    if written is None:
        takes_any = runs_prerelease(installed, known)
        choices = (each for each in known if (known[each] or takes_any) and each not in passed_over)
        target = max([installed, *choices])
    elif names_series(written) and not is_exact:
        patches = [each for each in known if known[each] and each.series == written.series]
        target = max(patches, key=lambda each: (each not in passed_over, each), default=written)
        target = max(target, installed) if installed.series == written.series else target
    else:
        target = _as_released(written, known)
    return Route(installed, target, problem=_problem(installed, target, known))


def names_series(target: Version) -> bool:
    return len(target.numbers) == 2 and not target.prerelease


def landings_of(inputs: PlanInputs, route: Route) -> list[Landing]:
    upgrade, preset = inputs.spec.upgrade or UpgradeSpec(), preset_of(inputs.spec)
    known = stability_of(inputs.releases)
    # The installed series has been run already. Only a preset's stop asks for its highest patch.
    stops = {version_of(stop).series for stop in upgrade.stops}
    stops -= {route.installed.series} - {version_of(stop).series for stop in (preset.stops if preset else [])}
    rules = StepRules(
        [route.installed.series, *series_after(route.installed, route.target, known, inputs.spec)],
        upgrade.max_minor_step,
        stops,
        avoided_releases(inputs.releases),
    )
    stable = [version for version in known if known[version]]
    return find_landings(route.installed, route.target, stable, needs_along(inputs, route), rules)


def needs_along(inputs: PlanInputs, route: Route) -> dict[Version, Needs]:
    return needs_by_version(inputs.spec, (each for each in inputs.releases if route.needs(each.semver)))


def stability_of(releases: Iterable[Release]) -> Stability:
    return {release.semver: not (release.prerelease or release.semver.prerelease) for release in releases}


def avoided_releases(releases: Iterable[Release]) -> dict[Version, Avoid]:
    """Those that must not be applied: the source withdrew them, or some release's notes say so."""
    avoided: dict[Version, Avoid] = {}
    for release in sorted(
        (each for each in releases if each.withdrawn or each.avoid), key=lambda r: r.semver
    ):
        if release.withdrawn:
            avoided[release.semver] = Avoid(version=release.version, text="Its source no longer has it.")
        for avoid in release.avoid or []:
            if (version := parse_version(avoid.version)) and (avoid.instead or version not in avoided):
                avoided[version] = avoid
    return avoided


def runs_prerelease(installed: Version, known: Stability) -> bool:
    return not known.get(installed, not installed.prerelease)


def follows_kubernetes(spec: FeedSpec) -> bool:
    preset = preset_of(spec)
    return bool(preset and preset.follows_kubernetes)


def never_released(spec: FeedSpec | None) -> Predicate:
    preset = spec and preset_of(spec)
    return parse_range(preset.never_released) if preset and preset.never_released else lambda version: False


def series_after(
    installed: Version, target: Version, known: Stability, spec: FeedSpec | None = None
) -> list[Series]:
    """The minor series above the installed one, up to the target's, with those that numbering implies."""
    seen = {version.series for version in known if installed.series < version.series <= target.series}
    marks = sorted({installed.series, target.series, *seen})
    implied = islice(
        (series for low, high in pairwise(marks) for series in _between(low, high)), _MOST_SERIES
    )
    is_skipped = never_released(spec)
    return sorted({*marks[1:], *(series for series in implied if not is_skipped(first_of(series)))})


def _between(low: Series, high: Series) -> Iterator[Series]:
    if high[0] >= FIRST_CALENDAR_YEAR:  # 2025.3 after 2024.11 skips nothing
        return
    yield from ((major, 0) for major in range(low[0] + 1, high[0]))
    first_minor = low[1] + 1 if low[0] == high[0] else 0
    yield from ((high[0], minor) for minor in range(first_minor, high[1]))


def _aimed_at_the_cluster(inputs: PlanInputs) -> FeedSpec:
    """By default, a provider whose minor must be that of Kubernetes goes no further than the cluster has."""
    spec, running = inputs.spec, inputs.cluster.kubernetes_version
    if follows_kubernetes(spec) and running and not (spec.upgrade and spec.upgrade.target):
        assert isinstance(inputs.installed, Version)
        return aimed_at(spec, minor_of(max(running, inputs.installed)))
    return spec


def _shortest(landings: list[Landing]) -> list[Version]:
    best, index, ends = cheapest_hops(landings, by_ranges=True), 0, []
    while index < len(landings) - 1:
        index = best[index][1]
        ends.append(landings[index].version)
    return ends


def _as_released(version: Version, known: Stability) -> Version:
    """In the provider's spelling, and without a suffix that a vendor or an installer added."""
    upstream = upstream_version(version, known)
    return next((each for each in known if each == upstream), upstream)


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
