"""Each type of subject, against manifests."""

import json

import pytest
import yaml

from releasefeed.api.affected import Stock
from releasefeed.api.finding import Basis
from releasefeed.api.versions import version_of
from tests.impact.builders import (
    ARGS,
    CONTAINER,
    PLAIN,
    STOCK,
    about,
    about_field,
    controller,
    in_manifests,
    outcome,
)
from tests.schemas.builders import GROUP, compared, crd, fields, version, widget

GATES = {"widget-controller": ["--feature-gates"]}
NEW_DEFAULT = {"affects": "Unset", "value": "false", "to": "true"}


@pytest.fixture
def examine(tmp_path):
    def examine(finding, *objects, stock=STOCK):
        (tmp_path / "all.yaml").write_text(yaml.dump_all(objects))
        return in_manifests(tmp_path / "all.yaml", finding, stock)

    return examine


def hit(*fields):
    return {"widget-controller": list(fields) or None}


@pytest.mark.parametrize(
    ("finding", "workload", "expected"),
    [
        (about("Flag", "--legacy"), controller(), "none"),
        (about("Flag", "--legacy"), controller("--legacy", "on"), hit("--legacy")),
        (about("Flag", "--legacy"), controller("--legacy-port=1"), "none"),
        (about("Flag", "--port"), controller(), "none"),
        (about("Flag", "--port"), controller("--port=81"), hit("--port")),
        (about("Flag", "--mode", value="old"), controller("--mode=new"), "none"),
        (about("Flag", "--mode", value="old"), controller("--mode=new,old"), hit("--mode")),
        (about("Flag", "--zone", affects="Unset"), controller(), hit("--zone")),
        (about("Flag", "--zone", affects="Unset"), controller("--zone=a"), "none"),
        (about("FeatureGate", "Pools"), controller(), "none"),
        (about("FeatureGate", "Pools"), controller("--feature-gates=Pools=false"), GATES),
        (about("FeatureGate", "Pools", value="true"), controller(), GATES),
        (about("FeatureGate", "Guard", **NEW_DEFAULT), controller(), GATES),
        (about("FeatureGate", "Guard", **NEW_DEFAULT), controller("--feature-gates=Guard=true"), "none"),
        (about("FeatureGate", "Later", affects="Unset", to="true"), controller(), GATES),
        # An earlier hop made 81 the default, and whoever takes the default goes along.
        (about("Flag", "--port", affects="Unset", value="81", to="82"), controller(), hit("--port")),
        (about("Variable", "PORT"), controller(), "none"),
        (about("Variable", "PORT"), controller("--port=81"), hit("--port")),
        (about("Variable", "REGION", affects="Unset"), controller(), hit("env.REGION")),
        (about("Variable", "PASSWORD"), controller(), "unproved"),
        (about("Variable", "PORT", affects="Either"), controller(), "unproved"),
        (about("Environment", "REGION"), controller(), "none"),
        (about("Environment", "REGION", affects="Either"), controller(), hit("env.REGION")),
        (about("Environment", "KEY"), controller(env=[{"name": "KEY", "value": "x"}]), hit("env.KEY")),
        (about("Kind", "Deployment", group="apps", workload=CONTAINER.workload), controller(), hit()),
        (about("Flag", "*"), controller("--port=81"), "none"),
        (
            about("Flag", "*"),
            controller("--v=4", "--feature-gates=Guard=true,Zones=true"),
            hit("--feature-gates=Zones", "--v"),
        ),
        (
            about("Flag", "--legacy"),
            controller("--legacy", name="mine", namespace="a"),
            {"mine": ["--legacy"]},
        ),
        (about("Flag", "--legacy"), controller(namespace="elsewhere", image="mirror.test/copy"), "none"),
        (about("Flag", "--legacy"), controller("--legacy", name="other", image="other"), "unproved"),
        (about("Flag", "--legacy"), controller(image=None), "unproved"),
        (about("Flag", "--legacy", workload="unknown"), controller(), "unproved"),
    ],
)
def test_a_controller(examine, finding, workload, expected):
    assert outcome(examine(finding, workload)) == expected


