"""Where a feed's source is: its API's address, filled in and tidied."""

import re

from releasefeed.api.feed import FeedSpec, SourceSpec
from releasefeed.api.presets import preset_of
from releasefeed.net.urls import Url

PUBLIC_APIS = {
    "github": "https://api.github.com",
    "gitlab": "https://gitlab.com/api/v4",
    "gitea": "https://gitea.com/api/v1",
}
_API_PATHS = {"gitlab": "/api/v4", "gitea": "/api/v1"}


def api_url(spec: SourceSpec) -> str:
    """A forge's API, without a closing slash. The address of its web pages is understood too."""
    kind = spec.kinds[0]
    url = Url.parse((spec.forge and spec.forge.api_url) or PUBLIC_APIS[kind])
    if kind == "github" and (host := github_api_host(url.authority)) != url.authority:
        return f"https://{host}"
    path = _API_PATHS.get(kind, "")
    return url.without_query.rstrip("/").removesuffix(path) + path


def source_url(spec: SourceSpec) -> Url | None:
    if spec.http:
        return Url.parse(spec.http.url)
    return Url.parse(api_url(spec)) if spec.forge else None


def github_api_host(host: str) -> str:
    """GitHub's own services keep their API on a host of its own; Enterprise Server does not."""
    hosted = host == "github.com" or (host.endswith(".ghe.com") and not host.startswith("api."))
    return f"api.{host}" if hosted else host


def site_url(api: str) -> str:
    """Where a forge's web pages are."""
    site = re.sub(r"/api/v[134]$", "", api)
    return site if site != api else api.replace("//api.", "//")


def repository_page(spec: FeedSpec) -> str:
    """The web address of the feed's repository, or else of its preset's. Empty if it has neither."""
    if forge := spec.source.forge:
        return f"{site_url(api_url(spec.source))}/{(forge.repository or '').removesuffix('.git')}"
    preset = preset_of(spec)
    return f"{site_url(PUBLIC_APIS['github'])}/{preset.repository}" if preset else ""
