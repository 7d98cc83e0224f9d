"""A document of many releases, in the shape that the catalog works with."""

from dataclasses import dataclass, field

from releasefeed.api.versions import Version
from releasefeed.notes.reader import Outlined, outline_releases

ChangelogRelease = Outlined


@dataclass
class _Stray:
    heading: str
    prefix: str
    version: Version | None


@dataclass
class _Sections:
    releases: list[Outlined]
    left_out: list[_Stray] = field(default_factory=list)


def read_changelog(text: str, *, url: str, tag_prefix: str, repository: str) -> _Sections:
    return _Sections(outline_releases(text, url=url, tag_prefix=tag_prefix))
