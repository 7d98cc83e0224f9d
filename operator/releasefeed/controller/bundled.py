"""The providers that a feed's hops move are read between its reconciles, once for each hop and sync."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import BundledProvider
from releasefeed.api.presets import preset_of
from releasefeed.api.resolve import resolve_spec
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import Feed, list_feeds
from releasefeed.controller.fetch import open_feed_source, read_notes_config_map
from releasefeed.controller.state import FeedState
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.bundled import BundledReader
from releasefeed.pipeline.checkpoints import config_map_digest
from releasefeed.pipeline.comparing import Pair
from releasefeed.sources.source import Source
from releasefeed.upgrade.bundled import bundled_moves


@dataclass(frozen=True)
class _OwnFeed:
    """A bundled provider's, beside its host's. It says where to read that provider."""

    spec: FeedSpec
    config_map: str | None


@dataclass
class _Pass:
    """Each sync begins one, and so does a change to `feeds`."""

    reader: BundledReader
    feeds: list[_OwnFeed]
    # What each hop was taken to move when it was read. Its comparison may correct that.
    read: dict[Pair, list[BundledProvider]] = field(default_factory=dict)


@dataclass(frozen=True)
class _HopRead:
    of_pass: _Pass
    hop: Pair
    moves: list[BundledProvider]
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
        ended.of_pass.read[ended.hop] = ended.moves
        return ended.of_pass.reader.outage

    def start(self, state: FeedState, hops: Sequence[Pair], cluster: Cluster, network: Network) -> bool:
        """True if every hop has been read."""
        releases, host = list(state.releases.by_version.values()), preset_of(state.spec)
        moves = {hop: bundled_moves(releases, hop.old, hop.new, host) for hop in hops if hop.old}
        if not (names := {move.name for each in moves.values() for move in each}):
            return True
        feeds = list(_feeds_for(names, cluster, state.feed.namespace))
        if self._pass is None or self._pass.feeds != feeds:
            opener = partial(_open, state.feed, network)
            self._pass = _Pass(BundledReader(state.spec, opener, [each.spec for each in feeds]), feeds)
        hop = next((each for each in moves if moves[each] and moves[each] != self._pass.read.get(each)), None)
        if hop and hop.old and self._running is None:
            changes = self._workers.hop_comparisons.submit(
                self._pass.reader.read_hop, releases, hop.old, hop.new
            )
            self._running = _HopRead(self._pass, hop, moves[hop], changes)
            changes.add_done_callback(lambda _: self._workers.wake())
        return hop is None


def _open(host: Feed, network: Network, spec: FeedSpec) -> Source:
    config_map = read_notes_config_map(host.cluster, host.namespace, spec)
    return open_feed_source(host, spec, config_map, network).source


def _feeds_for(presets: set[str], cluster: Cluster, namespace: str) -> Iterator[_OwnFeed]:
    for feed in list_feeds(cluster, namespace):
        try:
            spec = resolve_spec(feed.manifest["spec"])
        except FeedError:
            continue  # That feed reports it.
        if (preset := preset_of(spec)) and preset.name in presets:
            config_map = None
            with suppress(FeedError):  # The reader meets it too, and reports it.
                config_map = config_map_digest(read_notes_config_map(cluster, namespace, spec))
            yield _OwnFeed(spec, config_map)
