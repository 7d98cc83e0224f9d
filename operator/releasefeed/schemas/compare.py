"""Two sets of CRDs in, findings out.

The new side is read one CRD at a time, while most of a large old side waits as compressed JSON. A document
that both sides have letter for letter is parsed once.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.manifests.yamlio import Chunk
from releasefeed.schemas.bundles import Bundle, Key, malformed
from releasefeed.schemas.crds import Spec, compare_crd
from releasefeed.schemas.difference import Difference, Place
from releasefeed.schemas.findings import findings_of

if TYPE_CHECKING:
    from releasefeed.api.comparison import Comparison

# Compressing takes as long as parsing, so it starts only where memory begins to matter.
_UNPACKED_BYTES = 4 * MIB


def compare_crds(
    old: Sequence[Path], new: Sequence[Path], *, names: tuple[str, str] | None = None
) -> "Comparison":
    """`old` and `new` are files or folders. `names` are what messages call the two sides."""
    from releasefeed.api.comparison import Comparison

    return Comparison.model_validate(compare_to_json(old, new, names=names))


def compare_to_json(
    old: Sequence[Path], new: Sequence[Path], *, names: tuple[str, str] | None = None
) -> dict[str, Any]:
    """`compare_crds(...).to_json()` without pydantic, which takes longer to import than this to run."""
    before, after = Bundle(old, names and names[0]), Bundle(new, names and names[1])
    shelf = _Shelf(before)
    # By CRD, so that the last of two definitions counts, as it does when they are applied.
    differences: dict[Key, set[tuple[Place, Difference]]] = {}
    weight = 0
    for reader, source in after.sources():
        if (unchanged := shelf.keys_in(source)) is not None:
            for key in unchanged:
                after.note(key)
                differences[key] = set()
            continue
        for key, spec in after.crds_in(reader, source):
            found = differences[key] = set()
            try:
                for place, difference in compare_crd(shelf.spec(key), spec) if key in shelf.specs else ():
                    found.add((place, difference))
                    if (weight := weight + _weight(difference)) > CRD_BYTES:
                        message = f"{before.name} and {after.name} differ too much; compare fewer CRDs"
                        raise FeedError(Reason.TOO_LARGE, message)
            except (TypeError, AttributeError, KeyError, ValueError) as error:
                raise malformed(key, before, after) from error
    after.require_crds()
    for key in shelf.specs.keys() - differences.keys():
        differences[key] = {(Place(key.group, "", key.kind), Difference("CRDRemoved"))}
    del shelf
    findings = findings_of(each for found in differences.values() for each in found)
    comparison: dict[str, Any] = {
        **findings,
        "from": "",
        "state": "Compared",
        "groups": sorted({k.group for k in differences}),
    }
    if any(finding.get("truncated") for listed in findings.values() for finding in listed):
        comparison["truncated"] = True
    return comparison


def _weight(difference: Difference) -> int:
    """Roughly its bytes. Each difference repeats the path to it, so a small file can make very many."""
    return (
        200 + sum(map(len, map(str, difference.path))) + len(difference.constraint) + len(difference.context)
    )


class _Shelf:
    def __init__(self, bundle: Bundle) -> None:
        self.specs: dict[Key, Spec | bytes] = {}
        self._keys: dict[tuple[int, int], list[Key]] = {}
        self._origins: dict[Key, tuple[int, int]] = {}
        size = 0
        for reader, source in bundle.sources():
            fingerprint = _fingerprint(source)
            size += len(source.text)
            for key, spec in bundle.crds_in(reader, source):
                self.specs[key] = zlib.compress(orjson.dumps(spec), 1) if size > _UNPACKED_BYTES else spec
                self._origins[key] = fingerprint
                self._keys.setdefault(fingerprint, []).append(key)
        bundle.require_crds()

    def spec(self, key: Key) -> Spec:
        kept = self.specs[key]
        spec: Spec = orjson.loads(zlib.decompress(kept)) if isinstance(kept, bytes) else kept
        return spec

    def keys_in(self, source: Chunk) -> list[Key] | None:
        """The CRDs in `source`, if it is the very text that they were shelved from."""
        fingerprint = _fingerprint(source)
        keys = self._keys.get(fingerprint)
        return keys if keys and all(self._origins[key] == fingerprint for key in keys) else None


def _fingerprint(source: Chunk) -> tuple[int, int]:
    # 64 bits of SipHash, under a key that is new in each process.
    return len(source.text), hash(source.text)
