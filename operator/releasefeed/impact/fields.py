"""Which findings hit an object, judged from the stored findings alone.

The paths of all findings about one version of a kind form a tree, so an object is walked once, and only
where it has fields, however many hundred limits a release adds.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.model import Json
from releasefeed.manifests.paths import ITEMS, VALUES, FieldPath, Step, read_path
from releasefeed.manifests.placeholders import hides, holds_placeholder, is_placeholder
from releasefeed.schemas.cel import evaluate
from releasefeed.schemas.difference import Context, read_constraint
from releasefeed.schemas.match import Match, hit_if
from releasefeed.schemas.structure import LIST_TYPE, MAP_TYPE, canonical, defaulted, loses_fields
from releasefeed.schemas.validation import validate

# The keywords that look no further into a list or an object than at its size.
_SHALLOW = {"type", "nullable", "minItems", "maxItems", "minProperties", "maxProperties"}


class _Test:
    """One resource of one finding."""

    def __init__(self, finding_id: str, change: ManifestChange, resource: Resource) -> None:
        self.finding_id = finding_id
        self.change = change
        self.path = read_path(resource.field)
        self.keywords = read_constraint(resource.constraint or "")
        self.context: Context = json.loads(resource.context or "{}")
        self.schema = self.context.get("schema", {})

    def outcome(self, subject: Json, value: Any, live: bool) -> Match:
        if self.context.get("opaque"):
            return Match.UNSURE
        if self.change is ManifestChange.DEFAULT_CHANGED:
            return self._takes_default(value, 0, live)
        if not live and self.start != self.path and hides(value, self.path[-1]):
            return Match.UNSURE
        if self.change is ManifestChange.FIELD_REQUIRED:
            name = self.path[-1]
            # A variable that is not set leaves a null.
            if not live and value and is_placeholder(value.get(name)):
                return Match.UNSURE
            allows_null = self.schema.get("nullable")
            return hit_if(
                isinstance(value, dict) and value.get(name) is None and not (allows_null and name in value)
            )
        if "besides" in self.context:
            others = value.keys() - self.context["besides"] if isinstance(value, dict) else ()
            return max((self._on_value(subject, value[name], live) for name in others), default=Match.SAFE)
        return self._on_value(subject, value, live)

    @property
    def start(self) -> FieldPath:
        """Where the value that `outcome` takes is found."""
        if self.change is ManifestChange.DEFAULT_CHANGED:
            return ()
        # A field that is missing, or that has no name, can only be seen from the object that holds it.
        on_holder = self.change is ManifestChange.FIELD_REQUIRED or "besides" in self.context
        return self.path[:-1] if on_holder else self.path

    def _on_value(self, subject: Json, value: Any, live: bool) -> Match:
        if self.change is ManifestChange.FIELD_REMOVED:
            return Match.HIT
        if "atomic" in (self.keywords.get(LIST_TYPE), self.keywords.get(MAP_TYPE)):
            return hit_if(_has_several_managers(subject, self.path))
        deep = bool(self.context.get("whole") or self.keywords.keys() - _SHALLOW)
        if not live and holds_placeholder(value, deep=deep):
            return Match.UNSURE
        if self.change is ManifestChange.NULLABLE_REMOVED or "nullable" in self.keywords:
            return hit_if(value is None)
        # Such a null is dropped before validation, except from a list.
        if value is None and not self.schema.get("nullable") and self.path[-1:] != (ITEMS,):
            return hit_if(self.context.get("whole"))
        filled = defaulted(value, self.schema) if self.schema or not live else value
        if self.context.get("whole"):
            return max(validate(filled, self.schema), hit_if(loses_fields(value, self.schema)))
        if "rule" in self.keywords:
            return Match.SAFE if value is None else evaluate(self.keywords["rule"], filled, self.schema)
        return validate(filled, self.keywords)

    def _takes_default(self, value: Any, depth: int, live: bool) -> Match:
        if not live and (
            is_placeholder(value) if depth == len(self.path) else hides(value, self.path[depth])
        ):
            return Match.UNSURE
        if depth == len(self.path):
            # A stored object has had the old default filled in, and does not say so.
            was_filled = live and "was" in self.context and canonical(value) == canonical(self.context["was"])
            return hit_if(value is None or was_filled)
        if value is None:
            value = self.context.get("above", {}).get(str(depth))
        step = self.path[depth]
        inner = [value.get(step)] if isinstance(step, str) and isinstance(value, dict) else _at(value, step)
        return max((self._takes_default(each, depth + 1, live) for each in inner), default=Match.SAFE)


class FieldMatcher:
    """The findings about the fields of one kind."""

    def __init__(self) -> None:
        self._tests: list[_Test] = []
        self._below: dict[Step, FieldMatcher] = defaultdict(FieldMatcher)
        # The findings whose paths lead to or through here.
        self._ids: set[str] = set()

    def add(self, finding_id: str, change: ManifestChange, resource: Resource) -> None:
        test, node = _Test(finding_id, change, resource), self
        for step in test.start:
            node = node._below[step]
            node._ids.add(finding_id)
        node._tests.append(test)

    def outcomes(self, subject: Json, *, live: bool) -> dict[str, Match]:
        """By finding id, leaving out the findings that certainly miss `subject`."""
        found: dict[str, Match] = {}
        self._visit(subject, subject, live, found)
        return found

    def _visit(self, subject: Json, value: Any, live: bool, found: dict[str, Match]) -> None:
        for test in self._tests:
            try:
                outcome = test.outcome(subject, value, live)
            # A schema that no API server would accept, such as one whose limit is not a number.
            except (TypeError, AttributeError, KeyError, ValueError, OverflowError):
                outcome = Match.UNSURE
            if outcome and outcome > found.get(test.finding_id, Match.SAFE):
                found[test.finding_id] = outcome
        if not self._below:
            return
        if not live:
            for step, node in self._below.items():
                for finding_id in node._ids if hides(value, step) else ():
                    found.setdefault(finding_id, Match.UNSURE)
        if isinstance(value, dict):
            for name, item in value.items():
                if name in self._below:
                    self._below[name]._visit(subject, item, live, found)
        step = VALUES if isinstance(value, dict) else ITEMS
        if step in self._below:
            for item in _at(value, step):
                self._below[step]._visit(subject, item, live, found)


def managers_writing(subject: Json, api_version: str) -> set[str]:
    entries = subject["metadata"].get("managedFields") or ()
    return {entry.get("manager") or "unknown" for entry in entries if entry.get("apiVersion") == api_version}


def _at(value: Any, step: Step) -> list[Any]:
    if step == ITEMS and isinstance(value, list):
        return value
    return list(value.values()) if step == VALUES and isinstance(value, dict) else []


def _has_several_managers(subject: Json, path: FieldPath) -> bool:
    """Once a value is atomic, the next apply by one of them wipes out the other's part."""

    def owned(fields: Json, steps: FieldPath) -> Iterator[Json]:
        if not steps:
            yield fields
            return
        for key, inner in fields.items():
            if isinstance(steps[0], int) or key == f"f:{steps[0]}":
                yield from owned(inner, steps[1:])

    entries = subject.get("metadata", {}).get("managedFields") or ()
    return len({entry.get("manager") for entry in entries if any(owned(entry.get("fieldsV1", {}), path))}) > 1
