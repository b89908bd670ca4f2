"""The crawl frontier: every discovered URL and its fetch state.

Links need no claims. Only the worker that holds a site's crawl lock processes its links, and they stay due if that
worker dies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from hashlib import sha256
from itertools import batched
from typing import Any

import msgspec
from sqlalchemy import (
    ColumnElement,
    Connection,
    Date,
    Select,
    bindparam,
    case,
    cast,
    delete,
    func,
    select,
    true,
    update,
)

from newsmill.collect.discovery.entries import Entry, LinkRole, Priority
from newsmill.date_range import DateRange
from newsmill.records import Hints
from newsmill.store.connection import execute_sql, sanitise_text
from newsmill.store.ingest.hosts import add_sites
from newsmill.store.ingest.pages import compute_url_key
from newsmill.store.ingest.sources import IS_LISTING_LINK
from newsmill.store.tables import hosts, links, sources
from newsmill.urls import canonicalise_url, get_site

MAX_FAILURES_PER_LINK = 6  # The number of runs that may fail for a link before it is abandoned.
MAX_FETCHES_PER_PAGE = 10  # Some sitemaps report every page as modified every day.
_UPSERT_BATCH_SIZE = 5000
_IS_SOURCE_ACTIVE = links.c.source_id.not_in(select(sources.c.id).where(sources.c.is_paused).correlate(None))
# The order of the index `links_due`. Listings come first, then pages by priority and age, so that nothing delays news.
_FETCH_ORDER = (links.c.role == "page", links.c.priority, links.c.queued_at.desc())
_PAGE_REQUEUE_CONDITION = f"""links.fetch_count < {MAX_FETCHES_PER_PAGE} AND (
    excluded.modified_at > coalesce(links.modified_at, links.fetched_at)
    OR links.state = 'due' AND length(excluded.hints) > length(links.hints)
    OR excluded.priority < links.priority AND (links.state = 'due' OR links.dropped_pattern IS NOT NULL)
    OR links.source_id <> excluded.source_id AND (links.state <> 'done' OR links.error_message IS NOT NULL)
        -- Two polled sources that list the same link must not reset each other's backoff.
        AND (links.failure_count = 0 OR EXISTS (
            SELECT FROM sources WHERE id IN (links.source_id, excluded.source_id) AND (is_paused OR NOT is_saved))))"""
# A listing is fetched once per poll, which breaks cycles, and not at all if its index reports it as long unmodified.
_LISTING_REQUEUE_CONDITION = """links.state <> 'due'
    AND links.fetched_at < (SELECT polled_at FROM sources WHERE id = links.source_id)
    AND (links.error_message IS NOT NULL OR excluded.modified_at IS NULL
         OR excluded.modified_at > least(links.modified_at, links.fetched_at - interval '2 days'))"""

# These run for every link, and building a statement costs more than executing it, so they are built once.
_NEXT_LINK = (
    select(links)
    .where(links.c.site == bindparam("site"), links.c.state == "due", _IS_SOURCE_ACTIVE)
    .order_by(*_FETCH_ORDER)
    .limit(1)
    .subquery("next_link")
)
_SELECT_NEXT_LINK = select(_NEXT_LINK, sources.c.location, sources.c.is_saved).join_from(
    _NEXT_LINK, sources, sources.c.id == _NEXT_LINK.c.source_id
)
_RECORD_SUCCESS = (
    update(links)
    .where(links.c.key == bindparam("link_key"))
    .values(
        state="done",
        fetched_at=func.clock_timestamp(),
        fetch_count=links.c.fetch_count + 1,
        failure_count=case((bindparam("is_page"), links.c.failure_count), else_=0),  # A page's review resets it.
        error_message=None,
        needs_review=bindparam("is_page"),
        has_temporary_redirect=bindparam("has_temporary_redirect"),
        dropped_pattern=None,
        etag=bindparam("etag"),
        last_modified=bindparam("last_modified"),
        page_key=func.coalesce(bindparam("new_page_key"), links.c.page_key),
    )
)


@dataclass(frozen=True, slots=True)
class CrawlContext:
    """The values that a link inherits from its source and its parent listings."""

    source_id: int
    depth: int
    date_range: DateRange
    recent_since: date | None  # The first date to select from discovered sitemaps if `date_range` is unbounded.


@dataclass(frozen=True, slots=True)
class Link:
    key: bytes
    url: str
    role: LinkRole
    context: CrawlContext
    priority: Priority
    fetch_count: int
    hints: Hints
    etag: str | None
    last_modified: str | None
    source_location: str
    is_source_saved: bool


def _compute_listing_key(url: str, context: CrawlContext) -> bytes:
    date_range = context.date_range
    return sha256(f"{context.source_id} {date_range.since} {date_range.until} {url}".encode()).digest()[:16]


def build_source_filter(source_ids: Sequence[int] | None) -> ColumnElement[bool]:
    return true() if source_ids is None else links.c.source_id.in_(source_ids)


def build_retry_state(failure_count: ColumnElement[int]) -> ColumnElement[str]:
    """Return the state of a link after `failure_count` transient failures."""
    return case((failure_count < MAX_FAILURES_PER_LINK, "deferred"), else_="done")


def enqueue_links(db: Connection, entries: Sequence[Entry], context: CrawlContext) -> int:
    """Enqueue the new or modified `entries`, and return their count."""
    listing_entries = {
        _compute_listing_key(entry.url, context): entry
        for entry in reversed(entries)
        if entry.role is not LinkRole.PAGE
    }
    page_entries = {compute_url_key(entry.url): entry for entry in reversed(entries) if entry.role is LinkRole.PAGE}
    add_sites(db, (get_site(entry.url) for entry in entries))
    groups = ((listing_entries, _LISTING_REQUEUE_CONDITION), (page_entries, _PAGE_REQUEUE_CONDITION))
    return sum(
        _upsert_links(db, batch, context, requeue_condition)
        for entries_by_key, requeue_condition in groups
        for batch in batched(sorted(entries_by_key.items()), _UPSERT_BATCH_SIZE)  # Sorting prevents deadlocks.
    )


def _upsert_links(
    db: Connection, keyed_entries: Sequence[tuple[bytes, Entry]], context: CrawlContext, requeue_condition: str
) -> int:
    urls = [canonicalise_url(entry.url) if entry.role is LinkRole.PAGE else entry.url for _, entry in keyed_entries]
    result = execute_sql(
        db,
        # The links of one poll share its time as `queued_at`, which identifies the new pages for the source's health.
        f"""INSERT INTO links (key, url, site, role, priority, hints, modified_at, source_id, depth, since, until,
                               recent_since, queued_at, state)
            SELECT key, url, site, role, priority, hints, modified_at, :source_id, :depth,
                   CAST(:since AS date), CAST(:until AS date), CAST(:recent_since AS date),
                   (SELECT coalesce(polled_at, now()) FROM sources WHERE id = :source_id),
                   CASE WHEN EXISTS (SELECT FROM pages WHERE pages.key = entry.key) THEN 'done' ELSE 'due' END
            FROM unnest(:keys, :urls, :sites, :roles, :priorities, :hints, CAST(:modified_times AS timestamptz[]),
                        :listing_keys) AS entry (key, url, site, role, priority, hints, modified_at, listing_key)
            WHERE role <> 'page' OR NOT EXISTS (SELECT FROM links WHERE key = listing_key)
            ON CONFLICT (key) DO UPDATE SET state = 'due', queued_at = excluded.queued_at, failure_count = 0,
                priority = least(links.priority, excluded.priority),
                source_id = excluded.source_id, depth = excluded.depth, recent_since = excluded.recent_since,
                since = excluded.since, until = excluded.until,
                modified_at = greatest(links.modified_at, excluded.modified_at),
                hints = CASE WHEN length(excluded.hints) >= length(links.hints) THEN excluded.hints ELSE links.hints END
            WHERE {requeue_condition} RETURNING state""",
        keys=[key for key, _ in keyed_entries],
        urls=urls,
        sites=[get_site(url) for url in urls],
        roles=[entry.role.value for _, entry in keyed_entries],
        priorities=[entry.priority.value for _, entry in keyed_entries],
        hints=[msgspec.msgpack.encode(entry.hints) for _, entry in keyed_entries],
        modified_times=[entry.modified_at for _, entry in keyed_entries],
        listing_keys=[_compute_listing_key(url, context) for url in urls],
        source_id=context.source_id,
        depth=context.depth,
        since=context.date_range.since,
        until=context.date_range.until,
        recent_since=context.recent_since,
    )
    return list(result.scalars()).count("due")


def requeue_nested_listings(db: Connection, context: CrawlContext) -> None:
    """Re-enqueue the nested listings of `context`. Their parents list them as pages, so no poll would enqueue them."""
    recent_since = case((links.c.recent_since.is_not(None), cast(context.recent_since, Date)))
    db.execute(
        update(links)
        .where(links.c.source_id == context.source_id, IS_LISTING_LINK, links.c.role == LinkRole.NESTED_LISTING.value)
        .where(links.c.since == context.date_range.since, links.c.until == context.date_range.until)
        .values(state="due", recent_since=recent_since)
    )


def convert_to_listing(db: Connection, link: Link) -> bytes:
    """Replace a page link whose content is a listing with a nested-listing link, and return the new key."""
    db.execute(delete(links).where(links.c.key == link.key))
    enqueue_links(db, [Entry(link.url, LinkRole.NESTED_LISTING)], link.context)
    return _compute_listing_key(link.url, link.context)


@lru_cache(maxsize=1)  # The scheduler runs the same query several times a second.
def _select_due_sites(source_ids: tuple[int, ...] | None) -> Select[Any]:
    # LATERAL with LIMIT probes `links_due` once per site, instead of scanning all due links.
    due_link = (
        select(links.c.site)
        .where(links.c.site == hosts.c.site, links.c.state == "due")
        .where(build_source_filter(source_ids), _IS_SOURCE_ACTIVE)
        .order_by(*_FETCH_ORDER)
        .limit(1)
        .lateral("due_link")
    )
    return select(hosts.c.site).join(due_link, true()).order_by(hosts.c.next_request_at)


def list_due_sites(db: Connection, source_ids: Sequence[int] | None) -> list[str]:
    """Return the sites with a due link of `source_ids`, or of any source for None, by their next request time."""
    return list(db.scalars(_select_due_sites(None if source_ids is None else tuple(source_ids))))


def get_next_link(db: Connection, site: str) -> Link | None:
    """Return the due link of `site` with the highest priority: a listing, or else a page."""
    row = db.execute(_SELECT_NEXT_LINK, {"site": site}).first()
    if row is None:
        return None
    return Link(
        key=row.key,
        url=row.url,
        role=LinkRole(row.role),
        context=CrawlContext(row.source_id, row.depth, DateRange(row.since, row.until), row.recent_since),
        priority=Priority(row.priority),
        fetch_count=row.fetch_count,
        hints=msgspec.msgpack.decode(row.hints, type=Hints),
        etag=row.etag,
        last_modified=row.last_modified,
        source_location=row.location,
        is_source_saved=row.is_saved,
    )


def record_success(
    db: Connection,
    key: bytes,
    validators: tuple[str | None, str | None],
    page_url: str | None = None,
    has_temporary_redirect: bool = False,
) -> None:
    """Mark a link as done, with its ETag and Last-Modified `validators`. `page_url` is that of the stored page."""
    parameters = {
        "link_key": key,
        "etag": validators[0],
        "last_modified": validators[1],
        "is_page": page_url is not None,
        "new_page_key": compute_url_key(page_url) if page_url else None,
        "has_temporary_redirect": has_temporary_redirect,
    }
    db.execute(_RECORD_SUCCESS, parameters)


def record_failure(db: Connection, key: bytes, error_message: str, is_transient: bool, was_requested: bool) -> None:
    """Record a failed fetch, and defer the link to a later run if `is_transient`.

    The failure counts towards `MAX_FAILURES_PER_LINK` only if `was_requested`.
    """
    failure_count = links.c.failure_count + int(was_requested)
    db.execute(
        update(links)
        .where(links.c.key == key)
        .values(
            state=build_retry_state(failure_count) if is_transient else "done",
            fetched_at=func.clock_timestamp(),
            fetch_count=links.c.fetch_count + int(was_requested),
            failure_count=failure_count,
            needs_review=False,
            error_message=sanitise_text(error_message),
        )
    )


def count_pending_links(db: Connection) -> int:
    return db.execute(select(func.count()).where(links.c.state != "done", _IS_SOURCE_ACTIVE)).scalar_one()
