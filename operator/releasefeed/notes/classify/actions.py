"""What a parsed clause does, and when. "No longer serves" is a removal, as "drops" is."""

import re
from enum import StrEnum

from releasefeed.notes.classify.grammar import Link, Parse
from releasefeed.notes.classify.lexicon import Action, Form, Mark, Thing, Word
from releasefeed.notes.classify.verbs import PREPOSITIONS, has, head_of

Marks = set[Mark | None]
# NOW is what this release does: "Remove", "has been removed", "now needs". STANDING is how things are, which
# may or may not be news: "needs".
Tense = StrEnum("Tense", "EARLIER NOW STANDING LATER")

_ALTERING = frozenset({Action.CHANGE, Action.ADJUST, Action.REPLACE, Action.RELAX})
# Verbs that say little by themselves. A later word may hold the action: "make it required".
_PLAIN = frozenset({None, Action.CHOOSE, Action.BEHAVE, Action.OTHER, Action.PROVIDE, Action.FAULT})
_PREDICATIVE = frozenset({Form.EVENT, Form.STATE, Form.PAST})
_PREDICATES = frozenset({Action.REMOVE, Action.REQUIRE, Action.DEPRECATE, Action.DISABLE})
_NARROWED = _PLAIN - {Action.FAULT} | {Action.ADD}
_OFFERING = frozenset({Action.ADD, Action.FIX, Action.DEPRECATE})
LOSSES = frozenset({Action.REMOVE, Action.DELETE})
_OF_A_MINIMUM = frozenset({Thing.MINIMUM, Thing.VERSION})
_NEWS = frozenset({Mark.NOW, Mark.WILL})
# The version of an image or a chart, and not that of something that clients must speak.
_BUNDLED = re.compile(
    r"(?!.*\b(?:tls|api|storage|protocol|schema|format)\b).*?"
    r"(?:(?<!this )\b(?:version|tag)\b|\bv\d+\.\d|\d\.\d+\.\d"
    r"|image [^\d]{0,80}\d|\bup(?:dat|grad).{0,80}image)"
)
_SETTING = frozenset({Action.DEFAULT, Action.REQUIRE, Action.DISABLE})
# Nobody misses these when they stop.
_UNWELCOME = {Action.FAULT, Action.FAIL, Action.REFUSE, Action.REQUIRE, Action.RESTRICT, Action.IGNORE}
_UNWELCOME |= {Action.DISRUPT, Action.BREAK}
# In the past tense, these tell of how it was before, or of a bug.
_HOW_IT_WAS = frozenset({Action.FAULT, Action.FAIL, Action.REFUSE, Action.REQUIRE, Action.IGNORE})
# With "will", these can announce a later release's break.
ANNOUNCED = {Action.REMOVE, Action.RENAME, Action.REPLACE, Action.CHANGE, Action.DEFAULT, Action.DISABLE}
ANNOUNCED |= {Action.REQUIRE, Action.REFUSE, Action.FAIL, Action.RESTRICT, Action.IGNORE, Action.DELETE}
# With "will" and a version. For any other action, the version is more often this release's.
_OFTEN_DATED = frozenset({Action.REMOVE, Action.DEFAULT, Action.REQUIRE, Action.RENAME})
_WHEN = ("in", "after", "as of", "starting with", "starting in", "starting from")
# Nouns that are their verb's action: "add validation", "mark it for removal", "cause downtime".
_EVENTS_AFTER: dict[Action | None, set[Action]] = {
    Action.ADD: {Action.RESTRICT, Action.REFUSE, Action.CHANGE, Action.DEPRECATE},
    Action.CHOOSE: {Action.DEPRECATE},
    Action.FAULT: {Action.DISRUPT},
}
_ENDS_A_PHRASE = PREPOSITIONS | {Mark.AND, Mark.NOW, Mark.COMMA}


