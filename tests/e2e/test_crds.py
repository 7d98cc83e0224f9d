"""The breaks that notes leave out, and the live objects that they hit."""

import json
import secrets
import threading

import pytest
import yaml

from hack.testbed.feeds import findings_of, releasefeed
from hack.testbed.forges import faults
from hack.testbed.forges.server import Response
from hack.testbed.processes import wait_until
from hack.testbed.widget import FIX, GROUP, as_asset, crd_with_roles, install_crds, instance


@pytest.fixture
def publish(plane, widget, source):
    """v1.1.0 stops accepting the role "all". Gives the old CRD, installed, and a spec."""

    def create(group=GROUP):
        kind = f"Widget{secrets.token_hex(3)}"
        old, new = (crd_with_roles(kind, "node", *more, group=group) for more in (["all"], []))
        for version, definition in {"v1.0.0": old, "v1.0.1": old, "v1.1.0": new, "v1.1.1": new}.items():
            widget.release(version, FIX, assets=as_asset(definition))
        install_crds(plane, old)
        return old, source | {
            "crds": [{"asset": "crds.yaml"}],
            "upgrade": {"installed": {"version": "v1.0.0"}},
        }

    return create


def test_the_plan_names_the_object_that_is_hit_until_it_is_fixed(plane, new_feed, publish):
    (old, spec), feed, namespace = publish(), new_feed(trusted=True), new_feed.namespace
    plane.apply(
        instance(old, namespace, "west", spec={"role": "all"}),
        instance(old, namespace, "east", spec={"role": "node"}),
    )
    feed.apply(spec).ready()
    (finding,) = findings_of(feed.sync()["upgrade"])
    assert (finding["release"], finding["state"]) == ("v1.1.0", "Open")
    named = {"kind": old["spec"]["names"]["kind"], "namespace": namespace, "name": "west"}
    assert finding["affected"] == {"count": 1, "objects": [named | {"fields": ["spec.role"]}]}
    assert f"{namespace}/west" in feed.command("plan").stdout

    plane.apply(instance(old, namespace, "west", spec={"role": "node"}))
    assert [each["state"] for each in findings_of(feed.sync()["upgrade"])] == ["NotAffected"]
    assert feed.command("check").returncode == 0
    plane.apply(instance(old, namespace, "since-the-last-sync", spec={"role": "all"}))
    assert feed.command("check").returncode == 1


def test_check_does_not_pass_when_its_own_look_is_forbidden(plane, new_feed, publish):
    (old, spec), feed, namespace = publish(), new_feed(trusted=True), new_feed.namespace
    plane.apply(instance(old, namespace, "east", spec={"role": "node"}))
    feed.apply(spec).verdict("Clear")
    plane.kubectl("-n", namespace, "create", "serviceaccount", "viewer")
    readable = "releasefeeds.releasefeed.dev,providerreleases.releasefeed.dev,leases"
    feed.kubectl("create", "role", namespace, "--verb=get,list", f"--resource={readable}")
    feed.kubectl(
        "create", "rolebinding", namespace, "--role", namespace, f"--serviceaccount={namespace}:viewer"
    )
    viewer = f"system:serviceaccount:{namespace}:viewer"
    wait_until(lambda: plane.allows(viewer, "get", "releasefeeds.releasefeed.dev", feed.namespace))
    kubeconfig = plane.kubeconfig_for(namespace, "viewer")
    result = releasefeed("check", feed.name, "-n", feed.namespace, "--kubeconfig", kubeconfig)
    assert (result.returncode, "forbidden" in result.stdout) == (1, True)


def test_a_feed_outside_the_operators_namespace_sees_only_its_own_and_proves_nothing(plane, feed, publish):
    old, spec = publish()
    plane.apply(instance(old, "default", "somebody-elses", spec={"role": "all"}))
    (finding,) = findings_of(feed.apply(spec).verdict("ActionRequired"))
    assert (finding["affected"]["count"], finding["state"]) == (0, "Open")


def test_a_forbidden_read_names_the_missing_right(new_feed, publish):
    old, spec = publish("unlisted.example")
    (finding,) = findings_of(new_feed(trusted=True).apply(spec).verdict("ActionRequired"))
    assert old["metadata"]["name"] in finding["affected"]["unproved"]


def test_a_role_in_one_namespace_is_enough_to_name_its_objects(plane, new_feed, publish):
    (old, spec), feed = publish("nearby.example"), new_feed(trusted=True)
    feed.kubectl("create", "role", "nearby", "--verb=list", f"--resource={old['metadata']['name']}")
    feed.kubectl(
        "create", "rolebinding", "nearby", "--role=nearby", f"--serviceaccount={feed.namespace}:releasefeed"
    )
    plane.apply(instance(old, feed.namespace, "west", spec={"role": "all"}))
    (finding,) = findings_of(feed.apply(spec).verdict("ActionRequired"))
    forbidden = f"cannot list {old['metadata']['name']}: forbidden; grant that right"
    assert (finding["affected"]["count"], finding["affected"]["unproved"]) == (1, forbidden)


