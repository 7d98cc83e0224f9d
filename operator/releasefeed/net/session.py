"""The requests of one sync, and the record by which the next sync learns that nothing changed.

The record maps each answer that can change to its ETag or hash. Whatever cannot be replayed exactly,
a failure above all, is recorded so that it never matches: in doubt, the source is read again.
"""

import hashlib
import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from releasefeed.api.errors import FeedError
from releasefeed.api.limits import CRD_BYTES
from releasefeed.net.cache import Cache, Entry, Facts, key_of, writing_to
from releasefeed.net.client import Client
from releasefeed.net.content import Kind, Resource
from releasefeed.net.credentials import Credentials
from releasefeed.net.downloads import Downloads, NoBody, is_settled
from releasefeed.net.transport import too_large
from releasefeed.net.urls import Url

_MISSING = "missing"
_UNKNOWN = "unknown"
_ETAG = "etag "
_RECORD_BYTES = 32 * 1024


class Session:
    """Safe to use from several threads."""

    def __init__(self, client: Client, cache: Cache, credentials: Credentials | None) -> None:
        self.authenticated = bool(credentials and credentials.authenticates)
        self.scratch = cache.folder
        self.may_be_cut = False  # a document came with nothing but the connection's end to mark its own
        self._downloads = Downloads(client, cache, credentials)
        self._lock = threading.Lock()
        self._record: dict[str, str] = {}
        self._present: dict[Resource, bool] = {}  # what was already asked for in this session
        self._failures: dict[Resource, FeedError] = {}
        self._expected: dict[str, Resource] = {}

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
        pages = {label: value for label, value in self._record.items() if "/releases?" in label}
        return len(pages) > 1 and not all(self._still_matches(label, value) for label, value in pages.items())

    def expect(self, resource: Resource) -> None:
        """Lets `unchanged` replay an address whose query is kept out of the record."""
        self._expected[_label(resource)] = resource

    def read(self, resource: Resource, *, watch: bool = True) -> tuple[bytes, Facts] | None:
        """None if there is no such thing."""
        with self._opened(resource, resource.text_limit, watch) as entry:
            return (entry.body().read(), entry.facts) if entry else None

    def exists(self, resource: Resource, *, watch: bool) -> bool:
        """Downloads it, for the `read` or `save` that follows."""
        with self._opened(resource, resource.text_limit if watch else CRD_BYTES, watch) as entry:
            return entry is not None

    def save(self, resource: Resource, target: Path) -> bool:
        """Copies a manifest to `target`. False if there is no such thing."""
        with self._opened(resource, CRD_BYTES, watch=False) as entry:
            if entry:
                with writing_to(target.parent), target.open("wb") as file:
                    shutil.copyfileobj(entry.body(), file)
            return entry is not None

    def reject(self, resource: Resource) -> None:
        """For an answer that proved unusable, so that a 304 does not bring it back."""
        self._downloads.discard(resource)
        self._note(resource, _UNKNOWN)

    @contextmanager
    def _opened(self, resource: Resource, limit: int, watch: bool) -> Iterator[Entry | None]:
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
                self.may_be_cut |= not entry.facts.whole
                self._note(resource, _validator(entry))
            if entry.size > limit:
                raise too_large(resource.url, limit)
            yield entry

    def _entry(self, resource: Resource, limit: int) -> tuple[Entry | None, bool]:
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
        entry = answer if isinstance(answer, Entry) else None
        if entry and is_settled(resource, entry):
            return entry, True
        self._present[resource] = entry is not None
        return entry, False

    def _still_matches(self, label: str, validator: str) -> bool:
        resource = self._expected.get(label) or _resource(label)
        if resource is None:
            return False
        etag = validator.removeprefix(_ETAG) if validator.startswith(_ETAG) else ""
        try:
            answer = self._downloads.fetch(resource, resource.text_limit, etag)
        except FeedError as error:
            self._failures[resource] = error
            return False
        if answer is NoBody.UNCHANGED:
            return True
        self._present[resource] = isinstance(answer, Entry)
        if not isinstance(answer, Entry):
            return validator == _MISSING
        with answer:
            return validator == _validator(answer)

    def _note(self, resource: Resource, validator: str) -> None:
        label = _label(resource)
        with self._lock:
            if self._record.setdefault(label, validator) != validator:
                self._record[label] = _UNKNOWN


def _validator(entry: Entry) -> str:
    if entry.facts.etag:
        return _ETAG + entry.facts.etag
    digest = hashlib.file_digest(entry.body(), "sha256")
    digest.update(entry.facts.next_page.encode())
    return f"sha256 {digest.hexdigest()[:32]}"


def _label(resource: Resource) -> str:
    url = resource.url
    # Any other query may be a signature.
    if resource.kind.is_listing or re.fullmatch(r"(ref=[^&]*)?", url.query):
        return f"{resource.kind.name} {url.text}"
    return f"HIDDEN {url.without_query} {key_of(url.text)[:12]}"


def _resource(label: str) -> Resource | None:
    kind, _, url = label.partition(" ")
    try:
        return Resource(Url.parse(url), Kind[kind])
    except (KeyError, FeedError):
        return None
