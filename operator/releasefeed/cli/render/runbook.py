"""One feed's plan as an engineer would paste it into a change ticket: one screen first, then each hop."""

from collections.abc import Sequence

from releasefeed.api.plan import Plan, SecurityFix, Support, SupportState, Verdict
from releasefeed.api.text import counted
from releasefeed.cli.render.open_findings import (
    acknowledgement_lines,
    in_full,
    write_open,
    write_ruled_out,
    write_unchecked,
)
from releasefeed.cli.render.pages import Page
from releasefeed.cli.render.procedure import NO_WAY_BACK, first_alike, write_procedure

_COLOURS = {Verdict.ACTION_REQUIRED: "red", Verdict.UNKNOWN: "yellow"}
_NAMED_ADVISORIES = 4

HOW_TO_ACKNOWLEDGE = (
    "Once you have dealt with one, add its line and your reason to the feed's `spec.upgrade`:"
)


def write_runbook(page: Page, name: str, plan: Plan, *, verbose: bool) -> None:
    write_verdict(page, plan.verdict)
    hops = [hop for hop in plan.hops if hop.from_ != hop.version]
    findings = in_full(each for hop in plan.hops for each in hop.findings)
    if plan.installed:
        totals = f"{counted(len(hops), 'hop')}, {plan.open} open, {len(plan.unchecked)} unchecked"
        span = f"{plan.installed} to {plan.target}" if plan.target != plan.installed else plan.installed
        page.line(f"{name} {span}: {totals}.")
    page.text(why_to_upgrade(plan.security_fixes, plan.security_fix_count, plan.support))
    if hops:
        rows = [
            [str(number), hop.from_, hop.version, hop.verdict or "", str(hop.open)]
            for number, hop in enumerate(hops, start=1)
        ]
        page.table(["Hop", "From", "To", "Verdict", "Open"], rows)
    write_open(page, findings, 2, verbose=verbose)
    write_unchecked(page, plan.unchecked, 2)
    write_ruled_out(page, findings, 2, verbose=verbose)
    write_warnings(page, plan.warnings)
    for number, hop in enumerate(plan.hops, start=1):
        if hops:
            page.heading(f"Hop {number} of {len(hops)}: {hop.from_} to {hop.version}", 2)
        if hops and number == 1:
            page.line(NO_WAY_BACK)
        write_procedure(page, hop, verbose=verbose, prepared_as=first_alike(plan.hops, number - 1, "hop"))
    lines = [
        line
        for number, hop in enumerate(plan.hops, start=1)
        for line in acknowledgement_lines(f"hop {number}" if len(hops) > 1 else "", hop.findings)
    ]
    if lines := lines + acknowledgement_lines("not checked", [], plan.unchecked):
        page.heading("To acknowledge what remains", 2)
        page.line(HOW_TO_ACKNOWLEDGE)
        page.code("\n".join(["acknowledged:", *lines]), "yaml")


def write_verdict(page: Page, verdict: Verdict) -> None:
    page.heading(f"Verdict: {verdict}", 1, _COLOURS.get(verdict, "green"))


def write_warnings(page: Page, warnings: Sequence[str]) -> None:
    if warnings:
        page.heading("Warnings", 2)
    for warning in warnings:
        page.bullet(warning)


def why_to_upgrade(fixes: Sequence[SecurityFix], count: int, support: Support | None) -> str:
    reasons = (
        [support.message.rstrip(".") + "."] if support and support.state != SupportState.SUPPORTED else []
    )
    advisories = list(dict.fromkeys(name for fix in fixes for name in fix.advisories))
    if len(advisories) > _NAMED_ADVISORIES:
        advisories[_NAMED_ADVISORIES:] = ["and others"]
    if count:
        named = f", for {', '.join(advisories)}" if advisories else ""
        reasons.append(f"The plan brings {count} security {'fix' if count == 1 else 'fixes'}{named}.")
    return " ".join(reasons)
