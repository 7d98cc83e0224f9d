"""One hop in the order of the work: before the upgrade, the upgrade, and after it."""

from collections.abc import Sequence
from itertools import groupby

from releasefeed.api.affected import FieldMove
from releasefeed.api.finding import Audience, Step, Timing
from releasefeed.api.order import OrderStep
from releasefeed.api.plan import Hop
from releasefeed.api.planned import FindingType, FullFinding, State
from releasefeed.api.versions import version_of
from releasefeed.cli.render.findings import title_of, write_affected, write_steps
from releasefeed.cli.render.open_findings import in_full, is_move, long_evidence
from releasefeed.cli.render.pages import Page

_BRIEF_LINES = 12
_MOVED_OBJECTS = 10
_MOVED_FIELDS = 20

NO_WAY_BACK = "There is no downgrade. Back up the management cluster first."


def write_procedure(page: Page, hop: Hop | OrderStep, *, verbose: bool, prepared_as: str = "") -> None:
    """`prepared_as` names an earlier hop that has the same preparations."""
    start = version_of(hop.from_)
    tasks = [each for each in in_full(hop.findings) if _has_more_to_say(each)]
    left = [each for each in tasks if version_of(each.release) <= start and _comes_after(each)]
    tasks = [each for each in tasks if each not in left]
    _write_part(page, f"Left from the upgrade to {start}", left, [], verbose)
    _write_part(page, "Before the upgrade", [each for each in tasks if not _comes_after(each)], [], verbose)
    if hop.preparations or hop.commands or hop.bundled:
        page.heading("The upgrade", 3)
    for moved in hop.bundled:
        page.bullet(
            f"It also moves {moved.name} from {moved.from_} to {moved.to}."
            if moved.from_
            else f"It also installs {moved.name} {moved.to}."
        )
    _write_instructions(
        page, [Step(text=f"Prepare as in {prepared_as}.")] if prepared_as else hop.preparations
    )
    if hop.commands:
        with page.item("Run:"):
            page.code("\n".join(hop.commands), "sh")
    _write_part(page, "After the upgrade", list(filter(_comes_after, tasks)), hop.verification, verbose)


def first_alike(hops: Sequence[Hop | OrderStep], index: int, noun: str) -> str:
    """The provider's earlier hop, such as "step 2", whose several preparations this one repeats."""
    keys = [(each.feed if isinstance(each, OrderStep) else None, each.preparations) for each in hops]
    first = keys.index(keys[index])
    return f"{noun} {first + 1}" if first < index and len(hops[index].preparations) > 1 else ""


def _has_more_to_say(finding: FullFinding) -> bool:
    """An acknowledged procedure has been read, but still has to be carried out."""
    if is_move(finding):
        return True
    if finding.state == State.OPEN:
        return bool(finding.steps or long_evidence(finding) or _comes_after(finding))
    if finding.type == FindingType.REQUIREMENT:
        return finding.state == State.ADVISORY
    is_task = finding.type == FindingType.MIGRATION or bool(finding.steps)
    is_ours = finding.state != State.NOT_AFFECTED and finding.audience == Audience.OPERATORS
    return is_task and is_ours and (finding.state == State.ACKNOWLEDGED or _comes_after(finding))


def _comes_after(finding: FullFinding) -> bool:
    return finding.timing == Timing.AFTER


def _write_part(
    page: Page, title: str, findings: list[FullFinding], instructions: Sequence[Step], verbose: bool
) -> None:
    if findings or instructions:
        page.heading(title, 3)
    _write_instructions(page, instructions)
    for finding in findings:
        # The title of what is open has been given above.
        state = ", ".join(filter(None, (finding.id, finding.state, finding.why)))
        name = f"{finding.id}, continued" if finding.state == State.OPEN else f"{title_of(finding)} ({state})"
        with page.item(name):
            if is_move(finding):
                _write_move(page, finding, verbose)
            elif verbose or finding.state != State.ADVISORY or not finding.steps:
                page.text(long_evidence(finding) if verbose else _abridged(long_evidence(finding)))
            write_steps(page, finding.steps)


def _write_move(page: Page, finding: FullFinding, verbose: bool) -> None:
    assert finding.affected
    if finding.state != State.OPEN:
        page.text(finding.description)
    page.line("Still written in the old version:")
    write_affected(page, finding.affected, None if verbose else _MOVED_OBJECTS, with_fields=verbose)
    moves = sorted(finding.affected.moves or [], key=lambda move: move.kind)
    if moves:
        page.line("The fields that they set, and where those are now:")
    for kind, listed in groupby(moves if verbose else moves[:_MOVED_FIELDS], lambda move: move.kind):
        with page.item(kind):
            for move in listed:
                page.bullet(f"`{move.from_}` {_where_now(move)}")
    if len(moves) > _MOVED_FIELDS and not verbose:
        page.bullet(f"and {len(moves) - _MOVED_FIELDS} more, which `--verbose` lists")


def _where_now(move: FieldMove) -> str:
    if not move.to or move.to == move.from_:
        return "has another type" if move.to else "has no known place"
    parent, _, name = move.to.rpartition(".")
    return f"is renamed `{name}`" if parent == move.from_.rpartition(".")[0] else f"is now `{move.to}`"


def _write_instructions(page: Page, instructions: Sequence[Step]) -> None:
    for step in instructions:
        with page.item(step.text):
            if step.command:
                page.code(step.command, "sh")


def _abridged(text: str) -> str:
    lines = text.splitlines()
    if len(lines) <= _BRIEF_LINES:
        return text
    kept = "\n".join(lines[:_BRIEF_LINES])
    whole_blocks = kept.rpartition("```")[0] if kept.count("```") % 2 else kept
    return f"{whole_blocks}\n`--verbose` shows the rest."
