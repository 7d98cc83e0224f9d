"""The notes of a listing's releases, kept on disk until they are wanted: most never are."""

import os
import tempfile
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path

from releasefeed.net.cache import writing_to
from releasefeed.sources.filenames import as_text


class ReleaseBodies:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with writing_to(folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - open while a reader is left
        weakref.finalize(self, self._file.close)

    def add(self, text: str, name: str) -> Callable[[], str]:
        with writing_to(self._folder):
            offset = self._file.tell()
            length = self._file.write(text.encode())
            self._file.flush()
        return partial(self._read, offset, length, name)

    def _read(self, offset: int, length: int, name: str) -> str:
        return as_text(os.pread(self._file.fileno(), length, offset), name)
