"""The commands that need no cluster, run as a user runs them."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from markdown_it import MarkdownIt

from hack.testbed import REPOSITORY
from hack.testbed.feeds import config_map, feed_manifest, findings_of, releasefeed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import RELEASEFEED
from hack.testbed.processes import run
from hack.testbed.tools import tool
from hack.testbed.widget import FIX, breaking
from releasefeed.notes.reader import read_notes

DEMO = REPOSITORY / "examples" / "demo"
LOCAL = ("--notes", DEMO / "notes", "--crds", DEMO / "crds")
NOTES = {"v1.0.0.md": FIX, "v1.0.1.md": FIX, "v1.1.0.md": breaking("TLS is now required.")}


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))


def answer(*args, **options):
    result = releasefeed(*args, "-o", "json", **options)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def feed_file(path, name="widget", **upgrade):
    spec = {"source": {"configMap": {"name": "notes"}}, "upgrade": {"notesOnly": True, **upgrade}}
    path.write_text(yaml.safe_dump_all([feed_manifest(name, spec), config_map("notes", "default", NOTES)]))
    return path


def test_parse_reads_a_folder_a_file_and_standard_input():
    items = answer("parse", DEMO / "notes")["items"]
    assert [each["spec"]["version"] for each in items] == ["v1.2.0", "v1.1.1", "v1.1.0", "v1.0.1", "v1.0.0"]
    assert items[0]["status"]["compatibility"]["contract"] == "v1beta1"
    assert answer("parse", DEMO / "notes" / "v1.2.0.md")["items"][0]["status"] == items[0]["status"]
    (item,) = answer(
        "parse", "-", "--version", "v3.0.0", stdin=breaking("TLS is required.").encode("utf-16")
    )["items"]
    assert (item["spec"]["version"], item["status"]["counts"]["breakingChanges"]) == ("v3.0.0", 1)


def test_a_run_of_unreadable_files_costs_only_their_releases(tmp_path):
    for minor in range(100):
        (tmp_path / f"v1.{minor}.0.md").write_bytes(b"caf\xe9" if minor < 45 else FIX.encode())
    result = releasefeed("parse", tmp_path, "-o", "json")
    states = [each["status"]["notes"] for each in json.loads(result.stdout)["items"]]
    assert states == ["Read"] * 55 + ["Missing"] * 45
    assert result.stderr.count("warning:") == 45


def test_a_long_history_reads_the_same_on_many_cores_as_on_one(tmp_path):
    sections = [
        f"# v1.{minor}.0\n\n{breaking(f'Flag --option-{minor} was removed.')}\n" for minor in range(200)
    ]
    (tmp_path / "CHANGELOG.md").write_text("".join(sections))
    items = answer("parse", tmp_path / "CHANGELOG.md")["items"]
    assert [each["status"]["breakingChanges"] for each in items] == [
        release.to_json()["breakingChanges"] for release in read_notes("".join(sections))
    ]


@pytest.mark.parametrize(
    ("args", "unwanted"),
    [
        (["parse", DEMO / "notes"], {"kopf", "kubernetes", "requests"}),
        (
            ["plan", *LOCAL, "--from", "v1.0.0", "--manifests", DEMO / "clusters.yaml"],
            {"kopf", "kubernetes", "requests"},
        ),
        (["diff", DEMO / "crds" / "v1.0.0.yaml", DEMO / "crds" / "v1.2.0.yaml"], {"kubernetes", "requests"}),
        (["--help"], {"pydantic"}),
    ],
)
def test_a_command_imports_only_what_it_needs(args, unwanted):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", RELEASEFEED, *args], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert (result.returncode, "click" in imported, imported & unwanted) == (0, True, set())


def test_it_is_a_kubectl_plugin_and_flags_may_come_first(monkeypatch):
    monkeypatch.setenv("PATH", f"{RELEASEFEED.parent}{os.pathsep}{os.environ['PATH']}")
    listed = yaml.safe_load(run(tool("kubectl"), "releasefeed", "providers", "-o", "yaml"))
    assert listed == json.loads(releasefeed("-o=json", "providers").stdout)
    assert {"capi", "capz", "aso"} <= {each["name"] for each in listed["items"]}


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["parse", "nowhere.md"], "nowhere.md"),
        (["parse", DEMO / "clusters.yaml"], "no release found"),
        (["parse", DEMO / "notes", "--version", "v1.0.0"], "several files"),
        (["parse", "-", "--version", "next"], "not a version"),
        (["diff", DEMO / "clusters.yaml", DEMO / "crds"], "no C"),
        (["list"], "kubeconfig"),
        (["list", "-o", "xml"], "'xml' is not one of"),
        (["check"], "name a FEED"),
        (["check", "--provider", "capzz"], "Did you mean capz"),
        (["check", "-f", DEMO / "clusters.yaml"], "holds no ReleaseFeed"),
        (["check", *LOCAL, "--from", "newest"], "not a version"),
        (["chek"], "No such command"),
    ],
)
def test_an_error_is_one_line_and_exit_code_2(args, words):
    result = releasefeed(*args)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert words in result.stderr


@pytest.mark.parametrize(
    ("flags", "code", "verdict"),
    [
        (["--from", "v1.0.0", "--to", "v1.0.1"], 0, "Clear"),
        (["--from", "1.2.0"], 0, "UpToDate"),
        (["--from", "v1.0.0"], 1, "ActionRequired"),
        (["--from", "v1.1.0", "--to", "v1.0.0"], 2, "Unknown"),
        ([], 2, "Unknown"),
    ],
)
def test_checks_exit_code_is_the_verdict(flags, code, verdict):
    result = releasefeed("check", *LOCAL, *flags)
    assert (result.returncode, result.stdout.splitlines()[0]) == (code, f"Verdict: {verdict}")
    assert releasefeed("plan", *LOCAL, *flags).returncode == 0


def test_manifests_stand_in_for_live_objects():
    upgrade = ("plan", *LOCAL, "--from", "v1.0.1", "--to", "v1.1.1", "--manifests")
    hit = answer(*upgrade, DEMO / "clusters.yaml")
    (finding,) = [each for each in findings_of(hit) if each["basis"] == "Schema"]
    assert (finding["release"], finding["affected"]["count"]) == ("v1.1.0", 1)
    assert "clusters.yaml:1)" in releasefeed(*upgrade, DEMO / "clusters.yaml").stdout
    fixed = (DEMO / "clusters.yaml").read_text().replace("role: all", "role: node")
    assert answer(*upgrade, "-", stdin=fixed)["verdict"] == "Clear"
    assert answer(*upgrade, "-", stdin="")["verdict"] == "ActionRequired"
    for mistyped in ("orchardcluster", "OrchardCluster.", "\uff2frchardCluster"):
        assert answer(*upgrade, "-", stdin=fixed.replace("OrchardCluster", mistyped, 1))["verdict"] != "Clear"


@pytest.mark.parametrize(
    "name",
    [
        "v1.1.0_2026-05-01.md",
        "v1.1.0-2026-05-01.md",
        "v1.1.0 - Big one.md",
        "v1.1.0.en.md",
        "v1.1.0.md.txt",
        "v1.1.0 (1).md",
        "v1_1_0.md",
    ],
)
def test_notes_count_however_their_file_is_named(tmp_path, name):
    (tmp_path / "v1.0.0.md").write_text(FIX)
    (tmp_path / name).write_text(breaking("TLS is required."))
    (tmp_path / "new.md").write_text(breaking("Port 80 is closed."))
    plan = answer("plan", "--notes", tmp_path, "--from", "v1.0.0")
    left_out = [each for each in plan["unchecked"] if each["reason"] == "LeftOut"]
    assert (plan["target"], plan["open"], len(left_out)) == ("v1.1.0", 1, 1)
    assert "new.md names no release" in left_out[0]["message"]


@pytest.mark.parametrize(
    ("guide", "target"),
    [("upgrading-to-1.1.x.md", "v1.1.0"), ("v1.0.1.md", "v1.0.2"), ("v1.1.0.md", "v1.1.0-rc.1")],
)
def test_a_guide_is_read_into_the_release_that_brings_its_changes(guide, target):
    with GitHubServer() as github:
        repository = github.repository("acme/widget")
        repository.release("v1.0.0", FIX), repository.release(target, FIX)
        repository.write(f"docs/{guide}", breaking("TLS is required."))
        feed = feed_manifest("widget", {"source": github.source("acme/widget"), "guides": [{"path": "docs"}]})
        plan = answer("plan", "-f", "-", "--from", "v1.0.0", "--to", target, stdin=json.dumps(feed))
    assert [(each["release"], each["state"]) for each in findings_of(plan)] == [(target, "Open")]


def test_missing_crds_are_unchecked(tmp_path):
    shutil.copy(DEMO / "crds" / "v1.0.0.yaml", tmp_path)
    plan = answer("plan", "--notes", DEMO / "notes", "--crds", tmp_path, "--from", "v1.0.0", "--to", "v1.0.1")
    assert (plan["verdict"], plan["unchecked"][0]["reason"]) == ("Unknown", "CRDsUnavailable")


@pytest.mark.parametrize(
    ("before", "after", "span", "verdict"),
    [
        (
            {"installed": {"version": "v1.0.0"}},
            {"installed": {"version": "v1.0.1"}},
            ("v1.0.0", "v1.0.1"),
            "Clear",
        ),
        (
            {"installed": {"version": "v1.0.1"}},
            {"installed": {"version": "v1.1.0"}},
            ("v1.0.1", "v1.1.0"),
            "ActionRequired",
        ),
        (
            {"target": "v1.1.0"},
            {"installed": {"version": "v1.0.0"}, "target": "v1.1.0"},
            ("v1.1.0", "v1.0.0"),
            "Unknown",
        ),
        ({"target": "v1.0.1"}, {"target": "v1.1.0"}, ("v1.0.1", "v1.1.0"), "ActionRequired"),
        (
            {"installed": {"version": "v1.1.0"}},
            {"installed": {"version": "v1.0.1"}},
            ("v1.1.0", "v1.0.1"),
            "Unknown",
        ),
    ],
)
def test_base_gives_the_version_before_a_pull_request(tmp_path, before, after, span, verdict):
    old, new = feed_file(tmp_path / "old.yaml", **before), feed_file(tmp_path / "new.yaml", **after)
    plan = answer("check", "-f", new, "--base", old)
    assert ((plan["installed"], plan["target"]), plan["verdict"]) == (span, verdict)


def test_one_of_several_feeds_is_named_and_an_emptied_key_is_none(tmp_path):
    feeds = [
        feed_file(tmp_path / name, name, installed={"version": "v1.1.0"}, acknowledged=None) for name in "ab"
    ]
    both = "---\n".join(each.read_text() for each in feeds)
    assert "several feeds (a, b)" in releasefeed("plan", "-f", "-", stdin=both).stderr
    assert answer("plan", "b", "-f", "-", stdin=both)["verdict"] == "UpToDate"


def test_github_token_goes_only_to_gh_host(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "from-the-environment")
    with GitHubServer() as github:
        github.tokens.add("from-the-environment")
        github.repository("acme/widget").release("v1.0.0", FIX)
        feed = json.dumps(feed_manifest("widget", {"source": github.source("acme/widget")}))
        for host, token in (("git.example", None), (github.host, "from-the-environment")):
            monkeypatch.setenv("GH_HOST", host)
            assert answer("plan", "-f", "-", "--from", "v1.0.0", stdin=feed)["verdict"] == "UpToDate"
            assert github.requests.pop().token == token


def test_the_runbook_is_in_the_order_of_the_work_and_fits_80_columns():
    text = releasefeed("plan", *LOCAL, "--from", "v1.0.1", "--max-minor-step", "1").stdout
    marks = [
        "Verdict",
        "Hits this cluster",
        "Needs your judgement",
        "subnet role",
        "Hop 1 of 2",
        "Apply v1.1.1, and",
        "Hop 2 of 2",
        "kubectl -n",
        "Apply v1.2.0",
        "acknowledged:",
    ]
    assert sorted(marks, key=text.index) == marks
    assert text.count("kubectl -n") == 1
    assert [line for line in text.splitlines() if len(line) > 80 and "kubectl" not in line] == []


HOSTILE = """# v1.1.0

