"""What is asked for: a URL, and the kind of answer that is expected of it."""

from dataclasses import dataclass
from enum import Enum

from releasefeed.api.limits import NOTES_BYTES
from releasefeed.net.urls import Url


class MediaType(Enum):
    """Each value is an Accept header."""

    JSON = "application/json"
    GITHUB_JSON = "application/vnd.github+json"
    GITHUB_RAW = "application/vnd.github.raw+json"
    GITHUB_ASSET = "application/octet-stream"
    FILE = "*/*"
    PAGE = "text/markdown, text/plain;q=0.9, text/html;q=0.8, */*;q=0.1"  # alone in that it may be HTML

    @property
    def is_listing(self) -> bool:
        return self in (MediaType.JSON, MediaType.GITHUB_JSON)

    @property
    def is_metered(self) -> bool:
        return self not in (MediaType.FILE, MediaType.PAGE)


@dataclass(frozen=True, slots=True)
class WebResource:
    url: Url
    media_type: MediaType
    revision: str = ""  # if set, content that was fetched at this revision is not asked for again
    blob: str = ""  # the same, for a Git object id, against which the content is checked
    sha256: str = ""  # as listed; a download address can lag behind the listing
    size: int | None = None  # as listed; checked where the answer states no length of its own

    @property
    def text_limit(self) -> int:
        # A page of a listing holds a hundred releases with their notes and assets.
        return 2 * NOTES_BYTES if self.media_type.is_listing else NOTES_BYTES
