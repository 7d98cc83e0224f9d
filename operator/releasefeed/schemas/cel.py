"""CEL rules, evaluated only where Google's C++ runtime is known to agree with the API server's.

The server has libraries of its own, types values by their schema, and knows the object's earlier state. A
rule or value that depends on any of that is `UNSURE`. The narrow set of functions also keeps a hostile rule
from building huge values; the runtime itself stops after 10,000 iterations.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from releasefeed.schemas.match import Match, hit_if
from releasefeed.schemas.structure import CEL_FORMATS, LIST_TYPE, Schema, canonical

STRING_LITERAL = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""

_FUNCTIONS = {
    *("has", "all", "exists", "exists_one", "filter", "map", "size", "type", "in", "orValue", "hasValue"),
    *("matches", "contains", "startsWith", "endsWith", "split", "lowerAscii", "upperAscii"),
}
_LONGEST_RULE = 2000
_MOST_ADDITIONS = 8
_MOST_MAPS = 2
# The earlier state, an escaped field name, and the literals and comments that hide code from STRING_LITERAL.
_OUT_OF_REACH = re.compile(r"oldSelf|__|//|\"{3}|\b[rR]\"")
_JOINS_OR_COMPARES_LIST = re.compile(r"\+|[=!]=\s*\[|\]\s*[=!]=|\bin\s*\[\s*\[")


def evaluate(rule: str, value: Any, schema: Schema) -> Match:
    program = _program(rule)
    parts = list(_parts(value, schema)) if program else []
    if not parts or not all(_is_plain(part, part_schema) for part, part_schema in parts):
        return Match.UNSURE
    outcome = _run(program, value)
    if any(_is_unordered(part, part_schema) for part, part_schema in parts):
        # To the server such lists are equal in any order, and adding two of them merges them.
        reordered = _run(program, _in_order(value, schema))
        if reordered is not outcome or _JOINS_OR_COMPARES_LIST.search(rule):
            return Match.UNSURE
    return outcome


@cache
def _environment() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_optional, ext_strings

    extensions = [ext_strings.ExtStrings(), ext_optional.ExtOptional()]
    return cel.NewEnv(variables={"self": cel.Type.DYN}, extensions=extensions)


@lru_cache(maxsize=256)
def _program(rule: str) -> Any:
    if len(rule) > _LONGEST_RULE:
        return None
    code = re.sub(STRING_LITERAL, '""', rule)
    called = re.findall(r"(\w+)\s*\(", code)
    grows = code.count("+") > _MOST_ADDITIONS or called.count("map") > _MOST_MAPS
    if grows or _OUT_OF_REACH.search(code) or not _FUNCTIONS.issuperset(called):
        return None
    try:
        return _environment().compile(rule)
    except RuntimeError:
        return None


def _run(program: Any, value: Any) -> Match:
    try:
        result = program.eval(data={"self": value}).value()
    except RuntimeError:
        return Match.UNSURE
    return hit_if(not result) if isinstance(result, bool) else Match.UNSURE


def _child(schema: Schema, name: str) -> Schema:
    child = schema.get("properties", {}).get(name, schema.get("additionalProperties"))
    return child if isinstance(child, dict) else {}


def _parts(value: Any, schema: Schema) -> Iterator[tuple[Any, Schema]]:
    yield value, schema
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _parts(item, _child(schema, name))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item, schema.get("items") or {})


def _is_plain(value: Any, schema: Schema) -> bool:
    if isinstance(value, str):
        # The runtime's binding cuts a string at its first NUL.
        return schema.get("format") not in CEL_FORMATS and "\0" not in value
    return value is not None


def _is_unordered(value: Any, schema: Schema) -> bool:
    return isinstance(value, list) and schema.get(LIST_TYPE) in ("set", "map")


def _in_order(value: Any, schema: Schema) -> Any:
    if isinstance(value, dict):
        return {name: _in_order(item, _child(schema, name)) for name, item in value.items()}
    if not isinstance(value, list):
        return value
    listed = [_in_order(item, schema.get("items") or {}) for item in value]
    return sorted(listed, key=canonical) if _is_unordered(value, schema) else listed
