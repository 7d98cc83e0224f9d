"""Walks a release's outline and finds its entries: the units that a reader would call one change.

An entry is a list item, a paragraph with what it leads into, a table row, or a heading with the prose under
it. Where a parent's own words make no finding, each child is judged alone.
"""

import re
from dataclasses import dataclass, field, replace

from releasefeed.api.release import Dependency
from releasefeed.notes.classify.decision import (
    Classification,
    Position,
    judge,
    reads_as_one,
    states_a_change,
)
from releasefeed.notes.classify.flagging import is_flagged
from releasefeed.notes.classify.instructions import PROCEDURE, instructs
from releasefeed.notes.classify.wording.migrations import ABOUT_UPGRADING
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import (
    FLAGGING,
    Role,
    is_credits,
    is_for_developers,
    is_part,
    role_of,
)
from releasefeed.notes.document.markup import MOST_FINDINGS, too_many
from releasefeed.notes.extract.dependencies import from_table
from releasefeed.notes.extract.steps import is_procedure, is_step

_NAMES_A_CHANGE = re.compile(r"^Changes? (?:to|in) (?!v?\d)|\b(?:[Cc]hange|[Cc]hanged|[Mm]odified)$")


@dataclass(slots=True)
class Entries:
    outline: list[Block]
    findings: list[tuple[Block, Position, Classification]] = field(default_factory=list)
    # Entries that are neither breaking nor deprecated.
    others: list[tuple[Block, Position]] = field(default_factory=list)
    dependencies: list[Dependency] = field(default_factory=list)
    # Text that announces breaking changes without describing one.
    announcements: list[tuple[Block, Position]] = field(default_factory=list)
    # Whether the notes say anything, if only that nothing changed.
    substance: bool = False


def find_entries(outline: list[Block], place: Position) -> Entries:
    walk = _Walk(outline)
    walk.visit_all(outline, place, "")
    return walk.entries


class _Walk:
    def __init__(self, outline: list[Block]) -> None:
        self.entries = Entries(outline)

    def visit_all(self, blocks: list[Block], place: Position, title: str) -> None:
        if Role.UPGRADE in (place.role, role_of(title)):
            blocks = _with_procedures(blocks, title)
        lists = place.role in FLAGGING and any(b.shape in (Shape.ITEM, Shape.HEADING) for b in blocks)
        in_table = place.role is Role.DEPENDENCIES
        heading, code = Shape.HEADING, Shape.CODE
        for block in blocks:
            if lists and not block.children and boilerplate.introduces(block):
                self.entries.announcements.append((block, place))
            elif block.shape is heading:
                self._heading(block, place, blocks)
            elif block.shape is code:
                continue
            elif in_table and (line := from_table(block.text, place.sub_role)):
                self.entries.dependencies.append(line)
            else:
                self._entry(block, place)

    def _heading(self, heading: Block, place: Position, peers: list[Block]) -> None:
        role = role_of(heading.text)
        if role is Role.GENERAL and _means_changed(heading, peers):
            role = Role.CHANGED
        if is_for_developers(heading.text):
            place = place._replace(developers=True)
        if role:
            self.visit_all(heading.children, _under(role, heading.text, place), heading.text)
            return
        topics = [c for c in heading.children if c.shape is Shape.HEADING and not is_part(c.text)]
        body = [c for c in heading.children if c.shape is not Shape.HEADING or is_part(c.text)]
        topic = replace(heading, children=body)
        own = place
        if place.role is Role.GENERAL and _is_prose(topic) and _NAMES_A_CHANGE.search(heading.text):
            own = place._replace(role=Role.UPGRADE)
        if not heading.children and place.role not in FLAGGING and not boilerplate.is_aside(heading.text):
            self._entry(topic, place)
        elif _is_one_change(topic, own, has_topics=bool(topics)) and judge(topic, own):
            self._found(topic, own)
            self.visit_all(topics, place, heading.text)
        else:
            if is_flagged(heading.text):
                place = place._replace(role=Role.BREAKING)
            name = place.component if boilerplate.is_aside(heading.text) else heading.text
            self.visit_all(heading.children, place._replace(component=name), heading.text)

    def _entry(self, block: Block, place: Position) -> None:
        entries, text = self.entries, block.text
        if block.children and (inner := _as_label(block, place)):
            self.visit_all(block.children, inner, text)
        elif kind := boilerplate.kind_of(block, place.role):
            entries.substance |= kind is boilerplate.Kind.NOTHING_CHANGED
            if kind is boilerplate.Kind.ANNOUNCEMENT:
                entries.announcements.append((block, place))
            self.visit_all(block.children, place, text)
        elif not self._found(block, place) and place.role is not Role.FURNITURE:
            entries.others.append((block, place))
            entries.substance = entries.substance or not boilerplate.is_pointer(block)

    def _found(self, block: Block, place: Position) -> bool:
        """Records the entry's findings, and its children's. False if it is also an ordinary change."""
        verdict = judge(block, place)
        if verdict:
            self.entries.findings.append((block, place, verdict))
            if len(self.entries.findings) > MOST_FINDINGS:
                raise too_many()
            self.entries.substance = self.entries.substance or not boilerplate.is_pointer(block)
        if block.children:
            inner = place.below(block, verdict)
            for child in block.children:
                if child.shape is Shape.CODE or boilerplate.kind_of(child, inner.role):
                    continue
                if child.number and verdict and verdict.migration and is_step(child):
                    continue
                if child.children and (labelled := _as_label(child, inner)):
                    for grandchild in child.children:
                        self._found(grandchild, labelled)
                elif child.shape is not Shape.PARAGRAPH or block.shape is Shape.HEADING:
                    self._found(child, inner)
                elif not reads_as_one(block, place):
                    self._found(child, inner._replace(parent=place.parent))
        return bool(verdict and (verdict.breaking or verdict.deprecation or verdict.migration == PROCEDURE))


