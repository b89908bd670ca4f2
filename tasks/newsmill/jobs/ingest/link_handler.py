"""Processing of one link: fetch it, detect its content type, and save the page or enqueue the listing's entries."""

import logging
import re
from collections import Counter
from collections.abc import AsyncIterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from msgspec.structs import replace as replace_fields
from sqlalchemy import Connection

from newsmill.clean.reasons import RejectionReason
from newsmill.collect.discovery.entries import LinkRole, Listing, select_entries_in_range, select_recent_entries
from newsmill.collect.discovery.feeds import read_feed
from newsmill.collect.discovery.front_page import read_front_page
from newsmill.collect.discovery.pagination import find_next_page_url, is_continuation
from newsmill.collect.discovery.sitemaps import read_sitemap, read_text_sitemap
from newsmill.collect.discovery.url_patterns import is_consent_url
from newsmill.collect.file_types import FileType, detect_file_type, is_html
from newsmill.collect.http.client import Response
from newsmill.collect.http.errors import (
    FetchError,
    HostUnavailableError,
    NotFoundError,
    RobotsDisallowedError,
    TransientFetchError,
    WallError,
)
from newsmill.errors import NewsmillError
from newsmill.formats.limits import MAX_LISTING_DEPTH, MAX_PAGE_BYTES, MAX_PAGES_PER_ARTICLE, TooLargeError
from newsmill.jobs.ingest.crawl_client import CrawlClient, FetchResult
from newsmill.jobs.ingest.page_inspection import ListingPatternFilter, find_rejection_reason
from newsmill.masking import mask_secrets, remove_source_tokens
from newsmill.records import Page
from newsmill.store.connection import is_server_fault
from newsmill.store.ingest import continuations, links, sources
from newsmill.store.ingest.diagnosis import SITE_WIDE_WALLS
from newsmill.store.ingest.links import Link
from newsmill.store.ingest.pages import save_pages
from newsmill.urls import canonicalise_url, get_host, is_front_page

log = logging.getLogger(__name__)

_LISTING_READERS = {FileType.FEED: read_feed, FileType.SITEMAP: read_sitemap, FileType.URL_LIST: read_text_sitemap}
_MAX_LINKS_IN_WALL = 10  # A page with more article links is a front page, even if it has a consent banner.


def _is_article(link: Link) -> bool:
    """Return whether HTML at `link` is saved as a page. A single run's input is, unless it represents a whole site."""
    if link.role is LinkRole.SOURCE:
        return not (link.is_source_saved or link.context.date_range or is_front_page(link.url))
    return link.role is LinkRole.PAGE


def _get_cache_validators(response: Response) -> tuple[str | None, str | None]:
    etag, last_modified = (response.headers.get(name, "") for name in ("etag", "last-modified"))
    return (etag or None, last_modified or None) if re.fullmatch("[ -~]*", etag + last_modified) else (None, None)


def _build_page(link: Link, response: Response) -> Page:
    return Page(response.url, datetime.now(UTC), response.headers.get("content-type", ""), response.body, link.hints)


def _check_html(page: Page, file_type: FileType) -> None:
    if not (file_type is FileType.HTML or is_html(page.content_type, page.body)):
        raise FetchError(f"{file_type}, and not a page, feed or sitemap")
    if len(page.body) > MAX_PAGE_BYTES:
        raise TooLargeError(MAX_PAGE_BYTES)


async def _detect_wall(link: Link, page: Page) -> str | None:
    """Return the kind of site-wide wall that `page` is, or None."""
    reason = await find_rejection_reason(page)
    # A consent page that a script renders has no text to be recognised by.
    if reason and is_consent_url(page.url) and not is_consent_url(link.url):
        return RejectionReason.CONSENT_WALL
    return reason if reason in SITE_WIDE_WALLS else None


