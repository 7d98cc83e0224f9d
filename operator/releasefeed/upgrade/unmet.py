"""The requirements of a feed's plan that are not known to be met, in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from releasefeed.api.affected import Affected
from releasefeed.api.facts import ClusterFacts, Workloads
from releasefeed.api.finding import Finding
from releasefeed.api.ids import finding_id
from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.presets import newest_core_api
from releasefeed.api.release import Avoid, Release
from releasefeed.api.text import counted
from releasefeed.api.versions import Version, parse_version, upstream_version, version_of
from releasefeed.upgrade.requirements import (
    ClusterState,
    Needs,
    Requirement,
    RequirementKind,
    core_version,
    installed_providers,
    is_released_with_core,
    shortfall,
    state_of,
    with_core,
)
from releasefeed.upgrade.route import Route, Stability

_NAMED_CLUSTERS = 100


@dataclass(frozen=True)
class Unmet:
    release: Version
    finding: Finding
    blocks: bool = True  # False where nothing was looked at that could tell
    affected: Affected | None = None


def id_of(requirement: Requirement) -> str:
    return finding_id(str(requirement).lower())


def unmet_by_hop(
    hop: Sequence[Release],
    needs: Mapping[Version, Needs],
    running: Needs,
    facts: ClusterFacts,
    *,
    is_core: bool,
) -> Iterator[Unmet]:
    """`hop` is in order, and ends with the release that gets applied. `running` is of the installed one."""
    end, state = hop[-1], state_of(facts)
    wanted = needs[end.semver]
    for requirement in wanted.requirements:
        if requirement.kind == RequirementKind.CORE_API and _says_no_more(requirement, wanted, state):
            continue
        first = next(each for each in hop if requirement in needs[each.semver].requirements)
        release = first if requirement.kind.is_minimum else end
        title = str(requirement)[0].upper() + str(requirement)[1:]
        is_new = _asks_more(requirement, running.by_kind.get(requirement.kind))
        missed = shortfall(requirement, state)
        if missed:
            affected = _workloads_outside(requirement, facts)
            cause = f"It was built against Cluster API {wanted.built_against}. "
            cause = cause if requirement.kind == RequirementKind.CORE_API else ""
            detail = f"{cause}{_as_it_is(requirement, state, facts)} {_remedy(requirement, running, state)}"
            yield _unmet(release, title, detail.rstrip(), affected=affected)
        elif requirement.kind.is_on_core and missed is None:
            yield from _unverified(release, title, is_new, facts)
        elif requirement.kind.is_on_workloads and is_new and facts.workloads_unseen:
            yield _unmet(release, title, f"{facts.workloads_unseen}, so check their versions.")
        elif missed is None and is_new:
            what = "workload cluster" if requirement.kind.is_on_workloads else "cluster"
            yield _unmet(release, title, f"No {what} was looked at, so check its version.", blocks=False)
    if not wanted.contract and (running.contract or end.compatibility.contract_unknown):
        yield _unknown_contract(end, facts)
    if is_core:
        yield from _providers_left_behind(end, running, facts)
    elif wanted.contract and not wanted.built_against and facts.served_versions:
        yield from _unknown_core(end, facts.served_versions)


def _says_no_more(api: Requirement, needs: Needs, state: ClusterState) -> bool:
    contract = needs.by_kind.get(RequirementKind.CONTRACT)
    return bool(
        contract and contract.value == api.value and shortfall(contract, state) == shortfall(api, state)
    )


def _asks_more(requirement: Requirement, before: Requirement | None) -> bool:
    if requirement.kind.is_on_core or requirement.kind.is_minimum:
        return requirement != before
    return before is not None and requirement.version < before.version


def _as_it_is(requirement: Requirement, state: ClusterState, facts: ClusterFacts) -> str:
    kind = requirement.kind
    if kind == RequirementKind.CONTRACT:
        return f"Cluster API in this cluster accepts {' and '.join(state.contracts or ())}."
    if kind == RequirementKind.CORE_API:
        return f"Cluster API in this cluster serves {' and '.join(state.served or ())}."
    if not kind.is_on_workloads:
        return f"This cluster runs {facts.kubernetes}."
    counts = [
        f"{counted(each.count, 'workload cluster')} on {each.kubernetes}"
        for each in _outside(requirement, facts)
    ]
    return f"This leaves out {' and '.join(counts)}."


def _remedy(requirement: Requirement, running: Needs, state: ClusterState) -> str:
    kind = requirement.kind
    them = "them" if kind.is_on_workloads else "it"
    if kind == RequirementKind.CONTRACT:
        return ""
    if kind.is_minimum or kind.is_on_core:
        return f"Upgrade {them} first."
    if (installed := running.by_kind.get(kind)) and shortfall(installed, state):
        # The step limit may leave no other way out.
        return (
            f"The installed release does not support {them} either. "
            "Acknowledge this to pass through on the way to one that does."
        )
    return f"Take a release that supports {them}."


def _outside(requirement: Requirement, facts: ClusterFacts) -> list[Workloads]:
    return [
        each
        for each in facts.workloads or []
        if shortfall(requirement, ClusterState(workloads=(version_of(each.kubernetes),)))
    ]


def _workloads_outside(requirement: Requirement, facts: ClusterFacts) -> Affected | None:
    if not (outside := _outside(requirement, facts)):
        return None
    together = Workloads.joined(outside, requirement.value)
    named = together.objects[:_NAMED_CLUSTERS]
    return Affected(count=together.count, objects=named, unproved=facts.workloads_unseen)


def _providers_left_behind(core: Release, running: Needs, facts: ClusterFacts) -> Iterator[Unmet]:
    """The other direction: the providers that run must still work with the new Cluster API."""
    after = with_core(ClusterState(), core.semver, core.compatibility.contract)
    if after.contracts is None:
        return
    title = f"Needs every provider on contract {' or '.join(after.contracts)}"
    drops_one = bool(running.contract and running.contract not in after.contracts)
    drops_one = drops_one or not set(state_of(facts).contracts or ()) <= set(after.contracts)
    if facts.provider_contracts is None and core.compatibility.contract:
        yield from _unverified(core, title, drops_one or not running.contract, facts)
    for provider, requirements in installed_providers(facts).items():
        if missed := next((each for each in requirements if shortfall(each, after)), None):
            yield _unmet(core, *left_behind(provider, missed, after))
        elif drops_one and not requirements:
            detail = f"No feed reads its metadata.yaml, and its CRDs name none. Add a feed for {provider}."
            yield _unmet(core, f"{title}, and that of {provider} is not known", detail)


def left_behind(provider: str, requirement: Requirement, core: ClusterState) -> tuple[str, str]:
    """A title and a description, for a provider's requirement that a new Cluster API does not meet."""
    names = " and ".join([requirement.value, *requirement.alternatives])
    if requirement.kind == RequirementKind.CONTRACT:
        title = f"Needs every provider on contract {' or '.join(core.contracts or ())}, and {provider} is not"
        return title, f"{provider} implements {names}. Upgrade it too."
    return f"No longer serves {names}, which {provider} uses", f"Upgrade {provider} first."


