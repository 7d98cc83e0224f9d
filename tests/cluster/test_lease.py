"""The Lease on a real API server, by a clock that the test moves."""

import time

from releasefeed.api.times import timestamp
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.lease import DURATION_SECONDS, Lease, Progress, why_unattended


def test_the_leader_stops_before_the_other_starts(control_plane, namespace):
    cluster, now = Cluster(str(control_plane.kubeconfig)), 0
    first, second = (Lease(cluster, namespace, "lease", name, lambda: now) for name in ("first", "second"))
    first.acquire_or_renew()
    assert why_unattended(cluster, str(first), "uid") is None
    leaders = []
    for now in range(20):  # noqa: B007 - the clock reads it
        second.acquire_or_renew()
        leaders.append((first.is_held, second.is_held))
    assert leaders == [(True, False)] * 8 + [(False, False)] * 4 + [(False, True)] * (20 - DURATION_SECONDS)

    second.release()
    assert "no operator is running" in why_unattended(cluster, str(first), "uid")
    first.acquire_or_renew()
    assert (first.is_held, first.term, second.is_held) == (True, 2, False)


def test_a_running_operator_does_not_vouch_for_a_feed_that_it_is_behind_on(control_plane, namespace):
    cluster = Cluster(str(control_plane.kubeconfig))
    lease = Lease(cluster, namespace, "lease", "first")

    def overdue(progress):
        lease.acquire_or_renew(progress)
        return [uid for uid in "ab" if "overdue" in (why_unattended(cluster, str(lease), uid) or "")]

    assert overdue(None) == []
    assert overdue(Progress(checked_at=timestamp(time.time()), overdue=["b"])) == ["b"]
    assert overdue(Progress(checked_at=timestamp(time.time() - 600), overdue=[])) == ["a", "b"]
    assert overdue(None) == ["a", "b"]
