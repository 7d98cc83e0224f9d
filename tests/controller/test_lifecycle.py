"""Starting, stopping, restarting and sharing the work among operators."""

import json
import os
import secrets
import signal
import sys
from pathlib import Path

import pytest
import requests

from hack.testbed import REPOSITORY
from hack.testbed.apiproxy import ApiProxy
from hack.testbed.controlplane import ControlPlane, wait_until
from hack.testbed.feeds import Feed, condition, config_map, releasefeed
from hack.testbed.forges import faults
from hack.testbed.forges.github import GitHubServer
from hack.testbed.forges.proxy import Proxy
from hack.testbed.operator import NAMESPACE, Operator, install, wait_for_crds
from hack.testbed.processes import free_port
from hack.testbed.widget import FIX, as_asset, crd_with_roles

LOOPBACK = "--allow-network=127.0.0.1/32"
PLANNED = {"upgrade": {"installed": {"version": "v1.0.0"}, "notesOnly": True}}


@pytest.fixture(scope="module")
def kubeconfig(plane):
    return install(plane)


@pytest.fixture
def feed(plane, kubeconfig):
    namespace = f"team-{secrets.token_hex(4)}"
    plane.kubectl("create", "namespace", namespace)
    yield Feed(plane, namespace, "widget")
    plane.kubectl("delete", "feeds", "--all", "-A")


@pytest.fixture
def spec(github):
    for patch in range(3):
        github.repository("acme/widget").release(
            f"v1.0.{patch}", FIX, assets=as_asset(crd_with_roles("Widget", "a"))
        )
    return {"source": github.source("acme/widget")} | PLANNED


def leads(operator):
    return '"leading' in operator.log


def probe(port, path):
    try:
        return requests.get(f"http://127.0.0.1:{port}{path}", timeout=5)
    except requests.ConnectionError:
        return None


def test_a_restart_writes_nothing_and_asks_only_whether_anything_changed(kubeconfig, feed, github, spec):
    with Operator(kubeconfig, LOOPBACK):
        feed.apply(spec | {"crds": [{"asset": "crds.yaml"}]}).verdict("Clear")
        feed.compared()
        feed.sync()
    before = feed.get(), feed.resource_versions()
    github.requests.clear(), github.downloads.requests.clear()
    with Operator(kubeconfig, LOOPBACK) as operator:
        wait_until(lambda: "Synced" in operator.log)
    assert (feed.get(), feed.resource_versions()) == before
    assert ([each.status for each in github.requests], github.downloads.requests) == ([304], [])


def test_check_refuses_an_answer_that_no_operator_stands_behind(kubeconfig, feed, spec):
    with Operator(kubeconfig, LOOPBACK) as operator:
        feed.apply(spec).verdict("Clear")
        assert feed.command("check").returncode == 0
        operator.kill()
    refusal = wait_until(lambda: (result := feed.command("check")).returncode == 2 and result)
    assert "no operator is running" in refusal.stdout
    assert "behind its spec" in feed.patch({"interval": "2h"}).command("check").stdout
    feed.plane.kubectl(
        "-n",
        NAMESPACE,
        "patch",
        "lease",
        "releasefeed",
        "--type=merge",
        "-p",
        '{"spec": {"holderIdentity": ""}}',
    )


def test_sigterm_ends_it_in_the_middle_of_a_slow_fetch(kubeconfig, feed, github, spec):
    github.inject(faults.slow_body)
    with Operator(kubeconfig, LOOPBACK) as operator:
        feed.apply(spec)
        wait_until(lambda: github.requests)
        assert operator.stop(timeout=15) == 0
    assert feed.plane.get("lease", "releasefeed", "-n", NAMESPACE)["spec"]["holderIdentity"] == ""


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="reads Linux's socket table")
def test_outside_a_pod_it_listens_on_no_port(kubeconfig):
    with Operator(kubeconfig) as operator:
        wait_until(lambda: leads(operator))
        rows = [
            line.split()
            for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()
        ]
        listening = {f"socket:[{row[9]}]" for row in rows if row[3] == "0A"}
        assert not listening & {
            str(each.readlink()) for each in Path(f"/proc/{operator.pid}/fd").iterdir() if each.exists()
        }


def test_a_leader_that_cannot_renew_stops_writing_and_the_other_takes_over(
    plane, kubeconfig, feed, spec, tmp_path
):
    with ApiProxy(plane) as proxy, Operator(proxy.route(kubeconfig, tmp_path / "first"), LOOPBACK) as first:
        feed.apply(spec).ready()
        with Operator(kubeconfig, LOOPBACK) as second:
            feed.sync()
            proxy.is_cut = True
            wait_until(lambda: leads(second), 60)
            assert ("no longer leading" in first.log, "Synced" in first.log) == (True, True)
            proxy.requests.clear()
            proxy.is_cut = False
            wait_until(lambda: sum("leases" in path for _, path in proxy.requests) > 2)
            feed.kubectl("delete", "prel", "widget-v1.0.1")
            assert feed.sync()["releases"] == 3
            assert {method for method, _ in proxy.requests} == {"GET"}
        assert condition(feed.sync())["status"] == "True"


