"""A deadline for a whole request.

A socket's timeout starts again with every byte, so a server that drips never meets it. These
connections check the deadline at every read of the socket, which covers headers as well as bodies.
"""

import http.client
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

_SLOWEST_BYTES_A_SECOND = 64 * 1024


@dataclass(slots=True)
class Deadline:
    """Moves on as bytes arrive, so that a large download over a slow link still ends."""

    at: float
    size_limit: int
    received: int = 0

    @property
    def left(self) -> float:
        return self.at + min(self.received, self.size_limit) / _SLOWEST_BYTES_A_SECOND - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise TimeoutError
        if self.received > 2 * self.size_limit:  # endless trailers, or compressed blocks that hold nothing
            raise ConnectionAbortedError


current: ContextVar[Deadline] = ContextVar("deadline")


@contextmanager
def within(seconds: float, size_limit: int) -> Iterator[None]:
    token = current.set(Deadline(time.monotonic() + seconds, size_limit))
    try:
        yield
    finally:
        current.reset(token)


class _TimedReader(io.RawIOBase):
    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw
        self._deadline = current.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        self._deadline.check()
        received = self._raw.readinto(buffer)
        self._deadline.received += received or 0
        return received

    def close(self) -> None:
        self._raw.close()
        super().close()


class _TimedResponse(http.client.HTTPResponse):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fp = io.BufferedReader(_TimedReader(self.fp.detach()))


class _Connection(HTTPConnection):
    response_class = _TimedResponse


class _TlsConnection(HTTPSConnection):
    response_class = _TimedResponse


class _Pool(HTTPConnectionPool):
    ConnectionCls = _Connection


class _TlsPool(HTTPSConnectionPool):
    ConnectionCls = _TlsConnection


POOL_CLASSES = {"http": _Pool, "https": _TlsPool}
