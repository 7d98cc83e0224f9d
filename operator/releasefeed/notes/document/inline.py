"""The words and links of one block of well-formed HTML."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urljoin

from releasefeed.notes.document.headings import Role, role_of

_TAG = re.compile(r"<[^<>]*+>")
_CODE = re.compile(r"</?code\b[^<>]*+>")
_BREAK = re.compile(r"<br\b[^<>]*+>")
_FLAG_BADGE = re.compile(r'<img (?=[^<>]{0,500}?alt="(?i:breaking(?:[ -]change)?)")[^<>]*+>')
# A title on a line of its own, which would run into the sentence on the next.
_BOLD_TITLE = re.compile(
    r"<strong>((?:[^<]|</?code>){1,200}+)(?<![.:!?])</strong>\n\s*+(?=[A-Z]|<code|<strong)"
)
_PLAIN_TITLE = re.compile(r"\s*+((?:[^:\n]{0,40}?(?i:breaking|required))[^:.\n]{0,30}+)\n\s*+(?=[A-Z<*•-])")
_LINK = re.compile(
    r'<a (?:[^<>]*? )?href="([^"<>\s]++)"[^<>]*+>((?:[^<]++|<(?!/?a\b))*+)'
    r"""|<code\b[^<>]*+>[^<]*+|<img\b[^<>]*+>|(https?://[^\s<>"')\]]++)"""
)
# Any other bare address is a setting's value, such as https://localhost:8443/metrics.
_PUBLIC_PAGE = re.compile(
    r"https?://(?:[\w-]++\.)++(?!local/|svc/)[a-z]++(?<!example\.com)(?<!example\.org)/\S"
)
_LONGEST_URL = 2000


class Link(NamedTuple):
    target: str
    text: str


def words(fragment: str) -> str:
    """One line of text. Code keeps its backticks, which tell a name from a word."""
    if "<br" in fragment:
        fragment = _BREAK.sub("\n", fragment)
    if "\n" in fragment:
        if title := _BOLD_TITLE.match(fragment):
            fragment = f"{title[1]}{':' if title[1].count(' ') < 4 else '.'} {fragment[title.end() :]}"
        elif (title := _PLAIN_TITLE.match(fragment)) and role_of(_TAG.sub("", title[1])) is Role.BREAKING:
            fragment = f"{title[1].rstrip()}: {fragment[title.end() :]}"
    if "<" in fragment:
        fragment = _CODE.sub("`", fragment) if "code" in fragment else fragment
        fragment = _TAG.sub("", _FLAG_BADGE.sub("[breaking]", fragment) if "<img" in fragment else fragment)
    if "\n" in fragment or "  " in fragment or "\t" in fragment:
        fragment = " ".join(fragment.split())
    return (unescape(fragment) if "&" in fragment else fragment).strip()


def words_of_each(fragments: str, separator: str) -> Iterator[str]:
    """Fragments of one line each are read in one go."""
    if "\n" in fragments or "<br" in fragments:
        return map(words, fragments.split(separator))
    return map(str.strip, words(fragments).split(separator))


def code(fragment: str) -> str:
    return unescape(_TAG.sub("", fragment)).strip("\n").rstrip()


def links(fragment: str) -> list[Link]:
    """Anchors and bare addresses. One in code is an example, and that of an image is no page to read."""
    found = _LINK.findall(fragment) if "://" in fragment or "href" in fragment else ()
    return [
        Link(unescape(target or bare.rstrip(".,;:")), words(text) if target else bare)
        for target, text, bare in found
        if target or bare
    ]


def first_link(fragment: str, base: str) -> str:
    pages = (
        link
        for link in links(fragment)
        if not link.text.startswith("http") or _PUBLIC_PAGE.match(link.target)
    )
    return next(filter(None, (web_address(link.target, base) for link in pages)), "")


def web_address(target: str, base: str = "") -> str:
    """The absolute address, or nothing if it is not one of the web."""
    try:
        url = urljoin(base or "file:///", target)
    except ValueError:
        return ""
    is_web = url.startswith(("https://", "http://")) and len(url) <= _LONGEST_URL
    return url if is_web and url.isprintable() and " " not in url else ""


def unescape(text: str) -> str:
    """Well-formed HTML has only these references."""
    text = text.replace("&quot;", '"').replace("&#x27;", "'").replace("&gt;", ">").replace("&lt;", "<")
    return text.replace("&amp;", "&")
