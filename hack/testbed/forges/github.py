"""A server that pages and answers as GitHub's REST API does.

    with GitHubServer() as github:
        github.repository("acme/widget").release("v1.0.0", "notes", assets={"crds.yaml": "..."})
        spec = {"source": github.source("acme/widget")}

As on GitHub, downloads are on another origin (`github.downloads`), cost no quota and refuse a token.
"""

import base64
import hashlib
import re
import secrets
import time
from collections import Counter
from urllib.parse import quote, unquote, urlsplit

import jwt

from hack.testbed.forges.lookalike import LookAlike
from hack.testbed.forges.repository import HostedRelease, HostedRepository, blob_id
from hack.testbed.forges.server import Request, Response, Server, as_bytes, json_response, redirect

_REPOSITORY = re.compile(r"/(?:repos/(?P<name>[^/]+/[^/]+)|repositories/(?P<id>\d+))/(?P<rest>.*)")
_INSTALLATION = re.compile(r"/app/installations/(\d+)/access_tokens")
_LARGEST_INLINE = 1024 * 1024


def _error(status: int, message: str) -> Response:
    return json_response({"message": message, "status": str(status)}, status)


class GitHubServer(LookAlike):
    """`prefix` is "/api/v3" for Enterprise Server. `anonymous_quota` is 60 on github.com."""

    def __init__(self, *, prefix: str = "", anonymous_quota: int = 1_000_000, **options) -> None:
        self.prefix = prefix
        self.anonymous_quota, self.token_quota = anonymous_quota, 1_000_000
        self.spent: Counter[str | None] = Counter()  # by token
        self.resets_at = int(time.time()) + 3600
        self.most_results, self.most_in_directory, self.most_in_tree = 1000, 1000, 100_000
        self.most_assets_in_page = 100_000  # past it, a page of releases takes too long
        self.installations: dict[str, tuple[str, bytes]] = {}  # id: the App's id and public key
        self._trees: dict[str, tuple[str | None, str]] = {}
        self.downloads = _Downloads(self, tls=options.get("tls"))
        super().__init__(**options)
        self.api_url = self.url + prefix

    def stop(self) -> None:
        self.downloads.stop()
        super().stop()

    def source(self, repository: str, **fields: str) -> dict:
        return {"github": {"repository": repository, "apiURL": self.api_url, **fields}}

    def answer(self, request: Request) -> Response:
        if not request.headers.get("User-Agent"):
            return Response(403, b"Please make sure your request has a User-Agent header")
        if not request.path.startswith(self.prefix):
            return Response(404)
        path, token = request.path.removeprefix(self.prefix), request.token
        if request.method == "POST" and (match := _INSTALLATION.fullmatch(path)):
            return self._installation_token(match[1], token or "")
        if token and token not in self.tokens:
            return _error(401, "Bad credentials")
        if time.time() >= self.resets_at:
            self.spent.clear()
            self.resets_at = int(time.time()) + 3600
        quota = self.token_quota if token else self.anonymous_quota
        if self.spent[token] >= quota:
            response = _error(403, "API rate limit exceeded")
        else:
            response = self.conditional(request, self._route(request, path) or _error(404, "Not Found"))
            self.spent[token] += not (token and response.status == 304)
        used = self.spent[token]
        figures = {"limit": quota, "remaining": max(quota - used, 0), "used": used, "reset": self.resets_at}
        response.headers |= {f"x-ratelimit-{name}": str(value) for name, value in figures.items()}
        return response

    def _route(self, request: Request, path: str) -> Response | None:
        match = _REPOSITORY.fullmatch(path)
        if not match:
            return None
        if moved := self.renamed.get(match["name"]):
            query = urlsplit(request.target).query
            return redirect(f"{self.api_url}/repositories/{moved.id}/{match['rest']}?{query}", 301)
        repository = self.visible(match["name"] or match["id"], request.token)
        if repository is None:
            return None
        match unquote(match["rest"]).split("/"):
            case ["releases"]:
                return self._releases(request, repository)
            case ["releases", "assets", asset_id]:
                return self._asset(request, repository, asset_id)
            case ["contents", *parts]:
                return self._contents(request, repository, "/".join(parts))
            case ["git", "trees", *parts]:
                return self._tree(request, repository, "/".join(parts))
        return None

    def _releases(self, request: Request, repository: HostedRepository) -> Response:
        size = min(int(request.query.get("per_page", 30)), self.largest_page)
        if int(request.query.get("page", 1)) * size > self.most_results:
            return _error(422, f"Only the first {self.most_results} results are available.")
        listed = [release for release in repository.releases if request.token or not release.draft]
        url = f"{self.api_url}/repositories/{repository.id}/releases"
        page, headers = self.page_of(request, listed, url, 30)
        if sum(len(release.assets) for release in page) > self.most_assets_in_page:
            return _error(504, "We couldn't respond to your request in time.")
        return json_response([self._release_json(repository, release) for release in page], headers=headers)

    def _release_json(self, repository: HostedRepository, release: HostedRelease) -> dict:
        return {
            "id": release.id,
            "tag_name": release.tag,
            "name": release.tag,
            "body": release.body,
            "html_url": f"{self.downloads.url}/{repository.name}/releases/tag/{quote(release.tag)}",
            "draft": release.draft,
            "prerelease": release.prerelease,
            "created_at": "2020-01-01T00:00:00Z",
            "published_at": None if release.draft else release.published_at,
            "assets": [self._asset_json(repository, release, name) for name in release.assets],
        }

    def _asset_json(self, repository: HostedRepository, release: HostedRelease, name: str) -> dict:
        content, asset_id = (
            as_bytes(release.assets[name]),
            release.id * 1000 + list(release.assets).index(name),
        )
        download = f"{repository.name}/releases/download/{quote(release.tag, safe='')}/{quote(name)}"
        return {
            "id": asset_id,
            "name": name,
            "size": len(content),
            "state": "uploaded",
            "download_count": release.downloads[name],
            "digest": f"sha256:{hashlib.sha256(content).hexdigest()}",
            "url": f"{self.api_url}/repos/{repository.name}/releases/assets/{asset_id}",
            "browser_download_url": f"{self.downloads.url}/{download}",
        }

    def _asset(self, request: Request, repository: HostedRepository, asset_id: str) -> Response | None:
        release_id, index = divmod(int(asset_id), 1000)
        release = next((each for each in repository.releases if each.id == release_id), None)
        if release is None or index >= len(release.assets):
            return None
        name = list(release.assets)[index]
        if request.headers.get("Accept") == "application/octet-stream":
            return self.downloads.signed(release, name)
        return json_response(self._asset_json(repository, release, name))

    def _contents(self, request: Request, repository: HostedRepository, path: str) -> Response | None:
        ref = request.query.get("ref")
        content = repository.files(ref).get(path)
        if content is None:
            entries = list(repository.tree(ref, path, recursive=False).items())[: self.most_in_directory]
            listing = [self._content_json(repository, ref, *entry) for entry in entries]
            return json_response(listing) if listing else None
        if ".raw" in request.headers.get("Accept", ""):
            return Response(body=content)
        small = len(content) <= _LARGEST_INLINE
        inline = {
            "encoding": "base64" if small else "none",
            "content": base64.encodebytes(content * small).decode(),
        }
        return json_response(self._content_json(repository, ref, path, content) | inline)

    def _content_json(
        self, repository: HostedRepository, ref: str | None, path: str, content: bytes | None
    ) -> dict:
        place = f"{quote(ref or 'main', safe='')}/{quote(path)}"
        signature = f"?token={secrets.token_hex(8)}" if repository.private else ""
        download = f"{self.downloads.url}/raw/{repository.name}/{place}{signature}"
        return {
            "name": path.rpartition("/")[2],
            "path": path,
            "type": "dir" if content is None else "symlink" if path in repository.links else "file",
            "sha": self._object_id(repository, ref, path, content),
            "size": len(content or b""),
            "html_url": f"{self.downloads.url}/{repository.name}/blob/{place}",
            "download_url": None if content is None else download,
        }

    def _tree(self, request: Request, repository: HostedRepository, root: str) -> Response | None:
        ref, folder = self._trees.get(root, (root, ""))
        entries = [
            {
                **repository.tree_entry(path, content),
                "path": path.removeprefix(f"{folder}/"),
                "sha": self._object_id(repository, ref, path, content),
            }
            for path, content in repository.tree(ref, folder, recursive="recursive" in request.query).items()
        ]
        tree = {"tree": entries[: self.most_in_tree], "truncated": len(entries) > self.most_in_tree}
        return json_response(tree) if entries else None

    def _object_id(
        self, repository: HostedRepository, ref: str | None, path: str, content: bytes | None
    ) -> str:
        if content is not None:
            return blob_id(content)
        tree_id = blob_id(repr((path, repository.tree(ref, path, recursive=True))).encode())
        self._trees[tree_id] = ref, path
        return tree_id

    def _installation_token(self, installation: str, claim: str) -> Response:
        if installation not in self.installations:
            return _error(404, "Not Found")
        app_id, public_key = self.installations[installation]
        try:
            claims = jwt.decode(
                claim, public_key, ["RS256"], issuer=app_id, options={"require": ["iat", "exp"]}
            )
        except jwt.PyJWTError:
            return _error(401, "A JSON web token could not be decoded")
        if claims["exp"] > time.time() + 600:
            return _error(401, "'Expiration time' claim ('exp') is too far in the future")
        token = f"ghs_{secrets.token_hex(18)}"
        self.tokens.add(token)
        expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3600))
        return json_response({"token": token, "expires_at": expiry}, 201)


