"""`releasefeed diff`."""

import importlib
import sys
from pathlib import Path

from releasefeed.cli.flags import Scope
from releasefeed.cli.output import emit
from releasefeed.cli.render.findings import write_sections
from releasefeed.cli.render.pages import Page


def diff_crds(scope: Scope, old: Path, new: Path) -> None:
    _import_ryaml_alone()
    from releasefeed.schemas.compare import compare_to_json

    comparison = compare_to_json([old], [new])
    findings = {key: comparison[key] for key in ("breakingChanges", "deprecations", "migrations")}

    def write(page: Page) -> None:
        write_sections(page, findings)
        if not any(findings.values()):
            page.text("The new CRDs accept all that the old ones do.")

    emit(scope.output, findings, write)


def _import_ryaml_alone() -> None:
    """If it finds PyYAML, ryaml imports it just to derive its errors. That is a tenth of a whole `diff`.

    Hiding a module is safe only in a process with one thread, so this is not done in `api.yamlio`.
    """
    if "yaml" not in sys.modules:
        sys.modules["yaml"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("ryaml")
        finally:
            del sys.modules["yaml"]
