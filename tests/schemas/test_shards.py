"""However the documents are dealt, a comparison in shards gives what a whole one does."""

import json

import pytest
import yaml

from hack.bench.bundles import write_bundles
from releasefeed.api.errors import FeedError
from releasefeed.cli.parallel import on_cores
from releasefeed.schemas import compare, pairing
from releasefeed.schemas.compare import compare_crds, compare_in_shards
from tests.schemas.builders import crd, fields, version

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

KINDS = [crd(kind=kind) for kind in ("Net", "Disk", "Pool", "Gateway")]
NARROWED = crd(version(fields(name={"type": "string"})), kind="Disk")
PATCH = {key: NARROWED[key] for key in ("apiVersion", "kind", "metadata")} | {"spec": {"scope": "Cluster"}}
ROLE = {"kind": "ClusterRole", "rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get"]}]}


@pytest.fixture(autouse=True)
def small_shards(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    monkeypatch.setattr(compare, "_LEAST_BYTES_A_SHARD", 1)
    monkeypatch.setattr(pairing, "_FIRST_SHARDS_OTHER_WORK", 0)


def outcome(comparing, *arguments):
    try:
        return comparing(*arguments)
    except FeedError as error:
        return str(error)


@pytest.mark.parametrize(
    "changed",
    [
        [],
        [NARROWED],
        [NARROWED, KINDS[1]],
        [KINDS[1], json.dumps(NARROWED)],
        [json.dumps(NARROWED), KINDS[1]],
        [{"kind": "List", "items": [NARROWED]}],
        [NARROWED | {"metadata": {"name": "another"}}],
        [KINDS[1], PATCH],
        [PATCH],
        [yaml.dump(NARROWED) + "  broken: [\n"],
        [yaml.dump(NARROWED) + "...\n" + yaml.dump(ROLE)],
    ],
)
def test_the_result_is_the_same(tmp_path, changed):
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    for path, documents in ((old, KINDS), (new, [KINDS[3], *changed, KINDS[0], KINDS[2]])):
        path.write_text("".join(f"---\n{d if isinstance(d, str) else yaml.dump(d)}\n" for d in documents))
    assert outcome(compare_in_shards, [old], [new], on_cores) == outcome(compare_crds, [old], [new])


def test_a_usual_manifest_is_read_only_in_shards(tmp_path, monkeypatch):
    old, new, _ = write_bundles(tmp_path, 0.8)
    whole = compare_crds([old], [new])
    monkeypatch.delattr(compare, "compare_crds")
    assert compare_in_shards([old], [new], on_cores) == whole
