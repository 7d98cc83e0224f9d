"""Whether a value breaks a constraint that the CRDs gain, judged from the stored finding alone."""

import json
import math
from typing import Any

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.impact.examined import ExaminedObject, manager_of, owned_at
from releasefeed.impact.fields import children
from releasefeed.impact.tally import Question
from releasefeed.manifests.paths import ITEMS, FieldPath, read_path
from releasefeed.manifests.placeholders import GENERATED_NAME, IN_GO_TEMPLATES, IN_MANIFESTS
from releasefeed.schemas.cel import evaluate
from releasefeed.schemas.difference import Context, read_constraint
from releasefeed.schemas.match import Match, hit_if
from releasefeed.schemas.structure import LIST_TYPE, MAP_TYPE, canonical, defaulted, loses_fields
from releasefeed.schemas.validation import validate

# The keywords that look no further into a list or an object than at its size.
_SHALLOW = {"type", "nullable", "minItems", "maxItems", "minProperties", "maxProperties"}
# The fields in which Cluster API and its add-on providers take a Go template.
_GO_TEMPLATE_FIELDS = ("template", "enabledIf", "valuesTemplate")
_SIZES = {str: ("minLength", "maxLength"), list: ("minItems", "maxItems")}
_LONGEST_GENERATED_NAME = 63


class ConstraintTest:
    """One resource of a finding from the CRDs. Raises ValueError if its constraint cannot be read."""

    def __init__(self, question: Question, resource: Resource, prefix: FieldPath = ()) -> None:
        self.question = question
        self.path = (*prefix, *read_path(resource.field))
        self._change = question.tally.finding.change
        self._keywords = read_constraint(resource.constraint or "")
        self._context: Context = json.loads(resource.context or "{}")
        self._schema = self._context.get("schema", {})
        # A field that is missing, or that has no name, can only be seen from the object that holds it.
        self._on_holder = self._change is ManifestChange.FIELD_REQUIRED or "besides" in self._context
        from_root = self._change is ManifestChange.DEFAULT_CHANGED
        self.start = () if from_root else self.path[:-1] if self._on_holder else self.path
        self._takes_template = bool(self.path) and self.path[-1] in _GO_TEMPLATE_FIELDS
        # Limits on size come by the hundred, so they are judged without the general validation.
        self._sized: type | None = None
        for sized, (least, most) in _SIZES.items():
            if self._keywords and self._keywords.keys() <= {least, most} and not self._context:
                self._sized = sized
                self._sizes = self._keywords.get(least, 0), self._keywords.get(most, math.inf)

    def outcome(self, examined: ExaminedObject, value: Any) -> Match:
        if type(value) is self._sized:
            return self._on_size(examined, value, *self._sizes)
        if self._context.get("opaque"):
            return Match.UNSURE
        if self._change is ManifestChange.DEFAULT_CHANGED:
            return self._takes_default(examined, value, 0)
        if not self._on_holder:
            return self._on_value(examined, value)
        placeholders = examined.placeholders
        if placeholders and placeholders.hide(value, self.path[-1]):
            return Match.UNSURE
        if not isinstance(value, dict):
            return Match.SAFE
        if "besides" in self._context:
            others = value.keys() - self._context["besides"]
            return max((self._on_value(examined, value[name]) for name in others), default=Match.SAFE)
        name = self.path[-1]
        # A variable that is not set leaves a null.
        if placeholders and placeholders.is_one(value.get(name)):
            return Match.UNSURE
        return hit_if(value.get(name) is None and not (self._schema.get("nullable") and name in value))

    def _on_size(self, examined: ExaminedObject, value: Any, least: float, most: float) -> Match:
        """The one test that a generated name can pass."""
        placeholders = examined.placeholders
        if not (placeholders and self._sized is str and placeholders.search(value)):
            return Match.SAFE if least <= len(value) <= most else Match.HIT
        if not self._is_unrendered(examined, value):
            return hit_if(not least <= len(value) <= most)
        longest = value.replace(GENERATED_NAME, "x" * _LONGEST_GENERATED_NAME)
        fits = least <= len(value) and len(longest) <= most and not self._is_unrendered(examined, longest)
        return Match.SAFE if fits else Match.UNSURE

    def _is_unrendered(self, examined: ExaminedObject, value: Any, *, deep: bool = False) -> bool:
        if (placeholders := examined.placeholders) is None:
            return False
        if self._takes_template and placeholders is IN_MANIFESTS and isinstance(value, str):
            placeholders = IN_GO_TEMPLATES
        return placeholders.held_in(value, deep=deep)

    def _on_value(self, examined: ExaminedObject, value: Any) -> Match:
        keywords, schema, whole = self._keywords, self._schema, self._context.get("whole")
        if self._change is ManifestChange.FIELD_REMOVED:
            return Match.HIT
        if "atomic" in (keywords.get(LIST_TYPE), keywords.get(MAP_TYPE)):
            # Once a value is atomic, the next apply by one of its managers wipes out the other's part.
            sharing = {manager_of(each) for each in examined.writers() if any(owned_at(each, self.path))}
            return hit_if(len(sharing) > 1)
        if self._is_unrendered(examined, value, deep=bool(whole or keywords.keys() - _SHALLOW)):
            return Match.UNSURE
        if self._change is ManifestChange.NULLABLE_REMOVED or "nullable" in keywords:
            return hit_if(value is None)
        # Such a null is dropped before validation, except from a list.
        if value is None and not schema.get("nullable") and self.path[-1:] != (ITEMS,):
            return hit_if(whole)
        filled = defaulted(value, schema) if schema or examined.placeholders else value
        if whole:
            return max(validate(filled, schema), hit_if(loses_fields(value, schema)))
        if "rule" in keywords:
            return Match.SAFE if value is None else evaluate(keywords["rule"], filled, schema)
        if self._context.get("wasAtomic") and value:
            return max(validate(filled, keywords), self._was_applied(examined))
        return validate(filled, keywords)

    def _was_applied(self, examined: ExaminedObject) -> Match:
        """Who applied the list whole owns none of its items, and so cannot remove one."""
        if not examined.live:
            return Match.UNSURE
        read_in = f"{examined.group}/{examined.version}"
        return hit_if(
            any(
                each.get("apiVersion") != read_in or list(owned_at(each, self.path))
                for each in examined.writers()
                if each.get("operation") == "Apply"
            )
        )

    def _takes_default(self, examined: ExaminedObject, value: Any, depth: int) -> Match:
        placeholders, arrived = examined.placeholders, depth == len(self.path)
        if placeholders and (
            placeholders.is_one(value) if arrived else placeholders.hide(value, self.path[depth])
        ):
            return Match.UNSURE
        if arrived:
            # A stored object has had the old default filled in, and does not say so.
            may_be_filled = examined.live and "was" in self._context
            return hit_if(
                value is None or (may_be_filled and canonical(value) == canonical(self._context["was"]))
            )
        if value is None:
            value = self._context.get("above", {}).get(str(depth))
        inner = children(value, self.path[depth])
        return max((self._takes_default(examined, each, depth + 1) for each in inner), default=Match.SAFE)
