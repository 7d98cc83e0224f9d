"""An entry's title and id: its words without what differs between two printings of the same change.

Users keep ids in Git, so `normalised` must not change. It drops markup, case, punctuation, link targets,
pull request numbers, authors, commit hashes, backport prefixes and the labels that only classify an entry.
"""

import re
import unicodedata

from releasefeed.api.text import shorten
from releasefeed.notes.classify import sentences
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.labels import label_of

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
_MAY_REFER = re.compile(r"[#@(\[G](?:(?<!G)\w|(?<=\[)\W|(?<=G)H-)")
_SIGN = re.compile("[0-9@]")
_BACKPORT = re.compile(
    r"(?i)\b(?:automated )?(?:cherry[- ]?pick(?:ed)?|backport(?:ed)?)(?: (?:of|from))?(?: commit)?(?= *+(?:$"
    r"|[\W\d]))|[(\[](?:(?:backport|cherry[- ]?pick)\b[^()\[\]]{0,40}|release[- /]v?\d[\w.]{0,20}"
    r"|SIG [^()\[\]]{1,200})[)\]]"
)
_FLAG = re.compile(
    r"(?i)[(\[](?:breaking(?: change)?|action required)[)\]]|\b(?:breaking(?: change)?"
    r"|action required)(?=:|$)|^(?:breaking change|action required)\b|:warning:|:boom:"
)
_LEADING_FLAG = re.compile(r"(?i:action required|breaking(?: change)?)[ .!-]++(?=[A-Z`])")
_WORD = re.compile(r"\w++(?:[./-]\w++)*+|[<>]=?")
_CONNECTIVES = ("Additionally, ", "Also, ", "Furthermore, ", "Moreover, ", "Finally, ", "Accordingly, ")
_PLAIN_WORD = re.compile(r"[a-z]++ ")
_ADDRESS = re.compile(r" \(https?://[^\s()]++\)")
_TITLE_LENGTH = 160


def normalised(blocks: list[Block]) -> str:
    words: list[str] = []
    for block in blocks:
        text = block.text
        if block.shape is not Shape.CODE:
            text = _FLAG.sub(" ", _without_labels(text))
        text = _BACKPORT.sub(" ", _REFERENCES.sub(" ", text))
        words += _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return " ".join(words)


def title_of(text: str) -> str:
    """One line without markup, sorting labels or references."""
    title = _without_labels(shorten(text, 4 * _TITLE_LENGTH))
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
    # Every reference has a digit or an @, with no more than "by " or "(PR " before its word.
    sign = _MAY_REFER.search(title) and _SIGN.search(title)
    if sign and (trailer := _TRAILER.search(title, title.rfind(" ", 0, max(sign.start() - 6, 0)))):
        rest = _TRAILER.sub("", title[trailer.start() :])
        goes_on = rest.strip(" .,:—-") and "mpact:" not in rest[:24]
        title = title[: trailer.start()] + (rest if goes_on else "")
    title = title.replace("`", "").replace("**", "").strip(" .,:;—⚠\ufe0f")
    return shorten(title or text.replace("`", ""), _TITLE_LENGTH)


def _without_labels(text: str) -> str:
    label = label_of(text)
    return label.subject + text[label.length :] if label.length else text
