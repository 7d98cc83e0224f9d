"""The objects that a finding hits."""

from pydantic import Field

from releasefeed.api.model import Model


class AffectedObject(Model):
    kind: str = Field(description="The object's kind.")
    namespace: str | None = Field(None, description="Its namespace.")
    name: str = Field(description="Its name.")
    file: str | None = Field(None, description="With --manifests, its file.")
    line: int | None = Field(None, description="With --manifests, its line.")
    fields: list[str] | None = Field(None, description="The paths that are hit, never their values.")


class Affected(Model):
    count: int = Field(0, description="How many objects are hit.")
    objects: list[AffectedObject] = Field(default_factory=list, description="The first of them.")
    managers: list[str] | None = Field(
        None, description="The field managers that still write the old version."
    )
    unproved: str | None = Field(None, description="Why more objects than these may be hit.")

    @property
    def proved_none(self) -> bool:
        return self.count == 0 and self.unproved is None
