"""HTML as a list of blocks: headings, paragraphs, list items, table rows and code.

Lists, quotes and tables are not blocks of their own. Their content takes their place, because an entry is
the same entry whichever of them holds it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, auto

from releasefeed.api.limits import NESTING_LEVELS, NOTES_ENTRIES
from releasefeed.notes.document import inline
from releasefeed.notes.document.chunks import PIECE
from releasefeed.notes.document.headings import role_of
from releasefeed.notes.document.labels import Label, label_of
from releasefeed.notes.document.markup import too_deep, too_many

_BLOCK_TAG = re.compile(
    r"<(/?(?:li|[uo]l|p|h[1-6]|pre|blockquote|table|tr|div|d[tdl]|summary|details|hr|section|article|main"
    r"|header|aside))(\s[^<>]*+)?/?>"
)
_CELL = re.compile(r"<t[dh](?:\s[^<>]*+)?>")
_CELL_END = re.compile(r"</t[dh]>")
_START = re.compile(r"""start=["']?(\d{1,9})""")
_LANGUAGE = re.compile(r"language-([\w-]{1,20})")
_ENDS_TEXT = frozenset({"/p", "/h1", "/h2", "/h3", "/h4", "/pre"})
# Notes that each open with a bold label are often set with no blank line between them.
_LABELLED_LINE = re.compile(r"\n(?=<strong>[^<>\n]{1,60}+(?:(?<=:)</strong>|</strong>:) \S)")
_GRAVE = re.compile(r"warning|caution|important|danger")


