"""The slow half of a sync: reading a feed's source, on a thread of its own and with no write.

A source that is slow or costly thus holds up neither other feeds nor its own feed's verdict.
"""

import time
from collections.abc import Mapping
from concurrent.futures import wait
from dataclasses import replace

from releasefeed.api.feed import FeedSpec
from releasefeed.api.fitting import fit_release
from releasefeed.api.status import Checkpoint
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import Feed, read_config_map, read_secret
from releasefeed.controller.state import SyncInputs
from releasefeed.controller.throttle import ThrottledSource
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.checkpoints import OpenSource
from releasefeed.pipeline.fetching import Fetched, fetch_releases
from releasefeed.sources.credentials import credentials_from_secret

_QUICK_SECONDS = 1.5
_SLOW_ANSWER_SECONDS = 0.3


def read_notes_config_map(cluster: Cluster, namespace: str, spec: FeedSpec) -> Mapping[str, bytes]:
    location = spec.source.config_map
    return read_config_map(cluster, namespace, location.name) if location else {}


def open_feed_source(
    feed: Feed, spec: FeedSpec, config_map: Mapping[str, bytes], network: Network
) -> OpenSource:
    credentials = None
    if reference := spec.source.secret_ref:
        secret = read_secret(feed.cluster, feed.namespace, reference.name)
        credentials = credentials_from_secret(secret, reference.name, spec.source)
    return OpenSource(spec, network.session(credentials), config_map)


class Fetch:
    def __init__(
        self, workers: Workers, opened: OpenSource, inputs: SyncInputs, known: Checkpoint | None, now: float
    ) -> None:
        """Starts at once, and returns when it has ended or proves slow. Then its end wakes the feed.

        If the source has not changed since `known`, it is not read.
        """
        self.opened, self.inputs, self.known, self.started_at = opened, inputs, known, now
        self.seconds = 0.0
        self._future = workers.fetches.submit(self._read)
        # Waiting keeps the queue from starting fetches faster than they end, which bounds memory.
        deadline = time.monotonic() + _QUICK_SECONDS
        while not wait([self._future], _SLOW_ANSWER_SECONDS / 2).done:
            if time.monotonic() > deadline or opened.session.seconds_waiting > _SLOW_ANSWER_SECONDS:
                self._future.add_done_callback(lambda _: workers.wake())
                break

    @property
    def has_ended(self) -> bool:
        return self._future.done()

    def result(self) -> Fetched | None:
        """None if the source has not changed."""
        return self._future.result()

    def _read(self) -> Fetched | None:
        started, opened, installed = time.monotonic(), self.opened, self.inputs.installed
        try:
            if self.known and opened.is_unchanged_since(self.known, installed):
                return None
            with ThrottledSource(opened.source) as source:
                fetched = fetch_releases(source, opened.spec, installed)
                # What cannot be stored is let go of within this turn.
                return replace(fetched, releases=[fit_release(each) for each in fetched.releases])
        finally:
            self.seconds = time.monotonic() - started
