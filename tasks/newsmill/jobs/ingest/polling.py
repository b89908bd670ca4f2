"""Planning of a run on the saved sources, and evaluation of their results."""

import logging
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Connection

from newsmill.collect.discovery.entries import Entry, LinkRole
from newsmill.date_range import ALL_DATES, DateRange, is_date_pattern
from newsmill.errors import NewsmillError
from newsmill.jobs.ingest.archives import plan_shards
from newsmill.jobs.ingest.locations import check_location_exists, find_files, is_crawlable
from newsmill.masking import mask_secrets
from newsmill.settings import read_settings
from newsmill.store.connection import connect
from newsmill.store.ingest import archives, hosts, link_retries, links, sources
from newsmill.store.ingest.sources import Source

log = logging.getLogger(__name__)

LOOKBACK_PERIOD = timedelta(7)  # Covers delayed sitemaps, late files and downtime.


def _list_active_sources(db: Connection, is_crawled: bool) -> list[Source]:
    return [
        source
        for source in sources.list_saved_sources(db)
        if not source.is_paused and is_crawlable(source.location) == is_crawled
    ]


def enqueue_sources(
    db: Connection, polled_sources: Sequence[Source], date_range: DateRange = ALL_DATES, requeue_all: bool = False
) -> list[int]:
    """Enqueue `polled_sources` and their deferred links, and return the shard indexes for fetching.

    With `requeue_all`, the deferred links of all sources are enqueued.
    """
    for source in polled_sources:
        recent_since = (source.last_success_at or datetime.now(UTC)).date() - LOOKBACK_PERIOD
        context = links.CrawlContext(source.id, 0, date_range or DateRange(source.since), recent_since)
        sources.record_poll(db, source.id)
        links.enqueue_links(db, [Entry(source.location, LinkRole.SOURCE)], context)
        links.requeue_nested_listings(db, context)
        db.commit()
    source_ids = None if requeue_all else [source.id for source in polled_sources]
    link_retries.requeue_deferred_links(db, source_ids)
    db.commit()
    site_count = len(links.list_due_sites(db, source_ids))
    log.info("%d sources to poll; %d sites have due links.", len(polled_sources), site_count)
    if site_count and not read_settings().contact:
        log.warning("Set NEWSMILL_CONTACT to an e-mail address or a URL, so that publishers can reach you.")
    return list(range(min(-(-site_count // hosts.MAX_SITES_PER_WORKER), read_settings().shards)))


def plan_fetch(is_replay: bool = False) -> list[int]:
    """Enqueue the active crawled sources, unless `is_replay`: a feed cannot be read for a past date."""
    if is_replay:
        return []
    with connect() as db:
        return enqueue_sources(db, _list_active_sources(db, is_crawled=True), requeue_all=True)


def _list_source_files(source: Source, day: date, is_replay: bool) -> list[archives.ArchiveFile]:
    check_location_exists(source.location)
    catch_up_since = source.since or max(day - LOOKBACK_PERIOD, source.added_at.date() - timedelta(1))
    try:
        return list(find_files(source.location, day if is_replay else min(day, catch_up_since), day))
    except NewsmillError:
        raise
    except Exception as error:  # Each storage backend has its own exceptions, and the other sources must continue.
        raise NewsmillError(f"Cannot list {source.location}: {error}.") from error


def _get_record_date_range(source: Source) -> DateRange:
    """Return the date range of the records to import. For a date pattern, `since` selects files instead."""
    return ALL_DATES if is_date_pattern(source.location) else DateRange(source.since)


def plan_import(run_id: str, day: date, is_replay: bool = False) -> list[int]:
    with connect() as db:
        for source in _list_active_sources(db, is_crawled=False):
            try:
                archives.enqueue_files(
                    db, run_id, _list_source_files(source, day, is_replay), _get_record_date_range(source), source.id
                )
            except NewsmillError as error:
                log.warning("%s", mask_secrets(str(error)))
            db.commit()
        return plan_shards(db, run_id)


def _evaluate_archive_source(db: Connection, source: Source, day: date, is_replay: bool) -> str | None:
    """Record the outcome for `source`, and return an error message if it cannot be listed or all its files failed."""
    sources.record_poll(db, source.id)
    try:
        files = _list_source_files(source, day, is_replay)
        error_messages = archives.list_file_errors(db, files, _get_record_date_range(source))
    except NewsmillError as error:
        files, error_messages = [], [str(error)]
    if error_messages:
        sources.record_error(db, source.id, error_messages[0])
        if len(error_messages) >= len(files):
            return error_messages[0]
    sources.record_success(db, source.id)
    return None


def evaluate_saved_sources(day: date, is_replay: bool = False) -> dict[str, int]:
    with connect() as db:
        crawled_sources, archive_sources = (
            [] if is_replay else _list_active_sources(db, is_crawled=True),
            _list_active_sources(db, is_crawled=False),
        )
        errors = sources.list_poll_errors(db, [source.id for source in crawled_sources])
        for source in archive_sources:
            errors += filter(None, [_evaluate_archive_source(db, source, day, is_replay)])
            db.commit()
    return _count_source_results(len(crawled_sources) + len(archive_sources), errors)


def evaluate_sources(source_ids: Sequence[int]) -> dict[str, int]:
    with connect() as db:
        return _count_source_results(len(source_ids), sources.list_poll_errors(db, source_ids))


def _count_source_results(source_count: int, errors: list[str]) -> dict[str, int]:
    """Return the counts for `check_run_counts`. Site outages are common, so a run fails only if all sources fail."""
    for error in errors:
        log.warning("%s", mask_secrets(str(error)))
    log.info("%d of %d sources failed.", len(errors), source_count)
    return {
        "done": source_count - len(errors),
        "failed" if len(errors) == source_count else "sources that failed": len(errors),
    }
