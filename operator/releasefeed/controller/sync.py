"""The step of a reconcile that brings the stored releases up to date: when to fetch, and what then."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.status import FeedStatus
from releasefeed.api.versions import Version, parse_version
from releasefeed.cluster.feeds import Feed
from releasefeed.controller.fetch import Fetch, SyncInputs, Trigger, open_feed_source
from releasefeed.controller.memory import FeedMemory, LastSync
from releasefeed.controller.retry import Retry, failures_as_feed_errors
from releasefeed.controller.store import FeedReleases
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.checkpoints import outage_in
from releasefeed.pipeline.comparing import hops_of, pairs_to_compare
from releasefeed.upgrade.coverage import unstored


@dataclass(frozen=True)
class FeedState:
    """A feed and all that belongs to it, as one reconcile finds them."""

    feed: Feed
    spec: FeedSpec
    status: FeedStatus  # the one that is being worked out
    releases: FeedReleases
    config_map: Mapping[str, bytes]
    running: Version | None

    @property
    def sync_inputs(self) -> SyncInputs:
        trigger = Trigger(self.feed.generation, self.feed.request, hash(frozenset(self.config_map.items())))
        # While the installed version cannot be read, the releases that it needed stay.
        last_read = self.spec.upgrade and self.status.checkpoint and self.status.checkpoint.installed
        return SyncInputs(trigger, self.running or parse_version(last_read or ""))


def sync_releases(
    state: FeedState, memory: FeedMemory, now: float, workers: Workers, network: Network, *, is_retry: bool
) -> Fetch | None:
    """Gives the fetch, if a sync has now ended. A slow one stays in `memory` for a later reconcile."""
    if memory.fetch is None:
        starts = _is_due(state, memory, now, is_retry=is_retry)
    else:
        starts = memory.fetch.has_ended and _is_outdated(memory.fetch, state)
    if starts:
        memory.retry = memory.retry.begun() if is_retry else Retry()
        opened = open_feed_source(state.feed, state.spec, state.config_map, network)
        must_read = not state.releases.are_intact or _lacks_finder(state, memory)
        known = None if must_read else state.status.checkpoint
        memory.fetch = Fetch(workers, opened, state.sync_inputs, known, now)
    fetch = memory.fetch
    # It may have ended since the check above. It then wakes the feed, and is looked at again.
    if fetch is None or not fetch.has_ended or _is_outdated(fetch, state):
        return None
    memory.fetch = None
    error, outage = None, None
    try:
        with failures_as_feed_errors():
            outage = _store(fetch, state, memory)
    except FeedError as caught:
        error = caught
    interval = state.spec.interval_seconds
    if failure := error or outage:
        memory.retry = memory.retry.after(failure, interval, now)
    # Jitter spreads feeds that were applied together.
    memory.last_sync = LastSync(
        fetch.inputs, error, None if failure else now + interval * random.uniform(0.95, 1)
    )
    return fetch


def _is_due(state: FeedState, memory: FeedMemory, now: float, *, is_retry: bool) -> bool:
    last, inputs = memory.last_sync, state.sync_inputs
    if last is None or last.inputs.trigger != inputs.trigger:
        return True
    if is_retry if last.next_at is None else now >= last.next_at:
        return True
    if last.error:
        return False
    if not state.releases.are_intact:
        return True
    # A finished upgrade costs no call to the source, unless the new plan needs what is not at hand.
    return inputs.installed != last.inputs.installed and (
        _lacks_releases(state) or _lacks_finder(state, memory)
    )


def _is_outdated(fetch: Fetch, state: FeedState) -> bool:
    return fetch.inputs != state.sync_inputs or (fetch.known is not None and not state.releases.are_intact)


def _lacks_releases(state: FeedState) -> bool:
    releases = state.releases.by_version.values()
    return state.running is not None and any(unstored(state.spec, state.running, state.status, releases))


def _lacks_finder(state: FeedState, memory: FeedMemory) -> bool:
    """After a restart, only a full read tells where the CRDs still to be compared are."""
    if not state.spec.crds or memory.comparisons.finder:
        return False
    releases = state.releases.by_version
    hops = hops_of(state.spec, releases.values(), state.running)
    return any(pairs_to_compare(state.spec, releases, hops, was_requested=_was_requested(state)))


def _was_requested(state: FeedState) -> bool:
    return state.feed.request != state.status.last_handled_request


def _store(fetch: Fetch, state: FeedState, memory: FeedMemory) -> FeedError | None:
    """Gives the outage, if one cost a guide or a release's notes."""
    finder = memory.comparisons.finder
    if fetched := fetch.result():
        finder = state.releases.replace(fetched, fetch.opened, fetch.inputs.installed)
    elif finder:
        finder = replace(finder, source=fetch.opened.source)
    memory.comparisons.begin_round(finder, was_requested=_was_requested(state))
    return outage_in(fetched) if fetched else None
