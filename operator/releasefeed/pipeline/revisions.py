"""What decides how a source reads, so that releases that were stored under other rules are read again."""

import platform
import re
from functools import cache
from importlib import metadata

from releasefeed.api.feed import FeedSpec
from releasefeed.api.ids import digest
from releasefeed.api.presets import preset_of

# A digest of what the readers make of sample notes and manifests. It tells apart two builds of one version.
# tests/pipeline/test_revisions.py fails, and gives the new value, when that output changes.
OUTPUT_REVISION = "1608f58560ec1b9a8683a490"

_PACKAGE = "releasefeed"


def reader_revision(spec: FeedSpec) -> str:
    preset = preset_of(spec)
    return digest([OUTPUT_REVISION, _versions(), preset and preset.to_json()])


@cache
def _versions() -> dict[str, str]:
    """Of this package, Python and every library, so that no list of parsers has to be kept."""
    required = (each for each in metadata.requires(_PACKAGE) or [] if ";" not in each)
    names = [_PACKAGE, *(re.split(r"[^\w.-]", each)[0] for each in required)]
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}
