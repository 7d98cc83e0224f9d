"""The Kubernetes objects in files and folders, for bundles of CRDs and for rendered manifests alike."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.suffixes import MANIFEST_SUFFIXES
from releasefeed.manifests.yamlio import Chunk, Reader, YamlDocument


def has_manifest_suffix(file: Path) -> bool:
    return file.name.lower().endswith(MANIFEST_SUFFIXES)


def manifest_files(path: Path, wanted: Callable[[Path], bool] = has_manifest_suffix) -> list[Path]:
    """`path` itself, or the wanted files below it in a stable order."""

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a path that may not be read)
        return [path]
    files: list[Path] = []
    seen = set()
    for folder, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = [] if real in seen else sorted(name for name in folders if name != ".git")
        if real not in seen:
            files += filter(wanted, (Path(folder, name) for name in sorted(names)))
        seen.add(real)
    return files


def sources_of(path: Path, reader: Reader) -> Iterator[Chunk]:
    try:
        with path.open("rb") as stream:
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
