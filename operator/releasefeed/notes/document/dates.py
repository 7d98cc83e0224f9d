"""Dates as notes write them. One whose day and month could be either way round is never guessed."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"\d{1,2}"
_DATE = re.compile(
    rf"(?i)(?<![\w.])(?:\d{{4}}([-/.\u2010-\u2013])(?:{_DAY}|{_MONTH})\1{_DAY}|\d{{4}},? {_MONTH} {_DAY}"
    rf"|{_MONTH}[ -]{_DAY}(?:st|nd|rd|th| \d\d:\d\d:\d\d(?: [a-z]{{3,4}})?)?,?[ -]?\d{{4}}"
    rf"|{_DAY}(?:st|nd|rd|th|\.)?[ -](?:of )?{_MONTH},?[ -]\d{{4}}|(?<=[( ])20\d{{6}}(?=\)|$)"
    rf"|(?P<first>{_DAY})(?P<by>[-/.])(?P<second>{_DAY})(?P=by)\d{{4}})(?!\d)"
)
_NUMBER = re.compile(r"^\d{4}|(?<!^20\d\d)\d{4}$|\d\d?")
_DATE_LINE = re.compile(
    r"(?i)\W{0,6}(?:(?:this (?:version|release) was |first )?(?:released?|published|date(?: of release)?"
    r"|full changelog)(?: date| on| at)?\W{0,4})?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
)
_RELEASED = re.compile(
    r"""(?i)\W{0,6}(?:(?:(?:\S++ ){1,4}was )?released(?: on)?:?|date:|(?:\w++: \S++ ){0,3}release date:?) """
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
    match = _DATE.search(text) if len(text) < 80 and "20" in text else None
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
    numbers = list(map(int, _NUMBER.findall(match[0])))
    year_first = numbers[0] > 99
    year, named = numbers.pop(0 if year_first else -1), [name in match[0].lower() for name in _MONTHS]
    month, day = [named.index(True) + 1, numbers[0]] if any(named) else numbers[:2]
    if match["by"] and day <= 12 and (day_first or match["by"] == "." or (day_first is None and month > 12)):
        month, day = day, month
    elif match["by"] and day_first is None and day <= 12 and day != month:
        return None
    try:
        return f"{date(year, month, day).isoformat()}T00:00:00Z"
    except ValueError:
        return None
