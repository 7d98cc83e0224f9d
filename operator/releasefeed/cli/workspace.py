"""What one `plan` or `check` works with: its flags, its manifests and, only if it must, a cluster."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import CrdLocation, FeedSpec, UpgradeSpec
from releasefeed.api.versions import Version
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import ProgressLine
from releasefeed.cli.request import PlanRequest
from releasefeed.manifests.reading import Manifests
from releasefeed.pipeline.feedfiles import FeedFile, read_feed, span_between
from releasefeed.pipeline.inputs import ClusterView, with_target
from releasefeed.upgrade.inputs import PlanInputs

if TYPE_CHECKING:
    from releasefeed.cluster.client import Cluster


class Workspace(ExitStack):
    def __init__(self, scope: Scope, request: PlanRequest) -> None:
        super().__init__()
        self.scope, self.request = scope, request
        self.progress = ProgressLine()
        self.callback(self.progress.clear)
        # Whichever context happens to be current may be another cluster, so it is not used unasked.
        self.uses_cluster = bool(scope.kubeconfig or scope.context)

    @cached_property
    def cluster(self) -> "Cluster":
        return self.scope.connect()

    @property
    def examines_objects(self) -> bool:
        request = self.request
        return bool(
            self.uses_cluster or request.manifests or request.git_diff or not request.needs_no_operator
        )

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

    def from_base(self, name: str | None, spec: FeedSpec) -> tuple[FeedSpec, Version | None]:
        """The feed with the target that --base gives it, and the version to start from."""
        request = self.request
        if request.start or not request.base:
            return spec, request.start
        old = read_feed(Manifests(request.base), name).spec(local_notes=request.notes is not None)
        start, end = span_between(old, spec)
        if start is None:
            message = f"the feed in {request.base} has neither installed.version nor target; pass --from"
            raise FeedError(Reason.INVALID_SPEC, message)
        return with_target(spec, end), start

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
