"""Findings, for reading. They arrive as JSON, so that `diff` need not load the models."""

from typing import Any

from releasefeed.api.text import counted, shorten
from releasefeed.cli.render.pages import Page, one_line

Json = dict[str, Any]

SECTIONS = {
    "breakingChanges": "Breaking changes",
    "migrations": "Migrations",
    "deprecations": "Deprecations",
    "security": "Security",
}
_LISTED_RESOURCES = 8
_LISTED_OBJECTS = 50


def write_sections(page: Page, holder: Json) -> None:
    for key, title in SECTIONS.items():
        if holder.get(key):
            page.heading(f"{title} ({len(holder[key])})", 2)
            for finding in holder[key]:
                write_finding(page, finding, _labels(finding, key == "migrations"))


def write_finding(page: Page, finding: Json, labels: list[str]) -> None:
    lead, rest = _around_steps(finding)
    with page.item(finding["title"], strong=True):
        page.text(", ".join(filter(None, [finding["id"], *labels, finding.get("component")])))
        if _bare(lead) != _bare(finding["title"]):
            page.text(lead)
        if finding.get("impact") and finding["impact"] not in lead:
            page.text(f"Impact: {finding['impact']}")
        for rename in finding.get("renames", []):
            page.text(f"Renamed: {rename['from']} to {rename['to']}")
        if finding["basis"] == "Schema":
            _write_schema_change(page, finding)
        if "affected" in finding:
            _write_affected(page, finding["affected"])
        for number, step in enumerate(finding.get("steps", []), start=1):
            with page.item(step["text"] or "Run:", f"{number}."):
                if step["command"]:
                    page.code(step["command"], "sh")
        page.text(rest)
        if finding.get("url"):
            page.link(finding["url"])
    page.gap()


def _labels(finding: Json, is_migration: bool) -> list[str]:
    labels = [finding["basis"], finding.get("change", "")]
    if finding["audience"] == "Developers":
        labels.append("for developers")
    if is_migration:
        labels += [
            "required" if finding["required"] else "optional",
            f"{finding['timing'].lower()} the upgrade",
        ]
    return labels


def _bare(text: str) -> str:
    return one_line(text).replace("`", "").rstrip(".:")


def _around_steps(finding: Json) -> tuple[str, str]:
    """The description before and after its steps, without the lines that the steps repeat."""
    steps = one_line(" ".join(f"{step['text']} {step['command']}" for step in finding.get("steps", [])))
    lines = finding["description"].splitlines()
    repeated = [
        bool(steps and line.strip()) and one_line(line).lstrip("0123456789.)-• ") in steps for line in lines
    ]
    first = repeated.index(True) if any(repeated) else len(lines)
    rest = [line for line, is_step in zip(lines[first:], repeated[first:], strict=True) if not is_step]
    return "\n".join(lines[:first]), "\n".join(rest)


def _write_schema_change(page: Page, finding: Json) -> None:
    if finding["constraint"] and finding["constraint"] not in finding["description"]:
        page.text(f"Now: {shorten(finding['constraint'], 400)}")
    resources = finding["resources"]
    if all(
        f"{each['kind']} {each['version']} {each['field']}".strip() in finding["description"]
        for each in resources
    ):
        return
    for resource in resources[:_LISTED_RESOURCES]:
        page.bullet(
            shorten(" ".join(filter(None, (resource[key] for key in ("kind", "version", "field")))), 300)
        )
    if len(resources) > _LISTED_RESOURCES:
        page.bullet(f"and {len(resources) - _LISTED_RESOURCES} more; -o json lists them all")


def _write_affected(page: Page, affected: Json) -> None:
    if affected["count"]:
        page.text(f"It hits {counted(affected['count'], 'object')}:")
    listed = affected["objects"][:_LISTED_OBJECTS]
    for each in listed:
        name = "/".join(filter(None, (each.get("namespace"), each["name"])))
        place = f" ({each['file']}:{each['line']})" if "line" in each else ""
        page.bullet(f"{each['kind']} {name}{place}")
    if affected["count"] > len(listed):
        page.bullet(f"and {affected['count'] - len(listed)} more")
    if "managers" in affected:
        page.text(f"Still written by: {', '.join(affected['managers'])}")
    if "unproved" in affected:
        page.text(f"More may be hit: {affected['unproved']}")
