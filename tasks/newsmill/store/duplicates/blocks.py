"""Queries on the blocks that recur across one site. Writers must hold the lock on the MinHash index."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from newsmill.duplicates.blocks import MIN_REPEATED_CONTEXTS
from newsmill.store.bulk import format_array_literal, match_ids
from newsmill.store.connection import execute_sql
from newsmill.store.tables import blocks, repeated_blocks

_BLOCK_ROWS_QUERY = "SELECT DISTINCT unnest(blocks), context, page_id FROM sketches WHERE page_id = ANY(:ids)"
_IS_REPEATED = f"""EXISTS (SELECT DISTINCT context FROM blocks WHERE blocks.block = candidates.block
                           ORDER BY context OFFSET {MIN_REPEATED_CONTEXTS - 1})"""


def _find_pages(db: Connection, block_hashes: Collection[int]) -> set[int]:
    query = select(blocks.c.page_id).where(match_ids(blocks.c.block, block_hashes))
    return set(db.scalars(query)) if block_hashes else set()


def insert_blocks(db: Connection, page_ids: Iterable[int]) -> set[int]:
    """Index the blocks of the stored sketches of `page_ids`. Return the pages with a block that is newly repeated."""
    ids = format_array_literal(page_ids)
    execute_sql(db, f"INSERT INTO blocks {_BLOCK_ROWS_QUERY} ORDER BY 1", ids=ids)
    statement = f"""
        INSERT INTO repeated_blocks
        SELECT block FROM (SELECT DISTINCT unnest(blocks) FROM sketches WHERE page_id = ANY(:ids)) candidates (block)
        WHERE {_IS_REPEATED} ON CONFLICT DO NOTHING RETURNING block"""
    return _find_pages(db, execute_sql(db, statement, ids=ids).scalars().all())


def delete_blocks(db: Connection, page_ids: Iterable[int]) -> set[int]:
    """Remove `page_ids` from the block index. Return the other pages with a block that is no longer repeated."""
    statement = f"DELETE FROM blocks WHERE (block, context, page_id) IN ({_BLOCK_ROWS_QUERY}) RETURNING block"
    block_hashes = set(execute_sql(db, statement, ids=format_array_literal(page_ids)).scalars())
    statement = (
        f"DELETE FROM repeated_blocks candidates WHERE block = ANY(:blocks) AND NOT {_IS_REPEATED} RETURNING block"
    )
    return _find_pages(db, execute_sql(db, statement, blocks=format_array_literal(block_hashes)).scalars().all())


def find_repeated_blocks(db: Connection, block_hashes: Iterable[int]) -> set[int]:
    return set(db.scalars(select(repeated_blocks.c.block).where(match_ids(repeated_blocks.c.block, block_hashes))))
