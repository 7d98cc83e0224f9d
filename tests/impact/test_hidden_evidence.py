"""Hiding evidence never rules out a finding that was open, whatever the cluster holds."""

import random

import pytest
import yaml

from releasefeed.api.affected import Stock
from releasefeed.cluster.client import Cluster, ClusterError
from releasefeed.impact.live import ClusterExaminer
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from tests.impact.builders import CONTAINER, about, controller
from tests.schemas.builders import crd, fields, version, widget

GROUP = "hidden.impact.test"
WORKLOADS = ("hidden-first", "hidden-second")
CONTAINERS = [CONTAINER.model_copy(update={"workload": name, "image": name}) for name in WORKLOADS]
STOCK = Stock([GROUP], CONTAINERS, [(GROUP, "Widget"), (GROUP, "Bundle")])
ARGUMENTS = ["--legacy", "--port=81", "--feature-gates=Guard=true", "--feature-gates=Pools=false"]
FIELD = {"group": GROUP, "version": "v1", "kind": "Widget"}
FINDINGS = [
    finding.model_copy(update={"id": f"a{number:07}"})
    for number, finding in enumerate(
        [
            about("Flag", "--legacy"),
            about("Flag", "--legacy", workload=WORKLOADS[1]),
            about("FeatureGate", "Pools"),
            about("FeatureGate", "Guard", affects="Unset", value="false"),
            about("Variable", "PORT"),
            about("Kind", "Bundle"),
            about("Field", "spec.legacy", **FIELD),
            about("Field", "spec.size", affects="Unset", **FIELD),
            about("Label", "a.test/tier", kind="Widget"),
            about("APIVersion", f"{GROUP}/v1", kind="Bundle"),
        ]
    )
]


def invented(seed, namespace="default"):
    """By name: both controllers, and a few objects, of which some are hit."""
    chance = random.Random(seed)

    def one(name):
        spec = {
            key: 1 for key, odds in (("zone", 1), ("legacy", 0.2), ("size", 0.8)) if chance.random() < odds
        }
        labels = {"a.test/tier": "a"} if chance.random() < 0.2 else {}
        return widget(name, spec, group=GROUP, namespace=namespace, labels=labels)

    objects = [one(f"w{number}") for number in range(chance.randint(1, 3))]
    objects += [one("b") | {"kind": "Bundle", "spec": {"held": [one("inner")]}}] * chance.randint(0, 1)
    for name in WORKLOADS:
        added = chance.sample(ARGUMENTS, chance.randint(0, 2))
        objects.append(controller(*added, name=name, namespace=namespace, image=name))
    return {each["metadata"]["name"]: each for each in objects}


def ruled_out(examiner):
    return {finding_id for finding_id, each in examiner.examine(FINDINGS, STOCK).items() if each.proved_none}


def hide(file, way):
    text, stranger = file.read_text(), file.with_name(f"{file.stem}.other")
    file.unlink()
    if way == "broken":
        file.write_text(f"{text}a: b: c\n")
    elif way == "encoded":
        file.write_bytes(text.encode() + b"# \xe9\n")
    elif way == "archived":
        file.with_suffix(".tgz").write_bytes(b"")
    elif way == "linked":
        file.symlink_to(stranger)
    elif way == "templated":
        file.write_text(f"{{{{- if .Values.on }}}}\n{text}{{{{- end }}}}\n")
    elif way == "elsewhere":
        file.with_name("kustomization.yaml").write_text(f"resources: [../{file.name}]\n")


@pytest.mark.parametrize("seed", range(12))
def test_in_manifests(tmp_path, seed):
    objects = invented(seed)

    def ruled_out_in(name, hidden=None, way=None):
        (folder := tmp_path / name).mkdir()
        for key, value in objects.items():
            (folder / f"{key}.yaml").write_text(yaml.dump(value, Dumper=yaml.CSafeDumper))
        if hidden:
            hide(folder / f"{hidden}.yaml", way)
        return ruled_out(ManifestExaminer(Manifests(folder)))

    before = ruled_out_in("whole")
    assert before
    for name in objects:
        # A controller must be there. Any other object that leaves no sign is simply not the user's.
        ways = ["broken", "encoded", "archived", "linked", "templated", "elsewhere"]
        for way in [*ways, "deleted"] if name in WORKLOADS else ways:
            assert ruled_out_in(f"{name}-{way}", name, way) <= before, (name, way)


class Withholding(Cluster):
    """A real API server, less one path or one object."""

    hidden_path = hidden_name = None
    status = 403

    def request(self, method, path, **options):
        self.paths.add(path)
        if path == self.hidden_path:
            raise ClusterError(self.status, "withheld")
        answer = super().request(method, path, **options)
        if "items" in answer:
            answer["items"] = [
                each for each in answer["items"] if each["metadata"]["name"] != self.hidden_name
            ]
        return answer


def test_in_a_cluster(control_plane, namespace):
    free = fields() | {"x-kubernetes-preserve-unknown-fields": True}
    definitions = [crd(version(free), kind=kind, group=GROUP) for kind in ("Widget", "Bundle")]
    control_plane.apply(*definitions)
    control_plane.wait_until_established(f"widgets.{GROUP}", f"bundles.{GROUP}")
    cluster = Withholding(str(control_plane.kubeconfig))

    def ruled_out_without(path=None, name=None, status=403):
        cluster.hidden_path, cluster.hidden_name, cluster.status = path, name, status
        return ruled_out(ClusterExaminer(cluster, namespace, all_namespaces=True))

    for seed in range(4):
        control_plane.apply(*invented(seed, namespace).values())
        cluster.paths = set()
        before = ruled_out_without()
        assert before
        for path in sorted(cluster.paths):
            assert ruled_out_without(path, status=random.Random(seed).choice([0, 403, 500])) <= before, path
        for name in WORKLOADS:
            assert ruled_out_without(name=name) <= before, name
