"""The rule engine. The rules are in `wording`.

A rule is tried only on an entry that holds one of its cue words, so most entries cost one set lookup.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.sentences import Sentence
from releasefeed.notes.patterns import Pattern

# Words are runs of letters, and the ">" of an arrow.
_LETTERS = bytes(c + 32 if 65 <= c <= 90 else c if 97 <= c <= 122 or c == 62 else 32 for c in range(256))
# Sentences of one entry whose reading is remembered.
_MOST_KEPT = 1000
_SUBORDINATE = Pattern(
    r"""(?:\b(?:when|whenever|if|where|after|once|until|unless|whether|because|before|while|ensures?|ensuring
    |sure|so that|since(?! (?:\w+ )?VERSION)|even though|in case)\b(?! \w+ing \S+ $)[^,;:]*+
    | \b(?:(?<!note )that(?: is| are)?|which|who|as(?! of)(?: \S+){1,3}) )$"""
)
# A pattern that is tied to the start of a sentence also holds after a component's name.
_SCOPE = Pattern(r"(?:(?:[^\s:]{1,40}+ ?){1,3}+: ){1,2}+")
_REPAIR = Pattern(
    r"""^(?:[^:]{1,40}: ){0,3}(?:(?:fix(?:es|ed|ing)?|resolve[sd]?|address(?:es|ed)?|avoid(?:s|ed)?
    |prevent(?:s|ed)?|handle[sd]?) (?:(?![,;:.] |\bby\b).)*+ | (?:previously(?! deprecated)|before this
    |in the past|until now)\b(?:(?!\bnow\b).)*+)"""
)


class Weight(IntEnum):
    """How sure a rule is. A section sets the least weight that counts in it."""

    HINT = 1
    POSSIBLE = 2
    LIKELY = 3
    CERTAIN = 4
    NONE = 5


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    weight: Weight
    # Words of which the sentence must hold one.
    cues: str
    pattern: str
    # The rule does not hold for a sentence in which any of these is found.
    unless: Sequence[str] = ()
    # Whether it also holds after "when", "if" and the like, or inside the description of a bug.
    anywhere: bool = False

    def holds(self, words: str) -> bool:
        pattern = _compiled(self.pattern)
        match = pattern.search(words)
        if match and not self.anywhere:
            if (repair := _REPAIR.match(words)) and match.start() < repair.end():
                match = pattern.search(words, repair.end())
            start = match.start() if match else 0
            if start and words[start].isalpha() and _SUBORDINATE.search(words, max(start - 200, 0), start):
                return False
        elif not match and ": " in words and (scope := _SCOPE.match(words)):
            match = pattern.match(words[scope.end() :])
        return bool(match) and not any(_compiled(veto).search(words) for veto in self.unless)


@dataclass(frozen=True, slots=True)
class Hit:
    rule: Rule
    sentence: Sentence


class Wording:
    """An entry's text, with its sentences read only once a rule needs them."""

    __slots__ = ("_read", "_sentences", "text", "vocabulary")

    def __init__(self, text: str) -> None:
        self.text = text
        self.vocabulary = set(words_in(text))
        self._sentences: list[tuple[str, set[bytes]]] | None = None
        self._read: dict[str, Sentence] = {}

    def sentences_with(self, cues: frozenset[bytes]) -> Iterator[tuple[str, set[bytes]]]:
        if self._sentences is None:
            parts = sentences.split(self.text)
            if len(parts) > _MOST_KEPT:
                return ((s, set(found)) for s in parts if not cues.isdisjoint(found := words_in(s)))
            self._sentences = [(s, set(words_in(s)) if len(parts) > 1 else self.vocabulary) for s in parts]
        return (sentence for sentence in self._sentences if not cues.isdisjoint(sentence[1]))

    def read(self, sentence: str) -> Sentence:
        if sentence not in self._read:
            if len(self._read) > _MOST_KEPT:
                self._read.clear()
            self._read[sentence] = sentences.read(sentence)
        return self._read[sentence]


class Rules:
    def __init__(self, *rules: Rule) -> None:
        self.rules = sorted(rules, key=lambda rule: -rule.weight)
        self._by_cue: dict[bytes, list[int]] = {}
        for index, rule in enumerate(self.rules):
            for cue in rule.cues.encode().split():
                self._by_cue.setdefault(cue, []).append(index)
        self._cues = {
            weight: frozenset(c for c, found in self._by_cue.items() if self.rules[found[0]].weight >= weight)
            for weight in Weight
        }

    def hits(self, wording: Wording, least: Weight = Weight.HINT) -> Iterator[Hit]:
        """The weightiest rule that holds for each sentence."""
        cues = self._cues[least]
        for text, vocabulary in wording.sentences_with(cues):
            sentence = wording.read(text)
            for index in sorted({index for cue in cues & vocabulary for index in self._by_cue[cue]}):
                rule = self.rules[index]
                if rule.weight >= least and rule.holds(sentence.words):
                    yield Hit(rule, sentence)
                    break

    def cues(self, least: Weight) -> frozenset[bytes]:
        return self._cues[least]

    def first(self, wording: Wording, least: Weight = Weight.HINT) -> Hit | None:
        if self._cues[least].isdisjoint(wording.vocabulary):
            return None
        return next(self.hits(wording, least), None)


def words_in(text: str) -> list[bytes]:
    return text.encode().translate(_LETTERS).split()


@cache
def _compiled(source: str) -> Pattern:
    return Pattern(source)
