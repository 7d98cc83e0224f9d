"""The spec of a ReleaseFeed. Field descriptions are what `kubectl explain` prints.

A rule across fields is stated as CEL for the API server, and beside it in Python for feeds that
are read from a file. Fields that a preset can fill have no default in the CRD, so that "not set"
stays visible.
"""

from typing import Annotated, ClassVar, Self

import durationpy
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from releasefeed.api.finding import Basis
from releasefeed.api.model import Model
from releasefeed.api.ranges import parse_range
from releasefeed.api.versions import version_of

_VERSION = r"^[vV]?[0-9]+\.[0-9]+[0-9A-Za-z.+-]*$"
_SERIES = r"^v?[0-9]+\.[0-9]+$"
_URL = r"^https?://[^\s/@?#]+([/?#]\S*)?$"
_NAME = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"
_REPOSITORY = r"^[\w-][\w.-]*(/\.?[\w-][\w.-]*)+$"
_DURATION = r"^([0-9]{1,5}(\.[0-9]+)?(s|m|h))+$"
PATTERN_MEANINGS = {
    _VERSION: "a version such as v1.2.3",
    _SERIES: 'a minor series such as "1.10"',
    _URL: "an http or https address without a password",
    _NAME: "a Kubernetes name",
    _REPOSITORY: "a repository such as owner/name",
    _DURATION: "a duration such as 30m or 12h",
}


def _valid_version(text: str) -> str:
    return version_of(text).text


def _valid_range(text: str) -> str:
    parse_range(text)
    return text


VersionText = Annotated[
    str,
    Field(max_length=128, pattern=_VERSION),
    AfterValidator(_valid_version),
]
Url = Annotated[str, Field(max_length=2048, pattern=_URL)]
RepositoryPath = Annotated[str, Field(min_length=1, max_length=1024)]
ObjectName = Annotated[str, Field(max_length=253, pattern=_NAME)]


class SpecModel(Model):
    model_config = ConfigDict(extra="forbid")

    exactly_one_of: ClassVar[tuple[str, ...]] = ()
    cel_rules: ClassVar[dict[str, str]] = {}

    @model_validator(mode="after")
    def _has_exactly_one(self) -> Self:
        fields = type(self).model_fields
        given = [name for name in fields if fields[name].alias in self.exactly_one_of and getattr(self, name)]
        if self.exactly_one_of and len(given) != 1:
            raise ValueError(self.exactly_one_message())
        return self

    @classmethod
    def exactly_one_message(cls) -> str:
        return f"set exactly one of {', '.join(cls.exactly_one_of)}"


class Forge(SpecModel):
    repository: str | None = Field(
        None,
        max_length=255,
        pattern=_REPOSITORY,
        description="The repository, as owner/name. Required without a preset.",
    )
    api_url: Url | None = Field(
        None,
        alias="apiURL",
        description="The API of a self-hosted forge: https://HOST/api/v3 for GitHub Enterprise Server, "
        "https://HOST/api/v4 for GitLab, https://HOST/api/v1 for Gitea. Default: the public service.",
    )
    path: RepositoryPath | None = Field(
        None,
        description="A changelog file, or a folder of files named by version, to read in place of releases.",
    )
    ref: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="The branch or tag of path. Default: the default branch.",
    )


class HttpSource(SpecModel):
    url: Url = Field(description="A page of Markdown, plain text or HTML.")


class ConfigMapSource(SpecModel):
    name: ObjectName = Field(description="A ConfigMap in the feed's namespace.")
    key: str | None = Field(
        None,
        min_length=1,
        max_length=253,
        description="The key to read. Default: every key. A key such as v1.2.0.md names its version.",
    )


class SecretRef(SpecModel):
    name: ObjectName = Field(description="A Secret in the feed's namespace.")


SOURCE_KINDS = ("github", "gitlab", "gitea", "http", "configMap")
FORGE_KINDS = SOURCE_KINDS[:3]
ONE_SOURCE = f"set exactly one of source.{', source.'.join(SOURCE_KINDS)}, or a provider"
NEEDS_REPOSITORY = "source needs a repository, as owner/name"


class SourceSpec(SpecModel):
    github: Forge | None = Field(None, description="A repository on GitHub or GitHub Enterprise Server.")
    gitlab: Forge | None = Field(None, description="A project on GitLab.")
    gitea: Forge | None = Field(None, description="A repository on Gitea or Forgejo.")
    http: HttpSource | None = Field(None, description="One document at a URL.")
    config_map: ConfigMapSource | None = Field(None, description="Notes kept in the cluster.")
    secret_ref: SecretRef | None = Field(
        None,
        description="Credentials. Keys: token, or githubAppID, githubAppInstallationID and "
        "githubAppPrivateKey; host, unless it is the forge's public one; ca.crt for a private CA.",
    )

    @property
    def forge(self) -> Forge | None:
        return self.github or self.gitlab or self.gitea

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in self.to_json() if kind in SOURCE_KINDS]


class VersionsSpec(SpecModel):
    range: Annotated[str, AfterValidator(_valid_range)] = Field(
        "", max_length=256, description="The versions to keep, such as '>=1.10.0 <2.0.0'."
    )
    tag_prefix: str = Field(
        "",
        max_length=100,
        description="What precedes the version in tags, where a repository has several lines.",
    )
    limit: int = Field(
        50,
        ge=1,
        le=20000,
        description="Keep the highest N. Neither this nor range drops a release that the plan needs.",
    )


class CrdLocation(SpecModel):
    exactly_one_of = ("asset", "url", "path")

    asset: str | None = Field(None, min_length=1, max_length=255, description="The name of a release asset.")
    url: Url | None = Field(None, description="The address of a manifest.")
    path: RepositoryPath | None = Field(
        None, description="A file or folder in the repository, read at the release's tag."
    )


