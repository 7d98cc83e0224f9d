"""GitLab. A release's assets are links, to any host, so their content is always revalidated."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urlencode

from pydantic import BaseModel, Field

from releasefeed.api.errors import FeedError
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.urls import Url
from releasefeed.sources.forge import LINK_MODE, ForgeRelease, ForgeSource, RepositoryFile
from releasefeed.sources.listings import Items, read_pages
from releasefeed.sources.sites import site_url
from releasefeed.sources.source import Asset

_PAGE_SIZE = 100
_UPLOAD = re.compile(
    r"(?!.*/api/v4/)(?:.*/-/project/(?P<id>[0-9]+)|(?P<path>.+))/uploads/(?P<file>[0-9a-f]{32}/[^/]+)"
)


class _AssetLink(BaseModel):
    name: str
    url: str
    direct_asset_url: str | None = None


class _Assets(BaseModel):
    links: Items[_AssetLink] = []


class _ReleasePages(BaseModel):
    self: str = ""


class _GitLabRelease(BaseModel):
    tag_name: str | None
    description: str | None = None
    released_at: str | None = None
    upcoming_release: bool = False
    assets: _Assets = _Assets()
    pages: _ReleasePages = Field(_ReleasePages(), alias="_links")


class _TreeEntry(BaseModel):
    id: str = ""
    path: str
    type: str
    mode: str = ""


class GitLab(ForgeSource):
    def _url(self, endpoint: str, **query: str | int | None) -> Url:
        parameters = urlencode({name: value for name, value in query.items() if value})
        return Url.parse(f"{self._api}/projects/{quote(self._repository, safe='')}/{endpoint}?{parameters}")

    def _releases(self) -> Iterable[ForgeRelease]:
        listing = WebResource(self._url("releases", per_page=_PAGE_SIZE), MediaType.JSON)
        for release in read_pages(self._session, listing, _GitLabRelease, "per_page", self._no_repository()):
            if release.upcoming_release or not release.tag_name:
                continue
            # A link's name is free text, so the name of the file that it leads to finds it too.
            links = release.assets.links
            assets = {_file_name(link.direct_asset_url or link.url): Asset(link.url) for link in links}
            assets |= {link.name: Asset(link.url) for link in links}
            notes = release.description or ""
            yield ForgeRelease(
                release.tag_name, notes, release.pages.self, release.released_at, False, assets
            )

    def _asset(self, asset: Asset) -> WebResource:
        resource = super()._asset(asset)
        upload = _UPLOAD.fullmatch(resource.url.path)
        if (
            upload
            and self._session.authenticated
            and resource.url.authority == Url.parse(self._api).authority
        ):
            # An upload's own address takes only a browser's cookie.
            project = upload["id"] or quote(upload["path"].removeprefix(self._root).lstrip("/"), safe="")
            return WebResource(
                Url.parse(f"{self._api}/projects/{project}/uploads/{upload['file']}"), MediaType.FILE
            )
        return resource

    @property
    def _root(self) -> str:
        return Url.parse(self._api).path.removesuffix("/api/v4")

    def _files(self, path: str, ref: str | None, *, watch: bool) -> list[RepositoryFile]:
        url = self._url("repository/tree", path=path, ref=ref, recursive="true", per_page=_PAGE_SIZE)
        no_folder = self._not_found(self._place(path, ref))
        try:
            entries = list(
                read_pages(
                    self._session,
                    WebResource(url, MediaType.JSON),
                    _TreeEntry,
                    "per_page",
                    no_folder,
                    watch=watch,
                )
            )
        except FeedError as error:
            if error is not no_folder:
                raise
            entries = []
        if entries or not path:
            return [self._file(entry, ref) for entry in entries if entry.type == "blob"]
        # The tree of a file is a 404, or empty before GitLab 17.7.
        file = self._file(_TreeEntry(path=path, type="blob"), ref)
        return [file] if self._session.exists(self._raw(path, ref, ""), watch=watch) else []

    def _raw(self, path: str, ref: str | None, blob: str) -> WebResource:
        url = self._url(f"repository/files/{quote(path, safe='')}/raw", ref=ref)
        return WebResource(url, MediaType.FILE, blob=blob)

    def _file(self, entry: _TreeEntry, ref: str | None) -> RepositoryFile:
        page = f"{site_url(self._api)}/{self._repository}/-/blob/{quote(ref or 'HEAD')}/{quote(entry.path)}"
        return RepositoryFile(entry.path, self._raw(entry.path, ref, entry.id), page, entry.mode == LINK_MODE)


def _file_name(url: str) -> str:
    return unquote(PurePosixPath(url.partition("?")[0]).name)
