"""Apply a ReleaseFeed, get ProviderReleases."""

import json

import pytest

from hack.testbed.controlplane import CommandError, wait_until
from hack.testbed.feeds import condition, config_map, feed_manifest, releasefeed
from hack.testbed.forges import faults
from hack.testbed.forges.github import GitHubServer
from hack.testbed.widget import FIX, breaking


def test_a_feed_gives_its_releases_and_is_left_as_the_user_wrote_it(feed, widget, source):
    widget.release("v1.9.0", FIX)
    widget.release(
        "v1.10.0", breaking("The `--bind` flag is now `--listen`."), published_at="2026-03-01T10:00:00Z"
    )
    status = feed.apply(source).ready()

    assert (status["releases"], status["latestVersion"]) == (2, "v1.10.0")
    assert [each["type"] for each in status["conditions"]] == ["Ready"]
    assert not feed.get()["metadata"].keys() & {"finalizers", "annotations"}
    table = feed.kubectl("get", "prel", "--sort-by=.status.sortKey").splitlines()
    assert table[0].split() == ["NAME", "FEED", "VERSION", "DATE", "BREAKING", "MIGRATIONS", "NOTES", "CRDS"]
    assert table[2].split()[:5] == ["widget-v1.10.0", "widget", "v1.10.0", "2026-03-01T10:00:00Z", "1"]
    assert feed.events() == []

    listed = json.loads(feed.command("list", "-o", "json").stdout)["items"]
    assert [each["spec"]["version"] for each in listed] == ["v1.10.0", "v1.9.0"]
    assert "--listen" in feed.command("show", "1.10.0").stdout
    missing = feed.command("show", "v3.0.0")
    assert (missing.returncode, "has no release v3.0.0" in missing.stderr) == (2, True)


def test_releases_belong_to_their_feed(feed, widget, source):
    widget.release("v1.0.0+k3s1", FIX)
    feed.apply(source).ready()
    (owner,) = feed.releases()["v1.0.0+k3s1"]["metadata"]["ownerReferences"]
    assert owner["uid"] == feed.get()["metadata"]["uid"]
    feed.kubectl("delete", "releasefeed", feed.name)
    assert wait_until(lambda: not feed.releases(), 90)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({}, "exactly one of"),
        ({"source": {"http": {"url": "https://a.example"}, "configMap": {"name": "a"}}}, "exactly one of"),
        ({"source": {"github": {"path": "CHANGELOG.md"}}}, "needs a repository"),
        ({"source": {"github": {"repository": "../../user"}}}, "repository"),
        ({"source": {"http": {"url": "file:///notes"}}}, "url"),
        ({"provider": "capz", "interval": "59s"}, "at least 1m"),
        ({"provider": "capz", "versions": {"limit": 0}}, "limit"),
        ({"provider": "capz", "crds": [{"asset": "a", "path": "b"}]}, "exactly one of asset"),
        ({"provider": "capz", "upgrade": {"installed": {}}}, "exactly one of version"),
        ({"provider": "capz", "upgrade": {"failOn": []}}, "failOn"),
        ({"provider": "capz", "upgrade": {"acknowledged": [{"reason": "why"}]}}, "needs an id"),
    ],
)
def test_the_api_server_refuses_a_wrong_feed(feed, spec, words):
    with pytest.raises(CommandError, match=words):
        feed.apply(spec | {"suspend": True})


def test_latest_is_the_highest_stable_version_wherever_it_is_listed(feed, widget, source):
    widget.release("v1.10.2", FIX)
    for number in range(200):
        widget.release(f"v1.9.{number}" if number % 2 else f"v1.11.0-nightly.{number}", FIX)
    widget.release("v2.0.0-rc.1", FIX, prerelease=False)
    widget.release("v3.0.0", FIX, draft=True)
    for floating in ("v1", "v1.10", "latest", "nightly", "20260301"):
        widget.release(floating, FIX)
    status = feed.apply(source | {"versions": {"limit": 2}}).ready()
    assert (status["latestVersion"], status["skipped"]) == ("v1.10.2", 5)
    prereleases = {version: each["status"]["prerelease"] for version, each in feed.releases().items()}
    assert prereleases == {"v2.0.0-rc.1": True, "v1.11.0-nightly.198": True}


