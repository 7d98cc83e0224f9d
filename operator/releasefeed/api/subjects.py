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
