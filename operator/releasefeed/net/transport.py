"""One HTTP exchange along a judged destination, and every way that it can fail as a `FeedError`.

It drives a `requests` adapter without a `requests.Session`, which would read ~/.netrc, keep cookies
between feeds and follow redirects past the guard.
"""

import gzip
import logging
import os
import ssl
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import requests
import urllib3.exceptions
from requests.adapters import HTTPAdapter
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB
from releasefeed.net import deadline
from releasefeed.net.guard import BY_NAME_VARIABLE, Destination
from releasefeed.net.http_errors import TRY_AGAIN, cut_short
from releasefeed.net.urls import Url

_CONNECT_SECONDS = 10.0
_CHUNK_BYTES = 256 * 1024
_FAILURES = (OSError, ValueError, EOFError, zlib.error, urllib3.exceptions.HTTPError)
_COMMON_HEADERS = {"User-Agent": "releasefeed", "Accept-Encoding": "gzip"}

# urllib3 logs whole URLs, signatures included. What it logs of other clients' requests is left alone.
for _logger in ("urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(_logger).addFilter(lambda _: deadline.current.get(None) is None)


class _Request(requests.PreparedRequest):
    server_name: str
    authorities: str


class Transport(HTTPAdapter):
    def __init__(self) -> None:
        super().__init__(pool_connections=32, pool_maxsize=8)
        self.poolmanager.pool_classes_by_scheme = deadline.POOL_CLASSES

    def exchange(
        self, method: str, url: Url, destination: Destination, headers: Mapping[str, str], authorities: str
    ) -> requests.Response:
        """Returns once the headers are in. `authorities` is PEM to trust beside the usual roots."""
        hosts = [
            f"[{address}]" if address.version == 6 else str(address) for address in destination.addresses
        ]
        remaining, may_repeat = hosts or [url.host], method == "GET"
        while True:
            request = _Request()
            request.server_name, request.authorities = url.host.strip("[]"), authorities
            left = max(deadline.current.get().left, 0.001)
            try:
                target = replace(url, host=remaining[0]).text
                request.prepare(method, target, {**_COMMON_HEADERS, **headers, "Host": url.authority})
                return self.send(
                    request,
                    stream=True,
                    timeout=(min(_CONNECT_SECONDS, left), left),
                    proxies={"all": destination.proxy} if destination.proxy else {},
                )
            except _FAILURES as error:
                if len(remaining) > 1 and _never_connected(error):
                    remaining.pop(0)
                elif may_repeat and _caused_by(error, ConnectionResetError, BrokenPipeError):
                    may_repeat = False  # a kept connection that the other end had given up
                else:
                    # The library's own text holds the query and the proxy's password, so it is not chained.
                    raise _failure(error, url) from None

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> Any:
        if not proxy.lower().startswith(("http://", "https://")):
            raise FeedError(Reason.UNREACHABLE, "the proxy is not an http or https URL; check HTTPS_PROXY")
        if proxy.lower().startswith("https://"):
            proxy_kwargs["proxy_ssl_context"] = tls_context("")
        manager = super().proxy_manager_for(proxy, **proxy_kwargs)
        manager.pool_classes_by_scheme = deadline.POOL_CLASSES
        return manager

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] != "https":
            return host, pool
        # The URL holds the address; the certificate must be the name's.
        tls = {"server_hostname": request.server_name, "ssl_context": tls_context(request.authorities)}
        return host, {**pool, **tls}

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """The context holds the roots. The default would load them again for each connection."""


@lru_cache(maxsize=16)
def tls_context(authorities: str) -> ssl.SSLContext:
    """Trusts the public roots, the system's (SSL_CERT_FILE, SSL_CERT_DIR) and REQUESTS_CA_BUNDLE."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_default_certs()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH, cadata=authorities or None)
    if bundle := os.environ.get("REQUESTS_CA_BUNDLE"):
        try:
            context.load_verify_locations(bundle)
        except OSError as error:
            raise FeedError(
                Reason.UNREACHABLE, "REQUESTS_CA_BUNDLE does not name a file of PEM certificates; correct it"
            ) from error
    return context


def body_of(response: requests.Response, url: Url, limit: int) -> Iterator[bytes]:
    """The decompressed body, refused as soon as it is known to pass the limit."""
    if (response.raw.length_remaining or 0) > limit:
        raise too_large(url, limit)
    # The gzip module notices a stream that ends early, which urllib3's decoder lets pass.
    if response.headers.get("content-encoding", "").lower() == "gzip":
        read = partial(gzip.GzipFile(fileobj=response.raw).read, _CHUNK_BYTES)
    else:
        read = partial(response.raw.read, _CHUNK_BYTES, decode_content=True)
    size = 0
    try:
        while chunk := read():
            size += len(chunk)
            if size > limit:
                raise too_large(url, limit)
            yield chunk
    except _FAILURES as error:
        raise _failure(error, url) from None


def start_of(response: requests.Response) -> bytes:
    """The start of an answer that is not kept. Reading a short one frees its connection for reuse."""
    try:
        return bytes(response.raw.read(4096, decode_content=True))
    except _FAILURES:
        return b""


def too_large(url: Url, limit: int) -> FeedError:
    return FeedError(
        Reason.TOO_LARGE, f"{url} is larger than the limit of {limit // MIB} MiB; point to a smaller file"
    )


def _caused_by(error: BaseException | None, *kinds: type[BaseException]) -> bool:
    while error is not None and not isinstance(error, kinds):
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        error = error.__cause__ or error.__context__ or next(wrapped, None)
    return error is not None


def _never_connected(error: Exception) -> bool:
    return _caused_by(error, urllib3.exceptions.ConnectTimeoutError, urllib3.exceptions.ProxyError)


def _failure(error: Exception, url: Url) -> FeedError:
    host = url.authority
    if _caused_by(error, ssl.SSLCertVerificationError):
        message = (
            f"the certificate of {host} is not trusted, has expired or is for another name; "
            "for a private CA, add ca.crt to the feed's Secret or set SSL_CERT_FILE"
        )
    elif _caused_by(error, urllib3.exceptions.ProxyError, urllib3.exceptions.LocationValueError):
        message = (
            f"the proxy did not connect to {host}; check HTTPS_PROXY and NO_PROXY, "
            f"and list the host in {BY_NAME_VARIABLE} if the proxy admits only names"
        )
    elif _never_connected(error):
        message = f"cannot connect to {host}; check the address, the network policy and any proxy"
    elif _caused_by(error, TimeoutError):
        message = f"{host} answered too slowly; {TRY_AGAIN}"
    elif _caused_by(error, ssl.SSLError):
        message = f"TLS with {host} failed; check that it serves HTTPS on that port"
    else:
        return cut_short(url)
    return FeedError(Reason.UNREACHABLE, message)
