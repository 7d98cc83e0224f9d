"""Cuts a large Markdown document into pieces that render as they would in the whole.

The renderer holds a tree of all that it is given, which for dense markup is fifty times the text.
"""

import re
from collections.abc import Iterable, Iterator

PIECE = 256 * 1024
# Where to cut, best first. Only a piece with no line at the margin is cut inside an entry.
_BOUNDARIES = ("\n#", "\n- ", "\n* ", "\n\n", "\n", ". ", " ")
_DEFINITION = re.compile(r"\n\[([^\[\]\n]{1,200}+)\]: *+\S{1,2000}+")
_LINK_LABEL = re.compile(r"\[([^\[\]\n]{1,200}+)\]")


def pieces(parts: Iterable[tuple[str, bool]]) -> Iterator[list[tuple[str, bool]]]:
    """Groups parts, each prose or a fence, and cuts only prose."""
    piece: list[tuple[str, bool]] = []
    size = 0
    for text, is_code in parts:
        start = 0
        while not is_code and size + len(text) - start > PIECE:
            cut = _boundary(text, start + max(PIECE // 2 - size, 1), start + max(PIECE - size, PIECE // 2))
            yield [*piece, (text[start:cut], False)]
            piece, size, start = [], 0, cut
            if cut == len(text):
                break
        piece.append((text[start:], is_code))
        size += len(text) - start
    yield piece


def link_definitions(text: str) -> dict[str, str]:
    return {match[1].lower(): match[0] for match in _DEFINITION.finditer(text)} if len(text) > PIECE else {}


def with_definitions(piece: str, definitions: dict[str, str]) -> str:
    """A changelog defines its links at the end, far from the piece that uses them."""
    if not definitions:
        return piece
    used = definitions.keys() & map(str.lower, _LINK_LABEL.findall(piece))
    return "".join([*(definitions[label] for label in used), "\n\n", piece])


def _boundary(text: str, earliest: int, latest: int) -> int:
    if latest >= len(text):
        return len(text)
    for boundary in _BOUNDARIES:
        if (found := text.rfind(boundary, earliest, latest)) >= 0:
            return found + boundary.startswith(".")
    return latest
