"""The words without which an entry can be no finding. Most entries lack them, and are never parsed."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from releasefeed.notes.classify.lexicon import WORDS
from releasefeed.notes.classify.table import NEVER, TABLE, Column

_NEGATION = re.compile("(?<=[Cc]an)(?:not|['\u2019]t)|n['\u2019]t")
_LETTERS = bytes(c + 32 if 65 <= c <= 90 else c if 97 <= c <= 122 or c == 62 else 32 for c in range(256))
# Keys of the lexicon, or its words. Those joined by a plus are all needed.
_OF_DEPRECATIONS = "deprecate last will may+remove later+remove later+delete"
_OF_INSTRUCTIONS = """must please require guide old_behavior before_upgrade after_upgrade at_upgrade
not+upgrade should+upkeep should+usage+you should+usage+your advised+upkeep advised+usage
if+you+upkeep if+you+usage if+your+usage your+upkeep can+upkeep+kind first+upkeep
directly+upgrade keep+usage migration+usage to+migrate to+upgrade+usage
manually+upkeep manually+usage"""
# What makes one of the table's actions out of a verb that has none.
_OF_BREAKS = """default minimum by_default no_longer now contrast arrow earlier stop not+provide not+can
only+provide make+form from+to+form"""


def _words(text: str) -> list[bytes]:
    return _NEGATION.sub(" not", text).encode().translate(_LETTERS).split()


@cache
def _cues(column: Column | None) -> list[frozenset[str]]:
    cues = f"{_OF_DEPRECATIONS} {_OF_INSTRUCTIONS}".split()
    if column is not None:
        cues += [*_OF_BREAKS.split(), *(action for action, row in TABLE.items() if row[column] < NEVER)]
    return [frozenset(cue.split("+")) for cue in cues]


@cache
def _senses() -> dict[bytes, list[tuple[bytes, frozenset[str]]]]:
    """Each phrase that is part of a cue, with its senses, filed under its longest word."""
    wanted = frozenset[str]().union(*_cues(Column.UPGRADE))
    found = defaultdict(list)
    for text, word in WORDS.items():
        senses = wanted & {word.verb, word.thing, word.mark, word.task, word.base}
        if senses and (parts := _words(text)):
            found[max(parts, key=len)].append((b" ".join(parts), senses))
    return dict(found)


def has_cue(text: str, column: Column | None) -> bool:
    words, known = _words(text), _senses()
    line = b" ".join(words)
    found = (senses for word in known.keys() & words for phrase, senses in known[word] if phrase in line)
    return _holds(frozenset[str]().union(*found), column)


@lru_cache(maxsize=4096)
def _holds(senses: frozenset[str], column: Column | None) -> bool:
    return any(cue <= senses for cue in _cues(column))
