"""Keeping a feed's ProviderReleases equal to its source."""

from collections.abc import Callable, Iterable

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.feed import FeedSpec
from releasefeed.api.fitting import fit_release
from releasefeed.api.release import Release
from releasefeed.api.status import Checkpoint, FeedStatus
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.cluster.feeds import Feed
from releasefeed.cluster.releases import ReleaseStore
from releasefeed.controller.events import announce_releases
from releasefeed.pipeline.checkpoints import OpenSource, outage_in
from releasefeed.pipeline.comparing import ComparisonResult, CrdFinder, Pair, record
from releasefeed.pipeline.fetching import Fetched


class FeedReleases:
    """Lives for one reconcile. It keeps `status` true to what is stored, and loads only on demand."""

    def __init__(self, feed: Feed, spec: FeedSpec, status: FeedStatus) -> None:
        self._feed, self._status = feed, status
        self._store = ReleaseStore(feed)
        self._releases: dict[Version, Release] | None = None
        if status.checkpoint and spec.upgrade is None and not spec.crds:
            self._store.look(status.inventory)
        else:
            self._load()

    @property
    def by_version(self) -> dict[Version, Release]:
        return self._load() if self._releases is None else self._releases

    @property
    def are_intact(self) -> bool:
        """False if a release was edited or deleted, or a sync ended half way."""
        return self._status.inventory == self._store.inventory

    def replace(self, fetched: Fetched, opened: OpenSource, installed: Version | None) -> CrdFinder | None:
        """Gives what finds the CRDs of the releases that are now stored."""
        status, stored = self._status, self.by_version
        checkpoint = status.checkpoint or Checkpoint()
        kept = opened.lost_and_needed(fetched, checkpoint, stored, installed)
        outage = outage_in(fetched)
        if outage and any(not release.unread_guides for release in stored.values()):
            raise outage  # Writing on would strip stored releases of their guides' findings.
        for release in fetched.releases:
            if before := stored.get(release.semver):
                release.bundled = before.bundled  # until it is read again
        releases = [*fetched.releases, *kept]
        if finder := fetched.finder and fetched.finder.naming(releases):
            finder.attach(fetched.releases, stored.values())
        is_news = self._news_test(checkpoint)
        news = [each for each in fetched.releases if each.semver not in stored and is_news(each.semver)]
        self._write_all(releases)
        announce_releases(self._feed, news)
        status.checkpoint = opened.checkpoint(fetched, installed)
        status.checkpoint.inventory = self._store.inventory
        status.releases, status.latest_version = len(self._store), fetched.latest.text
        status.skipped, status.other_prefixes = fetched.skipped, fetched.other_prefixes or None
        status.left_out = [shorten(printable(each), 300) for each in fetched.unread[:5]] or None
        return finder

    def record(self, results: list[ComparisonResult], hops: list[Pair]) -> None:
        stored = [result for result in results if result.pair.new in self.by_version]
        for result in stored:
            record(result, self.by_version[result.pair.new], ends_hop=result.pair in hops)
        self._write_changed({result.pair.new for result in stored})

    def record_bundled(self, hop_end: Version, changes: list[BundledChanges]) -> None:
        if release := self.by_version.get(hop_end):
            release.bundled = changes or None
            self._write_changed({hop_end})

    def _write_changed(self, versions: set[Version]) -> None:
        were_intact = self.are_intact
        fitted = {version: fit_release(self.by_version[version]) for version in versions}
        self.by_version.update(fitted)
        self._store.save(fitted.values())
        if were_intact and self._status.checkpoint:
            self._status.checkpoint.inventory = self._store.inventory

    def _load(self) -> dict[Version, Release]:
        self._releases = {release.semver: release for release in self._store.load(self._status.inventory)}
        return self._releases

    def _write_all(self, releases: Iterable[Release]) -> None:
        fitted = {release.semver: fit_release(release) for release in releases}
        self._releases = None  # After a failure part way, what is stored has to be read again.
        self._store.save(fitted[version] for version in sorted(fitted, reverse=True))
        self._store.keep_only(fitted.values())
        self._releases = fitted

    def _news_test(self, checkpoint: Checkpoint) -> Callable[[Version], bool]:
        """A release is no news on the first sync, after a repair, or when a wider limit takes it in."""
        latest = parse_version(self._status.latest_version or "")
        only_the_source_moved = self.are_intact and self._status.observed_generation == self._feed.generation
        gaps = [(version_of(gap.lowest), version_of(gap.highest)) for gap in checkpoint.gaps]

        def is_news(version: Version) -> bool:
            if latest is None or any(lowest <= version <= highest for lowest, highest in gaps):
                return False
            return only_the_source_moved or (version > latest and not version.prerelease)

        return is_news
