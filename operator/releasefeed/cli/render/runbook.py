"""A plan as an engineer would paste it into a change ticket."""

import shlex

from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Audience, Timing
from releasefeed.api.model import Json
from releasefeed.api.plan import UncheckedReason, Verdict
from releasefeed.api.planned import FindingType, State
from releasefeed.api.presets import preset_named
from releasefeed.api.text import counted, shorten
from releasefeed.api.versions import version_of
from releasefeed.cli.render.findings import write_finding
from releasefeed.cli.render.pages import Page, one_line

_COLOURS = {Verdict.ACTION_REQUIRED: "red", Verdict.UNKNOWN: "yellow"}
_WAIVABLE = (UncheckedReason.NOTES_MISSING, UncheckedReason.NOTES_TRUNCATED, UncheckedReason.GUIDE_UNREADABLE)
_SETTLED = {
    State.ACKNOWLEDGED: "Acknowledged",
    State.NOT_AFFECTED: "Not affected",
    State.ADVISORY: "Advisory",
}


def write_runbook(page: Page, name: str, spec: FeedSpec, plan: Json) -> None:
    page.heading(f"Verdict: {plan['verdict']}", 1, _COLOURS.get(plan["verdict"], "green"))
    hops = [hop for hop in plan["hops"] if hop["from"] != hop["version"]]
    if plan["installed"]:
        totals = f"{counted(len(hops), 'hop')}, {plan['open']} open, {len(plan['unchecked'])} unchecked"
        page.text(f"{name} {plan['installed']} to {plan['target']}: {totals}.")
    if plan["unchecked"]:
        page.heading("Not checked", 2)
        for each in plan["unchecked"]:
            page.bullet(f"{each['reason']}: {each['message']}")
    if plan["warnings"]:
        page.heading("Warnings", 2)
        for warning in plan["warnings"]:
            page.bullet(warning)
    for number, hop in enumerate(plan["hops"], start=1):
        if hops:
            page.heading(f"Hop {number} of {len(hops)}: {hop['from']} to {hop['version']}", 2)
        _write_hop(page, spec, hop)
    _write_acknowledgements(page, plan)


def _write_hop(page: Page, spec: FeedSpec, hop: Json) -> None:
    start = version_of(hop["from"])
    tasks = [finding for finding in hop["findings"] if _is_work(finding)]
    _write_work(
        page,
        f"Left from the upgrade to {start}",
        [each for each in tasks if version_of(each["release"]) <= start],
    )
    work = [each for each in tasks if version_of(each["release"]) > start]
    _write_work(page, "Before the upgrade", [each for each in work if not _comes_after(each)])
    if hop["from"] != hop["version"]:
        _write_upgrade(page, spec, hop)
    _write_work(page, "After the upgrade", [each for each in work if _comes_after(each)])
    for state, title in _SETTLED.items():
        if settled := [each for each in hop["findings"] if each["state"] == state and not _is_work(each)]:
            page.heading(title, 3)
            for each in settled:
                why = f"; {each['why']}" if "why" in each else ""
                page.bullet(f"{each['title']} ({each['id']}, {each['release']}{why})")


def _is_work(finding: Json) -> bool:
    """An acknowledged procedure has been read, but still has to be carried out."""
    is_task = finding["steps"] or finding["type"] in (FindingType.MIGRATION, FindingType.REQUIREMENT)
    concerns_us = finding["state"] != State.NOT_AFFECTED and finding["audience"] == Audience.OPERATORS
    return bool(finding["state"] == State.OPEN or (is_task and concerns_us))


def _comes_after(finding: Json) -> bool:
    return bool(finding["type"] == FindingType.MIGRATION and finding["timing"] == Timing.AFTER)


def _write_work(page: Page, title: str, findings: list[Json]) -> None:
    if findings:
        page.heading(title, 3)
    for finding in findings:
        state = f"{finding['state']} ({finding['why']})" if "why" in finding else finding["state"]
        write_finding(page, finding, [state, finding["release"], finding["basis"]])


def _write_upgrade(page: Page, spec: FeedSpec, hop: Json) -> None:
    page.heading("The upgrade", 3)
    command = _clusterctl_command(spec, hop["version"])
    page.text(
        f"Apply {hop['version']}, and wait until its controller is ready."
        + " With clusterctl:" * bool(command)
    )
    if command:
        page.code(command, "sh")
    for moved in hop["bundled"]:
        if moved["from"]:
            page.text(
                f"This also moves {moved['name']} from {moved['from']} to {moved['to']}. For its changes:"
            )
            words = ["--provider", moved["name"], "--from", moved["from"], "--to", moved["to"]]
            page.code(f"releasefeed plan {shlex.join(words)}", "sh")
        else:
            page.text(f"This also installs {moved['name']} {moved['to']}.")


def _clusterctl_command(spec: FeedSpec, version: str) -> str:
    record = spec.upgrade and spec.upgrade.installed and spec.upgrade.installed.from_
    if not spec.provider or (record and record.kind != "Provider"):
        return ""
    flags = [f"--{kind} {name}:{version}" for kind, name in preset_named(spec.provider).typed_components]
    return " \\\n  ".join(["clusterctl upgrade apply", *flags]) if flags else ""


def _write_acknowledgements(page: Page, plan: Json) -> None:
    findings = {
        each["id"]: each for hop in plan["hops"] for each in hop["findings"] if each["state"] == State.OPEN
    }
    releases = dict.fromkeys(each["release"] for each in plan["unchecked"] if each["reason"] in _WAIVABLE)
    lines = []
    for finding_id, finding in findings.items():
        lines += [f"  # {shorten(one_line(finding['title']), 70)}", f'  - {{id: {finding_id}, reason: ""}}']
    lines += [f'  - {{release: "{release}", reason: ""}}' for release in releases]
    if lines:
        page.heading("To acknowledge what remains", 2)
        page.text("Once you have dealt with one, add its line under spec.upgrade, with your reason:")
        page.code("\n".join(["acknowledged:", *lines]), "yaml")
