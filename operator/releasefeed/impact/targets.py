"""A patch with a `target`, as Kustomize, Flux and Argo CD have them, and the objects that it selects."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import re2

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.api.unvalidated import entries, mapping
from releasefeed.impact.examination import WORKLOAD_GROUP
from releasefeed.impact.examined import ExaminedObject, ObjectRef
from releasefeed.impact.patching import Patch, PatchJudge, absent_target
from releasefeed.manifests.placeholders import IN_MANIFESTS
from releasefeed.manifests.yamlio import load_documents


class TargetedPatch(NamedTuple):
    target: Json
    # None if it cannot be read.
    content: list[Any] | Json | None


def patches_of(entry: Json, in_file: list[Json] | None = None) -> Iterator[TargetedPatch]:
    """An entry of `patches`. `in_file` is what the file at its `path` holds."""
    parts: list[Any] | None = in_file
    if isinstance(entry.get("patch"), str):
        with suppress(FeedError):
            parts = [part for document in load_documents(entry["patch"], "") for part in entries(document)]
    target = mapping(entry.get("target"))
    if parts is None or not all(isinstance(each, dict) for each in parts):
        yield TargetedPatch(target, None)
    elif all("op" in each for each in parts):
        yield TargetedPatch(target, parts)
    else:
        for each in parts:
            group, _, version = str(each.get("apiVersion") or "").rpartition("/")
            name = mapping(each.get("metadata")).get("name")
            own = {"group": group, "version": version, "kind": each.get("kind"), "name": name}
            content = {key: each[key] for key in each if key not in ("apiVersion", "kind")}
            yield TargetedPatch(target or own, content)


def judge_patches(
    judge: PatchJudge,
    holder: ObjectRef,
    patches: Iterable[TargetedPatch],
    objects: Mapping[str, Sequence[ExaminedObject]],
) -> None:
    """`objects` are those that the patches can reach, by kind."""
    examination, applied = judge.examination, []
    for written, content in patches:
        target = {key: str(text) for key, text in written.items() if text and not IN_MANIFESTS.is_one(text)}
        is_kind, is_group, is_name = (_matcher(target.get(key)) for key in ("kind", "group", "name"))
        candidates = [objects[kind] for kind in objects if is_kind(kind)]
        if not judge.can_afford(selections=sum(map(len, candidates))):
            return
        # Labels and namespaces may be added on the way, and names prefixed, so this errs towards more.
        selected = [
            each
            for of_kind in candidates
            for each in of_kind
            if is_name(name := each.ref.name) or name in target["name"] or "$" in name
            if is_group(each.group)
        ]
        asked = [(group, kind) for group, kind in examination.kinds if is_kind(kind) and is_group(group)]
        if content is None:
            kinds = {each.kind for each in selected} | {kind for _, kind in asked}
            judge.leave_unproved(holder, kinds if target else None, "has a patch that cannot be read")
        elif selected:
            applied.append(Patch(content, selected))
        elif target.get("kind") in examination.controllers.kinds:
            workload = absent_target(WORKLOAD_GROUP, "v1", target["kind"], target.get("name", ""))
            judge.judge_alone(holder, content, workload)
        elif "kind" in target:
            for group, kind in asked:
                changed = examination.kinds[group, kind].changed_versions
                for version in [target["version"]] if "version" in target else changed:
                    judge.judge_alone(holder, content, absent_target(group, version, kind))
    judge.judge(holder, applied)


def _matcher(pattern: str | None) -> Callable[[str], object]:
    """Kustomize takes each part of a target for a regular expression."""
    if pattern is None:
        return lambda _: True
    if re.fullmatch(r"[\w-]*", pattern):
        return pattern.__eq__
    options = re2.Options()
    options.log_errors = False
    try:
        matches: Callable[[str], object] = re2.compile(pattern, options).fullmatch
    except re2.error:
        return _matcher(None)
    return matches
