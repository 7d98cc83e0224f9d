"""Blocks as an outline: lines that serve as headings, and the heading or lead-in that governs an entry."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from releasefeed.notes.document.blocks import Block, Shape, positions_of
from releasefeed.notes.document.dates import date_line
from releasefeed.notes.document.headings import FLAGGING, Role, is_bare_flag, is_part, role_of
from releasefeed.notes.document.release_headings import is_unreleased, release_heading

# The levels of lines that stand in for headings. They rank below real ones.
RELEASE_LABEL, _SECTION_LABEL, _TOPIC_LABEL, _PART_LABEL = range(7, 11)
_BOLD_LINE = re.compile(r"[^\w<]{0,6}(?::\w+: ?)?<strong>(?:(?!</?strong>).)*+</strong>[^\w<]{0,6}(?::\w+:)?")
_SHORT_LABEL = re.compile(r"[A-Z][\w/&-]*+(?: [\w/&-]++){0,2}:")
_CAPITALS = re.compile(r"([A-Z][A-Z ]{3,40}S:)\n")
_SENTENCE = re.compile(r"[.!?:;,]$|[.!?:] |^[a-z$]|://")
_NUMBERED = re.compile(r"(?:[Ss]tep )?(\d{1,2})(?:[.):]|\s[-\u2013])(?!\d) ?")
_CONTINUES = re.compile(
    r"\W{0,3}(?:See|Refer|Read|For (?:more|example|details|further|instance)|More (?:info|details)|Please"
    r"|Previously|This (?!release|version|is the|minor|patch|prerelease)|These|That|It |Instead|Otherwise"
    r"|However|To |If you|You |Users|Affected|Example|Note|Thanks to|Action required|Migration|Impact|Before"
    r"|After|Once|As a result|(?<!`)[a-z])"
)
_LEADS_IN = re.compile(r":$|^Breaking [\w .]++$|\b(?:following|follows|below)\b[^.]*+\.?$")
_LINES = (Shape.HEADING, Shape.PARAGRAPH)
_STARTS_NEW = frozenset({Role.FEATURE, Role.FIX, Role.DOCUMENTATION, Role.INTERNAL, Role.FURNITURE})
_IN_DEPENDENCIES = frozenset({Role.FEATURE, Role.CHANGED, Role.REMOVED})


def with_labels_as_headings(blocks: list[Block]) -> list[Block]:
    """Makes headings of the bold or plain lines that serve as headings."""
    blocks, lines = blocks[:], positions_of(blocks, *_LINES)
    if any("S:\n" in block.html for block in lines.values()):
        blocks = list(_labels_split_off(blocks))
        lines = positions_of(blocks, *_LINES)
    plain = not any(block.shape is Shape.HEADING for block in lines.values())
    role, level, style = None, 0, None
    for index, block in lines.items():
        if block.shape is Shape.HEADING:
            role, level, style = role_of(block.text), 0, None
        if block.shape is Shape.HEADING or len(block.text) > 120 or block.alert:
            continue
        text, bold, one_line = block.text, bool(_BOLD_LINE.fullmatch(block.html)), "\n" not in block.html
        bare, release = plain and one_line, one_line and not text.endswith(".") and release_heading(text)
        names_release = release and release.tidy and (bold or bare or (release.date and not release.name))
        own = None if text.endswith(".") or ". " in text[4:] or ": " in text.strip(": ") else role_of(text)
        before_list = _shapes(blocks, index + 1, 1) == [Shape.ITEM]
        between_lists = before_list and _shapes(blocks, index - 1, 1) == [Shape.ITEM] and not is_part(text)
        if names_release or (bare and is_unreleased(text)):
            role, level = None, RELEASE_LABEL
        elif is_part(text) and (level >= _TOPIC_LABEL or (not level and role is None and not plain)):
            if not (bold or bare) or text.endswith(":"):
                continue
            level = _PART_LABEL
        elif role is Role.DEPENDENCIES and own in _IN_DEPENDENCIES:
            level = _TOPIC_LABEL
        elif own and (bold or bare or before_list or text.isupper()):
            role, level, style = own, _SECTION_LABEL, (bold, text.endswith(":"))
        elif style == (bold, text.endswith(":")) and between_lists and (bold or _SHORT_LABEL.fullmatch(text)):
            role, level = None, _SECTION_LABEL
        elif (bold and not text.endswith((".", "!", ":"))) or (bare and not _SENTENCE.search(text)):
            level = _TOPIC_LABEL if text[0].isalnum() or text[0] == "`" else _SECTION_LABEL
        else:
            continue
        blocks[index] = Block(Shape.HEADING, block.html, text, number=level)
    return blocks


def nest(blocks: list[Block]) -> list[Block]:
    """Puts each block under the heading, and the lead-in, that governs it."""
    # The line that dates a release is no part of what it says.
    blocks = [*(b for b in blocks[:3] if b.children or not date_line(b.text)), *blocks[3:]]
    starts = [*positions_of(blocks, Shape.HEADING), len(blocks)]
    path = [root := Block(Shape.HEADING, "", "", blocks[: starts[0]])]
    headings = [root]
    for start, end in pairwise(starts):
        block = blocks[start]
        while len(path) > 1 and (path[-1].number >= block.number or _drifted(block, path[-1])):
            path.pop()
        headings.append(Block(Shape.HEADING, block.html, block.text, blocks[start + 1 : end], block.number))
        path[-1].children.append(headings[-1])
        path.append(headings[-1])
    for heading in reversed(headings):
        heading.children = _attached(heading.children)
        if role_of(heading.text) is Role.UPGRADE:
            heading.children = list(map(_as_step, heading.children))
    return root.children


def _drifted(heading: Block, parent: Block) -> bool:
    """True for "Fixed" set one level too deep, after the entries of "Breaking changes"."""
    is_new = role_of(heading.text) in _STARTS_NEW and role_of(parent.text) in FLAGGING
    return is_new and Shape.ITEM in _shapes(parent.children, 0, 5)


def _as_step(block: Block) -> Block:
    if block.shape is Shape.HEADING and (number := _NUMBERED.match(block.text)):
        return replace(
            block, shape=Shape.ITEM, number=max(int(number[1]), 1), text=block.text[number.end() :]
        )
    return block


def _attached(blocks: list[Block]) -> list[Block]:
    """Gives a paragraph the list that it leads into, and any entry the code and remarks that follow it."""
    if len(blocks) < 2 or {block.shape for block in blocks} <= {Shape.ITEM, Shape.HEADING}:
        return blocks
    entries, item, is_copy = blocks[:1], Shape.ITEM, False
    for index, block in enumerate(blocks[1:], 1):
        last = entries[-1]
        if block.shape is last.shape is item or not _belongs_to(last, blocks, index):
            entries.append(block)
            is_copy = False
        elif is_copy:
            last.children.append(block)
        else:
            entries[-1], is_copy = replace(last, children=[*last.children, block]), True
    return entries


def _belongs_to(entry: Block, blocks: list[Block], index: int) -> bool:
    previous, block = blocks[index - 1 : index + 1]
    if Shape.HEADING in (block.shape, entry.shape) or block.shape is Shape.CODE:
        return Shape.HEADING not in (block.shape, entry.shape)
    if entry.shape is not Shape.PARAGRAPH:
        # A paragraph between two numbered items is part of the first.
        resumed = (b for b in blocks[index : index + 6] if b.shape in (Shape.ITEM, Shape.HEADING))
        following = next(resumed, block) if block.shape is Shape.PARAGRAPH and entry.number else entry
        return following is not entry and following.shape is Shape.ITEM and following.number > 1
    if entry.text.startswith("(") and entry.text.endswith(")"):
        return False
    if (block.alert and block.alert == entry.alert) or (previous is entry and is_bare_flag(entry.text)):
        return True
    if block.shape is not Shape.PARAGRAPH:
        return previous.shape is not Shape.PARAGRAPH or bool(_LEADS_IN.search(previous.text[-300:]))
    continues = block.alert == entry.alert and (previous.text.endswith(":") or _CONTINUES.match(block.text))
    starts_anew = role_of(block.text) or (previous.shape is Shape.ITEM and block.text[0].islower())
    return bool(continues) and not (block.text.endswith(":") and starts_anew and not is_part(block.text))


def _labels_split_off(blocks: list[Block]) -> Iterator[Block]:
    """A label in capitals still heads a list where a remark follows it with no blank line between."""
    for index, block in enumerate(blocks):
        leads_list = _shapes(blocks, index, 2) == [Shape.PARAGRAPH, Shape.ITEM]
        if leads_list and (label := _CAPITALS.match(block.html)) and role_of(label[1]):
            yield Block(Shape.PARAGRAPH, label[1], label[1])
            block = replace(block, html=block.html[label.end() :], text=block.text[label.end(1) :].lstrip())
        yield block


def _shapes(blocks: list[Block], start: int, count: int) -> list[Shape]:
    return [block.shape for block in blocks[start : start + count]]
