"""The findings of each hop of a route, in their states. This is all that the planner calls.

docs/relevance.md gives the steps: merge, resolve, look up, rule out.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding, Timing
from releasefeed.api.planned import FindingType, FullFinding, Ground, State
from releasefeed.api.presets import Preset, all_presets, preset_named, preset_of
from releasefeed.api.release import Release
from releasefeed.api.versions import Version
from releasefeed.upgrade.bundled import bundled_in_hop
from releasefeed.upgrade.findings.acknowledgements import Acknowledgements
from releasefeed.upgrade.findings.evidence import HopEvidence
from releasefeed.upgrade.findings.hop import HopFindings
from releasefeed.upgrade.findings.mentions import Mention
from releasefeed.upgrade.findings.merge import ToldChange, changes_in_notes
from releasefeed.upgrade.findings.policy import Judged, Policy
from releasefeed.upgrade.findings.states import NoteRules, Ruling, advisory
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.route import Route


def findings_by_hop(
    inputs: PlanInputs, route: Route, acknowledged: Acknowledgements
) -> list[list[FullFinding]]:
    """What the notes, the CRDs and the components bring: one list for each of `route.hops`."""
    releases = _needed(inputs, route)
    versions = [release.semver for release in releases]
    hops = []
    for start, end in route.hops:
        crossed = releases[bisect_right(versions, start) : bisect_right(versions, end)]
        hops.append(HopEvidence(start, end, crossed, crossed[-1].comparison_from(start)))
    if not hops:
        return []
    preset = preset_of(inputs.spec) or _preset_by_image(hops[0])
    findings = _findings(inputs, releases, hops, preset, Policy(inputs.spec, acknowledged))
    for found, (start, end) in zip(findings, route.hops, strict=True):
        policy = Policy(inputs.spec, acknowledged, host=end)
        for bundled in bundled_in_hop(inputs.spec, inputs.releases, start, end).upgrades:
            own = sorted(bundled.releases, key=lambda each: each.semver)
            hop = HopEvidence(bundled.start, bundled.end, own, bundled.comparison)
            found += _findings(inputs, own, [hop], preset_named(bundled.name), policy)[0]
    return findings


def follow_ups(inputs: PlanInputs, route: Route, acknowledged: Acknowledgements) -> list[FullFinding]:
    """Steps for after an upgrade stay in sight once it is done. None of them is open."""
    asked = {
        migration.id: Mention(release.semver, FindingType.MIGRATION, migration)
        for release in _needed(inputs, route)
        for migration in release.migrations
        if release.semver <= route.installed
        and migration.timing == Timing.AFTER
        and migration.change != ManifestChange.VERSION_ADDED
    }
    policy = Policy(inputs.spec, acknowledged)
    return [
        policy.planned(
            [Judged(each, advisory(Ground.FOLLOW_UP, f"asked for after the upgrade to {each.release}"))]
        )
        for each in asked.values()
    ]


def planned_requirement(
    finding: Finding, release: Version, acknowledged: Acknowledgements, advisory: str | None = None
) -> FullFinding:
    """Open whatever failOn says, unless it is acknowledged, or `advisory` says why it does not block."""
    ruling = Ruling(State.ADVISORY, Ground.NOT_VERIFIED, advisory) if advisory else Ruling(State.OPEN)
    if acknowledgement := acknowledged.of_id(finding.id, [release]):
        ruling = Ruling(State.ACKNOWLEDGED, why=acknowledgement.reason or None)
    return FullFinding(
        **vars(finding), **ruling._asdict(), release=release.text, type=FindingType.REQUIREMENT
    )


def _findings(
    inputs: PlanInputs,
    releases: Sequence[Release],
    hops: Sequence[HopEvidence],
    preset: Preset | None,
    policy: Policy,
) -> list[list[FullFinding]]:
    """For one provider. The cluster is examined once, for all its hops."""
    ends = [hop.end for hop in hops]
    changes: list[list[ToldChange]] = [[] for _ in hops]
    for change in changes_in_notes(releases, hops[0].start, ends):
        # A change belongs to the first hop that brings it.
        changes[bisect_left(ends, change.coming[0].release)].append(change)
    names = {name: resolved for hop in reversed(hops) for name, resolved in hop.names.items()}
    kubernetes = inputs.cluster.kubernetes_version
    found = [
        HopFindings(hop, told, names | hop.names, NoteRules(hop, preset, kubernetes))
        for hop, told in zip(hops, changes, strict=True)
    ]
    asked = {finding.id: finding for each in found for finding in each.to_look_up()}
    affected: Mapping[str, Affected] = {}
    if inputs.examine and asked:
        affected = inputs.examine(list(asked.values()), _stock(hops))
    return [each.planned(affected, policy, preset) for each in found]


def _needed(inputs: PlanInputs, route: Route) -> list[Release]:
    return sorted(
        (each for each in inputs.releases if route.needs(each.semver)), key=lambda each: each.semver
    )


def _preset_by_image(hop: HopEvidence) -> Preset | None:
    """A feed need not name its provider: the install manifest shows it."""
    images = {container.image for container in hop.containers}
    return next((preset for preset in all_presets() if preset.image in images), None)


def _stock(hops: Sequence[HopEvidence]) -> Stock:
    kinds = {kind.partition(".") for hop in hops for kind in hop.kinds}
    groups = sorted({group for hop in hops for group in hop.groups})
    own = sorted((group, kind) for kind, _, group in kinds)
    return Stock(groups, hops[0].containers, own, later=[hop.end for hop in hops])
