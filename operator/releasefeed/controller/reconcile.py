"""One reconcile: from a feed, what is remembered of it and the time, to its status and a delay.

Every trigger ends here, and it works from the current state: observe, sync, compare, plan. The source is
asked only when that is due, so an upgrade, a new object or a comparison is reported without a call to it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.fitting import fit_plan
from releasefeed.api.limits import OBJECT_BYTES
from releasefeed.api.plan import Unchecked
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.sizes import encoded_size, stored_size
from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.api.versions import Version
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import Feed
from releasefeed.controller import conditions
from releasefeed.controller.fetch import read_notes_config_map
from releasefeed.controller.memory import FeedMemory
from releasefeed.controller.retry import Retry, failures_as_feed_errors
from releasefeed.controller.state import FeedState
from releasefeed.controller.store import FeedReleases
from releasefeed.controller.sync import sync_releases
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network
from releasefeed.pipeline.checkpoints import config_map_digest
from releasefeed.pipeline.comparing import pairs_to_compare
from releasefeed.pipeline.inputs import stored_inputs
from releasefeed.pipeline.live import installed_version, look_at
from releasefeed.pipeline.staleness import failing, stale
from releasefeed.upgrade.planner import make_plan

_CONDITIONS_BYTES = 16 * 1024
_LONGEST_FETCH_SECONDS = 600


@dataclass(frozen=True)
class SyncOutcome:
    seconds: float
    error: FeedError | None


@dataclass(frozen=True)
class Reconciled:
    status: FeedStatus
    delay: float = math.inf
    interval: float | None = None  # of a feed that is being synced
    sync: SyncOutcome | None = None  # if one ended


@dataclass(frozen=True)
class Reconciler:
    cluster: Cluster  # for all that a verdict rests on
    network: Network
    workers: Workers
    operator_namespace: str

    def reconcile(self, feed: Feed, memory: FeedMemory, now: float) -> Reconciled:
        status = feed.status.model_copy(update=dict(memory.source or ()))
        if feed.is_suspended:
            memory.last_sync = memory.fetch = None
            conditions.mark_unattended(status, feed.generation, "Suspended", "the feed is suspended", now)
            return Reconciled(status)
        if status.upgrade and not conditions.are_about(status, feed.generation):
            # The verdict on the old spec goes first, however long the new one takes.
            conditions.mark_progressing(status, feed.generation, now)
            return Reconciled(status, delay=0)
        is_retry = now >= memory.retry.at
        if is_retry:
            memory.begin_retry()
        spec = None
        try:
            with failures_as_feed_errors():
                spec = resolve_spec(feed.manifest["spec"])
                outcome = self._take_steps(feed, spec, status, memory, now, is_retry=is_retry)
        except FeedError as error:
            memory.retry = memory.retry.after(error, spec.interval_seconds if spec else math.inf, now)
            _report_failure(feed, status, error, now)
            outcome = SyncOutcome(0, error)
        memory.source = status.of_source()
        if memory.retry.at == math.inf and not memory.has_work_under_way:
            memory.retry = Retry()
        interval = spec.interval_seconds if spec else None
        return Reconciled(status, _next_due(memory, interval, now) - now, interval, outcome)

    def _take_steps(
        self,
        feed: Feed,
        spec: FeedSpec,
        status: FeedStatus,
        memory: FeedMemory,
        now: float,
        *,
        is_retry: bool,
    ) -> SyncOutcome | None:
        installed = installed_version(self.cluster, spec, feed.namespace)
        state = self._observe(feed, spec, status, installed)
        fetch = sync_releases(state, memory, now, self.workers, self.network, is_retry=is_retry)
        if memory.fetch and not _was_ready(feed, status):  # There is nothing to plan from until it ends.
            if status.observed_generation != feed.generation:
                conditions.mark_progressing(status, feed.generation, now)
            return None
        error = memory.last_sync.error if memory.last_sync else None
        plan_is_final = self._compare(state, memory, now, can_download=error is None)
        self._plan(state, installed, _unchecked(state, memory, error, now))
        if plan_is_final and not memory.fetch:
            status.last_handled_request = feed.request
        conditions.mark_synced(status, feed.generation, error, now)
        return SyncOutcome(fetch.seconds, error) if fetch else None

    def _observe(
        self, feed: Feed, spec: FeedSpec, status: FeedStatus, installed: Version | Unchecked
    ) -> FeedState:
        config_map = read_notes_config_map(self.cluster, feed.namespace, spec)
        running = installed if isinstance(installed, Version) else None
        return FeedState(feed, spec, status, FeedReleases(feed, spec, status), config_map, running)

    def _compare(self, state: FeedState, memory: FeedMemory, now: float, *, can_download: bool) -> bool:
        """Stores the comparisons that have ended, and starts more. True if the plan waits for none."""
        spec, comparisons, hops = state.spec, memory.comparisons, state.hops_from(state.running)
        if results := comparisons.collect():
            state.releases.record(results, hops)
        for error in (*(result.error for result in results), memory.bundled.collect(state)):
            if error and error.transient:
                memory.retry = memory.retry.after(error, spec.interval_seconds, now)
        if not can_download:
            return True
        bundled_are_read = not hops or memory.bundled.start(state, hops, self.cluster, self.network)
        if not spec.crds:
            return bundled_are_read
        for_plan, for_releases = pairs_to_compare(
            spec, state.releases.by_version, hops, was_requested=comparisons.were_requested
        )
        comparisons.start(for_plan, for_releases)
        return bundled_are_read and not comparisons.untried(for_plan)

    def _plan(self, state: FeedState, installed: Version | Unchecked, unchecked: list[Unchecked]) -> None:
        feed, status = state.feed, state.status
        if state.spec.upgrade is None:
            status.upgrade = status.cluster = status.installed_version = status.releases_behind = None
            return
        releases, running = state.releases.by_version, state.running
        inputs = stored_inputs(feed.name, state.spec, status, releases.values(), installed, unchecked)
        is_trusted = feed.namespace == self.operator_namespace
        view = look_at(self.cluster, feed.namespace, [inputs], all_namespaces=is_trusted) if running else None
        plan = make_plan(view.applied_to(inputs) if view else inputs)
        status.upgrade, status.cluster = None, view.facts if view else None
        status.installed_version = running.text if running else None
        status.releases_behind = _releases_above(running, releases.values()) if running else None
        taken = encoded_size(orjson.dumps(feed.manifest | {"status": None})) + stored_size(status)
        status.upgrade = fit_plan(plan, OBJECT_BYTES - _CONDITIONS_BYTES - taken)


def _releases_above(running: Version, releases: Iterable[Release]) -> int:
    return sum(each.semver > running and not (each.prerelease or each.withdrawn) for each in releases)


def _was_ready(feed: Feed, status: FeedStatus) -> bool:
    ready = status.condition(ConditionType.READY)
    return status.observed_generation == feed.generation and ready is not None and ready.status == "True"


def _unchecked(state: FeedState, memory: FeedMemory, error: FeedError | None, now: float) -> list[Unchecked]:
    """Why the stored releases cannot be vouched for."""
    fetch, checkpoint = memory.fetch, state.status.checkpoint
    if error:
        return [failing(error)]
    if not state.releases.are_intact:
        return [stale("a ProviderRelease was edited or deleted, and is being restored")]
    if fetch and now >= _overdue_at(fetch.started_at, state.spec.interval_seconds):
        return [stale("the sync is overdue: its source is still being read")]
    if fetch and checkpoint and checkpoint.config_map != config_map_digest(state.config_map):
        return [stale("the ConfigMap has changed, and is being read")]
    return []


def _report_failure(feed: Feed, status: FeedStatus, error: FeedError, now: float) -> None:
    status.last_handled_request = feed.request
    if feed.manifest["spec"].keys() & {"provider", "upgrade"}:
        conditions.withhold_verdict(status, failing(error))
    else:
        status.upgrade = None
    conditions.mark_synced(status, feed.generation, error, now)


def _overdue_at(fetch_started_at: float, interval: float | None) -> float:
    return fetch_started_at + min(interval or math.inf, _LONGEST_FETCH_SECONDS)


def _next_due(memory: FeedMemory, interval: float | None, now: float) -> float:
    """A time that has passed was met by a failure, and then the retry clock counts."""
    if memory.fetch:
        due = _overdue_at(memory.fetch.started_at, interval)
    else:
        due = (memory.last_sync and memory.last_sync.next_at) or math.inf
    return min(memory.retry.at, due if due > now else math.inf)
