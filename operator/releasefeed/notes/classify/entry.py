"""What an entry's clauses say together: whether it breaks, and whether it deprecates."""

from collections.abc import Iterator

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.actions import ANNOUNCED
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense, clauses_of
from releasefeed.notes.classify.grammar import has, head_of
from releasefeed.notes.classify.instructions import Force, Instruction, force_of, instruction_in
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word
from releasefeed.notes.classify.table import (
    SETTINGS,
    SUCCESSIONS,
    TABLE,
    Column,
    breaks,
    certainty,
    concerns_users,
    is_asserted,
    is_of_tooling,
)

# A title with one of these leaves behind what is deprecated, and deprecates nothing.
_LEAVING = frozenset({Action.REPLACE, Action.MOVE, Action.ADJUST, Action.SWAP, Action.CHOOSE})


class EntryText:
    def __init__(self, text: str) -> None:
        self.sentences = [clauses for each in sentences.split(text) if (clauses := clauses_of(each))]
        self.clauses = [clause for sentence in self.sentences for clause in sentence]

    def has(self, *marks: Mark) -> bool:
        return any(clause.has(*marks) and not clause.negated for clause in self.clauses)

    def breaking(self, column: Column) -> Iterator[Clause]:
        """What follows a new feature or a fix mostly describes it, and is read as in that section."""
        still_works = self.has(Mark.STILL)
        for at, sentence in enumerate(self.sentences):
            for clause in sentence:
                if breaks(clause, column, elaborates=at > 0):
                    if not (
                        (still_works and clause.action in SUCCESSIONS)
                        or _only_instructs(clause, sentence, is_first=not at)
                    ):
                        yield clause
                elif not at and column is not Column.UPGRADE:
                    is_fix = clause.action is Action.FIX and clause.link is Link.MAIN and clause.parse.rest
                    column = max(
                        column, Column.FIX if is_fix else Column.FEATURE if offers(clause) else column
                    )

    def deprecating(self) -> Clause | None:
        removals = [
            each for each in self.clauses if each.action is Action.REMOVE and each.tense is not Tense.LATER
        ]
        gone = {tuple(each.parse.subject) for each in removals}
        for sentence in self.sentences:
            opening = _opening(sentence)
            leaves = opening.action in _LEAVING and opening.mood is Mood.COMMAND
            for clause in sentence:
                if clause.link is Link.ASIDE and (
                    opening.action is Action.REMOVE or (leaves and not clause.has(Mark.NOW))
                ):
                    continue
                if _announces_a_break(clause) or (_deprecates(clause) and not _is_gone(clause, gone)):
                    return clause
        return None

    def instructions(self, *, has_title: bool) -> list[Instruction]:
        found = (
            instruction_in(each, is_first=has_title and not at) for at, each in enumerate(self.sentences)
        )
        return [each for each in found if each]

    def is_routine(self) -> bool:
        """Whether it opens with an addition, a version bump or housekeeping."""
        if not self.sentences:
            return False
        clause = _opening(self.sentences[0])
        if clause.action is Action.ADD or clause.thing in SETTINGS:
            return clause.action is Action.ADD
        is_bump = clause.action is Action.ADJUST and clause.has(Mark.VERSION_NUMBER)
        is_unseen = (
            is_of_tooling(clause)
            or clause.has(Mark.NEEDLESS)
            or (clause.thing is Thing.CODE and not clause.has(Mark.NAME))
        )
        return is_bump or is_unseen or (clause.action is Action.PROVIDE and not clause.negated)


def _opening(sentence: list[Clause]) -> Clause:
    return next((each for each in sentence if each.parse.verb and each.link is Link.MAIN), sentence[-1])


def offers(clause: Clause) -> bool:
    if clause.negated or clause.link is not Link.MAIN or clause.action in TABLE:
        return False
    is_named = clause.words[0].mark is Mark.NEW or clause.words[0].thing is Thing.SUPPORT
    return is_named or clause.action in (Action.ADD, Action.PROVIDE) or clause.mood is Mood.ABILITY


def _only_instructs(clause: Clause, sentence: list[Clause], *, is_first: bool) -> bool:
    """ "Rename your values" is a step, where "existing values must be updated" tells of a break too."""
    if clause.has(Mark.NOW) or (
        clause.has(Mark.YOUR) and clause.parse.is_passive and clause.parse.base == "update"
    ):
        return False
    is_chore = clause.mood is Mood.COMMAND and clause.action in (Action.DELETE, Action.DISRUPT)
    return (is_chore and certainty(clause) < 3) or force_of(
        clause, sentence, is_first=is_first
    ) >= Force.ADDRESSED


def _deprecates(clause: Clause) -> bool:
    if clause.action is not Action.DEPRECATE or clause.tense is Tense.EARLIER or is_of_tooling(clause):
        return False
    # A node's maintenance mode is another thing than a feature's.
    return is_asserted(clause) and (clause.thing is not Thing.DATA or "maintenance" not in clause.sentence)


def _is_gone(deprecation: Clause, gone: set[tuple[Word, ...]]) -> bool:
    """ "It was deprecated, and is now removed". `gone` has the subject of each removal."""
    subject = tuple(deprecation.parse.subject)
    is_history = deprecation.has(Mark.WAS) and not deprecation.has(Mark.HAVE)
    return bool(gone) and (
        is_history or not head_of(deprecation.object) or (bool(subject) and subject in gone)
    )


def _announces_a_break(clause: Clause) -> bool:
    """With no date, "will be removed" is as often what happens to an object at run time."""
    if clause.tense is not Tense.LATER or clause.action not in ANNOUNCED or not concerns_users(clause):
        return False
    if Mark.LATER in clause.sentence_marks or clause.has(Mark.VERSION_NUMBER):
        return True
    is_plain = clause.link is Link.MAIN and clause.has(Mark.WILL) and not has(clause.parse.rest, Mark.FROM)
    return is_plain and certainty(clause) > 1
