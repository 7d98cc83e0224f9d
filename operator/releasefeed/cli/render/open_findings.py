"""What is open, as the first screen lists it, and what was ruled out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from releasefeed.api.changes import ManifestChange
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.planned import FindingType, FullFinding, PlannedFinding, State
from releasefeed.cli.render.findings import evidence_of, title_of, write_affected
from releasefeed.cli.render.pages import Page, one_line

_BRIEF_EVIDENCE = 240
_BRIEF_OBJECTS = 5
_LONGEST_COMPONENT = 60
_WAIVED_BY_RELEASE = (
    UncheckedReason.NOTES_MISSING,
    UncheckedReason.NOTES_TRUNCATED,
    UncheckedReason.GUIDE_UNREADABLE,
)


def in_full(findings: Iterable[PlannedFinding]) -> list[FullFinding]:
    """A plan that a command has made holds no others. Only a feed's status does."""
    return [each for each in findings if isinstance(each, FullFinding)]


def write_open(page: Page, findings: Sequence[FullFinding], level: int, *, verbose: bool) -> None:
    """Each title once, though several releases may ask the same."""
    by_title: dict[str, list[FullFinding]] = defaultdict(list)
    for finding in findings:
        if finding.state == State.OPEN:
            by_title[finding.title].append(finding)
    for heading, hits in (("Hits this cluster", True), ("Needs your judgement", False)):
        listed = [same for same in by_title.values() if any(map(_is_known_to_hit, same)) == hits]
        listed.sort(key=lambda same: not any(each.tentative for each in same))
        if listed:
            page.heading(f"{heading} ({sum(map(len, listed))})", level)
        for same in listed:
            with page.item(title_of(same[0]), strong=True):
                for finding in same:
                    _write_briefly(page, finding, verbose)
            page.gap()


def is_move(finding: FullFinding) -> bool:
    """True for the move to a new API version, where it concerns some object."""
    return finding.change == ManifestChange.VERSION_ADDED and bool(
        finding.affected and finding.affected.count
    )


def long_evidence(finding: FullFinding) -> str:
    """What is too long for the first screen, and so is left to the finding's hop."""
    evidence = "" if is_move(finding) else evidence_of(finding)
    return evidence if len(evidence) > _BRIEF_EVIDENCE or evidence.count("\n") > 1 else ""


def write_unchecked(page: Page, unchecked: Sequence[Unchecked], level: int) -> None:
    if unchecked:
        page.heading(f"Not checked ({len(unchecked)})", level)
    for each in unchecked:
        page.bullet(f"{each.reason}: {each.message}" + (f" ({each.id})" if each.id else ""))


def write_ruled_out(page: Page, findings: Sequence[FullFinding], level: int, *, verbose: bool) -> None:
    settled = [each for each in findings if each.state != State.OPEN]
    if not settled:
        return
    page.heading(f"Not open ({len(settled)})", level)
    reasons = Counter(map(_reason, settled)).most_common()
    if not verbose:
        page.line(", ".join(f"{count} {reason}" for reason, count in reasons) + ". `--verbose` lists them.")
        return
    for reason, count in reasons:
        with page.item(f"{count} {reason}", strong=True):
            for each in (each for each in settled if _reason(each) == reason):
                page.bullet(f"{title_of(each)} ({'; '.join(filter(None, (_id(each), each.why)))})")
        page.gap()


def acknowledgement_lines(
    label: str, findings: Sequence[PlannedFinding], unchecked: Sequence[Unchecked] = ()
) -> list[str]:
    """Under `label` as a comment, so that nobody pastes the lines of a hop that they have not read."""
    keys = [(each.id, each.release) for each in findings if each.state == State.OPEN]
    keys += [
        (each.id or "", each.release) for each in unchecked if each.id or each.reason in _WAIVED_BY_RELEASE
    ]
    return [f"  # {one_line(label)}"] * bool(label and keys) + [
        "  - {"
        + (f"id: {name}, " if name else "")
        + (f'release: "{release}", ' if release else "")
        + 'reason: ""}'
        for name, release in dict.fromkeys(keys)
    ]


def _is_known_to_hit(finding: FullFinding) -> bool:
    return finding.type == FindingType.REQUIREMENT or _names_hit_objects(finding)


def _names_hit_objects(finding: FullFinding) -> bool:
    return bool(finding.affected and finding.affected.count and not finding.tentative)


def _id(finding: FullFinding) -> str:
    return f"{finding.id}, {finding.release}"


def _adds_to_title(finding: FullFinding) -> bool:
    return len(finding.component) <= _LONGEST_COMPONENT and finding.component not in finding.title


def _write_briefly(page: Page, finding: FullFinding, verbose: bool) -> None:
    labels = [_id(finding), "Requirement" if finding.type == FindingType.REQUIREMENT else finding.basis]
    labels += [finding.component] if _adds_to_title(finding) else []
    # The entries that a move takes in are about single fields, so their links do not stand for it.
    url = finding.url or next((each.url for each in finding.also if each.url and not is_move(finding)), "")
    labels += [f"pull request {finding.pull_request}"] if finding.pull_request and not url else []
    has_more = finding.steps or long_evidence(finding) or is_move(finding)
    page.line(", ".join(labels) + ("; continued below" if has_more else ""))
    # The list of objects says the same as `why` does of a plain hit.
    if finding.why and (is_move(finding) or not _names_hit_objects(finding)):
        page.text(finding.why[0].upper() + finding.why[1:])
    if not long_evidence(finding):
        page.text(finding.description if is_move(finding) else evidence_of(finding))
    if finding.affected and not is_move(finding):
        write_affected(page, finding.affected, None if verbose else _BRIEF_OBJECTS)
    if url:
        page.link(url)
    for each in finding.also if verbose else []:
        page.bullet(
            f"Also in the notes as {each.id}, {each.release}"
            + (f": {each.title}" if each.title != finding.title else "")
        )


def _reason(finding: FullFinding) -> str:
    return finding.reason.phrase if finding.reason else finding.state.lower()
