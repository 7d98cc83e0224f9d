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
from releasefeed.net.content import Kind, Resource
from releasefeed.net.session import Session
from releasefeed.net.urls import Url
from releasefeed.sources import filenames
from releasefeed.sources.release_bodies import Spool
from releasefeed.sources.remote import VERSION, Manifest, RemoteSource
from releasefeed.sources.source import Asset, Document

LINK_MODE = "120000"  # Git's mode for a symbolic link


@dataclass(frozen=True, slots=True)
class Release:
    tag: str
    notes: str
    url: str
    date: str | None
    prerelease: bool
    assets: Mapping[str, Asset]


@dataclass(frozen=True, slots=True)
class File:
    path: str
    content: Resource | bytes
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
    def _releases(self) -> Iterable[Release]:
        """Every published release."""

    @abstractmethod
    def _files(self, path: str, ref: str | None, *, watch: bool) -> list[File]:
        """The file at `path`, or every file below it. Empty if there is neither."""

    def _asset(self, asset: Asset) -> Resource:
        return Resource(
            Url.parse(asset.download_url), Kind.FILE, asset.revision, size=asset.size, sha256=asset.sha256
        )

    def documents(self) -> list[Document]:
        if self._spec.path is None:
            return self._published()
        return filenames.notes_among(self._notes(self._spec.path, self._spec.ref))

    def guides(self, location: GuideLocation) -> list[Document]:
        ref = location.ref or self._spec.ref
        files = self._notes(location.path, ref, links_fail=True)
        return filenames.guides_among(files, self._place(location.path, ref))

    def metadata(self, assets: Mapping[str, Asset]) -> str | None:
        if asset := assets.get(filenames.METADATA):
            return self._text(self._asset(asset), f"the asset {filenames.METADATA} of {self._repository}")
        if self._spec.path is not None and self._metadata_texts is None:
            self._metadata_texts = self._metadata_beside(_tidy(self._spec.path), self._spec.ref)
        return next(iter(self._metadata_texts or ()), None)

    def _published(self) -> list[Document]:
        # By tag, since a release published during the listing repeats another on the next page.
        spool, documents = Spool(self._session.scratch), {}
        for release in self._releases():
            name = f"release {_shown(release.tag)} of {self._repository}"
            documents[release.tag] = Document(
                name,
                spool.add(release.notes, name),
                tag=release.tag,
                url=_link(release.url),
                released_at=_in_utc(release.date),
                prerelease=release.prerelease,
                assets=release.assets,
            )
        return list(documents.values())

    def _metadata_beside(self, path: str, ref: str | None) -> list[str]:
        """Among the notes, beside their folder, or at the top of the repository."""
        inside = str(PurePosixPath(path, filenames.METADATA))
        files = [file for file in self._files(path, ref, watch=True) if file.path == inside]
        for other in dict.fromkeys(
            [str(PurePosixPath(path).parent / filenames.METADATA), filenames.METADATA]
        ):
            # Its absence is not watched, since asking again for what is missing cannot be conditional.
            if not files and self._files(other, ref, watch=False):
                files = self._files(other, ref, watch=True)
        return [self._document(file, ref).read() for file in files if not file.is_link]

    def _notes(self, path: str, ref: str | None, *, links_fail: bool = False) -> list[tuple[str, Document]]:
        return [
            (below or PurePosixPath(file.path).name, self._document(file, ref, links_fail=links_fail))
            for below, file in self._visible(path, ref, watch=True)
            if not below or filenames.is_notes(below)
        ]

    def _manifests(self, location: CrdLocation, tag: str, assets: Mapping[str, Asset]) -> list[Manifest]:
        tags = [tag] if self._spec.path is None else _spellings(tag)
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
                for release in self._releases()
            }
        return self._assets_by_pattern[pattern]

    def _visible(self, path: str, ref: str | None, *, watch: bool) -> list[tuple[str, File]]:
        """Each file with its path below `path`, which is empty if `path` is that file."""
        path = _tidy(path)
        files = self._files(path, ref, watch=watch)
        if not files:
            raise self._not_found(self._place(path, ref))
        relative = [(file.path.removeprefix(path).lstrip("/"), file) for file in files]
        return [(below, file) for below, file in relative if not filenames.is_hidden(below)]

    def _document(self, file: File, ref: str | None, *, links_fail: bool = False) -> Document:
        """A link reads as empty, which marks notes as missing. Of a guide, only a failure would tell."""
        name, content = self._place(file.path, ref), b"" if file.is_link else file.content
        if file.is_link and links_fail:
            return Document(name, partial(_refuse_link, name))
        if isinstance(content, bytes):
            return Document(name, partial(filenames.as_text, content, name), url=_link(file.url))
        return Document(name, partial(self._text, content, name), url=_link(file.url))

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
