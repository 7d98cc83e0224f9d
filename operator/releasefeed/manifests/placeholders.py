"""The places where an object does not yet say what will be applied."""

import re
from typing import Any

from releasefeed.manifests.paths import ITEMS, Step

# Characters for private use, put where a patch will write any value, or a name that Cluster API generates.
UNKNOWN_VALUE, GENERATED_NAME = "\ue010", "\ue011"

_PATCHED = f"{UNKNOWN_VALUE}|{GENERATED_NAME}"
# Variables, Jinja's statements, and values that SOPS encrypted.
# Each alternative starts with a literal, which lets the search skip through text.
_SUBSTITUTED = rf"{_PATCHED}|\$(?:\{{ *\w|\(?[A-Z_]{{2}}|(?<=^.)\(?\w+\)?$)|\{{%|E(?<=^.)NC\["


class Placeholders:
    def __init__(self, pattern: str) -> None:
        self.search = re.compile(pattern).search

    def is_one(self, value: Any) -> bool:
        return isinstance(value, str) and self.search(value) is not None

    def held_in(self, value: Any, *, deep: bool) -> bool:
        """In `value` itself or its keys, or with `deep` anywhere inside."""
        if isinstance(value, dict):
            return any(map(self.is_one, value)) or (deep and self.held_in([*value.values()], deep=True))
        if isinstance(value, list):
            return deep and any(self.held_in(item, deep=True) for item in value)
        return self.is_one(value)

    def hide(self, value: Any, step: Step) -> bool:
        """Whether what lies at `step` cannot be told from `value`, though it is set."""
        if value is None:
            return False
        return not isinstance(value, list if step == ITEMS else dict) or self.held_in(value, deep=False)


# cloud-init's `{{ ds.meta_data... }}` is applied as it stands, and filled in on the machine.
IN_MANIFESTS = Placeholders(_SUBSTITUTED + r"|\{\{(?! *(?:ds|v1)\.)")
# In a field whose value is a Go template for a controller, only Helm's own actions are yet to be rendered.
IN_GO_TEMPLATES = Placeholders(_SUBSTITUTED + r"|\{\{[^{}]{0,200}?(?:\.Values|\.Release|\.Chart|include )")
# In a live object all else is plain text.
FROM_PATCHES = Placeholders(_PATCHED)
