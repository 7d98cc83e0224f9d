"""Walks two schemas of one API version side by side, through objects, lists and maps."""

import json
import re
from collections.abc import Iterator
from functools import partial

from releasefeed.api.changes import ManifestChange
from releasefeed.manifests.paths import ITEMS, VALUES, FieldPath
from releasefeed.schemas.checks import CHECKS, stricter, type_keywords, type_name, unrecognized
from releasefeed.schemas.difference import Context, Difference, Variant, write_constraint, write_context
from releasefeed.schemas.match import Match
from releasefeed.schemas.structure import (
    ANYTHING,
    COMBINATORS,
    EMBEDDED,
    PRESERVE,
    PROSE,
    RULES,
    Schema,
    canonical,
    defaulted,
    has_default,
    items,
    other_fields,
    properties,
    same_but_for_prose,
    types,
    without_prose,
)
from releasefeed.schemas.validation import validate

_CEL_ESCAPES = {"__": "__underscores__", "-": "__dash__", ".": "__dot__", "/": "__slash__"}
_UNDESCRIBED: Schema = {"description": ""}
_WALKED = PROSE | {"properties", "items", "additionalProperties", PRESERVE, "default"}
_MAY_ROLL = "Stored objects that leave the field out take the default too, which can roll machines."

# The new schemas of a field's ancestors, from the root down.
Ancestors = tuple[Schema, ...]


def compare_fields(old: Schema, new: Schema) -> Iterator[Difference]:
    found = () if same_but_for_prose(old, new) else _compare(_root(old), _root(new), (), ())
    return (each for each in found if each.path[:1] != ("status",) or _breaks_readers(each))


def alters_shape(difference: Difference) -> bool:
    """Whether a field is gone or has another type. Any other change only refuses some values."""
    retyped = difference.change is ManifestChange.TYPE_CHANGED and not difference.constraint.startswith(
        "format"
    )
    return retyped or difference.change is ManifestChange.FIELD_REMOVED


def _breaks_readers(difference: Difference) -> bool:
    """Controllers write the status and are upgraded with their CRDs, so it may get tighter."""
    return alters_shape(difference) and not difference.context


def _root(schema: Schema) -> Schema:
    return {**schema, "type": "object", EMBEDDED: True}


def _compare(old: Schema, new: Schema, path: FieldPath, above: Ancestors) -> Iterator[Difference]:
    if old | _UNDESCRIBED == new | _UNDESCRIBED:
        return
    if old is ANYTHING:
        yield from _newly_typed(new, path, {})
        return
    shared = types(old) & types(new)
    changed = {
        keyword for keyword in (old.keys() | new.keys()) - _WALKED if old.get(keyword) != new.get(keyword)
    }
    # Where no value can be of both types, the rest would only repeat that.
    for check in {
        CHECKS.get(key) or partial(unrecognized, key) for key in (changed if shared else ["type", "nullable"])
    }:
        yield from (each._replace(path=path + each.path) for each in check(old, new))
    if "default" in old or "default" in new:
        yield from _default_changed(old, new, path, above)
    # A null that used to be dropped now reaches validation.
    if new.get("nullable") and not old.get("nullable") and (new.get("enum") or _is_watched(path, above)):
        yield stricter(ManifestChange.UNRECOGNIZED, {"nullable": True}, {}, "nullable")._replace(path=path)
    if "array" in shared:
        yield from _compare(items(old), items(new), (*path, ITEMS), (*above, new))
    if "object" in shared:
        yield from _compare_objects(old, new, path, (*above, new))


