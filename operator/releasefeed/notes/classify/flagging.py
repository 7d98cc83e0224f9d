"""Whether the notes themselves flag an entry as breaking: by a label, a sign or in words."""

from releasefeed.notes.classify.rules import Wording
from releasefeed.notes.classify.wording import FLAGS
from releasefeed.notes.document.blocks import Block
from releasefeed.notes.document.headings import Role
from releasefeed.notes.document.labels import Label, label_of
from releasefeed.notes.patterns import Pattern

FLAG_CUES = frozenset({b"breaking", b"break", b"bc", b"incompatible", b"action", b"behavior", b"behaviour"})
_SIGN = Pattern(
    r"""(?:⚠\ufe0f?|💥|:warning:)(?: [(\[]\S{0,200}| by @\S++ in \S++)?$
    | (?:^(?:\S++ ){1,4}|[.)] |\n)(?:⚠\ufe0f?+|💥|:warning:|:boom:) ?+(?![a-z]++ (?!`))
    | ^(?:\S++ ){0,4}(?:[a-z]++(?:\([\w/ ,-]++\))?!|[a-z]++!\([\w/ -]++\)|\[\w++\]!):[ ] | ^\[!\][ ]"""
)
_BRACKETED_FLAG = Pattern(
    r"""\bBREAKING\b(?<!NON-BREAKING)(?<!NOT BREAKING)(?<!NO BREAKING)
    | \bACTION REQUIRED\b(?<!NO ACTION REQUIRED)
    | `(?i:breaking(?:[ -]change)?)`(?: [A-Z`]|$) | \#breaking$ | \[BC\] | ^BREAK:[ ]
    | (?:\(|\d, )(?:⚠\ufe0f? ?)?(?i:breaking(?: for [\w ]{1,40})?|api break|backwards?[ -]incompatible)\)
    | (?:^\W{0,4}|[:.] |\n)Breaking [A-Z`] | \. Breaking (?:for|if|when)\b | ^(?:kind|type)/breaking\b
    | \b(?<![Cc]ircuit )(?<![Nn]on.)(?<![Nn]ot )Breaking(?: [Cc]hange)?:[ ]
    | \(action may be (?:required|needed)\) | \((?:requires|needs) (?:user )?action\)
    | (?i:[\[\#](?:breaking|action[ -]required|behaviou?r change)[^\])]{0,30}[\])])"""
)


def is_flagged(text: str) -> bool:
    return bool(flag_of(Wording(text), label_of(text)))


def flag_of(wording: Wording, label: Label) -> str:
    if label.flag:
        return label.flag
    if hit := FLAGS.first(wording):
        return hit.rule.name
    if has_sign(wording.text):
        return "warning-sign"
    if not FLAG_CUES.isdisjoint(wording.vocabulary) and _BRACKETED_FLAG.search(wording.text):
        return "flag-breaking"
    return ""


def is_warning(block: Block, role: Role) -> bool:
    return bool(block.alert) or Role.NOTICE in (role, block.label.role)


def has_sign(text: str) -> bool:
    """True for a sign after an entry's words, or a sign or "!" among labels that `labels` does not know."""
    may_have = "!" in text or "⚠" in text or "💥" in text or ":warning:" in text or ":boom:" in text
    return may_have and bool(_SIGN.search(text))
