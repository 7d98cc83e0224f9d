"""Turning other people's bytes into text that is safe to store and to print."""

import json
import re

import webencodings

from releasefeed.api.errors import FeedError, Reason

# Any control or text-direction character but tab and newline, and terminal escape sequences whole.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    r"(?:(?<=\x1b)\[[0-?]{0,64}[ -/]{0,8}[@-~])?"
)


def decode(data: bytes, name: str, charset: str = "") -> str:
    """A `charset` that a server states means what it does to a browser."""
    stated = webencodings.lookup(charset)
    try:
        if stated:
            return webencodings.decode(data, stated, errors="strict")[0]
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        expected = stated.name.upper() if stated else "UTF-8"
        raise FeedError(
            Reason.INVALID_CONTENT,
            f"{name} is not {expected} text (byte {error.start}); save it as {expected}",
        ) from error


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def shorten(text: str, length: int) -> str:
    """Cut between two words, unless the last word is most of the text."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length // 4, length)
    return text[: space if space > 0 else length - 1].rstrip(" ,;:") + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
