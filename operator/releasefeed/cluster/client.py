"""The API server's objects as JSON, a page at a time.

The `kubernetes` client's generated models are left out: they cost more time than the API server does.
"""

from collections.abc import Iterator
from http import HTTPStatus
from urllib.parse import quote

import orjson
from pydantic_core import from_json

from releasefeed.api.model import Json
from releasefeed.cluster.connection import ApiConnection, ClusterError

__all__ = ["METADATA_ONLY", "WHOLE", "Cluster", "ClusterError", "path_of"]

WHOLE = "application/json"
METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_METADATA_LIST = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_PAGE_SIZE = 500
_MOST_RESTARTS = 4
_WATCH_SECONDS = 60


def path_of(api_version: str, plural: str, namespace: str | None = None, name: str | None = None) -> str:
    root = "/api/v1" if api_version == "v1" else f"/apis/{quote(api_version)}"
    segments = (["namespaces", namespace] if namespace else []) + [plural] + ([name] if name else [])
    return "/".join([root, *(quote(segment, safe="") for segment in segments)])


class Cluster:
    def __init__(
        self,
        kubeconfig: str | None = None,
        context: str | None = None,
        *,
        connection: ApiConnection | None = None,
    ) -> None:
        self.connection = connection or ApiConnection(kubeconfig, context)

    @property
    def namespace(self) -> str:
        return self.connection.login.namespace

    def get(self, path: str, *, timeout: float = 30) -> Json | None:
        try:
            return self.request("GET", path, timeout=timeout)
        except ClusterError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                return None
            raise

    def items(
        self, path: str, *, selector: str = "", metadata_only: bool = False, cached: bool = False
    ) -> Iterator[Json]:
        """Every object once, a page at a time. `cached` takes the API server's cache, which may lag."""
        accept = _METADATA_LIST if metadata_only else WHOLE
        seen: set[str] = set()
        token, restarts = "", 0
        while True:
            query = {"limit": _PAGE_SIZE, "labelSelector": selector, "continue": token}
            if cached and not token:
                query["resourceVersion"] = "0"
            try:
                page = self.request("GET", path, query=query, accept=accept, timeout=60)
            except ClusterError as error:
                if error.status != HTTPStatus.GONE or restarts == _MOST_RESTARTS:
                    raise
                token, restarts = "", restarts + 1
                continue
            for item in page["items"] or []:
                if item["metadata"]["uid"] not in seen:
                    seen.add(item["metadata"]["uid"])
                    yield item
            if not (token := page["metadata"].get("continue")):
                return

    def resource_version(self, path: str) -> str:
        page = self.request("GET", path, query={"limit": 1}, accept=_METADATA_LIST)
        return str(page["metadata"]["resourceVersion"])

    def watch_metadata(self, path: str, resource_version: str) -> Iterator[Json]:
        """The events of one watch, which ends after about a minute."""
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": resource_version,
            "timeoutSeconds": _WATCH_SECONDS,
        }
        with self.connection.answering():
            for line in self.connection.open("GET", path, query, None, METADATA_ONLY, _WATCH_SECONDS + 10):
                event = orjson.loads(line)
                if event["type"] == "ERROR":
                    raise ClusterError(event["object"]["code"], event["object"]["message"])
                yield event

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
        data = orjson.dumps(body) if isinstance(body, dict) else body
        with self.connection.answering():
            # It shares repeated strings, so a list takes about half the memory that it does with orjson.
            answer: Json = from_json(self._answer(method, path, query, data, accept, timeout))
        return answer

    def write_quietly(self, method: str, path: str, body: bytes) -> Json:
        """The server sends back only the metadata, and refuses a field that an outdated CRD would drop."""
        return self.request(
            method, path, query={"fieldValidation": "Strict"}, body=body, accept=METADATA_ONLY
        )

    def _answer(
        self, method: str, path: str, query: Json | None, body: bytes | None, accept: str, timeout: float
    ) -> bytes:
        data: bytes = self.connection.open(method, path, query, body, accept, timeout).data
        return data
