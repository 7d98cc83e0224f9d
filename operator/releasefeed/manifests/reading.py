"""The objects in a file, a folder or standard input, each with its file and line.

Each file is read once and each document parsed at most once, however many feeds ask. Parsing is what costs,
so a caller says which words a document must hold to be worth it.
"""

import io
import os
import re
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from releasefeed.api.errors import FeedError
from releasefeed.api.model import Json
from releasefeed.manifests.files import (
    FolderListing,
    Unread,
    chunks_of,
    kinds_named_in,
    list_files,
    objects_in,
    unreadable,
)
from releasefeed.manifests.yamlio import Chunk, Reader

STANDARD_INPUT = "-"


@dataclass(eq=False)
class Manifest:
    """A mapping at the top of a document or in a `List`. It need not be a Kubernetes object."""

    value: Json
    file: str
    line: int
    document: "ManifestDocument" = field(repr=False)

    def __post_init__(self) -> None:
        self.group, _, self.version = str(self.value.get("apiVersion") or "").rpartition("/")
        self.kind = str(self.value.get("kind") or "")
        metadata = self.value.get("metadata")
        metadata = metadata if isinstance(metadata, dict) else {}
        self.name = str(metadata.get("name") or metadata.get("generateName") or "")
        self.namespace = str(metadata.get("namespace") or "")

    def line_of(self, path: Sequence[str | int]) -> int:
        """The line of a field, or of the last step towards it that is written. A number indexes a list."""
        offset, line = self.document.chunk.line, self.line
        node = self.document.nodes.get(self.line - offset)
        for step in path:
            if isinstance(node, yaml.MappingNode):
                start, node = next((each for each in node.value if each[0].value == step), (None, None))
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                start = node = node.value[step]
            else:
                break
            line = start.start_mark.line + offset if start else line
        return line


class ManifestDocument:
    """The text between two `---` lines."""

    def __init__(self, file: str, reader: Reader, chunk: Chunk) -> None:
        self.file, self.chunk, self._reader = file, chunk, reader
        self.name = reader.name
        self.objects: list[Manifest] = []
        # Whatever else stands in the place of an object, with its line.
        self.scalars: list[tuple[Any, int]] = []
        self.problem: Unread | None = None
        # A key that is given twice further in. As for kubectl, the last value counts.
        self.repeated_key: str | None = None
        self._parsed = False

    def parse(self) -> None:
        if self._parsed:
            return
        self._parsed = True
        try:
            try:
                loaded = self._reader.load(self.chunk, item_lines=True, strict=True)
            except FeedError as error:
                loaded, self.repeated_key = self._reader.load(self.chunk, item_lines=True), str(error)
        except FeedError as error:
            self.problem = Unread(self.file, str(error), self.chunk.text)
            return
        for value, line in (each for document in loaded for each in objects_in(document)):
            if isinstance(value, dict):
                self.objects.append(Manifest(value, self.file, line, self))
            else:
                self.scalars.append((value, line))

    @cached_property
    def nodes(self) -> dict[int, yaml.Node]:
        """The document and the items of its `List`, by the line at which each starts."""
        try:
            root = yaml.compose(self.chunk.text, yaml.CSafeLoader)
        except yaml.YAMLError:  # A stream of JSON objects.
            return {}
        lists = [root]
        if isinstance(root, yaml.MappingNode):
            lists = [node for key, node in root.value if key.value == "items"]
        items = [item for each in lists if isinstance(each, yaml.SequenceNode) for item in each.value]
        return {node.start_mark.line: node for node in [root, *items] if node}


class ManifestReading(NamedTuple):
    objects: list[Manifest]
    left_out: list[Unread]


class Manifests:
    def __init__(self, path: str | Path) -> None:
        self.path = str(path)
        self.name = "standard input" if self.path == STANDARD_INPUT else self.path
        self._files: dict[str, tuple[list[ManifestDocument], Unread | None]] = {}
        self._kinds_named: dict[Path, set[str]] = {}
        self._real_folder = cache(os.path.realpath)

    @classmethod
    def of_bytes(cls, files: Mapping[str, bytes]) -> "Manifests":
        """Files that are on no disk, by name."""
        manifests = cls("")
        manifests.listing = FolderListing([Path(name) for name in files], [], [])
        for file, data in zip(manifests.listing.files, files.values(), strict=True):
            reader = Reader(str(file))
            manifests._split(str(file), reader, reader.split_bytes(io.BytesIO(data)))
        return manifests

    @cached_property
    def listing(self) -> FolderListing:
        if self.path == STANDARD_INPUT:
            return FolderListing([Path(STANDARD_INPUT)], [], [])
        return list_files(Path(self.path))

    def read(self, mentioning: Collection[str] | None = None) -> ManifestReading:
        """Every object, or those of the documents that hold one of the words."""
        wanted = re.compile("|".join(map(re.escape, mentioning or ()))).search
        documents, left_out = self.documents(wanted, mentioning or ())
        return ManifestReading([each for document in documents for each in document.objects], left_out)

    def documents(
        self, wanted: Callable[[str], object], kinds: Collection[str]
    ) -> tuple[list[ManifestDocument], list[Unread]]:
        """Those whose text is wanted, parsed. A file of another suffix counts if it names one of `kinds`."""
        left_out, files = [*self.listing.left_out], [*self.listing.files]
        for file in self.listing.others if kinds else ():
            try:
                if file not in self._kinds_named:
                    self._kinds_named[file] = kinds_named_in(file)
            except OSError as error:
                left_out.append(Unread(str(file), str(unreadable(str(file), error))))
                continue
            if not self._kinds_named[file].isdisjoint(kinds):
                files.append(file)
        found = []
        for file in files:
            documents, problem = self.in_file(file)
            for document in documents:
                if wanted(document.chunk.text):
                    document.parse()
                    found.append(document)
                    left_out += filter(None, [document.problem])
            left_out += filter(None, [problem])
        return found, left_out

    def in_file(self, file: Path) -> tuple[list[ManifestDocument], Unread | None]:
        """Its documents, not yet parsed, and why it could not be read to its end."""
        name = str(file)
        if name not in self._files:
            piped = self.path == STANDARD_INPUT
            reader = Reader(self.name if piped else name)
            self._split(
                name, reader, reader.split_bytes(sys.stdin.buffer) if piped else chunks_of(file, reader)
            )
        return self._files[name]

    def objects_of(self, files: Iterable[Path]) -> list[Manifest]:
        """As many as can be read."""
        documents = [each for file in files for each in self.in_file(file)[0]]
        for document in documents:
            document.parse()
        return [each for document in documents for each in document.objects]

    def real_path(self, path: str) -> str:
        """The same for a file or folder however it is reached, though a link to a file stays one."""
        folder, name = os.path.split(path)
        return self._real_folder(path) if os.path.isdir(path) else f"{self._real_folder(folder)}/{name}"  # noqa: PTH112

    def _split(self, file: str, reader: Reader, chunks: Iterable[Chunk]) -> None:
        documents, problem = [], None
        try:
            for chunk in chunks:
                documents.append(ManifestDocument(file, reader, chunk))
        except FeedError as error:
            problem = Unread(file, str(error))
        self._files[file] = documents, problem
