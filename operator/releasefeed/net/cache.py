"""Downloaded bodies, on disk, with the least recently used dropped first.

An entry is one file: its length, a line of JSON, then the body. It is renamed into place whole and read
through an open handle, so threads and processes can share the folder, and eviction never cuts a read short.
"""

import hashlib
import os
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from typing import Self

import orjson

from releasefeed.api.errors import FeedError, Reason

_BLOCK_BYTES = 4096
_UNFINISHED = "unfinished-"
_ABANDONED_SECONDS = 3600
_LENGTH = b"%20d\n"


@dataclass(frozen=True, slots=True)
class BodyHeaders:
    """What the headers said of a body."""

    etag: str = ""
    last_modified: str = ""
    next_page: str = ""
    page_count: int = 0  # 0 where the server does not count
    charset: str = ""
    whole: bool = False  # its length was stated, so it cannot have been cut unnoticed


class CacheEntry:
    def __init__(self, file: BufferedIOBase) -> None:
        self._file = file
        length = os.fstat(file.fileno()).st_size
        if file.readline() != _LENGTH % length:
            raise ValueError("cut by a crash")
        self.headers = BodyHeaders(**orjson.loads(file.readline()))
        self._start = file.tell()
        self.size = length - self._start

    def body(self) -> BufferedIOBase:
        self._file.seek(self._start)
        return self._file

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def key_of(*parts: str) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FeedError(
            Reason.INTERNAL_ERROR, f"cannot store a download ({error.strerror}); make room in {folder}"
        ) from error


class Cache:
    def __init__(self, folder: Path, capacity: int) -> None:
        # A folder of its own, so that eviction deletes nothing else.
        self.folder = folder / "downloads"
        self._capacity = capacity
        self._lock = threading.Lock()
        self._used: int | None = None

    def open(self, key: str) -> CacheEntry | None:
        path = self.folder / key
        try:
            os.utime(path)
            file = path.open("rb")
        except OSError:
            return None
        try:
            return CacheEntry(file)
        except (ValueError, TypeError):
            file.close()
            return None

    def store(self, key: str, headers: BodyHeaders, chunks: Iterable[bytes]) -> CacheEntry:
        """Nothing is stored if `chunks` raises."""
        with writing_to(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(dir=self.folder, prefix=_UNFINISHED)
            file = os.fdopen(descriptor, "w+b")
            try:
                file.write(_LENGTH % 0 + orjson.dumps(headers, option=orjson.OPT_APPEND_NEWLINE))
                file.writelines(chunks)
                length = file.tell()
                file.seek(0)
                file.write(_LENGTH % length)
                file.flush()
                file.seek(0)
                Path(name).replace(self.folder / key)
            except BaseException:
                Path(name).unlink(missing_ok=True)
                file.close()
                raise
            entry = CacheEntry(file)
            self._account_for(entry.size)
            return entry

    def discard(self, key: str) -> None:
        with suppress(OSError):
            (self.folder / key).unlink()

    def _account_for(self, size: int) -> None:
        with self._lock:
            if self._used is None or self._used + size + _BLOCK_BYTES > self._capacity:
                self._used = self._evict()
            else:
                self._used += size + _BLOCK_BYTES

    def _evict(self) -> int:
        entries = []
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):
                status = path.stat()
                # Another thread or process may still be writing it.
                if (
                    not path.name.startswith(_UNFINISHED)
                    or status.st_mtime < time.time() - _ABANDONED_SECONDS
                ):
                    entries.append((status.st_mtime_ns, status.st_size + _BLOCK_BYTES, path.name))
        used = sum(size for _, size, _ in entries)
        for _, size, key in sorted(entries):
            if used <= self._capacity * 0.9:  # with room to spare, so that the next store does not scan again
                break
            self.discard(key)
            used -= size
        return used
