"""From several feeds' inputs to their joint plan."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from releasefeed.api.order import JointPlan
from releasefeed.api.plan import Unchecked, Verdict
from releasefeed.pipeline.inputs import ClusterView, unattended_hops
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.joint import plan_order
from releasefeed.upgrade.order import find_order

AnyJointPlan = TypeVar("AnyJointPlan", bound=JointPlan)


def plan_together(
    feeds: Sequence[PlanInputs],
    view: ClusterView,
    complete: Callable[[PlanInputs], None],
    *,
    at_once: bool = False,
) -> JointPlan:
    """The order is settled first, since it decides for which hops `complete` must compare manifests."""
    feeds = [view.applied_to(each) for each in feeds]
    order = find_order(feeds)
    feeds = [order.applied_to(each) for each in feeds]
    for feed in filter(unattended_hops, feeds):
        complete(feed)
    return plan_order(feeds, order, at_once=at_once)


def with_more_unchecked(plan: AnyJointPlan, unchecked: Sequence[Unchecked]) -> AnyJointPlan:
    verdict = Verdict.worst([plan.verdict, *(Verdict.UNKNOWN for _ in unchecked)])
    return plan.model_copy(update={"verdict": verdict, "unchecked": [*unchecked, *plan.unchecked]})
