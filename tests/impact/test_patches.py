"""What sets a field without being the object: ClusterClasses, Kustomize, and objects that hold others."""

import pytest
import yaml

from releasefeed.api.affected import Stock
from releasefeed.api.changes import ManifestChange
from releasefeed.schemas.compare import compare_crds
from tests.impact.builders import (
    PLAIN,
    about,
    about_field,
    cluster_class,
    controller,
    in_manifests,
    outcome,
    schema_change,
)
from tests.schemas.builders import GROUP, fields, widget

TEXT = {"type": "string"}
NAMES = "/spec/template/spec/names"
BASE = widget("base", {"template": {"spec": {"names": ["a"]}}}, kind="WidgetTemplate")
LEGACY = about_field("spec.legacy")
SETS_LEGACY = [{"op": "add", "path": "/spec/legacy", "value": "x"}]
SETS_SIZE = [{"op": "replace", "path": "/spec/size", "value": 2}]


@pytest.fixture
def folder(tmp_path):
    def folder(files):
        for name, content in files.items():
            (file := tmp_path / "git" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else yaml.dump(content))
        return tmp_path / "git"

    return folder


def names_limited(folder, each=None, **limits):
    sides = ({"items": TEXT}, {"items": TEXT | (each or {})} | limits)
    old, new = (fields(template=fields(spec=fields(names={"type": "array"} | side))) for side in sides)
    return schema_change(folder, old, new, "WidgetTemplate")


def adds(**source):
    return {"op": "add", "path": f"{NAMES}/-"} | source


def cluster(variables, **topology):
    listed = [{"name": name, "value": value} for name, value in variables.items()]
    spec = {"topology": {"class": "small", "variables": listed} | topology}
    return widget("west", spec, kind="Cluster", group="cluster.x-k8s.io", version="v1beta1")


OVERRIDDEN = {"controlPlane": {"variables": {"overrides": [{"name": "name", "value": "x" * 71}]}}}


@pytest.mark.parametrize(
    ("operation", "clusters", "expected"),
    [
        (adds(value="short"), [], "none"),
        (adds(value="x" * 71), [], "hit"),
        (adds(valueFrom={"variable": "builtin.cluster.name"}), [], "none"),
        (adds(valueFrom={"template": "'{{ .builtin.cluster.name }}-json'"}), [], "none"),
        (adds(valueFrom={"template": "'{{ .builtin.cluster.name }}-far-longer'"}), [], "unsure"),
        (adds(valueFrom={"template": "{{ if .long }}a{{ end }}"}), [], "unsure"),
        (adds(valueFrom={"variable": "name"}), [], "unsure"),
        (adds(valueFrom={"variable": "name"}), [cluster({"name": "short"})], "none"),
        (adds(valueFrom={"variable": "name"}), [cluster({"name": "x" * 71})], "hit"),
        (adds(valueFrom={"variable": "name"}), [cluster({"name": "short"}, **OVERRIDDEN)], "hit"),
        (adds(valueFrom={"template": "a-{{ .pool.name }}"}), [cluster({"pool": {"name": "x" * 69}})], "hit"),
        (adds(valueFrom={"template": "{{ .name | upper }}"}), [cluster({"name": "short"})], "unsure"),
    ],
)
def test_the_value_of_a_cluster_class_patch(tmp_path, folder, operation, clusters, expected):
    objects = yaml.dump_all([BASE, cluster_class(operation), *clusters])
    affected = in_manifests(folder({"all.yaml": objects}), names_limited(tmp_path, {"maxLength": 70}))
    assert outcome(affected) == ("none" if expected == "none" else {"small": ["spec.template.spec.names[*]"]})
    assert bool(affected.unproved) == (expected == "unsure")


def test_patches_add_up_on_their_template(tmp_path, folder):
    finding, holder = names_limited(tmp_path, maxItems=2), cluster_class(adds(value="b"))
    assert in_manifests(folder({"base.yaml": BASE, "class.yaml": holder}), finding).proved_none
    holder["spec"]["patches"] *= 2
    assert outcome(in_manifests(folder({"class.yaml": holder}), finding)) == {
        "small": ["spec.template.spec.names"]
    }


