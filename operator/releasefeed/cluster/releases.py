"""The ProviderReleases of one feed. Each is written whole, and only when its content differs."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http import HTTPStatus

import orjson

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.ids import digest
from releasefeed.api.model import Json
from releasefeed.api.objects import (
    API_VERSION,
    DIGEST_ANNOTATION,
    FEED_LABEL,
    RELEASES,
    content_digest,
    feed_label,
    from_manifest,
    recorded_digest,
    release_name,
    to_manifest,
)
from releasefeed.api.release import Release
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.feeds import Feed

_WRITERS = 8
_one_past_the_cache = threading.Lock()  # A few such lists at once can bring an API server to a halt.


def stored_manifests(
    cluster: Cluster,
    namespace: str | None,
    feed: str | None,
    *,
    metadata_only: bool = False,
    cached: bool = True,
) -> Iterator[Json]:
    """Past its cache, the API server may decode every release of the namespace to find one feed's."""
    selector = f"{FEED_LABEL}={feed_label(feed)}" if feed else ""
    path = path_of(API_VERSION, RELEASES, namespace)
    return cluster.items(path, selector=selector, metadata_only=metadata_only, cached=cached)


@dataclass(frozen=True, slots=True)
class _Stored:
    metadata: Json
    content: str | None = None  # the digest of what it really holds, once that was read

    @property
    def digest(self) -> str | None:
        """The recorded one, unless the content is known to differ from it."""
        recorded = recorded_digest(self.metadata)
        return recorded if self.content in (None, recorded) else None


class ReleaseStore:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._cluster = feed.cluster
        self._stored: dict[str, _Stored] = {}

    def __len__(self) -> int:
        return len(self._stored)

    @property
    def inventory(self) -> str:
        """Changes whenever a release is created, edited, disowned or deleted."""
        return digest(
            {
                name: [
                    each.metadata["uid"],
                    each.metadata["generation"],
                    each.digest,
                    self._is_owned(each.metadata),
                ]
                for name, each in self._stored.items()
            }
        )

    def look(self, expected: str | None) -> None:
        """Lists only metadata, which is enough for `inventory`."""
        self._list(expected, metadata_only=True)

    def load(self, expected: str | None) -> list[Release]:
        """The releases that are still as the operator wrote them."""
        releases, manifests = [], deque(self._list(expected, metadata_only=False))
        while manifests:
            manifest = manifests.popleft()  # so that not all are held twice, as JSON and as a model
            metadata, content = manifest["metadata"], content_digest(manifest)
            self._stored[metadata["name"]] = _Stored(metadata, content)
            if recorded_digest(metadata) == content:
                releases.append(from_manifest(manifest))
        return releases

    def save(self, releases: Iterable[Release]) -> None:
        with ThreadPoolExecutor(_WRITERS) as writers:
            try:
                conflicts = [name for name in writers.map(self._save, releases) if name]
            finally:
                writers.shutdown(cancel_futures=True)
        if conflicts:
            raise FeedError(
                Reason.NAME_CONFLICT,
                f"ProviderRelease {conflicts[0]} belongs to something else and was left alone; "
                "rename this feed, or delete that object",
            )

    def keep_only(self, releases: Iterable[Release]) -> None:
        wanted = {release_name(self._feed.name, release.version) for release in releases}
        for name in self._stored.keys() - wanted:
            options = {"preconditions": {"uid": self._stored[name].metadata["uid"]}}
            try:
                self._cluster.request("DELETE", self._path(name), body=options)
            except ClusterError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    raise
            del self._stored[name]

    def _list(self, expected: str | None, *, metadata_only: bool) -> list[Json]:
        """The cache is believed only if it shows the `expected` inventory, or if none is expected yet."""
        ours = self._list_once(metadata_only=metadata_only, cached=True)
        if expected in (None, self.inventory):
            return ours
        with _one_past_the_cache:  # By its turn, a cache that only lagged has often caught up.
            ours = self._list_once(metadata_only=metadata_only, cached=True)
            if expected == self.inventory:
                return ours
            return self._list_once(metadata_only=metadata_only, cached=False)

    def _list_once(self, *, metadata_only: bool, cached: bool) -> list[Json]:
        feed = self._feed
        found = stored_manifests(
            feed.cluster, feed.namespace, feed.name, metadata_only=metadata_only, cached=cached
        )
        ours = [each for each in found if self._owners(each["metadata"]) <= {feed.name}]
        self._stored = {each["metadata"]["name"]: _Stored(each["metadata"]) for each in ours}
        return ours

    def _save(self, release: Release) -> str | None:
        """Gives the object's name if it belongs to something else."""
        manifest = to_manifest(release, self._feed.name)
        name, content = manifest["metadata"]["name"], content_digest(manifest)
        stored = self._stored.get(name)
        if stored and stored.content == stored.digest == content and self._is_owned(stored.metadata):
            return None
        try:
            self._write(manifest, content, stored.metadata if stored else None)
        except ClusterError as error:
            if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                raise
            current = self._cluster.get(self._path(name))
            if current and (self._owners(current["metadata"]) or {current["spec"]["feed"]}) != {
                self._feed.name
            }:
                return str(name)
            self._write(manifest, content, current["metadata"] if current else None)
        return None

    def _write(self, manifest: Json, content: str, current: Json | None) -> None:
        name, kept = manifest["metadata"]["name"], current or {}
        metadata = {key: value for key, value in kept.items() if key != "managedFields"} | {
            "name": name,
            "labels": kept.get("labels", {}) | manifest["metadata"]["labels"],
            "annotations": kept.get("annotations", {}) | {DIGEST_ANNOTATION: content},
            # Without blockOwnerDeletion, which would need rights on finalizers.
            "ownerReferences": [self._feed.reference | {"controller": True}],
        }
        method, path = ("PUT", self._path(name)) if current else ("POST", self._path(None))
        written = self._cluster.write_quietly(method, path, orjson.dumps(manifest | {"metadata": metadata}))
        self._stored[name] = _Stored(written["metadata"], content)

    def _is_owned(self, metadata: Json) -> bool:
        return any(owner["uid"] == self._feed.uid for owner in metadata.get("ownerReferences", []))

    @staticmethod
    def _owners(metadata: Json) -> set[str]:
        """By name, so that a feed that was deleted and created again takes its releases back."""
        return {owner["name"] for owner in metadata.get("ownerReferences", [])}

    def _path(self, name: str | None) -> str:
        return path_of(API_VERSION, RELEASES, self._feed.namespace, name)
