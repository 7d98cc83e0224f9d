"""Any HTML as well-formed HTML: lower-case tags, all of them closed, and only what a reader would see."""

import re

from lxml import etree

from releasefeed.api.limits import NOTES_ENTRIES
from releasefeed.api.text import printable
from releasefeed.notes.document.budget import TOO_DEEP, TOO_MANY, too_large
from releasefeed.notes.document.dialects import WARNING

_UNSEEN = ("script", "style", "nav", "footer", "svg", "template", "title", "noscript", "textarea", "iframe")
_CONTROL = re.compile(r"\W*+(?:copy|share|edit|menu|close|toggle|search|expand|collapse)\b.{0,20}$", re.I)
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
    if html.count("<") > 4 * NOTES_ENTRIES:
        raise too_large(TOO_MANY)
    lowered = html.lower()
    # What is never closed would hide all that follows it.
    for start, end in (("<!--", "-->"), *((f"<{tag}", f"</{tag}") for tag in _UNSEEN)):
        if lowered.rfind(start) > lowered.rfind(end) or lowered.count(f"{start}>") > lowered.count(end):
            html = re.sub(start, "<br ", html, flags=re.I)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(f"<html><body>{_DOCUMENT_END.sub('', html)}".encode(), parser)
    if parser.error_log.filter_from_fatals():
        raise too_large(TOO_DEEP)
    for element in root.xpath("//button | //tt | //*[@class or @role or @type]"):
        if element.tag == "tt":
            element.tag = "code"
        elif element.tag == "button":
            element.tag = "nav" if _CONTROL.match("".join(element.itertext())[:100]) else "strong"
        elif element.tag in ("div", "aside", "section", "p") and WARNING.search(" ".join(element.values())):
            element.tag, element.attrib["class"] = "blockquote", "warning"
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    return printable(etree.tostring(root, encoding="unicode")).replace("\xa0", " ")
