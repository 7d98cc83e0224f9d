"""Keeping a feed's ProviderReleases equal to its source."""

from collections.abc import Callable
from dataclasses import replace

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.release import Release
from releasefeed.api.sizes import fit_release
from releasefeed.api.status import Checkpoint, FeedStatus
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.cluster.feeds import Feed, read_config_map, read_secret
from releasefeed.cluster.releases import ReleaseStore
from releasefeed.controller.events import announce_releases
from releasefeed.net.credentials import Credentials
from releasefeed.net.network import Network
from releasefeed.pipeline.checkpoints import OpenSource
from releasefeed.pipeline.comparing import ComparisonResult, CrdFinder, Pair, record
from releasefeed.pipeline.fetching import fetch_releases

# The fields of a status that describe the source, and that only a fetch can work out again.
MIRRORED_FIELDS = ("checkpoint", "releases", "latest_version", "skipped", "other_prefixes", "left_out")


def open_feed_source(feed: Feed, spec: FeedSpec, network: Network) -> OpenSource:
    source, credentials, data = spec.source, None, {}
    if source.secret_ref:
        secret = read_secret(feed.cluster, feed.namespace, source.secret_ref.name)
        credentials = Credentials.from_secret(secret, source.secret_ref.name, source)
    if source.config_map:
        data = read_config_map(feed.cluster, feed.namespace, source.config_map.name)
    return OpenSource(spec, network.session(credentials), data)


class Mirror:
    """Lives for one run. It keeps `status` true to what is stored, and loads releases only on demand."""

    def __init__(self, feed: Feed, spec: FeedSpec, status: FeedStatus, finder: CrdFinder | None) -> None:
        self._feed, self._spec, self._status = feed, spec, status
        self._store = ReleaseStore(feed)
        self._releases: dict[Version, Release] | None = None
        self.finder = finder
        self.passing_fault: FeedError | None = None
        if status.checkpoint and spec.upgrade is None and not spec.crds:
            self._store.look(status.inventory)
        else:
            self._load()

    @property
    def releases(self) -> dict[Version, Release]:
        return self._load() if self._releases is None else self._releases

    @property
    def is_intact(self) -> bool:
        """False if a release was edited or deleted, or a sync ended half way."""
        return self._status.inventory == self._store.inventory

    def fetch(self, opened: OpenSource, installed: Version | None, *, even_if_unchanged: bool) -> None:
        checkpoint = self._status.checkpoint or Checkpoint()
        # While the installed version cannot be read, the releases that it needed stay.
        installed = installed or (parse_version(checkpoint.installed or "") if self._spec.upgrade else None)
        if self.is_intact and not even_if_unchanged and opened.is_unchanged_since(checkpoint, installed):
            self.finder = self.finder and replace(self.finder, source=opened.source)
            return
        fetched = fetch_releases(opened.source, self._spec, installed)
        opened.refuse_if_partial(fetched, checkpoint, self.releases)
        self.passing_fault = next((fault for fault in fetched.faults if fault.transient), None)
        if self.passing_fault and any(not release.unread_guides for release in self.releases.values()):
            raise self.passing_fault  # Writing on would strip stored releases of their guides' findings.
        if fetched.finder:
            fetched.finder.attach(fetched.releases, self.releases.values())
        is_news = self._news_test(checkpoint)
        self._replace_all([fit_release(release) for release in fetched.releases], is_news)
        self.finder = fetched.finder
        self._status.checkpoint = opened.checkpoint(fetched, installed)
        self._status.checkpoint.inventory = self._store.inventory
        self._status.releases, self._status.latest_version = len(self._store), fetched.latest.text
        self._status.skipped, self._status.other_prefixes = fetched.skipped, fetched.other_prefixes or None
        self._status.left_out = [shorten(printable(each), 300) for each in fetched.unread[:5]] or None

    def record(self, outcomes: list[ComparisonResult], hops: list[Pair]) -> None:
        was_intact, changed = self.is_intact, set()
        for outcome in outcomes:
            if release := self.releases.get(outcome.pair.new):
                record(outcome, release, ends_hop=outcome.pair in hops)
                self.releases[outcome.pair.new] = fit_release(release)
                changed.add(outcome.pair.new)
        self._store.save(self.releases[version] for version in changed)
        if was_intact and self._status.checkpoint:
            self._status.checkpoint.inventory = self._store.inventory

    def _load(self) -> dict[Version, Release]:
        self._releases = {release.semver: release for release in self._store.load(self._status.inventory)}
        return self._releases

    def _replace_all(self, releases: list[Release], is_news: Callable[[Version], bool]) -> None:
        news = [
            release for release in releases if release.semver not in self.releases and is_news(release.semver)
        ]
        self._releases = None  # After a failure part way, what is stored has to be read again.
        self._store.save(reversed(releases))
        self._store.keep_only(releases)
        self._releases = {release.semver: release for release in releases}
        announce_releases(self._feed, news)

    def _news_test(self, checkpoint: Checkpoint) -> Callable[[Version], bool]:
        """A release is no news on the first sync, after a repair, or when a wider limit takes it in."""
        latest = parse_version(self._status.latest_version or "")
        only_the_source_moved = self.is_intact and self._status.observed_generation == self._feed.generation
        gaps = [(version_of(gap.lowest), version_of(gap.highest)) for gap in checkpoint.gaps]

        def is_news(version: Version) -> bool:
            if latest is None or any(lowest <= version <= highest for lowest, highest in gaps):
                return False
            return only_the_source_moved or (version > latest and not version.prerelease)

        return is_news
