"""The rest of a release's notes: features, fixes and dependency changes."""

import re
from functools import lru_cache

from releasefeed.api.release import Change, ChangeKind, Dependency
from releasefeed.notes.classify.decision import Position
from releasefeed.notes.document import boilerplate, inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.entries import Entries
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract import dependencies, identity

_KINDS: dict[Role | None, ChangeKind] = {
    Role.FEATURE: ChangeKind.FEATURE,
    Role.FIX: ChangeKind.FIX,
    Role.SECURITY: ChangeKind.FIX,
    Role.DOCUMENTATION: ChangeKind.DOCUMENTATION,
}
_VERB = re.compile(r"(fix(?:e[sd])?)\b|(?:add(?:s|ed)?|introduce[sd]?|support)\b", re.I)


def other_changes(entries: Entries) -> tuple[list[Change], list[Dependency]]:
    """Uses the entries up, so that a long list is not held twice.

    Where there is a dependency table, it is the whole truth, and "Bump X" entries add nothing to it.
    """
    changes, bumps, paragraph = [], [], Shape.PARAGRAPH
    entries.others.reverse()
    while entries.others:
        block, place = entries.others.pop()
        if not entries.dependencies and (bump := dependencies.from_bump(block.text[block.label.length :])):
            bumps.append(bump)
            if place.role is Role.DEPENDENCIES:
                continue
        if block.shape is not paragraph or not boilerplate.is_pointer(block):
            link = inline.pull_link(block.html) if "http" in block.html else None
            kind = _KINDS.get(place.role) or _kind(block, place)
            changes.append(_change(kind, block.text[: identity.TITLE_REACH], link[0] if link else ""))
    return changes, dependencies.combined(entries.dependencies or bumps)


# A release repeats most entries of its prereleases.
@lru_cache(maxsize=8192)
def _change(kind: ChangeKind, text: str, url: str) -> Change:
    return Change(kind=kind, title=identity.title_of(text), url=url)


def _kind(block: Block, place: Position) -> ChangeKind:
    """For an entry whose section does not say: from its label, or its first verb."""
    if "other" in place.section.lower():
        return ChangeKind.OTHER
    label = block.label
    if label.role or place.role is not Role.GENERAL:
        return _KINDS.get(label.role, ChangeKind.OTHER)
    verb = _VERB.match(block.text, label.length)
    return ChangeKind.OTHER if not verb else ChangeKind.FIX if verb[1] else ChangeKind.FEATURE
