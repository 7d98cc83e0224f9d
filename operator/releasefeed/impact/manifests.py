"""Examines manifests. It reads on past what is broken, so that the other objects are named."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.finding import Finding
from releasefeed.api.installation import OPERATOR_GROUP
from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.impact.clusterclasses import CLUSTER, CLUSTER_CLASS, judge_cluster_classes
from releasefeed.impact.created import leave_created_unproved
from releasefeed.impact.embedded import EmbeddedObjects
from releasefeed.impact.examination import CRD_KIND, Examination, GroupKind
from releasefeed.impact.examined import ExaminedObject, ObjectRef, listed, mapping
from releasefeed.impact.kustomize import (
    FILE_NAMES,
    KUSTOMIZE_GROUP,
    Kustomization,
    Selected,
    judge_patches,
    selected_by,
)
from releasefeed.impact.patching import PatchJudge, by_kind
from releasefeed.impact.tally import Limits, leave_unproved
from releasefeed.manifests.files import KIND_STATEMENT, LeftOut, has_manifest_suffix, names_kind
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

    def examine(self, findings: Sequence[Finding], stock: Collection[str]) -> dict[str, Affected]:
        examination = Examination(findings, stock if isinstance(stock, Stock) else Stock(stock))
        if examination.tallies:
            _Scan(examination, self._manifests, self._repository).run()
        return examination.result(Limits())


class _Scan:
    def __init__(self, examination: Examination, manifests: Manifests, repository: bool) -> None:
        self._examination, self._manifests, self._repository = examination, manifests, repository
        self._embedded, self._judge = EmbeddedObjects(examination), PatchJudge(examination)
        self._kinds = self._embedded.kinds | ({CLUSTER_CLASS[1]} if examination.about_objects else set())
        self._words = {
            *(word for each in examination.controllers.asked for word in each.words),
            *([OPERATOR_GROUP] if examination.controllers.asked else []),
            *(f"{each.group}/" for each in examination.versions),
            *(each.word for each in examination.keys),
            *(each.word for each in examination.monitoring),
            "topology:",
        }
        self._seen: set[GroupKind] = set()
        self._objects: list[ExaminedObject] = []
        self._patches: list[tuple[ObjectRef, list[Selected]]] = []

    def run(self) -> None:
        documents, left_out = self._manifests.documents(self._is_wanted, self._kinds)
        if self._repository:
            documents = [each for each in documents if not each.file.lower().endswith(NOTES_SUFFIXES)]
        kustomizations = list(self._kustomizations(documents))
        patch_files = {file for each in kustomizations for file in each.patch_files}
        settings = {each.manifest for each in kustomizations}
        for document in documents:
            if not (patch_files and _absolute(document.file) in patch_files):
                self._examine_document(document, settings)
        for each in filter(self._matters, left_out):
            self._leave_unproved(each.message)
        self._require_objects_in_other_files(documents, patch_files)
        self._apply_patches(kustomizations)
        self._require_the_provider()

    def _is_wanted(self, text: str) -> bool:
        """False for a document that cannot matter, which is most of them."""
        lines = f"\n{text}"
        kinds, version = _KIND.findall(lines), _API_VERSION.search(lines)
        is_plain = len(kinds) == 1 and version and not kinds[0].endswith("List")
        if is_plain and version:
            self._seen.add((version[1] or "", kinds[0]))
            if kinds[0] == CRD_KIND:
                return _STORED_VERSIONS.search(text) is not None
        # A patch need not name the kind that it is for.
        return not (is_plain or self._repository) or "patch:" in text or self._names_provider(text)

    def _names_provider(self, text: str) -> bool:
        return not self._kinds.isdisjoint(KIND_STATEMENT.findall(text)) or any(w in text for w in self._words)

    def _matters(self, left_out: LeftOut) -> bool:
        file = Path(left_out.file)
        if not self._repository or left_out.file == self._manifests.path:
            return True
        if left_out.file.lower().endswith(NOTES_SUFFIXES):
            return False
        if left_out.text:
            return self._names_provider(left_out.text)
        return has_manifest_suffix(file) and os.path.isfile(file) and names_kind(file, self._kinds)  # noqa: PTH113

    def _kustomizations(self, documents: list[ManifestDocument]) -> Iterator[Kustomization]:
        found = {
            each: None for document in documents for each in document.objects if each.group == KUSTOMIZE_GROUP
        }
        for file in self._manifests.listing.files:
            for document in self._manifests.in_file(file)[0] if file.name in FILE_NAMES else ():
                document.parse()
                # Flux's Kustomization is often in a file of that name too.
                found |= {each: None for each in document.objects if each.group in ("", KUSTOMIZE_GROUP)}
        return (Kustomization(each, self._manifests) for each in found)

    def _examine_document(self, document: ManifestDocument, settings: set[Manifest]) -> None:
        examination, text = self._examination, document.chunk.text
        for value, line in [*document.scalars, *((each.value, each.line) for each in document.objects)]:
            if self._embedded.may_become_one(value) and (not self._repository or self._names_provider(text)):
                self._leave_unproved(
                    f"{document.name} (line {line}) lacks its apiVersion or kind; render it first"
                )
        for manifest in document.objects:
            examined = _examined(manifest)
            self._seen.add((examined.group, examined.kind))
            examination.judge(examined)
            if manifest in settings:
                continue
            self._objects.append(examined)
            if examined.kind == CRD_KIND:
                self._judge_definition(examined)
            elif entries := self._embedded.judge(examined):
                self._patches.append(
                    (examined.ref, [each for entry in entries for each in selected_by(entry)])
                )
            if (
                examined.group,
                examined.kind,
            ) in examination.kinds or examined.kind in examination.controllers.kinds:
                if _YTT.search(text):
                    self._leave_unproved(f"{document.name} is a ytt template; render it first")
                if document.repeated_key and self._names_provider(text):
                    self._leave_unproved(document.repeated_key)

    def _judge_definition(self, crd: ExaminedObject) -> None:
        spec, stored = mapping(crd.value.get("spec")), mapping(crd.value.get("status")).get("storedVersions")
        of = str(spec.get("group")), str(mapping(spec.get("names")).get("kind"))
        self._examination.judge_stored_versions(of, listed(stored), crd.ref)

    def _require_objects_in_other_files(
        self, documents: list[ManifestDocument], patch_files: set[str]
    ) -> None:
        """A file of another suffix was read because it names a kind, and so is a template if it has none."""
        others = set(map(str, self._manifests.listing.others))
        others &= {each.file for each in documents}
        others -= {
            each.file for document in documents for each in document.objects if each.kind in self._kinds
        }
        for file in others:
            if _absolute(file) not in patch_files:
                self._leave_unproved(
                    f"{file} names a kind that changed; render it, or move it out of the folder"
                )

    def _apply_patches(self, kustomizations: list[Kustomization]) -> None:
        examination, everything = self._examination, by_kind(self._objects)
        judge_cluster_classes(self._judge, everything)
        for holder, patches in self._patches:
            judge_patches(examination, self._judge, holder, patches, everything)
        in_file: dict[str, list[ExaminedObject]] = defaultdict(list)
        for each in self._objects if any(each.patches for each in kustomizations) else ():
            in_file[_absolute(each.ref.file)].append(each)
        in_folder = {str(Path(_absolute(each.manifest.file)).parent): each for each in kustomizations}
        for kustomization in kustomizations:
            holder = _examined(kustomization.manifest).ref
            self._require_sources(kustomization, holder)
            if kustomization.patches:
                # A component patches whatever includes it.
                files = () if holder.kind == "Component" else _built_from(kustomization, in_folder)
                own = by_kind(each for file in files for each in in_file.get(file, ()))
                judge_patches(examination, self._judge, holder, kustomization.patches, own, everything)

    def _require_sources(self, kustomization: Kustomization, holder: ObjectRef) -> None:
        outside = [written for written, path in kustomization.sources.items() if path is None]
        if self._repository:  # A release's asset installs a project, and holds none of a user's objects.
            outside = [each for each in outside if "/releases/" not in each]
        if outside:
            self._leave_unproved(f"{holder.described} builds on what is not in the folder; build it first")
        names_provider = self._names_provider(kustomization.manifest.document.chunk.text)
        if kustomization.runs_programs or (
            kustomization.renders_charts and (names_provider or not self._repository)
        ):
            self._leave_unproved(f"{holder.described} generates or transforms objects; build it first")

    def _require_the_provider(self) -> None:
        examination, name = self._examination, self._manifests.name
        if self._seen.isdisjoint({*examination.kinds, *examination.stock.kinds}):
            leave_unproved(examination.about_objects, f"{name} holds no object of the provider's kinds")
        for question, stock in examination.controllers.unseen():
            question.tally.leave_unproved(f"the {stock.kind} {stock.workload} is not among the manifests")
        clusters = (each for each in self._objects if (each.group, each.kind) == CLUSTER)
        topology = CLUSTER_CLASS in self._seen or any(
            mapping(each.value.get("spec")).get("topology") for each in clusters
        )
        leave_created_unproved(examination, self._seen, topology=topology)

    def _leave_unproved(self, reason: str) -> None:
        leave_unproved(self._examination.tallies, reason)


def _examined(manifest: Manifest) -> ExaminedObject:
    """A file that is no object, such as a dashboard, goes by its own name."""
    kind = manifest.kind or ("Kustomization" if manifest.file.endswith(FILE_NAMES) else "File")
    name = manifest.name or Path(manifest.file).name
    ref = ObjectRef(manifest.file, manifest.line, kind, manifest.namespace, name, manifest.group)
    return ExaminedObject(manifest.value, manifest.group, manifest.version, manifest.kind, ref)


def _built_from(top: Kustomization, in_folder: dict[str, Kustomization]) -> set[str]:
    paths: set[str] = set()
    waiting = [top]
    while waiting:
        for path in filter(None, waiting.pop().sources.values()):
            if path not in paths and path in in_folder:
                waiting.append(in_folder[path])
            paths.add(path)
    return paths


def _absolute(file: str) -> str:
    return os.path.abspath(file)  # noqa: PTH100 (links are not to be followed)
