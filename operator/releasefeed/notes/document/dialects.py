"""Rewrites what a CommonMark renderer would misread: other markups' warning boxes, and copied text.

Every pattern that looks at a line starts at a newline, which the regex engine finds quickly.
"""

import re
import textwrap
from collections.abc import Callable

from releasefeed.notes.document.headings import role_of
from releasefeed.notes.document.release_headings import release_heading

# Stands for a "<" that must not open a tag. An entity would not do, since code shows it as typed.
LESS_THAN = "\x01"
WARNING = re.compile(r"(?i)warn|caution|danger|important|attention|critical|removed")
BOX_END = "\n\n</blockquote>\n\n"
TOOL = (
    r"(?:kubectl|helm|kustomize|docker|curl|terraform|tofu|flux|argocd|kops|oc|az|aws|gcloud|sed|git|velero"
    r"|[a-z]{2,20}(?:ctl|adm))"
)
_MARKDOWN_HEADING = re.compile(r"\n {0,3}#{1,6} ")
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
_SHORT_LINE = re.compile(r"\n([^\s\-*+>#|`{].{0,120})(?=\n(?![-=~^]{3}))")
_OTHER_HEADING = re.compile(
    r"\n(?:(={1,5}) (\S.*)|(\w.{2,100})\n(?:(?:~{4,}+|\^{4,}+)(?=\n\n)|`{8,}+(?=\n)))"
)
_LINE_START = re.compile(r"\n[ \t]*+(:::|[#!?.\[>])")
_TITLE = re.compile(r"""(?:(?:title|content|text|message)=|^ *)["\[]([^"\]]{1,2000})""")
_BOX = r"alert|note|warning|caution|danger|important|tip|hint|notice|callout|admonition"
_INDENTED = r"(?P<title>.*)(?P<body>(?:\n++\1[ \t].*|\n\w.*)*+)"
_ASCIIDOC = rf"\n\[(?P<kind>{_BOX.upper()})\](?:\n++\.(?P<title>\w.*))?"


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
    cues = {*_LINE_START.findall(text), *(cue for cue in ("{", "<", "<!--", "]:", "\n") if cue in text)}
    for cue, pattern, replacement in _REWRITES:
        if cue in cues:
            text = re.sub(pattern, replacement, text)
    is_open = "<" in cues and text.rfind("<pre") > text.rfind("</pre>")
    return text.replace("<pre", f"{LESS_THAN}pre") if is_open else text


def box_start(kind: str, title: str = "") -> str:
    if title and kind in ("dropdown", "details"):
        return f"\n\n###### {title}\n\n"
    style = "warning" if WARNING.search(kind) else "note"
    return f'\n\n<blockquote class="{style}">\n\n' + (title and f"{title}{':' * title[-1].isalnum()}\n\n")


def _set_apart(line: re.Match[str]) -> str:
    title = line[1].strip()
    heading = release_heading(title)
    is_heading = not heading.name if heading else not title[0].islower() and role_of(title)
    return f"\n\n{title}\n" if is_heading and not title.endswith(".") else line[0]


def _title(arguments: str, otherwise: str = "") -> str:
    return match[1] if (match := _TITLE.search(arguments)) else otherwise.strip()


def _box_tag(tag: re.Match[str]) -> str:
    """A tag that opens or closes a box, or that holds the whole of one."""
    if tag["end"]:
        return BOX_END
    title = _title(tag["rest"])
    start = box_start(tag["kind"] + _TITLE.sub("", tag["rest"]) + title[:10], title)
    return start + BOX_END * ("content=" in tag["rest"] or tag["rest"].rstrip(" >%").endswith("/"))


def _whole_box(box: re.Match[str]) -> str:
    title = box["title"] or ""
    return f"{box_start(box['kind'] + title, _title(title, title))}{textwrap.dedent(box['body'])}{BOX_END}"