class LinkHandler:
    """Process links concurrently. All tasks share `db`, so none may await inside a transaction."""

    def __init__(self, db: Connection, client: CrawlClient) -> None:
        self.db, self.client = db, client
        self.trusted_hosts = {get_host(source.location) for source in sources.list_saved_sources(db)}
        self.cookies = sources.read_cookies(db)
        self.pattern_filter = ListingPatternFilter(db)
        self.counts: Counter[str] = Counter()

    async def process_link(self, link: Link) -> None:
        try:
            if self.pattern_filter.drop_if_listing(link):
                self.counts["not fetched: the URL pattern yields only listings"] += 1
            else:
                await self._fetch_and_save(link)
        except Exception as error:
            if is_server_fault(error) or self.db.invalidated:
                raise
            self.db.rollback()
            if not isinstance(error, NewsmillError):  # One URL must not fail every later run.
                log.exception("%s could not be read.", mask_secrets(link.url))
            self._record_failure(link, error)
        self.db.commit()

    def _get_trusted_hosts(self, link: Link) -> set[str]:
        return self.trusted_hosts | {get_host(link.source_location)}

    async def _fetch_url(self, link: Link, url: str, headers: Mapping[str, str]) -> FetchResult:
        cookie = self.cookies.get(link.context.source_id)
        return await self.client.fetch_url(url, self._get_trusted_hosts(link), headers, cookie)

    async def _fetch_and_save(self, link: Link) -> None:
        conditions = {"If-None-Match": link.etag, "If-Modified-Since": link.last_modified}
        headers = {name: value for name, value in conditions.items() if value}
        result = await self._fetch_url(link, link.url, headers)
        if (response := result.response).status == 304:
            if not headers:
                raise TransientFetchError("HTTP 304 Not Modified in response to an unconditional request")
            self._record_source_success(link)
            links.record_success(self.db, link.key, (link.etag, link.last_modified))
            self.counts["unchanged"] += 1
            return
        page = _build_page(link, response)
        try:
            if (file_type := detect_file_type(page.body)) not in _LISTING_READERS:
                _check_html(page, file_type)
        except FetchError as error:
            raise (TransientFetchError(str(error)) if result.has_temporary_redirect else error) from None
        if file_type in _LISTING_READERS:
            self._process_listing(link, response, _LISTING_READERS[file_type](page))
        elif _is_article(link):
            await self._save_article(link, page, result)
        elif link.role is LinkRole.SOURCE:
            await self._process_front_page(link, page, response)
        elif link.role is LinkRole.GUESSED_LISTING and link.context.depth == 1:
            # "/rss" is often an HTML page that links to the feeds.
            self._process_listing(link, response, read_front_page(page, feeds_only=True))
        elif wall := await _detect_wall(link, page):
            raise WallError(wall)
        else:
            raise FetchError("an HTML page, and not a feed or sitemap")

    async def _save_article(self, link: Link, page: Page, result: FetchResult) -> None:
        if page.url != link.url and is_consent_url(page.url) and (wall := await _detect_wall(link, page)):
            raise WallError(wall)
        stored_url = remove_source_tokens(page.url, link.source_location) if link.role is LinkRole.PAGE else page.url
        stored_count = continuations.count_continuations(self.db, stored_url) if link.fetch_count else 0
        self.db.commit()
        next_url, later_pages, later_page_error = find_next_page_url(page, page.url), list[Page](), None
        # A listing has numbered pages too, and a wall must not replace the stored ones.
        is_paginated = bool(next_url or stored_count) and not await find_rejection_reason(page)
        if is_paginated:
            try:
                async for later_page in self._fetch_later_pages(link, page, next_url):
                    later_pages.append(later_page)
            except (FetchError, TooLargeError) as error:
                later_page_error = error
        await self.pattern_filter.sample_page(link, page)
        self._record_source_success(link)
        changed_count = save_pages(self.db, [replace_fields(page, url=stored_url)], link.context.source_id)
        if is_paginated and not (later_page_error and len(later_pages) < stored_count):
            continuations.replace_continuations(self.db, stored_url, later_pages)
        # The validators of the first page do not cover the later ones.
        validators = (None, None) if is_paginated else _get_cache_validators(result.response)
        is_diverted = result.has_temporary_redirect and canonicalise_url(page.url) != canonicalise_url(link.url)
        links.record_success(self.db, link.key, validators, stored_url, is_diverted)
        self.counts.update({"pages": 1, "new or changed pages": changed_count, "continuation pages": len(later_pages)})
        if isinstance(later_page_error, TransientFetchError | NotFoundError):
            message = f"{sources.CONTINUATION_ERROR_PREFIX} {len(later_pages) + 2}: {later_page_error}"
            self._record_failure(link, TransientFetchError(message))

    async def _fetch_later_pages(self, link: Link, first_page: Page, url: str | None) -> AsyncIterator[Page]:
        """Yield the pages on which `first_page` continues, starting at `url`."""
        visited_urls = {first_page.url}
        while url and url not in visited_urls:
            if len(visited_urls) == MAX_PAGES_PER_ARTICLE:
                log.warning("%s: only the first %d pages are fetched.", mask_secrets(link.url), MAX_PAGES_PER_ARTICLE)
                return
            visited_urls.add(url)
            page = _build_page(link, (await self._fetch_url(link, url, {})).response)
            _check_html(page, detect_file_type(page.body))
            if wall := await _detect_wall(link, page):
                raise WallError(wall)
            if not is_continuation(first_page, page):
                return
            yield replace_fields(page, url=remove_source_tokens(page.url, link.source_location))
            url = find_next_page_url(page, first_page.url)

    async def _process_front_page(self, link: Link, page: Page, response: Response) -> None:
        trusted_hosts = self._get_trusted_hosts(link)
        listing = read_front_page(page, (await self.client.get_robots(page.url, trusted_hosts)).sitemaps)
        has_few_links = sum(entry.role is LinkRole.PAGE for entry in listing.entries) <= _MAX_LINKS_IN_WALL
        if not (has_few_links and (wall := await _detect_wall(link, page))):
            self._process_listing(link, response, listing)
            return
        # The links of a wall are no articles, but the site's feeds and sitemaps may still be readable.
        sitemap_urls = (await self.client.get_robots(link.url, trusted_hosts)).sitemaps
        listing = read_front_page(replace_fields(page, url=link.url), sitemap_urls)
        entries = [entry for entry in listing.entries if entry.role is not LinkRole.PAGE]
        links.enqueue_links(self.db, entries, replace(link.context, depth=1))
        self._record_failure(link, WallError(wall))

    def _process_listing(self, link: Link, response: Response, listing: Listing) -> None:
        context, is_html_listing = link.context, listing.file_type is FileType.HTML
        if context.depth >= MAX_LISTING_DEPTH:
            raise FetchError(f"nested deeper than the limit of {MAX_LISTING_DEPTH} listings")
        # A sitemap that is itself a source is not limited to recent entries.
        is_listing_source = link.role is LinkRole.SOURCE and not is_html_listing
        recent_since = None if context.date_range or is_listing_source else context.recent_since
        if recent_since:
            entries = select_recent_entries(listing, recent_since)
        else:
            entries = select_entries_in_range(listing, response.url, context.date_range)
        child_context = replace(context, depth=context.depth + 1, recent_since=recent_since)
        enqueued_count = links.enqueue_links(self.db, entries, child_context)
        self.db.commit()
        entry_count = len(listing.entries)
        skipped_count = entry_count - len(entries)
        log.info(
            "%s: %d entries, %d outside the date range, %d enqueued.",
            mask_secrets(link.url),
            entry_count,
            skipped_count,
            enqueued_count,
        )
        self.counts.update({"listings": 1, "links queued": enqueued_count, "links outside the days": skipped_count})
        if listing.error_message:
            raise TransientFetchError(listing.error_message)
        roles = {entry.role for entry in entries}
        if LinkRole.PAGE in roles or not (enqueued_count or is_html_listing):
            self._record_source_success(link)  # Otherwise the child listings decide the source's status.
        elif link.role is LinkRole.SOURCE and is_html_listing and LinkRole.LISTING not in roles:
            sources.record_error(self.db, context.source_id, f"{link.url}: links to no feed, sitemap or articles")
        key = links.convert_to_listing(self.db, link) if link.role is LinkRole.PAGE else link.key
        # An unmodified index can have modified sitemaps, so only leaf listings are requested conditionally.
        is_leaf = roles <= {LinkRole.PAGE} and not is_html_listing
        links.record_success(self.db, key, _get_cache_validators(response) if is_leaf else (None, None))

    def _record_source_success(self, link: Link) -> None:
        if link.role is not LinkRole.PAGE:
            sources.record_success(self.db, link.context.source_id)

    def _record_failure(self, link: Link, error: Exception) -> None:
        message = mask_secrets(str(error) if isinstance(error, NewsmillError) else repr(error))
        is_page = link.role is LinkRole.PAGE
        is_disallowed_page = is_page and isinstance(error, RobotsDisallowedError)
        is_expected = link.role is LinkRole.GUESSED_LISTING or is_disallowed_page
        was_requested = not isinstance(error, HostUnavailableError | RobotsDisallowedError)
        if not is_expected:
            sources.record_error(self.db, link.context.source_id, f"{link.url}: {message}")
        if not is_expected and (was_requested or not is_page):
            log.warning("%s: %s.", mask_secrets(link.url, link.source_location if is_page else None), message)
        is_transient = isinstance(error, TransientFetchError) or (is_page and isinstance(error, NotFoundError))
        links.record_failure(self.db, link.key, message, is_transient, was_requested)
        self.counts[f"not fetched: {message.partition(' (')[0]}"] += 1
