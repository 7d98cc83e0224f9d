"""A queue of due times. One key never runs twice at once, and a slow one holds up no other.

Only a few jobs work at a time, which bounds memory. One that waits on its source does not count,
and a few long ones may run beside the short ones.
"""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

_FRESH_JOBS = 3
_FRESH_SECONDS = 1.5
_WORKING_JOBS = 8
_MOST_JOBS = 256
_STUCK_SECONDS = 3600


class Scheduler(Generic[Key]):
    def __init__(self, work: Callable[[Key, bool], float | None], is_waiting: Callable[[Key], bool]) -> None:
        """`work` is told whether it was woken, and gives the seconds until it is due again, or None."""
        self._work, self._is_waiting = work, is_waiting
        self._changed = threading.Condition()
        self._due: dict[Key, float] = {}
        self._woken: dict[Key, None] = {}  # in the order of waking
        self._running: dict[Key, float] = {}

    @property
    def is_stuck(self) -> bool:
        with self._changed:
            return any(time.monotonic() - start > _STUCK_SECONDS for start in self._running.values())

    def wake(self, key: Key) -> None:
        with self._changed:
            self._woken.pop(key, None)
            self._woken[key] = None
            self._changed.notify()

    def run_forever(self) -> None:
        with self._changed:
            while True:
                if (key := self._next()) is None:
                    self._changed.wait(0.1 if self._running else 0.5)
                    continue
                was_woken = key in self._woken
                self._woken.pop(key, None)
                self._due.pop(key, None)
                self._running[key] = time.monotonic()
                threading.Thread(target=self._run, args=(key, was_woken), daemon=True).start()

    def _next(self) -> Key | None:
        now = time.monotonic()
        working = [start for key, start in self._running.items() if not self._is_waiting(key)]
        fresh = sum(now - start < _FRESH_SECONDS for start in working)
        if fresh >= _FRESH_JOBS or len(working) >= _WORKING_JOBS or len(self._running) >= _MOST_JOBS:
            return None
        # The latest change goes first: somebody is watching that feed, and a backlog can wait.
        woken = next((key for key in reversed(self._woken) if key not in self._running), None)
        if woken is not None:
            return woken
        overdue = [key for key, due in self._due.items() if due <= now]
        return min(overdue, key=self._due.__getitem__, default=None)

    def _run(self, key: Key, was_woken: bool) -> None:
        delay = None
        try:
            delay = self._work(key, was_woken)
        finally:
            with self._changed:
                del self._running[key]
                if delay is not None:
                    self._due[key] = time.monotonic() + delay
                self._changed.notify()
