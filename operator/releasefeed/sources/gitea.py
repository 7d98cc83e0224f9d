"""Gitea and Forgejo. Their API has GitHub's shapes, its own page size, and no quota."""

from urllib.parse import quote

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import LISTING_PAGES
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.http_errors import StatusError
from releasefeed.sources.github_api import ContentJson, GitHubStyleSource, TreeJson
from releasefeed.sources.listings import read_json
from releasefeed.sources.sites import site_url


class Gitea(GitHubStyleSource):
    json = MediaType.JSON
    page_size = ("limit", 50)

    def _download(self, content: ContentJson, ref: str | None) -> WebResource:
        return WebResource(self._url(f"raw/{quote(content.path)}", ref=ref), MediaType.FILE, blob=content.sha)

    def _walk(self, path: str, ref: str | None, watch: bool) -> list[ContentJson]:
        """Always from the tree: for a ref that does not exist, `raw` serves the default branch."""
        files: list[ContentJson] = []
        for page in range(1, LISTING_PAGES + 1):
            tree = self._tree_page(ref, page, watch)
            if tree is None and page > 1:
                raise self._not_found(self._place(path, ref))
            files += self._blobs((tree and tree.tree) or [], path, ref)
            if not (tree and tree.tree and tree.truncated):
                return files
        raise FeedError(Reason.TOO_LARGE, f"{self._repository} has more than {LISTING_PAGES} pages of files")

    def _tree_page(self, ref: str | None, page: int, watch: bool) -> TreeJson | None:
        url = self._url(f"git/trees/{quote(ref or 'HEAD', safe='')}", recursive="true", page=page)
        try:
            tree: TreeJson | None = read_json(
                self._session, WebResource(url, self.json), TreeJson, watch=watch
            )
        except StatusError as error:
            if error.status != 400:  # which is how it says that there is no such ref
                raise
            return None
        return tree

    def _page(self, path: str, ref: str | None) -> str:
        return f"{site_url(self._api)}/{self._repository}/src/{quote(ref or 'HEAD')}/{quote(path)}"
