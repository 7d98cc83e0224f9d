"""A page of output, for a terminal or as Markdown.

All text passes through here, and is taken to be somebody else's: it can set no colour, add no
markup and mention nobody.
"""

import html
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
_LOG_COMMAND = re.compile(r"^[^\S\n]*+(?=::)|##[a-z]{0,20}(?=\[)", re.MULTILINE)
_FENCE = re.compile(r"^ *```\w*\n((?:(?! *```).*\n)*+) *```$", re.MULTILINE)
_LIST_ITEM = re.compile(r" *[-*•] +(\S.*)")


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def without_log_commands(text: str) -> str:
    """A CI runner obeys lines of its log such as `::error` and `##vso[...]`. A backslash makes them text."""
    return _LOG_COMMAND.sub(r"\g<0>\\", text)


class Page(ABC):
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._indent = ""

    def __str__(self) -> str:
        return without_log_commands("\n".join(self._lines).strip("\n") + "\n")

    @abstractmethod
    def heading(self, text: str, level: int, colour: str | None = None) -> None: ...

    @abstractmethod
    def line(self, text: str) -> None: ...

    @abstractmethod
    def link(self, url: str) -> None: ...

    @abstractmethod
    def code(self, text: str, language: str = "") -> None: ...

    @abstractmethod
    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None: ...

    @abstractmethod
    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None: ...

    def text(self, text: str) -> None:
        """Lines of prose, with `code` in them and fenced code between them."""
        for index, part in enumerate(_FENCE.split(text)):
            if index % 2:
                self.code(textwrap.dedent(part).strip("\n"))
                continue
            for line in filter(str.strip, part.splitlines()):
                if item := _LIST_ITEM.fullmatch(line):
                    self.bullet(item[1], "*")  # Not our own mark, since our own bullets may follow.
                else:
                    self.line(line)

    def record(self, text: str) -> None:
        """A bullet that stays on one line, so that a list of them can be scanned and searched."""
        self.bullet(text)

    @contextmanager
    def section(self, title: str, level: int, *, folded: bool = False) -> Iterator[None]:
        """Where the page can fold, a folded section shows only its title until it is opened."""
        self.heading(title, level)
        yield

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

    def line(self, text: str) -> None:
        self._lines += self._wrapped(text, self._indent, self._indent)

    def link(self, url: str) -> None:
        self._lines.append(self._indent + one_line(url))

    def code(self, text: str, language: str = "") -> None:
        self._lines += [f"{self._indent}    {printable(line)}".rstrip() for line in text.splitlines()]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        cells = [[name.upper() for name in header], *([one_line(cell) for cell in row] for row in rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        self.gap()
        self._lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        self.gap()

    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None:
        lines = self._wrapped(text, f"{self._indent}{mark} ", self._indent + " " * (len(mark) + 1))
        self._lines += [click.style(line, bold=True) for line in lines] if strong else lines

    def record(self, text: str) -> None:
        self._lines.append(f"{self._indent}- {one_line(text)}")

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
    def __init__(self) -> None:
        super().__init__()
        self._inside_blocks: set[int] = set()  # the lines after which the page cannot end
        self._open_item: tuple[int, str] | None = (
            None  # where the text of the last list item ends, and its indent
        )

    def heading(self, text: str, level: int, colour: str | None = None) -> None:
        self._block([f"{'#' * level} {_escaped(text)}"])

    def line(self, text: str) -> None:
        self._prose(_escaped(text))

    @contextmanager
    def section(self, title: str, level: int, *, folded: bool = False) -> Iterator[None]:
        if not folded:
            self.heading(title, level)
            yield
            return
        self._block([f"<details><summary>{_unmentioned(html.escape(one_line(title)))}</summary>"])
        yield
        self._block(["</details>"])

    def cut_to(self, length: int, notice: str) -> None:
        """Drops whole blocks from the end until the page has at most `length` bytes, and says so."""
        if len(str(self).encode()) <= length:
            return
        room, kept, is_folded, ends_folded = length - len(notice) - 32, 0, False, False
        for index, line in enumerate(self._lines):
            if (room := room - len(line.encode()) - 1) < 0:
                break
            if index not in self._inside_blocks:
                is_folded = line.startswith("<details>") or (is_folded and line != "</details>")
                kept, ends_folded = index + 1, is_folded
        del self._lines[kept:]
        self._block(["</details>"] * ends_folded)
        self.line(notice)

    def link(self, url: str) -> None:
        is_web = url.startswith(("https://", "http://"))
        self._prose(f"<{quote(url, safe=':/?#&=%+,;~')}>" if is_web else _escaped(url))

    def code(self, text: str, language: str = "") -> None:
        lines = [printable(line) for line in text.splitlines()]
        fence = "`" * max([2, *(len(run) for line in lines for run in re.findall("`+", line))]) + "`"
        self._block([fence + language, *lines, fence])

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        cells = [header, ["---"] * len(header), *([_escaped_prose(cell) for cell in row] for row in rows)]
        self._block([f"| {' | '.join(row)} |" for row in cells])

    def bullet(self, text: str, mark: str = "-", *, strong: bool = False) -> None:
        self._lines.append(f"{self._indent}{mark} " + (f"**{_escaped(text)}**" if strong else _escaped(text)))
        self._open_item = len(self._lines), self._indent + " " * (len(mark) + 1)

    def _prose(self, line: str) -> None:
        """Within a list item, lines follow each other as they do in a terminal. Two spaces break a line."""
        if self._open_item == (len(self._lines), self._indent):
            self._lines[-1] += "  "
            self._lines.append(self._indent + line)
            self._open_item = len(self._lines), self._indent
        else:
            self._block([line])

    def _block(self, lines: list[str]) -> None:
        self.gap()
        self._inside_blocks.update(range(len(self._lines), len(self._lines) + len(lines) - 1))
        self._lines += [self._indent + line for line in lines]
        self.gap()


_MARKUP = re.compile(r"[\\`*_\[\]|~$]|^[-+=/#]")
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# A backslash does not stop a forge from pinging @name or linking #123. A zero-width space does.
_MENTION = re.compile(r"(?<![\w&])[@#](?=\w)")
_CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")


def _escaped(text: str) -> str:
    """Code spans stay code, in which nothing is markup and nobody is mentioned."""
    parts = _CODE_SPAN.split(one_line(text))
    return "".join(f"`{part}`" if index % 2 else _escaped_prose(part) for index, part in enumerate(parts))


def _escaped_prose(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable(re.sub(r"\s+", " ", text)).translate(_ENTITIES))
    return _unmentioned(_NUMBERED.sub(r"\1\\\2", text))


def _unmentioned(text: str) -> str:
    return _MENTION.sub("\\g<0>\u200b", text)
