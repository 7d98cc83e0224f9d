"""The findings of each hop of a route, in their states. This is all that the planner calls."""

from bisect import bisect_left
from collections.abc import Collection, Sequence

from releasefeed.api.affected import Affected
from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.feed import UpgradeSpec
from releasefeed.api.finding import Finding, Migration, Timing
from releasefeed.api.planned import FindingType, FullFinding, State
from releasefeed.api.release import Release
from releasefeed.api.versions import Version
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.findings.mentions import Mention, changes_in_notes, mentions_in
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.requirements import restates_met_minimum
from releasefeed.upgrade.route import Route


def findings_by_hop(
    inputs: PlanInputs, route: Route, acknowledged: Acknowledgements
) -> list[list[FullFinding]]:
    """What the notes, the CRDs and the components bring: one list for each of `route.hops`."""
    releases = _needed(inputs, route)
    by_version = {release.semver: release for release in releases}
    ends = [end for _, end in route.hops]
    hops: list[list[FullFinding]] = [[] for _ in ends]
    for mentions in changes_in_notes(releases, route.installed, route.target):
        is_met = all(restates_met_minimum(m.finding, by_version[m.release], inputs.cluster) for m in mentions)
        finding = _judge(inputs, mentions, acknowledged, "this cluster meets it" if is_met else None)
        hops[bisect_left(ends, mentions[0].release)].append(finding)
    found: list[tuple[list[FullFinding], Mention, list[Version]]] = []
    groups: set[str] = set()
    for hop, (start, end) in zip(hops, route.hops, strict=True):
        crossed = [release for release in releases if start < release.semver <= end]
        comparison = crossed[-1].comparison_from(start)
        groups.update(comparison.groups if comparison else [])
        groups.update(group for release in crossed for group in release.crds_groups or [])
        versions = [release.semver for release in crossed]
        found += [(hop, mention, versions) for mention in _schema_mentions(crossed, comparison)]
    findings = {mention.finding.id: mention.finding for _, mention, _ in found}
    affected = inputs.examine(list(findings.values()), sorted(groups)) if inputs.examine and findings else {}
    for hop, mention, versions in found:
        hop.append(_judge(inputs, [mention], acknowledged, None, affected.get(mention.finding.id), versions))
    return hops


def follow_ups(inputs: PlanInputs, route: Route, acknowledged: Acknowledgements) -> list[FullFinding]:
    """Steps for after an upgrade stay in sight once it is done. None of them is open."""
    asked = {
        migration.id: Mention(release.semver, FindingType.MIGRATION, migration)
        for release in _needed(inputs, route)
        for migration in release.migrations
        if release.semver <= route.installed and migration.timing == Timing.AFTER
    }
    return [
        _judge(inputs, [mention], acknowledged, f"asked for after the upgrade to {mention.release}")
        for mention in asked.values()
    ]


def planned_requirement(
    finding: Finding, release: Version, acknowledged: Acknowledgements, advisory: str | None = None
) -> FullFinding:
    """Open whatever failOn says, unless it is acknowledged, or `advisory` says why it does not block."""
    state, why = (State.ADVISORY, advisory) if advisory else (State.OPEN, None)
    if acknowledgement := acknowledged.of_id(finding.id, [release]):
        state, why = State.ACKNOWLEDGED, acknowledgement.reason or None
    return FullFinding(
        **vars(finding), release=release.text, type=FindingType.REQUIREMENT, state=state, why=why
    )


def _needed(inputs: PlanInputs, route: Route) -> list[Release]:
    return sorted(
        (each for each in inputs.releases if route.needs(each.semver)), key=lambda each: each.semver
    )


def _judge(
    inputs: PlanInputs,
    mentions: Sequence[Mention],
    acknowledged: Acknowledgements,
    advisory: str | None,
    affected: Affected | None = None,
    also_in: Collection[Version] = (),
) -> FullFinding:
    matches = [acknowledged.of_id(each.finding.id, [each.release, *also_in]) for each in mentions]

    def state_of(mention: Mention) -> tuple[State, str | None]:
        finding = mention.finding
        if acknowledgement := next(filter(None, matches), None):
            return State.ACKNOWLEDGED, acknowledgement.reason or None
        if affected and affected.proved_none and not (finding.truncated or finding.informational):
            return State.NOT_AFFECTED, "no object is hit"
        if why := advisory or mention.why_harmless:
            return State.ADVISORY, why
        if finding.basis not in (inputs.spec.upgrade or UpgradeSpec()).fail_on:
            return State.ADVISORY, f"{finding.basis} is not in failOn"
        return State.OPEN, None

    shown = min(
        mentions, key=lambda each: (list(State).index(state_of(each)[0]), bool(each.release.prerelease))
    )
    state, why = state_of(shown)
    steps = next((each.finding for each in mentions if isinstance(each.finding, Migration)), None)
    return FullFinding(
        **(vars(steps or shown.finding) | vars(shown.finding)),
        release=shown.release.text,
        type=shown.type,
        state=state,
        why=why,
        affected=affected,
    )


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
