"""Parsing of sitemaps, news sitemaps and sitemap indexes."""

import re
from collections.abc import Iterable
from xml.parsers import expat

from newsmill.collect.discovery.entries import (
    Entry,
    LinkRole,
    Listing,
    Priority,
    decode_listing,
    escape_bare_ampersands,
    parse_timestamp,
)
from newsmill.collect.file_types import FileType
from newsmill.date_range import extract_date_range
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MAX_SITEMAP_ENTRIES, MAX_XML_DEPTH
from newsmill.languages.dates import parse_date
from newsmill.records import Hints, Page
from newsmill.urls import normalise_url

_SITEMAP_URL = re.compile(r"site_?map.*\.xml|\.xml\.gz$", re.IGNORECASE)
_PROLOGUE = re.compile(r"<\?xml\s[^<>]*>|<!DOCTYPE[^<>\[]*+(?:\[[^\[\]]*\]\s*)?>|\ufeff", re.IGNORECASE)
_LOC_TAG = re.compile(r"<(?:\w+:)?loc[\s>]", re.IGNORECASE)
_CONTAINER_NAMES, _ENTRY_NAMES = ("urlset", "sitemapindex"), ("url", "sitemap")
# Element paths relative to an entry. Images and videos have their own `loc` and `title`, one level deeper.
_FIELD_PATHS = {
    ("loc",),
    ("lastmod",),
    ("news", "publication_date"),
    ("news", "title"),
    ("news", "keywords"),
    ("news", "publication", "language"),
}


def read_sitemap(page: Page) -> Listing:
    """Parse every `urlset` and `sitemapindex` in `page`, also if they are nested, wrapped or concatenated."""
    handler, error_message = _SitemapHandler(page), None
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = handler.start_element, handler.end_element
    parser.CharacterDataHandler = handler.text_parts.append
    markup = _PROLOGUE.sub("", escape_bare_ampersands(decode_listing(page.body, page.content_type)))
    document = f"<documents>{markup}</documents>".encode(errors="replace")  # XML allows only one root element.
    try:
        parser.Parse(document, True)
    except expat.ExpatError as error:
        # Malformed content after the last sitemap is ignored.
        has_unread_entries = _LOC_TAG.search(document[parser.ErrorByteIndex :].decode(errors="replace"))
        if has_unread_entries or not handler.entries or any(name in _CONTAINER_NAMES for name in handler.element_path):
            error_message = f"the sitemap is malformed ({expat.ErrorString(error.code)} in line {error.lineno})"
    if not (error_message or handler.has_container):
        error_message = "the sitemap has no `urlset` or `sitemapindex` element"
    elif not (error_message or handler.entries) and _LOC_TAG.search(markup):
        error_message = "the sitemap has no `loc` element with an http(s) URL directly inside a `url` or `sitemap`"
    return Listing(FileType.SITEMAP, handler.entries, error_message)


def read_text_sitemap(page: Page) -> Listing:
    """Parse a text sitemap, which has one URL per line."""
    lines = re.finditer(r"\S[^\r\n]*", decode_listing(page.body, page.content_type))
    entries: list[Entry] = []
    for line in lines:
        _append_entries(entries, _build_entries({"loc": line[0]}, "url", page))
    return Listing(FileType.SITEMAP, entries)


def _append_entries(entries: list[Entry], new_entries: Iterable[Entry]) -> None:
    entries += new_entries
    if len(entries) > MAX_SITEMAP_ENTRIES:
        raise NewsmillError(f"more entries than the limit of {MAX_SITEMAP_ENTRIES:,}")


class _SitemapHandler:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.element_path: list[str] = []
        self.text_parts: list[str] = []
        self.open_entries: list[tuple[int, dict[str, str]]] = []  # The element depth and the fields of each.
        self.entries: list[Entry] = []
        self.has_container = False

    def start_element(self, qualified_name: str, _attributes: object) -> None:
        name = qualified_name.rpartition(":")[2].lower()
        is_container_child = bool(self.element_path) and self.element_path[-1] in _CONTAINER_NAMES
        self.element_path.append(name)
        self.has_container |= name in _CONTAINER_NAMES
        self.text_parts.clear()
        if len(self.element_path) > MAX_XML_DEPTH:
            raise NewsmillError(f"nested deeper than the limit of {MAX_XML_DEPTH} elements")
        if is_container_child or name in _ENTRY_NAMES:
            self.open_entries.append((len(self.element_path), {}))

    def end_element(self, _qualified_name: str) -> None:
        if self.open_entries:
            depth, fields = self.open_entries[-1]
            if tuple(self.element_path[depth:]) in _FIELD_PATHS:
                fields.setdefault(self.element_path[-1], "".join(self.text_parts).strip())
            elif len(self.element_path) == depth:
                self.open_entries.pop()
                _append_entries(self.entries, _build_entries(fields, self.element_path[-1], self.page))
        self.element_path.pop()


def _build_entries(fields: dict[str, str], element_name: str, page: Page) -> list[Entry]:
    if not (url := fields.get("loc") and normalise_url(fields["loc"], page.url)):
        return []
    published_text, modified_text = fields.get("publication_date"), fields.get("lastmod")
    if element_name == "sitemap" or _SITEMAP_URL.search(url[-200:]):
        return [Entry(url, LinkRole.LISTING, modified_at=parse_timestamp(modified_text))]
    modified_at, url_date_range = parse_timestamp(modified_text or published_text), extract_date_range(url)
    priority = Priority.DATED if published_text or url_date_range else Priority.UNDATED
    if not published_text and (not url_date_range or (modified_at and modified_at.date() in url_date_range)):
        # The modification time is the best estimate, unless the URL contains a different date.
        published_text = modified_text
    hints = Hints(
        title=fields.get("title") or None,
        published=parse_date(published_text, page.fetched_at, fields.get("language")) if published_text else None,
        keywords=tuple(filter(None, map(str.strip, fields.get("keywords", "").split(",")))),
    )
    return [Entry(url, hints=hints, modified_at=modified_at, priority=priority)]
