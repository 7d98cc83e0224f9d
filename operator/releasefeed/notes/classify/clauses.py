"""Text as clauses. Each has an action, what it is done to, a tense, and whether it is negated."""

from enum import StrEnum
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.actions import Marks, Tense, action_of, tense_of
from releasefeed.notes.classify.grammar import Link, Parse, parse
from releasefeed.notes.classify.lexicon import Mark, Thing, Word
from releasefeed.notes.classify.verbs import LEADS_TO_TARGET, PREPOSITIONS, has, head_of
from releasefeed.notes.classify.words import words_of

__all__ = ["Clause", "Link", "Mood", "Name", "Slot", "Tense", "clauses_in", "clauses_of"]

# A command has no subject: it is a commit's title, or an order to the reader.
Mood = StrEnum("Mood", "STATEMENT COMMAND DUTY ADVICE ABILITY")
_MOODS = {
    Mark.ADVISED: Mood.ADVICE,
    **dict.fromkeys((Mark.MUST, Mark.SHOULD, Mark.PLEASE), Mood.DUTY),
    Mark.CAN: Mood.ABILITY,
}


# A target takes the object's place.
Slot = StrEnum("Slot", "OBJECT TARGET CONTEXT")


class Name(NamedTuple):
    text: str
    # From the noun beside it, as in "the `a` and `b` flags", or else from its spelling.
    thing: Thing | None
    slot: Slot


class Clause:
    def __init__(self, parse: Parse, neighbours: list[Parse], sentence: str, sentence_marks: Marks) -> None:
        self.parse, self.link, self.words = parse, parse.link, parse.words
        self.sentence, self.sentence_marks, self._neighbours = sentence, sentence_marks, neighbours
        self.marks = marks = {word.mark for word in self.words}
        self.action = action_of(parse, self.words, marks)
        self.tense = tense_of(parse, marks, self.action, sentence_marks)
        self.negated = Mark.NOT in marks and has(parse.subject[:1] + parse.helpers, Mark.NOT)
        self.mood = Mood.STATEMENT if parse.subject or not parse.verb else Mood.COMMAND
        if parse.helpers:
            self.mood = next((mood for mark, mood in _MOODS.items() if has(parse.helpers, mark)), self.mood)

    @property
    def conditional(self) -> bool:
        """Whether a "when" or an "if" limits it to some moments. "If you ..." only picks readers."""
        is_beside_one = any(each.link is Link.CONDITION for each in self._neighbours)
        return Mark.YOU not in self.sentence_marks and (is_beside_one or self.has(Mark.IF, Mark.AT_RUN_TIME))

    def has(self, *marks: Mark) -> bool:
        return not self.marks.isdisjoint(marks)

    @property
    def object(self) -> list[Word]:
        return self.parse.object

    @property
    def thing(self) -> Thing | None:
        """The object's type: its last noun before any preposition, or else what its name looks like."""
        head = dropwhile(lambda word: not word.thing, head_of(self.object))
        typed = [word for word in takewhile(lambda word: word.mark is not Mark.AND, head) if word.thing]
        return max(reversed(typed), key=lambda word: not word.is_name).thing if typed else None

    @property
    def names(self) -> list[Name]:
        found, slot, head = [], Slot.CONTEXT, set(head_of(self.object))
        for at, word in enumerate(self.words):
            if word.mark in PREPOSITIONS:
                slot = Slot.TARGET if word.mark in LEADS_TO_TARGET else Slot.CONTEXT
            elif word.is_name:
                own = Slot.TARGET if self.has(Mark.INSTEAD) else Slot.OBJECT if word in head else slot
                found.append(Name(word.text, _noun_beside(self.words, at) or word.thing, own))
        return found


def _noun_beside(words: list[Word], at: int) -> Thing | None:
    for side in (words[at + 1 : at + 40], reversed(words[max(at - 40, 0) : at])):
        word = next((each for each in side if each.mark not in (Mark.NAME, Mark.AND, Mark.COMMA)), None)
        if word and word.thing:
            return word.thing
    return None


def clauses_in(text: str) -> list[Clause]:
    return [clause for sentence in sentences.split(text) for clause in clauses_of(sentence)]


@lru_cache(maxsize=256)  # Renames and subjects are taken from the sentences that were just judged.
def clauses_of(sentence: str) -> list[Clause]:
    words = words_of(sentence)
    parses, marks = parse(words), {word.mark for word in words}
    return [Clause(each, parses[max(at - 1, 0) : at + 2], sentence, marks) for at, each in enumerate(parses)]
