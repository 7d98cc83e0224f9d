"""Which clauses tell of a breaking change: a table of section by action.

A cell is the least `certainty` that a clause with that action needs in that section.
"""

from enum import IntEnum, auto
from itertools import takewhile

from releasefeed.notes.classify.actions import LOSSES, things_in
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Tense
from releasefeed.notes.classify.lexicon import Action, Mark, Thing
from releasefeed.notes.classify.verbs import has, head_of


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
    Action.DELETE:    (0,     3,      4,      4,      5,     NEVER),
    Action.RENAME:    (0,     1,      2,      2,      3,     4),
    Action.REPLACE:   (0,     3,      3,      4,      NEVER, NEVER),
    Action.MOVE:      (0,     3,      3,      3,      NEVER, NEVER),
    Action.CHANGE:    (0,     2,      3,      3,      5,     NEVER),
    Action.DEFAULT:   (0,     0,      1,      1,      4,     4),
    Action.DISABLE:   (0,     2,      3,      4,      NEVER, NEVER),
    Action.REQUIRE:   (0,     0,      1,      2,      2,     4),
    Action.REFUSE:    (0,     1,      1,      2,      3,     NEVER),
    Action.FAIL:      (0,     1,      2,      3,      NEVER, NEVER),
    Action.RESTRICT:  (0,     2,      3,      3,      4,     NEVER),
    Action.IGNORE:    (0,     3,      3,      4,      NEVER, NEVER),
    Action.CEASE:     (0,     3,      3,      3,      NEVER, NEVER),
    Action.SWAP:      (0,     2,      3,      NEVER,  NEVER, NEVER),
    Action.DIFFER:    (0,     3,      NEVER,  NEVER,  NEVER, NEVER),
    Action.USED_TO:   (0,     1,      3,      NEVER,  NEVER, NEVER),
    Action.BREAK:     (0,     3,      3,      3,      3,     3),
    Action.DISRUPT:   (0,     3,      3,      3,      3,     NEVER),
}
# fmt: on

# How things stand describes a feature, or a bug. In these sections it is news only with these actions.
_NEWS_IN = {
    Column.FEATURE: {Action.REMOVE, Action.RENAME, Action.BREAK},
    Column.FIX: {Action.REQUIRE, Action.RENAME},
}
# What users set or read by name.
SETTINGS = list(Thing)[: list(Thing).index(Thing.SUPPORT)]
_POINTS: dict[Thing | None, int] = {
    **dict.fromkeys((Thing.VERSION, Thing.PERMISSION, Thing.FORM, Thing.PART, Thing.DEFAULT), 1),
    **dict.fromkeys((*SETTINGS, Thing.MINIMUM), 2),
    Thing.CONDITION: 1,
    Thing.SUPPORT: 3,
}
_NAMES = (Mark.NAME, Mark.VERSION_NUMBER, Mark.NUMBER)
SUCCESSIONS = frozenset({Action.RENAME, Action.REPLACE, Action.MOVE, Action.CHANGE, Action.SWAP})
# What developers do to their code, and the product to its objects, as well as a release to its users.
_EDITS = LOSSES | SUCCESSIONS | {Action.DISABLE, Action.IGNORE, Action.CEASE}
_ABOUT_CODE_TOO = (_EDITS | {Action.RESTRICT}) - {Action.RENAME}
_NEGATIVE = {Action.REMOVE, Action.CEASE, Action.DEFAULT, Action.REFUSE, Action.DIFFER}
# In the plain present these tell how the product works, unless they are passive.
_ROUTINE = {Action.SWAP, Action.FAIL, Action.IGNORE, Action.DISABLE, Action.MOVE, Action.RENAME}


def breaks(clause: Clause, column: Column, *, elaborates: bool = False) -> bool:
    """`elaborates`: the clause follows its entry's first sentence, or the offer of a feature."""
    action, is_standing = clause.action, clause.tense is Tense.STANDING
    if not (is_standing or clause.tense is Tense.NOW) or certainty(clause) < TABLE[action][column]:
        return False
    if not (is_asserted(clause) and concerns_users(clause)):
        return False
    if action is Action.DEFAULT and _is_of_a_new_feature(clause, elaborates=elaborates):
        return False
    is_foreseen = clause.has(Mark.WILL, Mark.MAY, Mark.CAN) and not clause.has(Mark.NOW, Mark.NO_LONGER)
    columns = {column, Column.FEATURE} if elaborates and column is not Column.UPGRADE else {column}
    is_news = _is_always_news(clause) or all(action in _NEWS_IN.get(each, TABLE) for each in columns)
    describes = (
        is_standing and (column > Column.CHANGED or action is Action.RESTRICT) and _only_describes(clause)
    )
    return not describes and (is_news or not (is_standing or is_foreseen))


