"""The fields of one API version that another lacks, and where the schemas show them to have gone.

A wrong new path would hide a field that is dropped, so one is given only if a single added field fits best.
A value is never taken to leave the list item or map entry that it is in.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from releasefeed.manifests.paths import ITEMS, VALUES, FieldPath
from releasefeed.schemas.structure import ANYTHING, Schema, items, other_fields, properties, types

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
# Kubernetes' conventions put the unit of a duration in its name.
_UNITS = ("seconds", "milliseconds", "minutes", "hours", "days")
_DEEPEST_MOVE = 3
# Each missing field is held against each added one. Cluster API's move to v1beta2 takes about 8,000.
MOST_TRIES = 400_000
_TELLING_DESCRIPTION = 30


class MovedField(NamedTuple):
    path: FieldPath
    # The same path if only its type changed. None if the schemas show no new path.
    to: FieldPath | None


class _Field(NamedTuple):
    path: FieldPath
    schema: Schema
    words: list[str]
    # Less its first word, which by convention is the field's name.
    description: str
    inner_names: set[str]
    shape: str

    @classmethod
    def of(cls, path: FieldPath, schema: Schema) -> "_Field":
        description = " ".join(str(schema.get("description") or "").lower().split()[1:])
        inner_names = set(properties(schema.get("items") or schema))
        return cls(path, schema, _words(path[-1:]), description, inner_names, _shape(schema))


class _Holder:
    """An object that both versions have, and its new path."""

    def __init__(self, old: Schema, new: Schema, path: FieldPath, parent: "_Holder | None") -> None:
        self.old, self.new, self.path, self.parent = old, new, path, parent

    @cached_property
    def added(self) -> list[_Field]:
        return list(_added(self.old, self.new, self.path, _DEEPEST_MOVE))


class MovedFields:
    """Finds them for all the kinds of one comparison, within one bound on the effort."""

    def __init__(self) -> None:
        self.tries = 0

    def between(self, old: Schema, new: Schema) -> Iterator[MovedField]:
        """Outside `status`, which users do not write. A field that moves whole stands for all inside it."""
        old, new = (
            {
                **each,
                "properties": {name: child for name, child in properties(each).items() if name != "status"},
            }
            for each in (old, new)
        )
        return self._walk(old, new, (), (), None)

    def _walk(
        self, old: Schema, new: Schema, path: FieldPath, new_path: FieldPath, parent: _Holder | None
    ) -> Iterator[MovedField]:
        if old == new or old is ANYTHING or new is ANYTHING:
            return
        if "items" in old and "items" in new:
            yield from self._walk(items(old), items(new), (*path, ITEMS), (*new_path, ITEMS), None)
        if (values := other_fields(old)) and (new_values := other_fields(new)):
            yield from self._walk(values, new_values, (*path, VALUES), (*new_path, VALUES), None)
        holder, new_fields = _Holder(old, new, new_path, parent), properties(new)
        for name, child in properties(old).items():
            after = new_fields.get(name, other_fields(new))
            if after is None:
                yield from self._missing(_Field.of((*path, name), child), holder)
            elif types(child) & types(after):
                yield from self._walk(child, after, (*path, name), (*new_path, name), holder)
            else:
                yield MovedField((*path, name), (*new_path, name))

    def _missing(self, field: _Field, holder: _Holder) -> list[MovedField]:
        if target := self._successor(field, holder):
            fits = types(field.schema) & types(target.schema)
            inner = self._walk(field.schema, target.schema, field.path, target.path, holder) if fits else ()
            return [MovedField(field.path, target.path), *inner]
        # An object may be dissolved, with its fields going different ways.
        children = [_Field.of((*field.path, name), child) for name, child in properties(field.schema).items()]
        parts = [
            each for child in children for each in self._missing(child, _Holder({}, {}, field.path, holder))
        ]
        return parts if any(each.to for each in parts) else [MovedField(field.path, None)]

    def _successor(self, field: _Field, holder: _Holder) -> _Field | None:
        """In the field's own object a like name is enough. Further out, the content must agree too."""
        scope: _Holder | None = holder
        while scope is not None:
            self.tries += len(scope.added)
            if self.tries > MOST_TRIES:
                return None
            ranked: dict[tuple[int, int, int], list[_Field]] = {}
            for candidate in scope.added:
                below = candidate.path[len(scope.path) :]
                name, content = _name_likeness(field, candidate, below), _same_content(field, candidate)
                enough = name + content >= 2 if scope is holder else name >= 2 and content
                if enough and field.shape == candidate.shape:
                    ranked.setdefault((name, -len(below), content), []).append(candidate)
            if ranked:
                best = ranked[max(ranked)]
                return best[0] if len(best) == 1 else None
            scope = scope.parent
        return None


def _name_likeness(field: _Field, candidate: _Field, below: FieldPath) -> int:
    if field.words == candidate.words:
        return 3
    ours, theirs = set(field.words), set(candidate.words)
    # class and classRef.name
    if _words(below) == [*field.words, "ref", "name"]:
        return 2
    # rolloutAfter and rollout.after
    same_ending = field.words[-1:] == candidate.words[-1:]
    if same_ending and len(ours) > 1 and len(below) > 1 and ours <= set(_words(below)):
        return 2
    # remediationStrategy and remediation
    return 1 if ours <= theirs or theirs <= ours else 0


def _same_content(field: _Field, candidate: _Field) -> int:
    if len(field.description) >= _TELLING_DESCRIPTION and field.description == candidate.description:
        return 2
    ours, theirs = field.inner_names, candidate.inner_names
    return 1 if 2 * len(ours & theirs) >= max(min(len(ours), len(theirs)), 1) else 0


def _shape(schema: Schema) -> str:
    """A scalar may change its type as it moves, and a map may become a list."""
    if properties(schema):
        return "object"
    return "collection" if schema.get("type") in ("object", "array") else "scalar"


def _added(old: Schema, new: Schema, path: FieldPath, depth: int) -> Iterator[_Field]:
    old_fields = properties(old)
    for name, child in properties(new).items() if depth else ():
        if name not in old_fields:
            yield _Field.of((*path, name), child)
        yield from _added(old_fields.get(name, {}), child, (*path, name), depth - 1)


def _words(path: FieldPath) -> list[str]:
    words = [word.lower() for step in path for word in _WORD.findall(str(step))]
    return words[:-1] if len(words) > 1 and words[-1] in _UNITS else words
