import threading
from types import SimpleNamespace

from releasefeed.api.comparison import Comparison
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.release import Release
from releasefeed.api.versions import version_of
from releasefeed.controller.comparisons import Backlog, Lanes
from releasefeed.pipeline.comparing import ComparisonResult, Pair, pairs_for_releases, record

FIRST, SECOND = (Pair(version_of(f"1.{minor}.0"), version_of(f"1.{minor + 1}.0")) for minor in (0, 1))


def failure(pair, reason):
    comparison = Comparison(from_=pair.old.text, state="Unavailable", inputs="same")
    return ComparisonResult(pair, comparison, FeedError(reason, ""))


def test_a_host_that_hangs_does_not_keep_a_plan_at_its_first_hop():
    answers, woken = threading.Semaphore(1), threading.Semaphore(0)
    finder = SimpleNamespace(
        inputs=lambda pair: "same",
        compare=lambda pair: answers.acquire() and failure(pair, Reason.UNREACHABLE),
    )
    backlog = Backlog(Lanes(), woken.release)
    backlog.submit(finder, [FIRST], for_plan=True)
    assert woken.acquire(timeout=30)
    backlog.collect(finder, 60)
    backlog.submit(finder, [SECOND], for_plan=True)
    backlog.start_round(retry_all=False)
    answers.release()
    assert woken.acquire(timeout=30)
    backlog.collect(finder, 60)
    assert backlog.untried([FIRST, SECOND]) == []
    backlog.start_round(retry_all=False)
    assert backlog.untried([FIRST, SECOND]) == [FIRST, SECOND]


def test_a_refused_download_is_tried_again_unasked_and_a_broken_one_only_on_request():
    releases = {
        pair.new: Release(version=pair.new.text, compared_with=pair.old.text) for pair in (FIRST, SECOND)
    }
    record(failure(FIRST, Reason.UNAUTHORIZED), releases[FIRST.new], ends_hop=False)
    record(failure(SECOND, Reason.INVALID_CONTENT), releases[SECOND.new], ends_hop=False)
    assert pairs_for_releases(releases, retry_all=False) == [FIRST]
    assert pairs_for_releases(releases, retry_all=True) == [SECOND, FIRST]
