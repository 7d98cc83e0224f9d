"""The providers that a feed's hops move are read between its reconciles, once for each hop and sync."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.presets import preset_of
from releasefeed.api.resolve import resolve_spec
from releasefeed.cluster.feeds import Feed, list_feeds
from releasefeed.controller.fetch import open_feed_source, read_notes_config_map
from releasefeed.controller.state import FeedState
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.bundled import BundledReader
from releasefeed.pipeline.comparing import Pair
from releasefeed.sources.source import Source
from releasefeed.upgrade.bundled import bundled_moves


@dataclass
class _Pass:
    reader: BundledReader
    read: set[Pair] = field(default_factory=set)


@dataclass(frozen=True)
class _HopRead:
    of_pass: _Pass
    hop: Pair
    changes: Future[list[BundledChanges]]


class BundledReads:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._pass: _Pass | None = None
        self._running: _HopRead | None = None

    @property
    def are_running(self) -> bool:
        return self._running is not None

    def begin_round(self) -> None:
        self._pass = None

    def retry(self) -> None:
        if self._pass and self._pass.reader.outage:
            self._pass = None

    def collect(self, state: FeedState) -> FeedError | None:
        """Stores a read that has ended. Gives the outage, if it met one."""
        ended = self._running
        if ended is None or not ended.changes.done():
            return None
        self._running = None
        state.releases.record_bundled(ended.hop.new, ended.changes.result())
        ended.of_pass.read.add(ended.hop)
        return ended.of_pass.reader.outage

    def start(self, state: FeedState, hops: Sequence[Pair], network: Network) -> bool:
        """True if every hop has been read."""
        releases, host = list(state.releases.by_version.values()), preset_of(state.spec)
        for hop in hops:
            is_read = self._pass and hop in self._pass.read
            if is_read or not (hop.old and bundled_moves(releases, hop.old, hop.new, host)):
                continue
            if self._running is None:
                self._pass = self._pass or _Pass(
                    BundledReader(state.spec, partial(_open, state.feed, network), _specs_beside(state.feed))
                )
                changes = self._workers.hop_comparisons.submit(
                    self._pass.reader.read_hop, releases, hop.old, hop.new
                )
                self._running = _HopRead(self._pass, hop, changes)
                changes.add_done_callback(lambda _: self._workers.wake())
            return False
        return True


def _open(host: Feed, network: Network, spec: FeedSpec) -> Source:
    return open_feed_source(
        host, spec, read_notes_config_map(host.cluster, host.namespace, spec), network
    ).source


def _specs_beside(host: Feed) -> list[FeedSpec]:
    specs = []
    for feed in list_feeds(host.cluster, host.namespace):
        with suppress(FeedError):  # That feed reports it.
            specs.append(resolve_spec(feed.manifest["spec"]))
    return specs
