"""Keys that stand twice in one mapping. kubectl keeps the last, and so drops whatever the first held.

That is how `cat a.yaml b.yaml` loses all of a.yaml, so among an object's own keys it is always refused.
Further in, published CRDs have such keys, and only a strict read refuses them.
"""

import json
from typing import Any

PROBLEM = "a key is given twice; put --- between joined files, or remove one of the two"


class RepeatedKeyError(Exception):
    pass


def differ(first: Any, second: Any) -> bool:
    return json.dumps(first, sort_keys=True) != json.dumps(second, sort_keys=True)


def is_object(mapping: dict[str, Any]) -> bool:
    """The items of a typed list have a name and no apiVersion."""
    metadata = mapping.get("metadata")
    named = isinstance(metadata, dict) and isinstance(metadata.get("name"), str)
    return named or isinstance(mapping.get("apiVersion"), str) or isinstance(mapping.get("items"), list)


def json_mapping(strict: bool, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs) and (strict or is_object(mapping)):
        first = dict(reversed(pairs))
        if any(value is not first[key] and differ(value, first[key]) for key, value in pairs):
            raise RepeatedKeyError
    return mapping
