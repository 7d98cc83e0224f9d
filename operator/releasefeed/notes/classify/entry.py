"""What an entry's clauses say together: whether it breaks, and whether it deprecates."""

from collections.abc import Iterator

from releasefeed.notes.classify import sentences, table
from releasefeed.notes.classify.actions import ANNOUNCED
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense, clauses_of
from releasefeed.notes.classify.instructions import Force, Instruction, force_of, instruction_in
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word
from releasefeed.notes.classify.table import Column
from releasefeed.notes.classify.verbs import has, head_of

# A title with one of these leaves behind what is deprecated, and deprecates nothing.
_LEAVING = frozenset({Action.REPLACE, Action.MOVE, Action.ADJUST, Action.SWAP, Action.CHOOSE})


class EntryText:
    def __init__(self, text: str) -> None:
        self.source = text
        self.sentences = [clauses for each in sentences.split(text) if (clauses := clauses_of(each))]
        self.clauses = [clause for sentence in self.sentences for clause in sentence]
        self.first = self.sentences[0] if self.sentences else []

    def has(self, *marks: Mark) -> bool:
        return any(clause.has(*marks) and not clause.negated for clause in self.clauses)

    def breaking(self, column: Column) -> Iterator[Clause]:
        """What follows a new feature or a fix mostly describes it, and is read as in that section."""
        still_works, is_offered = self.has(Mark.STILL), False
        for at, sentence in enumerate(self.sentences):
            for clause in sentence:
                if clause.action in table.TABLE and table.breaks(
                    clause, column, elaborates=is_offered or at > 0
                ):
                    is_kept = still_works and clause.action in table.SUCCESSIONS
                    if not is_kept and not _only_instructs(clause, sentence, is_first=not at):
                        yield clause
                elif not at and column is not Column.UPGRADE and clause is not self.clauses[-1]:
                    is_offered = is_offered or offers(clause)
                    is_fix = clause.action is Action.FIX and clause.link is Link.MAIN and clause.parse.rest
                    column = max(column, Column.FIX if is_fix else Column.FEATURE if is_offered else column)

    def deprecating(self) -> Clause | None:
        if not any(each.action is Action.DEPRECATE or each.tense is Tense.LATER for each in self.clauses):
            return None
        done = (each for each in self.clauses if each.tense is not Tense.LATER)
        gone = {
            tuple(each.parse.subject) for each in done if each.action is Action.REMOVE or _is_unusable(each)
        }
        for sentence in self.sentences:
            for clause in sentence:
                is_told = _announces_a_break(clause) or (_deprecates(clause) and not _is_gone(clause, gone))
                if is_told and (clause.link is Link.MAIN or _is_news(clause, _opening(sentence))):
                    return clause
        return None

    def instructions(self, *, has_title: bool) -> list[Instruction]:
        numbered = enumerate(self.sentences)
        return [
            found for at, each in numbered if (found := instruction_in(each, is_first=has_title and not at))
        ]

    def mentions(self, *actions: Action) -> bool:
        """Whatever its grammar: in a warning box, the word is enough."""
        told = (each for each in self.clauses if not each.negated and not table.is_of_tooling(each))
        return any(word.verb in actions for clause in told for word in clause.words)

    def tells_of_a_fix(self) -> bool:
        """ "This release fixes ...", and at most that users should upgrade."""
        is_fix = any(word.base == "fix" for each in self.first if each.has(Mark.WE) for word in each.words)
        is_all = is_fix and len(self.sentences) == 1 + self.has(Mark.ADVISED)
        return is_all and not any(self.breaking(Column.UPGRADE))

    def is_routine(self) -> bool:
        """Whether it opens with an addition, a version bump or housekeeping."""
        if not self.first:
            return False
        clause = _opening(self.first)
        if (
            clause.action in (Action.ADD, Action.FIX)
            or clause.parse.base == "allow"
            or clause.has(Mark.AS_INTENDED)
        ):
            return True
        is_bump = clause.action in (Action.ADJUST, Action.CHANGE) and clause.has(Mark.VERSION_NUMBER)
        is_code = clause.thing is Thing.CODE and (
            not clause.has(Mark.NAME)
            or any(
                word.base in ("dependency", "import") or word.text.endswith(".go") for word in clause.words
            )
        )
        is_unseen = is_code or table.is_of_tooling(clause) or clause.has(Mark.NEEDLESS)
        return (is_bump or is_unseen) and not (clause.thing in table.SETTINGS or clause.has(Mark.HAVE))


