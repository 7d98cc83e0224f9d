"""Which of a catalog's releases a feed keeps."""

from collections.abc import Iterable
from itertools import groupby

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ranges import parse_range
from releasefeed.api.status import Gap
from releasefeed.api.versions import Version
from releasefeed.pipeline.catalog import Catalog
from releasefeed.upgrade.route import find_route


class Selection:
    """The highest in range, and all that the plan needs."""

    def __init__(self, catalog: Catalog, spec: FeedSpec, installed: Version | None) -> None:
        self._stability = {version: not entry.prerelease for version, entry in catalog.entries.items()}
        self._in_range = list(filter(parse_range(spec.versions.range), catalog.entries))
        self._route = find_route(spec, self._stability, installed) if installed else None
        self._kept = set(self._in_range[-spec.versions.limit :])
        if self._route:
            self._kept.update(filter(self._route.reads, catalog.entries))
        if not self._kept:
            raise FeedError(
                Reason.NO_RELEASES,
                f"no release is in the range {spec.versions.range!r}; "
                f"the source has {min(catalog.entries)} to {max(catalog.entries)}",
            )
        self.entries = [catalog.entries[version] for version in sorted(self._kept)]

    @property
    def highest(self) -> Version:
        """Of all that the source has."""
        return self._highest(self._stability)

    @property
    def latest(self) -> Version:
        """Of those in range or kept."""
        return self._highest([*self._in_range, *self._kept])

    @property
    def possible_ends(self) -> set[Version]:
        """The release that runs, the target, and the highest of each series between them."""
        if (route := self._route) is None:
            return set()
        highest = {
            each.series: each for each, stable in self._stability.items() if stable and route.needs(each)
        }
        return {route.installed, route.target, *highest.values()}

    @property
    def gaps(self) -> list[Gap]:
        runs = (
            list(run) for is_kept, run in groupby(self._stability, self._kept.__contains__) if not is_kept
        )
        return [Gap(lowest=run[0].text, highest=run[-1].text) for run in runs]

    def _highest(self, versions: Iterable[Version]) -> Version:
        """A prerelease only if there is no other."""
        return max(versions, key=lambda version: (self._stability[version], version))
