"""Every place where a set of files gives a provider's version."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from releasefeed.api.installation import Installation, Installer
from releasefeed.api.objects import FEED_KIND
from releasefeed.api.versions import Version, split_tag, upstream_version
from releasefeed.bumps.providers import KnownProviders
from releasefeed.bumps.recognisers import IN_MAPPINGS, IN_STRINGS, Sighting, Steps, patched_version
from releasefeed.manifests.reading import Manifest, ManifestDocument, Manifests

_TEMPLATE_LINE = re.compile(r"^[ \t]*(?:\{\{[^\n]{0,500}\}\}[ \t]*)$", re.MULTILINE)
_TEMPLATE_VALUE = re.compile(r"\{\{([^{}\n]{0,500})\}\}")
_VARIABLE = re.compile(r"(?:\$[{(]?|\{\{)[-\s.]*(?:(?:[Vv]alues|Chart)\.)?((?:\w+\.)*\w+)")
_LONGEST_ADDRESS = 500


@dataclass(frozen=True)
class Pin:
    provider: str
    component: str
    installer: Installer
    text: str  # the version as it is written; empty where none is given
    file: str
    line: int
    holder: str  # the kind and name of the object, which tell two pins of one file apart

    @property
    def kind(self) -> str:
        return self.holder.partition(" ")[0]

    @property
    def version(self) -> Version | None:
        """None for a range, a variable, a branch or a digest. To Helm, 1.2 is a range."""
        parts = split_tag(self.text.removeprefix("=")) if re.fullmatch(r"=?[\w.+/-]+", self.text) else None
        is_chart = self.installer in (Installer.HELM, Installer.FLUX, Installer.ARGO_CD)
        is_loose = parts and len(parts[1].numbers) < 3 and (is_chart or parts[0])
        return upstream_version(parts[1]) if parts and not is_loose else None

    @property
    def variable(self) -> str | None:
        found = _VARIABLE.search(self.text)
        return found[1] if found else None

    def installation(self, version: Version | None) -> Installation:
        text = version.text if version else None
        return Installation(component=self.component, version=text, installer=self.installer, file=self.file)


@dataclass(frozen=True)
class PinChange:
    old: Pin | None
    new: Pin
    problem: str | None = None  # why it cannot be planned, in words that follow the provider's name
    # The versions that changed, where the pin's own text did not. They give each such change its own id.
    elsewhere: str = ""


@dataclass(frozen=True)
class Pins:
    found: list[Pin]
    unreadable: list[ManifestDocument]  # that name a provider


def find_pins(manifests: Manifests, known: KnownProviders, patch_targets: Mapping[str, Any]) -> Pins:
    """`patch_targets` gives, for the file of a kustomization's patch, what it is a patch of."""
    pins = Pins([], [])
    for document in manifests.documents(known.may_be_in, ())[0]:
        objects = _without_templates(document) if document.problem else document.objects
        if objects is None:
            pins.unreadable.append(document)
        for manifest in objects or []:
            if manifest.kind not in ("CustomResourceDefinition", FEED_KIND):
                pins.found.extend(_pins_in(manifest, known, document.file, 0))
        if patched := patched_version(patch_targets.get(document.file), document.chunk.text, known):
            line = document.chunk.line + document.chunk.text.count("\n", 0, patched[1])
            pins.found.append(_pin(patched[0], known, document.file, line, ""))
    return pins


def _without_templates(document: ManifestDocument) -> list[Manifest] | None:
    """A Helm template, read with each `{{ .Values.name }}` as the variable that it is."""
    text = _TEMPLATE_VALUE.sub(_as_variable, _TEMPLATE_LINE.sub("", document.chunk.text))
    objects, left_out = _parsed("\n" * (document.chunk.line - 1) + text).read()
    return None if left_out else objects


def _as_variable(action: re.Match[str]) -> str:
    names = re.findall(r"\.((?:\w++\.)*+\w++)", action[1])
    return f"$({names[0] if names else 'template'})"


def _parsed(text: str) -> Manifests:
    return Manifests.of_bytes({"text": text.encode()})


def _pins_in(manifest: Manifest, known: KnownProviders, file: str, above: int) -> Iterator[Pin]:
    """`above` is how many lines of the file precede the manifest's own text."""
    holder = f"{manifest.kind} {manifest.namespace}/{manifest.name}"
    for steps, node in _walk(manifest.value, ()):
        sightings: list[Sighting] = []
        if isinstance(node, dict):
            sightings = [each for recognise in IN_MAPPINGS for each in recognise(node, known)]
        elif "\n" in node and known.may_be_in(node):  # A chart's values, or a patch.
            for inner in _parsed(node).read().objects:
                yield from _pins_in(inner, known, file, above + manifest.line_of(steps))
        elif len(node) < _LONGEST_ADDRESS:
            sightings = [each for recognise in IN_STRINGS for each in recognise(node, known)]
        for each in sightings:
            yield _pin(each, known, file, above + manifest.line_of((*steps, *each.steps)), holder)


def _pin(sighting: Sighting, known: KnownProviders, file: str, line: int, holder: str) -> Pin:
    component, installer, _, text = sighting
    provider = known.components.get(component, component)
    return Pin(provider, component, installer, "" if text is None else str(text).strip(), file, line, holder)


def _walk(value: Any, steps: Steps) -> Iterator[tuple[Steps, Any]]:
    """Each mapping and string. An annotation may repeat the object as it once was."""
    if isinstance(value, dict | str):
        yield steps, value
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, each in inner:
        if step not in ("annotations", "status"):
            yield from _walk(each, (*steps, step))
