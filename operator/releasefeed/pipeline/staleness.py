"""Why what a feed has stored may not be vouched for."""

from releasefeed.api.errors import FeedError
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.text import printable, shorten


def failing(error: FeedError | str) -> Unchecked:
    return Unchecked(reason=UncheckedReason.FEED_FAILING, message=shorten(printable(str(error)), 1000))


def stale(message: str) -> Unchecked:
    return Unchecked(reason=UncheckedReason.STALE, message=message)
