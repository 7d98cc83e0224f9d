"""The move to a new API version, as one finding for all the kinds that gain one."""

from itertools import chain, islice

from releasefeed.api.changes import ManifestChange, Resource
from releasefeed.api.finding import Basis, Migration, Timing
from releasefeed.api.ids import digest, finding_id
from releasefeed.api.sizes import that_fit
from releasefeed.api.subjects import Subject, SubjectType
from releasefeed.api.text import counted, printable
from releasefeed.components.wording import as_line, listed
from releasefeed.manifests.paths import write_path
from releasefeed.schemas.api_versions import priority
from releasefeed.schemas.crds import Spec, place_of, served_versions
from releasefeed.schemas.moved_fields import MovedField, MovedFields
from releasefeed.schemas.structure import Schema, other_fields, properties

# More than a finding has room for, so that cutting here always shows.
_MOST_FIELDS = 2000
_MOVE_BYTES = 160 * 1024


def move_of(old: Spec, new: Spec, fields: MovedFields) -> list[Subject]:
    """If the kind gains a served version: each version that it served before, and its fields that move."""
    before, after = served_versions(old), served_versions(new)
    if not (added := after.keys() - before.keys()):
        return []
    target = min(added, key=priority)
    group, _, kind = map(printable, place_of(old))
    subjects = []
    for name, schema in before.items():
        version = printable(name)
        subject = Subject(
            type=SubjectType.API_VERSION,
            name=f"{group}/{version}",
            to=f"{group}/{printable(target)}",
            group=group,
            version=version,
            kind=kind,
        )
        subjects.append(subject)
        changed = chain(_lost_in_status(schema, after[target]), fields.between(schema, after[target]))
        for path, to in islice(changed, _MOST_FIELDS):
            field = {"type": SubjectType.FIELD, "name": write_path(path), "to": to and write_path(to)}
            subjects.append(subject.model_copy(update=field))
    return subjects


def version_added(subjects: list[Subject]) -> Migration:
    versions = [each for each in subjects if each.type is SubjectType.API_VERSION]
    fields = [each for each in subjects if each.type is SubjectType.FIELD]
    unplaced, placed = [each for each in fields if not each.to], [each for each in fields if each.to]
    kept = that_fit([*versions, *unplaced, *placed], _MOVE_BYTES)
    fields = [each for each in fields if not each.name.startswith("status.")]
    kinds = sorted({each.kind or "" for each in versions})
    old = listed(sorted({each.version or "" for each in versions}), "version")
    new = listed(sorted({(each.to or "").rpartition("/")[2] for each in versions}), "version")
    description = f"Manifests and clients that use {old} can move to {new}, and must before it is withdrawn."
    if fields:
        description += (
            f" The new version lacks {counted(len(fields), 'field')} or gives them another type, and the "
            f"schemas show the new path of {len(placed)}."
        )
    identity = (
        [[each.kind, each.name, each.to] for each in versions],
        [[each.kind, each.name] for each in fields],
    )
    return Migration(
        id=finding_id(digest([ManifestChange.VERSION_ADDED, *map(sorted, identity)])),
        title=as_line(f"API version {new} is added to {listed(kinds, 'kind', 2)}", 200),
        description=as_line(description, 2000),
        basis=Basis.SCHEMA,
        change=ManifestChange.VERSION_ADDED,
        subjects=kept,
        resources=[
            Resource(group=each.group or "", version=each.version or "", kind=each.kind or "")
            for each in kept[: len(versions)]
        ],
        truncated=len(kept) < len(subjects) or None,
        required=False,
        timing=Timing.AFTER,
    )


def _lost_in_status(old: Schema, new: Schema) -> list[MovedField]:
    """Nobody writes these, but whoever reads the preferred version no longer finds them."""
    before, after = (properties(schema).get("status", {}) for schema in (old, new))
    lost = properties(before).keys() - properties(after).keys() if other_fields(after) is None else set()
    return [MovedField(("status", name), None) for name in sorted(lost)]
