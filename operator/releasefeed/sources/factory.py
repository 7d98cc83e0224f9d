"""From a feed's spec to its source."""

from releasefeed.api.feed import SourceSpec
from releasefeed.net.hosts import api_url
from releasefeed.net.session import Session
from releasefeed.sources.gitea import Gitea
from releasefeed.sources.github import GitHub
from releasefeed.sources.gitlab import GitLab
from releasefeed.sources.http import HttpNotes
from releasefeed.sources.source import Source


def open_source(spec: SourceSpec, session: Session) -> Source:
    """Makes no request. A ConfigMap is read from the cluster first: see `ConfigMapNotes`."""
    if spec.github:
        return GitHub(spec.github, api_url(spec), session)
    if spec.gitlab:
        return GitLab(spec.gitlab, api_url(spec), session)
    if spec.gitea:
        return Gitea(spec.gitea, api_url(spec), session)
    if spec.http:
        return HttpNotes(spec.http.url, session)
    raise ValueError("the source is not a forge or a URL")
