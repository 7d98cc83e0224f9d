"""What is known to have changed in Cluster API and its Azure provider."""

import orjson
import pytest

from releasefeed.api.fitting import fit_release
from releasefeed.api.release import Release
from releasefeed.schemas.compare import compare_crds


@pytest.fixture
def hop(corpus):
    def compare(project, old, new):
        folder = corpus / "crds" / project
        return compare_crds([folder / f"v1.{old}.0.yaml"], [folder / f"v1.{new}.0.yaml"])

    return compare


def resources(comparison, change):
    findings = [*comparison.breaking_changes, *comparison.migrations]
    return [resource for finding in findings if finding.change == change for resource in finding.resources]


@pytest.mark.parametrize(
    ("old", "new", "titles"),
    [
        (
            11,
            12,
            [
                "AzureManagedControlPlane changes the default of spec.loadBalancerSKU "
                'from none to "Standard"',
                "AzureMachinePool no longer has spec.nodeDrainTimeout",
                "AzureManagedControlPlane now requires spec.identityRef",
            ],
        ),
        (12, 14, []),
        (14, 15, ["AzureManagedControlPlaneTemplate now requires spec.template.spec.resourceGroupName"]),
        (15, 16, []),
        (16, 17, ['AzureCluster no longer accepts subnet role "all"']),
        (
            24,
            25,
            [
                f"Azure{kind} is removed"
                for kind in ("ServicePrincipal", "SystemAssignedIdentity", "UserAssignedIdentity")
            ],
        ),
    ],
)
def test_azure_provider(hop, old, new, titles):
    findings = hop("cluster-api-provider-azure", old, new).breaking_changes
    assert [finding.title for finding in findings if not finding.informational] == titles


def test_the_subnet_role_is_found_on_four_paths(hop):
    paths = [
        resource.field for resource in resources(hop("cluster-api-provider-azure", 16, 17), "EnumNarrowed")
    ]
    assert (len(paths), "spec.networkSpec.subnets[*].role" in paths) == (4, True)


@pytest.mark.parametrize(
    ("old", "new", "change", "count"),
    [
        (5, 6, "VersionRemoved", 11),
        (5, 6, "VersionUnserved", 13),
        (10, 11, "StorageMoved", 17),
        (12, 13, "VersionRemoved", 24),
    ],
)
def test_cluster_api_versions(hop, old, new, change, count):
    assert len(resources(hop("cluster-api", old, new), change)) == count


def test_cluster_apis_size_limits_are_a_few_findings_that_fit_in_an_object(hop):
    comparison = hop("cluster-api", 7, 10)
    limits = {(each.kind, each.field): each.constraint for each in resources(comparison, "LimitTightened")}

    assert len(limits) > 500
    assert limits["KubeadmConfig", "spec.files[*].content"] == "minLength: 1, maxLength: 10240"
    assert sum(finding.change == "LimitTightened" for finding in comparison.breaking_changes) == 2
    assert len(orjson.dumps(comparison.to_json())) < 128 * 1024


def test_cluster_apis_move_to_v1beta2_is_one_finding_that_is_stored_whole(corpus):
    folder = corpus / "upgrades" / "cluster-api" / "components"
    comparison = compare_crds([folder / "v1.10.0.yaml"], [folder / "v1.11.0.yaml"])
    release = Release(version="v1.11.0", hop=comparison)
    release.set_own_comparison(comparison)

    [move] = [each for each in fit_release(release).hop.findings if each.change == "VersionAdded"]

    paths = {(each.kind, each.name): each.to for each in move.subjects}
    assert (len({each.kind for each in move.resources}), move.truncated) == (17, None)
    assert paths["MachineDeployment", "spec.rolloutAfter"] == "spec.rollout.after"
    assert paths["Cluster", "spec.topology.class"] == "spec.topology.classRef.name"
    assert paths["ClusterClass", "spec.controlPlane.ref"] == "spec.controlPlane.templateRef"
    assert paths["Cluster", "spec.topology.rolloutAfter"] is None
