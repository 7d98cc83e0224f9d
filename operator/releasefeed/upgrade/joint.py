"""The joint plan: an order's steps, each with its hop's findings as the cluster will be by then."""

from collections.abc import Iterator, Mapping, Sequence

from releasefeed.api.finding import Finding, Step
from releasefeed.api.ids import finding_id
from releasefeed.api.order import Conflict, FeedSummary, JointPlan, OrderStep, StepAction
from releasefeed.api.plan import Plan, Unchecked, Verdict
from releasefeed.api.planned import FindingType, FullFinding, Ground, State
from releasefeed.api.text import counted
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.order import Order, PlannedStep
from releasefeed.upgrade.ordering.simulation import workloads_below
from releasefeed.upgrade.planner import hop_of, make_plan
from releasefeed.upgrade.requirements import minor_of


def plan_order(feeds: Sequence[PlanInputs], order: Order, *, at_once: bool = False) -> JointPlan:
    """`at_once` is for a pull request, whose bumps are applied as they are: several hops must not pass."""
    hops_at_once = at_once or order.conflict is not None
    feeds = [each for each in feeds if each.name not in order.bundled]
    plans = {each.name: make_plan(order.applied_to(each), at_once=hops_at_once) for each in feeds}
    hops = {name: _steps_of(name, plan) for name, plan in plans.items()}
    joint = JointPlan(
        verdict=Verdict.UNKNOWN,
        feeds=[_summary(name, plan) for name, plan in plans.items()],
        broken=order.broken,
        conflict=order.conflict,
        unchecked=[
            _of_feed(name, each) for name, plan in plans.items() if not hops[name] for each in plan.unchecked
        ],
        warnings=[f"{name}: {each}" for name, plan in plans.items() for each in plan.warnings],
    )
    joint.warnings += [each for name in plans if not hops[name] for each in _left_to_do(name, plans[name])]
    joint.warnings += [
        f"{name}: it comes with {host}, whose steps move it" for name, host in order.bundled.items()
    ]
    if not at_once:  # A pull request leaves most providers alone, on purpose.
        joint.warnings += [
            f"{each}: it has no feed, so the order leaves it as it is" for each in order.without_feed
        ]
    if order.conflict:
        _show_conflict(order.conflict, hops)
        joint.unordered = [step for steps in hops.values() for step in steps]
    else:
        joint.steps = _in_order(order, hops)
    steps = [*joint.steps, *joint.unordered]
    joint.open = sum(step.open for step in steps)
    verdicts = [each.verdict for each in steps] + [each.verdict for each in joint.feeds]
    joint.verdict = Verdict.ACTION_REQUIRED if order.conflict else Verdict.worst(verdicts)
    return joint


def _steps_of(name: str, plan: Plan) -> list[OrderStep]:
    """A hop that goes nowhere is a step only if something in it is open."""
    steps = [
        OrderStep(
            action=StepAction.PROVIDER,
            feed=name,
            to=hop.version,
            **{field: value for field, value in hop if field in OrderStep.model_fields},
        )
        for hop in plan.hops
        if hop.from_ != hop.version or hop.open
    ]
    for each in plan.unchecked if steps else []:
        steps[hop_of(plan, each) or 0].unchecked.append(each)
    return steps


def _left_to_do(name: str, plan: Plan) -> Iterator[str]:
    """A feed at its target has no step that could show them."""
    if count := sum(each.reason == Ground.FOLLOW_UP for hop in plan.hops for each in hop.findings):
        yield f"{name}: the last upgrade left {counted(count, 'task')}; see `releasefeed plan {name}`"


def _in_order(order: Order, hops: Mapping[str, list[OrderStep]]) -> list[OrderStep]:
    waiting: dict[str, Iterator[OrderStep]] = {name: iter(steps) for name, steps in hops.items()}
    steps = [step for own in hops.values() for step in own if step.from_ == step.to]
    for planned in order.steps:
        if planned.action == StepAction.PROVIDER:
            steps.append(_together([next(waiting[name]) for name in planned.feeds]))
        else:
            steps.append(_kubernetes_step(planned))
    return steps


def _together(steps: list[OrderStep]) -> OrderStep:
    """One command moves those that are released together, and their notes are the same."""
    step, *others = steps
    for other in others:
        told = {each.id: each for each in step.findings}
        for finding in other.findings:
            if finding.id not in told or (
                finding.state == State.OPEN and told[finding.id].state != State.OPEN
            ):
                told[finding.id] = finding
        step.findings = [*told.values()]
        step.unchecked += [each for each in other.unchecked if each not in step.unchecked]
        step.open = sum(each.state == State.OPEN for each in step.findings)
        step.verdict = Verdict.worst([step.verdict, other.verdict])
        step.why = f"it moves {' and '.join(each.feed or '' for each in others)} too"
    return step


def _kubernetes_step(planned: PlannedStep) -> OrderStep:
    step = OrderStep(
        action=planned.action,
        from_=minor_of(planned.start),
        to=planned.end.text,
        verdict=Verdict.CLEAR if planned.is_acknowledged else Verdict.ACTION_REQUIRED,
        why=planned.why,
    )
    if planned.action == StepAction.WORKLOAD_KUBERNETES:
        older = workloads_below(planned.cluster, planned.end)
        step.objects, step.count = older.objects, older.count
        step.preparations = [Step(text="Upgrade each cluster's control plane first, and then its machines.")]
        command = "kubectl get clusters.cluster.x-k8s.io,machines.cluster.x-k8s.io -A"
        step.verification = [Step(text=f"See that nothing shows a version below {step.to}:", command=command)]
    else:
        step.verification = [
            Step(text=f"See that the server's version is {step.to}:", command="kubectl version")
        ]
    return step


def _show_conflict(conflict: Conflict, hops: Mapping[str, list[OrderStep]]) -> None:
    """As a finding, unless a feed's own plan already has it as one."""
    concerned = [step for name in conflict.feeds for step in hops.get(name, [])]
    found = (each for step in concerned for each in step.findings)
    if concerned and not any(
        each.type == FindingType.REQUIREMENT and each.state == State.OPEN for each in found
    ):
        step, title = concerned[-1], conflict.message[0].upper() + conflict.message[1:]
        finding = Finding(id=finding_id(conflict.message), title=title)
        step.findings.insert(
            0, FullFinding(**vars(finding), release=step.to, type=FindingType.REQUIREMENT, state=State.OPEN)
        )
        step.open, step.verdict = step.open + 1, Verdict.ACTION_REQUIRED


def _summary(name: str, plan: Plan) -> FeedSummary:
    return FeedSummary(
        name=name, **{field: value for field, value in plan if field in FeedSummary.model_fields}
    )


def _of_feed(name: str, entry: Unchecked) -> Unchecked:
    return entry.model_copy(update={"message": f"{name}: {entry.message}"})
