"""Parsing of dates in pages, feeds and user input."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from newsmill.languages.page_phrases import get_phrases, load_page_tables

_MAX_TEXT_CHARACTERS = 200
_MIN_YEAR = 1800
_UTC_OFFSET_HOURS = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "seč": 1, "mez": 1, "cest": 2,
    "selč": 2, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7,
    "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_MONTH_NAME, _DAY, _YEAR = r"(?P<month>[^\W\d]{3,10})\.?", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})"
_DATE_PATTERNS = (
    rf"(?<!\d){_YEAR}(?:[-/]|\. ?)(?P<month>\d\d?)(?:[-/]|\. ?){_DAY}(?!\d)",
    rf"(?<![\d:]){_DAY}(?P<separator>[-/.]) ?(?P<month>\d\d?)(?P=separator) ?"
    rf"(?P<year>\d{{4}}|(?<! )\d\d(?![:.]\d))(?!\d)",
    rf"(?<!\d){_YEAR}\.? ?{_MONTH_NAME} ?{_DAY}(?![\d:])",
    rf"(?<![\d:]){_DAY}[-. ]+(?:de )?{_MONTH_NAME}[-, ]+(?:de )?(?P<year>\d{{4}}|\d\d(?= \d\d:))(?!\d)",
    rf"\b{_MONTH_NAME} {_DAY},? (?:[\d:]{{8}} (?:\w+ )?)?{_YEAR}(?!\d)",
    rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
    # Without a year.
    rf"(?<![\d:.]){_DAY}\. ?(?P<month>\d\d?)\.(?!\d)",
    rf"(?<![\d:]){_DAY}\.? {_MONTH_NAME}",
    rf"\b{_MONTH_NAME} {_DAY}(?![\d:])",
)
_ROMAN_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_ROMAN_MONTH = re.compile(rf"(\d\. ?)({'|'.join(_ROMAN_NUMERALS)})\.(?= ?\d)")
_TIME_PATTERN = (
    r"(?<![\d:+])(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b\.?)? ?"
    rf"(?:({'|'.join(_UTC_OFFSET_HOURS)})\b)? ?(?:([-+])(\d\d?):?(\d\d)?(?!\d))?"
)


@cache
def _load_month_numbers() -> dict[str, int]:
    tables = (table["months"] for table in load_page_tables().values())
    return {name: number for table in tables for number, names in enumerate(table, 1) for name in names.split()}


def _merge_language_tables(key: str) -> dict[str, int]:
    return {word: amount for table in load_page_tables().values() for word, amount in table[key].items()}


def _build_date(match: re.Match[str], today: date | None, is_month_first: bool) -> date | None:
    groups = match.groupdict()
    day = int(groups["day"])
    month = int(groups["month"]) if groups["month"].isdecimal() else _load_month_numbers().get(groups["month"])
    if month is None:
        return None
    if groups.get("separator") in ("/", "-") and day <= 12 and (is_month_first or month > 12):
        day, month = month, day
    if year_text := groups.get("year"):
        year = int(year_text) + (0 if len(year_text) == 4 else 2000 if int(year_text) < 70 else 1900)
    elif today and not re.search(r"\d{4}", match.string):
        year = today.year - ((month, day) > (today.month, today.day))
    else:
        return None
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _find_date(text: str, today: date | None, is_month_first: bool) -> date | None:
    for date_pattern in _DATE_PATTERNS:
        for match in re.finditer(date_pattern, text):
            if day := _build_date(match, today, is_month_first):
                return day
    days_ago = _merge_language_tables("day_offsets")
    words = re.findall(r"[^\W\d]+", text)
    # "Today" is a date only alone or before a time, not in a sentence or a newspaper's name.
    for word in words:
        if today and word in days_ago and (len(words) == 1 or re.search(rf"\b{word}\W+(?:\w\w? )?\d\d?[:.]\d\d", text)):
            return today - timedelta(days_ago[word])
    return None


def _find_time(text: str) -> time | None:
    if not (match := re.search(_TIME_PATTERN, text)):
        return None
    hour, minute, second, meridiem, zone_name, sign, offset_hours, offset_minutes = match.groups()
    offset = timedelta(hours=_UTC_OFFSET_HOURS[zone_name]) if zone_name else None
    # In a byline, 10:00-11:30 is a time range, not a UTC offset.
    if sign and int(offset_hours) <= 14 and (sign == "+" or second or zone_name or match[0].count(":") == 1):
        offset = int(f"{sign}1") * timedelta(hours=int(offset_hours), minutes=int(offset_minutes or 0))
    hour = int(hour) % 12 + 12 * (meridiem == "p") if meridiem else int(hour)
    try:
        return time(hour, int(minute), int(second or 0), tzinfo=None if offset is None else timezone(offset))
    except ValueError:
        return None


def _parse_relative_time(text: str, now: datetime) -> date | None:
    for phrase in get_phrases("relative_times"):
        if (match := re.search(phrase, text)) and (unit_count := int(match[1] or 1)) < 1000:
            unit_minutes = next(
                length for unit, length in _merge_language_tables("unit_minutes").items() if match[2].startswith(unit)
            )
            timestamp = (now.astimezone(UTC) - timedelta(minutes=unit_count * unit_minutes)).astimezone(now.tzinfo)
            return timestamp if unit_minutes < 1440 else timestamp.date()
    return None


def _parse_date_or_datetime(text: str, now: datetime | None, is_month_first: bool) -> date | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[-+]\d\d:\d\d)?", text):
        try:
            return datetime.fromisoformat(text).replace(microsecond=0)
        except ValueError:
            return None
    if re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    text = _ROMAN_MONTH.sub(lambda match: f"{match[1]}{_ROMAN_NUMERALS.index(match[2]) + 1}.", text).lower()
    if day := _find_date(text, now.date() if now else None, is_month_first):
        return datetime.combine(day, time_of_day) if (time_of_day := _find_time(text)) else day
    return _parse_relative_time(text, now) if now else None


def _get_time_zone(language: str | None) -> tzinfo | None:
    zone_name = load_page_tables().get(language or "", {}).get("time_zone")
    return ZoneInfo(zone_name) if zone_name else None


def parse_date(text: str, fetched_at: datetime | None = None, language: str | None = None) -> str | None:
    """Return the date in `text` in ISO 8601 with its original UTC offset, never later than `fetched_at`.

    A time without an offset is in the time zone of `language`. If that is unknown too, the result has no time. Numeric
    dates have the day before the month, except with slashes or hyphens in English.
    """
    zone = _get_time_zone(language)
    # Archives record an unknown fetch time as 1970.
    now = fetched_at.astimezone(zone or UTC) if fetched_at and fetched_at.year > 1970 else None
    parsed_date = _parse_date_or_datetime(
        " ".join(text[:_MAX_TEXT_CHARACTERS].split()), now, is_month_first=language == "en"
    )
    if parsed_date is None or parsed_date.year < _MIN_YEAR or parsed_date.timetuple()[:3] == (1970, 1, 1):
        return None
    if isinstance(parsed_date, datetime) and parsed_date.tzinfo is None:
        parsed_date = parsed_date.replace(tzinfo=zone) if zone else parsed_date.date()
    if now is None:
        return parsed_date.isoformat()
    if isinstance(parsed_date, datetime):
        # Up to a day ahead is clock skew or a wrong offset. A later date is not the publication date.
        clock_skew = parsed_date - now
        return (
            None
            if clock_skew.days >= 1
            else min(parsed_date, now.astimezone(parsed_date.tzinfo).replace(microsecond=0)).isoformat()
        )
    return None if (parsed_date - now.date()).days > 1 else min(parsed_date, now.date()).isoformat()
