"""A provider as it is installed: which version, by what, and the object that says so."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.model import Model

# The Cluster API operator's kind for each of clusterctl's types of provider.
OPERATOR_KINDS = {
    "core": "CoreProvider",
    "bootstrap": "BootstrapProvider",
    "control-plane": "ControlPlaneProvider",
    "infrastructure": "InfrastructureProvider",
    "addon": "AddonProvider",
    "ipam": "IPAMProvider",
    "runtime-extension": "RuntimeExtensionProvider",
}
OPERATOR_GROUP = "operator.cluster.x-k8s.io"
CORE_COMPONENT = "cluster-api"


class Installer(StrEnum):
    CLUSTERCTL = "Clusterctl"
    CLUSTER_API_OPERATOR = "ClusterAPIOperator"
    HELM = "Helm"
    FLUX = "Flux"
    ARGO_CD = "ArgoCD"
    MANIFESTS = "Manifests"


class Installation(Model):
    component: str = Field(
        description="clusterctl's name for it, such as infrastructure-azure, or its preset."
    )
    version: str | None = Field(None, description="The version that runs, if it could be read.")
    contract: str | None = Field(None, description="The contract that the Cluster API operator recorded.")
    installer: Installer = Field(description="What installed it, and so what upgrades it.")
    namespace: str = Field("", description="The namespace of the installer's object or Helm release.")
    name: str = Field("", description="Its name.")
    file: str | None = Field(None, description="In a Git repository, the file that gives its version.")


def component_name(kind: str, name: str) -> str:
    """clusterctl's name for one of the Cluster API operator's provider objects."""
    provider_type = next(each for each, known in OPERATOR_KINDS.items() if known == kind)
    return name if provider_type == "core" else f"{provider_type}-{name.removeprefix(f'{provider_type}-')}"


def split_component(component: str) -> tuple[str, str]:
    """clusterctl's type and name: control-plane-kubeadm gives ("control-plane", "kubeadm")."""
    provider_type = next((each for each in OPERATOR_KINDS if component.startswith(f"{each}-")), "core")
    return provider_type, component.removeprefix(f"{provider_type}-")


def split_image(image: str) -> tuple[str, str]:
    """The last part of the name, and the tag."""
    name, _, tag = image.partition("@")[0].rpartition("/")[2].partition(":")
    return name, tag
