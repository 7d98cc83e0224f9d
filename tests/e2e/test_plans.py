"""The plan in a feed's status, and the commands that read it."""

import json

import pytest
import yaml

from hack.testbed.feeds import condition, config_map, feed_manifest, findings_of, releasefeed
from hack.testbed.forges.faults import delay
from hack.testbed.widget import FIX, as_asset, breaking, crd, crd_with_roles, install_crds, instance

INVENTORY = crd("Provider", group="clusterctl.cluster.x-k8s.io", version="v1alpha3")
OPERATED = crd("InfrastructureProvider", group="operator.cluster.x-k8s.io", version="v1alpha2")


def upgrade(installed, **fields):
    return {"upgrade": {"installed": {"version": installed}, "notesOnly": True, **fields}}


def test_from_the_first_feed_to_clear(feed, widget, source):
    widget.release("v1.0.0", FIX)
    widget.release("v1.0.1", FIX)
    feed.apply(source | upgrade("v1.0.0")).verdict("Clear")
    assert feed.command("check").returncode == 0

    widget.release("v1.1.0", breaking("The `--bind` flag is now `--listen`."))
    status = feed.sync()
    assert (condition(status)["status"], condition(status, "UpgradeClear")["status"]) == ("True", "False")
    assert [reason for reason, _ in feed.events()] == ["NewRelease", "ActionRequired"]
    assert feed.kubectl("get", "feeds").splitlines()[1].split()[:8] == [
        *("widget", "True", "3", "v1.0.0", "v1.1.0", "v1.1.0", "ActionRequired", "1")
    ]
    gate = feed.command("check")
    assert (gate.returncode, feed.command("plan").returncode) == (1, 0)

    pasted = yaml.safe_load(gate.stdout[gate.stdout.index("    acknowledged:") :])
    feed.patch({"upgrade": pasted})
    assert feed.command("check").returncode == 0
    feed.kubectl("wait", "--for=condition=UpgradeClear", "releasefeed/widget", "--timeout=60s")


