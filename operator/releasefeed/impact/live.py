"""Examines the objects in a cluster, and what its CRDs say of the versions that they are stored in."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding
from releasefeed.api.installation import OPERATOR_GROUP, OPERATOR_KINDS
from releasefeed.api.model import Json
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.objects import InstalledKind, Objects, UnreadableError
from releasefeed.impact.clusterclasses import (
    CLUSTER,
    CLUSTER_CLASS,
    CORE_GROUP,
    judge_cluster_classes,
    selected_kinds,
)
from releasefeed.impact.embedded import EmbeddedObjects
from releasefeed.impact.examination import CRD_KIND, WORKLOAD_GROUP, Examination, GroupKind
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.kinds import KindMatcher
from releasefeed.impact.mentions import GRAFANA_DASHBOARD, PROMETHEUS_RULE
from releasefeed.impact.patching import PatchJudge, by_kind
from releasefeed.impact.tally import Limits, Tally, leave_unproved
from releasefeed.impact.targets import judge_patches, patches_of

# A feed's status holds the answers to all its findings.
_LIMITS = Limits(objects=20, fields=10, moves=200)


class ClusterExaminer:
    """One look at a cluster. Its answers are kept, so that a plan can be redone without asking again."""

    def __init__(self, cluster: Cluster, namespace: str, *, all_namespaces: bool) -> None:
        self._objects, self._namespace, self._all_namespaces = Objects(cluster), namespace, all_namespaces
        self._answers: dict[str, tuple[Finding, Collection[str], Affected]] = {}

    def examine(self, findings: Sequence[Finding], stock: Collection[str]) -> dict[str, Affected]:
        new = [each for each in findings if self._answers.get(each.id, ())[:2] != (each, stock)]
        examination = Examination(new, stock if isinstance(stock, Stock) else Stock(stock))
        if examination.tallies:
            _Survey(examination, self._objects, self._namespace, self._all_namespaces).run()
        found = examination.result(_LIMITS)
        self._answers |= {each.id: (each, stock, found[each.id]) for each in new if each.id in found}
        return {each.id: self._answers[each.id][2] for each in findings if each.id in self._answers}


class _Survey:
    def __init__(
        self, examination: Examination, objects: Objects, namespace: str, all_namespaces: bool
    ) -> None:
        self._examination, self._objects = examination, objects
        self._namespace, self._all_namespaces = namespace, all_namespaces
        self._embedded = EmbeddedObjects(examination)
        self._judge = PatchJudge(examination, self._embedded)
        # What ClusterClasses' patches need. No other object is kept.
        self._kept_kinds = {CLUSTER_CLASS[1]}
        self._kept: list[ExaminedObject] = []

    def run(self) -> None:
        examination = self._examination
        if not self._all_namespaces:
            leave_unproved(examination.tallies, f"only namespace {self._namespace} was examined")
        if examination.about_objects:
            self._examine_objects()
        if examination.controllers.asked:
            self._examine_controllers()
        if examination.monitoring:
            self._examine_monitoring()

    def _examine_objects(self) -> None:
        examination, about_objects = self._examination, self._examination.about_objects
        anywhere = {each.question.tally for each in examination.keys}
        # The classes come first, since they say which objects to keep.
        for kind in sorted(self._kinds(), key=lambda each: (each.group, each.kind) != CLUSTER_CLASS):
            of = kind.group, kind.kind
            asked = examination.kinds.get(of)
            tallies = anywhere | {
                each.question.tally for each in examination.versions if each.group == kind.group
            }
            tallies |= (
                about_objects if kind.embeds or of == CLUSTER_CLASS else asked.tallies if asked else set()
            )
            if asked:
                self._examine_definition(asked, kind)
            if not kind.served:
                leave_unproved(
                    asked.tallies if asked else (), f"the cluster serves no version of {kind.kind}"
                )
            elif tallies and (kind.namespaced or self._all_namespaces):
                self._examine_kind(kind, asked, tallies)
        judge_cluster_classes(self._judge, by_kind(self._kept))

    def _kinds(self) -> list[InstalledKind]:
        """The provider's, and those of Cluster API and its other providers, which may embed or patch them."""
        examination, objects = self._examination, self._objects
        groups = {*examination.stock.groups, *(group for group, _ in examination.kinds)}
        try:
            installed = objects.crd_groups()
            found = objects.installed(
                [each for each in installed if each in groups or f".{each}".endswith(f".{CORE_GROUP}")]
            )
        except UnreadableError as error:
            _failed(examination.about_objects, error)
            found = []
            # Someone whose rights end at a namespace can still be told which of their objects are hit.
            with suppress(UnreadableError):
                found += filter(
                    None, (objects.discovered(*of) for of in examination.kinds if error.forbidden)
                )
            return found
        own = {*examination.kinds, *examination.stock.kinds} if examination.stock.kinds else None
        if not any(
            each.group in groups and (own is None or (each.group, each.kind) in own) for each in found
        ):
            reason = "this cluster has no CRD of the provider's API groups; is it the right cluster?"
            leave_unproved(examination.about_objects, reason)
        return found

    def _examine_definition(self, asked: KindMatcher, kind: InstalledKind) -> None:
        """What stands in the way even if the kind has no objects."""
        crd = ObjectRef("", 0, CRD_KIND, "", kind.name, "")
        self._examination.judge_stored_versions((kind.group, kind.kind), kind.stored, crd)
        moving = [each for each in asked.tallies if each.finding.change is ManifestChange.SCOPE_CHANGED]
        leave_unproved(moving, f"the CRD {kind.name} must be deleted before its scope can change")

    def _examine_kind(self, kind: InstalledKind, asked: KindMatcher | None, tallies: set[Tally]) -> None:
        occupied = False
        for listed, versions in _listings(asked, kind).items():
            for value in self._listed(kind, listed, tallies):
                occupied = True
                for version in versions:
                    examined = _examined(value, kind, version)
                    self._examination.judge(examined)
                    self._keep(examined)
                if kind.embeds:
                    contents = self._embedded.contents_of(examined)
                    self._examination.record(examined.ref, contents.answers)
                    for entry in contents.patches:
                        judge_patches(self._judge, examined.ref, patches_of(entry), {})
        if asked and occupied:
            unknown = [
                (each.question.tally, each.version)
                for each in asked.versions
                if each.version not in kind.versions
            ]
            for tally, version in [*unknown, *asked.unserved(set(kind.served))]:
                reason = f"the cluster does not serve {version} of {kind.kind} yet"
                tally.leave_unproved(f"{reason}; look again after the hop before")

    def _keep(self, examined: ExaminedObject) -> None:
        if (examined.group, examined.kind) == CLUSTER_CLASS:
            self._kept_kinds |= {CLUSTER[1], *selected_kinds(examined)}
        if examined.kind in self._kept_kinds:
            self._kept.append(examined)

    def _examine_controllers(self) -> None:
        controllers = self._examination.controllers
        tallies = {question.tally for asked in controllers.asked.values() for question, _ in asked}
        workloads = [(WORKLOAD_GROUP, kind) for kind in sorted(controllers.kinds)]
        providers = [(OPERATOR_GROUP, kind) for kind in OPERATOR_KINDS.values()]
        self._examine_discovered([*workloads, *providers], tallies)
        for question, stock in controllers.unseen():
            question.tally.leave_unproved(f"the {stock.kind} {stock.workload} was not seen")

    def _examine_monitoring(self) -> None:
        """Nothing is ruled out here, so what cannot be read is no loss."""
        self._examine_discovered([PROMETHEUS_RULE, GRAFANA_DASHBOARD], set())
        with suppress(UnreadableError):
            for value in self._objects.dashboards(None if self._all_namespaces else self._namespace):
                ref = _ref(value, "", "ConfigMap")
                self._examination.judge(ExaminedObject(value, "", "v1", "ConfigMap", ref, True, None))

    def _examine_discovered(self, kinds: Iterable[GroupKind], tallies: set[Tally]) -> None:
        try:
            for kind in filter(None, (self._objects.discovered(*of) for of in kinds)):
                for value in self._listed(kind, kind.storage, tallies):
                    self._examination.judge(_examined(value, kind, kind.storage))
        except UnreadableError as error:
            _failed(tallies, error)

    def _listed(self, kind: InstalledKind, version: str, tallies: set[Tally]) -> Iterator[Json]:
        try:
            yield from self._objects.of(kind, version, None if self._all_namespaces else self._namespace)
        except UnreadableError as error:
            _failed(tallies, error)
            if error.forbidden and self._all_namespaces and kind.namespaced:
                # Narrower rights may still name the objects close by.
                with suppress(UnreadableError):
                    yield from self._objects.of(kind, version, self._namespace)


def _failed(tallies: Iterable[Tally], error: UnreadableError) -> None:
    leave_unproved(tallies, str(error), forbidden=error.forbidden)


def _ref(value: Json, group: str, kind: str) -> ObjectRef:
    return ObjectRef("", 0, kind, value["metadata"].get("namespace", ""), value["metadata"]["name"], group)


def _examined(value: Json, kind: InstalledKind, version: str) -> ExaminedObject:
    return ExaminedObject(
        value, kind.group, version, kind.kind, _ref(value, kind.group, kind.kind), True, None
    )


def _listings(asked: KindMatcher | None, kind: InstalledKind) -> dict[str, list[str]]:
    """The versions to list, each with the versions whose findings its objects answer.

    That is one list, unless a webhook converts between two versions that both changed.
    """
    changed = [version for version in kind.served if asked and version in asked.changed_versions]
    usual = kind.storage if kind.storage in kind.served else kind.served[0]
    if changed and kind.converts:
        return {version: [version] for version in changed}
    return {usual: changed or [usual]}
