"""Decides which documents may go to ryaml, which is several times as fast as building values from events.

Manifests mostly use a small part of YAML, on which ryaml and kubectl agree. The rest is turned away here.
"""

import re
from functools import cache
from typing import Any

import orjson
import re2
import ryaml

from releasefeed.api.limits import NESTING_LEVELS

# The plain scalars that ryaml and kubectl may read differently. Dates are what `checked_json` catches.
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
_BLOCK_HEADER = re.compile(rb"(?:[ -]*[\w./\"'-]+:|[ -]*-) [|>][-+]?")
_COMMENT = re.compile(r"(?<!\S)#.*")
_MOST_LOOKS, _LONGEST_LOOK, _LONGEST_LINE = 200, 16384, 1024
_FLOW_LEVELS = 2
# Whatever they are in: ryaml takes quadratic time over nested brackets.
_MOST_BRACKETS = 5000
_DEEPEST_INDENT = b"\n" + b"  " * NESTING_LEVELS


@cache
def _harmless_line() -> re.Pattern[bytes]:
    """A key with a quoted string, a short decimal, or a flow collection of what both read alike."""
    word = r"(?:[A-Za-z/][\w./=-]++|[a-mo-xzA-MO-XZ]|--[a-z][\w./=-]*+)"
    quoted = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+')"""
    key = rf"(?:{word}|{quoted}): "
    address, number = r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?", r"(?:0|[1-9]\d{0,8})(?:\.\d{0,5}[1-9])?"
    value = rf"(?:{quoted}|{word}|{address}|{number})"
    for _ in range(_FLOW_LEVELS):
        items, entries = (rf" ?(?:{each}(?:, ?(?=[^]}}])| ?(?=[]}}])))*+" for each in (value, key + value))
        value = rf"(?:{value}|\[{items}\]|\{{{entries}\}})"
    return re.compile(rf" *+(?:- )*+(?:{key})?{value}".encode())


def load_quickly(text: str) -> dict[str, Any] | None:
    """The one object in `text`, or None if it takes the exact reader. A `List` does, for its items' lines."""
    data = text.encode()
    if _needs_builder(data):
        return None
    value = ryaml.loads(data)
    if not isinstance(value, dict) or "items" in value or (written := checked_json(value)) is None:
        return None
    # ryaml hides a repeated key. Without one, the JSON has every colon of the YAML outside comments.
    colons = written.count(b":")
    if data.count(b":") == colons:
        return value
    bare = _COMMENT.sub("", text)
    return value if bare.count(":") == colons and ryaml.loads(bare) == value else None


def checked_json(value: Any) -> bytes | None:
    """None for a date, a key that is no string, or nesting up to the limit."""
    try:
        written = orjson.dumps(value, option=orjson.OPT_PASSTHROUGH_DATETIME | orjson.OPT_INDENT_2)
    except orjson.JSONEncodeError:
        return None
    return None if _DEEPEST_INDENT in written else written


def _needs_builder(text: bytes) -> bool:
    if (b"&" in text and _ANCHOR.search(text)) or text.count(b"[") + text.count(b"{") > _MOST_BRACKETS:
        return True
    for count, match in enumerate(_NEEDS_BUILDER.finditer(text)):
        ends = (match.start(), match.start() + len(match[0].rstrip()))
        if count == _MOST_LOOKS or not all(_is_harmless(text, end) for end in ends):
            return True
    return False


def _is_harmless(text: bytes, position: int) -> bool:
    """Whether `position` is on a harmless line, or in a block scalar or description, which is prose."""
    *above, line = text[max(0, position - _LONGEST_LOOK) : position].split(b"\n")
    if not above:
        return False
    rest, ends, _ = text[position : position + _LONGEST_LINE].partition(b"\n")
    if _DESCRIPTION.match(line) or (ends and _harmless_line().fullmatch(line + rest)):
        return True
    indent = _indent(line + rest)
    for parent in reversed(above[1:]):
        if parent.strip() and _indent(parent) < indent:
            # After `- `, a key's own block starts further in than the line does.
            is_inside = parent.lstrip(b" -")[:1] in b"|>" or len(parent) - len(parent.lstrip(b" -")) < indent
            if is_inside and (_DESCRIPTION.match(parent) or _BLOCK_HEADER.fullmatch(parent)):
                return True
            indent = _indent(parent)
    return False


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" "))
