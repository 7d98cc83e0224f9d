"""The Lease that says which replica may write.

kopf's peering fails over too slowly, and the `kubernetes` client's lock keeps leading when the API
server freezes. Here leadership is a deadline on the local clock that only a renewal extends, so
it ends by itself whatever a request does.

The leader also notes on it which feeds it is behind on. It is written anyway, so a feed that has not
changed needs no write to show that it is still looked after.
"""

import time
from collections.abc import Callable
from http import HTTPStatus

from releasefeed.api import times
from releasefeed.api.model import Json, Model
from releasefeed.api.objects import PROGRESS_ANNOTATION
from releasefeed.cluster.client import Cluster, ClusterError, path_of

DURATION_SECONDS = 12
RENEW_SECONDS = 2
_LEAD_SECONDS = 8  # Shorter than the duration, so that a leader stops before another may start.
_TIMEOUT_SECONDS = 3
_OLDEST_PROGRESS_SECONDS = 120  # leaves a new leader the time to catch up


class Progress(Model):
    """At `checked_at` the leader held every feed against the cluster, and was behind only on `overdue`."""

    checked_at: str
    overdue: list[str]  # the feeds' UIDs, since anyone may read the Lease


def _path(namespace: str, name: str | None) -> str:
    return path_of("coordination.k8s.io/v1", "leases", namespace, name)


class Lease:
    def __init__(
        self,
        cluster: Cluster,
        namespace: str,
        name: str,
        identity: str,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.namespace, self.name = namespace, name
        self._cluster, self._identity, self._clock = cluster, identity, clock
        self._leads_until = float("-inf")
        self._last_seen: Json | None = None
        self._last_change = 0.0
        self.term = 0  # counts the times that this replica began to lead

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def is_held(self) -> bool:
        return self._clock() < self._leads_until

    def acquire_or_renew(self, progress: Progress | None = None) -> None:
        """Without `progress`, the last one stays and grows old."""
        started = self._clock()
        lease = self._cluster.get(_path(self.namespace, self.name), timeout=_TIMEOUT_SECONDS)
        spec = lease.get("spec", {}) if lease else {}
        if spec != self._last_seen:  # Judged by our own clock, since the replicas' clocks may differ.
            self._last_seen, self._last_change = spec, self._clock()
        holder, timestamp = spec.get("holderIdentity"), times.now(microseconds=True)
        if holder != self._identity:
            self._leads_until = float("-inf")
            if holder and self._clock() - self._last_change < spec.get(
                "leaseDurationSeconds", DURATION_SECONDS
            ):
                return
            spec = {"acquireTime": timestamp, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
        renewal = {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": DURATION_SECONDS,
            "renewTime": timestamp,
        }
        if lease and progress:
            lease["metadata"].setdefault("annotations", {})[PROGRESS_ANNOTATION] = progress.model_dump_json()
        if self._write(lease, spec | renewal):
            self.term += not self.is_held
            self._leads_until = started + _LEAD_SECONDS

    def release(self) -> None:
        """Lets another replica take over at once."""
        self._leads_until = float("-inf")
        lease = self._cluster.get(_path(self.namespace, self.name), timeout=1)
        if lease and lease["spec"].get("holderIdentity") == self._identity:
            self._write(lease, lease["spec"] | {"holderIdentity": ""})

    def _write(self, current: Json | None, spec: Json) -> bool:
        lease = (current or {"metadata": {"name": self.name}}) | {"spec": spec}
        method, name = ("PUT", self.name) if current else ("POST", None)
        try:
            self._cluster.request(method, _path(self.namespace, name), body=lease, timeout=_TIMEOUT_SECONDS)
        except ClusterError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True


def why_unattended(cluster: Cluster, lease: str | None, feed_uid: str) -> str | None:
    """Why no operator stands behind a feed's status. `lease` is its `status.operatorLease`."""
    if not lease:
        return "no operator syncs this feed"
    try:
        manifest = _being_renewed(cluster, _path(*lease.split("/", 1)))
    except ClusterError as error:
        return f"cannot tell that an operator is running, from Lease {lease}: {error}"
    if manifest is None:
        return f"no operator is running: Lease {lease} is not being renewed"
    if noted := manifest["metadata"].get("annotations", {}).get(PROGRESS_ANNOTATION):
        progress = Progress.model_validate_json(noted)
        age = times.seconds_since(progress.checked_at) - times.seconds_since(manifest["spec"]["renewTime"])
        if feed_uid in progress.overdue or age > _OLDEST_PROGRESS_SECONDS:
            return "the feed's sync is overdue, though an operator is running; see the operator's log"
    return None


def _being_renewed(cluster: Cluster, path: str) -> Json | None:
    def renewal(lease: Json | None) -> str | None:
        spec = (lease or {}).get("spec", {})
        return spec.get("renewTime") if spec.get("holderIdentity") else None

    lease = cluster.get(path)
    if (first := renewal(lease)) is None:
        return None
    if abs(times.seconds_since(first)) < 2 * RENEW_SECONDS:
        return lease
    time.sleep(RENEW_SECONDS + 1)  # This machine's clock may be off, so watch for a renewal.
    lease = cluster.get(path)
    return None if renewal(lease) in (None, first) else lease
