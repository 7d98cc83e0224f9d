"""Compares two definitions of one kind: its versions, scope and names. `fields` compares the schemas."""

from collections.abc import Iterator
from typing import Any

from releasefeed.api.changes import ManifestChange
from releasefeed.manifests.paths import FieldPath
from releasefeed.schemas.checks import stricter, unrecognized
from releasefeed.schemas.difference import Difference, KindVersion, Variant
from releasefeed.schemas.fields import alters_shape, compare_fields
from releasefeed.schemas.structure import PRESERVE, Schema

# The `spec` of a CRD, and one entry of its `versions`.
Spec = dict[str, Any]
VersionSpec = dict[str, Any]

_KNOWN_IN_SPEC = {"group", "names", "scope", "versions", "conversion", "preserveUnknownFields"}
_KNOWN_IN_VERSION = {
    *("name", "served", "storage", "deprecated", "deprecationWarning", "schema"),
    *("subresources", "selectableFields", "additionalPrinterColumns"),
}


def compare_crd(old: Spec, new: Spec) -> Iterator[tuple[KindVersion, Difference]]:
    kind = place_of(old)
    for difference in _kind_differences(old, new):
        yield kind, difference
    new_versions = {version["name"]: version for version in new["versions"]}
    storage = _storage(new).get("name")
    for version in old["versions"]:
        place = kind._replace(version=version["name"])
        if version.get("storage") and storage not in (None, version["name"]):
            yield (
                place,
                stricter(ManifestChange.STORAGE_MOVED, {"storage": storage}, {}, str(storage), str(storage)),
            )
        for difference in _version_differences(version, new_versions.get(version["name"])):
            yield place, difference
    yield from _lost_in_storage(old, new)


def place_of(spec: Spec) -> KindVersion:
    return KindVersion(spec["group"], "", spec["names"]["kind"])


def served_versions(spec: Spec) -> dict[str, Schema]:
    return {version["name"]: _schema(version) for version in spec["versions"] if version.get("served", True)}


def _lost_in_storage(old: Spec, new: Spec) -> Iterator[tuple[KindVersion, Difference]]:
    """With no webhook an object is stored as it was written, less what the storage version does not have."""
    storage = _storage(new)
    if _converts(new) or not storage:
        return
    still_served = served_versions(new)
    for name, schema in served_versions(old).items():
        if name == storage["name"]:
            continue
        known = _misfits(schema, still_served.get(name, schema))
        if not _converts(old):
            known |= _misfits(schema, _schema(_storage(old)))
        note = f"Objects are now stored as {storage['name']}, and the CRD has no webhook to convert them."
        for key, difference in _misfits(schema, _schema(storage)).items():
            if key not in known:
                place = place_of(old)._replace(version=name)
                yield place, difference._replace(note=note, variant=Variant.UNCONVERTED)


def _misfits(written: Schema, stored: Schema) -> dict[tuple[ManifestChange, FieldPath], Difference]:
    return {(each.change, each.path): each for each in compare_fields(written, stored) if alters_shape(each)}


def _storage(spec: Spec) -> VersionSpec:
    return next((version for version in spec["versions"] if version.get("storage")), {})


def _kind_differences(old: Spec, new: Spec) -> Iterator[Difference]:
    if (scope := new.get("scope", "Namespaced")) != old.get("scope", "Namespaced"):
        yield stricter(ManifestChange.SCOPE_CHANGED, {"scope": scope}, {}, str(scope), str(scope))
    yield from _withdrawn("names", _names(old), _names(new))
    if old.get("preserveUnknownFields"):
        yield from unrecognized("preserveUnknownFields", old, new)
    if _converts(old) and not _converts(new) and len(new["versions"]) > 1:
        yield stricter(ManifestChange.UNRECOGNIZED, {"conversion": "None"}, {"opaque": True}, "conversion")
    for keyword in (old.keys() | new.keys()) - _KNOWN_IN_SPEC:
        yield from unrecognized(keyword, old, new)


def _version_differences(old: VersionSpec, new: VersionSpec | None) -> Iterator[Difference]:
    if new is None:
        yield Difference(ManifestChange.VERSION_REMOVED)
    elif old.get("served", True) and not new.get("served", True):
        yield Difference(ManifestChange.VERSION_UNSERVED)
    elif old.get("served", True):
        if new.get("deprecated") and not old.get("deprecated"):
            yield Difference(
                ManifestChange.VERSION_DEPRECATED, detail=str(new.get("deprecationWarning") or "")
            )
        yield from _withdrawn("subresources", _subresources(old), _subresources(new))
        yield from _withdrawn("selectableFields", _selectable(old), _selectable(new))
        for keyword in (old.keys() | new.keys()) - _KNOWN_IN_VERSION:
            yield from unrecognized(keyword, old, new)
        yield from compare_fields(_schema(old), _schema(new))


def _withdrawn(keyword: str, old: set[str], new: set[str]) -> Iterator[Difference]:
    """These break clients and not objects, so no object can be proved safe."""
    if lost := sorted(old - new):
        detail = f"{keyword}, which no longer include {', '.join(lost)}"
        yield stricter(ManifestChange.UNRECOGNIZED, {keyword: sorted(new)}, {"opaque": True}, detail)


def _names(spec: Spec) -> set[str]:
    names = spec["names"]
    singular = names.get("singular") or names["kind"].lower()
    return {singular, *(names.get("shortNames") or ()), *(names.get("categories") or ())}


def _converts(spec: Spec) -> bool:
    return (spec.get("conversion") or {}).get("strategy") == "Webhook"


def _subresources(version: VersionSpec) -> set[str]:
    subresources = version.get("subresources") or {}
    return {*subresources, *(f"{key}={path}" for key, path in (subresources.get("scale") or {}).items())}


def _selectable(version: VersionSpec) -> set[str]:
    return {field["jsonPath"] for field in version.get("selectableFields") or ()}


def _schema(version: VersionSpec) -> Schema:
    return (version.get("schema") or {}).get("openAPIV3Schema") or {PRESERVE: True}
