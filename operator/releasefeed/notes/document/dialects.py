"""Rewrites what a CommonMark renderer would misread: site shortcodes, admonitions and copied text.

Every pattern that looks at a line starts at a newline, which the regex engine finds quickly.
"""

import re
import textwrap

from releasefeed.notes.classify.wording.vocabulary import TOOL
from releasefeed.notes.document.headings import role_of
from releasefeed.notes.document.release_headings import release_heading

# Stands for a "<" that must not open a tag. An entity would not do, since code shows it as typed.
LESS_THAN = "\x01"
_MARKDOWN_HEADING = re.compile(r"\n {0,3}#{1,6} ")
_CRAMPED_HEADING = re.compile(r"(\n###{0,4}+)(?=[A-Za-z\[]|\d+\.\d)")
_GLYPHS = "•◦▪▫●○■‣∙·\u2013"
_GLYPH_BULLET = re.compile(rf"\n([ \t]*+)[{_GLYPHS}][ \t]++")
# Copied text is not wrapped, so a line at the margin is no part of the bullet above it.
_AFTER_BULLET = re.compile(r"(\n[ \t]*+•.*+)(?=\n[A-Z])")
_BULLET = re.compile(r"\n *+[-*+] ")
# A browser leaves the bullets out of what it copies.
_UNBULLETED_ENTRY = re.compile(r"\n(?![vV]?\d+\.\d)([^\s<>|].*(?:\(#\d[^()\n]{0,80}\)| in #\d++))(?=\n)")
_PRINTED_COMMAND = re.compile(
    rf"(?<=:)\n\n?( *+)((?:\$ |{TOOL} )(?:.*<<\W?EOF.*(?:\n.*){{1,200}}?\n *EOF|(?:.*\\\n)*+.*))(?=\n)"
)
_LITERAL = re.compile(r"(\n *```(?s:.*?)\n *```)|([\\*])")
_SHORT_LINE = re.compile(r"\n([^\s\-*+>#|`].{0,120})(?=\n(?![-=~^]{3}))")
_OTHER_HEADING = re.compile(
    r"\n(?:(={1,5}) (\S.*)|(\w.{2,100})\n(?:(?:~{4,}+|\^{4,}+)(?=\n\n)|`{8,}+(?=\n)))"
)
_LABEL_LINE = re.compile(
    r"\n(?=[*A-Z])((?:\*\*[^*\n]{2,60}+\*\*:?|[A-Z][A-Za-z /&-]{2,40}+:) *+)(?=\n\s{0,4}[-*+] |\n\n)"
)
_TAG_LINE = re.compile(
    r"\n[ \t]*+(?:</?(?:details(?<!/details)|div|br|img|a|center|p|span|hr|[A-Z]\w*)\b[^<>\n]*+> *+)++"
    r"(?=\n|$)"
)
_SUMMARY = re.compile(r"<summary[^<>]*+>\s*+((?:(?!</?summary).){0,300})\s*+</summary>?")
_HEADING_END = re.compile(r"(</h[1-6]>|</details>)\n")
_OPEN_COMMENT = re.compile(r"((?:^|\n) *+)(?:<!-- *+)++(?!.*-->)")
_SWALLOWER = re.compile(r"<(?<!\\<)(?=\?|![A-Z\[]|(?:script|style|textarea)\b)")
_REFERENCE = re.compile(r"""\{\{[<%] *+(?:rel)?ref ++"?([^"\s{}]*+)"? *+[>%]\}\}""")
_SHORTCODE = re.compile(r"\{\{[<%] *+(/?)([\w-]++)([^{}\n]*+)\}\}|\{%-? *+(end)?(\w++)([^{}\n]*+)\}")
_ADMONITION = re.compile(r"\n[ \t]*+:::++ *+\{?(\w*+)\}?(.*)")
_INDENTED_ADMONITION = re.compile(r"\n( *+)(?:!!!|\?\?\?\+?) *+(\w++)(.*)((?:\n++\1(?: {4}|\t).*)*+)")
_ALERT_LINE = re.compile(r"(\n *+> *+\[![A-Za-z]++\]) ++(?=\S)")
_BOLD_ALERT = re.compile(r"(\n\n *+> )\*\*(?i:(warning|caution|important)):?\*\*:?(?=\s)")
_TITLE = re.compile(r"""(?:title=|^ *)["\[]([^"\]]{1,200})""")
_GRAVE = re.compile(r"warning|caution|danger|important|attention", re.I)
_BOXES = frozenset({"alert", "note", "warning", "caution", "tip", "hint", "notice", "callout", "admonition"})
_BOX_END = "\n\n</blockquote>\n\n"


