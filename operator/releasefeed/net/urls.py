"""URLs, read by the parser that also sends them, so that what is judged is what is requested."""

from dataclasses import dataclass
from urllib.parse import urljoin

from requests import PreparedRequest
from urllib3.util import parse_url

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.text import shorten

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True, repr=False)
class Url:
    """Prints without its query, which may be a signature. A user and password are dropped."""

    scheme: str
    host: str  # an IPv6 address keeps its brackets
    port: int
    path: str
    query: str

    @classmethod
    def parse(cls, text: str, base: "Url | None" = None) -> "Url":
        request = PreparedRequest()
        try:
            request.prepare_url(urljoin(base.text, text) if base else text, None)
            parts = parse_url(request.url or "")
            if parts.scheme not in _DEFAULT_PORTS or not parts.host:
                raise ValueError
        except ValueError:
            giver = f"{base} points to" if base else "the feed or its forge gives"
            raise FeedError(
                Reason.INVALID_CONTENT,
                f"{giver} an address that is not an http or https URL; check the source",
            ) from None
        port = parts.port or _DEFAULT_PORTS[parts.scheme]
        return cls(parts.scheme, parts.host, port, parts.path or "/", parts.query or "")

    @property
    def authority(self) -> str:
        return self.host if self.port == _DEFAULT_PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def without_query(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}"

    @property
    def text(self) -> str:
        return f"{self.without_query}?{self.query}" if self.query else self.without_query

    def __repr__(self) -> str:
        return shorten(self.without_query, 300)
