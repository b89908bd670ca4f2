"""Text output for the status of sources and imported files."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import Connection

from newsmill.masking import mask_secrets
from newsmill.messages import sanitise_terminal_text
from newsmill.store.ingest import archives, links, sources
from newsmill.store.ingest.health import RECENT_DAYS, SourceHealth

_MAX_LISTED_ERRORS = 10


def format_ingest_errors(db: Connection, max_age: timedelta = timedelta(30)) -> Iterator[str]:
    """Yield lines for the file and source errors newer than `max_age`, and for the pending link count."""
    for title, messages in (
        ("Files that could not be read whole", archives.list_recent_errors(db, max_age)),
        ("Sources that failed", sources.list_recent_errors(db, max_age)),
    ):
        if messages:
            yield f"\n{title}:"
            yield from (
                f"  {mask_secrets(sanitise_terminal_text(message))}" for message in messages[:_MAX_LISTED_ERRORS]
            )
        if len(messages) > _MAX_LISTED_ERRORS:
            yield f"  and {len(messages) - _MAX_LISTED_ERRORS:,} more, which the run's log in Airflow names."
    if pending_count := links.count_pending_links(db):
        yield f"\nLinks that wait for a daily run to fetch them: {pending_count:,}"


def format_source_health(source_statistics: Sequence[SourceHealth]) -> Iterator[str]:
    if not source_statistics:
        yield "There are no sources yet. Add a newspaper with `newsmill sources add URL`."
        return
    yield f"{'':>4}  {'state':<8} {'last success':<16} {f'{RECENT_DAYS} days':>8} {'rejected':>8}  source"
    for health in source_statistics:
        last_success = f"{health.last_success.astimezone():%Y-%m-%d %H:%M}" if health.last_success else "never"
        rejection_rate = "" if health.rejection_rate is None else f"{health.rejection_rate:.0%}"
        columns = f"{health.state:<8} {last_success:<16} {health.new_articles:>8,} {rejection_rate:>8}"
        yield f"{health.id:>4}  {columns}  {health.location}"
        yield from (f"{'':>6}found {url}" for url in health.listings)
        if health.waiting:
            yield f"{'':>6}links that wait: {health.waiting:,}" + ("" if health.saved else ", left by a single run")
        if health.has_cookie:
            yield f"{'':>6}a cookie is set"
        if health.reason:
            yield f"{'':>6}reason: {sanitise_terminal_text(health.reason)}"
        if health.example_url:
            yield f"{'':>6}example: {sanitise_terminal_text(health.example_url)}"