def test_a_two_part_tag_with_nothing_under_it_is_a_release(feed, widget, source):
    for tag in ("v1.0", "v1.0.1", "v1.1"):
        widget.release(tag, FIX)
    feed.apply(source).ready()
    assert list(feed.releases()) == ["v1.0.1", "v1.1"]


def test_two_lines_in_one_repository_are_never_mixed(feed, widget, source):
    widget.release("widget-v2.1.0", FIX)
    widget.release("helm-chart-0.9.0", FIX)
    assert "'helm-chart-', 'widget-'" in condition(feed.apply(source).reason("NoReleases"))["message"]
    feed.patch({"versions": {"tagPrefix": "widget-"}}).ready()
    assert list(feed.releases()) == ["v2.1.0"]


def test_a_release_without_notes_is_published_and_never_clear(feed, widget, source):
    for version, body in {
        "v1.0.0": FIX,
        "v1.0.1": None,
        "v1.0.2": "",
        "v1.0.3": "https://a.example/b",
    }.items():
        widget.release(version, body)
    plan = feed.apply(source | {"upgrade": {"installed": {"version": "v1.0.0"}, "notesOnly": True}}).verdict(
        "Unknown"
    )
    assert [each["reason"] for each in plan["unchecked"]] == ["NotesMissing"] * 3
    assert [each["status"]["notes"] for each in feed.releases().values()] == ["Read", *["Missing"] * 3]


def test_only_what_changed_is_written(feed, github, widget, source):
    for minor in range(5):
        widget.release(f"v1.{minor}.0", FIX)
    feed.apply(source).ready()
    before, github.requests = feed.resource_versions(), []
    feed.sync()
    assert (feed.resource_versions(), {each.status for each in github.requests}) == (before, {304})

    widget.release("v1.2.0", FIX + breaking("Metrics are now served over TLS."))
    widget.release("v1.5.0", FIX)
    feed.sync()
    assert {version for version, now in feed.resource_versions().items() if now != before.get(version)} == {
        "v1.2.0",
        "v1.5.0",
    }
    assert feed.releases()["v1.2.0"]["status"]["counts"]["breakingChanges"] == 1
    assert feed.events() == [("NewRelease", "v1.5.0: 0 breaking changes and 0 migrations in its notes")]


def test_a_quiet_round_on_a_changelog_is_only_conditional(feed, github, widget):
    widget.write("docs/CHANGELOG.md", f"# v1.0.0\n{FIX}")
    feed.apply({"source": github.source(widget.name, path="docs/CHANGELOG.md")}).ready()
    github.requests.clear()
    feed.sync()
    # The other requests are for a metadata.yaml, which may be added at any time.
    assert {(each.status, "metadata.yaml" in each.path) for each in github.requests} == {
        (304, False),
        (404, True),
    }


def test_limit_and_range_prune_and_widening_them_is_no_news(feed, widget, source):
    for minor in range(5):
        widget.release(f"v1.{minor}.0", FIX)
    feed.apply(source | {"versions": {"range": "<1.4", "limit": 2}}).ready()
    assert list(feed.releases()) == ["v1.2.0", "v1.3.0"]
    assert feed.patch({"versions": {"limit": 9}}).ready()["releases"] == 4
    feed.patch({"versions": {"limit": 1}}).ready()
    assert (list(feed.releases()), feed.events()) == (["v1.3.0"], [])


