"""The plan, as one pure function that the operator and the command line share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from releasefeed.api.installation import CORE_COMPONENT
from releasefeed.api.left_out import unchecked_left_out
from releasefeed.api.plan import Hop, Plan, Unchecked, UncheckedReason, Verdict
from releasefeed.api.planned import State
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.upgrade.bundled import bundled_in_hop
from releasefeed.upgrade.commands import add_instructions
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.findings.collect import findings_by_hop, follow_ups, planned_requirement
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.landings import needs_at
from releasefeed.upgrade.lifecycle import security_fixes, support_of
from releasefeed.upgrade.requirements import (
    component_of,
    core_version,
    is_released_with_core,
    shortfall,
    state_of,
)
from releasefeed.upgrade.route import Route, avoided_releases, needs_along, route_of, stability_of
from releasefeed.upgrade.unchecked import is_waived, uncompared_crds, unread
from releasefeed.upgrade.unmet import (
    Unmet,
    ahead_of_core,
    lagging,
    must_not_be_applied,
    several_hops,
    unmet_by_hop,
)

_LISTED_FIXES = 50


def make_plan(inputs: PlanInputs, *, at_once: bool = True) -> Plan:
    """`at_once` says that the target may be applied in one step, so that several hops must not pass."""
    route = route_of(inputs)
    if route is None:
        assert isinstance(inputs.installed, Unchecked)
        target = (inputs.spec.upgrade and inputs.spec.upgrade.target) or ""
        return Plan(target=target, verdict=Verdict.UNKNOWN, unchecked=[*inputs.unchecked, inputs.installed])
    plan = Plan(installed=route.installed.text, target=route.target.text, verdict=Verdict.UNKNOWN)
    if route.problem:
        # With a failing feed, "not a release" would only be a guess.
        is_guess = inputs.unchecked and not inputs.releases
        plan.unchecked = [*inputs.unchecked, *([] if is_guess else [route.problem])]
        return plan
    _Planner(inputs, route, plan).fill_in(at_once=at_once)
    return with_unchecked(plan, [])


def with_unchecked(plan: Plan, unchecked: Sequence[Unchecked]) -> Plan:
    """The plan with more that is unchecked, and with the verdicts that follow."""
    plan = plan.model_copy(update={"unchecked": [*unchecked, *plan.unchecked]})
    concerned = {hop_of(plan, each) for each in plan.unchecked}
    plan.hops = [
        hop.model_copy(update={"verdict": _allowing_for(hop.verdict, bool(concerned & {index, None}))})
        for index, hop in enumerate(plan.hops)
    ]
    plan.verdict = _allowing_for(plan.verdict, bool(plan.unchecked))
    return plan


def hop_of(plan: Plan, entry: Unchecked) -> int | None:
    """The index of the hop that it belongs to. None if it concerns them all."""
    release = parse_version(entry.release)
    if not (release and plan.hops and version_of(plan.hops[0].from_) < release):
        return None
    index = bisect_left(plan.hops, release, key=lambda hop: version_of(hop.version))
    return index if index < len(plan.hops) else None


def no_installed_version(message: str) -> Unchecked:
    return Unchecked(reason=UncheckedReason.INSTALLED_UNKNOWN, message=message)


NO_INSTALLED_VERSION = no_installed_version("there is no installed version; set spec.upgrade.installed")


def _allowing_for(verdict: Verdict | None, is_unchecked: bool) -> Verdict:
    return Verdict.worst([verdict or Verdict.UNKNOWN, *([Verdict.UNKNOWN] if is_unchecked else [])])


class _Planner:
    def __init__(self, inputs: PlanInputs, route: Route, plan: Plan) -> None:
        self._inputs, self._route, self._plan = inputs, route, plan
        self._acknowledged = Acknowledgements(inputs.spec)
        self._component = component_of(inputs.spec)
        self._known = stability_of(inputs.releases)
        self._avoided = avoided_releases(inputs.releases)
        needed = (release for release in inputs.releases if route.needs(release.semver))
        self._releases = sorted(needed, key=lambda release: release.semver)
        self._versions = [release.semver for release in self._releases]
        self._needs = needs_along(inputs, route)
        self._running = needs_at(self._needs, route.installed)
        self._listed: set[str] = set()

    def fill_in(self, *, at_once: bool) -> None:
        inputs, route, plan = self._inputs, self._route, self._plan
        # With nothing to upgrade, what is still to be said stands in a hop that goes nowhere.
        spans = route.hops or [(route.installed, route.installed)]
        plan.hops = [Hop(from_=start.text, version=end.text) for start, end in spans]
        plan.unchecked = self._unchecked_notes()
        for unmet in lagging(self._component, route, inputs.cluster_before(0)):
            self._require(plan.hops[0], unmet)
        if at_once and len(route.hops) > 1:
            self._require(plan.hops[-1], several_hops(route))
        for index, findings in enumerate(findings_by_hop(inputs, route, self._acknowledged)):
            self._fill_in_hop(index)
            plan.hops[index].findings += findings
        plan.hops[0].findings += follow_ups(inputs, route, self._acknowledged)
        plan.hops = [hop for hop in plan.hops if route.hops or hop.findings]
        plan.unchecked = [each for each in plan.unchecked if not is_waived(each, self._acknowledged)]
        passing = Verdict.CLEAR if route.hops else Verdict.UP_TO_DATE
        for hop in plan.hops:
            hop.open = sum(finding.state == State.OPEN for finding in hop.findings)
            hop.verdict = Verdict.ACTION_REQUIRED if hop.open else passing
        plan.open = sum(hop.open for hop in plan.hops)
        plan.verdict = Verdict.ACTION_REQUIRED if plan.open else passing
        plan.next = route.hops[0][1].text if route.hops else None
        self._describe_installed()
        if inputs.hop_ends is None:  # Other hops than the feed's own may have no use for one that it needs.
            plan.warnings += self._acknowledged.unused(route.installed, route.target)

    def _unchecked_notes(self) -> list[Unchecked]:
        inputs, route = self._inputs, self._route
        crossed = self._above(route.installed, route.target)
        for release in crossed:  # To waive a release that is crossed is no slip, even if it was read.
            self._acknowledged.of_release(release.semver)
        # A plan that is cut short is not concerned with what lies further on.
        is_cut_short = inputs.hop_ends is not None and any(
            is_stable and version > route.target for version, is_stable in self._known.items()
        )
        seeks_newest = not (is_cut_short or (inputs.spec.upgrade and inputs.spec.upgrade.target))
        given = [
            each
            for each in inputs.unchecked
            if not (is_cut_short and (parse_version(each.release) or route.target) > route.target)
        ]
        return [
            *given,
            *unchecked_left_out(inputs.left_out, route.installed, route.target, seeks_newest=seeks_newest),
            *unread(inputs.spec, route, crossed),
        ]

    def _fill_in_hop(self, index: int) -> None:
        inputs, hop, (start, end) = self._inputs, self._plan.hops[index], self._route.hops[index]
        crossed, cluster = self._above(start, end), inputs.cluster_before(index)
        is_core = is_released_with_core(self._component)
        if end in self._avoided:
            self._require(hop, must_not_be_applied(crossed[-1], self._avoided, self._known))
        for unmet in unmet_by_hop(crossed, self._needs, self._running, cluster, is_core=is_core):
            self._require(hop, unmet)
        if is_core and self._component != CORE_COMPONENT and not inputs.hop_clusters:
            for unmet in ahead_of_core(crossed[-1], cluster):
                self._require(hop, unmet)
        self._plan.unchecked += uncompared_crds(inputs, start, crossed[-1])
        first = bisect_left(self._versions, start.series, key=lambda version: version.series)
        from_its_series = self._releases[first : bisect_right(self._versions, end)]
        bundled = bundled_in_hop(inputs.spec, from_its_series, start, end)
        hop.bundled = bundled.moves
        self._plan.unchecked += bundled.unchecked
        core = end if self._component == CORE_COMPONENT else core_version(cluster)
        add_instructions(hop, inputs, max(end, core or end) if is_core else core)

    def _require(self, hop: Hop, unmet: Unmet) -> None:
        if unmet.finding.id not in self._listed:
            self._listed.add(unmet.finding.id)
            advisory = None if unmet.blocks else "not verified"
            finding = planned_requirement(unmet.finding, unmet.release, self._acknowledged, advisory)
            finding.affected = unmet.affected
            hop.findings.append(finding)

    def _describe_installed(self) -> None:
        inputs, installed, plan, running = self._inputs, self._route.installed, self._plan, self._running
        fixes = security_fixes(self._releases, self._route)
        plan.security_fixes, plan.security_fix_count = fixes[:_LISTED_FIXES], len(fixes)
        plan.support = support_of(inputs.spec, installed, self._known)
        if running.contract or running.built_against or self._component == CORE_COMPONENT:
            plan.running = running.of_provider(self._component or inputs.name, installed)
        if installed in self._avoided:
            plan.warnings.append(f"the installed {installed} was withdrawn, or its provider says to skip it")
        state = state_of(inputs.cluster)
        plan.warnings += [
            f"this cluster is outside what is supported now: the installed {installed} {requirement}"
            for requirement in running.requirements
            if shortfall(requirement, state) and not inputs.hop_clusters
        ]

    def _above(self, start: Version, end: Version) -> list[Release]:
        return self._releases[bisect_right(self._versions, start) : bisect_right(self._versions, end)]