def from_plain_text(text: str) -> str:
    """Text without Markdown headings: sets its headings apart, and keeps its commands as typed."""
    copied = any(glyph in text for glyph in _GLYPHS) and _GLYPH_BULLET.search(text)
    if copied:
        text = _GLYPH_BULLET.sub(r"\n\1- ", _AFTER_BULLET.sub(r"\1\n", text))
    if _MARKDOWN_HEADING.search(text):
        return text
    text = _OTHER_HEADING.sub(lambda m: f"\n\n{'#' * len(m[1] or '===')} {m[2] or m[3]}\n", text)
    if "```" in text:
        return text
    if not _BULLET.search(text):
        text = _UNBULLETED_ENTRY.sub(r"\n- \1", text)
    text = _SHORT_LINE.sub(_set_apart, text)
    if "`" not in text:
        text = _PRINTED_COMMAND.sub(r"\n\1```\n\1\2\n\1```", text)
        if copied and "**" not in text:
            text = _LITERAL.sub(lambda m: m[1] or f"\\{m[2]}", text)
    return text


def to_markdown(text: str) -> str:
    """For text outside fences."""
    text = _CRAMPED_HEADING.sub(r"\1 ", text)
    if "{{" in text or "{%" in text:
        text = _SHORTCODE.sub(_shortcode, _REFERENCE.sub(r"\1", text))
    if ":::" in text:
        text = _ADMONITION.sub(lambda m: _box(m[1], m[2], m[2]) if m[1] else _BOX_END, text)
    if "!!!" in text or "???" in text:
        text = _INDENTED_ADMONITION.sub(lambda m: _box(m[2], m[3]) + textwrap.dedent(m[4]) + _BOX_END, text)
    if "> **" in text:
        text = _BOLD_ALERT.sub(r"\1[!\2]", text)
    if "[!" in text:
        text = _ALERT_LINE.sub(r"\1\n> ", text)
    if "<" in text:
        if "<summary" in text:
            text = _SUMMARY.sub(r"\n\n<summary>\1</summary>\n\n", text)
        text = _HEADING_END.sub(r"\1\n\n", _TAG_LINE.sub("\n", _SWALLOWER.sub(LESS_THAN, text)))
        if "<!--" in text:
            text = _OPEN_COMMENT.sub(r"\1", text)
        if text.rfind("<pre") > text.rfind("</pre>"):
            text = text.replace("<pre", f"{LESS_THAN}pre")
    return _LABEL_LINE.sub(lambda m: f"\n\n{m[1]}" if m[1].count(" ") < 3 or role_of(m[1]) else m[0], text)


def _set_apart(line: re.Match[str]) -> str:
    title = line[1].strip()
    heading = release_heading(title)
    is_heading = not heading.name if heading else not title[0].islower() and role_of(title)
    return f"\n\n{title}\n" if is_heading and not title.endswith(".") else line[0]


def _shortcode(code: re.Match[str]) -> str:
    name, arguments = code[2] or code[5], code[3] or code[6] or ""
    if name not in _BOXES:
        return ""
    return _BOX_END if code[1] or code[4] else _box(name + arguments, arguments)


def _box(kind: str, arguments: str, bare_title: str = "") -> str:
    title = match[1] if (match := _TITLE.search(arguments)) else bare_title.strip()
    if title and kind in ("dropdown", "details"):
        return f"\n\n###### {title}\n\n"
    style = "warning" if _GRAVE.search(kind) else "note"
    return f'\n\n<blockquote class="markdown-alert-{style}">\n\n' + (f"{title}:\n\n" if title else "")
