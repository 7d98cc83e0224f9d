"""What a Schema finding says to people. Nothing here is read back, and none of it is part of an id."""

import re

from releasefeed.api.changes import ManifestChange
from releasefeed.api.text import counted, printable, shorten
from releasefeed.components.wording import as_line, listed
from releasefeed.manifests.paths import FieldPath, write_path
from releasefeed.schemas.difference import Difference, KindVersion

Group = list[tuple[KindVersion, Difference]]

_SHOWN_PATHS = 5

# For each change: its title, the title of many unrelated ones, and what it means.
# `[a|b]` is a verb's singular and plural.
_TEXTS = {
    ManifestChange.CRD_REMOVED: (
        "{kinds} [is|are] removed",
        "{kinds} are removed",
        "The release no longer ships the CRD, so nothing will reconcile its objects.",
    ),
    ManifestChange.CRD_HANDED_OVER: (
        "The CRD of {kinds} leaves the manifest, and stays in use",
        "The CRDs of {kinds} leave the manifest, and stay in use",
        "Keep the CRD and its objects. The upgrade must not prune it, which would delete them all.",
    ),
    ManifestChange.VERSION_REMOVED: (
        "API version {version} is removed from {kinds}",
        "API versions are removed from {kinds}",
        "Manifests and clients must use another version. The API server refuses the new CRD while this one "
        "is in its status.storedVersions.",
    ),
    ManifestChange.VERSION_UNSERVED: (
        "API version {version} of {kinds} is no longer served",
        "API versions of {kinds} are no longer served",
        "Manifests and clients must use another version.",
    ),
    ManifestChange.VERSION_DEPRECATED: (
        "API version {version} of {kinds} is deprecated",
        "API versions of {kinds} are deprecated",
        "It still works, with a warning.",
    ),
    ManifestChange.STORAGE_MOVED: (
        "Storage of {kinds} moves from {version} to {detail}",
        "Storage of {kinds} moves to newer API versions",
        "Objects stay stored in the old version until they are next written. Migrate them before a release "
        "removes that version.",
    ),
    ManifestChange.SCOPE_CHANGED: (
        "The scope of {kinds} changes to {detail}",
        "The scope of {kinds} changes",
        "A CRD's scope cannot be updated. It has to be deleted, with its objects, and created again.",
    ),
    ManifestChange.FIELD_REMOVED: (
        "{kinds} no longer [has|have] {path}",
        "{kinds} [loses|lose] {fields}",
        "The API server drops the value from stored objects, and kubectl refuses manifests that set it.",
    ),
    ManifestChange.FIELD_REQUIRED: (
        "{kinds} now [requires|require] {path}",
        "{kinds} now [requires|require] {fields}",
        "Objects without it are refused.",
    ),
    ManifestChange.TYPE_CHANGED: (
        "{kinds} [changes|change] {path} from {detail}",
        "{kinds} [changes|change] the type of {fields}",
        "Values that do not fit the new type are refused or dropped.",
    ),
    ManifestChange.ENUM_NARROWED: (
        "{kinds} no longer [accepts|accept] {label} {detail}",
        "{kinds} [accepts|accept] fewer values for {fields}",
        "Other values are refused.",
    ),
    ManifestChange.LIMIT_TIGHTENED: (
        "{kinds} [tightens|tighten] limits on the {detail} of {fields}",
        "{kinds} [tightens|tighten] limits on {fields}",
        "Values past the limit are refused.",
    ),
    ManifestChange.PATTERN_CHANGED: (
        "{kinds} [has|have] a new pattern for {fields}",
        "{kinds} [has|have] new patterns for {fields}",
        "Values that do not match are refused.",
    ),
    ManifestChange.DEFAULT_CHANGED: (
        "{kinds} [changes|change] the default of {path} from {detail}",
        "{kinds} [changes|change] the default of {fields}",
        "Objects made from a manifest that leaves the field out come out differently.",
    ),
    ManifestChange.RULE_ADDED: (
        "{kinds} [has|have] a new rule on {fields}: {detail}",
        "{kinds} [has|have] new rules on {fields}",
        "Objects that break the rule are refused.",
    ),
    ManifestChange.NULLABLE_REMOVED: (
        "{kinds} no longer [accepts|accept] null for {path}",
        "{kinds} no longer [accepts|accept] null for {fields}",
        "A null is dropped, or refused in a list.",
    ),
    ManifestChange.LIST_TYPE_CHANGED: (
        "{kinds} [changes|change] {fields} from {detail}",
        "{kinds} [changes|change] how {fields} are merged",
        "A set or map refuses duplicates. Server-side apply replaces an atomic value whole, with whatever "
        "other managers put in it.",
    ),
    ManifestChange.UNRECOGNIZED: (
        "{kinds} [changes|change] {detail}{on}",
        "{kinds} [changes|change] in other ways, on {fields}",
        "This is none of the usual kinds of change. Read the constraint to see whether it concerns you.",
    ),
}


