"""What every feed of a process shares: connections, rate limits, App tokens and the download cache."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from releasefeed.api.limits import MIB
from releasefeed.net.addresses import Range
from releasefeed.net.cache import Cache
from releasefeed.net.client import Client
from releasefeed.net.credentials import Credentials
from releasefeed.net.downloads import Downloads
from releasefeed.net.session import Session
from releasefeed.net.urls import Url


class Network:
    """Safe to use from many threads. `patience` is the seconds that a request may take to get going."""

    def __init__(
        self,
        allowed: Sequence[Range] = (),
        *,
        cache_dir: Path,
        cache_bytes: int = 512 * MIB,
        patience: float = 30,
        on_request: Callable[[Url], None] | None = None,
    ) -> None:
        self._on_request = on_request
        self._client = Client(allowed, patience)
        self._cache = Cache(cache_dir, cache_bytes)

    def session(self, credentials: Credentials | None) -> Session:
        downloads = Downloads(self._client, self._cache, credentials, self._on_request)
        return Session(
            downloads, self._cache.folder, authenticated=bool(credentials and credentials.authenticates)
        )

    def quotas(self) -> Mapping[str, int]:
        """The requests left, by host."""
        return self._client.quotas.remaining()

    def close(self) -> None:
        self._client.close()
