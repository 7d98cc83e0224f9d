"""The watches that wake feeds: kopf on ReleaseFeeds, and a metadata watch on their ProviderReleases.

Only `on.event` is used. kopf's other handlers put finalizers or annotations on users' objects.
"""

import asyncio
import logging
import time
from http import HTTPStatus
from typing import Any, cast

import kopf

from releasefeed.api.objects import (
    API_VERSION,
    FEED_LABEL,
    FEEDS,
    GROUP,
    RELEASES,
    REQUEST_ANNOTATION,
    VERSION,
)
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.controller.controller import Controller

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1


class FeedWatch:
    def __init__(self, cluster: Cluster, namespaces: tuple[str, ...], controller: Controller) -> None:
        self._cluster, self._namespaces, self._controller = cluster, namespaces, controller
        self.problem: str | None = "starting"

    def run_forever(self) -> None:
        """kopf gives up after some faults, and watches nothing if it starts before its CRD exists."""
        while True:
            try:
                self._require_crds()
                self.problem = None
                asyncio.run(self._run_kopf())
                problem = "the watch on feeds ended"
            except (Exception, asyncio.CancelledError) as error:
                problem = (
                    str(error) if isinstance(error, ClusterError) else f"{type(error).__name__} in the watch"
                )
            if problem != self.problem:
                log.warning("not watching feeds: %s", problem)
            self.problem = problem
            time.sleep(_RETRY_SECONDS)

    def _require_crds(self) -> None:
        try:
            for namespace in self._namespaces or (None,):
                for plural in (FEEDS, RELEASES):
                    self._cluster.resource_version(path_of(API_VERSION, plural, namespace))
            # kopf finds its kind by discovery, which lists a new CRD a moment after it is served.
            groups = self._cluster.request("GET", "/apis")["groups"]
            resources = self._cluster.request("GET", f"/apis/{API_VERSION}")["resources"]
            if not {GROUP, FEEDS} <= {each["name"] for each in (*groups, *resources)}:
                raise ClusterError(HTTPStatus.NOT_FOUND, "not in discovery yet")
        except ClusterError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                raise ClusterError(error.status, "the CRDs are not installed; apply crds/") from error
            raise

    async def _run_kopf(self) -> None:
        registry = kopf.OperatorRegistry()
        kopf.on.login(registry=registry)(self._log_in)
        kopf.on.event(GROUP, VERSION, FEEDS, registry=registry)(self._on_feed)
        settings = kopf.OperatorSettings()
        settings.posting.enabled = False
        settings.scanning.disabled = True
        settings.process.ultimate_exiting_timeout = None
        settings.networking.error_backoffs = (1, 1)
        settings.networking.connect_timeout, settings.networking.request_timeout = 10, 60
        settings.watching.server_timeout, settings.watching.client_timeout = 300, 320
        settings.watching.chunk_size = 50
        await kopf.operator(
            registry=registry,
            settings=settings,
            standalone=True,
            identity=cast(Any, "releasefeed"),  # The default looks up a user name that a pod may lack.
            clusterwide=not self._namespaces,
            namespaces=self._namespaces,
        )

    def _log_in(self, **_: Any) -> kopf.ConnectionInfo:
        self._cluster.connection.log_in()
        login = self._cluster.connection.login
        configuration = login.configuration
        scheme, _space, token = login.authorization.partition(" ")
        return kopf.ConnectionInfo(
            server=configuration.host,
            ca_path=configuration.ssl_ca_cert,
            insecure=not configuration.verify_ssl,
            certificate_path=configuration.cert_file,
            private_key_path=configuration.key_file,
            scheme=scheme.capitalize() or None,
            token=token or None,
            proxy_url=login.proxy,
        )

    async def _on_feed(self, event: Any, **_: Any) -> None:
        metadata = event["object"]["metadata"]
        key = metadata["namespace"], metadata["name"]
        if event["type"] == "DELETED":
            self._controller.notice_deletion(key)
            return
        request = metadata.get("annotations", {}).get(REQUEST_ANNOTATION)
        self._controller.notice_feed(
            key, metadata["uid"], (metadata["generation"], metadata.get("labels"), request)
        )


def watch_releases_forever(cluster: Cluster, namespace: str | None, controller: Controller) -> None:
    """Wakes the feed whose release was edited or deleted. kopf would load every release whole."""
    path, version, missed_some = path_of(API_VERSION, RELEASES, namespace), "", False
    while True:
        try:
            version = version or cluster.resource_version(path)
            if missed_some:
                missed_some = False
                controller.wake_all()
            for event in cluster.watch_metadata(path, version):
                metadata = event["object"]["metadata"]
                version = metadata["resourceVersion"]
                if event["type"] in ("MODIFIED", "DELETED"):
                    owners = [owner["name"] for owner in metadata.get("ownerReferences", [])]
                    for feed in owners or [metadata.get("labels", {}).get(FEED_LABEL, "")]:
                        controller.notice_release((metadata["namespace"], feed))
        except ClusterError as error:
            if error.status in (HTTPStatus.GONE, HTTPStatus.NOT_FOUND):
                version, missed_some = "", True
            time.sleep(_RETRY_SECONDS)
