"""The entries that take an earlier change back."""

import re

from releasefeed.api.finding import Finding
from releasefeed.api.reading import Revert
from releasefeed.api.text import shorten
from releasefeed.notes.extract.prose import Prose
from releasefeed.notes.extract.subjects.reading import REACH, add_reading, split_label

_MOST = 50
_REVERT = re.compile(
    r"(?i)revert(?:s|ed)?\b:? *+(?!.*\bpart(?:ial|s? of))(?:(?:PR )?#(\d+)|[\"“'](.+)[\"”']|(.+))"
)
# "Revert #10 for Windows machines".
_ONLY_IN_PART = re.compile(
    r"(?i)(?: ?\(#\d++\))?,? ?\(?(?:but|only|except|when|if|unless"
    r"|(?:for|on|in|from) (?![#@]|https?:|now\b|v?\d))\b"
)
_QUOTED_TITLE = re.compile(r"[\"“']\W*+(?:\w++: )*+(.{8,60}?)(?: \(|[\"”']|$)")


def reverts_in(prose: Prose) -> list[Revert] | None:
    texts = (block.text for block, _ in prose.containing("revert,reappl"))
    reverting = [text for text in texts if "evert" in text[:80] or "eappl" in text[:80]]
    # A revert of a revert brings a change back, and nothing here tells which.
    if any(text.lower().count("revert") > 1 or "reappl" in text.lower() for text in reverting):
        return None
    found = []
    for text in reverting[:_MOST]:
        match = _REVERT.match(split_label(text)[1]) if len(text) <= REACH else None
        if match and not (_lands_again(text, prose) or _ONLY_IN_PART.match(match.string, match.end())):
            found.append(_revert(text, match))
    return found or None


def _revert(text: str, match: re.Match[str]) -> Revert:
    number, quoted, rest = match.groups()
    reverted = Finding(id="", title="")
    add_reading(reverted, quoted or rest or "")
    return Revert(
        words=reverted.reading.words if reverted.reading else "",
        pull_request=number or next(iter(re.findall(r"\(#(\d+)\)", quoted or "")), None),
        text=shorten(text, 300),
    )


def _lands_again(revert: str, prose: Prose) -> bool:
    """The same title twice besides: one was reverted, and the other may stand."""
    title = _QUOTED_TITLE.search(revert)
    return title is not None and sum(title[1] in block.text for block in prose.blocks) > 2
