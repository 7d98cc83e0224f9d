"""The GitHub Action: checked with actionlint, and its script run as the runner would on a pull request."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from hack.testbed import REPOSITORY
from hack.testbed.checkout import Checkout
from hack.testbed.feeds import feed_manifest
from hack.testbed.forges.github import GitHubServer
from hack.testbed.operator import RELEASEFEED
from hack.testbed.processes import run
from hack.testbed.tools import tool

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
ODD_NAME = 'feeds/a b/$(touch ran) "é";\n-x.yaml'


@pytest.fixture(scope="module")
def source():
    with GitHubServer() as github:
        widget = github.repository("acme/widget")
        for version in ("v1.0.0", "v1.1.0", "v1.3.0"):
            widget.release(version, f"## Features\n\n- Something new in {version}.")
        widget.release("v1.2.0", "## Breaking changes\n\n- The `--legacy` flag has been removed.")
        yield github.source("acme/widget")


@pytest.fixture
def pull_request(source, tmp_path):
    """Takes the feeds before and after, as file: target. Gives the exit code, the summary and the outputs."""

    def files(feeds):
        return {
            name: feed_manifest(
                name[-6], {"source": source, "upgrade": {"target": target, "notesOnly": True}}
            )
            for name, target in feeds.items()
        }

    def check(before, after, base="main"):
        checkout = Checkout(tmp_path / "checkout", files(before))
        checkout.commit(dict.fromkeys(before) | files(after))
        (tmp_path / "releasefeed/bin").mkdir(parents=True)
        (tmp_path / "releasefeed/bin/releasefeed").symlink_to(RELEASEFEED)
        summary, outputs = tmp_path / "summary", tmp_path / "outputs"
        summary.touch(), outputs.touch()
        environment = dict.fromkeys(STEPS[-1]["env"], "") | {"BASE": base, "PATH": os.environ["PATH"]}
        environment |= {"HOME": tmp_path, "RUNNER_TEMP": tmp_path}
        environment |= {"GITHUB_STEP_SUMMARY": summary, "GITHUB_OUTPUT": outputs}
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS[-1]["run"]]
        code = subprocess.run(shell, cwd=checkout.root, env=environment).returncode
        assert not list(tmp_path.rglob("ran"))
        return code, summary.read_text(), dict(line.split("=") for line in outputs.read_text().splitlines())

    return check


@pytest.mark.parametrize(
    ("before", "after", "code", "says"),
    [
        ({"feeds/a.yaml": "v1.0.0"}, {"feeds/a.yaml": "v1.1.0"}, 0, "Clear"),
        ({"feeds/a.yaml": "v1.1.0"}, {"feeds/a.yaml": "v1.2.0"}, 1, "legacy"),
        ({"feeds/a.yaml": "v1.1.0"}, {"feeds/a.yaml": "v9.0.0"}, 2, "Unknown"),
        ({"feeds/a.yaml": "v1.2.0"}, {"moved/a.yaml": "v1.3.0"}, 0, "Clear"),
        ({ODD_NAME: "v1.1.0"}, {ODD_NAME: "v1.2.0"}, 1, "legacy"),
        ({"feeds/b.yaml": "v1.0.0"}, {"feeds/a.yaml": "v1.2.0", "feeds/b.yaml": "v1.1.0"}, 2, "newly added"),
        ({"feeds/a.yaml": "v1.2.0"}, {"feeds/a.yaml": "v1.2.0"}, 0, "UpToDate"),
    ],
    ids=["clear", "breaking", "unknown target", "renamed", "odd file name", "new beside clear", "no bump"],
)
def test_the_gate(pull_request, before, after, code, says):
    exit_code, summary, outputs = pull_request(before, after)
    assert (exit_code, says in summary, outputs.keys()) == (code, True, ACTION["outputs"].keys())
    sarif = json.loads(Path(outputs["sarif"]).read_text())
    assert sarif["runs"][0]["properties"]["verdict"] == outputs["verdict"]


@pytest.mark.parametrize("base", ["", "nowhere", "$(touch ran)"])
def test_a_base_that_is_none_fails(pull_request, base):
    assert pull_request({}, {}, base) == (2, "", {})


def test_the_runner_expands_nothing_into_a_script():
    assert [step["run"] for step in STEPS if "${{" in step.get("run", "")] == []


def test_actionlint_accepts_the_action_and_the_documented_workflow(tmp_path):
    """It reads only an action's metadata, so the steps are also given to it as a workflow's."""
    documented = re.search(
        r"```yaml\n(on: pull_request.*?)```", (REPOSITORY / "docs/gitops.md").read_text(), re.S
    )
    steps = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in ACTION["inputs"]}}},
        "jobs": {"check": {"runs-on": "ubuntu-latest", "steps": STEPS}},
    }
    workflows = {
        ".github/workflows/documented.yaml": re.sub(r"OWNER/releasefeed@\w+", "./", documented[1]),
        ".github/workflows/steps.yaml": steps,
    }
    checkout = Checkout(tmp_path / "checkout", workflows)
    shutil.copy(REPOSITORY / "action.yml", checkout.root)
    assert run(tool("actionlint"), cwd=checkout.root) == ""
