"""The lines that a patch changes, and what stands around them in the working tree."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

VERSION = re.compile(r"(?<![\w.])(v?\d++\.\d++\.\d++)")

_FILE_IN_A_PATCH = re.compile(r"^diff --git .*+(?:\n(?!\+\+\+ |diff ).*+)*+\n\+\+\+ (.*+)", re.MULTILINE)
_HUNK = re.compile(r"^@@ \S++ \+(\d++).*+((?:\n[-+\\].*+)*+)", re.MULTILINE)
_KEY = re.compile(r"""[ -]*+["']?([\w.-]++)["']?: *+\{?\s*+$""")
_FARTHEST_KEY = 200


@dataclass(frozen=True)
class Hunk:
    """Lines that were taken out of a file, and those that stand in their place from `line` on."""

    file: str
    line: int
    removed: list[str]
    added: list[str]

    @property
    def text(self) -> str:
        return "\n".join([*self.removed, *self.added])

    def around(self, number: int, reach: int) -> list[str]:
        """The file's lines beside one, the nearest first."""
        lines = _lines_of(self.file)
        numbers = (each for step in range(1, reach + 1) for each in (number - step, number + step))
        return [lines[each - 1] for each in numbers if 0 < each <= len(lines)]

    def keys_above(self, number: int) -> list[str]:
        """The keys that a line is indented under, the innermost first."""
        keys: list[str] = []
        least = None
        for line in reversed(_lines_of(self.file)[max(number - _FARTHEST_KEY, 0) : number]):
            indent = len(line) - len(line.lstrip(" -"))
            if least is None or (line.strip() and indent < least):
                keys += [key[1]] if least is not None and (key := _KEY.match(line)) else []
                least = indent
        return keys


@lru_cache(maxsize=16)
def _lines_of(file: str) -> list[str]:
    """Nothing of a file that is gone, or of a link to a folder or a device."""
    try:
        return Path(file).read_bytes().decode(errors="replace").split("\n") if Path(file).is_file() else []
    except OSError:
        return []


def hunks_in(patch: str, root: Path) -> list[Hunk]:
    """`patch` has no lines of context, and no prefix before its file names."""
    _, *parts = _FILE_IN_A_PATCH.split(patch)
    return [
        Hunk(
            str(root / name.rstrip("\t")),
            int(start),
            re.findall(r"\n-(.*)", lines),
            re.findall(r"\n\+(.*)", lines),
        )
        for name, text in zip(parts[::2], parts[1::2], strict=True)
        for start, lines in _HUNK.findall(text)
    ]
