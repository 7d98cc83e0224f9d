"""Notes and CRDs on this machine, for the command line. Imports nothing slow, since `parse` uses it."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import NOTES_BYTES
from releasefeed.api.suffixes import MANIFEST_SUFFIXES
from releasefeed.api.versions import split_tag, version_in_file_name
from releasefeed.sources import filenames
from releasefeed.sources.source import Asset, Document

if TYPE_CHECKING:  # pydantic is slow to load
    from releasefeed.api.feed import CrdLocation, GuideLocation


class LocalNotes:
    """`path` is a file, a folder or "-". `crds` holds a file or a folder named by each version."""

    def __init__(self, path: str, crds: Path | None = None) -> None:
        self._path = None if path == "-" else Path(path)
        self._crds = crds
        self._standard_input = cache(_read_standard_input)

    def documents(self) -> list[Document]:
        if self._path is None:
            return [Document("standard input", self._standard_input)]
        if _is_folder(self._path):
            return filenames.notes_among(_notes_under(self._path))
        return [filenames.named(self._path.name, _document(self._path))]

    def guides(self, location: "GuideLocation") -> list[Document]:
        folder = self._beside(location.path)
        if folder is None:
            raise FeedError(Reason.NOT_FOUND, f"{location.path} is not beside the notes; check guides")
        files = _notes_under(folder) if _is_folder(folder) else [(folder.name, _document(folder))]
        return filenames.guides_among(files, str(folder))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return self._metadata

    @cached_property
    def _metadata(self) -> str | None:
        path = self._beside(filenames.METADATA)
        return _read(path) if path else None

    def crds(
        self, location: "CrdLocation", tag: str, assets: Mapping[str, Asset], folder: Path
    ) -> list[Path]:
        if self._crds is None:
            raise FeedError(Reason.INVALID_SPEC, "local notes have no CRDs; give a folder with --crds")
        if not _is_folder(self._crds):
            raise FeedError(Reason.INVALID_SPEC, f"{self._crds} is a file; give --crds a folder of versions")
        wanted = split_tag(tag)
        files = [
            file
            for file in files_under(self._crds, MANIFEST_SUFFIXES)
            if wanted and version_in_file_name(file.relative_to(self._crds).parts[0]) == wanted[1]
        ]
        if not files:
            raise FeedError(
                Reason.NOT_FOUND, f"{self._crds} has no manifests for {tag}; add {tag}.yaml or a folder {tag}"
            )
        return files

    def _beside(self, name: str) -> Path | None:
        if self._path is None:
            return None
        candidates = (self._path / name, self._path.absolute().parent / name)
        return next((path for path in candidates if os.path.lexists(path)), None)


def files_under(path: Path, suffixes: Collection[str]) -> list[Path]:
    """`path` itself if it is a file; else the files below it with those suffixes, hidden ones aside."""
    if not _is_folder(path):
        return [path]
    return [file for file in _walk(path) if file.name.lower().endswith(tuple(suffixes))]


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back up
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(
                (entry.name, entry.is_dir()) for entry in listing if not filenames.is_hidden(entry.name)
            )
    except OSError as error:
        raise _unreadable(folder, error) from error
    for name, is_folder in entries:
        if is_folder:
            yield from _walk(folder / name, above | {real})
        else:
            yield folder / name


def _notes_under(folder: Path) -> list[tuple[str, Document]]:
    return [
        (file.relative_to(folder).as_posix(), _document(file))
        for file in _walk(folder)
        if filenames.is_notes(file.name)
    ]


def _document(path: Path) -> Document:
    read = partial(_read, path)
    # A pipe, such as <(curl ...), can be read only once.
    return Document(str(path), read if path.is_file() else cache(read))


def _is_folder(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        raise _unreadable(path, error) from error
    return path.is_dir()


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            # Asking for the limit sets that much memory aside, which is slow. A pipe has no size.
            size = os.fstat(file.fileno()).st_size or NOTES_BYTES
            return filenames.as_text(file.read(min(size, NOTES_BYTES) + 1), str(path))
    except OSError as error:
        raise _unreadable(path, error) from error


def _read_standard_input() -> str:
    return filenames.as_text(sys.stdin.buffer.read(NOTES_BYTES + 1), "standard input")


def _unreadable(path: Path, error: OSError) -> FeedError:
    return FeedError(Reason.NOT_FOUND, f"cannot read {path}: {error.strerror}; check the path")
