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


class PlannedFinding(Model):
    id: str = Field(description="What to put in spec.upgrade.acknowledged.")
    release: str = Field(description="The release that brings it.")
    title: str = Field(description="One line, without markup.")
    type: FindingType = Field(description="What sort of finding it is.")
    basis: Basis = Field(description="Where the evidence comes from.")
    state: State = Field(description="Only Open blocks the upgrade.")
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
