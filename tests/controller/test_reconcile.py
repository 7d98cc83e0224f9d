"""Reconciles against a real API server, at times that the test chooses."""

import json
import secrets
import threading
from dataclasses import replace
from ipaddress import ip_network

import pytest

from hack.testbed.feeds import Feed
from hack.testbed.forges import faults
from hack.testbed.operator import NAMESPACE, install
from hack.testbed.widget import FIX, breaking, crd_with_roles, install_crds, instance
from releasefeed.cluster.client import Cluster
from releasefeed.cluster.feeds import require_feed
from releasefeed.controller import fetch
from releasefeed.controller.memory import FeedMemory
from releasefeed.controller.reconcile import Reconciler
from releasefeed.controller.workers import Workers
from releasefeed.net.network import Network

HOUR = 3600
OLD, NEW = crd_with_roles("Widget", "node", "all"), crd_with_roles("Widget", "node")


class Driver:
    """Does for one feed what the controller does."""

    def __init__(self, reconciler, name):
        self._woken, self._name = threading.Semaphore(0), name
        self._reconciler = replace(reconciler, workers=Workers(wake=self._woken.release))
        self._memory = FeedMemory.blank(self._reconciler.workers)

    def once(self, now):
        feed = require_feed(self._reconciler.cluster, NAMESPACE, self._name)
        result = self._reconciler.reconcile(feed, self._memory, now)
        feed.write_status(result.status)
        return result

    def settled(self, now):
        result = self.once(now)
        while self._memory.has_work_under_way:
            assert self._woken.acquire(timeout=60)
            result = self.once(now)
        return result


@pytest.fixture(scope="module")
def cluster(plane):
    kubeconfig = install(plane)
    install_crds(plane, OLD)
    return Cluster(str(kubeconfig))


@pytest.fixture
def widget(github):
    repository = github.repository("acme/widget")
    for version in ("v1.0.0", "v1.1.0"):
        repository.release(version, FIX)
        github.downloads.pages[f"/{version}.yaml"] = json.dumps(OLD)
    return repository


@pytest.fixture
def driver(plane, cluster, github, widget, tmp_path):
    """Of a feed that is Clear, and was synced at time 0."""
    spec = {
        "source": github.source(widget.name),
        "crds": [{"url": f"{github.downloads.url}/{{version}}.yaml"}],
        "upgrade": {"installed": {"version": "v1.0.0"}},
    }
    feed = Feed(plane, NAMESPACE, f"widget-{secrets.token_hex(4)}").apply(spec)
    network = Network([ip_network("127.0.0.1/32")], cache_dir=tmp_path)
    driver = Driver(Reconciler(cluster, network, Workers(), NAMESPACE), feed.name)
    first = driver.settled(0)
    assert (first.status.upgrade.verdict, 0.95 * HOUR <= first.delay <= HOUR) == ("Clear", True)
    yield driver
    network.close()
    plane.kubectl("delete", "widgets", "--all", "-A")


def causes(result):
    return [each.reason for each in result.status.upgrade.unchecked]


def test_the_source_is_asked_only_when_that_is_due(driver, github, widget):
    widget.release("v1.1.0", breaking("TLS is required."))
    github.requests.clear()
    early = driver.settled(HOUR / 2)
    assert (early.status.upgrade.verdict, github.requests, early.delay <= HOUR / 2) == ("Clear", [], True)
    assert driver.settled(HOUR).status.upgrade.verdict == "ActionRequired"


def test_crds_that_were_replaced_show_at_the_next_sync(plane, driver, github):
    plane.apply(instance(OLD, "default", "west", spec={"role": "all"}))
    github.downloads.pages["/v1.1.0.yaml"] = json.dumps(NEW)
    assert driver.settled(HOUR).status.upgrade.verdict == "ActionRequired"


def test_failures_back_off_and_success_ends_that(driver, github):
    github.inject(faults.status(404))
    now, delays = HOUR, []
    for _ in range(3):
        failed = driver.settled(now)
        assert causes(driver.once(now + 1)) == causes(failed) == ["FeedFailing"]
        now += failed.delay + 0.001
        delays.append(failed.delay)
    assert 4 <= delays[0] <= 8 <= delays[1] <= 16 <= delays[2] <= 32
    github.heal()
    recovered = driver.settled(now)
    assert (recovered.status.upgrade.verdict, recovered.delay > HOUR / 2) == ("Clear", True)


def test_a_fault_of_our_own_keeps_the_verdict_from_passing_until_a_sync_succeeds(driver, widget, monkeypatch):
    widget.release("v1.1.0", FIX * 2)
    with monkeypatch.context() as patch:
        patch.setattr(fetch, "fetch_releases", lambda *_, **__: 1 / 0)
        assert driver.settled(HOUR).status.conditions[0].message.startswith("ZeroDivisionError")
    assert causes(driver.once(HOUR + 1)) == ["FeedFailing"]
    assert driver.settled(HOUR + 10).status.upgrade.verdict == "Clear"


def test_a_slow_source_holds_up_no_verdict_and_in_the_end_withdraws_it(plane, driver, github):
    github.downloads.pages["/v1.1.0.yaml"] = json.dumps(NEW)
    assert driver.settled(HOUR).status.upgrade.verdict == "Clear"
    answer = threading.Event()
    github.inject(lambda _, response: answer.wait(25) and response)
    waiting = driver.once(2 * HOUR)
    assert (waiting.status.upgrade.verdict, waiting.sync, waiting.delay) == ("Clear", None, 600)
    overdue = driver.once(2 * HOUR + 600)
    assert (overdue.status.upgrade.verdict, causes(overdue)) == ("Unknown", ["Stale"])
    plane.apply(instance(OLD, "default", "west", spec={"role": "all"}))
    assert driver.once(2 * HOUR + 601).status.upgrade.verdict == "ActionRequired"
    answer.set()
    assert causes(driver.settled(2 * HOUR + 602)) == []