def test_past_the_limit_on_patches_nothing_is_proved(tmp_path, folder, monkeypatch):
    monkeypatch.setattr("releasefeed.impact.patching._MOST_APPLICATIONS", 3)
    clusters = [cluster({"name": f"name-{number}"}) for number in range(5)]
    path = folder(
        {"all.yaml": yaml.dump_all([BASE, cluster_class(adds(valueFrom={"variable": "name"})), *clusters])}
    )
    assert "too many patches" in in_manifests(path, names_limited(tmp_path, maxItems=5)).unproved


def test_a_generated_name_passes_no_pattern(tmp_path, folder):
    holder = cluster_class(adds(valueFrom={"variable": "builtin.cluster.name"}))
    finding = names_limited(tmp_path, {"pattern": "^[^-]+$"})
    assert in_manifests(folder({"base.yaml": BASE, "class.yaml": holder}), finding).unproved


@pytest.mark.parametrize(
    ("objects", "reason"),
    [
        ([BASE, cluster_class(patches=[{"external": {"generateExtension": "a"}}])], "has an external patch"),
        ([PLAIN, cluster_class(adds(value="b"))], "patches a WidgetTemplate that was not seen"),
        ([BASE, cluster_class({"op": "add", "path": "${PATH}", "value": "b"})], "cannot be followed"),
    ],
)
def test_a_cluster_class_that_cannot_be_judged(tmp_path, folder, objects, reason):
    path = folder({"all.yaml": yaml.dump_all(objects)})
    assert reason in in_manifests(path, names_limited(tmp_path, maxItems=2)).unproved


def test_a_patch_is_judged_though_its_template_is_elsewhere(folder):
    path = folder({"w.yaml": PLAIN, "class.yaml": cluster_class(*SETS_SIZE, kind="Widget")})
    assert in_manifests(path, LEGACY).proved_none
    path = folder({"w.yaml": PLAIN, "class.yaml": cluster_class(*SETS_LEGACY, kind="Widget")})
    assert outcome(in_manifests(path, LEGACY)) == {"small": ["spec.legacy"]}


def test_a_class_that_templates_a_secrets_name_passes_cluster_apis_size_limits(folder, corpus):
    old, new = (corpus / "upgrades/cluster-api/components" / f"v1.{minor}.0.yaml" for minor in (9, 10))
    comparison = compare_crds([old], [new])
    limits = [each for each in comparison.breaking_changes if each.change == "LimitTightened"]
    stock = Stock(comparison.groups, kinds=[tuple(each.split(".", 1)[::-1]) for each in comparison.kinds])
    kind = {"kind": "KubeadmConfigTemplate", "group": "bootstrap.cluster.x-k8s.io"}

    def outcomes(text):
        operation = {"op": "replace", "path": "/spec/template/spec/files", "valueFrom": {"template": text}}
        objects = yaml.dump_all(
            [widget("base", {"template": {"spec": {}}}, **kind), cluster_class(operation, **kind)]
        )
        path = folder({"all.yaml": objects.replace("x-k8s.io/v1\n", "x-k8s.io/v1beta1\n")})
        return [found for each in limits if (found := outcome(in_manifests(path, each, stock))) != "none"]

    name = "{{ .builtin.machineDeployment.infrastructureRef.name }}-cloud-config"
    assert limits
    assert (
        outcomes(f'- path: /etc/cloud.json\n  contentFrom:\n    secret: {{key: a, name: "{name}"}}\n') == []
    )
    assert outcomes(f"- path: /{'x' * 600}\n") == [{"small": ["spec.template.spec.files[*].path"]}]


def patch(content, **target):
    return {"patches": [{"patch": yaml.dump(content)} | ({"target": target} if target else {})]}


