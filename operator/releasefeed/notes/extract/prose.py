"""A release's prose, searchable by word, so that a costly pattern sees only the blocks that may match it."""

from bisect import bisect_right
from itertools import accumulate

from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role, role_of

# What these sections say is no fact about running this release.
_LEFT_OUT = frozenset({Role.UPCOMING, Role.INTERNAL})


class Prose:
    def __init__(self, outline: list[Block]) -> None:
        self._blocks: list[tuple[Block, Role | None]] = []
        self._add(outline, None)
        texts = [block.text.lower() for block, _ in self._blocks]
        self._text, self._ends = "".join(texts), list(accumulate(map(len, texts)))

    def containing(self, *cues: str) -> list[tuple[Block, Role | None]]:
        """The blocks that hold any of these lower-case words, each with its section's role."""
        found = set()
        for cue in cues:
            end = 0
            while (start := self._text.find(cue, end)) >= 0:
                found.add(index := bisect_right(self._ends, start))
                end = self._ends[index]
        return [self._blocks[index] for index in sorted(found)]

    def _add(self, blocks: list[Block], role: Role | None) -> None:
        self._blocks += [(block, role) for block in blocks if block.shape is not Shape.CODE]
        for block in [block for block in blocks if block.children]:
            inner = (block.shape is Shape.HEADING and role_of(block.text)) or role
            if inner not in _LEFT_OUT:
                self._add(block.children, role if role is Role.DEPENDENCIES else inner)
