"""Which releases a source has, and what it has besides. Notes are read later, for those that are kept."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.text import printable, shorten
from releasefeed.api.versions import Version, parse_version
from releasefeed.pipeline.guides import Guides, Part
from releasefeed.pipeline.left_out import LeftOutLog
from releasefeed.pipeline.prefixes import may_be_ours, prefix_and_version
from releasefeed.sources.sites import repository_page
from releasefeed.sources.source import Asset, Document, DocumentType


@dataclass(slots=True)
class CatalogEntry:
    version: Version
    tag: str
    prerelease: bool
    released_at: str | None = None
    assets: Mapping[str, Asset] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)  # its notes, still unread


class Catalog:
    def __init__(self, documents: list[Document], spec: FeedSpec) -> None:
        self._spec = spec
        self.entries: dict[Version, CatalogEntry] = {}
        self.skipped = 0
        self.other_prefixes: list[str] = []
        self.left_out = LeftOutLog(spec)
        of_type: dict[DocumentType, list[Document]] = defaultdict(list)
        for document in documents:
            of_type[document.type].append(document)
        self._add_forge_releases(of_type[DocumentType.RELEASE])
        for cut in of_type[DocumentType.UNLISTED]:
            self.left_out.unlisted(cut.name, list(self.entries))
        self._add_files(of_type[DocumentType.NOTES])
        if not self.entries:  # Guides are all that there is to read.
            self._add_files(of_type.pop(DocumentType.GUIDE, []))
        if not self.entries:
            raise next(iter(self.left_out.faults), FeedError(Reason.NO_RELEASES, self._why_empty(documents)))
        self.entries = dict(sorted(self.entries.items()))
        self.guides = Guides(list(self.entries), self.left_out)
        for kind in (DocumentType.GUIDE, DocumentType.INDEX, DocumentType.UNKNOWN):
            self.guides.add(of_type[kind])

    @property
    def unread(self) -> list[str]:
        """A message for each thing that is part of no release."""
        return [each.message for each in self.left_out.records if not each.read_into]

    def _add_forge_releases(self, releases: list[Document]) -> None:
        prefix = self._spec.versions.tag_prefix
        found: list[tuple[Version, str, Document]] = []
        others: dict[str, dict[Version, Document]] = defaultdict(dict)  # by prefix
        for document in releases:
            tag = document.tag or ""
            if tag.startswith(prefix) and (version := parse_version(tag.removeprefix(prefix))):
                found.append((version, tag, document))
            elif parts := prefix_and_version(tag):
                others[parts[0]][parts[1]] = document
        # Beside v1.2.3, the tag v1.2 floats.
        numbered = {version.series for version, _, _ in found if len(version.numbers) > 2}
        found = [each for each in found if len(each[0].numbers) > 2 or each[0].series not in numbered]
        for version, tag, document in found:
            self._add(version, tag, document)
        self.skipped = len(releases) - len(found)
        counts = Counter({other: len(line) for other, line in others.items() if other != prefix})
        self.other_prefixes = sorted(printable(each) for each, _ in counts.most_common(10))
        product = repository_page(self._spec).rpartition("/")[2]
        for other, line in others.items():
            if may_be_ours(other, line, prefix, self.entries, product):
                self._add_other_tags(line)

    def _add_other_tags(self, releases: Mapping[Version, Document]) -> None:
        for version, document in releases.items():
            if version in self.entries:  # tagged twice
                self.entries[version].parts.append(document)
            else:
                self.left_out.other_tag(document, version)

    def _add_files(self, files: list[Document]) -> None:
        prefix = self._spec.versions.tag_prefix
        for document in sorted(files, key=lambda document: document.tag is None):
            parts: list[tuple[Version, Part]] = []
            if version := parse_version(document.tag or ""):
                parts = [(version, document)]
            elif (sections := self.left_out.sections_of(document)) is None:
                continue
            elif sections:
                parts = [(section.version, section) for section in sections]
            elif likely := parse_version(document.likely_tag or ""):
                parts = [(likely, document)]
            else:
                self.left_out.nameless(document)
            for version, part in parts:
                self._add(version, _prefixed(prefix, version), part)

    def _add(self, version: Version, tag: str, part: Part) -> None:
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
            "or a text file named by it"
        )


def _prefixed(prefix: str, version: Version) -> str:
    return prefix + (version.text.removeprefix("v") if prefix.endswith("v") else version.text)
