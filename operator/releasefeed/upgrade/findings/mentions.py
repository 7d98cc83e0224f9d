"""Each change once: backports, and what a prerelease already announced, are joined.

Doubt keeps two entries apart. Showing a change twice costs a moment; dropping one costs a cluster.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releasefeed.api.finding import Audience, Finding, Findings, Migration
from releasefeed.api.planned import FindingType
from releasefeed.api.release import NotesState, Release
from releasefeed.api.versions import Version


@dataclass(frozen=True, slots=True)
class Mention:
    """A change as one release words it."""

    release: Version
    type: FindingType
    finding: Finding

    @property
    def why_harmless(self) -> str | None:
        """Why it could block no upgrade, whatever the feed says."""
        if self.type == FindingType.DEPRECATION:
            return "deprecated, and still works"
        if self.finding.audience == Audience.DEVELOPERS:
            return "for developers who import the code"
        if isinstance(self.finding, Migration) and not self.finding.required:
            return "optional"
        return "a new default" if self.finding.informational else None


def mentions_in(findings: Findings, release: Version) -> list[Mention]:
    return [
        *(Mention(release, FindingType.BREAKING_CHANGE, each) for each in findings.breaking_changes),
        *(Mention(release, FindingType.MIGRATION, each) for each in findings.migrations),
        *(Mention(release, FindingType.DEPRECATION, each) for each in findings.deprecations),
    ]


def changes_in_notes(releases: Sequence[Release], installed: Version, target: Version) -> list[list[Mention]]:
    """The mentions of each change that the upgrade brings. `releases` are in version order."""
    changes: list[list[Mention]] = []
    latest: dict[str, list[Mention]] = {}
    for release in releases:
        version = release.semver
        runs_already = version.series == installed.series and version.is_patch and version <= installed
        if not (runs_already or installed < version <= target):
            continue
        for keys, mentions in _entries(release):
            earlier = (latest[key] for key in keys if key in latest)
            change = next((each for each in earlier if _repeats(each, mentions, installed)), None)
            if change is None:
                changes.append(change := [])
            change.extend(mentions)
            latest.update(dict.fromkeys(keys, change))
    return [change for change in changes if change[0].release > installed]


def _entries(release: Release) -> Iterator[tuple[list[str], list[Mention]]]:
    """One entry of the notes may be both a breaking change and a migration."""
    by_id: dict[str, list[Mention]] = defaultdict(list)
    for mention in mentions_in(release, release.semver):
        if mention.finding.basis.from_notes:
            by_id[mention.finding.id].append(mention)
    uses = Counter(mentions[0].finding.pull_request for mentions in by_id.values())
    for finding_id, mentions in by_id.items():
        # A pull request that brought several changes, or is being reverted, does not tell which is meant.
        first = mentions[0]
        number = first.finding.pull_request
        telling = number and uses[number] == 1 and "revert" not in first.finding.title.lower()
        by_number = [f"{first.type} #{number}"] if telling and release.notes == NotesState.READ else []
        yield [finding_id, *by_number], mentions


def _repeats(change: list[Mention], mentions: list[Mention], installed: Version) -> bool:
    version = mentions[0].release
    if change[-1].release == version:
        return False
    if running := [mention for mention in change if mention.release <= installed]:
        if version.series == installed.series:
            return False  # Said again by a later patch of one series: that is no backport.
        if not _demands(mentions) <= _demands(running):
            return False  # What the patch only deprecated, this release removes.
    if version.is_patch:
        return True
    return all(mention.release.is_patch or mention.release.series == version.series for mention in change)


def _demands(mentions: list[Mention]) -> set[FindingType]:
    return {mention.type for mention in mentions if mention.why_harmless is None}