def _under(role: Role, title: str, place: Position) -> Position:
    if place.role is Role.DEPENDENCIES and role in (Role.FEATURE, Role.CHANGED, Role.REMOVED, Role.GENERAL):
        return place._replace(sub_role=role)
    if place.role in (Role.INTERNAL, Role.DOCUMENTATION) and role in (Role.REMOVED, Role.CHANGED):
        return place
    if place.role is Role.UPCOMING and role in FLAGGING:
        return place
    if place.role in FLAGGING and _only_sorts(role, title):
        return place
    if place.role is Role.UPGRADE and role in (Role.GENERAL, Role.CHANGED):
        return place
    return place._replace(role=role, section=title, sub_role=None)


def _means_changed(heading: Block, peers: list[Block]) -> bool:
    """Beside sections for features and for fixes, "Changes" holds what now works differently."""
    if heading.text.lower().rstrip(":") != "changes":
        return False
    return {Role.FEATURE, Role.FIX} <= {role_of(b.text) for b in peers[:30] if b.shape is Shape.HEADING}


def _only_sorts(role: Role, title: str) -> bool:
    """True for a sub-heading that leaves the entries of a flagged section flagged."""
    if role is Role.UPGRADE:
        # "Migration" tells how to answer a break. "Upgrading to v2" lists that version's breaks.
        return any(map(str.isdigit, title))
    excused = role in FLAGGING or role is Role.KNOWN_ISSUES or is_credits(title)
    return not excused and not title.lower().startswith(("non", "no ", "not ", "backward"))


def _as_label(block: Block, place: Position) -> Position | None:
    """The place of an item's children, where the item is only their heading."""
    text = block.text
    if block.children[0].shape not in (Shape.ITEM, Shape.ROW) or boilerplate.is_contents_line(block):
        return None
    if place.role not in FLAGGING and (role := boilerplate.role_led_into(text)):
        return _under(role, "", place)
    if len(text) > 60:
        return None
    if (role := role_of(text)) and not (role is Role.REMOVED and len(text.split()) > 1):
        return _under(role, text, place) if role is not Role.UPGRADE or block.shape is Shape.ITEM else None
    if (
        len(text.split()) <= 3
        and not text.endswith((".", " are:", " is:"))
        and not block.number
        and not states_a_change(text)
    ):
        has_sentences = any(len(child.text.split()) > 3 for child in block.children[:10])
        if has_sentences and not is_flagged(text) and not is_procedure(block.children):
            return place._replace(component=text.rstrip(": "))
    return None


def _is_one_change(topic: Block, place: Position, *, has_topics: bool) -> bool:
    """Whether a heading and its text describe one change, as opposed to naming a component."""
    if boilerplate.is_aside(topic.text) or (has_topics and not topic.children):
        return False
    if is_flagged(topic.text) or states_a_change(topic.text) or instructs(topic.text):
        return True
    if place.role not in FLAGGING:
        about_upgrading = place.role is Role.UPGRADE or ABOUT_UPGRADING.search(topic.text)
        is_advice = place.role is Role.UPGRADE and _is_prose(topic)
        return is_advice or (bool(about_upgrading) and is_procedure(topic.children))
    if not topic.children:
        return len(topic.text.split()) > 3
    named = (c for c in topic.children[:10] if c.shape is Shape.PARAGRAPH and c.text.startswith("`"))
    if sum(states_a_change(paragraph.text) for paragraph in named) > 2:
        return False
    first = topic.children[0]
    return first.shape is not Shape.ITEM and not boilerplate.kind_of(first, place.role)


def _is_prose(topic: Block) -> bool:
    """False for a heading over a list of changes, with or without a line to introduce it."""
    first = topic.children[0] if topic.children else None
    return bool(first and first.shape is Shape.PARAGRAPH and not (first.children and len(first.text) < 60))


def _with_procedures(blocks: list[Block], title: str) -> list[Block]:
    """Makes one entry of the numbered steps, or the bare commands, that stand in an upgrade section."""
    items = [block for block in blocks if block.shape is Shape.ITEM]
    fewest = 2 if title.lower().startswith("how to") else 3 if "steps" in title.lower() else 0
    if 0 < fewest <= len(items) and 2 * sum(map(is_step, items[:20])) > len(items[:20]):
        for number, item in enumerate(items, 1):
            item.number = number
    steps = [b for b in blocks if (b.shape is Shape.ITEM and b.number) or b.shape is Shape.CODE]
    if not is_procedure(steps):
        return blocks
    taken = {id(step) for step in steps}
    procedure = Block(Shape.PARAGRAPH, "", title.rstrip(":") or "Upgrading", steps)
    return [procedure if b is steps[0] else b for b in blocks if b is steps[0] or id(b) not in taken]
