"""What the operator remembers of a feed between reconciles. Losing it costs only conditional requests."""

from dataclasses import dataclass, field

from releasefeed.api.errors import FeedError
from releasefeed.api.status import SourceStatus
from releasefeed.controller.comparisons import Comparisons
from releasefeed.controller.fetch import Fetch, SyncInputs
from releasefeed.controller.retry import Retry


@dataclass(frozen=True)
class LastSync:
    inputs: SyncInputs
    error: FeedError | None
    next_at: float | None  # None if it is to be repeated at the next retry


@dataclass
class FeedMemory:
    comparisons: Comparisons
    fetch: Fetch | None = None  # while one is under way
    last_sync: LastSync | None = None
    retry: Retry = field(default_factory=Retry)
    source: SourceStatus | None = None  # newer than the stored status, if a write failed or was left out
