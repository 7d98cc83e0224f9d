"""Judges one entry, from its place in the outline, its flags and its clauses."""

from releasefeed.notes.classify import cues
from releasefeed.notes.classify.actions import LOSSES
from releasefeed.notes.classify.classification import UPGRADE_NOTE, Classification, Position
from releasefeed.notes.classify.clauses import Clause, Mood, Tense
from releasefeed.notes.classify.entry import EntryText, offers
from releasefeed.notes.classify.flagging import flag_of
from releasefeed.notes.classify.instructions import Force, instruction_in, is_step
from releasefeed.notes.classify.lexicon import Action, Mark, Thing
from releasefeed.notes.classify.migrations import is_warning, with_migration
from releasefeed.notes.classify.table import Column, certainty, concerns_users, is_asserted
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import FLAGGING, Role, role_of

_DEPRECATION_SECTION = "deprecation-section"
# Any other section is read as GENERAL. None: nothing in it is inferred to break.
_COLUMNS = {
    Role.UPGRADE: Column.UPGRADE,
    Role.FEATURE: Column.FEATURE,
    **dict.fromkeys((Role.FIX, Role.KNOWN_ISSUES), Column.FIX),
    **dict.fromkeys((Role.NOTICE, Role.CHANGED), Column.CHANGED),
    **dict.fromkeys((Role.DEPENDENCIES, Role.HOUSEKEEPING, Role.FURNITURE), Column.CHORE),
    **dict.fromkeys((Role.DOCUMENTATION, Role.INTERNAL), None),
}
_NEEDS_NO_CUE = FLAGGING | {Role.UPGRADE, Role.NOTICE}
_OUTRANKS_LABELS = {Role.SECURITY, *_COLUMNS} - {Role.CHANGED, Role.FEATURE}
_NEVER_DEPRECATING = {Role.INTERNAL, Role.FURNITURE, Role.KNOWN_ISSUES}
_FINAL = {Action.REMOVE, Action.DELETE, Action.CEASE, Action.DEFAULT, Action.REQUIRE, Action.REFUSE}


def states_a_change(title: str) -> bool:
    text = EntryText(title)
    return bool(text.deprecating() or next(text.breaking(Column.GENERAL), None))


def instructs(title: str) -> bool:
    return any(each.force >= Force.ADDRESSED for each in EntryText(title).instructions(has_title=True))


def reads_as_one(block: Block, place: Position) -> bool:
    """False for running prose, where the next paragraph may well be about something else."""
    if block.shape is Shape.ITEM or block.alert or place.role in FLAGGING or block.text.endswith(":"):
        return True
    return block.shape is Shape.HEADING and place.role is Role.UPGRADE


def judge(block: Block, place: Position) -> Classification | None:
    prose, label, role = block.text, block.label, place.role
    if block.children and reads_as_one(block, place):
        prose = "\n".join([prose, *(c.text for c in block.children if c.shape is Shape.PARAGRAPH)])
    if label.role and _outranks(label.role, role):
        role = label.role
    flag = flag_of(prose, label)
    if block.children and any(not c.children and role_of(c.text) is Role.BREAKING for c in block.children):
        flag = "flag-breaking"
    is_ordinary = not (flag or block.children or block.alert or label.is_change or role in _NEEDS_NO_CUE)
    if is_ordinary and not cues.has_cue(prose, _COLUMNS.get(role, Column.GENERAL)):
        return None
    text = EntryText(prose)
    deprecation, notice = _deprecation(text, role)
    found = _break(block, text, role, flag, deprecation)
    if deprecation and not (found.breaking and deprecation == _DEPRECATION_SECTION):
        found = found._replace(deprecation=deprecation, notice=notice)
    if "migration" not in place.taken:
        found = with_migration(found, block, text, role, place.section)
    if "breaking" in place.taken or found.breaking in place.taken:
        found = found._replace(breaking="")
    is_in_its_text = (
        deprecation
        and block.shape is Shape.HEADING
        and role not in FLAGGING - {Role.BREAKING}
        and not EntryText(block.text).deprecating()
    )
    # Under a heading, the paragraph that says so is the deprecation, and not the whole text.
    if "deprecation" in place.taken or is_in_its_text:
        found = found._replace(deprecation="")
    return found if found.breaking or found.deprecation or found.migration else None


