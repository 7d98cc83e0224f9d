"""What differs between the install manifests of two releases."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.changes import ImageTags, StockContainer
from releasefeed.api.finding import Findings
from releasefeed.api.subjects import ResolvedName


class CrdsState(StrEnum):
    COMPARED = "Compared"
    PENDING = "Pending"
    UNAVAILABLE = "Unavailable"
    NOT_CONFIGURED = "NotConfigured"


class Comparison(Findings):
    """What changed in the CRDs and components on the way to a release."""

    from_: str = Field("", alias="from", description="The release whose CRDs are the starting point.")
    state: CrdsState = Field(CrdsState.COMPARED, description="Whether the comparison was made.")
    message: str | None = Field(None, description="Why it was not.")
    groups: list[str] = Field(default_factory=list, description="The API groups of the provider's CRDs.")
    kinds: list[str] | None = Field(None, description="The kinds of both releases' CRDs, as Kind.group.")
    truncated: bool | None = Field(None, description="True if a finding was cut for size.")
    left_out: list[str] | None = Field(None, description="What may belong to the manifests and was not read.")
    inputs: str | None = Field(None, description="A hash of what was compared.")
    containers: list[StockContainer] | None = Field(None, description="The starting release's containers.")
    images: list[ImageTags] | None = Field(None, description="The images that both releases run.")
    names: list[ResolvedName] | None = Field(None, description="What the names in the notes stand for.")
