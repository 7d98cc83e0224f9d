"""Which of the headings that could name a release do so, judged by their place in the document."""

from dataclasses import replace

from releasefeed.api.versions import Series, Version
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.dates import date_in, date_line, puts_day_first
from releasefeed.notes.document.release_headings import (
    ReleaseHeading,
    is_unreleased,
    release_heading,
    upgrade_heading,
)

# The level of a plain or bold line that names a release. It ranks below real headings.
RELEASE_LABEL = 7


def release_starts(blocks: list[Block]) -> dict[int, ReleaseHeading]:
    headings = [(i, block) for i, block in enumerate(blocks) if block.shape is Shape.HEADING]
    named = [(i, block.number, found) for i, block in headings if (found := release_heading(block.text))]
    if any(level < RELEASE_LABEL and not found.name for _, level, found in named):
        named = [(i, level, found) for i, level, found in named if level < RELEASE_LABEL]
    if not all(found.date for _, _, found in named):
        day_first = puts_day_first(blocks[i].text for i, _, _ in named)
        if day_first is not None:
            named = [
                (i, level, replace(found, date=found.date or date_in(blocks[i].text, day_first=day_first)))
                for i, level, found in named
            ]
    has_unnamed = any(not found.name and found.tidy for _, _, found in named)
    starts: dict[int, ReleaseHeading] = {}
    names: set[str] = set()
    current: tuple[int, ReleaseHeading] | None = None
    for position, (index, level, found) in enumerate(named):
        complete = len(found.version.numbers) > 2
        following = named[position + 1] if position + 1 < len(named) else None
        if not complete and following and following[1] > level and _same_series(found, following[2]):
            continue
        inside = current is not None and level > current[0]
        is_title = index == 0 and level == 1 and complete and not has_unnamed
        if not (is_title or found.date or _dated_below(blocks, index)):
            foreign = found.name and (not found.tidy or found.name not in names)
            if foreign and (inside or not found.tidy or (has_unnamed and (current or not complete))):
                continue
            if (inside and not (complete and found.tidy)) or not (complete or found.tidy):
                continue
            if (
                current
                and level > current[0] + 1
                and found.version.numbers[0] != current[1].version.numbers[0]
            ):
                continue
        starts[index], current = found, (level, found)
        names.add(found.name)
    if any(found.unreleased for found in starts.values()):
        _release_overtaken(starts)
    _end_at_unreleased(headings, starts)
    return starts


def guide_starts(blocks: list[Block], starts: dict[int, ReleaseHeading]) -> dict[int, ReleaseHeading]:
    """Headings such as "Upgrading to v2", unless they are sections of the releases in `starts`."""
    headings = {i: block for i, block in enumerate(blocks) if block.shape is Shape.HEADING}
    levels = {headings[index].number for index in starts}
    found = {
        index: heading
        for index, block in headings.items()
        if index not in starts and (not starts or block.number in levels)
        if (heading := upgrade_heading(block.text))
    }
    if starts:
        others = [i for i, block in headings.items() if block.number in levels and i > min(starts)]
        return found if all(index in starts or index in found for index in others) else {}
    top = min((headings[index].number for index in found), default=0)
    return {index: heading for index, heading in found.items() if headings[index].number == top}


def _same_series(first: ReleaseHeading, second: ReleaseHeading) -> bool:
    return first.version.series == second.version.series and len(second.version.numbers) > 2


def _dated_below(blocks: list[Block], index: int) -> bool:
    return index + 1 < len(blocks) and date_line(blocks[index + 1].text) is not None


def _release_overtaken(starts: dict[int, ReleaseHeading]) -> None:
    """A "TBD" that nobody filled in: its changes are out once a later release of its line is."""
    highest: dict[tuple[str, Series | None], Version] = {}
    for found in starts.values():
        for line in () if found.unreleased else ((found.prefix, None), (found.prefix, found.version.series)):
            highest[line] = max(highest.get(line, found.version), found.version)
    for index, found in starts.items():
        own = found.prefix, found.version.series if found.version.is_patch else None
        if found.unreleased and highest.get(own, found.version) > found.version:
            starts[index] = replace(found, unreleased=False)


def _end_at_unreleased(headings: list[tuple[int, Block]], starts: dict[int, ReleaseHeading]) -> None:
    """An "Unreleased" heading below a release, as in a changelog kept oldest first, ends that release."""
    last = None
    for index, block in headings:
        if index in starts:
            last = starts[index]
        elif last and "unreleased" in block.text.lower() and is_unreleased(block.text):
            starts[index] = replace(last, unreleased=True)