# A pattern is tried only where its cue starts a line. Braces and tags may stand anywhere.
_REWRITES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("#", r"(\n###{0,4}+)(?=[A-Za-z\[]|\d+\.\d)", r"\1 "),
    # Hugo and Jekyll. Other shortcodes than boxes and links hold no notes.
    ("{", r"""\{\{[<%] *+(?:rel)?ref ++"?([^"\s{}]*+)"? *+[>%]\}\}""", r"\1"),
    ("{", rf"\{{\{{[<%] *+(?P<end>/)?(?P<kind>{_BOX})\b(?P<rest>[^{{}}\n]*+)\}}\}}", _box_tag),
    ("{", rf"\{{%-? *+(?:include |(?P<end>end))?(?P<kind>{_BOX})\b(?P<rest>[^{{}}\n]*+)\}}", _box_tag),
    # What is included from elsewhere is as unread as a picture.
    ("{", r"\n[ \t]*+\{[{<% -]++(?:include|read|import)[^{}\n]*+\}++", r"\n\n![]()\n"),
    ("{", r"\{\{[<%][^{}\n]*+\}\}|\{%[^{}\n]*+\}", ""),
    # Docusaurus and MyST, and the components of MDX.
    (":::", r"\n[ \t]*+:::++ *+\{?(\w++)\}?(.*)", lambda box: box_start(box[1], _title(box[2], box[2]))),
    (":::", r"\n[ \t]*+:::.*", BOX_END),
    ("<", rf"<(?P<end>/)?(?P<kind>{_BOX.title()})\b(?P<rest>[^<>\n]*+)>", _box_tag),
    # MkDocs and reStructuredText.
    ("!", rf"\n( *+)!!! *+(?P<kind>\w++){_INDENTED}", _whole_box),
    ("?", rf"\n( *+)\?\?\?\+? *+(?P<kind>\w++){_INDENTED}", _whole_box),
    (".", rf"\n( *+)\.\. (?P<kind>(?i:{_BOX}|attention|versionremoved))::{_INDENTED}", _whole_box),
    # AsciiDoc's anchors and styles.
    ("[", r"\n\[(?:\[[\w.-]++\]|float|discrete)\](?=\n)", ""),
    # AsciiDoc's delimited block, and the one paragraph that it or kramdown marks.
    ("[", rf"{_ASCIIDOC}\n++====++(?P<body>(?:\n(?!====).*)*+)\n?=*+", _whole_box),
    ("[", rf"{_ASCIIDOC}(?P<body>\n*+(?:\n?.++)*+)", _whole_box),
    ("{", r"\n\{: ?\.(?P<kind>\w++)(?P<title>).*(?P<body>(?:\n.++)*+)", _whole_box),
    # GitHub's alerts, and quotes that are set like them.
    (">", r"(\n\n *+> )\*\*(?i:(warning|caution|important)):?\*\*:?(?=\s)", r"\1[!\2]"),
    (">", r"(\n *+> *+\[![A-Za-z]++\]) ++(?=\S)", r"\1\n> "),
    # Tags that would make the renderer take the Markdown after them for HTML.
    (
        "<",
        r"<summary[^<>]*+>\s*+((?:(?!</?summary).){0,300})\s*+</summary>?",
        r"\n\n<summary>\1</summary>\n\n",
    ),
    ("<", r"<(?<!\\<)(?=\?|![A-Z\[]|(?:script|style|textarea)\b)", LESS_THAN),
    (
        "<",
        r"(\n[ \t]*+)(?:</?(?:br|img|a|center|span|hr|[A-Z][a-z]\w*)\b[^<>\n]*+> *+)++(?=\n|$)",
        lambda line: f"\n{line[1]}![]()\n" if "<img" in line[0] else "\n",
    ),
    (
        "<",
        r"(</?(?:h[1-6]|details|div|aside|section|blockquote|table|[uo]l|p)\b[^<>\n]*+>) *+\n"
        r"(?![ \t]*+[<>\n])",
        r"\1\n\n",
    ),
    ("<!--", r"((?:^|\n) *+)(?:<!-- *+)++(?!.*-->)", r"\1"),
    # A flag and one word, which would define a link.
    ("]:", r"\[(?i:breaking(?: change)?|action required)\](?=: *+[^\s/#]++ *+\n)", r"\\\g<0>"),
    # A label right below an entry, which would continue it.
    (
        "\n",
        r"\n(?=[*A-Z])((?:\*\*[^*\n]{2,60}+\*\*:?|[A-Z][A-Za-z /&-]{2,40}+:) *+)(?=\n\s{0,4}[-*+] |\n\n)",
        lambda line: f"\n\n{line[1]}" if line[1].count(" ") < 3 or role_of(line[1]) else line[0],
    ),
]
