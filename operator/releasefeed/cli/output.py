"""Printing an answer in the format that -o asks for, and progress while there is none yet."""

import sys
import time
from collections.abc import Callable
from typing import Any

import click
import orjson

from releasefeed.api.text import printable
from releasefeed.cli.render.pages import MarkdownPage, Page, TerminalPage

_QUIET_SECONDS = 2


def emit(output: str, data: Any, write: Callable[[Page], None]) -> None:
    """`data` is the answer for programs, and `write` gives it for people."""
    if output == "json":
        text = orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    elif output == "yaml":
        text = as_yaml(data).encode()
    else:
        page = MarkdownPage() if output == "markdown" else TerminalPage()
        write(page)
        text = (str(page) if sys.stdout.isatty() else click.unstyle(str(page))).encode(errors="replace")
    click.echo(text, nl=False)


def as_yaml(*documents: Any) -> str:
    import yaml

    return str(yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True))


def warn(message: str) -> None:
    click.echo(f"warning: {printable(message)}", err=True)


def progress_reporter() -> Callable[[str], None]:
    """Reports at once to a person. In a pipeline it stays quiet unless the work proves long."""
    quiet_until = time.monotonic() + (0 if sys.stderr.isatty() else _QUIET_SECONDS)

    def report(step: str) -> None:
        if time.monotonic() >= quiet_until:
            click.echo(f"{printable(step)}...", err=True)

    return report
