"""Which headings name a release.

Accepted: `v1.2.0`, `[1.2.0] - 2026-03-01`, `1.2.0 / 2026-03-01`, `Release notes for v1.2.0`,
`Widget 1.2.0 (March 1, 2026)`, `widget-v1.2.0`, `2026-03-01 - v1.2.0`. A version that a heading only mentions
("Changes since v1.1.0", "Kubernetes 1.30 support") names none. Two headings of one version are one release,
and one heading may name several: `v1.0.1, v1.0.2`.

An upgrade guide names its releases otherwise: `Upgrading to v1.2`, `To 1.2.0`, `From 1.1.x to 1.2.x`,
`From versions < 1.2.0`.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from releasefeed.api.versions import Version, parse_version, version_of
from releasefeed.notes.document.dates import date_in

_EMOJI_NAME = re.compile(r":[a-z_]{2,30}:|\{#[^{}]*+\}|`")
_HEADING = re.compile(
    r"[^\w]{0,8}(?:(?:\d{4}[-/]\d\d[-/]\d\d|\d{4}\.\d\d\.\d\d(?=\W{1,4}(?:[Vv]ersion |v)?\d{1,3}\.\d)"
    r"|(?:\d\d? [A-Z][a-z]{2,8}|[A-Z][a-z]{2,8} \d\d?),? \d{4})\W{1,4})?"
    r"(?P<name>(?:[A-Za-z][\w'\u2019./-]{0,40}:? (?:[-\u2013] )?){0,7}?)(?:\["
    r"|\((?=v))?(?P<prefix>[A-Za-z][\w./@-]{0,60}?[-_/@])??(?P<version>[vV]?\d{1,20}(?:\.\d{1,20}){1,3}"
    r"(?:[-+.]?[0-9A-Za-z]++){0,8}+)(?P<rest>(?:\W.*)?)"
)
_RELEASE_WORDS = re.compile(
    r"(?i)\b(?:release notes|releases?|version|change ?log|changes|notes|what.s new|announcing|patch|for"
    r"|in|of|tag)\b|[:\u2013-] "
)
_MENTIONING = (
    r"(?:since|from|to|with|before|after|until|than|vs|and|or|on|by|upgrad\w*|updat\w*|migrat\w*|bump\w*"
    r"|downloads?|support\w*|deprecat\w*|remov\w*|drop\w*|add(?:s|ed)?|fix\w*|requir\w*|breaking|known"
    r"|compatib\w*|use|using|step|issues?|contributors|images?|dependenc\w*|see|min(?:imum)?|max(?:imum)?"
    r"|recommended|oldest)"
)
_MENTION = re.compile(rf"(?<![\w-]){_MENTIONING}(?![\w-])", re.I)
_LEADS_TO = re.compile(rf"\b{_MENTIONING}:? $|^(?!image){_MENTIONING}\b", re.I)
_DOTTED_V = re.compile(r"\b[vV]\.(?=\d)")
_JOINED_DATE = re.compile(r"(?<=\d)[-_](?=20\d\d-\d\d-\d\d$)")
_ENDS_TITLE = re.compile(
    r'(?i)[\])]?\s*+(?:$|[-\u2013\u2014/(\[:,|"“]|[^\w\s.]|\d|(?:release[sd]?|change ?log|changes|notes|on'
    r"|lts|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b)"
)
_JOINED = re.compile(
    r"\]?,? ?(,|/|&|and|-|\u2013) ?\[?([vV]?\d{1,3}\.\d{1,3}(\.\d{1,3}(?:-[a-z][\w.]*+)?))(?![\w.])"
)
_MOST_JOINED = 20
_RANGE = re.compile(r"\s*+(?:-+>|→|=>|\.{2,3}|to |\+|or |and )", re.I)
_UNRELEASED = re.compile(
    r"(?i)\b(?:unreleased|not (?:yet )?released|tb[adc]|upcoming|in (?:development|progress)|pending|xx"
    r"|\?\?)\b|-\?\?"
)
_UNRELEASED_HEADING = re.compile(
    r"(?i).{0,20}\bunreleased\b.{0,40}|\W*+(?:main|master|head|next(?: release| version)?"
    r"|upcoming(?: release)?|(?:in )?development|pending)\W*+(?:\(.*)?"
)
_SOME_VERSION = r"v?\d{1,9}(?:\.[\dx]{1,9}){0,2}(?:-[a-z][\w.-]*+)?\+?"
_NAMED = r"(?:(?!kubernetes |k8s |helm )[a-z][\w-]*+ ){0,3}?"
_UPGRADE_HEADING = re.compile(
    rf"(?i)\W*+(?:(?:upgrad|migrat|updat)(?:e|ing|ion)(?: guide| notes)?:? {_NAMED})?"
    rf"(?:(?:from {_NAMED})?[<>= ]*+{_SOME_VERSION} )?(?:to|-+>|→|=>) {_NAMED}[>= ]*+({_SOME_VERSION})"
    rf"(?: (?:or|and|&) (?:later|newer|above|higher|{_SOME_VERSION})| from .*| \(.*)?\W*+"
    rf"|(?:upgrading )?from {_NAMED}(?:< ?|before |prior to |older than |pre-)({_SOME_VERSION})"
    rf"|(?:breaking changes|upgrade notes|upgrading) (?:in|for) {_NAMED}({_SOME_VERSION})\W*+"
    rf"|{_NAMED}({_SOME_VERSION}) (?:upgrade|migration) (?:notes|guide)"
)
_SPELLED_PRERELEASE = re.compile(r" (?:alpha|beta|rc)[ .]?\d{1,3}\b", re.I)


class ReleaseHeading(NamedTuple):
    version: Version
    # The product's name before the version, as in "Widget 1.2.0".
    name: str
    # The tag's prefix, as in "widget-v1.2.0".
    prefix: str
    date: str | None
    unreleased: bool
    # Nothing follows the version but a date or a set-off title.
    tidy: bool
    # It heads a part of an upgrade guide.
    guide: bool = False
    # The other releases of a heading such as "v1.0.1, v1.0.2".
    also: tuple[Version, ...] = ()
    # It stands above the releases of its series.
    is_series: bool = False

    def names(self, version: Version) -> bool:
        return not self.is_series and (version == self.version or version in self.also)


def is_unreleased(title: str) -> bool:
    return bool(_UNRELEASED_HEADING.fullmatch(title))


def release_heading(title: str) -> ReleaseHeading | None:
    """What a heading says, if it could name a release. `releases` decides from its place whether it does."""
    return _release_heading(title[:300]) if "." in title else None


def upgrade_heading(title: str) -> ReleaseHeading | None:
    """The release that a guide's heading leads to. A series, such as `2.x` or `v2.0`, starts at 2.0.0."""
    match = _UPGRADE_HEADING.fullmatch(_EMOJI_NAME.sub("", title)) if len(title) < 120 else None
    if not match:
        return None
    spelling = next(filter(None, match.groups())).rstrip("+").lower().replace(".x", ".0")
    is_series = "-" not in spelling and (spelling[0] == "v" or "." in spelling)
    version = parse_version(spelling + ".0" * (2 - spelling.count(".")) if is_series else spelling)
    if version is None:
        return None
    return ReleaseHeading(version, "", "", date_in(title), unreleased=False, tidy=True, guide=True)


