"""Makes a release's findings out of its entries."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from releasefeed.api.finding import Audience, Basis, Finding, Migration
from releasefeed.api.ids import finding_id
from releasefeed.api.release import Release
from releasefeed.api.text import shorten
from releasefeed.notes.document import inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.budget import Meter
from releasefeed.notes.document.entries import UNREAD_SECTION, Entries, Entry
from releasefeed.notes.document.headings import FLAGGING, Role, is_bare_flag, role_of
from releasefeed.notes.extract import details, identity
from releasefeed.notes.extract.pull_requests import Repository
from releasefeed.notes.extract.steps import steps_of
from releasefeed.notes.extract.subjects import add_reading

_F = TypeVar("_F", bound=Finding)
_LONGEST_DESCRIPTION = 16_000
_FOR_DEVELOPERS = re.compile(
    r"(?i)\bbreaking (?:change )?(?:(?:in|to|for) )?(?:the )?go (?:api|library|types)\b"
    r"|\b(?:programs|projects|code|those|anyone) (?:that |who )?import\w* \S+ as a go (?:library|module)\b"
    r"|^\W*+go (?:api|library|sdk)\W*:"
    r"|\bonly (?:affects|impacts) (?:\w+ ){0,3}(?:developers|importers|go api|library users)\b"
)
_REFERS_BACK = re.compile(
    r"(?:It|They|Th(?:is(?! release| version)|ese|at|ose)|To|If|Also|However|As a result|Such|Use|Set"
    r"|Previously)\b"
)
_DECLARING = FLAGGING - {Role.REMOVED} | {Role.UPGRADE}


def add_findings(release: Release, entries: Entries, repository: Repository, meter: Meter) -> None:
    def made(kind: type[_F], entry: Entry, its_id: str, rule: str, *, declared: bool) -> _F:
        meter.charge(findings=rule.startswith(("advisory", "security")))
        finding = _finding(kind, entry, its_id, repository, release.url)
        finding.rule, finding.basis = rule, Basis.DECLARED if declared else Basis.INFERRED
        return finding

    for entry, its_id in zip(entries.findings, _ids(entries.findings, release.version), strict=True):
        block, place, verdict = entry
        declared = place.role in _DECLARING or verdict.declared
        if verdict.breaking:
            finding = made(Finding, entry, its_id, verdict.breaking, declared=verdict.declared)
            if (
                verdict.evidence
                and block.shape is not Shape.HEADING
                and not _REFERS_BACK.match(verdict.evidence)
            ):
                finding.title = identity.title_of(verdict.evidence)
            release.breaking_changes.append(finding)
        if verdict.deprecation:
            declared_so = declared or any("deprecat" in each.text.lower() for each in block.walk())
            release.deprecations.append(
                made(Finding, entry, its_id, verdict.deprecation, declared=declared_so)
            )
        if verdict.migration:
            migration = made(Migration, entry, its_id, verdict.migration, declared=declared)
            release.migrations.append(_instructed(migration, entry))
        if advisories := details.advisories_in(" ".join(each.text for each in block.walk())):
            release.security.append(made(Finding, entry, its_id, "advisory", declared=True))
            release.security[-1].advisories = advisories
    for entry in entries.others:
        advisories = details.advisories_in(entry.block.text)
        if advisories or Role.SECURITY in (entry.place.role, entry.block.label.role):
            rule = "advisory" if advisories else "security-section"
            release.security.append(made(Finding, entry, finding_id(_words(entry)), rule, declared=True))
            release.security[-1].advisories = advisories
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


def _finding(kind: type[_F], entry: Entry, its_id: str, repository: Repository, page: str) -> _F:
    block, place, _ = entry
    prose = [each for each in block.walk() if each.shape is not Shape.CODE]
    html, text = " ".join(each.html for each in prose), "\n".join(each.text for each in prose)
    pull_request = repository.pull_request_in(html, text)
    told = block.children if block.shape is Shape.HEADING and block.children else [block]
    for_developers = place.developers or block.label.role is Role.INTERNAL or _FOR_DEVELOPERS.search(text)
    component = place.component.replace("`", "") or block.label.component or identity.title_of(place.parent)
    finding = kind(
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
    add_reading(finding, text)
    return finding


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


def _instructed(migration: Migration, entry: Entry) -> Migration:
    verdict = entry.verdict
    if verdict.instruction:
        migration.title = identity.title_of(verdict.instruction)
        # Where most of an entry is about something else, the migration starts at the instruction.
        start = migration.description.find(verdict.instruction)
        if not verdict.breaking and 2 * start > len(migration.description):
            migration.description = migration.description[start:]
    migration.required, migration.timing = verdict.required, verdict.timing
    migration.addresses, migration.steps = [migration.id] if verdict.breaking else [], steps_of(entry.block)
    return migration
