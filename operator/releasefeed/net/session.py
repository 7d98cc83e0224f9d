"""The requests of one sync, and the record by which the next sync learns that nothing changed.

The record maps each answer that can change to its hash and ETag. Whatever cannot be replayed exactly,
a failure above all, is recorded so that it never matches: in doubt, the source is read again.
"""

import hashlib
import re
import shutil
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from releasefeed.api.errors import FeedError
from releasefeed.api.limits import CRD_BYTES
from releasefeed.net.cache import BodyHeaders, CacheEntry, key_of, writing_to
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.downloads import Downloads, NoBody, is_settled
from releasefeed.net.http_errors import cut_short
from releasefeed.net.transport import too_large
from releasefeed.net.urls import Url

_MISSING = "missing"
_UNKNOWN = "unknown"
# What moves a listing's ETag all day, and changes nothing that is read from it.
_COUNTERS = re.compile(rb'"download_count": ?[0-9]+|, ?"reactions": ?\{[^{}]{0,1000}\}')
_RECORD_BYTES = 32 * 1024


class Session:
    """Safe to use from several threads."""

    def __init__(self, downloads: Downloads, scratch: Path, *, authenticated: bool) -> None:
        self.authenticated, self.scratch = authenticated, scratch
        self.may_be_cut = False  # a document came with nothing but the connection's end to mark its own
        self._downloads = downloads
        self._lock = threading.Lock()
        self._record: dict[str, str] = {}
        self._present: dict[WebResource, bool] = {}  # what was already asked for in this session
        self._failures: dict[WebResource, FeedError] = {}
        self._pages: set[str] = set()
        self._expected: dict[str, WebResource] = {}

    @property
    def seconds_waiting(self) -> float:
        """For the oldest request that is under way."""
        now = time.monotonic()
        return now - min(self._downloads.under_way.copy().values(), default=now)

    def validators(self) -> dict[str, str]:
        with self._lock:
            record = dict(sorted(self._record.items()))
        if sum(len(label) + len(value) for label, value in record.items()) > _RECORD_BYTES:
            return {"*": _UNKNOWN}
        return record

    def unchanged(self, validators: Mapping[str, str]) -> bool:
        """Never raises: a failure is kept for the read that follows. An empty record proves nothing."""
        if not validators or _UNKNOWN in validators.values():
            return False
        if not all(self._still_matches(label, value) for label, value in validators.items()):
            return False
        with self._lock:
            self._record = {**validators, **self._record}
        return True

    def listing_has_moved(self) -> bool:
        """Asks again. An entry that is deleted between two pages hides another one."""
        return not all(
            self._still_matches(label, self._record.get(label, "")) for label in sorted(self._pages)
        )

    def note_pages(self, pages: Iterable[WebResource]) -> None:
        """Pages of a listing that has several, for `listing_has_moved`."""
        with self._lock:
            self._pages.update(map(_label, pages))

    def expect(self, resource: WebResource) -> None:
        """Lets `unchanged` replay an address whose query is kept out of the record."""
        self._expected[_label(resource)] = resource

    def read(self, resource: WebResource, *, watch: bool = True) -> tuple[bytes, BodyHeaders] | None:
        """None if there is no such thing."""
        with self._opened(resource, resource.text_limit, watch) as entry:
            return (entry.body().read(), entry.headers) if entry else None

    def exists(self, resource: WebResource, *, watch: bool) -> bool:
        """Downloads it, for the `read` or `save` that follows."""
        with self._opened(resource, resource.text_limit if watch else CRD_BYTES, watch) as entry:
            return entry is not None

    def save(self, resource: WebResource, target: Path) -> bool:
        """Copies a manifest to `target`. False if there is no such thing."""
        with self._opened(resource, CRD_BYTES, watch=False) as entry:
            if entry:
                with writing_to(target.parent), target.open("wb") as file:
                    shutil.copyfileobj(entry.body(), file)
            return entry is not None

    def forget(self, resource: WebResource) -> None:
        """For a failure that was got around, so that it does not spoil the record."""
        with self._lock:
            self._record.pop(_label(resource), None)

    def reject(self, resource: WebResource) -> None:
        """For an answer that proved unusable, so that a 304 does not bring it back."""
        self._downloads.discard(resource)
        self._note(resource, _UNKNOWN)

    @contextmanager
    def _opened(self, resource: WebResource, limit: int, watch: bool) -> Iterator[CacheEntry | None]:
        try:
            entry, settled = self._entry(resource, limit)
        except FeedError:
            if watch:
                self._note(resource, _UNKNOWN)
            raise
        if entry is None:
            if watch:
                self._note(resource, _MISSING)
            yield None
            return
        with entry:
            if watch and not settled:
                self.may_be_cut |= not entry.headers.whole
                self._note(resource, _validator(resource, entry))
            if entry.size > limit:
                raise too_large(resource.url, limit)
            yield entry

    def _entry(self, resource: WebResource, limit: int) -> tuple[CacheEntry | None, bool]:
        if failure := self._failures.pop(resource, None):
            raise failure
        if self._present.get(resource) is False:
            return None, False
        if entry := self._downloads.cached(resource):
            settled = is_settled(resource, entry)
            if settled or (resource in self._present and not resource.blob):
                return entry, settled
            entry.close()
            if resource.blob:  # it may have come from another address, which its ETag does not fit
                self._downloads.discard(resource)
        answer = self._downloads.fetch(resource, limit)
        entry = answer if isinstance(answer, CacheEntry) else None
        if entry and is_settled(resource, entry):
            return entry, True
        if entry and not (entry.headers.whole or resource.size):
            self._refuse_if_cut(resource, entry, limit)
        self._present[resource] = entry is not None
        return entry, False

    def _refuse_if_cut(self, resource: WebResource, entry: CacheEntry, limit: int) -> None:
        """A body of no stated length is asked for twice. One that is only the start of the other was cut."""
        with ExitStack() as unless_whole:
            unless_whole.enter_context(entry)
            again = self._downloads.fetch(resource, limit)
            if isinstance(again, CacheEntry):
                with again:
                    shorter = min(entry.size, again.size)
                    if entry.size != again.size and entry.body().read(shorter) == again.body().read(shorter):
                        raise cut_short(resource.url)
            unless_whole.pop_all()

    def _still_matches(self, label: str, validator: str) -> bool:
        resource = self._expected.get(label) or _resource(label)
        if resource is None:
            return False
        fingerprint, _, etag = validator.partition(" ")
        try:
            answer = self._downloads.fetch(resource, resource.text_limit, etag)
        except FeedError as error:
            self._failures[resource] = error
            return False
        if answer is NoBody.UNCHANGED:
            return True
        self._present[resource] = isinstance(answer, CacheEntry)
        if not isinstance(answer, CacheEntry):
            return validator == _MISSING
        with answer:
            current = _validator(resource, answer)
        if current.partition(" ")[0] != fingerprint:
            return False
        with self._lock:
            self._record[label] = current  # its ETag may have moved
        return True

    def _note(self, resource: WebResource, validator: str) -> None:
        label = _label(resource)
        with self._lock:
            if self._record.setdefault(label, validator) != validator:
                self._record[label] = _UNKNOWN


def _validator(resource: WebResource, entry: CacheEntry) -> str:
    if resource.media_type.is_listing:
        digest = hashlib.sha256(_COUNTERS.sub(b"", entry.body().read()) + entry.headers.next_page.encode())
    else:
        digest = hashlib.file_digest(entry.body(), "sha256")
    return f"{digest.hexdigest()[:24]} {entry.headers.etag}".strip()


def _label(resource: WebResource) -> str:
    url = resource.url
    # Any other query may be a signature.
    if resource.media_type.is_listing or re.fullmatch(r"(ref=[^&]*)?", url.query):
        return f"{resource.media_type.name} {url.text}"
    return f"HIDDEN {url.without_query} {key_of(url.text)[:12]}"


def _resource(label: str) -> WebResource | None:
    media_type, _, url = label.partition(" ")
    try:
        return WebResource(Url.parse(url), MediaType[media_type])
    except (KeyError, FeedError):
        return None
