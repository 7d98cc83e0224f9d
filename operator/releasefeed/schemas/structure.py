"""How the API server reads a structural schema: which fields it keeps, and which it fills in."""

from typing import Any

import orjson

Schema = dict[str, Any]

PRESERVE = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_TYPE = "x-kubernetes-list-type"
LIST_KEYS = "x-kubernetes-list-map-keys"
MAP_TYPE = "x-kubernetes-map-type"
RULES = "x-kubernetes-validations"
COMBINATORS = ("allOf", "anyOf", "oneOf", "not")
PROSE = frozenset({"description", "title", "example", "externalDocs"})
# Strings of these formats are timestamps, durations and bytes to a CEL rule.
CEL_FORMATS = ("date", "date-time", "duration", "byte")

ANYTHING: Schema = {PRESERVE: True, "nullable": True}
_STRING: Schema = {"type": "string"}
_ALL_TYPES = frozenset({"object", "array", "string", "integer", "number", "boolean"})


def canonical(value: Any) -> bytes:
    """Equal for equal JSON. Python's own equality takes `true` for 1."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        value = int(value)
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def types(schema: Schema) -> frozenset[str]:
    if schema.get(INT_OR_STRING):
        return frozenset({"integer", "string"})
    if declared := schema.get("type"):
        return frozenset({"integer", "number"} if declared == "number" else {declared})
    return _ALL_TYPES


def properties(schema: Schema) -> dict[str, Schema]:
    declared: dict[str, Schema] = schema.get("properties") or {}
    if None in declared.values():
        declared = {name: child or {} for name, child in declared.items()}
    if not schema.get(EMBEDDED):
        return declared
    # A whole object keeps these, whatever its schema lists.
    metadata = declared.get("metadata", {})
    names = {"name": _STRING, "generateName": _STRING, **properties(metadata)}
    metadata = {**metadata, "type": "object", PRESERVE: True, "properties": names}
    return {"apiVersion": _STRING, "kind": _STRING, **declared, "metadata": metadata}


def other_fields(schema: Schema) -> Schema | None:
    """The schema of the fields that `properties` does not name, or None if they are dropped."""
    additional = schema.get("additionalProperties")
    if isinstance(additional, dict):
        return additional
    if additional is True:
        return {"nullable": True}
    return ANYTHING if schema.get(PRESERVE) else None


def items(schema: Schema) -> Schema:
    declared: Schema | None = schema.get("items")
    if declared is None:
        return ANYTHING
    return {**declared, PRESERVE: True} if schema.get(PRESERVE) else declared


def has_default(schema: Schema) -> bool:
    return schema.get("default") is not None


def defaulted(value: Any, schema: Schema) -> Any:
    """A copy as validation sees it: without the nulls that are not allowed, and with the defaults."""
    if value is None and has_default(schema) and not schema.get("nullable"):
        value = schema["default"]
    if isinstance(value, list):
        return [defaulted(item, schema.get("items") or {}) for item in value]
    if isinstance(value, dict) and schema is not ANYTHING:
        named, other = properties(schema), other_fields(schema) or {}
        filled = {name: child["default"] for name, child in named.items() if has_default(child)} | value
        fields = ((name, named.get(name, other), item) for name, item in filled.items())
        return {
            name: defaulted(item, child)
            for name, child, item in fields
            if item is not None or child.get("nullable") or has_default(child)
        }
    return float(value) if type(value) is int and schema.get("type") == "number" else value


def loses_fields(value: Any, schema: Schema) -> bool:
    if schema is ANYTHING:
        return False
    if isinstance(value, list):
        return any(loses_fields(item, items(schema)) for item in value)
    if not isinstance(value, dict):
        return False
    named, other = properties(schema), other_fields(schema)
    children = ((item, named.get(name, other)) for name, item in value.items())
    return any(
        child is None or (item is None and not child.get("nullable")) or loses_fields(item, child)
        for item, child in children
    )


def same_but_for_prose(old: Schema, new: Schema) -> bool:
    """A quick way past the schemas that a release only rewords. False if in doubt."""
    if old.keys() != new.keys():
        return False
    for keyword, value in old.items():
        if keyword in PROSE or value == (other := new[keyword]):
            continue
        if not (isinstance(value, dict) and isinstance(other, dict)):
            return False
        if keyword == "properties" and value.keys() == other.keys():
            for name, child in value.items():
                if not same_but_for_prose(child or {}, other[name] or {}):
                    return False
        elif keyword not in ("items", "additionalProperties") or not same_but_for_prose(value, other):
            return False
    return True


def without_prose(schema: Schema) -> Schema:
    bare = {keyword: value for keyword, value in schema.items() if keyword not in PROSE}
    if "properties" in bare:
        bare["properties"] = {name: without_prose(child) for name, child in properties(schema).items()}
    for keyword in ("items", "additionalProperties"):
        if isinstance(bare.get(keyword), dict):
            bare[keyword] = without_prose(bare[keyword])
    return bare


def skeleton(schema: Schema) -> Schema:
    """Only what changes a value between a manifest and its validation. Mostly that is nothing."""
    kept = {keyword: schema[keyword] for keyword in ("nullable", PRESERVE) if schema.get(keyword)}
    if has_default(schema):
        kept["default"] = schema["default"]
    if schema.get("type") == "number":
        kept["type"] = "number"
    if schema.get("format") in CEL_FORMATS:
        kept["format"] = schema["format"]
    if schema.get(LIST_TYPE) in ("set", "map"):
        kept[LIST_TYPE] = schema[LIST_TYPE]
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict) and (inner := skeleton(schema[keyword])):
            kept[keyword] = inner
    children = {name: skeleton(child or {}) for name, child in (schema.get("properties") or {}).items()}
    if children := {name: child for name, child in children.items() if child or PRESERVE in kept}:
        kept["properties"] = children
    return kept
