"""Printing an answer in the format that -o asks for, and progress while there is none yet."""

import re
import shutil
import sys
import time
from collections.abc import Callable
from typing import Any

import click
import orjson
import yaml

from releasefeed.api.model import Json, Model
from releasefeed.cli.render.pages import MarkdownPage, Page, TerminalPage, one_line, without_log_commands

_QUIET_SECONDS = 2


def emit(output: str, data: Model | Json, write: Callable[[Page], None]) -> None:
    """`data` is the answer for programs, and `write` gives it for people."""
    if output == "sarif":
        raise click.UsageError("-o sarif goes with plan and check")
    if output in ("table", "markdown"):
        page = MarkdownPage() if output == "markdown" else TerminalPage()
        write(page)
        text = (str(page) if sys.stdout.isatty() else click.unstyle(str(page))).encode(errors="replace")
    else:
        plain = data.to_json() if isinstance(data, Model) else data
        text = as_yaml(plain).encode() if output == "yaml" else as_json(plain)
    click.echo(text, nl=False)


def as_json(data: Json) -> bytes:
    """With ## spelled as an escape, since a CI runner looks for its commands after one."""
    text = orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    return re.sub(b"##", rb"#\\u0023", text)


class _Dumper(yaml.CSafeDumper):
    """Keeps text that a CI runner might obey on one line and in double quotes, where escapes work."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, '"' if "::" in value or "##" in value else style)


def as_yaml(*documents: Json) -> str:
    text = yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=-1)
    return str(text).replace("##", r"#\x23")


def tell(message: str) -> None:
    """One line on stderr."""
    click.echo(without_log_commands(one_line(message)), err=True)


def warn(message: str) -> None:
    tell(f"warning: {message}")


class ProgressLine:
    """On a terminal, one line that is written over. In a pipeline, the steps of work that proves long."""

    def __init__(self) -> None:
        self._is_watched = sys.stderr.isatty()
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def step(self, text: str) -> None:
        self.show(text)
        if not self._is_watched and time.monotonic() >= self._quiet_until:
            tell(f"{text}...")

    def show(self, text: str) -> None:
        if self._is_watched:
            click.echo(
                f"\r\x1b[K{one_line(text)[: shutil.get_terminal_size().columns - 1]}", err=True, nl=False
            )

    def clear(self) -> None:
        self.show("")
