"""Groups differences into findings, so that one decision by the provider is one thing to acknowledge."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.finding import Basis, Finding, Findings, Migration, Step, Timing
from releasefeed.api.ids import digest, finding_id
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.api.text import printable
from releasefeed.manifests.paths import write_path
from releasefeed.schemas.difference import Difference, KindVersion
from releasefeed.schemas.structure import MAP_TYPE
from releasefeed.schemas.wording import Group, constraint_of, description_of, title_of

# With more findings than this of one kind of change, nobody reads them one by one.
_MOST_FINDINGS = 25
_MOST_RESOURCES = 5000
_STORAGE_STEPS = (
    "Write every object of these kinds once, unless the provider's controller does so itself.",
    "Then remove the old version from status.storedVersions of each CRD.",
)


def findings_of(differences: Iterable[tuple[KindVersion, Difference]]) -> Findings:
    topics: dict[Hashable, dict[Hashable, Group]] = defaultdict(lambda: defaultdict(list))
    for place, difference in differences:
        topics[difference.change, difference.variant][_topic(place, difference)].append((place, difference))
    found = []
    for groups in topics.values():
        if len(groups) > _MOST_FINDINGS:
            found.append(_finding([each for group in groups.values() for each in group], mixed=True))
        else:
            found += [_finding(group, mixed=False) for group in groups.values()]
    findings = Findings()
    for finding in sorted(
        found, key=lambda each: (bool(each.informational), each.change, each.title, each.id)
    ):
        if finding.change is ManifestChange.STORAGE_MOVED:
            # Nothing breaks until the old version is removed, and that is a finding of its own.
            steps = [Step(text=text) for text in _STORAGE_STEPS]
            findings.migrations.append(
                Migration(**dict(finding), required=False, timing=Timing.AFTER, steps=steps)
            )
        elif finding.change is ManifestChange.VERSION_DEPRECATED:
            findings.deprecations.append(finding)
        else:
            findings.breaking_changes.append(finding)
    return findings


def _topic(place: KindVersion, difference: Difference) -> Hashable:
    """What differences of one kind of change must share to be one finding."""
    names = [step for step in difference.path if isinstance(step, str)]
    match difference.change:
        case ManifestChange.CRD_REMOVED | ManifestChange.CRD_HANDED_OVER | ManifestChange.SCOPE_CHANGED:
            return place
        case (
            ManifestChange.VERSION_REMOVED
            | ManifestChange.VERSION_UNSERVED
            | ManifestChange.VERSION_DEPRECATED
            | ManifestChange.STORAGE_MOVED
        ):
            return place.version, difference.constraint
        case ManifestChange.LIMIT_TIGHTENED:
            return difference.detail
        case ManifestChange.PATTERN_CHANGED | ManifestChange.RULE_ADDED:
            return difference.constraint
        case ManifestChange.LIST_TYPE_CHANGED if MAP_TYPE in difference.constraint:
            return MAP_TYPE
        case ManifestChange.FIELD_REMOVED | ManifestChange.FIELD_REQUIRED:
            return *names[-2:], isinstance(difference.path[-1], str)
        case _:
            return *names[-1:], difference.detail, difference.constraint


def _finding(group: Group, *, mixed: bool) -> Finding:
    rows = sorted(
        (*place, write_path(each.path), each.constraint, each.context, each.detail, index)
        for index, (place, each) in enumerate(group)
    )
    group = [group[row[-1]] for row in rows]
    first = group[0][1]
    handed_over = first.change is ManifestChange.CRD_HANDED_OVER
    # A CRD that leaves the manifest has one id, whether or not it is known who takes it over.
    change = ManifestChange.CRD_REMOVED if handed_over else first.change
    resources = [_resource(*row[:6]) for row in rows[:_MOST_RESOURCES]]
    return Finding(
        id=finding_id(digest([change, first.variant.value, [row[:5] for row in rows]])),
        title=title_of(group, mixed=mixed),
        description=description_of(group),
        basis=Basis.COMPONENTS if handed_over else Basis.SCHEMA,
        subjects=[_whoever_has(each) for each in resources if handed_over],
        resources=resources,
        change=first.change,
        constraint=constraint_of(group),
        informational=all(each.informational for _, each in group) or None,
        truncated=len(rows) > _MOST_RESOURCES or None,
    )


def _resource(group: str, version: str, kind: str, field: str, constraint: str, context: str) -> Resource:
    return Resource(
        group=printable(group),
        version=printable(version),
        kind=printable(kind),
        field=field,
        constraint=constraint or None,
        context=context or None,
    )


def _whoever_has(crd: Resource) -> Subject:
    return Subject(
        type=SubjectType.KIND, name=crd.kind, affects=Affects.EITHER, group=crd.group, kind=crd.kind
    )
