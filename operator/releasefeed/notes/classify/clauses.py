"""Text as clauses. Each has an action, what it is done to, a tense, and whether it is negated."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.grammar import PREPOSITIONS, Link, Parse, parse
from releasefeed.notes.classify.lexicon import Action, Form, Mark, Thing, Word
from releasefeed.notes.classify.words import words_of

__all__ = ["Clause", "Link", "Mood", "Name", "Slot", "Tense", "clauses_in"]


class Tense(Enum):
    EARLIER = auto()
    # What this release does: "Remove", "has been removed", "now needs".
    NOW = auto()
    # How things are, which may or may not be news: "needs".
    STANDING = auto()
    LATER = auto()


class Mood(Enum):
    STATEMENT = auto()
    # No subject: a commit's title, or an order to the reader.
    COMMAND = auto()
    DUTY = auto()
    ADVICE = auto()
    ABILITY = auto()


class Slot(Enum):
    OBJECT = auto()
    # What takes the object's place.
    TARGET = auto()
    CONTEXT = auto()


class Name(NamedTuple):
    text: str
    # The noun beside it, as in "the `a` and `b` flags".
    thing: Thing | None
    slot: Slot


@dataclass(slots=True)
class Clause:
    sentence: str
    parse: Parse
    words: list[Word]
    marks: set[Mark | None]
    # The words that say what the action is done to.
    object: list[Word]
    mood: Mood
    negated: bool
    action: Action = Action.OTHER
    tense: Tense = Tense.NOW

    @property
    def link(self) -> Link:
        return self.parse.link

    @property
    def thing(self) -> Thing | None:
        """The object's type: the last noun before any preposition."""
        head = _before_preposition(self.object)
        return next((word.thing for word in reversed(head) if word.thing), None)

    @property
    def names(self) -> list[Name]:
        found, slot = [], Slot.CONTEXT
        head = _before_preposition(self.object)
        for index, word in enumerate(self.words):
            if word.mark in PREPOSITIONS or word.mark is Mark.ARROW:
                slot = Slot.TARGET if word.mark in _LEADS_TO_TARGET else Slot.CONTEXT
            elif word.is_name:
                own = Slot.TARGET if Mark.INSTEAD in self.marks else Slot.OBJECT if word in head else slot
                found.append(Name(word.text, _noun_beside(self.words, index), own))
        return found

    @property
    def unknown_words(self) -> list[str]:
        return [word.text for word in self.words if not (word.verb or word.thing or word.mark)]


_LEADS_TO_TARGET = frozenset({Mark.TO, Mark.WITH, Mark.SUCCESSOR, Mark.ARROW})
_MOODS = {
    Mark.ADVISED: Mood.ADVICE,
    Mark.MUST: Mood.DUTY,
    Mark.SHOULD: Mood.DUTY,
    Mark.PLEASE: Mood.DUTY,
    Mark.CAN: Mood.ABILITY,
}


def clauses_in(text: str) -> list[Clause]:
    return [
        _clause(sentence, each) for sentence in sentences.split(text) for each in parse(words_of(sentence))
    ]


def _clause(sentence: str, parsed: Parse) -> Clause:
    words, verb = parsed.words, parsed.verb
    helpers = {word.mark for word in parsed.helpers}
    has_subject = any(word.mark is not Mark.WE for word in parsed.subject)
    is_passive = verb is None or (has_subject and verb.form in (Form.PAST, Form.STATE))
    done_to = parsed.subject if is_passive else _before_preposition(parsed.rest) and parsed.rest
    plain = Mood.STATEMENT if has_subject or not verb else Mood.COMMAND
    clause = Clause(
        sentence,
        parsed,
        words,
        marks={word.mark for word in words},
        object=done_to or parsed.subject or parsed.rest,
        mood=next((mood for mark, mood in _MOODS.items() if mark in helpers), plain),
        negated=Mark.NOT in helpers or any(word.mark is Mark.NOT for word in parsed.subject[:1]),
    )
    clause.action = (verb and verb.verb) or Action.OTHER
    return clause


def _before_preposition(words: list[Word]) -> list[Word]:
    return words[: next((at for at, word in enumerate(words) if word.mark in PREPOSITIONS), len(words))]


def _noun_beside(words: list[Word], at: int) -> Thing | None:
    for side in (words[at + 1 : at + 40], reversed(words[max(at - 40, 0) : at])):
        word = next((each for each in side if each.mark not in (Mark.NAME, Mark.AND, Mark.COMMA)), None)
        if word and word.thing:
            return word.thing
    return None