def things_in(words: list[Word]) -> list[Thing]:
    return [word.thing for word in words if word.thing]


def action_of(parse: Parse, words: list[Word], marks: Marks) -> Action:
    said = parse.said
    negated, is_news = has(parse.helpers, Mark.NOT), not marks.isdisjoint(_NEWS)
    if Mark.NO_LONGER in marks or (negated and is_news) or "stop" in [word.base for word in parse.helpers]:
        return _ceased(parse, marks)
    if words[0].mark is Mark.EARLIER and Mark.OLD not in marks:
        was_a_fault = negated or any(word.verb in _UNWELCOME for word in words)
        return Action.OTHER if was_a_fault else Action.USED_TO
    if said is Action.DEFAULT:
        # "Default timeout" alone is a noun, and "default it" is said of something new.
        return said if is_news or (Mark.TO in marks and Mark.PRONOUN not in marks) else Action.OTHER
    if said in LOSSES:
        return _removal(parse, said)
    if Mark.BY_DEFAULT in marks and said not in _OFFERING and parse.base != "support":
        return Action.DEFAULT
    if predicate := _predicate(parse):
        return predicate
    things = {word.thing for word in words}
    if Thing.DEFAULT in things and _sets_a_default(parse, marks):
        # Each release moves the versions of what it bundles.
        is_bump = _BUNDLED.match(" ".join(word.text.lower() for word in words))
        return Action.ADJUST if is_bump and said not in (Action.CHANGE, Action.REPLACE) else Action.DEFAULT
    if _demands(parse, marks, things):
        return Action.REQUIRE
    if negated and (said is Action.PROVIDE or Mark.CAN in marks):
        return Action.REFUSE
    may_narrow = Mark.ONLY in marks and (said is Action.PROVIDE or (is_news and said in _NARROWED))
    if may_narrow and has(parse.subject[:1] + parse.helpers + parse.rest[:1] + parse.rest[-1:], Mark.ONLY):
        return Action.RESTRICT
    if said in _ALTERING:
        if said is Action.REPLACE and parse.is_by_the_upgrade:
            return Action.DISRUPT
        return Action.CHANGE if Thing.FORM in things and {Mark.FROM, Mark.TO, Mark.NUMBER} <= marks else said
    return _plain(parse, marks) if said in _PLAIN or not said else said


def _ceased(parse: Parse, marks: Marks) -> Action:
    said = parse.said
    if parse.base.endswith("effect"):
        return Action.IGNORE
    if Mark.BY_DEFAULT in marks or said is Action.DEFAULT:
        return Action.DEFAULT
    if said in _UNWELCOME or Mark.MUST in marks:
        return Action.RELAX
    if Mark.WILL in marks and marks.isdisjoint({Mark.NO_LONGER, Mark.NOW, Mark.VERSION_NUMBER, Mark.LATER}):
        return Action.DIFFER
    if Mark.CAN in marks or Action.PROVIDE in ([said] if said else [word.verb for word in parse.rest[:2]]):
        return Action.REMOVE
    # "Secrets no longer referenced" only describes them.
    describes = parse.form is Form.PAST and not has(parse.helpers, Mark.BE, Mark.WAS)
    return Action.OTHER if describes else Action.CEASE


def _removal(parse: Parse, said: Action) -> Action:
    """What goes decides: support ends, and data is lost. A controller that "removes" is only at work."""
    things = things_in(head_of(parse.object) or head_of(parse.subject))
    if Thing.SUPPORT in things:
        return Action.REMOVE
    if parse.subject and things[-1:] == [Thing.DATA] and not has(parse.helpers, Mark.WAS):
        return Action.DISRUPT
    is_a_title = (
        parse.form is Form.BASE
        and not parse.helpers
        and len(parse.subject) == 1
        and not parse.subject[0].form
    )
    is_a_release = is_a_title or parse.is_by_the_release or has(parse.words, Mark.VERSION_NUMBER)
    return said if is_a_release or parse.is_passive or not parse.subject else Action.DIFFER


