import json
import secrets

import pytest

from hack.testbed.controlplane import ControlPlane, wait_until
from hack.testbed.processes import free_port
from releasefeed.api.affected import Stock
from releasefeed.cluster.client import Cluster, path_of
from releasefeed.impact.live import ClusterExaminer
from releasefeed.manifests.yamlio import load_documents
from releasefeed.schemas.compare import compare_crds
from tests.impact.builders import CONTAINER, about, cluster_class, controller, in_manifests, outcome
from tests.schemas import builders
from tests.schemas.builders import compared, fields, version

LIMITED = fields(size={"type": "integer", "maximum": 5})
FREE = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
OLD = version(name="v0", storage=False)


class Provider:
    """An API group of this test's own."""

    def __init__(self, plane, namespace, folder):
        self.plane, self.namespace, self.folder = plane, namespace, folder
        self.group = f"g{secrets.token_hex(4)}.impact.test"
        self.cluster = Cluster(str(plane.kubeconfig))

    def crd(self, *versions, **settings):
        return builders.crd(*versions, group=self.group, **settings)

    def install(self, *versions, **settings):
        self.plane.apply(self.crd(*versions, **settings))
        self.plane.wait_until_established(f"widgets.{self.group}")

    def apply(self, name, spec, *, version="v1", manager="test"):
        body = builders.widget(name, spec, group=self.group, version=version, namespace=self.namespace)
        flags = ["--server-side", f"--field-manager={manager}"]
        self.plane.kubectl("apply", *flags, "-f", "-", stdin=json.dumps(body))

    def impact(self, old, new, *, cluster=None, namespace=None):
        [finding] = compared(self.folder, old, new).breaking_changes
        return self.examine(finding, cluster=cluster, namespace=namespace)

    def examine(self, finding, *, cluster=None, namespace=None, stock=None):
        """`namespace` narrows it to that one."""
        examiner = ClusterExaminer(
            cluster or self.cluster, namespace or self.namespace, all_namespaces=not namespace
        )
        return examiner.examine([finding], stock or Stock([self.group]))[finding.id]

    def define(self, kind, group=None, name="v1"):
        """A kind that keeps whatever it is given."""
        definition = builders.crd(version(FREE, name), kind=kind, group=group or self.group)
        if definition["spec"]["group"].endswith("k8s.io"):
            definition["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved"}
        self.plane.apply(definition)
        self.plane.wait_until_established(definition["metadata"]["name"])

    def about_field(self, path, **details):
        return about("Field", path, group=self.group, version="v1", kind="Widget", **details)

    def limit_impact(self, **options):
        return self.impact(self.crd(), self.crd(version(LIMITED)), **options)

    def cluster_for(self, *grants):
        """A client with only these rights, each the arguments of `kubectl create role` or `clusterrole`."""
        self.plane.kubectl("create", "serviceaccount", "reader", "-n", self.namespace)
        for role, resource in grants:
            scope = ["-n", self.namespace, self.group]
            self.plane.kubectl("create", role, *scope, "--verb=get,list", f"--resource={resource}")
            subject = f"--serviceaccount={self.namespace}:reader"
            self.plane.kubectl("create", f"{role}binding", *scope, f"--{role}={self.group}", subject)
        return Cluster(str(self.plane.kubeconfig_for(self.namespace, "reader")))


@pytest.fixture
def provider(control_plane, namespace, tmp_path):
    return Provider(control_plane, namespace, tmp_path)


def names(affected):
    return [each.name for each in affected.objects]


def test_an_object_is_named_until_it_is_fixed(provider):
    provider.install()
    provider.apply("west", {"size": 9})
    provider.apply("east", {"size": 1})
    named = {"kind": "Widget", "namespace": provider.namespace, "name": "west", "fields": ["spec.size"]}
    assert provider.limit_impact().to_json() == {"count": 1, "objects": [named]}

    provider.apply("west", {"size": 5})
    assert provider.limit_impact().proved_none


