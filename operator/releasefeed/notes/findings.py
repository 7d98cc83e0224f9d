"""Makes a release's findings out of its entries."""

import re
from collections import Counter
from collections.abc import Iterator

from releasefeed.api.finding import Audience, Basis, Finding, Migration
from releasefeed.api.ids import finding_id
from releasefeed.api.release import Release
from releasefeed.api.text import shorten
from releasefeed.notes.document import inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.boilerplate import is_link
from releasefeed.notes.document.budget import Meter
from releasefeed.notes.document.entries import UNREAD_SECTION, Entries, Entry
from releasefeed.notes.document.headings import FLAGGING, Role, is_bare_flag, role_of
from releasefeed.notes.extract import details, identity
from releasefeed.notes.extract.pull_requests import Repository
from releasefeed.notes.extract.steps import steps_of
from releasefeed.notes.extract.subjects import add_reading

_LONGEST_DESCRIPTION = 16_000
_REFERS_BACK = re.compile(
    r"(?:It|They|Th(?:is(?! release| version)|ese|at|ose)|To|If|Also|However|As a result|Such|Use|Set"
    r"|Previously)\b"
)
_DECLARING = FLAGGING - {Role.REMOVED} | {Role.UPGRADE}


def add_findings(release: Release, entries: Entries, repository: Repository, meter: Meter) -> None:
    for entry, its_id in zip(entries.findings, _ids(entries.findings, release.version), strict=True):
        meter.charge()
        (block, place, verdict), told = entry, _finding(entry, its_id, repository, release.url)
        if advisories := details.advisories_in(told.description):
            release.security.append(told.model_copy(update={"rule": "advisory", "advisories": advisories}))
        add_reading(told, "\n".join([block.text, *(b.text for b in _prose(block)[1:] if not is_link(b))]))
        declared = place.role in _DECLARING or verdict.declared
        if verdict.breaking:
            release.breaking_changes.append(finding := _ruled(told, verdict.breaking, verdict.declared))
            if (
                verdict.evidence
                and block.shape is not Shape.HEADING
                and not _REFERS_BACK.match(verdict.evidence)
            ):
                finding.title = identity.title_of(verdict.evidence)
        if verdict.deprecation:
            is_said = "deprecat" in told.description.lower()
            release.deprecations.append(_ruled(told, verdict.deprecation, declared or is_said))
        if verdict.migration:
            release.migrations.append(_migration(_ruled(told, verdict.migration, declared), entry))
    for entry in entries.others:
        advisories = details.advisories_in(entry.block.text)
        if advisories or Role.SECURITY in (entry.place.role, entry.block.label.role):
            meter.charge(findings=1)
            release.security.append(
                fix := _finding(entry, finding_id(_words(entry)), repository, release.url)
            )
            fix.rule, fix.advisories = "advisory" if advisories else "security-section", advisories
    if len({finding.id for finding in release.breaking_changes}) == 1:
        for migration in release.migrations:
            if migration.steps:
                migration.addresses = migration.addresses or [release.breaking_changes[0].id]


def _ids(entries: list[Entry], version: str) -> Iterator[str]:
    """An id is made of the words alone, unless two components of this release use the same words."""
    worded = [(_words(entry), entry.place.component) for entry in entries]
    uses = Counter(words for words, component in set(worded) if component)
    for entry, (words, component) in zip(entries, worded, strict=True):
        # A bare flag reads the same in every release, and one acknowledgement must not cover them all.
        is_bare = not words or (is_bare_flag(entry.block.text) and not entry.block.children)
        if is_bare or entry.verdict.breaking == UNREAD_SECTION:
            words = f"{version.lstrip('vV')}\n{words}"
        yield finding_id(f"{component.lower()}\n{words}" if uses[words] > 1 else words)


def _words(entry: Entry) -> str:
    parent = [Block(Shape.PARAGRAPH, "", entry.place.parent)] if entry.place.parent else []
    return identity.normalised(parent + entry.block.walk())


def _prose(entry: Block) -> list[Block]:
    return [block for block in entry.walk() if block.shape is not Shape.CODE]


def _ruled(finding: Finding, rule: str, declared: bool) -> Finding:
    return finding.model_copy(update={"rule": rule, "basis": Basis.DECLARED if declared else Basis.INFERRED})


def _finding(entry: Entry, its_id: str, repository: Repository, page: str) -> Finding:
    block, place, prose = entry.block, entry.place, _prose(entry.block)
    html, text = " ".join(each.html for each in prose), "\n".join(each.text for each in prose)
    pull_request = repository.pull_request_in(html, text)
    told = block.children if block.shape is Shape.HEADING and block.children else [block]
    for_developers = place.developers or block.label.role is Role.INTERNAL
    component = place.component.replace("`", "") or block.label.component or identity.title_of(place.parent)
    return Finding(
        id=its_id,
        title=_title(entry, prose),
        description=shorten("\n".join(_lines(told, -1 if len(told) == 1 else 0)), _LONGEST_DESCRIPTION),
        audience=Audience.DEVELOPERS if for_developers else Audience.OPERATORS,
        component=shorten(component, 100),
        impact=details.impact_in(text),
        url=pull_request.url or inline.first_link(html, page) or page,
        resources=details.resources_in(prose),
        renames=details.renames_in(prose),
        pull_request=pull_request.number,
    )


def _title(entry: Entry, prose: list[Block]) -> str:
    block = entry.block
    if entry.verdict.breaking == UNREAD_SECTION:
        return f"The section “{shorten(block.text.strip(':'), 100)}” lists nothing that could be read"
    told = (b.text for b in prose[:2] if not b.children or role_of(b.text) in (None, Role.UPGRADE))
    title = identity.title_of(next(told, block.text))
    if block.shape is Shape.HEADING and " " not in title and len(prose) > 1:
        return identity.title_of(f"{title}: {prose[1].text}")
    return title


def _lines(blocks: list[Block], depth: int) -> Iterator[str]:
    """The blocks as Markdown. At depth -1 is an entry that stands alone, and needs no bullet."""
    for block in blocks:
        is_listed = depth >= 0 and block.shape in (Shape.ITEM, Shape.ROW)
        if block.shape is Shape.CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`++", block.text))])
            yield f"{fence}{block.language}\n{shorten(block.text, _LONGEST_DESCRIPTION // 2)}\n{fence}"
        else:
            yield f"{'  ' * depth}{f'{block.number}.' if block.number else '-'} " * is_listed + block.text
        yield from _lines(block.children, max(depth, 0) + is_listed)


def _migration(finding: Finding, entry: Entry) -> Migration:
    verdict, migration = entry.verdict, Migration(**dict(finding))
    if verdict.instruction:
        migration.title = identity.title_of(verdict.instruction)
        # Where most of an entry is about something else, the migration starts at the instruction.
        start = migration.description.find(verdict.instruction)
        if not verdict.breaking and 2 * start > len(migration.description):
            migration.description = migration.description[start:]
    migration.required, migration.timing = verdict.required, verdict.timing
    migration.addresses, migration.steps = [migration.id] if verdict.breaking else [], steps_of(entry.block)
    return migration
