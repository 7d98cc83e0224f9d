"""Finding kustomizations, and reading what each says. None is ever built."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from releasefeed.api.model import Json
from releasefeed.api.unvalidated import entries
from releasefeed.manifests.files import is_kustomization_name
from releasefeed.manifests.reading import Manifest, ManifestDocument, Manifests

# Its keys by what they do, each in the order in which Kustomize applies them.
RESOURCES = ("bases", "resources")
COMPONENTS = ("components",)
PATCHES = ("patchesStrategicMerge", "patches", "patchesJson6902")
REPLACEMENTS = ("replacements",)
PROGRAMS = ("generators", "transformers")
CHARTS = ("helmCharts", "helmChartInflationGenerator")

_GROUP = "kustomize.config.k8s.io"


class Kustomization:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest, self.file, self.folder = manifest, manifest.file, Path(manifest.file).parent

    def under(self, *keys: str) -> list[Any]:
        return [entry for key in keys for entry in entries(self.manifest.value.get(key))]

    @property
    def sources(self) -> list[str]:
        """The files, folders and addresses that it builds on, as written."""
        return [str(each) for each in self.under(*RESOURCES, *COMPONENTS)]

    @property
    def patches(self) -> list[Json]:
        """Each as an entry of `patches`, which has its text in `patch` or names a file in `path`."""
        return [
            each if isinstance(each, dict) else {"patch" if "\n" in str(each) else "path": str(each)}
            for each in self.under(*PATCHES)
        ]

    def path_to(self, written: object) -> str:
        """Links are not followed, so this also serves for the files of an earlier commit."""
        return os.path.normpath(self.folder / str(written))


def kustomizations_in(manifests: Manifests, parsed: Iterable[ManifestDocument] = ()) -> list[Kustomization]:
    """Those that their file's name shows to be one, and any others among `parsed`."""
    by_group = [each for document in parsed for each in document.objects if each.group == _GROUP]
    files = (file for file in manifests.listing.files if is_kustomization_name(file.name))
    # Flux's Kustomization is often in a file of that name too.
    by_name = [each for each in manifests.objects_of(files) if each.group in ("", _GROUP)]
    return [Kustomization(each) for each in dict.fromkeys([*by_group, *by_name])]
