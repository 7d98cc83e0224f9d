"""Words that the findings from CRDs and from components share."""

from collections.abc import Sequence

from releasefeed.api.text import printable, shorten


def listed(names: Sequence[str], noun: str, most: int = 3) -> str:
    """`a, b and c`, or past `most` of them `a, b and 5 more kinds`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more {noun}s"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def as_line(text: str, length: int) -> str:
    return shorten(" ".join(printable(text).split()), length)
