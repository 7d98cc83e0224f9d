"""Examines the objects in a cluster, and what its CRDs say of the versions that they are stored in."""

import re
from collections.abc import Iterable, Sequence

import orjson

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding
from releasefeed.api.installation import OPERATOR_GROUP, OPERATOR_KINDS
from releasefeed.api.model import Json
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.objects import CONFIG_MAPS, InstalledKind, ObjectList, Objects, UnreadableError
from releasefeed.impact.clusterclasses import (
    CLUSTER,
    CLUSTER_CLASS,
    CORE_GROUP,
    judge_cluster_classes,
    selected_kinds,
)
from releasefeed.impact.embedded import OWN_FIELDS, EmbeddedObjects
from releasefeed.impact.examination import CRD_KIND, WORKLOAD_GROUP, Examination, GroupKind
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.kinds import KindMatcher
from releasefeed.impact.mentions import GRAFANA_DASHBOARD, PROMETHEUS_RULE
from releasefeed.impact.patching import PatchJudge, by_kind
from releasefeed.impact.tally import Limits, Tally, leave_unproved
from releasefeed.impact.targets import judge_patches, patches_of

# A feed's status holds the answers to all its findings.
_LIMITS = Limits(objects=20, fields=10, moves=200)
# By which Grafana's sidecar finds the ConfigMaps that hold dashboards.
_DASHBOARD_LABEL = "grafana_dashboard"
# `kind` as a key of YAML or JSON that is inside a JSON string.
_TEXT_OF_AN_OBJECT = re.compile(rb"""kind(?:\\"|')? *:""")


class ClusterExaminer:
    """One look at a cluster. Its answers are kept, so that a plan can be redone without asking again."""

    def __init__(self, cluster: Cluster, namespace: str, *, all_namespaces: bool) -> None:
        self._objects, self._namespace, self._all_namespaces = Objects(cluster), namespace, all_namespaces
        self._answers: dict[str, tuple[Finding, Stock, Affected | None]] = {}

    def examine(self, findings: Sequence[Finding], stock: Stock) -> dict[str, Affected]:
        new = [each for each in findings if self._answers.get(each.id, ())[:2] != (each, stock)]
        examination = Examination(new, stock)
        if examination.tallies:
            _Survey(examination, self._objects, self._namespace, self._all_namespaces).run()
        found = examination.result(_LIMITS)
        self._answers |= {each.id: (each, stock, found.get(each.id)) for each in new}
        return {each.id: affected for each in findings if (affected := self._answers[each.id][2])}


