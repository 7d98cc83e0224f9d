"""The forms in which a repository gives a provider's version. Each takes one mapping or one string."""

import re
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, NamedTuple

from pydantic.alias_generators import to_camel

from releasefeed.api.installation import (
    OPERATOR_GROUP,
    OPERATOR_KINDS,
    Installer,
    component_name,
    split_image,
)
from releasefeed.api.model import Json
from releasefeed.api.unvalidated import at
from releasefeed.bumps.providers import KnownProviders

Steps = tuple[str | int, ...]

_VALUES_KEYS = {to_camel(name.replace("-", "_")): kind for name, kind in OPERATOR_KINDS.items()}
_REPOSITORY = re.compile(
    r"(?:^|[/@])[\w.-]+\.[a-z]+(?::\d+)?[/:](?P<repository>[\w.-]+/[\w.-]+?)(?:\.git)?(?=[/?]|$)"
)
# What each kind of object installs with, and where it has the version.
_VERSION_FIELDS = {
    "HelmRelease": (Installer.FLUX, ("spec", "chart", "spec", "version")),
    "OCIRepository": (Installer.FLUX, ("spec", "ref", "tag")),
    "Application": (Installer.ARGO_CD, ("spec", "source", "targetRevision")),
    **dict.fromkeys(OPERATOR_KINDS.values(), (Installer.CLUSTER_API_OPERATOR, ("spec", "version"))),
}
_PATCHED_VALUE = r"""value\W*:[\s'"]*([^\s'",}]+)"""
_TOOL_ASSET = re.compile(r"[a-z]+(?:ctl|adm)(?![\w-]*\.ya?ml)\b")
_VERSION_IN_URL = re.compile(
    r"/releases/(?:download/)?(?!tag/)(?P<release>[^/]+)/(?:download/)?(?P<asset>[^/]+)$"
    r"|.*[?&](?:ref|version)=(?P<ref>[^&]+)"
    r"|/(?:refs/tags/)?(?P<raw>v?\d[^/]*|\$[^/]+)/.*\.ya?ml$"
)


class Sighting(NamedTuple):
    component: str  # clusterctl's name for it, or else its provider's
    installer: Installer
    steps: Steps  # from what was looked at to the version
    text: Any  # the version as it is written, or None


