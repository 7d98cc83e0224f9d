"""What every source gives the pipeline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from releasefeed.api.feed import CrdLocation, GuideLocation


@dataclass(frozen=True, slots=True)
class Asset:
    download_url: str
    api_url: str = ""
    revision: str = ""  # changes when the content does; empty if the forge does not say
    size: int | None = None
    sha256: str = ""  # as listed


class DocumentType(Enum):
    RELEASE = auto()  # a forge's release, whose tag may be another product's
    NOTES = auto()  # a file of one release or of many
    GUIDE = auto()  # an upgrade guide, which may be written before its release is out
    INDEX = auto()  # a README beside the notes
    UNKNOWN = auto()  # a file that may hold notes, of a type that is not read
    UNLISTED = auto()  # stands for the releases that the forge would not list


@dataclass(frozen=True, slots=True)
class Document:
    """A forge's release, or a file."""

    name: str  # for messages
    read: Callable[[], str]  # downloads only when called
    type: DocumentType = DocumentType.NOTES
    path: str = ""  # of a file, below the folder that was asked for
    tag: str | None = None  # the one release that it is about; None where its headings name them
    likely_tag: str | None = None  # what its name suggests, should its headings name no release
    since: str | None = None  # the release that a guide's name says to start from
    url: str = ""  # for people to open
    released_at: str | None = None  # RFC 3339, in UTC
    prerelease: bool = False
    is_broken_link: bool = False  # a symbolic link that cannot be followed
    assets: Mapping[str, Asset] = field(default_factory=dict)


class Source(Protocol):
    """Every method gives a whole answer or raises `FeedError`."""

    def documents(self) -> list[Document]:
        """Every published release, as the forge lists them, or every file that may hold notes."""

    def guides(self, location: GuideLocation) -> list[Document]:
        """The files there that may be guides."""

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        """The metadata.yaml among a release's assets, or beside a source's files, if there is one."""

    def file_at(self, tag: str, path: str) -> str | None:
        """A file of the provider's code at a release. None if it has none, or the source holds no code."""

    def crds(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset], folder: Path) -> list[Path]:
        """A release's manifests as local files or folders, which last at least as long as `folder`."""
