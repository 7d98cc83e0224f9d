"""One set of credentials' view of the cache: a resource is fetched only if it may have changed."""

import hashlib
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from email.message import Message
from enum import Enum, auto
from itertools import chain

from releasefeed.api.errors import FeedError, Reason
from releasefeed.net import http_errors
from releasefeed.net.cache import BodyHeaders, Cache, CacheEntry, key_of
from releasefeed.net.client import MISSING, Client, Reply
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.credentials import Credentials
from releasefeed.net.quota import http_time
from releasefeed.net.transport import body_of
from releasefeed.net.urls import Url

_INSPECTED_BYTES = 256 * 1024
_LONGEST_ETAG = 200


class NoBody(Enum):
    MISSING = auto()
    UNCHANGED = auto()  # it matches the caller's ETag, and the cache does not hold it


class Downloads:
    def __init__(
        self,
        client: Client,
        cache: Cache,
        credentials: Credentials | None,
        on_request: Callable[[Url], None] | None,
    ) -> None:
        self._on_request = on_request
        self._client = client
        self._cache = cache
        self._credentials = credentials
        self._identity = credentials.identity if credentials else ""
        self.under_way: dict[object, float] = {}  # when each request began

    def cached(self, resource: WebResource) -> CacheEntry | None:
        return self._cache.open(self._key(resource))

    def discard(self, resource: WebResource) -> None:
        self._cache.discard(self._key(resource))

    def fetch(self, resource: WebResource, limit: int, etag: str = "") -> CacheEntry | NoBody:
        """A request, conditional on what the cache holds or else on `etag`."""
        if self._on_request:
            self._on_request(resource.url)
        with self._noted(), ExitStack() as unless_returned:
            entry = self.cached(resource)
            if entry:
                unless_returned.enter_context(entry)
            conditions = _conditions(entry.headers if entry else BodyHeaders(etag))
            headers = {"Accept": resource.media_type.value, **conditions}
            with self._client.get(
                resource.url, headers, self._credentials, limit=limit, metered=resource.media_type.is_metered
            ) as reply:
                status = reply.response.status_code
                if status in MISSING:
                    return NoBody.MISSING
                if status == 200:
                    return self._store(resource, reply, limit)
            if not conditions:
                raise FeedError(
                    Reason.UNREACHABLE, f"{resource.url} answered 304 unasked; check the server and any proxy"
                )
            unless_returned.pop_all()
            return entry or NoBody.UNCHANGED

    @contextmanager
    def _noted(self) -> Iterator[None]:
        self.under_way[request := object()] = time.monotonic()
        try:
            yield
        finally:
            del self.under_way[request]

    def _store(self, resource: WebResource, reply: Reply, limit: int) -> CacheEntry:
        headers = _headers(reply, resource)
        chunks = _as_listed(_body(reply, resource, limit), resource, headers)
        return self._cache.store(self._key(resource), headers, chunks)

    def _key(self, resource: WebResource) -> str:
        if digest := resource.blob or resource.sha256:  # the same file at any branch, tag or release
            return key_of(self._identity, resource.url.authority, digest)
        return key_of(self._identity, resource.media_type.name, resource.url.text, resource.revision)


def is_settled(resource: WebResource, entry: CacheEntry) -> bool:
    """Whether the entry is known to be the resource's content without asking.

    A download address can lag minutes behind the listing, so a file counts only if it has the listed id.
    """
    if not resource.blob:
        return bool(resource.sha256 or (resource.revision and entry.headers.whole))
    digest = hashlib.new("sha256" if len(resource.blob) == 64 else "sha1", usedforsecurity=False)
    digest.update(b"blob %d\0" % entry.size)
    return hashlib.file_digest(entry.body(), lambda: digest).hexdigest() == resource.blob


def _as_listed(chunks: Iterator[bytes], resource: WebResource, headers: BodyHeaders) -> Iterator[bytes]:
    """Raises before the cache takes in a body that is not the listed one, where others could find it."""
    size, digest = 0, hashlib.sha256()
    for chunk in chunks:
        size += len(chunk)
        digest.update(chunk)
        yield chunk
    if not headers.whole and size < (resource.size or 0):
        raise http_errors.cut_short(resource.url)
    if resource.sha256 and digest.hexdigest() != resource.sha256:
        raise FeedError(
            Reason.UNREACHABLE, f"{resource.url} does not match its listed digest; {http_errors.TRY_AGAIN}"
        )


def _conditions(headers: BodyHeaders) -> dict[str, str]:
    if headers.etag:
        return {"If-None-Match": headers.etag}
    return {"If-Modified-Since": headers.last_modified} if headers.last_modified else {}


def _headers(reply: Reply, resource: WebResource) -> BodyHeaders:
    response = reply.response
    link = response.links.get("next", {}).get("url")
    last = re.search(r"[?&]page=([0-9]{1,9})\b", response.links.get("last", {}).get("url", link or ""))
    content_type = Message()
    content_type["Content-Type"] = response.headers.get("content-type", "")
    headers = BodyHeaders(
        next_page=_next_page(link, reply.url) if link else "",
        page_count=int(last[1]) if last else 0,
        charset=content_type.get_content_charset("")[:40],
    )
    if response.raw.length_remaining is None and not (response.raw.chunked or resource.media_type.is_listing):
        # Unlike JSON, this may be cut without a sign, so it is never reused.
        return headers
    etag, modified = response.headers.get("etag", ""), response.headers.get("last-modified", "")
    # A date has whole seconds: one from the second of the answer would hide a second edit in it.
    aged = 0 < (http_time(modified) or 0) < (http_time(response.headers.get("date")) or 0)
    return replace(
        headers,
        whole=True,
        etag=etag if len(etag) <= _LONGEST_ETAG and etag.isascii() and etag.isprintable() else "",
        last_modified=modified if aged else "",
    )


def _next_page(link: str, page: Url) -> str:
    following = Url.parse(link, page)
    if (following.scheme, following.authority) != (page.scheme, page.authority):
        # A forge behind a proxy links to its outside name, where the token is not sent.
        following = replace(page, query=following.query)
    return following.text


def _body(reply: Reply, resource: WebResource, limit: int) -> Iterator[bytes]:
    chunks = body_of(reply.response, resource.url, limit)
    start = b""
    while len(start) < _INSPECTED_BYTES and (chunk := next(chunks, None)) is not None:
        start += chunk
    labelled_html = "text/html" in reply.response.headers.get("content-type", "").lower()
    if http_errors.is_html(start) or (labelled_html and start.lstrip().startswith(b"<")):
        if http_errors.is_login_page(start, reply.url if reply.url != resource.url else None):
            raise http_errors.login_page(resource.url)
        if resource.media_type is not MediaType.PAGE and not resource.url.path.lower().endswith(
            (".html", ".htm")
        ):
            raise http_errors.web_page(resource.url)
    return chain([start], chunks)
