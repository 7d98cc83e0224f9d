"""The commands that need no cluster."""

import sys

from hack.bench.inputs import Inputs
from hack.bench.measuring import Report, side_by_side
from hack.testbed.operator import RELEASEFEED

_TOKENISE = """
import pathlib, sys, markdown_it
parser = markdown_it.MarkdownIt()
print(sum(len(parser.parse(file.read_text())) for file in pathlib.Path(sys.argv[1]).iterdir()))
"""
_LOAD = """
import sys, yaml
print([sum(1 for _ in yaml.load_all(open(path, "rb"), yaml.CSafeLoader)) for path in sys.argv[1:]])
"""
_LARGE_BYTES = 10_000_000
_LINEAR = 1.25  # how much more than ten times as long ten times the input may take


def parse(inputs: Inputs, report: Report) -> None:
    report.heading("parse, beside markdown-it-py only tokenising")
    seconds = {}
    for releases, rounds in ((1, 5), (340, 5), (1020, 5), (3400, 1)):
        folder = inputs.notes_folder(releases)
        ours, theirs = side_by_side(
            [RELEASEFEED, "parse", folder, "-o", "json"],
            [sys.executable, "-c", _TOKENISE, folder],
            rounds=rounds,
        )
        assert len(ours.json()["items"]) == releases
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        report.ratio(f"{releases} releases, {size:.2f} MB", ours, theirs, *((2, 4) if releases > 340 else ()))
        seconds[releases] = ours.seconds
    report.bound("ten times the input", seconds[3400] / seconds[340], 10 * _LINEAR, "times as long")
    report.fact("--help", str(side_by_side([RELEASEFEED, "--help"])[0]))


def diff(inputs: Inputs, report: Report) -> None:
    report.heading("diff, beside PyYAML's C loader only loading")
    for name, pair in inputs.bundle_pairs().items():
        ours, theirs = side_by_side(
            [RELEASEFEED, "diff", *pair, "-o", "json"], [sys.executable, "-c", _LOAD, *pair]
        )
        assert any(ours.json().values())
        is_large = sum(file.stat().st_size for file in pair) >= _LARGE_BYTES
        report.ratio(name, ours, theirs, *((2, 5) if is_large else ()))
    timings = {}
    for megabytes in (6, 60):
        old, new, expected = inputs.generated_bundles(megabytes)
        timings[megabytes], theirs = side_by_side(
            [RELEASEFEED, "diff", old, new, "-o", "json"], [sys.executable, "-c", _LOAD, old, new], rounds=3
        )
        found = timings[megabytes].json()["breakingChanges"]
        assert {each["change"] for each in found} == set(expected)
        report.ratio(f"two generated bundles of {megabytes} MB", timings[megabytes], theirs, 2, 5)
    report.bound(
        "ten times the input", timings[60].seconds / timings[6].seconds, 10 * _LINEAR, "times as long"
    )
    report.bound("memory for 60 MB", timings[60].megabytes, 300, "MB")


def plan(inputs: Inputs, report: Report) -> None:
    report.heading("plan --notes, one minor a hop")
    timings = {}
    for releases in (200, 2000):
        flags = ("--notes", inputs.notes_folder(releases), "--from=v1.0.0", "--max-minor-step=1")
        timings[releases], runbook = side_by_side(
            [RELEASEFEED, "plan", *flags, "-o", "json"], [RELEASEFEED, "plan", *flags], rounds=3
        )
        assert len(timings[releases].json()["hops"]) == releases // 10 - 1
        report.fact(f"{releases} releases", f"{timings[releases]} as JSON; {runbook} as a runbook")
    report.bound(
        "ten times the input", timings[2000].seconds / timings[200].seconds, 10 * _LINEAR, "times as long"
    )
