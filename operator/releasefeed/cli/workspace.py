"""What one `plan` or `check` reads from: sources, local files and, only if it must, a cluster."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import CrdLocation, FeedSpec, UpgradeSpec
from releasefeed.api.plan import Unchecked
from releasefeed.api.versions import Version
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import ProgressLine
from releasefeed.cli.request import PlanRequest
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.feedfiles import FeedFile
from releasefeed.pipeline.inputs import ClusterView, stated_version
from releasefeed.pipeline.oneshot import SourceReading
from releasefeed.sources.local import LocalNotes
from releasefeed.sources.source import Source
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import no_installed_version

if TYPE_CHECKING:
    from releasefeed.cluster.client import Cluster
    from releasefeed.net.user_cache import UserNetwork


class _KnownFeed(NamedTuple):
    name: str
    spec: FeedSpec
    file: FeedFile | None


class Workspace(ExitStack):
    def __init__(self, scope: Scope, request: PlanRequest) -> None:
        super().__init__()
        self.scope, self.request = scope, request
        self._planned: list[_KnownFeed] = []
        self._beside: list[_KnownFeed] = []
        self.progress = ProgressLine()
        self.callback(self.progress.clear)
        # Whichever context happens to be current may be another cluster, so it is not used unasked.
        self.uses_cluster = bool(scope.kubeconfig or scope.context)

    @cached_property
    def cluster(self) -> "Cluster":
        return self.scope.connect()

    def namespace_of(self, file: FeedFile | None) -> str:
        return (file and file.manifest.namespace) or self.scope.namespace or self.cluster.namespace

    def with_flags(self, spec: FeedSpec) -> FeedSpec:
        request, spec = self.request, spec.model_copy(deep=True)
        upgrade = spec.upgrade = spec.upgrade or UpgradeSpec()
        upgrade.target = request.target.text if request.target else upgrade.target
        upgrade.max_minor_step = request.max_minor_step or upgrade.max_minor_step
        upgrade.notes_only = request.notes_only or upgrade.notes_only
        if request.crds:
            spec.crds = [CrdLocation(path=str(request.crds))]
        return spec

    def reading(
        self, name: str, spec: FeedSpec, start: Version | Unchecked | None, file: FeedFile | None
    ) -> SourceReading:
        spec = self.with_flags(spec)
        installed = start or stated_version(spec) or self._running_version(spec, file)
        self._planned.append(_KnownFeed(name, spec, file))
        return SourceReading(name, spec, installed, self._open, self.progress.step)

    def specs_beside(self, files: Sequence[FeedFile]) -> list[FeedSpec]:
        """Feeds that are not planned. One may say where the notes of a bundled provider are."""
        self._beside.clear()
        for file in files:
            with suppress(FeedError):
                self._beside.append(_KnownFeed(file.name, file.spec(), file))
        return [each.spec for each in self._beside]

    def view(self, feeds: Sequence[PlanInputs], file: FeedFile | None) -> ClusterView:
        if not self.uses_cluster:
            return self.with_local_evidence(ClusterView())
        from releasefeed.pipeline.live import look_at

        return self.with_local_evidence(
            look_at(self.cluster, self.namespace_of(file), feeds, all_namespaces=True)
        )

    def with_local_evidence(self, view: ClusterView) -> ClusterView:
        if self.request.kubernetes_version:
            view = view.with_facts(kubernetes=self.request.kubernetes_version.text)
        return view.with_manifests(self._manifests) if self._manifests else view

    @cached_property
    def _manifests(self) -> Manifests | None:
        return Manifests(self.request.manifests) if self.request.manifests else None

    def _running_version(self, spec: FeedSpec, file: FeedFile | None) -> Version | Unchecked:
        remedy = "set spec.upgrade.installed.version" if self.request.is_joint else "pass --from"
        if not spec.reads_installed_version:
            return no_installed_version(f"there is no installed version; {remedy}")
        from releasefeed.cluster.client import ClusterError
        from releasefeed.pipeline.live import installed_version

        try:
            installed = installed_version(self.cluster, spec, self.namespace_of(file))
        except ClusterError as error:
            return no_installed_version(f"the installed version cannot be read ({error}); {remedy}")
        self.uses_cluster = self.uses_cluster or isinstance(installed, Version)
        return installed

    def _open(self, spec: FeedSpec) -> Source:
        """A spec that is no feed's is a bundled provider's preset."""
        feed = next((each for each in (*self._planned, *self._beside) if each.spec is spec), None)
        file = feed.file if feed else None
        notes, crds = (self._local(path, feed) for path in (self.request.notes, self.request.crds))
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
        return str(own if len(self._planned) > 1 or (self.request.is_joint and own.exists()) else path)

    @cached_property
    def _network(self) -> "UserNetwork":
        from releasefeed.net.user_cache import user_network

        return self.enter_context(user_network(self.progress.show))

    def _config_map(self, name: str, file: FeedFile | None) -> Mapping[str, bytes]:
        if file and (data := file.config_map(name)) is not None:
            return data
        from releasefeed.cluster.feeds import read_config_map

        return read_config_map(self.cluster, self.namespace_of(file), name)
