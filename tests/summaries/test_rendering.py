from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from newsmill.errors import NewsmillError
from newsmill.summaries.periods import parse_period
from newsmill.summaries.rendering import render_markdown, render_text
from newsmill.summaries.stories import Digest, Excerpt, Link, Story

TODAY = date(2024, 6, 20)


def build_digest(text, url="https://a.example/1"):
    link = Link(1, url, "a.example", text, TODAY)
    return Digest(None, TODAY, TODAY, 1, False, [Story(text, TODAY, TODAY, 1, 1, [Excerpt(text, link)], [link])])


def parse_markdown(digest):
    tokens = MarkdownIt().enable(["strikethrough", "table"]).parse("\n".join(render_markdown(digest)))
    return [part for token in tokens for part in token.children or [token]]


@given(st.lists(st.sampled_from([*"\\`*_[]()<>#!&;-+=~|.:1a \n", "amp", "http://"]), max_size=12).map("".join))
@example("1. ledna")
@example("![x](y) <b> &amp;")
def test_render_markdown_escapes_crawled_text(text):
    text += "x"
    parts = parse_markdown(build_digest(text))
    assert [part.type for part in parts] == [part.type for part in parse_markdown(build_digest("x"))]
    assert f"1. {' '.join(text.split())}" in [part.content for part in parts]


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("https://a.example/a_(b) c?d=1&copy;", {"https://a.example/a_%28b%29%20c?d=1&copy;"}),
        ("javascript:alert(1)", set()),
    ],
)
def test_render_markdown_links_only_http_urls(url, links):
    assert {part.attrs["href"] for part in parse_markdown(build_digest("x", url)) if part.type == "link_open"} == links


def test_render_text_strips_control_characters():
    lines = list(render_text(build_digest("a\x1b[2J\x9b\u202e\r\nb", "https://a.example/\x07")))
    assert "1. a[2J b" in lines
    assert all(line.isprintable() for line in lines)


@pytest.mark.parametrize(
    ("since", "until", "first_day", "last_day"),
    [
        ("7d", None, "2024-06-13", "2024-06-20"),
        ("2 Weeks", "2020-01-15", "2020-01-01", "2020-01-15"),
        ("3. 6. 2024", "2024. 06. 04.", "2024-06-03", "2024-06-04"),
        ("2024", None, "2024-01-01", "2024-06-20"),
        ("2023-11", "2024-02", "2023-11-01", "2024-02-29"),
        ("1w", "2023", "2023-12-24", "2023-12-31"),
        ("99999w", "0100-01-01", "0001-01-01", "0100-01-01"),
    ],
)
def test_parse_period_accepts_dates_and_spans(since, until, first_day, last_day):
    assert tuple(map(str, parse_period(since, until, TODAY))) == (first_day, last_day)


@pytest.mark.parametrize(
    ("since", "message"),
    [("01/02/2024", "nor a span"), ("2024-02-30", "neither a day"), ("2025-01-01", "must not be later than --until")],
)
def test_parse_period_rejects_invalid_input(since, message):
    with pytest.raises(NewsmillError, match=message):
        parse_period(since, None, TODAY)
