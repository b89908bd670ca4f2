"""Discovery of a newspaper's feeds and sitemaps from its front page."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from newsmill.collect.discovery.entries import Entry, LinkRole, Listing
from newsmill.collect.discovery.markup import HtmlLink, PageLinks
from newsmill.collect.file_types import FileType, parse_media_type
from newsmill.records import Page
from newsmill.urls import get_site, is_front_page, is_within_site, normalise_url

_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_FEED_URL = re.compile(r"(^|[/._=-])(rss2?|atom|feeds?)(\.\w{3,4}|/[\w.-]{0,30})?/?$", re.IGNORECASE)
_COMMENT_FEED = re.compile(
    r"/comments/|comments-rss|comments feed|kanál komentářů|hozzászólás hírcsatorna", re.IGNORECASE
)
_ID_OR_SLUG = re.compile(r"\d{5}|\w-\w+-\w+-\w")
_MAX_FEEDS = 100


def read_front_page(page: Page, sitemap_urls: Iterable[str] = (), feeds_only: bool = False) -> Listing:
    """List the feeds of `page`, the `sitemap_urls` from robots.txt and, if it declares no feed, its article links."""
    page_links, site = PageLinks(page), get_site(page.url)
    links = [
        (link, url)
        for link in page_links.links
        if (url := page_links.resolve_url(link)) and not _COMMENT_FEED.search(f"{url} {link.attributes.get('title')}")
    ]
    internal_links = [
        (link, url) for link, url in links if link.tag == "a" and url != page.url and is_within_site(url, site)
    ]
    declared_feeds = [
        Entry(url, LinkRole.LISTING)
        for link, url in links
        if parse_media_type(link.attributes.get("type", "")) in _FEED_TYPES
    ]
    # A section page also links to site-wide feeds, which the user did not request.
    is_site_root = is_front_page(page.url)
    linked_feeds = [
        Entry(url, LinkRole.GUESSED_LISTING)
        for _, url in internal_links
        if (is_site_root or feeds_only) and _FEED_URL.search(url[-80:])
    ]
    entries = (declared_feeds + linked_feeds)[:_MAX_FEEDS]
    if is_site_root and not feeds_only:
        sitemap_entries = [
            Entry(url, LinkRole.LISTING) for link in sitemap_urls if (url := normalise_url(link, page.url))
        ]
        entries += sitemap_entries or [Entry(normalise_url("/sitemap.xml", page.url) or "", LinkRole.GUESSED_LISTING)]
    if not (declared_feeds or feeds_only):
        entries += [Entry(url) for link, url in internal_links if _is_article_link(link, url)]
    return Listing(FileType.HTML, entries)


def _is_article_link(anchor: HtmlLink, url: str) -> bool:
    parts = urlsplit(url)
    id_or_slug = _ID_OR_SLUG.search(f"{parts.path}?{parts.query}"[:300])
    return not is_front_page(url) and bool(id_or_slug or len(" ".join(anchor.text_parts).split()) >= 4)
