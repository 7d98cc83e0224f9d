"""Paths into an object, written as `spec.subnets[*].role`, `spec.tags.*` or `spec["a.b"]`."""

import json
import re
from functools import lru_cache

# A step is a field's name or one of these.
ITEMS, VALUES = 0, 1
Step = str | int
FieldPath = tuple[Step, ...]

_NAME = re.compile(r"[\w$@/-]+", re.ASCII)
_STEP = re.compile(rf'(\[\*\])|(\*)|\[("(?:[^"\\]|\\.)*")\]|({_NAME.pattern})', re.ASCII)


def write_path(path: FieldPath) -> str:
    return "".join(map(_written, path)).removeprefix(".")


@lru_cache(maxsize=4096)
def _written(step: Step) -> str:
    if isinstance(step, int):
        return "[*]" if step == ITEMS else ".*"
    return f".{step}" if _NAME.fullmatch(step) else f"[{json.dumps(step)}]"


def read_path(text: str) -> FieldPath:
    return tuple(
        ITEMS if items else VALUES if values else json.loads(quoted) if quoted else name
        for items, values, quoted, name in _STEP.findall(text)
    )