@pytest.mark.parametrize("levels", [150, 900])
def test_an_object_that_is_nested_too_deeply_proves_nothing(provider, levels):
    provider.install(version(FREE))
    held = {"apiVersion": f"{provider.group}/v1", "kind": "Widget", "spec": {"size": 9}}
    for _ in range(levels):
        held = {"inner": held}
    provider.apply("deep", held)
    assert not provider.limit_impact().proved_none


def test_every_page_is_counted_and_each_kind_is_listed_once(provider, monkeypatch):
    monkeypatch.setattr("releasefeed.cluster.client._PAGE_SIZE", 10)
    monkeypatch.setattr("releasefeed.cluster.objects._READ_AHEAD", 10)
    provider.install(version(), OLD)
    provider.apply("w00", {"size": 9})
    path = path_of(f"{provider.group}/v1", "widgets", provider.namespace)
    for number in range(1, 25):
        provider.cluster.request(
            "POST", path, body=builders.widget(f"w{number:02}", {"size": 9}, group=provider.group)
        )
    new = provider.crd(version(LIMITED), version(fields(), "v0", storage=False))
    findings = compared(provider.folder, provider.crd(version(), OLD), new).breaking_changes
    listed, items = [], provider.cluster.items
    monkeypatch.setattr(
        provider.cluster, "items", lambda path, **how: listed.append(path) or items(path, **how)
    )

    examiner = ClusterExaminer(provider.cluster, provider.namespace, all_namespaces=True)
    examiner.examine(findings, Stock([provider.group]))
    impacts = examiner.examine(findings, Stock([provider.group])).values()

    assert [(each.count, names(each)) for each in impacts] == [(25, [f"w{n:02}" for n in range(20)])] * 2
    assert sum(path.endswith("/widgets") for path in listed) == 1


def test_a_removed_version_names_the_managers_that_still_write_it(provider):
    provider.install(version(), OLD)
    provider.apply("aged", {"size": 1}, version="v0", manager="flux")
    provider.apply("fresh", {"size": 1})
    change = provider.crd(version(), OLD), provider.crd()

    affected = provider.impact(*change)
    assert (names(affected), affected.managers, affected.unproved) == (["aged"], ["flux"], None)

    provider.apply("aged", {"size": 1}, manager="flux")
    assert provider.impact(*change).proved_none

    wipe = '{"metadata": {"managedFields": [{}]}}'
    provider.plane.kubectl(
        "patch", f"widgets.{provider.group}/aged", "-n", provider.namespace, "--type=merge", "-p", wipe
    )
    assert "no managedFields" in provider.impact(*change).unproved


def test_a_version_in_stored_versions_is_affected_without_any_object(provider):
    provider.install(version(name="v0"))
    provider.install(version(), OLD)
    change = provider.crd(version(), OLD), provider.crd()
    name = f"widgets.{provider.group}"
    assert provider.impact(*change).to_json()["objects"] == [
        {"kind": "CustomResourceDefinition", "name": name, "fields": ["status.storedVersions"]}
    ]

    trim = '{"status": {"storedVersions": ["v1"]}}'
    provider.plane.kubectl("patch", "crd", name, "--subresource=status", "--type=merge", "-p", trim)
    assert provider.impact(*change).proved_none


def test_a_version_of_a_later_hop_is_unproved_while_there_are_objects(provider):
    provider.install()
    later = version(name="v2", storage=False)
    changes = [
        (provider.crd(version(), later), provider.crd(version(), version(LIMITED, "v2", storage=False))),
        (provider.crd(version(), later), provider.crd()),
    ]
    assert all(provider.impact(*change).proved_none for change in changes)

    provider.apply("any", {"size": 1})
    assert all("does not serve v2 yet" in provider.impact(*change).unproved for change in changes)


def test_only_a_version_older_than_the_installed_ones_is_not_waited_for(provider):
    provider.install()
    provider.apply("any", {"size": 1})

    def removal_of(name):
        return provider.impact(provider.crd(version(), version(name=name, storage=False)), provider.crd())

    assert removal_of("v1alpha3").proved_none
    for name in ("v2alpha1", "v1api20200101"):
        assert f"does not serve {name} yet" in removal_of(name).unproved