class _Survey:
    def __init__(
        self, examination: Examination, objects: Objects, namespace: str, all_namespaces: bool
    ) -> None:
        self._examination, self._objects = examination, objects
        self._namespace, self._scope = namespace, None if all_namespaces else namespace
        # The findings that cannot be settled without a kind's objects.
        self._tallies: dict[InstalledKind, set[Tally]] = {}
        self._embedded = EmbeddedObjects(examination)
        self._judge = PatchJudge(examination, self._embedded)
        # What ClusterClasses' patches need. No other object is kept.
        self._kept_kinds = {CLUSTER_CLASS[1]}
        self._kept: list[ExaminedObject] = []

    def run(self) -> None:
        examination = self._examination
        if self._scope is not None:
            leave_unproved(examination.tallies, f"only namespace {self._namespace} was examined")
        if examination.about_objects:
            self._examine_objects()
        if examination.controllers.asked or examination.keys:
            self._examine_controllers()
        if examination.monitoring:
            self._examine_monitoring()

    def _examine_objects(self) -> None:
        examination = self._examination
        lists: list[ObjectList] = []
        for kind in self._kinds():
            asked = examination.kinds.get((kind.group, kind.kind))
            if asked:
                self._examine_definition(asked, kind)
            if kind.served and (tallies := self._depending_on(kind, asked)):
                self._tallies[kind] = tallies
                lists += (
                    ObjectList(kind, version, self._scope) for version in _versions_to_list(asked, kind)
                )
        if not any(map(_is_cluster_api, examination.stock.groups)):
            # Other controllers also read keys from Ingresses, Pods and the like, which are not listed.
            anywhere = [each.question.tally for each in examination.keys if not each.subject.kind]
            leave_unproved(anywhere, "objects of kinds that are not the provider's may have it too")
        # The classes come first, since they say which objects to keep.
        classes = [each for each in lists if (each.kind.group, each.kind.kind) == CLUSTER_CLASS]
        occupied = self._examine(classes) | self._examine([each for each in lists if each not in classes])
        judge_cluster_classes(self._judge, by_kind(self._kept))
        for kind in occupied:
            asked = examination.kinds.get((kind.group, kind.kind))
            for tally, version in asked.unserved(kind.versions, kind.served) if asked else ():
                reason = f"the cluster does not serve {version} yet"
                tally.leave_unproved(f"{reason}; look again after the hop before")

    def _kinds(self) -> list[InstalledKind]:
        """The provider's, and those of Cluster API and its other providers, which may embed or patch them."""
        examination, objects = self._examination, self._objects
        groups = {*examination.stock.groups, *(group for group, _ in examination.kinds)}
        try:
            found = objects.installed(sorted({*groups, *filter(_is_cluster_api, objects.crd_groups())}))
        except UnreadableError as error:
            _failed(examination.about_objects, error)
            # Someone whose rights end at a namespace can still be told which of their objects are hit.
            return self._discovered(examination.kinds if error.forbidden else (), examination.about_objects)
        own = {(each.group, each.kind) for each in found if each.group in groups}
        if examination.stock.kinds:
            own &= set(examination.stock.kinds)
        if not own:
            reason = "this cluster has no CRD of the provider's API groups; is it the right cluster?"
            leave_unproved(examination.about_objects, reason)
        return found

    def _depending_on(self, kind: InstalledKind, asked: KindMatcher | None) -> set[Tally]:
        examination = self._examination
        if kind.free_form or kind.holds_text or (kind.group, kind.kind) == CLUSTER_CLASS:
            return examination.about_objects
        tallies = {each.question.tally for each in examination.keys}
        tallies.update(each.question.tally for each in examination.versions if each.group == kind.group)
        return tallies | asked.tallies if asked else tallies

    def _examine_definition(self, asked: KindMatcher, kind: InstalledKind) -> None:
        """What stands in the way even if the kind has no objects."""
        crd = ObjectRef("", 0, CRD_KIND, "", kind.name, "")
        self._examination.judge_stored_versions((kind.group, kind.kind), kind.stored, crd)
        moving = [each for each in asked.tallies if each.finding.change is ManifestChange.SCOPE_CHANGED]
        leave_unproved(moving, f"the CRD {kind.name} must be deleted before its scope can change")
        if not kind.served:
            leave_unproved(asked.tallies, f"the cluster serves no version of {kind.kind}")

    def _examine_controllers(self) -> None:
        """A label or an annotation may be on a controller's workload too."""
        examination, controllers = self._examination, self._examination.controllers
        tallies = {question.tally for asked in controllers.asked.values() for question, _ in asked}
        tallies.update(each.question.tally for each in examination.keys)
        workloads = sorted({(WORKLOAD_GROUP, each.kind) for each in examination.stock.containers})
        providers = [(OPERATOR_GROUP, kind) for kind in OPERATOR_KINDS.values() if controllers.asked]
        kinds = self._discovered([*workloads, *providers], tallies)
        self._tallies |= dict.fromkeys(kinds, tallies)
        self._examine([ObjectList(kind, kind.storage, self._scope) for kind in kinds])
        for question, stock in controllers.unseen():
            question.tally.leave_unproved(f"the installed {stock.kind} {stock.workload} was not seen")

    def _examine_monitoring(self) -> None:
        """Nothing is ruled out here, so what cannot be read is no loss."""
        kinds = self._discovered([PROMETHEUS_RULE, GRAFANA_DASHBOARD], set())
        lists = [ObjectList(kind, kind.storage, self._scope) for kind in kinds]
        self._examine([*lists, ObjectList(CONFIG_MAPS, "v1", self._scope, _DASHBOARD_LABEL)])

    def _discovered(self, kinds: Iterable[GroupKind], tallies: set[Tally]) -> list[InstalledKind]:
        found = []
        for of in kinds:
            try:
                found.append(self._objects.discovered(*of))
            except UnreadableError as error:
                _failed(tallies, error)
        return list(filter(None, found))

    def _examine(self, lists: list[ObjectList]) -> set[InstalledKind]:
        """Gives the kinds that have objects."""
        occupied, nearby = set(), []
        for listed, page in self._objects.pages(
            each for each in lists if each.kind.namespaced or not self._scope
        ):
            if isinstance(page, UnreadableError):
                _failed(self._tallies.get(listed.kind, ()), page)
                # Narrower rights may still name the objects close by.
                if page.forbidden and listed.namespace is None and listed.kind.namespaced and self._namespace:
                    nearby.append(listed._replace(namespace=self._namespace))
            elif page:
                occupied.add(listed.kind)
                self._examine_page(listed, page)
        return occupied | self._examine(nearby) if nearby else occupied

    def _examine_page(self, listed: ObjectList, page: list[Json]) -> None:
        examination, kind = self._examination, listed.kind
        # With no conversion, one list answers for every version.
        changed = [] if kind.converts else _changed(examination.kinds.get((kind.group, kind.kind)), kind)
        for value in page:
            metadata = value["metadata"]
            ref = ObjectRef("", 0, kind.kind, metadata.get("namespace", ""), metadata["name"], kind.group)
            for version in changed or [listed.version]:
                examined = ExaminedObject(value, kind.group, version, kind.kind, ref, True, None)
                examination.judge(examined)
                if kind.kind in self._kept_kinds:
                    self._kept.append(examined)
            if (kind.group, kind.kind) == CLUSTER_CLASS:
                self._kept_kinds |= {CLUSTER[1], *selected_kinds(examined)}
            if _may_hold_others(kind, value):
                contents = self._embedded.contents_of(examined)
                examination.record(ref, contents.answers)
                for entry in contents.patches:
                    judge_patches(self._judge, ref, patches_of(entry), {})


def _may_hold_others(kind: InstalledKind, value: Json) -> bool:
    """Far quicker to tell from its JSON than by walking it."""
    if kind.free_form:
        text = orjson.dumps([item for key, item in value.items() if key not in OWN_FIELDS])
        return b"kind" in text or b"patch" in text
    return _TEXT_OF_AN_OBJECT.search(orjson.dumps(value.get("spec"))) is not None


def _is_cluster_api(group: str) -> bool:
    return f".{group}".endswith(f".{CORE_GROUP}")


def _failed(tallies: Iterable[Tally], error: UnreadableError) -> None:
    leave_unproved(tallies, str(error), forbidden=error.forbidden)


def _changed(asked: KindMatcher | None, kind: InstalledKind) -> list[str]:
    return [version for version in kind.served if asked and version in asked.changed_versions]


def _versions_to_list(asked: KindMatcher | None, kind: InstalledKind) -> list[str]:
    """That is one, unless a webhook converts between two versions that both changed."""
    usual = kind.storage if kind.storage in kind.served else kind.served[0]
    return (kind.converts and _changed(asked, kind)) or [usual]
