"""Date ranges, dates in URLs, and `{date}` patterns."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from newsmill.errors import NewsmillError

_PLACEHOLDER = re.compile(r"\{date(?::([^{}]+))?\}")
_YEAR, _MONTH, _DAY = r"((?:19[89]|20\d)\d)", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
# 201103 could be an article id, so a year and month must have a separator.
_DATE_IN_URL = re.compile(rf"(?<![0-9a-zA-Z]){_YEAR}(?:[-/_]{_MONTH}(?:[-/_]{_DAY})?|{_MONTH}{_DAY})(?![0-9a-zA-Z])")
_YEAR_OR_MONTH = re.compile(r"([1-9]\d{3})(?:[-./] ?(0?[1-9]|1[0-2]))?\.?")
_MAX_RANGE_DAYS = 40 * 366


@dataclass(frozen=True, slots=True)
class DateRange:
    """An inclusive range of dates. A bound of None is unlimited."""

    since: date | None = None
    until: date | None = None

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __contains__(self, day: date) -> bool:
        return self.overlaps(DateRange(day, day))

    def overlaps(self, other: DateRange) -> bool:
        latest_start = max(self.since or date.min, other.since or date.min)
        return latest_start <= min(self.until or date.max, other.until or date.max)


ALL_DATES = DateRange()


def _parse_day(text: str | None) -> date | None:
    """Parse a user-supplied date, accepting only unambiguous formats. Return None if `text` is empty."""
    if not (text := (text or "").strip()):
        return None
    ymd_match = re.fullmatch(r"(\d{4})[-/.] ?(\d\d?)[-/.] ?(\d\d?)\.?", text)
    dmy_match = re.fullmatch(r"(\d\d?)\. ?(\d\d?)\. ?(\d{4})", text)
    parts = ymd_match.groups() if ymd_match else dmy_match.groups()[::-1] if dmy_match else ()
    try:
        return date(*map(int, parts)) if parts else date.fromisoformat(text)
    except ValueError:
        raise NewsmillError(f'"{text}" is not a day such as 2024-03-05.') from None


def parse_period_bounds(text: str | None) -> tuple[date | None, date | None]:
    """Return the first and last date of the year, month or day in `text`."""
    if match := _YEAR_OR_MONTH.fullmatch((text or "").strip()):
        year, last_month = int(match[1]), int(match[2] or 12)
        return date(year, int(match[2] or 1), 1), date(year, last_month, calendar.monthrange(year, last_month)[1])
    return (day := _parse_day(text)), day


def parse_date_range(since: str | None, until: str | None) -> DateRange:
    """Return the range from the start of `since` to the end of `until`, each a year, month or day."""
    date_range = DateRange(parse_period_bounds(since)[0], parse_period_bounds(until)[1])
    if not date_range.overlaps(date_range):
        raise NewsmillError(f"`--since` ({date_range.since}) must not be later than `--until` ({date_range.until}).")
    return date_range


def extract_date_range(url: str) -> DateRange:
    """Return the day or month in a `url` such as `/2024/03/05/title` or `sitemap-2024-03.xml`."""
    if not (match := _DATE_IN_URL.search(url)):
        return ALL_DATES
    year, month, day = int(match[1]), int(match[2] or match[4]), int(match[3] or match[5] or 0)
    if not (day or "/" in match[0] or re.search(r"\.xml|site_?map", url, re.IGNORECASE)):
        return ALL_DATES  # In a slug, 2010-11 denotes a sports season.
    last_day = calendar.monthrange(year, month)[1]
    return ALL_DATES if day > last_day else DateRange(date(year, month, day or 1), date(year, month, day or last_day))


def is_date_pattern(location: str) -> bool:
    return bool(_PLACEHOLDER.search(location))


def get_pattern_prefix(pattern: str) -> str:
    return _PLACEHOLDER.split(pattern)[0]


def fill_pattern(pattern: str, day: date) -> str:
    """Substitute `day` into `pattern`: `{date}` gives ISO format, and `{date:%Y/%m}` a strftime format."""
    return _PLACEHOLDER.sub(lambda match: format(day, match[1] or "%Y-%m-%d"), pattern)


def iter_days(since: date, until: date) -> Iterator[date]:
    if (day_count := (until - since).days + 1) > _MAX_RANGE_DAYS:
        raise NewsmillError(f"The range from `--since` ({since}) to `--until` ({until}) must not exceed 40 years.")
    return (since + timedelta(offset) for offset in range(day_count))
