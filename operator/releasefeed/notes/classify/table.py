"""Which clauses tell of a breaking change: a table of section by action.

A cell is the least `certainty` that a clause with that action needs in that section.
"""

from enum import IntEnum, auto

from releasefeed.notes.classify.actions import things_in
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense
from releasefeed.notes.classify.grammar import has, head_of
from releasefeed.notes.classify.lexicon import Action, Mark, Thing


class Column(IntEnum):
    UPGRADE = 0
    CHANGED = auto()
    GENERAL = auto()
    FEATURE = auto()
    FIX = auto()
    CHORE = auto()


NEVER = 9
# fmt: off
TABLE = {
    #                 UPGRADE CHANGED GENERAL FEATURE FIX    CHORE
    Action.REMOVE:    (0,     1,      2,      2,      4,     4),
    Action.DELETE:    (0,     3,      4,      4,      5,     5),
    Action.RENAME:    (0,     1,      2,      2,      3,     4),
    Action.REPLACE:   (0,     3,      3,      4,      5,     NEVER),
    Action.MOVE:      (0,     2,      3,      3,      5,     NEVER),
    Action.CHANGE:    (0,     2,      3,      3,      5,     NEVER),
    Action.DEFAULT:   (0,     1,      1,      1,      2,     3),
    Action.DISABLE:   (0,     2,      3,      4,      NEVER, NEVER),
    Action.REQUIRE:   (0,     1,      2,      2,      2,     4),
    Action.REFUSE:    (0,     1,      1,      2,      3,     NEVER),
    Action.FAIL:      (0,     1,      2,      3,      NEVER, NEVER),
    Action.RESTRICT:  (0,     2,      3,      3,      4,     NEVER),
    Action.IGNORE:    (0,     3,      3,      4,      NEVER, NEVER),
    Action.CEASE:     (0,     3,      3,      3,      5,     NEVER),
    Action.SWAP:      (0,     2,      3,      4,      NEVER, NEVER),
    Action.DIFFER:    (0,     3,      NEVER,  NEVER,  NEVER, NEVER),
    Action.USED_TO:   (0,     1,      3,      NEVER,  NEVER, NEVER),
    Action.BREAK:     (0,     3,      3,      3,      3,     3),
    Action.DISRUPT:   (0,     3,      3,      3,      3,     NEVER),
}
# fmt: on

# How things stand describes a feature, or a bug. In these sections it is news only with these actions.
_NEWS_IN = {
    Column.FEATURE: {Action.REMOVE, Action.RENAME, Action.BREAK},
    Column.FIX: {Action.REQUIRE, Action.RENAME, Action.BREAK},
}
# What users set or read by name.
SETTINGS = list(Thing)[: list(Thing).index(Thing.SUPPORT)]
_POINTS: dict[Thing | None, int] = {
    **dict.fromkeys((Thing.VERSION, Thing.PERMISSION, Thing.FORM, Thing.PART, Thing.DEFAULT), 1),
    **dict.fromkeys((*SETTINGS, Thing.MINIMUM), 2),
    Thing.SUPPORT: 3,
}
_NAMES = (Mark.NAME, Mark.VERSION_NUMBER, Mark.NUMBER)
_LOSSES = frozenset({Action.REMOVE, Action.DELETE})
SUCCESSIONS = frozenset({Action.RENAME, Action.REPLACE, Action.MOVE, Action.CHANGE, Action.SWAP})
# What developers do to their code, and the product to its objects, as well as a release to its users.
_EDITS = _LOSSES | SUCCESSIONS | {Action.DISABLE, Action.IGNORE, Action.CEASE}


def breaks(clause: Clause, column: Column, *, elaborates: bool = False) -> bool:
    """`elaborates`: the clause is not in its entry's first sentence."""
    action = clause.action
    if action not in TABLE or clause.tense in (Tense.EARLIER, Tense.LATER) or not concerns_users(clause):
        return False
    describes = clause.tense is Tense.STANDING or (
        clause.has(Mark.WILL) and not clause.has(Mark.NOW, Mark.NO_LONGER)
    )
    is_news = action in _NEWS_IN.get(Column.FEATURE if elaborates and column else column, TABLE)
    if describes and not (is_news or action is Action.USED_TO or Thing.MINIMUM in things_in(clause.words)):
        return False
    return certainty(clause) >= TABLE[action][column]


def certainty(clause: Clause) -> int:
    """From 0 to 5: how plainly a clause says that something that users rely on has changed."""
    action, subject = clause.action, clause.parse.subject
    if action in (Action.BREAK, Action.DISRUPT):
        return 3 * _is_done_by_the_upgrade(clause)
    if action is Action.USED_TO:
        return 3 if Mark.NOW in clause.sentence_marks else 1
    if action is Action.DIFFER:
        return 3 * has(subject[-1:], Mark.NAME)
    if clause.tense is Tense.STANDING and _only_describes(clause):
        return 0
    points = 1 + _exposure(clause)
    if action in _LOSSES:
        points += 2 * has(clause.object, Mark.OLD) + clause.has(Mark.NO_LONGER)
    elif action is Action.CHANGE:
        points += clause.has(Mark.HAVE, Mark.WAS)
    elif action is Action.CEASE:
        points += points == 1 and clause.parse.verb is not None and clause.parse.verb.verb is Action.BEHAVE
    elif action in (Action.REQUIRE, Action.RESTRICT):
        points += 2 * clause.has(Mark.AT_LEAST) + (
            clause.parse.base == "add" or (action is Action.REQUIRE and clause.has(Mark.NEW))
        )
    if clause.tense is Tense.NOW:
        points += clause.has(Mark.NOW, Mark.NO_LONGER) or bool(
            subject and (clause.parse.verb or clause.parse.helpers)
        )
    elif action not in (Action.DEFAULT, Action.REMOVE, *SUCCESSIONS):
        points -= not has(subject, *_NAMES)
    is_fallback = action is Action.DEFAULT and clause.mood is Mood.COMMAND and not clause.has(Mark.BY_DEFAULT)
    if (
        (action in _EDITS or is_fallback)
        and clause.conditional
        and not clause.has(Mark.WAS, Mark.NO_LONGER, Mark.WE)
    ):
        points -= 3
    return max(0, min(points, 5))


