"""A kustomization among a release's manifests is not built, so what it would change is not compared."""

import os
from collections.abc import Iterator, Set
from pathlib import Path

from releasefeed.manifests.files import sources_of
from releasefeed.manifests.yamlio import Reader

_FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "kustomization")
_CHANGING = (
    *("patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "transformers"),
    *("components", "generators", "helmCharts"),
)


def left_out_by_kustomize(file: Path, name: str, read: Set[Path]) -> Iterator[str]:
    """`read` are the absolute paths of the files that are compared, and of their folders."""
    if file.name.lower() not in _FILE_NAMES:
        return
    reader = Reader(name)
    for document in (each for chunk in sources_of(file, reader) for each in reader.load(chunk)):
        settings = document.value if isinstance(document.value, dict) else {}
        unapplied = [key for key in _CHANGING if settings.get(key)]
        listed = [
            each
            for key in ("resources", "bases")
            if isinstance(settings.get(key), list)
            for each in settings[key]
        ]
        if any(absolute(file.parent / str(resource)) not in read for resource in listed):
            unapplied.append("resources elsewhere")
        if unapplied:
            yield f"a kustomization in {name} has {' and '.join(unapplied)}; build it with Kustomize first"


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
