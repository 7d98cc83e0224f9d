"""HTTP over the `kubernetes` client's connection pool, with timeouts and retries."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

import orjson
import urllib3
from kubernetes import client

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.model import Json
from releasefeed.api.text import printable, shorten
from releasefeed.cluster.login import log_in

_ATTEMPTS = 4


class ClusterError(FeedError):
    """`status` is the HTTP status, or 0 if the API server gave no answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(Reason.CLUSTER_ERROR, message)
        self.status = status


class ApiConnection:
    def __init__(self, kubeconfig: str | None, context: str | None) -> None:
        self._kubeconfig, self._context = kubeconfig, context
        self.before_write: Callable[[], None] = lambda: None
        self.log_in()

    def log_in(self) -> None:
        """Reads the credentials afresh, as after a token was rotated."""
        try:
            login = log_in(self._kubeconfig, self._context)
            login.configuration.connection_pool_maxsize = 64
            pool = client.ApiClient(login.configuration).rest_client.pool_manager
        except FeedError as error:
            raise ClusterError(0, str(error)) from error
        self.login, self._pool = login, pool

    def open(
        self, method: str, path: str, query: Json | None, body: bytes | None, accept: str, timeout: float
    ) -> Any:
        """A successful response, still unread. Call it, and read that, inside `answering`."""
        parameters = {key: value for key, value in (query or {}).items() if value}
        if method in ("POST", "PUT"):
            parameters["fieldManager"] = "releasefeed"
        for attempt in range(1, _ATTEMPTS + 1):
            if method != "GET":
                self.before_write()
            headers = urllib3.HTTPHeaderDict(self.login.impersonation)
            headers.update(
                {"Accept": accept, "Content-Type": "application/json", "User-Agent": "releasefeed"}
            )
            if authorization := self.login.authorization:
                headers["Authorization"] = authorization
            response = self._pool.request(
                method,
                f"{self.login.configuration.host}{path}?{urlencode(parameters)}",
                body=body,
                headers=headers,
                timeout=urllib3.Timeout(connect=min(timeout, 10), read=timeout),
                retries=False,
                preload_content=False,
            )
            if response.status < HTTPStatus.MULTIPLE_CHOICES:
                return response
            refusal = _refusal(response)
            if response.status == HTTPStatus.UNAUTHORIZED and attempt == 1:
                self.log_in()
            elif response.status == HTTPStatus.TOO_MANY_REQUESTS and attempt < _ATTEMPTS:
                time.sleep(min(urllib3.Retry().get_retry_after(response) or 1, timeout / _ATTEMPTS))
            else:
                break
        raise refusal

    @contextmanager
    def answering(self) -> Iterator[None]:
        try:
            yield
        except (urllib3.exceptions.HTTPError, ValueError) as error:  # the second for what is no JSON
            cause = error.__cause__ or type(error).__name__
            raise ClusterError(
                0, f"the API server at {self.login.configuration.host} gave no answer: {cause}"
            ) from error


def _refusal(response: Any) -> ClusterError:
    body = response.data
    is_status = response.headers.get("Content-Type", "").startswith("application/json")
    message = orjson.loads(body).get("message", "") if is_status else ""
    detail = shorten(printable(" ".join(message.split())), 400) or response.reason
    return ClusterError(response.status, f"the API server answered {response.status}: {detail}")
