"""Signs of an object of some kinds where none can be judged: in other text, or inside another object."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from releasefeed.api.limits import MIB
from releasefeed.manifests.placeholders import holds_placeholder, is_placeholder

_OVERLAP = 1024


class Traces:
    def __init__(self, kinds: Collection[tuple[str, str]]) -> None:
        """`kinds` are pairs of an API group and a kind."""
        self._groups = {group for group, _ in kinds}
        self._names = {name for _, name in kinds}
        names = "|".join(map(re.escape, self._names)) or "(?!)"
        self._kind = re.compile(rf"""kind["']?\s*+[:=]\s*+["']?(?:{names})(?:List)?\b""")

    def in_file(self, file: Path) -> bool:
        """A file that cannot be read may hold anything."""
        try:
            if not file.is_file():
                return False
            with file.open(encoding="latin-1") as stream:
                text = ""
                while block := stream.read(MIB):
                    # Without its zero bytes, a name in UTF-16 is spelled as in any other encoding.
                    text = text[-_OVERLAP:] + block.replace("\0", "")
                    if self._kind.search(text):
                        return True
        except OSError:
            return True
        return False

    def may_become_one(self, value: Any) -> bool:
        """Whether it is only a missing or unrendered apiVersion or kind that sets `value` apart."""
        if not isinstance(value, dict):
            return is_placeholder(value)
        api_version, kind = str(value.get("apiVersion") or ""), str(value.get("kind") or "")
        if not api_version and not kind:
            return holds_placeholder(value, deep=False)
        open_version = not api_version or api_version in self._groups or is_placeholder(api_version)
        if kind in self._names:
            return open_version
        in_group = is_placeholder(api_version) or api_version.partition("/")[0] in self._groups
        return (not kind or is_placeholder(kind)) and in_group

    def inside(self, value: Any) -> bool:
        """Whether `value` wraps or patches one. A mere reference to one has no `spec`."""
        if isinstance(value, str):
            return self._kind.search(value) is not None
        if isinstance(value, list):
            return any(map(self.inside, value))
        if not isinstance(value, dict):
            return False
        patches = "patch" in value or "path" in value
        if ("spec" in value and self._is_one(value)) or (patches and self._is_one(value.get("target"))):
            return True
        return any(self.inside(item) for key, item in value.items() if key != "description")

    def _is_one(self, value: Any) -> bool:
        if not isinstance(value, dict) or str(value.get("kind")) not in self._names:
            return False
        return "apiVersion" not in value or str(value["apiVersion"]).partition("/")[0] in self._groups
