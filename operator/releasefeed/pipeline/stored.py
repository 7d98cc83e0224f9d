"""A plan's inputs from what the operator stored, with the evidence that a feed's status leaves out."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from releasefeed.api.affected import Affected, Stock
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Finding
from releasefeed.api.objects import API_VERSION, FEEDS
from releasefeed.api.plan import Unchecked, UncheckedReason, Verdict
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.cluster.client import Cluster, path_of
from releasefeed.cluster.facts import kubernetes_version
from releasefeed.cluster.feeds import Feed, require_feed
from releasefeed.cluster.lease import why_unattended
from releasefeed.cluster.releases import ReleaseStore
from releasefeed.impact.live import ClusterExaminer
from releasefeed.pipeline.inputs import ClusterView, stored_inputs
from releasefeed.pipeline.live import installed_version, look_at
from releasefeed.pipeline.staleness import failing, stale
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import no_installed_version

_READERS = 4
_FIRST_STATUS_SECONDS = 5
_LONGEST_WAIT_SECONDS = 180


def read_stored(feed: Feed, spec: FeedSpec, start: Version | None) -> PlanInputs:
    status = feed.status
    releases = ReleaseStore(feed).load(status.inventory)
    installed = start or parse_version(status.installed_version or "") or _why_not_installed(status)
    unchecked = list(_staleness(feed, status))
    if not unchecked and len(releases) != status.releases:
        unchecked.append(stale("the feed's releases are being written; try again in a moment"))
    if not unchecked and start is None and isinstance(installed, Version):
        unchecked += _has_moved(feed, spec, installed)
    own_hops = (
        [(version_of(hop.from_), version_of(hop.version)) for hop in status.upgrade.hops]
        if status.upgrade
        else []
    )
    return replace(
        stored_inputs(feed.name, spec, status, releases, installed, unchecked), pending_hops=own_hops
    )


def settled_feeds(cluster: Cluster, namespace: str, progress: Callable[[str], None]) -> list[Feed]:
    """The feeds of a namespace. Those just applied are waited for, while an operator works on them."""
    path = path_of(API_VERSION, FEEDS, namespace)
    return _settled(lambda: [Feed(cluster, each) for each in cluster.items(path)], progress)


def settled_feed(cluster: Cluster, namespace: str, name: str, progress: Callable[[str], None]) -> Feed:
    return _settled(lambda: [require_feed(cluster, namespace, name)], progress)[0]


def _settled(read: Callable[[], list[Feed]], progress: Callable[[str], None]) -> list[Feed]:
    began = time.monotonic()
    while True:
        feeds = read()
        waited = time.monotonic() - began
        busy = [feed for feed in feeds if _is_being_synced(feed, waited)]
        if not busy or waited > _LONGEST_WAIT_SECONDS:
            return feeds
        progress(f"Waiting for the operator to read {', '.join(feed.name for feed in busy)}")
        time.sleep(min(0.1 + waited / 10, 2))


def _is_being_synced(feed: Feed, waited: float) -> bool:
    status = feed.status
    unchecked = status.upgrade.unchecked if status.upgrade else []
    is_comparing = any(each.reason == UncheckedReason.CRDS_PENDING for each in unchecked)
    if feed.is_suspended or (status.observed_generation == feed.generation and not is_comparing):
        return False
    if not status.operator_lease:
        return waited < _FIRST_STATUS_SECONDS
    return why_unattended(feed.cluster, status.operator_lease, feed.uid) is None


def read_all_stored(
    feeds: Sequence[Feed], namespace: str, adjust: Callable[[FeedSpec], FeedSpec]
) -> tuple[list[Feed], list[PlanInputs], list[Unchecked]]:
    """Those of the feeds that plan an upgrade, their inputs, and why any other is left out."""
    specs, invalid = [], []
    for feed in feeds:
        try:
            if (spec := resolve_spec(feed.manifest["spec"])).upgrade:
                specs.append((feed, adjust(spec)))
        except FeedError as error:
            invalid.append(failing(f"{feed.name}: {error}"))
    if not specs:
        cause = (
            invalid[0].message if invalid else "check -n, or run `releasefeed discover | kubectl apply -f -`"
        )
        raise FeedError(
            Reason.NOT_FOUND, f"no ReleaseFeed in namespace {namespace} plans an upgrade; {cause}"
        )
    with ThreadPoolExecutor(_READERS) as readers:
        inputs = list(readers.map(lambda each: read_stored(each[0], each[1], None), specs))
    return [feed for feed, _ in specs], inputs, invalid


def view_of(feeds: Sequence[Feed], inputs: Sequence[PlanInputs]) -> ClusterView:
    """The operator's facts, with Kubernetes and the objects as they are now, by the user's own rights.

    Where those fall short, the objects that the operator found are still named, and nothing is ruled out.
    """
    cluster, namespace, statuses = feeds[0].cluster, feeds[0].namespace, [feed.status for feed in feeds]
    is_trusted = any((each.operator_lease or "").partition("/")[0] == namespace for each in statuses)
    examiner = ClusterExaminer(cluster, namespace, all_namespaces=is_trusted)
    planned = (
        each for status in statuses if status.upgrade for hop in status.upgrade.hops for each in hop.findings
    )
    hit = {each.id: each.affected for each in planned if each.affected and each.affected.count}

    def examine(findings: Sequence[Finding], stock: Stock) -> dict[str, Affected]:
        now = examiner.examine(findings, stock)
        return {key: hit.get(key, each) if each.forbidden else each for key, each in now.items()}

    facts = [each.cluster for each in statuses if each.cluster]
    if len(facts) < len(feeds):
        return ClusterView(look_at(cluster, namespace, inputs, all_namespaces=is_trusted).facts, examine)
    return ClusterView(_fullest(facts), examine).with_facts(kubernetes=kubernetes_version(cluster))


def _fullest(facts: list[ClusterFacts]) -> ClusterFacts:
    """Only a feed with a contract asks what else runs, and each knows how its own provider was installed."""
    installations = {each.component: each for known in facts for each in known.installations}
    fullest = max(facts, key=lambda each: len(each.to_json()))
    return fullest.model_copy(update={"installations": list(installations.values())})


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
    elif problem := why_unattended(feed.cluster, status.operator_lease, feed.uid):
        yield stale(problem)
    elif ready.status != "True":
        yield failing(ready.message)
    elif feed.request not in (None, status.last_handled_request):
        yield stale("the sync that was requested has not ended; try again in a moment")
    elif status.upgrade:
        yield from (each for each in status.upgrade.unchecked if each.reason == UncheckedReason.STALE)
