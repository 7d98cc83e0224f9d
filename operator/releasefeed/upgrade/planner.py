"""The plan, as one pure function that the operator and the command line share."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec, UpgradeSpec
from releasefeed.api.finding import Timing
from releasefeed.api.plan import Hop, Plan, Unchecked, UncheckedReason, Verdict
from releasefeed.api.planned import FindingType, State
from releasefeed.api.release import Release
from releasefeed.api.versions import Version, version_of
from releasefeed.upgrade.bundled import bundled_moves
from releasefeed.upgrade.findings.mentions import Mention, changes_in_notes, mentions_in
from releasefeed.upgrade.findings.states import StateRules
from releasefeed.upgrade.inputs import Examine, PlanInputs
from releasefeed.upgrade.requirements import requirements_of, restates_met_minimum
from releasefeed.upgrade.route import Route, route_of
from releasefeed.upgrade.route import stability_of as stability_of
from releasefeed.upgrade.unchecked import absent_first_releases, absent_patches, uncompared_crds, unread_notes


def make_plan(inputs: PlanInputs) -> Plan:
    spec, releases, installed, doubts = inputs.spec, inputs.releases, inputs.installed, inputs.unchecked
    if isinstance(installed, Unchecked):
        target = (spec.upgrade and spec.upgrade.target) or ""
        return with_unchecked(Plan(target=target, verdict=Verdict.UNKNOWN), [*doubts, installed])
    ordered = sorted(releases, key=lambda release: release.semver)
    route = route_of(inputs)
    assert route
    plan = Plan(installed=route.installed.text, target=route.target.text, verdict=Verdict.UNKNOWN)
    if route.problem:
        # With a failing feed, "not a release" would only be a guess.
        return with_unchecked(plan, doubts if doubts and not ordered else [*doubts, route.problem])
    planner = _Planner(spec, ordered, route, inputs.cluster)
    planner.add_requirements()
    planner.add_notes()
    planner.add_schema_changes(inputs.examine)
    planner.add_follow_ups()
    plan.hops, plan.warnings = planner.hops, planner.judge.unused(route.installed, route.target)
    plan.warnings += absent_patches(route, stability_of(ordered))
    for hop in plan.hops:
        hop.open = sum(finding.state == State.OPEN for finding in hop.findings)
    plan.open = sum(hop.open for hop in plan.hops)
    plan.verdict = (
        Verdict.ACTION_REQUIRED if plan.open else Verdict.CLEAR if route.hops else Verdict.UP_TO_DATE
    )
    return with_unchecked(plan, [*doubts, *planner.unchecked])


def with_unchecked(plan: Plan, doubts: Sequence[Unchecked]) -> Plan:
    """The plan with more that is unchecked, so that it cannot pass."""
    verdict = Verdict.UNKNOWN if doubts and plan.verdict.passes else plan.verdict
    return plan.model_copy(update={"verdict": verdict, "unchecked": [*doubts, *plan.unchecked]})


def no_installed_version(message: str) -> Unchecked:
    return Unchecked(reason=UncheckedReason.INSTALLED_UNKNOWN, message=message)


NO_INSTALLED_VERSION = no_installed_version("there is no installed version; set spec.upgrade.installed")


class _Planner:
    def __init__(self, spec: FeedSpec, releases: list[Release], route: Route, cluster: ClusterFacts) -> None:
        self._spec, self._route, self._cluster = spec, route, cluster
        self._known = stability_of(releases)
        self._releases = [release for release in releases if route.needs(release.semver)]
        self._versions = [release.semver for release in self._releases]
        self._ends = [end for _, end in route.hops]
        self.judge = StateRules(spec.upgrade or UpgradeSpec())
        self.unchecked: list[Unchecked] = []
        self.hops = [
            Hop(
                from_=start.text,
                version=end.text,
                bundled=bundled_moves(self._from_series_of(start, end), start, end),
            )
            for start, end in route.hops
        ]

    def add_requirements(self) -> None:
        running = self._releases[: bisect_right(self._versions, self._route.installed)]
        contract = running[-1].compatibility.contract if running else ""
        listed: set[str] = set()
        for hop, (start, end) in zip(self.hops, self._route.hops, strict=True):
            for need in requirements_of(self._spec, self._above(start, end), contract, self._cluster):
                if need.finding.id not in listed:
                    listed.add(need.finding.id)
                    mention = Mention(need.release, FindingType.REQUIREMENT, need.finding)
                    hop.findings.append(
                        self.judge.judge([mention], advisory=None if need.blocks else "not verified")
                    )

    def add_notes(self) -> None:
        route = self._route
        for mentions in changes_in_notes(self._releases, route.installed, route.target):
            is_met = all(
                restates_met_minimum(
                    each.finding, self._releases[bisect_left(self._versions, each.release)], self._cluster
                )
                for each in mentions
            )
            finding = self.judge.judge(mentions, advisory="this cluster meets it" if is_met else None)
            # A change belongs to the first hop that brings it, whichever mention is shown.
            self.hops[bisect_left(self._ends, mentions[0].release)].findings.append(finding)
        unread = list(absent_first_releases(route, self._known))
        for release in self._above(route.installed, route.target):
            if not self.judge.waiver(release.semver):
                unread.extend(unread_notes(release))
        unread.sort(key=lambda each: version_of(each.release))
        self.unchecked += [each for each in unread if not self.judge.waiver(version_of(each.release))]

    def add_schema_changes(self, examine: Examine | None) -> None:
        found: list[tuple[Hop, Mention, list[Version]]] = []
        groups: set[str] = set()
        for hop, (start, end) in zip(self.hops, self._route.hops, strict=True):
            releases = self._above(start, end)
            comparison = releases[-1].comparison_from(start)
            self.unchecked += uncompared_crds(self._spec, start, releases[-1], comparison)
            groups.update(comparison.groups if comparison else [])
            groups.update(group for release in releases for group in release.crds_groups or [])
            versions = [release.semver for release in releases]
            found += [(hop, mention, versions) for mention in _schema_mentions(releases, comparison)]
        findings = {mention.finding.id: mention.finding for _, mention, _ in found}
        affected = examine(list(findings.values()), sorted(groups)) if examine and findings else {}
        for hop, mention, versions in found:
            hit = affected.get(mention.finding.id)
            hop.findings.append(self.judge.judge([mention], affected=hit, also_in=versions))

    def add_follow_ups(self) -> None:
        """Steps for after an upgrade stay in sight once it is done."""
        installed = self._route.installed
        asked = {
            migration.id: Mention(release.semver, FindingType.MIGRATION, migration)
            for release in self._releases[: bisect_right(self._versions, installed)]
            for migration in release.migrations
            if migration.timing == Timing.AFTER
        }
        if asked and not self.hops:
            self.hops.append(Hop(from_=installed.text, version=installed.text))
        for mention in asked.values():
            why = f"asked for after the upgrade to {mention.release}"
            self.hops[0].findings.append(self.judge.judge([mention], advisory=why))

    def _above(self, start: Version, end: Version) -> list[Release]:
        return self._releases[bisect_right(self._versions, start) : bisect_right(self._versions, end)]

    def _from_series_of(self, start: Version, end: Version) -> list[Release]:
        first = bisect_left(self._versions, start.series, key=lambda version: version.series)
        return self._releases[first : bisect_right(self._versions, end)]


def _schema_mentions(releases: list[Release], comparison: Comparison | None) -> list[Mention]:
    """What differs between a hop's ends, each dated to the first release whose own CRDs show it."""
    first: dict[str, Mention] = {}
    for release in sorted(releases, key=lambda release: release.prerelease):
        for mention in mentions_in(release, release.semver):
            if not mention.finding.basis.from_notes:
                first.setdefault(mention.finding.id, mention)
    if comparison is None or comparison.state != CrdsState.COMPARED:
        return list(first.values())  # The best evidence there is, until the ends are compared.
    return [
        Mention(first.get(mention.finding.id, mention).release, mention.type, mention.finding)
        for mention in mentions_in(comparison, releases[-1].semver)
    ]
