"""A plan in one line."""

from releasefeed.api.plan import Plan, Verdict
from releasefeed.api.planned import PlannedFinding, State
from releasefeed.api.text import counted, shorten


def open_findings(plan: Plan) -> list[PlannedFinding]:
    return [finding for hop in plan.hops for finding in hop.findings if finding.state == State.OPEN]


def summarise(plan: Plan) -> str:
    span = f"{plan.installed} to {plan.target}"
    if plan.verdict == Verdict.UP_TO_DATE:
        return f"{plan.installed} is the target"
    if plan.verdict == Verdict.CLEAR:
        return f"{span} has nothing open and nothing unchecked"
    if plan.verdict == Verdict.UNKNOWN:
        others = len(plan.unchecked) - 1
        return plan.unchecked[0].message + (f" (and {others} more unchecked)" if others else "")
    first = "; ".join(f"{each.id} {shorten(each.title, 80)}" for each in open_findings(plan)[:3])
    return f"{span} has {counted(plan.open, 'open finding')}: {first}"
