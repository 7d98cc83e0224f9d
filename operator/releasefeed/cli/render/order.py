"""The joint plan: one numbered sequence, and then what each step needs on the day."""

from collections import defaultdict
from collections.abc import Sequence

from releasefeed.api.bumps import PullRequestPlan
from releasefeed.api.order import JointPlan, OrderStep, StepAction
from releasefeed.api.plan import Unchecked
from releasefeed.api.text import counted
from releasefeed.cli.render.findings import name_of
from releasefeed.cli.render.open_findings import (
    acknowledgement_lines,
    in_full,
    write_open,
    write_ruled_out,
    write_unchecked,
)
from releasefeed.cli.render.pages import MarkdownPage, Page
from releasefeed.cli.render.procedure import NO_WAY_BACK, first_alike, write_procedure
from releasefeed.cli.render.runbook import HOW_TO_ACKNOWLEDGE, why_to_upgrade, write_verdict, write_warnings

# GitHub takes 65,536 characters in a comment. This leaves a bot room for a line of its own.
_COMMENT_BYTES = 64_000
_CUT = "The rest was cut to fit a comment. Run the same command in a terminal to see it."
_LISTED_BUMPS = 20
_HOW_IN_A_REPOSITORY = (
    "Once you have dealt with one, add its line and your reason to `spec.upgrade` of that provider's "
    "ReleaseFeed. If the repository has none, add one anywhere: besides these it needs only `spec.provider`."
)
_KUBERNETES = {
    StepAction.MANAGEMENT_KUBERNETES: "management Kubernetes",
    StepAction.WORKLOAD_KUBERNETES: "workload Kubernetes",
}


def write_order(page: Page, plan: JointPlan, *, verbose: bool) -> None:
    write_verdict(page, plan.verdict)
    page.line(f"{counted(len(plan.feeds), 'provider')}: {_totals(plan)}.")
    for feed in plan.feeds:
        if why := why_to_upgrade(feed.security_fixes, feed.security_fix_count, feed.support):
            page.bullet(f"{feed.name}: {why}")
    _write_sequence(page, plan)
    write_unchecked(page, plan.unchecked, 2)
    write_warnings(page, plan.warnings)
    for index, (heading, step) in enumerate(_headed(plan)):
        page.heading(heading, 2)
        _write_reason(page, step)
        write_open(page, in_full(step.findings), 3, verbose=verbose)
        write_unchecked(page, step.unchecked, 3)
        write_ruled_out(page, in_full(step.findings), 3, verbose=verbose)
        prepared_as = first_alike(plan.steps, index, "step") if plan.steps else ""
        write_procedure(page, step, verbose=verbose, prepared_as=prepared_as)
    _write_acknowledgements(page, plan, HOW_TO_ACKNOWLEDGE)


def write_pull_request(page: Page, plan: PullRequestPlan, *, verbose: bool) -> None:
    """All that blocks it is in sight, and the rest is folded."""
    write_verdict(page, plan.verdict)
    if not plan.bumps:
        page.line("No provider's version changes.")
    else:
        page.line(f"{counted(len(plan.bumps), 'bump')}: {_totals(plan)}.")
        rows = [[each.provider, each.from_, each.to, f"{each.file}:{each.line}"] for each in plan.bumps]
        page.table(["Provider", "From", "To", "Where"], rows[:_LISTED_BUMPS])
    if len(plan.steps) > 1 or plan.conflict or plan.broken:
        _write_sequence(page, plan)
    findings = in_full(each for step in steps_of(plan) for each in step.findings)
    write_open(page, findings, 2, verbose=verbose)
    write_unchecked(page, all_unchecked(plan), 2)
    write_ruled_out(page, findings, 2, verbose=verbose)
    write_warnings(page, plan.warnings)
    _write_acknowledgements(page, plan, _HOW_IN_A_REPOSITORY, folded=True)
    for heading, step in _headed(plan):
        with page.section(heading, 2, folded=True):
            _write_reason(page, step)
            write_procedure(page, step, verbose=verbose)
    if isinstance(page, MarkdownPage):
        page.cut_to(_COMMENT_BYTES, _CUT)


def steps_of(plan: JointPlan) -> list[OrderStep]:
    return [*plan.steps, *plan.unordered]


def all_unchecked(plan: JointPlan) -> list[Unchecked]:
    return [*plan.unchecked, *(each for step in steps_of(plan) for each in step.unchecked)]


def subject_of(step: OrderStep) -> str:
    return step.feed or _KUBERNETES[step.action]


def _totals(plan: JointPlan) -> str:
    return f"{counted(len(plan.steps), 'step')}, {plan.open} open, {len(all_unchecked(plan))} unchecked"


def _headed(plan: JointPlan) -> list[tuple[str, OrderStep]]:
    labels = [f"Step {number} of {len(plan.steps)}" for number in range(1, len(plan.steps) + 1)]
    labels += ["Alone"] * len(plan.unordered)
    return [
        (f"{label}: {subject_of(step)} {step.from_} to {step.to}", step)
        for label, step in zip(labels, steps_of(plan), strict=True)
    ]


def _write_sequence(page: Page, plan: JointPlan) -> None:
    if plan.steps:
        rows = [
            [
                str(number),
                subject_of(step),
                step.from_,
                step.to,
                step.verdict,
                str(step.open) if step.feed else "",
            ]
            for number, step in enumerate(plan.steps, start=1)
        ]
        page.table(["Step", "Upgrade", "From", "To", "Verdict", "Open"], rows)
        page.line(NO_WAY_BACK)
    _write_list(page, "Not supported as it runs now", plan.broken)
    if plan.conflict:
        _write_list(page, "No order exists", plan.conflict.demands)


def _write_list(page: Page, title: str, lines: Sequence[str]) -> None:
    if lines:
        page.heading(title, 2)
    for line in lines:
        page.bullet(line)


def _write_reason(page: Page, step: OrderStep) -> None:
    page.text(step.why or "")
    for each in step.objects or []:
        page.bullet(name_of(each))
    if (more := (step.count or 0) - len(step.objects or [])) > 0:
        page.bullet(f"and {more} more")


def _write_acknowledgements(page: Page, plan: JointPlan, how: str, *, folded: bool = False) -> None:
    by_feed: dict[str, list[str]] = defaultdict(list)
    for heading, step in _headed(plan):
        label = heading if len(steps_of(plan)) > 1 else ""
        by_feed[step.feed or ""] += acknowledgement_lines(label, step.findings, step.unchecked)
    by_feed["not checked: each goes to the feed that it names"] = acknowledgement_lines(
        "", [], plan.unchecked
    )
    blocks = ["\n".join([f"# {feed}", "acknowledged:", *lines]) for feed, lines in by_feed.items() if lines]
    if blocks:
        with page.section("To acknowledge what remains", 2, folded=folded):
            page.line(how)
            page.code("\n---\n".join(blocks), "yaml")
