"""The read-only transaction that an export or an evaluation runs in."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from newsmill.store.export.selection import begin_snapshot


@contextmanager
def open_snapshot(db: Connection) -> Iterator[None]:
    """Read one snapshot of the store until the block ends.

    An isolation level can only be set on a new transaction, so the open transaction of `db` is committed first.
    """
    db.commit()
    try:
        begin_snapshot(db)
        yield
    finally:
        db.rollback()
