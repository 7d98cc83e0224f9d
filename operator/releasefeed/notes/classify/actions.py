"""What a parsed clause does, and when. "No longer serves" is a removal, as "drops" is."""

from enum import StrEnum

from releasefeed.notes.classify.grammar import PREPOSITIONS, Link, Parse, has, head_of
from releasefeed.notes.classify.lexicon import Action, Form, Mark, Thing, Word

Marks = set[Mark | None]
# NOW is what this release does: "Remove", "has been removed", "now needs". STANDING is how things are, which
# may or may not be news: "needs".
Tense = StrEnum("Tense", "EARLIER NOW STANDING LATER")

_ALTERING = frozenset({Action.CHANGE, Action.ADJUST, Action.REPLACE, Action.RELAX})
# Verbs that say little by themselves. A later word may hold the action: "make it required".
_PLAIN = frozenset({None, Action.CHOOSE, Action.BEHAVE, Action.OTHER, Action.PROVIDE, Action.FAULT})
_PREDICATES = frozenset({Action.REMOVE, Action.REQUIRE, Action.DEPRECATE, Action.DISABLE})
# Nobody misses these when they stop.
_UNWELCOME = {Action.FAULT, Action.FAIL, Action.REFUSE, Action.REQUIRE, Action.RESTRICT, Action.IGNORE}
_UNWELCOME |= {Action.DISRUPT, Action.BREAK}
# With "will", these can announce a later release's break.
ANNOUNCED = {Action.REMOVE, Action.RENAME, Action.REPLACE, Action.CHANGE, Action.DEFAULT, Action.DISABLE}
ANNOUNCED |= {Action.REQUIRE, Action.REFUSE, Action.FAIL, Action.RESTRICT, Action.IGNORE}
# With "will" and a version. For any other action, the version is more often this release's.
_OFTEN_DATED = frozenset({Action.REMOVE, Action.DEFAULT, Action.REQUIRE, Action.RENAME})
_WHEN = ("in", "after", "as of", "starting with", "starting in", "starting from")
_ENDS_A_PHRASE = PREPOSITIONS | {Mark.AND, Mark.NOW, Mark.COMMA}


def things_in(words: list[Word]) -> list[Thing]:
    return [word.thing for word in words if word.thing]


def action_of(parse: Parse, marks: Marks) -> Action:
    said = parse.verb.verb or Action.OTHER if parse.verb else None
    is_news, negated = Mark.NOW in marks or Mark.WILL in marks, has(parse.helpers, Mark.NOT)
    if Mark.NO_LONGER in marks or (negated and is_news) or any(word.base == "stop" for word in parse.helpers):
        return _ceased(parse, said, marks)
    if Mark.EARLIER in marks and parse.words[0].mark is Mark.EARLIER and Mark.OLD not in marks:
        return Action.OTHER if said in _UNWELCOME or negated or Mark.MAY in marks else Action.USED_TO
    if said in (Action.REMOVE, Action.DELETE):
        return _removal(parse, said)
    if Mark.BY_DEFAULT not in marks and (predicate := _predicate(parse, said)):
        return predicate
    things = things_in(parse.words)
    if _sets_a_default(parse, said, marks, things):
        return Action.DEFAULT
    if _demands(parse, said, marks, things):
        return Action.REQUIRE
    if negated and (said is Action.PROVIDE or Mark.CAN in marks):
        return Action.REFUSE
    is_only = has(parse.subject[:1] + parse.helpers + parse.rest[:1] + parse.rest[-1:], Mark.ONLY)
    if is_only and (said is Action.PROVIDE or (is_news and said in _PLAIN | {Action.ADD})):
        return Action.RESTRICT
    if said in _ALTERING and {Mark.FROM, Mark.TO, Mark.NUMBER} <= marks and Thing.FORM in things:
        return Action.CHANGE
    return _plain(parse, said, marks) if said in _PLAIN else said or Action.OTHER


