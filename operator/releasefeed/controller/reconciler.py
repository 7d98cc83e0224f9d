"""From "this feed is due" to a sync of it, on the leader only."""

import logging
import random
import time
from functools import partial

from releasefeed.api.status import ConditionType
from releasefeed.cluster.client import ClusterError
from releasefeed.cluster.feeds import Feed, Superseded, read_feed
from releasefeed.controller.conditions import mark_unattended
from releasefeed.controller.logs import current_feed
from releasefeed.controller.metrics import Metrics
from releasefeed.controller.queue import Scheduler
from releasefeed.controller.sync import FeedSync, Shared

log = logging.getLogger(__name__)

Key = tuple[str, str]  # namespace and name


class Reconciler:
    def __init__(self, shared: Shared, selector: str, metrics: Metrics) -> None:
        self._shared, self._lease, self._selector, self._metrics = shared, shared.lease, selector, metrics
        self._seen: dict[Key, object] = {}
        self._syncs: dict[Key, FeedSync] = {}
        self._interrupted: set[Key] = set()
        self.scheduler = Scheduler(self._reconcile, self._is_waiting)
        shared.cluster.before_write = self._require_lease

    def notice_feed(self, key: Key, state: object) -> None:
        """`state` is all of a feed that calls for a sync when it changes, and so leaves out its status."""
        if self._seen.get(key) != state:
            self._seen[key] = state
            self.scheduler.wake(key)

    def notice_deletion(self, key: Key) -> None:
        self._seen.pop(key, None)
        self.scheduler.wake(key)

    def notice_release(self, feed: Key) -> None:
        if feed in self._syncs:
            self.scheduler.wake(feed)

    def wake_all(self) -> None:
        for key in list(self._seen):
            self.scheduler.wake(key)

    def _is_waiting(self, key: Key) -> bool:
        sync = self._syncs.get(key)
        return sync is not None and sync.waits_on_source

    def _require_lease(self) -> None:
        if not self._lease.is_held:
            raise Superseded

    def _reconcile(self, key: Key, was_woken: bool) -> float | None:
        current_feed.set("/".join(key))
        if not self._lease.is_held:
            self._drop(key)
            return None
        try:
            delay = self._sync(key, was_woken or key in self._interrupted)
        except Superseded:
            delay = 0.2
        except ClusterError as error:
            log.warning("%s", error)
            delay = random.uniform(1, 4)
        except Exception:
            log.exception("the feed cannot be handled")
            delay = 60
        else:
            self._interrupted.discard(key)
            return delay
        self._interrupted.add(key)
        return delay

    def _sync(self, key: Key, was_woken: bool) -> float | None:
        sync = self._syncs.get(key)
        if sync and not was_woken and sync.is_idle():
            return sync.seconds_until_due
        # Read afresh, since a feed that was deleted while the watch was down gives no event.
        feed = read_feed(self._shared.cluster, *key, self._selector)
        if feed is None:
            self._leave(key)
            return None
        # What was remembered before another replica's turn may be out of date.
        if sync is None or (sync.uid, sync.term) != (feed.uid, self._lease.term):
            self._drop(key)
            sync = self._syncs[key] = FeedSync(self._shared, feed, partial(self.scheduler.wake, key))
        started = time.monotonic()
        fetched = sync.run(feed)
        if fetched:
            self._metrics.count_sync(time.monotonic() - started, sync.error)
            _log_outcome(feed)
        interval = sync.spec.interval_seconds if sync.spec else None
        self._metrics.show(feed, interval, just_synced=fetched and sync.error is None)
        return sync.seconds_until_due

    def _leave(self, key: Key) -> None:
        """A feed that has left the selector must not go on showing a verdict that nobody keeps true."""
        feed = read_feed(self._shared.cluster, *key) if self._selector else None
        if feed and (status := feed.status).operator_lease == str(self._lease):
            status.operator_lease = None
            mark_unattended(
                status, feed.generation, "NotSelected", "no operator's --selector matches this feed"
            )
            feed.write_status(status)
        self._drop(key)

    def _drop(self, key: Key) -> None:
        if sync := self._syncs.pop(key, None):
            sync.backlog.cancel()
        self._metrics.forget(key)


def _log_outcome(feed: Feed) -> None:
    if ready := feed.status.condition(ConditionType.READY):
        level = logging.INFO if ready.status == "True" else logging.WARNING
        log.log(level, "%s: %s", ready.reason, ready.message)
