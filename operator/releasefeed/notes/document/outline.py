"""Blocks as an outline: a document's releases, and in each the heading or lead-in that governs an entry."""

import re
from dataclasses import dataclass, field

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.versions import Version
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.dates import date_line, stated_date
from releasefeed.notes.document.headings import FLAGGING, Role, is_part, role_of
from releasefeed.notes.document.release_boundaries import RELEASE_LABEL, guide_starts, release_starts
from releasefeed.notes.document.release_headings import ReleaseHeading, is_unreleased, release_heading

# Lines that stand in for headings rank below real ones.
_SECTION_LABEL, _TOPIC_LABEL, _PART_LABEL = range(RELEASE_LABEL + 1, RELEASE_LABEL + 4)
_BOLD_LINE = re.compile(r"[^\w<]{0,6}(?::\w+: ?)?<(strong|b)>(?:(?!</?\1>).)*+</\1>[^\w<]{0,6}(?::\w+:)?")
_SHORT_LABEL = re.compile(r"[A-Z][\w/&-]*+(?: [\w/&-]++){0,2}:")
_CAPITALS = re.compile(r"([A-Z][A-Z ]{3,40}S:)\n")
_SENTENCE = re.compile(r"[.!?:;,]$|[.!?:]|^[a-z$]|://")
_NUMBERED = re.compile(r"(?:[Ss]tep )?(\d{1,2})(?:[.):]|\s[-\u2013])(?!\d) ?")
_CONTINUES = re.compile(
    r"\W{0,3}(?:See|Refer|Read|For (?:more|example|details|further|instance)|More (?:info|details)|Please"
    r"|Previously|This (?!release|version|is the|minor|patch|prerelease)|These|That|It |Instead|Otherwise"
    r"|However|To |If you|You |Users|Affected|Example|Note|Thanks to|Action required|Migration|Impact"
    r"|Before|After|Once|As a result|(?<!`)[a-z])"
)
_LEADS_IN = re.compile(r":$|\b(?:following|follows|below)\b[^.]*+\.?$")
_STARTS_NEW = frozenset({Role.FEATURE, Role.FIX, Role.DOCUMENTATION, Role.INTERNAL, Role.FURNITURE})
_IN_DEPENDENCIES = frozenset({Role.FEATURE, Role.CHANGED, Role.REMOVED})


@dataclass(slots=True)
class Section:
    """The blocks under a release's heading. With no heading, those that come before the first."""

    heading: ReleaseHeading | None
    title: Block | None = None
    blocks: list[Block] = field(default_factory=list)


def split_releases(blocks: list[Block], *, or_guide: bool = False) -> list[Section]:
    _split_off_labels(blocks)
    _promote_labels(blocks)
    starts = release_starts(blocks)
    if or_guide:
        starts |= guide_starts(blocks, starts)
    sections = [Section(None)]
    for index, block in enumerate(blocks):
        if index in starts:
            sections.append(Section(starts[index], block))
        else:
            sections[-1].blocks.append(block)
    return sections


def released(sections: list[Section], tag_prefix: str) -> list[tuple[ReleaseHeading, Section]]:
    """The sections of one line of releases. Two lines are never mixed."""
    found = [(s.heading, s) for s in sections if s.heading and not s.heading.unreleased]
    prefixes = {heading.prefix for heading, _ in found}
    if tag_prefix:
        wanted = (tag_prefix, tag_prefix.removesuffix("v"))
        return [(h, s) for h, s in found if h.prefix in wanted or f"{h.name} " in wanted]
    if len(prefixes) > 1 and "" not in prefixes:
        raise FeedError(
            Reason.INVALID_SPEC,
            f"the headings have several tag prefixes ({', '.join(sorted(prefixes)[:10])}); "
            "set versions.tagPrefix to one of them",
        )
    return [(h, s) for h, s in found if not h.prefix or len(prefixes) == 1]


def own_sections(sections: list[Section], version: Version) -> list[Section]:
    """The parts of one release's notes that are about it, where they also embed other releases.

    Others are left out only if the release has a heading of its own, and theirs is dated or no deeper, which
    shows that they are not its parts. Its prereleases stay, since their changes are its changes.
    """
    if not any(section.heading and section.heading.version == version for section in sections):
        return sections
    core = (*version.numbers, 0, 0)[:4]
    level = min(s.title.number for s in sections if s.title and s.heading and s.heading.version == version)
    return [
        section
        for section in sections
        if not (section.heading and section.title)
        or (*section.heading.version.numbers, 0, 0)[:4] == core
        or (section.title.number > level and not section.heading.date)
    ]


def take_date(blocks: list[Block]) -> str | None:
    """Removes the line that dates a release from its first blocks, and returns the date."""
    for index, block in enumerate(blocks[:3]):
        if date := date_line(block.text):
            del blocks[index]
            return date
    return next(filter(None, (stated_date(b.text) for b in blocks[:2] if b.shape is Shape.PARAGRAPH)), None)


def nest(blocks: list[Block]) -> list[Block]:
    """Puts each block under the heading, and the lead-in, that governs it."""
    root = Block(Shape.HEADING, "", "")
    path, headings = [root], [root]
    for block in blocks:
        if block.shape is Shape.HEADING:
            while len(path) > 1 and (path[-1].number >= block.number or _drifted(block, path[-1])):
                path.pop()
            path[-1].children.append(block)
            path.append(block)
            headings.append(block)
        else:
            path[-1].children.append(block)
    for heading in reversed(headings):
        heading.children = _attach(heading.children)
        if role_of(heading.text) is Role.UPGRADE:
            _number_steps(heading)
    return root.children


