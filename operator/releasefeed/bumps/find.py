"""Pairs the versions that a repository gave at the merge base with those that it gives now."""

import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import Installer
from releasefeed.api.objects import FEED_KIND
from releasefeed.api.versions import Version
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.pins import Pin, find_pins
from releasefeed.bumps.providers import KnownProviders, provider_of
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
class PinChange:
    old: Pin | None
    new: Pin
    problem: str | None = None  # why it cannot be planned, in words that follow the provider's name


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
    old, new = find_pins(before, known), find_pins(tree, known)
    changes, untouched = [], [pin for pin in new.found if pin.file not in diff.touched]
    for was, pin in _paired(old.found, [pin for pin in new.found if pin.file in diff.touched]):
        if was and (was.text == pin.text or (pin.version and was.version == pin.version)):
            untouched.append(pin)
        elif was or pin.text or pin.installer == Installer.CLUSTER_API_OPERATOR:
            changes.append(PinChange(was, pin, _problem(was, pin)))
    changes += [
        PinChange(pin, pin, f"is the variable {pin.variable}, which this change may set to another version")
        for pin in untouched
        if pin.variable and re.search(rf"(?m)^[-+ ].*\b{pin.variable}\b(?![)}}]|:[-=])", diff.patch)
    ]
    changes += [
        PinChange(
            None, _stand_in(each), "may be in this file, which is not valid YAML, and whose versions changed"
        )
        for each in new.unreadable
        if each.file in diff.touched and _has_new_version(each, diff.before.get(each.file, b""))
    ]
    pinned = {pin.provider for pin in new.found}
    old_feeds, _ = _feeds(_feed_files(before), local_notes)
    for feed in feeds:
        earlier = [each for each in old_feeds if each.file.name == feed.file.name]
        same = nearest(earlier, feed.file.manifest.file, lambda each: each.file.manifest.file)
        is_touched = feed.file.manifest.file in diff.touched
        change = (
            _feed_change(same[0] if same else None, feed, feed.provider in pinned) if is_touched else None
        )
        if change:
            changes.append(change)
        elif feed.provider not in pinned and (version := span_between(feed.spec, feed.spec)[0]):
            untouched.append(_feed_pin(feed, version))
    for file, error in invalid:
        # An invalid feed may hold the source and the acknowledgements of whatever moves.
        if file.manifest.file in diff.touched or (changes and _is_whole(file)):
            changes.append(
                PinChange(None, _stand_in(file.manifest.document, file.name), f"has an invalid feed: {error}")
            )
    return PullRequest(
        sorted(changes, key=lambda each: (each.new.file, each.new.line)), untouched, feeds, before
    )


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
    return Pin(
        feed.provider, feed.provider, Installer.MANIFESTS, version.text, manifest.file, line, FEED_KIND
    )
