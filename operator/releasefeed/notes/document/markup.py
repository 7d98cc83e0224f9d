"""Any form of a document, as well-formed HTML.

Markdown is rendered by pyromark, whose HTML is ten times cheaper to get than its events. That also makes
Markdown, the HTML inside it and whole pages the same input for `blocks`.
"""

import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

import pyromark

from releasefeed.api.limits import MIB, NESTING_LEVELS, NOTES_BYTES
from releasefeed.api.text import printable
from releasefeed.notes.document import dialects, fences, html, inline
from releasefeed.notes.document.budget import TOO_DEEP, too_large
from releasefeed.notes.document.headings import SIGN

_OPTIONS = pyromark.Options.ENABLE_GFM | pyromark.Options.ENABLE_TABLES
_PLAIN_ASCII = bytes(range(32, 127)) + b"\n\t"
_FORMAT_CHARACTERS = dict.fromkeys("\ufeff\u200b\u200c\u200e\u200f\u2060\xad", "")
_INVISIBLE = _FORMAT_CHARACTERS | {"\xa0": " ", "\r\n": "\n", "\r": "\n", "\u2028": "\n"}
# As in an Atom feed.
_ESCAPED_END = re.compile(r"&lt;/(?:h[1-6]|li)&gt;")
_ESCAPED_TAG = re.compile(r"&lt;(/?(?:h[1-6]|[uo]l|li|p|strong|b|code|em)\b(?:[^&<>]|&quot;){0,200}+)&gt;")
_FLAG_FIELD = re.compile(
    r"(?im)^(?:\w{0,9}breaking|action.?required)[\w-]*+ ?[:=] *+"
    r"""(?!["'\[ ]*+(?:false|no|0|\]))(?:\S|\n *- )"""
)
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+) *\n(?=(?:#.*\n){0,9}[\w-]+ ?[:=])((?:.*\n){1,100}?)\1 *(?:\n|$)"
)
_FIELD = re.compile(r"""^(?:publish|release_?)?(title|[dD]ate) ?[:=] *+["']?(.{1,200}?)["']? *$""", re.M)
_PAGE = re.compile(r"(?is)\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.{0,500}?-->\s*+)?<(?:!doctype|html|head|body)\b")
_FRAGMENT = re.compile(r"(?i)\s*+<(?:h[1-6]|div|ul|p|section|article|main)\b")
_MARKDOWN_LINE = re.compile(r"\n(?:#{1,6}|[-*]) ")
_TOO_MANY_MARKERS = re.compile(
    rf"\n(?=[ \t>*+\d.)-]{{{NESTING_LEVELS}}})(?![-* ]*+\n)"
    rf"(?:[ \t]*+(?:>|(?:[-*+]|\d{{1,9}}[.)])[ \t])){{{NESTING_LEVELS + 1}}}"
)
# Folds and line breaks are common in notes, and well-formed as they are.
_RAW_HTML = re.compile(r"<(?![\s\d=-]|/?details>|br ?/?>|/summary>|summary>[^&<]*+<)")
_CODE = re.compile(r'<pre[^<>]*+>(?:<code(?: class="language-([^"<>]*+)")?>)?([^<]*+)(?:</code>)?</pre>')
_NOTE_FENCE = re.compile(r"release-?note|breaking|action|noteworthy|feature$|bugfix|improvement")
_FLAG = re.compile(rf"BREAKING\b|{SIGN}|(?i:breaking change|action required)")
_FLAGGED_LINE = re.compile(rf"(?m)^[-*+ \[]{{0,9}}(?:{_FLAG.pattern})")
_NOTES = re.compile(r"(?:[-*+•]|\d+\.) \W{0,4}(?:[A-Z]\S*+|\S++(?<!:)) \S|#{2,6} |<(?:p|li|ul|h\d|t[dr])\b")
_SENTENCE = re.compile(r"(?:# )?[A-Z][a-z]++ \S++ \S++ ")


class Rendering(NamedTuple):
    # In chunks, each rendered when it is asked for.
    html: Iterable[str]
    title: str = ""
    date: str = ""


def render(text: str) -> Rendering:
    if len(encoded := text.encode(errors="surrogatepass")) > NOTES_BYTES:
        raise too_large(f"are larger than {NOTES_BYTES // MIB} MiB")
    if not encoded.translate(None, _PLAIN_ASCII).decode(errors="surrogatepass").isprintable():
        for character, replacement in _INVISIBLE.items():
            text = text.replace(character, replacement)
        text = printable(text)
    if "&" in text and _ESCAPED_END.search(text):
        text = _ESCAPED_TAG.sub(r"<\1>", text)
    if _PAGE.match(text) or (_FRAGMENT.match(text) and not _MARKDOWN_LINE.search(text)):
        return Rendering([_CODE.sub(_code_or_prose, html.from_page(text))])
    fields = {}
    if front_matter := _FRONT_MATTER.match(text):
        fields = {name.lower(): value for name, value in _FIELD.findall(front_matter[2])}
        text = text[front_matter.end() :]
        if _FLAG_FIELD.search(front_matter[2]):
            text = f"> [!WARNING]\n> BREAKING: {'; '.join(front_matter[2].splitlines())}\n\n{text}"
    if text.lstrip("\n").startswith((" ", "\t")):
        text = textwrap.dedent(text)
    chunks = fences.chunks(dialects.from_plain_text(f"\n{text}\n"), dialects.to_markdown)
    return Rendering((_CODE.sub(_code_or_prose, _html_of(chunk)) for chunk in chunks), **fields)


def _html_of(markdown: str) -> str:
    # The renderer would spend hundreds of bytes on each marker.
    if _TOO_MANY_MARKERS.search(markdown):
        raise too_large(TOO_DEEP)
    rendered = pyromark.html(markdown, options=_OPTIONS)
    needs_repair = "&#" in markdown or _has_raw_html(markdown, rendered)
    rendered = rendered.replace(dialects.LESS_THAN, "&lt;")
    return html.from_markdown(rendered) if needs_repair else rendered


def _has_raw_html(markdown: str, rendered: str) -> bool:
    """What only looks like a tag, such as a placeholder in code, the renderer has escaped."""
    if not (tags := _RAW_HTML.findall(markdown) if "<" in markdown else ()):
        return False
    escaped = _RAW_HTML.findall(inline.unescape(rendered.replace("<", " ")))
    return len(tags) != len(escaped) or "&lt;" in markdown.lower()


def _code_or_prose(code: re.Match[str]) -> str:
    """Notes that were indented or fenced are read as notes."""
    language, text = code[1] or "", textwrap.dedent(inline.unescape(code[2])).strip()
    is_quoted = ":" in code.string[max(code.start() - 6, 0) : code.start()]
    is_plain = language in ("", "text", "txt", "md", "markdown")
    if language.startswith("{") and dialects.WARNING.search(language):
        text = f"{dialects.box_start(language)}{text}{dialects.BOX_END}"
    elif _NOTE_FENCE.match(language):
        text = f"BREAKING: {text}" if "breaking" in language or "action" in language else text
    elif not (
        (_FLAG if language in ("md", "markdown") else _FLAGGED_LINE).search(text)
        or (is_plain and (_NOTES.match(text) or (not is_quoted and _SENTENCE.match(text))))
    ):
        return code[0]
    return _html_of(dialects.to_markdown(dialects.from_plain_text(f"\n{text}\n")))
