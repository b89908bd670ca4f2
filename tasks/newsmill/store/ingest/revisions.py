"""Handling of a revision that is imported after a newer one."""

from collections.abc import Sequence

from sqlalchemy import Connection, LargeBinary, any_, exists, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.records import Page
from newsmill.store import work_queue
from newsmill.store.ingest.pages import FIRST_STAGE, compute_url_key
from newsmill.store.tables import articles, page_families, pages, revisions


def requeue_revised_pages(db: Connection, saved_pages: Sequence[Page]) -> None:
    """Re-enqueue those of `saved_pages` that have several revisions or a family, and redate the undated articles.

    This makes an older capture take effect when it is imported after a newer one. The caller must hold the page locks.
    """
    keys = literal([compute_url_key(page.url) for page in saved_pages], ARRAY(LargeBinary))
    revision_count = select(func.count()).where(revisions.c.page_id == pages.c.id).scalar_subquery()
    is_revised = (revision_count > 1) | exists().where(page_families.c.page_id == pages.c.id)
    if page_ids := list(db.scalars(select(pages.c.id).where(pages.c.key == any_(keys), is_revised))):
        work_queue.enqueue_pages(db, [FIRST_STAGE], page_ids)
        first_seen = select(func.min(revisions.c.first_seen)).where(revisions.c.page_id == articles.c.page_id)
        db.execute(
            update(articles)
            .where(articles.c.page_id.in_(page_ids), articles.c.published.is_(None))
            .values(day=first_seen.scalar_subquery())
        )
