"""The providers that `spec.provider` can name. The data is in presets.toml."""

import difflib
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.finding import Step
from releasefeed.api.installation import split_component
from releasefeed.api.model import Json, Model
from releasefeed.api.versions import Version, version_of

if TYPE_CHECKING:
    from releasefeed.api.feed import FeedSpec

# The API group that the provider contract gives each type of provider.
_GROUPS = {
    "addon": "addons.cluster.x-k8s.io",
    "bootstrap": "bootstrap.cluster.x-k8s.io",
    "control-plane": "controlplane.cluster.x-k8s.io",
    "infrastructure": "infrastructure.cluster.x-k8s.io",
    "ipam": "ipam.cluster.x-k8s.io",
    "runtime-extension": "runtime.cluster.x-k8s.io",
}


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
    chart_repository: str | None = None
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
    known_guides: list[str] = Field(default_factory=list)
    installs_core: bool = False
    other_components: list[str] = Field(default_factory=list)


@cache
def _data() -> Json:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def all_presets() -> list[Preset]:
    return [_completed(name, written) for name, written in _data()["presets"].items()]


def _completed(name: str, written: Json) -> Preset:
    """With what the provider contract says of all that the preset leaves out."""
    components = written.get("components", [f"infrastructure-{name}"])
    typed = sorted(each for each in map(split_component, components) if each[0] in _GROUPS)
    defaults = {
        "name": name,
        "components": components,
        "repository": f"kubernetes-sigs/cluster-api-provider-{typed[0][1]}" if typed else None,
        "assets": [f"{provider_type}-components.yaml" for provider_type, _ in typed],
        "groups": sorted([*(_GROUPS[each] for each, _ in typed), *written.get("otherGroups", [])]),
    }
    return Preset.model_validate(defaults | written)


@cache
def _by_spelling() -> dict[str, Preset]:
    return {
        spelling: preset
        for preset in all_presets()
        for spelling in (preset.name, *preset.aliases, *preset.components)
    }


def preset_with(component: str) -> Preset | None:
    """The one for a name in clusterctl's inventory, such as infrastructure-azure."""
    preset = _by_spelling().get(component)
    return preset if preset and component in preset.components else None


def preset_named(name: str) -> Preset:
    known = _by_spelling()
    if name.lower() in known:
        return known[name.lower()]
    similar = difflib.get_close_matches(name.lower(), known)
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    raise FeedError(
        Reason.INVALID_SPEC, f"there is no provider preset {name!r}.{hint} `releasefeed providers` lists them"
    )


def preset_of(spec: "FeedSpec") -> Preset | None:
    """The one that the feed names, or else the first that has its repository."""
    if spec.provider:
        return preset_named(spec.provider)
    repository = ((spec.source.forge and spec.source.forge.repository) or "").lower()
    presets = all_presets() if repository else []
    return next((preset for preset in presets if preset.repository.lower() == repository), None)


def contracts_accepted_by(core: Version) -> list[str]:
    """The contracts that this version of Cluster API accepts from providers."""
    accepted: list[str] = []
    for series, contracts in _data()["coreContracts"].items():
        if version_of(series).series <= core.series:
            accepted = contracts
    return accepted


def newest_core_api() -> str:
    newest: str = [*_data()["coreContracts"].values()][-1][0]
    return newest
