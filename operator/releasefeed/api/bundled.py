"""What a bundled provider changes over the range that one hop of its host moves it."""

from pydantic import Field

from releasefeed.api.comparison import Comparison
from releasefeed.api.finding import Findings
from releasefeed.api.model import Model


class BundledRelease(Findings):
    version: str = Field(description="The bundled provider's release whose notes and guides say this.")


class BundledChanges(Model):
    name: str = Field(description="The preset of the provider that is bundled.")
    from_: str = Field(alias="from", description="Its version before the hop.")
    to: str = Field(description="Its version after the hop.")
    releases: list[BundledRelease] = Field(
        default_factory=list, description="The findings of its notes and guides, lowest release first."
    )
    comparison: Comparison | None = Field(None, description="What differs between its CRDs at the two ends.")
    unread: list[str] = Field(default_factory=list, description="What could not be read, and why.")
