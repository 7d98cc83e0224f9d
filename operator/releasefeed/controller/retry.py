"""A feed's one retry clock. When it runs out, whatever failed is tried again: sync, download or plan."""

import logging
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from releasefeed.api.errors import FeedError, Reason
from releasefeed.cluster.feeds import Superseded

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 2
_LONGEST_OUTAGE_WAIT = 300
# A wrong name or token is retried too, but slowly enough to leave GitHub's anonymous quota to others.
_LONGEST_OTHER_WAIT = 900


@dataclass(frozen=True)
class Retry:
    at: float = math.inf
    failures: int = 0  # rounds in a row in which something failed

    def after(self, error: FeedError, interval: float, now: float) -> "Retry":
        failures = self.failures + (self.at == math.inf)
        return Retry(min(self.at, now + _backoff(error, failures, interval)), failures)

    def begun(self) -> "Retry":
        return Retry(failures=self.failures)


@contextmanager
def failures_as_feed_errors() -> Iterator[None]:
    """A fault of our own is reported and retried as any other. Its text goes only to the log."""
    try:
        yield
    except (FeedError, Superseded):
        raise
    except Exception as error:
        log.exception("the reconcile failed")
        message = f"{type(error).__name__} in releasefeed; see its log"
        raise FeedError(Reason.INTERNAL_ERROR, message) from error


def _backoff(error: FeedError, failures: int, interval: float) -> float:
    """Jitter spreads feeds that failed together. It never cuts a wait that a forge asked for."""
    if error.retry_after is not None:
        return error.retry_after + random.uniform(0.5, 3)
    longest = min(interval, _LONGEST_OUTAGE_WAIT if error.transient else _LONGEST_OTHER_WAIT)
    first = _FIRST_RETRY_SECONDS * (1 if error.transient else 4)
    return min(first * 2.0 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1)
