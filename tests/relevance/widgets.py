"""An invented provider, planned from its notes' text, its install manifests and a folder of objects."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from releasefeed.api.facts import ClusterFacts
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from releasefeed.notes.reader import read_notes
from releasefeed.schemas.compare import compare_crds
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan

# The operator's role may read this group.
GROUP = "infrastructure.cluster.x-k8s.io"
FIELDS = ("size", "legacy", "diskType")
ARGS = ("--leader-elect", "--feature-gates=ScaleGuard=${EXP_SCALE_GUARD:=false}")


def version(name="v1", fields=FIELDS, status=("ready",), storage=True):
    def properties(names):
        return {"type": "object", "properties": {each: {"type": "string"} for each in names}}

    schema = {"type": "object", "properties": {"spec": properties(fields), "status": properties(status)}}
    return {"name": name, "served": True, "storage": storage, "schema": {"openAPIV3Schema": schema}}


def crd(*versions, kind="Widget"):
    spec = {
        "group": GROUP,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": list(versions) or [version()],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{GROUP}"},
        "spec": spec | ({"conversion": {"strategy": "Webhook"}} if len(versions) > 1 else {}),
    }


def controller(*args, namespace="widget-system", image="widget"):
    labels = {"app": "widget"}
    container = {"name": "manager", "image": f"registry.example/{image}", "args": list(args)}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "widget-controller", "namespace": namespace},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}},
        },
    }


def running(*added, **metadata):
    return controller("--leader-elect", "--feature-gates=ScaleGuard=false", *added, **metadata)


def widget(name="plain", kind="Widget", namespace="prod", **spec):
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": f"{GROUP}/v1", "kind": kind, "metadata": metadata, "spec": {"size": "s"} | spec}


def section(title, *entries):
    return f"## {title}\n\n" + "".join(f"- {entry}\n" for entry in entries) + "\n"


def breaking(*entries):
    return section("Breaking changes", *entries)


def as_yaml(objects):
    return "\n---\n".join(map(json.dumps, objects))


def findings_of(plan):
    return [finding for hop in plan.hops for finding in hop.findings]


def plan_notes(notes, installed="1.0.0", *, kubernetes=None, **upgrade):
    """From notes alone, by version."""
    releases = [read_notes(text, version=name)[0] for name, text in notes.items()]
    spec = resolve_spec(
        {"source": {"configMap": {"name": "notes"}}, "upgrade": {"notesOnly": True} | upgrade}
    )
    return make_plan(PlanInputs(spec, releases, version_of(installed), ClusterFacts(kubernetes=kubernetes)))


@dataclass
class Upgrade:
    """From 1.0.0 to 1.1.0."""

    folder: Path
    notes: str
    old: list = field(default_factory=lambda: [crd(), controller(*ARGS)])
    new: list | None = None

    def __post_init__(self):
        self.release = read_notes(self.notes, version="1.1.0")[0]
        files = [
            [self._write(name, each)] for name, each in (("old", self.old), ("new", self.new or self.old))
        ]
        self.release.hop = compare_crds(*files, mentioned=self.release.names_to_resolve)
        self.release.hop.from_ = "1.0.0"

    def plan(self, objects, **upgrade):
        """With `objects` None, nothing is looked at."""
        written = {
            "source": {"configMap": {"name": "notes"}},
            "crds": [{"url": "https://x.example/{version}"}],
        }
        examine = None
        if objects is not None:
            examine = ManifestExaminer(Manifests(str(self._write("git", objects)))).examine
        spec = resolve_spec(written | {"upgrade": upgrade})
        return make_plan(PlanInputs(spec, [self.release], version_of("1.0.0"), examine=examine))

    def findings(self, objects, **upgrade):
        return findings_of(self.plan(objects, **upgrade))

    def _write(self, name, objects):
        path = self.folder / f"{name}.yaml"
        path.write_text(as_yaml(objects))
        return path
