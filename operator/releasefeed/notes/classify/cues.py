"""The words without which an entry can be no finding. Most entries lack them, and are never parsed."""

import re
from functools import cache, lru_cache

from ahocorasick_rs import BytesAhoCorasick

from releasefeed.notes.classify.lexicon import WORDS, Action
from releasefeed.notes.classify.table import NEVER, TABLE, Column

_NEGATION = re.compile("(?<=[Cc]an)(?:not|['\u2019]t)|n['\u2019]t")
_LETTERS = bytes(c + 32 if 65 <= c <= 90 else c if 97 <= c <= 122 or c == 62 else 32 for c in range(256))
# Keys of the lexicon, or its words. Those joined by a plus are all needed.
_OF_DEPRECATIONS = "deprecate end last will may+remove later+remove later+delete"
_OF_INSTRUCTIONS = """must please require guide old_behavior before_upgrade after_upgrade at_upgrade
not+upgrade should+upkeep should+usage+you should+usage+your advised+upkeep advised+usage
if+you+upkeep if+you+usage if+your+usage your+upkeep can+upkeep+kind first+upkeep
directly+upgrade keep+usage to+article+migration+usage to+migrate to+upgrade+usage
manually+upkeep manually+usage"""
# What makes one of the table's actions out of a verb that has none.
_OF_BREAKS = """default minimum by_default no_longer now contrast arrow earlier stop not+provide not+can
only+provide replace+upgrade make+form from+to+form"""
_NEEDS = {Action.DISRUPT: "disrupt+upgrade"}


def _words(text: str) -> bytes:
    """In lower case, with one space round each."""
    if "'" in text or "annot" in text or not text.isascii():
        text = _NEGATION.sub(" not", text)
    return b" ".join([b"", *text.encode().translate(_LETTERS).split(), b""])


@cache
def _cues(column: Column | None) -> list[frozenset[str]]:
    cues = f"{_OF_DEPRECATIONS} {_OF_INSTRUCTIONS}".split()
    if column is not None:
        cues += [
            *_OF_BREAKS.split(),
            *(_NEEDS.get(each, each) for each, row in TABLE.items() if row[column] < NEVER),
        ]
    return [frozenset(cue.split("+")) for cue in cues]


@cache
def _phrases() -> tuple[BytesAhoCorasick, list[frozenset[str]]]:
    """What finds each phrase that is part of a cue, and the senses of each."""
    wanted = frozenset[str]().union(*_cues(Column.UPGRADE))
    senses = ((text, wanted & {w.verb, w.thing, w.mark, w.task, w.base}) for text, w in WORDS.items())
    phrases = [(words, own) for text, own in senses if own and (words := _words(text)).strip()]
    return BytesAhoCorasick([words for words, _ in phrases]), [own for _, own in phrases]


def has_cue(text: str, column: Column | None) -> bool:
    return _holds(_senses_in(text), column)


@lru_cache(maxsize=1)  # An entry with a cue is asked about again, for instructions alone.
def _senses_in(text: str) -> frozenset[frozenset[str]]:
    finder, senses = _phrases()
    found = finder.find_matches_as_indexes(_words(text), overlapping=True)
    return frozenset([senses[match[0]] for match in found])


@lru_cache(maxsize=4096)
def _holds(found: frozenset[frozenset[str]], column: Column | None) -> bool:
    return any(map(frozenset[str]().union(*found).issuperset, _cues(column)))
