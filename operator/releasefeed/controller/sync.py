"""The operator's pipeline for one feed: fetch, store, compare, plan, report.

Every trigger reaches `FeedSync.run`, which works from the current state. The source is asked only
when that is due, so a finished upgrade or a finished comparison is reported without a call to it.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import orjson

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec
from releasefeed.api.limits import OBJECT_BYTES
from releasefeed.api.plan import Unchecked
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.sizes import encoded_size, fit_plan, stored_size
from releasefeed.api.status import FeedStatus
from releasefeed.api.versions import Version
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import Feed, Superseded
from releasefeed.cluster.lease import Lease
from releasefeed.controller import conditions
from releasefeed.controller.backoff import seconds_until_fetch
from releasefeed.controller.comparisons import Backlog, Lanes
from releasefeed.controller.events import announce_status
from releasefeed.controller.store import MIRRORED_FIELDS, Mirror, open_feed_source
from releasefeed.net.network import Network
from releasefeed.net.session import Session
from releasefeed.pipeline.comparing import CrdFinder, Pair, hops_of, pairs_for_plan, pairs_for_releases
from releasefeed.pipeline.live import ClusterView, installed_version
from releasefeed.pipeline.staleness import failing, stale
from releasefeed.upgrade.coverage import unstored
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan

log = logging.getLogger(__name__)

_INSTALLED_CHECK_SECONDS = 15
_SLOW_ANSWER_SECONDS = 0.3
_CONDITIONS_BYTES = 16 * 1024


@dataclass(frozen=True)
class Shared:
    """What every feed of one operator works with."""

    cluster: Cluster
    network: Network
    operator_namespace: str
    lease: Lease
    lanes: Lanes = field(default_factory=Lanes)


class FeedSync:
    """What the operator remembers of one feed. Losing it costs only conditional requests."""

    def __init__(self, shared: Shared, feed: Feed, wake: Callable[[], None]) -> None:
        self.uid, self.namespace, self.term = feed.uid, feed.namespace, shared.lease.term
        self.backlog = Backlog(shared.lanes, wake)
        self.spec: FeedSpec | None = None
        self.error: FeedError | None = None
        self._shared = shared
        self._trigger: tuple[int, str | None] | None = None
        self._next_fetch = 0.0
        self._failures = 0
        self._mirrored: dict[str, object] = {}
        self._session: Session | None = None
        self._finder: CrdFinder | None = None
        self._installed: Version | Unchecked | None = None
        self._view = self._look_around()

    @property
    def seconds_until_due(self) -> float:
        until_work = min(self._next_fetch, self.backlog.retry_at) - time.monotonic()
        watches_installed = self.spec is not None and self.spec.reads_installed_version
        return min(until_work, _INSTALLED_CHECK_SECONDS) if watches_installed else until_work

    @property
    def waits_on_source(self) -> bool:
        session = self._session
        return session is not None and session.seconds_waiting > _SLOW_ANSWER_SECONDS

    def is_idle(self) -> bool:
        """True if nothing is due, and the installed version is still the one that was planned from."""
        if self.spec is None or self.seconds_until_due <= 0:
            return False
        with suppress(FeedError):  # A run reports it.
            return installed_version(self._shared.cluster, self.spec, self.namespace) == self._installed
        return False

    def run(self, feed: Feed) -> bool:
        """True if it asked the source."""
        # What is remembered wins, since the last write may have failed or been left out.
        before, status = feed.status, feed.status.model_copy(update=self._mirrored)
        status.operator_lease = str(self._shared.lease)
        if time.monotonic() >= self.backlog.retry_at:
            self.backlog.start_round(retry_all=False)
        if feed.is_suspended:
            self.spec, self._next_fetch = None, float("inf")
            conditions.mark_unattended(status, feed.generation, "Suspended", "the feed is suspended")
            _write_if_changed(feed, status)
            return False
        if status.observed_generation != feed.generation:
            conditions.mark_progressing(status, feed.generation)
            _write_if_changed(feed, status)
        fetches = self._trigger != (feed.generation, feed.request) or time.monotonic() >= self._next_fetch
        try:
            self._sync(feed, status, fetches)
        except Superseded:
            raise
        except Exception as error:
            self._fail(feed, status, error)
        self._trigger = feed.generation, feed.request
        self._mirrored = {name: getattr(status, name) for name in MIRRORED_FIELDS}
        conditions.mark_synced(status, feed.generation, self.error)
        _write_if_changed(feed, status)
        announce_status(feed, before, status)
        return fetches

    def _sync(self, feed: Feed, status: FeedStatus, fetches: bool) -> None:
        self.spec = None
        self.spec = spec = resolve_spec(feed.manifest["spec"])
        installed = installed_version(feed.cluster, spec, feed.namespace)
        if fetches or installed != self._installed:
            self._installed, self._view = installed, self._look_around()
        running = installed if isinstance(installed, Version) else None
        mirror = Mirror(feed, spec, status, self._finder)
        if fetches:
            self.backlog.start_round(retry_all=feed.request != status.last_handled_request)
            self._fetch(feed, mirror, spec, running)
        plan_is_final = self._compare(mirror, spec, running) if spec.crds else True
        if plan_is_final:
            status.last_handled_request = feed.request
        doubts = self._doubts(mirror, spec, status, running)
        if doubts and not self.error and not fetches:
            self._next_fetch = 0
        self._plan(feed, status, mirror, installed, doubts)

    def _fetch(self, feed: Feed, mirror: Mirror, spec: FeedSpec, installed: Version | None) -> None:
        # After a restart, only a fresh listing tells where the CRDs still to be compared are.
        needs_finder = bool(spec.crds) and not self._finder and any(self._wanted(mirror, spec, installed))
        try:
            opened = open_feed_source(feed, spec, self._shared.network)
            self._session = opened.session
            mirror.fetch(opened, installed, even_if_unchanged=needs_finder)
        except FeedError as error:
            self.error = error
        else:
            self.error, self._finder = None, mirror.finder
        self._schedule(self.error or mirror.passing_fault)

    def _compare(self, mirror: Mirror, spec: FeedSpec, installed: Version | None) -> bool:
        """Stores the comparisons that have finished, and starts more. True if the plan waits for none."""
        outcomes = self.backlog.collect(self._finder, spec.interval_seconds)
        mirror.record(outcomes, hops_of(spec, mirror.releases.values(), installed))
        if self.error:
            return True
        for_plan, for_releases = self._wanted(mirror, spec, installed)
        if self._finder:
            self.backlog.submit(self._finder, for_plan or for_releases, for_plan=bool(for_plan))
        elif for_plan or for_releases:
            self._next_fetch = 0
        return not for_plan

    def _wanted(
        self, mirror: Mirror, spec: FeedSpec, installed: Version | None
    ) -> tuple[list[Pair], list[Pair]]:
        # A change to an asset shows in the list of releases. Any other location has to be asked.
        retry_hops = self.backlog.retry_all or not all(location.asset for location in spec.crds)
        hops = hops_of(spec, mirror.releases.values(), installed)
        for_plan = pairs_for_plan(mirror.releases, hops, retry_all=retry_hops)
        for_releases = pairs_for_releases(mirror.releases, retry_all=self.backlog.retry_all)
        return self.backlog.untried(for_plan), self.backlog.untried(for_releases)

    def _doubts(
        self, mirror: Mirror, spec: FeedSpec, status: FeedStatus, installed: Version | None
    ) -> list[Unchecked]:
        if self.error:
            return [failing(self.error)]
        if not mirror.is_intact:
            return [stale("a ProviderRelease was edited or deleted, and is being restored")]
        return list(unstored(spec, installed, status, mirror.releases.values())) if installed else []

    def _plan(
        self,
        feed: Feed,
        status: FeedStatus,
        mirror: Mirror,
        installed: Version | Unchecked,
        doubts: list[Unchecked],
    ) -> None:
        status.upgrade = status.cluster = status.installed_version = status.releases_behind = None
        if self.spec is None or self.spec.upgrade is None:
            return
        releases = mirror.releases
        if isinstance(installed, Version):
            status.installed_version = installed.text
            status.cluster = self._view.facts(releases.values())
            status.releases_behind = sum(
                version > installed and not release.prerelease for version, release in releases.items()
            )
        plan = make_plan(
            PlanInputs(
                self.spec,
                releases.values(),
                installed,
                cluster=status.cluster or ClusterFacts(),
                examine=self._view.examine,
                unchecked=doubts,
            )
        )
        taken = encoded_size(orjson.dumps(feed.manifest | {"status": None})) + stored_size(status)
        status.upgrade = fit_plan(plan, OBJECT_BYTES - _CONDITIONS_BYTES - taken)

    def _fail(self, feed: Feed, status: FeedStatus, error: Exception) -> None:
        if not isinstance(error, FeedError):
            log.error("the sync failed", exc_info=error)
            error = FeedError(Reason.INTERNAL_ERROR, f"{type(error).__name__} in releasefeed; see its log")
        self.error = error
        self._schedule(error)
        status.last_handled_request = feed.request
        if feed.manifest["spec"].keys() & {"provider", "upgrade"}:
            conditions.cast_doubt(status, failing(error))
        else:
            status.upgrade = None

    def _schedule(self, error: FeedError | None) -> None:
        self._failures = self._failures + 1 if error else 0
        self._next_fetch = time.monotonic() + seconds_until_fetch(self._interval, error, self._failures)

    @property
    def _interval(self) -> float:
        return self.spec.interval_seconds if self.spec else float("inf")

    def _look_around(self) -> ClusterView:
        is_trusted = self.namespace == self._shared.operator_namespace
        return ClusterView(self._shared.cluster, self.namespace, all_namespaces=is_trusted)


def _write_if_changed(feed: Feed, status: FeedStatus) -> None:
    # ETags move with things like download counts, which are not worth a write.
    ignored = {"checkpoint": {"validators"}}
    if status.model_dump(exclude=ignored) != feed.status.model_dump(exclude=ignored):
        feed.write_status(status)
