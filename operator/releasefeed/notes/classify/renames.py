"""Pairs each old name in a text with its new one."""

from collections.abc import Iterator

from releasefeed.api.finding import Rename
from releasefeed.notes.classify.clauses import Clause, clauses_in
from releasefeed.notes.classify.lexicon import Action, Mark
from releasefeed.notes.classify.table import SETTINGS
from releasefeed.notes.classify.verbs import LEADS_TO_TARGET

_RENAMING = frozenset({Action.RENAME, Action.REPLACE, Action.MOVE})
_MOST = 200


def renames_in(text: str) -> list[Rename]:
    found: dict[str, str] = {}
    for clause in clauses_in(text):
        has_two_names = sum(word.is_name for word in clause.words) > 1
        if has_two_names and not clause.negated and clause.parse.base != "split":
            for old, new in _pairs(_runs(clause)):
                found.setdefault(old, new)
    return [Rename(from_=old, to=new) for old, new in found.items() if old and new and old != new][:_MOST]


def _runs(clause: Clause) -> list[list[str]]:
    """The clause's names, cut at each word that leads from old names to new ones."""
    verb = clause.parse.verb
    action = verb.verb if verb else None
    is_of_a_name = action is Action.CHANGE and any(
        word.base in ("name", "group", "label", "prefix") for word in clause.object
    )
    joining = LEADS_TO_TARGET if action in _RENAMING or is_of_a_name else {Mark.SUCCESSOR, Mark.ARROW}
    runs: list[list[str]] = [[]]
    # In "`a` in `Pool` to `b`", the second name only says where.
    is_place = False
    for at, word in enumerate(clause.words):
        following = [each.mark for each in clause.words[at + 1 : at + 3]]
        says_is = word.mark is Mark.NOW and verb is None and following == [Mark.NAME]
        if word.mark in joining or says_is or (word is verb and word.text in ("now called", "now named")):
            runs += [[]] if runs[-1] else []
            is_place = False
        elif word.mark is Mark.FROM and following[:1] == [Mark.NAME] and len(runs) == 1:
            runs, is_place = [[]], False
        elif word.mark in (Mark.PREPOSITION, Mark.AND, Mark.COMMA):
            is_place = word.mark is Mark.PREPOSITION and bool(runs[-1])
        elif word.is_name and not is_place:
            # In "the `Pool` field `a`", the first name only says whose.
            is_owned = at > 1 and clause.words[at - 1].thing in SETTINGS and clause.words[at - 2].is_name
            runs[-1][len(runs[-1]) - is_owned :] = [word.text]
    return runs


def _pairs(runs: list[list[str]]) -> Iterator[tuple[str, str]]:
    """In "a to b, c to d", the run "b, c" ends one pair and starts the next."""
    old = runs[0]
    for run in runs[1:]:
        is_last = run is runs[-1]
        new = run[: len(old)] if is_last or len(run) > len(old) else run[:1]
        if len(new) in (1, len(old)):
            yield from zip(old, new * len(old), strict=False)
        old = run[len(new) :]
