"""What an entry is about, and what it does to that."""

from collections.abc import Iterable

from releasefeed.api.finding import Finding
from releasefeed.api.reading import Revert


def add_reading(finding: Finding, text: str) -> None:
    """Sets `reading` and `subjects`, and narrows `audience`. `text` is all the entry's prose."""


def reverts_in(texts: Iterable[str]) -> list[Revert]:
    """`texts` are all the entries of one release."""
    return []
