"""What every source in a feed has in common: CRDs from a URL, within the limit for one release."""

import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import CrdLocation, GuideLocation
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.net.cache import writing_to
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.session import Session
from releasefeed.net.urls import Url
from releasefeed.sources.filenames import as_text
from releasefeed.sources.source import Asset, Document

VERSION = "{version}"
Manifest = tuple[str, WebResource | bytes]  # a file's name, and where it is or what it holds


class RemoteSource(ABC):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._crd_bytes: dict[str, dict[str, int]] = {}

    @abstractmethod
    def documents(self) -> list[Document]: ...

    def guides(self, location: GuideLocation) -> list[Document]:
        raise _needs_forge("guides", "remove them")

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        return None

    def file_at(self, tag: str, path: str) -> str | None:
        return None

    def crds(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset], folder: Path) -> list[Path]:
        if location.url:
            url = Url.parse(location.url.replace(VERSION, quote(tag, safe="")))
            manifests: list[Manifest] = [(unquote(url.path), WebResource(url, MediaType.FILE))]
        else:
            manifests = self._manifests(location, tag, assets)
        paths, size = [], 0
        for name, content in manifests:
            paths.append(self._save(name, content, folder))
            size += paths[-1].stat().st_size
            self._count(tag, location, size)
        return paths

    def _manifests(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset]) -> list[Manifest]:
        raise _needs_forge("crds with asset or path", "use url")

    def _text(self, resource: WebResource, name: str, *, watch: bool = True) -> str:
        answer = self._session.read(resource, watch=watch)
        if answer is None:
            raise self._not_found(name)
        body, headers = answer
        return as_text(body, name, headers.charset)

    def _not_found(self, what: str) -> FeedError:
        access = (
            "that the token may read it" if self._session.authenticated else "give a token if it is private"
        )
        return FeedError(Reason.NOT_FOUND, f"{what} was not found; check its spelling, and {access}")

    def _save(self, name: str, content: WebResource | bytes, folder: Path) -> Path:
        # The name is a stranger's. It is kept for messages, and cannot lead out of a new folder.
        safe_name = quote(PurePosixPath(name).name, safe="")[-100:].lstrip(".") or "crds.yaml"
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            target = Path(tempfile.mkdtemp(dir=folder)) / safe_name
            if isinstance(content, bytes):
                target.write_bytes(content)
            elif not self._session.save(content, target):
                raise self._not_found(str(content.url))
        return target

    def _count(self, tag: str, location: CrdLocation, size: int) -> None:
        with self._lock:
            sizes = self._crd_bytes.setdefault(tag, {})
            sizes[location.asset or location.url or location.path or ""] = size
            if sum(sizes.values()) > CRD_BYTES:
                raise FeedError(
                    Reason.TOO_LARGE,
                    f"the CRDs of {tag} are larger than the limit of {CRD_BYTES // MIB} MiB; narrow crds",
                )


def _needs_forge(what: str, remedy: str) -> FeedError:
    return FeedError(Reason.INVALID_SPEC, f"{what} need a github, gitlab or gitea source; {remedy}")
