"""What a finding is about, as things that can be looked up in a cluster."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.model import Model


class SubjectType(StrEnum):
    FLAG = "Flag"
    FEATURE_GATE = "FeatureGate"
    VARIABLE = "Variable"
    ENVIRONMENT = "Environment"
    KIND = "Kind"
    FIELD = "Field"
    API_VERSION = "APIVersion"
    ANNOTATION = "Annotation"
    LABEL = "Label"
    METRIC = "Metric"
    CONDITION = "Condition"


class Affects(StrEnum):
    """A removal hits those who set a thing. A new default or a new requirement hits those who do not."""

    SET = "Set"
    UNSET = "Unset"
    EITHER = "Either"


class Subject(Model):
    type: SubjectType = Field(description="What sort of thing it is.")
    name: str = Field(description="Its name: --flag, a gate, a kind, a field's path, group/version or a key.")
    affects: Affects | None = Field(None, description="Whom the change hits. Default: those who set it.")
    value: str | None = Field(
        None, description="The one value concerned, or the old default. Never a user's."
    )
    to: str | None = Field(None, description="Its new name or its new default.")
    group: str | None = Field(None, description="The API group of the objects that can hold it.")
    version: str | None = Field(None, description="Their API version.")
    kind: str | None = Field(None, description="Their kind.")
    workload: str | None = Field(None, description="The one workload concerned. Default: all the provider's.")


class Fate(StrEnum):
    """What a hop does to something in the install manifest."""

    KEPT = "Kept"
    REMOVED = "Removed"
    ADDED = "Added"
    # The API version that the hop adds lacks it, or alone has it.
    OLD_VERSION_ONLY = "OldVersionOnly"
    NEW_VERSION_ONLY = "NewVersionOnly"


class Referent(Subject):
    fate: Fate = Field(description="What becomes of it between the two releases.")


class ResolvedName(Model):
    name: str = Field(description="A name as the notes write it.")
    referents: list[Referent] = Field(
        default_factory=list, description="All that has this name in the two install manifests."
    )
    truncated: bool | None = Field(None, description="True if more things have it than are listed.")
