"""Timestamps as Kubernetes spells them."""

import time
from datetime import UTC, datetime


def timestamp(seconds: float, *, microseconds: bool = False) -> str:
    """`seconds` count from the epoch."""
    form = "%Y-%m-%dT%H:%M:%S.%fZ" if microseconds else "%Y-%m-%dT%H:%M:%SZ"
    return datetime.fromtimestamp(seconds, UTC).strftime(form)


def now(*, microseconds: bool = False) -> str:
    return timestamp(time.time(), microseconds=microseconds)


def seconds_since(moment: str) -> float:
    return time.time() - datetime.fromisoformat(moment).timestamp()
