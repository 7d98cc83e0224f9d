"""The alerts and the dashboard, judged by promtool against what a running operator exposes."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import requests
import yaml
from prometheus_client.parser import text_string_to_metric_families

from hack.testbed import REPOSITORY
from hack.testbed.configmap_feed import widget_feed, widget_notes
from hack.testbed.feeds import Feed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.manifests import BASE, kustomized
from hack.testbed.operator import Operator, install
from hack.testbed.processes import free_port, run, wait_until
from hack.testbed.tools import ToolUnavailableError, tool


@pytest.fixture(scope="module")
def promtool():
    try:
        return tool("promtool")
    except ToolUnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def monitoring():
    return kustomized(BASE / "monitoring")


@pytest.fixture(scope="module")
def scrape(control_plane):
    """The metrics of an operator with one feed that has a verdict and one that fails at a forge."""
    if sys.platform != "linux":
        pytest.skip("the process_ metrics exist only on Linux")
    namespace, address = "monitored", f"127.0.0.1:{free_port()}"
    install(control_plane)
    control_plane.kubectl("create", "namespace", namespace)
    flags = (f"--namespace={namespace}", f"--metrics-address={address}", "--allow-network=127.0.0.1/32")

    def with_both_feeds():
        text = requests.get(f"http://{address}/metrics", timeout=10).text
        return text if 'feed="widget"' in text and 'feed="missing"' in text else None

    with GitHubServer() as github, Operator(control_plane.kubeconfig, *flags):
        missing = widget_feed(namespace, "missing", source=github.source("acme/missing"))
        # This preset knows how long a series is supported.
        planned = widget_feed(namespace, "widget", "v1.2.0", provider="cert-manager")
        control_plane.apply(widget_notes(namespace), planned, missing)
        for name in ("widget", "missing"):
            Feed(control_plane, namespace, name).until()
        text = wait_until(with_both_feeds)
    control_plane.kubectl("delete", "namespace", namespace, "--wait=false")
    return text


def test_each_alert_fires_when_it_should_and_only_then(promtool, monitoring, tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(monitoring["PrometheusRule", "releasefeed"]["spec"]))
    cases = shutil.copy(Path(__file__).with_name("alerts.test.yaml"), tmp_path)
    assert "SUCCESS" in run(promtool, "test", "rules", cases)


def test_the_pod_monitor_finds_the_operators_pods(monitoring):
    monitor = monitoring["PodMonitor", "releasefeed"]["spec"]
    pod = kustomized()["Deployment", "releasefeed"]["spec"]["template"]
    assert monitor["selector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert monitor["jobLabel"] in pod["metadata"]["labels"]
    assert monitor["podMetricsEndpoints"][0]["port"] in [
        p["name"] for p in pod["spec"]["containers"][0]["ports"]
    ]


def samples_of(scrape):
    return [sample for family in text_string_to_metric_families(scrape) for sample in family.samples]


def test_the_metrics_follow_prometheus_conventions(promtool, scrape):
    assert run(promtool, "check", "metrics", stdin=scrape) == ""


def test_the_alerts_and_the_dashboard_name_only_metrics_that_exist(monitoring, scrape):
    named = set(re.findall(r"\b(?:releasefeed|process)_\w+", str(monitoring)))
    assert len(named) > 10
    assert named <= {sample.name for sample in samples_of(scrape)}


def test_the_reasons_to_upgrade_are_exposed(scrape):
    values = {each.name: each.value for each in samples_of(scrape) if each.labels.get("feed") == "widget"}
    assert (values["releasefeed_feed_unsupported"], values["releasefeed_feed_security_fixes"]) == (1, 1)


def test_the_docs_list_every_alert(monitoring):
    (group,) = monitoring["PrometheusRule", "releasefeed"]["spec"]["groups"]
    listed = re.findall(
        r"^\| `(ReleaseFeed\w+)`", (REPOSITORY / "docs/monitoring.md").read_text(), re.MULTILINE
    )
    assert sorted(listed) == sorted(rule["alert"] for rule in group["rules"])


def test_the_docs_list_every_metric(scrape):
    docs = (REPOSITORY / "docs/monitoring.md").read_text()
    exposed = set(re.findall(r"^# TYPE releasefeed_(\w+)(?<!_created) ", scrape, re.MULTILINE))
    assert set(re.findall(r"^\| `([a-z_]+)` \|", docs, re.MULTILINE)) == exposed


def test_every_query_of_the_dashboard_finds_data(promtool, monitoring, scrape, tmp_path):
    def series(sample):
        labels = ",".join(f"{name}={json.dumps(value)}" for name, value in sample.labels.items())
        return {"series": f"{sample.name}{{{labels}}}", "values": f"0 {sample.value:f}+0x5"}

    def finds_data(query):
        query = query.replace("$feed_namespace", ".+").replace("$__rate_interval", "5m")
        return {"expr": f"group({query})", "eval_time": "5m", "exp_samples": [{"labels": "{}", "value": 1}]}

    dashboard = json.loads(monitoring["ConfigMap", "releasefeed-dashboard"]["data"]["releasefeed.json"])
    case = {
        "interval": "1m",
        "input_series": [series(sample) for sample in samples_of(scrape)],
        "promql_expr_test": [
            finds_data(t["expr"]) for panel in dashboard["panels"] for t in panel["targets"]
        ],
    }
    (tmp_path / "dashboard.yaml").write_text(yaml.safe_dump({"tests": [case]}))
    assert "SUCCESS" in run(promtool, "test", "rules", tmp_path / "dashboard.yaml")
