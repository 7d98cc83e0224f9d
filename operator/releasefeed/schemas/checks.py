"""The checks on one field: each takes its old and new schema and yields what got stricter.

A new check is a function and a row of `CHECKS`. A keyword without a row is reported as `Unrecognized`.
`fields` walks the schemas, and owns what depends on a field's view: removals and defaults.
"""

import json
import math
import re
from collections.abc import Callable, Iterator
from functools import partial

from releasefeed.api.changes import ManifestChange
from releasefeed.schemas.cel import STRING_LITERAL
from releasefeed.schemas.difference import Context, Difference, Variant, write_constraint, write_context
from releasefeed.schemas.match import Match
from releasefeed.schemas.structure import (
    COMBINATORS,
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
    RULES,
    Schema,
    canonical,
    has_default,
    properties,
    skeleton,
    types,
)
from releasefeed.schemas.validation import validate

Check = Callable[[Schema, Schema], Iterator[Difference]]

_SPACING = re.compile(rf"({STRING_LITERAL}|//.*\n)|\s+")
_SIZES = {"Length": "length", "Items": "number of items", "Properties": "number of keys"}
_INT_OR_STRING_FORM = [{"type": "integer"}, {"type": "string"}]
# Formats that refuse nothing which the type accepts.
_WIDEST_FORMATS = ("int64", "double", "password")
_APPLY_ONCE = (
    "After the upgrade, apply each object that you apply server-side once unchanged: until then, what "
    "you take out of this value stays."
)


def stricter(
    change: ManifestChange, keywords: Schema, context: Context, detail: str, shown: str = ""
) -> Difference:
    constraint = write_constraint(keywords)
    return Difference(change, (), constraint, write_context(context), detail, shown or constraint)


def _on_value(
    change: ManifestChange, keywords: Schema, old: Schema, context: Context, detail: str, shown: str = ""
) -> Iterator[Difference]:
    """Nothing, if the old schema listed its values and all of them pass."""
    if not old.get("enum") or any(validate(value, keywords) is not Match.SAFE for value in old["enum"]):
        yield stricter(change, keywords, context, detail, shown)


def type_name(schema: Schema) -> str:
    return "integer or string" if schema.get(INT_OR_STRING) else str(schema.get("type") or "any value")


def type_keywords(schema: Schema) -> Schema:
    return {INT_OR_STRING: True} if schema.get(INT_OR_STRING) else {"type": schema.get("type")}


def type_narrowed(old: Schema, new: Schema) -> Iterator[Difference]:
    if not types(old) <= types(new):
        yield stricter(
            ManifestChange.TYPE_CHANGED, type_keywords(new), {}, f"{type_name(old)} to {type_name(new)}"
        )


def format_added(old: Schema, new: Schema) -> Iterator[Difference]:
    if (name := new.get("format")) and name not in _WIDEST_FORMATS:
        detail = f"{old.get('format') or type_name(old)} to {name}"
        yield from _on_value(ManifestChange.TYPE_CHANGED, {"format": name}, old, {}, detail)


def enum_narrowed(old: Schema, new: Schema) -> Iterator[Difference]:
    if not (values := new.get("enum")):
        return
    accepted = set(map(canonical, values))
    before = old.get("enum") or []
    lost = [value for value in before if canonical(value) not in accepted]
    if lost or not before:
        detail = ", ".join(sorted(map(json.dumps, lost)))
        shown = ", ".join(
            value if value and isinstance(value, str) else json.dumps(value) for value in values
        )
        keywords = {"enum": sorted(values, key=canonical)}
        yield stricter(ManifestChange.ENUM_NARROWED, keywords, {"schema": skeleton(new)}, detail, shown)


def size_tightened(noun: str, old: Schema, new: Schema) -> Iterator[Difference]:
    least, most = f"min{noun}", f"max{noun}"
    implied = len(set(old.get("required") or ())) if noun == "Properties" else 0
    keywords = {}
    if (new.get(least) or 0) > max(old.get(least) or 0, implied):
        keywords[least] = new[least]
    if new.get(most) is not None and (old.get(most) is None or new[most] < old[most]):
        keywords[most] = new[most]
    if keywords:
        context: Context = {"schema": skeleton(new)} if noun == "Properties" else {}
        yield from _on_value(ManifestChange.LIMIT_TIGHTENED, keywords, old, context, _SIZES[noun])


def bound_tightened(keyword: str, old: Schema, new: Schema) -> Iterator[Difference]:
    exclusive = f"exclusive{keyword.title()}"

    def reach(schema: Schema, whole: bool) -> tuple[float, bool]:
        """Orders bounds by what they let through. For whole numbers, the server cuts off the fraction."""
        if schema.get(keyword) is None:
            return math.inf, True
        bound = schema[keyword] if keyword == "maximum" else 0 - schema[keyword]
        if whole:
            return int(bound) - bool(schema.get(exclusive)), True
        return bound, not schema.get(exclusive)

    if any(reach(new, whole) < reach(old, whole) for whole in (True, "number" not in types(old))):
        keywords = {keyword: new[keyword]} | ({exclusive: True} if new.get(exclusive) else {})
        yield from _on_value(ManifestChange.LIMIT_TIGHTENED, keywords, old, {}, "value")


def multiple_changed(old: Schema, new: Schema) -> Iterator[Difference]:
    if (factor := new.get("multipleOf")) and not (old.get("multipleOf") and old["multipleOf"] % factor == 0):
        yield from _on_value(ManifestChange.LIMIT_TIGHTENED, {"multipleOf": factor}, old, {}, "value")


