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
from releasefeed.notes.document.headings import FLAGGING, SIGN, Role, role_of
from releasefeed.notes.document.labels import Label, label_of
from releasefeed.notes.document.release_headings import release_heading

_BLOCK_TAG = re.compile(
    r"<(/?(?:li|[uod]l|p|h[1-6r]|pre|blockquote|table|tr|div|d[td]|summary|details|section|article|main"
    r"|header|aside))\b([^<>]*+)>"
)
_ENTRIES = frozenset({"li", "p", "pre", "tr", "blockquote", "div", *(f"h{level}" for level in range(1, 7))})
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
        return [self, *(block for child in self.children for block in child.walk())]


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
            items = content.split(_NEXT_ITEM) if reader.row is None else [content.replace(_NEXT_ITEM, "\n")]
            if tag != "li" or reader.row is not None:
                reader.read(tag, attributes, items.pop(0))
            if items:
                reader.add_items(items)
    reader.read("/table", "", "")
    return reader.stack[0].blocks


class _BlockReader:
    def __init__(self) -> None:
        self.stack = [_Container("", [])]
        self.row: list[str] | None = None
        self._columns: list[str] = []
        self._unused_header = ""
        self._quotes = 0
        self._in_folded_section = False

    def add_items(self, fragments: list[str]) -> None:
        if self.stack[-1].tag != "li":
            self.stack.append(_Container("li", []))
        holder, own = self.stack[-2:]
        item, alert, step = Shape.ITEM, holder.alert, holder.next_number > 0
        numbered = zip(fragments, count(holder.next_number, step))
        holder.blocks += [
            Block(item, html, inline.words(html), [], number, alert) for html, number in numbered
        ]
        holder.next_number += step * len(fragments)
        own.blocks, own.alert = holder.blocks[-1].children, alert

    def read(self, tag: str, attributes: str, content: str) -> None:
        """Takes a tag and what follows it, up to the next."""
        top, is_heading = self.stack[-1], tag[0] == "h" and tag[1].isdigit()
        if self.row is not None and (is_heading or tag in ("tr", "/tr", "table", "/table")):
            self._end_row("\n".join(self.row))
        if tag == "tr" or self.row is not None:
            self.row = self.row or []
            return self.row.append(content)
        if is_heading:
            return self._heading(int(tag[1]), content)
        if tag == "pre":
            language = match[1] if (match := _LANGUAGE.search(content, 0, 100)) else ""
            return top.blocks.append(Block(Shape.CODE, "", inline.code(content), language=language))
        if tag in ("summary", "dt"):
            self._in_folded_section = top.tag != "li" and role_of(inline.words(content)) is not None
            content = f"<strong>{content.replace('<strong>', '').replace('</strong>', '').strip()}</strong>"
        elif tag == "/details" and self._in_folded_section:
            # What follows a folded section is outside it, as if under a title that says nothing.
            self._in_folded_section = False
            self._paragraph("<strong>Changes</strong>")
        elif tag in ("ul", "ol", "blockquote"):
            self._open(tag, attributes, top)
        elif tag in ("/li", "/ul", "/ol", "/blockquote"):
            depths = (at for at in range(len(self.stack) - 1, 0, -1) if self.stack[at].tag == tag[1:])
            del self.stack[next(depths, len(self.stack)) :]
        elif tag in ("table", "/table"):
            self._paragraph(self._unused_header)
            self._columns, self._unused_header = [], ""
        return self._paragraph(content) if content.strip() else None

    def _open(self, tag: str, attributes: str, top: _Container) -> None:
        self._quotes += tag == "blockquote"
        first = max(int(match[1]), 1) if (match := _START.search(attributes)) else 1
        alert = self._quotes if WARNING.search(attributes) else top.alert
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
        in_item = level > 2 and any(container.tag == "li" for container in self.stack)
        if in_item and role_of(text) not in FLAGGING and not release_heading(text):
            self._paragraph(content)
        elif text:
            # A heading ends all that was left open, but for the box whose title it is.
            titles_box = top.tag == "blockquote" and top.is_empty
            alert = top.alert or (self._quotes if _OPENS_WARNING.match(text) else 0)
            self.stack[1:] = [_Container(top.tag, self.stack[0].blocks, alert, 0, False)] * titles_box
            self._in_folded_section = False
            self.stack[0].blocks.append(Block(Shape.HEADING, content, text, number=level))

    def _end_row(self, html: str) -> None:
        self.row, top = None, self.stack[-1]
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
