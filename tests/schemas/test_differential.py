"""The API server is the judge: whatever it takes under the old CRD and not under the new one must be named.

For a longer run: DIFFERENTIAL_ROUNDS=25 pytest -s tests/schemas/test_differential.py
"""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from hack.testbed.controlplane import wait_until
from releasefeed.api.affected import Stock
from releasefeed.cluster.client import Cluster, ClusterError, path_of
from releasefeed.impact.live import ClusterExaminer
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from tests.schemas import generator
from tests.schemas.builders import compared, crd, version, widget, write

ROUNDS = int(os.environ.get("DIFFERENTIAL_ROUNDS", "1"))
FIRST_SEED = int(os.environ.get("DIFFERENTIAL_SEED", "0"))
CASES_IN_A_ROUND = 40
OBJECTS_IN_A_CASE = 16
CRDS = path_of("apiextensions.k8s.io/v1", "customresourcedefinitions")


@dataclass
class Case:
    kind: str
    group: str
    old: dict
    new: dict
    specs: list

    def crd(self, side, schema):
        return crd(version(schema), kind=self.kind, group=f"{side}.{self.group}")

    def path(self, side):
        return path_of(f"{side}.{self.group}/v1", f"{self.kind.lower()}s", "default")

    def manifest(self, side, name, spec):
        return widget(name, spec, kind=self.kind, group=f"{side}.{self.group}")


def create(cluster, path, body, *, dry_run=False):
    """What the server would store, or None if it refuses. Strict makes it refuse what it would prune."""
    query = {"fieldValidation": "Strict", "dryRun": "All" if dry_run else ""}
    try:
        return cluster.request("POST", path, query=query, body=body)
    except ClusterError as error:
        # It answers 500 where it cannot build managedFields from a value of the wrong shape.
        if error.status not in (400, 422, 500):
            raise
        return None


def lost(sent, before, after):
    """Whether something that was sent, and that the old CRD kept, is gone under the new one."""
    if isinstance(sent, dict) and isinstance(before, dict):
        kept = sent.keys() & before.keys()
        return any(key not in after or lost(sent[key], before[key], after[key]) for key in kept)
    if isinstance(sent, list):
        return any(lost(*values) for values in zip(sent, before, after, strict=True))
    return False


def installed_cases(cluster, seed):
    rng, cases = random.Random(seed), []
    while len(cases) < CASES_IN_A_ROUND:
        old = generator.schema(rng)
        new = generator.changed(rng, old)
        specs = [generator.value(rng, old) for _ in range(OBJECTS_IN_A_CASE)]
        case = Case(f"Case{len(cases)}", f"seed{seed}.differential.test", old, new, specs)
        crds = case.crd("old", old), case.crd("new", new)
        if old != new and all(create(cluster, CRDS, each, dry_run=True) for each in crds):
            assert all(create(cluster, CRDS, each) for each in crds)
            cases.append(case)
    return cases


def run_case(cluster, case, folder):
    """Counts, and a description of each miss."""
    wait_until(lambda: cluster.get(case.path("old")) and cluster.get(case.path("new")))
    manifests, broken = [], {"manifest": set(), "live": set()}
    for index, spec in enumerate(case.specs):
        name = f"o{index}"
        if not (stored := create(cluster, case.path("old"), case.manifest("old", name, spec))):
            continue
        manifests.append(case.manifest("old", name, spec))
        live = {key: value for key, value in stored.items() if key == "spec"}
        for mode, sent in (("manifest", {"spec": spec}), ("live", live)):
            bare = {key: value for key, value in case.manifest("new", name, None).items() if key != "spec"}
            after = create(cluster, case.path("new"), bare | sent, dry_run=True)
            if after is None or lost(sent, stored, after):
                broken[mode].add(name)
    folder.mkdir()
    comparison = compared(folder, case.crd("old", case.old), case.crd("old", case.new))
    findings = [finding for finding in comparison.breaking_changes if not finding.informational]
    file = write(folder / "objects.yaml", *manifests)
    stock = Stock(comparison.groups)
    impacts = {
        "manifest": ManifestExaminer(Manifests(str(file))).examine(findings, stock),
        "live": ClusterExaminer(cluster, "", all_namespaces=True).examine(findings, stock),
    }
    counts, misses = Counter(cases=1), []
    for mode, impact in impacts.items():
        why = {}
        for finding in findings:
            affected = impact[finding.id]
            for each in affected.objects:
                why[each.name] = "unproved" if affected.unproved else finding.change.value
        counts.update(judged=len(manifests), broken=len(broken[mode]))
        counts.update(f"named though accepted: {why[name]}" for name in why.keys() - broken[mode])
        misses += [
            (mode, case.old, case.new, case.specs[int(name[1:])]) for name in broken[mode] - why.keys()
        ]
    return counts, misses


@pytest.fixture(scope="module")
def totals():
    counts = Counter()
    yield counts
    print("", *(f"{count:7} {what}" for what, count in sorted(counts.items())), sep="\n")


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ROUNDS))
def test_every_object_that_the_new_crd_refuses_or_prunes_is_named(control_plane, tmp_path, totals, seed):
    cluster = Cluster(str(control_plane.kubeconfig))
    cases = installed_cases(cluster, seed)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda case: run_case(cluster, case, tmp_path / case.kind), cases))
    for case in cases:
        for side in ("old", "new"):
            cluster.request("DELETE", f"{CRDS}/{case.crd(side, {})['metadata']['name']}")
    counts = sum((counts for counts, _ in results), Counter())
    misses = [miss for _, found in results for miss in found]
    totals.update(counts, missed=len(misses))

    assert not misses, "\n".join(map(str, misses))
    accepted = counts["judged"] - counts["broken"]
    assert min(accepted, counts["broken"]) > 50
    # Naming everything would miss nothing either.
    assert sum(count for what, count in counts.items() if what.startswith("named")) < accepted / 4
