"""Retries of links that failed or led to a wall.

Only the clean stage recognises a wall that has status 200, so the next poll reviews each fetched link with its result.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, true, update

from newsmill.clean.reasons import WALL_REASONS, RejectionReason
from newsmill.collect.discovery.entries import Priority
from newsmill.store.ingest.links import build_retry_state, build_source_filter
from newsmill.store.ingest.pages import FIRST_STAGE
from newsmill.store.tables import layers, links, pages, work

SHARED_TARGET_MESSAGE = "temporary redirect to the same page as other links"
# The backoff after each number of failures. Half a day less than 2, 4 and 8 days, so that a daily run is not missed.
_BACKOFF_PERIODS = {3: timedelta(1.5), 4: timedelta(3.5), 5: timedelta(7.5)}


def _review_links(db: Connection, is_selected: ColumnElement[bool]) -> None:
    """Record a failure for each fetched link that `is_selected` and whose page is a substitute for the article."""
    reason = layers.c.rejection_reason
    is_substitute = (
        reason.in_([*WALL_REASONS, RejectionReason.ERROR_PAGE])
        # An unrecognised wall has little text, but so have many pages of a sitemap.
        | ((reason == RejectionReason.TOO_SHORT) & (links.c.priority == Priority.CURRENT.value))
        | (links.c.has_temporary_redirect & reason.not_in([RejectionReason.VIDEO_ITEM, RejectionReason.REPLACED]))
    )
    redirect_count = func.count().filter(links.c.has_temporary_redirect).over((links.c.source_id, links.c.page_key))
    is_shared_target = links.c.has_temporary_redirect & (redirect_count > 1)
    error_message = case((is_substitute, reason), (is_shared_target, SHARED_TARGET_MESSAGE))
    reviews = (
        select(links.c.key, error_message.label("error_message"))
        .join_from(links, pages, pages.c.key == links.c.page_key)
        .join(layers, (layers.c.page_id == pages.c.id) & (layers.c.stage == FIRST_STAGE))
        .where(is_selected, links.c.role == "page", links.c.state == "done", links.c.error_message.is_(None))
        .where(~exists().where(work.c.stage == FIRST_STAGE, work.c.page_id == pages.c.id))
        .subquery("reviews")
    )
    has_failed = reviews.c.error_message.is_not(None)
    db.execute(
        update(links)
        .where(links.c.key == reviews.c.key, has_failed | links.c.needs_review)
        .values(
            needs_review=False,
            state=case((has_failed, build_retry_state(links.c.failure_count + 1)), else_="done"),
            failure_count=case((has_failed, links.c.failure_count + 1), else_=0),
            error_message=reviews.c.error_message,
            # A wall may have the article's validators.
            etag=case((~has_failed, links.c.etag)),
            last_modified=case((~has_failed, links.c.last_modified)),
        )
    )


def requeue_deferred_links(db: Connection, source_ids: Sequence[int] | None) -> None:
    """Review the fetched links of `source_ids`, or of all sources for None, and enqueue those whose backoff is over."""
    _review_links(db, links.c.needs_review & build_source_filter(source_ids))
    backoff_period = case(_BACKOFF_PERIODS, value=links.c.failure_count)
    has_waited = func.coalesce(links.c.fetched_at + backoff_period <= func.now(), true())
    is_deferred = links.c.state == "deferred"
    db.execute(update(links).where(is_deferred, build_source_filter(source_ids), has_waited).values(state="due"))


def retry_failed_links(db: Connection, source_ids: Sequence[int] | None = None) -> int:
    """Enqueue every page link that failed or led to a wall, resetting its backoff and limit, and return the count."""
    _review_links(db, build_source_filter(source_ids))
    has_failed = (links.c.role == "page") & (links.c.failure_count > 0) & links.c.error_message.is_not(None)
    statement = update(links).where(has_failed, build_source_filter(source_ids))
    return db.execute(statement.values(state="due", failure_count=0)).rowcount
