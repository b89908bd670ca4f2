import pytest

from newsmill.collect.discovery.feeds import read_feed
from newsmill.collect.discovery.source_lists import read_source_list
from newsmill.collect.file_types import FileType, detect_file_type
from newsmill.records import Page
from newsmill.urls import canonicalise_url
from tests.support import FETCHED_AT


@pytest.mark.parametrize("preamble", ["", "<br />\n<b>Warning</b>: Undefined variable<br />\n"])
def test_read_feed_preserves_urls_in_malformed_xml(preamble):
    item = "<link>https://a.example/?id=1&copy=3&reg=1</link><title>Sníh &amp; déšť&nbsp;dnes</title>"
    body = f"{preamble}<rss><channel><item>{item}</item></channel></rss>".encode()
    [entry] = read_feed(Page("https://a.example/rss", FETCHED_AT, "", body)).entries
    assert detect_file_type(body) is FileType.FEED
    assert (entry.url, entry.hints.title) == ("https://a.example/?id=1&copy=3&reg=1", "Sníh & déšť dnes")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.csv", "https://a.example/rss,Deník\nhttps://b.example/rss,Listy"),
        ("list.CSV", "https://a.example/rss;cs\nhttps://b.example/rss;hu"),
        ("list.txt", '"Deník https://a.example/rss\nhttps://b.example/rss'),
        ("list.md", "- [Deník](https://a.example/rss)\n- Listy (https://b.example/rss)"),
    ],
)
def test_read_source_list_excludes_text_around_urls(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_source_list(tmp_path / name) == ["https://a.example/rss", "https://b.example/rss"]


def test_canonicalise_url_keeps_ref_parameter_with_slug():
    assert canonicalise_url("https://a.example/c?ref=kraj-koupi-vlaky").endswith("?ref=kraj-koupi-vlaky")
