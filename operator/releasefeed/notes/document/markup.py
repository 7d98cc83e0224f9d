"""Any form of a document, as HTML.

Markdown is rendered by pyromark, whose HTML is ten times cheaper to get than its events. That also makes
raw HTML in Markdown, and whole HTML pages, the same input for `blocks`. What would make a renderer
swallow later text (a fence or a comment that is never closed, Markdown right after a tag) is mended first.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyromark

from releasefeed.api.errors import FeedError, Reason
from releasefeed.api.limits import MIB, NESTING_LEVELS, NOTES_BYTES, NOTES_ENTRIES
from releasefeed.api.text import printable
from releasefeed.notes.document import chunks, dialects

# A finding or a release takes five times the memory of an ordinary entry.
MOST_FINDINGS = NOTES_ENTRIES // 5
_OPTIONS = pyromark.Options.ENABLE_GFM | pyromark.Options.ENABLE_TABLES
_INVISIBLE = {"\ufeff": "", "\u200b": "", "\xa0": " ", "\r\n": "\n", "\r": "\n", "\u2028": "\n"}
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+) *\n(?=(?:#.*\n){0,9}[\w-]+ ?[:=])((?:.*\n){1,100}?)\1 *(?:\n|$)"
)
_FIELD = re.compile(
    r"""^(?:publish|release_?)?(title|[dD]ate) ?[:=] *+["']?(.{1,200}?)["']? *$""", re.MULTILINE
)
_PAGE = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.{0,500}?-->\s*+)?<(?:!doctype|html|head|body)\b", re.I | re.S
)
_FRAGMENT = re.compile(r"\s*+<(?:h[1-6]|div|ul|p|section|article|main)\b", re.I)
_MARKDOWN_LINE = re.compile(r"\n(?:#{1,6}|[-*]) ")
_TOO_MANY_MARKERS = re.compile(
    r"\n(?=[ \t>*+\d.)-]{{NESTING_LEVELS}})(?![-* ]*+\n)(?:[ \t]*+(?:>|(?:[-*+]"
    r"|\d{1,9}[.)])[ \t])){{NESTING_LEVELS + 1}}"
)
_TAG_NAME = re.compile(r"</?[A-Z]\w*+")
_FURNITURE = re.compile(r"<(?:(script|style|nav|footer|svg|template|button|title|noscript)\b|!--)", re.I)
_LITERAL_START = re.compile(
    r"\n([ \t]*+(?:(?:[-*+]|\d{1,9}\.) ++)?)(?:(`{3,8}+(?!.*`)|~{3,8}+(?!~))(.*)|<!--)"
)
_FENCE_OR_HEADING = re.compile(r"\n(?:[ \t]*+(`{3,}+|~{3,}+)(.*)|(?=\n(#{1,6}) (.*)))")
_CHANGELOG_HEADING = re.compile(r"\W{0,3}v?\d+\.\d+\.\d|.{0,20}\bbreaking changes", re.I)


@dataclass(frozen=True, slots=True)
class Page:
    # In pieces, each rendered when it is asked for.
    html: Iterable[str] = ()
    title: str = ""
    date: str = ""


def render(text: str) -> Page:
    text = _visible(text)
    if _PAGE.match(text) or (_FRAGMENT.match(text) and not _MARKDOWN_LINE.search(text)):
        return Page([_without_furniture(_TAG_NAME.sub(lambda name: name[0].lower(), text))])
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, value in _FIELD.findall(front_matter[2])}
        text = text[front_matter.end() :]
    text = f"\n{text}\n"
    return Page(_rendered(dialects.from_plain_text(text)), **fields)


def too_many() -> FeedError:
    return FeedError(
        Reason.TOO_LARGE,
        f"the notes have more than {NOTES_ENTRIES:,} entries, or {MOST_FINDINGS:,} findings and releases; "
        "split the document",
    )


def too_deep() -> FeedError:
    return FeedError(
        Reason.TOO_LARGE,
        f"the notes nest lists or quotes more than {NESTING_LEVELS} levels deep; flatten them",
    )


def _visible(text: str) -> str:
    if len(text) > NOTES_BYTES or len(text.encode(errors="replace")) > NOTES_BYTES:
        raise FeedError(
            Reason.TOO_LARGE, f"the notes are larger than {NOTES_BYTES // MIB} MiB; split the document"
        )
    for character, replacement in _INVISIBLE.items():
        text = text.replace(character, replacement)
    # The first test is the quicker, and nearly always enough.
    return text if text.replace("\n", " ").isprintable() else printable(text)


def _rendered(text: str) -> Iterator[str]:
    definitions = chunks.link_definitions(text)
    for piece in chunks.pieces(_parts(text)):
        markdown = "".join(part if code else _checked(dialects.to_markdown(part)) for part, code in piece)
        html = pyromark.html(chunks.with_definitions(markdown, definitions), options=_OPTIONS)
        html = html.replace(dialects.LESS_THAN, "&lt;")
        # A character reference may have rendered as a control character.
        yield printable(html) if "&#" in markdown else html


def _checked(markdown: str) -> str:
    """Refuses a line of markers before the renderer spends hundreds of bytes on each."""
    if _TOO_MANY_MARKERS.search(markdown):
        raise too_deep()
    return markdown


def _without_furniture(page: str) -> str:
    kept, position, unclosed = [], 0, set()
    while start := _FURNITURE.search(page, position):
        closing = f"</{start[1]}>" if start[1] else "-->"
        end = -1 if closing in unclosed else page.find(closing, start.end())
        if end < 0:
            unclosed.add(closing)
        kept.append(page[position : start.end() if end < 0 else start.start()])
        position = start.end() if end < 0 else end + len(closing)
    return "".join([*kept, page[position:]])


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """The document without its comments, in parts that are prose or a closed fence."""
    position = 0
    has_any = "```" in text or "~~~" in text or "<!--" in text
    while has_any and (start := _LITERAL_START.search(text, position)):
        yield text[position : start.start()], False
        if start[2]:
            position, closed = _end_of_fence(text, start)
            closing = "" if closed else f"\n{' ' * len(start[1])}{start[2]}"
            yield f"\n{text[start.start() : position]}{closing}", True
            continue
        following = text.find("<!--", start.end())
        end = text.find("-->", start.end(), len(text) if following < 0 else following)
        yield f"\n{start[1]}", False
        position = start.end() if end < 0 else end + len("-->")
    yield text[position:], False


def _end_of_fence(text: str, start: re.Match[str]) -> tuple[int, bool]:
    """Where a fence ends, and whether its author closed it. One left open ends at the next heading."""
    shows_markdown = start[3].strip() in ("md", "markdown")
    heading = None
    for line in _FENCE_OR_HEADING.finditer(text, start.end()):
        if line[3]:
            if heading is None and (start[1] or len(line[3]) > 1):
                heading = line.start()
            if len(line[3]) > 1 and not shows_markdown and _CHANGELOG_HEADING.match(line[4]):
                return heading or line.start(), False
        elif line[1].startswith(start[2]):
            return (heading or line.start(), False) if line[2].strip() else (line.end(), True)
    return heading or start.end(), False
