"""`releasefeed run`: starts the operator's threads, holds the Lease, and ends on a signal."""

import logging
import secrets
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from pathlib import Path

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.objects import API_VERSION, FEEDS
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.cluster.lease import RENEW_SECONDS, Lease
from releasefeed.cluster.login import in_pod
from releasefeed.controller.controller import Controller
from releasefeed.controller.endpoints import serve_metrics, serve_probes
from releasefeed.controller.metrics import Metrics
from releasefeed.controller.options import Options
from releasefeed.controller.reconcile import Reconciler
from releasefeed.controller.watch import FeedWatch, watch_releases_forever
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network

log = logging.getLogger(__name__)

_SILENT_SECONDS = 120


def run_operator(options: Options) -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with tempfile.TemporaryDirectory(prefix="releasefeed-", ignore_cleanup_errors=True) as folder:
        tempfile.tempdir = folder  # Downloads under way and a kubeconfig's keys then go with it.
        operator = _Operator(options, Path(folder) / "cache", stopping)
        operator.start()
        # A signal that lands on another thread does not wake this one, which alone runs the handlers.
        while not stopping.wait(1):
            pass
        operator.step_down()
    if operator.failure:
        raise operator.failure


class _Operator:
    def __init__(self, options: Options, cache_dir: Path, stopping: threading.Event) -> None:
        self._options, self._stopping = options, stopping
        self._cluster = Cluster(options.kubeconfig, options.context)
        # A client of its own, since the other one refuses to write without the Lease.
        self._lease_cluster = Cluster(options.kubeconfig, options.context)
        identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._lease = Lease(self._lease_cluster, options.operator_namespace, options.lease_name, identity)
        network = Network(options.allowed_networks, cache_dir=cache_dir)
        self._metrics = Metrics(lambda: self._lease.is_held, network.quotas)
        reconciler = Reconciler(self._cluster, network, Workers(), options.operator_namespace)
        self._controller = Controller(reconciler, self._lease, options.selector, self._metrics)
        self._feeds = FeedWatch(self._cluster, options.namespaces, self._controller)
        self._threads: list[threading.Thread] = []
        self._lease_problem: str | None = "starting"
        self._last_round = time.monotonic()
        self.failure: FeedError | None = None

    def start(self) -> None:
        options = self._options
        try:
            if options.metrics_address:
                serve_metrics(options.metrics_address, self._metrics.registry)
            if options.health_address:
                serve_probes(options.health_address, {"/healthz": self._liveness, "/readyz": self._readiness})
        except OSError as error:
            raise FeedError(Reason.INVALID_SPEC, f"cannot listen for metrics or probes: {error}") from error
        self._spawn("lease", self._hold_lease)
        self._spawn("queue", self._controller.queue.run_forever)
        self._spawn("refresh", self._refresh)
        self._spawn("feeds", self._feeds.run_forever)
        for namespace in options.namespaces or (None,):
            self._spawn(
                "releases", partial(watch_releases_forever, self._cluster, namespace, self._controller)
            )

    def step_down(self) -> None:
        log.info("stopping")
        self._threads[0].join(1)
        with suppress(ClusterError):
            self._lease.release()

    def _spawn(self, name: str, target: Callable[[], None]) -> None:
        self._threads.append(threading.Thread(target=target, name=name, daemon=True))
        self._threads[-1].start()

    def _refresh(self) -> None:
        while True:
            started = time.monotonic()
            self._controller.refresh()
            time.sleep(max(0, started + self._options.refresh_seconds - time.monotonic()))

    def _hold_lease(self) -> None:
        led = False
        while not self._stopping.is_set():
            term = self._lease.term
            self._try_lease()
            if self._lease.term != term:
                log.info("leading, with Lease %s", self._lease)
                self._controller.deadlines.begin_term()
                self._controller.wake_all()
            elif led and not self._lease.is_held:
                log.warning("no longer leading, so nothing is written")
            led, self._last_round = self._lease.is_held, time.monotonic()
            self._stopping.wait(RENEW_SECONDS if led and not self._lease_problem else 0.5 * RENEW_SECONDS)

    def _try_lease(self) -> None:
        try:
            if self._lease_problem:
                self._check_selector()
            is_at_work = self._lease.is_held and not self._feeds.problem
            self._lease.acquire_or_renew(self._controller.deadlines.progress() if is_at_work else None)
            self._lease_problem = None
        except ClusterError as error:
            own_namespace = self._lease_cluster.namespace
            if (
                error.status == HTTPStatus.NOT_FOUND
                and not in_pod()
                and self._lease.namespace != own_namespace
            ):
                log.warning(
                    "there is no namespace %s, so the Lease goes in %s", self._lease.namespace, own_namespace
                )
                self._lease.namespace = own_namespace
                self._try_lease()
            elif str(error) != self._lease_problem:
                self._lease_problem = str(error)
                log.warning("cannot hold Lease %s: %s", self._lease, error)

    def _check_selector(self) -> None:
        if not self._options.selector:
            return
        path = path_of(API_VERSION, FEEDS, next(iter(self._options.namespaces), None))
        try:
            self._cluster.request(
                "GET", path, query={"limit": 1, "labelSelector": self._options.selector}, timeout=3
            )
        except ClusterError as error:
            if error.status == HTTPStatus.BAD_REQUEST:
                self.failure = FeedError(Reason.INVALID_SPEC, f"--selector is not a label selector: {error}")
                self._stopping.set()

    def _liveness(self) -> str | None:
        """Only what a restart would cure. An API server that is down is not such a thing."""
        if ended := [thread.name for thread in self._threads if not thread.is_alive()]:
            return f"the {ended[0]} thread has ended"
        if time.monotonic() - self._last_round > _SILENT_SECONDS or self._controller.queue.is_stuck:
            return "a thread is stuck"
        return None

    def _readiness(self) -> str | None:
        return self._liveness() or self._feeds.problem or self._lease_problem
