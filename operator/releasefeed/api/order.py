"""The joint plan: one order of upgrades for all the providers of a management cluster."""

from enum import StrEnum

from pydantic import Field, SerializeAsAny

from releasefeed.api.affected import AffectedObject
from releasefeed.api.finding import Step
from releasefeed.api.model import Model
from releasefeed.api.plan import BundledProvider, SecurityFix, Support, Unchecked, Verdict
from releasefeed.api.planned import PlannedFinding


class StepAction(StrEnum):
    PROVIDER = "Provider"
    MANAGEMENT_KUBERNETES = "ManagementKubernetes"
    WORKLOAD_KUBERNETES = "WorkloadKubernetes"


class OrderStep(Model):
    action: StepAction = Field(description="What is upgraded.")
    feed: str | None = Field(None, description="Provider only: the feed whose hop this is.")
    from_: str = Field(alias="from", description="The version before it; for workload clusters, the lowest.")
    to: str = Field(description="The version after it.")
    verdict: Verdict = Field(description="Its hop's. A Kubernetes step is ActionRequired until acknowledged.")
    why: str | None = Field(None, description="What it is needed for, or what it puts right.")
    objects: list[AffectedObject] | None = Field(None, description="The workload clusters to upgrade.")
    count: int | None = Field(None, description="How many they are, even where the list was cut.")
    open: int = Field(0, description="How many of its findings are open.")
    findings: list[SerializeAsAny[PlannedFinding]] = Field(
        default_factory=list, description="What it brings, each change once."
    )
    unchecked: list[Unchecked] = Field(default_factory=list, description="What could not be looked at.")
    bundled: list[BundledProvider] = Field(default_factory=list, description="Other providers that it moves.")
    commands: list[str] = Field(default_factory=list, description="What to run for it.")
    preparations: list[Step] = Field(default_factory=list, description="What to know and do before that.")
    verification: list[Step] = Field(default_factory=list, description="How to see that it worked.")


class FeedSummary(Model):
    name: str = Field(description="The feed's name.")
    installed: str = Field("", description="The version that it starts from.")
    target: str = Field("", description="The version that it ends at.")
    verdict: Verdict = Field(description="The worst of its steps, and of what is unchecked beside them.")
    security_fixes: list[SecurityFix] = Field(default_factory=list, description="What its steps fix.")
    security_fix_count: int = Field(0, description="How many fixes that is, even where the list was cut.")
    support: Support | None = Field(None, description="Whether the installed series is still supported.")


class Conflict(Model):
    message: str = Field(description="Why no order exists, in one sentence.")
    demands: list[str] = Field(description="The two demands that cannot both be met.")
    feeds: list[str] = Field(default_factory=list, description="The feeds or providers that make them.")


class JointPlan(Model):
    verdict: Verdict = Field(description="The worst of its steps, and of all else that is listed here.")
    open: int = Field(0, description="How many findings are open.")
    feeds: list[FeedSummary] = Field(default_factory=list, description="Every feed, moved or not.")
    broken: list[str] = Field(default_factory=list, description="The rules that the cluster breaks now.")
    steps: list[OrderStep] = Field(default_factory=list, description="What to do, in order.")
    conflict: Conflict | None = Field(None, description="Set if no order exists. Then there are no steps.")
    unordered: list[OrderStep] = Field(
        default_factory=list, description="With a conflict: each feed's hops, as if it were upgraded alone."
    )
    unchecked: list[Unchecked] = Field(
        default_factory=list, description="What could not be looked at, and belongs to no step."
    )
    warnings: list[str] = Field(default_factory=list, description="Hints, each after its feed's name.")
