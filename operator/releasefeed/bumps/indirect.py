"""Bumps that no recogniser can read: through a variable, a replacement, or in a form of their own.

None of them can be planned, and none may pass unseen.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from releasefeed.api.installation import Installer
from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.api.unvalidated import at, entries, text_at
from releasefeed.bumps.git import GitDiff, Hunk
from releasefeed.bumps.pins import Pin, PinChange
from releasefeed.bumps.providers import KnownProviders
from releasefeed.manifests.files import is_manifest_name
from releasefeed.manifests.kustomizations import REPLACEMENTS
from releasefeed.manifests.reading import Manifests

_VERSION = re.compile(r"(?<![\w.])v?\d+\.\d+\.\d+")
_VERSION_FIELD = re.compile(r"(?i)(?:version|tag|revision|image|url)$")
# They name providers and versions, and install nothing.
_ONLY_MENTIONING = (*NOTES_SUFFIXES, "go.mod", "go.sum", ".go", ".lock", ".svg")
_COMMENT = re.compile(r"(?<!\S)#.*")
_LINES_AROUND = 4
_UNREAD_FORM = "may be bumped here, in a form that is not read; check it with --provider, --from and --to"


def indirect_changes(
    diff: GitDiff,
    tree: Manifests,
    known: KnownProviders,
    untouched: Sequence[Pin],
    found: Sequence[PinChange],
) -> list[PinChange]:
    """`found` are the changes that were recognised."""
    planned = {(each.new.provider, each.new.version) for each in found}
    read = {(pin.provider, pin.file) for pin in (*untouched, *(each.new for each in found))}
    unread = [
        each
        for each in _beside_a_name(diff, known)
        if (each.new.provider, each.new.version) not in planned
        and (each.new.provider, each.new.file) not in read
    ]
    return [*_through_variables(diff, untouched), *_through_replacements(diff, tree, untouched), *unread]


def _through_variables(diff: GitDiff, pins: Sequence[Pin]) -> Iterator[PinChange]:
    variables = [pin for pin in pins if pin.variable]
    hunks = diff.hunks(1) if variables else []
    for pin in variables:
        setting = re.compile(rf"\b{pin.variable}\b(?![)}}]|:[-=])")
        if own := [hunk for hunk in hunks if setting.search(hunk.text)]:
            problem = f"is the variable {pin.variable}, which this change may set to another version"
            yield PinChange(pin, pin, problem, _versions_in(own))


def _through_replacements(diff: GitDiff, tree: Manifests, pins: Sequence[Pin]) -> Iterator[PinChange]:
    """Kustomize copies a field of one object into others. A replacement may have a file of its own."""
    holders = tree.read({"fieldPaths"}).objects
    listed = [
        (each.file, one) for each in holders for one in (each.value, *entries(at(each.value, *REPLACEMENTS)))
    ]
    versioned = [(file, each, kinds) for file, each in listed if (kinds := _kinds_given_a_version(each))]
    hunks = diff.hunks(1) if versioned else []
    for file, replacement, kinds in versioned:
        source = text_at(replacement, "source", "name")
        path = text_at(replacement, "source", "fieldPath") or "metadata.name"
        own = [each for each in hunks if _may_set(each, source, path, tree)]
        problem = (
            f"is copied from {path} by a replacement in {diff.from_root(file)}, which this change may affect"
        )
        for pin in pins if own else ():
            if not kinds.isdisjoint({None, pin.holder.partition(" ")[0]}):
                yield PinChange(pin, pin, problem, _versions_in(own))


def _kinds_given_a_version(replacement: object) -> set[str | None]:
    """None stands for any kind."""
    return {
        str(kind) if (kind := at(target, "select", "kind")) else None
        for target in entries(at(replacement, "targets"))
        if any(_VERSION_FIELD.search(str(path)) for path in entries(at(target, "fieldPaths")))
    }


def _may_set(hunk: Hunk, source: str, path: str, tree: Manifests) -> bool:
    """The field in the source object, what a generator makes that from, or which field is copied."""
    file, key = Path(hunk.file), path.rpartition(".")[2].strip("[]")
    if not re.search(rf"""(?<![\w-]){re.escape(key)}["']? ?[:=]""", hunk.text):
        return file.name == key or path in hunk.text
    return not is_manifest_name(file.name) or any(source in each.chunk.text for each in tree.in_file(file)[0])


def _beside_a_name(diff: GitDiff, known: KnownProviders) -> Iterator[PinChange]:
    """A version that changes close to a provider's name, as in a template, a script or Terraform."""
    for hunk in diff.hunks(_LINES_AROUND):
        before, after = (set(_VERSION.findall("\n".join(lines))) for lines in (hunk.removed, hunk.added))
        if before <= after or after <= before or hunk.file.lower().endswith(_ONLY_MENTIONING):
            continue
        text = hunk.text
        if is_manifest_name(Path(hunk.file).name):
            # Its neighbours are often other objects' names, as under dependsOn.
            own = (line for line in hunk.added if _VERSION.search(line))
            charts = (line for line in text.split("\n") if "chart" in line.lower())
            text = "\n".join(_COMMENT.sub("", line) for line in (*own, *charts))
        old, new = ", ".join(sorted(before - after)), ", ".join(sorted(after - before))
        for component in known.named_in(text):
            provider = known.components[component]
            pin = Pin(provider, component, Installer.MANIFESTS, new, hunk.file, hunk.line, "")
            yield PinChange(replace(pin, text=old), pin, _UNREAD_FORM)


def _versions_in(hunks: Sequence[Hunk]) -> str:
    lines = (line for hunk in hunks for line in (*hunk.removed, *hunk.added))
    return " ".join(sorted(set(_VERSION.findall("\n".join(lines)))))