@lru_cache(maxsize=1024)
def _release_heading(title: str) -> ReleaseHeading | None:
    title = _JOINED_DATE.sub(" ", _DOTTED_V.sub("v", _EMOJI_NAME.sub("", title).strip()))
    match = _HEADING.fullmatch(title)
    # A product's name may hold such a word, and a heading that only mentions a version has no date.
    if not match or (
        _MENTION.search(match["name"]) and (_LEADS_TO.search(match["name"]) or not date_in(match["rest"]))
    ):
        return None
    spelling, rest = match["version"], match["rest"]
    if spelled := _SPELLED_PRERELEASE.match(rest):
        spelling, rest = f"{spelling}-{spelled[0].strip().replace(' ', '.')}", rest[spelled.end() :]
    versions = list(filter(None, [parse_version(spelling)]))
    while versions and (joined := _JOINED.match(rest)) and (other := parse_version(joined[2])):
        if joined[1] not in (",", "&", "and") and other.numbers[0] != versions[0].numbers[0]:
            break
        if joined[1] in "-\u2013" and other.series == versions[0].series:
            low, high = sorted((*each.numbers, 0)[2] for each in (other, versions[0]))
            stem = joined[2][: -len(joined[3])]
            versions += [version_of(f"{stem}.{patch}") for patch in range(low + 1, high)[:_MOST_JOINED]]
        versions, rest = [*versions, other], rest[joined.end() :]
    if not versions or _RANGE.match(rest):
        return None
    date = date_in(rest) or date_in(title[: match.start("version")])
    return ReleaseHeading(
        versions[0],
        name=" ".join(_RELEASE_WORDS.sub("", match["name"]).split()),
        prefix="" if _RELEASE_WORDS.fullmatch((prefix := match["prefix"] or "")[:-1]) else prefix,
        date=date,
        unreleased=not date and bool(_UNRELEASED.search(rest, 0, 30)),
        tidy=bool(_ENDS_TITLE.match(rest)),
        also=tuple(versions[1:]),
    )
