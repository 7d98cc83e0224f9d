"""Whether an entry says no more than its effect on its names. Only such an entry can be ruled out.

It is decided by listing what may be said, so a word that is not understood keeps an entry open.
"""

import re
from itertools import groupby

from releasefeed.api.reading import Effect
from releasefeed.notes.classify.clauses import Clause, Link, Mood, Slot
from releasefeed.notes.classify.lexicon import Action, Mark, Thing, Word

# Beside a name, these add nothing to it.
PLAIN_NOUNS = {Thing.FLAG, Thing.GATE, Thing.FIELD, Thing.KIND, Thing.API, Thing.VERSION, Thing.SUPPORT}
_NOUNS = PLAIN_NOUNS | {Thing.ANNOTATION, Thing.LABEL, Thing.VARIABLE, Thing.METRIC, Thing.CONDITION}
_IDENTIFIERS = {Mark.NAME, Mark.VERSION_NUMBER}
_GLUE = {Mark.BE, Mark.WAS, Mark.HAVE, Mark.NOW, Mark.OLD, Mark.EARLIER, Mark.ARTICLE, Mark.PRONOUN, Mark.WE}
_GLUE |= {Mark.TO, Mark.WITH, Mark.FROM, Mark.AND, Mark.COMMA, Mark.STOP, Mark.WHICH, Mark.BECAUSE}
_GLUE |= {Mark.SUCCESSOR, Mark.INSTEAD, Mark.ARROW, Mark.PLEASE}
# Not every preposition, adverb or adjective: "without", "implicitly" and "missing" turn a sentence round.
_SMALL_WORD = re.compile(
    r"(?i)[()\[\]+]|in|on|at|for|of|as of|starting.*|also|all|both|(?:please )?note that|unused|unnecessary"
    r"|redundant|(?:complete|entire|ful|final|permanent|official)ly"
)
_WHERE = re.compile(
    r"(?i)controllers?|manager|feature|cli|core|options?|settings?|use|resources?|following"
    r"|param(?:eter)?s?|group|command[- ]line|cli-flags?|binary"
)
_VERBS = {
    Effect.REMOVES: {Action.REMOVE, Action.IGNORE, Action.DEPRECATE, Action.REPLACE},
    Effect.RENAMES: {Action.RENAME, Action.REPLACE, Action.MOVE},
    Effect.DEFAULTS: {Action.DEFAULT, Action.CHOOSE, Action.DISABLE, Action.ADJUST, Action.CHANGE},
    Effect.ANNOUNCES: {Action.DEPRECATE, Action.REMOVE, Action.CHOOSE},
}
_WORDS = {
    # Not all that can cease: what is "no longer optional" or "provided" hits those who leave it out.
    Effect.REMOVES: re.compile(
        r"(?i)no longer|any ?more|stop(?:s|ped)?|available|valid|works?"
        r"|(?:support|serv|accept|allow|recogni[sz]|honou?r|respect)(?:e?s?|ed|ing)"
    ),
    Effect.RENAMES: re.compile(r"(?i)name"),
    Effect.DEFAULTS: re.compile(
        r"(?i).*default|true|false|(?:en|dis)abled?|promoted?|graduated?|set|off"
        r"|(?:to )?(?:beta|ga|stable)|values?|\d\w*"
    ),
    # Not "`a` requires `b`", which also hits some who set both.
    Effect.REQUIRES: re.compile(r"required|mandatory|Require|[Mm]a[kd]e"),
    # Not validation, which may refuse a field's absence.
    Effect.RESTRICTS: re.compile(r"(?i)immutable|ma[kd]e"),
    Effect.ANNOUNCES: re.compile(r"(?i)will|future|next \w+|release|soon|.*removal"),
}
_API_VERSION = re.compile(r"(?:\S+/)?v\d+(?:alpha|beta)\d+")
_PART_OF_A_VERSION = re.compile(r"types?|conversions?|webhooks?|packages?|code")
_PROPER_NOUN = re.compile(r"(?!GA$|Beta$)[A-Z][A-Za-z0-9]+(?:'s)?")
# Its flags and gates are not the controller's.
OTHER_PROGRAM = re.compile(r"(?i)\b(?:kube(?:let|adm|-)|etcd|containerd|helm|chart|templates?)\b")
# A later sentence that points elsewhere, gives history, or tells those who set the thing what to do.
_ASIDE = re.compile(
    r"(?i)(?:please )?(?:see|refer to|for (?:more )?(?:details|information))\b[^.;]{0,100}\.?"
    r"|(?:it|they|this \w+|these \w+) (?:was|were|has been|have been) (?:deprecated|unused)[\w .]{0,30}"
    r"|(?:if you|users (?:who|that))(?: are| still)* (?:use|using|set|setting|pass|passing) "
    r"(?:it|them|th(?:is|ese) (?:flag|field|gate|option)s?),? [^,;]{0,100}"
)
# It says why, and not what.
MOTIVE = re.compile(
    r"(?i),? (?:to (?:reflect|be consistent with|align with|avoid confusion|match (?:with )?(?:the )?nam)"
    r"|for consistency|(?:as|because|since) (?:it|they) (?:is|are|was|were) "
    r"(?:never (?:used|implemented)|unused|not used))"
    r"(?:(?! and | so )[^,;.\n]){0,100}(?=\.?$|\.\s)"
)
_LIMITING = re.compile(
    r"(?i)(?:(?:if|when) you (?:use|set)|(?:\w+ )?(?!stops)\w+s (?:using|(?:that|who) (?:use|set))) "
    r"(?:the )?`([\w.\[\]]+)`(?: field)?,? (?!.*(?:[,;]|\b(?:or|and|but|while|others?|all|every\w*)\b))"
)
_GOES_ON = re.compile(r"If you|They\b|Their\b")