def test_an_edited_or_deleted_release_is_repaired_unasked(feed, widget, source):
    for minor in range(3):
        widget.release(f"v1.{minor}.0", breaking("Port 8080 is no longer served."))
    feed.apply(source).ready()

    def contents():
        return {
            version: (each["status"], each["metadata"]["labels"]) for version, each in feed.releases().items()
        }

    right = contents()
    feed.kubectl(
        "patch", "prel", "widget-v1.0.0", "--type=merge", "-p", '{"status": {"breakingChanges": []}}'
    )
    feed.kubectl("delete", "prel", "widget-v1.1.0", "--wait=false")
    feed.kubectl("label", "prel", "widget-v1.2.0", "releasefeed.dev/feed-")
    assert wait_until(lambda: contents() == right)
    feed.kubectl("annotate", "prel", "widget-v1.0.0", "--overwrite", "releasefeed.dev/digest=another")
    assert wait_until(lambda: "another" not in json.dumps(feed.releases()))
    assert feed.events() == []


def test_another_feeds_object_is_never_overwritten(plane, new_feed):
    first, second = new_feed("a-1.0.0-rc.1"), new_feed("a")
    plane.apply(
        config_map("first", first.namespace, {"2.0.0.md": FIX}),
        config_map("second", first.namespace, {"CHANGELOG.md": f"# 3.0.0\n{FIX}\n# 1.0.0-rc.1-2.0.0\n{FIX}"}),
    )
    first.apply({"source": {"configMap": {"name": "first"}}}).ready()
    before = first.resource_versions()
    status = second.apply({"source": {"configMap": {"name": "second"}}}).reason("NameConflict")
    assert "a-1.0.0-rc.1-2.0.0" in condition(status)["message"]
    assert (first.resource_versions(), list(second.releases())) == (before, ["3.0.0"])


def test_findings_too_large_for_one_object(feed, github):
    entries = [
        f"The field `spec.option{number}` was removed. {'<More & more> ' * 20}" for number in range(3000)
    ]
    github.downloads.pages["/notes.md"] = f"# v1.1.0\n\n{breaking(*entries)}\n# v1.0.0\n\n{FIX}"
    upgrade = {"installed": {"version": "v1.0.0"}, "notesOnly": True}
    feed.apply({"source": {"http": {"url": f"{github.downloads.url}/notes.md"}}, "upgrade": upgrade})
    assert feed.verdict("ActionRequired")["unchecked"][0]["reason"] == "NotesTruncated"
    status = feed.releases()["v1.1.0"]["status"]
    assert (status["notes"], status["counts"]["breakingChanges"]) == ("Truncated", 3000)
    raw = feed.kubectl(
        "get",
        "--raw",
        f"/apis/releasefeed.dev/v1alpha1/namespaces/{feed.namespace}/providerreleases/widget-v1.1.0",
    )
    assert len(raw.encode()) < 512 * 1024


def test_contracts_come_from_metadata_where_it_has_them(feed, widget, source):
    without_kind = "releaseSeries:\n- {major: 1, minor: 0, contract: v1beta1}\n"
    widget.release("v1.0.0", FIX, assets={"metadata.yaml": without_kind})
    widget.release("v1.1.0", FIX, assets={"metadata.yaml": without_kind})
    widget.release("v1.2.0", FIX, assets={"metadata.yaml": "{not yaml"})
    widget.release("v1.3.0", FIX, assets={"metadata.yaml": b"caf\xe9"})
    widget.release("v1.4.0", FIX, assets={"metadata.yaml": "<html>Sign in</html>"})
    widget.release("v1.5.0", FIX, assets={"metadata.yaml": "name: a file of another tool\n"})
    widget.release("v1.0.1", FIX, assets={"metadata.yaml": "{not yaml"})
    feed.apply(source).ready()
    stated = {version: each["status"]["compatibility"] for version, each in feed.releases().items()}
    assert {version for version, each in stated.items() if each["contract"]} == {"v1.0.0"}
    causes = {
        version: each["contractUnknown"] for version, each in stated.items() if "contractUnknown" in each
    }
    assert sorted(causes) == ["v1.0.1", "v1.1.0", "v1.2.0", "v1.3.0", "v1.4.0"]
    assert causes["v1.1.0"] == "metadata.yaml gives no contract for 1.1"
    assert "not valid YAML" in causes["v1.2.0"]


