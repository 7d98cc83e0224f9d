"""`releasefeed diff`."""

from pathlib import Path

from releasefeed.api.finding import Findings
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import emit
from releasefeed.cli.parallel import on_cores
from releasefeed.cli.render.findings import write_sections
from releasefeed.cli.render.pages import Page
from releasefeed.schemas.compare import compare_in_shards


def diff_manifests(scope: Scope, old: Path, new: Path) -> None:
    comparison = compare_in_shards([old], [new], on_cores)

    def write(page: Page) -> None:
        write_sections(page, comparison)
        if not comparison.findings:
            page.line("The new CRDs accept all that the old ones do, and no component changes by default.")

    lists = comparison.model_dump(mode="json", exclude_none=True, include=set(Findings.model_fields))
    emit(scope.output, lists, write)
