"""A release's prose, searchable by word, so that a costly pattern sees only the blocks that may match it."""

from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import Role, role_of

# What these sections say is no fact about running this release.
_LEFT_OUT = frozenset({Role.UPCOMING, Role.INTERNAL})


class Prose:
    def __init__(self, outline: list[Block], listed: set[int]) -> None:
        """`listed` are the ids of the blocks that only name a dependency, of which there are hundreds."""
        self._blocks: list[tuple[Block, Role | None]] = []
        self._add(outline, None, listed)
        self.texts = [block.text for block, _ in self._blocks]
        self._lines = "\n".join([*self.texts, ""]).encode().lower()

    def containing(self, cues: str) -> list[tuple[Block, Role | None]]:
        """The blocks that hold any of these comma-separated, lower-case texts, with their roles."""
        found, lines = set(), self._lines
        for cue in cues.encode().split(b","):
            index = position = 0
            while (start := lines.find(cue, position)) >= 0:
                found.add(index := index + lines.count(b"\n", position, start))
                position = lines.find(b"\n", start)
        return [self._blocks[index] for index in sorted(found)]

    def _add(self, blocks: list[Block], role: Role | None, listed: set[int]) -> None:
        # Code has no HTML.
        self._blocks += [(block, role) for block in blocks if block.html and id(block) not in listed]
        for block in [block for block in blocks if block.children]:
            inner = (block.shape is Shape.HEADING and role_of(block.text)) or role
            if inner not in _LEFT_OUT:
                self._add(block.children, inner, listed)