def _is_always_news(clause: Clause) -> bool:
    """A minimum or a permission that is needed binds also those who do not use the new feature."""
    binds_all = not {Thing.MINIMUM, Thing.PERMISSION}.isdisjoint(things_in(clause.words))
    return clause.action in (Action.USED_TO, Action.DISRUPT) or (
        clause.action is Action.REQUIRE and binds_all
    )


def _is_of_a_new_feature(clause: Clause, *, elaborates: bool) -> bool:
    """ "Add a cache, set to 1 GB by default", "this feature is disabled by default"."""
    parse = clause.parse
    if elaborates and (clause.link is Link.ASIDE or not (parse.subject or head_of(parse.rest))):
        return True
    is_off = parse.said is Action.DISABLE or not (parse.verb or parse.helpers)
    is_a_feature = any(word.base in ("feature", "support") for word in parse.subject) or not parse.verb
    return is_off and is_a_feature and clause.has(Mark.BY_DEFAULT) and not clause.has(Mark.NOW, Mark.WAS)


def _only_describes(clause: Clause) -> bool:
    """How the product works, as its manual would say it: "it defaults to 4", "the exporter needs a token"."""
    parse = clause.parse
    if clause.action is Action.RESTRICT and clause.has(Mark.ONLY):
        return not clause.has(Mark.AT_LEAST)
    if clause.action is Action.DEFAULT:
        is_told = parse.said in (None, Action.CHOOSE, Action.DISABLE, Action.CHANGE, Action.ADJUST)
        return not (is_told or has(parse.helpers, Mark.BE)) or has(parse.words[:1], Mark.BY_DEFAULT)
    if clause.action is Action.REQUIRE and not parse.is_passive:
        is_in_brackets = clause.link is Link.ASIDE and not parse.subject
        return is_in_brackets or not clause.has(Mark.VERSION_NUMBER, Mark.AT_LEAST, Mark.NEW)
    return clause.action in _ROUTINE and not parse.is_passive


def certainty(clause: Clause) -> int:
    """From 0 to 5: how plainly a clause says that something that users rely on has changed."""
    action, subject = clause.action, clause.parse.subject
    if action in (Action.BREAK, Action.DISRUPT):
        return 3 * _is_done_by_the_upgrade(clause)
    if action is Action.USED_TO:
        return 3 if Mark.NOW in clause.sentence_marks else 1
    if action is Action.DIFFER:
        return 3 * has(subject[-1:], Mark.NAME)
    points = 1 + _exposure(clause) + _emphasis(clause)
    if clause.tense is Tense.NOW:
        points += clause.has(Mark.NOW, Mark.NO_LONGER) or 0 < len(subject) < len(clause.words)
    elif action not in (Action.DEFAULT, Action.REMOVE, *SUCCESSIONS):
        points -= not has(subject, *_NAMES)
    is_fallback = clause.parse.base in ("default", "set") and not (subject or clause.has(Mark.BY_DEFAULT))
    is_at_run_time = (
        clause.conditional
        and clause.thing is not Thing.SUPPORT
        and not clause.has(Mark.WAS, Mark.NO_LONGER, Mark.WE)
    )
    return max(0, min(points - 3 * (is_at_run_time and (action in _EDITS or is_fallback)), 5))


def _emphasis(clause: Clause) -> int:
    """Points for wording that is seldom used of anything but a break."""
    base, is_now = clause.parse.base, clause.has(Mark.NOW)
    match clause.action:
        case Action.REMOVE:
            return 2 * has(clause.object, Mark.OLD) + clause.has(Mark.NO_LONGER)
        case Action.DELETE:
            return 2 * (has(clause.object, Mark.OLD) or is_now)
        case Action.DEFAULT:
            return 2 * (base in ("change", "disable") or (base == "default" and is_now))
        case Action.CHANGE:
            is_told = clause.mood is Mood.STATEMENT and {Mark.FROM, Mark.TO} <= clause.marks
            return clause.has(Mark.HAVE, Mark.WAS) + 2 * is_told
        case Action.CEASE:
            return (clause.parse.said is Action.BEHAVE) - (clause.mood is Mood.COMMAND and not base)
        case Action.REQUIRE:
            return 2 * clause.has(Mark.AT_LEAST) + clause.has(Mark.NEW)
        case Action.RESTRICT:
            return 2 * clause.has(Mark.AT_LEAST) + (base == "add")
    return base in ("downgrade", "roll back")


def _exposure(clause: Clause) -> int:
    """Points for the object's type, and one for naming it."""
    action, words = clause.action, clause.object
    head = [word for word in head_of(words) if word.mark in (None, *_NAMES)]
    is_title = clause.mood is Mood.COMMAND or (action is Action.SWAP and not clause.parse.verb)
    if is_title and action in _ABOUT_CODE_TOO and len(clause.parse.rest) != 1:
        # In a commit's title, CamelCase outside backticks is as often the name of a Go type.
        words = [word for word in words if not (word.is_name and word.base.isalpha())]
    typed, named = max((_POINTS.get(word.thing, 0) for word in words), default=0), has(words, *_NAMES)
    if not is_title or action not in _EDITS:
        return typed + named
    # A commit's title is held to its own object: "Remove the label sorter from the API" names no label.
    if action is Action.SWAP:
        return min(typed + named - 1, 1)
    if not head or {Mark.FROM, Mark.TO} <= clause.marks:
        return typed + named if head or action is Action.RENAME else -1
    if typed < 2 and head[-1].thing is not Thing.FORM:
        named = has(head_of(words), *_NAMES)
    if not (head[-1].thing or head[-1].mark):
        typed = max(0, *(_POINTS.get(word.thing, 0) - 1 for word in head))
    return typed + named


