"""ProviderReleases, for reading: many as a table, one in full."""

from itertools import groupby

from releasefeed.api.text import counted
from releasefeed.cli.output import emit
from releasefeed.cli.render.findings import Json, write_sections
from releasefeed.cli.render.pages import Page

_KINDS = {"Feature": "Features", "Fix": "Fixes", "Documentation": "Documentation", "Other": "Other changes"}


def emit_releases(output: str, manifests: list[Json], *, in_full: bool, with_namespace: bool = False) -> None:
    def write(page: Page) -> None:
        if not in_full:
            _write_table(page, manifests, with_namespace)
        for manifest in manifests if in_full else []:
            _write_release(page, manifest)

    emit(output, {"items": manifests}, write)


def _write_table(page: Page, manifests: list[Json], with_namespace: bool) -> None:
    header = ["Namespace", "Feed", "Version", "Date", "Breaking", "Migrations", "Notes", "CRDs"]
    rows = [
        [
            each["metadata"].get("namespace", ""),
            each["spec"]["feed"],
            each["spec"]["version"],
            each["status"].get("releasedAt", "")[:10],
            str(each["status"]["counts"]["breakingChanges"]),
            str(each["status"]["counts"]["migrations"]),
            each["status"]["notes"],
            each["status"]["crds"],
        ]
        for each in manifests
    ]
    first = 0 if with_namespace else 1 if len({row[1] for row in rows}) > 1 else 2
    page.table(header[first:], [row[first:] for row in rows])


def _write_release(page: Page, manifest: Json) -> None:
    status = manifest["status"]
    page.heading(f"{manifest['spec']['feed']} {manifest['spec']['version']}", 1)
    for line in _facts(status):
        page.text(line)
    if status["url"]:
        page.link(status["url"])
    write_sections(page, status)
    changes = sorted(status["changes"], key=lambda change: list(_KINDS).index(change["kind"]))
    for kind, listed in groupby(changes, key=lambda change: change["kind"]):
        page.heading(_KINDS[kind], 2)
        for change in listed:
            page.bullet(change["title"])
    if status["dependencies"]:
        page.heading("Dependencies", 2)
        for each in status["dependencies"]:
            page.bullet(
                f"{each['change']} {each['name']} {' to '.join(filter(None, (each['from'], each['to'])))}"
            )


def _facts(status: Json) -> list[str]:
    counts, needs = status["counts"], status["compatibility"]
    compared = (
        f" with {status['comparedWith']}" if status["crds"] == "Compared" and status["comparedWith"] else ""
    )
    released = f"Released {status['releasedAt'][:10]}. " if "releasedAt" in status else ""
    facts = [
        f"{released}{counted(counts['breakingChanges'], 'breaking change')}, "
        f"{counted(counts['migrations'], 'migration')}, {counted(counts['deprecations'], 'deprecation')}.",
        f"Notes: {status['notes']}. CRDs: {status['crds']}{compared}.",
        status.get("notesMessage"),
        status.get("crdsMessage"),
        *status.get("unreadGuides", []),
        needs["kubernetes"] and f"Needs Kubernetes {needs['kubernetes']}.",
        needs["contract"] and f"Cluster API contract {needs['contract']}.",
    ]
    return list(filter(None, facts))
