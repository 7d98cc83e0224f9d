"""GitHub's shapes for releases and repository contents, which Gitea and Forgejo share."""

import base64
import binascii
import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar
from urllib.parse import urlencode

from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.urls import Url
from releasefeed.sources.forge import LINK_MODE, ForgeRelease, ForgeSource, RepositoryFile
from releasefeed.sources.listings import Items, read_pages
from releasefeed.sources.source import Asset


@dataclass(slots=True)
class _AssetJson:
    name: str
    browser_download_url: str = ""
    url: str = ""
    state: str = "uploaded"
    id: int | None = None
    size: int | None = None
    digest: str | None = None
    updated_at: str | None = None
    uuid: str | None = None
    type: str | None = None

    @property
    def sha256(self) -> str:
        return match[1] if (match := re.fullmatch(r"sha256:([0-9a-f]{64})", self.digest or "")) else ""

    @property
    def revision(self) -> str:
        # Forgejo's external assets are links, whose content can change unseen.
        marks = (self.id, self.digest, self.updated_at, self.uuid)
        return repr((*marks, self.size)) if any(marks) and self.type != "external" else ""


@dataclass(slots=True)
class _ReleaseJson:
    tag_name: str | None
    body: str | None = None
    html_url: str | None = None
    draft: bool = False
    prerelease: bool = False
    published_at: str | None = None
    created_at: str | None = None
    assets: Items[_AssetJson] | None = None


@dataclass(slots=True)
class ContentJson:
    path: str
    type: str
    sha: str = ""
    size: int | None = None
    mode: str = ""  # only in trees
    download_url: str | None = None
    html_url: str | None = None
    content: str | None = None


@dataclass(slots=True)
class TreeJson:
    tree: Items[ContentJson] | None
    truncated: bool = False


class GitHubStyleSource(ForgeSource):
    json: ClassVar[MediaType]
    page_size: ClassVar[tuple[str, int]]  # the parameter, and its highest value

    @abstractmethod
    def _download(self, content: ContentJson, ref: str | None) -> WebResource: ...

    @abstractmethod
    def _walk(self, path: str, ref: str | None, watch: bool) -> list[ContentJson]:
        """The file at `path`, or every file below it."""

    @abstractmethod
    def _page(self, path: str, ref: str | None) -> str:
        """A file's address for people."""

    def _url(self, path: str, **query: str | int | None) -> Url:
        parameters = urlencode({name: value for name, value in query.items() if value is not None})
        return Url.parse(f"{self._api}/repos/{self._repository}/{path}?{parameters}")

    def _releases(self) -> Iterable[ForgeRelease]:
        parameter, size = self.page_size
        listing = WebResource(self._url("releases", **{parameter: size}), self.json)
        for release in read_pages(self._session, listing, _ReleaseJson, parameter, self._no_repository()):
            if release.draft or not release.tag_name:
                continue
            assets = {
                asset.name: Asset(
                    asset.browser_download_url or asset.url,
                    asset.url,
                    asset.revision,
                    asset.size,
                    asset.sha256,
                )
                for asset in release.assets or ()
                if asset.state == "uploaded"
            }
            date = release.published_at or release.created_at
            yield ForgeRelease(
                release.tag_name, release.body or "", release.html_url or "", date, release.prerelease, assets
            )

    def _files(self, path: str, ref: str | None, *, watch: bool) -> list[RepositoryFile]:
        return [
            RepositoryFile(
                content.path,
                _inline(content) or replace(self._download(content, ref), size=content.size),
                content.html_url or "",
                content.type == "symlink",
            )
            for content in self._walk(path, ref, watch)
        ]

    def _blobs(
        self, entries: Iterable[ContentJson], path: str, ref: str | None, prefix: str = ""
    ) -> list[ContentJson]:
        """The files of a Git tree that are at or below `path`."""
        blobs = ((prefix + entry.path, entry) for entry in entries if entry.type == "blob")
        return [
            replace(
                blob,
                path=file,
                type="symlink" if blob.mode == LINK_MODE else "file",
                html_url=self._page(file, ref),
            )
            for file, blob in blobs
            if not path or f"{file}/".startswith(f"{path}/")
        ]


def _inline(content: ContentJson) -> bytes:
    """A small file comes with the answer that describes it."""
    try:
        return base64.b64decode(content.content or "")
    except (binascii.Error, ValueError):
        return b""
