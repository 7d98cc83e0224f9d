"""Which feeds the leader is behind on, for `releasefeed check` to read from the Lease."""

import math
from collections.abc import Callable

from releasefeed.api import times
from releasefeed.cluster.lease import Progress

FeedKey = tuple[str, str]  # namespace and name

_GRACE_SECONDS = 45
_MOST_NAMED = 500


class Deadlines:
    """Since when each feed has been waiting for a reconcile that ends with its status written."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._uids: dict[FeedKey, str] = {}
        self._due: dict[FeedKey, float] = {}
        self._leading_since = clock()
        self.refreshed_at = 0.0

    def begin_term(self) -> None:
        self._leading_since = self._clock()
        self._due = dict.fromkeys(list(self._uids), self._leading_since)

    def add(self, key: FeedKey, uid: str) -> None:
        self._uids[key] = uid

    def remove(self, key: FeedKey) -> None:
        self._uids.pop(key, None)

    def expect(self, key: FeedKey) -> None:
        self._due[key] = min(self._due.get(key, math.inf), self._clock())

    def meet(self, key: FeedKey, next_in: float) -> None:
        self._due.pop(key, None)
        if next_in < math.inf:
            self._due[key] = self._clock() + next_in

    def progress(self) -> Progress | None:
        """None while there is nothing to vouch for, so a leader that keeps restarting shows as behind."""
        now, due = self._clock(), dict(self._due)
        waited = {uid: now - due.get(key, math.inf) for key, uid in dict(self._uids).items()}
        overdue = sorted(uid for uid, seconds in waited.items() if seconds > _GRACE_SECONDS)
        if now - self._leading_since <= _GRACE_SECONDS + 1 and max(waited.values(), default=0) >= 0:
            return None  # The feeds are not listed yet, or some still wait for their first turn.
        if len(overdue) > _MOST_NAMED:
            return None
        return Progress(checked_at=times.timestamp(self.refreshed_at), overdue=overdue)
