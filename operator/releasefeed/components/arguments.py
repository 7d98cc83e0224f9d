"""A container's flags and feature gates, read as Go's flag packages read them."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

import durationpy

from releasefeed.api.model import Json
from releasefeed.api.subjects import SubjectType

_FLAG = re.compile(r"--?([A-Za-z][\w.-]*)(?:=(.*))?", re.DOTALL)
_GATE_LISTS = ("--feature-gates", "--feature-gate")
# One gate of a list, and one word of a shell script. A variable's default may hold commas and spaces.
_GATE = re.compile(r"(?:\$\{[^{}]*+\}|[^,])++")
_SHELL_WORD = re.compile(r"""(?:\$\{[^{}]*+\}|"[^"]*+"|'[^']*+'|[^\s;&|\\])++""")
_SHELL = re.compile(r"(?:.*/)?(?:ba|a|da)?sh")
_DURATION = re.compile(r"(?:[0-9]{1,6}(?:ms|s|m|h)){1,3}")
_BOOLEANS = {"true": "true", "t": "true", "1": "true", "false": "false", "f": "false", "0": "false"}


class Setting(NamedTuple):
    """A flag (named with two dashes), a feature gate or an environment variable."""

    type: SubjectType
    name: str


def arguments_of(container: Json) -> list[str]:
    """The command line of a container in a pod's spec."""
    parts = (container.get("command"), container.get("args"))
    return [as_text(word) for part in parts if isinstance(part, list) for word in part]


def as_text(value: Any) -> str:
    """A scalar as it was written, where YAML has typed it."""
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def flag_name(text: str) -> str:
    """Controllers take `-a_b` for `--a-b`."""
    return "--" + text.lstrip("-").replace("_", "-")


def settings_in(arguments: Sequence[str], lists: Container[Setting] = ()) -> dict[Setting, str]:
    """The value that counts for each: the last, or all of them for the flags in `lists`."""
    values: dict[Setting, list[str]] = {}
    for setting, value in each_setting(arguments):
        values.setdefault(setting, []).append(value)
    return {
        setting: ", ".join(sorted(each)) if setting in lists else each[-1] for setting, each in values.items()
    }


def repeated_flags(arguments: Sequence[str]) -> set[Setting]:
    """A flag that a provider itself repeats takes a list."""
    uses = Counter(setting for setting, _ in each_setting(arguments))
    return {setting for setting, count in uses.items() if count > 1 and setting.type is SubjectType.FLAG}


def each_setting(arguments: Sequence[str]) -> Iterator[tuple[Setting, str]]:
    """In order and with repeats. A flag without a value is "true"."""
    words = _words(arguments)
    for word, following in zip(words, [*words[1:], None], strict=False):
        if not (flag := _FLAG.fullmatch(word)):
            continue
        name, value = flag_name(flag[1]), flag[2]
        if value is None:
            value = "true" if following is None or _FLAG.fullmatch(following) else following
        if name in _GATE_LISTS:
            yield from _gates(name, value)
        else:
            yield Setting(SubjectType.FLAG, name), value


def same_value(first: str, second: str) -> bool:
    """Whether a controller reads them alike: as booleans, numbers or durations, or as lists in any order."""
    return _meaning(first) == _meaning(second)


def _meaning(text: str) -> object:
    text = re.sub(r"^([0-9]+)\.0+$", r"\1", _unquoted(text))
    if _DURATION.fullmatch(text):
        return durationpy.from_str(text)
    return sorted(part.strip() for part in _BOOLEANS.get(text.lower(), text).split(","))


def _gates(flag: str, value: str) -> Iterator[tuple[Setting, str]]:
    for gate in filter(None, map(_unquoted, _GATE.findall(_unquoted(value)))):
        if gate.startswith(("$", "{{")):
            # The gates come from elsewhere, so all that is known is the flag's value.
            yield Setting(SubjectType.FLAG, flag), gate
        else:
            name, _, state = gate.partition("=")
            yield Setting(SubjectType.FEATURE_GATE, name.strip()), state.strip() or "true"


def _words(arguments: Sequence[str]) -> list[str]:
    if len(arguments) > 2 and _SHELL.fullmatch(arguments[0]) and re.fullmatch("-[a-z]*c", arguments[1]):
        return [*(re.sub("[\"']", "", word) for word in _SHELL_WORD.findall(arguments[2])), *arguments[3:]]
    return [word.strip() for word in arguments if word != "--"]


def _unquoted(text: str) -> str:
    return text.strip().strip("\"'")
