"""What GitHub, GitLab and Gitea have in common: releases with assets, and files at a branch or tag.

A forge's own module says only where these are and how its answers are shaped.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePosixPath

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import CrdLocation, Forge, GuideLocation
from releasefeed.api.text import printable, shorten
from releasefeed.net.content import MediaType, WebResource
from releasefeed.net.session import Session
from releasefeed.net.urls import Url
from releasefeed.sources import filenames
from releasefeed.sources.listings import ListingCapError
from releasefeed.sources.release_bodies import ReleaseBodies
from releasefeed.sources.remote import VERSION, Manifest, RemoteSource
from releasefeed.sources.source import Asset, Document, DocumentType

LINK_MODE = "120000"  # Git's mode for a symbolic link


@dataclass(frozen=True, slots=True)
class ForgeRelease:
    tag: str
    notes: str
    url: str
    date: str | None
    prerelease: bool
    assets: Mapping[str, Asset]


@dataclass(frozen=True, slots=True)
class RepositoryFile:
    path: str
    content: WebResource | bytes
    url: str = ""  # for people to open
    is_link: bool = False  # a symbolic one: its content is only the name of its target


class ForgeSource(RemoteSource):
    def __init__(self, spec: Forge, api: str, session: Session) -> None:
        super().__init__(session)
        self._spec = spec
        self._api = api
        self._repository = (spec.repository or "").removesuffix(".git")
        # A source outlives its sync while CRDs are compared, so it keeps no more than these.
        self._metadata_texts: list[str] | None = None
        self._assets_by_pattern: dict[str, dict[str, dict[str, Asset]]] = {}

    @abstractmethod
    def _releases(self) -> Iterable[ForgeRelease]:
        """Every published release."""

    @abstractmethod
    def _files(self, path: str, ref: str | None, *, watch: bool) -> list[RepositoryFile]:
        """The file at `path`, or every file below it. Empty if there is neither."""

    def _asset(self, asset: Asset) -> WebResource:
        return WebResource(
            Url.parse(asset.download_url),
            MediaType.FILE,
            asset.revision,
            size=asset.size,
            sha256=asset.sha256,
        )

    def documents(self) -> list[Document]:
        if self._spec.path is None:
            return self._published()
        files = self._documents_at(self._spec.path, self._spec.ref)
        is_one_file = len(files) == 1 and PurePosixPath(self._spec.path).name == files[0].path
        return filenames.named(files[0]) if is_one_file else filenames.notes_among(files)

    def guides(self, location: GuideLocation) -> list[Document]:
        ref = location.ref or self._spec.ref
        return filenames.guides_among(self._documents_at(location.path, ref), self._place(location.path, ref))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        if asset := assets.get(filenames.METADATA):
            return self._text(self._asset(asset), f"the asset {filenames.METADATA} of {self._repository}")
        if self._spec.path is not None and self._metadata_texts is None:
            self._metadata_texts = self._metadata_beside(_tidy(self._spec.path), self._spec.ref)
        return next(iter(self._metadata_texts or ()), None)

    def file_at(self, tag: str, path: str) -> str | None:
        for ref in self._refs_of(tag):
            if file := self._one_file(path, ref, watch=False):
                return self._document(file, path, ref, watch=False).read()
        return None

    def _one_file(self, path: str, ref: str | None, *, watch: bool) -> RepositoryFile | None:
        files = self._files(path, ref, watch=watch)
        return next((file for file in files if file.path == path and not file.is_link), None)

    def _refs_of(self, tag: str) -> list[str]:
        return [tag] if self._spec.path is None else _spellings(tag)

    def _published(self) -> list[Document]:
        # By tag, since a release published during the listing repeats another on the next page.
        bodies, documents = ReleaseBodies(self._session.scratch), {}
        try:
            for release in self._releases():
                name = f"release {_shown(release.tag)} of {self._repository}"
                documents[release.tag] = Document(
                    name,
                    bodies.add(release.notes, name),
                    DocumentType.RELEASE,
                    tag=release.tag,
                    url=_link(release.url),
                    released_at=_in_utc(release.date),
                    prerelease=release.prerelease,
                    assets=release.assets,
                )
        except ListingCapError:
            return [*documents.values(), Document(self._repository, str, DocumentType.UNLISTED)]
        return list(documents.values())

    def _metadata_beside(self, path: str, ref: str | None) -> list[str]:
        """Among the notes, beside their folder, or at the top of the repository."""
        inside = str(PurePosixPath(path, filenames.METADATA))
        file = next((file for file in self._files(path, ref, watch=True) if file.path == inside), None)
        for other in (str(PurePosixPath(path).parent / filenames.METADATA), filenames.METADATA):
            file = file or self._one_file(other, ref, watch=True)
        return [self._document(file, filenames.METADATA, ref).read()] if file else []

    def _documents_at(self, path: str, ref: str | None) -> list[Document]:
        return [
            self._document(file, below or PurePosixPath(file.path).name, ref)
            for below, file in self._visible(path, ref, watch=True)
        ]

    def _manifests(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset]) -> list[Manifest]:
        tags = self._refs_of(tag)
        if location.asset:
            return [self._asset_manifest(location.asset, tag, tags, assets)]
        paths = {ref: _tidy((location.path or "").replace(VERSION, ref)) for ref in tags}
        ref = next((ref for ref in tags if self._files(paths[ref], ref, watch=False)), tag)
        found = self._visible(paths[ref], ref, watch=False)
        files = [file for below, file in found if not below or filenames.is_manifest(below)]
        if not files:
            place = self._place(paths[ref], ref)
            raise FeedError(Reason.NOT_FOUND, f"{place} holds no YAML or JSON; check crds")
        if link := next((file for file in files if file.is_link), None):
            _refuse_link(self._place(link.path, ref))
        return [(file.path, file.content) for file in files]

    def _asset_manifest(
        self, pattern: str, tag: str, tags: list[str], assets: Mapping[str, Asset]
    ) -> Manifest:
        if self._spec.path is not None and not assets:
            assets = next(filter(None, map(self._release_assets(pattern).get, tags)), {})
        for name in (pattern.replace(VERSION, each) for each in tags):
            if name in assets:
                return name, self._asset(assets[name])
        raise FeedError(
            Reason.NOT_FOUND,
            f"release {tag} of {self._repository} has no asset {pattern.replace(VERSION, tag)}; check crds",
        )

    def _release_assets(self, pattern: str) -> dict[str, dict[str, Asset]]:
        """By tag, for a feed whose notes are files and so come without assets."""
        if pattern not in self._assets_by_pattern:
            self._assets_by_pattern[pattern] = {
                release.tag: {
                    name: release.assets[name]
                    for name in (pattern.replace(VERSION, each) for each in _spellings(release.tag))
                    if name in release.assets
                }
                for release in self._published()
                if release.tag
            }
        return self._assets_by_pattern[pattern]

    def _visible(self, path: str, ref: str | None, *, watch: bool) -> list[tuple[str, RepositoryFile]]:
        """Each file with its path below `path`, which is empty if `path` is that file."""
        path = _tidy(path)
        files = self._files(path, ref, watch=watch)
        if not files:
            raise self._not_found(self._place(path, ref))
        relative = [(file.path.removeprefix(path).lstrip("/"), file) for file in files]
        return [(below, file) for below, file in relative if not filenames.is_hidden(below)]

    def _document(self, file: RepositoryFile, path: str, ref: str | None, *, watch: bool = True) -> Document:
        name = self._place(file.path, ref)
        if file.is_link:
            read = partial(_refuse_link, name)
        elif isinstance(file.content, bytes):
            read = partial(filenames.as_text, file.content, name)
        else:
            read = partial(self._text, file.content, name, watch=watch)
        return Document(name, read, path=path, url=_link(file.url), is_broken_link=file.is_link)

    def _place(self, path: str, ref: str | None) -> str:
        return _shown(f"{path or '/'} in {self._repository}" + (f" at {ref}" if ref else ""))

    def _no_repository(self) -> FeedError:
        return self._not_found(f"the repository {self._repository} at {self._api}")


def _refuse_link(place: str) -> str:
    raise FeedError(Reason.INVALID_CONTENT, f"{place} is a symbolic link; point the feed to its target")


def _tidy(path: str) -> str:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts:
        raise FeedError(
            Reason.INVALID_SPEC, f"the path {_shown(path)} has '..'; give it from the repository's top"
        )
    return "/".join(parts)


def _spellings(version: str) -> list[str]:
    """A changelog often says 1.2.0 where the tag is v1.2.0, or the reverse."""
    bare = version.removeprefix("v")
    return [f"v{bare}", bare] if bare[:1].isdigit() else [version]


def _shown(text: str) -> str:
    return shorten(" ".join(printable(text).split()), 300)


def _link(url: str) -> str:
    return url if url.startswith(("https://", "http://")) and url.isprintable() and len(url) <= 2048 else ""


def _in_utc(text: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(text or "")
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    # Go's zero time and the epoch stand for "never".
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment.year > 1970 else None
