"""The runbook, as a person and a CI runner read it."""

import json
import os
import pty
import re
import subprocess

import pytest
import yaml
from markdown_it import MarkdownIt

from hack.testbed.feeds import feed_manifest, releasefeed
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import RELEASEFEED
from hack.testbed.widget import FIX, breaking, crd, instance

STEPS = """## Upgrading

After upgrading, you must restart the agents:

1. Run `widgetctl restart --all`.
2. Check the log.
"""


@pytest.fixture
def plan(tmp_path):
    def run(*notes, flags=(), output="table"):
        for minor, text in enumerate((FIX, *notes)):
            (tmp_path / f"v1.{minor}.0.md").write_text(text)
        result = releasefeed(
            "plan", "--notes", tmp_path, "--notes-only", "--from=v1.0.0", *flags, "-o", output
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_no_title_stands_twice_and_each_id_comes_with_its_release(plan):
    again = "## Action required\n\n- You must apply the CRDs by hand before upgrading.\n"
    text = plan(breaking("TLS is now required. Plain ports are closed. (#7)") + again, again)
    said = ["TLS is now required", "Plain ports are closed", "You must apply the CRDs by hand"]
    assert [text.count(each) for each in said] == [1, 1, 1]
    pasted = yaml.safe_load(text[text.index("    acknowledged:") :])["acknowledged"]
    assert sorted(each["release"] for each in pasted) == ["v1.1.0", "v1.1.0", "v1.2.0"]


def test_a_long_title_is_given_whole_and_once(plan):
    sentence = f"The controller no longer {'waits and ' * 18}retries (i.e. polls)"
    assert " ".join(plan(breaking(f"{sentence}. Expect delays.")).split()).count("no longer waits") == 1
    assert sentence in plan(breaking(f"{sentence}. Expect delays."), output="markdown")


def test_a_step_for_afterwards_comes_after_the_upgrade(plan):
    text = plan(STEPS)
    marks = ["Apply v1.1.0", "After the upgrade", "widgetctl restart"]
    assert sorted(marks, key=text.index) == marks


def test_what_is_not_open_is_counted_and_verbose_lists_it(plan):
    notes = "## Deprecations\n\n- The `--a` flag is deprecated.\n- The `--b` flag is deprecated.\n"
    brief, verbose = plan(notes), plan(notes, flags=["--verbose"])
    assert ("Not open (2)" in brief, "--a" in brief, "--a" in verbose) == (True, False, True)


def test_next_judges_the_first_hop_alone(plan):
    flags = ["--max-minor-step=1"]
    notes = (f"{FIX}- Fix a leak.", breaking("TLS is now required."))
    whole, first = (json.loads(plan(*notes, flags=flags + more, output="json")) for more in ([], ["--next"]))
    assert (whole["verdict"], whole["next"]) == ("ActionRequired", "v1.1.0")
    assert (first["verdict"], first["target"]) == ("Clear", "v1.1.0")


def test_code_stays_code_in_markdown(plan):
    notes = breaking(
        "The `spec.my_field` field is removed. Use `a | *b*`:\n\n  ```yaml\n  size: <big>\n  ```"
    )
    blocks = MarkdownIt().parse(plan(notes, output="markdown"))
    spans = {each.content for block in blocks for each in block.children or [] if each.type == "code_inline"}
    assert {"spec.my_field", "a | *b*"} <= spans
    assert "size: <big>\n" in [block.content for block in blocks if block.type == "fence"]


@pytest.mark.parametrize("output", ["table", "markdown", "json", "yaml", "sarif"])
def test_notes_give_a_ci_runner_no_command(plan, output):
    words = " ".join(f"{'x' * length} ::warning::a" for length in range(1, 60))
    notes = breaking(
        f"Removed ##[error]b and ##vso[task.complete]c {words}\n\n  ```\n  ::stop-commands::d\n  ```"
    )
    text = plan(notes, flags=["--verbose"], output=output)
    assert "task.complete" in text
    assert not re.search(r"(?m)^\s*::|##\w*\[", text)
    if output == "yaml":
        assert yaml.safe_load(text) == json.loads(plan(notes, output="json"))
        assert "##[error]b" in str(yaml.safe_load(text))


def test_a_terminal_shows_progress_and_a_second_run_downloads_nothing():
    with GitHubServer() as github:
        github.repository("acme/widget").write("CHANGELOG.md", f"# v1.0.0\n{FIX}")
        feed = json.dumps(
            feed_manifest("widget", {"source": github.source("acme/widget", path="CHANGELOG.md")})
        )
        screen, terminal = pty.openpty()
        command = [RELEASEFEED, "check", "-f", "-", "--from=v1.0.0"]
        subprocess.run(command, input=feed.encode(), stdout=subprocess.PIPE, stderr=terminal, check=True)
        shown = os.read(screen, 10_000).decode()
        os.close(screen), os.close(terminal)
        assert ("Waiting for" in shown, "\n" in shown, shown.endswith("\r\x1b[K")) == (True, False, True)
        github.requests.clear()
        assert releasefeed(*command[1:], stdin=feed).returncode == 0
        assert 200 not in [each.status for each in github.requests]


def test_lines_to_acknowledge_stand_under_their_hop(plan):
    text = plan(breaking("TLS is now required."), breaking("Ports are closed."), flags=["--max-minor-step=1"])
    assert re.findall(r'# (hop \d)|release: "(.*?)"', text) == [
        *(("hop 1", ""), ("", "v1.1.0")),
        *(("hop 2", ""), ("", "v1.2.0"), ("", "v1.2.0")),
    ]


def test_it_says_when_no_object_was_examined(plan, tmp_path_factory):
    notes, flags = breaking("TLS is now required."), ["--manifests", tmp_path_factory.mktemp("git")]
    assert ["--manifests" in plan(notes, flags=each) for each in ([], flags)] == [True, False]


def test_preparations_that_repeat_are_given_once(plan):
    notes = (f"{FIX}- Fix a leak.", f"{FIX}- Fix a race.")
    text = plan(*notes, flags=["--provider=capz"])
    counts = [
        text.count(each) for each in ("kubectl label", "Prepare as in hop 1.", "clusterctl upgrade apply")
    ]
    assert counts == [1, 1, 2]


class TestWithObjects:
    @pytest.fixture
    def run(self, plan, tmp_path_factory):
        def with_defaults(notes, **defaults):
            crds, git = tmp_path_factory.mktemp("crds"), tmp_path_factory.mktemp("git")
            for version, given in (("v1.0.0", {}), ("v1.1.0", defaults)):
                fields = {
                    name: {"type": "string"} | ({"default": given[name]} if name in given else {})
                    for name in ("size", "zone", *defaults)
                }
                definition = crd("Gizmo", {"type": "object", "properties": fields})
                (crds / f"{version}.json").write_text(json.dumps(definition))
            gizmo = instance(
                definition, "prod", "west" * 15, spec={name: "a" for name in fields if name != "tier"}
            )
            (git / "gizmo.json").write_text(json.dumps(gizmo))
            return plan(notes, flags=["--crds", crds, "--manifests", git])

        return with_defaults

    def test_what_only_may_hit_is_left_to_judgement(self, run):
        text = run(breaking("Remove `spec.zone`", "Make `spec.size` and the autoscaler mutually exclusive"))
        hits, _, judgement = text.partition("Needs your judgement")
        assert re.findall(r"- Gizmo prod/west.*: `(.*)`", hits) == ["spec.zone"]
        assert re.findall(r"- Gizmo prod/west.*: `(.*)`", judgement) == ["spec.size"]

    def test_of_many_new_defaults_it_gives_those_that_hit(self, run):
        text = run(
            f"{FIX}- Fix a leak.", tier="gold", **{f"zone{each}": f"north{each}" for each in range(30)}
        )
        assert ('`spec.tier`: `default: "gold"`' in text, "north" in text) == (True, False)
