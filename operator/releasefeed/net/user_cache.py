"""The network as one command uses it, with its downloads kept in the user's cache folder."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from ipaddress import ip_network
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from releasefeed.net.credentials import Credentials
from releasefeed.net.network import Network
from releasefeed.net.session import Session

# The address guard protects an operator's network. A person may reach what their machine can.
_ANYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))


class UserNetwork:
    """Feeds with the same credentials share a session, so that a command asks for nothing twice."""

    def __init__(self, stack: ExitStack, on_wait: Callable[[str], None]) -> None:
        self._stack, self._on_wait = stack, on_wait
        self._lock = threading.Lock()
        self._network: Network | None = None
        self._sessions: dict[Credentials | None, Session] = {}

    def session(self, credentials: Credentials | None) -> Session:
        with self._lock:
            self._network = self._network or self._open()
            return self._sessions.setdefault(credentials, self._network.session(credentials))

    def _open(self) -> Network:
        folder = _cache_folder() or Path(self._stack.enter_context(TemporaryDirectory(prefix="releasefeed-")))
        numbers = count(1)
        network = Network(
            _ANYWHERE,
            cache_dir=folder,
            on_request=lambda url: self._on_wait(f"Waiting for {url.authority} (request {next(numbers)})"),
        )
        return self._stack.enter_context(closing(network))


@contextmanager
def user_network(on_wait: Callable[[str], None]) -> Iterator[UserNetwork]:
    """`on_wait` gets a line of progress before each request, from any thread."""
    with ExitStack() as stack:
        yield UserNetwork(stack, on_wait)


def _cache_folder() -> Path | None:
    """None where there is no folder that this user alone can write."""
    with suppress(OSError, RuntimeError):
        stated = Path(os.environ.get("XDG_CACHE_HOME", ""))
        folder = (stated if stated.is_absolute() else Path.home() / ".cache") / "releasefeed"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
        if status.st_uid == os.getuid() and not status.st_mode & 0o022 and os.access(folder, os.W_OK):
            return folder
    return None