def _outranks(label: Role, section: Role) -> bool:
    if section in FLAGGING:
        return section is Role.REMOVED and label is Role.INTERNAL
    return section not in _OUTRANKS_LABELS or label in FLAGGING


def _deprecation(text: EntryText, role: Role) -> tuple[str, str]:
    """Its rule and its sentence."""
    if role is Role.UPCOMING:
        return "upcoming-section", ""
    if role not in _NEVER_DEPRECATING and (clause := text.deprecating()):
        return f"{clause.action}{'-later' * (clause.tense is Tense.LATER)}", clause.sentence
    return _DEPRECATION_SECTION if role is Role.DEPRECATED else "", ""


def _break(block: Block, text: EntryText, role: Role, flag: str, deprecation: str) -> Classification:
    if role is Role.UPCOMING:
        return Classification()
    if role is Role.BREAKING or (role is Role.MIXED and not deprecation):
        return Classification("breaking-section", declared=True)
    # A warning sign is also put on a deprecation's notice, and on the news of a fix.
    is_notice = deprecation and block.shape is not Shape.ITEM
    if flag and not (flag == "warning-sign" and (is_notice or text.tells_of_a_fix())):
        return Classification(flag, declared=True)
    is_box = block.alert or block.label.role is Role.NOTICE
    column = Column.UPGRADE if is_box else _COLUMNS.get(role, Column.GENERAL)
    found = list(text.breaking(column)) if column is not None else []
    if deprecation == _DEPRECATION_SECTION:
        found = [
            each
            for each in text.clauses
            if _is_final(each) and (each.thing is Thing.CODE or concerns_users(each))
        ]
    elif deprecation:
        # What a deprecation says of successors is part of it.
        found = [
            each for each in found if _is_final(each) and certainty(each) + (each.mood is Mood.COMMAND) > 2
        ]
    elif (role is Role.REMOVED or block.label.is_change) and (found or not text.is_routine()):
        is_removed = role is Role.REMOVED
        return Classification("removed-section" if is_removed else "change-tag", declared=is_removed)
    if found:
        declared = role in (Role.MIXED, Role.REMOVED) or (is_warning(block, role) and not deprecation)
        return Classification(str(found[0].action), declared=declared, evidence=found[0].sentence)
    if is_box and text.mentions(Action.DISRUPT, *(() if deprecation else LOSSES)):
        return Classification("warning", declared=True)
    is_note = role is Role.UPGRADE and not deprecation and _is_upgrade_note(block, text)
    return Classification(UPGRADE_NOTE if is_note else "")


def _is_final(clause: Clause) -> bool:
    """A loss or a demand now, which is past being a deprecation."""
    is_done = clause.tense is Tense.NOW or clause.action in (Action.REMOVE, Action.DEFAULT)
    return clause.action in _FINAL and is_done and is_asserted(clause) and not clause.has(Mark.WILL, Mark.MAY)


def _is_upgrade_note(block: Block, text: EntryText) -> bool:
    """A statement listed among upgrade notes is there because something differs, unless it reassures."""
    is_listed = block.shape is Shape.HEADING or (block.shape is Shape.ITEM and not block.number)
    is_statement = text.first and text.first[0].sentence.count(" ") > 3 and not block.text.endswith(":")
    if not (is_listed and is_statement) or is_step(block.text) or instruction_in(text.first, is_first=False):
        return False
    bases = [word.base for clause in text.first for word in clause.words]
    denies = any(each.words[0].mark is Mark.NOT or each.action is Action.RELAX for each in text.clauses)
    reassures = denies or text.has(Mark.STILL) or "fix" in bases or "see" in bases[:2]
    return not (reassures or any(map(offers, text.first)))