@pytest.mark.parametrize(
    ("finding", "workload"),
    [
        (about("Flag", "--legacy"), controller("${EXTRA_ARGS}")),
        (about("Flag", "--legacy"), controller(args="{{ .Values.args }}")),
        (about("Flag", "--port"), controller(args=ARGS)),
        (about("FeatureGate", "Pools"), controller("--feature-gates=$(GATES)")),
        (about("FeatureGate", "Zones"), controller("--features=Other,Zones")),
        (about("FeatureGate", "Zones"), controller(env=[{"name": "GATES", "value": "Zones=true"}])),
        (about("FeatureGate", "Zones"), controller("--config=/etc/controller.yaml")),
        (about("Environment", "KEY"), controller(envFrom=[{"secretRef": {"name": "all"}}])),
        (about("Environment", "REGION"), controller(env=[{"name": "REGION", "valueFrom": {"a": "b"}}])),
    ],
)
def test_a_setting_that_comes_from_elsewhere_proves_nothing(examine, finding, workload):
    assert "cannot be judged exactly" in examine(finding, workload).unproved


def test_every_workload_must_be_seen_unless_the_subject_names_one(examine):
    second = CONTAINER.model_copy(update={"workload": "gadget-controller", "image": "gadgets"})
    stock = Stock([GROUP], [CONTAINER, second])
    gadgets = controller("--legacy", name="gadget-controller", image="gadgets")
    in_one = about("Flag", "--legacy", workload="widget-controller")
    assert (
        "gadget-controller is not among"
        in examine(about("Flag", "--legacy"), controller(), stock=stock).unproved
    )
    assert examine(in_one, controller(), gadgets, stock=stock).proved_none


def test_a_controller_that_already_has_the_new_manifest_proves_nothing(examine):
    stock, finding = (
        Stock([GROUP], [CONTAINER], later=[version_of("v1.1.0")]),
        about("FeatureGate", "Guard", **NEW_DEFAULT),
    )
    installed, upgraded = (
        controller("--feature-gates=Guard=true", image=f"widgets:v1.{minor}.0") for minor in (0, 1)
    )
    assert [outcome(examine(finding, each, stock=stock)) for each in (installed, upgraded)] == [
        "none",
        "unproved",
    ]


def test_a_second_container_of_the_controllers_image_counts(examine):
    workload = controller()
    workload["spec"]["template"]["spec"]["containers"] += [
        {"name": "shard", "image": "widgets", "args": ["--legacy"]},
        {"name": "proxy", "image": "proxy", "args": ["--upstream"]},
    ]
    assert [outcome(examine(about("Flag", each), workload)) for each in ("--legacy", "--upstream")] == [
        hit("--legacy"),
        "none",
    ]


def test_a_sidecar_does_not_take_the_default_and_either_flavour_is_stock(examine):
    sidecar = CONTAINER.model_copy(update={"name": "proxy", "image": "proxy", "args": []})
    flavour = CONTAINER.model_copy(update={"args": [*ARGS, "--supervised"]})
    stock, workload = Stock([GROUP], [sidecar, CONTAINER, flavour]), controller("--supervised", "--zone=a")
    workload["spec"]["template"]["spec"]["containers"].append({"name": "proxy", "image": "proxy"})
    assert examine(about("Flag", "--zone", affects="Unset"), workload, stock=stock).proved_none
    assert examine(about("Flag", "--supervised"), workload, stock=stock).proved_none


@pytest.mark.parametrize(
    ("finding", "spec", "field"),
    [
        (
            about("FeatureGate", "Pools"),
            {"manager": {"featureGates": {"Pools": True}}},
            "manager.featureGates.Pools",
        ),
        (about("Flag", "--a"), {"manager": {"additionalArgs": {"--a": "1"}}}, "manager.additionalArgs.--a"),
        (about("Flag", "--sync-period"), {"manager": {"syncPeriod": "1m"}}, "manager.syncPeriod"),
        (
            about("Flag", "--a"),
            {"deployment": {"containers": [{"args": {"a": "1"}}]}},
            "deployment.containers[*].args.a",
        ),
        (about("Flag", "--a"), {"manifestPatches": ["args: [--a=1]"]}, "manifestPatches"),
    ],
)
def test_a_provider_object_of_the_cluster_api_operator(examine, finding, spec, field):
    def provider(name, namespace):
        kind = {"kind": "InfrastructureProvider", "group": "operator.cluster.x-k8s.io", "version": "v1alpha2"}
        return widget(name, spec, namespace=namespace, **kind)

    affected = examine(finding, controller(), provider("widget", "providers"), provider("aws", "providers"))
    assert outcome(affected) == {"widget": [f"spec.{field}"]}


POOLS = "spec.pools[*].mode"


