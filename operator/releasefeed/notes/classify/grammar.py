"""Cuts a sentence into clauses, and each clause into its subject, its verb and the rest.

Every comma, conjunction and relative pronoun is a cut. A fragment with no verb joins its neighbour, and one
with no subject borrows it: both clauses of "`a` and `b`, which were deprecated, are gone" are about `a` and
`b`.
"""

from collections.abc import Iterator
from enum import StrEnum

from releasefeed.notes.classify.lexicon import Action, Form, Mark, Thing, Word
from releasefeed.notes.classify.verbs import (
    ADVERBS,
    AUXILIARIES,
    DUTIES,
    HELPERS,
    MODALS,
    OF_NEWS,
    PREPOSITIONS,
    can_follow,
    has,
    head_of,
    is_helper,
    only_helps,
    starts_an_order,
    verb_group,
)
from releasefeed.notes.classify.words import BRACKETS

# How a clause hangs in its sentence. An aside is in brackets, or follows ", which".
Link = StrEnum("Link", "MAIN ASIDE CONDITION REASON RELATIVE PURPOSE")

_CUTS: dict[Mark | None, Link] = {
    **dict.fromkeys((Mark.STOP, Mark.SO, Mark.COMMA, Mark.AND), Link.MAIN),
    Mark.IF: Link.CONDITION,
    Mark.BECAUSE: Link.REASON,
    Mark.WHICH: Link.RELATIVE,
    Mark.TO: Link.PURPOSE,
}
_LEADING = PREPOSITIONS | ADVERBS | {Mark.BY_DEFAULT}
_NOT_BARE = PREPOSITIONS | MODALS | {Mark.YOUR, Mark.PRONOUN}
_NOW, _BY, _COLON = Word("now", mark=Mark.NOW), Word("by", mark=Mark.WITH), Word(":", mark=Mark.STOP)


class Parse:
    def __init__(self, link: Link, words: list[Word], start: int | None = None) -> None:
        """The verb, or the first of its helpers, is at `start`. With none, all the words are the subject."""
        start = end = len(words) if start is None else start
        while end < len(words) and (words[end].mark in HELPERS or only_helps(words[end : end + 2])):
            end += 1
        # The helpers are the auxiliaries and adverbs before the verb.
        self.link, self.subject, self.helpers, self.rest = link, words[:start], words[start:end], words[end:]
        self.verb = verb = self.rest.pop(0) if self.rest and can_follow(self.helpers, self.rest[0]) else None
        # The verb's own action. None where there is no verb but "is" or "has".
        self.said = verb.verb or Action.OTHER if verb else None
        self.form, self.base = (verb.form, verb.base) if verb else (None, "")
        # What stands before the subject: "In v3,".
        self.lead: list[Word] = []
        if verb and words[0].mark is Mark.PREPOSITION and starts_an_order(words, start):
            self.lead, self.subject = self.subject, []

    @property
    def words(self) -> list[Word]:
        return self.lead + self.subject + self.helpers + ([self.verb] if self.verb else []) + self.rest

    @property
    def is_passive(self) -> bool:
        if self.verb is None or has(self.helpers, Mark.BE, Mark.WAS):
            return self.form is not Form.GERUND or not head_of(self.rest)
        if not self.subject or head_of(self.rest):
            return False
        return self.form is Form.PAST or not has(self.subject[-1:], Mark.WE, Mark.PRONOUN)

    @property
    def is_by_the_release(self) -> bool:
        """ "We", "this", "version 2.0"."""
        subject = [word for word in self.subject if word.base not in ("version", "release")]
        is_its_number = len(subject) == 1 and has(subject, Mark.VERSION_NUMBER)
        return is_its_number or (has(subject[-1:], Mark.WE, Mark.PRONOUN) and not self.is_passive)

    @property
    def is_by_the_upgrade(self) -> bool:
        return any(word.base in ("upgrade", "this upgrade") for word in self.subject)

    @property
    def object(self) -> list[Word]:
        """The words that say what the action is done to, the nearest first. "The controller" says nothing."""
        if self.is_passive:
            return self.subject + self.rest
        return [*self.rest, _BY, *[w for w in self.subject if w.thing is not Thing.PART or w.is_name]]


