"""The install manifest of one release, read from files as providers publish them."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.api.model import Json
from releasefeed.api.text import printable, shorten
from releasefeed.components.model import Components
from releasefeed.components.variables import MaskedText, with_defaults
from releasefeed.components.workloads import WORKLOAD_KINDS
from releasefeed.manifests.files import chunks_of, is_manifest_name, list_files, names_kind, objects_in
from releasefeed.manifests.yamlio import Chunk, Reader
from releasefeed.schemas.crds import Spec
from releasefeed.schemas.kustomizations import left_out_by_kustomize

_CRD = "CustomResourceDefinition"
# Loaded, a document takes many times its size. The API server takes no CRD of even a fifth of this.
_LONGEST_DOCUMENT = 16 * MIB
# Each is compared with the storage version, and with a new one.
_MOST_VERSIONS = 64
_MARKUP = re.compile(r"\s*<(?:!|\?xml|html|head|body)", re.IGNORECASE)
# Where apiextensions.k8s.io/v1beta1 kept what is now given for each version.
_SHARED_IN_V1BETA1 = {
    "validation": "schema",
    "subresources": "subresources",
    "additionalPrinterColumns": "additionalPrinterColumns",
}


class CrdKey(NamedTuple):
    """If any of these changes, the old objects are out of reach."""

    group: str
    kind: str
    plural: str

    @property
    def name(self) -> str:
        return f"{self.plural}.{self.group}"


class ChunkContent(NamedTuple):
    crds: list[tuple[CrdKey, Spec]]
    only_crds: bool


class Bundle:
    def __init__(self, paths: Sequence[Path], name: str | None) -> None:
        self.name = name or ", ".join(map(str, paths))
        self._listings = [list_files(path) for path in paths]
        self._files = [(file, name or str(file)) for each in self._listings for file in each.files]
        # CRDs without versions or names: Kustomize patches, if the whole CRD is there as well.
        self._fragments: dict[str, str] = {}
        self._whole: set[str] = set()
        self.components = Components()
        self.has_only_crds = True  # of all that was read so far
        self.size = size_of([file for file, _ in self._files])
        if self.size > CRD_BYTES:
            message = f"{self.name} holds over {CRD_BYTES // MIB} MiB; name only the files with the CRDs"
            raise FeedError(Reason.TOO_LARGE, message)

    @property
    def can_be_read_again(self) -> bool:
        """False for a pipe, and for a name such as /dev/stdin."""
        return all(is_manifest_name(file.name) and os.path.isfile(file) for file, _ in self._files)  # noqa: PTH113 (Path's may raise)

    def chunks(self) -> Iterator[tuple[Reader, Chunk]]:
        for file, name in self._files:
            reader = Reader(name, _LONGEST_DOCUMENT)
            for chunk in chunks_of(file, reader):
                yield reader, chunk

    def read(self, reader: Reader, chunk: Chunk) -> ChunkContent:
        """Gives the CRDs in `chunk`, and adds its other objects to `components`."""
        if _MARKUP.match(chunk.text):
            message = f"{reader.name} is an HTML page and not YAML; use the address of the raw file"
            raise FeedError(Reason.INVALID_CONTENT, message)
        rendered = with_defaults(chunk.text)
        objects = list(_objects(reader, chunk._replace(text=rendered)))
        crds = [
            crd for manifest, line in objects if (crd := self._crd(manifest, f"{reader.name} (line {line})"))
        ]
        others = [manifest for manifest, _ in objects if not _is_crd(manifest)]
        has_variables = bool(others) and rendered != chunk.text
        if has_variables:
            masked = MaskedText(chunk.text)
            # A variable may stand for a piece of syntax. Then the defaults are all that can be read.
            with suppress(FeedError):
                written = _objects(reader, chunk._replace(text=masked.text))
                others = [masked.restore(manifest) for manifest, _ in written if not _is_crd(manifest)]
        for manifest in others:
            self.components.add(manifest, has_variables=has_variables)
        only_crds = len(crds) == len(objects)
        self.has_only_crds &= only_crds
        return ChunkContent(crds, only_crds)

    def _crd(self, manifest: Json, where: str) -> tuple[CrdKey, Spec] | None:
        if not _is_crd(manifest):
            return None
        try:
            spec = _spec_of(manifest)
            key = CrdKey(spec["group"], spec["names"]["kind"], spec["names"].get("plural", ""))
            _require_text(*key, *(version["name"] for version in spec["versions"]))
        except (KeyError, TypeError, AttributeError):
            metadata = manifest.get("metadata")
            self._fragments[str(metadata.get("name") if isinstance(metadata, dict) else None)] = where
            return None
        if len(spec["versions"]) > _MOST_VERSIONS:
            raise FeedError(Reason.TOO_LARGE, f"{where} has a CRD with over {_MOST_VERSIONS} API versions")
        self.note(key)
        return key, spec

    def note(self, key: CrdKey) -> None:
        self._whole.add(key.name)

    def left_out(self) -> Iterator[str]:
        """What may change the manifest that is installed, and was not compared."""
        for listing in self._listings:
            yield from (each.message for each in listing.left_out)
            for file in listing.others:
                if file.suffix.lower() != ".md" and names_kind(file, (_CRD, *WORKLOAD_KINDS)):
                    yield f"{file} may hold a CRD or a workload; render it, or give it the suffix .yaml"
        yield from left_out_by_kustomize(self._files)
        for where in self._fragments.values():
            yield f"{where} patches a CRD; build it with Kustomize first"
        for key in self.components.incomplete:
            yield f"the {key.kind} {key.name} in {self.name} is a patch or is malformed; render it first"

    def require_crds(self) -> None:
        """A wrong or cut-off file must not read as the removal of CRDs."""
        for name, where in self._fragments.items():
            if name not in self._whole:
                message = f"{where} has a CRD without a group, a kind or versions; is the file complete?"
                raise FeedError(Reason.INVALID_CONTENT, message)
        if not self._whole:
            remedy = next(self.left_out(), "name the file that has the CRDs")
            message = f"{self.name} holds no CustomResourceDefinition; {remedy}"
            raise FeedError(Reason.INVALID_CONTENT, message)


def size_of(paths: Sequence[Path]) -> int:
    """The bytes of the manifests in these files and folders."""
    size = 0
    for file in (file for path in paths for file in list_files(path).files):
        with suppress(OSError):
            size += file.stat().st_size
    return size


def malformed(key: CrdKey, old: Bundle, new: Bundle) -> FeedError:
    kind = shorten(printable(" ".join(key.kind.split())), 100)
    message = f"the CRD of {kind} in {old.name} or {new.name} is malformed; check it with kubectl --dry-run"
    return FeedError(Reason.INVALID_CONTENT, message)


def _objects(reader: Reader, chunk: Chunk) -> Iterator[tuple[Json, int]]:
    for document in reader.load(chunk):
        yield from (each for each in objects_in(document) if isinstance(each[0], dict) and "kind" in each[0])


def _is_crd(manifest: Json) -> bool:
    return bool(manifest["kind"] == _CRD)


def _require_text(*values: Any) -> None:
    if not all(isinstance(value, str) for value in values):
        raise TypeError


def _spec_of(crd: dict[str, Any]) -> Spec:
    spec = dict(crd["spec"])
    only_version = spec.pop("version", None)
    versions = spec.get("versions") or [{"name": only_version, "served": True, "storage": True}]
    shared = {now: spec.pop(before) for before, now in _SHARED_IN_V1BETA1.items() if before in spec}
    spec["versions"] = [shared | version for version in versions]
    if crd.get("apiVersion") == "apiextensions.k8s.io/v1beta1":
        spec.setdefault("preserveUnknownFields", True)
    return spec
