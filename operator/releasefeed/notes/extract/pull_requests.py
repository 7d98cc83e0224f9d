"""The pull request that an entry belongs to: not one that it only mentions, nor another repository's."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from releasefeed.notes.document import inline

_LINK = re.compile(r"https?://[\w.:-]++/?([\w./-]{0,200}?)/(?:-/)?(pulls?|merge_requests|issues)/(\d{1,9})\b")
_NUMBER = re.compile(
    r"(?P<bracket>[(\[])?(?P<repository>(?<![\w.-])[\w.-]{1,60}+/[\w.-]{1,60}+)?"
    r"(?P<sign>#|GH-|(?<=[(\[])!)(?P<digits>\d{1,9})\b"
)
_SIGN = re.compile(r"#|GH-|!")
_PAGE = re.compile(r"https?://[^/]++/(?:.{1,200}?(?=/-/)|[^/]++/[^/]++(?=/(?:releases|blob|src|compare)\b))")
_MENTION = re.compile(
    r"(?i)(?:^|[ (])(?:in|by|since|from|of|to|with|after|for|reverts?|supersedes) (?:(?:pr|issue) )?$"
)
_CREDIT = re.compile(r"@\S+ in $")
_GOES_ON = re.compile(r" (?!by |thanks)[a-z]++ ")


class Reference(NamedTuple):
    number: str | None = None
    url: str = ""


class Repository(NamedTuple):
    # As in "owner/name", lowered. Empty if the notes do not show it.
    name: str
    url: str
    is_github: bool = False

    def pull_request_in(self, html: str, text: str) -> Reference:
        """A linked one, else a linked issue, else a number in brackets, else the last outside a sentence."""
        linked, passed = [], set()
        for link in inline.links(html):
            if match := _LINK.match(link.target):
                if match[1].lower() != self.name or _is_mentioned(text, text.find(link.text)):
                    passed.add(match[3])
                elif match[3] not in passed:
                    linked.append((match[2] == "issues", Reference(match[3], inline.web_address(match[0]))))
        if linked:
            return min(linked, key=lambda each: each[0])[1]
        loose = None
        sign = _SIGN.search(text)
        start = text.rfind(" ", 0, sign.start()) + 1 if sign else len(text)
        for number in _NUMBER.finditer(text, start):
            if number["digits"] in passed or (number["repository"] or self.name).lower() != self.name:
                continue
            if number["bracket"]:
                return self._numbered(number)
            goes_on = number.start() and _GOES_ON.match(text, number.end())
            loose = loose if goes_on or _is_mentioned(text, number.start()) else number
        return self._numbered(loose) if loose else Reference()

    def _numbered(self, number: re.Match[str]) -> Reference:
        # Gitea leads from an issue's address to the pull request of that number. On GitLab, # is an issue.
        kind = "pull" if self.is_github else "-/merge_requests" if number["sign"] == "!" else "issues"
        return Reference(number["digits"], self.url and f"{self.url}/{kind}/{number['digits']}")


def repository_of(stated: str, page: str, entries: Iterable[str]) -> Repository:
    """The one stated, or that of the notes' page, or else the one that most entries' HTML links.

    `stated` is its web address. That of its pull requests, ending in /pull, says that the host runs GitHub.
    """
    url = inline.web_address(re.sub(r"/pull$|/$", "", stated))
    if url := url or (match[0] if (match := _PAGE.match(page)) else ""):
        is_github = stated.endswith("/pull") or "//github.com/" in url
        return Repository(url.split("/", 3)[-1].lower(), url, is_github)
    links = ((_LINK.search(html), html) for html in entries)
    votes = Counter(link[1].lower() if link else "" for link, html in links if link or "(#" in html)
    return Repository(max(votes, key=votes.__getitem__, default=""), "")


def last_link_in(html: str) -> str:
    """For an ordinary change, of which there are too many to weigh each link."""
    start = html.rfind("http", 0, html.rfind("/pull") + 1)
    return match[0] if (match := _LINK.search(html, max(start, 0))) else ""


def _is_mentioned(text: str, start: int) -> bool:
    """True where the number at `start` is only referred to: "deprecated in #100", not "by @kim in #9"."""
    before = text[max(start - 80, 0) : max(start, 0)]
    return bool(_MENTION.search(before)) and not _CREDIT.search(before)
