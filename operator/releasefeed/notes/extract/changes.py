"""The rest of a release's notes: features, fixes and dependency changes."""

import re
from functools import lru_cache

from releasefeed.api.release import Change, ChangeKind, Dependency
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import Shape
from releasefeed.notes.document.budget import LONGEST_REMEMBERED
from releasefeed.notes.document.entries import Entries, Entry
from releasefeed.notes.document.headings import Role
from releasefeed.notes.document.labels import label_of
from releasefeed.notes.extract import dependencies, details, identity, pull_requests

_KINDS: dict[Role | None, ChangeKind] = {
    Role.FEATURE: ChangeKind.FEATURE,
    Role.FIX: ChangeKind.FIX,
    Role.SECURITY: ChangeKind.FIX,
    Role.DOCUMENTATION: ChangeKind.DOCUMENTATION,
}
_VERB = re.compile(r"(?i)(fix(?:e[sd])?)\b|(?:add(?:s|ed)?|introduce[sd]?|support)\b")


def other_changes(entries: Entries) -> tuple[list[Change], list[Dependency], list[Entry]]:
    """The changes, the dependencies and the security fixes.

    Where there is a dependency table, it is the whole truth, and "Bump X" entries add nothing to it.
    """
    changes, bumps, fixes, paragraph = [], [], [], Shape.PARAGRAPH
    for entry in entries.others:
        block, place, _ = entry
        read = _remembered if len(block.html) < LONGEST_REMEMBERED else _read
        change, is_security_fix = read(block.text, block.html, place.role, place.section)
        if is_security_fix:
            fixes.append(entry)
        if not entries.dependencies and (bump := dependencies.from_bump(block)):
            bumps.append(bump)
            if place.role is Role.DEPENDENCIES:
                continue
        if block.shape is not paragraph or not boilerplate.is_pointer(block):
            changes.append(change)
    return changes, dependencies.combined(list(entries.dependencies.values()) or bumps), fixes


def _read(text: str, html: str, role: Role, section: str) -> tuple[Change, bool]:
    """The kind comes from the entry's section, or else from its label, or else from its first verb."""
    label = label_of(text)
    verb = None if label.role or role is not Role.GENERAL else _VERB.match(text, label.length)
    said = (Role.FIX if verb[1] else Role.FEATURE) if verb else label.role
    kind = _KINDS.get(role) or _KINDS.get(None if "other" in section.lower() else said, ChangeKind.OTHER)
    change = Change(kind, identity.title_of(text), pull_requests.last_link_in(html))
    is_security_fix = Role.SECURITY in (role, label.role) or bool(details.advisories_in(text))
    return change, is_security_fix


# A release repeats most entries of its prereleases.
_remembered = lru_cache(maxsize=8192)(_read)
