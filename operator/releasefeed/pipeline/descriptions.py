"""Notes that only describe the product, which shows in their being the same for release after release."""

import re
from bisect import bisect_left
from functools import cached_property

from releasefeed.api.errors import FeedError
from releasefeed.api.versions import Version
from releasefeed.pipeline.catalog import Catalog
from releasefeed.sources.source import Document

_NEIGHBOURS = 4
_LONGEST = 2000
_LIST_ITEM = re.compile(r"^\s{0,8}(?:[-*+•]|[0-9]{1,3}[.)])\s|<li\b", re.MULTILINE)


class Descriptions:
    """A release is held against its neighbours in the source, whichever of them the feed keeps."""

    def __init__(self, catalog: Catalog) -> None:
        self._entries = catalog.entries
        self._prose: dict[Version, str] = {}

    def remember(self, version: Version, text: str) -> str:
        """Its words without its own version, kept to spare a second read. Empty if it lists changes."""
        is_list = len(self._entries[version].parts) > 1 or len(text) > _LONGEST or _LIST_ITEM.search(text)
        words = () if is_list else text.replace(version.text.lstrip("vV"), "").split()
        return self._prose.setdefault(version, " ".join(words))

    def is_repeated(self, version: Version) -> bool:
        if not (own := self._prose_of(version)):
            return False
        start = min(
            bisect_left(self._stable, version) - _NEIGHBOURS // 2, len(self._stable) - _NEIGHBOURS - 1
        )
        start = max(start, 0)
        others = [each for each in self._stable[start : start + _NEIGHBOURS + 1] if each != version]
        same = sum(self._prose_of(each) == own for each in others)
        return same > 0 and same * 4 >= len(others) * 3

    @cached_property
    def _stable(self) -> list[Version]:
        return [version for version, entry in self._entries.items() if not entry.prerelease]

    def _prose_of(self, version: Version) -> str:
        if version in self._prose:
            return self._prose[version]
        part = self._entries[version].parts[0]
        try:
            return self.remember(version, part.read() if isinstance(part, Document) else part.prose)
        except FeedError as error:
            if error.transient:
                raise
            return self.remember(version, "")