def _provider_object(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """The Cluster API operator's, or the CAPIProvider that Rancher Turtles makes one from."""
    kind, name = str(node.get("kind")), at(node, "metadata", "name")
    if kind == "CAPIProvider":
        kind = next(
            (each for each in OPERATOR_KINDS.values() if _is_type(each, at(node, "spec", "type"))), kind
        )
        name = at(node, "spec", "name") or name
    elif not str(node.get("apiVersion")).startswith(OPERATOR_GROUP):
        return
    if kind in OPERATOR_KINDS.values():
        component, repository = (
            component_name(kind, str(name or "unnamed")),
            _REPOSITORY.search(str(at(node, "spec", "fetchConfig", "url"))),
        )
        if component not in known.components and repository:
            component = known.released_by(repository["repository"], component) or component
        yield Sighting(
            component, Installer.CLUSTER_API_OPERATOR, ("spec", "version"), at(node, "spec", "version")
        )


def _is_type(kind: str, provider_type: object) -> bool:
    return kind.lower() == f"{provider_type}provider".lower()


def patched_version(target: Any, patch: str, known: KnownProviders) -> tuple[Sighting, int] | None:
    """The version that a JSON patch gives the object that installs a provider, and where in the patch."""
    kind, name = str(at(target, "kind")), str(at(target, "name") or "unnamed")
    component = (
        component_name(kind, name) if kind in OPERATOR_KINDS.values() else known.objects.get((kind, name))
    )
    if not component or kind not in _VERSION_FIELDS:
        return None
    installer, steps = _VERSION_FIELDS[kind]
    path = "/".join(steps)
    value = re.search(rf"""/{path}\W+{_PATCHED_VALUE}|{_PATCHED_VALUE}[\s'",]+path\W+{path}\b""", patch)
    return value and (
        Sighting(component, installer, ("patch",), value[1] or value[2]),
        max(map(value.start, (1, 2))),
    )


def _json_patch(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    if "patch" in node and (found := patched_version(node.get("target"), str(node["patch"]), known)):
        yield found[0]


def _merge_patch(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """An overlay's part of a Flux or Argo CD object, which has a version and does not say of what."""
    kind = str(node.get("kind"))
    if kind in _VERSION_FIELDS and (
        component := known.objects.get((kind, str(at(node, "metadata", "name"))))
    ):
        installer, steps = _VERSION_FIELDS[kind]
        says_what = (
            at(node, "spec", "url") or at(node, *steps[:-1], "chart") or at(node, *steps[:-1], "repoURL")
        )
        if (version := at(node, *steps)) and not says_what:
            yield Sighting(component, installer, steps, version)


def _parameter(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """One of a chart's values, as `helm --set` takes it."""
    if "value" in node and str(node.get("name")).partition(".")[0] in _VALUES_KEYS:
        values = reduce(lambda inner, key: {key: inner}, reversed(node["name"].split(".")), node["value"])
        found = _operator_values(values, known)
        yield from (each._replace(steps=("value",)) for each in found if each.text is not None)


def _operator_values(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """`infrastructure: {azure: {version: V}}`, or in older charts `infrastructure: "ns:azure:V;aws"`."""
    found: list[tuple[str, Steps, Any]] = []
    for key in node.keys() & _VALUES_KEYS.keys():
        if isinstance(node[key], dict):
            listed = {name: each for name, each in node[key].items() if isinstance(each, dict | None)}
            found += [(name, (key, name, "version"), at(each, "version")) for name, each in listed.items()]
        elif isinstance(node[key], str):
            for parts in (each.strip().split(":") for each in node[key].split(";")):
                has_version = len(parts) == 3 or (len(parts) == 2 and re.match(r"v?\d|\$", parts[1]))
                found.append((parts[-2], (key,), parts[-1]) if has_version else (parts[-1], (key,), None))
    sightings = [
        Sighting(
            component_name(_VALUES_KEYS[str(steps[0])], name), Installer.CLUSTER_API_OPERATOR, steps, text
        )
        for name, steps, text in found
    ]
    # Other charts have such keys too.
    if any(each.component in known.components for each in sightings):
        yield from sightings


def _chart(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """In a HelmRelease, an Argo CD Application, a helmfile, a Chart.yaml or a kustomization."""
    name = node.get("chart") or (node.keys() & {"repository", "repo"} and node.get("name"))
    if isinstance(name, str) and (provider := known.charts.get(name.rpartition("/")[2])):
        key = "targetRevision" if "repoURL" in node else "version"
        installer = (
            Installer.ARGO_CD
            if "repoURL" in node
            else Installer.FLUX
            if "sourceRef" in node
            else Installer.HELM
        )
        yield Sighting(provider, installer, (key,), node.get(key))


def _image_in_values(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    provider, image = known.charts.get(str(at(node, "chart", "spec", "chart"))), at(node, "values", "image")
    if provider and at(image, "tag") and not at(image, "repository"):
        yield Sighting(provider, Installer.FLUX, ("values", "image", "tag"), image["tag"])


def _source(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """Flux's OCIRepository or GitRepository, or an Argo CD Application that names no chart."""
    url = node.get("url") or node.get("repoURL")
    if not isinstance(url, str) or "chart" in node:
        return
    repository = _REPOSITORY.search(url)
    provider = known.charts.get(url.rpartition("/")[2]) if url.startswith("oci://") else None
    provider = provider or (repository and known.released_by(repository["repository"], ""))
    if provider and "targetRevision" in node:
        yield Sighting(provider, Installer.ARGO_CD, ("targetRevision",), node["targetRevision"])
    elif provider and isinstance(ref := node.get("ref"), dict):
        key = next((each for each in ("digest", "commit", "semver", "tag") if each in ref), "branch")
        key = "tag" if "tag" in ref and key != "semver" else key
        yield Sighting(provider, Installer.FLUX, ("ref", key), ref.get(key))


def _image_and_tag(node: Json, known: KnownProviders) -> Iterator[Sighting]:
    """In a chart's values, or among a kustomization's images."""
    key = next((each for each in ("newTag", "tag", "digest") if node.get(each)), None)
    names = (split_image(str(node.get(each)))[0] for each in ("newName", "name", "repository", "image"))
    if key and (provider := next(filter(None, map(known.images.get, names)), None)):
        yield Sighting(provider, Installer.MANIFESTS, (key,), node[key])


def _image(text: str, known: KnownProviders) -> Iterator[Sighting]:
    name, tag = split_image(text)
    if name in known.images and (version := tag or text.partition("@")[2]) and "://" not in text:
        yield Sighting(known.images[name], Installer.MANIFESTS, (), version)


def _url(text: str, known: KnownProviders) -> Iterator[Sighting]:
    """A release's asset, a remote base, or a file at a tag."""
    repository = _REPOSITORY.search(text)
    found = repository and _VERSION_IN_URL.match(text, repository.end())
    if (
        repository
        and found
        and not _TOOL_ASSET.match(found["asset"] or "")
        and (provider := known.released_by(repository["repository"], found["asset"] or ""))
    ):
        yield Sighting(provider, Installer.MANIFESTS, (), found["release"] or found["ref"] or found["raw"])


IN_MAPPINGS: list[Callable[[Json, KnownProviders], Iterator[Sighting]]] = [
    _provider_object,
    _json_patch,
    _merge_patch,
    _operator_values,
    _parameter,
    _chart,
    _image_in_values,
    _source,
    _image_and_tag,
]
IN_STRINGS: list[Callable[[str, KnownProviders], Iterator[Sighting]]] = [_image, _url]
