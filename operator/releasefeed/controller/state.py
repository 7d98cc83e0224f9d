"""A feed and all that belongs to it, as one reconcile finds them."""

from collections.abc import Mapping
from dataclasses import dataclass

from releasefeed.api.feed import FeedSpec
from releasefeed.api.status import FeedStatus
from releasefeed.api.versions import Version, parse_version
from releasefeed.cluster.feeds import Feed
from releasefeed.controller.store import FeedReleases
from releasefeed.pipeline.comparing import Pair, hops_of


@dataclass(frozen=True)
class Trigger:
    """A change in any of these calls for a sync at once."""

    generation: int
    request: str | None
    config_map: int  # a hash of its data


@dataclass(frozen=True)
class SyncInputs:
    trigger: Trigger
    installed: Version | None  # decides which releases are kept


@dataclass(frozen=True)
class FeedState:
    feed: Feed
    spec: FeedSpec
    status: FeedStatus  # the one that is being worked out
    releases: FeedReleases
    config_map: Mapping[str, bytes]
    running: Version | None

    @property
    def sync_inputs(self) -> SyncInputs:
        trigger = Trigger(self.feed.generation, self.feed.request, hash(frozenset(self.config_map.items())))
        # While the installed version cannot be read, the releases that it needed stay.
        last_read = self.spec.upgrade and self.status.checkpoint and self.status.checkpoint.installed
        return SyncInputs(trigger, self.running or parse_version(last_read or ""))

    def hops_from(self, installed: Version | None) -> list[Pair]:
        return hops_of(self.spec, self.releases.by_version.values(), installed) if installed else []
