"""The API server's validation of a value, keyword by keyword.

It answers `UNSURE` wherever it could disagree with the server. A JSON Schema library would not do: patterns
are RE2, formats are the server's own, and the `x-kubernetes-*` keywords are unknown to it.
"""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import re2

from releasefeed.schemas.cel import evaluate
from releasefeed.schemas.match import Match, hit_if
from releasefeed.schemas.structure import (
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    RULES,
    Schema,
    canonical,
    types,
)

_TYPES = {dict: "object", list: "array", str: "string", int: "integer", float: "number", bool: "boolean"}
_DATE = (
    r"\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
)
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
# The usual spellings, which the server certainly accepts. It accepts more, so any other is unsure.
_CERTAINLY_VALID = {
    "date": _DATE,
    "date-time": rf"{_DATE}T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z|[-+]\d\d:\d\d)",
    "duration": r"(?:\d{1,5}(?:ms|s|m|h)){1,4}",
    "byte": r"(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/][A-Za-z0-9+/=])",
    "uuid": r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    "ipv4": _IPV4,
    "cidr": rf"{_IPV4}/(?:3[0-2]|[12]?\d)",
    "uri": r"https?://[a-z0-9.-]+(?::\d{1,5})?(?:/[\w./~-]*)?",
}
_LARGEST = {"int32": 2**31 - 1, "int64": 2**63 - 1, "float": 3.4e38, "double": 1.7e308}


def validate(value: Any, schema: Schema) -> Match:
    """`value` must have been through `structure.defaulted`."""
    kind = "integer" if isinstance(value, float) and value.is_integer() else _TYPES.get(type(value), "null")
    if kind == "null":
        if (schema.get("type") or schema.get(INT_OR_STRING)) and not schema.get("nullable"):
            return Match.HIT
        return hit_if(schema.get("enum"))
    if kind not in types(schema):
        return Match.HIT
    checks = _KEYWORDS[kind]
    return _worst(checks[keyword](value, schema) for keyword in schema if keyword in checks)


def _worst(outcomes: Iterable[Match]) -> Match:
    return max(outcomes, default=Match.SAFE)


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 1 << 20
    try:
        return re2.compile(pattern, options)
    except re2.error:
        return None


def _pattern(value: str, schema: Schema) -> Match:
    compiled = _compiled(schema["pattern"])
    return Match.UNSURE if compiled is None else hit_if(not compiled.search(value))


def _string_format(value: str, schema: Schema) -> Match:
    usual = _CERTAINLY_VALID.get(schema["format"])
    return Match.SAFE if usual and re.fullmatch(usual, value, re.ASCII) else Match.UNSURE


def _number_format(value: float, schema: Schema) -> Match:
    # Whether a server checks the range depends on its version.
    return Match.UNSURE if abs(value) > _LARGEST.get(schema["format"], abs(value)) else Match.SAFE


def _multiple(value: float, schema: Schema) -> Match:
    factor = schema["multipleOf"]
    # The server divides floating-point numbers, with a tolerance.
    if not (float(value).is_integer() and float(factor).is_integer() and factor > 0):
        return Match.UNSURE
    return hit_if(value % factor)


def _duplicates(values: list[Any]) -> Match:
    return hit_if(len(set(map(canonical, values))) < len(values))


def _list_type(value: list[Any], schema: Schema) -> Match:
    if schema[LIST_TYPE] == "map":
        keys = schema.get(LIST_KEYS) or ()
        return _duplicates(
            [[item.get(key) for key in keys] if isinstance(item, dict) else item for item in value]
        )
    return _duplicates(value) if schema[LIST_TYPE] == "set" else Match.SAFE


def _properties(value: dict[str, Any], schema: Schema) -> Match:
    return _worst(
        validate(value[name], child) for name, child in schema["properties"].items() if name in value
    )


def _additional(value: dict[str, Any], schema: Schema) -> Match:
    child = schema["additionalProperties"]
    return _worst(validate(item, child) for item in value.values()) if isinstance(child, dict) else Match.SAFE


def _one_of(value: Any, schema: Schema) -> Match:
    outcomes = [validate(value, branch) for branch in schema["oneOf"]]
    passed = outcomes.count(Match.SAFE)
    return Match.UNSURE if Match.UNSURE in outcomes and passed < 2 else hit_if(passed != 1)


_Keyword = Callable[[Any, Schema], Match]


def _sizes(noun: str) -> dict[str, _Keyword]:
    return {
        f"max{noun}": lambda value, schema: hit_if(len(value) > schema[f"max{noun}"]),
        f"min{noun}": lambda value, schema: hit_if(len(value) < schema[f"min{noun}"]),
    }


def _past(value: float, bound: float, exclusive: bool | None) -> Match:
    # Against a whole number, the server cuts the fraction off the bound.
    if value == int(bound) != bound:
        return Match.UNSURE
    return hit_if(value >= bound if exclusive else value > bound)


def _enum(value: Any, schema: Schema) -> Match:
    values = schema["enum"] or [value]
    if value in values if isinstance(value, str) else canonical(value) in map(canonical, values):
        return Match.SAFE
    # The server first converts the value to each entry's Go type, which makes 1 of 1.5 and "a" of 97.
    converted = type(value) is float and int(value) in values
    converted |= type(value) is int and any(
        isinstance(each, str) and list(map(ord, each)) == [value] for each in values
    )
    return Match.UNSURE if converted else Match.HIT


_ANY: dict[str, _Keyword] = {
    "enum": _enum,
    "allOf": lambda value, schema: _worst(validate(value, branch) for branch in schema["allOf"]),
    "anyOf": lambda value, schema: min(validate(value, branch) for branch in schema["anyOf"] or [{}]),
    "oneOf": _one_of,
    "not": lambda value, schema: Match(Match.HIT - validate(value, schema["not"])),
    RULES: lambda value, schema: _worst(evaluate(rule["rule"], value, schema) for rule in schema[RULES]),
}
_NUMBER: dict[str, _Keyword] = _ANY | {
    "maximum": lambda value, schema: _past(value, schema["maximum"], schema.get("exclusiveMaximum")),
    "minimum": lambda value, schema: _past(-value, -schema["minimum"], schema.get("exclusiveMinimum")),
    "multipleOf": _multiple,
    "format": _number_format,
}
_KEYWORDS: dict[str, dict[str, _Keyword]] = {
    "boolean": _ANY,
    "integer": _NUMBER,
    "number": _NUMBER,
    "string": {**_ANY, **_sizes("Length"), "pattern": _pattern, "format": _string_format},
    "array": {
        **_ANY,
        **_sizes("Items"),
        "items": lambda value, schema: _worst(validate(item, schema["items"]) for item in value),
        "uniqueItems": lambda value, schema: _duplicates(value if schema["uniqueItems"] else []),
        LIST_TYPE: _list_type,
    },
    "object": {
        **_ANY,
        **_sizes("Properties"),
        "required": lambda value, schema: hit_if(set(schema["required"]) - value.keys()),
        "properties": _properties,
        "additionalProperties": _additional,
        EMBEDDED: lambda value, schema: Match.UNSURE,
    },
}