@pytest.mark.parametrize(
    ("finding", "spec", "is_hit"),
    [
        (about_field(POOLS), {"pools": [{}, {"mode": False}]}, True),
        (about_field(POOLS), {"pools": [{"mode": None}]}, False),
        (about_field(POOLS, value="old"), {"pools": [{"mode": "new"}]}, False),
        (about_field(POOLS, value="old"), {"pools": [{"mode": ["new", "old"]}]}, True),
        (about_field(POOLS, value="true"), {"pools": [{"mode": True}]}, True),
        (about_field(POOLS, affects="Unset"), {"pools": [{"mode": "a"}, {}]}, True),
        (about_field(POOLS, affects="Unset"), {"pools": [{"mode": "a"}]}, False),
        (about_field(POOLS, affects="Unset"), {}, False),
        (about_field(POOLS, affects="Unset", value="a"), {"pools": [{"mode": "a"}]}, True),
        (about_field("spec.image.id", affects="Unset"), {}, True),
        (about_field("spec.image", affects="Either"), {"image": "a"}, True),
    ],
)
def test_a_field(examine, finding, spec, is_hit):
    expected = {"w": [finding.subjects[0].name]} if is_hit else "none"
    assert outcome(examine(finding, widget("w", spec))) == expected


def test_a_field_is_also_found_in_the_template_that_objects_are_made_from(examine):
    template = widget("base", {"template": {"spec": {"legacy": 1}}}, kind="WidgetTemplate")
    assert outcome(examine(about_field("spec.legacy"), PLAIN, template)) == {
        "base": ["spec.template.spec.legacy"]
    }


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (about("Kind", "Widget"), {"plain": None}),
        (about("Kind", "Gadget", group=GROUP), "none"),
        (about("Kind", "Node"), "unproved"),
        (about("Kind", "Pod", group="other.test"), "unproved"),
        (about("Kind", "WidgetMachine"), "unproved"),
        (about_field("spec.legacy", kind="WidgetMachine"), "unproved"),
        (about_field("status.phase"), "unproved"),
        (about("Field", "spec.legacy"), "unproved"),
        (about("APIVersion", f"{GROUP}/v1"), {"plain": ["apiVersion"]}),
        (about("APIVersion", f"{GROUP}/v0"), "none"),
        (about("APIVersion", f"{GROUP}/v1", kind="Gadget"), "none"),
        (about("APIVersion", "other.test/v1"), "unproved"),
        (about("Annotation", "example.test/skip"), "none"),
        (about("Annotation", "example.test/skip", kind="Node"), "unproved"),
        (about("Label", "tier", kind="Widget", affects="Unset"), {"plain": ["metadata.labels"]}),
        (about("Metric", "widget_errors"), "unproved"),
    ],
)
def test_what_manifests_can_rule_out(examine, finding, expected):
    assert outcome(examine(finding, PLAIN)) == expected


def test_a_kind_that_controllers_create_is_settled_by_what_it_is_made_from(examine):
    finding = about_field("spec.legacy", kind="WidgetMachine")
    finding.subjects += about_field("spec.machine.legacy").subjects
    assert examine(finding, PLAIN).proved_none


def test_another_providers_kinds_of_the_same_group_prove_nothing(examine):
    finding = about_field("spec.legacy", kind="Gadget")
    assert "no object of the provider's kinds" in examine(finding, widget("s", {}, kind="Sprocket")).unproved
    assert examine(finding, PLAIN).proved_none


@pytest.mark.parametrize(
    ("spec", "metadata", "field"),
    [
        ({}, {"labels": {"a.test/tier": "x"}}, 'metadata.labels["a.test/tier"]'),
        (
            {"template": {"metadata": {"labels": {"a.test/tier": "x"}}}},
            {},
            'spec.template.metadata.labels["a.test/tier"]',
        ),
        (
            {"selector": {"matchExpressions": [{"key": "a.test/tier"}]}},
            {},
            "spec.selector.matchExpressions[*].key",
        ),
        ({"path": "/metadata/labels/a.test~1tier"}, {}, "spec.path"),
        ({}, {"labels": "${LABELS}"}, "metadata.labels"),
        ({}, {"labels": {"a.test/tier-two": "x", "b.a.test/tier": "x"}}, None),
    ],
)
def test_a_label(examine, spec, metadata, field):
    affected = examine(about("Label", "a.test/tier"), widget("w", spec, **metadata) | {"kind": "Gadget"})
    assert outcome(affected) == ({"w": [field]} if field else "none")