def _compare_objects(old: Schema, new: Schema, path: FieldPath, above: Ancestors) -> Iterator[Difference]:
    old_fields, new_fields = properties(old), properties(new)
    old_other, new_other = other_fields(old), other_fields(new)
    for name, before in old_fields.items():
        after = new_fields.get(name, new_other)
        if after is None:
            yield Difference(ManifestChange.FIELD_REMOVED, (*path, name))
        else:
            yield from _compare(before, after, (*path, name), above)
    for name in new_fields.keys() - old_fields.keys():
        if old_other is not None:
            yield from _compare(old_other, new_fields[name], (*path, name), above)
        if old_other is None or old_other is ANYTHING:
            yield from _default_changed({}, new_fields[name], (*path, name), above, is_new=old_other is None)
    if old_other is None or old_other == new_other:
        return
    context: Context = {"besides": sorted(old_fields.keys() | new_fields.keys())}
    if new_other is None:
        yield Difference(ManifestChange.FIELD_REMOVED, (*path, VALUES), context=write_context(context))
    elif old_other is ANYTHING:
        yield from _newly_typed(new_other, (*path, VALUES), context)
    else:
        yield from _compare(old_other, new_other, (*path, VALUES), above)


def _newly_typed(new: Schema, path: FieldPath, context: Context) -> Iterator[Difference]:
    """A schema where anything used to be kept is one change, however much it holds."""
    schema = without_prose(new)
    if schema != ANYTHING:
        context = {**context, "schema": schema, "whole": True}
        detail = f"any value to {type_name(new)}"
        yield stricter(ManifestChange.TYPE_CHANGED, type_keywords(new), context, detail)._replace(path=path)


def _default_changed(
    old: Schema, new: Schema, path: FieldPath, above: Ancestors, *, is_new: bool = False
) -> Iterator[Difference]:
    before, after = old.get("default"), new.get("default")
    # Below a map the server takes a CRD whose default is invalid, and refuses the objects that get it.
    invalid = VALUES in path and after is not None and validate(defaulted(after, new), new) is Match.HIT
    if canonical(before) == canonical(after) and not invalid:
        return
    defaults = {str(depth): schema["default"] for depth, schema in enumerate(above) if has_default(schema)}
    context: Context = {"above": defaults} if before is None else {"above": defaults, "was": before}
    was, now = ("none" if value is None else json.dumps(value, sort_keys=True) for value in (before, after))
    constraint = write_constraint({"default": after})
    only_added = before is None and not invalid and not _is_watched(path, above)
    # Go reads a missing string as "". A missing number or boolean is often a nil pointer, not 0 or false.
    harmless = (only_added and after == "") or (is_new and not invalid and not _is_constrained(path, above))
    yield Difference(
        ManifestChange.DEFAULT_CHANGED,
        path,
        constraint,
        write_context(context),
        f"{was} to {now}",
        constraint,
        note=_MAY_ROLL if before is None and not (is_new or harmless) else "",
        informational=harmless,
        variant=(Variant.NEW_FIELD if is_new else Variant.DEFAULT_ADDED) if only_added else Variant.PLAIN,
    )


def _is_watched(path: FieldPath, above: Ancestors) -> bool:
    """Whether filling the field in could break a rule or another constraint on something that holds it."""
    rules = [rule["rule"] for schema in above for rule in schema.get(RULES) or ()]
    return _is_constrained(path, above) or _is_named(path, rules)


def _is_constrained(path: FieldPath, above: Ancestors) -> bool:
    """The same without rules. One that names a new field is new itself, and so a finding."""
    if not above or "maxProperties" in above[-1] or any(schema.get("enum") for schema in above):
        return True
    return _is_named(
        path, [json.dumps(schema[key]) for schema in above for key in COMBINATORS if key in schema]
    )


def _is_named(path: FieldPath, constraints: list[str]) -> bool:
    name = path[-1]
    if not constraints or not isinstance(name, str):
        return False
    escaped = re.sub("__|[-./]", lambda match: _CEL_ESCAPES[match[0]], name)
    spellings = "|".join(map(re.escape, (name, escaped, f"__{name}__")))
    return any(re.search(rf"\b(?:{spellings})\b", text) for text in constraints)
