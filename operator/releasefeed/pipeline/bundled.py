"""Reading the notes, guides and CRDs of a provider that a feed's own provider bundles."""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator

from releasefeed.api.bundled import BundledChanges, BundledRelease
from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec, UpgradeSpec, VersionsSpec
from releasefeed.api.left_out import left_out_of_plan
from releasefeed.api.plan import BundledProvider
from releasefeed.api.presets import preset_of
from releasefeed.api.release import NotesState, Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import Version, parse_version
from releasefeed.pipeline.comparing import CrdFinder, Pair, may_be_replaced
from releasefeed.pipeline.fetching import Fetched, fetch_releases
from releasefeed.sources.source import Source
from releasefeed.upgrade.bundled import bundled_moves, changes_of
from releasefeed.upgrade.route import series_after, stability_of


class BundledReader:
    """Lives for one sync or one command, and opens each bundled provider's source once."""

    def __init__(
        self, host: FeedSpec, open: Callable[[FeedSpec], Source], feeds: Iterable[FeedSpec] = ()
    ) -> None:
        """`feeds` are others at hand. One for the bundled provider is used in place of its preset."""
        self._host, self._open, self._feeds = host, open, feeds
        self._lock = threading.Lock()
        self._opened: dict[str, tuple[FeedSpec, Source]] = {}
        self._failures: dict[str, FeedError] = {}
        self.outage: FeedError | None = None  # a failure that will pass, so that the read is worth repeating

    def read_hop(self, releases: Collection[Release], start: Version, end: Version) -> list[BundledChanges]:
        """Never raises `FeedError`: what could not be read is in the result."""
        moves = bundled_moves(releases, start, end, preset_of(self._host))
        last = next((release for release in releases if moves and release.semver == end), None)
        with self._lock:
            return [self._read(move, changes_of(move, last)) for move in moves]

    def _read(self, move: BundledProvider, earlier: BundledChanges | None) -> BundledChanges:
        changes = BundledChanges(name=move.name, from_=move.from_, to=move.to)
        start, end = parse_version(move.from_), parse_version(move.to)
        if start is None or end is None or end < start:
            changes.unread = ["the notes do not show an upgrade from one of its releases to another"]
            return changes
        try:
            fetched = self._fetch(move.name, start, end)
        except FeedError as error:
            changes.unread = [f"it cannot be read: {error}"]
            # Old releases seldom change, so an outage is no reason to forget them.
            return earlier if earlier and earlier.releases and error.transient else changes
        crossed = [release for release in fetched.releases if start < release.semver <= end]
        changes.releases = [BundledRelease.model_validate(each, from_attributes=True) for each in crossed]
        changes.unread = list(_unread(fetched, crossed, start, end))
        if fetched.finder:
            changes.comparison = self._compared(
                fetched.finder, Pair(start, end), earlier.comparison if earlier else None
            )
        elif not ((upgrade := self._opened[move.name][0].upgrade) and upgrade.notes_only):
            changes.unread.append("its feed does not say where its CRDs are")
        return changes

    def _fetch(self, name: str, start: Version, end: Version) -> Fetched:
        if name in self._failures:
            raise self._failures[name]
        try:
            if name not in self._opened:
                spec = self._spec_of(name)
                self._opened[name] = spec, self._open(spec)
            spec, source = self._opened[name]
            versions = VersionsSpec(tag_prefix=spec.versions.tag_prefix, limit=1)
            hop = spec.model_copy(update={"versions": versions, "upgrade": UpgradeSpec(target=end.text)})
            fetched = fetch_releases(source, hop, start)
            if passing := next((fault for fault in fetched.faults if fault.transient), None):
                raise passing
        except FeedError as error:
            self._failures[name] = error
            self._note(error)
            raise
        return fetched

    def _compared(self, finder: CrdFinder, pair: Pair, earlier: Comparison | None) -> Comparison:
        holds = earlier and earlier.state == CrdsState.COMPARED and earlier.inputs == finder.inputs(pair)
        if earlier and holds and not may_be_replaced(finder.spec):
            return earlier
        result = finder.compare(pair)
        self._note(result.error)
        return result.comparison

    def _note(self, error: FeedError | None) -> None:
        if error and error.transient:
            self.outage = error

    def _spec_of(self, name: str) -> FeedSpec:
        for feed in self._feeds:
            if (preset := preset_of(feed)) and preset.name == name:
                return feed
        spec, host = resolve_spec({"provider": name}), self._host.source
        if host.forge is None or spec.source.forge is None:
            raise FeedError(Reason.NOT_FOUND, "this feed's source is no forge, so it has no other repository")
        # The same forge and credentials, where a mirror keeps the repository under its own name.
        forge = spec.source.forge.model_copy(update={"api_url": host.forge.api_url})
        spec.source = host.model_copy(update={host.kinds[0]: forge})
        return spec


def _unread(fetched: Fetched, crossed: list[Release], start: Version, end: Version) -> Iterator[str]:
    firsts = {
        release.semver.series for release in crossed if not (release.semver.is_patch or release.prerelease)
    }
    for major, minor in series_after(start, end, stability_of(crossed)):
        if (major, minor) not in firsts and (end.is_patch or (major, minor) != end.series):
            yield f"its source has no {major}.{minor}.0"
    if end not in fetched.known:
        yield f"its source has no {end}"
    for release in crossed:
        if release.notes != NotesState.READ and not (release.prerelease and release.semver != end):
            yield release.notes_message or f"its {release.version} has no notes to read"
        yield from release.unread_guides or ()
        yield from (f"its {release.version} sends users to {link}" for link in release.linked_guides or ())
    yield from (each.message for each in left_out_of_plan(fetched.left_out, start, end))
