"""What is known of one hop besides its notes' entries: its comparison, and what its notes take back."""

from collections.abc import Sequence
from dataclasses import replace

from releasefeed.api.changes import ManifestChange
from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.finding import Basis, Finding
from releasefeed.api.reading import Effect, Revert
from releasefeed.api.release import Release
from releasefeed.api.subjects import SubjectType
from releasefeed.api.versions import Version
from releasefeed.upgrade.findings.mentions import Mention, mentions_in


class HopEvidence:
    def __init__(
        self, start: Version, end: Version, releases: Sequence[Release], comparison: Comparison | None
    ):
        """`releases` are those above `start` and up to `end`, in version order."""
        self.start, self.end = start, end
        self.versions = [release.semver for release in releases]
        self.groups = {group for release in releases for group in release.crds_groups or []}
        self.groups.update(comparison.groups if comparison else [])
        self.is_compared = comparison is not None and comparison.state == CrdsState.COMPARED
        self.containers = (comparison and comparison.containers) or []
        # False where the manifests are known to hold none, or none were compared.
        self.may_have_containers = self.is_compared and (comparison and comparison.containers) != []
        self.kinds = (comparison and comparison.kinds) or []
        self.names = {each.name: each for each in (comparison and comparison.names) or []}
        pages = {release.semver: release.url for release in releases}
        exact = [
            replace(
                each,
                finding=each.finding.model_copy(
                    update={"url": each.finding.url or pages.get(each.release, "")}
                ),
            )
            for each in _exact_mentions(releases, comparison if self.is_compared else None, end)
        ]
        # The findings from the components, which are few and come first, and from the CRDs.
        exact.sort(key=lambda each: each.finding.basis != Basis.COMPONENTS)
        self.exact = [each for each in exact if each.finding.change != ManifestChange.VERSION_ADDED]
        self.moves = [each for each in exact if each.finding.change == ManifestChange.VERSION_ADDED]
        moved = [
            each
            for move in self.moves
            for each in move.finding.subjects
            if each.type == SubjectType.API_VERSION
        ]
        self.added_versions = {(each.to or "").rpartition("/")[2] for each in moved}
        self.moved_kinds = {each.kind for each in moved}
        self._reverts: dict[str, tuple[Version, Revert]] = {}
        for release in releases:
            # A patch of an earlier series is on another branch than the hop's end.
            if release.semver.series == end.series or not release.semver.is_patch:
                for revert in release.reverts or []:
                    key = f"#{revert.pull_request}" if revert.pull_request else revert.words
                    self._reverts[key] = release.semver, revert

    def revert_of(self, mentions: Sequence[Mention]) -> tuple[Version, Revert] | None:
        """The entry that takes a change back, unless the change is told again later or has other parts."""
        last = mentions[-1]
        if last.reading.effect == Effect.REVERTS or not last.reading.words:
            return None
        found = self._reverts.get(f"#{last.finding.pull_request}") or self._reverts.get(last.reading.words)
        if found is None or found[0] < last.release:
            return None
        named = set(found[1].words.split())
        return found if not named or named == set(last.reading.words.split()) else None


def _exact_mentions(
    releases: Sequence[Release], comparison: Comparison | None, end: Version
) -> list[Mention]:
    """What differs between a hop's ends, each dated to the first release whose own manifest shows it."""
    first: dict[str, Mention] = {}
    for release in sorted(releases, key=lambda release: release.prerelease):
        for mention in mentions_in(release, release.semver):
            if not mention.finding.basis.from_notes:
                first.setdefault(mention.finding.id, mention)
    if comparison is None:
        return list(first.values())  # The best evidence there is, until the ends are compared.
    alike = {_topic(each.finding): each for each in reversed(first.values())}
    return [
        replace(each, release=(first.get(each.finding.id) or alike.get(_topic(each.finding), each)).release)
        for each in mentions_in(comparison, end)
    ]


def _topic(finding: Finding) -> tuple[str, frozenset[str]]:
    """An id also covers old values and fields, which differ with the releases that are compared."""
    if finding.change == ManifestChange.VERSION_ADDED:
        names = [each.to or "" for each in finding.subjects if each.type == SubjectType.API_VERSION]
    else:
        names = [each.name for each in finding.subjects]
    return finding.change, frozenset(names or [finding.id])