def test_check_waits_until_the_operator_has_seen_an_edit(feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    widget.release("v1.1.0", FIX)
    feed.apply(source | upgrade("v1.1.0")).verdict("UpToDate")
    github.inject(delay(2))
    assert feed.patch(upgrade("v1.0.0") | {"versions": {"limit": 9}}).command("check").returncode == 0


def test_a_hop_that_is_not_the_feeds_own_is_compared_too(feed, widget, source):
    for minor, roles in enumerate([("a", "b"), ("a", "b"), ("a",), ("a", "b")]):
        widget.release(
            f"v1.{minor}.0",
            f"{FIX}- Fix leak {'ABCD'[minor]}.",
            assets=as_asset(crd_with_roles("Gizmo", *roles)),
        )
    feed.apply(source | upgrade("v1.0.0") | {"crds": [{"asset": "crds.yaml"}]}).verdict("Clear")
    plan = json.loads(feed.command("plan", "--to=v1.2.0", "-o=json").stdout)
    assert ([each["change"] for each in findings_of(plan)], plan["unchecked"]) == (["EnumNarrowed"], [])


def test_check_refuses_the_answer_of_a_suspended_feed(feed, widget, source):
    widget.release("v1.0.0", FIX)
    feed.apply(source | upgrade("v1.0.0")).verdict("UpToDate")
    assert condition(feed.patch({"suspend": True}).until(), "UpgradeClear")["status"] == "Unknown"
    result = feed.command("check")
    assert (result.returncode, "suspended" in result.stdout) == (2, True)


def test_a_plan_across_releases_that_the_feed_does_not_keep_is_unknown(feed, widget, source):
    for version, body in {
        "v1.0.0": FIX,
        "v1.0.1": breaking("TLS is required."),
        "v1.1.0": FIX,
        "v1.1.1": FIX,
    }.items():
        widget.release(version, body)
    feed.apply(source | upgrade("v1.1.0") | {"versions": {"limit": 1}}).verdict("Clear")
    plan = json.loads(feed.command("plan", "--from", "v1.0.0", "-o", "json").stdout)
    assert (plan["verdict"], plan["unchecked"][0]["reason"]) == ("Unknown", "ReleasesNotStored")


def test_a_finished_upgrade_shows_with_no_call_to_the_forge(plane, feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    widget.release("v1.1.0", breaking("TLS is required."))
    install_crds(plane, INVENTORY)
    record = {"kind": "Provider", "name": "infrastructure-widget"}
    feed.apply(
        source | {"upgrade": {"installed": {"from": record}, "notesOnly": True}, "versions": {"limit": 1}}
    )
    assert "infrastructure-widget does not exist" in feed.verdict("Unknown")["unchecked"][0]["message"]

    plane.apply(instance(INVENTORY, feed.namespace, record["name"], version="v1.0.0"))
    feed.verdict("ActionRequired")
    github.requests.clear()
    plane.apply(instance(INVENTORY, feed.namespace, record["name"], version="v1.1.0"))
    feed.verdict("UpToDate")
    assert (feed.get()["status"]["installedVersion"], github.requests) == ("v1.1.0", [])


def test_discover_prints_feeds_that_work_and_so_does_the_short_form(plane, new_feed, github):
    feed = new_feed("capg")
    install_crds(plane, INVENTORY, OPERATED)
    plane.apply(
        instance(OPERATED, feed.namespace, "gcp", status={"installedVersion": "v1.8.0"}),
        instance(INVENTORY, feed.namespace, "infrastructure-unheard-of", version="v1.0.0"),
    )
    result = releasefeed("discover", "--kubeconfig", plane.kubeconfig, "-n", feed.namespace)
    (found,) = [each for each in yaml.safe_load_all(result.stdout) if each["metadata"]["name"] == "capg"]
    assert "infrastructure-unheard-of has no preset" in result.stderr

    github.repository("kubernetes-sigs/cluster-api-provider-gcp").release("v1.8.0", FIX)
    mirror = {"source": {"github": {"apiURL": github.api_url}}}
    assert feed.apply(found["spec"] | mirror).verdict("UpToDate")["installed"] == "v1.8.0"
    assert new_feed("short").apply({"provider": "capg"} | mirror).verdict("UpToDate")["installed"] == "v1.8.0"


def test_requirements_are_held_against_this_cluster(plane, feed):
    install_crds(plane, INVENTORY)
    plane.apply(instance(INVENTORY, feed.namespace, "cluster-api", version="v1.10.4"))
    series = [
        {"major": 1, "minor": 0, "contract": "v1beta1"},
        {"major": 1, "minor": 1, "contract": "v1beta2"},
    ]
    notes = {
        "v1.0.0.md": FIX,
        "v1.1.0.md": f"## Kubernetes version support\n\n- Management Cluster: v1.99.x -> v1.102.x\n\n{FIX}",
        "metadata.yaml": json.dumps({"releaseSeries": series}),
    }
    plane.apply(config_map("notes", feed.namespace, notes))
    plan = feed.apply({"source": {"configMap": {"name": "notes"}}} | upgrade("v1.0.0")).verdict(
        "ActionRequired"
    )
    feed.patch({"upgrade": None}).ready()
    assert json.loads(feed.command("plan", "--from=v1.0.0", "-o=json").stdout)["open"] == 2
    feed.kubectl("delete", "provider", "cluster-api")
    assert [(each["title"], each["state"]) for each in findings_of(plan)] == [
        ("Needs Kubernetes 1.99 or later", "Open"),
        ("Needs a Cluster API that accepts contract v1beta2", "Open"),
    ]


def test_a_very_long_plan_fits_and_keeps_true_counts(feed, widget, source):
    for minor in range(21):
        entries = (f"The field `spec.group{minor}.option{number}` was removed." for number in range(250))
        widget.release(f"v1.{minor}.0", breaking(*entries))
    plan = feed.apply(source | upgrade("v1.0.0")).verdict("ActionRequired")
    assert (plan["open"], len(findings_of(plan)) + plan["omitted"]) == (5000, 5000)
    path = f"/apis/releasefeed.dev/v1alpha1/namespaces/{feed.namespace}/releasefeeds/widget"
    assert len(feed.kubectl("get", "--raw", path).encode()) < 512 * 1024
    assert len(findings_of(json.loads(feed.command("plan", "-o", "json").stdout))) == 5000


class TestRealUpgrades:
    """Each holds through the operator, and through the command line with no cluster."""

    @pytest.fixture(params=["operator", "command"])
    def plan(self, request, corpus, github, widget, tmp_path):
        def through(notes, **fields):
            path = corpus / notes
            for file in path.glob("v*.md"):
                widget.release(file.stem, file.read_text())
            widget.write("notes.txt", path.read_bytes() if path.is_file() else "")
            location = github.source(widget.name, **({"path": "notes.txt"} if path.is_file() else {}))
            spec = {"source": location, "versions": {"limit": 5}} | upgrade(**fields)
            if request.param == "operator":
                feed = request.getfixturevalue("feed")
                stored = feed.apply(spec).ready()["upgrade"]
                full = json.loads(feed.command("plan", "-o", "json").stdout)
                assert [each["id"] for each in findings_of(stored)] == [
                    each["id"] for each in findings_of(full)
                ]
                return full
            (tmp_path / "feed.yaml").write_text(yaml.safe_dump(feed_manifest("real", spec)))
            return json.loads(releasefeed("plan", "-f", tmp_path / "feed.yaml", "-o", "json").stdout)

        return through

    def test_the_azure_provider_moves_one_minor_a_step(self, plan):
        notes = "history/cluster-api-provider-azure/CHANGELOG"
        hops = plan(notes, installed="v1.16.1", target="v1.22.4", maxMinorStep=1)["hops"]
        assert [hop["version"] for hop in hops] == [
            "v1.17.5",
            "v1.18.5",
            "v1.19.6",
            "v1.20.5",
            "v1.21.3",
            "v1.22.4",
        ]
        moves = [moved for hop in hops for moved in hop["bundled"]]
        assert {moved["name"] for moved in moves} == {"aso"}

    def test_cluster_api_moves_three(self, plan):
        hops = plan("history/cluster-api/CHANGELOG", installed="v1.7.4", target="v1.11.11", maxMinorStep=3)[
            "hops"
        ]
        assert [hop["version"] for hop in hops] == ["v1.10.10", "v1.11.11"]

    def test_a_missing_x_y_0_is_never_clear(self, plan):
        result = plan("history/cluster-api/CHANGELOG", installed="v1.4.9", target="v1.5.8")
        assert result["verdict"] != "Clear"
        assert ("v1.5.0", "NotesMissing") in [
            (each["release"], each["reason"]) for each in result["unchecked"]
        ]

    @pytest.mark.parametrize(
        ("installed", "ruling"), [("v1.32.0", ("Open", None)), ("v1.32.1", ("Advisory", "AlreadyInstalled"))]
    )
    def test_a_backport_is_open_once_or_listed_as_installed(self, plan, installed, ruling):
        result = plan("history/cloud-provider-azure/releases", installed=installed, target="v1.33.0")
        told = [each for each in findings_of(result) if "BEHAVIOR CHANGE" in each["description"]]
        assert [(each["state"], each.get("reason")) for each in told] == [ruling]

    def test_azure_service_operators_alphas(self, plan):
        result = plan("seeds/aso-releases-page.txt", installed="v2.0.0-alpha.3")
        breaks = [each for each in findings_of(result) if each["type"] == "BreakingChange"]
        assert (result["target"], [each["basis"] for each in breaks]) == ("v2.0.0-alpha.6", ["Declared"] * 3)
        assert [len(each["steps"]) for each in findings_of(result) if each["steps"]] == [5, 6]