def _ceased(parse: Parse, said: Action | None, marks: Marks) -> Action:
    if parse.base.endswith("effect"):
        return Action.IGNORE
    if said in _UNWELCOME or Mark.MUST in marks or Mark.SHOULD in marks:
        return Action.RELAX
    if Mark.BY_DEFAULT in marks or said is Action.DEFAULT:
        return Action.DEFAULT
    if Mark.CAN in marks or Action.PROVIDE in ([said] if said else [word.verb for word in parse.rest[:2]]):
        return Action.REMOVE
    # "Secrets no longer referenced" only describes them.
    if parse.form is Form.PAST and not has(parse.helpers, Mark.BE, Mark.WAS):
        return Action.OTHER
    is_dated = Mark.WILL not in marks or not marks.isdisjoint({Mark.NO_LONGER, Mark.NOW, Mark.VERSION_NUMBER})
    return Action.CEASE if is_dated else Action.DIFFER


def _removal(parse: Parse, said: Action) -> Action:
    """What goes decides: support ends, and data is lost. A controller that "removes" is only at work."""
    things = things_in(head_of(parse.object if head_of(parse.object) else parse.subject))
    if Thing.SUPPORT in things:
        return Action.REMOVE
    if parse.subject and things[-1:] == [Thing.DATA] and not has(parse.helpers, Mark.WAS):
        return Action.DISRUPT
    is_at_work = parse.subject and not (
        parse.is_passive or parse.is_by_the_release or has(parse.rest, Mark.VERSION_NUMBER)
    )
    return Action.DIFFER if is_at_work else said


def _predicate(parse: Parse, said: Action | None) -> Action | None:
    """The action of a word that is not the verb: "mark it as deprecated", "add validation"."""
    words = parse.rest if parse.verb or parse.helpers else parse.subject
    for at, word in reversed(list(enumerate(words))):
        ends = at + 1 == len(words) or words[at + 1].mark in _ENDS_A_PHRASE
        if word.form is Form.EVENT:
            verbs = {Action.ADD} if word.verb is not Action.REMOVE else set()
            verbs |= {Action.CHOOSE} if word.verb is Action.DEPRECATE and parse.base != "enable" else set()
            verbs |= {Action.FAULT} if word.verb is Action.DISRUPT else set()
            is_noun_phrase = at == 0 or (
                word.verb is not Action.RESTRICT
                and all(w.mark or w.thing or w.text[0].isupper() for w in words[1:at])
                and "warning" not in word.text
            )
            stands_alone = said is None and is_noun_phrase
            holds = at < 4 and (ends or " " in word.text) and (stands_alone or said in verbs)
        elif word.form is Form.STATE and word.verb is not Action.FAULT:
            is_manner = word.verb in (Action.CHANGE, Action.RESTRICT)
            holds = said is Action.CHOOSE or (
                word.verb is not Action.PROVIDE
                and (ends or is_manner or (said is None and bool(parse.helpers)))
            )
            holds = holds and (said in _PLAIN or said in (Action.CHANGE, Action.MOVE))
        elif word.form is Form.PAST and word.verb in _PREDICATES:
            is_required = word.verb is Action.REQUIRE and (
                has(words[at - 1 : at], Mark.NEW)
                or (said is not Action.ADD and parse.words[0] is not words[0])
            )
            holds = said in (None, Action.CHOOSE, Action.CHANGE, Action.ADD) and (
                is_required or (ends and said is not Action.ADD)
            )
        elif word.mark is Mark.LAST and said is None and parse.helpers:
            return (
                Action.DEPRECATE
                if any(each.base in ("release", "version") for each in words[at : at + 5])
                else None
            )
        else:
            continue
        if holds:
            return word.verb
    return None


def _sets_a_default(parse: Parse, said: Action | None, marks: Marks, things: list[Thing]) -> bool:
    if said is Action.DEFAULT or Mark.BY_DEFAULT in marks:
        return said not in (Action.ADD, Action.FIX, Action.DEPRECATE)
    if Thing.DEFAULT not in things:
        return False
    if said in _PLAIN and Mark.NOW in marks and Thing.DEFAULT in things_in(head_of(parse.subject)):
        return True
    if said is None:
        return not marks.isdisjoint({Mark.NOW, Mark.WILL, Mark.NEW})
    if said is Action.CHOOSE:
        return (
            Mark.TO in marks
            or Mark.NOW in marks
            or parse.base == "make"
            or (parse.base == "use" and "for default" in " ".join(w.base for w in parse.rest))
        )
    is_bump = said is Action.ADJUST and (Mark.VERSION_NUMBER in marks or Thing.VERSION in things)
    return said in _ALTERING and not is_bump


