"""The words without which an entry can be no finding. Most entries have none, and are never parsed."""

from collections import defaultdict
from functools import cache

from releasefeed.notes.classify.grammar import AROUND_UPGRADE
from releasefeed.notes.classify.lexicon import WORDS, Action, Mark, Thing
from releasefeed.notes.classify.table import NEVER, TABLE, Column

_LETTERS = bytes(c + 32 if 65 <= c <= 90 else c if 97 <= c <= 122 or c == 62 else 32 for c in range(256))
# What can make a deprecation or an instruction of an entry, in any section.
_ALWAYS = {
    Mark.WILL,
    Mark.MAY,
    Mark.LAST,
    Mark.LATER,
    Mark.MUST,
    Mark.SHOULD,
    Mark.ADVISED,
    Mark.PLEASE,
    Mark.YOU,
}
_ALWAYS |= {Mark.GUIDE, Mark.CAN, Mark.OLD_BEHAVIOR, Mark.YOUR, *AROUND_UPGRADE}
# What gives a plain verb one of the table's actions.
_MAKE_AN_ACTION = {Mark.NO_LONGER, Mark.NOW, Mark.BY_DEFAULT, Mark.CONTRAST, Mark.ARROW, Mark.EARLIER}
_OTHERS = ("stop", "not", "only", "keep", "migration", "migrate", "first", "make")


def _words(text: str) -> list[bytes]:
    return text.replace("n't", " not").encode().translate(_LETTERS).split()


@cache
def _cues(column: Column | None) -> dict[bytes, list[frozenset[bytes]]]:
    """Each cue's words, filed under the longest of them."""
    actions = {Action.DEPRECATE, Action.REQUIRE}
    actions |= {action for action, row in TABLE.items() if column is not None and row[column] < NEVER}
    marks = _ALWAYS | (_MAKE_AN_ACTION if column is not None else set())
    found = defaultdict(list)
    for text, word in WORDS.items():
        is_cue = word.verb in actions or word.mark in marks or word.thing in (Thing.DEFAULT, Thing.MINIMUM)
        if (is_cue or word.base in _OTHERS) and (parts := _words(text)):
            found[max(parts, key=len)].append(frozenset(parts))
    return dict(found)


def has_cue(text: str, column: Column | None) -> bool:
    cues, words = _cues(column), set(_words(text))
    return any(cue <= words for word in cues.keys() & words for cue in cues[word])
