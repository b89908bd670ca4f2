"""The entries of listings (feeds, sitemaps and front pages), and their selection by date."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import IntEnum, StrEnum

from newsmill.collect.file_types import FileType
from newsmill.date_range import DateRange, extract_date_range
from newsmill.formats.encodings import decode_markup
from newsmill.languages.dates import parse_date
from newsmill.records import Hints

_MAX_UNDATED_PAGES, _UNDATED_SITEMAPS_PER_END = 1000, 10
_INVALID_XML_CHARACTER = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*[0-8]|x0*[0-8bcef]|x0*1[0-9a-f]);", re.I
)
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)
_ENTITY_DECLARATION = re.compile(r"<!ENTITY[^<>]*>?")


class LinkRole(StrEnum):
    """The purpose for which a URL is fetched. Its actual type is detected from the content."""

    SOURCE = "source"
    LISTING = "listing"
    GUESSED_LISTING = "guess"  # A conventional listing URL, so a missing one is not an error.
    NESTED_LISTING = "nested"  # Listed as a page, but its content is a listing.
    PAGE = "page"


class Priority(IntEnum):
    """The order in which a site's pages are fetched, lowest value first. The values are stored."""

    CURRENT = 0  # From a feed or a front page.
    DATED = 1  # From a sitemap, with a publication date or a date in the URL.
    UNDATED = 2  # From a sitemap, with at most a modification time, which tag pages have too.


@dataclass(frozen=True, slots=True)
class Entry:
    url: str
    role: LinkRole = LinkRole.PAGE
    hints: Hints = field(default_factory=Hints)
    modified_at: datetime | None = None  # The URL is fetched again when this value increases.
    priority: Priority = Priority.CURRENT


@dataclass(frozen=True, slots=True)
class Listing:
    file_type: FileType
    entries: list[Entry]
    error_message: str | None = None  # Set if the listing could be parsed only in part.


def decode_listing(body: bytes, content_type: str) -> str:
    """Decode `body`, removing entity declarations and the control characters that XML forbids."""
    return _ENTITY_DECLARATION.sub("", _INVALID_XML_CHARACTER.sub("", decode_markup(body, content_type))).lstrip()


def escape_bare_ampersands(markup: str) -> str:
    """Escape each bare `&` outside CDATA, a common error in the URLs of templated XML."""
    return _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", markup)


def parse_timestamp(text: str | None, language: str | None = None) -> datetime | None:
    if not (iso_text := text and parse_date(text, language=language)):
        return None
    timestamp = datetime.fromisoformat(iso_text)
    return timestamp.replace(tzinfo=timestamp.tzinfo or UTC)


def _get_entry_date_range(entry: Entry) -> DateRange:
    if entry.role is not LinkRole.PAGE:  # A sitemap can list pages of any date up to its modification time.
        return extract_date_range(entry.url) or DateRange(None, entry.modified_at and entry.modified_at.date())
    if entry.hints.published:
        day = date.fromisoformat(entry.hints.published[:10])
        return DateRange(day, day)
    return extract_date_range(entry.url)


def select_entries_in_range(listing: Listing, url: str, date_range: DateRange) -> list[Entry]:
    """Return the entries of `listing` within `date_range`.

    An undated page takes the date range in the listing's `url` or, failing that, today's date if the listing is a feed
    or a front page.
    """
    if not date_range:
        return listing.entries
    listing_range, today = extract_date_range(url), datetime.now(UTC).date()

    def get_default_range(entry: Entry) -> DateRange:
        return listing_range or (
            DateRange(today, today)
            if entry.role is LinkRole.PAGE and listing.file_type is not FileType.SITEMAP
            else listing_range
        )

    return [
        entry
        for entry in listing.entries
        if (
            date_range.overlaps(entry_range)
            if (entry_range := _get_entry_date_range(entry) or get_default_range(entry))
            else entry.role is not LinkRole.PAGE
        )
    ]


def select_recent_entries(listing: Listing, since: date) -> list[Entry]:
    """Return the entries of a discovered sitemap from `since` on, so that a daily poll does not crawl a site's entire
    history.
    """
    if listing.file_type is not FileType.SITEMAP:
        return listing.entries
    entries_with_ranges = [(entry, _get_entry_date_range(entry)) for entry in listing.entries]
    undated_pages = [
        entry for entry, entry_range in entries_with_ranges if not entry_range and entry.role is LinkRole.PAGE
    ]
    undated_sitemaps = [
        entry for entry, entry_range in entries_with_ranges if not entry_range and entry.role is not LinkRole.PAGE
    ]
    # The newest sitemaps are either first or last.
    del undated_sitemaps[_UNDATED_SITEMAPS_PER_END:-_UNDATED_SITEMAPS_PER_END]
    recent_entries = [
        entry for entry, entry_range in entries_with_ranges if entry_range and entry_range.overlaps(DateRange(since))
    ]
    return recent_entries + undated_sitemaps + (undated_pages if len(undated_pages) <= _MAX_UNDATED_PAGES else [])
