"""The feeds and the cluster's other providers, as the search for an order takes them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.ids import finding_id
from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.order import Conflict
from releasefeed.api.plan import Unchecked
from releasefeed.api.presets import preset_of, preset_with
from releasefeed.api.versions import Version
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.landings import DETOUR, Landing
from releasefeed.upgrade.ordering.conflict import conflict_between
from releasefeed.upgrade.ordering.simulation import with_landing
from releasefeed.upgrade.ordering.stages import UNKNOWN_VERSION, Member
from releasefeed.upgrade.requirements import (
    ClusterState,
    Needs,
    Requirement,
    RequirementKind,
    component_of,
    installed_providers,
    is_released_with_core,
    shortfall,
    state_of,
    with_core,
)
from releasefeed.upgrade.route import Route, aimed_at, follows_kubernetes, landings_of, route_of, stability_of
from releasefeed.upgrade.unmet import id_of, lagging, left_behind


class Members:
    def __init__(self, feeds: Sequence[PlanInputs]) -> None:
        self.cluster = next(
            (each.cluster for each in feeds if each.cluster != ClusterFacts()), ClusterFacts()
        )
        self._feeds = {each.name: replace(each, cluster=self.cluster) for each in feeds}
        self._acknowledged = {
            (feed.name, each.id)
            for feed in feeds
            if feed.spec.upgrade
            for each in feed.spec.upgrade.acknowledged
        }
        self.components = {each.name: _components(each) for each in feeds}
        self.bundled = {each.name: host for each in feeds if (host := self._host_of(each))}
        routes = {name: route_of(each) for name, each in self._feeds.items() if name not in self.bundled}
        # A feed that has no route is unchecked in the plan, and its provider counts as one without a feed.
        self._routes = {name: route for name, route in routes.items() if route and not route.problem}
        self.names = {*self._routes, *self.bundled}
        for name, route in routes.items():  # Cluster API still holds the others to the version that runs.
            if route and route.problem and CORE_COMPONENT in self.components[name]:
                self._routes.setdefault(name, Route(route.installed, route.installed))
        core = next((name for name in self._routes if CORE_COMPONENT in self.components[name]), None)
        self.core = self._member(core) if core is not None else None
        self._followers = [
            name
            for name in self._routes
            if core not in (None, name)
            and name in self.names
            and is_released_with_core(self.components[name][0])
        ]
        others = [name for name in self._routes if name != core and name not in self._followers]
        self._as_they_are = [self._member(name) for name in others]
        for member in filter(None, [self.core, *self._as_they_are]):
            self.cluster = with_landing(self.cluster, self.components[member.name], member.landings[0])
        covered = {component for name in self._routes for component in self.components[name]}
        self._without_feed = [
            Member(name, [Landing(UNKNOWN_VERSION, Needs(requirements))])
            for name, requirements in installed_providers(self.cluster).items()
            if name not in covered
        ]
        self.providers = [*map(self._keeping_up, self._as_they_are), *self._without_feed]

    def components_without_feed(self) -> list[str]:
        covered = {component for each in self.components.values() for component in each}
        left = {each.component for each in self.cluster.installations} - covered
        return sorted(each for each in left if not (self.core and is_released_with_core(each)))

    def _host_of(self, feed: PlanInputs) -> str | None:
        """The feed of the provider that bundles this one, unless it was installed on its own."""
        preset, upgrade = preset_of(feed.spec), feed.spec.upgrade
        for host in self._feeds.values():
            bundler = preset_of(host.spec)
            if preset and bundler and preset.name in bundler.bundles:
                usual = {place.partition("/")[0] for place in bundler.deployments}
                is_beside = self._namespaces(feed) & (self._namespaces(host) | usual)
                is_only_a_source = isinstance(feed.installed, Unchecked) and not (
                    upgrade and upgrade.installed
                )
                if is_beside or is_only_a_source:
                    return host.name
        return None

    def _namespaces(self, feed: PlanInputs) -> set[str]:
        components = self.components[feed.name]
        return {each.namespace for each in self.cluster.installations if each.component in components} - {""}

    def _member(self, name: str) -> Member:
        route = self._routes[name]
        ends = {end for _, end in route.hops}
        landings = landings_of(self._feeds[name], route)
        return Member(
            name, [replace(each, cost=each.cost + DETOUR * (each.version not in ends)) for each in landings]
        )

    def _keeping_up(self, member: Member) -> Member:
        """One whose minor must be that of Kubernetes goes as far as that, and may trail it on the way."""
        inputs = self._feeds[member.name]
        if not follows_kubernetes(inputs.spec):
            return member
        kind = RequirementKind.KUBERNETES_MIN
        targets = [each.landings[-1].needs.by_kind for each in filter(None, [self.core, *self._as_they_are])]
        if running := self.cluster.kubernetes_version:
            last = max([running, *(each[kind].version for each in targets if kind in each)])
            inputs = replace(inputs, cluster=ClusterFacts(kubernetes=last.text))
        route = route_of(inputs)
        *passing, target = landings_of(inputs, route) if route and not route.problem else member.landings
        return Member(member.name, [*map(_trailing, passing), target])

    def broken(self) -> list[str]:
        """The rules that the cluster breaks as it is."""
        state = state_of(self.cluster)
        unmet = [
            f"{member.describe(member.landings[0])} {requirement}"
            for member in filter(None, [self.core, *self._as_they_are, *self._without_feed])
            for requirement in member.landings[0].needs.requirements
            if shortfall(requirement, state)
        ]
        if self.core:
            installed = self.core.landings[0].version
            lags = [
                each.finding.title
                for each in lagging(CORE_COMPONENT, Route(installed, installed), self.cluster)
            ]
            unmet += lags or [
                f"{name} {self._routes[name].installed} lags behind Cluster API {installed}"
                for name in self._followers
                if self._routes[name].installed < installed
            ]
        return unmet

    def parted(self) -> Conflict | None:
        """Those released together cannot have targets of their own."""
        for name in self._followers:
            assert self.core
            upgrade, route, target = (
                self._feeds[name].spec.upgrade,
                self._routes[name],
                self.core.landings[-1],
            )
            if route.installed > target.version or (
                upgrade and upgrade.target and route.target != target.version
            ):
                first = f"{self.core.describe(target)} needs {name} at the same version"
                return conflict_between(
                    first, f"the target of {name} is {route.target}", [self.core.name, name]
                )
        return None

    def catching_up(self) -> Iterator[tuple[str, Version, Landing]]:
        """The hops that take those released with the core to the version that it runs now."""
        for name in self._followers:
            assert self.core
            inputs, running = self._feeds[name], self.core.landings[0]
            route = route_of(replace(inputs, spec=aimed_at(inputs.spec, running.version.text)))
            for start, end in route.hops if route else []:
                yield name, start, Landing(end, running.needs)

    def moving_with(self, core: Version) -> list[str]:
        return [
            name
            for name in self._followers
            if self._routes[name].installed < core and core in stability_of(self._feeds[name].releases)
        ]

    def is_acknowledged(self, member: Member, requirement: Requirement) -> bool:
        """By its own feed, or by the core's as a provider that the core's target leaves behind."""
        ids = [(member.name, id_of(requirement))]
        if self.core and requirement.kind.is_on_core:
            target = self.core.landings[-1]
            final = with_core(ClusterState(), target.version, target.needs.contract)
            ids += [
                (self.core.name, finding_id(left_behind(component, requirement, final)[0].lower()))
                for component in self.components.get(member.name, [member.name])
            ]
        return not self._acknowledged.isdisjoint(ids)

    def without_acknowledged(self) -> tuple[Member | None, list[Member]]:
        """The core and the providers, less the requirements that are acknowledged."""

        def relaxed(member: Member) -> Member:
            landings = [
                _with(
                    each, [need for need in each.needs.requirements if not self.is_acknowledged(member, need)]
                )
                for each in member.landings
            ]
            return Member(member.name, landings)

        return self.core and relaxed(self.core), [*map(relaxed, self.providers)]


def _components(feed: PlanInputs) -> list[str]:
    """The names that a cluster's facts may have for what the feed is about."""
    component, preset = component_of(feed.spec), preset_of(feed.spec)
    together = preset_with(component or "")
    return together.components if together else [component or (preset.name if preset else feed.name)]


def _trailing(landing: Landing) -> Landing:
    major, minor = landing.version.series
    kind = RequirementKind.KUBERNETES_MAX
    others = [each for each in landing.needs.requirements if each.kind != kind]
    return _with(landing, [*others, Requirement(kind, f"{major}.{minor + 1}")])


def _with(landing: Landing, requirements: Sequence[Requirement]) -> Landing:
    return replace(landing, needs=replace(landing.needs, requirements=tuple(requirements)))
