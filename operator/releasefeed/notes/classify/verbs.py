"""Finds the verb in a run of words. Most of them can be nouns too: "Watch the cache", "watch cache size"."""

from releasefeed.notes.classify.lexicon import Action, Form, Mark, Word

AROUND_UPGRADE = frozenset({Mark.BEFORE_UPGRADE, Mark.AFTER_UPGRADE, Mark.AT_UPGRADE})
LEADS_TO_TARGET = frozenset({Mark.TO, Mark.WITH, Mark.SUCCESSOR, Mark.ARROW})
PREPOSITIONS = LEADS_TO_TARGET | {Mark.PREPOSITION, Mark.FROM, Mark.CONTRAST, Mark.BECAUSE, Mark.IF}
DUTIES = frozenset({Mark.MUST, Mark.SHOULD, Mark.PLEASE})
MODALS = DUTIES | {Mark.WILL, Mark.MAY, Mark.CAN, Mark.ADVISED}
AUXILIARIES = MODALS | {Mark.BE, Mark.WAS, Mark.HAVE, Mark.DO}
ADVERBS = AROUND_UPGRADE | {Mark.ADVERB, Mark.NOT, Mark.NO_LONGER, Mark.NOW, Mark.EARLIER, Mark.LATER}
ADVERBS |= {Mark.ONLY, Mark.STILL, Mark.MANUALLY, Mark.INSTEAD, Mark.AS_INTENDED, Mark.AT_RUN_TIME}
HELPERS = AUXILIARIES | ADVERBS
# "Bundle", "watch", "log", "backup".
_OFTEN_NOUNS = frozenset({Action.PROVIDE, Action.BEHAVE, Action.FAULT, Action.OTHER})
OF_NEWS = (Mark.NOW, Mark.NO_LONGER, Mark.HAVE, Mark.WILL)
_ENDING_A_NOUN = frozenset({None, Mark.NAME, Mark.VERSION_NUMBER, Mark.OLD_BEHAVIOR, Mark.PRONOUN})


def has(words: list[Word], *marks: Mark) -> bool:
    for word in words:  # noqa: SIM110 (a generator doubles the cost of the reader's commonest call)
        if word.mark in marks:
            return True
    return False


def head_of(words: list[Word]) -> list[Word]:
    """The words before the first preposition."""
    for at, word in enumerate(words):
        if word.mark in PREPOSITIONS:
            return words[:at]
    return words


def starts_an_order(words: list[Word], at: int) -> bool:
    """An order needs no comma before it: "to keep it set `a`"."""
    word = words[at]
    is_verb = word.task and word.form is Form.BASE and not word.thing
    follows_a_noun = is_verb and at > 0 and words[at - 1].mark in _ENDING_A_NOUN
    return bool(follows_a_noun) and has(words[at + 1 : at + 2], Mark.NAME, Mark.ARTICLE, Mark.YOUR)


def only_helps(pair: list[Word]) -> bool:
    """ "Stop serving" and "start deprecating" are about their second verb."""
    return pair[0].base in ("stop", "start", "begin") and len(pair) > 1 and "ing " in f"{pair[1].text} "


def can_follow(helpers: list[Word], word: Word) -> bool:
    if has(helpers, Mark.BE, Mark.WAS, Mark.HAVE):
        is_participle = word.mark is None and word.text.endswith(("ed", "ing"))
        return is_participle or (word.form not in (None, Form.EVENT) and not word.thing)
    return word.form is not Form.EVENT and bool(word.verb or word.mark is None)


def verb_group(body: list[Word], opener: Mark | None, *, may_lead: bool) -> int | None:
    """Where the verb, or the first of its helpers, stands."""
    start = 0
    while body[start].mark in ADVERBS and start + 1 < len(body):
        start += 1
    first, second = body[start], body[start + 1 : start + 2]
    leads = may_lead and first.form is not None and _can_lead(first, second, opener)
    leads = leads and not (has(second, *PREPOSITIONS) and any(word.text == "requires" for word in body))
    if first.mark in AUXILIARIES or (leads and _is_a_title(body[start:], opener)):
        return 0
    later, has_lead = range(start + 1, len(body)), first.mark is Mark.PREPOSITION
    helpers = (at for at in later if is_helper(body, at) or (has_lead and starts_an_order(body, at)))
    finite = (
        at for at in later if body[at].form and _is_finite(body[at], body[at - 1], body[at + 1 : at + 2])
    )
    at = next(helpers, None) or next(finite, None)
    # In "Removed flags named `a`" the first word is the verb, and in "Deprecated flags removed" the last.
    if at is None or (leads and first.form is Form.PAST and body[at].verb not in (None, Action.REMOVE)):
        return 0 if leads else None
    while at > start + 1 and body[at - 1].mark in ADVERBS:
        at -= 1
    return at


def _is_a_title(body: list[Word], opener: Mark | None) -> bool:
    """Whether its first word is the verb, whatever follows."""
    first = body[0]
    if has(body[1:2], Mark.ARTICLE) and first.form is not Form.GERUND:
        return True
    is_subject = first.verb in _OFTEN_NOUNS and opener is Mark.STOP and has(body[:-1], *OF_NEWS)
    return not (first.thing or is_subject) and (
        first.form is Form.BASE or first.verb in (Action.FIX, Action.ADD)
    )


def is_helper(body: list[Word], at: int) -> bool:
    mark = body[at].mark
    if mark in AUXILIARIES:
        return not (at and body[at - 1].mark is Mark.TO)
    return mark in OF_NEWS and at + 1 < len(body)


def _can_lead(first: Word, second: list[Word], opener: Mark | None) -> bool:
    """Whether a fragment's first word may be its verb: not in "support for" or "and deprecated APIs"."""
    if first.form is Form.EVENT or opener is Mark.BECAUSE:
        return False
    if first.form is Form.STATE and first.verb in (Action.FAULT, Action.PROVIDE):
        return False
    if first.mark is Mark.OLD:
        return opener is Mark.STOP or not second or second[0].mark is not None
    if first.verb is Action.DEFAULT:
        return has(second, Mark.TO, Mark.ARTICLE, Mark.NAME, Mark.PRONOUN)
    if first.thing or (first.form is Form.THIRD_PERSON and opener is Mark.STOP):
        return bool(head_of(second))
    return opener is not Mark.IF or first.form in (Form.GERUND, Form.PAST)


def _is_finite(word: Word, before: Word, following: list[Word]) -> bool:
    """Whether a word with no helper is the verb. Not in "API changes" or "skip deprecated images"."""
    if word.form is Form.EVENT or before.mark in PREPOSITIONS or before.mark is Mark.ARTICLE:
        return False
    if before.mark in (Mark.WE, Mark.YOU, Mark.ONLY) or word.base in ("have no effect", "need"):
        return word.form is not Form.GERUND
    if word.form is Form.THIRD_PERSON:
        return not word.thing and (bool(head_of(following)) or not word.task)
    if word.text in ("remove", "rename", "deprecate"):
        return before.mark in (None, Mark.NAME) and bool(head_of(following))
    return word.form is Form.PAST and all(each.mark for each in following)
