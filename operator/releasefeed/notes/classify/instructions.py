"""Which sentences tell users to do something, how firmly, and when."""

from enum import IntEnum, auto
from typing import NamedTuple

from releasefeed.api.finding import Timing
from releasefeed.notes.classify.actions import things_in
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense, clauses_in
from releasefeed.notes.classify.grammar import AROUND_UPGRADE, has, head_of
from releasefeed.notes.classify.lexicon import Action, Form, Mark, Task, Thing


class Force(IntEnum):
    NONE = 0
    # "Use `b` instead": an instruction beside a breaking change, and a commit's title elsewhere.
    IMPLIED = auto()
    # "You must update", "please switch".
    ADDRESSED = auto()
    # "Before upgrading, ...": even a deprecation's advice cannot wait.
    TIED_TO_UPGRADE = auto()


class Instruction(NamedTuple):
    force: Force
    sentence: str
    required: bool


# A sentence with one of these as its purpose tells how to get something new.
_TO_GET = frozenset({"use", "enable", "try", "trigger", "want", "wish"})


def is_step(text: str) -> bool:
    clause = next(
        (each for each in clauses_in(text[:300]) if each.parse.verb and each.link is Link.MAIN), None
    )
    return clause is not None and (clause.has(Mark.YOU) or (_is_order(clause) and _task(clause) is not None))


def timing_in(clauses: list[Clause]) -> Timing | None:
    marks = {mark for clause in clauses for mark in clause.marks}
    return (
        Timing.BEFORE
        if Mark.BEFORE_UPGRADE in marks
        else Timing.AFTER
        if Mark.AFTER_UPGRADE in marks
        else None
    )


def instruction_in(sentence: list[Clause], *, is_first: bool) -> Instruction | None:
    """`is_first`: the sentence may be a commit's title, which orders nobody."""
    forces = [force_of(each, sentence, is_first=is_first) for each in sentence]
    if not (force := max(forces)):
        return None
    clause = sentence[forces.index(force)]
    marks = clause.sentence_marks
    is_offer = clause.mood is Mood.ABILITY and force is Force.IMPLIED
    is_optional = is_offer or Mark.ADVISED in marks or _purpose(sentence) in _TO_GET
    return Instruction(force, clause.sentence, Mark.MUST in marks or not is_optional)


def force_of(clause: Clause, sentence: list[Clause], *, is_first: bool) -> Force:
    marks, task, is_guide = clause.sentence_marks, _task(clause), clause.has(Mark.GUIDE)
    is_duty = clause.mood in (Mood.DUTY, Mood.ADVICE) or (_requires(clause) and task is not None)
    is_order = _is_order(clause) and (task is not None or is_guide) and len(clause.words) > 1
    is_offer = clause.mood is Mood.ABILITY and not clause.negated
    if not (is_duty or is_order or is_offer or is_guide) or _asks_for_nothing(clause):
        return Force.NONE
    opening = next((each for each in sentence if each.parse.verb), clause)
    is_title = (
        is_first and is_order and opening.link is Link.MAIN and _is_order(opening) and not opening.parse.lead
    )
    if is_title and (opening.action in (Action.FIX, Action.ADD) or (task is Task.REVIEW and not is_guide)):
        return Force.NONE
    is_for_upgrade = marks & AROUND_UPGRADE or (opening.link is Link.PURPOSE and _is_to_upgrade(opening))
    if (is_duty or is_order) and (is_for_upgrade or (is_order and clause.negated)):
        return Force.TIED_TO_UPGRADE
    if is_guide:
        is_link = not clause.parse.verb and clause.has(Mark.NAME, Mark.VERSION_NUMBER)
        return Force.ADDRESSED if is_duty or is_link or clause.parse.base == "follow" else Force.IMPLIED
    if (Mark.OLD_BEHAVIOR in marks and (task not in (None, Task.REVIEW) or is_offer)) or (
        is_offer and task is Task.UPKEEP and clause.thing is Thing.KIND
    ):
        return Force.ADDRESSED
    if is_offer:
        return (
            Force.IMPLIED
            if task and Mark.YOU in marks and not (is_first or Mark.WILL in marks)
            else Force.NONE
        )
    if _is_addressed(clause, task, sentence, is_title=is_title, is_first=is_first):
        return Force.ADDRESSED
    if is_title:
        is_swap = clause.action is Action.SWAP and task is Task.USAGE and clause.has(Mark.NAME)
        return Force.IMPLIED if is_swap or Mark.INSTEAD in marks else Force.NONE
    # A requirement that opens an entry is the change itself.
    is_the_change = is_first and clause.action is Action.REQUIRE and task is not Task.UPKEEP
    return Force.IMPLIED if (task or Mark.MUST in marks) and not is_the_change else Force.NONE


