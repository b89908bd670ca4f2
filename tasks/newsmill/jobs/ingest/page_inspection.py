"""Classification of single pages during the crawl, where the next request depends on the result."""

import asyncio
import threading
from collections import Counter

from sqlalchemy import Connection

from newsmill.clean import clean
from newsmill.clean.reasons import RejectionReason
from newsmill.collect.discovery.entries import Priority
from newsmill.collect.discovery.url_patterns import get_url_pattern
from newsmill.records import Page, Rejected
from newsmill.store.ingest import dropped_links
from newsmill.store.ingest.links import Link
from newsmill.urls import get_site

MIN_LISTINGS_TO_DROP = 20
_MAX_SAMPLED_PAGES = 100
_CLEANER_LOCK = threading.Lock()


async def find_rejection_reason(page: Page) -> str | None:
    """Return the reason for which the cleaner rejects `page`, or None for an article."""

    def clean_page() -> str | None:
        with _CLEANER_LOCK:
            return result.reason if isinstance(result := clean(page), Rejected) else None

    # Loading the cleaner takes seconds, in which the other sites' requests must not time out.
    return await asyncio.to_thread(clean_page)


class ListingPatternFilter:
    """Drop the undated sitemap entries whose URL pattern yields only listings, such as tag pages.

    In a later run, one page of a dropped pattern is fetched as a probe. An article restores all dropped links.
    """

    def __init__(self, db: Connection) -> None:
        self.db = db
        self.sample_counts: Counter[str] = Counter()
        self.listing_counts: Counter[str] = Counter()
        self.article_patterns: set[str] = set()
        self.dropped_patterns: set[str] = set()

    def drop_if_listing(self, link: Link) -> bool:
        """Drop `link` if its pattern yields only listings, and return whether it was dropped."""
        if link.priority is not Priority.UNDATED or (pattern := get_url_pattern(link.url)) not in self.dropped_patterns:
            return False
        dropped_links.drop_link(self.db, link.key, pattern)
        return True

    async def sample_page(self, link: Link, page: Page) -> None:
        """Classify the `page` of `link` if its pattern is undecided. No transaction may be open."""
        if link.priority is not Priority.UNDATED:
            return
        pattern, site = get_url_pattern(link.url), get_site(link.url)
        if pattern in self.article_patterns or self.sample_counts[pattern] >= _MAX_SAMPLED_PAGES:
            return
        reason = await find_rejection_reason(page)
        self.sample_counts[pattern] += 1
        # A redirect to the front page, as during maintenance, is no evidence about the pattern.
        if reason == RejectionReason.LISTING and get_url_pattern(page.url).endswith(pattern.partition("/")[2]):
            self.listing_counts[pattern] += 1
            is_probe = self.listing_counts[pattern] == 1 and dropped_links.has_dropped_links(self.db, site, pattern)
            if not is_probe and self.listing_counts[pattern] < MIN_LISTINGS_TO_DROP:
                return
            if pattern not in map(get_url_pattern, dropped_links.list_recent_article_urls(self.db, site)):
                self.dropped_patterns.add(pattern)
                return
        elif reason:
            return
        self.article_patterns.add(pattern)
        dropped_links.restore_dropped_links(self.db, site, pattern)
