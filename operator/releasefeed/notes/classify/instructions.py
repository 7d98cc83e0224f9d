"""Which sentences tell users to do something, how firmly, and when."""

from enum import IntEnum, auto
from typing import NamedTuple

from releasefeed.api.finding import Timing
from releasefeed.notes.classify.actions import things_in
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense, clauses_in
from releasefeed.notes.classify.lexicon import Action, Form, Mark, Task, Thing
from releasefeed.notes.classify.verbs import AROUND_UPGRADE, has, head_of
from releasefeed.notes.classify.words import words_of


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
    # It only says what must hold, which may be the change itself.
    is_requirement: bool


# A sentence with one of these as its purpose tells how to get something new.
_TO_GET = frozenset({"use", "enable", "try", "trigger", "want", "wish"})


def is_step(text: str) -> bool:
    main = [each for each in clauses_in(text[:300]) if each.parse.verb and each.link is Link.MAIN][:1]
    return any(each.has(Mark.YOU) or (_is_order(each) and _task(each)) for each in main)


def timing_in(text: str) -> Timing | None:
    marks = {word.mark for word in words_of(text)}
    is_after = Mark.AFTER_UPGRADE in marks
    return Timing.BEFORE if Mark.BEFORE_UPGRADE in marks else Timing.AFTER if is_after else None


def instruction_in(sentence: list[Clause], *, is_first: bool) -> Instruction | None:
    """`is_first`: the sentence may be a commit's title, which orders nobody."""
    force, at = max((force_of(each, sentence, is_first=is_first), at) for at, each in enumerate(sentence))
    if not force:
        return None
    clause, is_implied, marks = sentence[at], force is Force.IMPLIED, sentence[at].sentence_marks
    is_offer = (is_implied and clause.mood is Mood.ABILITY) or _is_to_get(clause, sentence)
    required = Mark.MUST in marks or not (is_offer or Mark.ADVISED in marks)
    return Instruction(force, clause.sentence, required, is_implied and clause.action is Action.REQUIRE)


def force_of(clause: Clause, sentence: list[Clause], *, is_first: bool) -> Force:
    is_guide = Mark.GUIDE in clause.marks
    if clause is sentence[0] and clause.link is Link.PURPOSE and _is_for_the_upgrade(clause):
        return Force.ADDRESSED
    if clause.mood is Mood.STATEMENT and not is_guide and clause.parse.said is not Action.REQUIRE:
        return Force.NONE
    marks, task = clause.sentence_marks, _task(clause)
    is_duty = clause.mood in (Mood.DUTY, Mood.ADVICE) or (task and clause.parse.said is Action.REQUIRE)
    is_order = (
        _is_order(clause)
        and bool(task or is_guide)
        and (len(clause.words) > 1 or clause.parse.base == "ensure")
    )
    is_offer = clause.mood is Mood.ABILITY
    if not (is_duty or is_order or is_offer or is_guide) or _asks_for_nothing(clause, task, sentence):
        return Force.NONE
    # Each clause looks at the others, so their number is bounded.
    sentence = sentence[:12]
    opening = next((each for each in sentence if each.parse.verb), clause)
    opens_as_one = opening.link is Link.MAIN and _is_order(opening) and not opening.parse.lead
    is_title = is_first and is_order and opens_as_one
    if is_title and (opening.action in (Action.FIX, Action.ADD) or (task is Task.REVIEW and not is_guide)):
        return Force.NONE
    purposes = (
        each
        for each in (sentence if has(clause.parse.subject, Mark.YOU) else [opening])
        if each.link is Link.PURPOSE
    )
    is_for_upgrade = marks & AROUND_UPGRADE or any(map(_is_to_upgrade, purposes))
    if (is_duty or is_order) and (is_for_upgrade or (is_order and clause.negated)):
        return Force.TIED_TO_UPGRADE
    if is_guide:
        is_link = not clause.parse.verb and clause.has(Mark.NAME, Mark.VERSION_NUMBER)
        return Force.ADDRESSED if is_duty or is_link or clause.parse.base == "follow" else Force.IMPLIED
    if Mark.OLD_BEHAVIOR in marks and (is_offer or task in (Task.UPKEEP, Task.USAGE)):
        return Force.ADDRESSED
    if is_offer:
        if task is Task.UPKEEP and clause.thing is Thing.KIND:
            return Force.ADDRESSED
        is_implied = bool(task and marks & {Mark.YOU, Mark.WITH, Mark.INSTEAD, *AROUND_UPGRADE}) and not (
            is_first or Mark.WILL in marks
        )
    elif _is_addressed(clause, task, sentence, is_first=is_title or (is_first and not is_order)):
        return Force.ADDRESSED
    elif is_title:
        is_implied = Mark.INSTEAD in marks or (
            task is Task.USAGE and Mark.CONTRAST in marks and sum(word.is_name for word in clause.words) > 1
        )
    else:
        is_implied = bool(task) or clause.has(Mark.MUST, Mark.PLEASE) or has(clause.parse.subject, Mark.YOU)
    return Force.IMPLIED if is_implied else Force.NONE


