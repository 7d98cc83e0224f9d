"""Gitea and Forgejo. Their API has GitHub's shapes, its own page size, and no quota."""

from urllib.parse import quote

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import LISTING_PAGES
from releasefeed.net.content import Kind, Resource
from releasefeed.sources.github_api import Content, HubLike, Tree
from releasefeed.sources.listings import read_json


class Gitea(HubLike):
    json = Kind.JSON
    page_size = ("limit", 50)

    def _download(self, content: Content, ref: str | None) -> Resource:
        return Resource(self._url(f"raw/{quote(content.path)}", ref=ref), Kind.FILE, blob=content.sha)

    def _walk(self, path: str, ref: str | None, watch: bool) -> list[Content]:
        """Always from the tree: for a ref that does not exist, `raw` serves the default branch."""
        files: list[Content] = []
        for page in range(1, LISTING_PAGES + 1):
            tree = self._tree_page(ref, page, watch)
            if tree is None and page > 1:
                raise self._not_found(self._place(path, ref))
            files += self._blobs((tree and tree.tree) or [], path, ref)
            if not (tree and tree.tree and tree.truncated):
                return files
        raise FeedError(Reason.TOO_LARGE, f"{self._repository} has more than {LISTING_PAGES} pages of files")

    def _tree_page(self, ref: str | None, page: int, watch: bool) -> Tree | None:
        url = self._url(f"git/trees/{quote(ref or 'HEAD', safe='')}", recursive="true", page=page)
        try:
            tree: Tree | None = read_json(self._session, Resource(url, self.json), Tree, watch=watch)
        except FeedError as error:
            if "answered 400" not in str(error):  # which is how it says that there is no such ref
                raise
            return None
        return tree

    def _page(self, path: str, ref: str | None) -> str:
        return (
            f"{self._api.removesuffix('/api/v1')}/{self._repository}/src/{quote(ref or 'HEAD')}/{quote(path)}"
        )
