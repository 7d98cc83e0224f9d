"""Pairs the versions that a repository gave at the merge base with those that it gives now."""

import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import Installer
from releasefeed.api.objects import FEED_KIND
from releasefeed.api.presets import preset_of
from releasefeed.api.versions import Version
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.indirect import indirect_changes
from releasefeed.bumps.overlays import Overlays, patch_files
from releasefeed.bumps.pins import Pin, PinChange, find_pins
from releasefeed.bumps.providers import KnownProviders, provider_of
from releasefeed.manifests.kustomizations import kustomizations_in
from releasefeed.manifests.reading import ManifestDocument, Manifests
from releasefeed.pipeline.feedfiles import FeedFile, span_between
from releasefeed.pipeline.inputs import stated_version

Item = TypeVar("Item")

_VERSIONS = re.compile(r"\d+\.\d+\.\d+")
# From the surest sign that two pins are one, to the weakest: the provider moved to another form.
_IDENTITIES: list[Callable[[Pin], Hashable]] = [
    lambda pin: (pin.file, pin.holder, pin.component, pin.installer, pin.text),
    lambda pin: (pin.file, pin.holder, pin.component, pin.installer),
    lambda pin: (pin.holder, pin.component, pin.text),
    lambda pin: (pin.holder, pin.component),
    lambda pin: pin.component,
]


@dataclass(frozen=True)
class RepositoryFeed:
    file: FeedFile
    spec: FeedSpec

    @property
    def provider(self) -> str:
        return provider_of(self.file.name, self.spec)


@dataclass(frozen=True)
class PullRequest:
    changes: list[PinChange]
    untouched: list[Pin]
    feeds: list[RepositoryFeed]
    before: Manifests  # the touched files, as they were


def read_pull_request(
    diff: GitDiff, tree: Manifests, more_feeds: Sequence[FeedFile], *, local_notes: bool
) -> PullRequest:
    before = Manifests.of_bytes(diff.before)
    feeds, invalid = _feeds([*_feed_files(tree), *more_feeds], local_notes)
    known = KnownProviders([(each.file.name, each.spec) for each in feeds])
    changes, untouched = _pin_changes(diff, before, tree, known)
    pinned = {pin.provider for pin in (*untouched, *(each.new for each in changes))}
    old_feeds, _ = _feeds(_feed_files(before), local_notes)
    for feed in feeds:
        file = feed.file.manifest.file
        earlier = [each for each in old_feeds if each.file.name == feed.file.name]
        old = next(iter(nearest(earlier, file, lambda each: each.file.manifest.file)), None)
        if file in diff.touched and (change := _feed_change(old, feed, feed.provider in pinned)):
            changes.append(change)
        elif feed.provider not in pinned and (version := span_between(feed.spec, feed.spec)[0]):
            untouched.append(_feed_pin(feed, version))
    # An invalid feed may hold the source and the acknowledgements of whatever moves.
    changes += [
        PinChange(None, _stand_in(each.manifest.document, each.name), f"has an invalid feed: {error}")
        for each, error in invalid
        if each.manifest.file in diff.touched or (changes and _is_whole(each))
    ]
    changes.sort(key=lambda each: (each.new.file, each.new.line))
    return PullRequest(changes, untouched, feeds, before)


def _pin_changes(
    diff: GitDiff, before: Manifests, tree: Manifests, known: KnownProviders
) -> tuple[list[PinChange], list[Pin]]:
    """What changed outside ReleaseFeeds, and the pins that stay."""
    built_now = kustomizations_in(tree)
    built_before = [
        *kustomizations_in(before),
        *(each for each in built_now if each.file not in diff.touched),
    ]
    old, new = (
        find_pins(before, known, patch_files(built_before)),
        find_pins(tree, known, patch_files(built_now)),
    )
    untouched = [pin for pin in new.found if pin.file not in diff.touched]
    deployed_before = before.read({"path"}).objects
    deployed_now = tree.objects_of({Path(each.file) for each in deployed_before})
    was_built = Overlays(diff.root, built_before, [*old.found, *untouched]).versions(deployed_before)
    is_built = Overlays(diff.root, built_now, new.found).versions(deployed_now)
    pairs = [(was_built[key], pin) for key, pin in is_built.items() if key in was_built]
    pairs = [(was, pin) for was, pin in pairs if not _is_same(was, pin)]
    overriding, changes = {pin for _, pin in pairs}, {}
    for was, pin in (*_paired(old.found, [pin for pin in new.found if pin.file in diff.touched]), *pairs):
        if was and _is_same(was, pin):
            untouched.append(pin)
        elif was or (pin not in overriding and (pin.text or pin.installer == Installer.CLUSTER_API_OPERATOR)):
            changes[was and was.text, pin] = PinChange(was, pin, _problem(was, pin))
    unreadable = [
        PinChange(None, _stand_in(each), "may be in this file, which is not valid YAML and has a new version")
        for each in new.unreadable
        if each.file in diff.touched and _has_new_version(each, diff.before.get(each.file, b""))
    ]
    found = [*changes.values(), *unreadable]
    return found + indirect_changes(diff, tree, known, untouched, found), untouched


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


def _problem(old: Pin | None, new: Pin) -> str | None:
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
    return not set(_VERSIONS.findall(document.chunk.text)) <= set(_VERSIONS.findall(before.decode("latin-1")))


def _stand_in(document: ManifestDocument, provider: str = "a provider") -> Pin:
    return Pin(provider, provider, Installer.MANIFESTS, "", document.file, document.chunk.line, "")


def _feed_files(manifests: Manifests) -> list[FeedFile]:
    return [
        FeedFile(each, manifests) for each in manifests.read({FEED_KIND}).objects if each.kind == FEED_KIND
    ]


def _feeds(
    files: list[FeedFile], local_notes: bool
) -> tuple[list[RepositoryFeed], list[tuple[FeedFile, FeedError]]]:
    feeds, invalid = [], []
    for file in files:
        try:
            feeds.append(RepositoryFeed(file, file.spec(local_notes=local_notes)))
        except FeedError as error:
            invalid.append((file, error))
    return feeds, invalid


def _is_whole(file: FeedFile) -> bool:
    """False for a Kustomize patch of a feed."""
    spec = file.manifest.value.get("spec")
    return isinstance(spec, dict) and not spec.keys().isdisjoint({"provider", "source"})


def _feed_change(old: RepositoryFeed | None, new: RepositoryFeed, is_pinned: bool) -> PinChange | None:
    """A feed that only comes to acknowledge findings moves nothing."""
    start, end = span_between((old or new).spec, new.spec)
    if end is None or (old and span_between(old.spec, old.spec) == (start, end)):
        return None
    if start and start != end:
        return None if is_pinned and not old else PinChange(_feed_pin(new, start), _feed_pin(new, end))
    return (
        None
        if is_pinned or (start and old)
        else PinChange(None, _feed_pin(new, end), _problem(None, _feed_pin(new, end)))
    )


def _feed_pin(feed: RepositoryFeed, version: Version) -> Pin:
    manifest = feed.file.manifest
    field = ("installed", "version") if version == stated_version(feed.spec) else ("target",)
    line = manifest.line_of(("spec", "upgrade", *field))
    preset = preset_of(feed.spec)
    component = preset.components[0] if preset and preset.components else feed.provider
    return Pin(feed.provider, component, Installer.MANIFESTS, version.text, manifest.file, line, FEED_KIND)