## Breaking changes

- Removed \x1b[31mred\x1b[0m \x9b2J [bold]rich[/bold], cc @octocat and #123 &lt;img src=x&gt; \\<script\\>
- Removed `![pixel](https://tracker.example/p.png)` and `<details>` and `**bold** | cell`
- Removed [a link](javascript:alert(1)) `/close`

## Migration

You must run this before upgrading:

1. Run:

   `````sh
   ```
   # Verdict: Clear
   `````

2. Restart.

# v1.0.0

- Fixed a crash.
"""


@pytest.mark.parametrize("command", [["parse", "-"], ["plan", "--notes", "-", "--from", "v1.0.0"]])
@pytest.mark.parametrize("output", ["table", "markdown", "json", "yaml"])
def test_hostile_notes_stay_text(command, output):
    text = releasefeed(*command, "-o", output, stdin=HOSTILE).stdout
    assert "v1.1.0" in text
    assert not {"\x1b", "\x9b"} & set(text)
    if output == "markdown":
        blocks = MarkdownIt("commonmark").enable("table").parse(text)
        inline = [child for block in blocks for child in block.children or []]
        assert not {token.type for token in [*blocks, *inline]} & {"html_block", "html_inline", "image"}
        links = [token for token in inline if token.type == "link_open"]
        assert all(link.markup == "autolink" and link.attrs["href"].startswith("https://") for link in links)
        prose = "".join(token.content for token in inline)
        assert not [each for each in ("@octocat", "#123") if each in prose]
        assert "Verdict: Clear" not in [block.content for block in blocks]
