"""Examines manifests. It reads on past what is broken, so that the other objects are named."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.finding import Finding
from releasefeed.api.installation import OPERATOR_GROUP
from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.api.unvalidated import as_list, mapping
from releasefeed.impact.charts import MAY_DEPLOY, UnseenCharts
from releasefeed.impact.clusterclasses import CLUSTER, CLUSTER_CLASS, judge_cluster_classes, topology_of
from releasefeed.impact.created import leave_created_unproved
from releasefeed.impact.embedded import EmbeddedObjects
from releasefeed.impact.examination import CRD_KIND, Examination, GroupKind
from releasefeed.impact.examined import ExaminedObject, ObjectRef, examined_manifest
from releasefeed.impact.kustomize import KustomizeBuild, judge_kustomizations
from releasefeed.impact.patching import PatchJudge, by_kind
from releasefeed.impact.tally import Limits, leave_unproved
from releasefeed.impact.targets import TargetedPatch, judge_patches, patches_of
from releasefeed.manifests.files import KIND_STATEMENT, Unread, is_manifest_name, names_kind
from releasefeed.manifests.kustomizations import CHARTS, PROGRAMS, kustomizations_in
from releasefeed.manifests.reading import Manifest, ManifestDocument, Manifests

# ytt's templates are comments, so what is left of them is valid YAML.
_YTT = re.compile(r"#@(?<!\S#@)[ a-z]")
_API_VERSION = re.compile(r"\napiVersion: (?:([\w.-]+)/)?\w+\n")
_KIND = re.compile(r"\nkind: (\w+)\n")
_STORED_VERSIONS = re.compile(r"storedVersions:\s*[-\[]\s*[\"'\w]")


class ManifestExaminer:
    """With `repository`, the folder also holds much else, which counts only if it names the provider."""

    def __init__(self, manifests: Manifests, *, repository: bool = False) -> None:
        self._manifests, self._repository = manifests, repository

    def examine(self, findings: Sequence[Finding], stock: Stock) -> dict[str, Affected]:
        examination = Examination(findings, stock)
        if examination.tallies:
            _Scan(examination, self._manifests, self._repository).run()
        return examination.result(Limits())


class _Scan:
    def __init__(self, examination: Examination, manifests: Manifests, repository: bool) -> None:
        self._examination, self._manifests, self._repository = examination, manifests, repository
        self._embedded = EmbeddedObjects(examination)
        self._judge = PatchJudge(examination, self._embedded)
        # A document can matter only if it names one of these kinds, or holds one of these words.
        self._kinds = {*self._embedded.kinds, CLUSTER_CLASS[1]}
        self._kinds.update(kind for _, kind in examination.stock.kinds if examination.keys)
        self._words = {
            *(word for each in examination.controllers.asked for word in each.words),
            *([OPERATOR_GROUP] if examination.controllers.asked else []),
            *(f"{each.group}/" for each in examination.versions),
            *(word for each in examination.keys for word in each.words),
            *(each.word for each in examination.monitoring),
        }
        self._charts = UnseenCharts({*examination.kinds, *examination.stock.kinds}, manifests.path)
        self._seen: set[GroupKind] = set()
        self._objects: list[ExaminedObject] = []
        self._patches: list[tuple[ObjectRef, list[TargetedPatch]]] = []

    def run(self) -> None:
        manifests = self._manifests
        documents, left_out = manifests.documents(self._is_wanted, self._embedded.kinds)
        if self._repository:
            documents = [each for each in documents if not each.file.lower().endswith(NOTES_SUFFIXES)]
        for each in filter(self._matters, left_out):
            self._leave_unproved(each.message)
        builds = [KustomizeBuild(each, manifests) for each in kustomizations_in(manifests, documents)]
        if patch_files := {file for each in builds for file in each.patch_files}:
            documents = [each for each in documents if manifests.real_path(each.file) not in patch_files]
        settings = {each.kustomization.manifest for each in builds}
        for document in documents:
            self._examine_document(document, settings)
        self._require_objects_in_other_files(documents)

        everything = by_kind(self._objects)
        judge_cluster_classes(self._judge, everything)
        for holder, patches in self._patches:
            judge_patches(self._judge, holder, patches, everything)
        judge_kustomizations(self._judge, manifests, builds, self._objects)
        for build in builds:
            self._require_sources(build)
        self._require_the_provider(everything.get(CLUSTER[1], []), patch_files)

    def _is_wanted(self, text: str) -> bool:
        """False for a document that cannot matter."""
        if of := _plain_kind(text):
            if MAY_DEPLOY.match(f"{of[0]}/") or self._embedded.may_be_mistyped(of[1]):
                return True
            if of[1] == CRD_KIND:
                return _STORED_VERSIONS.search(text) is not None
            if of in self._examination.kinds or (of == CLUSTER and "topology" in text):
                return True
        elif not self._repository or "topology" in text or MAY_DEPLOY.search(text):
            return True
        # A patch need not name the kind that it is for.
        return "patch:" in text or self._names_provider(text)

    def _names_provider(self, text: str) -> bool:
        kinds = KIND_STATEMENT.findall(text)
        return not self._kinds.isdisjoint(kinds) or any(word in text for word in self._words)

    def _matters(self, left_out: Unread) -> bool:
        if not self._repository or left_out.file == self._manifests.path:
            return True
        if left_out.text:
            return not left_out.file.lower().endswith(NOTES_SUFFIXES) and self._names_provider(left_out.text)
        file = Path(left_out.file)
        return is_manifest_name(file.name) and os.path.isfile(file) and names_kind(file, self._kinds)  # noqa: PTH113

    def _examine_document(self, document: ManifestDocument, settings: set[Manifest]) -> None:
        examination, text = self._examination, document.chunk.text
        for value, line in [*document.scalars, *((each.value, each.line) for each in document.objects)]:
            if self._embedded.may_become_one(value) and (not self._repository or self._names_provider(text)):
                self._leave_unproved(f"{document.name} (line {line}) does not give its apiVersion and kind")
        may_hold_others = text.count("kind") > 1 or "patch" in text
        for manifest in document.objects:
            examined = examined_manifest(manifest)
            self._seen.add((examined.group, examined.kind))
            examination.judge(examined)
            if self._charts.deployed_by(examined):
                reason = "deploys what may hold the provider's objects; examine what it renders instead"
                leave_unproved(examination.about_objects, f"{examined.ref.described} {reason}")
            if manifest not in settings:
                self._objects.append(examined)
                if may_hold_others:
                    self._examine_inside(examined)
        is_ytt = "#@" in text and _YTT.search(text)
        if is_ytt and self._names_provider(text):
            self._leave_unproved(f"{document.name} is a ytt template; render it first")
        if document.repeated_key and self._names_provider(text):
            self._leave_unproved(document.repeated_key)

    def _examine_inside(self, examined: ExaminedObject) -> None:
        if examined.kind == CRD_KIND:
            spec, status = mapping(examined.value.get("spec")), mapping(examined.value.get("status"))
            of = str(spec.get("group")), str(mapping(spec.get("names")).get("kind"))
            self._examination.judge_stored_versions(of, as_list(status.get("storedVersions")), examined.ref)
        contents = self._embedded.contents_of(examined)
        self._examination.record(examined.ref, contents.answers)
        if patches := [patch for entry in contents.patches for patch in patches_of(entry)]:
            self._patches.append((examined.ref, patches))

    def _require_objects_in_other_files(self, documents: list[ManifestDocument]) -> None:
        """A file of another suffix was read because it names a kind, and so is a template if it has none."""
        others = set(map(str, self._manifests.listing.others))
        documents = [each for each in documents if each.file in others]
        holding = {
            each.file for document in documents for each in document.objects if each.kind in self._kinds
        }
        for file in {each.file for each in documents} - holding:
            self._leave_unproved(f"{file} names a kind that changed; render it, or move it out of the folder")

    def _require_sources(self, build: KustomizeBuild) -> None:
        outside = [written for written, path in build.sources.items() if path is None]
        charts = [mapping(each) for each in build.kustomization.under(*CHARTS)]
        has_charts = bool(charts)
        if self._repository:
            # A release's asset installs a project, and holds none of a user's objects.
            outside = [each for each in outside if "/releases/" not in each]
            has_charts = any(
                self._charts.may_hold_objects(each.get("name") or each.get("chartName"), each)
                for each in charts
            )
        where = build.ref.described
        if outside:
            self._leave_unproved(f"{where} builds on what is not among the manifests; build it first")
        if build.kustomization.under(*PROGRAMS) or has_charts:
            self._leave_unproved(f"{where} generates or transforms objects; build it first")

    def _require_the_provider(self, clusters: list[ExaminedObject], patch_files: set[str]) -> None:
        examination, name = self._examination, self._manifests.name
        own = {*examination.kinds, *examination.stock.kinds}
        if examination.about_objects and own.isdisjoint(self._seen) and not self._holds_any(own, patch_files):
            leave_unproved(examination.about_objects, f"{name} holds no object of the provider's kinds")
        for question, stock in examination.controllers.unseen():
            question.tally.leave_unproved(
                f"the installed {stock.kind} {stock.workload} is not among the manifests"
            )
        topology = CLUSTER_CLASS in self._seen or any(map(topology_of, clusters))
        leave_created_unproved(examination, self._seen, topology=topology)

    def _holds_any(self, kinds: set[GroupKind], patch_files: set[str]) -> bool:
        """Among the documents that were not parsed."""
        manifests = self._manifests
        return any(
            _plain_kind(document.chunk.text) in kinds
            and manifests.real_path(document.file) not in patch_files
            for file in manifests.listing.files
            for document in manifests.in_file(file)[0]
        )

    def _leave_unproved(self, reason: str) -> None:
        leave_unproved(self._examination.tallies, reason)


def _plain_kind(text: str) -> GroupKind | None:
    """The kind of a document that is one object, if that can be told without parsing it."""
    lines = f"\n{text}"
    kinds, version = _KIND.findall(lines), _API_VERSION.search(lines)
    is_one = version and len(kinds) == 1 and not kinds[0].endswith("List")
    return (version[1] or "", kinds[0]) if version and is_one else None