def _drifted(heading: Block, parent: Block) -> bool:
    """True for "Fixed" set one level too deep, after the entries of "Breaking changes"."""
    return (
        role_of(heading.text) in _STARTS_NEW
        and role_of(parent.text) in FLAGGING
        and any(child.shape is Shape.ITEM for child in parent.children[:5])
    )


def _number_steps(heading: Block) -> None:
    for child in heading.children:
        if child.shape is Shape.HEADING and (number := _NUMBERED.match(child.text)):
            child.shape, child.number = Shape.ITEM, max(int(number[1]), 1)
            child.text = child.text[number.end() :]


def _attach(blocks: list[Block]) -> list[Block]:
    """Gives a paragraph the list that it leads into, and any entry the code and remarks that follow it."""
    grouped: list[Block] = []
    previous, item = None, Shape.ITEM
    for index, block in enumerate(blocks):
        last = grouped[-1] if grouped else None
        if last and block.shape is last.shape is item:
            grouped.append(previous := block)
            continue
        same_box = bool(last and block.alert and block.alert == last.alert)
        if last is None or previous is None or Shape.HEADING in (block.shape, last.shape):
            belongs = False
        elif block.shape is Shape.CODE:
            belongs = True
        elif last.shape is not Shape.PARAGRAPH:
            belongs = block.shape is Shape.PARAGRAPH and bool(last.number) and _list_resumes(blocks, index)
        elif last.text.startswith("(") and last.text.endswith(")"):
            belongs = False
        elif block.shape is Shape.PARAGRAPH:
            belongs = same_box or (
                block.alert == last.alert
                and (previous.text.endswith(":") or bool(_CONTINUES.match(block.text)))
                and not (block.text.endswith(":") and role_of(block.text) and not is_part(block.text))
            )
        else:
            leads_in = same_box or (
                previous.shape is Shape.PARAGRAPH and _LEADS_IN.search(previous.text[-300:])
            )
            belongs = bool(leads_in) or previous.shape is not Shape.PARAGRAPH
        (last.children if last and belongs else grouped).append(block)
        previous = block
    return grouped


def _list_resumes(blocks: list[Block], index: int) -> bool:
    following = next((b for b in blocks[index : index + 6] if b.shape in (Shape.ITEM, Shape.HEADING)), None)
    return following is not None and following.shape is Shape.ITEM and following.number > 1


def _split_off_labels(blocks: list[Block]) -> None:
    """A label in capitals still heads a list where a remark follows it with no blank line between."""
    if not any("S:\n" in block.html for block in blocks):
        return
    split: list[Block] = []
    for after, block in enumerate(blocks, 1):
        leads_list = [b.shape for b in blocks[after - 1 : after + 1]] == [Shape.PARAGRAPH, Shape.ITEM]
        if leads_list and (label := _CAPITALS.match(block.html)) and role_of(label[1]):
            split.append(Block(Shape.PARAGRAPH, label[1], label[1]))
            block.html, block.text = block.html[label.end() :], block.text[label.end(1) :].lstrip()
        split.append(block)
    blocks[:] = split


def _promote_labels(blocks: list[Block]) -> None:
    """Makes headings of the bold or plain lines that serve as headings."""
    plain = not any(block.shape is Shape.HEADING for block in blocks)
    role, level, style = None, 0, None
    for index, block in [(i, b) for i, b in enumerate(blocks) if b.shape <= Shape.PARAGRAPH]:
        if block.shape is Shape.HEADING:
            role, level, style = role_of(block.text), 0, None
        if block.shape is not Shape.PARAGRAPH or len(block.text) > 120 or block.alert:
            continue
        text, bold = block.text, bool(_BOLD_LINE.fullmatch(block.html))
        bare = plain and "\n" not in block.html
        release = release_heading(text) if "\n" not in block.html else None
        if release and not (bold or bare or (release.date and not release.name)):
            release = None
        own = None if text.endswith(".") or ". " in text[4:] or ": " in text.strip(": ") else role_of(text)
        before_list = index + 1 < len(blocks) and blocks[index + 1].shape is Shape.ITEM
        if (release and release.tidy and not text.endswith(".")) or (bare and is_unreleased(text)):
            role, level = None, RELEASE_LABEL
        elif is_part(text) and (level >= _TOPIC_LABEL or (not level and role is None and not plain)):
            if not (bold or bare) or text.endswith(":"):
                continue
            level = _PART_LABEL
        elif own and role is Role.DEPENDENCIES and own in _IN_DEPENDENCIES:
            level = _TOPIC_LABEL
        elif own and (bold or bare or before_list or text.isupper()):
            role, level, style = own, _SECTION_LABEL, (bold, text.endswith(":"))
        elif style == (bold, text.endswith(":")) and _is_next_label(blocks, index, bold=bold):
            role, level = None, _SECTION_LABEL
        elif (bold and not text.endswith((".", "!", ":"))) or (bare and not _SENTENCE.search(text)):
            level = _TOPIC_LABEL if text[0].isalnum() or text[0] == "`" else _SECTION_LABEL
        else:
            continue
        block.shape, block.number = Shape.HEADING, level


def _is_next_label(blocks: list[Block], index: int, *, bold: bool) -> bool:
    """True for a title between two lists, which is then a peer of the title that is set like it."""
    text, around = blocks[index].text, blocks[index - 1 : index + 2 : 2]
    between_lists = len(around) == 2 and all(block.shape is Shape.ITEM for block in around)
    return between_lists and (bold or bool(_SHORT_LABEL.fullmatch(text))) and not is_part(text)
