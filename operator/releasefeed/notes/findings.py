"""Makes a release out of its entries."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from releasefeed.api.finding import Audience, Basis, Finding, Migration, Timing
from releasefeed.api.ids import finding_id
from releasefeed.api.release import NotesState, Release
from releasefeed.api.text import shorten
from releasefeed.api.versions import version_of
from releasefeed.notes.classify import sentences
from releasefeed.notes.classify.decision import Classification, Position
from releasefeed.notes.classify.wording import migrations
from releasefeed.notes.document import boilerplate, inline
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.entries import Entries
from releasefeed.notes.document.headings import Role, role_of
from releasefeed.notes.document.markup import MOST_FINDINGS, too_many
from releasefeed.notes.extract import details, identity
from releasefeed.notes.extract.changes import other_changes
from releasefeed.notes.extract.steps import steps_of

_LONGEST_DESCRIPTION = 16_000
_FOR_DEVELOPERS = re.compile(
    r"\bbreaking (?:change )?(?:(?:in|to|for) )?(?:the )?go (?:api|library|types)\b"
    r"|\b(?:programs|projects|code|those|anyone) (?:that |who )?import\w* \S+ as a go (?:library|module)\b"
    r"|^\W*+go (?:api|library|sdk)\W*:|\bonly (?:affects|impacts) (?:\w+ ){0,3}(?:developers|importers"
    r"|go api|library users)\b",
    re.I,
)
_REFERS_BACK = re.compile(
    r"(?:It|They|Th(?:is(?! release| version)|ese|at|ose)|To|If|Also|However|As a result|Such|Use|Set"
    r"|Previously)\b"
)
_DECLARING = frozenset({Role.DEPRECATED, Role.UPCOMING, Role.MIXED, Role.BREAKING, Role.UPGRADE})


@dataclass(slots=True)
class _Entry:
    block: Block
    place: Position
    verdict: Classification
    blocks: list[Block]
    words: str
    id: str = ""


def build_release(entries: Entries, version: str, url: str) -> Release:
    judged = [*entries.findings, *_unexplained(entries)]
    found = [_entry(*finding) for finding in judged]
    _assign_ids(found)
    release = Release(version=version, url=url, prerelease=bool(version_of(version).prerelease))
    for entry in found:
        _add_findings(release, entry, url)
    if len({finding.id for finding in release.breaking_changes}) == 1:
        for migration in release.migrations:
            if migration.steps and not migration.addresses:
                migration.addresses = [release.breaking_changes[0].id]
    release.security += _security(entries, url)
    release.changes, release.dependencies = other_changes(entries)
    if not (entries.substance or entries.dependencies or release.breaking_changes):
        release.notes, release.changes = NotesState.MISSING, []
    return release


def _unexplained(entries: Entries) -> list[tuple[Block, Position, Classification]]:
    """Where notes announce breaking changes and list none, the announcement is the finding."""
    declared = [place.role for _, place, verdict in entries.findings if verdict.declared]
    if Role.BREAKING in declared:
        return []
    announced = [(b, p) for b, p in entries.announcements if p.role is Role.BREAKING]
    if not declared:
        announced += [(b, p) for b, p in entries.announcements if b.label.flag]
        announced += [(b, p) for b, p in entries.others if boilerplate.announces_breaks(b)]
    return [(block, place, Classification("announced", declared=True)) for block, place in announced[:1]]


def _entry(block: Block, place: Position, verdict: Classification) -> _Entry:
    blocks = block.walk()
    context = [Block(Shape.PARAGRAPH, "", place.parent)] if place.parent else []
    return _Entry(block, place, verdict, blocks, identity.normalised(context + blocks))


def _assign_ids(entries: list[_Entry]) -> None:
    """An id is made of the words alone, unless two components of this release use the same words."""
    components = {(entry.words, entry.place.component) for entry in entries if entry.place.component}
    uses = Counter(words for words, _ in components)
    for entry in entries:
        shared = uses[entry.words] > 1
        entry.id = finding_id(f"{entry.place.component.lower()}\n{entry.words}" if shared else entry.words)


def _add_findings(release: Release, entry: _Entry, url: str) -> None:
    verdict, fields = entry.verdict, _fields(entry, url)
    declared = Basis.DECLARED if entry.place.role in _DECLARING or verdict.declared else Basis.INFERRED
    if verdict.breaking:
        basis = Basis.DECLARED if verdict.declared else Basis.INFERRED
        titled = fields
        if (
            verdict.evidence
            and entry.block.shape is not Shape.HEADING
            and not _REFERS_BACK.match(verdict.evidence)
        ):
            titled = {**fields, "title": identity.title_of(verdict.evidence)}
        release.breaking_changes.append(Finding(**titled, basis=basis, rule=verdict.breaking))
    if verdict.deprecation:
        said = Basis.DECLARED if "deprecat" in fields["description"].lower() else declared
        release.deprecations.append(Finding(**fields, basis=said, rule=verdict.deprecation))
    if verdict.migration:
        release.migrations.append(_migration(entry, fields, declared))
    if advisories := details.advisories_in(fields["description"]):
        release.security.append(Finding(**fields, rule="advisory", advisories=advisories))


def _fields(entry: _Entry, url: str) -> dict[str, Any]:
    block, place = entry.block, entry.place
    prose = [b for b in entry.blocks if b.shape is not Shape.CODE]
    html, label = " ".join(b.html for b in prose), block.label
    text = "\n".join(b.text for b in prose)
    link = inline.pull_link(html)
    has_title = block.shape is Shape.HEADING and block.children
    for_developers = place.developers or label.role is Role.INTERNAL or _is_for_importers(text)
    parent = identity.title_of(place.parent) if place.parent else ""
    return {
        "id": entry.id,
        "title": _title(prose, block),
        "description": _description(block.children if has_title else [block]),
        "audience": Audience.DEVELOPERS if for_developers else Audience.OPERATORS,
        "component": shorten(place.component.replace("`", "") or label.component or parent, 100),
        "impact": details.impact_in(text),
        "url": inline.web_address(link[0] if link else "") or inline.first_link(html, url) or url,
        "resources": details.resources_in(prose),
        "renames": details.renames_in(prose),
        "pull_request": link[1] if link else identity.pull_request_in(text),
    }


def _title(prose: list[Block], block: Block) -> str:
    title = identity.title_of(next((b.text for b in prose[:2] if not _only_labels(b)), block.text))
    if block.shape is Shape.HEADING and " " not in title and len(prose) > 1:
        return identity.title_of(f"{title}: {prose[1].text}")
    return title


def _is_for_importers(text: str) -> bool:
    lowered = text.lower()
    return ("go " in lowered or "only " in lowered) and bool(_FOR_DEVELOPERS.search(text))


def _only_labels(block: Block) -> bool:
    return bool(block.children) and role_of(block.text) not in (None, Role.UPGRADE)


def _description(blocks: list[Block]) -> str:
    lines: list[str] = []
    waiting = [(block, -1 if len(blocks) == 1 else 0) for block in reversed(blocks)]
    while waiting:
        block, depth = waiting.pop()
        listed = depth >= 0 and block.shape in (Shape.ITEM, Shape.ROW)
        bullet = f"{'  ' * depth}{f'{block.number}.' if block.number else '-'} " if listed else ""
        lines.append(bullet + block.text)
        waiting += [(child, max(depth, 0) + listed) for child in reversed(block.children)]
    return shorten("\n".join(lines), _LONGEST_DESCRIPTION)


def _migration(entry: _Entry, fields: dict[str, Any], basis: Basis) -> Migration:
    verdict = entry.verdict
    said = verdict.instruction or entry.block.text
    if verdict.instruction:
        fields = {**fields, "title": identity.title_of(said)}
        # Where most of an entry is about something else, the migration starts at the instruction.
        start = fields["description"].find(said)
        if not verdict.breaking and 2 * start > len(fields["description"]):
            fields["description"] = fields["description"][start:]
    words = sentences.read(said[:2000]).words
    everything = f"{entry.place.section} {fields['description']}".lower()
    optional = migrations.OPTIONAL.search(words) and not migrations.OBLIGATORY.search(everything)
    when = f"{entry.place.section.lower()} {words}"
    after = migrations.AFTER.search(when) and not migrations.BEFORE.search(everything)
    return Migration(
        **fields,
        basis=basis,
        rule=verdict.migration,
        required=not optional,
        timing=Timing.AFTER if after else Timing.BEFORE,
        addresses=[entry.id] if verdict.breaking else [],
        steps=steps_of(entry.block),
    )


def _security(entries: Entries, url: str) -> list[Finding]:
    """The fixes that name an advisory or stand in a security section."""
    found: list[Finding] = []
    security = Role.SECURITY
    for block, place in entries.others:
        advisories = details.advisories_in(block.text)
        if advisories or place.role is security or block.label.role is security:
            if len(found) + len(entries.findings) > MOST_FINDINGS:
                raise too_many()
            entry = _entry(block, place, Classification())
            entry.id = finding_id(entry.words)
            rule = "advisory" if advisories else "security-section"
            found.append(Finding(**_fields(entry, url), rule=rule, advisories=advisories))
    return found
