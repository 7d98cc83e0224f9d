"""Brings together the two sides' definitions of each CRD.

The new side is read one CRD at a time, while most of a large old side waits as compressed JSON. A CRD that
both sides have letter for letter is parsed once.
"""

import re
import zlib
from collections.abc import Iterator

import orjson

from releasefeed.api.limits import MIB
from releasefeed.manifests.yamlio import Chunk
from releasefeed.schemas.bundles import Bundle, CrdKey
from releasefeed.schemas.crds import Spec

# Compressing takes as long as parsing, so it starts only where memory begins to matter.
_UNPACKED_BYTES = 12 * MIB
# The components are slower to read than their size suggests.
_FIRST_SHARDS_OTHER_WORK = MIB // 2
_CRD_KIND = "\nkind: CustomResourceDefinition\n"
_NAME = re.compile(r"\n  name: (\S+)\n")


class Shard:
    """One of `count` parts of both sides. All that does not look like a CRD is in the first.

    Documents are dealt by what looks like their name, before they are parsed. That is a guess, and whoever
    joins the shards has to check it.
    """

    def __init__(self, index: int, count: int) -> None:
        self._index = index
        self._sizes = [_FIRST_SHARDS_OTHER_WORK] + [0] * (count - 1)
        self._owners: dict[str, int] = {}

    def holds(self, chunk: Chunk) -> bool:
        """Every shard must be shown the same chunks in the same order."""
        name = _NAME.search(chunk.text) if _CRD_KIND in chunk.text else None
        owner = self._owners.setdefault(name[1], self._sizes.index(min(self._sizes))) if name else 0
        self._sizes[owner] += len(chunk.text)
        return owner == self._index


def paired_crds(
    before: Bundle, after: Bundle, shard: Shard, *, with_unchanged: bool
) -> Iterator[tuple[CrdKey, Spec | None, Spec | None]]:
    """Each CRD on either side. One whose text did not change has one spec for both, or else none."""
    old = _OldCrds(before, shard)
    seen = set()
    for reader, chunk in after.chunks():
        if not shard.holds(chunk):
            continue
        unchanged = old.keys_in(chunk)
        for key in unchanged:
            after.note(key)
            seen.add(key)
            spec = old.spec(key) if with_unchanged else None
            yield key, spec, spec
        for key, spec in () if unchanged else after.read(reader, chunk).crds:
            seen.add(key)
            yield key, old.spec(key), spec
    after.require_crds()
    yield from ((key, old.spec(key), None) for key in old.specs if key not in seen)


class _OldCrds:
    def __init__(self, bundle: Bundle, shard: Shard) -> None:
        self.specs: dict[CrdKey, Spec | bytes] = {}
        self._keys: dict[tuple[int, int], list[CrdKey]] = {}
        self._origins: dict[CrdKey, tuple[int, int]] = {}
        size = 0
        for reader, chunk in bundle.chunks():
            if not shard.holds(chunk):
                continue
            fingerprint, content = _fingerprint(chunk), bundle.read(reader, chunk)
            size += len(chunk.text)
            for key, spec in content.crds:
                self.specs[key] = zlib.compress(orjson.dumps(spec), 1) if size > _UNPACKED_BYTES else spec
                self._origins[key] = fingerprint
            if content.only_crds:
                self._keys[fingerprint] = [key for key, _ in content.crds]
        bundle.require_crds()

    def spec(self, key: CrdKey) -> Spec | None:
        kept = self.specs.get(key)
        spec: Spec | None = orjson.loads(zlib.decompress(kept)) if isinstance(kept, bytes) else kept
        return spec

    def keys_in(self, chunk: Chunk) -> list[CrdKey]:
        """The CRDs in `chunk`, if it holds nothing else and is the very text that they were read from."""
        fingerprint = _fingerprint(chunk)
        keys = self._keys.get(fingerprint, [])
        return keys if all(self._origins[key] == fingerprint for key in keys) else []


def _fingerprint(chunk: Chunk) -> tuple[int, int]:
    # 64 bits of SipHash, under a key that is new in each process.
    return len(chunk.text), hash(chunk.text)
