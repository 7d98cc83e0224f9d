"""What the operator remembers of a feed between reconciles. Losing it costs only conditional requests."""

from dataclasses import dataclass, field

from releasefeed.api.errors import FeedError
from releasefeed.api.status import SourceStatus
from releasefeed.controller.bundled import BundledReads
from releasefeed.controller.comparisons import Comparisons
from releasefeed.controller.fetch import Fetch
from releasefeed.controller.retry import Retry
from releasefeed.controller.state import SyncInputs
from releasefeed.controller.workers import Workers


@dataclass(frozen=True)
class LastSync:
    inputs: SyncInputs
    error: FeedError | None
    next_at: float | None  # None if it is to be repeated at the next retry


@dataclass
class FeedMemory:
    comparisons: Comparisons
    bundled: BundledReads
    fetch: Fetch | None = None  # while one is under way
    last_sync: LastSync | None = None
    retry: Retry = field(default_factory=Retry)
    source: SourceStatus | None = None  # newer than the stored status, if a write failed or was left out

    @classmethod
    def blank(cls, workers: Workers) -> "FeedMemory":
        return cls(Comparisons(workers), BundledReads(workers))

    @property
    def has_work_under_way(self) -> bool:
        return self.fetch is not None or self.comparisons.are_running or self.bundled.are_running

    def begin_retry(self) -> None:
        self.retry = self.retry.begun()
        self.comparisons.retry()
        self.bundled.retry()
