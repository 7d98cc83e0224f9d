"""A release's prose, searchable by word, so that a costly pattern sees only the blocks that may match it."""

from bisect import bisect
from collections.abc import Container
from functools import cache
from itertools import accumulate
from operator import attrgetter

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role, role_of

# What these sections say is no fact about running this release.
_LEFT_OUT = frozenset({Role.UPCOMING, Role.INTERNAL})


class Prose:
    def __init__(self, outline: list[Block], listed: Container[int]) -> None:
        """`listed` are the ids of the blocks that only name a dependency, of which there are hundreds."""
        self.blocks: list[Block] = []
        self._roles: list[Role | None] = []
        self._add(outline, None, listed)
        lines = [f"{block.text}\n".encode() for block in self.blocks]
        self._text, self._ends = b"".join(lines).lower(), list(accumulate(map(len, lines)))

    def containing(self, cues: str, *, or_under: Role | None = None) -> list[tuple[Block, Role | None]]:
        """The blocks that hold any of these comma-separated, lower-case texts, with their roles."""
        matches = _searcher(cues).find_matches_as_indexes(self._text)
        found = {bisect(self._ends, start) for _, start, _ in matches}
        if or_under and or_under in self._roles:
            found.update(index for index, role in enumerate(self._roles) if role is or_under)
        return [(self.blocks[index], self._roles[index]) for index in sorted(found)]

    def _add(self, blocks: list[Block], role: Role | None, listed: Container[int]) -> None:
        # Code has no HTML.
        self.blocks += [block for block in blocks if block.html and id(block) not in listed]
        self._roles += [role] * (len(self.blocks) - len(self._roles))
        for block in filter(attrgetter("children"), blocks):
            inner = (block.shape is Shape.HEADING and role_of(block.text)) or role
            if inner not in _LEFT_OUT:
                self._add(block.children, inner, listed)


@cache
def _searcher(cues: str) -> BytesAhoCorasick:
    return BytesAhoCorasick(cues.encode().split(b","), MatchKind.LeftmostFirst)
