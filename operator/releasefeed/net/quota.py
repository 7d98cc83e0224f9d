"""Rate limits, shared by every feed that uses the same host and credentials.

Nothing here sleeps: a held request fails at once and says how long the hold lasts.
"""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

from releasefeed.api.errors import FeedError, Reason

_UNSTATED_WAIT = 60.0
_HOUR = 3600.0
_LONGEST_WAIT = 24 * _HOUR
_HOSTS_REPORTED = 32


@dataclass(frozen=True, slots=True)
class Account:
    host: str
    identity: str  # empty for anonymous requests


@dataclass(slots=True)
class _Standing:
    held_until: float = 0
    refusals: int = 0
    remaining: int | None = None
    resets_at: float = 0


class Quotas:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._standings: dict[Account, _Standing] = {}

    def check(self, account: Account, *, metered: bool) -> None:
        """A spent quota stops only `metered` requests, since downloads do not draw on it."""
        with self._lock:
            standing = self._standings.get(account, _Standing())
            spent_until = standing.resets_at if metered and standing.remaining == 0 else 0
            wait = max(standing.held_until, spent_until) - self._clock()
        if wait > 0:
            raise _limited(account, wait)

    def observe(self, account: Account, status: int, headers: Mapping[str, str], body: bytes) -> None:
        """Records an answer, and raises if it is a rate limit."""
        remaining = _number(headers.get("x-ratelimit-remaining") or headers.get("ratelimit-remaining"))
        reset, asked = _seconds_to_reset(headers), retry_after(headers)
        refused = status == 429 or (
            status == 403 and (asked is not None or remaining == 0 or b"rate limit" in body.lower())
        )
        with self._lock:
            now = self._clock()
            if not refused and remaining is None:
                if account in self._standings:
                    self._standings[account].refusals = 0
                return
            standing = self._standing(account, now)
            if remaining is not None:
                standing.remaining, standing.resets_at = remaining, now + (reset or _UNSTATED_WAIT)
            if not refused:
                standing.refusals = 0
                return
            if standing.held_until <= now:  # requests that were in flight together count once
                standing.refusals += 1
            unstated = min(_UNSTATED_WAIT * 2 ** min(standing.refusals - 1, 6), _HOUR)
            wait = asked or (reset if remaining == 0 else None) or unstated
            standing.held_until = max(standing.held_until, now + wait)
            if remaining == 0:
                standing.resets_at = standing.held_until
        raise _limited(account, wait)

    def remaining(self) -> dict[str, int]:
        """For each host, the fewest requests that any of its credentials has left."""
        fewest: dict[str, int] = {}
        with self._lock:
            now = self._clock()
            for account, standing in self._standings.items():
                if standing.remaining is not None and (standing.remaining or standing.resets_at > now):
                    fewest[account.host] = min(
                        standing.remaining, fewest.get(account.host, standing.remaining)
                    )
        return dict(list(fewest.items())[:_HOSTS_REPORTED])

    def _standing(self, account: Account, now: float) -> _Standing:
        self._standings = {
            other: standing
            for other, standing in self._standings.items()
            if max(standing.held_until, standing.resets_at) + _HOUR > now
        }
        return self._standings.setdefault(account, _Standing())


def retry_after(headers: Mapping[str, str]) -> float | None:
    text = headers.get("retry-after")
    if (seconds := _number(text)) is not None:
        return _bounded(seconds)
    moment = http_time(text)
    return None if moment is None else _seconds_until(moment, headers)


def http_time(text: str | None) -> float | None:
    try:
        return parsedate_to_datetime(text or "").timestamp()
    except (ValueError, OverflowError):
        return None


def _seconds_to_reset(headers: Mapping[str, str]) -> float | None:
    epoch = _number(headers.get("x-ratelimit-reset") or headers.get("ratelimit-reset"))
    return None if epoch is None else _seconds_until(epoch, headers)


def _seconds_until(moment: float, headers: Mapping[str, str]) -> float:
    # By the server's own clock, which ours may not match.
    return _bounded(moment - (http_time(headers.get("date")) or time.time()))


def _bounded(seconds: float) -> float:
    return min(max(seconds, 1.0), _LONGEST_WAIT)


def _number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 16 else None


def _limited(account: Account, wait: float) -> FeedError:
    whose, remedy = (
        ("this token", "lengthen the interval of the feeds that share it")
        if account.identity
        else ("anonymous requests", "give a token (source.secretRef, or GITHUB_TOKEN on the command line)")
    )
    return FeedError(
        Reason.RATE_LIMITED,
        f"{account.host} has rate-limited {whose}; wait for the limit to lift, or {remedy}",
        retry_after=wait,
    )
