"""GitHub and GitHub Enterprise Server.

Without a token, files and assets come from their download addresses, which cost none of the 60 API
requests an hour. With one they come through the API, the only way that works in a private repository.

No API version is named: the fields used are in every version, and naming one would make an installed
operator fail on the day that it is retired.
"""

from dataclasses import replace
from urllib.parse import quote

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import LISTING_PAGES
from releasefeed.api.suffixes import MANIFEST_SUFFIXES, NOTES_SUFFIXES
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.urls import Url
from releasefeed.sources import filenames
from releasefeed.sources.forge import RepositoryFile
from releasefeed.sources.github_api import ContentJson, GitHubStyleSource, TreeJson
from releasefeed.sources.listings import Items, read_json
from releasefeed.sources.sites import PUBLIC_APIS, site_url
from releasefeed.sources.source import Asset

PUBLIC_RAW = "https://raw.githubusercontent.com"
_DIRECTORY_CAP = 1000
_FOLDERS_WORTH_A_TREE = 4


class GitHub(GitHubStyleSource):
    json = MediaType.GITHUB_JSON
    page_size = ("per_page", 100)

    @property
    def _uses_public_downloads(self) -> bool:
        return self._api == PUBLIC_APIS["github"] and not self._session.authenticated

    def _asset(self, asset: Asset) -> WebResource:
        resource = super()._asset(asset)
        if asset.api_url and (self._session.authenticated or asset.api_url == asset.download_url):
            return replace(resource, url=Url.parse(asset.api_url), media_type=MediaType.GITHUB_ASSET)
        return resource

    def _download(self, content: ContentJson, ref: str | None) -> WebResource:
        if content.download_url and not self._session.authenticated:
            return WebResource(Url.parse(content.download_url), MediaType.FILE, blob=content.sha)
        if self._uses_public_downloads:
            url = f"{PUBLIC_RAW}/{self._repository}/{quote(ref or 'HEAD')}/{quote(content.path)}"
            return WebResource(Url.parse(url), MediaType.FILE, blob=content.sha)
        return WebResource(
            self._url(f"contents/{quote(content.path)}", ref=ref), MediaType.GITHUB_RAW, blob=content.sha
        )

    def _files(self, path: str, ref: str | None, *, watch: bool) -> list[RepositoryFile]:
        if self._uses_public_downloads and path.lower().endswith(NOTES_SUFFIXES + MANIFEST_SUFFIXES):
            return list(filter(None, [self._one_file(path, ref, watch=watch)]))
        return super()._files(path, ref, watch=watch)

    def _one_file(self, path: str, ref: str | None, *, watch: bool) -> RepositoryFile | None:
        if not self._uses_public_downloads:
            return super()._one_file(path, ref, watch=watch)
        resource = self._download(ContentJson(path, "file"), ref)
        found = self._session.exists(resource, watch=watch)
        return RepositoryFile(path, resource, self._page(path, ref)) if found else None

    def _walk(self, path: str, ref: str | None, watch: bool) -> list[ContentJson]:
        files: list[ContentJson] = []
        waiting = [path]
        for _ in range(LISTING_PAGES):
            folder = waiting.pop()
            resource = WebResource(self._url(f"contents/{quote(folder)}".rstrip("/"), ref=ref), self.json)
            found = read_json(self._session, resource, Items[ContentJson] | ContentJson, watch=watch)
            if found is None and folder != path:
                raise self._not_found(self._place(folder, ref))
            entries: list[ContentJson] = found if isinstance(found, list) else [found] if found else []
            files += [entry for entry in entries if entry.type in ("file", "symlink")]
            waiting += [
                entry.path
                for entry in entries
                if entry.type == "dir" and not filenames.is_hidden(entry.path.rpartition("/")[2])
            ]
            if (whole := self._whole_folder(path, ref, watch, len(entries), len(waiting))) is not None:
                return whole
            if not waiting:
                return files
        raise FeedError(
            Reason.TOO_LARGE,
            f"{self._place(path, ref)} has more than {LISTING_PAGES} folders; narrow the path",
        )

    def _whole_folder(
        self, path: str, ref: str | None, watch: bool, listed: int, waiting: int
    ) -> list[ContentJson] | None:
        """Every file below `path` from the Git tree, where walking its folders will not do."""
        if listed < _DIRECTORY_CAP and waiting < _FOLDERS_WORTH_A_TREE:
            return None
        root, place = ref or "HEAD", self._place(path, ref)
        tree, prefix = self._tree(root, place, watch, recursive=True), ""
        if tree.truncated:
            for part in filter(None, path.split("/")):
                ids = {
                    entry.path: entry.sha
                    for entry in self._tree(root, place, watch, recursive=False).tree or []
                }
                if part not in ids:
                    raise self._not_found(place)
                root, prefix = ids[part], f"{prefix}{part}/"
            tree = self._tree(root, place, watch, recursive=True)
        if tree.truncated:
            raise FeedError(
                Reason.TOO_LARGE, f"{place} has more files than GitHub will list; narrow the path"
            )
        return self._blobs(tree.tree or [], path, ref, prefix)

    def _tree(self, root: str, place: str, watch: bool, *, recursive: bool) -> TreeJson:
        url = self._url(f"git/trees/{quote(root, safe='')}", recursive=1 if recursive else None)
        tree: TreeJson | None = read_json(self._session, WebResource(url, self.json), TreeJson, watch=watch)
        if tree is None:
            raise self._not_found(place)
        return tree

    def _page(self, path: str, ref: str | None) -> str:
        return f"{site_url(self._api)}/{self._repository}/blob/{quote(ref or 'HEAD')}/{quote(path)}"
