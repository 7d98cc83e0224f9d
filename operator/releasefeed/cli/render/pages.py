"""A page of output, for a terminal or as Markdown.

All text passes through here, and is taken to be somebody else's: it can set no colour, add no
markup and mention nobody.
"""

import os
import re
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import quote

import click

from releasefeed.api.text import printable

_WIDEST = 100


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


class Page(ABC):
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._indent = ""

    def __str__(self) -> str:
        return "\n".join(self._lines).strip("\n") + "\n"

    @abstractmethod
    def heading(self, text: str, level: int, colour: str | None = None) -> None: ...

    @abstractmethod
    def text(self, text: str) -> None: ...

    @abstractmethod
    def link(self, url: str) -> None: ...

    @abstractmethod
    def code(self, text: str, language: str = "") -> None: ...

    @abstractmethod
    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None: ...

    @abstractmethod
    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None: ...

    @contextmanager
    def item(self, text: str, mark: str = "-", *, strong: bool = False) -> Iterator[None]:
        """A bullet with more under it."""
        self.bullet(text, mark, strong=strong)
        outer, self._indent = self._indent, self._indent + " " * (len(mark) + 1)
        yield
        self._indent = outer

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")


class TerminalPage(Page):
    def __init__(self) -> None:
        super().__init__()
        self._width = min(os.get_terminal_size().columns or 80, _WIDEST) if sys.stdout.isatty() else 80

    def heading(self, text: str, level: int, colour: str | None = None) -> None:
        self.gap()
        lines = self._wrapped(text, "", "")
        self._lines += [click.style(line, fg=colour, bold=True) for line in lines]
        if level < 3:
            self._lines.append("=-"[level - 1] * max(map(len, lines), default=0))

    def text(self, text: str) -> None:
        for line in filter(str.strip, text.splitlines()):
            self._lines += self._wrapped(line, self._indent, self._indent)

    def link(self, url: str) -> None:
        self._lines.append(self._indent + one_line(url))

    def code(self, text: str, language: str = "") -> None:
        self._lines += [f"{self._indent}    {printable(line)}".rstrip() for line in text.splitlines()]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        cells = [[name.upper() for name in header], *([one_line(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        self._lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]

    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None:
        lines = self._wrapped(text, f"{self._indent}{mark} ", self._indent + " " * (len(mark) + 1))
        self._lines += [click.style(line, bold=True) for line in lines] if strong else lines

    def _wrapped(self, text: str, first: str, rest: str) -> list[str]:
        text = one_line(text)
        if len(first) + len(text) <= self._width:
            return [first + text]
        # Unbroken words, so that addresses and field paths can be copied.
        return textwrap.wrap(
            text,
            self._width,
            initial_indent=first,
            subsequent_indent=rest,
            break_long_words=False,
            break_on_hyphens=False,
        )


class MarkdownPage(Page):
    def heading(self, text: str, level: int, colour: str | None = None) -> None:
        self._block([f"{'#' * level} {_escaped(text)}"])

    def text(self, text: str) -> None:
        for line in filter(str.strip, text.splitlines()):
            self._block([_escaped(line)])

    def link(self, url: str) -> None:
        is_web = url.startswith(("https://", "http://"))
        self._block([f"<{quote(url, safe=':/?#&=%+,;~')}>" if is_web else _escaped(url)])

    def code(self, text: str, language: str = "") -> None:
        lines = [printable(line) for line in text.splitlines()]
        fence = "`" * max([2, *(len(run) for line in lines for run in re.findall("`+", line))]) + "`"
        self._block([fence + language, *lines, fence])

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        cells = [header, ["---"] * len(header), *([_escaped(cell) for cell in row] for row in rows)]
        self._block([f"| {' | '.join(row)} |" for row in cells])

    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None:
        self._lines.append(f"{self._indent}{mark} " + (f"**{_escaped(text)}**" if strong else _escaped(text)))

    def _block(self, lines: list[str]) -> None:
        self.gap()
        self._lines += [self._indent + line for line in lines]
        self.gap()


_MARKUP = re.compile(r"[\\`*_\[\]|~$]|^[-+=/#]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# A backslash does not stop a forge from pinging @name or linking #123. A zero-width space does.
_MENTION = re.compile(r"(?<!\w)[@#](?=\w)")


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", one_line(text).translate(_ENTITIES))
    return _MENTION.sub("\\g<0>\u200b", _NUMBERED.sub(r"\1\\\2", text))
