"""CRD comparisons run between a feed's reconciles, so that a large one delays no feed."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.controller.workers import Workers
from releasefeed.pipeline.comparing import ComparisonResult, CrdFinder, Pair

log = logging.getLogger(__name__)

# After this long a batch hands in what it has, and the other feeds get their turn.
_BATCH_SECONDS = 3


@dataclass(eq=False)
class _Round:
    """Each sync begins one. In it a pair is compared once, unless its download meets an outage."""

    was_requested: bool = False
    tried: set[Pair] = field(default_factory=set)
    interrupted: set[Pair] = field(default_factory=set)  # by an outage
    to_retry: set[Pair] = field(default_factory=set)


@dataclass(frozen=True)
class _Batch:
    round: _Round
    results: Future[list[ComparisonResult]]


class Comparisons:
    def __init__(self, workers: Workers) -> None:
        self.finder: CrdFinder | None = None  # Only a full read of the source gives one.
        self._workers = workers
        self._round = _Round()
        self._batches: dict[Executor, _Batch] = {}

    @property
    def were_requested(self) -> bool:
        return self._round.was_requested

    @property
    def are_running(self) -> bool:
        return bool(self._batches)

    def begin_round(self, finder: CrdFinder | None, *, was_requested: bool) -> None:
        self.finder, self._round = finder, _Round(was_requested)

    def retry(self) -> None:
        self._round.to_retry = set(self._round.interrupted)

    def untried(self, pairs: Sequence[Pair]) -> list[Pair]:
        return [pair for pair in pairs if pair not in self._round.tried]

    def collect(self) -> list[ComparisonResult]:
        """What has ended, apart from comparisons of inputs that have changed since."""
        collected = []
        for pool in [pool for pool, batch in self._batches.items() if batch.results.done()]:
            batch = self._batches.pop(pool)
            for result in batch.results.result():
                if self.finder and result.comparison.inputs == self.finder.inputs(result.pair):
                    collected.append(result)
                    batch.round.tried.add(result.pair)
                    batch.round.to_retry.discard(result.pair)
                    batch.round.interrupted.discard(result.pair)
                    if result.error and result.error.transient:
                        batch.round.interrupted.add(result.pair)
        return collected

    def start(self, for_plan: Sequence[Pair], for_releases: Sequence[Pair]) -> None:
        """The plan's pairs go first. Retries go last, or a host that hangs would hold up the later hops."""
        pools = {self._workers.hop_comparisons: for_plan, self._workers.release_comparisons: for_releases}
        for pool, wanted in pools.items():
            if pairs := self.untried(wanted) or [pair for pair in wanted if pair in self._round.to_retry]:
                if self.finder and pool not in self._batches:
                    self._batches[pool] = _Batch(self._round, pool.submit(_compare, self.finder, pairs))
                    self._batches[pool].results.add_done_callback(lambda _: self._workers.wake())
                return

    def cancel(self) -> None:
        for batch in self._batches.values():
            batch.results.cancel()


def _compare(finder: CrdFinder, pairs: list[Pair]) -> list[ComparisonResult]:
    deadline, results = time.monotonic() + _BATCH_SECONDS, []
    for pair in pairs:
        try:
            results.append(finder.compare(pair))
        except Exception:
            log.exception("comparing the CRDs of %s failed", pair.new)
            failed = Comparison(state=CrdsState.UNAVAILABLE, message="releasefeed failed; see its log")
            results.append(finder.outcome(pair, failed))
        if time.monotonic() > deadline:
            break
    return results
