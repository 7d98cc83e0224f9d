"""Where a feed's source is: its API's address, filled in and tidied."""

from releasefeed.api.feed import SourceSpec
from releasefeed.net.urls import Url
from releasefeed.sources.sites import PUBLIC_APIS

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
