"""What manifests cannot show: the objects that controllers create, and every status."""

import re
from collections import defaultdict
from collections.abc import Collection

from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.impact.examination import Examination, GroupKind
from releasefeed.impact.tally import Tally

# By Cluster API's contracts, and by how other controllers name what they make from a user's object.
_CREATED = re.compile(r".*(?:Machine|MachineSet|SetBinding|Remediation|IPAddress|Claim|Request|Revision)")
# People write these themselves, unless their clusters have a ClusterClass.
_CREATED_BY_TOPOLOGY = re.compile(r".*(?:Cluster|ControlPlane|MachinePool)")
_TOPOLOGY_KINDS = ("MachineDeployment", "MachinePool", "MachineHealthCheck")


def leave_created_unproved(examination: Examination, seen: Collection[GroupKind], *, topology: bool) -> None:
    """A finding stays settled if it also asks the same of a kind that people write, such as a template."""
    own = set(examination.stock.kinds)

    def is_created(group: str, kind: str) -> bool:
        has_template = (group, f"{kind}Template") in own
        if topology and (has_template or kind in _TOPOLOGY_KINDS):
            return True
        return bool(_CREATED.fullmatch(kind)) or (has_template and not _CREATED_BY_TOPOLOGY.fullmatch(kind))

    hidden = {of[1] for of in examination.kinds if of not in seen and is_created(*of)}
    for tally in examination.about_objects:
        for places in _places_asked(tally).values():
            if all(path.startswith("status") for _, path in places):
                tally.leave_unproved("manifests do not show a status; examine the cluster")
            elif all(kind in hidden for kind, _ in places):
                kind = min(kind for kind, _ in places)
                tally.leave_unproved(
                    f"controllers create each {kind}, so no manifest shows it; examine the cluster"
                )


def _places_asked(tally: Tally) -> dict[str, list[tuple[str, str]]]:
    """Kinds and paths, by the thing that they are the places of."""
    finding, places = tally.finding, defaultdict(list)
    if finding.basis.from_notes:
        for subject in finding.subjects:
            if name := _thing(subject):
                is_field = subject.type is SubjectType.FIELD
                places[name].append((subject.kind or subject.name, subject.name if is_field else ""))
    elif finding.resources:
        places[finding.id] = [(each.kind, each.field) for each in finding.resources]
    return places


def _thing(subject: Subject) -> str | None:
    if subject.type is SubjectType.KIND:
        return subject.name.removesuffix("Template")
    return subject.name.rpartition(".")[2] if subject.kind else None
