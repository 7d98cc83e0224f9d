"""The ProviderRelease kind. Field descriptions are what `kubectl explain` prints."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field

from releasefeed.api.bundled import BundledChanges
from releasefeed.api.changes import ImageTags, StockContainer
from releasefeed.api.comparison import Comparison, CrdsState
from releasefeed.api.compatibility import Compatibility
from releasefeed.api.finding import Finding, Findings
from releasefeed.api.model import Model
from releasefeed.api.reading import Revert
from releasefeed.api.subjects import ResolvedName
from releasefeed.api.versions import Version, parse_version, version_of


class NotesState(StrEnum):
    READ = "Read"
    MISSING = "Missing"
    TRUNCATED = "Truncated"


class ChangeKind(StrEnum):
    FEATURE = "Feature"
    FIX = "Fix"
    DOCUMENTATION = "Documentation"
    OTHER = "Other"


class DependencyChange(StrEnum):
    ADDED = "Added"
    REMOVED = "Removed"
    UPGRADED = "Upgraded"
    DOWNGRADED = "Downgraded"
    CHANGED = "Changed"


# A release has hundreds of these two, and a model takes five times as long to make and to hold.
@dataclass(slots=True)
class Change:
    kind: Annotated[ChangeKind, Field(description="What sort of change it is.")]
    title: Annotated[str, Field(description="One line, without markup.")]
    url: Annotated[str, Field(description="Its pull request, if the notes link one.")] = ""


@dataclass(slots=True, kw_only=True)
class Dependency:
    name: Annotated[str, Field(description="The module, image or chart.")]
    from_: Annotated[str, Field(alias="from", description="Its version before this release.")] = ""
    to: Annotated[str, Field(description="Its version in this release.")] = ""
    change: Annotated[DependencyChange, Field(description="How it moved.")]


class Counts(Model):
    breaking_changes: int = Field(0, description="Breaking changes.")
    migrations: int = Field(0, description="Migrations, required or not.")
    deprecations: int = Field(0, description="Deprecations.")
    features: int = Field(0, description="Features.")
    fixes: int = Field(0, description="Bug fixes.")


class Avoid(Model):
    version: str = Field(description="The release that must not be applied.")
    instead: str | None = Field(None, description="The release to take, if the notes name one.")
    text: str = Field(description="The provider's own words.")


class ReleaseStatus(Findings):
    released_at: str | None = Field(
        None, description="When it was published.", json_schema_extra={"format": "date-time"}
    )
    url: str = Field("", description="The release's page.")
    prerelease: bool = Field(False, description="True if its version or its forge says so.")
    sort_key: str = Field("", description="Text that sorts in version order, for kubectl --sort-by.")
    notes: NotesState = Field(
        NotesState.READ,
        description="Missing: there were none to read. Truncated: a finding was cut for size.",
    )
    notes_message: str | None = Field(None, description="Why its notes could not be read.")
    unread_guides: list[str] | None = Field(None, description="Why a guide to this release was not read.")
    linked_guides: list[str] | None = Field(
        None, description="The guides that its notes send users to, and that were not read."
    )
    declares_no_breaks: bool | None = Field(None, description="True if its notes say that nothing breaks.")
    changes_since: str | None = Field(None, description="The release that its notes say they start from.")
    avoid: list[Avoid] | None = Field(
        None, description="The releases that its notes withdraw or say to skip."
    )
    reverts: list[Revert] | None = Field(None, description="The changes that its notes take back.")
    withdrawn: bool | None = Field(None, description="True if its source no longer has it.")
    crds: CrdsState = Field(CrdsState.NOT_CONFIGURED, description="Whether its CRDs were compared.")
    crds_message: str | None = Field(None, description="Why its CRDs are unavailable.")
    crds_inputs: str | None = Field(None, description="A hash of what was compared.")
    crds_groups: list[str] | None = Field(None, description="The API groups of its CRDs.")
    crds_kinds: list[str] | None = Field(None, description="The kinds of its CRDs, as Kind.group.")
    crds_truncated: bool | None = Field(None, description="True if a Schema finding was cut for size.")
    crds_left_out: list[str] | None = Field(None, description="What was not read of the manifests compared.")
    crds_containers: list[StockContainer] | None = Field(
        None, description="The containers of the release that it was compared with."
    )
    crds_images: list[ImageTags] | None = Field(None, description="The images that both releases run.")
    crds_names: list[ResolvedName] | None = Field(None, description="What the names in its notes stand for.")
    compared_with: str = Field("", description="The highest lower stable release that was out by then.")
    counts: Counts = Field(default_factory=Counts, description="True totals, even where a list was cut.")
    security: list[Finding] = Field(default_factory=list, description="Security fixes.")
    changes: list[Change] = Field(
        default_factory=list, description="The rest of the notes. The first thing cut for size."
    )
    dependencies: list[Dependency] = Field(default_factory=list, description="Dependency changes.")
    compatibility: Compatibility = Field(default_factory=Compatibility, description="What it needs to run.")
    bundled: list[BundledChanges] | None = Field(
        None, description="What the providers that it bundles change over the hop that it ends."
    )
    hop: Comparison | None = Field(
        None,
        description="The manifest changes over the whole hop, where it ends one in the feed's plan.",
    )


class ReleaseSpec(Model):
    feed: str = Field(description="The ReleaseFeed that wrote this release.")
    version: str = Field(description="The version, as the provider spells it.")


# Where a release's status keeps each field of its own Comparison.
_OWN_COMPARISON = {
    "from_": "compared_with",
    "state": "crds",
    "message": "crds_message",
    "inputs": "crds_inputs",
    "kinds": "crds_kinds",
    "truncated": "crds_truncated",
    "left_out": "crds_left_out",
    "containers": "crds_containers",
    "images": "crds_images",
    "names": "crds_names",
}


class Release(ReleaseStatus):
    """A release as the pipeline passes it around. `manifests` turns it into a ProviderRelease."""

    version: str

    @property
    def semver(self) -> Version:
        return version_of(self.version)

    @property
    def own_comparison(self) -> Comparison:
        """What differs from the manifests of `compared_with`. Its findings stand among the notes'."""
        return Comparison(
            **{name: getattr(self, stored) for name, stored in _OWN_COMPARISON.items()},
            groups=self.crds_groups or [],
            **{
                name: [finding for finding in getattr(self, name) if not finding.basis.from_notes]
                for name in Findings.model_fields
            },
        )

    def set_own_comparison(self, comparison: Comparison) -> None:
        for name, stored in _OWN_COMPARISON.items():
            setattr(self, stored, getattr(comparison, name))
        self.crds_groups = comparison.groups or None
        for name in Findings.model_fields:
            before = getattr(self, name)
            after = [finding for finding in before if finding.basis.from_notes] + getattr(comparison, name)
            setattr(self, name, after)
            setattr(self.counts, name, getattr(self.counts, name) + len(after) - len(before))

    def comparison_from(self, start: Version) -> Comparison | None:
        """The manifest changes between `start` and this release, where it has them."""
        candidates = filter(None, (self.hop, self.own_comparison))
        return next((each for each in candidates if parse_version(each.from_) == start), None)

    def recount(self) -> Self:
        """Sets `counts` from the lists, so call it before anything is cut for size."""
        kinds = [change.kind for change in self.changes]
        self.counts = Counts(
            breaking_changes=len(self.breaking_changes),
            migrations=len(self.migrations),
            deprecations=len(self.deprecations),
            features=kinds.count(ChangeKind.FEATURE),
            fixes=kinds.count(ChangeKind.FIX),
        )
        return self
