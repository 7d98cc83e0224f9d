"""`releasefeed providers`."""

from releasefeed.api.presets import all_presets
from releasefeed.cli.flags import Scope
from releasefeed.cli.output import emit


def list_providers(scope: Scope) -> None:
    presets = sorted(all_presets(), key=lambda preset: preset.name)
    rows = [[each.name, each.repository, str(each.max_minor_step or "any")] for each in presets]
    data = {"items": [preset.to_json() for preset in presets]}
    emit(scope.output, data, lambda page: page.table(["Name", "Repository", "Step"], rows))