def _is_done_by_the_upgrade(clause: Clause) -> bool:
    """Pods restart and things break every day. It is news where the upgrade does it."""
    if not clause.parse.subject:
        return False
    if clause.action is Action.DISRUPT:
        return clause.parse.is_by_the_upgrade or clause.has(Mark.AT_UPGRADE, Mark.AFTER_UPGRADE)
    hits_users = clause.has(Mark.YOU, Mark.YOUR) or clause.parse.base not in ("affect", "impact")
    is_foreseen = clause.has(Mark.WILL, Mark.MAY, Mark.CAN) or clause.parse.is_by_the_release
    return hits_users and is_foreseen and not clause.conditional


def is_asserted(clause: Clause) -> bool:
    """False also for what is only supposed, or only said of something else."""
    return clause.link in (Link.MAIN, Link.ASIDE) and is_affirmed(clause)


def is_affirmed(clause: Clause) -> bool:
    """False for what is denied or offered."""
    action = clause.action
    if clause.negated:
        # Unless the "not" is what made the action: "is not served" refuses, and "do not reject" does not.
        return action is not clause.parse.said and action in _NEGATIVE and clause.mood is not Mood.ADVICE
    if clause.mood is Mood.ABILITY or (clause.has(Mark.MAY) and clause.tense is Tense.NOW):
        may_need_work = action is Action.REQUIRE and clause.has(Mark.MAY) and clause.has(Mark.YOU, Mark.YOUR)
        return may_need_work or action in (Action.BREAK, Action.DISRUPT) or clause.has(Mark.NO_LONGER)
    return clause.mood in (Mood.STATEMENT, Mood.COMMAND) or action in (
        Action.REQUIRE,
        Action.DEFAULT,
        Action.DEPRECATE,
    )


def is_of_tooling(clause: Clause) -> bool:
    """In "the flag and its docs", the docs are a second object."""
    told = takewhile(lambda word: word.base not in ("due to", "because of"), clause.words)
    found = (at for at, word in enumerate(told) if word.thing is Thing.TOOLING)
    words = clause.words
    return any(
        not has(words[max(at - 2, 0) : at], Mark.AND) and Thing.FIELD not in things_in(words[at + 1 : at + 2])
        for at in found
    )


def concerns_users(clause: Clause) -> bool:
    """False for a change that users do not see, or are glad of."""
    action, subject, things = clause.action, clause.parse.subject, things_in(clause.words)
    is_for_new_clusters = has(subject[:1], Mark.NEW) and Thing.DATA in things_in(subject)
    if is_of_tooling(clause) or clause.has(Mark.AS_INTENDED) or is_for_new_clusters:
        return False
    if action is Action.REQUIRE:
        is_of_the_build = Thing.CODE in things and (
            Thing.VERSION in things or clause.has(Mark.VERSION_NUMBER)
        )
        is_relief = any(
            word.text in ("less", "fewer", "only") for word in clause.parse.helpers + clause.parse.rest[:1]
        )
        return not (is_of_the_build or is_relief) and (clause.words[0].base != "we" or clause.has(Mark.NOW))
    thing, head, is_now = clause.thing, head_of(clause.object), clause.tense is Tense.NOW
    if clause.mood is Mood.COMMAND:
        # The project moves its code about, or moves off what others deprecated.
        is_public = thing in (*SETTINGS, Thing.SUPPORT) or (thing is Thing.FORM and clause.has(Mark.NAME))
        is_of_code = Thing.CODE in things and (action is Action.MOVE or not is_public)
        if (is_of_code and action is not Action.DEFAULT) or (
            action in _EDITS - LOSSES and has(head, Mark.OLD)
        ):
            return False
    elif Thing.CODE in things_in(head[-1:] + subject[-1:]) and not {*SETTINGS} & {*things_in(subject)}:
        return is_now and (clause.has(Mark.NAME, Mark.NUMBER) or action is Action.DEFAULT)
    elif action is not Action.CEASE and (clause.has(Mark.NO_LONGER) or (is_now and thing in SETTINGS)):
        return True
    is_relief = (thing is Thing.BURDEN and Thing.DEFAULT not in things_in(head)) or has(head, Mark.NEEDLESS)
    only_fixes = clause.parse.base == "reject" and not subject and not has(head, Mark.NAME)
    return not (is_relief and (action in _EDITS - {Action.RENAME} or only_fixes))
