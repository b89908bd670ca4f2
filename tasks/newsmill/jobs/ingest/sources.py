"""Adding and finding sources, for the command line and the web UI."""

import os
import re
from datetime import date

from sqlalchemy import Connection

from newsmill.collect.http.cookies import SourceCookie, normalise_cookie_header
from newsmill.errors import NewsmillError
from newsmill.jobs.ingest.locations import (
    check_location_exists,
    check_scheme,
    is_crawlable,
    normalise_location,
)
from newsmill.store.ingest import sources
from newsmill.store.ingest.link_retries import retry_failed_links
from newsmill.store.ingest.sources import Source
from newsmill.urls import get_site, normalise_url

_SCHEMELESS_URL = re.compile(r"([\w-]+\.)+[a-z]{2,}(:\d+)?(/\S*)?", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.(gz|w?arc|jsonl|html?|xml|rss|opml|txt|csv|tsv)$", re.IGNORECASE)


def _replace_feed_scheme(location: str) -> str:
    return re.sub(r"^feed:(//|(?=http))", lambda match: "http://" if match[1] else "", location.strip())


def normalise_source_location(location: str) -> str:
    """Return `location` in its stored form, accepting a bare domain such as `example.cz` and `feed://` URLs."""
    location = _replace_feed_scheme(location)
    first_segment = location.partition("/")[0]
    if _SCHEMELESS_URL.fullmatch(location) and not (os.path.lexists(first_segment) or _FILE_NAME.search(first_segment)):
        location = f"https://{location}"
    return normalise_location(location)


def add_source(db: Connection, raw_location: str, since: date | None = None) -> tuple[Source, bool]:
    """Save a feed, sitemap, front page, directory or archive pattern, and return it with an is-new flag.

    Nothing is fetched until the next daily run. The caller commits.
    """
    check_scheme(_replace_feed_scheme(raw_location))
    check_location_exists(location := normalise_source_location(raw_location))
    return sources.add_source(db, location, since)


def set_source_cookie(db: Connection, source: Source, text: str, site: str | None = None) -> str:
    """Save the cookie in `text` for `site`, by default that of `source`, and return the site. The caller commits.

    The links of `source` that failed are enqueued again.
    """
    if not is_crawlable(source.location):
        raise NewsmillError(f"Source {source.id} is not a front page, feed or sitemap, so it cannot have a cookie.")
    if not (url := normalise_url(site if "://" in site else f"https://{site}") if site else source.location):
        raise NewsmillError(f"The site ({site}) must be a host name such as noviny.example.")
    cookie = SourceCookie(get_site(url), url.startswith("https:"), normalise_cookie_header(text))
    sources.set_cookie(db, source.id, cookie)
    retry_failed_links(db, [source.id])
    return cookie.site


def find_source(db: Connection, id_or_location: str) -> Source:
    """Return the visible source whose id or location is `id_or_location`."""
    identifiers = {id_or_location.strip(), normalise_source_location(id_or_location)}
    for source in sources.list_visible_sources(db):
        if identifiers & {str(source.id), source.location}:
            return source
    raise NewsmillError(f"There is no source {id_or_location}. `newsmill sources list` shows their numbers.")