def pattern_changed(old: Schema, new: Schema) -> Iterator[Difference]:
    if pattern := new.get("pattern"):
        yield from _on_value(ManifestChange.PATTERN_CHANGED, {"pattern": pattern}, old, {}, "", pattern)


def newly_required(old: Schema, new: Schema) -> Iterator[Difference]:
    fields = properties(new)
    always_there = ("apiVersion", "kind", "metadata") if old.get(EMBEDDED) else ()
    for name in sorted(set(new.get("required") or ()) - {*(old.get("required") or ()), *always_there}):
        field = fields.get(name, {})
        if not has_default(field):
            context: Context = {"schema": {"nullable": True}} if field.get("nullable") else {}
            yield Difference(ManifestChange.FIELD_REQUIRED, (name,), context=write_context(context))


def nullable_removed(old: Schema, new: Schema) -> Iterator[Difference]:
    if old.get("nullable") and not new.get("nullable"):
        yield Difference(ManifestChange.NULLABLE_REMOVED)


def rule_added(old: Schema, new: Schema) -> Iterator[Difference]:
    def identity(rule: Schema) -> tuple[str, bool]:
        return _SPACING.sub(lambda match: match[1] or "", rule["rule"]), bool(rule.get("optionalOldSelf"))

    known = set(map(identity, old.get(RULES) or ()))
    for rule in new.get(RULES) or ():
        if identity(rule) not in known:
            text, outline = rule["rule"].strip(), new
            if re.search(r"\bself\b(?!\s*\.)", text) is None:
                named = {name: child for name, child in properties(new).items() if name in text}
                outline = {**new, "properties": named}
            detail = str(rule.get("message") or text)
            yield stricter(
                ManifestChange.RULE_ADDED, {"rule": text}, {"schema": skeleton(outline)}, detail, text
            )


def list_type_changed(old: Schema, new: Schema) -> Iterator[Difference]:
    def form(schema: Schema) -> str:
        keys = ", ".join(sorted(schema.get(LIST_KEYS) or ()))
        return f"map keyed by {keys}" if keys else str(schema.get(LIST_TYPE) or "atomic")

    if form(old) != form(new):
        keywords = {LIST_TYPE: new.get(LIST_TYPE) or "atomic"}
        if new.get(LIST_KEYS):
            keywords[LIST_KEYS] = sorted(new[LIST_KEYS])
        item = new.get("items") or {}
        keys = {
            name: child for name, child in properties(item).items() if name in keywords.get(LIST_KEYS, ())
        }
        context: Context = {"schema": skeleton({"items": {"properties": keys} if keys else item})}
        context["wasAtomic"] = form(old) == "atomic"
        changed = stricter(ManifestChange.LIST_TYPE_CHANGED, keywords, context, f"{form(old)} to {form(new)}")
        yield changed._replace(note=_APPLY_ONCE) if context["wasAtomic"] else changed


def made_unique(old: Schema, new: Schema) -> Iterator[Difference]:
    if new.get("uniqueItems"):
        yield stricter(
            ManifestChange.LIST_TYPE_CHANGED, {"uniqueItems": True}, {}, "any items to unique items"
        )


def map_type_changed(old: Schema, new: Schema) -> Iterator[Difference]:
    if new.get(MAP_TYPE) == "atomic":
        yield stricter(ManifestChange.LIST_TYPE_CHANGED, {MAP_TYPE: "atomic"}, {}, "granular to atomic")
    elif old.get(MAP_TYPE) == "atomic":
        keywords = {MAP_TYPE: "granular"}
        changed = stricter(
            ManifestChange.LIST_TYPE_CHANGED, keywords, {"wasAtomic": True}, "atomic to granular"
        )
        yield changed._replace(note=_APPLY_ONCE, variant=Variant.GRANULAR)


def combinator_changed(keyword: str, old: Schema, new: Schema) -> Iterator[Difference]:
    if not new.get(keyword) or (keyword == "anyOf" and new[keyword] == _INT_OR_STRING_FORM):
        return
    if keyword != "not" and old.get(keyword):
        before, after = (set(map(canonical, schema[keyword])) for schema in (old, new))
        if {"allOf": after <= before, "anyOf": before <= after, "oneOf": before == after}[keyword]:
            return
    yield from _on_value(
        ManifestChange.UNRECOGNIZED, {keyword: new[keyword]}, old, {"schema": skeleton(new)}, keyword
    )


def unrecognized(keyword: str, old: Schema, new: Schema) -> Iterator[Difference]:
    if (old.get(keyword) or None) != (new.get(keyword) or None):
        yield stricter(ManifestChange.UNRECOGNIZED, {keyword: new.get(keyword)}, {"opaque": True}, keyword)


_maximum, _minimum = partial(bound_tightened, "maximum"), partial(bound_tightened, "minimum")
_sizes = {noun: partial(size_tightened, noun) for noun in _SIZES}

CHECKS: dict[str, Check] = {
    "type": type_narrowed,
    INT_OR_STRING: type_narrowed,
    "format": format_added,
    "enum": enum_narrowed,
    **{end + noun: check for noun, check in _sizes.items() for end in ("min", "max")},
    "maximum": _maximum,
    "exclusiveMaximum": _maximum,
    "minimum": _minimum,
    "exclusiveMinimum": _minimum,
    "multipleOf": multiple_changed,
    "pattern": pattern_changed,
    "required": newly_required,
    "nullable": nullable_removed,
    RULES: rule_added,
    LIST_TYPE: list_type_changed,
    LIST_KEYS: list_type_changed,
    "uniqueItems": made_unique,
    MAP_TYPE: map_type_changed,
    **{keyword: partial(combinator_changed, keyword) for keyword in COMBINATORS},
}
