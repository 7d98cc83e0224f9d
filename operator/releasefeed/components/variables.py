"""clusterctl's variables: `${NAME}`, `${ NAME }`, `${NAME,,}`, and with a default after `:=`, `=` or `:-`."""

import re
from typing import Any

# `$${NAME}` is how a manifest escapes one. A default may itself hold one level of braces.
_VARIABLE = re.compile(
    r"\$(?<!\$\$)\{ *(\w{1,200}) *(?:(?::?=|:-)((?:[^{}\n]|\{[^{}\n]*+\})*+)|[,^]{1,2}|:\?[^{}\n]*+)?\}"
)
# Between two characters for private use, which YAML takes for letters.
_MASK = re.compile("\ue000([0-9]{1,9})\ue001")


def variables_in(text: str) -> dict[str, str | None]:
    """Each variable's default, or None if it has none."""
    return {match[1]: match[2] for match in _VARIABLE.finditer(text)}


def with_defaults(text: str) -> str:
    """As clusterctl renders it when nothing is set. A variable that must be set becomes `$(NAME)`."""
    if "$" not in text:
        return text
    return _VARIABLE.sub(lambda match: f"$({match[1]})" if match[2] is None else match[2], text)


class MaskedText:
    """YAML with its variables out of the parser's way: their braces would be syntax inside `[...]`."""

    def __init__(self, text: str) -> None:
        self._variables: dict[str, str] = {}
        self.text = _VARIABLE.sub(self._mask, text)

    def _mask(self, match: re.Match[str]) -> str:
        number = str(len(self._variables))
        self._variables[number] = match[0]
        return f"\ue000{number}\ue001"

    def restore(self, value: Any) -> Any:
        """A value that was loaded from `text`, with its variables as they were written."""
        if isinstance(value, str):
            return _MASK.sub(lambda match: self._variables.get(match[1], ""), value)
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if isinstance(value, dict):
            return {self.restore(key): self.restore(item) for key, item in value.items()}
        return value
