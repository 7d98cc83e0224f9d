"""Notes and CRDs on this machine, for the command line."""

import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import CrdLocation, GuideLocation
from releasefeed.api.limits import NOTES_BYTES
from releasefeed.api.suffixes import NOTES_SUFFIXES
from releasefeed.api.versions import Version, split_tag, upstream_version
from releasefeed.sources import filenames
from releasefeed.sources.source import Asset, Document

_File = Path | os.DirEntry[str]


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
            return filenames.notes_among(_documents_under(self._path))
        return filenames.named(_document(self._path, self._path.name))

    def guides(self, location: GuideLocation) -> list[Document]:
        folder = self._beside(location.path)
        if folder is None:
            raise FeedError(Reason.NOT_FOUND, f"{location.path} is not beside the notes; check guides")
        files = _documents_under(folder) if _is_folder(folder) else [_document(folder, folder.name)]
        return filenames.guides_among(files, str(folder))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return self._metadata

    def file_at(self, tag: str, path: str) -> str | None:
        return None

    @cached_property
    def _metadata(self) -> str | None:
        path = self._beside(filenames.METADATA)
        return _read(str(path)) if path else None

    def crds(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset], folder: Path) -> list[Path]:
        if self._crds is None:
            raise FeedError(Reason.INVALID_SPEC, "local notes have no CRDs; give a folder with --crds")
        return local_crds(self._crds, tag)

    def _beside(self, name: str) -> Path | None:
        if self._path is None:
            return None
        candidates = (self._path / name, self._path.absolute().parent / name)
        return next((path for path in candidates if os.path.lexists(path)), None)


def local_crds(folder: Path, tag: str) -> list[Path]:
    """All in `folder` that is named by that version: the comparison tells what it cannot read."""
    if not _is_folder(folder):
        raise FeedError(Reason.INVALID_SPEC, f"{folder} is a file; give --crds a folder of versions")
    wanted = split_tag(tag)
    names = [each.name for each in _listed(folder) if wanted and _holds_crds_of(each.name, wanted[1])]
    if not names:
        raise FeedError(
            Reason.NOT_FOUND, f"{folder} has no manifests for {tag}; add {tag}.yaml or a folder {tag}"
        )
    return [folder / name for name in names]


def _holds_crds_of(name: str, wanted: Version) -> bool:
    """v1.2.0-core.yaml is a part of v1.2.0. Notes may share the folder."""
    version = None if name.lower().endswith(NOTES_SUFFIXES) else filenames.version_of_any_file(name)
    return version is not None and upstream_version(version, [wanted]) == wanted


def _walk(folder: Path, below: str = "", above: frozenset[Path] = frozenset()) -> Iterator[tuple[_File, str]]:
    """Each file, and its path below the folder that the walk began in."""
    real = folder.resolve()
    if real in above:  # a link back up
        return
    for entry in _listed(folder):
        file = Path(entry) if entry.is_symlink() else entry  # An entry would fail on a link that loops.
        if file.is_dir():
            yield from _walk(Path(file), f"{below}{file.name}/", above | {real})
        else:
            yield file, below + file.name


def _listed(folder: Path) -> list[os.DirEntry[str]]:
    """All that is not hidden. An entry knows its type, where a path would ask the system."""
    try:
        with os.scandir(folder) as entries:
            return sorted((each for each in entries if not filenames.is_hidden(each.name)), key=os.fspath)
    except OSError as error:
        raise _unreadable(folder, error) from error


def _documents_under(folder: Path) -> list[Document]:
    paths = dict(_walk(folder))
    links = {file for file in paths if file.is_symlink()}
    real = {Path(file).resolve() for file in paths.keys() - links} if links else set()
    return [
        _document(file, path)
        for file, path in paths.items()
        # A link such as latest.md says nothing that its target does not.
        if not (file in links and Path(file).exists() and Path(file).resolve() in real)
        or filenames.version_of_any_file(file.name)
    ]


def _document(file: _File, path: str) -> Document:
    name = os.fspath(file).removeprefix("./")
    read = partial(_read, name)
    if file.is_file():
        return Document(name, read, path=path)
    # A pipe, such as <(curl ...), can be read only once.
    return Document(name, cache(read), path=path, is_broken_link=not Path(file).exists())


def _is_folder(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        raise _unreadable(path, error) from error
    return path.is_dir()


def _read(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            # Asking for the limit sets that much memory aside, which is slow. A pipe has no size.
            size = os.fstat(file.fileno()).st_size or NOTES_BYTES
            return filenames.as_text(file.read(min(size, NOTES_BYTES) + 1), path)
    except OSError as error:
        raise _unreadable(path, error) from error


def _read_standard_input() -> str:
    return filenames.as_text(sys.stdin.buffer.read(NOTES_BYTES + 1), "standard input")


def _unreadable(path: Path | str, error: OSError) -> FeedError:
    return FeedError(Reason.NOT_FOUND, f"cannot read {path}: {error.strerror}; check the path")
