"""The queue of pending work for each stage, and the workers' claims on it.

A claim is committed before the work starts, so that the attempt is counted even if the page crashes its worker.
It lasts as long as the worker's session holds the advisory lock whose key is the claim's `worker_id`.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import (
    BigInteger,
    Connection,
    Text,
    any_,
    bindparam,
    cast,
    delete,
    exists,
    func,
    literal,
    select,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, insert

from newsmill.store.bulk import format_array_literal, match_ids
from newsmill.store.connection import execute_sql, sanitise_text
from newsmill.store.tables import failures, pages, stage_speeds, work

_VERSIONS_LOCK_KEY = (func.hashtext("newsmill versions"), 0)
_MAX_TRACEBACK_CHARACTERS = 20_000

# The crawler runs these for every page, and building a statement costs more than executing it, so they are built once.
_STAGES = bindparam("stages", type_=ARRAY(Text))
_PAGE_IDS = cast(bindparam("page_ids", type_=Text), ARRAY(BigInteger))
_LOCK_VERSIONS_SHARED = select(func.pg_advisory_xact_lock_shared(*_VERSIONS_LOCK_KEY))
# FOR NO KEY UPDATE, which does not block foreign key checks.
_LOCK_PAGES = (
    select(pages.c.id).where(pages.c.id == any_(_PAGE_IDS)).order_by(pages.c.id).with_for_update(key_share=True)
)
_STAGE_ROWS = func.unnest(_STAGES).table_valued("stage").render_derived()
_PAGE_ROWS = func.unnest(_PAGE_IDS).table_valued("page_id").render_derived()
_INSERT_WORK = insert(work).from_select(
    ["stage", "page_id"], select(_STAGE_ROWS.c.stage, _PAGE_ROWS.c.page_id).join_from(_STAGE_ROWS, _PAGE_ROWS, true())
)
_DELETE_WORK_AND_FAILURES = [
    delete(table).where(table.c.stage == any_(_STAGES), table.c.page_id == any_(_PAGE_IDS))
    for table in (work, failures)
]


@dataclass(frozen=True, slots=True)
class Claim:
    page_id: int
    language: str  # Empty until the page is known to be an article.
    attempt_count: int


def lock_pages(db: Connection, page_ids: Sequence[int]) -> None:
    """Lock the layers and queue entries of `page_ids` until the transaction ends."""
    db.execute(_LOCK_VERSIONS_SHARED)
    db.execute(_LOCK_PAGES, {"page_ids": format_array_literal(page_ids)})


def lock_all_pages(db: Connection) -> None:
    db.execute(select(func.pg_advisory_xact_lock(*_VERSIONS_LOCK_KEY)))


def enqueue_pages(db: Connection, stages: Sequence[str], page_ids: Sequence[int]) -> None:
    """Enqueue `page_ids` for `stages`. The caller must hold the page locks.

    Existing claims are revoked, so the results of their workers are discarded.
    """
    dequeue_pages(db, stages, page_ids)
    if stages and page_ids:
        db.execute(_INSERT_WORK, {"stages": list(stages), "page_ids": format_array_literal(page_ids)})


def dequeue_pages(db: Connection, stages: Sequence[str], page_ids: Sequence[int]) -> None:
    """Delete the queue entries and recorded failures of `page_ids` for `stages`."""
    if stages and page_ids:
        for statement in _DELETE_WORK_AND_FAILURES:
            db.execute(statement, {"stages": list(stages), "page_ids": format_array_literal(page_ids)})


def register_worker(db: Connection) -> int:
    """Return a new worker id, whose advisory lock the session of `db` holds until it ends."""
    worker_id = secrets.randbits(63)
    db.execute(select(func.pg_advisory_lock(literal(worker_id, BigInteger))))
    return worker_id


def claim_pages(db: Connection, stage: str, worker_id: int, batch_size: int, after_page_id: int = 0) -> list[Claim]:
    """Claim up to `batch_size` unattempted pages above `after_page_id`, or else one page with an aborted attempt."""
    for condition, limit in (("attempt_count = 0", batch_size), ("attempt_count > 0", 1)):
        rows = execute_sql(
            db,
            f"""UPDATE work SET worker_id = :worker_id, attempt_count = attempt_count + 1
                WHERE stage = :stage AND page_id = ANY(ARRAY(
                    SELECT page_id FROM work
                    WHERE stage = :stage AND page_id > :after_page_id AND worker_id IS NULL AND {condition}
                    ORDER BY page_id LIMIT :limit FOR UPDATE SKIP LOCKED))
                RETURNING page_id, attempt_count,
                    coalesce((SELECT language FROM articles WHERE articles.page_id = work.page_id), '') AS language""",
            stage=stage,
            worker_id=worker_id,
            limit=limit,
            after_page_id=after_page_id,
        )
        if claims := [Claim(row.page_id, row.language, row.attempt_count) for row in rows]:
            return sorted(claims, key=lambda claim: claim.page_id)
    return []


def release_abandoned_claims(db: Connection, stage: str) -> None:
    """Release the claims of workers whose sessions have ended. The caller must hold no claims."""
    execute_sql(
        db,
        # The queue's statistics are always out of date. With IN, Postgres would run the subquery for each row.
        """UPDATE work SET worker_id = NULL WHERE stage = :stage AND page_id = ANY(ARRAY(
               SELECT page_id FROM work WHERE stage = :stage AND pg_try_advisory_xact_lock_shared(worker_id)
               FOR UPDATE SKIP LOCKED))""",
        stage=stage,
    )


def release_claims(db: Connection, stage: str, worker_id: int) -> None:
    """Release the claims of `worker_id` without counting the attempt."""
    db.execute(
        update(work)
        .where(work.c.stage == stage, work.c.worker_id == worker_id)
        .values(worker_id=None, attempt_count=work.c.attempt_count - 1)
    )


def complete_claims(db: Connection, stage: str, worker_id: int, page_ids: Sequence[int]) -> set[int]:
    """Lock `page_ids`, then dequeue and return those that `worker_id` still has a claim on."""
    lock_pages(db, page_ids)
    statement = delete(work).where(
        work.c.stage == stage, match_ids(work.c.page_id, page_ids), work.c.worker_id == worker_id
    )
    return set(db.scalars(statement.returning(work.c.page_id)))


def record_failure(db: Connection, stage: str, page_id: int, traceback: str) -> None:
    traceback = sanitise_text(traceback[-_MAX_TRACEBACK_CHARACTERS:])
    statement = insert(failures).values(page_id=page_id, stage=stage, traceback=traceback)
    updates = {"traceback": statement.excluded.traceback, "failed_at": func.now()}
    db.execute(statement.on_conflict_do_update(index_elements=["page_id", "stage"], set_=updates))


def retry_failures(db: Connection, page_id: int | None = None) -> int:
    """Re-enqueue all failed pages, or only `page_id`, and return the number of pages."""
    lock_all_pages(db)
    deletion = delete(failures).returning(failures.c.stage, failures.c.page_id)
    if page_id is not None:
        deletion = deletion.where(failures.c.page_id == page_id)
    failed_pages = deletion.cte("failed_pages")
    insertion = insert(work).from_select(["stage", "page_id"], select(failed_pages)).on_conflict_do_nothing()
    query = select(func.count(failed_pages.c.page_id.distinct())).add_cte(insertion.cte("enqueued_pages"))
    return db.execute(query).scalar_one()


def has_work(db: Connection, stage: str) -> bool:
    return bool(db.scalar(select(exists().where(work.c.stage == stage))))


def count_backlog(db: Connection) -> dict[str, int]:
    """Return the queue length of each stage whose queue is not empty."""
    query = select(work.c.stage, func.count().label("page_count")).group_by(work.c.stage)
    return {row.stage: row.page_count for row in db.execute(query)}


def record_speed(db: Connection, stage: str, page_count: int, seconds: float) -> None:
    """Add `page_count` and `seconds` to today's totals for `stage`."""
    statement = insert(stage_speeds).values(
        day=func.current_date(), stage=stage, page_count=page_count, seconds=seconds
    )
    totals = {name: stage_speeds.c[name] + statement.excluded[name] for name in ("page_count", "seconds")}
    db.execute(statement.on_conflict_do_update(index_elements=["day", "stage"], set_=totals))