def replaced(path):
    return [
        {"source": {"kind": "ConfigMap"}, "targets": [{"select": {"name": "plain"}, "fieldPaths": [path]}]}
    ]


PARTIAL = widget("plain", {"legacy": "x"})
NAMED = {"kustomization.yaml": ["spec.legacy"]}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "none"),
        (patch(SETS_SIZE, name="plain"), "none"),
        (patch(SETS_LEGACY, name="plain"), NAMED),
        (patch(SETS_LEGACY, name="prod-plain"), NAMED),
        (patch(SETS_LEGACY, name="p.*n", kind="Widget|Gadget"), NAMED),
        (patch(SETS_LEGACY, labelSelector="tier=a"), NAMED),
        (patch(SETS_LEGACY, name="other"), "none"),
        (patch(SETS_LEGACY, kind="Service"), "none"),
        (patch(PARTIAL), NAMED),
        (patch({"kind": "any", "spec": {"legacy": "x"}}, kind="Widget"), NAMED),
        (patch(SETS_SIZE, kind="Widget", name="other"), "none"),
        ({"patches": [{"patch": "a: b: c"}]}, "unproved"),
        ({"patches": [{"path": "../elsewhere.yaml"}]}, "unproved"),
        ({"patchesJson6902": [{"path": "operations", "target": {"name": "plain"}}]}, NAMED),
        ({"patchesStrategicMerge": [yaml.dump(PARTIAL)]}, NAMED),
        ({"replacements": replaced("spec.legacy")}, NAMED),
        ({"replacements": replaced("spec.zones.[name=a].size")}, "none"),
        ({"replacements": [{"path": "absent.yaml"}]}, "unproved"),
        ({"configMapGenerator": [{"name": "a", "literals": ["a=b"]}]}, "none"),
        ({"resources": ["w.yaml", "../elsewhere"]}, "unproved"),
        ({"resources": ["w.yaml", "absent.yaml"]}, "unproved"),
        ({"bases": ["https://git.example/base?ref=v1"]}, "unproved"),
        ({"components": ["../elsewhere"]}, "unproved"),
        ({"generators": ["plugin.yaml"]}, "unproved"),
        ({"transformers": ["plugin.yaml"]}, "unproved"),
        ({"helmCharts": [{"name": "widgets"}]}, "unproved"),
    ],
)
def test_a_kustomization(tmp_path, folder, settings, expected):
    (tmp_path / "elsewhere").mkdir()
    files = {
        "w.yaml": PLAIN,
        "operations": SETS_LEGACY,
        "kustomization.yaml": {"resources": ["w.yaml"]} | settings,
    }
    assert outcome(in_manifests(folder(files), LEGACY)) == expected


def test_a_patch_file_is_no_object_and_reaches_only_what_its_kustomization_builds(tmp_path, folder):
    required = schema_change(tmp_path, fields(size=TEXT), fields(["size"], size=TEXT))
    files = {
        "base/w.yaml": PLAIN,
        "base/kustomization.yaml": {"resources": ["w.yaml"]},
        "prod/patch.yaml": widget("plain", {"zone": "a"}),
        "prod/kustomization.yaml": {"resources": ["../base"], "patches": [{"path": "patch.yaml"}]},
        "other/s.yaml": {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}},
        "other/kustomization.yaml": {"resources": ["s.yaml"]}
        | patch([{"op": "remove", "path": "/spec/size"}], labelSelector="a=b"),
    }
    assert in_manifests(folder(files), required).proved_none
    removed = in_manifests(folder({"prod/patch.yaml": widget("plain", {"size": None})}), required)
    assert [(each.file, each.fields) for each in removed.objects] == [
        (f"{tmp_path}/git/prod/kustomization.yaml", ["spec.size"])
    ]


