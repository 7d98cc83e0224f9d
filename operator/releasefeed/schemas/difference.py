"""One difference between two CRDs, and the form in which a finding stores it.

Impact is judged long after the CRDs are gone, so a resource carries all that it takes. Its `constraint` is
the new schema's keywords (`maximum: 5, exclusiveMaximum: true`), and its `context` is a `Context`.
"""

import json
from enum import Enum
from typing import Any, NamedTuple, TypedDict

from releasefeed.api.changes import ManifestChange
from releasefeed.manifests.paths import FieldPath
from releasefeed.schemas.structure import Schema

_LONGEST_CONTEXT = 8 * 1024
_to_json = json.JSONEncoder(sort_keys=True).encode


class Context(TypedDict, total=False):
    # The field's skeleton, or with `whole` its entire new schema.
    schema: Schema
    whole: bool
    # The fields that a final `*` does not stand for.
    besides: list[str]
    # The default before the change, and the defaults of the field's ancestors by their depth.
    was: Any
    above: dict[str, Any]
    # No object that has the field can be proved safe.
    opaque: bool
    # The list or map was owned whole, and now its parts have owners.
    wasAtomic: bool


class Variant(Enum):
    """Differences of two variants are never one finding. The values are part of ids."""

    PLAIN = False
    DEFAULT_ADDED = True
    NEW_FIELD = "newField"
    GRANULAR = "granular"
    UNCONVERTED = "unconverted"


class Difference(NamedTuple):
    change: ManifestChange
    path: FieldPath = ()
    constraint: str = ""
    context: str = ""
    # For people: what the finding's title says of it, what its `constraint` shows, and what it adds.
    detail: str = ""
    shown: str = ""
    note: str = ""
    informational: bool = False
    variant: Variant = Variant.PLAIN


class KindVersion(NamedTuple):
    group: str
    version: str
    kind: str


def write_constraint(keywords: Schema) -> str:
    return ", ".join(f"{keyword}: {_to_json(value)}" for keyword, value in keywords.items())


def read_constraint(text: str) -> Schema:
    keywords = {}
    while text:
        keyword, _, text = text.partition(": ")
        keywords[keyword], end = json.JSONDecoder().raw_decode(text)
        text = text[end:].removeprefix(", ")
    return keywords


def write_context(context: Context) -> str:
    needed = {key: value for key, value in context.items() if value or key == "was"}
    text = json.dumps(needed, separators=(",", ":"), sort_keys=True) if needed else ""
    return text if len(text) <= _LONGEST_CONTEXT else write_context({"opaque": True})
