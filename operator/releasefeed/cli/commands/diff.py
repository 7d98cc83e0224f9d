"""`releasefeed diff`."""

from pathlib import Path

from releasefeed.api.finding import Findings
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import emit
from releasefeed.cli.render.findings import write_sections
from releasefeed.cli.render.pages import Page
from releasefeed.schemas.compare import compare_crds


def diff_manifests(scope: Scope, old: Path, new: Path) -> None:
    comparison = compare_crds([old], [new])

    def write(page: Page) -> None:
        write_sections(page, comparison)
        if not comparison.findings:
            page.line("The new CRDs accept all that the old ones do, and no component changes by default.")

    lists = comparison.model_dump(mode="json", exclude_none=True, include=set(Findings.model_fields))
    emit(scope.output, lists, write)
