"""Builds values from libyaml's events, typed as kubectl types them, with limits on aliases and depth."""

import json
import math
import re
from typing import TYPE_CHECKING, Any

import yaml

from releasefeed.api.limits import NESTING_LEVELS
from releasefeed.manifests.yamlio.repeats import PROBLEM, differ, is_object

if TYPE_CHECKING:
    from releasefeed.manifests.yamlio import Chunk, Reader

# The fields of a `YamlDocument`.
Built = tuple[Any, int, tuple[int, ...]]

_WORDS: dict[str, bool | None] = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"), (None, "~ null "))
    for word in words.split(" ")
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(
    r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})"
)
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
_TOO_DEEP = f"is nested more than {NESTING_LEVELS} levels deep; flatten it"


def build(reader: "Reader", chunk: "Chunk", strict: bool) -> list[Built]:
    try:
        return _ValueBuilder(reader, chunk, strict).documents()
    except yaml.MarkedYAMLError as error:
        line = chunk.line + (error.problem_mark.line if error.problem_mark else 0)
        # libyaml reads ahead on a line, and so may meet its own, higher limit first.
        if "nesting depth" in str(error.problem):
            raise reader.too_large(line, _TOO_DEEP) from error
        # libyaml's descriptions are fixed texts, so this quotes nothing of the file.
        raise reader.invalid(line, error.problem or "cannot be parsed") from error
    except (yaml.YAMLError, UnicodeError) as error:
        before = chunk.text.encode(errors="replace")[: getattr(error, "position", 0)]
        raise reader.invalid(chunk.line + before.count(b"\n"), "a control character") from error


def _typed(text: str) -> Any:
    """A plain scalar, as it is after kubectl has turned it into JSON."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789":
        return text
    digits = text.replace("_", "")
    if integer := _INTEGER.fullmatch(digits):
        number = int(digits, 8 if integer["octal"] else 0)
        if -(2**63) <= number < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and math.isfinite(real := float(digits)):
        return int(real) if real.is_integer() and abs(real) < 2**63 else real
    return text


class _ValueBuilder:
    def __init__(self, reader: "Reader", chunk: "Chunk", strict: bool) -> None:
        self._reader = reader
        self._strict = strict
        self._first_line = chunk.line
        self._next: Any = yaml.CSafeLoader(chunk.text).get_event
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._item_lines: list[int] = []
        # The characters so far with aliases written out, and the deepest level of the node being read.
        self._weight = self._deepest = 0

    def documents(self) -> list[Built]:
        documents = []
        while event := self._next():
            if isinstance(event, yaml.NodeEvent) and (value := self._node(event, 0)) is not None:
                documents.append((value, self._line(event), tuple(self._item_lines)))
        return documents

    def _line(self, event: Any) -> int:
        return int(self._first_line + event.start_mark.line)

    def _node(self, event: Any, depth: int, lines: list[int] | None = None) -> Any:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._content(event, depth, lines)
        weight, deepest, self._deepest = self._weight, self._deepest, depth
        value = self._content(event, depth, lines)
        self._anchors[event.anchor] = (value, self._weight - weight, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _content(self, event: Any, depth: int, lines: list[int] | None) -> Any:
        self._weight += 1
        if type(event) is yaml.ScalarEvent:
            self._weight += len(event.value)
            typed = event.tag.endswith((":int", ":float", ":bool", ":null")) if event.tag else not event.style
            return _typed(event.value) if typed else event.value
        self._reach(event, depth + 1)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth + 1)
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._node(event, depth + 1))
            if lines is not None:
                lines.append(self._line(event))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        # Without what was merged in, which is there to be overridden.
        written: dict[str, Any] = {}
        repeated = None
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._node(event, depth)
            if key is None or isinstance(key, dict | list):
                raise self._reader.invalid(self._line(event), "a key that is not text, as in a template")
            lines = self._item_lines if depth == 1 and key == "items" else None
            value = self._node(self._next(), depth, lines)
            if key != "<<" or getattr(event, "style", None):
                name = key if isinstance(key, str) else json.dumps(key)
                if name in written and not repeated and differ(written[name], value):
                    repeated = event
                mapping[name] = written[name] = value
                continue
            # As in kubectl, a merge also overrides the keys that stand before it.
            for merged in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise self._reader.invalid(self._line(event), "a merge of something that is no mapping")
                mapping.update(merged)
        if repeated and (self._strict or depth == 1 or is_object(mapping)):
            raise self._reader.invalid(self._line(repeated), PROBLEM)
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._reader.invalid(self._line(event), "an alias without a finished anchor before it")
        value, weight, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._weight += weight
        self._reader.allowance -= weight
        if self._reader.allowance < 0:
            raise self._reader.too_large(self._line(event), "has aliases that expand too far; write them out")
        return value

    def _reach(self, event: Any, depth: int) -> None:
        if depth > NESTING_LEVELS:
            raise self._reader.too_large(self._line(event), _TOO_DEEP)
        self._deepest = max(self._deepest, depth)
