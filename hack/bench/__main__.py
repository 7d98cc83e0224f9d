"""Runs every part, or those named: `python -m hack.bench parse diff`. Exits 1 if a floor is missed."""

import argparse
import compileall
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from hack.bench import live, offline, order, pull_request, whole_cluster
from hack.bench.inputs import Inputs
from hack.bench.measuring import Report
from hack.testbed import REPOSITORY

PARTS = {
    part.__name__: part
    for part in (
        *(offline.parse, offline.diff, offline.plan, pull_request.git_diff, order.order),
        *(live.first_sync, live.impact, live.browsing, whole_cluster.plan_all),
        *(live.growth, live.freshness, live.costly_feeds, live.large_crds, live.failover),
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--corpus", type=Path, default=REPOSITORY.parent / "shared" / "corpus")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()}")

compileall.compile_dir(REPOSITORY / "operator", quiet=1)  # as an installed wheel would be
with TemporaryDirectory(prefix="bench-") as scratch:
    inputs, report = Inputs(arguments.corpus, Path(scratch)), Report()
    print(f"{os.cpu_count()} cores, {'real' if inputs.is_real else 'generated'} notes and CRDs.")
    for name in arguments.parts or PARTS:
        PARTS[name](inputs, report)
sys.exit(f"\nMissed: {'; '.join(report.misses)}" if report.misses else 0)