def _predicate(parse: Parse) -> Action | None:
    """The action of a word that is not the verb: "mark it as deprecated", "add validation"."""
    words, found = parse.rest if parse.verb or parse.helpers else parse.subject, None
    if parse.helpers and has(words[:1], Mark.LAST):
        return Action.DEPRECATE if any(word.base in ("release", "version") for word in words) else None
    for at, word in enumerate(words):
        if (
            word.form in _PREDICATIVE
            and _is_predicate(parse, words, at)
            and not has(words[:at], Mark.CONTRAST)
        ):
            found = word.verb
    return found


def _is_predicate(parse: Parse, words: list[Word], at: int) -> bool:
    word, said, after = words[at], parse.said, words[at + 1 : at + 2]
    ends = all(each.mark in _ENDS_A_PHRASE for each in after)
    if word.form is Form.EVENT:
        is_object = word.verb in _EVENTS_AFTER.get(said, ()) and parse.base not in ("use", "enable")
        is_title = not said and (not at or word.base in ("removal", "deprecation", "deprecation of"))
        return at < 4 and (ends or " " in word.text) and (is_object or is_title)
    if word.form is Form.STATE:
        if word.verb in (Action.FAULT, Action.PROVIDE):
            return said is Action.CHOOSE and parse.base != "set"
        is_told = (
            word.verb in (Action.CHANGE, Action.RESTRICT)
            or word.base == "stricter"
            or (not said and bool(parse.helpers))
        )
        return (ends or is_told) and said in _PLAIN | {Action.CHANGE, Action.MOVE}
    if word.verb not in _PREDICATES:
        return False
    if said is Action.ADD:
        return word.verb is Action.REQUIRE and has(words[at - 1 : at], Mark.NEW)
    is_of_a_setting = word.verb is Action.REQUIRE and has(words[at - 1 : at], Mark.ARTICLE, Mark.NAME)
    is_so_called = word.verb is Action.DEPRECATE and at > 0 and words[at - 1].text == "as" and said in _PLAIN
    return (is_so_called or said in (None, Action.CHOOSE, Action.CHANGE)) and bool(ends or is_of_a_setting)


def _sets_a_default(parse: Parse, marks: Marks) -> bool:
    said, phrase = parse.said, " ".join(word.base for word in parse.rest)
    if parse.base in ("make", "use"):
        # "Make it the default", and not "make the default configurable".
        return ("default" if parse.base == "make" else "for default") in phrase.removeprefix("the default")
    if Thing.DEFAULT not in things_in(head_of(parse.object)):
        return False
    if said is Action.CHOOSE and Mark.TO in marks:
        return True
    if said in _PLAIN:
        return parse.is_passive and (Mark.NOW in marks or (not said and bool(marks & {Mark.WILL, Mark.NEW})))
    return said in _ALTERING and (parse.base != "update" or Mark.TO in marks or "value" in phrase)


def _demands(parse: Parse, marks: Marks, things: set[Thing | None]) -> bool:
    """A raised minimum, or a "must" that is about things and not about people."""
    head = head_of(parse.object) if not things.isdisjoint(_OF_A_MINIMUM) else []
    if Thing.MINIMUM in things_in(head) or "require" in [word.base for word in head[:2]]:
        is_raised = parse.said in _ALTERING - {Action.RELAX}
        if Mark.VERSION_NUMBER in marks or (is_raised and (Thing.VERSION in things or Mark.FROM in marks)):
            return is_raised or parse.said in (None, Action.CHOOSE)
        return Thing.VERSION in things and not parse.verb
    if not (parse.helpers and has(parse.helpers, Mark.MUST)):
        return False
    return Mark.NOW in marks or (bool(parse.subject) and marks.isdisjoint({Mark.YOU, Mark.WE}))


