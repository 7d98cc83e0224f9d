import threading
from types import SimpleNamespace

from releasefeed.api.comparison import Comparison
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.release import Release
from releasefeed.api.versions import version_of
from releasefeed.controller.comparisons import Comparisons
from releasefeed.controller.workers import Workers
from releasefeed.pipeline.comparing import ComparisonResult, Pair, pairs_for_releases, record

FIRST, SECOND = (Pair(version_of(f"1.{minor}.0"), version_of(f"1.{minor + 1}.0")) for minor in (0, 1))


def failure(pair, reason):
    comparison = Comparison(from_=pair.old.text, state="Unavailable", inputs="same")
    return ComparisonResult(pair, comparison, FeedError(reason, ""))


def test_a_host_that_hangs_does_not_keep_a_plan_at_its_first_hop():
    woken = threading.Semaphore(0)
    finder = SimpleNamespace(
        inputs=lambda pair: "same", compare=lambda pair: failure(pair, Reason.UNREACHABLE)
    )
    comparisons = Comparisons(Workers(wake=woken.release))
    comparisons.begin_round(finder, was_requested=False)

    def compared(*wanted):
        comparisons.start(wanted, [])
        assert not comparisons.are_running or woken.acquire(timeout=30)
        return [result.pair for result in comparisons.collect()]

    assert (compared(FIRST), compared(FIRST)) == ([FIRST], [])
    comparisons.retry()
    assert [compared(FIRST, SECOND) for _ in range(3)] == [[SECOND], [FIRST], []]


def test_a_comparison_from_before_a_requested_sync_does_not_answer_it():
    woken = threading.Semaphore(0)
    finder = SimpleNamespace(inputs=lambda pair: "same", compare=lambda pair: failure(pair, Reason.NOT_FOUND))
    comparisons = Comparisons(Workers(wake=woken.release))
    comparisons.begin_round(finder, was_requested=False)
    comparisons.start([FIRST], [])
    comparisons.begin_round(finder, was_requested=True)
    assert woken.acquire(timeout=30)
    assert (len(comparisons.collect()), comparisons.untried([FIRST])) == (1, [FIRST])


def test_a_refused_download_is_tried_again_unasked_and_a_broken_one_only_on_request():
    releases = {
        pair.new: Release(version=pair.new.text, compared_with=pair.old.text) for pair in (FIRST, SECOND)
    }
    record(failure(FIRST, Reason.UNAUTHORIZED), releases[FIRST.new], ends_hop=False)
    record(failure(SECOND, Reason.INVALID_CONTENT), releases[SECOND.new], ends_hop=False)
    assert pairs_for_releases(releases, retry_all=False) == [FIRST]
    assert pairs_for_releases(releases, retry_all=True) == [SECOND, FIRST]
