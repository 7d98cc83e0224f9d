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
    merged = other.model_copy(update={name: value for name, value in release if value})
    for name, added in other:
        if isinstance(added, list):
            setattr(merged, name, [*(getattr(release, name) or ()), *added])
    titles = {change.title for change in release.changes}
    merged.changes = release.changes + [change for change in other.changes if change.title not in titles]
    merged.dependencies = combined(merged.dependencies)
    stated = {name: value for name, value in release.compatibility if value}
    merged.compatibility = other.compatibility.model_copy(update=stated)
    if other.changes if release.notes is NotesState.MISSING else other.notes is NotesState.TRUNCATED:
        merged.notes = other.notes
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
        known = kept.setdefault(finding.id, finding)
        if known is not finding and _gravity(finding) > _gravity(known):
            kept[finding.id] = finding
    return list(kept.values())


def _gravity(finding: Finding) -> tuple[bool, bool, bool]:
    required = isinstance(finding, Migration) and finding.required
    return finding.audience is Audience.OPERATORS, required, finding.basis is Basis.DECLARED