def _plain(parse: Parse, marks: Marks) -> Action:
    said, rest = parse.said, parse.rest
    if Mark.ARROW in marks and Mark.NAME in marks and Mark.VERSION_NUMBER not in marks:
        return Action.RENAME
    if Mark.CONTRAST in marks and said is not Action.FAULT:
        return Action.CHANGE if things_in(rest).count(Thing.FORM) > 1 else Action.SWAP
    if parse.base == "make" and has(rest[-2:-1], Mark.ARTICLE) and rest[-1].thing is Thing.FORM:
        return Action.CHANGE
    if marks.isdisjoint(_NEWS) or said is Action.PROVIDE:
        return said or Action.OTHER
    # "Is now `b`", "is now a list", "changed the way it is set".
    first = [word for word in rest if word.mark is not Mark.ARTICLE and not said][:1]
    is_another = has(parse.helpers, Mark.BE) and (has(first, Mark.NAME) or Thing.FORM in things_in(first))
    return Action.CHANGE if is_another or has(parse.lead, Mark.WHICH) else Action.DIFFER


def tense_of(parse: Parse, marks: Marks, action: Action, sentence: Marks) -> Tense:
    helping = {word.mark for word in parse.helpers}
    if helping & {Mark.WILL, Mark.MAY}:
        is_later = Mark.LATER in sentence or _is_announced(parse, action)
        return Tense.LATER if is_later and Mark.NOW not in marks else Tense.NOW
    if action is Action.REMOVE and marks & {Mark.LATER, Mark.EARLIER} and Mark.OLD not in marks:
        return Tense.LATER if Mark.LATER in marks else Tense.EARLIER
    if parse.base == "end" and parse.form is Form.THIRD_PERSON and has(parse.rest, Mark.VERSION_NUMBER):
        return Tense.LATER
    if Mark.EARLIER in helping:
        return Tense.EARLIER
    if Mark.NOW in marks or Mark.NO_LONGER in marks:
        return Tense.NOW
    if Mark.WAS in helping or (parse.form is Form.PAST and Mark.BE not in helping):
        return _past(parse, action)
    # "Defaults to 4" describes, and "Default to 4" changes.
    describes = (
        action in _SETTING and parse.form in (Form.THIRD_PERSON, Form.GERUND) and parse.said not in _ALTERING
    )
    if parse.subject and (parse.verb or parse.helpers):
        is_told = parse.is_by_the_release and not (describes and has(parse.subject, Mark.PRONOUN))
        return Tense.NOW if is_told or (action is Action.REPLACE and not parse.is_passive) else Tense.STANDING
    return Tense.STANDING if describes or parse.link is not Link.MAIN else Tense.NOW


def _is_announced(parse: Parse, action: Action) -> bool:
    """ "It will be removed", "2.0 will", "it will change in v3"."""
    if (action is Action.REMOVE and parse.said in LOSSES) or (
        parse.is_by_the_release and has(parse.subject, Mark.VERSION_NUMBER)
    ):
        return True
    words = parse.words
    leads = (words[max(at - 2, 0) : at] for at, word in enumerate(words) if word.mark is Mark.VERSION_NUMBER)
    is_dated = any(word.base in _WHEN for lead in leads for word in lead)
    return is_dated and action in _OFTEN_DATED and not has(parse.helpers, Mark.MUST)


def _past(parse: Parse, action: Action) -> Tense:
    if action is Action.DEPRECATE and parse.rest and parse.rest[0].base in ("in", "since", "by", "for"):
        return Tense.EARLIER
    was_so = parse.form is Form.GERUND or has(parse.helpers, Mark.NOT) or parse.said in _HOW_IT_WAS
    if was_so and (parse.subject or not head_of(parse.rest)):
        return Tense.EARLIER
    # "Add a cache, disabled by default".
    return Tense.STANDING if not parse.subject and has(parse.rest[:1], Mark.BY_DEFAULT) else Tense.NOW