def _unknown_contract(release: Release, facts: ClusterFacts) -> Unmet:
    """It blocks wherever a known contract could have."""
    cause = release.compatibility.contract_unknown or "It has no metadata.yaml, as earlier releases do"
    title = f"The Cluster API contract of {release.version} is not known"
    could_block = state_of(facts).contracts or facts.provider_contracts or facts.unreadable
    return _unmet(release, title, f"{cause}. Check the contract yourself.", blocks=bool(could_block))


def _unknown_core(release: Release, served: list[str]) -> Iterator[Unmet]:
    if (newest := newest_core_api()) not in served:
        title = f"The Cluster API that {release.version} was built against is not known"
        detail = f"Its notes and its go.mod do not tell. Check that it does not need {newest}."
        yield _unmet(release, title, detail, blocks=False)


def _unverified(release: Release, title: str, is_new: bool, facts: ClusterFacts) -> Iterator[Unmet]:
    if is_new or facts.unreadable:
        detail = facts.unreadable or "No Cluster API installation was looked at, so check its contract."
        yield _unmet(release, title, detail, blocks=facts.unreadable is not None)


def lagging(component: str | None, route: Route, facts: ClusterFacts) -> Iterator[Unmet]:
    """Those released with Cluster API must run its version. clusterctl moves only the ones that are named."""
    core = core_version(facts) or (route.installed if component == CORE_COMPONENT else None)
    if not (component and core and is_released_with_core(component)):
        return
    versions = {} if route.hops else {component: route.installed}
    if component == CORE_COMPONENT:
        versions = {
            each.component: upstream_version(version)
            for each in facts.installations
            if is_released_with_core(each.component) and (version := parse_version(each.version or ""))
        }
    for name, version in sorted(versions.items()):
        if version < core:
            title = f"{name} {version} lags behind Cluster API {core}"
            detail = (
                "They are released together, and must run one version. Let it catch up first: "
                f"`releasefeed plan --provider {name} --to {core}` gives the hops and commands."
            )
            yield Unmet(route.installed, _finding(title, detail))


def ahead_of_core(release: Release, facts: ClusterFacts) -> Iterator[Unmet]:
    """For one that is released with Cluster API, in a plan that does not move Cluster API."""
    if (core := core_version(facts)) and core.series < release.semver.series:
        title = f"Needs Cluster API {release.version}, which it is released with"
        yield _unmet(release, title, f"This cluster runs {core}. Upgrade them together.")


def must_not_be_applied(release: Release, avoided: Mapping[Version, Avoid], known: Stability) -> Unmet:
    avoid, version = avoided[release.semver], release.semver
    good = sorted(each for each in known if known[each] and each not in avoided)
    named = parse_version(avoid.instead or "")
    patches = [each for each in good if each.series == version.series and each > version]
    choices = [
        *([named] if named and named not in avoided else []),
        *reversed(patches),
        *(each for each in good if each > version),
        *reversed(good),
    ]
    title = f"{release.version} must not be applied"
    finding = _finding(title, avoid.text, release.url)
    finding.title += f"; take {choices[0]}" if choices else ""
    return Unmet(version, finding)


def several_hops(route: Route) -> Unmet:
    """Flux and Argo CD apply the target in one step, so a gate must not pass it."""
    ends = [end.text for _, end in route.hops]
    way = ", ".join(ends if len(ends) <= 20 else [*ends[:19], "...", ends[-1]])
    detail = (
        f"{route.target} is {len(ends)} hops from {route.installed}: {way}. "
        f"Make {ends[0]} the target, or acknowledge this if you apply each hop by hand."
    )
    # One acknowledgement lasts for the whole way to this target.
    id_ = finding_id(f"several hops to {route.target.sort_key}")
    return Unmet(route.target, Finding(id=id_, title=f"Apply {ends[0]} first", description=detail))


def _unmet(
    release: Release, title: str, detail: str, *, blocks: bool = True, affected: Affected | None = None
) -> Unmet:
    return Unmet(release.semver, _finding(title, detail, release.url), blocks, affected)


def _finding(title: str, detail: str, url: str = "") -> Finding:
    return Finding(id=finding_id(title.lower()), title=title, description=detail, url=url)
