"""The names by which a repository may refer to a provider: those of the presets, and of its own feeds."""

from collections.abc import Sequence

import re2

from releasefeed.api.feed import FeedSpec
from releasefeed.api.installation import OPERATOR_GROUP, OPERATOR_KINDS, component_name, split_component
from releasefeed.api.presets import Preset, all_presets, preset_of

_OF_A_CHARTS_PATCH = ("HelmRelease", "targetRevision", "OCIRepository", "/spec/ref/tag")


def provider_of(feed: str, spec: FeedSpec) -> str:
    """A provider goes by its preset's name, or without one by its feed's."""
    preset = preset_of(spec)
    return preset.name if preset else feed


class KnownProviders:
    """`charts`, `images` and `released_by` give a component, and `components` gives its provider."""

    def __init__(self, feeds: Sequence[tuple[str, FeedSpec]]) -> None:
        self.components: dict[str, str] = {}
        self.charts: dict[str, str] = {}
        self.images: dict[str, str] = {}
        # The Flux and Argo CD objects that install a provider, by kind and name. A patch names only those.
        self.objects: dict[tuple[str, str], str] = {}
        self._repositories: dict[str, list[str]] = {}
        for preset in all_presets():
            self._add_preset(preset)
        for name, spec in feeds:
            self._add_feed(name, spec)
        keys = {f"{split_component(each)[1]}{quote}:" for each in self.components for quote in ("", '"', "'")}
        parameters = (f".{split_component(each)[1]}.version" for each in self.components)
        words = {
            OPERATOR_GROUP,
            "CAPIProvider",
            "/spec/version",
            *_OF_A_CHARTS_PATCH,
            *parameters,
            *self.charts,
            *self.images,
            *self._repositories,
        }
        # A key counts only where a word starts: every Azure object has a key that ends in a provider's name.
        cue = (
            rf"(?i){'|'.join(map(re2.escape, words))}|(?:^|[\s{{,:;\"'])(?:{'|'.join(map(re2.escape, keys))})"
        )
        self._cue = re2.compile(cue.encode())

    def may_be_in(self, text: str) -> bool:
        return self._cue.search(text.encode()) is not None

    def released_by(self, repository: str, asset: str) -> str | None:
        """One repository may release several components, as in bootstrap-components.yaml."""
        components = self._repositories.get(repository.lower(), [])
        named = [each for each in components if asset.startswith(f"{split_component(each)[0]}-")]
        return next(iter(named or components), None)

    def _add_preset(self, preset: Preset) -> None:
        components = preset.components or [preset.name]
        self.components |= dict.fromkeys(components, preset.name)
        self._repositories.setdefault(preset.repository.lower(), []).extend(components)
        if preset.chart:
            self.charts.setdefault(preset.chart, components[0])
        if preset.image:
            self.images.setdefault(preset.image, components[0])

    def _add_feed(self, name: str, spec: FeedSpec) -> None:
        provider = provider_of(name, spec)
        record = spec.upgrade and spec.upgrade.installed and spec.upgrade.installed.from_
        if record and record.kind in OPERATOR_KINDS.values():
            self.components[component_name(record.kind, record.name)] = provider
        elif record and record.kind == "Provider":
            self.components[record.name] = provider
        if provider not in self.components.values() or not preset_of(spec):
            for component in (name, *(component_name(kind, name) for kind in OPERATOR_KINDS.values())):
                self.components.setdefault(component, provider)
            self.charts.setdefault(name, name)
            self.images.setdefault(name, name)
        if spec.source.forge and spec.source.forge.repository:
            own = next(each for each, owner in self.components.items() if owner == provider)
            self._repositories.setdefault(spec.source.forge.repository.lower(), [own])