def _opening(sentence: list[Clause]) -> Clause:
    main = [each for each in sentence if each.link is Link.MAIN] or sentence
    return next((each for each in main if each.parse.verb), main[-1])


def offers(clause: Clause) -> bool:
    if clause.negated or clause.link is not Link.MAIN or clause.action in table.TABLE:
        return False
    is_named = clause.words[0].mark is Mark.NEW or clause.words[0].thing is Thing.SUPPORT
    return is_named or clause.action in (Action.ADD, Action.PROVIDE) or clause.mood is Mood.ABILITY


def _only_instructs(clause: Clause, sentence: list[Clause], *, is_first: bool) -> bool:
    """ "Rename your values" is a step, where "existing values must be updated" tells of a break too."""
    is_outdated = clause.has(Mark.YOUR) and clause.parse.is_passive and clause.parse.base == "update"
    if is_outdated or clause.has(Mark.NOW):
        return False
    is_order = clause.mood is Mood.COMMAND and clause.action in (Action.DELETE, Action.DISRUPT)
    is_addressed = force_of(clause, sentence, is_first=is_first) >= Force.ADDRESSED
    return is_addressed or (is_order and table.certainty(clause) < 3)


def _is_news(lesser: Clause, opening: Clause) -> bool:
    """False for "Use `b`, since `a` is deprecated", where the project leaves what others deprecated."""
    if opening.action is Action.REMOVE or lesser.link in (Link.CONDITION, Link.PURPOSE):
        return False
    if opening.mood in (Mood.DUTY, Mood.ADVICE):
        return True
    is_title = opening.mood is Mood.COMMAND and opening.action is not Action.ADD
    leaves = (opening.action in _LEAVING and (is_title or lesser.link is Link.REASON)) or (
        is_title and lesser.link is not Link.ASIDE
    )
    describes = lesser.link is Link.RELATIVE and lesser.tense is Tense.STANDING and lesser.parse.is_passive
    return lesser.has(Mark.NOW) or not (leaves or describes)


def _deprecates(clause: Clause) -> bool:
    if clause.action is not Action.DEPRECATE or clause.tense is Tense.EARLIER:
        return False
    is_stated = clause.parse.subject and clause.has(Mark.BE, Mark.WAS)
    if table.is_of_tooling(clause) and not is_stated and clause.thing not in table.SETTINGS:
        return False
    # A node's maintenance mode is another thing than a feature's.
    return table.is_affirmed(clause) and (
        clause.thing is not Thing.DATA or "maintenance" not in clause.sentence
    )


def _is_unusable(clause: Clause) -> bool:
    """ "It cannot be used", and no more."""
    return clause.action is Action.REFUSE and clause.parse.base == "use" and not clause.parse.rest


def _is_gone(deprecation: Clause, gone: set[tuple[Word, ...]]) -> bool:
    """ "It was deprecated, and is now removed". `gone` has the subject of each removal."""
    subject = tuple(deprecation.parse.subject)
    is_history = deprecation.has(Mark.WAS) and not deprecation.has(Mark.HAVE)
    is_the_same = subject in gone if subject else not head_of(deprecation.object)
    return bool(gone) and (is_history or is_the_same)


def _announces_a_break(clause: Clause) -> bool:
    """With no date, "will be removed" is as often what happens to an object at run time."""
    if clause.tense is not Tense.LATER or clause.action not in ANNOUNCED:
        return False
    if not (table.is_affirmed(clause) and table.concerns_users(clause)):
        return False
    if Mark.LATER in clause.sentence_marks or clause.has(Mark.VERSION_NUMBER):
        return clause.action is not Action.CHANGE or not clause.has(Mark.MAY)
    is_plain = clause.link is Link.MAIN and clause.has(Mark.WILL) and not has(clause.parse.rest, Mark.FROM)
    is_plain = is_plain and (clause.parse.is_passive or clause.thing is Thing.SUPPORT)
    return is_plain and table.certainty(clause) > 1
