"""Keeping objects under the size limit. Counts stay true, and a cut finding is always marked."""

from collections.abc import Sequence

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.changes import ManifestChange
from releasefeed.api.comparison import Comparison
from releasefeed.api.finding import Finding, Findings, Migration
from releasefeed.api.limits import OBJECT_BYTES
from releasefeed.api.model import Model
from releasefeed.api.plan import Plan
from releasefeed.api.planned import State
from releasefeed.api.release import NotesState, Release
from releasefeed.api.sizes import fits, stored_size, that_fit
from releasefeed.api.subjects import SubjectType
from releasefeed.api.text import shorten

# What is left of the limit after metadata, managedFields and the marks that cutting adds.
_RELEASE_BYTES = OBJECT_BYTES - 8 * 1024
_HOP_BYTES = _RELEASE_BYTES // 2
_BUNDLED_BYTES = _RELEASE_BYTES // 3
_LISTED_UNCHECKED = 200
_LISTED_HOPS = 500
_KEPT_FIRST = [State.OPEN, State.NOT_AFFECTED, State.ACKNOWLEDGED, State.ADVISORY]


def fit_release(release: Release) -> Release:
    """Cuts the other changes first, and breaking changes last."""
    if fits(release, _RELEASE_BYTES):
        return release
    release = release.model_copy(deep=True)
    if release.hop:
        _fit_comparison(release.hop, _HOP_BYTES)
    for bundled in release.bundled or ():
        _fit_bundled(bundled, _BUNDLED_BYTES // len(release.bundled or ()))
    for name in ("changes", "dependencies"):
        _cut(release, name, _RELEASE_BYTES)
    own = release.own_comparison
    _shed(own, stored_size(release) - _RELEASE_BYTES)
    release.set_own_comparison(own)
    if release.hop:
        _shed(release.hop, stored_size(release) - _RELEASE_BYTES)
    if _fit_findings(release, _RELEASE_BYTES, ("security",)):
        release.notes = NotesState.TRUNCATED
        release.crds_truncated = release.own_comparison != own or own.truncated
    return release


def fit_plan(plan: Plan, room: int) -> Plan:
    """The plan for a feed's status: findings without their evidence, the open ones kept first."""
    brief = Plan.model_validate(plan.to_json())
    for finding in (finding for hop in brief.hops for finding in hop.findings):
        finding.title = shorten(finding.title, 200)
    if fits(brief, room):
        return brief
    for hop in brief.hops:
        hop.commands, hop.preparations, hop.verification = [], [], []
    if fits(brief, room):
        return brief
    entries = _entry_count(brief)
    brief.unchecked, brief.hops = brief.unchecked[:_LISTED_UNCHECKED], brief.hops[:_LISTED_HOPS]
    brief.warnings = brief.warnings[:20]
    findings = [hop.findings for hop in brief.hops]
    for hop in brief.hops:
        hop.findings = []
    ranked = sorted(
        (each for listed in findings for each in listed), key=lambda each: _KEPT_FIRST.index(each.state)
    )
    kept = {id(each) for each in that_fit(ranked, room - stored_size(brief) - 32)}
    for hop, listed in zip(brief.hops, findings, strict=True):
        hop.findings = [each for each in listed if id(each) in kept]
    brief.omitted = entries - _entry_count(brief)
    return brief


def _entry_count(plan: Plan) -> int:
    return len(plan.unchecked) + len(plan.warnings) + sum(1 + len(hop.findings) for hop in plan.hops)


def _fit_comparison(comparison: Comparison, limit: int) -> None:
    _shed(comparison, stored_size(comparison) - limit)
    if _fit_findings(comparison, limit, ()):
        comparison.truncated = True


def _shed(comparison: Comparison, excess: int) -> None:
    """Gives up what only helps to rule findings out, or to follow a move. No break is lost with it."""
    limit = stored_size(comparison) - excess
    for move in comparison.migrations:
        if move.change is ManifestChange.VERSION_ADDED and stored_size(comparison) > limit:
            move.truncated = True
            versions = [each for each in move.subjects if each.type is SubjectType.API_VERSION]
            room = stored_size(move.subjects) - (stored_size(comparison) - limit)
            move.subjects = that_fit(move.subjects, max(room, stored_size(versions)))
    for name in ("names", "kinds", "containers"):
        if stored_size(comparison) > limit:
            setattr(comparison, name, None)


def _fit_bundled(bundled: BundledChanges, limit: int) -> None:
    if bundled.comparison and stored_size(bundled) > limit:
        notes = stored_size(bundled) - stored_size(bundled.comparison)
        _fit_comparison(bundled.comparison, max(limit - notes, limit // 2))
    if stored_size(bundled) > limit:
        too_many = f"its findings are too many to store; use `releasefeed plan --provider {bundled.name}`"
        bundled.unread = [too_many, *that_fit(bundled.unread, limit // 8)]
        _cut(bundled, "releases", limit)


def _fit_findings(holder: Findings, limit: int, cut_first: Sequence[str]) -> bool:
    """True if anything was cut."""
    if fits(holder, limit):
        return False
    for name in (*cut_first, "deprecations", "migrations", "breaking_changes"):
        if stored_size(holder) > limit:
            setattr(holder, name, [_abridged(finding) for finding in getattr(holder, name)])
            _cut(holder, name, limit)
    return True


def _abridged(finding: Finding) -> Finding:
    """Many findings cut short say more than a few whole ones."""
    if fits(finding, 2048):
        return finding
    shorter: dict[str, object] = {
        "truncated": True,
        "description": shorten(finding.description, 500),
        "impact": shorten(finding.impact, 200),
        "constraint": shorten(finding.constraint, 200),
        "resources": that_fit(finding.resources, 512),
        "subjects": that_fit(finding.subjects, 512),
        "renames": that_fit(finding.renames, 256),
    }
    if isinstance(finding, Migration):
        shorter["steps"] = []  # Half a procedure is worse than none.
    return finding.model_copy(update=shorter)


def _cut(holder: Model, name: str, limit: int) -> None:
    items = getattr(holder, name)
    setattr(holder, name, [])
    setattr(holder, name, that_fit(items, limit - stored_size(holder)))
