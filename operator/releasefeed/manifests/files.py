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

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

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
    listing, seen = FolderListing([], [], []), set()

    def leave_out(error: OSError) -> None:
        listing.left_out.append(Unread(error.filename, str(unreadable(error.filename, error))))

    for folder, folders, names in os.walk(path, onerror=leave_out, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if name not in _NEVER_APPLIED)
        parent = Path(folder)
        for name in sorted(names):
            file = parent / name
            if not os.path.isfile(file):  # noqa: PTH113 (as above)
                listing.left_out.append(Unread(str(file), f"cannot read {file}: it leads to no file"))
            elif name.lower().endswith(_ARCHIVES):
                listing.left_out.append(Unread(str(file), f"{file} is an archive; unpack or move it"))
            else:
                (listing.files if has_manifest_suffix(file) else listing.others).append(file)
    return listing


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


def has_manifest_suffix(file: Path) -> bool:
    return file.name.lower().endswith(MANIFEST_SUFFIXES) or file.name in KUSTOMIZATION_NAMES


def sources_of(path: Path, reader: Reader) -> Iterator[Chunk]:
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
