"""A kustomization among a release's manifests is not built, so what it would change is not compared."""

from collections.abc import Iterator, Sequence
from os.path import abspath
from pathlib import Path

from releasefeed.manifests.files import is_kustomization_name
from releasefeed.manifests.kustomizations import (
    CHARTS,
    COMPONENTS,
    PATCHES,
    PROGRAMS,
    REPLACEMENTS,
    RESOURCES,
    kustomizations_in,
)
from releasefeed.manifests.reading import Manifests

_CHANGING = (*PATCHES, *REPLACEMENTS, *PROGRAMS, *COMPONENTS, *CHARTS)


def left_out_by_kustomize(files: Sequence[tuple[Path, str]]) -> Iterator[str]:
    """`files` are those that are compared, each with what messages call it."""
    read = set(map(abspath, (each for file, _ in files for each in (file, file.parent))))
    for file, name in (each for each in files if is_kustomization_name(each[0].name)):
        manifests = Manifests(file)
        if manifests.read().left_out:
            yield f"a kustomization in {name} cannot be read; build it with Kustomize first"
        for each in kustomizations_in(manifests):
            unapplied = [key for key in _CHANGING if each.manifest.value.get(key)]
            if not read.issuperset(map(abspath, map(each.path_to, each.under(*RESOURCES)))):
                unapplied.append("resources elsewhere")
            if unapplied:
                has = " and ".join(unapplied)
                yield f"a kustomization in {name} has {has}; build it with Kustomize first"
