"""The CRDs of one release, read from files as providers publish them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.api.text import printable, shorten
from releasefeed.manifests.files import manifest_files, objects_in, sources_of
from releasefeed.manifests.yamlio import Chunk, Reader
from releasefeed.schemas.crds import Spec

_PLACEHOLDER = re.compile(r"\$\{ *(\w{1,200}) *(?:(?::?=|:-)([^{}\n]*))?\}")
# Loaded, a document takes many times its size. The API server takes no CRD of even a fifth of this.
_LONGEST_DOCUMENT = 16 * MIB
_MARKUP = re.compile(r"\s*<(?:!|\?xml|html|head|body)", re.IGNORECASE)
# Where apiextensions.k8s.io/v1beta1 kept what is now given for each version.
_SHARED_IN_V1BETA1 = {
    "validation": "schema",
    "subresources": "subresources",
    "additionalPrinterColumns": "additionalPrinterColumns",
}


class Key(NamedTuple):
    """If any of these changes, the old objects are out of reach."""

    group: str
    kind: str
    plural: str


class Bundle:
    def __init__(self, paths: Sequence[Path], name: str | None) -> None:
        self.name = name or ", ".join(map(str, paths))
        self._files = [(file, name or str(file)) for path in paths for file in manifest_files(path)]
        # CRDs without versions or names: Kustomize patches, if the whole CRD is there as well.
        self._fragments: dict[str, str] = {}
        self._whole: set[str] = set()
        size = 0
        for file, _ in self._files:
            with suppress(OSError):
                size += file.stat().st_size
        if size > CRD_BYTES:
            message = f"{self.name} holds over {CRD_BYTES // MIB} MiB; name only the files with the CRDs"
            raise FeedError(Reason.TOO_LARGE, message)

    def sources(self) -> Iterator[tuple[Reader, Chunk]]:
        for file, name in self._files:
            reader = Reader(name, _LONGEST_DOCUMENT)
            for source in sources_of(file, reader):
                yield reader, source

    def crds_in(self, reader: Reader, source: Chunk) -> Iterator[tuple[Key, Spec]]:
        if _MARKUP.match(source.text):
            message = f"{reader.name} is an HTML page and not YAML; use the address of the raw file"
            raise FeedError(Reason.INVALID_CONTENT, message)
        # As clusterctl does when no variable is set. Braces would be syntax inside [...].
        text = _PLACEHOLDER.sub(lambda match: f"$({match[1]})" if match[2] is None else match[2], source.text)
        for document in reader.load(source._replace(text=text)):
            for crd, line in objects_in(document):
                if not isinstance(crd, dict) or crd.get("kind") != "CustomResourceDefinition":
                    continue
                try:
                    spec = _spec_of(crd)
                    key = Key(spec["group"], spec["names"]["kind"], spec["names"].get("plural", ""))
                    _require_text(*key, *(version["name"] for version in spec["versions"]))
                except (KeyError, TypeError, AttributeError):
                    metadata = crd.get("metadata")
                    name = str(metadata.get("name") if isinstance(metadata, dict) else None)
                    self._fragments[name] = f"{reader.name} (line {line})"
                    continue
                self.note(key)
                yield key, spec

    def note(self, key: Key) -> None:
        self._whole.add(f"{key.plural}.{key.group}")

    def require_crds(self) -> None:
        """A wrong or cut-off file must not read as the removal of CRDs."""
        for name, where in self._fragments.items():
            if name not in self._whole:
                message = f"{where} has a CRD without a group, a kind or versions; is the file complete?"
                raise FeedError(Reason.INVALID_CONTENT, message)
        if not self._whole:
            message = f"{self.name} holds no CustomResourceDefinition; name the file that has the CRDs"
            raise FeedError(Reason.INVALID_CONTENT, message)


def malformed(key: Key, old: Bundle, new: Bundle) -> FeedError:
    kind = shorten(printable(" ".join(key.kind.split())), 100)
    message = f"the CRD of {kind} in {old.name} or {new.name} is malformed; check it with kubectl --dry-run"
    return FeedError(Reason.INVALID_CONTENT, message)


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