def test_notes_are_published_first_and_nothing_is_downloaded_twice(feed, github, publish):
    _, spec = publish()
    release = threading.Event()
    github.downloads.inject(lambda _, answer: release.wait(25) and answer)
    plan = feed.apply(spec).ready()["upgrade"]
    assert (plan["verdict"], plan["unchecked"][0]["reason"]) == ("Unknown", "CRDsPending")
    assert {each["status"]["crds"] for each in feed.releases().values()} == {"Pending"}
    release.set()

    compared = {
        version: (each["status"]["crds"], each["status"]["comparedWith"])
        for version, each in feed.compared().items()
    }
    assert compared == {
        "v1.0.0": ("Compared", ""),
        "v1.0.1": ("Compared", "v1.0.0"),
        "v1.1.0": ("Compared", "v1.0.1"),
        "v1.1.1": ("Compared", "v1.1.0"),
    }
    downloads = [each.path.split("/")[-2] for each in github.downloads.requests if "/download/" in each.path]
    assert downloads == ["v1.0.0", "v1.1.1"]  # The other two assets have the same digests as these.
    before, github.downloads.requests = feed.resource_versions(), []
    feed.sync()
    assert (feed.resource_versions(), github.downloads.requests) == (before, [])


def test_a_release_is_compared_with_what_was_out_by_then(feed, widget, publish):
    old, spec = publish()
    widget.release("v1.0.2", FIX, assets=as_asset(old), published_at="2026-06-01T00:00:00Z")
    feed.apply(spec).ready()
    assert feed.compared()["v1.1.0"]["status"]["comparedWith"] == "v1.0.1"


@pytest.mark.parametrize(
    "assets",
    [{}, {"crds.yaml": "a: ["}, {"crds.yaml": faults.LOGIN_PAGE}, {"crds.yaml": "kind: Namespace"}],
    ids=["missing", "broken", "html", "no-crd"],
)
def test_unreadable_crds_are_unavailable_and_never_no_changes(feed, widget, publish, assets):
    old, spec = publish()
    widget.release("v1.0.1", FIX, assets=assets)
    spec["upgrade"]["target"] = "v1.0.1"
    plan = feed.apply(spec).verdict("Unknown")
    assert (plan["unchecked"][0]["reason"], findings_of(plan)) == ("CRDsUnavailable", [])
    assert feed.compared()["v1.0.1"]["status"]["crds"] == "Unavailable"

    widget.release("v1.0.1", FIX, assets=as_asset(old))
    assert feed.sync()["upgrade"]["verdict"] == "Clear"


def test_one_url_for_every_release_proves_nothing(feed, github, publish):
    old, spec = publish()
    github.downloads.pages["/latest.yaml"] = json.dumps(old)
    feed.apply(spec | {"crds": [{"url": f"{github.downloads.url}/latest.yaml"}]})
    assert "put {version} in its url" in feed.verdict("Unknown")["unchecked"][0]["message"]


def test_a_download_that_lags_behind_its_listing_is_not_compared(feed, github, publish):
    old, spec = publish()
    stale = Response(body=as_asset(old)["crds.yaml"].encode())
    github.downloads.inject(faults.answer(stale), match="v1.1.1")
    assert (
        "listed digest"
        in feed.apply(spec).until(lambda status: "CRDsUnavailable" in json.dumps(status))["upgrade"][
            "unchecked"
        ][0]["message"]
    )


def test_a_failed_download_is_tried_again_unasked(feed, github, publish):
    _, spec = publish()
    spec["upgrade"]["target"] = "v1.0.1"
    github.downloads.inject(faults.status(503))
    assert feed.apply(spec).verdict("Unknown")["unchecked"][0]["reason"] == "CRDsUnavailable"
    github.requests.clear()
    github.downloads.heal()
    assert (feed.verdict("Clear")["unchecked"], github.requests) == ([], [])


def test_the_azure_providers_subnet_role_within_the_anonymous_quota(plane, new_feed, github, corpus):
    repository = github.repository("kubernetes-sigs/cluster-api-provider-azure")
    crds = corpus / "crds" / "cluster-api-provider-azure"
    for notes in (corpus / "history" / "cluster-api-provider-azure" / "CHANGELOG").glob("v*.md"):
        bundle = crds / f"{notes.stem}.yaml"
        assets = {"infrastructure-components.yaml": bundle.read_bytes()} if bundle.exists() else {}
        repository.release(notes.stem, notes.read_text(), assets=assets)
    published = yaml.load_all((crds / "v1.16.0.yaml").read_text(), yaml.CSafeLoader)
    (definition,) = [each for each in published if each and each["spec"]["names"]["kind"] == "AzureCluster"]
    install_crds(plane, definition)

    def cluster(name, role):
        spec = {"location": "westeurope", "networkSpec": {"subnets": [{"name": "one", "role": role}]}}
        return instance(definition, new_feed.namespace, name, spec=spec)

    def role_finding():
        (finding,) = [each for each in findings_of(feed.sync()["upgrade"]) if '"all"' in each["title"]]
        return finding

    plane.apply(cluster("west", "all"), cluster("east", "node"))
    github.anonymous_quota = 60
    upgrade = {"installed": {"version": "v1.16.0"}, "target": "v1.17.0"}
    feed = new_feed(trusted=True)
    feed.apply(
        {"provider": "capz", "source": {"github": {"apiURL": github.api_url}}, "upgrade": upgrade}
    ).ready()
    assert [each["name"] for each in role_finding()["affected"]["objects"]] == ["west"]
    assert "westeurope" not in json.dumps(feed.get())
    plane.apply(cluster("west", "node"))
    assert role_finding()["state"] == "NotAffected"
    assert github.spent[None] < 10
