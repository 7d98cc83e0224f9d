"""Prometheus metrics. A feed's series go when the feed does, and a standby replica has none."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.plan import SupportState, Verdict
from releasefeed.api.status import ConditionType, FeedStatus
from releasefeed.cluster.feeds import Feed

_FEED_LABELS = ["feed_namespace", "feed"]
_LAST_SUCCESS = "last_success_timestamp_seconds"
_FEED_GAUGES = {
    "ready": "1 if the feed's last sync succeeded.",
    "suspended": "1 if the feed is suspended.",
    "interval_seconds": "How often the feed is synced.",
    _LAST_SUCCESS: "When the feed last synced.",
    "open_findings": "The open findings of the feed's plan.",
    "releases_behind": "The stored stable releases above the installed one.",
    "security_fixes": "The security fixes that the feed's plan brings.",
    "unsupported": "1 if the installed series gets no more fixes. Absent where the policy is not known.",
}
_MOST_HOSTS = 50


@dataclass
class _FeedSeries:
    gauges: dict[str, float | None]
    verdict: Verdict | None


class Metrics(Collector):
    def __init__(self, is_leader: Callable[[], bool], quotas: Callable[[], Mapping[str, int]]) -> None:
        self._is_leader, self._quotas = is_leader, quotas
        self._feeds: dict[tuple[str, str], _FeedSeries] = {}
        self._last_success: dict[tuple[str, str], float] = {}
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._syncs = Counter("releasefeed_syncs", "Syncs.", ["result"], registry=self.registry)
        self._failures = Counter(
            "releasefeed_sync_failures", "Failed syncs.", ["reason"], registry=self.registry
        )
        self._duration = Histogram(
            "releasefeed_sync_duration_seconds",
            "How long a sync took.",
            buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300),
            registry=self.registry,
        )
        # From zero, so that rate() sees the first one.
        for result in ("success", "failure"):
            self._syncs.labels(result)
        for reason in Reason:
            self._failures.labels(reason)
        self.registry.register(self)

    def count_sync(self, key: tuple[str, str], seconds: float, error: FeedError | None, now: float) -> None:
        self._duration.observe(seconds)
        self._syncs.labels("failure" if error else "success").inc()
        if error:
            self._failures.labels(error.reason).inc()
        else:
            self._last_success[key] = now

    def show(self, feed: Feed, status: FeedStatus, interval: float | None) -> None:
        plan, key = status.upgrade, (feed.namespace, feed.name)
        ready = status.condition(ConditionType.READY)
        gauges = {
            "ready": ready is not None and ready.status == "True",
            "suspended": feed.is_suspended,
            "interval_seconds": interval,
            _LAST_SUCCESS: self._last_success.get(key),
            "open_findings": plan.open if plan else None,
            "releases_behind": status.releases_behind,
            "security_fixes": plan.security_fix_count if plan else None,
            "unsupported": plan.support.state == SupportState.END_OF_LIFE if plan and plan.support else None,
        }
        self._feeds[key] = _FeedSeries(gauges, plan.verdict if plan else None)

    def forget(self, key: tuple[str, str]) -> None:
        self._feeds.pop(key, None)
        self._last_success.pop(key, None)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        is_leader = self._is_leader()
        yield GaugeMetricFamily("releasefeed_leader", "1 if this replica may write.", is_leader)
        quota = GaugeMetricFamily("releasefeed_forge_quota_remaining", "Requests left.", labels=["host"])
        for host, left in sorted(self._quotas().items())[:_MOST_HOSTS]:
            quota.add_metric([host], left)
        yield quota
        feeds = dict(self._feeds) if is_leader else {}
        for name, description in _FEED_GAUGES.items():
            family = GaugeMetricFamily(f"releasefeed_feed_{name}", description, labels=_FEED_LABELS)
            for key, series in feeds.items():
                if (value := series.gauges[name]) is not None:
                    family.add_metric(key, value)
            yield family
        family = GaugeMetricFamily(
            "releasefeed_feed_verdict",
            "1 for the verdict of the feed's plan.",
            labels=[*_FEED_LABELS, "verdict"],
        )
        for key, series in feeds.items():
            for verdict in Verdict if series.verdict else ():
                family.add_metric([*key, verdict], verdict == series.verdict)
        yield family
