"""An entry's title and id: its words without what differs between two printings of the same change.

Users keep ids in Git, so `normalised` must not change. It drops markup, case, punctuation, link targets,
pull request numbers, authors, commit hashes, backport prefixes and the labels that only classify an entry.
"""

import re
import unicodedata

from releasefeed.api.text import shorten
from releasefeed.notes.classify import sentences
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.inline import is_mentioned
from releasefeed.notes.document.labels import Label, label_of

_ONE_REFERENCE = (
    r"(?:(?:[\w.-]{1,60}+/[\w.-]{1,60}+|PR ?)?\#\#?\d++|(?:GH-|!)\d++|@[\w-]++(?:\[bot\])?"
    r"|(?=[a-f]*+\d)(?=\d*+[a-f])[0-9a-f]{7,40}+\b|https?://[^\s()]{1,200}/(?:pull|issues|merge_requests"
    r"|commit)/\w++)"
)
_REFERENCES = re.compile(
    rf"""(?<![\w./-])(?:(?:by|in|thanks(?: to)?) (?=[@\#]|https?://\S{{1,200}}/pull/))?{_ONE_REFERENCE}"""
)
_TRAILER = re.compile(
    rf" ?(?:[(\[](?:[ ,|]*+{_ONE_REFERENCE}){{1,20}}+[ ,]*+[)\]]|(?<![\w./-])"
    rf"(?:by @[\w-]++\S*+ in )?{_ONE_REFERENCE}(?=[ ,.]*+(?:$|[\#@(\[]|GH-)))"
)
_MAY_HOLD_REFERENCE = re.compile(r"[#@\d]|://")
_MAY_REFER = re.compile(r"[#@(\[G](?:(?<!G)\w|(?<=\[)\W|(?<=G)H-)")
_BACKPORT_CUES = ("cherry", "backport", "(release", "[release", "sig ")
_BACKPORT = re.compile(
    r"\b(?:automated )?(?:cherry[- ]?pick(?:ed)?|backport(?:ed)?)(?: (?:of|from))?(?: commit)?(?= *+(?:$"
    r"|[\W\d]))|[(\[](?:(?:backport|cherry[- ]?pick)\b[^()\[\]]{0,40}|release[- /]v?\d[\w.]{0,20}"
    r"|SIG [^()\[\]]{1,200})[)\]]",
    re.I,
)
_FLAG_CUES = ("breaking", "action required", ":warning:", ":boom:")
_FLAG = re.compile(
    r"[(\[](?:breaking(?: change)?|action required)[)\]]|\b(?:breaking(?: change)?|action required)(?=:|$)"
    r"|^(?:breaking change|action required)\b|:warning:|:boom:",
    re.I,
)
_LEADING_FLAG = re.compile(r"(?i:action required|breaking(?: change)?)[ .!-]++(?=[A-Z`])")
_WORD = re.compile(r"\w++(?:[./-]\w++)*+|[<>]=?")
_NUMBER = re.compile(r"(?:(?:(?<![\w.-])[\w.-]{1,60}+/[\w.-]{1,60}+)?\#|GH-)(\d{1,9})\b")
_GOES_ON = re.compile(r"[ ](?!by |thanks)[a-z]++ ")
_BRACKETED_NUMBER = re.compile(r"[(\[](?:\#|GH-|!)(\d{1,9})\b")
_CONNECTIVES = ("Additionally, ", "Also, ", "Furthermore, ", "Moreover, ", "Finally, ", "Accordingly, ")
_PLAIN_WORD = re.compile(r"[a-z]++ ")
_ADDRESS = re.compile(r" \(https?://[^\s()]++\)")
_TITLE_LENGTH = 160
# How much of a text its title depends on.
TITLE_REACH = 4 * _TITLE_LENGTH


def normalised(blocks: list[Block]) -> str:
    lines = []
    for block in blocks:
        text = block.text if block.shape is Shape.CODE else _without_labels(block.text, block.label)
        lowered = text.lower()
        if block.shape is not Shape.CODE and any(cue in lowered for cue in _FLAG_CUES):
            text = _FLAG.sub(" ", text)
        if _MAY_HOLD_REFERENCE.search(text):
            text = _REFERENCES.sub(" ", text)
        if any(cue in lowered for cue in _BACKPORT_CUES):
            text = _BACKPORT.sub(" ", text)
        lines.append(" ".join(_WORD.findall(unicodedata.normalize("NFC", text).lower())))
    return " ".join(filter(None, lines))


def title_of(text: str) -> str:
    """One line without markup, sorting labels or references."""
    text = text[:TITLE_REACH]
    title = _without_labels(text, label_of(text))
    if title[:1] in "AB" and (flag := _LEADING_FLAG.match(title)):
        title = title[flag.end() :]
    if title.startswith(_CONNECTIVES):
        rest = title.partition(" ")[2]
        title = rest[0].upper() + rest[1:] if _PLAIN_WORD.match(rest) else rest
    if " (http" in title:
        title = _ADDRESS.sub("", title)
    if ". " in title or "\n" in title:
        title = sentences.first(title)
    head, bracket, tail = title.rpartition(" (#")
    if bracket and tail.find(")") == len(tail) - 1 and tail[:1].isdigit():
        title = head
    if _MAY_REFER.search(title) and (trailer := _TRAILER.search(title)):
        rest = _TRAILER.sub("", title[trailer.start() :])
        goes_on = rest.strip(" .,:—-") and "mpact:" not in rest[:24]
        title = title[: trailer.start()] + (rest if goes_on else "")
    title = title.replace("`", "").replace("**", "").strip(" .,:;—⚠\ufe0f")
    return shorten(title or text.replace("`", ""), _TITLE_LENGTH)


def pull_request_in(text: str) -> str | None:
    """The number set off in brackets, or else the last one that is no part of a sentence."""
    if match := _BRACKETED_NUMBER.search(text):
        return match[1]
    numbers = [
        number[1]
        for number in _NUMBER.finditer(text)
        if not is_mentioned(text, number.start())
        and not (number.start() and _GOES_ON.match(text, number.end()))
    ]
    return numbers[-1] if numbers else None


def _without_labels(text: str, label: Label) -> str:
    return label.subject + text[label.length :] if label.length else text
