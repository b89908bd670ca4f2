from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.collect.discovery.entries import select_entries_in_range
from newsmill.collect.discovery.feeds import read_feed
from newsmill.collect.discovery.front_page import read_front_page
from newsmill.collect.discovery.pagination import find_next_page_url
from newsmill.collect.discovery.sitemaps import read_sitemap
from newsmill.collect.discovery.source_lists import read_source_list
from newsmill.collect.discovery.url_patterns import get_url_pattern, is_consent_url
from newsmill.collect.file_types import FileType, detect_file_type
from newsmill.collect.http.client import parse_retry_after
from newsmill.date_range import DateRange, extract_date_range
from newsmill.errors import NewsmillError
from newsmill.records import Hints, Page
from tests.sites import build_rss, build_sitemap

NOW = datetime(2026, 8, 1, tzinfo=UTC)


def build_page(body, url="https://a.example/"):
    return Page(url, NOW, "text/xml", body.encode() if isinstance(body, str) else body)


@pytest.mark.parametrize(
    ("date_text", "expected"),
    [
        ("Tue, 14 Jul 2026 00:30:00 CEST", "2026-07-14T00:30:00+02:00"),
        ("2026/7/14 09:05:00", "2026-07-14"),
        ("?", None),
    ],
)
def test_read_feed_parses_dates(date_text, expected):
    [entry] = read_feed(build_page(build_rss("/a", item_markup=f"<pubDate>{date_text}</pubDate>"))).entries
    assert entry.hints.published == expected


def test_read_feed_decodes_atom_in_legacy_encoding():
    atom = """<?xml version="1.0" encoding="iso-8859-2"?><feed xmlns="http://www.w3.org/2005/Atom"><entry><id>7</id>
        <title type="html">&lt;b>Eső&lt;/b></title><link href="/1"/><category term="időjárás"/></entry></feed>"""
    [entry] = read_feed(build_page(atom.encode("iso-8859-2"))).entries
    assert (entry.url, entry.hints) == ("https://a.example/1", Hints("Eső", None, ("időjárás",)))


def test_read_sitemap_tolerates_malformed_news_sitemap():
    listing = read_sitemap(
        build_page("""\n<?xml version="1.0"?><urlset><url><image:image><image:loc>/i.jpg</image:loc></image:image>
        <loc> /c?a=1&b=2 </loc><news:news><news:title>Sníh\0</news:title><news:keywords>a, b</news:keywords>
        <news:publication_date>2026-07-01</news:publication_date></news:news></url></urlset><script>""")
    )
    [entry] = listing.entries
    assert (entry.url, entry.hints) == ("https://a.example/c?a=1&b=2", Hints("Sníh", "2026-07-01", ("a", "b")))
    assert listing.error_message is None


@given(st.integers(0, len(build_sitemap("/1", "/22", "/333")) - 1))
def test_read_sitemap_returns_complete_entries_and_reports_truncation(length):
    listing = read_sitemap(build_page(build_sitemap("/1", "/22", "/333")[:length]))
    assert [entry.url.rpartition("/")[2] for entry in listing.entries] == ["1", "22", "333"][: len(listing.entries)]
    assert listing.error_message


def test_listing_parsers_reject_deep_nesting_and_ignore_entities():
    with pytest.raises(NewsmillError, match="nested deeper"):
        read_sitemap(build_page("<urlset>" * 200))
    [entry] = read_feed(
        build_page('<!DOCTYPE rss [<!ENTITY e "grown">]>' + build_rss("/a", item_markup="<title>&e;</title>"))
    ).entries
    assert "grown" not in entry.hints.title


def test_select_entries_prefers_url_date_to_modification_date():
    listing = read_sitemap(
        build_page(build_sitemap("/2011/03/05/a 2020-01-01", "/b 2011-03-06", "/c 2020-01-01", "/undated"))
    )
    entries = select_entries_in_range(listing, "https://a.example/map", DateRange(date(2011, 3, 1), date(2011, 3, 31)))
    assert [entry.url[-1] for entry in entries] == ["a", "b"]


@pytest.mark.parametrize(
    ("path", "expected_since"),
    [("2010/11/a", date(2010, 11, 1)), ("sitemap-2010-11.xml", date(2010, 11, 1)), ("liga-2010-11", None)],
)
def test_extract_date_range_finds_month_in_url(path, expected_since):
    assert extract_date_range(f"https://a.example/{path}").since == expected_since


def test_read_front_page_without_feed_lists_internal_articles():
    html = '<a href="/rss">RSS</a><a href="/o-nas">O nás</a><a href="/c/123456">A</a><a href="//b.example/123456">B</a>'
    links = [
        (entry.url.removeprefix("https://a.example"), entry.role) for entry in read_front_page(build_page(html)).entries
    ]
    assert links == [("/rss", "guess"), ("/sitemap.xml", "guess"), ("/c/123456", "page")]


