"""What a release says that it runs with."""

from pydantic import Field

from releasefeed.api.model import Model


class Compatibility(Model):
    contract: str = Field("", description="The Cluster API contract, from metadata.yaml.")
    contract_unknown: str | None = Field(
        None, description="Why the release's metadata.yaml gave no contract."
    )
    kubernetes: str = Field("", description="The Kubernetes minimum that the notes state, such as >=1.28.")
    kubernetes_max: str | None = Field(None, description="The highest minor for the management cluster.")
    workload_min: str | None = Field(None, description="The lowest Kubernetes minor for workload clusters.")
    workload_max: str | None = Field(None, description="The highest Kubernetes minor for workload clusters.")
    built_against: str | None = Field(None, description="The Cluster API version that it was built against.")
    cert_manager: str | None = Field(None, description="The cert-manager that its clusterctl installs.")
