"""Decides which documents may go to ryaml, which is several times as fast as building values from events.

Generated CRDs use a small part of YAML, on which ryaml and kubectl agree. Anything else is turned away here.
"""

import re
from typing import Any

import orjson
import re2

from releasefeed.api.limits import NESTING_LEVELS

# The plain scalars that ryaml and kubectl may read differently. Dates are what `is_shallow_json` catches.
_AMBIGUOUS = (
    r"(?:[yYnN]|<<|[-+.0-9][-+.\w]*_[-+.:\w]*|[-+]?(?:\.(?i:inf|nan)|0[0-9xXoObB]\w*|[0-9]{19,}"
    r"|[0-9]+[:eE][-+0-9:.eE]*|[0-9]*\.[0-9]*(?:[eE][-+]?[0-9]+)?))[ \t]*"
)
# A flow collection, a tag, an explicit key or a run of nested lists.
_SYNTAX = r"\[[^\]]|\{[^}]|!|\?\s|(?:-\s+){8}"
# It starts with a literal, which is quick to find. The high bytes are the last of Unicode's line breaks.
_ANCHOR = re.compile(rb"&(?<![^\s\[{,:?\x85\xa8\xa9]&)[^\s&]")
_DESCRIPTION = re.compile(rb""" *description: ["'|>A-Za-z]""")
_NEEDS_BUILDER = re2.compile(
    rf"(?m)(?:\A|[:-]\s)\s*(?:#.*\s+)*(?:{_SYNTAX}|{_AMBIGUOUS}(?:#|$))".encode()
    + rf"|^[ -]*(?:\?|{_AMBIGUOUS}:)(?:\s|$)".encode()
)
_UNINDENTED = re.compile(r"\n[^ \n#](?<!-(?=\s))")
_MOST_LOOKS, _LONGEST_LOOK = 200, 16384
# Whatever they are in: ryaml takes quadratic time over nested brackets.
_MOST_BRACKETS = 5000
_DEEPEST_INDENT = b"\n" + b"  " * NESTING_LEVELS


def needs_builder(text: bytes) -> bool:
    if _ANCHOR.search(text) or text.count(b"[") + text.count(b"{") > _MOST_BRACKETS:
        return True
    for count, match in enumerate(_NEEDS_BUILDER.finditer(text)):
        ends = (match.start(), match.start() + len(match[0].rstrip()))
        if count == _MOST_LOOKS or not all(_in_description(text, end) for end in ends):
            return True
    return False


def _in_description(text: bytes, position: int) -> bool:
    """Whether `position` is in the text of a `description`, where what looks like syntax is prose."""
    *above, line = text[max(0, position - _LONGEST_LOOK) : position].split(b"\n")
    indent = line[: len(line) - len(line.lstrip(b" "))]
    parent = next((each for each in reversed(above[1:]) if each.strip() and not each.startswith(indent)), b"")
    return bool(above and (_DESCRIPTION.match(line) or _DESCRIPTION.match(parent)))


def shows_every_key(value: Any, text: str, start: int) -> bool:
    """Whether `value` is one object, with a key for each unindented line. ryaml hides a repeated key."""
    if not isinstance(value, dict) or "items" in value or text[start - 1 : start] not in ("", "\n"):
        return False
    return len(value) == 1 + len(_UNINDENTED.findall(text, start))


def is_shallow_json(value: Any) -> bool:
    """False for a date, a key that is no string or nesting up to the limit. orjson is the quickest walk."""
    try:
        written = orjson.dumps(value, option=orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_INDENT_2)
    except orjson.JSONEncodeError:
        return False
    return _DEEPEST_INDENT not in written
