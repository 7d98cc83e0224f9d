"""A finding in a plan: whether it concerns this cluster, and why."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.affected import Affected
from releasefeed.api.finding import Basis, Migration
from releasefeed.api.model import Model


class State(StrEnum):
    """From the most pressing to the least."""

    OPEN = "Open"
    ACKNOWLEDGED = "Acknowledged"
    NOT_AFFECTED = "NotAffected"
    ADVISORY = "Advisory"


class FindingType(StrEnum):
    BREAKING_CHANGE = "BreakingChange"
    MIGRATION = "Migration"
    REQUIREMENT = "Requirement"
    DEPRECATION = "Deprecation"


class Ground(StrEnum):
    """Why a finding is NotAffected or Advisory. Each value's `why` adds the evidence."""

    NOT_HIT = "NotHit"
    ALREADY_INSTALLED = "AlreadyInstalled"
    REVERTED = "Reverted"
    DEVELOPERS = "Developers"
    COMMAND_LINE = "CommandLine"
    OTHER_COMPONENT = "OtherComponent"
    ANNOUNCEMENT = "Announcement"
    NEW_VERSION = "NewVersion"
    OPTIONAL = "Optional"
    INFORMATIONAL = "Informational"
    ALREADY_MET = "AlreadyMet"
    NOT_VERIFIED = "NotVerified"
    FOLLOW_UP = "FollowUp"
    NOT_IN_FAIL_ON = "NotInFailOn"

    @property
    def phrase(self) -> str:
        """Follows a count, as in "12 for importers of the code"."""
        return _PHRASES[self]


_PHRASES = {
    Ground.NOT_HIT: "that hit nothing here",
    Ground.ALREADY_INSTALLED: "already installed",
    Ground.REVERTED: "reverted",
    Ground.DEVELOPERS: "for importers of the code",
    Ground.COMMAND_LINE: "for the provider's command-line tool",
    Ground.OTHER_COMPONENT: "about components that this manifest does not hold",
    Ground.ANNOUNCEMENT: "announcing a later change",
    Ground.NEW_VERSION: "about a new API version",
    Ground.OPTIONAL: "optional",
    Ground.INFORMATIONAL: "for information",
    Ground.ALREADY_MET: "already met",
    Ground.NOT_VERIFIED: "not verified",
    Ground.FOLLOW_UP: "left from the last upgrade",
    Ground.NOT_IN_FAIL_ON: "not in failOn",
}


class PlannedFinding(Model):
    id: str = Field(description="What to put in spec.upgrade.acknowledged.")
    release: str = Field(description="The release that brings it.")
    title: str = Field(description="One line, without markup.")
    type: FindingType = Field(description="What sort of finding it is.")
    basis: Basis = Field(description="Where the evidence comes from.")
    state: State = Field(description="Only Open blocks the upgrade.")
    reason: Ground | None = Field(None, description="The sort of reason that it is ruled out for.")
    why: str | None = Field(None, description="Why it has this state.")
    affected: Affected | None = Field(None, description="The objects that it hits.")


class Telling(Model):
    id: str = Field(description="Its own id, which an acknowledgement may name.")
    release: str = Field(description="The release that tells it.")
    title: str = Field(description="One line, without markup.")
    description: str = Field("", description="The provider's own words.")
    url: str = Field("", description="The evidence.")


class FullFinding(PlannedFinding, Migration):
    """With its evidence and steps, which a feed's status leaves to the ProviderReleases."""

    also: list[Telling] = Field(default_factory=list, description="The other tellings of the same change.")
    tentative: bool | None = Field(
        None, description="True if only a reader can tell whether its objects are hit."
    )
