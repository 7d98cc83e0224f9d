"""Anything may stand anywhere in a person's files, and gets an answer, never an exception."""

import copy
import json
import random

import pytest

from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from tests.impact.builders import STOCK, about, about_field, cluster_class, controller, schema_change
from tests.schemas.builders import GROUP, fields, widget

ODD = [
    None,
    0,
    1.5,
    True,
    "",
    "text",
    "${X}",
    "{{ . }}",
    "a\0",
    "(",
    "/",
    "-",
    [],
    [None],
    ["a"],
    [[]],
    {},
    {"a": 1},
]
OPERATIONS = [
    {"op": "add", "path": "/spec/pools/-", "value": {"name": "a"}},
    {"op": "move", "from": "/spec/pools/0", "path": "/spec/legacy"},
]
FROM_VARIABLES = [
    {"op": "add", "path": "/spec/legacy", "valueFrom": source}
    for source in ({"variable": "pool.name"}, {"template": "a: {{ .pool.name }}"})
]
WRITER = {
    "manager": "a",
    "operation": "Apply",
    "apiVersion": f"{GROUP}/v1",
    "fieldsV1": {"f:spec": {"f:pools": {}}},
}
BASE = widget("base", {"pools": [{"name": "a"}]}, labels={"a.test/tier": "a"}, managedFields=[WRITER])
TOPOLOGY = {"class": "small", "variables": [{"name": "pool", "value": {"name": "a"}}], "a": {"overrides": []}}
PATCHES = [
    {"target": {"kind": "Widget", "name": "b.*", "version": "v1"}, "patch": json.dumps(OPERATIONS)},
    {"target": {"kind": "Widget", "name": "absent"}, "path": "patch.json"},
    {"patch": json.dumps(controller("--legacy"))},
]
PROVIDER = {
    "manager": {"featureGates": {"Pools": True}},
    "deployment": {"containers": [{"env": [{"name": "A"}]}]},
}
FILES = {
    "base.json": BASE,
    "patch.json": OPERATIONS,
    "bundle.json": widget("bundle", {"held": [BASE, json.dumps(BASE)], "patches": PATCHES}, kind="Bundle"),
    "controller.json": controller(command=["sh", "-c", "run --a"]),
    "class.json": cluster_class(*OPERATIONS, *FROM_VARIABLES, kind="Widget", variables=[{"name": "pool"}]),
    "cluster.json": widget("west", {"topology": TOPOLOGY}, kind="Cluster", group="cluster.x-k8s.io"),
    "provider.json": widget("widget", PROVIDER, kind="AddonProvider", group="operator.cluster.x-k8s.io"),
    "kustomization.yaml": {
        "resources": ["base.json", "controller.json"],
        "patches": PATCHES,
        "replacements": [{"targets": [{"select": {"kind": "Widget"}, "fieldPaths": ["spec.pools.0.name"]}]}],
    },
}


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_a_value_of_any_type_in_any_place(tmp_path, tmp_path_factory, seed):
    pools = {"type": "array", "items": fields(name={"type": "string"})}
    findings = [
        schema_change(
            tmp_path_factory.mktemp("crds"), fields(pools=pools), fields(pools=pools | {"maxItems": 1})
        ),
        about_field("spec.legacy", value="a"),
        about_field("spec.pools[*].name", affects="Unset"),
        about("APIVersion", f"{GROUP}/v1"),
        about("Label", "a.test/tier"),
        about("Metric", "a"),
        *(
            about(*each)
            for each in (("Flag", "--legacy"), ("Flag", "*"), ("FeatureGate", "Pools"), ("Environment", "A"))
        ),
    ]
    findings = [each.model_copy(update={"id": str(number)}) for number, each in enumerate(findings)]
    chance = random.Random(seed)
    for _ in range(60):
        files = json.loads(json.dumps(FILES))
        for holder, key in chance.sample(list(places(files)), 4):
            holder[key] = copy.deepcopy(chance.choice(ODD))
        for name, content in files.items():
            (tmp_path / name).write_text(json.dumps(content))
        examiner = ManifestExaminer(Manifests(tmp_path), repository=chance.random() < 0.3)
        assert len(examiner.examine(findings, STOCK)) == len(findings)
