import math
import queue
import threading

import pytest

from releasefeed.api.errors import FeedError, Reason
from releasefeed.controller.queue import WorkQueue
from releasefeed.controller.retry import Retry


def test_a_key_never_runs_twice_at_once_and_a_wake_meanwhile_is_kept():
    started, finish = queue.Queue(), threading.Semaphore(0)

    def work(key):
        started.put(key)
        if key == "slow":
            finish.acquire()
        return math.inf

    work_queue = WorkQueue(work)
    threading.Thread(target=work_queue.run_forever, daemon=True).start()
    work_queue.wake("slow")
    assert started.get(timeout=30) == "slow"
    for key in ("quick", "slow", "slow"):
        work_queue.wake(key)
    assert started.get(timeout=30) == "quick"
    finish.release(2)
    assert started.get(timeout=30) == "slow"


def test_a_key_runs_again_when_it_is_due():
    calls, delays = queue.Queue(), [math.inf, 0.01]
    work_queue = WorkQueue(lambda key: calls.put(key) or delays.pop())
    threading.Thread(target=work_queue.run_forever, daemon=True).start()
    work_queue.wake("feed")
    assert [calls.get(timeout=30), calls.get(timeout=30)] == ["feed", "feed"]


@pytest.mark.parametrize(
    ("error", "failures", "shortest", "longest"),
    [
        (FeedError(Reason.UNREACHABLE, ""), 1, 1, 2),
        (FeedError(Reason.UNREACHABLE, ""), 4, 8, 16),
        (FeedError(Reason.UNREACHABLE, ""), 5000, 150, 300),
        (FeedError(Reason.NOT_FOUND, ""), 5000, 450, 900),
        (FeedError(Reason.RATE_LIMITED, "", retry_after=7200), 1, 7200, 7203),
    ],
)
def test_waits_back_off_with_jitter(error, failures, shortest, longest):
    waits = {Retry(failures=failures - 1).after(error, 3600, now=0).at for _ in range(50)}
    assert shortest <= min(waits) < max(waits) <= longest


def test_failures_of_one_round_count_once_and_the_earliest_retry_wins():
    limited = Retry().after(FeedError(Reason.RATE_LIMITED, "", retry_after=600), 3600, now=0)
    both = limited.after(FeedError(Reason.UNREACHABLE, ""), 3600, now=0)
    assert (both.failures, both.at <= 2, both.begun()) == (1, True, Retry(math.inf, 1))