def parse(words: list[Word]) -> list[Parse]:
    outside: list[Word] = []
    asides: list[list[Word]] = []
    depth = 0
    for word in words:
        if step := BRACKETS.get(word.text):
            depth = max(depth + step, 0)
            asides += [[]] * (step > 0)
        else:
            (asides[-1] if depth else outside).append(word)
    main = _clauses(outside, Link.MAIN)
    # The numbers of pull requests leave brackets with only commas in them.
    asides = [aside for aside in asides if any(word.text != "," for word in aside)]
    return main + [each for aside in asides for each in _clauses(aside, Link.ASIDE if main else Link.MAIN)]


def _fragments(words: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """Each run of words between two cuts, after the words that cut it off."""
    cut, start = [_COLON], 0
    for at, word in enumerate(words[:-1]):
        is_cut = word.mark in _CUTS and _cuts(word, words[at + 1])
        if start < at and (is_cut or (word.form and at < start + 4 and _ends_a_label(words[start:at], word))):
            yield cut, words[start:at]
            cut, start = [] if is_cut else [_COLON], at
        if is_cut:
            cut, start = [*cut[-1:], word], at + 1
    if body := words[start : len(words) - has(words[-1:], Mark.STOP)]:
        yield cut, body


def _cuts(word: Word, after: Word) -> bool:
    if word.mark is Mark.TO:
        return (after.form is Form.BASE and after.thing is not Thing.FORM) or after.mark is Mark.NO_LONGER
    is_a_time = word.base in ("before", "after", "since", "until")
    return not is_a_time or (after.mark is not Mark.VERSION_NUMBER and after.mark not in AUXILIARIES)


def _ends_a_label(before: list[Word], word: Word) -> bool:
    """Whatever stands before a verb with a capital letter is a label: "WID-12 Remove the flag"."""
    if not word.text.istitle() or word.thing or word.form is Form.EVENT:
        return False
    return not any(each.verb or each.mark in AUXILIARIES or each.mark is Mark.ARTICLE for each in before)


def _clauses(words: list[Word], top: Link) -> list[Parse]:
    found: list[Parse] = []
    # Words with no verb so far: the subject of a clause to come.
    waiting: list[Word] = []
    last: Parse | None = None
    for cut, body in _fragments(words):
        if (last or waiting) and has(cut, Mark.STOP):
            found += _ended(waiting, last, top)
            waiting, last = [], None
        # "The old and unset values are gone" has no order to unset.
        is_subject = waiting and has(cut, Mark.AND) and has(waiting[:1], Mark.ARTICLE) and has(body, Mark.BE)
        at = verb_group(body, cut[-1].mark, may_lead=not is_subject)
        if at is None:
            joins = last.rest if last and not waiting and not has(body[:1], Mark.YOU) else waiting
            joins += [word for word in cut if word.mark is not Mark.STOP] + body
            continue
        # The subject goes on past "as", and past a relative clause whose verb is not known.
        goes_on = waiting and (cut[0].text == "as" or (has(cut[:1], Mark.WHICH) and at and not body[0].mark))
        clause = Parse(top if goes_on else _link(cut, body[: at + 1], last, top), body, at)
        may_be_no_verb = last and last.verb and (last.verb.thing or last.verb.mark) and not last.subject
        if may_be_no_verb and body[at].text in ("are", "were", "have") and clause.link is top:
            # In "Deprecated `a` and `b` were removed", the first word was no verb after all.
            clause.subject = found.pop().words + cut + clause.subject
        elif last and _tells_how(last, cut):
            clause.link, clause.lead, clause.helpers = last.link, cut, [_NOW, *clause.helpers]
            last.said = Action.OTHER
            clause.subject = clause.subject or last.subject + last.rest
        elif cut[-1].mark is Mark.WHICH and not goes_on:
            clause.subject = clause.subject or waiting[:] or (last.rest[-4:] if last else [])
        elif clause.link is top and waiting:
            if has(cut, Mark.COMMA) and waiting[0].mark in _LEADING:
                clause.lead = waiting
            elif clause.form is Form.BASE and not clause.subject and not clause.helpers:
                found += _ended(waiting, last, top)
            else:
                clause.subject = waiting + (cut if clause.subject else []) + clause.subject
            waiting = []
        elif clause.link is top and last and not clause.subject:
            _borrow(clause, next((each for each in reversed(found[-9:]) if each.link is top), last))
        # In "Using `a` to set it | is deprecated", what seemed a clause is the subject of a later one.
        is_phrase = last and last.verb and (last.form is Form.GERUND or last.verb.text == "used")
        seeming = last.words if last and is_phrase and clause.link is not top and not waiting else []
        found.append(last := clause)
        opens = len(found) == 1 and clause.link in (Link.PURPOSE, Link.CONDITION)
        while second := _second_clause(last, waiting or seeming, top, opens=opens and last is clause):
            found.append(last := second)
    return found + _ended(waiting, last, top)


def _ended(waiting: list[Word], last: Parse | None, top: Link) -> list[Parse]:
    """A subject that still has no verb takes the last one: "The path where it writes has changed"."""
    if waiting and last and last.link is not top and has(last.helpers, *OF_NEWS):
        last.link, last.subject = top, waiting
        return []
    return [Parse(top, waiting)] if waiting else []


def _link(cut: list[Word], start: list[Word], last: Parse | None, top: Link) -> Link:
    """`start` is the clause up to its first helper or verb."""
    marks = [word.mark for word in cut]
    if start[-1].mark is Mark.PLEASE or (len(start) > 2 and start[-2].text == "you"):
        return top
    if marks == [Mark.AND] and last and last.link is Link.RELATIVE and has(start[1:], Mark.MUST, Mark.SHOULD):
        return top
    if marks == [Mark.AND] and last and last.link is not Link.PURPOSE:
        return last.link
    if marks == [Mark.COMMA, Mark.WHICH]:
        return Link.ASIDE
    is_main = _CUTS[marks[-1]] is Link.MAIN or (
        cut[-1].text == "while" and (len(cut) > 1 or start[0].verb is Action.DEPRECATE)
    )
    return top if is_main else _CUTS[marks[-1]]


def _tells_how(last: Parse, cut: list[Word]) -> bool:
    """ "Update the webhook to reject it" says that the webhook now rejects it."""
    is_bare = (
        last.base in ("change", "update", "modify")
        and "default" not in [w.base for w in last.rest]
        and not has(last.helpers + last.rest, *_NOT_BARE)
    )
    return is_bare and (cut[-1].mark is Mark.TO or cut[-1].text.startswith("the way"))


def _borrow(clause: Parse, other: Parse) -> None:
    """ "It will be promoted and removed": the second verb shares a subject, and may share the helpers."""
    if not has(clause.helpers, *AUXILIARIES):
        is_passive = has(other.helpers, Mark.BE, Mark.WAS)
        if clause.form is Form.BASE and (is_passive or not has(other.helpers, Mark.NOW, *MODALS)):
            return
        shares = clause.form in ((Form.PAST, Form.STATE) if is_passive else (Form.BASE,))
        shared = AUXILIARIES if shares else {Mark.NOW}
        clause.helpers[:0] = [word for word in other.helpers[-6:] if word.mark in shared]
        clause.lead = [word for word in other.rest[-6:] if word.mark is Mark.LATER]
    if not has(clause.helpers, Mark.PLEASE):
        clause.subject = other.subject[-30:]


def _second_clause(clause: Parse, waiting: list[Word], top: Link, *, opens: bool) -> Parse | None:
    """Splits off a clause that no comma or conjunction announced: "users who set it | must unset it"."""
    rest = clause.rest
    for at, word in enumerate(rest):
        is_order = clause.link is not top and starts_an_order(rest, at)
        if is_order or (word.mark in HELPERS and is_helper(rest, at) and word.mark is not Mark.NOW):
            start = _subject_before(rest, at, is_due=opens and not (waiting or is_order))
            is_duty = word.mark in DUTIES or has(rest[at + 1 : at + 3], Mark.MUST)
            is_main = is_duty or ((waiting or start < at or is_order) and clause.link is not top)
            at -= start < at and rest[at - 1].mark in ADVERBS
            second = Parse(top if is_main else Link.RELATIVE, rest[start:], at - start)
            del rest[start:]
            if is_main:
                second.subject[:0], waiting[:] = waiting[:], []
            return second
    return None


def _subject_before(words: list[Word], at: int, *, is_due: bool) -> int:
    """Where the subject of the helper at `at` starts. `is_due`: "To use it | the role must ..."."""
    end = at - has(words[at - 1 : at], *ADVERBS)
    if has(words[end - 1 : end], Mark.YOU, Mark.PRONOUN):
        return end - 1
    articles = (each for each in reversed(range(at)) if is_due and words[each].mark is Mark.ARTICLE)
    return next((each for each in articles if not has(words[each - 1 : each], *PREPOSITIONS)), at)
