"""How a sync's outcome reads in a feed's status. Conditions are as kstatus expects them."""

from releasefeed.api import times
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.plan import Plan, Unchecked, UncheckedReason, Verdict
from releasefeed.api.status import Condition, ConditionType, FeedStatus, Truth
from releasefeed.api.text import counted, printable, shorten
from releasefeed.pipeline.staleness import stale
from releasefeed.upgrade.planner import with_unchecked
from releasefeed.upgrade.summary import summarise

_Stated = dict[ConditionType, tuple[Truth, str, str]]
_CLEARANCE: dict[Verdict, Truth] = {Verdict.ACTION_REQUIRED: "False", Verdict.UNKNOWN: "Unknown"}


def withhold_verdict(status: FeedStatus, cause: Unchecked) -> None:
    """Keeps the last plan in sight when there is no new one, but never as a pass."""
    plan = status.upgrade or Plan(verdict=Verdict.UNKNOWN)
    replaced = (UncheckedReason.FEED_FAILING, UncheckedReason.STALE)
    plan.unchecked = [each for each in plan.unchecked if each.reason not in replaced]
    status.upgrade = with_unchecked(plan, [cause])


def are_about(status: FeedStatus, generation: int) -> bool:
    return all(condition.observed_generation == generation for condition in status.conditions)


def mark_progressing(status: FeedStatus, generation: int, now: float) -> None:
    message = "reading the source for a new spec"
    if status.upgrade:
        withhold_verdict(status, stale("the spec has changed, and the operator is still reading its source"))
    stated: _Stated = {
        ConditionType.RECONCILING: ("True", "Progressing", message),
        ConditionType.READY: ("Unknown", "Progressing", message),
    }
    _set_conditions(status, generation, stated, now)


def mark_unattended(status: FeedStatus, generation: int, reason: str, message: str, now: float) -> None:
    """For a feed that is suspended, or has left this operator's selector. `Ready` stays as it was."""
    if status.upgrade:
        withhold_verdict(status, stale(message))
    ready = status.condition(ConditionType.READY)
    ended = ready is not None and ready.status != "Unknown"
    status.observed_generation = generation
    kept = (ready.status, ready.reason, ready.message) if ready and ended else None
    _set_conditions(status, generation, {ConditionType.READY: kept or ("Unknown", reason, message)}, now)


def mark_synced(status: FeedStatus, generation: int, error: FeedError | None, now: float) -> None:
    status.observed_generation = generation
    stated: _Stated = {}
    if error is None:
        stated[ConditionType.READY] = "True", "Synced", _describe(status)
    else:
        if error.reason == Reason.INVALID_SPEC:
            stated[ConditionType.STALLED] = "True", error.reason, _message(error)
        else:
            stated[ConditionType.RECONCILING] = "True", "ProgressingWithRetry", _message(error)
        stated[ConditionType.READY] = "False", error.reason, _message(error)
    _set_conditions(status, generation, stated, now)


def _describe(status: FeedStatus) -> str:
    message = f"{counted(status.releases or 0, 'release')}, latest {status.latest_version}"
    if status.skipped:
        message += f"; skipped {counted(status.skipped, 'tag')}"
    if status.other_prefixes:
        message += f", some with another tagPrefix: {', '.join(map(repr, status.other_prefixes))}"
    return "; ".join([message, *(status.left_out or [])[:1]])


def _message(error: FeedError | str) -> str:
    return shorten(printable(str(error)), 1000)


def _set_conditions(status: FeedStatus, generation: int, stated: _Stated, now: float) -> None:
    if plan := status.upgrade:
        message = "; ".join([summarise(plan), *plan.warnings[:3]])
        stated[ConditionType.UPGRADE_CLEAR] = _CLEARANCE.get(plan.verdict, "True"), plan.verdict, message
    conditions = []
    for kind, (truth, reason, message) in stated.items():
        before = status.condition(kind)
        since = before.last_transition_time if before and before.status == truth else times.timestamp(now)
        conditions.append(
            Condition(
                type=kind,
                status=truth,
                reason=reason,
                message=message,
                observed_generation=generation,
                last_transition_time=since,
            )
        )
    status.conditions = conditions
