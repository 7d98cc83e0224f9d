"""Where an entry's sentences end."""

import re

_END = re.compile(r" (?<=[.!?] )(?<!\be\.g\. )(?<!\bi\.e\. )(?<!\bvs\. )(?=[^a-z\d])")
_LONGEST = 2000


def whole(text: str) -> list[str]:
    return [sentence for line in text.split("\n") for sentence in _END.split(line)]


def split(text: str) -> list[str]:
    """A sentence that never ends is cut into overlapping parts, which bounds what reading one can cost."""
    if len(text) <= _LONGEST:
        return whole(text)
    return [s[start : start + _LONGEST] for s in whole(text) for start in range(0, len(s), _LONGEST - 200)]


def first(text: str) -> str:
    line = text.partition("\n")[0]
    end = _END.search(line)
    return line[: end.start()] if end else line