def test_a_renamed_repository_is_followed(feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    github.rename("acme/widget", "acme/gadget")
    assert feed.apply(source).ready()["releases"] == 1


def test_guides_are_read_into_their_releases_and_survive_an_outage(feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    widget.release("v1.1.0", FIX)
    upgrade = {"installed": {"version": "v1.0.0"}, "notesOnly": True}
    feed.apply(source | {"guides": [{"path": "docs/breaking"}], "upgrade": upgrade})
    assert feed.verdict("Unknown")["unchecked"][0]["reason"] == "GuideUnreadable"

    widget.write(
        "docs/breaking/breaking-changes-v1.1.0.md",
        "## The field `spec.size` was removed\n\nUse `spec.disk`.\n",
    )
    assert feed.sync()["upgrade"]["verdict"] == "ActionRequired"
    before = feed.resource_versions()
    github.inject(faults.status(502), match="docs")
    status = feed.sync()
    assert (condition(status)["reason"], status["upgrade"]["open"] > 0) == ("Unreachable", True)
    assert feed.resource_versions() == before


def test_suspend_stops_syncing_and_keeps_what_is_stored(feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    feed.apply(source).ready()
    feed.patch({"suspend": True}).until()
    widget.release("v1.1.0", FIX)
    github.requests.clear()
    feed.patch({"interval": "1m"}).until()
    assert (github.requests, list(feed.releases())) == ([], ["v1.0.0"])
    assert feed.patch({"suspend": False}).ready()["releases"] == 2


def test_slow_feeds_delay_no_other(new_feed, widget, source):
    widget.release("v1.0.0", FIX)
    with GitHubServer() as slow:
        slow.inject(faults.slow_body)
        waiting = [
            new_feed(f"slow-{number}").apply({"source": slow.source(f"a/b{number}")}) for number in range(12)
        ]
        new_feed().apply(source).ready()
        assert {condition(each.get()["status"], "Reconciling").get("reason") for each in waiting} <= {
            "Progressing",
            None,
        }


def test_costly_feeds_delay_no_other(new_feed, github, widget, source):
    widget.release("v1.0.0", FIX)
    entries = [f"The field `spec.option{number}` was removed." for number in range(6000)]
    github.downloads.pages["/costly.md"] = f"# v1.0.0\n\n{breaking(*entries)}"
    spec = {"source": {"http": {"url": f"{github.downloads.url}/costly.md"}}}
    costly = [new_feed(f"costly-{number}") for number in range(9)]
    costly[0].plane.apply(*(feed_manifest(each.name, spec, each.namespace) for each in costly))
    wait_until(lambda: github.downloads.requests)
    small = new_feed().apply(source)
    small.ready()
    for each in costly:
        each.until(lambda status: condition(status).get("status") == "True", 240)
    *_, last = sorted((small, *costly), key=lambda each: int(each.get()["metadata"]["resourceVersion"]))
    assert last is not small


def test_the_seeds_give_64_releases(plane, new_feed, corpus):
    feeds = []
    for number, seed in enumerate(sorted((corpus / "seeds").iterdir())):
        feed = new_feed(f"seed-{number}")
        plane.apply(config_map(feed.name, feed.namespace, {seed.name: seed.read_text()}))
        feeds.append(feed.apply({"source": {"configMap": {"name": feed.name}}}))
    assert [feed.ready()["releases"] for feed in feeds] == [10, 42, 10, 1, 1]


def test_cluster_apis_history_arrives_whole_through_a_paging_forge(feed, github, widget, source, corpus):
    folder = corpus / "history" / "cluster-api" / "CHANGELOG"
    for file in folder.glob("v*.md"):
        widget.release(file.stem, file.read_text())
    github.largest_page = 30
    assert feed.apply(source | {"versions": {"limit": 1000}}).ready()["releases"] == len(widget.releases)
    parsed = json.loads(releasefeed("parse", folder, "-o", "json").stdout)["items"]
    stored = {version: each["status"]["counts"] for version, each in feed.releases().items()}
    assert stored == {each["spec"]["version"]: each["status"]["counts"] for each in parsed}