def test_namespaces_and_selectors_split_the_feeds(plane, feed, spec):
    other = Feed(plane, "default", "widget").apply(spec, labels={"shard": "a"})
    unlabelled = Feed(plane, feed.namespace, "unlabelled").apply(spec)
    with Operator(plane.kubeconfig, LOOPBACK, "--namespace", feed.namespace, "--selector", "shard in (a, b)"):
        feed.apply(spec, labels={"shard": "a"}).verdict("Clear")
        assert other.get()["status"] == unlabelled.get()["status"] == {"observedGeneration": -1}
        feed.kubectl("label", "feed", feed.name, "--overwrite", "shard=c")
        assert "--selector" in feed.verdict("Unknown")["unchecked"][0]["message"]


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--selector=a b c", "not a label selector"),
        ("--allow-network=lan", "lan"),
        ("--context=none", "kubeconfig"),
    ],
)
def test_a_wrong_flag_ends_it_with_a_message(plane, kubeconfig, flag, words):
    result = releasefeed("run", "--kubeconfig", plane.kubeconfig, flag)
    assert (result.returncode, words in result.stderr.splitlines()[-1]) == (2, True)


def test_it_waits_for_its_crds_and_survives_their_return():
    port = free_port()
    with ControlPlane() as plane, Operator(plane.kubeconfig, f"--health-address=127.0.0.1:{port}"):
        wait_until(
            lambda: (answer := probe(port, "/readyz")) is not None and "CRDs are not installed" in answer.text
        )
        assert (probe(port, "/readyz").status_code, probe(port, "/healthz").status_code) == (503, 200)
        plane.apply(config_map("notes", "default", {"v1.0.0.md": FIX}))
        for _ in range(2):
            plane.kubectl("apply", "-k", REPOSITORY / "crds")
            wait_for_crds(plane)
            Feed(plane, "default", "widget").apply({"source": {"configMap": {"name": "notes"}}}).ready()
            assert probe(port, "/readyz").ok
            plane.kubectl("delete", "-k", REPOSITORY / "crds")
            wait_until(lambda: probe(port, "/readyz").status_code == 503)


def test_it_waits_until_discovery_lists_its_crds(plane, kubeconfig, feed, spec, tmp_path):
    with ApiProxy(plane) as proxy:
        proxy.refuse_once(404, lambda _, path: path.rstrip("?").endswith("/releasefeed.dev/v1alpha1"))
        with Operator(proxy.route(kubeconfig, tmp_path / "config"), LOOPBACK):
            assert feed.apply(spec).ready()["releases"]


@pytest.mark.skipif(sys.platform != "linux", reason="it finds a thread in /proc")
def test_it_stops_whichever_thread_gets_the_signal(kubeconfig):
    with Operator(kubeconfig) as operator:
        wait_until(lambda: "leading" in operator.log)
        threads = {int(each.name) for each in Path(f"/proc/{operator.pid}/task").iterdir()}
        os.kill(min(threads - {operator.pid}), signal.SIGTERM)
        assert operator.wait(10) == 0


def test_it_syncs_behind_a_proxy_that_the_api_server_is_exempt_from(kubeconfig, feed):
    with Proxy() as proxy, GitHubServer(address="127.0.0.2") as github:
        github.repository("acme/widget").release("v1.0.0", FIX)
        settings = {"HTTPS_PROXY": proxy.url, "HTTP_PROXY": proxy.url, "NO_PROXY": "127.0.0.1"}
        settings |= {name.lower(): value for name, value in settings.items()}
        with Operator(kubeconfig, "--allow-network=127.0.0.2/32", env=settings):
            feed.apply({"source": github.source("acme/widget")}).ready()
        assert set(proxy.targets) == {"127.0.0.2"}


def test_keeping_verdicts_fresh_only_reads_and_the_lease_says_so(plane, kubeconfig, feed, spec, tmp_path):
    def asked(words):
        return sum(words in path for _, path in proxy.requests)

    with ApiProxy(plane) as proxy, Operator(proxy.route(kubeconfig, tmp_path / "config"), LOOPBACK):
        for each in (feed, Feed(plane, feed.namespace, "other")):
            each.apply(spec).verdict("Clear")

        def is_quiet():
            proxy.requests.clear()
            wait_until(lambda: asked("/version") >= 4)
            return not asked("providerreleases?limit")

        wait_until(is_quiet)
        assert [each for each in proxy.requests if each[0] != "GET" and "leases/" not in each[1]] == []
        lease = wait_until(
            lambda: plane.get("lease", "releasefeed", "-n", NAMESPACE)["metadata"].get("annotations")
        )
        assert json.loads(lease["releasefeed.dev/progress"])["overdue"] == []
