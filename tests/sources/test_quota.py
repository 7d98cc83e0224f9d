import pytest

from releasefeed.api.errors import FeedError
from releasefeed.net.quota import Account, Quotas

ANYONE = Account("forge.test", "")
EPOCH = "Thu, 01 Jan 1970 00:00:10 GMT"


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def quotas(clock):
    return Quotas(clock)


def refused_for(quotas, headers):
    with pytest.raises(FeedError) as caught:
        quotas.observe(ANYONE, 429, headers, b"")
    return caught.value.retry_after


def held_for(quotas, metered=True):
    try:
        quotas.check(ANYONE, metered=metered)
    except FeedError as error:
        return error.retry_after
    return 0


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "30"}, 30),
        ({"retry-after": "30", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "910", "date": EPOCH}, 30),
        ({"retry-after": "Thu, 01 Jan 1970 00:01:40 GMT", "date": EPOCH}, 90),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "910", "date": EPOCH}, 900),
        ({"ratelimit-remaining": "0", "ratelimit-reset": "70", "date": EPOCH}, 60),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "5", "date": EPOCH}, 1),
        ({"retry-after": "999999999"}, 86400),
        ({"retry-after": "soon"}, 60),
        ({"retry-after": "9" * 5000}, 60),
    ],
)
def test_a_hold_lasts_as_long_as_the_server_says_by_its_own_clock(quotas, clock, headers, seconds):
    assert refused_for(quotas, headers) == seconds
    clock.now += seconds - 0.5
    assert held_for(quotas) == 0.5
    clock.now += 0.5
    assert held_for(quotas) == 0


def test_an_unstated_wait_doubles_until_a_request_succeeds(quotas, clock):
    waits = []
    for _ in range(8):
        waits.append(refused_for(quotas, {}))
        assert refused_for(quotas, {}) == waits[-1], "another request that was in flight"
        clock.now += waits[-1]
    assert waits == [60, 120, 240, 480, 960, 1920, 3600, 3600]
    quotas.observe(ANYONE, 200, {}, b"")
    assert refused_for(quotas, {}) == 60


def test_a_spent_quota_stops_the_api_and_not_downloads(quotas, clock):
    quotas.observe(
        ANYONE, 200, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "610", "date": EPOCH}, b""
    )
    assert (held_for(quotas), held_for(quotas, metered=False)) == (600, 0)
    assert quotas.remaining() == {"forge.test": 0}
    clock.now += 600
    assert (held_for(quotas), quotas.remaining()) == (0, {})


def test_the_report_gives_the_lowest_for_a_bounded_number_of_hosts(quotas):
    for number in range(100):
        for identity, left in (("a", "7"), ("b", "4000")):
            quotas.observe(Account(f"{number}.test", identity), 200, {"x-ratelimit-remaining": left}, b"")
    assert list(quotas.remaining().values()) == [7] * 32
