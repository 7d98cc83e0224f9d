"""`releasefeed plan` and `check`: from the flags to a plan."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from ipaddress import ip_network
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import CrdLocation, FeedSpec, UpgradeSpec
from releasefeed.api.plan import Plan, Unchecked, Verdict
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import Version, parse_version
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import emit, progress_reporter
from releasefeed.cli.render.runbook import write_runbook
from releasefeed.sources.local import LocalNotes
from releasefeed.sources.source import Source
from releasefeed.upgrade.inputs import Examine, PlanInputs
from releasefeed.upgrade.planner import make_plan, no_installed_version

if TYPE_CHECKING:
    from releasefeed.cli.feedfiles import FeedFile
    from releasefeed.cluster.client import Cluster


@dataclass(frozen=True)
class PlanRequest:
    feed: str | None
    filename: str | None
    provider: str | None
    notes: str | None
    crds: Path | None
    start: Version | None
    target: Version | None
    base: str | None
    manifests: str | None
    max_minor_step: int | None
    notes_only: bool
    verbose: bool
    kubernetes_version: Version | None

    @property
    def needs_no_operator(self) -> bool:
        return bool(self.filename or self.provider or self.notes)


def print_plan(scope: Scope, request: PlanRequest) -> Verdict:
    _refuse_muddles(request)
    job = _Job(scope, request)
    _, plan = job.plan_from_source() if request.needs_no_operator else job.plan_from_feed()
    emit(scope.output, plan, lambda page: write_runbook(page, job.name, plan, verbose=request.verbose))
    return plan.verdict


def _refuse_muddles(request: PlanRequest) -> None:
    if not (request.feed or request.needs_no_operator):
        raise click.UsageError("name a FEED, or give -f FILE, --provider NAME or --notes PATH")
    if request.filename and request.provider:
        raise click.UsageError("give -f or --provider, not both")
    if request.feed and request.needs_no_operator and not request.filename:
        raise click.UsageError("a FEED in the cluster does not go with --provider or --notes")
    if not request.needs_no_operator and (request.crds or request.kubernetes_version):
        raise click.UsageError("--crds and --kubernetes-version go with -f, --provider or --notes")
    if [request.filename, request.notes, request.base, request.manifests].count("-") > 1:
        raise click.UsageError("only one input can be standard input")


class _Job:
    def __init__(self, scope: Scope, request: PlanRequest) -> None:
        self._scope, self._request = scope, request
        self._file = _feed_file(request.filename, request.feed) if request.filename else None
        self.name = self._file.name if self._file else request.feed or request.provider or ""

    def plan_from_feed(self) -> tuple[FeedSpec, Plan]:
        from releasefeed.cluster.feeds import require_feed
        from releasefeed.pipeline.stored import stored_plan

        feed = require_feed(self._cluster, self._namespace, self.name)
        spec, start = self._with_flags(resolve_spec(feed.manifest["spec"]))
        return spec, stored_plan(feed, spec, start, self._examine_manifests())

    def plan_from_source(self) -> tuple[FeedSpec, Plan]:
        from releasefeed.pipeline.oneshot import releases_for_plan

        request = self._request
        spec, start = self._with_flags(self._written_spec())
        installed = start or _stated_version(spec) or self._running_version(spec)
        if isinstance(installed, Unchecked):
            return spec, make_plan(PlanInputs(spec, [], installed))
        with self._source(spec) as source:
            crd_source = LocalNotes("-", request.crds) if request.crds else source
            fetched = releases_for_plan(source, crd_source, spec, installed, progress_reporter())
        facts, examine = ClusterFacts(), self._examine_manifests()
        # Whichever context happens to be current may be another cluster, so it is not used unasked.
        if self._scope.kubeconfig or self._scope.context or not (start or _stated_version(spec)):
            from releasefeed.pipeline.live import ClusterView

            view = ClusterView(self._cluster, self._namespace, all_namespaces=True)
            facts, examine = view.facts(fetched.releases), examine or view.examine
        if request.kubernetes_version:
            facts.kubernetes = request.kubernetes_version.text
        plan = make_plan(PlanInputs(spec, fetched.releases, installed, cluster=facts, examine=examine))
        plan.warnings += fetched.unread
        return spec, plan

    @cached_property
    def _cluster(self) -> "Cluster":
        return self._scope.connect()

    @property
    def _namespace(self) -> str:
        return (self._file and self._file.namespace) or self._scope.namespace or self._cluster.namespace

    def _written_spec(self) -> FeedSpec:
        request = self._request
        written = self._file.written_spec if self._file else {"provider": request.provider}
        if request.notes and isinstance(written, dict):
            # As any source of another kind does, local notes drop a preset's remote locations.
            written = written | {"source": {"configMap": {"name": "local"}}}
        return resolve_spec(written)

    def _with_flags(self, spec: FeedSpec) -> tuple[FeedSpec, Version | None]:
        """The spec as the flags change it, and the version that they say to start from."""
        request, start = self._request, self._request.start
        upgrade = spec.upgrade = spec.upgrade or UpgradeSpec()
        if request.base and not start:
            start, bumped = self._base_version(request.base), _stated_version(spec)
            if bumped and bumped != start:  # The pull request itself moves the version.
                wanted = parse_version(upgrade.target or "") or bumped
                upgrade.target = (max(bumped, wanted) if bumped > start else bumped).text
        upgrade.target = request.target.text if request.target else upgrade.target
        upgrade.max_minor_step = request.max_minor_step or upgrade.max_minor_step
        upgrade.notes_only = request.notes_only or upgrade.notes_only
        if request.crds:
            spec.crds = [CrdLocation(path=str(request.crds))]
        return spec, start

    def _base_version(self, path: str) -> Version:
        spec = resolve_spec(
            _feed_file(path, self.name if self._file or self._request.feed else None).written_spec
        )
        version = _stated_version(spec) or parse_version((spec.upgrade and spec.upgrade.target) or "")
        if version is None:
            message = (
                f"the feed in {path} has neither upgrade.installed.version nor upgrade.target; pass --from"
            )
            raise FeedError(Reason.INVALID_SPEC, message)
        return version

    def _running_version(self, spec: FeedSpec) -> Version | Unchecked:
        if not spec.reads_installed_version:
            return no_installed_version("there is no installed version; pass --from")
        from releasefeed.cluster.client import ClusterError
        from releasefeed.pipeline.live import installed_version

        try:
            return installed_version(self._cluster, spec, self._namespace)
        except ClusterError as error:
            return no_installed_version(f"the installed version cannot be read ({error}); pass --from")

    def _examine_manifests(self) -> Examine | None:
        if not self._request.manifests:
            return None
        from releasefeed.impact import examine_manifests

        return partial(examine_manifests, self._request.manifests)

    @contextmanager
    def _source(self, spec: FeedSpec) -> Iterator[Source]:
        if self._request.notes:
            yield LocalNotes(self._request.notes)
            return
        from releasefeed.net.credentials import Credentials
        from releasefeed.net.network import Network
        from releasefeed.pipeline.checkpoints import OpenSource

        # The address guard protects an operator's network. A person may reach what their machine can.
        anywhere = [ip_network("0.0.0.0/0"), ip_network("::/0")]
        with (
            TemporaryDirectory(prefix="releasefeed-") as folder,
            closing(Network(anywhere, cache_dir=Path(folder))) as network,
        ):
            session = network.session(Credentials.from_environment(spec.source))
            yield OpenSource(spec, session, self._config_map(spec)).source

    def _config_map(self, spec: FeedSpec) -> dict[str, bytes]:
        location = spec.source.config_map
        data = self._file.config_map(location.name) if location and self._file else None
        if location and data is None:
            from releasefeed.cluster.feeds import read_config_map

            return read_config_map(self._cluster, self._namespace, location.name)
        return data or {}


def _feed_file(path: str, name: str | None) -> "FeedFile":
    from releasefeed.cli.feedfiles import read_feed_file

    return read_feed_file(path, name)


def _stated_version(spec: FeedSpec) -> Version | None:
    installed = spec.upgrade.installed if spec.upgrade else None
    return parse_version((installed and installed.version) or "")