def _is_addressed(
    clause: Clause, task: Task | None, sentence: list[Clause], *, is_title: bool, is_first: bool
) -> bool:
    marks, subject, purpose = clause.sentence_marks, clause.parse.subject, _purpose(sentence)
    is_for_some = (
        any(each.link is Link.CONDITION and has(each.parse.subject, Mark.YOU, Mark.YOUR) for each in sentence)
        or Mark.AT_UPGRADE in marks
    )
    says_your = any(word.base.endswith("your") for word in clause.words)
    if (purpose in ("keep", "continue") and task is Task.USAGE) or (
        clause.has(Mark.PLEASE)
        and (says_your or clause.has(Mark.YOU) or clause.words[0].base.endswith("you"))
    ):
        return True
    if task in (None, Task.REVIEW) or purpose in _TO_GET or (task is Task.USAGE and purpose):
        return False
    if clause.mood is Mood.COMMAND:
        return (
            (says_your and task is Task.UPKEEP)
            or (_is_to_upgrade(clause) and _is_in_an_order(clause))
            or (is_for_some and not is_title)
        )
    if clause.has(Mark.PLEASE):
        return task is Task.UPKEEP or clause.words[0].base != "make sure to" or not is_first
    if clause.has(Mark.YOUR, Mark.MANUALLY) or has(subject, Mark.YOU) or is_for_some:
        return not clause.has(Mark.CAN)
    if clause.mood is Mood.ADVICE:
        return task is Task.UPKEEP and (bool(subject) or not is_first)
    if not subject or clause.words[0].base == "we" or (clause.conditional and not has(subject, Mark.IF)):
        return False
    picks_some = Mark.WHICH in marks or any(word.form is Form.GERUND for word in subject[1:])
    is_firm = not clause.has(Mark.SHOULD)
    is_upkeep = task is Task.UPKEEP or (
        clause.parse.is_passive and Thing.PERMISSION in things_in(clause.words)
    )
    return (is_upkeep and (is_firm or (picks_some and clause.link is Link.MAIN))) or (
        is_firm and picks_some and clause.link is Link.MAIN
    )


def _is_order(clause: Clause) -> bool:
    return clause.mood is Mood.COMMAND and clause.parse.form is Form.BASE


def _requires(clause: Clause) -> bool:
    return clause.parse.base in ("require", "need")


def _purpose(sentence: list[Clause]) -> str:
    """The verb that says what for: "to use it", "if you want"."""
    found = (each for each in sentence if each.link is Link.PURPOSE or each.parse.base in ("want", "wish"))
    return next((each.parse.base or "other" for each in found), "")


def _task(clause: Clause) -> Task | None:
    """The work asked for, which may be a noun: "requires updating the CRDs", "a manual step is required"."""
    parse = clause.parse
    if not _requires(clause):
        is_participle = parse.form is Form.PAST and not clause.has(Mark.BE)
        return parse.verb.task if parse.verb and not is_participle else None
    is_passive = has(parse.rest, Mark.BE)
    is_work = any(
        w.task is Task.UPKEEP and (is_passive or w.form is Form.GERUND)
        for w in parse.rest[: None if is_passive else 2]
    )
    near = parse.subject + parse.rest[:3]
    if is_work or has(near, Mark.MANUALLY) or any(word.text in ("migration", "change") for word in near):
        return Task.UPKEEP
    return Task.REVIEW if Thing.PERMISSION in things_in(clause.words) else None


def _asks_for_nothing(clause: Clause) -> bool:
    """ "You need not", "give feedback", and "all users should upgrade", which asks only for the upgrade."""
    is_told = clause.link in (Link.MAIN, Link.ASIDE) or {Mark.MUST, Mark.MANUALLY} <= clause.marks
    if not is_told or clause.has(Mark.NO_LONGER) or clause.tense is Tense.LATER:
        return True
    if clause.thing is Thing.TOOLING and not clause.has(Mark.GUIDE):
        return True
    if clause.negated:
        return not clause.has(Mark.SHOULD) and not (_is_order(clause) and clause.parse.base == "upgrade")
    is_upgrade = clause.parse.base in ("upgrade", "update") and clause.parse.form is not Form.PAST
    return is_upgrade and _is_to_upgrade(clause) and not _is_in_an_order(clause)


def _is_in_an_order(clause: Clause) -> bool:
    return any(
        word.text in ("first", "directly") or word.mark in AROUND_UPGRADE | {Mark.MANUALLY}
        for word in clause.words
    )


def _is_to_upgrade(clause: Clause) -> bool:
    """To upgrade or to migrate, and nothing in particular."""
    head = head_of(clause.parse.rest)
    has_object = any(word.mark in (None, Mark.NAME, Mark.YOUR, Mark.PRONOUN) for word in head)
    is_bare = clause.parse.base in ("upgrade", "update", "migrate") and not has_object
    return is_bare or (clause.link is Link.PURPOSE and any(word.text == "migration" for word in head[:2]))
