"""The state of a management cluster, as far as upgrades depend on it."""

from collections.abc import Sequence
from enum import Flag, auto

from pydantic import Field

from releasefeed.api.affected import AffectedObject
from releasefeed.api.installation import Installation
from releasefeed.api.model import Model
from releasefeed.api.versions import Version, parse_version


class Topic(Flag):
    """The parts of a cluster's facts that are read only for the feeds that need them."""

    CORE = auto()
    PLANNED_CORE = auto()  # the version that its feed has, where the cluster shows no Cluster API
    PROVIDERS = auto()
    WORKLOADS = auto()


class InstalledProvider(Model):
    name: str = Field(description="Its name in clusterctl's inventory, or else its feed's.")
    version: str | None = Field(None, description="The version that runs.")
    contract: str | None = Field(None, description="The Cluster API contract that this version declares.")
    built_against: str | None = Field(None, description="The Cluster API version that it was built against.")


class Workloads(Model):
    """A cluster whose control plane and machines differ is among those of each minor."""

    kubernetes: str = Field(description="A Kubernetes minor, such as 1.30.")
    count: int = Field(description="How many workload clusters run it.")
    objects: list[AffectedObject] = Field(default_factory=list, description="The first of them.")

    @classmethod
    def joined(cls, groups: Sequence["Workloads"], kubernetes: str) -> "Workloads":
        """Each cluster once, as far as the groups name theirs."""
        named = {(each.namespace, each.name): each for group in groups for each in group.objects}
        unnamed = sum(group.count - len(group.objects) for group in groups)
        return cls(kubernetes=kubernetes, count=len(named) + unnamed, objects=[*named.values()])


class ClusterFacts(Model):
    """What a release's requirements are held against."""

    kubernetes: str | None = Field(None, description="The API server's version.")
    workloads: list[Workloads] | None = Field(None, description="The workload clusters, by Kubernetes minor.")
    workloads_unseen: str | None = Field(None, description="Why there may be more workload clusters.")
    served_versions: list[str] | None = Field(None, description="The versions of cluster.x-k8s.io served.")
    core_contracts: list[str] | None = Field(None, description="The contracts that Cluster API here accepts.")
    providers: list[InstalledProvider] | None = Field(
        None, description="The providers that run here, Cluster API itself among them."
    )
    installations: list[Installation] = Field(
        default_factory=list, description="How each of their components was installed."
    )
    provider_contracts: dict[str, list[str]] | None = Field(
        None, description="The contracts that the labels on each provider's CRDs name."
    )
    unreadable: str | None = Field(None, description="Why the contracts could not be read.")

    @property
    def kubernetes_version(self) -> Version | None:
        # Vendors add suffixes, as in v1.30.0-eks-a737599, that would sort as prereleases.
        return parse_version((self.kubernetes or "").partition("-")[0].partition("+")[0])
