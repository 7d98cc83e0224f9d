"""Telling cheaply whether a plan still holds: note what it read, and later ask for only the metadata of that.

So no code that reads the cluster has to say what it depends on, and none needs the right to watch.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from releasefeed.api.ids import digest
from releasefeed.api.limits import MIB
from releasefeed.api.model import Json
from releasefeed.cluster.client import METADATA_ONLY, WHOLE, Cluster, ClusterError

_SNAPSHOT_BYTES = 32 * MIB
_CUT_SHORT = "cut short"  # matches no answer


class ListRead(NamedTuple):
    path: str
    selector: str


class SingleRead(NamedTuple):
    path: str
    query: tuple[tuple[str, Hashable], ...]
    accept: str


Read = ListRead | SingleRead
# For each read, a fingerprint of its answer, or the HTTP status of its refusal.
Fingerprints = dict[Read, Hashable]


class RecordingCluster(Cluster):
    """Safe to use from several threads."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(connection=cluster.connection)
        self._cluster = cluster
        self.fingerprints: Fingerprints = {}

    def items(
        self, path: str, *, selector: str = "", metadata_only: bool = False, cached: bool = False
    ) -> Iterator[Json]:
        total = 0
        fingerprint: Hashable = _CUT_SHORT
        try:
            for item in self._cluster.items(
                path, selector=selector, metadata_only=metadata_only, cached=cached
            ):
                total += _object_fingerprint(item)
                yield item
            fingerprint = ("objects", total)
        except ClusterError as error:
            fingerprint = error.status
            raise
        finally:
            self.fingerprints.setdefault(ListRead(path, selector), fingerprint)

    def request(
        self,
        method: str,
        path: str,
        *,
        query: Json | None = None,
        body: Json | bytes | None = None,
        accept: str = WHOLE,
        timeout: float = 30,
    ) -> Json:
        if method != "GET":
            return self._cluster.request(method, path, query=query, body=body, accept=accept, timeout=timeout)
        read = SingleRead(path, tuple((query or {}).items()), accept)
        try:
            answer = self._cluster.request(method, path, query=query, accept=accept, timeout=timeout)
        except ClusterError as error:
            self.fingerprints.setdefault(read, error.status)
            raise
        if "uid" in answer.get("metadata", {}):
            self.fingerprints.setdefault(read._replace(accept=METADATA_ONLY), _object_fingerprint(answer))
        elif "items" in answer:  # A list's own resourceVersion moves with every write to the cluster.
            self.fingerprints.setdefault(read, tuple(map(_object_fingerprint, answer["items"] or [])))
        else:
            self.fingerprints.setdefault(read, digest(answer))
        return answer


def current_fingerprint(cluster: Cluster, read: Read) -> Hashable:
    recording = RecordingCluster(cluster)
    try:
        if isinstance(read, ListRead):
            for _ in recording.items(read.path, selector=read.selector, metadata_only=True):
                pass
        else:
            recording.request("GET", read.path, query=dict(read.query), accept=read.accept)
    except ClusterError as error:
        return error.status
    return next(iter(recording.fingerprints.values()))


def _object_fingerprint(manifest: Json) -> int:
    return hash((manifest["metadata"]["uid"], manifest["metadata"]["resourceVersion"]))


class Snapshot(Cluster):
    """Asks each question once, for all the feeds that are planned again after one change to the cluster."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(connection=cluster.connection)
        self.taken_at = time.monotonic()  # No answer is older.
        self._answers: dict[SingleRead, bytes] = {}
        self._asking: dict[SingleRead, threading.Lock] = defaultdict(threading.Lock)
        self._bytes = 0

    def _answer(
        self, method: str, path: str, query: Json | None, body: bytes | None, accept: str, timeout: float
    ) -> bytes:
        read = SingleRead(path, tuple((query or {}).items()), accept)
        if method != "GET" or not self._asking[read].acquire(timeout=1):  # A slow answer holds up no queue.
            return super()._answer(method, path, query, body, accept, timeout)
        try:
            answer = self._answers.get(read) or super()._answer(method, path, query, body, accept, timeout)
            if read not in self._answers and self._bytes + len(answer) <= _SNAPSHOT_BYTES:
                self._answers[read] = answer
                self._bytes += len(answer)
            return answer
        finally:
            self._asking[read].release()
