"""The state of a management cluster, as far as upgrades depend on it."""

from pydantic import Field

from releasefeed.api.model import Model


class ClusterFacts(Model):
    """What a release's requirements are held against."""

    kubernetes: str | None = Field(None, description="The API server's version.")
    core_contracts: list[str] | None = Field(None, description="The contracts that Cluster API here accepts.")
    provider_contracts: dict[str, list[str]] | None = Field(
        None, description="The contracts that each other provider here implements."
    )
    unreadable: str | None = Field(None, description="Why the contracts could not be read.")
