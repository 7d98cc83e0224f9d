"""The command for a hop fits the way that the provider was installed."""

import shlex

import pytest

from hack.testbed.widget import crd, install_crds, instance
from releasefeed.api.facts import ClusterFacts
from releasefeed.api.installation import Installation
from releasefeed.api.release import Release
from releasefeed.api.resolve import resolve_spec
from releasefeed.api.versions import version_of
from releasefeed.upgrade.inputs import PlanInputs
from releasefeed.upgrade.planner import make_plan


def hop(provider, installer=None, *components, namespace="system", name="it"):
    installations = [
        Installation(component=each, version="v1.9.0", installer=installer, namespace=namespace, name=name)
        for each in components
    ]
    releases = [Release(version="v1.9.0"), Release(version="v1.10.0")]
    facts = ClusterFacts(installations=installations)
    return make_plan(
        PlanInputs(resolve_spec({"provider": provider}), releases, version_of("v1.9.0"), facts)
    ).hops[0]


def words(command):
    return shlex.split(command.replace("\\\n", ""))


@pytest.mark.parametrize(
    ("installed", "flags"),
    [
        ([], "--core cluster-api:V --bootstrap kubeadm:V --control-plane kubeadm:V"),
        (["cluster-api", "bootstrap-talos", "infrastructure-azure"], "--core cluster-api:V"),
        (
            ["infrastructure-docker", "bootstrap-kubeadm", "cluster-api"],
            "--core cluster-api:V --bootstrap kubeadm:V --infrastructure docker:V",
        ),
    ],
)
def test_core_moves_with_those_released_with_it_that_are_installed(installed, flags):
    planned = hop("capi", "Clusterctl", *installed)
    expected = f"clusterctl upgrade apply {flags.replace('V', 'v1.10.0')} --wait-providers"
    assert [words(each) for each in planned.commands] == [expected.split()]
    assert "clusterctl v1.10.0" in planned.preparations[0].text


def test_kubeadm_catches_up_without_moving_a_core_that_is_further():
    versions = {"cluster-api": "v1.12.0", "bootstrap-kubeadm": "v1.9.0", "control-plane-kubeadm": "v1.9.0"}
    running = [
        Installation(component=name, version=each, installer="Clusterctl") for name, each in versions.items()
    ]
    releases = [Release(version="v1.9.0"), Release(version="v1.10.0")]
    spec, facts = resolve_spec({"provider": "kubeadm"}), ClusterFacts(installations=running)
    planned = make_plan(PlanInputs(spec, releases, version_of("v1.9.0"), facts)).hops[0]
    assert ("--core" in planned.commands[0], "kubeadm:v1.10.0" in planned.commands[0]) == (False, True)
    assert "clusterctl v1.12.0" in planned.preparations[0].text


def test_a_provider_takes_the_clusterctl_of_the_core_that_runs():
    assert (
        "clusterctl v1.9.0"
        in hop("capa", "Clusterctl", "cluster-api", "infrastructure-aws").preparations[0].text
    )


def test_helm_gets_the_release_and_its_name_stays_one_word():
    (command,) = hop("aso", "Helm", "aso", name="a; b").commands
    assert words(command)[:5] == ["helm", "upgrade", "a; b", "azure-service-operator", "--repo"]
    assert words(command)[6:10] == ["-n", "system", "--version", "v1.10.0"]


@pytest.mark.parametrize("installer", ["Flux", "ArgoCD", "Manifests"])
def test_no_other_installer_is_told_to_use_clusterctl(installer):
    planned = hop("capa", installer, "infrastructure-aws")
    assert (bool(planned.preparations and planned.verification), "clusterctl" in str(planned.to_json())) == (
        True,
        False,
    )


def test_the_cluster_api_operators_commands_work(control_plane, namespace):
    definition = crd("InfrastructureProvider", group="operator.cluster.x-k8s.io", version="v1alpha2")
    install_crds(control_plane, definition)
    done = {"installedVersion": "v1.10.0"}
    control_plane.apply(instance(definition, namespace, "aws", spec={"version": "v1.9.0"}, status=done))
    planned = hop("capa", "ClusterAPIOperator", "infrastructure-aws", namespace=namespace, name="aws")
    for command in (*planned.commands, planned.verification[0].command):
        control_plane.kubectl(*words(command)[1:])
    assert control_plane.get("infrastructureprovider", "aws", "-n", namespace)["spec"] == {
        "version": "v1.10.0"
    }
    control_plane.kubectl("delete", "crd", definition["metadata"]["name"])
