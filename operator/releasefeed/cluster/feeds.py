"""A ReleaseFeed in the cluster: its status, its Events, and the Secret and ConfigMap that it names."""

import logging
from dataclasses import dataclass
from http import HTTPStatus

from releasefeed.api import times
from releasefeed.api.configdata import config_map_data, decoded
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.model import Json
from releasefeed.api.objects import API_VERSION, FEED_KIND, FEEDS, REQUEST_ANNOTATION
from releasefeed.api.status import FeedStatus
from releasefeed.api.text import printable, shorten
from releasefeed.cluster.client import Cluster, ClusterError, path_of

log = logging.getLogger(__name__)


class Superseded(Exception):  # noqa: N818 - not a fault: the feed changed, or the Lease was lost
    pass


@dataclass
class Feed:
    cluster: Cluster
    manifest: Json

    @property
    def name(self) -> str:
        return str(self.manifest["metadata"]["name"])

    @property
    def namespace(self) -> str:
        return str(self.manifest["metadata"]["namespace"])

    @property
    def uid(self) -> str:
        return str(self.manifest["metadata"]["uid"])

    @property
    def generation(self) -> int:
        return int(self.manifest["metadata"]["generation"])

    @property
    def is_suspended(self) -> bool:
        return bool(self.manifest["spec"].get("suspend"))

    @property
    def request(self) -> str | None:
        request: str | None = self.manifest["metadata"].get("annotations", {}).get(REQUEST_ANNOTATION)
        return request

    @property
    def status(self) -> FeedStatus:
        return FeedStatus.model_validate(self.manifest.get("status", {}))

    @property
    def reference(self) -> Json:
        return {"apiVersion": API_VERSION, "kind": FEED_KIND, "name": self.name, "uid": self.uid}

    def write_status(self, status: FeedStatus) -> None:
        path = f"{path_of(API_VERSION, FEEDS, self.namespace, self.name)}/status"
        for _ in range(5):
            try:
                self.manifest = self.cluster.request(
                    "PUT", path, body=self.manifest | {"status": status.to_json()}
                )
                return
            except ClusterError as error:
                if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                    raise
            current = read_feed(self.cluster, self.namespace, self.name)
            if current is None or (current.uid, current.generation) != (self.uid, self.generation):
                break
            self.manifest = current.manifest
        raise Superseded

    def announce(self, reason: str, message: str, *, warning: bool = False) -> None:
        event = {
            "metadata": {"generateName": f"{self.name[:200].rstrip('-.')}-"},
            "involvedObject": self.reference | {"namespace": self.namespace},
            "type": "Warning" if warning else "Normal",
            "reason": reason,
            "message": shorten(printable(message), 1024),
            "source": {"component": "releasefeed"},
            "firstTimestamp": times.now(),
            "lastTimestamp": times.now(),
            "count": 1,
        }
        try:
            self.cluster.request("POST", path_of("v1", "events", self.namespace), body=event)
        except ClusterError as error:  # The status says the same, so a lost Event fails no sync.
            log.warning("cannot write an Event: %s", error)


def read_feed(cluster: Cluster, namespace: str, name: str, selector: str = "") -> Feed | None:
    """None if it is gone, being deleted, or outside the label selector."""
    if selector:
        query = {"labelSelector": selector, "fieldSelector": f"metadata.name={name}"}
        manifest = next(
            iter(cluster.request("GET", path_of(API_VERSION, FEEDS, namespace), query=query)["items"]), None
        )
    else:
        manifest = cluster.get(path_of(API_VERSION, FEEDS, namespace, name))
    return Feed(cluster, manifest) if manifest and not manifest["metadata"].get("deletionTimestamp") else None


def list_feeds(cluster: Cluster, namespace: str) -> list[Feed]:
    """Without those that are being deleted."""
    manifests = cluster.items(path_of(API_VERSION, FEEDS, namespace))
    return [Feed(cluster, each) for each in manifests if not each["metadata"].get("deletionTimestamp")]


def require_feed(cluster: Cluster, namespace: str, name: str) -> Feed:
    feed = read_feed(cluster, namespace, name)
    if feed is None:
        raise FeedError(
            Reason.NOT_FOUND, f"there is no ReleaseFeed {name} in namespace {namespace}; check -n"
        )
    return feed


def read_secret(cluster: Cluster, namespace: str, name: str) -> dict[str, bytes]:
    return decoded(_read(cluster, "Secret", namespace, name).get("data", {}))


def read_config_map(cluster: Cluster, namespace: str, name: str) -> dict[str, bytes]:
    return config_map_data(_read(cluster, "ConfigMap", namespace, name))


def _read(cluster: Cluster, kind: str, namespace: str, name: str) -> Json:
    manifest = cluster.get(path_of("v1", f"{kind.lower()}s", namespace, name))
    if manifest is None:
        raise FeedError(
            Reason.NOT_FOUND, f"{kind} {namespace}/{name} does not exist; create it, or correct its name"
        )
    return manifest
