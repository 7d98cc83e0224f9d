"""Dates as notes write them. One whose day and month could be either way round is never guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}"
_DATE = re.compile(
    rf"(?<![\w.])(?:(?P<y1>\d{{4}})(?P<mark>[-/.\u2010-\u2013])(?P<m1>{_DAY}|{_MONTH})(?P=mark)"
    rf"(?P<d1>{_DAY})|(?P<m2>{_MONTH})[ -](?P<d2>{_DAY})(?:st|nd|rd|th| \d\d:\d\d:\d\d"
    rf"(?: [a-z]{{3,4}})?)?,?[ -]?(?P<y2>\d{{4}})|(?P<d3>{_DAY})(?:st|nd|rd|th"
    rf"|\.)?[ -](?:of )?(?P<m3>{_MONTH}),?[ -](?P<y3>\d{{4}})|(?<=[( ])(?P<y5>20\d\d)(?P<m5>\d\d)"
    rf"(?P<d5>\d\d)(?=\)|$)|(?P<y6>\d{{4}}),? (?P<m6>{_MONTH}) (?P<d6>{_DAY})"
    rf"|(?P<first>{_DAY})(?P<by>[-/.])(?P<second>{_DAY})(?P=by)(?P<y4>\d{{4}}))(?!\d)",
    re.I,
)
_DATE_LINE = re.compile(
    r"\W{0,6}(?:(?:this (?:version|release) was |first )?(?:released?|published|date(?: of release)?"
    r"|full changelog)(?: date| on| at)?\W{0,4})?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?",
    re.I,
)
_RELEASED = re.compile(
    r"""\W{0,6}(?:(?:(?:\S++ ){1,4}was )?released(?: on)?:?|date:|(?:\w++: \S++ ){0,3}release date:?) """,
    re.I,
)


def date_in(text: str, *, day_first: bool | None = None) -> str | None:
    """The first date in a heading, in RFC 3339."""
    match = _DATE.search(text, 0, 300)
    return _timestamp(match, day_first) if match else None


def puts_day_first(titles: Iterable[str]) -> bool | None:
    """How to read 03/04/2026, where all of a document's dates that can tell agree."""
    found = filter(None, (_DATE.search(title, 0, 300) for title in titles))
    dates = [match for match in found if match["by"] in ("/", "-")]
    orders = {int(each["first"]) > 12 for each in dates if max(int(each["first"]), int(each["second"])) > 12}
    return orders.pop() if len(orders) == 1 else None


def date_line(text: str) -> str | None:
    """The date of a line that gives nothing else, such as "Release date: 2026-03-01"."""
    match = _DATE.search(text) if len(text) < 80 else None
    if not match or not _DATE_LINE.fullmatch(text, 0, match.start()) or len(text) - match.end() > 20:
        return None
    return _timestamp(match)


def date_below(texts: list[str]) -> str | None:
    """The date in a release's first blocks: on a line of its own, or opening a paragraph."""
    opening = (_DATE.match(text, start.end()) for text in texts[:2] if (start := _RELEASED.match(text)))
    return next(filter(None, [*map(date_line, texts), *map(_timestamp, filter(None, opening))]), None)


def front_matter_date(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text)
        return f"{moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()[:19]}Z"
    except (ValueError, OverflowError):
        return date_in(text)


def _timestamp(match: re.Match[str], day_first: bool | None = None) -> str | None:
    year = match["y1"] or match["y2"] or match["y3"] or match["y4"] or match["y5"] or match["y6"]
    month = match["m1"] or match["m2"] or match["m3"] or match["m5"] or match["m6"]
    day = match["d1"] or match["d2"] or match["d3"] or match["d5"] or match["d6"]
    if match["y4"]:
        day, month = match["first"], match["second"]
        if int(month) > 12 or (day_first is False and match["by"] != "."):
            day, month = month, day
        elif not day_first and match["by"] != "." and int(day) <= 12 and int(day) != int(month):
            return None
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        return f"{date(int(year), number, int(day)).isoformat()}T00:00:00Z"
    except ValueError:
        return None
