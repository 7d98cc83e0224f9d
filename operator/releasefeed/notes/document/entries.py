"""Walks a release's outline and finds its entries: the units that a reader would call one change.

An entry is a list item, a paragraph with what it leads into, a table row, or a heading with the prose under
it. Where a parent's own words make no finding, each child is judged alone. A flagged section must be
accounted for: if it gives no entry and does not say "None", it is a finding itself.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from releasefeed.api.release import Dependency
from releasefeed.notes.classify.classification import PROCEDURE, Classification, Position
from releasefeed.notes.classify.decision import judge, reads_as_one
from releasefeed.notes.classify.flagging import is_flagged
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import PICTURE, Block, Shape
from releasefeed.notes.document.boilerplate import Boilerplate
from releasefeed.notes.document.budget import LONGEST_ENTRY, LONGEST_REMEMBERED, Meter, too_large
from releasefeed.notes.document.headings import (
    FLAGGING,
    Role,
    is_bare_flag,
    is_for_developers,
    is_part,
    role_of,
)
from releasefeed.notes.document.titles import (
    as_label,
    is_left_from_a_template,
    is_one_change,
    is_prose,
    means_changed,
    of_all_kinds,
    under,
)
from releasefeed.notes.extract.dependencies import from_table
from releasefeed.notes.extract.steps import is_procedure, is_step, with_procedures

UNREAD_SECTION = "unread-section"
_MUST_BE_ACCOUNTED_FOR = frozenset({Role.BREAKING, Role.MIXED, Role.REMOVED})
_NO_ORDINARY_CHANGES = FLAGGING | {Role.FURNITURE}
_NAMES_A_CHANGE = re.compile(r"^Changes? (?:to|in) (?!v?\d)|\b(?:[Cc]hange|[Cc]hanged|[Mm]odified)$")
_NAMES_BREAKS = re.compile(
    r"(?i)(?!.*\b(?:no|not|non|without|avoid\w*|circuit|fix\w*|line)\b).*\b(?:breaking|(?:will|may) break)\b"
)


class Entry(NamedTuple):
    block: Block
    place: Position
    verdict: Classification = Classification()

    @property
    def is_finding(self) -> bool:
        return bool(self.verdict.breaking or self.verdict.deprecation or self.verdict.migration)


class Entries:
    def __init__(self, outline: list[Block], titles: list[Block], place: Position, meter: Meter) -> None:
        """`titles` are the release's own headings."""
        self.findings: list[Entry] = []
        # Entries that are neither breaking nor deprecated.
        self.others: list[Entry] = []
        # By the id of the block that lists each.
        self.dependencies: dict[int, Dependency] = {}
        # Each "None" or "No changes".
        self.placeholders: list[Entry] = []
        # Text that announces breaking changes without describing one.
        self._announcements = [Entry(title, place) for title in titles if is_flagged(title.text)]
        self._meter = meter
        self._visit_all(outline, place, "")
        self.findings += self._unexplained()[:1]

    def _unexplained(self) -> list[Entry]:
        """Where notes announce breaking changes and list none, the announcement is the finding."""
        declared = {entry.place.role for entry in self.findings if entry.verdict.declared}
        announced = [entry for entry in self._announcements if entry.place.role is Role.BREAKING]
        if not declared:
            announced += [entry for entry in self._announcements if is_flagged(entry.block.text)]
            announced += [entry for entry in self.others if boilerplate.announces_breaks(entry.block)]
        verdict = Classification("announced", declared=True)
        return [] if Role.BREAKING in declared else [entry._replace(verdict=verdict) for entry in announced]

    def _visit_all(self, blocks: list[Block], place: Position, title: str) -> None:
        if Role.UPGRADE in (place.role, role_of(title)):
            blocks = with_procedures(blocks, title)
        role, item = place.role, Shape.ITEM
        lists = role in FLAGGING and any(b.shape in (item, Shape.HEADING) for b in blocks)
        in_table, are_special = role is Role.DEPENDENCIES, role in _NO_ORDINARY_CHANGES
        for count, block in enumerate(blocks, 1):
            if not count % 256:
                self._meter.charge()
            is_line = not block.children and len(block.html) < LONGEST_REMEMBERED
            is_plain = (
                is_line and block.shape is item and not (are_special or block.alert or '="#' in block.html)
            )
            if in_table and is_line and (line := from_table(block.text, place.sub_role)):
                self.dependencies[id(block)] = line
            elif is_plain and _judged_line(block.text, block.number, place)[0]:
                self.others.append(Entry(block, place))
            elif block.shape is Shape.HEADING:
                self._heading(block, place, blocks)
            elif lists and not block.children and boilerplate.introduces(block):
                self._announcements.append(Entry(block, place))
            elif block.shape is not Shape.CODE:
                self._entry(block, place)

    def _section(self, title: Block, place: Position, *, is_new: bool) -> None:
        before = self._accounted_for(place)
        listed = of_all_kinds(title.children) if place.role is Role.BREAKING else []
        if listed:
            self._announcements.append(Entry(title, place))
            self._visit_all(listed, place._replace(role=Role.GENERAL), "")
        self._visit_all(title.children[: len(title.children) - len(listed)], place, title.text)
        is_due, is_empty = place.role in _MUST_BE_ACCOUNTED_FOR, self._accounted_for(place) == before
        if is_due or (is_empty and place.role is Role.UPGRADE):
            code = [child for child in title.children if child.shape is Shape.CODE]
            says_nothing = is_empty and ((is_due and is_new) or title.html.endswith(PICTURE))
            if says_nothing or (code and not is_procedure(code)):
                unread = replace(title, shape=Shape.HEADING, children=code or title.children)
                self._add(unread, place, Classification(UNREAD_SECTION, declared=True))

    def _accounted_for(self, place: Position) -> int:
        count = len(self.dependencies) + len(self.findings) + len(self.others) + len(self.placeholders)
        return count + len(self._announcements) if place.role is Role.BREAKING else count

    def _heading(self, heading: Block, place: Position, peers: list[Block]) -> None:
        self._meter.charge()
        title, role = heading.text, role_of(heading.text)
        if (for_developers := is_for_developers(title)) is not None:
            place = place._replace(developers=for_developers)
        if role:
            inner = under(Role.CHANGED if means_changed(title, peers) else role, title, place)
            is_new = inner.role is not place.role and not is_left_from_a_template(heading, peers)
            return self._section(heading, inner, is_new=is_new)
        topics = [c for c in heading.children if c.shape is Shape.HEADING and not is_part(c.text)]
        body = [c for c in heading.children if c.shape is not Shape.HEADING or is_part(c.text)]
        topic, own, is_aside = replace(heading, children=body), place, boilerplate.is_aside(title)
        if place.role is Role.GENERAL and is_prose(topic) and _NAMES_A_CHANGE.search(title):
            own = place._replace(role=Role.UPGRADE)
        if _NAMES_BREAKS.match(title) and place.role not in FLAGGING and not is_flagged(title):
            place = own = place._replace(role=Role.BREAKING)
        if not heading.children and place.role not in FLAGGING and not is_aside:
            return self._entry(topic, place)
        if not is_aside and (body or not topics) and is_one_change(topic, own) and _judged(topic, own):
            self._found(topic, own)
            return self._visit_all(topics, place, title)
        role, name = (
            Role.BREAKING if is_flagged(title) else place.role,
            place.component if is_aside else title,
        )
        return self._section(heading, place._replace(role=role, component=name), is_new=not is_aside)

    def _entry(self, block: Block, place: Position) -> None:
        if (block.children or is_bare_flag(block.text)) and (inner := as_label(block, place)):
            self._section(block, inner, is_new=inner.role is not place.role)
        elif kind := boilerplate.kind_of(block, place.role):
            if kind is not Boilerplate.OTHER:
                is_placeholder = kind is Boilerplate.NOTHING_CHANGED
                (self.placeholders if is_placeholder else self._announcements).append(Entry(block, place))
            self._visit_all(block.children, place, block.text)
        elif not self._found(block, place) and place.role is not Role.FURNITURE:
            self.others.append(Entry(block, place))

    def _found(self, block: Block, place: Position) -> bool:
        """Records the entry's findings, and its children's. False if it is also an ordinary change."""
        if verdict := _judged(block, place):
            self._add(block, place, verdict)
        for child in block.children:
            inner = place.below(block, verdict)
            if child.shape is Shape.CODE or boilerplate.kind_of(child, inner.role):
                continue
            if child.number and verdict and verdict.migration and is_step(child):
                continue
            self._meter.charge()
            if child.children and (labelled := as_label(child, inner)):
                for grandchild in child.children:
                    self._found(grandchild, labelled)
            elif child.shape is not Shape.PARAGRAPH or block.shape is Shape.HEADING:
                self._found(child, inner)
            elif not reads_as_one(block, place):
                self._found(child, inner._replace(parent=place.parent))
        return bool(verdict and (verdict.breaking or verdict.deprecation or verdict.migration == PROCEDURE))

    def _add(self, block: Block, place: Position, verdict: Classification) -> None:
        self._meter.charge(findings=1)
        self.findings.append(Entry(block, place, verdict))


def _judged(entry: Block, place: Position) -> Classification | None:
    if (size := entry.size) > LONGEST_ENTRY:
        raise too_large("have one entry of more than 1 MiB")
    if size >= LONGEST_REMEMBERED:
        return judge(entry, place)
    is_line = entry.shape is Shape.ITEM and not (entry.children or entry.alert)
    return _judged_line(entry.text, entry.number, place)[1] if is_line else _remembered(entry, place)


# A release repeats most entries of its prereleases.
_remembered = lru_cache(maxsize=2048)(judge)


@lru_cache(maxsize=8192)
def _judged_line(text: str, number: int, place: Position) -> tuple[bool, Classification | None]:
    """Whether a one-line item is a change and no finding, as nine entries in ten are, and its findings."""
    line = Block(Shape.ITEM, "", text, number=number)
    verdict = judge(line, place)
    return not (verdict or is_bare_flag(text) or boilerplate.kind_of(line, place.role)), verdict
