"""From a feed's spec to its source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from releasefeed.api.feed import CrdLocation, FeedSpec, GuideLocation, SourceSpec
from releasefeed.net.session import Session
from releasefeed.net.user_cache import UserNetwork
from releasefeed.sources.configmap import ConfigMapNotes
from releasefeed.sources.credentials import credentials_from_environment
from releasefeed.sources.gitea import Gitea
from releasefeed.sources.github import GitHub
from releasefeed.sources.gitlab import GitLab
from releasefeed.sources.hosts import api_url
from releasefeed.sources.http import HttpNotes
from releasefeed.sources.local import local_crds
from releasefeed.sources.source import Asset, Document, Source


def open_source(spec: SourceSpec, session: Session, config_map: Mapping[str, bytes] | None = None) -> Source:
    """Makes no request. `config_map` is the data of the ConfigMap that the spec names, if it names one."""
    if spec.github:
        return GitHub(spec.github, api_url(spec), session)
    if spec.gitlab:
        return GitLab(spec.gitlab, api_url(spec), session)
    if spec.gitea:
        return Gitea(spec.gitea, api_url(spec), session)
    if spec.http:
        return HttpNotes(spec.http.url, session)
    if spec.config_map:
        return ConfigMapNotes(spec.config_map.name, config_map or {}, spec.config_map.key, session)
    raise ValueError("the spec names no source")


def open_for_user(
    spec: FeedSpec,
    network: UserNetwork,
    *,
    crds: Path | None = None,
    config_map: Callable[[str], Mapping[str, bytes]],
) -> Source:
    """A source as a command opens it: `--crds` takes the place of the spec's locations."""
    data = config_map(spec.source.config_map.name) if spec.source.config_map else None
    source = open_source(spec.source, network.session(credentials_from_environment(spec.source)), data)
    return _WithLocalCrds(source, crds) if crds else source


@dataclass(frozen=True)
class _WithLocalCrds:
    source: Source
    crd_folder: Path

    def documents(self) -> list[Document]:
        return self.source.documents()

    def guides(self, location: GuideLocation) -> list[Document]:
        return self.source.guides(location)

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return self.source.metadata(assets)

    def file_at(self, tag: str, path: str) -> str | None:
        return self.source.file_at(tag, path)

    def crds(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset], folder: Path) -> list[Path]:
        return local_crds(self.crd_folder, tag)
