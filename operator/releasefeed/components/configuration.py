"""The checks on the Secrets and ConfigMaps that workloads read. Some controllers keep their gates there."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from releasefeed.api.changes import ManifestChange
from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.components.arguments import as_text
from releasefeed.components.defaults import same_default
from releasefeed.components.difference import ComponentDifference, Sides, whoever_runs
from releasefeed.components.variables import variables_in
from releasefeed.components.wording import as_line
from releasefeed.manifests.yamlio import load_documents

_GATES = re.compile(r"feature[-_]?gates\.", re.IGNORECASE)
# The API server takes no larger ConfigMap.
_LONGEST_FILE = 1024 * 1024
_LONGEST_PATH = 200


def config_changed(sides: Sides) -> Iterator[ComponentDifference]:
    """A value in a shipped ConfigMap is another or is gone, or a new gate in it is on."""
    successors = sides.new.config_maps
    readers = {
        each.name: pair
        for pair in sides.kept_workloads
        for each in pair[0].inputs
        if each.kind == "ConfigMap"
    }
    for name, data in sides.old.config_maps.items():
        if name not in readers or successors.get(name, data) == data:
            continue
        old, new = readers[name]
        tags = old.containers[0].tag, new.containers[0].tag
        before, after = dict(_values(data)), dict(_values(successors[name]))
        for path in before | after:
            was, now = before.get(path), after.get(path)
            if was is None:
                changed = now == "true" and _GATES.search(path) is not None
            else:
                # The checks on variables tell of those.
                changed = not variables_in(was) and not (
                    now is not None and same_default(path, was, now, *tags)
                )
            if changed:
                shown = ("unset" if each is None else as_line(each, 60) for each in (was, now))
                detail = f"In {name}, {path} goes from {' to '.join(shown)}."
                evidence = f"{name} {path} {now}"
                yield ComponentDifference(
                    ManifestChange.CONFIG_CHANGED, whoever_runs(old), detail, evidence=evidence
                )


def config_required(sides: Sides) -> Iterator[ComponentDifference]:
    """A pod needs a Secret or ConfigMap, or a key in one, that the manifest does not bring.

    An optional one counts where it takes the place of another, which users may have filled in.
    """
    needed = {each for workload in sides.old.workloads for each in workload.inputs if not each.optional}
    for old, new in sides.kept_workloads:
        lost = {
            each.kind for each in old.inputs - new.inputs if (each.kind, each.name) not in sides.old.provided
        }
        known = {each._replace(optional=True) for each in old.inputs}
        for each in new.inputs - needed:
            is_needed = not each.optional or (each.kind in lost and each not in known)
            if is_needed and (each.kind, each.name) not in sides.new.provided:
                what = f"The {each.kind} {each.name}"
                detail = f"{what} must have the key {each.key}." if each.key else f"{what} must exist."
                evidence = f"{each.kind} {each.name} {each.key}"
                yield ComponentDifference(
                    ManifestChange.CONFIG_REQUIRED, whoever_runs(old), detail, evidence=evidence
                )


def _values(data: Json) -> Iterator[tuple[str, str]]:
    """Each one-line value, and each value in a file of YAML or JSON. A script has none."""
    for key, value in data.items():
        text = as_text(value).strip()
        if "\n" not in text and not key.endswith((".yaml", ".yml", ".json")):
            yield key, text
        elif len(text) <= _LONGEST_FILE:
            with suppress(FeedError):
                for document in load_documents(text, key):
                    yield from _leaves(f"{key}: ", document) if isinstance(document, dict) else ()


def _leaves(prefix: str, mapping: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in mapping.items():
        if isinstance(value, dict) and len(prefix) < _LONGEST_PATH:
            yield from _leaves(f"{prefix}{name}.", value)
        else:
            yield prefix + name, as_text(value)