def test_a_kind_that_is_not_installed_has_no_objects_unless_the_provider_is_missing(provider):
    change = [provider.crd(), provider.crd(kind="Gadget")], provider.crd()
    assert "no CRD of the provider's API groups" in provider.impact(*change).unproved
    provider.install()
    assert provider.impact(*change).proved_none


def test_a_new_scope_is_in_the_way_even_without_objects(provider):
    provider.install()
    assert "must be deleted" in provider.impact(provider.crd(), provider.crd(scope="Cluster")).unproved


def test_an_atomic_map_hits_only_objects_that_two_managers_share(provider):
    tags = {"type": "object", "additionalProperties": {"type": "string"}}
    granular, atomic = (
        version(fields(tags=tags)),
        version(fields(tags=tags | {"x-kubernetes-map-type": "atomic"})),
    )
    provider.install(granular)
    provider.apply("own", {"tags": {"a": "1", "b": "2"}})
    provider.apply("shared", {"tags": {"a": "1"}})
    provider.apply("shared", {"tags": {"b": "2"}}, manager="other")
    assert names(provider.impact(provider.crd(granular), provider.crd(atomic))) == ["shared"]


def test_one_namespace_never_proves_anything(provider):
    provider.install()
    provider.apply("west", {"size": 9})
    own, other = (
        provider.limit_impact(namespace=provider.namespace),
        provider.limit_impact(namespace="default"),
    )
    assert (names(own), names(other), other.unproved) == (["west"], [], "only namespace default was examined")


def test_a_forbidden_list_names_the_missing_right(provider):
    provider.install()
    cluster = provider.cluster_for(("clusterrole", "customresourcedefinitions"))
    expected = f"cannot list widgets.{provider.group}: forbidden; grant that right"
    wait_until(lambda: provider.limit_impact(cluster=cluster).unproved == expected)
    assert provider.limit_impact(cluster=cluster).forbidden
    assert not provider.limit_impact(namespace="default").forbidden


def test_objects_are_named_with_rights_that_end_at_the_feeds_namespace(provider):
    provider.install()
    provider.apply("west", {"size": 9})
    options = {"cluster": provider.cluster_for(("role", f"widgets.{provider.group}"))}

    wait_until(lambda: names(provider.limit_impact(**options)) == ["west"])
    assert (
        "cannot list customresourcedefinitions.apiextensions.k8s.io"
        in provider.limit_impact(**options).unproved
    )


def test_a_conversion_webhook_that_is_down_proves_nothing(provider):
    provider.install(version(), OLD)
    provider.apply("west", {"size": 1})
    webhook = {
        "conversionReviewVersions": ["v1"],
        "clientConfig": {"url": f"https://127.0.0.1:{free_port()}"},
    }
    provider.install(version(), OLD, conversion={"strategy": "Webhook", "webhook": webhook})
    change = provider.crd(version(), OLD), provider.crd(version(), version(LIMITED, "v0", storage=False))

    wait_until(lambda: f"cannot list widgets.{provider.group}" in (provider.impact(*change).unproved or ""))
    provider.install(version(), OLD, conversion={"strategy": "None"})


def test_an_api_server_that_is_down_proves_nothing(provider):
    kubeconfig = provider.folder / "kubeconfig"
    closed = f"https://127.0.0.1:{free_port()}"
    kubeconfig.write_text(provider.plane.kubeconfig.read_text().replace(provider.plane.url, closed))
    affected = provider.limit_impact(cluster=Cluster(str(kubeconfig)))
    assert affected.unproved.endswith("the API server gave no answer")


