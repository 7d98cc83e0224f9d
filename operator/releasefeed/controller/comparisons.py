"""CRD comparisons run beside a feed's syncs, so that a large one delays neither this feed nor another."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.controller.backoff import seconds_until_fetch
from releasefeed.pipeline.comparing import ComparisonResult, CrdFinder, Pair

log = logging.getLogger(__name__)

# After this long a batch hands in what it has, and the other feeds get their turn.
_BATCH_SECONDS = 3


@dataclass(frozen=True)
class Lanes:
    """Shared by all feeds. Most of these threads wait on downloads; `comparing` limits those at work."""

    for_plans: Executor = field(default_factory=lambda: ThreadPoolExecutor(8, "plan-crds"))
    for_releases: Executor = field(default_factory=lambda: ThreadPoolExecutor(6, "release-crds"))


class Backlog:
    def __init__(self, lanes: Lanes, wake: Callable[[], None]) -> None:
        self._lanes, self._wake = lanes, wake
        self._running: dict[Executor, Future[None]] = {}
        self._finished: deque[ComparisonResult] = deque()
        self._tried: set[Pair] = set()
        self._failed_rounds = 0  # in a row
        self.retry_all = False
        # After an outage, only the downloads are tried again: a fetch would spend the forge's quota.
        self.retry_at = math.inf

    def start_round(self, *, retry_all: bool) -> None:
        """Lets what failed be tried once more; with `retry_all`, even what looks broken for good."""
        batch = self._running.get(self._lanes.for_plans)
        if not retry_all and batch and (self._finished or not batch.done()):
            # The round under way ends first, or a host that hangs would keep it at its first hop.
            self.retry_at = max(self.retry_at, time.monotonic() + _BATCH_SECONDS)
            return
        self._tried.clear()
        self._failed_rounds = self._failed_rounds + 1 if self.retry_at < math.inf else 0
        self.retry_all, self.retry_at = retry_all, math.inf

    def untried(self, pairs: list[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair not in self._tried]

    def collect(self, finder: CrdFinder | None, interval: float) -> list[ComparisonResult]:
        """What has finished, apart from comparisons of inputs that have changed since."""
        finished = [self._finished.popleft() for _ in range(len(self._finished))]
        current = [each for each in finished if finder and each.comparison.inputs == finder.inputs(each.pair)]
        self._tried.update(each.pair for each in current)
        for error in (each.error for each in current if each.error and each.error.transient):
            wait = seconds_until_fetch(interval, error, self._failed_rounds + 1)
            self.retry_at = min(self.retry_at, time.monotonic() + wait)
        return current

    def submit(self, finder: CrdFinder, pairs: list[Pair], *, for_plan: bool) -> None:
        lane = self._lanes.for_plans if for_plan else self._lanes.for_releases
        if pairs and not self._finished and (lane not in self._running or self._running[lane].done()):
            self._running[lane] = lane.submit(self._compare, finder, pairs)
            self._running[lane].add_done_callback(lambda _: self._wake())

    def cancel(self) -> None:
        for batch in self._running.values():
            batch.cancel()

    def _compare(self, finder: CrdFinder, pairs: list[Pair]) -> None:
        deadline = time.monotonic() + _BATCH_SECONDS
        for pair in pairs:
            try:
                self._finished.append(finder.compare(pair))
            except Exception:
                log.exception("comparing the CRDs of %s failed", pair.new)
                failed = Comparison(state=CrdsState.UNAVAILABLE, message="releasefeed failed; see its log")
                self._finished.append(finder.outcome(pair, failed))
            if time.monotonic() > deadline:
                return
