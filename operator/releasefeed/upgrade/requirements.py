"""What a release needs of a cluster, as data, and the one function that holds it against a cluster's state.

`unmet` words the result for a feed's plan. `ordering` calls the same function on states that it simulates.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from releasefeed.api.compatibility import Compatibility
from releasefeed.api.facts import ClusterFacts, InstalledProvider
from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import CORE_COMPONENT, OPERATOR_KINDS, component_name
from releasefeed.api.presets import contracts_accepted_by, preset_of, preset_with
from releasefeed.api.release import Release
from releasefeed.api.versions import Series, Version, parse_version, upstream_version, version_of


class RequirementKind(StrEnum):
    """Each value says it in words. Finding ids are made from these, so they must never change."""

    KUBERNETES_MIN = "needs Kubernetes {} or later"
    KUBERNETES_MAX = "supports Kubernetes up to {}"
    WORKLOAD_MIN = "needs workload clusters on Kubernetes {} or later"
    WORKLOAD_MAX = "supports workload clusters up to Kubernetes {}"
    CONTRACT = "needs a Cluster API that accepts contract {}"
    CORE_API = "needs a Cluster API that serves {}"

    @property
    def is_on_core(self) -> bool:
        return self in (RequirementKind.CONTRACT, RequirementKind.CORE_API)

    @property
    def is_on_workloads(self) -> bool:
        return self in (RequirementKind.WORKLOAD_MIN, RequirementKind.WORKLOAD_MAX)

    @property
    def is_minimum(self) -> bool:
        return self in (RequirementKind.KUBERNETES_MIN, RequirementKind.WORKLOAD_MIN)


# The two ends of each range of Kubernetes versions.
RANGES = [
    (RequirementKind.KUBERNETES_MIN, RequirementKind.KUBERNETES_MAX),
    (RequirementKind.WORKLOAD_MIN, RequirementKind.WORKLOAD_MAX),
]


@dataclass(frozen=True, slots=True)
class Requirement:
    kind: RequirementKind
    value: str
    alternatives: tuple[str, ...] = ()  # that will do as well

    def __str__(self) -> str:
        return self.kind.format(" or ".join([self.value, *self.alternatives]))

    @property
    def version(self) -> Version:
        return version_of(self.value)


@dataclass(frozen=True, slots=True)
class ClusterState:
    """None stands for what is not known."""

    kubernetes: Version | None = None
    workloads: tuple[Version, ...] | None = None  # their Kubernetes minors, in order
    contracts: tuple[str, ...] | None = None
    served: tuple[str, ...] | None = None


def shortfall(requirement: Requirement, state: ClusterState) -> int | None:
    """0 if it is met, and None if that is not known. For a range, by how many minors it is missed."""
    kind = requirement.kind
    if kind.is_on_core:
        offered = state.contracts if kind == RequirementKind.CONTRACT else state.served
        wanted = {requirement.value, *requirement.alternatives}
        return None if offered is None else int(wanted.isdisjoint(offered))
    running = state.workloads if kind.is_on_workloads else state.kubernetes and (state.kubernetes,)
    if not running:
        return None if running is None else 0
    bound = requirement.version
    if kind.is_minimum:
        return max(1, bound.series[1] - running[0].series[1]) if running[0] < bound else 0
    return max(1, running[-1].series[1] - bound.series[1]) if running[-1].series > bound.series else 0


def state_of(facts: ClusterFacts) -> ClusterState:
    core = core_version(facts)
    contracts = facts.core_contracts or (core and contracts_accepted_by(core))
    served = facts.served_versions or contracts
    minors = sorted(version_of(each.kubernetes) for each in facts.workloads or [])
    return ClusterState(
        facts.kubernetes_version,
        None if facts.workloads is None else tuple(minors),
        tuple(contracts) if contracts else None,
        tuple(served) if served else None,
    )


def with_core(state: ClusterState, core: Version, contract: str) -> ClusterState:
    """The state once this release of Cluster API runs, which declares `contract` for itself."""
    known = tuple(contracts_accepted_by(core))
    contracts = known if not contract or contract in known else (contract,)
    return replace(state, contracts=contracts or None, served=tuple(dict.fromkeys(contracts + known)) or None)


def core_version(facts: ClusterFacts) -> Version | None:
    known = [each.version for each in facts.providers or [] if each.name == CORE_COMPONENT]
    known += [each.version for each in facts.installations if each.component == CORE_COMPONENT]
    version = parse_version(next(filter(None, known), ""))
    return version and upstream_version(version)


@dataclass(frozen=True)
class Needs:
    """All that one release needs, with what it leaves unsaid taken from the releases that it builds on."""

    requirements: tuple[Requirement, ...] = ()
    contract: str = ""
    built_against: Version | None = None

    @cached_property
    def by_kind(self) -> dict[RequirementKind, Requirement]:
        return {each.kind: each for each in self.requirements}

    def of_provider(self, name: str, version: Version) -> InstalledProvider:
        built = self.built_against and self.built_against.text
        return InstalledProvider(
            name=name, version=version.text, contract=self.contract or None, built_against=built
        )

    def overlaps(self, other: "Needs") -> bool:
        """Whether one cluster can be inside the Kubernetes ranges of both."""
        return not any(
            low in one and high in another and one[low].version.series > another[high].version.series
            for one, another in ((self.by_kind, other.by_kind), (other.by_kind, self.by_kind))
            for low, high in RANGES
        )


def needs_by_version(spec: FeedSpec, releases: Iterable[Release]) -> dict[Version, Needs]:
    """A minimum holds until it is raised. A maximum holds only for the patches of its series."""
    preset = preset_of(spec)
    runs_on_core = not (is_released_with_core(component_of(spec)) or (preset and preset.installs_core))
    found: dict[Version, Needs] = {}
    bounds: dict[RequirementKind, Requirement] = {}
    series: Series | None = None
    built = built_in_trunk = None
    for release in sorted(releases, key=lambda release: release.semver):
        version, stated = release.semver, release.compatibility
        if version.series != series:
            series, built = version.series, built_in_trunk
            bounds = {kind: each for kind, each in bounds.items() if kind.is_minimum}
        if preset and preset.follows_kubernetes:
            stated = Compatibility(kubernetes=minor_of(version), kubernetes_max=minor_of(version))
        _take_bounds(bounds, stated)
        built = parse_version(stated.built_against or "") or built
        built_in_trunk = built_in_trunk if version.is_patch else built
        on_core = core_requirements([stated.contract], built) if runs_on_core else ()
        ranges = (bounds[kind] for kind in RequirementKind if kind in bounds)
        found[version] = Needs((*ranges, *on_core), stated.contract, built if runs_on_core else None)
    return found


def _take_bounds(bounds: dict[RequirementKind, Requirement], stated: Compatibility) -> None:
    texts = [(stated.kubernetes, stated.kubernetes_max), (stated.workload_min, stated.workload_max)]
    for (low, high), pair in zip(RANGES, texts, strict=True):
        minimum, maximum = (parse_version((text or "").lstrip(">= v")) for text in pair)
        # A whole range is exact. A minimum alone may be said of one version that was dropped.
        if minimum and (maximum or low not in bounds or minimum > bounds[low].version):
            bounds[low] = Requirement(low, minimum.text)
        if maximum:
            bounds[high] = Requirement(high, maximum.text)


def core_requirements(contracts: Iterable[str], built_against: Version | None) -> tuple[Requirement, ...]:
    """A provider watches the newest API version of the Cluster API that it was built against."""
    named = [each for each in contracts if each]
    watched = contracts_accepted_by(built_against)[:1] if built_against else []
    return tuple(
        Requirement(kind, names[0], tuple(names[1:]))
        for kind, names in ((RequirementKind.CONTRACT, named), (RequirementKind.CORE_API, watched))
        if names
    )


def installed_providers(facts: ClusterFacts) -> dict[str, tuple[Requirement, ...]]:
    """What each provider beside the core needs of it. Its CRDs' labels may lag, so they come last."""
    labelled = facts.provider_contracts or {}
    found = {name: core_requirements(contracts, None) for name, contracts in labelled.items()}
    for each in facts.providers or []:
        contracts = [each.contract] if each.contract else labelled.get(each.name, [])
        found[each.name] = core_requirements(contracts, parse_version(each.built_against or ""))
    return {name: found[name] for name in sorted(found) if not is_released_with_core(name)}


def component_of(spec: FeedSpec) -> str | None:
    """clusterctl's name for the feed's provider, where its preset or its record tells it."""
    record = spec.upgrade and spec.upgrade.installed and spec.upgrade.installed.from_
    if record and not spec.provider:
        if record.kind in OPERATOR_KINDS.values():
            return (
                CORE_COMPONENT if record.kind == "CoreProvider" else component_name(record.kind, record.name)
            )
        if record.kind == "Provider" or record.name == CORE_COMPONENT:
            return record.name
    preset = preset_of(spec)
    return preset.components[0] if preset and preset.components else None


def is_released_with_core(component: str | None) -> bool:
    preset = preset_with(component or "")
    return bool(preset and preset.core)


def minor_of(version: Version) -> str:
    return "{}.{}".format(*version.series)
