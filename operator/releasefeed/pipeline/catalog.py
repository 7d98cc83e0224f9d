"""Which releases a source has. Notes are read later, and only for the releases that are kept."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ranges import parse_range
from releasefeed.api.status import Gap
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Version, parse_version, split_tag
from releasefeed.notes.reader import Outlined, outline_releases
from releasefeed.sources.source import Asset, Document
from releasefeed.upgrade.route import Stability, find_route


@dataclass(slots=True)
class CatalogEntry:
    version: Version
    tag: str
    prerelease: bool
    released_at: str | None = None
    assets: Mapping[str, Asset] = field(default_factory=dict)
    # Its own documents, and its parts of documents that hold many releases. All are still unread.
    parts: list[Document | Outlined] = field(default_factory=list)


class Catalog:
    def __init__(self, documents: list[Document], spec: FeedSpec) -> None:
        self._spec = spec
        self.entries: dict[Version, CatalogEntry] = {}
        self.skipped = 0
        self.other_prefixes: list[str] = []
        self.unread: list[str] = []  # a message for each file that is part of no release
        tagged = [(document.tag, document) for document in documents if document.tag is not None]
        forge = spec.source.forge
        if forge and not forge.path:
            self._add_forge_releases(tagged)
        else:
            self._add_files(tagged, [document for document in documents if document.tag is None])
        if not self.entries:
            raise FeedError(Reason.NO_RELEASES, self._why_empty(documents))
        self.entries = dict(sorted(self.entries.items()))

    @property
    def stability(self) -> Stability:
        return {version: not entry.prerelease for version, entry in self.entries.items()}

    def highest(self, versions: Iterable[Version]) -> Version:
        """A prerelease only if there is no other."""
        return max(versions, key=lambda version: (not self.entries[version].prerelease, version))

    def latest(self, kept: list[CatalogEntry]) -> Version:
        return self.highest([*self._in_range(), *(entry.version for entry in kept)])

    def select(self, installed: Version | None) -> list[CatalogEntry]:
        """The highest in range, and all that the plan needs."""
        kept = set(self._in_range()[-self._spec.versions.limit :])
        if installed:
            route = find_route(self._spec, self.stability, installed)
            kept.update(filter(route.needs, self.entries))
        if not kept:
            raise FeedError(
                Reason.NO_RELEASES,
                f"no release is in the range {self._spec.versions.range!r}; "
                f"the source has {min(self.entries)} to {max(self.entries)}",
            )
        return [self.entries[version] for version in sorted(kept)]

    def home_of_guide(self, version: Version) -> Version | None:
        """The release that a guide is read into: its own, or else the one that brings the same changes."""
        if version in self.entries:
            return version
        series = [each for each in self.entries if each.series == version.series]
        if version.is_patch:
            return next((each for each in series if each > version), None)
        return series[-1] if series and series[-1].prerelease and series[-1] < version else None

    def gaps(self, kept: list[CatalogEntry]) -> list[Gap]:
        versions = {entry.version for entry in kept}
        gaps: list[Gap] = []
        in_gap = False
        for version in self.entries:
            if version not in versions:
                lowest = gaps.pop().lowest if in_gap else version.text
                gaps.append(Gap(lowest=lowest, highest=version.text))
            in_gap = version not in versions
        return gaps

    def _in_range(self) -> list[Version]:
        return list(filter(parse_range(self._spec.versions.range), self.entries))

    def _add_forge_releases(self, tagged: list[tuple[str, Document]]) -> None:
        prefix = self._spec.versions.tag_prefix
        found = [
            (version, tag, document)
            for tag, document in tagged
            if tag.startswith(prefix) and (version := parse_version(tag.removeprefix(prefix)))
        ]
        # Beside v1.2.3, the tag v1.2 floats.
        numbered = {version.series for version, _, _ in found if len(version.numbers) > 2}
        found = [each for each in found if len(each[0].numbers) > 2 or each[0].series not in numbered]
        for version, tag, document in found:
            self._add(version, tag, document)
        self.skipped = len(tagged) - len(found)
        ours = {tag for _, tag, _ in found}
        others = Counter(parts[0] for tag, _ in tagged if tag not in ours and (parts := split_tag(tag)))
        self.other_prefixes = sorted(printable(each) for each, _ in others.most_common(10) if each != prefix)

    def _add_files(self, tagged: list[tuple[str, Document]], changelogs: list[Document]) -> None:
        prefix = self._spec.versions.tag_prefix
        files = [(version, document) for tag, document in tagged if (version := parse_version(tag))]
        for version, document in files:
            if not document.guide:
                self._add(version, _prefixed(prefix, version), document)
        for document in changelogs:
            releases = outline_releases(document.read(), url=document.url, tag_prefix=prefix)
            for release in releases:
                self._add(release.version, _prefixed(prefix, release.version), release)
            if not releases and (likely := parse_version(document.likely_tag or "")):
                self._add(likely, _prefixed(prefix, likely), document)
            elif not releases:
                self.unread.append(f"{document.name} names no release, so it was left out")
        has_only_guides = not self.entries
        for version, document in files:
            if document.guide and (has_only_guides or version in self.entries):
                self._add(version, _prefixed(prefix, version), document)
            elif document.guide:
                self.unread.append(
                    f"{document.name} is a guide to {version}, which has no notes, so it was left out"
                )

    def _add(self, version: Version, tag: str, part: Document | Outlined) -> None:
        entry = self.entries.setdefault(version, CatalogEntry(version, tag, bool(version.prerelease)))
        entry.parts.append(part)
        entry.prerelease = entry.prerelease or part.prerelease
        entry.released_at = entry.released_at or part.released_at
        if isinstance(part, Document):
            entry.assets = entry.assets or part.assets

    def _why_empty(self, documents: list[Document]) -> str:
        if self.other_prefixes:
            seen = ", ".join(map(repr, self.other_prefixes))
            return f"no tag is a version of this line; set versions.tagPrefix to one of those seen: {seen}"
        if self.skipped:
            return f"none of the {self.skipped} release tags is a version such as v1.2.3"
        if self._spec.source.forge and not self._spec.source.forge.path:
            return "the repository has no published release; if it keeps a changelog file, set path"
        names = (
            shorten(printable(", ".join(document.name for document in documents[:3])), 300) or "the source"
        )
        return (
            f"no release found in {names}; a release needs a heading with its version, such as '## v1.2.3', "
            "or a file named by it"
        )


def _prefixed(prefix: str, version: Version) -> str:
    return prefix + (version.text.removeprefix("v") if prefix.endswith("v") else version.text)
