"""Versions whose own line stays, while what it stands for changes: variables, replacements, links."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from releasefeed.api.unvalidated import at, entries, text_at
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.hunks import VERSION, Hunk
from releasefeed.bumps.pins import Pin, PinChange
from releasefeed.manifests.files import is_manifest_name
from releasefeed.manifests.kustomizations import REPLACEMENTS
from releasefeed.manifests.reading import Manifests

_VERSION_FIELD = re.compile(r"(?i)(?:version|tag|revision|image|url)$")


def through_variables(diff: GitDiff, pins: Sequence[Pin]) -> Iterator[PinChange]:
    for pin in pins:
        if pin.variable and (own := [hunk for hunk in diff.hunks if _may_set_variable(hunk, pin.variable)]):
            problem = f"is the variable {pin.variable}, which this change may set to another version"
            yield PinChange(pin, pin, problem, _versions_in(own))


def _may_set_variable(hunk: Hunk, variable: str) -> bool:
    """Of `capz.version`, the key before the last must be in sight too."""
    *outer, key = variable.split(".")
    setting = re.compile(rf"\b{key}\b(?![)}}]|:[-=])")
    # As in a list of names and values, or in a block of Terraform.
    above = hunk.around(hunk.line, 1)[:1] if re.search(r"\b(?:value|default)\b", hunk.text) else []
    if not setting.search(text := "\n".join([*above, hunk.text])):
        return False
    numbers = range(hunk.line, hunk.line + len(hunk.added))
    in_sight = [text, *(key for number in numbers for key in hunk.keys_above(number))]
    return not outer or not hunk.added or any(outer[-1] in each for each in in_sight)


def through_replacements(diff: GitDiff, tree: Manifests, pins: Sequence[Pin]) -> Iterator[PinChange]:
    """Kustomize copies a field of one object into others. A replacement may have a file of its own."""
    for holder in tree.read({"fieldPaths"}).objects:
        for replacement in (holder.value, *entries(at(holder.value, *REPLACEMENTS))):
            kinds = _kinds_given_a_version(replacement)
            replaced = [pin for pin in pins if not kinds.isdisjoint({None, pin.kind})]
            source = text_at(replacement, "source", "name")
            path = text_at(replacement, "source", "fieldPath") or "metadata.name"
            if own := [each for each in diff.hunks if replaced and _may_set_field(each, source, path, tree)]:
                problem = (
                    f"is copied from {path} by {diff.from_root(holder.file)}, which this change may affect"
                )
                yield from (PinChange(pin, pin, problem, _versions_in(own)) for pin in replaced)


def _kinds_given_a_version(replacement: object) -> set[str | None]:
    """None stands for any kind."""
    return {
        text_at(target, "select", "kind") or None
        for target in entries(at(replacement, "targets"))
        if any(_VERSION_FIELD.search(str(path)) for path in entries(at(target, "fieldPaths")))
    }


def _may_set_field(hunk: Hunk, source: str, path: str, tree: Manifests) -> bool:
    """The field in the source object, what a generator makes that from, or which field is copied."""
    file, key = Path(hunk.file), path.rpartition(".")[2].strip("[]")
    if not re.search(rf"""(?<![\w-]){re.escape(key)}["']? ?[:=]""", hunk.text):
        return file.name == key or path in hunk.text or f"name: {source}\n" in f"{hunk.text}\n"
    return not is_manifest_name(file.name) or any(source in each.chunk.text for each in tree.in_file(file)[0])


def through_links(diff: GitDiff, pins: Sequence[Pin]) -> Iterator[PinChange]:
    """What a submodule or a link held before is not in the diff."""
    for link in diff.redirected:
        problem = f"is reached through {diff.from_root(str(link))}, which this change points elsewhere"
        inside = (pin for pin in pins if Path(pin.file).resolve().is_relative_to(link.resolve()))
        yield from (PinChange(None, pin, problem) for pin in inside)


def _versions_in(hunks: Sequence[Hunk]) -> str:
    return " ".join(sorted({version for hunk in hunks for version in VERSION.findall(hunk.text)}))
