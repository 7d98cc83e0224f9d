"""How much room something takes in a stored object."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from typing import TypeVar

from pydantic_core import to_json

Item = TypeVar("Item")

_LONGEST_ESCAPE = len(r"\u003c")


def stored_size(part: object) -> int:
    return encoded_size(to_json(part, exclude_none=True))


def encoded_size(json: bytes) -> int:
    """As the API server writes it, with six bytes for each of <, > and &, and for U+2028 and U+2029."""
    escaped = json.count(b"<") + json.count(b">") + json.count(b"&")
    return len(json) + 5 * escaped + 3 * (json.count(b"\xe2\x80\xa8") + json.count(b"\xe2\x80\xa9"))


def fits(part: object, room: int) -> bool:
    json = to_json(part, exclude_none=True)
    return len(json) * _LONGEST_ESCAPE <= room or encoded_size(json) <= room


def that_fit(items: Sequence[Item], room: int) -> list[Item]:
    totals = accumulate(stored_size(item) + 1 for item in items)
    return list(items[: sum(1 for _ in takewhile(lambda total: total <= room, totals))])