def title_of(group: Group, *, mixed: bool) -> str:
    place, first = group[0]
    paths = list(dict.fromkeys(each.path for _, each in group))
    shortest = min(paths, key=len)
    path = write_path(shortest) or "the object"
    fields = path if len(paths) == 1 else counted(len(paths), "field")
    if len(paths) > 1 and len(leaves := {each[-1:] for each in paths}) == 1:
        fields += "".join(f" named {step}" for step in leaves.pop() if isinstance(step, str))
    kinds = {place.kind for place, _ in group}
    if first.path:
        # A template repeats its kind's fields, so naming it adds nothing.
        kinds -= {f"{kind}Template" for kind in kinds}
    template = _TEXTS[first.change][
        mixed or (first.change is ManifestChange.ENUM_NARROWED and not first.detail)
    ]
    return as_line(
        re.sub(r"\[(\w+)\|(\w+)\]", r"\1" if len(kinds) == 1 else r"\2", template).format(
            kinds=listed(sorted(kinds), "kind", 2),
            version=place.version,
            path=path,
            fields=fields,
            on=f" on {fields}" if shortest else "",
            label=_label(paths) if "{label}" in template else "",
            detail=first.detail,
        ),
        200,
    )


def description_of(group: Group) -> str:
    first = group[0][1]
    places = list(dict.fromkeys((place, each.path) for place, each in group))
    shown = [f"{place.kind} {place.version} {write_path(path)}".strip() for place, path in places]
    more = first.detail if first.change is ManifestChange.VERSION_DEPRECATED else ""
    if first.change is ManifestChange.ENUM_NARROWED and len({each.constraint for _, each in group}) == 1:
        more = f"The accepted values are {shorten(first.shown, 300)}."
    notes = " ".join(sorted({each.note for _, each in group}))
    where = listed(shown, "place", _SHOWN_PATHS)
    return as_line(f"{more} {_TEXTS[first.change][2]} {notes} Changed in {where}.", 2000)


def constraint_of(group: Group) -> str:
    shown = {each.shown for _, each in group if each.shown}
    if len(shown) > 1 and group[0][1].change is ManifestChange.LIMIT_TIGHTENED:
        shown = {limit for text in shown for limit in text.split(", ")}
    return shorten(printable("; ".join(sorted(shown, key=lambda text: (len(text), text)))), 2000)


def _label(paths: list[FieldPath]) -> str:
    """`subnet role`, for paths that end in `subnets[*].role` and `subnet.role`."""
    names = [["spec", "spec", *(step for step in path if isinstance(step, str))] for path in paths]
    parents = {_singular(path[-2]) for path in names}
    return names[0][-1] if len(parents) > 1 or "spec" in parents else f"{parents.pop()} {names[0][-1]}"


def _singular(name: str) -> str:
    return name if name.endswith(("ss", "us", "es")) else name.removesuffix("s")
