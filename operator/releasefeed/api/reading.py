"""What the reader understood of an entry, as data, so that a plan parses no English."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.model import Model


class Effect(StrEnum):
    """What an entry does to the things that it names."""

    REMOVES = "Removes"
    RENAMES = "Renames"
    DEFAULTS = "Defaults"
    REQUIRES = "Requires"
    RESTRICTS = "Restricts"
    ADDS = "Adds"
    ANNOUNCES = "Announces"
    REVERTS = "Reverts"
    OTHER = "Other"


class Reading(Model):
    effect: Effect = Field(Effect.OTHER, description="What it does to the things that it names.")
    names: list[str] = Field(default_factory=list, description="The names in it, to be resolved.")
    proper_nouns: list[str] = Field(default_factory=list, description="Its words that may be kinds.")
    scopes: list[str] = Field(default_factory=list, description="The labels that it is filed under.")
    words: str = Field("", description="The stems of its telling words, to compare it with other entries.")
    complete: bool | None = Field(None, description="True if it says no more than its effect on its names.")
    about_code: bool | None = Field(
        None, description="True if it reads as a change to Go code, unless a name shows otherwise."
    )
    about_go_type: bool | None = Field(None, description="True if it tells how a field is typed in Go.")
    about_shape: bool | None = Field(
        None, description="True if it tells how an API is laid out, false if how the product acts."
    )
    one_minor_at_a_time: bool | None = Field(None, description="True if it only says to skip no minor.")
    core_version: str | None = Field(None, description="The Cluster API that it is now built against.")
    kubernetes_minimum: str | None = Field(None, description="The minimum that is all that it states.")


class Revert(Model):
    words: str = Field(description="The stems of the reverted entry's telling words.")
    pull_request: str | None = Field(None, description="The pull request that is reverted, if it is named.")
    text: str = Field(description="The provider's own words.")
