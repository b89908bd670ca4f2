"""The import queue: each file's progress, and the worker that has claimed it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter

from sqlalchemy import ColumnElement, Connection, FromClause, Text, and_, exists, func, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.date_range import DateRange
from newsmill.store.connection import execute_sql, sanitise_text
from newsmill.store.tables import archives

_MAX_FILES_PER_CLAIM, _MAX_BYTES_PER_CLAIM = 200, 4 << 20
# Runs that plan at the same time take this lock, since they could otherwise deadlock on the rows.
_QUEUE_LOCK = (func.hashtext("newsmill archives"), 0)


@dataclass(frozen=True, slots=True)
class ArchiveFile:
    location: str
    size: int
    fingerprint: str | None  # None if it is unknown until the file is opened.


@dataclass(slots=True)
class FileClaim:
    """A file that a worker has claimed, and the progress of its import."""

    id: int
    location: str
    date_range: DateRange
    source_id: int | None
    is_requested: bool  # False if this run adopted the file from an interrupted run.
    fingerprint: str | None
    record_offset: int
    is_complete: bool
    has_ended: bool = False
    error_message: str | None = None


def _format_adoption_marker(run_id: str) -> str:
    """Return the element of `requesting_run_ids` that marks a file as adopted, and not requested, by `run_id`."""
    return f"adopted by {run_id}"


def _is_pending_for_run(run_id: str) -> ColumnElement[bool]:
    run_ids = archives.c.requesting_run_ids
    # The null check lets the planner use the partial index `archives_outstanding`.
    return and_(run_ids.is_not(None), run_ids.overlap([run_id, _format_adoption_marker(run_id)]))


def _is_unclaimed(table: FromClause) -> ColumnElement[bool]:
    return table.c.worker_id.is_(None) | func.pg_try_advisory_xact_lock_shared(table.c.worker_id)


def enqueue_files(
    db: Connection, run_id: str, files: Sequence[ArchiveFile], date_range: DateRange, source_id: int | None = None
) -> None:
    """Enqueue `files` for `run_id`, except those already imported with the same fingerprint for all of `date_range`."""
    files = list({file.location: file for file in files}.values())
    db.execute(select(func.pg_advisory_xact_lock(*_QUEUE_LOCK)))
    execute_sql(
        db,
        """INSERT INTO archives (location, date_range, source_id, size, requesting_run_ids)
           SELECT location, requested_range, CAST(:source_id AS bigint), size, ARRAY[:run_id]
           FROM unnest(CAST(:locations AS text[]), CAST(:sizes AS bigint[]), CAST(:fingerprints AS text[]))
                AS file (location, size, fingerprint), daterange(:since, :until, '[]') requested_range
           WHERE NOT EXISTS (
               SELECT FROM archives WHERE md5(archives.location) = md5(file.location)
               AND archives.fingerprint = file.fingerprint AND is_complete AND date_range @> requested_range)
           ON CONFLICT (md5(location), date_range) DO UPDATE SET size = excluded.size, source_id = excluded.source_id,
               requesting_run_ids = array_append(array_remove(archives.requesting_run_ids, :run_id), :run_id)""",
        run_id=run_id,
        locations=[file.location for file in files],
        sizes=[file.size for file in files],
        fingerprints=[file.fingerprint for file in files],
        since=date_range.since,
        until=date_range.until,
        source_id=source_id,
    )


def adopt_abandoned_files(db: Connection, run_id: str) -> None:
    """Assign the pending files of interrupted runs to `run_id`, unless a live worker is importing any file."""
    db.execute(select(func.pg_advisory_xact_lock(*_QUEUE_LOCK)))
    run_ids, other_files = archives.c.requesting_run_ids, archives.alias("other_files")
    is_import_running = exists().where(other_files.c.requesting_run_ids.is_not(None), ~_is_unclaimed(other_files))
    db.execute(
        update(archives)
        .where(run_ids.is_not(None), ~_is_pending_for_run(run_id), ~is_import_running)
        .values(requesting_run_ids=func.array_append(run_ids, _format_adoption_marker(run_id)))
    )


def count_pending_files(db: Connection, run_id: str) -> tuple[int, int]:
    """Return the number of pending files of `run_id`, and their total size in bytes."""
    query = select(func.count().label("file_count"), func.sum(archives.c.size).label("total_bytes"))
    row = db.execute(query.where(_is_pending_for_run(run_id))).one()
    return row.file_count, int(row.total_bytes or 0)


def claim_files(db: Connection, run_id: str, worker_id: int, is_largest_first: bool) -> list[FileClaim]:
    """Claim one large file or several small ones for `worker_id`, which must hold no other claim."""

    def build_order(table: FromClause) -> list[ColumnElement[int]]:
        return [column.desc() if is_largest_first else column for column in (table.c.size, table.c.id)]

    candidates = (
        select(archives.c.id, archives.c.size)
        .where(_is_pending_for_run(run_id), _is_unclaimed(archives))
        .order_by(*build_order(archives))
        .limit(_MAX_FILES_PER_CLAIM)
        .with_for_update(skip_locked=True)
        .cte("candidates")
    )
    running_totals = select(
        candidates.c.id,
        func.row_number().over(order_by=build_order(candidates)).label("rank"),
        func.sum(candidates.c.size).over(order_by=build_order(candidates)).label("total_bytes"),
    ).cte("running_totals")
    is_within_limit = (running_totals.c.rank == 1) | (running_totals.c.total_bytes <= _MAX_BYTES_PER_CLAIM)
    statement = (
        update(archives)
        .where(archives.c.id.in_(select(running_totals.c.id).where(is_within_limit)))
        .values(worker_id=worker_id)
        .returning(
            *archives.c["id", "location", "source_id", "fingerprint", "record_offset", "is_complete"],
            func.lower(archives.c.date_range).label("since"),
            (func.upper(archives.c.date_range) - 1).label("until"),
            archives.c.requesting_run_ids.contains([run_id]).label("is_requested"),
        )
    )
    return [
        FileClaim(
            id=row.id,
            location=row.location,
            date_range=DateRange(row.since, row.until),
            source_id=row.source_id,
            is_requested=row.is_requested,
            fingerprint=row.fingerprint,
            record_offset=row.record_offset,
            is_complete=row.is_complete,
        )
        for row in sorted(db.execute(statement), key=attrgetter("id"))
    ]


def save_progress(db: Connection, claims: Sequence[FileClaim]) -> None:
    """Save the progress of `claims`, and release those that have ended.

    The caller must save their pages in the same transaction.
    """
    db.execute(select(func.pg_advisory_xact_lock_shared(*_QUEUE_LOCK)))
    execute_sql(
        db,
        """UPDATE archives SET fingerprint = claim.fingerprint, record_offset = claim.record_offset,
               is_complete = claim.is_complete, error_message = claim.error_message,
               ended_at = CASE WHEN has_ended THEN now() END,
               requesting_run_ids = CASE WHEN NOT has_ended THEN requesting_run_ids END,
               worker_id = CASE WHEN NOT has_ended THEN worker_id END
           FROM unnest(:ids, CAST(:fingerprints AS text[]), :record_offsets, :complete_flags, :ended_flags,
                       CAST(:error_messages AS text[]))
                AS claim (id, fingerprint, record_offset, is_complete, has_ended, error_message)
           WHERE archives.id = claim.id""",
        ids=[claim.id for claim in claims],
        fingerprints=[claim.fingerprint and sanitise_text(claim.fingerprint) for claim in claims],
        record_offsets=[claim.record_offset for claim in claims],
        complete_flags=[claim.is_complete for claim in claims],
        ended_flags=[claim.has_ended for claim in claims],
        error_messages=[claim.error_message and sanitise_text(claim.error_message) for claim in claims],
    )


def list_recent_errors(db: Connection, max_age: timedelta) -> list[str]:
    """Return the error message of each file whose last import failed within `max_age`, newest first."""
    later_imports = archives.alias("later_imports")
    is_superseded = exists().where(
        func.md5(later_imports.c.location) == func.md5(archives.c.location),
        later_imports.c.ended_at > archives.c.ended_at,
    )
    query = (
        select(archives.c.error_message)
        .where(archives.c.error_message.is_not(None), archives.c.ended_at > func.now() - max_age, ~is_superseded)
        .order_by(archives.c.ended_at.desc(), archives.c.location)
    )
    return list(db.scalars(query))


def list_file_errors(db: Connection, files: Sequence[ArchiveFile], date_range: DateRange) -> list[str]:
    """Return the error messages from importing `files` for `date_range`."""
    location = func.unnest(literal([file.location for file in files], ARRAY(Text))).column_valued("file_location")
    query = select(archives.c.error_message).where(
        func.md5(archives.c.location) == func.md5(location),
        archives.c.error_message.is_not(None),
        archives.c.date_range == func.daterange(date_range.since, date_range.until, "[]"),
    )
    return list(db.scalars(query))
