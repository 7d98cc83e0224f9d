"""A finding: one change, with its evidence."""

from enum import StrEnum

from pydantic import Field

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.model import Model
from releasefeed.api.reading import Reading
from releasefeed.api.subjects import Subject


class Basis(StrEnum):
    DECLARED = "Declared"
    INFERRED = "Inferred"
    SCHEMA = "Schema"
    COMPONENTS = "Components"

    @property
    def from_notes(self) -> bool:
        return self in (Basis.DECLARED, Basis.INFERRED)


class Audience(StrEnum):
    OPERATORS = "Operators"
    DEVELOPERS = "Developers"
    COMMAND_LINE = "CommandLine"


class Timing(StrEnum):
    BEFORE = "Before"
    AFTER = "After"


class Rename(Model):
    from_: str = Field(alias="from", description="The old name.")
    to: str = Field(description="The new name.")


class Step(Model):
    text: str = Field("", description="What to do, in the provider's words.")
    command: str = Field("", description="The provider's command for it. releasefeed never runs one.")


class Finding(Model):
    id: str = Field(description="What to acknowledge. A backport of the same change has the same id.")
    title: str = Field(description="One line, without markup.")
    description: str = Field("", description="The provider's own words, or what changed in the schema.")
    basis: Basis = Field(
        Basis.DECLARED,
        description="Declared: the notes flag it. Inferred: from their wording. Schema: from the CRDs. "
        "Components: from the rest of the install manifest.",
    )
    audience: Audience = Field(
        Audience.OPERATORS,
        description="Developers: only importers of the provider's code are hit. "
        "CommandLine: only users of the provider's own tool.",
    )
    component: str = Field("", description="The sub-heading or scope that the notes give.")
    impact: str = Field("", description="The notes' own impact line.")
    url: str = Field("", description="The evidence: a pull request, a guide or the release.")
    subjects: list[Subject] = Field(default_factory=list, description="What it is about.")
    reading: Reading | None = Field(None, description="Notes only: what the reader understood of it.")
    resources: list[Resource] = Field(default_factory=list, description="The kinds and fields named.")
    renames: list[Rename] = Field(default_factory=list, description="Old and new names.")
    change: ManifestChange = Field(ManifestChange.NONE, description="How the install manifest changed.")
    constraint: str = Field("", description="Schema only: the new limit, values, pattern or rule.")
    pull_request: str | None = Field(None, description="The pull request that made the change.")
    rule: str | None = Field(None, description="The name of the reader's rule that classified the entry.")
    advisories: list[str] | None = Field(None, description="Security only: the CVE and GHSA ids.")
    informational: bool | None = Field(
        None, description="Schema only: true for a default newly added, which never blocks an upgrade."
    )
    truncated: bool | None = Field(None, description="True if part of this finding was cut for size.")


class Migration(Finding):
    required: bool = Field(True, description="False where the notes only offer or recommend it.")
    timing: Timing = Field(Timing.BEFORE, description="Whether to do it before or after the upgrade.")
    addresses: list[str] = Field(default_factory=list, description="The ids of the findings that it answers.")
    steps: list[Step] = Field(default_factory=list, description="The steps, in order.")


class Findings(Model):
    breaking_changes: list[Finding] = Field(
        default_factory=list, description="What worked before and may now fail or behave differently."
    )
    migrations: list[Migration] = Field(default_factory=list, description="What users are told to do.")
    deprecations: list[Finding] = Field(default_factory=list, description="What still works, but will go.")

    @property
    def findings(self) -> list[Finding]:
        return [*self.breaking_changes, *self.migrations, *self.deprecations]

    @property
    def names_to_resolve(self) -> set[str]:
        readings = filter(None, (finding.reading for finding in self.findings))
        return {name for each in readings for name in (*each.names, *each.proper_nouns, *each.scopes)}
