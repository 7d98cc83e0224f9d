"""The places where a manifest does not yet say what will be applied."""

import re
from typing import Any

from releasefeed.manifests.paths import ITEMS, Step

# Variables, Go and Jinja templates, and values that SOPS encrypted. cloud-init's `{{ ds.meta_data... }}`
# is left out: it is applied as it stands, and filled in on the machine.
_PLACEHOLDER = re.compile(r"\$\{ *\w|\$\(?[A-Z_]{2}|^\$\(?\w+\)?$|\{\{(?! *(?:ds|v1)\.)|\{%|^ENC\[")


def is_placeholder(value: Any) -> bool:
    return isinstance(value, str) and _PLACEHOLDER.search(value) is not None


def holds_placeholder(value: Any, *, deep: bool) -> bool:
    """In `value` itself or its keys, or with `deep` anywhere inside."""
    if isinstance(value, dict):
        return any(map(is_placeholder, value)) or (deep and holds_placeholder([*value.values()], deep=True))
    if isinstance(value, list):
        return deep and any(holds_placeholder(item, deep=True) for item in value)
    return is_placeholder(value)


def hides(value: Any, step: Step) -> bool:
    """Whether what lies at `step` cannot be told from `value`, though it is set."""
    if value is None:
        return False
    return not isinstance(value, list if step == ITEMS else dict) or holds_placeholder(value, deep=False)
