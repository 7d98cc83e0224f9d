"""Examines the objects in a cluster, and what its CRDs say of the versions that they are stored in."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from releasefeed.api.affected import Affected
from releasefeed.api.changes import ManifestChange
from releasefeed.api.finding import Finding
from releasefeed.impact.fields import managers_writing
from releasefeed.impact.tally import Examination, Hit, Questions

if TYPE_CHECKING:
    from releasefeed.cluster.client import Cluster
    from releasefeed.cluster.objects import InstalledKind, Objects

_NAMED_OBJECTS = 20


def examine_cluster(
    cluster: "Cluster", findings: Sequence[Finding], groups: Collection[str], namespace: str | None
) -> dict[str, Affected]:
    """By id, for the Schema findings. `groups` are the provider's; `namespace` None means all."""
    from releasefeed.cluster.objects import Objects, UnreadableError

    examination, objects = Examination(findings), Objects(cluster)
    if not examination.tallies:
        return {}
    if namespace is not None:
        examination.doubt(f"only namespace {namespace} was examined")
    find = objects.installed
    try:
        if objects.crd_names().keys().isdisjoint({*groups, *(group for group, _ in examination.kinds)}):
            examination.doubt(
                "this cluster has no CRD of the provider's API groups; is it the right cluster?"
            )
    except UnreadableError as error:
        examination.doubt(str(error))
        if not error.forbidden:
            return examination.result(_NAMED_OBJECTS)
        # Someone whose rights end at a namespace can still be told which of their objects are hit.
        find = objects.discovered
    for (group, kind), asked in examination.kinds.items():
        try:
            installed = find(group, kind)
            if installed and (installed.namespaced or namespace is None):
                _examine_kind(examination, asked, installed, objects, namespace)
        except UnreadableError as error:
            examination.doubt(str(error), asked.ids)
    return examination.result(_NAMED_OBJECTS)


def _examine_kind(
    examination: Examination,
    asked: Questions,
    kind: "InstalledKind",
    objects: "Objects",
    namespace: str | None,
) -> None:
    _examine_definition(examination, asked, kind)
    if not kind.served:
        examination.doubt(f"the cluster serves no version of {kind.kind}", asked.ids)
        return
    occupied = False
    for listed, judged in _listings(asked, kind).items():
        for subject in objects.of(kind, listed, namespace):
            occupied, metadata = True, subject["metadata"]
            hit = Hit("", 0, kind.kind, metadata.get("namespace", ""), metadata["name"], kind.group)
            asked.judge(subject, hit, judged, live=True)
            for finding_id, _, version in asked.about_version:
                tally = examination.tallies[finding_id]
                if managers := managers_writing(subject, f"{kind.group}/{version}"):
                    tally.hits.add(hit)
                    tally.managers |= managers
                elif "spec" in subject and version in kind.served and not metadata.get("managedFields"):
                    tally.doubts.add(f"some objects of kind {kind.kind} have no managedFields")
    if not occupied:
        return
    unknown = [(each, version) for each, _, version in asked.about_version if version not in kind.versions]
    unknown += [
        (each, v) for each, versions in asked.field_versions.items() for v in versions - {*kind.served}
    ]
    for finding_id, version in unknown:
        reason = f"the cluster does not serve {version} of {kind.kind} yet; look again after the hop before"
        examination.doubt(reason, [finding_id])


def _examine_definition(examination: Examination, asked: Questions, kind: "InstalledKind") -> None:
    """What stands in the way even if the kind has no objects."""
    for finding_id, change, version in asked.about_version:
        if change is not ManifestChange.VERSION_DEPRECATED and version in kind.stored:
            examination.tallies[finding_id].hits.add(
                Hit("", 0, "CustomResourceDefinition", "", kind.name, "")
            )
    for finding_id, change in asked.about_every_object.items():
        if change is ManifestChange.SCOPE_CHANGED:
            examination.doubt(
                f"the CRD {kind.name} must be deleted before its scope can change", [finding_id]
            )


def _listings(asked: Questions, kind: "InstalledKind") -> dict[str, list[str]]:
    """The versions to list, each with the versions whose findings its objects answer.

    That is one list, unless a webhook converts between two versions that both changed.
    """
    changed = [version for version in kind.served if version in asked.judges]
    if not kind.converts and kind.storage in kind.served:
        return {kind.storage: changed}
    usual = kind.storage if kind.storage in kind.served else kind.served[0]
    return {version: [version] for version in changed} or {usual: []}