def _only_describes(clause: Clause) -> bool:
    """How the product works, as its manual would say it: "it defaults to 4", "the exporter needs a token"."""
    parse = clause.parse
    if clause.action is Action.DEFAULT:
        return parse.base == "default" or has(parse.words[:1], Mark.BY_DEFAULT)
    if parse.is_passive:
        return False
    if clause.action is Action.REQUIRE:
        return not clause.has(Mark.VERSION_NUMBER, Mark.AT_LEAST, Mark.NEW, Mark.MUST)
    return clause.action in (
        Action.SWAP,
        Action.FAIL,
        Action.IGNORE,
        Action.DISABLE,
        Action.MOVE,
        Action.RENAME,
    )


def _exposure(clause: Clause) -> int:
    """Points for the object's type, and one for naming it."""
    words = clause.object
    typed, named = max((_POINTS.get(word.thing, 0) for word in words), default=0), has(words, *_NAMES)
    if clause.mood is not Mood.COMMAND or clause.action not in _EDITS:
        return typed + named
    # A commit's title is held to its own object: "Remove the label sorter from the API" names no label.
    head = [word for word in head_of(words) if word.mark in (None, *_NAMES)]
    if clause.action is Action.SWAP:
        return min(typed + named - 1, 1)
    if not head or {Mark.FROM, Mark.TO} <= clause.marks:
        return typed + named if head or clause.action is Action.RENAME else -1
    if typed < 2 and head[-1].thing is not Thing.FORM:
        named = has(head, *_NAMES)
    if not (head[-1].thing or head[-1].mark):
        typed = max(0, *(_POINTS.get(word.thing, 0) - 1 for word in head))
    return typed + named


def _is_done_by_the_upgrade(clause: Clause) -> bool:
    """Pods restart and things break every day. It is news where the upgrade does it."""
    subject = clause.parse.subject
    if clause.action is Action.BREAK:
        hits_users = clause.has(Mark.YOU, Mark.YOUR) or clause.parse.base not in ("affect", "impact")
        return hits_users and (clause.has(Mark.WILL, Mark.MAY, Mark.CAN) or clause.parse.is_by_the_release)
    is_the_upgrade = any(word.base in ("upgrade", "this upgrade") for word in subject)
    return is_the_upgrade or (bool(subject) and clause.has(Mark.AT_UPGRADE, Mark.AFTER_UPGRADE))


def is_asserted(clause: Clause) -> bool:
    """False for what is denied, supposed, offered, or only said of something else."""
    action = clause.action
    if clause.link not in (Link.MAIN, Link.ASIDE):
        return False
    if clause.negated and action not in (Action.REFUSE, Action.DIFFER) and not clause.has(Mark.BY_DEFAULT):
        return action in (Action.REMOVE, Action.CEASE, Action.DEFAULT) and clause.has(
            Mark.NO_LONGER, Mark.NOW, Mark.WILL
        )
    if clause.mood is Mood.ABILITY or (clause.has(Mark.MAY) and clause.tense is Tense.NOW):
        is_risk = action in (Action.BREAK, Action.DISRUPT) or (
            action is Action.REQUIRE and clause.has(Mark.MAY)
        )
        return is_risk or clause.has(Mark.NOT, Mark.NO_LONGER)
    return clause.mood in (Mood.STATEMENT, Mood.COMMAND) or action in (Action.REQUIRE, Action.DEFAULT)


def is_of_tooling(clause: Clause) -> bool:
    """In "the flag and its docs", the docs are a second object."""
    words = clause.words
    return any(
        w.thing is Thing.TOOLING and not has(words[max(at - 2, 0) : at], Mark.AND)
        for at, w in enumerate(words)
    )


def concerns_users(clause: Clause) -> bool:
    """False for a change that users do not see, or are glad of."""
    if not is_asserted(clause) or is_of_tooling(clause) or clause.has(Mark.AS_INTENDED):
        return False
    action, thing, head = clause.action, clause.thing, head_of(clause.object)
    has_code = Thing.CODE in things_in(clause.words)
    if action is Action.REQUIRE:
        is_our_need = clause.words[0].base == "we" and not clause.has(Mark.NOW)
        return not (is_our_need or (has_code and clause.has(Mark.VERSION_NUMBER)))
    if clause.mood is Mood.COMMAND:
        # The project moves its code about, or moves off what others deprecated.
        if (
            has_code
            and (action is Action.MOVE or thing not in (*SETTINGS, Thing.SUPPORT))
            and action is not Action.DEFAULT
        ):
            return False
        if action in _EDITS - _LOSSES and has(head, Mark.OLD):
            return False
    elif Thing.CODE in things_in(head[-1:] + clause.parse.subject[-1:]):
        return clause.tense is Tense.NOW and (clause.has(Mark.NAME) or action is Action.DEFAULT)
    elif action not in _EDITS or (
        clause.tense is Tense.NOW and action is not Action.CEASE and thing in SETTINGS
    ):
        return True
    if action is Action.REMOVE and clause.has(Mark.NO_LONGER):
        return True
    is_relief = thing is Thing.BURDEN or has(head, Mark.NEEDLESS)
    return not (is_relief and (action in _EDITS or clause.parse.base == "reject"))