def _is_addressed(clause: Clause, task: Task | None, sentence: list[Clause], *, is_first: bool) -> bool:
    parse, purpose, is_upkeep = clause.parse, _purpose(sentence), task is Task.UPKEEP
    if_you = any(
        each.link is Link.CONDITION and has(each.parse.subject, Mark.YOU, Mark.YOUR) for each in sentence
    )
    says_you = any(word.base.endswith(("you", "your")) for word in clause.words)
    if (purpose in ("keep", "continue") and task is Task.USAGE) or (clause.has(Mark.PLEASE) and says_you):
        return True
    if not task or _is_to_get(clause, sentence):
        return False
    if task is Task.REVIEW or (purpose and not is_upkeep):
        you_must = (
            clause.has(Mark.MUST) and has(parse.subject, Mark.YOU) and sentence[0].link is not Link.PURPOSE
        )
        is_yours = has(parse.subject, Mark.YOU) or clause.has(Mark.PLEASE)
        return (you_must and not clause.has(Mark.ONLY)) or (if_you and is_yours and clause.mood is Mood.DUTY)
    if clause.mood is Mood.COMMAND:
        is_a_step = clause.words[-1].text == "first" or (_is_to_upgrade(clause) and _is_in_an_order(clause))
        return (is_upkeep and (says_you or is_a_step)) or (
            (if_you or clause.has(Mark.MANUALLY)) and not is_first
        )
    if clause.has(Mark.PLEASE):
        return is_upkeep or not (is_first and clause.words[0].base == "make sure to")
    if if_you or clause.has(Mark.YOUR, Mark.MANUALLY) or has(parse.subject, Mark.YOU):
        return not clause.has(Mark.CAN)
    if clause.mood is Mood.ADVICE:
        return is_upkeep and (bool(parse.subject) or not is_first or clause.has(Mark.FROM))
    is_at_run_time = clause.conditional and not has(parse.subject, Mark.IF)
    if not parse.subject or clause.words[0].base == "we" or is_at_run_time:
        return False
    # Two of three: it is work on what users have, it is a "must", and it says which of them.
    is_work = is_upkeep or (parse.is_passive and Thing.PERMISSION in things_in(clause.words))
    says_which = Mark.WHICH in clause.sentence_marks or Form.GERUND in (w.form for w in parse.subject[1:])
    return is_work + (not clause.has(Mark.SHOULD)) + (says_which and clause.link is Link.MAIN) > 1


def _is_for_the_upgrade(purpose: Clause) -> bool:
    """Whatever follows "To migrate your pools" or "To get the old behavior" is an instruction."""
    is_a_move = purpose.parse.base in ("migrate", "convert", "upgrade") and purpose.has(Mark.YOUR)
    return is_a_move or purpose.has(Mark.OLD_BEHAVIOR)


