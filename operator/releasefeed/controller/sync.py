"""The step of a reconcile that brings the stored releases up to date: when to fetch, and what then."""

import random
from dataclasses import replace

from releasefeed.api.errors import FeedError
from releasefeed.controller.fetch import Fetch, open_feed_source
from releasefeed.controller.memory import FeedMemory, LastSync
from releasefeed.controller.retry import Retry, failures_as_feed_errors
from releasefeed.controller.state import FeedState
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.checkpoints import outage_in
from releasefeed.pipeline.comparing import pairs_to_compare


def sync_releases(
    state: FeedState, memory: FeedMemory, now: float, workers: Workers, network: Network, *, is_retry: bool
) -> Fetch | None:
    """Gives the fetch, if a sync has now ended. A slow one stays in `memory` for a later reconcile."""
    if memory.fetch is None:
        starts = _is_due(state, memory, now, is_retry=is_retry)
    else:
        starts = memory.fetch.has_ended and _is_outdated(memory.fetch, state)
    if starts:
        if not is_retry:  # A sync for any other cause begins afresh, and does all that a retry would.
            memory.retry = Retry()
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
    if inputs.installed == last.inputs.installed:
        return False
    # An upgrade that follows the plan costs no call to the source: all that it needs was read for that plan.
    was_planned = any(hop.new == inputs.installed for hop in state.hops_from(last.inputs.installed))
    return not was_planned or _lacks_finder(state, memory)


def _is_outdated(fetch: Fetch, state: FeedState) -> bool:
    return fetch.inputs != state.sync_inputs or (fetch.known is not None and not state.releases.are_intact)


def _lacks_finder(state: FeedState, memory: FeedMemory) -> bool:
    """After a restart, only a full read tells where the CRDs still to be compared are."""
    if not state.spec.crds or memory.comparisons.finder:
        return False
    releases, hops = state.releases.by_version, state.hops_from(state.running)
    return any(pairs_to_compare(state.spec, releases, hops, was_requested=_was_requested(state)))


def _was_requested(state: FeedState) -> bool:
    return state.feed.request != state.status.last_handled_request


def _store(fetch: Fetch, state: FeedState, memory: FeedMemory) -> FeedError | None:
    """Gives the outage, if one cost a guide or a release's notes."""
    finder = memory.comparisons.finder
    if fetched := fetch.result():
        finder = state.releases.replace(fetched, fetch.opened, fetch.inputs.installed)
    else:
        finder = finder and replace(finder, source=fetch.opened.source)
        if checkpoint := state.status.checkpoint:  # An ETag can move while the content stays.
            checkpoint.validators = fetch.opened.session.validators()
    memory.comparisons.begin_round(finder, was_requested=_was_requested(state))
    memory.bundled.begin_round()
    return outage_in(fetched) if fetched else None
