"""A migration's steps and commands. A numbered list is a procedure only if it tells the reader to act."""

import re
from dataclasses import replace

from releasefeed.api.finding import Step
from releasefeed.api.text import shorten
from releasefeed.notes.classify import instructions, sentences
from releasefeed.notes.document.blocks import Block, Shape
from releasefeed.notes.document.dialects import TOOL

ABOUT_UPGRADING = re.compile(r"\b(?:[Uu]pgrad|[Mm]igrat)\w+")
_SHELLS = frozenset({"sh", "bash", "shell", "zsh", "console", "shell-session", "powershell", "pwsh", "cmd"})
_COMMAND = re.compile(rf"\s*+(?:#.*+\s*+)*+(?:\$ |sudo |export |for \w+ in |{TOOL} )")
_RUN = re.compile(
    rf"\b(?i:run(?:ning)?|execute)\b[^`.]{{0,30}}`([^`\s]++ [^`]++)`|`({TOOL} [^`\s]++ [^`]++)`"
)
_PROMPT = re.compile(r"(?m)^\$ ")
_LONGEST = 16_000


def is_procedure(blocks: list[Block]) -> bool:
    items = [block for block in blocks if block.shape is Shape.ITEM and block.number]
    if not items:
        return bool(blocks) and all(block.shape is Shape.CODE and _is_command(block) for block in blocks)
    sample = items[:20]
    acting = sum(map(is_step, sample))
    return len(items) > 1 and 2 * acting >= len(sample)


def is_step(item: Block) -> bool:
    return item.shape is Shape.ITEM and instructions.is_step(item.text)


def procedure_in(entry: Block) -> list[Block]:
    """The items of every procedure in an entry, in order."""
    numbered = [child for child in entry.children if child.shape is Shape.ITEM and child.number]
    if numbered and is_procedure(numbered):
        return numbered
    return [item for child in entry.children for item in procedure_in(child)]


def with_procedures(blocks: list[Block], title: str) -> list[Block]:
    """Makes one entry of the numbered steps, or the bare commands, that stand in an upgrade section."""
    items = [block for block in blocks if block.shape is Shape.ITEM]
    fewest = 2 if title.lower().startswith("how to") else 3 if "steps" in title.lower() else 0
    if 0 < fewest <= len(items) and 2 * sum(map(is_step, items[:20])) > len(items[:20]):
        numbers = iter(range(1, len(items) + 1))
        blocks = [replace(b, number=next(numbers)) if b.shape is Shape.ITEM else b for b in blocks]
    steps = [b for b in blocks if (b.shape is Shape.ITEM and b.number) or b.shape is Shape.CODE]
    if not is_procedure(steps):
        return blocks
    taken = set(map(id, steps[1:]))
    procedure = Block(Shape.PARAGRAPH, "", title.rstrip(":") or "Upgrading", steps)
    return [procedure if block is steps[0] else block for block in blocks if id(block) not in taken]


def steps_of(entry: Block) -> list[Step]:
    """A step for each numbered item; in prose, one for each command."""
    if items := procedure_in(entry):
        return [_step(item.walk()) for item in items]
    steps, lead_in = [], ""
    for block in entry.walk():
        if block.shape is not Shape.CODE:
            lead_in = block.text
            steps += [
                _made(sentence, match[1] or match[2])
                for sentence in (sentences.split(lead_in) if "`" in lead_in else ())
                if (match := _RUN.search(sentence)) and match[1]
            ]
        elif _is_command(block):
            steps.append(_made(sentences.split(lead_in)[-1] if lead_in else "", block.text))
    return steps


def _step(blocks: list[Block]) -> Step:
    commands = [block.text for block in blocks if block.shape is Shape.CODE and _is_command(block)]
    text = "\n".join(
        block.text for block in blocks if block.shape is not Shape.CODE or not _is_command(block)
    )
    if not commands and (match := _RUN.search(text)):
        commands = [match[1] or match[2]]
    return _made(text, "\n".join(commands))


def _made(text: str, command: str) -> Step:
    return Step(text=shorten(text, _LONGEST), command=shorten(_PROMPT.sub("", command), _LONGEST))


def _is_command(code: Block) -> bool:
    return code.language in _SHELLS or bool(_COMMAND.match(code.text))