@pytest.mark.parametrize(
    "content",
    [
        "# Noviny\r\nhttps://a.cz/rss?a=1,2&copy=3\r\n\r\nhttps://b.cz/\r\n",
        "Název;Adresa\nA;https://a.cz/rss?a=1,2&copy=3\nB;https://b.cz/\n",
        'url,name\n"https://a.cz/rss?a=1,2&copy=3",A\nhttps://b.cz/,B\n',
        '<opml><outline><outline xmlUrl="https://a.cz/rss?a=1,2&copy=3"/></outline><outline xmlUrl="https://b.cz/"/>',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
def test_read_source_list_supports_each_format_and_encoding(tmp_path, content, encoding):
    (tmp_path / "list").write_text(content, encoding=encoding)
    assert read_source_list(tmp_path / "list") == ["https://a.cz/rss?a=1,2&copy=3", "https://b.cz/"]


def test_read_source_list_uses_declared_opml_encoding(tmp_path):
    opml = '<?xml version="1.0" encoding="ISO-8859-2"?><opml><outline xmlUrl="https://a.cz/škola"/></opml>'
    (tmp_path / "list").write_text(opml, encoding="iso-8859-2")
    assert read_source_list(tmp_path / "list") == ["https://a.cz/škola"]


@pytest.mark.parametrize(("value", "seconds"), [("120", 120), ("Sat, 01 Aug 2026 00:01:00 GMT", 60), ("soon", 0)])
def test_parse_retry_after_accepts_seconds_and_dates(value, seconds):
    assert parse_retry_after(value, NOW) == seconds


FIRST_SITEMAP, SECOND_SITEMAP = build_sitemap("/1"), build_sitemap("/2")
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


@pytest.mark.parametrize(
    "markup",
    [
        f"<urlset>{FIRST_SITEMAP}{SECOND_SITEMAP}</urlset>",
        f"<urlset><url><loc>/1</loc></url>{SECOND_SITEMAP}</urlset>",
        f"<sitemapindex><sitemap>{FIRST_SITEMAP}</sitemap>{SECOND_SITEMAP}</sitemapindex>",
        f"{XML_DECLARATION}<response><data>{FIRST_SITEMAP}{SECOND_SITEMAP}</data></response>",
        f"<!DOCTYPE html><html><body>{FIRST_SITEMAP}{SECOND_SITEMAP}</body></html>",
        f"{XML_DECLARATION}{FIRST_SITEMAP}\n\ufeff{XML_DECLARATION}{SECOND_SITEMAP}",
    ],
)
def test_nested_wrapped_and_concatenated_sitemaps_are_read(markup):
    listing = read_sitemap(build_page(markup))
    assert detect_file_type(markup.encode()) is FileType.SITEMAP
    assert ([entry.url[-1] for entry in listing.entries], listing.error_message) == (["1", "2"], None)


@pytest.mark.parametrize(
    "markup", [f"{FIRST_SITEMAP}<br a>{SECOND_SITEMAP}", "<urlset><url><a><loc>/1</loc></a></url></urlset>"]
)
def test_read_sitemap_reports_unread_entries(markup):
    assert read_sitemap(build_page(markup)).error_message


def test_read_feed_reads_concatenated_documents():
    assert [entry.url[-1] for entry in read_feed(build_page(build_rss("/1") + build_rss("/2"))).entries] == ["1", "2"]


def test_read_front_page_ends_unclosed_anchor_at_next_one():
    html = "".join(f'<div><a href="/r{index}">Rubrika' for index in range(5000)) + '<a href="/c">Kraj koupí nové vlaky'
    assert [entry.url for entry in read_front_page(build_page(html)).entries[1:]] == ["https://a.example/c"]


@given(
    st.lists(st.sampled_from(["<a", " href", "=", '"/1"', ">", "</a>", "<![", "<!--", "<base", "&#", "x", "<title>"]))
)
def test_read_front_page_accepts_malformed_markup(parts):
    assert read_front_page(build_page("".join(parts))).entries[0].url == "https://a.example/sitemap.xml"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/tag/praha-5/", "/tag/{name}"),
        ("/tag/%C4%8Desk%C3%A9-dr%C3%A1hy", "/tag/{name}"),
        ("/kraj-koupi-nove-vlaky.html", "/{slug}.html"),
        ("/clanek/7/vlaky", "/clanek/{id}/{name}"),
        ("/index.php?tag=vlaky", "/index.php?tag=*"),
    ],
)
def test_get_url_pattern_replaces_variable_parts(path, expected):
    assert get_url_pattern(f"https://a.example{path}") == f"a.example{expected}"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://cmp.a.example/", True),
        ("https://a.example/nastaveni-souhlasu?url=/a", True),
        ("https://a.example/senat-dal-souhlas-s-misi", False),
    ],
)
def test_is_consent_url_ignores_slugs(url, expected):
    assert is_consent_url(url) is expected


@pytest.mark.parametrize(
    ("first_path", "next_path", "expected"),
    [
        ("/a.html", "/a-strana-2.html", True),
        ("/c?id=2", "/c?id=2&oldal=2", True),
        ("/a/1", "/a/2", True),
        ("/a.html", "p=1", True),
        ("/clanek/7", "/clanek/8", False),
        ("/a", "/a/comment-page-2", False),
        ("/a", "//b.example/a/2", False),
    ],
)
def test_find_next_page_url_requires_same_article(first_path, next_path, expected):
    page = build_page(f"<A REL='nofollow Next' href='{next_path}'>", f"https://a.example{first_path}")
    assert bool(find_next_page_url(page, page.url)) is expected