@pytest.mark.parametrize(
    "holder",
    [
        {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
        | patch(SETS_LEGACY, name="plain"),
        widget(
            "a", patch(SETS_LEGACY, name="plain"), kind="Kustomization", group="kustomize.toolkit.fluxcd.io"
        ),
        widget("a", {"source": {"kustomize": patch(PARTIAL)}}, kind="Application", group="argoproj.io"),
    ],
)
def test_patches_from_outside_the_kustomization(folder, holder):
    affected = in_manifests(folder({"w.yaml": PLAIN, "sync/holder.yaml": holder}), LEGACY)
    assert [(each.kind, each.fields) for each in affected.objects] == [(holder["kind"], ["spec.legacy"])]


@pytest.mark.parametrize("base", [{}, {"controller.yaml": controller()}])
@pytest.mark.parametrize(
    "settings",
    [
        patch(
            [{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--legacy"}],
            kind="Deployment",
            name="widget-controller",
        ),
        patch(controller("--legacy", image=None)),
    ],
)
def test_a_patch_that_adds_a_flag(folder, base, settings):
    path = folder(base | {"kustomization.yaml": {"resources": list(base)} | settings})
    assert outcome(in_manifests(path, about("Flag", "--legacy"))) == {"kustomization.yaml": ["--legacy"]}


def of_argument(index):
    operation = {"op": "replace", "path": f"/spec/template/spec/containers/0/args/{index}", "value": "--v=4"}
    return patch([operation], kind="Deployment", name="widget-controller")


@pytest.mark.parametrize(
    ("settings", "subject", "is_ruled_out"),
    [
        (patch(controller(image=None)), ("Flag", "--port"), False),
        (patch(controller(image=None)), ("FeatureGate", "Pools"), False),
        (patch(controller(image=None)), ("Flag", "--legacy"), True),
        (patch(controller(image=None, args=["--v=4"])), ("Flag", "--port"), True),
        (of_argument(2), ("Flag", "--port"), False),
    ],
)
def test_a_patch_outlives_the_default_that_it_repeats_or_counts_on(folder, settings, subject, is_ruled_out):
    files = {
        "controller.yaml": controller(),
        "kustomization.yaml": {"resources": ["controller.yaml"]} | settings,
    }
    removed = about(*subject).model_copy(update={"change": ManifestChange.FLAG_REMOVED})
    assert in_manifests(folder(files), removed).proved_none is is_ruled_out


@pytest.mark.parametrize(
    ("held", "expected"),
    [
        ([PARTIAL], {"holder": ["spec.held[*].spec.legacy"]}),
        (yaml.dump_all([PLAIN, PARTIAL]), {"holder": ["spec.held.spec.legacy"]}),
        ([PLAIN], "none"),
        (yaml.dump(PLAIN), "none"),
        ([widget("w", {"legacy": "x"}, group="other.test")], "none"),
        ([widget("w", {}, version="v2")], "unproved"),
        ("kubectl apply -f - <<END\n" + yaml.dump(PLAIN), "unproved"),
    ],
)
@pytest.mark.parametrize("kind", ["Widget", "Bundle"])
def test_an_embedded_object(folder, kind, held, expected):
    path = folder({"w.yaml": PLAIN, "holder.yaml": widget("holder", {"held": held}, kind=kind)})
    assert outcome(in_manifests(path, LEGACY)) == expected


def test_a_patch_on_an_embedded_object(folder):
    base = widget("base", {"held": [PLAIN]}, kind="BundleTemplate")
    holder = cluster_class(
        {"op": "add", "path": "/spec/held/0/spec/legacy", "value": 1}, kind="BundleTemplate"
    )
    path = folder({"all.yaml": yaml.dump_all([PLAIN, base, holder])})
    assert outcome(in_manifests(path, LEGACY)) == {"small": ["spec.held[*].spec.legacy"]}


def test_an_embedded_object_in_an_api_version_of_another_project(folder):
    holder = widget("holder", {"held": [widget("db", {}, kind="Database", group="cloud.test", version="v0")]})
    affected = in_manifests(folder({"a.yaml": holder}), about("APIVersion", "cloud.test/v0"))
    assert outcome(affected) == {"holder": ["spec.held[*].apiVersion"]}


@pytest.mark.parametrize("name", ["chart.tgz", "objects.zip"])
def test_an_archive_proves_nothing(folder, name):
    assert f"{name} is an archive" in in_manifests(folder({"w.yaml": PLAIN, name: ""}), LEGACY).unproved


def test_a_link_to_a_folder_that_is_gone_proves_nothing(folder):
    path = folder({"w.yaml": PLAIN})
    (path / "clusters").symlink_to("../gone")
    assert "clusters: it leads to no file" in in_manifests(path, LEGACY).unproved


def helm_release(chart, **values):
    spec = {"chart": {"spec": {"chart": chart}}, "values": values}
    return widget("a", spec, kind="HelmRelease", group="helm.toolkit.fluxcd.io")


def application(kind="Application", **spec):
    return widget("a", spec, kind=kind, group="argoproj.io")


@pytest.mark.parametrize("repository", [False, True])
@pytest.mark.parametrize(
    ("deployer", "expected"),
    [
        (helm_release("redis", cluster={"enabled": True}), "none"),
        (helm_release("cluster-autoscaler"), "none"),
        (helm_release("cert-manager", controlPlane=1), "none"),
        (helm_release("./charts/cluster"), "none"),
        (application(source={"path": "clusters/prod/redis"}), "none"),
        (helm_release("cluster-aws"), "unproved"),
        (helm_release("widgets"), "unproved"),
        (helm_release("platform", nodePools=[]), "unproved"),
        (helm_release("platform", widget={"legacy": 1}), "unproved"),
        (application(source={"path": "charts/workload-cluster"}), "unproved"),
        (application(sources=[{"chart": "a", "helm": {"values": "controlPlane:\n  size: 3"}}]), "unproved"),
        (
            application(source={"chart": "a", "helm": {"parameters": [{"name": "machinePools[0].a"}]}}),
            "unproved",
        ),
        (application("ApplicationSet", template={"spec": {"source": {"chart": "capi-site"}}}), "unproved"),
    ],
)
def test_a_chart_from_elsewhere_counts_if_it_suggests_clusters(folder, deployer, expected, repository):
    path = folder({"w.yaml": PLAIN, "a.yaml": deployer, "charts/cluster/Chart.yaml": {"name": "cluster"}})
    assert outcome(in_manifests(path, LEGACY, repository=repository)) == expected


@pytest.mark.parametrize(("chart", "expected"), [("redis", "none"), ("openstack-cluster", "unproved")])
def test_in_a_repository_so_does_a_chart_that_kustomize_renders(folder, chart, expected):
    path = folder({"w.yaml": PLAIN, "a/kustomization.yaml": {"helmCharts": [{"name": chart}]}})
    assert outcome(in_manifests(path, LEGACY, repository=True)) == expected


def test_a_sample_in_a_readme_is_not_the_providers_object(folder):
    path = folder({"README.md": f"---\n{yaml.dump(PLAIN)}---\n"})
    assert "holds no object" in in_manifests(path, LEGACY, repository=True).unproved


def test_in_a_repository_only_what_names_the_provider_counts(folder):
    released = {"resources": ["https://git.example/other/releases/download/v1/install.yaml"]}
    files = {
        "w.yaml": PLAIN,
        "ci.yaml": "${{ matrix.key }}: a: b",
        "chart/templates/service.yaml": "{{- if .Values.on }}\nkind: Service\n{{- end }}",
        "chart/charts/redis.tgz": "",
        "README.md": f"Write this:\n```\n{yaml.dump(PARTIAL)}```\n",
        "other/kustomization.yaml": released,
    }
    assert outcome(in_manifests(folder(files), LEGACY)) == "unproved"
    assert in_manifests(folder(files), LEGACY, repository=True).proved_none
    path = folder(
        {"chart/templates/widget.yaml": f"{{{{- if .Values.on }}}}\napiVersion: {GROUP}/v1\nkind: Widget"}
    )
    assert "widget.yaml is not valid YAML" in in_manifests(path, LEGACY, repository=True).unproved
