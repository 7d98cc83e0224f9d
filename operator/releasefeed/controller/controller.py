"""From "this feed is due" to a reconcile of it, on the leader only. Nothing else writes a feed's status."""

import logging
import math
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.cluster.client import Cluster, ClusterError
from releasefeed.cluster.feeds import Feed, Superseded, read_feed
from releasefeed.cluster.lease import Lease
from releasefeed.cluster.reads import Fingerprints, RecordingCluster, Snapshot
from releasefeed.controller.conditions import mark_unattended
from releasefeed.controller.events import announce_status
from releasefeed.controller.logs import current_feed
from releasefeed.controller.memory import FeedMemory
from releasefeed.controller.metrics import Metrics
from releasefeed.controller.progress import Deadlines, FeedKey
from releasefeed.controller.queue import WorkQueue
from releasefeed.controller.reconcile import Reconciler
from releasefeed.controller.refresh import outdated
from releasefeed.controller.workers import Workers

log = logging.getLogger(__name__)


@dataclass
class _Tracked:
    uid: str
    term: int  # What was remembered before another replica's turn may be out of date.
    workers: Workers
    memory: FeedMemory
    fingerprints: Fingerprints = field(default_factory=dict)  # of what its status rests on
    read_at: float = math.inf


class Controller:
    def __init__(
        self,
        reconciler: Reconciler,
        lease: Lease,
        selector: str,
        metrics: Metrics,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._reconciler, self._cluster, self._lease = reconciler, reconciler.cluster, lease
        self._selector, self._metrics, self._clock = selector, metrics, clock
        self._seen: dict[FeedKey, object] = {}
        self._tracked: dict[FeedKey, _Tracked] = {}
        self._snapshot = Snapshot(self._cluster)
        self.queue = WorkQueue(self._process)
        self.deadlines = Deadlines(clock)
        self._cluster.connection.before_write = self._require_lease

    def notice_feed(self, key: FeedKey, uid: str, state: object) -> None:
        """`state` is all of a feed that calls for a reconcile when it changes, so not its status."""
        if self._seen.get(key) != (uid, state):
            self._seen[key] = uid, state
            self.deadlines.add(key, uid)
            self._wake(key)

    def notice_deletion(self, key: FeedKey) -> None:
        self._seen.pop(key, None)
        self.deadlines.remove(key)
        self._wake(key)

    def notice_release(self, feed: FeedKey) -> None:
        if feed in self._tracked:
            self._wake(feed)

    def wake_all(self) -> None:
        for key in list(self._seen):
            self._wake(key)

    def refresh(self) -> None:
        """Wakes the feeds whose status rests on something in the cluster that has changed."""
        started, self._snapshot = self._clock(), Snapshot(self._cluster)
        tracked = dict(self._tracked) if self._lease.is_held else {}
        for key in outdated(self._cluster, {key: each.fingerprints for key, each in tracked.items()}):
            self._wake(key)
        self.deadlines.refreshed_at = started

    def _wake(self, key: FeedKey) -> None:
        self.deadlines.expect(key)
        self.queue.wake(key)

    def _require_lease(self) -> None:
        if not self._lease.is_held:
            raise Superseded

    def _process(self, key: FeedKey) -> float:
        current_feed.set("/".join(key))
        if not self._lease.is_held:
            self._forget(key)
            return math.inf
        self.deadlines.expect(key)
        try:
            # Read afresh, since a feed that was deleted while the watch was down gives no event.
            feed = read_feed(self._cluster, *key, self._selector)
            return self._reconcile(key, feed) if feed else self._leave(key)
        except Superseded:
            return 0.2
        except ClusterError as error:  # There is no status to put it in.
            log.warning("%s", error)
            return random.uniform(1, 4)
        except Exception:
            log.exception("the feed cannot be handled")
            return 60

    def _reconcile(self, key: FeedKey, feed: Feed) -> float:
        tracked, before = self._track(key, feed), feed.status
        cluster = RecordingCluster(self._view_for(feed, tracked))
        reconciler = replace(self._reconciler, cluster=cluster, workers=tracked.workers)
        result = reconciler.reconcile(feed, tracked.memory, self._clock())
        tracked.fingerprints, tracked.read_at = cluster.fingerprints, time.monotonic()
        if result.sync:
            self._metrics.count_sync(key, result.sync.seconds, result.sync.error, self._clock())
        self._write(feed, before, result.status.model_copy(update={"operator_lease": str(self._lease)}))
        self._metrics.show(feed, result.status, result.interval)
        if result.sync and (ready := result.status.condition(ConditionType.READY)):
            level = logging.WARNING if result.sync.error else logging.INFO
            log.log(level, "%s: %s", ready.reason, ready.message)
        # Until its first sync ends, a new leader cannot tell how old the stored releases are.
        if tracked.memory.last_sync or not tracked.memory.fetch:
            self.deadlines.meet(key, result.delay)
        return result.delay

    def _track(self, key: FeedKey, feed: Feed) -> _Tracked:
        tracked = self._tracked.get(key)
        if tracked is None or (tracked.uid, tracked.term) != (feed.uid, self._lease.term):
            self._forget(key)
            workers = replace(self._reconciler.workers, wake=partial(self._wake, key))
            tracked = _Tracked(feed.uid, self._lease.term, workers, FeedMemory.blank(workers))
            self._tracked[key] = tracked
        return tracked

    def _view_for(self, feed: Feed, tracked: _Tracked) -> Cluster:
        """The shared snapshot, unless it is older than this feed's last look, or a person just asked."""
        last, snapshot = tracked.memory.last_sync, self._snapshot
        asked = last and (last.inputs.trigger.generation, last.inputs.trigger.request)
        is_routine = asked == (feed.generation, feed.request)
        return snapshot if is_routine and snapshot.taken_at > tracked.read_at else self._cluster

    def _leave(self, key: FeedKey) -> float:
        """A feed that has left the selector must not go on showing a verdict that nobody keeps true."""
        feed = read_feed(self._cluster, *key) if self._selector else None
        if feed and (status := feed.status).operator_lease == str(self._lease):
            status.operator_lease = None
            message = "no operator's --selector matches this feed"
            mark_unattended(status, feed.generation, "NotSelected", message, self._clock())
            self._write(feed, feed.status, status)
        self._forget(key)
        self.deadlines.meet(key, math.inf)
        return math.inf

    def _forget(self, key: FeedKey) -> None:
        if tracked := self._tracked.pop(key, None):
            tracked.memory.comparisons.cancel()
        self._metrics.forget(key)

    @staticmethod
    def _write(feed: Feed, before: FeedStatus, status: FeedStatus) -> None:
        # ETags move with things like download counts, which are not worth a write.
        ignored = {"checkpoint": {"validators"}}
        if status.model_dump(exclude=ignored) != before.model_dump(exclude=ignored):
            feed.write_status(status)
            announce_status(feed, before, status)
