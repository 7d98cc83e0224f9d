"""A server that pages and answers as GitLab's REST API does. A release's assets are uploads."""

import hashlib
import re
from urllib.parse import quote, unquote, urlsplit

from hack.testbed.forges.lookalike import LookAlike
from hack.testbed.forges.repository import HostedRelease, HostedRepository, blob_id
from hack.testbed.forges.server import Request, Response, as_bytes, json_response, redirect

_PROJECT = re.compile(r"/api/v4/projects/(?P<project>[^/]+)/(?P<rest>.*)")
_UPLOAD = re.compile(r"/(?:-/project/)?(?P<project>.+)/uploads/(?P<secret>\w+)/[^/]+")
_SIGN_IN = b"<!DOCTYPE html>\n<html><head><title>Sign in \xc2\xb7 GitLab</title></head></html>"


class GitLabServer(LookAlike):
    """A release that is a draft is served as upcoming. A `link` is an asset on any host."""

    def __init__(self, **options) -> None:
        # As before 17.1: a missing folder is an empty list, and uploads go by the project's path.
        self.is_old = False
        self.links: dict[str, list[dict]] = {}  # by tag
        super().__init__(**options)
        self.api_url = f"{self.url}/api/v4"
        self.pages["/users/sign_in"] = Response(200, _SIGN_IN, {"Content-Type": "text/html"})

    def source(self, repository: str, **fields: str) -> dict:
        return {"gitlab": {"repository": repository, "apiURL": self.api_url, **fields}}

    def answer(self, request: Request) -> Response:
        if match := _PROJECT.fullmatch(request.path):
            if request.token and request.token not in self.tokens:
                return json_response({"message": "401 Unauthorized"}, 401)
            response = self._api(request, unquote(match["project"]), match["rest"])
            return self.conditional(request, response or json_response({"message": "404 Not Found"}, 404))
        if match := _UPLOAD.fullmatch(request.path):
            project = self.visible(match["project"], None)  # a token means nothing outside the API
            upload = project and self._upload(project, match["secret"])
            return self.conditional(request, upload) if upload else redirect("/users/sign_in")
        return super().answer(request)

    def _api(self, request: Request, name: str, rest: str) -> Response | None:
        if moved := self.renamed.get(name):
            return redirect(
                f"{self.api_url}/projects/{moved.id}/{rest}?{urlsplit(request.target).query}", 301
            )
        project, ref = self.visible(name, request.token), request.query.get("ref")
        if project is None:
            return None
        match rest.split("/"):
            case ["releases"]:
                return self._paged(request, [self._release_json(project, each) for each in project.releases])
            case ["uploads", secret, _] if request.token:
                return self._upload(project, secret)
            case ["repository", "files", path, "raw"] if unquote(path) in project.files(ref):
                return Response(body=project.files(ref)[unquote(path)])
            case ["repository", "tree"]:
                recursive = request.query.get("recursive") == "true"
                tree = project.tree(ref, request.query.get("path", ""), recursive=recursive)
                entries = [
                    {"id": blob_id(content or b""), **project.tree_entry(path, content)}
                    for path, content in tree.items()
                ]
                return self._paged(request, entries) if entries or self.is_old else None
        return None

    def _paged(self, request: Request, items: list) -> Response:
        page, headers = self.page_of(request, items, self.url + request.path, 20)
        following = int(request.query.get("page", 1)) + 1 if 'rel="next"' in headers.get("Link", "") else ""
        return json_response(
            page, headers=headers | {"x-next-page": str(following), "x-total": str(len(items))}
        )

    def _release_json(self, project: HostedRepository, release: HostedRelease) -> dict:
        page = f"{self.url}/{project.name}/-/releases/{quote(release.tag, safe='')}"
        uploads = f"{self.url}/{project.name if self.is_old else f'-/project/{project.id}'}/uploads"
        links = [
            {
                "name": f"Download {name}",
                "url": f"{uploads}/{_secret(content)}/{quote(name)}",
                "direct_asset_url": f"{page}/downloads/{quote(name)}",
                "link_type": "other",
            }
            for name, content in release.assets.items()
        ]
        return {
            "tag_name": release.tag,
            "name": release.tag,
            "description": release.body,
            "created_at": "2020-01-01T00:00:00.000Z",
            "released_at": release.published_at,
            "upcoming_release": release.draft,
            "assets": {"sources": [], "links": links + self.links.get(release.tag, [])},
            "_links": {"self": page},
        }

    def _upload(self, project: HostedRepository, secret: str) -> Response | None:
        contents = (content for release in project.releases for content in release.assets.values())
        return next((Response(body=as_bytes(each)) for each in contents if _secret(each) == secret), None)


def _secret(content: str | bytes) -> str:
    return hashlib.sha256(as_bytes(content)).hexdigest()[:32]
