import json
import os

import pytest

from hack.testbed.controlplane import run
from hack.testbed.operator import RELEASEFEED
from releasefeed.api.errors import FeedError, Reason
from releasefeed.cli.output import as_json
from releasefeed.cli.parallel import in_batches, on_cores

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 3)


@pytest.mark.parametrize("count", [0, 1, 130, 2560, 16383, 16384, 40000])
def test_every_item_is_worked_on_once_and_in_order(count):
    items = list(range(count))
    assert [item for batch in in_batches(list, items) for item in batch] == items


@pytest.mark.parametrize("failing", [0, 2])
def test_an_error_on_any_core_is_raised(failing):
    def work(index, _count):
        if index == failing:
            raise FeedError(Reason.TOO_LARGE, "too much")

    with pytest.raises(FeedError, match="too much"):
        on_cores(work, 3)


def test_a_fork_that_dies_is_no_empty_answer():
    with pytest.raises(EOFError):
        on_cores(lambda index, _count: index and os._exit(1), 2)


def test_a_long_history_is_printed_as_one_json_document(tmp_path):
    for patch in range(95):
        (tmp_path / f"v1.0.{patch}.md").write_text(f"- Fix the ## sign in step {patch}.\n")
    printed = run(RELEASEFEED, "parse", tmp_path, "-o", "json")
    parsed = json.loads(printed)
    assert [each["spec"]["version"] for each in parsed["items"]] == [f"v1.0.{94 - n}" for n in range(95)]
    assert printed == as_json(parsed).decode()
