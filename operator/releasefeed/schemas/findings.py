"""Groups differences into findings, so that one decision by the provider is one thing to acknowledge."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

from releasefeed.api.ids import digest, finding_id
from releasefeed.api.text import printable
from releasefeed.manifests.paths import write_path
from releasefeed.schemas.difference import Difference, Place
from releasefeed.schemas.structure import MAP_TYPE
from releasefeed.schemas.wording import Group, constraint_of, description_of, title_of

# With more findings than this of one kind of change, nobody reads them one by one.
_MOST_FINDINGS = 25
_MOST_RESOURCES = 5000

Json = dict[str, Any]


def findings_of(differences: Iterable[tuple[Place, Difference]]) -> dict[str, list[Json]]:
    topics: dict[tuple[str, bool], dict[Hashable, Group]] = defaultdict(lambda: defaultdict(list))
    for place, difference in differences:
        groups = topics[difference.change, difference.informational]
        groups[_topic(place, difference)].append((place, difference))
    findings = []
    for groups in topics.values():
        if len(groups) > _MOST_FINDINGS:
            findings.append(_finding([each for group in groups.values() for each in group], mixed=True))
        else:
            findings += [_finding(group, mixed=False) for group in groups.values()]
    findings.sort(key=lambda each: ("informational" in each, each["change"], each["title"], each["id"]))
    lists: dict[str, list[Json]] = {"breakingChanges": [], "migrations": [], "deprecations": []}
    for finding in findings:
        if finding["change"] == "StorageMoved":
            # Nothing breaks until the old version is removed, and that is a finding of its own.
            lists["migrations"].append(finding | _storage_migration())
        else:
            lists["deprecations" if finding["change"] == "VersionDeprecated" else "breakingChanges"].append(
                finding
            )
    return lists


def _topic(place: Place, difference: Difference) -> Hashable:
    """What differences of one kind of change must share to be one finding."""
    names = [step for step in difference.path if isinstance(step, str)]
    match difference.change:
        case "CRDRemoved" | "ScopeChanged":
            return place
        case "VersionRemoved" | "VersionUnserved" | "VersionDeprecated" | "StorageMoved":
            return place.version, difference.constraint
        case "LimitTightened":
            return difference.detail
        case "PatternChanged" | "RuleAdded":
            return difference.constraint
        case "ListTypeChanged" if MAP_TYPE in difference.constraint:
            return MAP_TYPE
        case "FieldRemoved" | "FieldRequired":
            return *names[-2:], isinstance(difference.path[-1], str)
        case _:
            return *names[-1:], difference.detail, difference.constraint


def _finding(group: Group, *, mixed: bool) -> Json:
    rows = sorted(
        (*place, write_path(each.path), each.constraint, each.context, each.detail, index)
        for index, (place, each) in enumerate(group)
    )
    group = [group[row[-1]] for row in rows]
    first = group[0][1]
    identity = digest([first.change, first.informational, [row[:5] for row in rows]])
    finding = {
        "id": finding_id(identity),
        "title": title_of(group, mixed=mixed),
        "description": description_of(group),
        "basis": "Schema",
        "audience": "Operators",
        "component": "",
        "impact": "",
        "url": "",
        "resources": [_resource(*row[:6]) for row in rows[:_MOST_RESOURCES]],
        "renames": [],
        "change": first.change,
        "constraint": constraint_of(group),
    }
    flags = {"informational": first.informational, "truncated": len(rows) > _MOST_RESOURCES}
    return finding | {flag: True for flag, value in flags.items() if value}


def _resource(group: str, version: str, kind: str, field: str, constraint: str, context: str) -> Json:
    resource = {
        "group": printable(group),
        "version": printable(version),
        "kind": printable(kind),
        "field": field,
    }
    return resource | {key: text for key, text in (("constraint", constraint), ("context", context)) if text}


def _storage_migration() -> Json:
    steps = (
        "Write every object of these kinds once, unless the provider's controller does so itself.",
        "Then remove the old version from status.storedVersions of each CRD.",
    )
    return {
        "required": False,
        "timing": "After",
        "addresses": [],
        "steps": [{"text": text, "command": ""} for text in steps],
    }
