"""The status of a ReleaseFeed."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.left_out import LeftOut
from releasefeed.api.model import Model
from releasefeed.api.plan import Plan

Truth = Literal["True", "False", "Unknown"]


class ConditionType(StrEnum):
    READY = "Ready"
    RECONCILING = "Reconciling"
    STALLED = "Stalled"
    UPGRADE_CLEAR = "UpgradeClear"


class Condition(Model):
    type: str = Field(description="Ready, Reconciling, Stalled or UpgradeClear.")
    status: Truth = Field(description="Whether it holds.")
    reason: str = Field(description="The cause, as one word.")
    message: str = Field("", description="The cause and the remedy.")
    observed_generation: int = Field(0, description="The generation of the spec that it is about.")
    last_transition_time: str = Field(
        description="When its status last changed.", json_schema_extra={"format": "date-time"}
    )


class Gap(Model):
    lowest: str = Field(description="The first release of the run.")
    highest: str = Field(description="The last release of the run.")


class Checkpoint(Model):
    """What lets the next sync, even after a restart, see that nothing changed."""

    inputs: str = Field("", description="A hash of the spec and the readers' versions.")
    source: str = Field("", description="A hash of where the notes were read.")
    config_map: str | None = Field(None, description="A hash of the ConfigMap that was read.")
    validators: dict[str, str] = Field(default_factory=dict, description="The ETags of the source's answers.")
    inventory: str = Field("", description="A hash of the stored releases' identities and generations.")
    installed: str | None = Field(None, description="The last installed version that could be read.")
    highest: str | None = Field(None, description="The source's highest stable release, kept or not.")
    gaps: list[Gap] = Field(
        default_factory=list, description="Runs of releases that limit or range leave out."
    )
    left_out: list[LeftOut] = Field(
        default_factory=list, description="What the source holds that was not read."
    )


class SourceStatus(Model):
    """The part of a status that only a sync can work out again."""

    latest_version: str | None = Field(
        None, description="The highest stable release; a prerelease only if there is no other."
    )
    releases: int | None = Field(None, description="How many ProviderReleases the feed has.")
    skipped: int | None = Field(None, description="How many tags were not releases of this line.")
    other_prefixes: list[str] | None = Field(None, description="The tag prefixes among those skipped.")
    left_out: list[str] | None = Field(
        None, description="The first of the files that are part of no release."
    )
    checkpoint: Checkpoint | None = Field(None, description="The operator's own record of the last read.")


class FeedStatus(SourceStatus):
    observed_generation: int = Field(
        -1,
        description="The generation of the spec that the last sync ended on.",
        json_schema_extra={"x-default": -1},
    )
    conditions: list[Condition] = Field(
        default_factory=list,
        description="Ready says whether the feed syncs. UpgradeClear says whether the upgrade is safe.",
    )
    last_handled_request: str | None = Field(
        None,
        description="The value of the annotation releasefeed.dev/requested-at, once that sync has ended.",
    )
    installed_version: str | None = Field(None, description="The version that runs.")
    releases_behind: int | None = Field(None, description="How many stored stable releases are above it.")
    upgrade: Plan | None = Field(None, description="The plan from the installed version to the target.")
    cluster: ClusterFacts | None = Field(None, description="What the plan's requirements were held against.")
    operator_lease: str | None = Field(None, description="The Lease of the operator that syncs this feed.")

    @property
    def inventory(self) -> str | None:
        return self.checkpoint.inventory if self.checkpoint else None

    def of_source(self) -> SourceStatus:
        return SourceStatus(**{name: getattr(self, name) for name in SourceStatus.model_fields})

    def condition(self, kind: ConditionType) -> Condition | None:
        return next((condition for condition in self.conditions if condition.type == kind), None)
