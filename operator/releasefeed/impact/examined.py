"""An object as the matchers see it, whether it is live, written, embedded in another or patched."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from releasefeed.api.model import Json
from releasefeed.manifests.files import is_kustomization_name
from releasefeed.manifests.paths import FieldPath
from releasefeed.manifests.placeholders import IN_MANIFESTS, Placeholders
from releasefeed.manifests.reading import STANDARD_INPUT, Manifest

# The field managers of controllers: the name of the binary that most of them share, and Cluster API's own.
_CONTROLLER, _CONTROLLER_PREFIX = "manager", "capi-"


class ObjectRef(NamedTuple):
    """What a hit is reported on, in the order of a report."""

    file: str
    line: int
    kind: str
    namespace: str
    name: str
    group: str

    @property
    def described(self) -> str:
        if self.file:
            return f"{'standard input' if self.file == STANDARD_INPUT else self.file} (line {self.line})"
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class ExaminedObject(NamedTuple):
    value: Json
    group: str
    version: str
    kind: str
    ref: ObjectRef
    # The API server has filled in its defaults, and only `managedFields` tells which version was written.
    live: bool = False
    placeholders: Placeholders | None = IN_MANIFESTS

    def writers(self, *, users_only: bool = False) -> list[Json]:
        """Its `managedFields`, which a manifest has if it was exported with them."""
        metadata = self.value.get("metadata")
        entries = metadata.get("managedFields") if isinstance(metadata, dict) else None
        if not isinstance(entries, list):
            return []
        return [each for each in entries if isinstance(each, dict) and (not users_only or _is_user(each))]


def manager_of(writer: Json) -> str:
    return str(writer.get("manager") or "unknown")


def owned_at(writer: Json, path: FieldPath) -> Iterator[Json]:
    """What an entry of `managedFields` owns at `path`: empty for a value that it owns whole."""

    def below(fields: Json, steps: FieldPath) -> Iterator[Json]:
        if not steps or not fields:
            yield fields
            return
        for key, inner in fields.items():
            if key != "." and (isinstance(steps[0], int) or key == f"f:{steps[0]}"):
                yield from below(inner, steps[1:])

    return below(writer["fieldsV1"], path) if writer.get("fieldsV1") else iter(())


def _is_user(writer: Json) -> bool:
    manager = manager_of(writer)
    return not (writer.get("subresource") or manager == _CONTROLLER or manager.startswith(_CONTROLLER_PREFIX))


def examined_manifest(manifest: Manifest) -> ExaminedObject:
    """A file that is no object, such as a dashboard, goes by its own name."""
    name = manifest.name or Path(manifest.file).name
    kind = manifest.kind or ("Kustomization" if is_kustomization_name(name) else "File")
    ref = ObjectRef(manifest.file, manifest.line, kind, manifest.namespace, name, manifest.group)
    return ExaminedObject(manifest.value, manifest.group, manifest.version, manifest.kind, ref)
