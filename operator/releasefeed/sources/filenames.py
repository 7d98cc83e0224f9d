"""Which files are notes, and which release a file's name says that it is about.

One rule serves repositories, ConfigMaps, URLs and local folders.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NOTES_BYTES
from releasefeed.api.suffixes import MANIFEST_SUFFIXES, NOTES_SUFFIXES
from releasefeed.api.text import decode
from releasefeed.api.versions import Version, version_in_file_name, version_within
from releasefeed.sources.source import Document

METADATA = "metadata.yaml"

_HISTORY = re.compile(r"change[-_ ]?log|^(?:changes|history|news|releases)\b", re.IGNORECASE)
_GUIDE = re.compile(r"[0-9x][-_]to[-_]v?[0-9]|upgrad|migrat|breaking", re.IGNORECASE)
_FURNITURE = re.compile(
    r"readme|_?index|license|notice|contributing|owners|code[-_]of[-_]conduct|.*template", re.IGNORECASE
)
_HEADING_START = r"(?:^#.{0,60}?|<h[1-6].{0,200}?|^\W{0,4}(?:\w{1,20} )?v?)"
_OTHER_SUFFIX = re.compile(r"\.(?!(?:alpha|beta|rc|dev|pre)[0-9]*$)[a-z][a-z0-9]*$", re.IGNORECASE)


def is_hidden(path: str) -> bool:
    return any(part.startswith(".") for part in path.split("/"))


def is_notes(path: str) -> bool:
    name = PurePosixPath(path).name
    if name.lower().endswith(NOTES_SUFFIXES):
        return True
    return not _OTHER_SUFFIX.search(name) and bool(_HISTORY.search(name) or version_in_file_name(name))


def is_manifest(path: str) -> bool:
    return path.lower().endswith(MANIFEST_SUFFIXES)


def as_text(data: bytes, name: str) -> str:
    if len(data) > NOTES_BYTES:
        raise FeedError(
            Reason.TOO_LARGE, f"{name} is larger than the limit of {NOTES_BYTES // MIB} MiB; split it"
        )
    return decode(data, name)


def named(path: str, document: Document) -> Document:
    """`document` with what its path, below the folder that was asked for, says of it."""
    version = _version(path)
    is_guide = bool(version and _GUIDE.search(path))
    if version is None or (not is_guide and _holds_a_series(path, version, document.read)):
        likely = version or version_within(PurePosixPath(path).name)
        return replace(document, likely_tag=likely.text if likely else None)
    return replace(document, tag=version.text, guide=is_guide)


def notes_among(files: Iterable[tuple[str, Document]]) -> list[Document]:
    """A README and its like count only in a folder that has nothing else."""
    documents = [(PurePosixPath(path).stem, named(path, document)) for path, document in files]
    notes = [document for stem, document in documents if document.tag or not _FURNITURE.fullmatch(stem)]
    return notes or [document for _, document in documents]


def guides_among(files: Iterable[tuple[str, Document]], place: str) -> list[Document]:
    guides = [
        replace(document, tag=version.text, guide=True)
        for path, document in files
        if (version := _version(path) or version_within(PurePosixPath(path).name))
    ]
    if not guides:
        raise FeedError(
            Reason.NOT_FOUND, f"{place} holds no guide named by version, such as v1.2.0.md; check guides"
        )
    return guides


def _version(path: str) -> Version | None:
    file = PurePosixPath(path)
    version = version_in_file_name(file.name)
    if version is None and not _HISTORY.search(file.name):
        return version_in_file_name(file.parent.name)  # v1.2.0/index.md
    return version


def _holds_a_series(path: str, version: Version, read: Callable[[], str]) -> bool:
    """CHANGELOG-1.2.md has 1.2.0, 1.2.1 and so on under headings. Of v1.2.md only its text can tell."""
    if len(version.numbers) > 2 or version.prerelease:
        return False
    if _HISTORY.search(PurePosixPath(path).name):
        return True
    major, minor = version.series
    heading = rf"{_HEADING_START}(?<![0-9.]){major}\.{minor}\.[0-9]"
    return bool(re.search(heading, read()[:MIB], re.MULTILINE))
