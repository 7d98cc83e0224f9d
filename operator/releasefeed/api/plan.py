"""The upgrade plan: a feed's `status.upgrade`, and what `releasefeed plan` prints."""

from collections.abc import Iterable
from enum import StrEnum

from pydantic import Field, SerializeAsAny

from releasefeed.api.facts import InstalledProvider
from releasefeed.api.finding import Step
from releasefeed.api.model import Model
from releasefeed.api.planned import PlannedFinding


class Verdict(StrEnum):
    UP_TO_DATE = "UpToDate"
    CLEAR = "Clear"
    ACTION_REQUIRED = "ActionRequired"
    UNKNOWN = "Unknown"

    @property
    def passes(self) -> bool:
        return self in (Verdict.UP_TO_DATE, Verdict.CLEAR)

    @classmethod
    def worst(cls, verdicts: Iterable["Verdict"]) -> "Verdict":
        rising = [cls.UP_TO_DATE, cls.CLEAR, cls.UNKNOWN, cls.ACTION_REQUIRED]
        return max(verdicts, key=rising.index, default=cls.UP_TO_DATE)


class UncheckedReason(StrEnum):
    NOTES_MISSING = "NotesMissing"
    NOTES_TRUNCATED = "NotesTruncated"
    GUIDE_UNREADABLE = "GuideUnreadable"
    CRDS_PENDING = "CRDsPending"
    CRDS_UNAVAILABLE = "CRDsUnavailable"
    CRDS_NOT_CONFIGURED = "CRDsNotConfigured"
    INSTALLED_UNKNOWN = "InstalledVersionUnknown"
    TARGET_UNKNOWN = "TargetUnknown"
    DOWNGRADE = "Downgrade"
    NOT_STORED = "ReleasesNotStored"
    FEED_FAILING = "FeedFailing"
    STALE = "Stale"
    LEFT_OUT = "LeftOut"
    BUNDLED_UNCHECKED = "BundledUnchecked"
    BUMP_UNPLANNED = "BumpUnplanned"
    GUIDE_NOT_READ = "GuideNotRead"


class BundledProvider(Model):
    name: str = Field(description="The preset of the provider that is bundled.")
    from_: str = Field(alias="from", description="Its version before the hop.")
    to: str = Field(description="Its version after the hop.")


class Hop(Model):
    version: str = Field(description="The version to apply.")
    from_: str = Field(alias="from", description="The version that runs before it.")
    verdict: Verdict | None = Field(None, description="The verdict on this hop alone.")
    open: int = Field(0, description="How many of its findings are open.")
    bundled: list[BundledProvider] = Field(default_factory=list, description="Other providers that it moves.")
    findings: list[SerializeAsAny[PlannedFinding]] = Field(
        default_factory=list, description="What it brings, each change once."
    )
    commands: list[str] = Field(default_factory=list, description="What to run for it.")
    preparations: list[Step] = Field(default_factory=list, description="What to know and do before that.")
    verification: list[Step] = Field(default_factory=list, description="How to see that it worked.")


class Unchecked(Model):
    release: str = Field("", description="The release concerned, if there is one.")
    reason: UncheckedReason = Field(description="What could not be looked at.")
    message: str = Field(description="The cause and the remedy.")
    id: str | None = Field(None, description="What to acknowledge, where a person can check it by hand.")


class SecurityFix(Model):
    release: str = Field(description="The first release of the plan that has it.")
    title: str = Field(description="One line, without markup.")
    advisories: list[str] = Field(default_factory=list, description="Its CVE and GHSA ids.")
    url: str = Field("", description="The evidence.")


class SupportState(StrEnum):
    SUPPORTED = "Supported"
    MAINTENANCE = "Maintenance"
    END_OF_LIFE = "EndOfLife"


class Support(Model):
    state: SupportState = Field(description="Maintenance: it gets only critical fixes. EndOfLife: none.")
    message: str = Field(description="The provider's policy, and the oldest series that it supports.")


class Plan(Model):
    installed: str = Field("", description="The version that the plan starts from.")
    target: str = Field("", description="The version that it ends at.")
    next: str | None = Field(None, description="The first hop's version: the one to apply now.")
    verdict: Verdict = Field(
        description="ActionRequired if anything is open, else Unknown if anything is unchecked."
    )
    open: int = Field(0, description="How many findings are open, even where the lists were cut.")
    unchecked: list[Unchecked] = Field(default_factory=list, description="All that could not be looked at.")
    hops: list[Hop] = Field(default_factory=list, description="The versions to apply, in order.")
    security_fixes: list[SecurityFix] = Field(
        default_factory=list, description="The first of the security fixes that the plan brings."
    )
    security_fix_count: int = Field(0, description="How many it brings.")
    support: Support | None = Field(
        None, description="Whether the installed series is still supported, where a preset knows the policy."
    )
    running: InstalledProvider | None = Field(
        None, description="What the installed release needs of Cluster API, for the other feeds' plans."
    )
    warnings: list[str] = Field(
        default_factory=list, description="Hints, such as an acknowledgement that matches nothing."
    )
    omitted: int | None = Field(
        None, description="How many entries were cut for size. `releasefeed plan` shows them all."
    )
