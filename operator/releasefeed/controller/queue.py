"""A queue of due times. One key never runs twice at once, and a slow one holds up no other.

Only a few jobs start at a time, which bounds memory. Long ones go on beside the short ones.
"""

import math
import threading
import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)

_SHORT_JOBS = 5
_SHORT_SECONDS = 1.5
_MOST_JOBS = 16
_STUCK_SECONDS = 3600


class WorkQueue(Generic[Key]):
    def __init__(self, work: Callable[[Key], float]) -> None:
        """`work` gives the seconds until its key is due again, which may be infinite."""
        self._work = work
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
                self._woken.pop(key, None)
                self._due.pop(key, None)
                self._running[key] = time.monotonic()
                threading.Thread(target=self._run, args=(key,), daemon=True).start()

    def _next(self) -> Key | None:
        now = time.monotonic()
        short = sum(now - start < _SHORT_SECONDS for start in self._running.values())
        if short >= _SHORT_JOBS or len(self._running) >= _MOST_JOBS:
            return None
        # The latest change goes first: somebody is watching that feed, and older work can wait.
        woken = next((key for key in reversed(self._woken) if key not in self._running), None)
        if woken is not None:
            return woken
        overdue = [key for key, due in self._due.items() if due <= now]
        return min(overdue, key=self._due.__getitem__, default=None)

    def _run(self, key: Key) -> None:
        delay = math.inf
        try:
            delay = self._work(key)
        finally:
            with self._changed:
                del self._running[key]
                if delay <= 0:
                    self._woken[key] = None
                elif delay < math.inf:
                    self._due[key] = time.monotonic() + delay
                self._changed.notify()
