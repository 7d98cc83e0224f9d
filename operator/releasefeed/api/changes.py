"""How two releases' install manifests differ: in their CRDs, or in the components beside them."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.model import Model


class ManifestChange(StrEnum):
    NONE = ""
    CRD_REMOVED = "CRDRemoved"
    VERSION_REMOVED = "VersionRemoved"
    VERSION_UNSERVED = "VersionUnserved"
    SCOPE_CHANGED = "ScopeChanged"
    FIELD_REMOVED = "FieldRemoved"
    FIELD_REQUIRED = "FieldRequired"
    TYPE_CHANGED = "TypeChanged"
    ENUM_NARROWED = "EnumNarrowed"
    LIMIT_TIGHTENED = "LimitTightened"
    PATTERN_CHANGED = "PatternChanged"
    DEFAULT_CHANGED = "DefaultChanged"
    RULE_ADDED = "RuleAdded"
    NULLABLE_REMOVED = "NullableRemoved"
    LIST_TYPE_CHANGED = "ListTypeChanged"
    VERSION_DEPRECATED = "VersionDeprecated"
    STORAGE_MOVED = "StorageMoved"
    UNRECOGNIZED = "Unrecognized"
    # An API version that the hop adds. The finding is the whole move to it.
    VERSION_ADDED = "VersionAdded"
    # Those of basis Components.
    FLAG_REMOVED = "FlagRemoved"
    FLAG_DEFAULT_CHANGED = "FlagDefaultChanged"
    GATE_REMOVED = "GateRemoved"
    GATE_DEFAULT_CHANGED = "GateDefaultChanged"
    VARIABLE_REMOVED = "VariableRemoved"
    VARIABLE_REQUIRED = "VariableRequired"
    VARIABLE_DEFAULT_CHANGED = "VariableDefaultChanged"
    ENVIRONMENT_REMOVED = "EnvironmentRemoved"
    ENVIRONMENT_CHANGED = "EnvironmentChanged"
    WORKLOAD_REMOVED = "WorkloadRemoved"
    WORKLOAD_MOVED = "WorkloadMoved"
    CONFIG_CHANGED = "ConfigChanged"
    CONFIG_REQUIRED = "ConfigRequired"
    PORT_CHANGED = "PortChanged"
    SELECTOR_CHANGED = "SelectorChanged"
    CRD_HANDED_OVER = "CRDHandedOver"


class Resource(Model):
    group: str = Field("", description="The API group.")
    version: str = Field("", description="The API version.")
    kind: str = Field("", description="The kind.")
    field: str = Field("", description="The path in the object, such as spec.subnets[*].role.")
    constraint: str | None = Field(None, description="Schema only: the new constraint on this path.")
    context: str | None = Field(
        None, description="Schema only: what else of the schema it takes to judge an object, as JSON."
    )


class StockContainer(Model):
    """A container as the provider's manifest ships it. What a cluster has besides, its user added."""

    kind: str = Field(description="The workload's kind.")
    namespace: str = Field("", description="The workload's namespace.")
    workload: str = Field(description="The workload's name.")
    name: str = Field(description="The container's name.")
    image: str = Field("", description="The last part of its image's name.")
    args: list[str] = Field(default_factory=list, description="Its command and arguments, as written.")
    env: dict[str, str] = Field(default_factory=dict, description="Its environment. A reference is empty.")


class ImageTags(Model):
    image: str = Field(description="The last part of an image's name.")
    from_: str = Field(alias="from", description="Its tag in the starting release.")
    to: str = Field(description="Its tag in this release.")