def _demands(parse: Parse, said: Action | None, marks: Marks, things: list[Thing]) -> bool:
    """A raised minimum, or a "must" that is about things and not about people."""
    is_minimum = Thing.MINIMUM in things or any(word.base == "require" for word in parse.object[:2])
    if is_minimum and (Mark.VERSION_NUMBER in marks or Mark.FROM in marks or Thing.VERSION in things):
        return said in (None, Action.ADJUST, Action.CHANGE, Action.CHOOSE, Action.PROVIDE)
    is_of_things = bool(parse.subject) and marks.isdisjoint({Mark.YOU, Mark.WE})
    return has(parse.helpers, Mark.MUST) and (is_of_things or Mark.NOW in marks)


def _plain(parse: Parse, said: Action | None, marks: Marks) -> Action:
    if said is None and Mark.ARROW in marks and Mark.NAME in marks:
        return Action.RENAME
    if Mark.CONTRAST in marks and said is not Action.FAULT:
        return Action.CHANGE if things_in(parse.rest).count(Thing.FORM) > 1 else Action.SWAP
    if parse.base == "make" and has(parse.rest[-2:-1], Mark.ARTICLE) and parse.rest[-1].thing is Thing.FORM:
        return Action.CHANGE
    if said is Action.PROVIDE or not (Mark.NOW in marks or Mark.WILL in marks):
        return said or Action.OTHER
    # "Is now `b`", "is now a list", "changed the way it is set".
    first = [word for word in parse.rest if word.mark is not Mark.ARTICLE][:1]
    is_another = (
        said is None
        and has(parse.helpers, Mark.BE)
        and (has(first, Mark.NAME) or Thing.FORM in things_in(first))
    )
    return Action.CHANGE if is_another or has(parse.lead, Mark.WHICH) else Action.DIFFER


def tense_of(parse: Parse, marks: Marks, action: Action, sentence: Marks) -> Tense:
    if has(parse.helpers, Mark.WILL, Mark.MAY):
        goes = (
            action is Action.REMOVE
            and parse.verb is not None
            and parse.verb.verb in (Action.REMOVE, Action.DELETE)
        )
        is_dated = has(parse.subject[-1:], Mark.VERSION_NUMBER) or (
            action in _OFTEN_DATED and Mark.MUST not in marks and _is_dated(parse.words)
        )
        return (
            Tense.LATER
            if Mark.NOW not in marks and (goes or is_dated or Mark.LATER in sentence)
            else Tense.NOW
        )
    if action is Action.REMOVE and Mark.LATER in marks:
        return Tense.LATER
    if has(parse.helpers, Mark.EARLIER) or (
        action is Action.REMOVE and Mark.EARLIER in marks and Mark.OLD not in marks
    ):
        return Tense.EARLIER
    if Mark.NOW in marks or Mark.NO_LONGER in marks:
        return Tense.NOW
    if has(parse.helpers, Mark.WAS) or (parse.form is Form.PAST and not has(parse.helpers, Mark.BE)):
        return _past(parse, action)
    # "Defaults to 4" describes, and "Default to 4" changes.
    describes = parse.form is Form.THIRD_PERSON and action in (Action.DEFAULT, Action.REQUIRE)
    if parse.subject and (parse.verb or parse.helpers):
        is_told = parse.is_by_the_release and not (describes and has(parse.subject, Mark.PRONOUN))
        return Tense.NOW if is_told or (action is Action.REPLACE and not parse.is_passive) else Tense.STANDING
    return Tense.STANDING if parse.verb and (describes or parse.link is not Link.MAIN) else Tense.NOW


def _past(parse: Parse, action: Action) -> Tense:
    if action is Action.DEPRECATE and parse.rest and parse.rest[0].base in ("in", "since", "by", "for"):
        return Tense.EARLIER
    if parse.subject and (
        parse.form is Form.GERUND or has(parse.helpers, Mark.NOT) or parse.base == "require"
    ):
        return Tense.EARLIER
    # "Add a cache, disabled by default".
    return Tense.STANDING if not parse.subject and has(parse.rest[:1], Mark.BY_DEFAULT) else Tense.NOW


def _is_dated(words: list[Word]) -> bool:
    """Whether a version says when, and not what: "in v3"."""
    return any(
        any(each.base in _WHEN for each in words[max(at - 2, 0) : at])
        for at, word in enumerate(words)
        if word.mark is Mark.VERSION_NUMBER
    )
