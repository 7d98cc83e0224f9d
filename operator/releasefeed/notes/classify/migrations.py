"""Whether an entry's instructions make a migration. The less an entry breaks, the firmer they must be."""

from releasefeed.api.finding import Timing
from releasefeed.notes.classify import cues
from releasefeed.notes.classify.classification import PROCEDURE, Classification
from releasefeed.notes.classify.entry import EntryText
from releasefeed.notes.classify.instructions import Force, Instruction, timing_in
from releasefeed.notes.classify.lexicon import Action, Mark
from releasefeed.notes.classify.table import Column
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role
from releasefeed.notes.extract.steps import ABOUT_UPGRADING, is_procedure, procedure_in

_NEVER_INSTRUCTING = {Role.INTERNAL, Role.DOCUMENTATION, Role.UPCOMING}
# Without one of these, what comes with a feature only tells how to use it.
_OF_WHAT_USERS_HAVE = (Mark.YOU, Mark.YOUR, Mark.OLD_BEHAVIOR, Mark.INSTEAD)


def is_warning(block: Block, role: Role) -> bool:
    return bool(block.alert) or Role.NOTICE in (role, block.label.role)


def with_migration(
    found: Classification, block: Block, text: EntryText, role: Role, section: str
) -> Classification:
    expected = bool(found.breaking) or role is Role.UPGRADE
    # A deprecation's advice can wait, unless it is tied to this upgrade.
    can_wait = found.deprecation and not (found.breaking or (expected and text.has(Mark.MUST, Mark.SHOULD)))
    if block.children and not can_wait:
        is_about_upgrading = block.shape is not Shape.ITEM and ABOUT_UPGRADING.search(block.text)
        may_be_steps = role is Role.UPGRADE or (is_about_upgrading and not expected)
        if (may_be_steps and is_procedure(block.children)) or (expected and procedure_in(block)):
            return found._replace(migration=PROCEDURE, timing=_timing(block.text, section))
        if found.breaking:
            text = EntryText("\n".join(each.text for each in block.walk() if each.shape is not Shape.CODE))
    for_later = (each.has(Mark.WILL, Mark.LAST) and not each.has(Mark.MUST) for each in text.clauses)
    if role in _NEVER_INSTRUCTING or (can_wait and any(for_later)):
        return found
    warns = is_warning(block, role)
    is_usage = role is Role.FEATURE and not (found.declared or warns or text.has(*_OF_WHAT_USERS_HAVE))
    least = Force.IMPLIED if expected or warns else Force.ADDRESSED
    least = Force.TIED_TO_UPGRADE if can_wait or is_usage else least
    if told := _instructions(found, block, text, role, least):
        first = max(told, key=lambda each: each.force)
        found = found._replace(
            migration=f"instruction-{first.force.name.lower().replace('_', '-')}",
            instruction=first.sentence,
            required=any(each.required for each in told),
            timing=_timing("\n".join(each.sentence for each in told), section),
        )
        return found if found.breaking or found.deprecation else _with_its_break(found, block, text, role)
    is_guide = role is Role.UPGRADE and block.text.startswith("http") and " " not in block.text
    return found._replace(migration="guide-link") if is_guide else found


def _instructions(
    found: Classification, block: Block, text: EntryText, role: Role, least: Force
) -> list[Instruction]:
    if least > Force.IMPLIED and not cues.has_cue(text.source, None):
        return []
    is_for_users = (
        role is Role.UPGRADE or block.alert or "required" in block.text[: block.label.length].lower()
    )
    # A requirement that is the break itself is no step besides.
    the_break = found.evidence if found.breaking == Action.REQUIRE and not found.declared else None
    return [
        each
        for each in text.instructions(has_title=not is_for_users)
        if each.force >= least and not (each.is_requirement and each.sentence == the_break)
    ]


def _with_its_break(found: Classification, block: Block, text: EntryText, role: Role) -> Classification:
    """Weak wording is enough beside an instruction."""
    if is_warning(block, role):
        return found._replace(breaking="warning", declared=True)
    weak = text.breaking(Column.UPGRADE if found.required else Column.CHANGED)
    if clause := next((each for each in weak if each.sentence != found.instruction), None):
        return found._replace(breaking=str(clause.action), evidence=clause.sentence)
    has_changed = text.sentences[1:] and text.has(Mark.OLD_BEHAVIOR)
    return found._replace(breaking="old-behavior") if has_changed else found


def _timing(instructions: str, section: str) -> Timing:
    return timing_in(instructions) or timing_in(section) or Timing.BEFORE
