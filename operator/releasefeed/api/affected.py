"""The objects that a finding hits, and what they are held against."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from releasefeed.api.changes import StockContainer
from releasefeed.api.model import Model
from releasefeed.api.subjects import Subject
from releasefeed.api.versions import Version


@dataclass(frozen=True)
class Stock:
    """The provider as its install manifests ship it."""

    groups: Collection[str]
    # Those of the installed release, whichever hop a finding belongs to.
    containers: Sequence[StockContainer] = ()
    # Pairs of an API group and a kind. Providers share groups, so these tell its objects from others'.
    kinds: Collection[tuple[str, str]] = ()
    # The versions that the hops end in. A controller with such an image no longer shows what its user set.
    later: Collection[Version] = ()


class AffectedObject(Model):
    kind: str = Field(description="The object's kind.")
    namespace: str | None = Field(None, description="Its namespace.")
    name: str = Field(description="Its name.")
    file: str | None = Field(None, description="With --manifests, its file.")
    line: int | None = Field(None, description="With --manifests, its line.")
    fields: list[str] | None = Field(None, description="The paths that are hit, never their values.")


class FieldMove(Model):
    kind: str = Field(description="The kind that has the field.")
    from_: str = Field(alias="from", description="A path that the objects set in the old API version.")
    to: str | None = Field(None, description="Its path in the new version, if the schemas show one.")


class Affected(Model):
    count: int = Field(0, description="How many objects are hit.")
    objects: list[AffectedObject] = Field(default_factory=list, description="The first of them.")
    managers: list[str] | None = Field(
        None, description="The field managers that still write the old version."
    )
    moves: list[FieldMove] | None = Field(None, description="What they set that a new API version lacks.")
    unproved: str | None = Field(None, description="Why more objects than these may be hit.")
    # Neither is stored or printed: the finding's subjects that hit, and whether a right was missing.
    subjects: SkipJsonSchema[list[Subject]] = Field(default_factory=list, exclude=True)
    forbidden: SkipJsonSchema[bool] = Field(False, exclude=True)

    @property
    def proved_none(self) -> bool:
        return self.count == 0 and self.unproved is None
