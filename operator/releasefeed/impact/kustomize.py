"""What Kustomize would add to manifests: its patches, and what it takes from elsewhere."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import re2

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.impact.examination import Examination
from releasefeed.impact.examined import ExaminedObject, ObjectRef, listed, mapping
from releasefeed.impact.patching import Patch, PatchJudge, absent_target
from releasefeed.manifests.placeholders import IN_MANIFESTS, UNKNOWN_VALUE
from releasefeed.manifests.reading import STANDARD_INPUT, Manifest, Manifests
from releasefeed.manifests.yamlio import load_documents

KUSTOMIZE_GROUP = "kustomize.config.k8s.io"
FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

_SOURCES = ("resources", "bases", "components")
_PROGRAMS = ("generators", "transformers")
_CHARTS = ("helmCharts", "helmChartInflationGenerator")
# Where a replacement's path stops being a plain list of fields.
_SELECTS_ITEMS = re.compile(r"\.(?:\[|\*)")

# What a patch says of the objects that it is for, and its content. None is content that cannot be read.
Selected = tuple[Json, Any]


class Kustomization:
    def __init__(self, manifest: Manifest, manifests: Manifests) -> None:
        self.manifest, self._manifests = manifest, manifests
        self._root = os.path.abspath(manifests.path)  # noqa: PTH100 (links are not to be followed)
        # The files that only it gives a meaning to.
        self.patch_files: set[str] = set()
        self.patches = list(self._patches())

    @property
    def sources(self) -> dict[str, str | None]:
        """What it builds on, as written, and where that is among the manifests."""
        written = [str(each) for key in _SOURCES for each in _entries(self.manifest.value.get(key))]
        return {each: self._inside(each) for each in written}

    @property
    def runs_programs(self) -> bool:
        return any(map(self.manifest.value.get, _PROGRAMS))

    @property
    def renders_charts(self) -> bool:
        return any(map(self.manifest.value.get, _CHARTS))

    def _inside(self, written: str) -> str | None:
        path = os.path.abspath(Path(self.manifest.file).parent / written)  # noqa: PTH100 (as above)
        is_below = self.manifest.file != STANDARD_INPUT and Path(path).is_relative_to(self._root)
        return path if is_below and os.path.exists(path) else None  # noqa: PTH110 (Path.exists may raise)

    def _patches(self) -> Iterator[Selected]:
        settings = self.manifest.value
        for entry in map(
            mapping, [*_entries(settings.get("patches")), *_entries(settings.get("patchesJson6902"))]
        ):
            if entry:
                yield from selected_by(entry, self._in_file(entry["path"]) if "path" in entry else None)
        merged = _entries(settings.get("patchesStrategicMerge")) + _entries(settings.get("patches"))
        for text in (each for each in merged if not isinstance(each, dict)):
            is_inline = "\n" in str(text)
            yield from selected_by(
                {"patch": text} if is_inline else {}, None if is_inline else self._in_file(text)
            )
        for entry in map(mapping, _entries(settings.get("replacements"))):
            replacements = self._in_file(entry["path"]) if "path" in entry else [entry]
            if not replacements:
                yield {}, None
            for target in (
                mapping(each) for one in replacements or () for each in listed(one.get("targets"))
            ):
                paths = [_SELECTS_ITEMS.split(str(each))[0] for each in target.get("fieldPaths") or ()]
                writes = [
                    {"op": "replace", "path": each.replace(".", "/"), "value": UNKNOWN_VALUE}
                    for each in paths
                ]
                yield mapping(target.get("select")), writes

    def _in_file(self, written: Any) -> list[Json] | None:
        """The mappings in a file: the operations of a JSON patch, or partial objects."""
        if (path := self._inside(str(written))) is None:
            return None
        documents, problem = self._manifests.in_file(Path(self.manifest.file).parent / str(written))
        for document in documents:
            document.parse()
        if problem or any(each.problem or each.scalars for each in documents):
            return None
        self.patch_files.add(path)
        return [each.value for document in documents for each in document.objects]


def selected_by(entry: Json, documents: list[Any] | None = None) -> Iterator[Selected]:
    """An entry of `patches`, as Kustomize, Flux and Argo CD have them. `documents` are those of its file."""
    if isinstance(entry.get("patch"), str):
        with suppress(FeedError):
            documents = [item for each in load_documents(entry["patch"], "") for item in _entries(each)]
    target = mapping(entry.get("target"))
    if documents is None or not all(isinstance(each, dict) for each in documents):
        yield target, None
    elif all("op" in each for each in documents):
        yield target, documents
    else:
        for each in documents:
            group, _, version = str(each.get("apiVersion") or "").rpartition("/")
            name = mapping(each.get("metadata")).get("name")
            own = {"group": group, "version": version, "kind": each.get("kind"), "name": name}
            yield target or own, {key: each[key] for key in each if key not in ("apiVersion", "kind")}


def judge_patches(
    examination: Examination,
    judge: PatchJudge,
    holder: ObjectRef,
    patches: Sequence[Selected],
    *scopes: Mapping[str, Sequence[ExaminedObject]],
) -> None:
    """Each patch applies to what it selects in the first of the scopes, by kind, that has any."""
    applied = []
    for target, content in patches:
        target = {key: str(text) for key, text in target.items() if text and not IN_MANIFESTS.is_one(text)}
        selected = (
            [each for kind in scope if _is(target, "kind", kind) for each in scope[kind]] for scope in scopes
        )
        targets = next(
            filter(None, ([each for each in one if _selects(target, each)] for one in selected)), []
        )
        asked = [of for of in examination.kinds if _is(target, "kind", of[1]) and _is(target, "group", of[0])]
        if content is None:
            kinds = {each.kind for each in targets} | {kind for _, kind in asked}
            judge.leave_unproved(holder, kinds if target else None, "has a patch that cannot be read")
        elif targets:
            applied.append(Patch(content, targets))
        elif "kind" in target:
            for group, kind in asked:
                versions = (
                    [target["version"]]
                    if "version" in target
                    else examination.kinds[group, kind].changed_versions
                )
                for version in versions:
                    judge.judge_alone(holder, content, absent_target(group, version, kind))
            if target["kind"] in examination.controllers.kinds:
                judge.name_hits(
                    holder, content, absent_target("apps", "v1", target["kind"], target.get("name", ""))
                )
    judge.judge(holder, applied)


def _selects(target: Json, examined: ExaminedObject) -> bool:
    """Labels and namespaces may be added on the way, and names prefixed, so this errs towards yes."""
    name = examined.ref.name
    is_named = _is(target, "name", name) or name in target["name"] or IN_MANIFESTS.is_one(name)
    return is_named and _is(target, "group", examined.group)


def _is(target: Json, key: str, text: str) -> bool:
    """Kustomize takes each part of a target for a regular expression."""
    pattern = target.get(key, text)
    if pattern == text or re.fullmatch(r"[\w.-]*", pattern):
        return bool(pattern == text)
    options = re2.Options()
    options.log_errors = False
    try:
        return bool(re2.fullmatch(pattern, text, options))
    except re2.error:
        return True


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
