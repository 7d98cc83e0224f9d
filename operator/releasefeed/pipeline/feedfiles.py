"""ReleaseFeeds in files, as `-f`, `--base` and `--git-diff` read them."""

from dataclasses import dataclass
from functools import cached_property

from releasefeed.api.configdata import config_map_data
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.objects import API_VERSION, FEED_KIND
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import Version, parse_version
from releasefeed.manifests.reading import Manifest, Manifests
from releasefeed.pipeline.inputs import stated_version

_KEYS = {"apiVersion", "kind", "metadata", "spec", "status"}


@dataclass(frozen=True)
class FeedFile:
    manifest: Manifest
    beside: Manifests

    @property
    def name(self) -> str:
        return self.manifest.name

    def spec(self, *, local_notes: bool = False) -> FeedSpec:
        manifest, place = self.manifest, self.manifest.document.name
        if manifest.document.repeated_key:
            raise FeedError(Reason.INVALID_CONTENT, manifest.document.repeated_key)
        if manifest.value.get("apiVersion") != API_VERSION:
            raise FeedError(
                Reason.INVALID_SPEC, f"the apiVersion of the feed in {place} must be {API_VERSION}"
            )
        if misplaced := sorted(map(str, manifest.value.keys() - _KEYS)):
            message = f"{misplaced[0]} in {place} is not a field of a feed; indent it under spec"
            raise FeedError(Reason.INVALID_SPEC, message)
        return resolve_spec(_without_nulls(manifest.value.get("spec")), local_notes=local_notes)

    def config_map(self, name: str) -> dict[str, bytes] | None:
        """The notes, where the files bring the ConfigMap along."""
        found = [each for each in self._config_maps if each.name == name]
        found.sort(
            key=lambda each: (each.namespace != self.manifest.namespace, each.file != self.manifest.file)
        )
        try:
            return config_map_data(found[0].value) if found else None
        except (AttributeError, TypeError, ValueError) as error:
            raise FeedError(Reason.INVALID_SPEC, f"the values of ConfigMap {name} must be text") from error

    @cached_property
    def _config_maps(self) -> list[Manifest]:
        return [each for each in self.beside.read({"ConfigMap"}).objects if each.kind == "ConfigMap"]


def read_feeds(manifests: Manifests) -> list[FeedFile]:
    """A file that may hold a feed and cannot be read is an error, since the plan would lack that feed."""
    objects, left_out = manifests.read({FEED_KIND})
    if left_out:
        raise FeedError(Reason.INVALID_CONTENT, left_out[0].message)
    feeds = [FeedFile(each, manifests) for each in objects if each.kind == FEED_KIND]
    if not feeds:
        raise FeedError(Reason.NOT_FOUND, f"{manifests.name} holds no ReleaseFeed")
    return feeds


def read_feed(manifests: Manifests, name: str | None) -> FeedFile:
    chosen = [each for each in read_feeds(manifests) if name in (None, each.name)]
    if not chosen:
        raise FeedError(Reason.NOT_FOUND, f"{manifests.name} holds no ReleaseFeed named {name}")
    if len(chosen) > 1:
        names = ", ".join(each.name for each in chosen)
        message = f"{manifests.name} holds several feeds ({names}); name one as FEED, or pass --all"
        raise FeedError(Reason.INVALID_SPEC, message)
    return chosen[0]


def span_between(old: FeedSpec, new: FeedSpec) -> tuple[Version | None, Version | None]:
    """The upgrade that an edit of a feed asks for. It may move the installed version, the target or both."""
    start, moved, target = stated_version(old) or _target(old), stated_version(new), _target(new)
    if start and moved and moved != start:
        return start, max(moved, target or moved) if moved > start else moved
    return start, target


def _target(spec: FeedSpec) -> Version | None:
    return parse_version((spec.upgrade and spec.upgrade.target) or "")


def _without_nulls(value: object) -> object:
    """The API server drops a key with nothing after it, such as an emptied `acknowledged:`."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
