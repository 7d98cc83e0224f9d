"""A plan from what the operator stored, with the evidence that a feed's status leaves out."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from releasefeed.api.affected import Affected
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Finding
from releasefeed.api.plan import Plan, Unchecked, UncheckedReason, Verdict
from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.api.versions import Version, parse_version
from releasefeed.cluster.client import ClusterError
from releasefeed.cluster.feeds import Feed
from releasefeed.cluster.lease import is_being_renewed
from releasefeed.cluster.releases import ReleaseStore
from releasefeed.impact import examine_cluster
from releasefeed.pipeline.live import ClusterView, installed_version
from releasefeed.pipeline.staleness import failing, stale
from releasefeed.upgrade.coverage import unstored
from releasefeed.upgrade.inputs import Examine, PlanInputs
from releasefeed.upgrade.planner import make_plan, no_installed_version


def stored_plan(feed: Feed, spec: FeedSpec, start: Version | None, examine: Examine | None) -> Plan:
    status, store = feed.status, ReleaseStore(feed)
    releases = store.load(status.inventory)
    installed = start or parse_version(status.installed_version or "") or _why_not_installed(status)
    doubts = list(_staleness(feed, status))
    if not doubts and len(releases) != status.releases:
        doubts.append(stale("the feed's releases are being written; try again in a moment"))
    if not doubts and start is None and isinstance(installed, Version):
        doubts += _has_moved(feed, spec, installed)
    if isinstance(installed, Version):
        doubts += unstored(spec, installed, status, releases)
    facts = status.cluster or ClusterView(feed.cluster, feed.namespace, all_namespaces=True).facts(releases)
    examine = examine or partial(_examine_again, feed)
    plan = make_plan(PlanInputs(spec, releases, installed, cluster=facts, examine=examine, unchecked=doubts))
    is_own = status.upgrade is not None and _hop_ends(plan) == _hop_ends(status.upgrade)
    if not is_own and any(each.reason == UncheckedReason.CRDS_PENDING for each in plan.unchecked):
        plan.warnings.append(
            "the operator compares only its own plan's hops; for these, use -f or --provider"
        )
    return plan


def _examine_again(
    feed: Feed, findings: Sequence[Finding], groups: Collection[str]
) -> Mapping[str, Affected]:
    """As the operator found them, unless the user can see an object that has come to be hit since."""
    plan = feed.status.upgrade
    found = {
        each.id: each.affected
        for hop in (plan.hops if plan else [])
        for each in hop.findings
        if each.affected
    }
    if cleared := [each for each in findings if each.id in found and found[each.id].proved_none]:
        now = examine_cluster(feed.cluster, cleared, groups, None)
        found |= {finding_id: affected for finding_id, affected in now.items() if affected.count}
    return found


def _hop_ends(plan: Plan) -> list[tuple[str, str]]:
    return [(hop.from_, hop.version) for hop in plan.hops]


def _why_not_installed(status: FeedStatus) -> Unchecked:
    template = no_installed_version(
        "the feed has no installed version; set spec.upgrade.installed, or pass --from"
    )
    unchecked = (
        status.upgrade.unchecked if status.upgrade and status.upgrade.verdict == Verdict.UNKNOWN else []
    )
    return next((each for each in unchecked if each.reason == template.reason), template)


def _has_moved(feed: Feed, spec: FeedSpec, planned_from: Version) -> Iterator[Unchecked]:
    """The operator notices an upgrade only at its next look."""
    running = installed_version(feed.cluster, spec, feed.namespace)
    if isinstance(running, Version) and running != planned_from:
        yield stale(
            f"{running} now runs, and the operator has not planned from it yet; try again in a moment"
        )


def _staleness(feed: Feed, status: FeedStatus) -> Iterator[Unchecked]:
    ready = status.condition(ConditionType.READY)
    if feed.is_suspended:
        yield stale("the feed is suspended; set spec.suspend to false")
    elif status.observed_generation != feed.generation or ready is None:
        yield stale("the feed's status is behind its spec; wait for the operator, or see that one runs")
    elif problem := _operator_problem(feed, status):
        yield stale(problem)
    elif ready.status != "True":
        yield failing(ready.message)
    elif feed.request not in (None, status.last_handled_request):
        yield stale("the sync that was requested has not ended; try again in a moment")


def _operator_problem(feed: Feed, status: FeedStatus) -> str | None:
    if not status.operator_lease:
        return "no operator syncs this feed"
    try:
        if is_being_renewed(feed.cluster, *status.operator_lease.split("/")):
            return None
    except ClusterError as error:
        return f"cannot tell that an operator is running, from Lease {status.operator_lease}: {error}"
    return f"no operator is running: Lease {status.operator_lease} is not being renewed"
