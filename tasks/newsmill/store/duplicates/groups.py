"""Queries on duplicate groups: each member's parent, and the original that represents its group."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import BigInteger, ColumnElement, Connection, Double, delete, func, insert, literal, select, update
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.duplicates.groups import Membership, OriginalSortKey
from newsmill.store.bulk import match_ids
from newsmill.store.tables import articles, duplicate_groups, sketches


def _select_memberships(db: Connection, condition: ColumnElement[bool]) -> dict[int, Membership]:
    rows = db.execute(select(duplicate_groups).where(condition))
    return {row.page_id: Membership(row.original_id, row.parent_id) for row in rows}


def read_memberships(db: Connection, page_ids: Iterable[int]) -> dict[int, Membership]:
    """Return the membership of each of `page_ids` that is in a group."""
    return _select_memberships(db, match_ids(duplicate_groups.c.page_id, page_ids))


def read_groups(db: Connection, original_ids: Iterable[int]) -> dict[int, Membership]:
    """Return all memberships in the groups of `original_ids`, by page id."""
    return _select_memberships(db, match_ids(duplicate_groups.c.original_id, original_ids))


def read_child_ids(db: Connection, parent_ids: Iterable[int]) -> set[int]:
    query = select(duplicate_groups.c.page_id).where(match_ids(duplicate_groups.c.parent_id, parent_ids))
    return set(db.scalars(query))


def read_original_sort_keys(db: Connection, page_ids: Iterable[int]) -> dict[int, OriginalSortKey]:
    shingle_count = select(sketches.c.shingle_count).where(sketches.c.page_id == articles.c.page_id).scalar_subquery()
    timestamp = func.coalesce(func.date_part("epoch", articles.c.published), literal(float("inf"), Double))
    query = select(
        articles.c.page_id, articles.c.url, shingle_count.label("shingle_count"), timestamp.label("timestamp")
    ).where(match_ids(articles.c.page_id, page_ids))
    return {row.page_id: OriginalSortKey(-row.shingle_count, row.timestamp, row.url) for row in db.execute(query)}


def replace_original(db: Connection, old_id: int, new_id: int) -> None:
    db.execute(update(duplicate_groups).where(duplicate_groups.c.original_id == old_id).values(original_id=new_id))


def delete_memberships(db: Connection, page_ids: Collection[int]) -> None:
    if page_ids:
        db.execute(delete(duplicate_groups).where(match_ids(duplicate_groups.c.page_id, page_ids)))


def insert_memberships(db: Connection, memberships: Mapping[int, Membership]) -> None:
    if memberships:
        columns = {
            "page_id": list(memberships),
            "original_id": [membership.original_id for membership in memberships.values()],
            "parent_id": [membership.parent_id for membership in memberships.values()],
        }
        arrays = [literal(values, ARRAY(BigInteger)) for values in columns.values()]
        rows = func.unnest(*arrays).table_valued(*columns).render_derived()
        db.execute(insert(duplicate_groups).from_select(list(columns), select(rows)))
