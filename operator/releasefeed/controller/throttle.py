"""Large sources are parsed in turn, since notes take some twenty times their size in memory.

A small source never waits. The others wait only so long: one that has its turn may hang on a download.
"""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from releasefeed.api.feed import CrdLocation, GuideLocation
from releasefeed.api.limits import MIB
from releasefeed.sources.source import Asset, Document, Source


@dataclass(frozen=True)
class _SizeClass:
    above: int  # characters of notes
    turns: threading.Semaphore
    longest_wait: float


_SIZE_CLASSES = (  # the largest first
    _SizeClass(4 * MIB, threading.Semaphore(1), 120),
    _SizeClass(1 * MIB, threading.Semaphore(2), 15),
    # Parsing in several threads takes a third more CPU, and leaves the API server idle until they all write.
    _SizeClass(16 * 1024, threading.Semaphore(1), 1),
)


class ThrottledSource:
    """A context manager: it takes a turn once enough has been read from it, and keeps that to the end."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._lock = threading.Lock()
        self._read: set[tuple[str, str]] = set()
        self._size = 0
        self._class: _SizeClass | None = None
        self._has_turn = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_turn()

    def documents(self) -> list[Document]:
        return self._throttled(self._source.documents())

    def guides(self, location: GuideLocation) -> list[Document]:
        return self._throttled(self._source.guides(location))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return self._source.metadata(assets)

    def file_at(self, tag: str, path: str) -> str | None:
        return self._source.file_at(tag, path)

    def crds(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset], folder: Path) -> list[Path]:
        return self._source.crds(location, tag, assets, folder)

    def _throttled(self, documents: list[Document]) -> list[Document]:
        return [replace(each, read=partial(self._text_of, each)) for each in documents]

    def _text_of(self, document: Document) -> str:
        text = document.read()
        with self._lock:
            if (document.name, document.url) not in self._read:
                self._read.add((document.name, document.url))
                self._size += len(text)
            size_class = next((each for each in _SIZE_CLASSES if self._size > each.above), None)
            if size_class is None or size_class is self._class:
                return text
            del text  # It is on disk, and many may be waiting.
            self._end_turn()
            self._class = size_class
            self._has_turn = size_class.turns.acquire(timeout=size_class.longest_wait)
        return document.read()

    def _end_turn(self) -> None:
        if self._class and self._has_turn:
            self._has_turn = False
            self._class.turns.release()
