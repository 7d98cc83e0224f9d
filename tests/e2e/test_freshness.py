"""A verdict follows the cluster and its sources unasked, and an unchanged one costs no write."""

import json
import secrets

import pytest

from hack.testbed.feeds import condition, config_map, findings_of
from hack.testbed.widget import FIX, as_asset, breaking, crd_with_roles, install_crds, instance

PLANNED = {"upgrade": {"installed": {"version": "v1.0.0"}, "notesOnly": True}}


@pytest.fixture
def definitions():
    """The second no longer accepts the role "all"."""
    kind = f"Widget{secrets.token_hex(3)}"
    return crd_with_roles(kind, "node", "all"), crd_with_roles(kind, "node")


def test_a_verdict_follows_the_objects(plane, new_feed, github, widget, source, definitions):
    old, new = definitions
    widget.release("v1.0.0", FIX, assets=as_asset(old))
    widget.release("v1.1.0", FIX, assets=as_asset(new))
    install_crds(plane, old)
    feed = new_feed(trusted=True).apply(source | PLANNED | {"crds": [{"asset": "crds.yaml"}]})
    feed.verdict("Clear")
    github.requests.clear()

    plane.apply(instance(old, new_feed.namespace, "west", spec={"role": "all"}))
    (finding,) = findings_of(feed.verdict("ActionRequired"))
    assert [each["name"] for each in finding["affected"]["objects"]] == ["west"]
    plane.apply(instance(old, new_feed.namespace, "west", spec={"role": "node"}))
    feed.verdict("Clear")
    assert github.requests == []


def test_a_verdict_follows_its_config_map(plane, feed):
    feed.apply({"source": {"configMap": {"name": "notes"}}} | PLANNED).reason("NotFound")
    plane.apply(config_map("notes", feed.namespace, {"v1.0.0.md": FIX, "v1.1.0.md": FIX}))
    feed.verdict("Clear")
    plane.apply(
        config_map("notes", feed.namespace, {"v1.0.0.md": FIX, "v1.1.0.md": breaking("TLS is required.")})
    )
    assert feed.verdict("ActionRequired")["open"] == 1


@pytest.mark.parametrize("place", ["url", "path"])
def test_crds_that_are_replaced_are_compared_again(feed, github, widget, source, definitions, place):
    def publish(version, definition):
        github.downloads.pages[f"/{version}.yaml"] = json.dumps(definition)
        widget.write("config/crds.yaml", json.dumps(definition), ref=version)

    old, new = definitions
    for version in ("v1.0.0", "v1.0.1", "v1.1.0"):
        widget.release(version, FIX)
        publish(version, old)
    location = {"url": f"{github.downloads.url}/{{version}}.yaml"} if place == "url" else {"path": "config"}
    feed.apply(source | PLANNED | {"crds": [location]}).verdict("Clear")
    feed.compared()
    before = feed.resource_versions()
    assert (feed.sync()["upgrade"]["verdict"], feed.resource_versions()) == ("Clear", before)

    publish("v1.1.0", new)
    assert feed.sync()["upgrade"]["verdict"] == "ActionRequired"


@pytest.mark.parametrize("path", [None, "notes"])
def test_a_metadata_file_that_is_added_later_is_read(feed, github, widget, path):
    metadata = json.dumps({"releaseSeries": [{"major": 1, "minor": 0, "contract": "v1beta2"}]})
    widget.release("v1.0.0", FIX)
    widget.write("notes/v1.0.0.md", FIX)
    feed.apply({"source": github.source(widget.name, **({"path": path} if path else {}))}).ready()
    widget.release("v1.0.0", FIX, assets={"metadata.yaml": metadata})
    widget.write("notes/metadata.yaml", metadata)
    feed.sync()
    assert feed.releases()["v1.0.0"]["status"]["compatibility"]["contract"] == "v1beta2"


def test_a_withdrawn_release_stays_while_the_plan_crosses_it(feed, widget, source):
    def withdrawn():
        return {version: each["status"].get("withdrawn", False) for version, each in feed.releases().items()}

    widget.release("v1.0.0", FIX)
    breaks = widget.release("v1.1.0", breaking("TLS is required."))
    widget.release("v1.1.1", FIX)
    newest = widget.release("v1.2.0", FIX)
    feed.apply(source | PLANNED).verdict("ActionRequired")

    widget.releases.remove(breaks), widget.releases.remove(newest)
    status = feed.sync()
    assert (condition(status)["status"], status["upgrade"]["target"]) == ("True", "v1.1.1")
    assert "TLS is required" in json.dumps(findings_of(feed.verdict("ActionRequired")))
    assert withdrawn() == {"v1.0.0": False, "v1.1.0": True, "v1.1.1": False}

    widget.releases.append(breaks)
    feed.sync()
    assert not any(withdrawn().values())

    widget.releases.remove(breaks)
    widget.release("v1.3.0", FIX)
    feed.patch({"upgrade": {"installed": {"version": "v1.3.0"}}}).verdict("UpToDate")
    assert list(withdrawn()) == ["v1.0.0", "v1.1.1", "v1.3.0"]
