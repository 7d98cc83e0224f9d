"""Two install manifests in, findings out.

The new side is read one CRD at a time, while most of a large old side waits as compressed JSON. A CRD that
both sides have letter for letter is parsed once.
"""

import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import orjson

from releasefeed.api.changes import ManifestChange
from releasefeed.api.comparison import Comparison
from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.api.sizes import stored_size
from releasefeed.api.subjects import Subject
from releasefeed.api.text import printable
from releasefeed.components.findings import compare_components
from releasefeed.components.handovers import Successors
from releasefeed.components.wording import as_line
from releasefeed.components.workloads import image_tags
from releasefeed.manifests.yamlio import Chunk
from releasefeed.schemas.bundles import Bundle, CrdKey, malformed
from releasefeed.schemas.crds import Spec, compare_crd
from releasefeed.schemas.difference import Difference, KindVersion
from releasefeed.schemas.findings import findings_of
from releasefeed.schemas.moved_fields import MovedFields
from releasefeed.schemas.moves import move_of, version_added
from releasefeed.schemas.resolve import NameResolver

# Compressing takes as long as parsing, so it starts only where memory begins to matter.
_UNPACKED_BYTES = 12 * MIB
_MOST_LEFT_OUT = 20


def compare_crds(
    old: Sequence[Path],
    new: Sequence[Path],
    *,
    names: tuple[str, str] | None = None,
    mentioned: Collection[str] = (),
) -> Comparison:
    """`old` and `new` are files or folders, and `names` are what messages call them.

    `mentioned` are the names in the notes, to be resolved while the CRDs are at hand.
    """
    before, after = Bundle(old, names and names[0]), Bundle(new, names and names[1])
    resolver, moved_fields = NameResolver(mentioned), MovedFields()
    # By CRD, so that the last of two definitions counts, as it does when they are applied.
    differences: dict[CrdKey, set[tuple[KindVersion, Difference]]] = {}
    moves: dict[CrdKey, list[Subject]] = {}
    removed = []
    weight = 0
    for key, old_spec, new_spec in _paired_crds(before, after, with_unchanged=bool(mentioned)):
        differences[key], moves[key] = set(), []
        try:
            if mentioned:
                resolver.add_crd(old_spec, new_spec)
            if old_spec and not new_spec:
                removed.append(key)
            elif old_spec and new_spec and old_spec is not new_spec:
                moves[key] = move_of(old_spec, new_spec, moved_fields)
                weight += stored_size(moves[key])
                for place, difference in compare_crd(old_spec, new_spec):
                    differences[key].add((place, difference))
                    if (weight := weight + _weight(difference)) > CRD_BYTES:
                        break
                if weight > CRD_BYTES:
                    message = f"{before.name} and {after.name} differ too much; compare fewer CRDs"
                    raise FeedError(Reason.TOO_LARGE, message)
        except (TypeError, AttributeError, KeyError, ValueError) as error:
            raise malformed(key, before, after) from error
    successors = Successors(
        after.components, {(key.group, key.plural) for key in differences.keys() - removed}
    )
    for key in removed:
        note = successors.reason_to_keep(key.group, key.plural)
        change = ManifestChange.CRD_HANDED_OVER if note else ManifestChange.CRD_REMOVED
        differences[key] = {(KindVersion(key.group, "", key.kind), Difference(change, note=note))}

    findings = findings_of(each for found in differences.values() for each in found)
    comparison = Comparison(
        **dict(findings),
        groups=sorted({key.group for key in differences}),
        kinds=sorted({printable(f"{key.kind}.{key.group}") for key in differences}),
        truncated=any(finding.truncated for finding in findings.findings) or None,
        left_out=_left_out(before, after),
        containers=before.components.containers,
        images=image_tags(before.components.workloads, after.components.workloads) or None,
    )
    comparison.breaking_changes += compare_components(before.components, after.components)
    if subjects := [subject for key in sorted(moves) for subject in moves[key]]:
        comparison.migrations.insert(0, version_added(subjects))
    if mentioned:
        resolver.add_containers(before.components.containers, after.components.containers)
        comparison.names = resolver.resolved()
    return comparison


def _paired_crds(
    before: Bundle, after: Bundle, *, with_unchanged: bool
) -> Iterator[tuple[CrdKey, Spec | None, Spec | None]]:
    """Each CRD on either side. One whose text did not change has one spec for both, or else none."""
    old = _OldCrds(before)
    seen = set()
    for reader, chunk in after.chunks():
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


def _left_out(before: Bundle, after: Bundle) -> list[str] | None:
    reasons = [as_line(each, 500) for each in dict.fromkeys([*before.left_out(), *after.left_out()])]
    if len(reasons) > _MOST_LEFT_OUT:
        reasons[_MOST_LEFT_OUT:] = [f"{len(reasons) - _MOST_LEFT_OUT} more files or objects were left out"]
    return reasons or None


def _weight(difference: Difference) -> int:
    """Roughly its bytes. Each difference repeats the path to it, so a small file can make very many."""
    return (
        200 + sum(map(len, map(str, difference.path))) + len(difference.constraint) + len(difference.context)
    )


class _OldCrds:
    def __init__(self, bundle: Bundle) -> None:
        self.specs: dict[CrdKey, Spec | bytes] = {}
        self._keys: dict[tuple[int, int], list[CrdKey]] = {}
        self._origins: dict[CrdKey, tuple[int, int]] = {}
        size = 0
        for reader, chunk in bundle.chunks():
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
