"""What the look-alikes of GitHub and GitLab share: repositories, tokens and paging."""

from urllib.parse import urlencode

from hack.testbed.forges.repository import HostedRepository
from hack.testbed.forges.server import Request, Server


class LookAlike(Server):
    def __init__(self, **options) -> None:
        self.repositories: dict[str, HostedRepository] = {}
        self.tokens: set[str] = set()  # the valid ones; each may read every repository
        self.renamed: dict[str, HostedRepository] = {}
        self.largest_page = 100
        super().__init__(**options)

    def repository(self, name: str, *, private: bool = False) -> HostedRepository:
        return self.repositories.setdefault(name, HostedRepository(name, private))

    def rename(self, old: str, new: str) -> None:
        self.repositories[new] = self.renamed[old] = self.repositories.pop(old)
        self.repositories[new].name = new

    def visible(self, name_or_id: str, token: str | None) -> HostedRepository | None:
        found = self.repositories.get(name_or_id) or next(
            (each for each in self.repositories.values() if str(each.id) == name_or_id), None
        )
        return found if found and (not found.private or token in self.tokens) else None

    def page_of(
        self, request: Request, items: list, url: str, default_size: int
    ) -> tuple[list, dict[str, str]]:
        """The items of the page asked for, and its Link header."""
        size = min(int(request.query.get("per_page", default_size)), self.largest_page)
        page, last = int(request.query.get("page", 1)), max(-(-len(items) // size), 1)
        relations = {"prev": page - 1, "first": 1} if page > 1 else {}
        relations |= {"next": page + 1, "last": last} if page < last else {}
        link = ", ".join(
            f'<{url}?{urlencode({**request.query, "page": number})}>; rel="{relation}"'
            for relation, number in relations.items()
        )
        return items[(page - 1) * size : page * size], {"Link": link} if link else {}
