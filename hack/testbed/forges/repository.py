"""What a look-alike forge holds."""

import hashlib
import itertools
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hack.testbed.forges.server import as_bytes

_ids = itertools.count(1000)


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@dataclass
class HostedRelease:
    tag: str
    body: str | None = ""
    assets: dict[str, str | bytes] = field(default_factory=dict)
    published_at: str | None = "2026-01-01T00:00:00Z"
    draft: bool = False
    prerelease: bool = False
    downloads: Counter[str] = field(default_factory=Counter)  # by asset
    id: int = field(default_factory=lambda: next(_ids))


@dataclass
class HostedRepository:
    name: str
    private: bool = False
    releases: list[HostedRelease] = field(default_factory=list)  # in the order listed
    refs: dict[str, dict[str, bytes]] = field(default_factory=lambda: {"main": {}})
    links: set[str] = field(default_factory=set)  # the paths of files that are symbolic links
    id: int = field(default_factory=lambda: next(_ids))

    def release(self, tag: str, body: str | None = "", **details) -> HostedRelease:
        """Publishes a release at the head of the list, or replaces the one with that tag where it stands."""
        release = HostedRelease(tag, body, **details)
        for index, other in enumerate(self.releases):
            if other.tag == tag:
                self.releases[index] = release
                return release
        self.releases.insert(0, release)
        return release

    def write(self, path: str, content: str | bytes, ref: str = "main") -> None:
        self.refs.setdefault(ref, {})[path] = as_bytes(content)

    def copy(self, folder: Path, to: str = "", ref: str = "main") -> None:
        for file in sorted(folder.rglob("*")):
            if file.is_file():
                self.write((to / file.relative_to(folder)).as_posix(), file.read_bytes(), ref)

    def files(self, ref: str | None) -> dict[str, bytes]:
        return self.refs.get("main" if ref in (None, "HEAD") else ref, {})

    def tree_entry(self, path: str, content: bytes | None) -> dict[str, str]:
        if content is None:
            return {"path": path, "type": "tree", "mode": "040000"}
        return {"path": path, "type": "blob", "mode": "120000" if path in self.links else "100644"}

    def tree(self, ref: str | None, folder: str, *, recursive: bool) -> dict[str, bytes | None]:
        """What is below a folder, by full path. A folder's content is None."""
        prefix, entries = f"{folder}/" if folder else "", {}
        for path, content in sorted(self.files(ref).items()):
            if path.startswith(prefix):
                parts = path.removeprefix(prefix).split("/")
                for depth in range(1, len(parts) + 1 if recursive else 2):
                    entries[prefix + "/".join(parts[:depth])] = content if depth == len(parts) else None
        return entries
