"""Two install manifests in, findings out."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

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
from releasefeed.schemas.bundles import Bundle, CrdKey, malformed
from releasefeed.schemas.crds import compare_crd
from releasefeed.schemas.difference import Difference, KindVersion
from releasefeed.schemas.findings import findings_of
from releasefeed.schemas.moved_fields import MOST_TRIES, MovedFields
from releasefeed.schemas.moves import move_of, version_added
from releasefeed.schemas.pairing import Shard, paired_crds
from releasefeed.schemas.resolve import NameResolver

_MOST_LEFT_OUT = 20
# Each shard reads past all the others' text, so more of them would gain little.
_MOST_SHARDS = 4
_LEAST_BYTES_A_SHARD = MIB


@dataclass
class CrdChanges:
    # By CRD, so that the last of two definitions counts, as it does when they are applied.
    differences: dict[CrdKey, set[tuple[KindVersion, Difference]]] = field(default_factory=dict)
    moves: dict[CrdKey, list[Subject]] = field(default_factory=dict)
    removed: list[CrdKey] = field(default_factory=list)
    # What they took of the comparison's two bounds.
    weight: int = 0
    tries: int = 0


# Takes a function of a shard's index and the count of shards, and how many there may be.
# It calls that for each shard: for the first in this process, and for each other in a fork of it.
ShardRunner = Callable[[Callable[[int, int], CrdChanges | None], int], list[CrdChanges | None]]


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
    resolver = NameResolver(mentioned) if mentioned else None
    comparison = _comparison(before, after, _crd_changes(before, after, Shard(0, 1), resolver))
    if resolver:
        resolver.add_containers(before.components.containers, after.components.containers)
        comparison.names = resolver.resolved()
    return comparison


def compare_in_shards(old: Sequence[Path], new: Sequence[Path], run: ShardRunner) -> Comparison:
    """The same as `compare_crds`, which also has the last word on any error."""
    before, after = Bundle(old, None), Bundle(new, None)
    most = min((before.size + after.size) // _LEAST_BYTES_A_SHARD, _MOST_SHARDS)

    def compare_shard(index: int, count: int) -> CrdChanges | None:
        try:
            changes = _crd_changes(before, after, Shard(index, count), None)
        except FeedError:
            return None
        # Whatever else a fork read would be lost with it.
        return changes if index == 0 or (before.has_only_crds and after.has_only_crds) else None

    can_shard = most > 1 and before.can_be_read_again and after.can_be_read_again
    if can_shard and (changes := _joined(run(compare_shard, most))):
        return _comparison(before, after, changes)
    return compare_crds(old, new)


def _joined(shards: list[CrdChanges | None]) -> CrdChanges | None:
    """None if a shard failed, a CRD was dealt to two of them, or together they pass a bound."""
    whole = CrdChanges()
    for shard in shards:
        if shard is None or not whole.differences.keys().isdisjoint(shard.differences):
            return None
        whole.differences |= shard.differences
        whole.moves |= shard.moves
        whole.removed += shard.removed
        whole.weight += shard.weight
        whole.tries += shard.tries
    return whole if whole.weight <= CRD_BYTES and whole.tries <= MOST_TRIES else None


def _crd_changes(before: Bundle, after: Bundle, shard: Shard, resolver: NameResolver | None) -> CrdChanges:
    changes, moved_fields = CrdChanges(), MovedFields()
    for key, old_spec, new_spec in paired_crds(before, after, shard, with_unchanged=resolver is not None):
        changes.differences[key], changes.moves[key] = set(), []
        try:
            if resolver:
                resolver.add_crd(old_spec, new_spec)
            if old_spec and not new_spec:
                changes.removed.append(key)
            elif old_spec and new_spec and old_spec is not new_spec:
                changes.moves[key] = move_of(old_spec, new_spec, moved_fields)
                changes.weight += stored_size(changes.moves[key])
                for place, difference in compare_crd(old_spec, new_spec):
                    changes.differences[key].add((place, difference))
                    changes.weight += _weight(difference)
                    if changes.weight > CRD_BYTES:
                        break
                if changes.weight > CRD_BYTES:
                    message = f"{before.name} and {after.name} differ too much; compare fewer CRDs"
                    raise FeedError(Reason.TOO_LARGE, message)
        except (TypeError, AttributeError, KeyError, ValueError) as error:
            raise malformed(key, before, after) from error
    changes.tries = moved_fields.tries
    return changes


def _comparison(before: Bundle, after: Bundle, changes: CrdChanges) -> Comparison:
    differences, moves, removed = changes.differences, changes.moves, changes.removed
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
    return comparison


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
