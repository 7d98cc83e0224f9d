"""The providers that `spec.provider` can name. The data is in presets.toml."""

import difflib
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import Field

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.feed import FeedSpec
from releasefeed.api.finding import Step
from releasefeed.api.model import Json, Model
from releasefeed.api.versions import Version, version_of

_COMPONENT = re.compile(r"(addon|bootstrap|control-plane|infrastructure|ipam|runtime-extension)-(.+)")


class Handover(Model):
    """CRDs that leave the provider's manifest, and stay in use."""

    since: str  # the first series without them
    groups: list[str]  # a CRD's group is one of these, or ends in one after a dot
    to: str  # who installs them from then on


class SupportPolicy(Model):
    series: int  # how many of the newest minor series get fixes
    maintenance: int = 0  # how many of those, the oldest, get only critical ones


class Preset(Model):
    name: str
    title: str
    repository: str
    image: str | None = None
    deployments: list[str] = Field(default_factory=list)
    aliases: list[str] = Field(default_factory=list)
    assets: list[str] = Field(default_factory=list)
    guides: list[str] = Field(default_factory=list)
    components: list[str] = Field(default_factory=list)
    groups: list[str] = Field(default_factory=list)
    max_minor_step: int | None = None
    chart: str | None = None
    module: str | None = None
    core: bool = False
    stops: list[str] = Field(default_factory=list)
    never_released: str | None = None
    follows_kubernetes: bool = False
    support: SupportPolicy | None = None
    bundles: list[str] = Field(default_factory=list)
    handovers: list[Handover] = Field(default_factory=list)
    before: list[Step] = Field(default_factory=list)
    unserved: dict[str, str] = Field(default_factory=dict)
    tool: str | None = None
    other_components: list[str] = Field(default_factory=list)

    @property
    def typed_components(self) -> list[tuple[str, str]]:
        """Each component as clusterctl's type and name, such as ("control-plane", "kubeadm")."""
        matches = (_COMPONENT.fullmatch(component) for component in self.components)
        return [(match[1], match[2]) if match else ("core", "cluster-api") for match in matches]


@cache
def _data() -> Json:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def all_presets() -> list[Preset]:
    return [Preset.model_validate({"name": name, **fields}) for name, fields in _data()["presets"].items()]


def preset_named(name: str) -> Preset:
    known = {
        spelling: preset
        for preset in all_presets()
        for spelling in (preset.name, *preset.aliases, *preset.components)
    }
    if name.lower() in known:
        return known[name.lower()]
    similar = difflib.get_close_matches(name.lower(), known)
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    raise FeedError(
        Reason.INVALID_SPEC, f"there is no provider preset {name!r}.{hint} `releasefeed providers` lists them"
    )


def preset_of(spec: FeedSpec) -> Preset | None:
    """The one that the feed names, or else the first that has its repository."""
    if spec.provider:
        return preset_named(spec.provider)
    repository = ((spec.source.forge and spec.source.forge.repository) or "").lower()
    return next((preset for preset in all_presets() if preset.repository.lower() == repository), None)


def dependency_names(dependency: Literal["core", "cert-manager"]) -> list[str]:
    """What release notes call it, in lower case."""
    names: list[str] = _data()["dependencyNames"][dependency]
    return names


def contracts_accepted_by(core: Version) -> list[str]:
    """The contracts that this version of Cluster API accepts from providers."""
    accepted: list[str] = []
    for series, contracts in _data()["coreContracts"].items():
        if version_of(series).series <= core.series:
            accepted = contracts
    return accepted
