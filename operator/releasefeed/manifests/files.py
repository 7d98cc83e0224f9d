"""The files of a folder of manifests, with whatever in it cannot be read."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB
from releasefeed.api.suffixes import MANIFEST_SUFFIXES
from releasefeed.manifests.yamlio import Chunk, Reader, YamlDocument

# As YAML, JSON, HCL or a template spells it.
KIND_STATEMENT = re.compile(r"""kind\\?["']?\s*+[:=]\s*+\\?["']?([A-Z]\w{0,62}?)(?:List)?\b""")

_KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "kustomization")
_ARCHIVES = (".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst", ".zip", ".7z")
_NEVER_APPLIED = (".git", "node_modules")
_OVERLAP = 1024


class Unread(NamedTuple):
    file: str
    # A sentence that names the file.
    message: str
    # What was read and could not be parsed.
    text: str = ""


class FolderListing(NamedTuple):
    files: list[Path]
    # Those whose names do not end as a manifest's.
    others: list[Path]
    left_out: list[Unread]


def list_files(path: Path) -> FolderListing:
    """`path` itself, or the files below it in a stable order."""
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a path that may not be read)
        return FolderListing([path], [], [])
    listing, seen, waiting = FolderListing([], [], []), set(), [path]
    while waiting:
        folder = waiting.pop()
        if (real := os.path.realpath(folder)) not in seen:
            seen.add(real)
            waiting += reversed(_list_folder(folder, listing))
    return listing


def _list_folder(folder: Path, listing: FolderListing) -> list[Path]:
    """Adds its files to `listing`, and gives its folders. Only a link costs a call of its own."""
    try:
        with os.scandir(folder) as scan:
            found = sorted((each.name, *_folder_or_file(each)) for each in scan)
    except OSError as error:
        listing.left_out.append(Unread(str(folder), str(unreadable(str(folder), error))))
        return []
    for name, is_folder, is_file in found:
        file = folder / name
        if not (is_folder or is_file):
            listing.left_out.append(Unread(str(file), f"cannot read {file}: it leads to no file"))
        elif is_file and name.lower().endswith(_ARCHIVES):
            listing.left_out.append(Unread(str(file), f"{file} is an archive; unpack or move it"))
        elif is_file:
            (listing.files if is_manifest_name(name) else listing.others).append(file)
    return [folder / name for name, is_folder, _ in found if is_folder and name not in _NEVER_APPLIED]


def _folder_or_file(entry: os.DirEntry[str]) -> tuple[bool, bool]:
    try:
        return entry.is_dir(), entry.is_file()
    except OSError:  # A link to itself, or into a folder that may not be read.
        return False, False


def kinds_named_in(file: Path) -> set[str]:
    """What follows `kind:` in a file of any format and size. Raises OSError."""
    kinds: set[str] = set()
    with file.open(encoding="latin-1") as stream:
        text = ""
        while block := stream.read(MIB):
            # Without its zero bytes, a name in UTF-16 is spelled as in any other encoding.
            text = text[-_OVERLAP:] + block.replace("\0", "")
            kinds.update(KIND_STATEMENT.findall(text))
    return kinds


def names_kind(file: Path, kinds: Collection[str]) -> bool:
    """A file that cannot be read may hold anything."""
    try:
        return not kinds_named_in(file).isdisjoint(kinds)
    except OSError:
        return True


def is_manifest_name(name: str) -> bool:
    return name.lower().endswith(MANIFEST_SUFFIXES) or is_kustomization_name(name)


def is_kustomization_name(name: str) -> bool:
    """In any case, as Kustomize finds it on macOS and Windows."""
    return name.lower() in _KUSTOMIZATION_NAMES


def chunks_of(path: Path, reader: Reader) -> Iterator[Chunk]:
    try:
        with path.open("rb", buffering=0) as stream:
            yield from reader.split_bytes(stream)
    except OSError as error:
        raise unreadable(reader.name, error) from error


def unreadable(name: str, error: OSError) -> FeedError:
    return FeedError(Reason.NOT_FOUND, f"cannot read {name}: {error.strerror}")


def objects_in(document: YamlDocument) -> Iterator[tuple[Any, int]]:
    """Each object, or whatever stands in the place of one, and its line. A `List` gives its items."""
    value = document.value
    if isinstance(value, list):
        listed, implied = value, {}
    elif isinstance(value, dict) and str(value.get("kind")).endswith("List") and value.get("items"):
        listed = value["items"] if isinstance(value["items"], list) else [value["items"]]
        # The API server leaves the kind out of the items of a typed list.
        implied = {"apiVersion": value.get("apiVersion"), "kind": value["kind"].removesuffix("List")}
    else:
        yield value, document.line
        return
    lines = iter(document.item_lines)
    for item in listed:
        line = next(lines, document.line)
        yield from objects_in(YamlDocument(implied | item if isinstance(item, dict) else item, line))
