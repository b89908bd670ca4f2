"""Parses the `--since` and `--until` options of a digest."""

import re
from datetime import date, timedelta

from newsmill.date_range import parse_period_bounds
from newsmill.errors import NewsmillError

_SPAN = re.compile(r"(\d{1,5}) ?(d|days?|w|weeks?)")


def parse_period(since: str, until: str | None, today: date) -> tuple[date, date]:
    """Return the first and last day. `7d` is the last day plus the seven before it, so it covers a full week."""
    last_day = parse_period_bounds(until)[1] or today
    if span := _SPAN.fullmatch(since.strip().lower()):
        day_count = int(span[1]) * (7 if span[2].startswith("w") else 1)
        return last_day - timedelta(min(day_count, (last_day - date.min).days)), last_day
    try:
        first_day = parse_period_bounds(since)[0]
    except NewsmillError:
        first_day = None
    if first_day is None:
        raise NewsmillError(f"--since {since!r} is neither a day, month or year nor a span such as 7d or 2w.")
    if first_day > last_day:
        raise NewsmillError(f"--since ({first_day}) must not be later than --until ({last_day}).")
    return first_day, last_day
