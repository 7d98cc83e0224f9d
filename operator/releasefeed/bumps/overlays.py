"""The version that an overlay ends up with. It can move while no line with a version changes.

An overlay is a kustomization, or a Flux or Argo CD object that names a folder of the repository.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from releasefeed.api.unvalidated import as_list, at, text_at
from releasefeed.bumps.pins import Pin
from releasefeed.manifests.kustomizations import Kustomization
from releasefeed.manifests.reading import Manifest


def patch_files(kustomizations: Iterable[Kustomization]) -> dict[str, Any]:
    """The target of each patch that has a file of its own."""
    return {
        each.path_to(patch["path"]): patch.get("target")
        for each in kustomizations
        for patch in each.patches
        if "path" in patch
    }


class Overlays:
    """A repository at one commit."""

    def __init__(self, root: Path, kustomizations: Iterable[Kustomization], pins: Iterable[Pin]) -> None:
        self._root = root
        self._kustomizations = {str(each.folder): each for each in kustomizations}
        self._pins: dict[str, list[Pin]] = defaultdict(list)
        for pin in pins:
            self._pins[pin.file] += [pin] if pin.text else []
        self._built: dict[str, dict[str, Pin]] = {}

    def versions(self, deployers: Iterable[Manifest]) -> dict[tuple[str, ...], Pin]:
        """By overlay and component. `deployers` are objects that may name a folder from the root."""
        overlays: dict[tuple[str, ...], list[str]] = {(folder,): [folder] for folder in self._kustomizations}
        overlays |= {(each.file, each.kind, each.name): self._paths_in(each) for each in deployers}
        return {
            (*overlay, component): pin
            for overlay, paths in overlays.items()
            for path in paths
            for component, pin in self._build(path).items()
        }

    def _paths_in(self, deployer: Manifest) -> list[str]:
        """Its folders, each followed by the values files that override what is in it."""
        spec, paths = at(deployer.value, "spec"), []
        for source in (spec, at(spec, "source"), *as_list(at(spec, "sources"))):
            folder = text_at(source, "path")
            paths += [folder] if folder else []
            for name in map(str, as_list(at(source, "helm", "valueFiles"))):
                # As in $values/prod.yaml, which starts at the root of another source.
                paths.append(name.partition("/")[2] if name.startswith(("$", "/")) else f"{folder}/{name}")
        return [os.path.normpath(self._root / path.lstrip("/")) for path in paths]

    def _build(self, path: str) -> dict[str, Pin]:
        if path not in self._built:
            self._built[path] = {}  # A kustomization may include itself.
            self._built[path] = {pin.component: pin for pin in self._pins_of(path)}
        return self._built[path]

    def _pins_of(self, path: str) -> Iterator[Pin]:
        kustomization = self._kustomizations.get(path)
        if kustomization is None:
            yield from (
                pin for file, pins in self._pins.items() if f"{file}/".startswith(f"{path}/") for pin in pins
            )
            return
        patches = (patch["path"] for patch in kustomization.patches if "path" in patch)
        for written in (*kustomization.sources, *patches):
            yield from self._build(kustomization.path_to(written)).values()
        yield from self._pins.get(kustomization.file, [])
