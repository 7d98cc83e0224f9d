"""Cuts a sentence into clauses, and each clause into its subject, its verb and the rest.

Every comma, conjunction and relative pronoun is a cut. A fragment with no verb joins its neighbour, and one
with no subject borrows it: both clauses of "`a` and `b`, which were deprecated, are gone" are
about `a` and `b`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from releasefeed.notes.classify.lexicon import Action, Form, Mark, Word


class Link(Enum):
    """How a clause hangs in its sentence."""

    MAIN = auto()
    # In brackets, or after ", which".
    ASIDE = auto()
    CONDITION = auto()
    REASON = auto()
    RELATIVE = auto()
    PURPOSE = auto()


@dataclass(slots=True)
class Parse:
    link: Link
    subject: list[Word]
    # The auxiliaries and adverbs before the verb.
    helpers: list[Word] = field(default_factory=list)
    verb: Word | None = None
    rest: list[Word] = field(default_factory=list)

    @property
    def words(self) -> list[Word]:
        return [*self.subject, *self.helpers, *([self.verb] if self.verb else []), *self.rest]


MODALS = frozenset({Mark.WILL, Mark.MAY, Mark.CAN, Mark.MUST, Mark.SHOULD, Mark.ADVISED, Mark.PLEASE})
PREPOSITIONS = frozenset(
    {Mark.PREPOSITION, Mark.TO, Mark.WITH, Mark.FROM, Mark.SUCCESSOR, Mark.CONTRAST, Mark.BECAUSE, Mark.IF}
)
_AUXILIARIES = MODALS | {Mark.BE, Mark.WAS, Mark.HAVE, Mark.DO}
_ADVERBS = frozenset(
    {Mark.ADVERB, Mark.NOT, Mark.NO_LONGER, Mark.NOW, Mark.ONLY, Mark.STILL, Mark.MANUALLY, Mark.INSTEAD}
    | {Mark.EARLIER, Mark.LATER, Mark.AS_INTENDED}
)
_HELPERS = _AUXILIARIES | _ADVERBS
_LINKS: dict[Mark | None, Link] = {
    Mark.STOP: Link.MAIN,
    Mark.SO: Link.MAIN,
    Mark.COMMA: Link.MAIN,
    Mark.AND: Link.MAIN,
    Mark.IF: Link.CONDITION,
    Mark.BECAUSE: Link.REASON,
    Mark.WHICH: Link.RELATIVE,
    Mark.TO: Link.PURPOSE,
}
_PARTICIPLES = (Form.PAST, Form.STATE)


def parse(words: list[Word]) -> list[Parse]:
    outside: list[Word] = []
    asides: list[list[Word]] = []
    depth = 0
    for word in words:
        if word.text in ("(", "["):
            depth += 1
            asides.append([])
        elif word.text in (")", "]"):
            depth = max(depth - 1, 0)
        else:
            (asides[-1] if depth else outside).append(word)
    main = _clauses(outside, Link.MAIN)
    return main + [each for aside in asides for each in _clauses(aside, Link.ASIDE if main else Link.MAIN)]


def _fragments(words: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
    """Each run of words between two cuts, after the words that cut it off."""
    start = body = 0
    for index, word in enumerate(words):
        after = words[index + 1] if index + 1 < len(words) else word
        if word.mark in _LINKS and _cuts(word, after):
            if body < index:
                yield words[start:body], words[body:index]
                start = index
            body = index + 1
        elif body < index < body + 4 and word.verb and _follows_a_label(words[body:index], word, after):
            yield words[start:body], words[body:index]
            yield from _fragments([Word(":", mark=Mark.STOP), *words[index:]])
            return
    if body < len(words):
        yield words[start:body], words[body:]


def _cuts(word: Word, after: Word) -> bool:
    if word.mark is Mark.TO:
        return (after.form is Form.BASE and not after.thing) or after.mark in (Mark.NO_LONGER, Mark.NOT)
    return word.mark not in (Mark.IF, Mark.BECAUSE) or after.mark is not Mark.VERSION_NUMBER


def _follows_a_label(before: list[Word], word: Word, after: Word) -> bool:
    """Whatever stands before a verb with a capital letter is a label: "WID-12 Remove the flag"."""
    is_label = not any(each.verb or each.mark in _HELPERS or each.mark is Mark.ARTICLE for each in before)
    return (
        is_label
        and word.text.istitle()
        and not word.thing
        and after is not word
        and word.form is not Form.EVENT
    )


def _clauses(words: list[Word], top: Link) -> list[Parse]:
    found: list[Parse] = []
    # Words with no verb so far: the subject of a clause to come.
    waiting: list[Word] = []
    last: Parse | None = None
    for cut, body in _fragments(words):
        marks = [word.mark for word in cut]
        opener = marks[-1] if marks else Mark.STOP
        if Mark.STOP in marks:
            found += [Parse(top, waiting)] if waiting else []
            waiting, last = [], None
        link = _link(marks, last, top)
        at = _verb_group(body, opener)
        if at is None or (last and _is_only_an_adjective(last, body[at])):
            if at is None:
                (last.rest if last and not waiting else waiting).extend(cut + body)
                continue
            waiting, last = found.pop().words, None
            link = top
        clause = _parsed(link, body, at)
        if link is not top or opener is Mark.WHICH:
            if opener is Mark.WHICH and not clause.subject:
                clause.subject = waiting[:] or (last.rest[-4:] if last else [])
        elif waiting:
            clause.subject, waiting = waiting + (cut if clause.subject else []) + clause.subject, []
        elif not clause.subject and last:
            _borrow(clause, next((each for each in reversed(found[-9:]) if each.link is link), last))
        found.append(last := clause)
        while second := _second_clause(last, waiting, top):
            found.append(last := second)
    return found + ([Parse(top, waiting)] if waiting else [])


def _link(marks: list[Mark | None], last: Parse | None, top: Link) -> Link:
    if marks == [Mark.AND] and last and last.link is not Link.PURPOSE:
        return last.link
    if marks[-2:] == [Mark.COMMA, Mark.WHICH]:
        return Link.ASIDE
    link = _LINKS[marks[-1]] if marks else Link.MAIN
    return top if link is Link.MAIN else link


def _is_only_an_adjective(last: Parse, auxiliary: Word) -> bool:
    """In "Deprecated `a` and `b` were removed", the first word was no verb after all."""
    opens = not last.subject and not last.helpers and last.verb is not None and last.verb.mark is Mark.OLD
    return opens and auxiliary.text in ("are", "were", "have")


def _verb_group(body: list[Word], opener: Mark | None) -> int | None:
    """Where the verb, or the first of its helpers, stands."""
    start = 0
    while start < len(body) - 1 and body[start].mark in _ADVERBS:
        start += 1
    first, second = body[start], body[start + 1] if start + 1 < len(body) else None
    leads = first.verb is not None and first.form is not Form.EVENT and opener is not Mark.BECAUSE
    if leads and first.thing:
        leads = second is not None and second.mark not in (Mark.PREPOSITION, Mark.AND)
    if first.mark in _AUXILIARIES or (leads and not first.thing and first.form is Form.BASE):
        return 0
    takes_object = second is not None and second.mark is Mark.ARTICLE
    if leads and takes_object and first.form is not Form.GERUND:
        return 0
    finite = None
    for index in range(start + 1, len(body)):
        word, before = body[index], body[index - 1]
        if word.mark in _AUXILIARIES or (word.mark in (Mark.NOW, Mark.NO_LONGER) and index + 1 < len(body)):
            if leads and first.form is Form.PAST and not first.thing and first.mark is not Mark.OLD:
                return 0
            while body[index - 1].mark in _ADVERBS and index > start + 1:
                index -= 1
            return index
        if finite is None and word.verb and _is_finite(word, before):
            finite = index
    if leads and (finite is None or not first.thing):
        return 0 if opener is not Mark.IF or first.form is Form.GERUND else None
    while finite and body[finite - 1].mark in _ADVERBS:
        finite -= 1
    return finite if opener is not Mark.BECAUSE else None


def _is_finite(word: Word, before: Word) -> bool:
    if before.mark in (Mark.WE, Mark.YOU):
        return word.form is not Form.EVENT
    if before.mark in PREPOSITIONS or before.mark is Mark.ARTICLE:
        return False
    if word.form is Form.THIRD_PERSON:
        return not word.thing or (word.verb is Action.DEFAULT and before.is_name) or before.mark is Mark.ONLY
    return word.form is Form.PAST


def _parsed(link: Link, body: list[Word], at: int) -> Parse:
    end = at
    while end < len(body) and (body[end].mark in _HELPERS or _is_helping_verb(body, end)):
        end += 1
    has_verb = end < len(body) and (body[end].verb or body[end].mark is None) and not _is_noun(body, at, end)
    return Parse(link, body[:at], body[at:end], body[end] if has_verb else None, body[end + bool(has_verb) :])


def _is_noun(body: list[Word], at: int, end: int) -> bool:
    word = body[end]
    after_be = end > at and body[end - 1].mark in (Mark.BE, Mark.WAS, Mark.HAVE)
    return word.form is Form.EVENT or (after_be and word.thing is not None)


def _is_helping_verb(body: list[Word], at: int) -> bool:
    """ "Stop serving" and "start deprecating" are about their second verb."""
    word = body[at]
    helps = word.verb is not None and word.text.lower().startswith(("stop", "start", "begin"))
    return helps and at + 1 < len(body) and body[at + 1].text.endswith(("ing", "ing out"))


def _borrow(clause: Parse, other: Parse) -> None:
    """ "It will be promoted and removed": the second verb shares a subject, and may share the helpers."""
    is_bare = not any(word.mark in _AUXILIARIES for word in clause.helpers)
    form = clause.verb.form if clause.verb else None
    is_passive = any(word.mark in (Mark.BE, Mark.WAS) for word in other.helpers)
    has_modal = any(word.mark in MODALS for word in other.helpers)
    if is_bare and (form in _PARTICIPLES if is_passive else has_modal and form is Form.BASE):
        clause.helpers = [word for word in other.helpers[-6:] if word.mark in _AUXILIARIES] + clause.helpers
    elif (is_bare and form is Form.BASE) or any(word.mark is Mark.PLEASE for word in clause.helpers):
        return
    clause.subject = other.subject[-30:]


def _second_clause(clause: Parse, waiting: list[Word], top: Link) -> Parse | None:
    """Splits off a clause that no comma or conjunction announced: "users who set it | must unset it"."""
    at = next((index for index, word in enumerate(clause.rest) if word.mark in _AUXILIARIES), None)
    if at is None:
        return None
    start = at - 1 if at and clause.rest[at - 1].mark in (Mark.YOU, Mark.PRONOUN) else at
    is_main = clause.link is not top and bool(waiting or start < at or clause.rest[at].mark is Mark.PLEASE)
    second = _parsed(top if is_main else Link.RELATIVE, clause.rest[start:], at - start)
    del clause.rest[start:]
    if is_main:
        second.subject = waiting + second.subject
        waiting.clear()
    return second
