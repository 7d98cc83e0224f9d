"""Reading YAML and JSON that other people wrote, one document at a time, typed as kubectl types it.

No Python loader agrees with kubectl on `y`, `1e3`, `12:30` or a date, and none refuses an alias bomb, so
`exact` makes the values from libyaml's events. `fast` picks out the documents that hold none of these.
"""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TextIO

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import CRD_BYTES, MIB
from releasefeed.manifests.yamlio.exact import build
from releasefeed.manifests.yamlio.fast import checked_json, load_quickly
from releasefeed.manifests.yamlio.repeats import PROBLEM, RepeatedKeyError, json_mapping

_SEPARATOR = re.compile(r"\n---(?=\s)")
_PREAMBLE = re.compile(r"(?:\s++|[#%].*+|---(?=\s|$))*+")
_SPACE = re.compile(r"\s*")
_LIST_ITEMS = re.compile(r"^items:\n(?=( *)- (?:apiVersion|kind): )", re.MULTILINE)
_BLOCK = MIB // 4
_BLOCKS_IN_A_LIST = 8
_ALIAS_ALLOWANCE = 4 * MIB


class Chunk(NamedTuple):
    """The text between two `---` lines, and the line of its file at which it starts."""

    text: str
    line: int


class YamlDocument(NamedTuple):
    value: Any
    line: int
    # Where each entry of a top-level `items` starts. For JSON, only filled in when asked for.
    item_lines: tuple[int, ...] = ()


def load_documents(text: str, name: str) -> list[Any]:
    """Every document that is not empty, read strictly. `name` is for messages."""
    reader = Reader(name)
    chunks = reader.split(io.StringIO(text, newline=None))
    return [document.value for chunk in chunks for document in reader.load(chunk, strict=True)]


class Reader:
    """Reads one file. Its documents share one allowance for what aliases may expand to."""

    def __init__(self, name: str, longest_document: int = CRD_BYTES) -> None:
        self.name = name
        self.allowance = _ALIAS_ALLOWANCE
        self._longest_document = longest_document

    def split_bytes(self, stream: Any) -> Iterator[Chunk]:
        """For a file of Kubernetes objects. A long `List` comes as several short ones."""
        buffered = io.BufferedReader(stream)
        text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]))
        try:
            yield from self.split(text, cut_lists=True)
        except UnicodeError as error:
            message = f"{self.name} is not UTF-8 text; save it as UTF-8"
            raise FeedError(Reason.INVALID_CONTENT, message) from error

    def split(self, stream: TextIO, *, cut_lists: bool = False) -> Iterator[Chunk]:
        blocks: list[str] = []
        line, size = 1, 0
        is_last = False
        while not is_last:
            block = stream.read(_BLOCK)
            if not (is_last := len(block) < _BLOCK):
                block += stream.readline(self._longest_document)
            if (size := size + len(block)) > CRD_BYTES:
                raise FeedError(Reason.TOO_LARGE, f"{self.name} is over {CRD_BYTES // MIB} MiB; split it")
            if "\ufeff" in block:  # Files that were joined with `cat` have byte order marks in the middle.
                block = block.replace("\ufeff", "")
            start = 0
            for separator in _SEPARATOR.finditer(f"\n{block}\n"):
                text = "".join([*blocks, block[start : separator.start()]])
                yield Chunk(text, line)
                blocks, start, line = [], separator.start(), line + text.count("\n")
            blocks.append(block[start:])
            if (
                cut_lists
                and len(blocks) % _BLOCKS_IN_A_LIST == 0
                and (parts := _cut_list("".join(blocks), line))
            ):
                yield parts[0]
                blocks, line = [parts[1].text], parts[1].line
            if sum(map(len, blocks)) > self._longest_document:
                limit = self._longest_document // MIB
                raise self.too_large(line, f"has a document of over {limit} MiB; split it with ---")
        yield Chunk("".join(blocks), line)

    def load(self, chunk: Chunk, *, item_lines: bool = False, strict: bool = False) -> list[YamlDocument]:
        """The document in `chunk`: none if it is empty, several if it is a stream of JSON objects.

        `strict` refuses a key with two values at any depth.
        """
        text = chunk.text
        start = _end_of(_PREAMBLE, text, 0)
        if start == len(text):
            return []
        self.allowance += 2 * len(text)
        with suppress(ValueError, TypeError, RecursionError, AttributeError):
            if text[start] == "{":
                documents = list(self._json_documents(chunk, start, strict))
                needs_lines = item_lines and len(documents) == 1 and "items" in documents[0].value
                if not needs_lines and all(checked_json(each.value) for each in documents):
                    return documents
            elif value := load_quickly(text):
                return [YamlDocument(value, chunk.line + text.count("\n", 0, start))]
        return [YamlDocument(*found) for found in build(self, chunk, strict)]

    def _json_documents(self, chunk: Chunk, start: int, strict: bool) -> Iterator[YamlDocument]:
        text, line, counted = chunk.text, chunk.line, 0
        decoder = json.JSONDecoder(parse_constant=int, object_pairs_hook=partial(json_mapping, strict))
        while start < len(text):
            line, counted = line + text.count("\n", counted, start), start
            try:
                value, end = decoder.raw_decode(text, start)
            except RepeatedKeyError as error:
                raise self.invalid(line, PROBLEM) from error
            yield YamlDocument(value, line)
            start = _end_of(_SPACE, text, end)

    def invalid(self, line: int, problem: str) -> FeedError:
        return FeedError(Reason.INVALID_CONTENT, f"{self.name} is not valid YAML (line {line}: {problem})")

    def too_large(self, line: int, problem: str) -> FeedError:
        return FeedError(Reason.TOO_LARGE, f"{self.name} (line {line}) {problem}")


def _cut_list(text: str, line: int) -> tuple[Chunk, Chunk] | None:
    """The start of a `List` as `kubectl get -o yaml` prints it: its whole items, and all the rest."""
    if not (items := _LIST_ITEMS.search(text)):
        return None
    start, end = items.end(), text.rfind(f"\n{items[1]}- ") + 1
    whole = text[start:end]
    if not whole or re.search(r"\n\w|[:-] [&*]\w", whole):
        return None
    first = Chunk(f"kind: List\nitems:\n{whole}", line + text.count("\n", 0, start) - 2)
    return first, Chunk(text[:start] + text[end:], line + whole.count("\n"))


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