def _is_order(clause: Clause) -> bool:
    return clause.mood is Mood.COMMAND and clause.parse.form is Form.BASE


def _purpose(sentence: list[Clause]) -> str:
    """The verb that says what for: "to use it", "if you want"."""
    found = (each for each in sentence if each.link is Link.PURPOSE or each.parse.base in ("want", "wish"))
    return next((each.parse.base or "other" for each in found), "")


def _is_to_get(clause: Clause, sentence: list[Clause]) -> bool:
    """ "Set it to use the cache" offers something. "Update your manifests to use `b`" does not."""
    opens_with_it = sentence[0].link in (Link.PURPOSE, Link.CONDITION) and Mark.YOUR not in clause.marks
    return _purpose(sentence) in _TO_GET and (opens_with_it or _task(clause) is not Task.UPKEEP)


def _task(clause: Clause) -> Task | None:
    """The work asked for, which may be a noun: "requires updating the CRDs", "a manual step is required"."""
    parse = clause.parse
    if not parse.base and clause.has(Mark.MUST) and has(parse.subject[-1:], Mark.YOU):
        return Task.USAGE
    if not parse.verb or (parse.form is Form.PAST and not clause.has(Mark.BE)):
        return None
    if parse.said is not Action.REQUIRE:
        return parse.verb.task
    near = parse.subject + parse.rest[:3]
    verbs = parse.rest if has(parse.rest, Mark.BE) else [w for w in parse.rest[:2] if w.form is Form.GERUND]
    is_work = has(near, Mark.MANUALLY) or any(
        word.text in ("migration", "change", "changes") for word in near
    )
    if is_work or any(word.task is Task.UPKEEP for word in verbs):
        return Task.UPKEEP
    return Task.REVIEW if Thing.PERMISSION in things_in(clause.words) else None


def _asks_for_nothing(clause: Clause, task: Task | None, sentence: list[Clause]) -> bool:
    """ "You need not", "give feedback", and "all users should upgrade", which asks only for the upgrade."""
    is_told = clause.link in (Link.MAIN, Link.ASIDE) or (
        clause.has(Mark.MUST)
        and (clause.has(Mark.WILL) or (clause.has(Mark.MANUALLY) and not clause.conditional))
    )
    is_of_tooling = (
        clause.thing is Thing.TOOLING
        and not clause.has(Mark.GUIDE)
        and clause.parse.base not in ("review", "follow")
    )
    is_easy = any(word.text in ("only", "just") for word in clause.parse.subject[-1:] + clause.parse.helpers)
    if (
        not is_told
        or is_of_tooling
        or (is_easy and task is not Task.UPKEEP)
        or clause.has(Mark.NO_LONGER)
        or clause.tense is Tense.LATER
    ):
        return True
    if clause.negated:
        return not clause.has(Mark.SHOULD, Mark.PLEASE) and not (
            _is_order(clause) and clause.parse.base == "upgrade"
        )
    is_upgrade = clause.parse.base in ("upgrade", "update") and clause.parse.form is not Form.PAST
    return (
        is_upgrade and _is_to_upgrade(clause) and not _is_in_an_order(clause) and _purpose(sentence) != "use"
    )


def _is_in_an_order(clause: Clause) -> bool:
    is_timed = clause.has(Mark.MANUALLY, *AROUND_UPGRADE) or {Mark.MUST, Mark.FROM} <= clause.marks
    return is_timed or any(word.text in ("first", "directly") for word in clause.words)


def _is_to_upgrade(clause: Clause) -> bool:
    """To upgrade or to migrate, and nothing in particular."""
    head = head_of(clause.parse.rest)
    has_object = any(word.mark in (None, Mark.NAME, Mark.YOUR, Mark.PRONOUN) for word in head)
    is_bare = clause.parse.base in ("upgrade", "update", "migrate") and not has_object
    return is_bare or (clause.link is Link.PURPOSE and any(word.text == "migration" for word in head[:2]))
