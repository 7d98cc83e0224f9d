"""One request from start to end: the guard, the token and the rate limit are applied at every redirect."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import requests

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB
from releasefeed.net import deadline
from releasefeed.net.addresses import Range, covers
from releasefeed.net.app_tokens import AppTokens
from releasefeed.net.credentials import Credentials, GitHubApp
from releasefeed.net.guard import Destination, destination_of
from releasefeed.net.http_errors import refusal
from releasefeed.net.quota import Account, Quotas
from releasefeed.net.transport import Transport, body_of, start_of
from releasefeed.net.urls import Url

MISSING = (404, 410)
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 10


@dataclass(frozen=True, slots=True)
class Reply:
    response: requests.Response
    url: Url  # after redirects
    sent: Credentials | None


class Client:
    def __init__(self, allowed: Sequence[Range], patience: float) -> None:
        self.quotas = Quotas()
        self._allowed = tuple(allowed)
        self._patience = patience
        self._transport = Transport()
        self._app_tokens = AppTokens()

    def close(self) -> None:
        self._transport.close()

    @contextmanager
    def get(
        self,
        url: Url,
        headers: Mapping[str, str],
        credentials: Credentials | None,
        *,
        limit: int,
        metered: bool,
    ) -> Iterator[Reply]:
        """Gives a 200 whose body is still to be read, a 304, or one of `MISSING`."""
        if credentials and credentials.authority != url.authority:
            credentials = None
        with deadline.within(self._patience, limit):
            token = self._token(credentials)
            reply = self._follow(url, headers, credentials, token, metered)
            if reply.response.status_code == 401 and reply.sent and reply.sent.app:
                reply = self._follow(url, headers, credentials, self._token(credentials, token), metered)
            with reply.response as response:
                if response.status_code not in (200, 304, *MISSING):
                    raise refusal(response, url, reply.sent)
                yield reply

    def _follow(
        self,
        start: Url,
        headers: Mapping[str, str],
        credentials: Credentials | None,
        token: str,
        metered: bool,
    ) -> Reply:
        url = start
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._send("GET", url, headers, credentials, token, metered)
            location = response.headers.get("location")
            if response.status_code not in _REDIRECTS or not location:
                return Reply(response, url, credentials if token else None)
            previous, url = url, Url.parse(location, url)
            if previous.scheme == "https" and url.scheme == "http":
                raise FeedError(
                    Reason.UNREACHABLE,
                    f"{start} redirects from HTTPS to plain HTTP, which is not followed; correct the server",
                )
            if url.authority != previous.authority:
                # For good: another host must not steer the token by redirecting back.
                credentials, token = None, ""
        raise FeedError(
            Reason.UNREACHABLE, f"{start} redirects without end; check the address and the server"
        )

    def _send(
        self,
        method: str,
        url: Url,
        headers: Mapping[str, str],
        credentials: Credentials | None,
        token: str,
        metered: bool,
    ) -> requests.Response:
        account = Account(url.authority, credentials.identity if credentials and token else "")
        self.quotas.check(account, metered=metered)
        destination = destination_of(url, self._allowed)
        if credentials and token:
            if url.scheme == "http":
                destination = self._destination_for_cleartext(url, destination, credentials)
            headers = {**headers, "Authorization": f"Bearer {token}"}
        authorities = credentials.authorities if credentials else ""
        response = self._transport.exchange(method, url, destination, headers, authorities)
        start = b""
        if response.status_code not in (200, 201):
            with response:
                start = start_of(response)
        self.quotas.observe(account, response.status_code, response.headers, start)
        return response

    def _destination_for_cleartext(
        self, url: Url, destination: Destination, credentials: Credentials
    ) -> Destination:
        if credentials.ambient:
            # The command line allows every address, which is no consent to expose a token on the way.
            addresses = [
                address for address in destination.addresses if address.is_loopback and not destination.proxy
            ]
            remedy = f"use https, or unset {credentials.origin}"
        else:
            addresses = [address for address in destination.addresses if covers(self._allowed, address)]
            remedy = "use https, or cover the address with --allow-network"
        if not addresses:
            raise FeedError(
                Reason.UNAUTHORIZED,
                f"the credentials in {credentials.origin} are not sent to {url.authority} "
                f"over plain HTTP; {remedy}",
            )
        return Destination(addresses, destination.proxy)

    def _token(self, credentials: Credentials | None, refused: str = "") -> str:
        if credentials is None or credentials.app is None:
            return credentials.token if credentials else ""
        exchange = partial(self._exchange_claim, credentials, credentials.app)
        return self._app_tokens.token(credentials, credentials.app, exchange, refused)

    def _exchange_claim(self, credentials: Credentials, app: GitHubApp, claim: str) -> bytes:
        headers = {"Accept": "application/vnd.github+json"}
        with self._send("POST", app.token_url, headers, credentials, claim, metered=True) as response:
            if response.status_code in MISSING:
                raise FeedError(
                    Reason.UNAUTHORIZED,
                    f"the GitHub App in {credentials.origin} has no such installation; "
                    "check githubAppInstallationID",
                )
            if response.status_code not in (200, 201):
                raise refusal(response, app.token_url, credentials)
            return b"".join(body_of(response, app.token_url, MIB))
