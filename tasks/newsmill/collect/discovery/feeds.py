"""RSS and Atom feed parsing."""

import io
from datetime import datetime
from typing import Any

import feedparser
from bs4 import BeautifulSoup

from newsmill.collect.discovery.entries import Entry, Listing, decode_listing, escape_bare_ampersands, parse_timestamp
from newsmill.collect.file_types import FileType
from newsmill.formats.limits import MAX_FEED_BYTES, TooLargeError
from newsmill.languages.dates import parse_date
from newsmill.records import Hints, Page
from newsmill.urls import is_http_url, normalise_url


def read_feed(page: Page) -> Listing:
    if len(page.body) > MAX_FEED_BYTES:
        raise TooLargeError(MAX_FEED_BYTES)
    markup = escape_bare_ampersands(decode_listing(page.body, page.content_type))
    feed = feedparser.parse(
        io.BytesIO(markup.encode(errors="replace")),  # feedparser would try to open plain bytes as a file name.
        response_headers={"content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    language = feed.feed.get("language", "")[:2].lower() or None
    entries = [entry for item in feed.entries if (entry := _parse_item(item, page.url, page.fetched_at, language))]
    is_complete = not feed.bozo or any(
        closing_tag in markup[-20_000:].lower() for closing_tag in ("</rss>", "</feed>", ":rdf>")
    )
    return Listing(FileType.FEED, entries, None if is_complete else "the feed is truncated")


def _parse_item(item: Any, base_url: str, fetched_at: datetime, language: str | None) -> Entry | None:
    link = item.get("feedburner_origlink") or item.get("link") or ""
    # If an item has no link, feedparser substitutes the guid, which is often only a number.
    is_opaque_guid = link == item.get("id") and not (is_http_url(link) or item.get("links"))
    if not link or is_opaque_guid or not (url := normalise_url(link, base_url)):
        return None
    raw_fields = dict(item)  # feedparser's lookup of `updated` falls back to `published` and emits a warning.
    published_text, updated_text = raw_fields.get("published") or raw_fields.get("created"), raw_fields.get("updated")
    labels = (_to_plain_text(tag.get("label") or tag.get("term") or "") for tag in item.get("tags", ()))
    hints = Hints(
        title=_to_plain_text(item.get("title", "")) or None,
        published=parse_date(published_text or updated_text or "", fetched_at, language),
        keywords=tuple(dict.fromkeys(label for label in labels if label and not is_http_url(label))),
    )
    return Entry(url, hints=hints, modified_at=parse_timestamp(updated_text or published_text, language))


def _to_plain_text(text: str) -> str:
    if "<" in text or "&" in text:
        text = BeautifulSoup(f"<p>{text[:2000]}</p>", "html.parser").get_text()
    return " ".join(text[:2000].split())
