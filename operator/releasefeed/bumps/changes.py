"""Pairs the versions that a repository gave at the merge base with those that it gives now."""

import os
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from releasefeed.api.installation import Installer
from releasefeed.api.versions import Version
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.hunks import VERSION
from releasefeed.bumps.indirect import through_links, through_replacements, through_variables
from releasefeed.bumps.overlays import Overlays, patch_files
from releasefeed.bumps.pins import Pin, PinChange, Pins, find_pins
from releasefeed.bumps.providers import KnownProviders
from releasefeed.bumps.unread import unread_changes
from releasefeed.manifests.kustomizations import kustomizations_in
from releasefeed.manifests.reading import ManifestDocument, Manifests

Item = TypeVar("Item")

# From the surest sign that two pins are one, to the weakest: the provider moved to another form.
_IDENTITIES: list[Callable[[Pin], Hashable]] = [
    lambda pin: (pin.file, pin.holder, pin.component, pin.installer, pin.text),
    lambda pin: (pin.file, pin.holder, pin.component, pin.installer),
    lambda pin: (pin.holder, pin.component, pin.text),
    lambda pin: (pin.holder, pin.component),
    lambda pin: pin.component,
]


def pin_changes(
    diff: GitDiff, before: Manifests, tree: Manifests, known: KnownProviders
) -> tuple[list[PinChange], list[Pin]]:
    """What changed outside ReleaseFeeds, and the pins that stay."""
    built_now = kustomizations_in(tree)
    built_before = [
        *kustomizations_in(before),
        *(each for each in built_now if each.file not in diff.touched),
    ]
    new = _pins_with_patches(tree, known, patch_files(built_now))
    old = find_pins(before, known, patch_files(built_before))
    untouched = [pin for pin in new.found if pin.file not in diff.touched]
    deployed_before = before.read({"path", "valueFiles"}).objects
    deployed_now = tree.objects_of({Path(each.file) for each in deployed_before})
    was_built = Overlays(diff.root, built_before, [*old.found, *untouched]).versions(deployed_before)
    is_built = Overlays(diff.root, built_now, new.found).versions(deployed_now)
    pairs = [(was_built[key], pin) for key, pin in is_built.items() if key in was_built]
    pairs += _uncovered(old.found, new.found)
    pairs = [(was, pin) for was, pin in pairs if not _is_same(was, pin)]
    overriding, changes = {pin for _, pin in pairs}, {}
    for was, pin in (*_paired(old.found, [pin for pin in new.found if pin.file in diff.touched]), *pairs):
        if was and _is_same(was, pin):
            untouched.append(pin)
        elif was or (pin not in overriding and (pin.text or pin.installer == Installer.CLUSTER_API_OPERATOR)):
            changes[was and was.text, pin] = PinChange(was, pin, problem_of(was, pin))
    unreadable = [
        PinChange(None, stand_in(each), "may be in this file, which is not valid YAML and has a new version")
        for each in new.unreadable
        if each.file in diff.touched and _has_new_version(each, diff.before.get(each.file, b""))
    ]
    found = [*changes.values(), *unreadable]
    found += [
        *through_variables(diff, untouched),
        *through_replacements(diff, tree, untouched),
        *through_links(diff, untouched),
    ]
    still_read = {(pin.file, pin.component) for pin in new.found}
    told = {each.new.file for each in unreadable}
    lost = [pin for pin in old.found if (pin.file, pin.component) not in still_read and pin.file not in told]
    unread = unread_changes(diff.hunks, known, lost)
    return found + [each for each in unread if not _is_told(each, found, new.found)], untouched


def _pins_with_patches(tree: Manifests, known: KnownProviders, patch_targets: Mapping[str, Any]) -> Pins:
    """A patch of a Flux or Argo CD object can be told only once that object is known."""
    pins = find_pins(tree, known, patch_targets)
    for pin in pins.found:
        if pin.installer in (Installer.FLUX, Installer.ARGO_CD):
            known.objects[pin.kind, pin.holder.partition("/")[2]] = pin.component
    return find_pins(tree, known, patch_targets) if known.objects else pins


def _is_told(change: PinChange, others: Sequence[PinChange], pins: Sequence[Pin]) -> bool:
    """A recogniser read that line, or another change takes the same provider the same way."""
    pin, span = change.new, _span(change)
    return any((each.file, each.line) == (pin.file, pin.line) for each in pins) or any(
        each.new.provider == pin.provider and (_span(each) == span or pin.text in each.elsewhere.split())
        for each in others
    )


def _span(change: PinChange) -> tuple[Version | None, Version | None]:
    return change.old.version if change.old else None, change.new.version


def _uncovered(old: Sequence[Pin], new: Sequence[Pin]) -> Iterator[tuple[Pin, Pin]]:
    """Where a file of chart values loses its override, the values.yaml beside or above it applies."""
    for was in (each for each in old if not each.kind and Path(each.file).exists()):
        same = [pin for pin in new if pin.component == was.component]
        if all(pin.file != was.file for pin in same):
            files = {folder / "values.yaml" for folder in Path(was.file).parents}
            defaults = [pin for pin in same if Path(pin.file) in files]
            yield from ((was, pin) for pin in nearest(defaults, was.file, lambda each: each.file))


def _is_same(old: Pin, new: Pin) -> bool:
    return old.text == new.text or (new.version is not None and old.version == new.version)


def nearest(items: Sequence[Item], file: str, file_of: Callable[[Item], str]) -> list[Item]:
    """Those that share the longest path with `file`. A repository may describe several clusters."""
    shared = [len(os.path.commonpath(map(os.path.abspath, (file, file_of(each))))) for each in items]
    longest = max(shared, default=0)
    return [each for each, length in zip(items, shared, strict=True) if length == longest]


def _paired(old: list[Pin], new: list[Pin]) -> Iterator[tuple[Pin | None, Pin]]:
    for identity in _IDENTITIES:
        waiting: dict[Hashable, list[Pin]] = {}
        for pin in reversed(old):
            waiting.setdefault(identity(pin), []).append(pin)
        unpaired = []
        for pin in new:
            if waiting.get(identity(pin)):
                yield waiting[identity(pin)].pop(), pin
            else:
                unpaired.append(pin)
        old, new = [pin for pins in waiting.values() for pin in reversed(pins)], unpaired
    yield from ((None, pin) for pin in new)


def problem_of(old: Pin | None, new: Pin) -> str | None:
    if new.version is None:
        return f"is now {_inexact(new)}, so the version that gets applied is not known"
    if old is None or not old.text:
        return f"is newly added at {new.text}, so there is no version to start from"
    return None if old.version else f"was {_inexact(old)}, so there is no version to start from"


def _inexact(pin: Pin) -> str:
    if not pin.text:
        return "without a version"
    if pin.variable:
        return f"the variable {pin.variable}"
    is_range = re.search(r"[<>~^*|]|\.[xX]|^v?\d+(\.\d+)?$", pin.text)
    return f"the range {pin.text}" if is_range else f"{pin.text}, which is not a version"


def _has_new_version(document: ManifestDocument, before: bytes) -> bool:
    return not set(VERSION.findall(document.chunk.text)) <= set(VERSION.findall(before.decode("latin-1")))


def stand_in(document: ManifestDocument, provider: str = "a provider") -> Pin:
    return Pin(provider, provider, Installer.MANIFESTS, "", document.file, document.chunk.line, "")
