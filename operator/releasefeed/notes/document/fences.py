"""Tells Markdown's prose from its fences and comments, and cuts it into chunks that render as the whole does.

A fence or a comment that is never closed would swallow the rest, so it is ended here. The renderer holds a
tree of all that it is given, which for dense markup is fifty times the text: hence the chunks.
"""

import re
from collections.abc import Callable, Iterator

CHUNK = 64 * 1024
_START = re.compile(
    r"\n(?=[-*+\d. \t]*+[`~<])"  # Most lines fail here, which is quick.
    r"([ \t]*+(?:(?:[-*+]|\d{1,9}\.) ++)?)(?:(`{3,8}+(?!.*`)|~{3,8}+(?!~))(.*)|<!--)"
)
_SECTION = (
    r"(?i)\n(?:\n#{2,6} \W{0,3}v?\d+\.\d+\.\d|[\n#]#{1,6} .{0,20}\b(?:breaking changes|action required))"
)
# Where to cut, best first. Only a chunk with no line at the margin is cut inside an entry.
_BOUNDARIES = ("\n#", "\n- ", "\n* ", "\n\n", "\n", " ")
_DEFINITION = re.compile(r"\n\[([^\[\]\n]{1,200}+)\]: *+\S{1,2000}+")
_LINK_LABEL = re.compile(r"\[([^\[\]\n]{1,200}+)\]")


def chunks(text: str, rewrite_prose: Callable[[str], str]) -> Iterator[str]:
    # A changelog defines its links at the end, far from the chunk that uses them.
    links = {link[1].lower(): link[0] for link in _DEFINITION.finditer(text)} if len(text) > CHUNK else {}

    def joined() -> str:
        chunk = "".join(parts)
        used = links.keys() & map(str.lower, _LINK_LABEL.findall(chunk)) if links else ()
        return "".join([*(links[label] for label in used), "\n\n", chunk])

    parts: list[str] = []
    size = 0
    for prose, fence in _prose_and_fences(text):
        start = 0
        while len(prose) - start > (room := max(CHUNK - size, CHUNK // 8)):
            cuts = (prose.rfind(boundary, start + 1, start + room) for boundary in _BOUNDARIES)
            cut = next((cut for cut in cuts if cut > 0), start + room)
            parts.append(rewrite_prose(prose[start:cut]))
            yield joined()
            parts, size, start = [], 0, cut
        parts += [rewrite_prose(prose[start:]), fence]
        size += len(prose) - start + len(fence)
        if size > 2 * CHUNK:
            yield joined()
            parts, size = [], 0
    yield joined()


def _prose_and_fences(text: str) -> Iterator[tuple[str, str]]:
    """Each run of prose with the closed fence that follows it, if one does."""
    found: dict[str, int] = {}

    def following(pattern: str) -> int:
        """Each search goes on from the last, so that many unclosed fences take linear time."""
        if found.get(pattern, -1) < position:
            match = re.compile(pattern).search(text, position)
            found[pattern] = match.start() if match else len(text)
        return found[pattern]

    position = 0
    while start := _START.search(text, position):
        prose, position = text[position : start.start()], start.end()
        indent, marks, language = start.groups()
        if not marks:
            position = following("-->") + 3 if following("-->") < following("<!--") else position
            yield f"{prose}\n{indent}", ""
            continue
        closer = following(rf"\n[ \t]*+{marks}")
        limit = closer if language.strip() in ("md", "markdown") else min(closer, following(_SECTION))
        if limit == closer < len(text) and not text[closer : text.find("\n", closer + 1)].strip("\n\t `~"):
            position, closing = text.find("\n", closer + 1), ""
        else:
            end = min(limit, following(r"\n[\n#]#{1,6} " if indent else r"\n#{2,6} "))
            position, closing = end if end < len(text) else position, f"\n{' ' * len(indent)}{marks}"
        yield prose, f"\n{text[start.start() : position]}{closing}"
    yield text[position:], ""
