"""How long to wait before the next look at a source."""

import random

from releasefeed.api.errors import FeedError

_FIRST_RETRY_SECONDS = 2
_LONGEST_OUTAGE_WAIT = 300
# A wrong name or token is retried too, but slowly enough to leave GitHub's anonymous quota to others.
_LONGEST_OTHER_WAIT = 900


def seconds_until_fetch(interval: float, error: FeedError | None, failures: int) -> float:
    """Jitter spreads feeds that were applied together. It never cuts a wait that a forge asked for."""
    if error is None:
        return interval * random.uniform(0.95, 1)
    if error.retry_after is not None:
        return error.retry_after + random.uniform(0.5, 3)
    longest = min(interval, _LONGEST_OUTAGE_WAIT if error.transient else _LONGEST_OTHER_WAIT)
    first = _FIRST_RETRY_SECONDS * (1 if error.transient else 4)
    return min(first * 2.0 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1)
