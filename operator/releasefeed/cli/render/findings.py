"""One finding, for reading."""

import re
from collections.abc import Sequence

from releasefeed.api.affected import Affected, AffectedObject
from releasefeed.api.finding import Audience, Finding, Findings, Migration, Step
from releasefeed.api.planned import FullFinding
from releasefeed.api.text import counted, shorten
from releasefeed.cli.render.pages import Page, one_line
from releasefeed.notes.classify import sentences

_AUDIENCES = {Audience.DEVELOPERS: "for developers", Audience.COMMAND_LINE: "for the command-line tool"}
_LISTED_RESOURCES = 8
_LISTED_FIELDS = 3
_LONGEST_ENDING = 160
_CODE = re.compile(r"`([^`\n]{2,200})`")
_FLAG = r"--[a-z][\w-]*"
_WORD = re.compile(r"[^\W_]+")
_REFERENCES = re.compile(r"(?:by )?@[\w-]+(?: in)?|[\w./-]{0,100}#\d+|https?://\S+")


def write_sections(page: Page, findings: Findings, security: Sequence[Finding] = ()) -> None:
    sections: dict[str, Sequence[Finding]] = {
        "Breaking changes": findings.breaking_changes,
        "Migrations": findings.migrations,
        "Deprecations": findings.deprecations,
        "Security": security,
    }
    for title, listed in sections.items():
        if listed:
            page.heading(f"{title} ({len(listed)})", 2)
        for finding in listed:
            with page.item(title_of(finding), strong=True):
                page.line(", ".join(filter(None, _labels(finding))))
                page.text(evidence_of(finding))
                _write_resources(page, finding)
                write_steps(page, finding.steps if isinstance(finding, Migration) else [])
                if finding.url:
                    page.link(finding.url)
            page.gap()


def title_of(finding: Finding) -> str:
    """With flags, and what the description sets as code, as code."""
    names = sorted(set(_CODE.findall(finding.description[:1000])), key=len, reverse=True)
    code = "|".join([*map(re.escape, names), _FLAG])
    return re.sub(rf"(?<![\w`.-])(?:{code})(?![\w`-])", r"`\g<0>`", _whole_title(finding))


def evidence_of(finding: Finding) -> str:
    """What a finding says beyond its title and its steps."""
    steps = finding.steps if isinstance(finding, Migration) else []
    in_steps = one_line(" ".join(f"{step.text} {step.command}" for step in steps))
    lines = [
        line
        for line in _without_title(finding.description, _whole_title(finding)).splitlines()
        if not (
            steps
            and (line.lstrip().startswith("```") or one_line(line).lstrip("0123456789.)-• ") in in_steps)
        )
    ]
    if finding.impact and finding.impact not in finding.description:
        lines.append(f"Impact: {finding.impact}")
    if _has_several_constraints(finding):
        lines += _constraints(finding)
    elif finding.constraint and finding.constraint not in finding.description:
        lines.append(f"Now: `{shorten(finding.constraint, 400)}`")
    if len(finding.renames) > 1 and finding.basis.from_notes:
        lines += [f"Renamed: `{rename.from_}` to `{rename.to}`" for rename in finding.renames]
    return "\n".join(lines).strip()


def write_steps(page: Page, steps: Sequence[Step]) -> None:
    for number, step in enumerate(steps, start=1):
        with page.item(step.text or "Run:", f"{number}."):
            if step.command:
                page.code(step.command, "sh")


def write_affected(page: Page, affected: Affected, most: int | None, *, with_fields: bool = True) -> None:
    listed = affected.objects[:most]
    for each in listed:
        page.record(_described(each, each.fields if with_fields else None))
    if affected.count > len(listed):
        page.bullet(f"and {counted(affected.count - len(listed), 'more object')}")
    if affected.managers:
        page.line(f"Still written by: {', '.join(affected.managers)}")
    if affected.unproved:
        page.line(f"{'More may be hit' if listed else 'Not ruled out'}: {affected.unproved}")


def name_of(hit: AffectedObject) -> str:
    return f"{hit.kind} {'/'.join(filter(None, (hit.namespace, hit.name)))}"


def _described(hit: AffectedObject, paths: list[str] | None) -> str:
    fields = [f"`{path}`" for path in paths or []]
    if len(fields) > _LISTED_FIELDS:
        fields[_LISTED_FIELDS:] = [f"and {len(fields) - _LISTED_FIELDS} more"]
    place = f" ({hit.file}:{hit.line})" if hit.line else ""
    return name_of(hit) + place + (f": {', '.join(fields)}" if fields else "")


def _labels(finding: Finding) -> list[str]:
    labels = [finding.id, finding.basis, finding.change, _AUDIENCES.get(finding.audience, "")]
    if isinstance(finding, Migration):
        labels += ["required" if finding.required else "optional", f"{finding.timing.lower()} the upgrade"]
    return [*labels, finding.component]


def _whole_title(finding: Finding) -> str:
    """A title that was cut for storage, with the rest of its sentence."""
    start, plain = finding.title.removesuffix("…"), finding.description.replace("`", "")
    if start == finding.title or start not in plain:
        return finding.title
    rest = sentences.first(plain.partition(start)[2]).partition(" (#")[0].removesuffix(".")
    return start + rest if len(rest) <= _LONGEST_ENDING else finding.title


def _without_title(description: str, title: str) -> str:
    """Drops the line or the sentence that the title was taken from, unless the title is only a part of it."""
    first, newline, rest = description.partition("\n")
    label = first.partition(": ")[0] if ": " in first[:40] else ""
    told = _words(f"{title} {label}")
    if _words(first) <= told:
        return rest
    return " ".join(each for each in sentences.whole(first) if not _words(each) <= told) + newline + rest


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_REFERENCES.sub("", text).lower()))


def _has_several_constraints(finding: Finding) -> bool:
    return len({each.constraint for each in finding.resources}) > 1


def _constraints(finding: Finding) -> list[str]:
    """Each beside its field. Where objects are hit, only those of their fields."""
    objects = finding.affected.objects if isinstance(finding, FullFinding) and finding.affected else []
    hit = {(each.kind, path) for each in objects for path in each.fields or []}
    resources = [each for each in finding.resources if (each.kind, each.field) in hit] or finding.resources
    lines = list(
        dict.fromkeys(
            f"- {each.kind} `{shorten(each.field, 300)}`: `{shorten(each.constraint or 'none', 200)}`"
            for each in resources
        )
    )
    return ["Now:", *_first_of(lines, "- ")]


def _first_of(lines: list[str], mark: str = "") -> list[str]:
    more = len(lines) - _LISTED_RESOURCES
    return lines[:_LISTED_RESOURCES] + (
        [f"{mark}and {more} more; -o json lists them all"] if more > 0 else []
    )


def _write_resources(page: Page, finding: Finding) -> None:
    if finding.basis.from_notes or _has_several_constraints(finding):
        return
    names = [" ".join(filter(None, (each.kind, each.version, each.field))) for each in finding.resources]
    if all(name in finding.description for name in names):
        return
    for line in _first_of([f"`{shorten(name, 300)}`" for name in names]):
        page.bullet(line)