class GuideLocation(SpecModel):
    path: RepositoryPath = Field(description="A folder in the repository whose files are named by version.")
    ref: str | None = Field(
        None, min_length=1, max_length=255, description="Its branch or tag. Default: that of the source."
    )


class InstalledFrom(SpecModel):
    api_group: str | None = Field(
        None,
        max_length=253,
        pattern=r"^[a-z0-9.-]*$",
        description="The object's API group. Default: the kind's.",
    )
    kind: str = Field(
        max_length=63,
        pattern=r"^[A-Za-z]+$",
        description="Provider (clusterctl), a Cluster API operator kind such as InfrastructureProvider, "
        "HelmRelease (Flux), Application (Argo CD) or Deployment.",
    )
    name: ObjectName = Field(description="The object's name.")
    namespace: ObjectName | None = Field(None, description="Its namespace. Default: the feed's.")
    container: ObjectName | None = Field(
        None, description="Deployment only: the container whose image tag is the version. Default: manager."
    )
    chart_version: bool = Field(
        False, description="HelmRelease and Application: true reads the chart's version, whatever runs."
    )


class Installed(SpecModel):
    exactly_one_of = ("version", "from")

    version: VersionText | None = Field(None, description="The version that runs.")
    from_: InstalledFrom | None = Field(None, alias="from", description="An object that records the version.")


_ID_OR_RELEASE = "an acknowledgement needs an id, a release or both"


class Acknowledgement(SpecModel):
    cel_rules: ClassVar = {"has(self.id) || has(self.release)": _ID_OR_RELEASE}

    id: str | None = Field(None, min_length=1, max_length=64, description="The id of a finding.")
    release: VersionText | None = Field(
        None,
        description="With id, narrows it to this release. Alone, waives what could not be read "
        "of this release, and no finding.",
    )
    reason: str = Field("", max_length=1024, description="Why it is safe, for the next reader.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.id or self.release):
            raise ValueError(_ID_OR_RELEASE)
        return self


class UpgradeSpec(SpecModel):
    installed: Installed | None = Field(None, description="The version that runs now, or where to read it.")
    target: VersionText | None = Field(
        None,
        description="The version you want. Default: the highest above the installed one; "
        "a prerelease only if that is one.",
    )
    max_minor_step: int | None = Field(
        None, ge=1, description="How many minor versions one hop may move. Default: no limit."
    )
    stops: list[Annotated[str, Field(max_length=32, pattern=_SERIES)]] = Field(
        default_factory=list,
        max_length=100,
        description='Minor series that must be run on the way, such as "1.10".',
    )
    notes_only: bool = Field(
        False, description="True if the provider has no CRDs to compare, so that notes alone may give Clear."
    )
    fail_on: list[Basis] = Field(
        default_factory=lambda: [Basis.DECLARED, Basis.INFERRED, Basis.SCHEMA],
        min_length=1,
        max_length=4,
        description="The bases of findings that block. Schema covers Components. Default: all.",
    )
    acknowledged: list[Acknowledgement] = Field(
        default_factory=list, max_length=2000, description="Findings that you have dealt with."
    )


_SOURCE_COUNT = " + ".join(f"(has(self.source.{kind}) ? 1 : 0)" for kind in SOURCE_KINDS)
_HAVE_REPOSITORY = " && ".join(
    f"(!has(self.source.{kind}) || has(self.source.{kind}.repository))" for kind in FORGE_KINDS
)
_SHORT_INTERVAL = "interval must be at least 1m"


class FeedSpec(SpecModel):
    cel_rules: ClassVar = {
        f"(has(self.source) ? {_SOURCE_COUNT} : 0) in (has(self.provider) ? [0, 1] : [1])": ONE_SOURCE,
        f"has(self.provider) || !has(self.source) || {_HAVE_REPOSITORY}": NEEDS_REPOSITORY,
        "!has(self.interval) || duration(self.interval) >= duration('1m')": _SHORT_INTERVAL,
    }

    provider: str | None = Field(
        None,
        min_length=1,
        max_length=63,
        description="A preset, such as capz, that fills in source, crds, guides and upgrade. "
        "`releasefeed providers` lists them.",
    )
    source: SourceSpec = Field(default_factory=SourceSpec, description="Where the release notes are.")
    interval: str = Field(
        "1h",
        max_length=32,
        pattern=_DURATION,
        description="How often to look for new releases. At least 1m.",
        json_schema_extra={"x-default": "1h"},
    )
    suspend: bool = Field(False, description="True stops syncing, and keeps what is stored.")
    versions: VersionsSpec = Field(default_factory=VersionsSpec, description="Which releases to keep.")
    crds: list[CrdLocation] = Field(
        default_factory=list,
        max_length=16,
        description="Where each release's CRDs are. {version} is filled in.",
    )
    guides: list[GuideLocation] = Field(
        default_factory=list, max_length=16, description="Upgrade guides, each read into its release."
    )
    upgrade: UpgradeSpec | None = Field(None, description="The upgrade to plan.")

    @property
    def reads_installed_version(self) -> bool:
        """True if the installed version comes from the cluster, and so may change at any time."""
        installed = self.upgrade.installed if self.upgrade else None
        return installed.from_ is not None if installed else self.provider is not None

    @property
    def interval_seconds(self) -> float:
        return float(durationpy.from_str(self.interval).total_seconds())

    @model_validator(mode="after")
    def _interval_is_long_enough(self) -> Self:
        if self.interval_seconds < 60:
            raise ValueError(_SHORT_INTERVAL)
        return self
