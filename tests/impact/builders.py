"""A provider, findings about it and its objects, for the tests of impact."""

from releasefeed.api.affected import Stock
from releasefeed.api.changes import StockContainer
from releasefeed.api.finding import Finding
from releasefeed.api.subjects import Subject
from releasefeed.impact.manifests import ManifestExaminer
from releasefeed.manifests.reading import Manifests
from tests.schemas.builders import GROUP, compared, crd, version, widget

ARGS = ["--leader-elect", "--port=${PORT:=80}", "--feature-gates=Guard=${GUARD:=false},Pools=${POOLS:=true}"]
RENDERED = ["--leader-elect", "--port=80", "--feature-gates=Guard=false,Pools=true"]
CONTAINER = StockContainer(
    kind="Deployment",
    namespace="widget-system",
    workload="widget-controller",
    name="manager",
    image="widgets",
    args=ARGS,
    env={"REGION": "${REGION:=west}"},
)
KINDS = ("Widget", "WidgetTemplate", "Gadget", "WidgetMachine")
STOCK = Stock([GROUP], [CONTAINER], [(GROUP, kind) for kind in KINDS])
PLAIN = widget("plain", {"size": 1})


def about(subject_type, name, **details):
    """A finding from the notes, with one subject."""
    return Finding(
        id="a0000000", title="A change", subjects=[Subject(type=subject_type, name=name, **details)]
    )


def about_field(path, kind="Widget", **details):
    return about("Field", path, group=GROUP, version="v1", kind=kind, **details)


def schema_change(folder, old, new, kind="Widget"):
    [finding] = compared(folder, crd(version(old), kind=kind), crd(version(new), kind=kind)).breaking_changes
    return finding


def controller(*added, name="widget-controller", namespace="widget-system", **container):
    settings = {"name": "manager", "image": "registry.test/widgets:v1", "args": [*RENDERED, *added]}
    settings["env"] = [{"name": "REGION", "value": "west"}]
    pods = {"metadata": {"labels": {"app": "widget"}}, "spec": {"containers": [settings | container]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"selector": {"matchLabels": {"app": "widget"}}, "template": pods},
    }


def cluster_class(*operations, kind="WidgetTemplate", group=GROUP, **spec):
    target = {"apiVersion": f"{group}/v1", "kind": kind}
    patch = {"name": "patch", "definitions": [{"selector": target, "jsonPatches": list(operations)}]}
    spec = {"infrastructure": {"ref": target | {"name": "base"}}, "patches": [patch]} | spec
    return widget("small", spec, kind="ClusterClass", group="cluster.x-k8s.io", version="v1beta1")


def in_manifests(path, finding, stock=STOCK, **options):
    return ManifestExaminer(Manifests(path), **options).examine([finding], stock)[finding.id]


def outcome(affected):
    """The names and fields of the objects hit, or else whether it was proved that there are none."""
    hits = {each.name: each.fields for each in affected.objects}
    return hits or ("none" if affected.proved_none else "unproved")
