from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.languages.dates import parse_date

FETCHED_AT = datetime(2024, 6, 20, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("5. 3. 2024", "cs", "2024-03-05"),
        ("05/03/2024", "cs", "2024-03-05"),
        ("05/03/2024", "en", "2024-05-03"),
        ("3. července 2023 8:15", "cs", "2023-07-03T08:15:00+02:00"),
        ("včera 18:20", "cs", "2024-06-19T18:20:00+02:00"),
        ("před 2 hodinami", "cs", "2024-06-20T10:00:00+02:00"),
        ("24. prosince", "cs", "2023-12-24"),
        ("2024. március 27., szerda 8:40", "hu", "2024-03-27T08:40:00+01:00"),
        ("tegnap 9:05", "hu", "2024-06-19T09:05:00+02:00"),
        ("Fri, 14 Jul 2023 00:30:00 CEST", None, "2023-07-14T00:30:00+02:00"),
        ("2023/7/14 09:05:00", None, "2023-07-14"),
        ("March 5, 2024 at 3:10 pm EST", "en", "2024-03-05T15:10:00-05:00"),
        ("dnes 23:50", "cs", "2024-06-20T12:00:00+02:00"),
        ("5. 3. 2031", "cs", None),
        ("31. 2. 2024", "cs", None),
        ("0001-01-01T00:00:00Z", "cs", None),
        ("Mladá fronta Dnes", "cs", None),
    ],
)
def test_parse_date_returns_iso_8601(text, language, expected):
    assert parse_date(text, FETCHED_AT, language) == expected


@given(
    st.dates(date(1971, 1, 1), FETCHED_AT.date()), st.sampled_from(["%d. %m. %Y", "%Y.%m.%d.", "%d %b %Y", "%Y%m%d"])
)
def test_parse_date_round_trips_date_formats(day, date_format):
    assert parse_date(day.strftime(date_format), FETCHED_AT) == day.isoformat()


@given(st.lists(st.sampled_from([*"0123456789.:/-+ TZ", "2024", "99", "dnes ", "května", "pm"])).map("".join))
def test_parse_date_never_exceeds_fetch_time(text):
    assert (parse_date(text, FETCHED_AT, "cs") or "")[:10] <= "2024-06-21"