def test_a_list_that_stops_being_atomic_hits_those_who_applied_it(provider):
    pools = {"type": "array", "items": fields(["name"], name={"type": "string"})}
    keyed = {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    atomic = version(fields(pools=pools))
    provider.install(atomic)
    provider.apply("applied", {"pools": [{"name": "a"}]})
    provider.apply("without", {})
    created = builders.widget("created", {"pools": [{"name": "a"}]}, group=provider.group)
    provider.cluster.request(
        "POST", path_of(f"{provider.group}/v1", "widgets", provider.namespace), body=created
    )
    affected = provider.impact(provider.crd(atomic), provider.crd(version(fields(pools=pools | keyed))))
    assert (outcome(affected), affected.unproved) == ({"applied": ["spec.pools"]}, None)


def test_a_default_that_is_added_hits_the_objects_that_leave_the_field_out(provider):
    provider.install()
    provider.apply("sized", {"size": 1})
    provider.apply("unsized", {})
    defaulted = provider.crd(version(fields(size={"type": "integer", "default": 3})))
    assert outcome(provider.impact(provider.crd(), defaulted)) == {"unsized": ["spec.size"]}


def test_a_field_that_a_default_filled_in_counts_as_left_out(provider):
    provider.install(version(fields(size={"type": "integer", "default": 3}, zone={"type": "string"})))
    provider.apply("sized", {"size": 3})
    provider.apply("unsized", {"zone": "a"})
    assert names(provider.examine(provider.about_field("spec.size", affects="Unset"))) == ["unsized"]


def test_a_move_names_only_what_people_wrote(provider):
    old = version(fields(legacy={"type": "string"}, history={"type": "integer", "default": 1}))
    provider.install(old)
    provider.apply("written", {"legacy": "x"}, manager="flux")
    provider.apply("generated", {"legacy": "x"}, manager="manager")
    new = provider.crd(
        old,
        version(fields(size={"type": "boolean"}), "v2", storage=False),
        conversion={"strategy": "Webhook"},
    )
    [move] = compared(provider.folder, provider.crd(old), new).migrations

    affected = provider.examine(move)

    assert outcome(affected) == {"written": ["metadata.managedFields", "spec.legacy"]}
    assert (affected.managers, [each.from_ for each in affected.moves]) == (["flux"], ["spec.legacy"])


def test_subjects_get_the_same_answers_live_as_in_manifests(provider):
    name, in_namespace = f"{provider.namespace}-controller", {"namespace": provider.namespace}
    container = CONTAINER.model_copy(update={"workload": name, "image": name})
    stock = Stock([provider.group], [container], [(provider.group, "Widget"), (provider.group, "Bundle")])
    west = builders.widget(
        "west", {"size": 9}, group=provider.group, labels={"a.test/tier": "a"}, **in_namespace
    )
    bundle = west | {
        "kind": "Bundle",
        "metadata": {"name": "bundle"} | in_namespace,
        "spec": {"held": [west]},
    }
    objects = [west, bundle, controller("--legacy", name=name, image=name, **in_namespace)]
    objects[2]["metadata"]["labels"] = {name: "a"}
    expected = [
        (about("Flag", "--legacy"), {name: ["--legacy"]}),
        (about("Flag", "--port"), "none"),
        (about("FeatureGate", "Guard", affects="Unset", value="false"), {name: ["--feature-gates"]}),
        (about("Variable", "REGION"), "none"),
        (about("Kind", "Bundle"), {"bundle": None}),
        (provider.about_field("spec.size"), {"west": ["spec.size"], "bundle": ["spec.held[*].spec.size"]}),
        (provider.about_field("spec.size", value="8"), "none"),
        (provider.about_field("spec.size", affects="Unset"), "none"),
        (about("APIVersion", f"{provider.group}/v0"), "none"),
        (about("Annotation", "a.test/skip", kind="Widget"), "none"),
        (
            about("Label", "a.test/tier", kind="Widget"),
            {
                "west": ['metadata.labels["a.test/tier"]'],
                "bundle": ['spec.held[*].metadata.labels["a.test/tier"]'],
            },
        ),
        (about("Label", name, kind="Widget"), {name: [f"metadata.labels.{name}"]}),
        (about("Metric", "widget_errors"), "unproved"),
    ]
    provider.install()
    provider.define("Bundle")
    provider.plane.apply(*objects)
    file = builders.write(provider.folder / "all.yaml", *objects)

    for finding, answer in expected:
        assert outcome(provider.examine(finding, stock=stock)) == answer, finding.subjects
        assert outcome(in_manifests(file, finding, stock)) == answer, finding.subjects

    assert "not the provider's" in provider.examine(about("Annotation", "a.test/skip"), stock=stock).unproved
    provider.plane.kubectl("delete", "deployment", name, "-n", provider.namespace)
    assert (
        provider.examine(about("Flag", "--legacy"), stock=stock).unproved
        == f"the installed Deployment {name} was not seen"
    )


def test_an_object_that_another_holds_as_text_is_judged(provider):
    provider.install()
    provider.install(version(fields(manifest={"type": "string"})), kind="Addon")
    text = f"apiVersion: {provider.group}/v1\nkind: Widget\nspec: {{size: 9}}\n"
    provider.plane.wait_until_established(f"addons.{provider.group}")
    provider.plane.apply(
        builders.widget(
            "addon", {"manifest": text}, kind="Addon", group=provider.group, namespace=provider.namespace
        )
    )
    assert outcome(provider.limit_impact()) == {"addon": ["spec.manifest.spec.size"]}


def test_a_dashboard_in_a_config_map_is_named(provider):
    metadata = {"name": "board", "namespace": provider.namespace, "labels": {"grafana_dashboard": "1"}}
    metric = f"{provider.group.partition('.')[0]}_errors"
    provider.plane.apply(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"board": metric}}
    )
    assert outcome(provider.examine(about("Metric", metric))) == {"board": ["data.board"]}


