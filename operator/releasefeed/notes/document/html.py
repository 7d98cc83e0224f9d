"""Any HTML as well-formed HTML: lower-case tags, all of them closed, and only what a reader would see."""

import re
from collections.abc import Mapping
from html import escape

from lxml import etree

from releasefeed.api.limits import NESTING_LEVELS, NOTES_ENTRIES
from releasefeed.api.text import printable
from releasefeed.notes.document.budget import too_large
from releasefeed.notes.document.dialects import WARNING

_MOST_TAGS, _MOST_LEVELS = 4 * NOTES_ENTRIES, 3 * NESTING_LEVELS
_UNSEEN = ("script", "style", "nav", "footer", "svg", "template", "title", "noscript", "textarea", "iframe")
_KEPT = ("href", "class", "role", "type", "start", "alt")
_RENAMED = {"b": "strong", "button": "strong", "tt": "code"}
_CONTROL = re.compile(r"(?i)(?:<[^>]*+>|\s)*+(?:copy|share|edit|menu|close|toggle|search|expand|collapse)\b")
_DOCUMENT_END = re.compile(r"</(?:body|html)\b[^<>]*+>|<plaintext", re.I)
# In Markdown, only a whole tag of a known element is one, so that a placeholder such as <name> stays.
_NO_TAG = re.compile(
    r"(?i)<(?!/?(?:li|a|p|code|strong|em|[uod]l|h[1-6r]|pre|blockquote|t(?:able|head|body|foot|[rdht])"
    r"|d[td]|div|summary|details|section|article|main|header|aside|[bius]|br|del|ins|span|su[bp]|small|kbd"
    r"|img|input|font|mark|time|abbr|g-emoji|relative-time|meta|link|label|center|button|figure|figcaption"
    r"|picture|video)"
    r"""(?:\s(?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+)?/?>|!--[^<>]*-->)"""
)


def from_markdown(html: str) -> str:
    return from_page(_NO_TAG.sub("&lt;", html))


def from_page(html: str) -> str:
    if html.count("<") + html.count("&") > _MOST_TAGS:
        raise too_large(f"have more than {_MOST_TAGS:,} HTML tags and character references")
    lowered = html.lower()
    # What is never closed would hide all that follows it.
    for start, end in (("<!--", "-->"), *((f"<{tag}", f"</{tag}") for tag in _UNSEEN)):
        last = lowered.rfind(start)
        if last >= 0 and (last > lowered.rfind(end) or lowered.count(f"{start}>") > lowered.count(end)):
            html = re.sub(start, "<br ", html, flags=re.I)
    writer = _Writer()
    # The stubs demand every method that a target may have.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=writer)  # type: ignore[call-overload]
    etree.fromstring(f"<html><body>{_DOCUMENT_END.sub('', html)}".encode(), parser)
    return printable("".join(writer.parts)).replace("\xa0", " ")


class _Writer:
    """Takes the parser's events. A tree would cost more, and quadratic time for a tag's attributes."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        # Each open element's name as written, and where it starts in `parts`.
        self._open: list[tuple[str, int]] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > _MOST_LEVELS:
            raise too_large(f"nest HTML elements more than {_MOST_LEVELS} levels deep")
        kept = "".join([f' {name}="{escape(attributes[name])}"' for name in attributes if name in _KEPT])
        is_box = tag in ("div", "aside", "section", "p") and WARNING.search(kept)
        name = "blockquote" if is_box else _RENAMED.get(tag, tag if tag.isalnum() else "span")
        self._open.append((name, len(self.parts)))
        self.parts.append(f"<{name}{kept if name not in ('strong', 'em') else ''}>")

    def end(self, tag: str) -> None:
        name, start = self._open.pop()
        opening = "".join(self.parts[start : start + 20]) if tag in ("button", "footer") else ""
        is_control = tag == "button" and _CONTROL.match(opening)
        if is_control or (tag in _UNSEEN and "breaking" not in opening.lower()):
            del self.parts[start:]
        elif tag not in ("br", "img"):
            self.parts.append(f"</{name}>")

    def data(self, text: str) -> None:
        self.parts.append(escape(text))

    def close(self) -> None: ...
