"""The rest of a release's notes: features, fixes and dependency changes."""

import re

from releasefeed.api.release import Change, ChangeKind, Dependency
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import Shape
from releasefeed.notes.document.entries import Entries, Entry
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract import dependencies, identity, pull_requests

_KINDS: dict[Role | None, ChangeKind] = {
    Role.FEATURE: ChangeKind.FEATURE,
    Role.FIX: ChangeKind.FIX,
    Role.SECURITY: ChangeKind.FIX,
    Role.DOCUMENTATION: ChangeKind.DOCUMENTATION,
}
_VERB = re.compile(r"(?i)(fix(?:e[sd])?)\b|(?:add(?:s|ed)?|introduce[sd]?|support)\b")


def other_changes(entries: Entries) -> tuple[list[Change], list[Dependency]]:
    """Where there is a dependency table, it is the whole truth, and "Bump X" entries add nothing to it."""
    changes, bumps = [], []
    for entry in entries.others:
        block, role = entry.block, entry.place.role
        if not entries.dependencies and (bump := dependencies.from_bump(block.text[block.label.length :])):
            bumps.append(bump)
            if role is Role.DEPENDENCIES:
                continue
        if block.shape is not Shape.PARAGRAPH or not boilerplate.is_pointer(block):
            title, url = identity.title_of(block.text), pull_requests.last_link_in(block.html)
            changes.append(Change(_KINDS.get(role) or _kind(entry), title, url))
    return changes, dependencies.combined(list(entries.dependencies.values()) or bumps)


def _kind(entry: Entry) -> ChangeKind:
    """For an entry whose section does not say: from its label, or its first verb."""
    if "other" in entry.place.section.lower():
        return ChangeKind.OTHER
    label = entry.block.label
    if label.role or entry.place.role is not Role.GENERAL:
        return _KINDS.get(label.role, ChangeKind.OTHER)
    verb = _VERB.match(entry.block.text, label.length)
    return ChangeKind.OTHER if not verb else ChangeKind.FIX if verb[1] else ChangeKind.FEATURE