@pytest.mark.parametrize(
    "name", ["a.test/", "a.test/*", "a.test/<name>", "a.test/{pool}-size", "$POOL.test/west-size"]
)
def test_a_key_of_which_the_user_chooses_a_part(examine, name):
    objects = [
        widget(key[0], {}, annotations={key: "1"}) for key in ("a.test/west-size", "b.example/west-size")
    ]
    assert outcome(examine(about("Annotation", name), *objects)) == {
        "a": ['metadata.annotations["a.test/west-size"]']
    }


def test_metrics_and_conditions_are_hit_and_never_ruled_out(tmp_path):
    rules = {"groups": [{"rules": [{"expr": 'rate(widget_errors_total{type=~"Ready|Healthy"}[5m])'}]}]}
    rule = widget("alerts", rules, kind="PrometheusRule", group="monitoring.coreos.com")
    (tmp_path / "rule.yaml").write_text(yaml.dump(rule))
    (tmp_path / "board.json").write_text(
        json.dumps({"panels": [{"title": "Healthy", "expr": "widget_errors"}]})
    )
    in_rule = {"alerts": ["spec.groups[*].rules[*].expr"]}

    metric = in_manifests(tmp_path, about("Metric", "widget_errors"))
    assert outcome(metric) == in_rule | {"board.json": ["panels[*].expr"]}
    assert metric.unproved
    assert outcome(in_manifests(tmp_path, about("Condition", "Healthy"))) == in_rule
    assert outcome(in_manifests(tmp_path, about("Metric", "widget"))) == "unproved"


def test_the_move_to_a_new_version_names_the_files_and_the_fields_that_they_set(tmp_path, examine):
    text = {"type": "string"}
    old = version(fields(drainTimeout=text, legacy=text, unused=text, kept=text))
    new = version(fields(deletion=fields(drainTimeout=text), kept=text), "v2", storage=False)
    webhook = {"strategy": "Webhook"}
    [move] = compared(tmp_path, crd(old), crd(old, new, conversion=webhook)).migrations
    aged = widget("aged", {"drainTimeout": "1m", "legacy": "x", "kept": "y"})

    affected = examine(move, aged, widget("moved", {"kept": "y"}, version="v2"))

    assert outcome(affected) == {"aged": ["apiVersion", "spec.drainTimeout", "spec.legacy"]}
    assert affected.to_json()["moves"] == [
        {"kind": "Widget", "from": "spec.drainTimeout", "to": "spec.deletion.drainTimeout"},
        {"kind": "Widget", "from": "spec.legacy"},
    ]
    assert examine(move, widget("moved", {}, version="v2")).proved_none


def test_an_export_shows_who_wrote_a_version_and_what_is_stored(tmp_path, examine):
    both = crd(version(), version(name="v0", storage=False))
    [removal] = compared(tmp_path, both, crd()).breaking_changes
    exported = widget("w", {}, managedFields=[{"manager": "flux", "apiVersion": f"{GROUP}/v0"}])

    affected = examine(removal, exported, both | {"status": {"storedVersions": ["v0", "v1"]}})

    assert outcome(affected) == {
        "w": ["metadata.managedFields"],
        f"widgets.{GROUP}": ["status.storedVersions"],
    }
    assert affected.managers == ["flux"]


def test_a_finding_from_the_components_is_never_ruled_out_unexamined(examine):
    finding = about("Flag", "--legacy").model_copy(update={"basis": Basis.COMPONENTS})
    assert outcome(examine(finding.model_copy(update={"subjects": []}), controller())) == "unproved"
    assert outcome(examine(finding, controller(), stock=Stock([GROUP]))) == "unproved"


def test_no_value_reaches_the_answer(examine):
    finding = about("Flag", "--token")
    finding.subjects += [*about_field("spec.tags.*").subjects, *about("Environment", "KEY").subjects]
    workload = controller("--token=hunter2", env=[{"name": "KEY", "value": "hunter2"}])
    affected = examine(finding, workload, widget("w", {"tags": {"hunter2": "hunter2"}}))
    assert (affected.count, affected.subjects) == (2, [finding.subjects[index] for index in (0, 2, 1)])
    assert "hunter2" not in affected.model_dump_json()


@pytest.mark.parametrize(("running", "expected"), [("ab", hit("--kinds")), ("b", "none")])
def test_a_flag_that_the_provider_repeats_is_one_list(examine, running, expected):
    stock = Stock([GROUP], [CONTAINER.model_copy(update={"args": ["--kinds=a", "--kinds=b"]})])
    finding = about("Flag", "--kinds", affects="Unset", value="a, b", to="b")
    deployed = controller(args=[f"--kinds={each}" for each in running])
    assert outcome(examine(finding, deployed, stock=stock)) == expected
