"""Groups the differences between components into findings, and words them. No wording is part of an id."""

from collections.abc import Hashable

from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Basis, Finding
from releasefeed.api.ids import digest, finding_id
from releasefeed.api.subjects import Subject
from releasefeed.components.checks import CHECKS
from releasefeed.components.difference import ComponentDifference, Sides
from releasefeed.components.model import Components
from releasefeed.components.wording import as_line, listed

# For each change: its title, and what it means.
_TEXTS = {
    ManifestChange.FLAG_REMOVED: (
        "The manifest no longer passes {names} to {workloads}",
        "If you set the flag yourself, check that the new release still has it: a controller does not start "
        "with a flag that it does not know.",
    ),
    ManifestChange.GATE_REMOVED: (
        "The manifest no longer sets the feature gate {names} on {workloads}",
        "If you set the gate yourself, check that the new release still has it: a controller does not start "
        "with a gate that it does not know.",
    ),
    ManifestChange.FLAG_DEFAULT_CHANGED: (
        "The default of {names} goes from {was} to {now}",
        "It changes on {workloads}, unless you set the flag.",
    ),
    ManifestChange.GATE_DEFAULT_CHANGED: (
        "The default of the feature gate {names} goes from {was} to {now}",
        "It changes on {workloads}, unless you set the gate.",
    ),
    ManifestChange.ENVIRONMENT_REMOVED: (
        "The environment of {workloads} loses {names}",
        "Whatever relied on it must be configured another way.",
    ),
    ManifestChange.ENVIRONMENT_CHANGED: (
        "The environment variable {names} goes from {was} to {now}",
        "It changes on {workloads}, unless you set it.",
    ),
    ManifestChange.VARIABLE_REMOVED: (
        "The clusterctl variable {names} is {fate}",
        "A value that you give it is ignored from now on.",
    ),
    ManifestChange.VARIABLE_REQUIRED: (
        "The manifest now needs a value for {names}",
        "clusterctl and the Cluster API operator do not upgrade while a variable without a default is unset.",
    ),
    ManifestChange.VARIABLE_DEFAULT_CHANGED: (
        "The default of the clusterctl variable {names} goes from {was} to {now}",
        "Set the variable to keep the old value.",
    ),
    ManifestChange.WORKLOAD_REMOVED: (
        "{detail} is removed",
        "Whatever calls, monitors or patches it in {workloads} must follow.",
    ),
    ManifestChange.WORKLOAD_MOVED: (
        "The namespace changes for {workloads}",
        "Remove the old one, or both will run. Bring along the Secrets and whatever else you keep beside it.",
    ),
    ManifestChange.CONFIG_CHANGED: (
        "The shipped configuration of {workloads} changes",
        "If you keep a configuration of your own, compare it with the new one.",
    ),
    ManifestChange.CONFIG_REQUIRED: (
        "The pods of {workloads} need a Secret or ConfigMap that the manifest does not bring",
        "They do not start without it.",
    ),
    ManifestChange.PORT_CHANGED: (
        "Ports change on {workloads}",
        "Scrape configurations, network policies and firewall rules that name the old port must follow.",
    ),
    ManifestChange.SELECTOR_CHANGED: (
        "The selector changes on {workloads}",
        "A selector cannot be updated, so delete the workload before you apply the new one. clusterctl does "
        "that itself.",
    ),
}
_SHOWN_DETAILS = 10


def compare_components(old: Components, new: Components) -> list[Finding]:
    sides = Sides(old, new)
    groups: dict[Hashable, list[ComponentDifference]] = {}
    for difference in (each for check in CHECKS for each in check(sides)):
        groups.setdefault((difference.change, _topic(difference)), []).append(difference)
    return sorted(map(_finding, groups.values()), key=lambda each: (each.change, each.title, each.id))


def _topic(difference: ComponentDifference) -> Hashable:
    """What differences of one kind of change must share to be one finding."""
    subject = difference.subject
    match difference.change:
        case ManifestChange.PORT_CHANGED | ManifestChange.SELECTOR_CHANGED | ManifestChange.VARIABLE_REQUIRED:
            return None
        case ManifestChange.ENVIRONMENT_REMOVED | ManifestChange.CONFIG_CHANGED:
            return subject.workload
        case ManifestChange.WORKLOAD_REMOVED | ManifestChange.WORKLOAD_MOVED:
            return difference.detail
        case ManifestChange.GATE_DEFAULT_CHANGED:
            return subject.name, subject.to
        case _:
            return subject.name, subject.value, subject.to


def _finding(group: list[ComponentDifference]) -> Finding:
    change = group[0].change
    by_identity = {_identity(each.subject): each.subject for each in group}
    subjects = [by_identity[identity] for identity in sorted(by_identity)]
    details = sorted({each.detail for each in group if each.detail})
    first = max(subjects, key=lambda each: each.value is not None)
    words = {
        "names": listed(sorted({each.name for each in subjects}), "name"),
        "workloads": listed(sorted({each.workload or "a Service" for each in subjects}), "workload"),
        "was": _shown(first.value),
        "now": _shown(first.to),
        "fate": f"renamed to {first.to}" if first.to else "removed",
        "detail": group[0].detail,
    }
    title, meaning = (text.format(**words) for text in _TEXTS[change])
    if change is ManifestChange.GATE_DEFAULT_CHANGED and first.value is None:
        title = f"The new feature gate {first.name} is on by default"
    more = [each for each in details[:_SHOWN_DETAILS] if each not in title]
    if len(details) > _SHOWN_DETAILS:
        more.append(f"There are {len(details) - _SHOWN_DETAILS} more such changes.")
    return Finding(
        id=finding_id(digest([change, sorted(by_identity), sorted({each.evidence for each in group})])),
        title=as_line(title, 200),
        description=as_line(" ".join([*more, meaning]), 2000),
        basis=Basis.COMPONENTS,
        change=change,
        subjects=subjects,
        informational=all(each.informational for each in group) or None,
    )


def _identity(subject: Subject) -> tuple[str, ...]:
    return tuple(
        each or "" for each in (subject.type, subject.name, subject.workload, subject.value, subject.to)
    )


def _shown(value: str | None) -> str:
    return "unset" if value is None else as_line(value, 60) or '""'
