"""Whether the notes themselves flag an entry as breaking: by a label, a sign or in so many words."""

import re

from ahocorasick_rs import AhoCorasick

from releasefeed.notes.document.labels import Label, label_of

# Other signs count only in front of an entry. Elsewhere they are as often decoration.
_SIGN = "(?:⚠\ufe0f?+|💥|:warning:|:boom:)"
_OPENS = r"(?:^\W{0,4}|[:(\[] ?#?|\d[,.] )"
_FLAG = r"(?:(?:\w+ly |possible |minor )?breaking(?:[ -]changes?)?|actions?[ -](?:required|needed)|api break)"
_BEHAVIOR = r"(?:behaviou?r(?:al)? changes?|change (?:in|of) behaviou?r)"
_INCOMPATIBLE = r"(?:backwards?[ -]incompatible|(?:not|non)[ -](?:\w+ )?backwards?[ -]compatible)"
PATTERNS = {
    "warning-sign": [
        rf"{_SIGN}(?: [(\[]\S{{0,200}}| by @\S++ in \S++)?$",
        rf"(?:^(?:\S++ ){{1,4}}|[.)] |\n){_SIGN} ?+(?![a-z]++ (?!`))",
    ],
    "flag-exclamation": [r"^(?:\S++ ){0,4}[a-z]++(?:(?:\([\w/ ,-]++\))?!|!\([\w/ -]++\)): ", r"^\[!\] "],
    "flag-breaking": [
        r"\b(?:BREAKING|ACTION REQUIRED)\b",
        r"\[BC\]|^(?:kind|type)/breaking\b",
        r"(?:^\W{0,4}|[:.] |\n)(?:Breaking (?:[A-Z`]|for|if|when)|Action [Rr]equired)",
        r"\b(?:Breaking(?: [Cc]hange)?|Action [Rr]equired): |\) Breaking Change [A-Z`]",
        rf"(?i){_OPENS}{_FLAG}(?: (?:in|for|to) [^:)]{{1,40}}(?=[:)]))? ?(?:[^\w\s-]|-\s|$)",
        rf"(?i)(?:^|[:(\[] ?){_BEHAVIOR}(?: ?[:)\]]| - )",
        r"(?i)`breaking`(?: [A-Z`]|$)",
        r"(?i)(?:^|: )breaking[ -]change\b(?! polic)",
    ],
    "says-breaking": [
        r"\b(?:is|are|be|considered|as) (?:an? )?(?:\w+ ){0,2}breaking\b(?! changes)",
        r"(?:,|\b(?:with|contains?|includes?|has|introduces?)) an? (?:\w+ )?breaking change\b",
        r"(?i)\b(?:this (?:update|upgrade|bump)|which) (?:includes|contains|has) (?:\w+ )?breaking changes",
        r"\b(?:breaks (?:backwards? |API )?|there is no backwards? )compatibility",
        rf"(?i)(?:\b(?:is|are|be|an?) |^|[(\[]){_INCOMPATIBLE}",
    ],
}
_COMPILED = [(rule, re.compile(each)) for rule, patterns in PATTERNS.items() for each in patterns]
_CUES = AhoCorasick(["!", "⚠", "💥", ":warning:", ":boom:", "[bc]", "break", "action", "behavio", "compatib"])
# These words are no flag. They are taken out first, so that they hide no flag beside them.
_DENIED = re.compile(
    r"(?i)\b(?:no|not|non|never|nothing|without|\w+n't|circuit|upcoming|future|due to|because of|caused by"
    r"|(?:avoid|prevent|address|revert|expect|document|detect|handle)\w*)[ -](?:\w+ ){0,3}?"
    r"(?:breaking|backwards?[ -]incompatible|actions? required|behaviou?r(?:al)? change)"
    r"|\bactions? (?:required|needed):? (?:none|no)\b|\bwill be (?:making )?a breaking change in\b"
)


def is_flagged(text: str) -> bool:
    return bool(flag_of(text, label_of(text)))


def flag_of(text: str, label: Label) -> str:
    """The name of the rule that finds a flag, or nothing."""
    if label.flag or not _CUES.find_matches_as_strings(text.lower()):
        return label.flag
    text = _DENIED.sub("nothing", text)
    return next((rule for rule, pattern in _COMPILED if pattern.search(text)), "")
