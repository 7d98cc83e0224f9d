"""A pull request: the versions that it changes, those that it leaves, and the repository's feeds."""

from collections.abc import Sequence
from dataclasses import dataclass

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import Installer
from releasefeed.api.objects import FEED_KIND
from releasefeed.api.presets import preset_of
from releasefeed.api.versions import Version
from releasefeed.bumps.changes import nearest, pin_changes, problem_of, stand_in
from releasefeed.bumps.git import GitDiff
from releasefeed.bumps.pins import Pin, PinChange
from releasefeed.bumps.providers import KnownProviders, provider_of
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.feedfiles import FeedFile, span_between
from releasefeed.pipeline.inputs import stated_version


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
    changes, untouched = pin_changes(diff, before, tree, known)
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
        PinChange(None, stand_in(each.manifest.document, each.name), f"has an invalid feed: {error}")
        for each, error in invalid
        if each.manifest.file in diff.touched or (changes and _is_whole(each))
    ]
    changes.sort(key=lambda each: (each.new.file, each.new.line))
    return PullRequest(changes, untouched, feeds, before)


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
        else PinChange(None, _feed_pin(new, end), problem_of(None, _feed_pin(new, end)))
    )


def _feed_pin(feed: RepositoryFeed, version: Version) -> Pin:
    manifest = feed.file.manifest
    field = ("installed", "version") if version == stated_version(feed.spec) else ("target",)
    line = manifest.line_of(("spec", "upgrade", *field))
    preset = preset_of(feed.spec)
    component = preset.components[0] if preset and preset.components else feed.provider
    return Pin(feed.provider, component, Installer.MANIFESTS, version.text, manifest.file, line, FEED_KIND)