class Shape(IntEnum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    CODE = auto()


# Looking up an enum's member is slow enough to show, once for each item.
_ITEM = Shape.ITEM


@dataclass(slots=True)
class Block:
    shape: Shape
    html: str
    text: str
    children: list["Block"] = field(default_factory=list)
    # A heading's level, or an item's number in an ordered list.
    number: int = 0
    # Which warning box holds it, counting from 1.
    alert: int = 0
    language: str = ""
    # A row's cells by their column's title.
    cells: dict[str, str] | None = None
    _label: Label | None = field(default=None, init=False, compare=False)

    @property
    def label(self) -> Label:
        if self._label is None:
            self._label = label_of(self.text)
        return self._label

    def walk(self) -> list["Block"]:
        """This block and all below it, in reading order."""
        found, waiting = [], [self]
        while waiting:
            found.append(block := waiting.pop())
            waiting += reversed(block.children)
        return found


@dataclass(slots=True)
class _Open:
    """A list, an item or a quote that has not ended yet."""

    tag: str
    blocks: list[Block]
    item: Block | None = None
    next_number: int = 0
    alert: int = 0


def read_blocks(html: Iterable[str]) -> list[Block]:
    builder = _Builder()
    for piece in _short_pieces(html):
        # An item ends the one before it anyway, so this halves the tags to look at.
        parts = _BLOCK_TAG.split(piece.replace("</li>\n<li>", "<li>"))
        builder.read("p", "", parts[0])
        for tag, attributes, content in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if tag == "li" and builder.row is None:
                builder.item(content)
            elif content != "\n" or tag not in _ENDS_TEXT:
                builder.read(tag, attributes or "", content)
        if builder.entries > NOTES_ENTRIES:
            raise too_many()
    builder.end_row()
    return builder.stack[0].blocks


def _short_pieces(html: Iterable[str]) -> Iterator[str]:
    for piece in html:
        start = 0
        while tag := _BLOCK_TAG.search(piece, start + 2 * PIECE):
            yield piece[start : tag.start()]
            start = tag.start()
        yield piece[start:]


class _Builder:
    def __init__(self) -> None:
        self.stack = [_Open("", [])]
        self.boxes = 0
        self.entries = 0
        self.folded_section = False
        self.columns: list[str] = []
        self.row: list[str] | None = None

    def read(self, tag: str, attributes: str, content: str) -> None:
        """Takes a tag and what follows it, up to the next."""
        if not self._structure(tag, attributes, content) and content and not content.isspace():
            self._paragraph(content)

    def end_row(self) -> None:
        if self.row is None:
            return
        html, self.row = _CELL_END.sub("", " ".join(self.row)), None
        cells = [inline.words(cell) for cell in _CELL.split(html)[1:]]
        if "<th" in html and "<td" not in html:
            self.columns = [cell.lower() for cell in cells]
        elif any(cells):
            titled = dict(zip(self.columns, cells, strict=False))
            self._add(Block(Shape.ROW, html, " | ".join(filter(None, cells)), cells=titled))

    def _structure(self, tag: str, attributes: str, content: str) -> bool:
        """Acts on a tag. True if that took the content too."""
        top = self.stack[-1]
        if tag in ("tr", "/tr", "table", "/table") or (tag[0] == "h" and tag[1].isdigit()):
            self.end_row()
        if tag == "tr":
            self.row = []
        if self.row is not None:
            self.row.append(content)
        elif tag[0] == "h" and tag[1].isdigit():
            self._heading(int(tag[1]), content)
        elif tag == "pre":
            language = match[1] if (match := _LANGUAGE.search(content, 0, 100)) else ""
            self._add(Block(Shape.CODE, "", inline.code(content), language=language))
        elif tag in ("summary", "dt"):
            title = inline.words(content)
            self.folded_section = not top.item and role_of(title) is not None
            self._paragraph(f"<strong>{title}</strong>", title)
        else:
            if tag in ("ul", "ol"):
                first = int(match[1]) if (match := _START.search(attributes)) else 1
                self._push(_Open(tag, top.blocks, None, max(first, 1) if tag == "ol" else 0, top.alert))
            elif tag == "blockquote":
                self.boxes += 1
                self.entries += 1
                self._push(_Open(tag, top.blocks, alert=self.boxes if _GRAVE.search(attributes) else 0))
            elif tag == "/details" and self.folded_section:
                # What follows a folded section is outside it, as if under a title that says nothing.
                self.folded_section = False
                self._paragraph("<strong>Changes</strong>")
            elif tag in ("/li", "/ul", "/ol", "/blockquote"):
                self._close(tag[1:])
            elif tag == "table":
                self.columns = []
            return False
        return True

    def item(self, content: str) -> None:
        stack = self.stack
        if not stack[-1].item:
            stack.append(_Open("li", []))
        holder, frame = stack[-2], stack[-1]
        frame.item = Block(_ITEM, content, inline.words(content), [], holder.next_number, holder.alert)
        frame.blocks = frame.item.children
        holder.blocks.append(frame.item)
        self.entries += 1
        if holder.next_number:
            holder.next_number += 1

    def _add(self, block: Block) -> None:
        self.stack[-1].blocks.append(block)
        self.entries += 1

    def _paragraph(self, content: str, text: str = "") -> None:
        top = self.stack[-1]
        if not (text := text or inline.words(content)):
            return
        if top.item and not top.item.text and not top.blocks:
            top.item.html, top.item.text = content, text
        elif "\n<strong>" in content and not top.item and len(notes := _LABELLED_LINE.split(content)) > 1:
            for note in notes:
                self._paragraph(note)
        else:
            self._add(Block(Shape.PARAGRAPH, content.strip(), text, alert=top.alert))

    def _heading(self, level: int, content: str) -> None:
        heading = Block(Shape.HEADING, content, inline.words(content).strip("#¶ "), number=level)
        if any(frame.item for frame in self.stack) and level > 2:
            self._paragraph(content)
        elif heading.text:
            del self.stack[1:]
            self.folded_section = False
            self._add(heading)

    def _push(self, frame: _Open) -> None:
        self.stack.append(frame)
        if len(self.stack) > NESTING_LEVELS and sum(not f.item for f in self.stack) > NESTING_LEVELS + 1:
            raise too_deep()

    def _close(self, tag: str) -> None:
        for depth in range(len(self.stack) - 1, 0, -1):
            if self.stack[depth].tag == tag:
                del self.stack[depth:]
                return