def test_a_cluster_class_is_judged_with_its_patches(tmp_path):
    with ControlPlane() as plane:  # Its own, since a class is examined for every provider.
        provider = Provider(plane, "default", tmp_path)
        provider.install(version(FREE))
        provider.define("ClusterClass", "cluster.x-k8s.io", "v1beta1")
        provider.apply("base", {"script": "echo ${HOME}"})
        script = fields(script={"type": "string"})
        change = (
            provider.crd(version(script)),
            provider.crd(version(fields(script={"type": "string", "maxLength": 20}))),
        )

        def impact_of(**source):
            operation = {"op": "replace", "path": "/spec/script"} | source
            plane.apply(cluster_class(operation, kind="Widget", group=provider.group))
            affected = provider.impact(*change)
            return outcome(affected), bool(affected.unproved)

        assert impact_of(value="echo ${USER}") == ("none", False)
        assert impact_of(value="x" * 21) == ({"small": ["spec.script"]}, False)
        assert impact_of(valueFrom={"variable": "script"}) == ({"small": ["spec.script"]}, True)


def test_the_azure_cluster_with_the_subnet_role_all_is_named(provider, corpus):
    old, new = (corpus / "crds" / "cluster-api-provider-azure" / f"v1.{minor}.0.yaml" for minor in (16, 17))
    [crd] = [
        each
        for each in load_documents(old.read_text(), "old")
        if each["spec"]["names"]["kind"] == "AzureCluster"
    ]
    comparison = compare_crds([old], [new])
    [finding] = comparison.breaking_changes
    provider.plane.apply(crd)
    provider.plane.wait_until_established(crd["metadata"]["name"])

    def impact_with(**roles):
        for name, role in roles.items():
            spec = {"location": "westus", "networkSpec": {"subnets": [{"name": "main", "role": role}]}}
            kind = {"kind": "AzureCluster", "group": crd["spec"]["group"], "version": "v1beta1"}
            provider.plane.apply(builders.widget(name, spec, namespace=provider.namespace, **kind))
        return provider.examine(finding, stock=Stock(comparison.groups))

    try:
        assert names(impact_with(west="all", east="node")) == ["west"]
        assert impact_with(west="node").proved_none
    finally:
        provider.plane.kubectl("delete", "crd", crd["metadata"]["name"])
