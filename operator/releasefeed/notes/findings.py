"""Makes a release's findings out of its entries."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial

from releasefeed.api.finding import Audience, Basis, Finding, Migration
from releasefeed.api.ids import finding_id
from releasefeed.api.release import Release
from releasefeed.api.text import shorten
from releasefeed.notes.document import inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.boilerplate import is_link
from releasefeed.notes.document.budget import LONGEST_REMEMBERED, Meter
from releasefeed.notes.document.entries import UNREAD_SECTION, Entries, Entry
from releasefeed.notes.document.headings import FLAGGING, Role, is_bare_flag, role_of
from releasefeed.notes.extract import details, identity
from releasefeed.notes.extract.pull_requests import Repository
from releasefeed.notes.extract.steps import steps_of
from releasefeed.notes.extract.subjects.reading import add_reading

_LONGEST_DESCRIPTION = 16_000
_REFERS_BACK = re.compile(
    r"(?:It|They|Th(?:is(?! release| version)|ese|at|ose)|To|If|Also|However|As a result|Such|Use|Set"
    r"|Previously)\b"
)
_DECLARING = FLAGGING - {Role.REMOVED} | {Role.UPGRADE}


def add_findings(
    release: Release, entries: Entries, security_fixes: list[Entry], repository: Repository, meter: Meter
) -> None:
    drafts = []
    for entry in entries.findings + security_fixes:
        meter.charge(findings=not entry.is_finding)
        read = _remembered if entry.block.size < LONGEST_REMEMBERED else _read
        drafts.append((entry, *read(entry, repository)))
    filed = {(words, entry.place.component) for entry, words, _ in drafts if entry.is_finding}
    uses = Counter(words for words, component in filed if component)
    for entry, words, draft in drafts:
        block, place, verdict = entry
        id_ = finding_id(_identifying(entry, words, release.version, is_shared=uses[words] > 1))
        url = draft.url or inline.first_link(block.html, release.url) or release.url
        ruled, declared = partial(_ruled, draft, id_, url), place.role in _DECLARING or verdict.declared
        if verdict.breaking:
            release.breaking_changes.append(finding := ruled(verdict.breaking, verdict.declared))
            if verdict.evidence and not (
                block.shape is Shape.HEADING or _REFERS_BACK.match(verdict.evidence)
            ):
                finding.title = identity.title_of(verdict.evidence)
        if verdict.deprecation:
            is_said = "deprecat" in draft.description.lower()
            release.deprecations.append(finding := ruled(verdict.deprecation, declared or is_said))
            _start_at(verdict.notice, finding)
        if verdict.migration:
            release.migrations.append(_migration(ruled(verdict.migration, declared), entry))
        if (advisories := details.advisories_in(draft.description)) or not entry.is_finding:
            release.security.append(fix := ruled("advisory" if advisories else "security-section", True))
            fix.advisories, fix.subjects, fix.reading = advisories, [], None
    if len({finding.id for finding in release.breaking_changes}) == 1:
        for migration in release.migrations:
            if migration.steps:
                migration.addresses = migration.addresses or [release.breaking_changes[0].id]


def _identifying(entry: Entry, words: str, version: str, *, is_shared: bool) -> str:
    """What the id is a hash of. `is_shared` says that several components use the same words."""
    block, place, verdict = entry
    if not entry.is_finding:
        return words
    # A bare flag reads the same in every release, and one acknowledgement must not cover them all.
    if not words or verdict.breaking == UNREAD_SECTION or (not block.children and is_bare_flag(block.text)):
        return f"{version.lstrip('vV')}\n{words}"
    return f"{place.component.lower()}\n{words}" if is_shared else words


def _ruled(draft: Finding, id_: str, url: str, rule: str, declared: bool) -> Finding:
    basis = Basis.DECLARED if declared else Basis.INFERRED
    return draft.model_copy(update={"id": id_, "url": url, "rule": rule, "basis": basis})


def _read(entry: Entry, repository: Repository) -> tuple[str, Finding]:
    """The words that the entry's id is made of, and what all of its findings share."""
    block, place, blocks = entry.block, entry.place, entry.block.walk()
    prose = [each for each in blocks if each.shape is not Shape.CODE]
    html, text = " ".join(each.html for each in prose), "\n".join(each.text for each in prose)
    pull_request = repository.pull_request_in(html, text)
    told = block.children if block.shape is Shape.HEADING and block.children else [block]
    for_developers = place.developers or block.label.role is Role.INTERNAL
    component = place.component.replace("`", "") or block.label.component or identity.title_of(place.parent)
    finding = Finding(
        id="",
        title=_title(entry, prose),
        description=shorten("\n".join(_lines(told, -1 if len(told) == 1 else 0)), _LONGEST_DESCRIPTION),
        audience=Audience.DEVELOPERS if for_developers else Audience.OPERATORS,
        component=shorten(component, 100),
        impact=details.impact_in(text),
        url=pull_request.url or inline.first_link(html, ""),
        resources=details.resources_in(prose),
        renames=details.renames_in(prose),
        pull_request=pull_request.number,
    )
    if entry.is_finding:
        add_reading(finding, "\n".join([block.text, *(b.text for b in prose[1:] if not is_link(b))]))
    return identity.normalised([Block(Shape.PARAGRAPH, "", place.parent), *blocks]), finding


# A release repeats most entries of its prereleases.
_remembered = lru_cache(maxsize=2048)(_read)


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


def _start_at(sentence: str, finding: Finding) -> None:
    """Where most of an entry is about something else, the finding starts at its own sentence."""
    start = finding.description.find(sentence)
    if 2 * start > len(finding.description) and sentence.count(" ") > 2:
        finding.title, finding.description = identity.title_of(sentence), finding.description[start:]


def _migration(finding: Finding, entry: Entry) -> Migration:
    verdict, migration = entry.verdict, Migration(**vars(finding))
    if verdict.instruction:
        migration.title = identity.title_of(verdict.instruction)
        _start_at("" if verdict.breaking else verdict.instruction, migration)
    migration.required, migration.timing = verdict.required, verdict.timing
    migration.addresses, migration.steps = [migration.id] if verdict.breaking else [], steps_of(entry.block)
    return migration
