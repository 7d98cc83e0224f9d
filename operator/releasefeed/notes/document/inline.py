"""The words and links of one block of HTML."""

import html
import re
from typing import NamedTuple
from urllib.parse import urljoin

from releasefeed.api.text import printable

# Only real tags go, so that a placeholder such as <name> stays.
_TAG = re.compile(
    r'<(?:a href="[^"<>]*+">|/a>|/?(?:a|strong|em|b|i|u|s|del|span|sup|sub|small|kbd|tt|img|input|font'
    r"|mark|time|abbr|ins|g-emoji|relative-time|details|thead|tbody|html|head|body|meta|link|label|code"
    r"|center|!doctype|!DOCTYPE)(?:\s[^<>]*+)?/?>|!--[^<>]*+>)"
)
_CODE = re.compile(r"</?(?:code|tt)(?:\s[^<>]*+)?>")
_FLAG_BADGE = re.compile(r"""<img (?=[^<>]{0,500}?alt=["'](?i:breaking(?:[ -]change)?)["'])[^<>]*+>""")
# A title in bold, which would run into the sentence on the next line.
_TITLE_LINE = re.compile(
    r"<strong>((?:[^<]|</?code>){1,200}+)(?<![.:!?])</strong>(?:<br ?/?>|\n)\s*+(?=[A-Z]|<code|<strong)"
)
_BREAK = re.compile(r"<br ?/?>")
_HREF = re.compile(r"""href=["']([^"'<>\s]++)|(https?://[^\s<>"')\]]++)""")
_LINK = re.compile(r"""<a href="([^"<>\s]++)"[^<>]*+>((?:[^<]++|<(?!/?a\b))*+)|(https?://[^\s<>"')\]]++)""")
_PULL_LINK = re.compile(r"""https?://[!#-&(-;=?-~]{1,200}/(?:pull|pulls|merge_requests|issues)/(\d{1,9})\b""")
_LITERAL = re.compile(r"<(?:code|tt)\b[^<>]*+>[^<]*+|<img\b[^<>]*+>")
_REFERRING = frozenset(
    {"in", "by", "since", "from", "of", "to", "with", "after", "for", "revert", "reverts", "supersedes"}
)
_LONGEST_URL = 2000


def words(fragment: str) -> str:
    """One line of text. Code keeps its backticks, which tell a name from a word."""
    if "<" in fragment:
        if fragment.startswith("<strong>") and (title := _TITLE_LINE.match(fragment)):
            fragment = f"{title[1]}{':' if title[1].count(' ') < 4 else '.'} {fragment[title.end() :]}"
        if "<code" in fragment or "<tt" in fragment:
            fragment = _CODE.sub("`", fragment)
        if "<br" in fragment:
            fragment = _BREAK.sub(" ", fragment)
        if "<img" in fragment:
            fragment = _FLAG_BADGE.sub("[breaking]", fragment)
        if "<" in fragment:
            fragment = _TAG.sub("", fragment)
    if "&" in fragment:
        fragment = _unescape(fragment)
    if "\n" in fragment or "  " in fragment or "\t" in fragment:
        return " ".join(fragment.split())
    return fragment.strip()


def code(fragment: str) -> str:
    return _unescape(_TAG.sub("", fragment)).strip("\n").rstrip()


def pull_link(fragment: str) -> tuple[str, str] | None:
    """The address and number of the entry's own pull request, or else of its issue."""
    fragment = _without_literals(fragment)
    issue, mentioned = None, set()
    for link in _PULL_LINK.finditer(fragment):
        if link[1] in mentioned or is_mentioned(fragment, link.start()):
            mentioned.add(link[1])
        elif "/issues/" not in link[0]:
            return link[0], link[1]
        else:
            issue = issue or (link[0], link[1])
    return issue


def is_mentioned(text: str, start: int) -> bool:
    """True where the number at `start` is only referred to: "deprecated in #100", not "by @kim in #9"."""
    lead = text[max(start - 80, 0) : start].removesuffix('<a href="')
    if not lead.endswith(" "):
        return False
    before = lead.lower().split()
    if before and before[-1] in ("pr", "issue"):
        before.pop()
    if not before or before[-1].lstrip("(") not in _REFERRING:
        return False
    return len(before) < 2 or "@" not in before[-2]


class Link(NamedTuple):
    target: str
    text: str


def links(fragment: str) -> list[Link]:
    """Anchors and bare addresses. One in code is an example, and that of an image is no page to read."""
    if "://" not in fragment and "href" not in fragment:
        return []
    return [
        Link(_unescape(target), words(text)) if target else Link(*[_unescape(bare.rstrip(".,;:"))] * 2)
        for target, text, bare in _LINK.findall(_without_literals(fragment))
    ]


def resolved(target: str, base: str) -> str:
    try:
        return web_address(urljoin(base, target))
    except ValueError:
        return ""


def first_link(fragment: str, base: str) -> str:
    """The first web address in a block, or nothing."""
    for match in _HREF.finditer(_without_literals(fragment)):
        target = _unescape(match[1] or match[2].rstrip(".,;:"))
        try:
            address = urljoin(base, target)
        except ValueError:
            continue
        if address := web_address(address):
            return address
    return ""


def web_address(url: str) -> str:
    is_web = url.startswith(("https://", "http://")) and len(url) <= _LONGEST_URL
    return url if is_web and url.isprintable() and " " not in url else ""


def _without_literals(fragment: str) -> str:
    """An address in code is an example, and that of an image is no page to read."""
    has_any = "<code" in fragment or "<img" in fragment or "<tt" in fragment
    return _LITERAL.sub(" ", fragment) if has_any else fragment


def _unescape(text: str) -> str:
    # All that the renderer itself writes.
    plain = text.replace("&quot;", '"').replace("&gt;", ">").replace("&lt;", "<")
    if "&" not in plain:
        return plain
    try:
        return printable(html.unescape(text)).replace("\xa0", " ")
    except ValueError:  # A numeric reference of thousands of digits.
        return text
