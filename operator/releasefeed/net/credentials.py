"""A token or a GitHub App, bound to the one host that may see it. `sources.credentials` reads them."""

import re
from dataclasses import dataclass, field

from releasefeed.net.cache import key_of
from releasefeed.net.urls import Url

_TOKEN = re.compile(r"[!-~]{1,8192}")


@dataclass(frozen=True, slots=True)
class GitHubApp:
    app_id: str
    token_url: Url
    private_key: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class Credentials:
    origin: str  # for messages: "Secret github" or "GITHUB_TOKEN"
    authority: str  # the host, with its port unless that is the default
    token: str = field(default="", repr=False)
    app: GitHubApp | None = None
    authorities: str = field(default="", repr=False)  # PEM certificates to trust for this host
    ambient: bool = False  # picked up from the environment, not chosen for this feed

    @property
    def authenticates(self) -> bool:
        return bool(self.token or self.app)

    @property
    def identity(self) -> str:
        """The same for two feeds only if they hold the same secrets."""
        app = (self.app.app_id, self.app.token_url.text, self.app.private_key) if self.app else ()
        return key_of(self.authority, self.token, self.authorities, *app)


def is_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))
