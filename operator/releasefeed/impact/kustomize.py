"""What Kustomize would add to manifests: its patches, and what it takes from elsewhere."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from releasefeed.api.model import Json
from releasefeed.api.unvalidated import as_list, entries, mapping
from releasefeed.impact.examined import ExaminedObject, examined_manifest
from releasefeed.impact.patching import PatchJudge, by_kind
from releasefeed.impact.targets import TargetedPatch, judge_patches, patches_of
from releasefeed.manifests.kustomizations import REPLACEMENTS, Kustomization
from releasefeed.manifests.placeholders import UNKNOWN_VALUE
from releasefeed.manifests.reading import STANDARD_INPUT, Manifests

# Where a replacement's path stops being a plain list of fields.
_SELECTS_ITEMS = re.compile(r"\.(?:\[|\*)")


class KustomizeBuild:
    """A kustomization, with what it names looked up among the manifests."""

    def __init__(self, kustomization: Kustomization, manifests: Manifests) -> None:
        self.kustomization, self._manifests = kustomization, manifests
        self.ref = examined_manifest(kustomization.manifest).ref
        # What it builds on, as written, and where that is among the manifests.
        self.sources = {each: self._inside(each) for each in kustomization.sources}
        # The files that only it gives a meaning to.
        self.patch_files: set[str] = set()
        self.patches = [*self._patches(), *self._replacements()]

    def _inside(self, written: str) -> str | None:
        path = self.kustomization.folder / written
        if self.kustomization.file == STANDARD_INPUT or not os.path.exists(path):  # noqa: PTH110
            return None
        # A link in the folder is followed when it is read, so where the link stands is what counts.
        root, lexical = (Path(os.path.abspath(each)) for each in (self._manifests.path, path))  # noqa: PTH100
        return self._manifests.real_path(str(path)) if lexical.is_relative_to(root) else None

    def _patches(self) -> Iterator[TargetedPatch]:
        for entry in self.kustomization.patches:
            yield from patches_of(entry, self._in_file(entry["path"]) if "path" in entry else None)

    def _replacements(self) -> Iterator[TargetedPatch]:
        for entry in map(mapping, self.kustomization.under(*REPLACEMENTS)):
            replacements = self._in_file(entry["path"]) if "path" in entry else [entry]
            if not replacements:
                yield TargetedPatch({}, None)
            for target in (
                mapping(each) for one in replacements or () for each in as_list(one.get("targets"))
            ):
                paths = [_SELECTS_ITEMS.split(str(each))[0] for each in entries(target.get("fieldPaths"))]
                writes = [
                    {"op": "replace", "path": each.replace(".", "/"), "value": UNKNOWN_VALUE}
                    for each in paths
                ]
                yield TargetedPatch(mapping(target.get("select")), writes)

    def _in_file(self, written: Any) -> list[Json] | None:
        """The mappings in a file: the operations of a JSON patch, or partial objects."""
        if (path := self._inside(str(written))) is None or not os.path.isfile(path):  # noqa: PTH113
            return None
        documents, problem = self._manifests.in_file(self.kustomization.folder / str(written))
        for document in documents:
            document.parse()
        if problem or any(each.problem or each.scalars for each in documents):
            return None
        self.patch_files.add(path)
        return [each.value for document in documents for each in document.objects]


def judge_kustomizations(
    judge: PatchJudge,
    manifests: Manifests,
    builds: list[KustomizeBuild],
    objects: list[ExaminedObject],
) -> None:
    if not (patching := [each for each in builds if each.patches]):
        return
    everything, in_file = by_kind(objects), defaultdict(list)
    for examined in objects:
        in_file[manifests.real_path(examined.ref.file)].append(examined)
    in_folder = {manifests.real_path(str(each.kustomization.folder)): each for each in builds}
    for each in patching:
        built = by_kind(
            examined for file in _built_from(each, in_folder) for examined in in_file.get(file, ())
        )
        # A component patches whatever includes it.
        is_component = each.kustomization.manifest.kind == "Component" or not each.sources
        judge_patches(judge, each.ref, each.patches, everything if is_component else built)


def _built_from(top: KustomizeBuild, in_folder: dict[str, KustomizeBuild]) -> set[str]:
    paths: set[str] = set()
    waiting = [top]
    while waiting:
        for path in filter(None, waiting.pop().sources.values()):
            if path not in paths and path in in_folder:
                waiting.append(in_folder[path])
            paths.add(path)
    return paths
