"""The sources of the feeds that a command plans, with --notes and --crds in place of their own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.plan import Unchecked
from releasefeed.api.versions import Version
from releasefeed.cli.workspace import Workspace
from releasefeed.pipeline.feedfiles import FeedFile
from releasefeed.pipeline.inputs import stated_version
from releasefeed.pipeline.oneshot import SourceReading
from releasefeed.sources.local import LocalNotes
from releasefeed.sources.source import Source
from releasefeed.upgrade.planner import no_installed_version

if TYPE_CHECKING:
    from releasefeed.net.user_cache import UserNetwork


class _KnownFeed(NamedTuple):
    name: str
    spec: FeedSpec
    file: FeedFile | None


class Sources:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._planned: list[_KnownFeed] = []
        self._beside: list[_KnownFeed] = []

    def reading(
        self, name: str, spec: FeedSpec, start: Version | Unchecked | None, file: FeedFile | None
    ) -> SourceReading:
        spec = self._workspace.with_flags(spec)
        installed = start or stated_version(spec) or self._running_version(spec, file)
        self._planned.append(_KnownFeed(name, spec, file))
        return SourceReading(name, spec, installed, self._open, self._workspace.progress.step)

    def specs_beside(self, files: Sequence[FeedFile]) -> list[FeedSpec]:
        """Feeds that are not planned. One may say where the notes of a bundled provider are."""
        for file in files:
            with suppress(FeedError):
                self._beside.append(_KnownFeed(file.name, file.spec(), file))
        return [each.spec for each in self._beside]

    def _running_version(self, spec: FeedSpec, file: FeedFile | None) -> Version | Unchecked:
        remedy = "set spec.upgrade.installed.version" if self._workspace.request.is_joint else "pass --from"
        if not spec.reads_installed_version:
            return no_installed_version(f"there is no installed version; {remedy}")
        from releasefeed.cluster.client import ClusterError
        from releasefeed.pipeline.live import installed_version

        try:
            installed = installed_version(self._workspace.cluster, spec, self._workspace.namespace_of(file))
        except ClusterError as error:
            return no_installed_version(f"the installed version cannot be read ({error}); {remedy}")
        self._workspace.uses_cluster = self._workspace.uses_cluster or isinstance(installed, Version)
        return installed

    def _open(self, spec: FeedSpec) -> Source:
        """A spec that is no feed's is a bundled provider's preset."""
        feed = next((each for each in (*self._planned, *self._beside) if each.spec is spec), None)
        file = feed.file if feed else None
        notes, crds = (
            self._local(path, feed) for path in (self._workspace.request.notes, self._workspace.request.crds)
        )
        if notes:
            return LocalNotes(notes, Path(crds) if crds else None)
        from releasefeed.sources.factory import open_for_user

        return open_for_user(
            spec,
            self._network,
            crds=Path(crds) if crds else None,
            config_map=lambda each: self._config_map(each, file),
        )

    def _local(self, path: str | Path | None, feed: _KnownFeed | None) -> str | None:
        """For several feeds, --notes and --crds hold a folder for each."""
        if not (path and feed and any(each is feed for each in self._planned)):
            return None
        own = Path(path, feed.name)
        return str(
            own if len(self._planned) > 1 or (self._workspace.request.is_joint and own.exists()) else path
        )

    @cached_property
    def _network(self) -> "UserNetwork":
        from releasefeed.net.user_cache import user_network

        return self._workspace.enter_context(user_network(self._workspace.progress.show))

    def _config_map(self, name: str, file: FeedFile | None) -> Mapping[str, bytes]:
        if file and (data := file.config_map(name)) is not None:
            return data
        from releasefeed.cluster.feeds import read_config_map

        return read_config_map(self._workspace.cluster, self._workspace.namespace_of(file), name)
