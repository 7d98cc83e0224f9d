"""A finding as one release tells it."""

from dataclasses import dataclass

from releasefeed.api.finding import Audience, Finding, Findings, Migration
from releasefeed.api.planned import FindingType, Telling
from releasefeed.api.reading import Reading
from releasefeed.api.versions import Version

_NOT_UNDERSTOOD = Reading()


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    release: Version
    type: FindingType
    finding: Finding

    @property
    def reading(self) -> Reading:
        return self.finding.reading or _NOT_UNDERSTOOD

    @property
    def is_optional(self) -> bool:
        return isinstance(self.finding, Migration) and not self.finding.required

    @property
    def is_demanding(self) -> bool:
        """False if it is only a deprecation or an offer, or is not for operators."""
        is_mild = self.type == FindingType.DEPRECATION or self.is_optional
        return self.finding.audience == Audience.OPERATORS and not is_mild

    @property
    def telling(self) -> Telling:
        finding = self.finding
        return Telling(
            id=finding.id,
            release=self.release.text,
            title=finding.title,
            description=finding.description,
            url=finding.url,
        )


def mentions_in(findings: Findings, release: Version) -> list[Mention]:
    return [
        *(Mention(release, FindingType.BREAKING_CHANGE, each) for each in findings.breaking_changes),
        *(Mention(release, FindingType.MIGRATION, each) for each in findings.migrations),
        *(Mention(release, FindingType.DEPRECATION, each) for each in findings.deprecations),
    ]
