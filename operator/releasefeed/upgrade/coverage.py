"""Whether the stored releases are all that a plan needs, when it starts or ends somewhere new."""

from collections.abc import Iterable, Iterator

from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import Unchecked, UncheckedReason
from releasefeed.api.release import Release
from releasefeed.api.status import FeedStatus
from releasefeed.api.versions import Version, parse_version, upstream_version, version_of
from releasefeed.upgrade.route import names_series, runs_prerelease, stability_of


def unstored(
    spec: FeedSpec, installed: Version, status: FeedStatus, releases: Iterable[Release]
) -> Iterator[Unchecked]:
    if status.checkpoint is None:
        return
    known = stability_of(releases)
    installed = upstream_version(installed, known)
    highest = None if runs_prerelease(installed, known) else status.checkpoint.highest
    target = parse_version((spec.upgrade and spec.upgrade.target) or highest or "")
    for gap in status.checkpoint.gaps:
        lowest = version_of(gap.lowest)
        is_on_the_way = (
            not target or lowest <= target or (names_series(target) and lowest.series == target.series)
        )
        if version_of(gap.highest) > installed and is_on_the_way:
            span = gap.lowest if gap.lowest == gap.highest else f"{gap.lowest} to {gap.highest}"
            message = f"the feed does not keep {span}, which this upgrade crosses"
            yield Unchecked(release=gap.lowest, reason=UncheckedReason.NOT_STORED, message=message)
