"""The public forges, and where any forge's web pages are."""

import re

from releasefeed.api.feed import FeedSpec
from releasefeed.api.presets import preset_of

PUBLIC_APIS = {
    "github": "https://api.github.com",
    "gitlab": "https://gitlab.com/api/v4",
    "gitea": "https://gitea.com/api/v1",
}


def site_url(api: str) -> str:
    site = re.sub(r"/api/v[134]$", "", api)
    return site if site != api else api.replace("//api.", "//")


def repository_page(spec: FeedSpec) -> str:
    """The web address of the feed's repository, or else of its preset's. Empty if it has neither."""
    if forge := spec.source.forge:
        api = (forge.api_url or PUBLIC_APIS[spec.source.kinds[0]]).partition("?")[0].rstrip("/")
        return f"{site_url(api)}/{(forge.repository or '').removesuffix('.git')}"
    preset = preset_of(spec)
    return f"{site_url(PUBLIC_APIS['github'])}/{preset.repository}" if preset else ""


def link_base(spec: FeedSpec) -> str:
    """What the reader links a bare #123 to. It cannot tell a self-hosted GitHub by its name."""
    return repository_page(spec) + ("/pull" if spec.source.github else "")
