from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.date_range import parse_period_bounds
from newsmill.errors import NewsmillError
from newsmill.export.options import ExportOptions


@given(st.dates(min_value=date(1000, 1, 1)))
def test_period_parses_iso_czech_and_hungarian_dates(day):
    for value in (day.isoformat(), f"{day.day}. {day.month}. {day.year}", f"{day:%Y. %m. %d.}"):
        assert parse_period_bounds(value) == (day, day)


def test_period_of_year_or_month_spans_first_to_last_day():
    assert parse_period_bounds("2024") == (date(2024, 1, 1), date(2024, 12, 31))
    assert parse_period_bounds("2024-02") == (date(2024, 2, 1), date(2024, 2, 29))


@pytest.mark.parametrize("value", ["01/02/2024", "2024-13", "2023-02-29", "0000", "včera"])
def test_period_rejects_ambiguous_or_invalid_date(value):
    with pytest.raises(NewsmillError, match="not a day"):
        parse_period_bounds(value)


@pytest.mark.parametrize("value", ["90/5/5", "90,5,5", "0.9 0.05 0.05", "90%, 5%, 5%"])
def test_split_accepts_fractions_and_percentages(value):
    assert ExportOptions.parse("TEXT", split=value).split == (0.9, 0.05, 0.05)


@pytest.mark.parametrize("value", ["90/10", "90/5/6", "110/-5/-5", "a/b/c"])
def test_split_rejects_invalid_percentages(value):
    with pytest.raises(NewsmillError, match="three percentages"):
        ExportOptions.parse("text", split=value)
