"""What a title, or a line that leads into a list, makes of the entries under it."""

import re
from functools import lru_cache
from itertools import takewhile

from releasefeed.notes.classify.classification import Position
from releasefeed.notes.classify.decision import instructs, judge, states_a_change
from releasefeed.notes.classify.flagging import is_flagged
from releasefeed.notes.document import boilerplate
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.headings import FLAGGING, Role, is_bare_flag, role_of
from releasefeed.notes.extract.steps import ABOUT_UPGRADING, is_procedure

_OF_A_TABLE = frozenset({Role.FEATURE, Role.CHANGED, Role.REMOVED, Role.GENERAL})
# Under each of these sections, the titles that only sort its entries.
_ONLY_SORT = {
    Role.UPCOMING: FLAGGING,
    Role.UPGRADE: {Role.GENERAL, Role.CHANGED},
    **dict.fromkeys((Role.INTERNAL, Role.DOCUMENTATION), frozenset({Role.REMOVED, Role.CHANGED})),
}
_LEAVES_THE_SECTION = re.compile(
    r"(?i)^(?:non|no |not |backward)|thank|contributor|committer|credit|acknowledg|sponsor|download|checksum"
)


@lru_cache(maxsize=1024)
def under(role: Role, title: str, place: Position) -> Position:
    outer = place.role
    if outer is Role.DEPENDENCIES and role in _OF_A_TABLE:
        return place._replace(sub_role=role)
    stays = role in _ONLY_SORT.get(outer, ())
    if outer in FLAGGING:
        # "Migration" tells how to answer a break. "Upgrading to v2" lists that version's breaks.
        leaves = role in FLAGGING or role is Role.KNOWN_ISSUES or _LEAVES_THE_SECTION.search(title)
        stays = stays or (any(map(str.isdigit, title)) if role is Role.UPGRADE else not leaves)
    return place if stays else place._replace(role=role, section=title, sub_role=None)


def means_changed(title: str, peers: list[Block]) -> bool:
    """Beside sections for features and for fixes, "Changes" holds what now works differently."""
    return title.lower().rstrip(":") == "changes" and {Role.FEATURE, Role.FIX} <= _roles_of(peers)


def is_left_from_a_template(heading: Block, peers: list[Block]) -> bool:
    """Keep a Changelog gives each release the same headings, and many leave "Removed" empty."""
    is_empty = heading.text == "Removed" and not heading.children
    return is_empty and {Role.FEATURE, Role.CHANGED, Role.FIX} <= _roles_of(peers)


def of_all_kinds(blocks: list[Block]) -> list[Block]:
    """The list that ends a section, if its [FEATURE] and [BUGFIX] tags show it to be the whole release's."""
    tagged = [*takewhile(lambda b: b.shape is Shape.ITEM and b.text.startswith("["), reversed(blocks))][::-1]
    return tagged if sum(block.label.role in (Role.FEATURE, Role.FIX) for block in tagged) > 1 else []


def _roles_of(blocks: list[Block]) -> set[Role | None]:
    return {role_of(block.text) for block in blocks[:30] if block.shape is Shape.HEADING}


def as_label(block: Block, place: Position) -> Position | None:
    """The place of an entry's children, where the entry is only their heading."""
    text = block.text
    if not block.children or block.children[0].shape not in (Shape.ITEM, Shape.ROW):
        is_flag = is_bare_flag(text) and place.role not in FLAGGING
        is_label = is_flag and not boilerplate.is_contents_line(block) and not judge(block, place)
        return under(Role.BREAKING, text, place) if is_label else None
    if boilerplate.is_contents_line(block):
        return None
    if place.role not in FLAGGING and (role := boilerplate.role_led_into(text)):
        return under(role, "", place)
    words = len(text.split())
    if len(text) <= 60 and (role := role_of(text)) and not (role is Role.REMOVED and words > 1):
        return under(role, text, place) if role is not Role.UPGRADE or block.shape is Shape.ITEM else None
    is_name = len(text) <= 60 and words <= 3 and not (block.number or text.endswith((".", " are:", " is:")))
    if is_name and any(len(child.text.split()) > 3 for child in block.children[:10]):
        is_more = states_a_change(text) or is_flagged(text) or is_procedure(block.children)
        return None if is_more else place._replace(component=text.rstrip(": "))
    return None


def is_one_change(topic: Block, place: Position) -> bool:
    """Whether a heading and its text describe one change, as opposed to naming a component."""
    if is_flagged(topic.text) or states_a_change(topic.text) or instructs(topic.text):
        return True
    if place.role is Role.UPGRADE:
        return is_prose(topic) or is_procedure(topic.children)
    if place.role not in FLAGGING:
        return bool(ABOUT_UPGRADING.search(topic.text)) and is_procedure(topic.children)
    if not topic.children:
        return len(topic.text.split()) > 3
    named = (c for c in topic.children[:10] if c.shape is Shape.PARAGRAPH and c.text.startswith("`"))
    first = topic.children[0]
    is_list = first.shape is Shape.ITEM or sum(states_a_change(paragraph.text) for paragraph in named) > 2
    return not is_list and not boilerplate.kind_of(first, place.role)


def is_prose(topic: Block) -> bool:
    """False for a heading over a list of changes, with or without a line to introduce it."""
    return any(
        b.shape is Shape.PARAGRAPH and not (b.children and len(b.text) < 60) for b in topic.children[:1]
    )
