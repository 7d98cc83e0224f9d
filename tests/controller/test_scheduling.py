import queue
import threading

import pytest

from releasefeed.api.errors import FeedError, Reason
from releasefeed.controller.backoff import seconds_until_fetch
from releasefeed.controller.queue import Scheduler


def test_a_key_never_runs_twice_at_once_and_a_wake_meanwhile_is_kept():
    started, finish = queue.Queue(), threading.Semaphore(0)

    def work(key, was_woken):
        started.put((key, was_woken))
        if key == "slow":
            finish.acquire()

    scheduler = Scheduler(work, lambda key: False)
    threading.Thread(target=scheduler.run_forever, daemon=True).start()
    scheduler.wake("slow")
    assert started.get(timeout=30) == ("slow", True)
    for key in ("quick", "slow", "slow"):
        scheduler.wake(key)
    assert started.get(timeout=30) == ("quick", True)
    finish.release(2)
    assert started.get(timeout=30) == ("slow", True)


def test_a_key_runs_again_when_it_is_due():
    calls = queue.Queue()
    scheduler = Scheduler(lambda key, was_woken: calls.put(was_woken) or (0.01 if was_woken else None), bool)
    threading.Thread(target=scheduler.run_forever, daemon=True).start()
    scheduler.wake("feed")
    assert [calls.get(timeout=30), calls.get(timeout=30)] == [True, False]


@pytest.mark.parametrize(
    ("error", "failures", "shortest", "longest"),
    [
        (None, 0, 3420, 3600),
        (FeedError(Reason.UNREACHABLE, ""), 1, 1, 2),
        (FeedError(Reason.UNREACHABLE, ""), 4, 8, 16),
        (FeedError(Reason.UNREACHABLE, ""), 5000, 150, 300),
        (FeedError(Reason.NOT_FOUND, ""), 5000, 450, 900),
        (FeedError(Reason.RATE_LIMITED, "", retry_after=7200), 1, 7200, 7203),
    ],
)
def test_waits_back_off_with_jitter(error, failures, shortest, longest):
    waits = {seconds_until_fetch(3600, error, failures) for _ in range(50)}
    assert shortest <= min(waits) < max(waits) <= longest
