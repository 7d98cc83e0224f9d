"""Installation tokens of GitHub Apps, shared by the feeds that use the same App."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import jwt
import orjson

from releasefeed.api.errors import FeedError, Reason
from releasefeed.net.credentials import Credentials, GitHubApp, is_token

# GitHub's tokens last an hour. One that ends sooner is replaced when it is refused.
_USABLE_SECONDS = 50 * 60


@dataclass(slots=True)
class _Slot:
    usable_until: float
    token: str = field(default="", repr=False)
    lock: threading.Lock = field(default_factory=threading.Lock)


class AppTokens:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._slots: dict[str, _Slot] = {}

    def token(
        self, credentials: Credentials, app: GitHubApp, exchange: Callable[[str], bytes], refused: str = ""
    ) -> str:
        """`exchange` trades a signed claim for GitHub's answer. A `refused` token is not given again."""
        with self._lock:
            now = self._clock()
            self._slots = {key: slot for key, slot in self._slots.items() if slot.usable_until > now}
            slot = self._slots.setdefault(credentials.identity, _Slot(now + _USABLE_SECONDS))
        with slot.lock:
            if slot.token in ("", refused):
                slot.token = _token_in(exchange(_signed_claim(app, credentials.origin)), app)
            return slot.token


def _signed_claim(app: GitHubApp, origin: str) -> str:
    # Both ends leave a minute for a clock that differs from GitHub's.
    now = int(time.time())
    try:
        return jwt.encode({"iss": app.app_id, "iat": now - 60, "exp": now + 540}, app.private_key, "RS256")
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise FeedError(
            Reason.UNAUTHORIZED,
            f"githubAppPrivateKey in {origin} is not an RSA private key; store the App's .pem file",
        ) from None


def _token_in(answer: bytes, app: GitHubApp) -> str:
    try:
        token: str = orjson.loads(answer)["token"]
        if is_token(token):
            return token
    except (ValueError, LookupError, TypeError):
        pass
    raise FeedError(Reason.INVALID_CONTENT, f"{app.token_url} did not answer with a token; check apiURL")
