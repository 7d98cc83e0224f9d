"""ProviderReleases, for reading: many as a table, one in full."""

from itertools import groupby

from releasefeed.api.comparison import CrdsState
from releasefeed.api.model import Json, Model
from releasefeed.api.objects import from_manifest
from releasefeed.api.release import ChangeKind, Counts, NotesState, Release
from releasefeed.api.text import counted
from releasefeed.cli.output import emit
from releasefeed.cli.render.findings import write_sections
from releasefeed.cli.render.pages import Page

_TITLES = {
    ChangeKind.FEATURE: "Features",
    ChangeKind.FIX: "Fixes",
    ChangeKind.DOCUMENTATION: "Documentation",
    ChangeKind.OTHER: "Other changes",
}


class _Row(Model):
    """As much of a ProviderRelease as a table shows."""

    namespace: str = ""
    feed: str
    version: str
    released_at: str = ""
    counts: Counts
    notes: NotesState
    crds: CrdsState


def emit_releases(output: str, manifests: list[Json], *, in_full: bool, with_namespace: bool = False) -> None:
    def write(page: Page) -> None:
        if not in_full:
            rows = [
                _Row.model_validate(each["metadata"] | each["spec"] | each["status"]) for each in manifests
            ]
            _write_table(page, rows, with_namespace)
        for manifest in manifests if in_full else []:
            _write_release(page, manifest["spec"]["feed"], from_manifest(manifest))

    emit(output, {"items": manifests}, write)


def _write_table(page: Page, rows: list[_Row], with_namespace: bool) -> None:
    header = ["Namespace", "Feed", "Version", "Date", "Breaking", "Migrations", "Notes", "CRDs"]
    cells = [
        [
            *(row.namespace, row.feed, row.version, row.released_at[:10]),
            *(str(row.counts.breaking_changes), str(row.counts.migrations), row.notes, row.crds),
        ]
        for row in rows
    ]
    first = 0 if with_namespace else 1 if len({row.feed for row in rows}) > 1 else 2
    page.table(header[first:], [row[first:] for row in cells])


def _write_release(page: Page, feed: str, release: Release) -> None:
    page.heading(f"{feed} {release.version}", 1)
    for line in _facts(release):
        page.line(line)
    if release.url:
        page.link(release.url)
    write_sections(page, release, release.security)
    changes = sorted(release.changes, key=lambda change: list(_TITLES).index(change.kind))
    for kind, listed in groupby(changes, key=lambda change: change.kind):
        page.heading(_TITLES[kind], 2)
        for change in listed:
            page.bullet(change.title)
    if release.dependencies:
        page.heading("Dependencies", 2)
    for each in release.dependencies:
        page.bullet(f"{each.change} {each.name} {' to '.join(filter(None, (each.from_, each.to)))}")


def _facts(release: Release) -> list[str]:
    counts, needs = release.counts, release.compatibility
    is_compared = release.crds == CrdsState.COMPARED and release.compared_with
    crds = f"Compared with {release.compared_with}" if is_compared else release.crds
    released = f"Released {release.released_at[:10]}. " if release.released_at else ""
    facts = [
        f"{released}{counted(counts.breaking_changes, 'breaking change')}, "
        f"{counted(counts.migrations, 'migration')}, {counted(counts.deprecations, 'deprecation')}.",
        f"Notes: {release.notes}. CRDs: {crds}.",
        "Its source no longer has it." if release.withdrawn else "",
        release.notes_message,
        release.crds_message,
        *(release.unread_guides or []),
        needs.kubernetes and f"Needs Kubernetes {needs.kubernetes}.",
        needs.contract and f"Cluster API contract {needs.contract}.",
        needs.built_against and f"Built against Cluster API {needs.built_against}.",
    ]
    return list(filter(None, facts))