def sentences_of(clauses: list[Clause]) -> list[str]:
    return list(dict.fromkeys(clause.sentence for clause in clauses))


def without_asides(clauses: list[Clause]) -> list[Clause]:
    """Less each later sentence that only points elsewhere, or says what the product can now do."""
    sentences = [list(group) for _, group in groupby(clauses, key=lambda clause: clause.sentence)]
    return [each for at, group in enumerate(sentences) if not (at and _is_aside(group)) for each in group]


def says_no_more(words: list[Word], clauses: list[Clause], effect: Effect) -> bool:
    names = [name for clause in clauses for name in clause.names]
    if effect == Effect.ANNOUNCES and not names:
        # With no name to look up, only the notes' word that a removal comes later can settle it.
        return len(clauses) <= 2 and any("remov" in word.text.lower() for word in words)
    verbs, own_words = _VERBS.get(effect, ()), _WORDS.get(effect)
    if own_words is None or (effect == Effect.RENAMES and all(name.slot is Slot.TARGET for name in names)):
        return False
    if names and all(_API_VERSION.fullmatch(name.text) for name in names):
        words = [word for word in words if not _PART_OF_A_VERSION.fullmatch(word.text)]
    others = (w for w in words if not (w.verb in verbs or w.thing in _NOUNS or w.mark in _IDENTIFIERS))
    texts = (word.text for word in others if not (is_glue(word) or _is_proper_noun(word)))
    if not all(_WHERE.fullmatch(text) or own_words.fullmatch(text) for text in texts):
        return False
    # In "`a` and the legacy API", the second thing has no name.
    parts = [list(part) for is_and, part in groupby(words, lambda word: word.mark is Mark.AND) if not is_and]
    unnamed = [part for part in parts if not any(word.is_name for word in part)]
    return len(parts) == 1 or not any(word.thing in _NOUNS for part in unnamed for word in part)


def name_that_limits(clauses: list[Clause]) -> str | None:
    """The field in "Clusters that set `x` now...", if the entry says nothing of anyone else."""
    first, *rest = sentences_of(clauses) or [""]
    match = _LIMITING.match(first)
    is_one_statement = sum(each.link is Link.MAIN and each.sentence == first for each in clauses) == 1
    return match[1] if match and is_one_statement and all(map(_GOES_ON.match, rest)) else None


def proper_nouns(words: list[Word]) -> list[str]:
    """They must turn out to be kinds, unless they only say which controller, or since when."""
    texts = ["", *(word.text for word in words), ""]
    nouns = (
        word.text.removesuffix("'s")
        for before, word, after in zip(texts, words, texts[2:], strict=False)
        if _is_proper_noun(word)
        and not after.startswith("controller")
        and not (before in ("since", "in") and re.match(r"v?\d", after))
    )
    return list(dict.fromkeys(nouns))


def is_glue(word: Word) -> bool:
    return word.mark in _GLUE or bool(_SMALL_WORD.fullmatch(word.text))


def _is_proper_noun(word: Word) -> bool:
    is_known = word.verb or word.mark or word.thing in _NOUNS or _WHERE.fullmatch(word.text)
    return not is_known and bool(_PROPER_NOUN.fullmatch(word.text))


def _is_aside(sentence: list[Clause]) -> bool:
    first = sentence[0]
    if all(is_glue(word) for clause in sentence for word in clause.words):
        return True  # Only a reference and its author.
    is_offer = first.mood is Mood.ABILITY and first.action is Action.PROVIDE and not first.negated
    only_offers = is_offer and len(sentence) == 1 and Mark.ONLY not in first.marks
    return only_offers or bool(_ASIDE.fullmatch(first.sentence))
