"""Keeping account of what a source has and no release holds. `api.left_out` holds that against a plan."""

import re
from collections.abc import Sequence
from statistics import median_low

from releasefeed.api.errors import FeedError
from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import finding_id
from releasefeed.api.left_out import LeftOut
from releasefeed.api.text import counted, printable, shorten
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.notes.reader import ChangelogRelease, read_changelog, read_notes
from releasefeed.pipeline.prefixes import names_a_side_product
from releasefeed.sources.filenames import suggests_a_guide, suggests_notes
from releasefeed.sources.sites import link_base
from releasefeed.sources.source import Document, DocumentType

_MISTYPED_VERSION = re.compile(r"[0-9][,_][0-9]")
_MOST_STORED = 100
_LAST_PATCH = 999_999


class LeftOutLog:
    def __init__(self, spec: FeedSpec) -> None:
        self._prefix, self._repository = spec.versions.tag_prefix, link_base(spec)
        self._records: dict[str, LeftOut] = {}
        self.faults: list[FeedError] = []  # of the files that could not be read

    @property
    def records(self) -> list[LeftOut]:
        """The highest first, and few enough to store. The rest are joined into one, never dropped."""
        records = self._records.values()
        bounded = [each for each in records if each.highest]
        bounded.sort(key=lambda each: version_of(each.highest or ""), reverse=True)
        ordered = [*(each for each in records if not each.highest), *bounded]
        if len(ordered) <= _MOST_STORED:
            return ordered
        rest = ordered[_MOST_STORED - 1 :]
        joined = LeftOut(
            id=finding_id(" ".join(each.id for each in rest)),
            message=f"{rest[0].message}, with {counted(len(rest) - 1, 'other')}",
            highest=rest[0].highest,
            may_be_release=any(each.may_be_release for each in rest),
        )
        return [*ordered[: _MOST_STORED - 1], joined]

    def add(
        self, identity: str, message: str, version: Version | None = None, *, may_be_release: bool = False
    ) -> LeftOut:
        """`identity` gives the id, so it holds nothing that differs between two machines."""
        record = LeftOut(
            id=finding_id(f"left out: {identity}"),
            message=shorten(printable(message), 400),
            lowest=version.text if version else None,
            highest=version.text if version else None,
            # A plan takes no prerelease as its target unasked.
            may_be_release=may_be_release and not (version and version.prerelease),
        )
        return self._records.setdefault(record.id, record)

    def sections_of(self, document: Document) -> list[ChangelogRelease] | None:
        """The releases that a file's headings name, with the rest on record. None if it is unreadable."""
        try:
            text = document.read()
            log = read_changelog(text, url=document.url, tag_prefix=self._prefix, repository=self._repository)
        except FeedError as error:
            if error.transient:
                raise
            if document.type is not DocumentType.INDEX:
                self.faults.append(error)
                self._add_file(document, str(error), parse_version(document.likely_tag or ""), is_new=True)
            return None
        if not log.releases or document.type is DocumentType.INDEX:
            return log.releases
        for stray in log.left_out:
            if stray.version and names_a_side_product(stray.heading, self._prefix):
                continue
            self.add(
                f"{document.path} {stray.heading}",
                f"the text under {stray.heading!r} in {document.name} is part of no release",
                None if _MISTYPED_VERSION.search(stray.heading) else stray.version,
                may_be_release=document.type is DocumentType.NOTES,
            )
        return log.releases

    def other_tag(self, release: Document, version: Version) -> None:
        message = f"{release.name} was left out, since its tag is not spelt as the others are"
        self.add(release.tag or "", message, version, may_be_release=not release.prerelease)

    def nameless(self, document: Document) -> None:
        """A file that names no release is harmless only if reading it shows that."""
        text = document.read()
        told = read_notes(text, version="v0.0.0")[0]
        is_harmless = not (
            told.breaking_changes
            or told.migrations
            or (suggests_a_guide(document.path) and text.strip())
            or (suggests_notes(document.path) and told.changes)
        )
        if not is_harmless:
            self.add(f"{document.path} {text}", f"{document.name} names no release, so it was left out")

    def unknown_type(self, document: Document, *, is_released: bool) -> None:
        version = parse_version(document.tag or "")
        cause = (
            "is a link that cannot be followed"
            if document.is_broken_link
            else "is of a type that is not read"
        )
        is_new = not is_released if version else suggests_notes(document.path) or document.is_broken_link
        self._add_file(document, f"{document.name} {cause}", version, is_new=is_new)

    def unlisted(self, repository: str, listed: Sequence[Version]) -> None:
        """The releases past the end of a cut list. `listed` is in the forge's order, whatever that is."""
        message = (
            f"the forge lists only some releases of {repository}; a changelog as the source's path has all"
        )
        record = self.add(f"releases of {repository}", message, may_be_release=True)
        newer, older = listed[: len(listed) // 2], listed[len(listed) // 2 :]
        if newer and median_low(newer) > median_low(older):
            # The rest is older still: below the lowest listed, or in a series that began before the cut.
            lowest = {version.series: version for version in sorted(listed, reverse=True)}
            begun = (lowest[version.series] for version in older if lowest[version.series].is_patch)
            record.highest = max([min(listed), *begun]).text

    def _add_file(self, document: Document, message: str, version: Version | None, *, is_new: bool) -> None:
        is_guide = document.type is DocumentType.GUIDE or suggests_a_guide(document.path)
        record = self.add(document.path, message, version, may_be_release=is_new and not is_guide)
        if version and len(version.numbers) == 2 and not is_guide:  # CHANGELOG-1.2.pdf has the patches too
            record.highest = f"{version.series[0]}.{version.series[1]}.{_LAST_PATCH}"
