"""Joins two readings of one release, with each finding once."""

from typing import TypeVar

from releasefeed.api.finding import Audience, Basis, Finding, Migration
from releasefeed.api.release import NotesState, Release
from releasefeed.notes.extract.dependencies import combined

_F = TypeVar("_F", bound=Finding)


def merge(release: Release, other: Release) -> Release:
    """`release` with what `other` adds: a guide to it, or its second half. Neither is changed.

    Missing notes become read only if `other` lists ordinary changes, as notes do. A guide never does: it
    gives some of what changed and not all, so it cannot stand in for them.
    """
    titles = {change.title for change in release.changes}
    if release.notes is NotesState.MISSING:
        notes = other.notes if other.changes else release.notes
    else:
        notes = other.notes if other.notes is NotesState.TRUNCATED else release.notes
    merged = release.model_copy(
        update={
            "released_at": release.released_at or other.released_at,
            "url": release.url or other.url,
            "notes": notes,
            "breaking_changes": release.breaking_changes + other.breaking_changes,
            "migrations": release.migrations + other.migrations,
            "deprecations": release.deprecations + other.deprecations,
            "security": release.security + other.security,
            "changes": release.changes + [change for change in other.changes if change.title not in titles],
            "dependencies": combined(release.dependencies + other.dependencies),
            "changes_since": release.changes_since or other.changes_since,
            "declares_no_breaks": release.declares_no_breaks or other.declares_no_breaks,
            "reverts": [*(release.reverts or ()), *(other.reverts or ())] or None,
            "avoid": [*(release.avoid or ()), *(other.avoid or ())] or None,
            "linked_guides": sorted({*(release.linked_guides or ()), *(other.linked_guides or ())}) or None,
            "compatibility": other.compatibility.model_copy(
                update={name: stated for name, stated in release.compatibility if stated}
            ),
        }
    )
    return without_repeats(merged)


def without_repeats(release: Release) -> Release:
    release.breaking_changes = _once(release.breaking_changes)
    release.migrations = _once(release.migrations)
    release.deprecations = _once(release.deprecations)
    release.security = _once(release.security)
    return release.recount()


def _once(findings: list[_F]) -> list[_F]:
    """Of two findings with one id, the graver is kept."""
    kept: dict[str, _F] = {}
    for finding in findings:
        if _gravity(finding) > _gravity(kept.setdefault(finding.id, finding)):
            kept[finding.id] = finding
    return list(kept.values())


def _gravity(finding: Finding) -> tuple[bool, bool, bool]:
    required = isinstance(finding, Migration) and finding.required
    return finding.audience is Audience.OPERATORS, required, finding.basis is Basis.DECLARED