class _Downloads(Server):
    """github.com's release downloads, raw files (below /raw) and the storage behind signed addresses."""

    def __init__(self, github: GitHubServer, **options) -> None:
        self._github = github
        super().__init__(**options)

    def signed(self, release: HostedRelease, name: str) -> Response:
        """Counts the download, which changes the ETag of the list of releases."""
        release.downloads[name] += 1
        content = release.assets[name]
        path = f"/storage/{blob_id(as_bytes(content))}/{quote(name)}"
        self.pages[path] = content
        return redirect(f"{self.url}{path}?signature={secrets.token_hex(8)}")

    def answer(self, request: Request) -> Response:
        if request.token:
            return Response(400, b"Only one auth mechanism allowed")
        match [unquote(part) for part in request.path.split("/")[1:]]:
            case ["raw", owner, name, ref, *path] if repository := self._github.visible(
                f"{owner}/{name}", None
            ):
                if (content := repository.files(ref).get("/".join(path))) is not None:
                    return self.conditional(request, Response(body=content))
            case [owner, name, "releases", "download", tag, asset] if repository := self._github.visible(
                f"{owner}/{name}", None
            ):
                for release in repository.releases:
                    if release.tag == tag and asset in release.assets:
                        return self.signed(release, asset)
        return super().answer(request)
