"""Well-formed HTML as a list of blocks: headings, paragraphs, list items, table rows and code.

Lists, quotes and tables are not blocks of their own. Their content takes their place, because an entry is
the same entry whichever of them holds it. Once a block is made, nothing changes it.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import count

from releasefeed.api.limits import NESTING_LEVELS
from releasefeed.notes.document import inline
from releasefeed.notes.document.budget import TOO_DEEP, Meter, too_large
from releasefeed.notes.document.dialects import WARNING
from releasefeed.notes.document.headings import FLAGGING, SIGN, Role, is_for_developers, role_of
from releasefeed.notes.document.labels import Label, label_of
from releasefeed.notes.document.release_headings import release_heading

_BLOCK_TAG = re.compile(
    r"<(/?(?:li|[uod]l|p|h[1-6r]|pre|blockquote|table|tr|div|d[td]|summary|details|section|article|main"
    r"|header|aside))\b([^<>]*+)>"
)
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_ENTRIES = frozenset({"li", "p", "pre", "tr", "blockquote", "div", *_LEVELS})
_ONLY_END_TEXT = frozenset({"/p", *(f"/{tag}" for tag in _LEVELS)})
_ENDS_ROW = frozenset({"tr", "/tr", "table", "/table", *_LEVELS})
# Ends the HTML of a heading that a picture follows.
PICTURE = "<picture>"
_NEXT_ITEM = "\x02"
_CELL = re.compile(r"<t[dh]\b[^<>]*+>")
_CODE_BLOCK = re.compile(r"<code\b[^<>]*+>[^<\n]*+\n[^<]*+</code>")
_START = re.compile(r'start="(\d{1,9})')
_LANGUAGE = re.compile(r"language-([\w-]{1,20})")
# Notes that each open with a bold label are often set with no blank line between them.
_LABELLED_LINE = re.compile(r"\n(?=<strong>[^<>\n]{1,60}+(?:(?<=:)</strong>|</strong>:) \S)")
_OPENS_WARNING = re.compile(rf"{SIGN}|\W{{0,4}}(?i:warning|caution|danger|important|attention)(?! [a-z])")
_UNMARKED_CELL = re.compile(r"(?i)(?:no|none|n/?a|false|nothing)\b|[-\u2013—❌✗]?$")


class Shape(IntEnum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    CODE = auto()


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes three times as long to make.
class Block:
    shape: Shape
    html: str
    text: str
    children: list["Block"] = field(default_factory=list, hash=False)
    # A heading's level, or an item's number in an ordered list.
    number: int = 0
    # Which warning box holds it, counting from 1.
    alert: int = 0
    language: str = ""
    # A row's cells by their column's title.
    cells: dict[str, str] | None = field(default=None, hash=False)

    @property
    def label(self) -> Label:
        return label_of(self.text)

    @property
    def size(self) -> int:
        own = len(self.html or self.text)
        return own + sum(child.size for child in self.children) if self.children else own

    def walk(self) -> list["Block"]:
        """This block and all below it, in reading order."""
        return [self, *[block for child in self.children for block in child.walk()]]


def positions_of(blocks: list[Block], *shapes: Shape) -> dict[int, Block]:
    return {at: block for at, block in enumerate(blocks) if block.shape in shapes}


@dataclass(slots=True)
class _Container:
    """A list, an item or a quote that has not ended yet."""

    tag: str
    blocks: list[Block]
    alert: int = 0
    next_number: int = 0
    is_empty: bool = True


def read_blocks(chunks: Iterable[str], meter: Meter) -> list[Block]:
    reader = _BlockReader()
    for chunk in chunks:
        # An item ends the one before it, so a run of items needs no look at tags.
        chunk = chunk.replace("</li>\n<li>", _NEXT_ITEM)
        parts = _BLOCK_TAG.split(f"<p>{chunk}")
        tags = parts[1::3]
        meter.charge(entries=sum(map(_ENTRIES.__contains__, tags)) + chunk.count(_NEXT_ITEM))
        for tag, attributes, content in zip(tags, parts[2::3], parts[3::3], strict=True):
            if content != "\n" or tag not in _ONLY_END_TEXT or reader.row:
                reader.read(tag, attributes, content)
    reader.read("/table", "", "")
    return reader.stack[0].blocks


class _BlockReader:
    def __init__(self) -> None:
        self.stack = [_Container("", [])]
        self.row: list[str] = []
        self._columns: list[str] = []
        self._unused_header = ""
        self._quotes = 0
        self._in_folded_section = False

    def read(self, tag: str, attributes: str, content: str) -> None:
        """Takes a tag and what follows it, up to the next."""
        if self.row and tag in _ENDS_ROW:
            self._end_row("\n".join(self.row))
        if self.row or tag == "tr":
            return self.row.append(content.replace(_NEXT_ITEM, "\n"))
        if tag == "li":
            return self._items(content)
        content, has_items, items = content.partition(_NEXT_ITEM)
        if tag in _LEVELS:
            self._heading(_LEVELS[tag], content)
        elif tag == "pre":
            language = match[1] if (match := _LANGUAGE.search(content, 0, 100)) else ""
            self.stack[-1].blocks.append(Block(Shape.CODE, "", inline.code(content), language=language))
        elif tag in ("summary", "dt"):
            said = inline.words(content)
            self._in_folded_section = self.stack[-1].tag != "li" and bool(
                role_of(said) or is_for_developers(said)
            )
            title = content.replace("<strong>", "").replace("</strong>", "").strip()
            self._paragraph(f"<strong>{title}</strong>")
        else:
            self._open_or_close(tag, attributes)
            if content.strip():
                self._paragraph(content)
        return self._items(items) if has_items else None

    def _open_or_close(self, tag: str, attributes: str) -> None:
        if tag in ("/li", "/ul", "/ol", "/blockquote"):
            for depth in range(len(self.stack) - 1, 0, -1):
                if self.stack[depth].tag == tag[1:]:
                    del self.stack[depth:]
                    break
        elif tag in ("ul", "ol", "blockquote"):
            self._open(tag, attributes, self.stack[-1])
        elif tag in ("table", "/table"):
            if self._unused_header:
                self._paragraph(self._unused_header)
            self._columns, self._unused_header = [], ""
        elif tag == "/details" and self._in_folded_section:
            # What follows a folded section is outside it, as if under a title that says nothing.
            self._in_folded_section = False
            self._paragraph("<strong>Changes</strong>")

    def _items(self, run: str) -> None:
        if self.stack[-1].tag != "li":
            self.stack.append(_Container("li", []))
        holder, own = self.stack[-2:]
        step = holder.next_number > 0
        fragments, alert, numbers = run.split(_NEXT_ITEM), holder.alert, count(holder.next_number, step)
        texts = inline.words_of_each(run, _NEXT_ITEM)
        holder.blocks += [
            Block(Shape.ITEM, html, text, [], number, alert)
            for html, text, number in zip(fragments, texts, numbers, strict=False)
        ]
        holder.next_number += step * len(fragments)
        own.blocks, own.alert = holder.blocks[-1].children, alert

    def _open(self, tag: str, attributes: str, top: _Container) -> None:
        self._quotes += tag == "blockquote"
        first = max(int(match[1]), 1) if (match := attributes and _START.search(attributes)) else 1
        alert = self._quotes if attributes and WARNING.search(attributes) else top.alert
        self.stack.append(_Container(tag, top.blocks, alert, first if tag == "ol" else 0))
        if len(self.stack) > NESTING_LEVELS and sum(c.tag != "li" for c in self.stack) > NESTING_LEVELS + 1:
            raise too_large(TOO_DEEP)

    def _paragraph(self, content: str) -> None:
        top = self.stack[-1]
        for html in _LABELLED_LINE.split(content) if top.tag != "li" else [content]:
            if not (text := inline.words(html)):
                if "<img" in html and top.blocks and top.blocks[-1].shape is Shape.HEADING:
                    top.blocks[-1].html += PICTURE
                continue
            if top.tag == "blockquote" and top.is_empty and _OPENS_WARNING.match(text):
                top.alert = top.alert or self._quotes
            top.is_empty = False
            if top.tag == "li" and not top.blocks and not (item := self.stack[-2].blocks[-1]).text:
                item.html, item.text = html, text
            else:
                top.blocks.append(Block(Shape.PARAGRAPH, html.strip(), text, alert=top.alert))

    def _heading(self, level: int, content: str) -> None:
        top, text = self.stack[-1], inline.words(content).strip("#¶ ")
        in_item = level > 2 and "li" in [container.tag for container in self.stack]
        if in_item and role_of(text) not in FLAGGING and not release_heading(text):
            self._paragraph(content)
        elif text:
            # A heading ends all that was left open, but for the box whose title it is.
            del self.stack[1:]
            if top.tag == "blockquote" and top.is_empty:
                alert = top.alert or (self._quotes if _OPENS_WARNING.match(text) else 0)
                self.stack.append(_Container(top.tag, self.stack[0].blocks, alert, is_empty=False))
            self._in_folded_section = False
            self.stack[0].blocks.append(Block(Shape.HEADING, content, text, number=level))

    def _end_row(self, html: str) -> None:
        self.row, top = [], self.stack[-1]
        cells = [inline.words(cell) for cell in _CELL.split(html)[1:]]
        if "<th" in html and "<td" not in html:
            self._columns, self._unused_header = [cell.lower() for cell in cells], " ".join(_CELL.split(html))
        elif any(cells) and not inline.words(_CODE_BLOCK.sub("", html)):
            top.blocks += [Block(Shape.CODE, "", inline.code(code)) for code in _CODE_BLOCK.findall(html)]
        elif text := " | ".join(filter(None, cells)):
            titled, self._unused_header = dict(zip(self._columns, cells, strict=False)), ""
            # A table flags a change in a cell of its own, or by the column that it stands in.
            flags = [*cells, *(title for title, cell in titled.items() if not _UNMARKED_CELL.match(cell))]
            if Role.BREAKING in map(role_of, flags):
                text = f"[breaking] {text}"
            top.blocks.append(Block(Shape.ROW, html, text, alert=top.alert, cells=titled))
