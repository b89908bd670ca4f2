"""The second and later pages of articles that span several pages."""

from collections import defaultdict
from collections.abc import Sequence
from compression import zstd

from sqlalchemy import Connection, delete, func, insert, select

from newsmill.masking import remove_credentials
from newsmill.records import Page
from newsmill.store import work_queue
from newsmill.store.bulk import match_ids
from newsmill.store.connection import sanitise_text
from newsmill.store.ingest.pages import FIRST_STAGE, compute_url_key
from newsmill.store.tables import continuations, pages


def count_continuations(db: Connection, first_url: str) -> int:
    query = select(func.count()).join_from(pages, continuations).where(pages.c.key == compute_url_key(first_url))
    return db.execute(query).scalar_one()


def replace_continuations(db: Connection, first_url: str, later_pages: Sequence[Page]) -> None:
    """Store `later_pages` for the saved page at `first_url`, and enqueue that page for cleaning."""
    page_id = db.execute(select(pages.c.id).where(pages.c.key == compute_url_key(first_url))).scalar_one()
    work_queue.lock_pages(db, [page_id])
    db.execute(delete(continuations).where(continuations.c.page_id == page_id))
    for page_number, page in enumerate(later_pages, 2):
        db.execute(
            insert(continuations).values(
                page_id=page_id,
                page_number=page_number,
                url=remove_credentials(page.url),
                fetched_at=page.fetched_at,
                content_type=sanitise_text(page.content_type),
                body=zstd.compress(page.body, 1),
            )
        )
    work_queue.enqueue_pages(db, [FIRST_STAGE], [page_id])


def read_continuations(db: Connection, page_ids: Sequence[int]) -> dict[int, list[Page]]:
    """Return the later pages, in order, of those of `page_ids` that have any."""
    query = select(continuations).where(match_ids(continuations.c.page_id, page_ids))
    pages_by_id = defaultdict(list)
    for row in db.execute(query.order_by(continuations.c.page_number)):
        pages_by_id[row.page_id].append(Page(row.url, row.fetched_at, row.content_type, zstd.decompress(row.body)))
    return dict(pages_by_id)
