"""What a check on components takes, and what it gives."""

from typing import NamedTuple

from releasefeed.api.changes import ManifestChange
from releasefeed.api.subjects import Affects, Subject, SubjectType
from releasefeed.components.arguments import Setting
from releasefeed.components.model import Components
from releasefeed.components.workloads import (
    Container,
    Workload,
    paired_containers,
    paired_workloads,
)


class ComponentDifference(NamedTuple):
    change: ManifestChange
    subject: Subject
    # For people: what of the subject changed, where its name and values do not tell.
    detail: str = ""
    informational: bool = False
    # For the id: the same, without words.
    evidence: str = ""


class Sides:
    """Two releases' components, with each old workload and container beside its successor."""

    def __init__(self, old: Components, new: Components) -> None:
        self.old, self.new = old, new
        self.workloads = paired_workloads(old.workloads, new.workloads)
        self.kept_workloads = [(before, after) for before, after in self.workloads if after]
        self.containers = [pair for each in self.kept_workloads for pair in paired_containers(*each)]
        self.kept_containers = [(before, after) for before, after in self.containers if after]


def subject_of(container: Container, setting: Setting, affects: Affects) -> Subject:
    return Subject(type=setting.type, name=setting.name, affects=affects, workload=container.stock.workload)


def whoever_runs(workload: Workload) -> Subject:
    return Subject(
        type=SubjectType.KIND,
        name=workload.kind,
        affects=Affects.EITHER,
        group="apps",
        workload=workload.name,
    )
