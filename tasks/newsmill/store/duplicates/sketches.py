"""Queries on the MinHash index: each article's sketch, and the articles by band."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import msgspec
from sqlalchemy import Connection, delete, func, select

from newsmill.duplicates.candidates import LEADERS_PER_BAND, MIN_VOTES_MASK, BandLeaders, RankedSketch
from newsmill.records import Sketch
from newsmill.store import tables
from newsmill.store.bulk import format_array_literal, match_ids
from newsmill.store.connection import execute_sql

_BAND_ROWS_QUERY = "SELECT unnest(bands), sort_key, page_id FROM sketches WHERE page_id = ANY(:ids)"


def lock_index(db: Connection) -> None:
    """Serialise writers until they commit. Otherwise two with overlapping articles would not see each other's."""
    db.execute(select(func.pg_advisory_xact_lock(func.hashtext("newsmill duplicates"), 0)))


def read_article_urls(db: Connection, page_ids: Iterable[int]) -> dict[int, str]:
    query = select(tables.articles.c.page_id, tables.articles.c.url)
    return {row.page_id: row.url for row in db.execute(query.where(match_ids(tables.articles.c.page_id, page_ids)))}


def read_sketches(db: Connection, page_ids: Iterable[int]) -> dict[int, RankedSketch]:
    rows = db.execute(select(tables.sketches).where(match_ids(tables.sketches.c.page_id, page_ids)))
    return {
        row.page_id: RankedSketch(row.sort_key, Sketch(row.shingle_count, row.bands, row.blocks, row.context))
        for row in rows
    }


def insert_sketches(db: Connection, sketches: Mapping[int, RankedSketch]) -> None:
    """Store `sketches` by page id. They are not searchable until `insert_bands` is called."""
    rows = [
        {
            "page_id": page_id,
            "sort_key": sort_key,
            "shingle_count": sketch.shingle_count,
            "bands": format_array_literal(sketch.bands),
            "blocks": format_array_literal(sketch.blocks),
            "context": sketch.context,
        }
        for page_id, (sort_key, sketch) in sketches.items()
    ]
    statement = "INSERT INTO sketches SELECT * FROM json_populate_recordset(CAST(NULL AS sketches), :rows)"
    execute_sql(db, statement, rows=msgspec.json.encode(rows).decode())


def insert_bands(db: Connection, page_ids: Iterable[int]) -> None:
    """Index the stored sketches of `page_ids` by band."""
    execute_sql(db, f"INSERT INTO bands {_BAND_ROWS_QUERY} ORDER BY 1", ids=format_array_literal(page_ids))


def delete_sketches(db: Connection, page_ids: Collection[int]) -> None:
    """Delete the sketches of `page_ids` and their bands."""
    statement = f"DELETE FROM bands WHERE (band, sort_key, page_id) IN ({_BAND_ROWS_QUERY})"
    execute_sql(db, statement, ids=format_array_literal(page_ids))
    db.execute(delete(tables.sketches).where(match_ids(tables.sketches.c.page_id, page_ids)))


def read_band_leaders(db: Connection, bands: Collection[int]) -> BandLeaders:
    """Return the leaders of each of `bands` that is in the index."""
    query = f"""SELECT query_band, sort_key, page_id FROM unnest(CAST(:bands AS bigint[])) query_band, LATERAL (
                    SELECT * FROM bands WHERE band = query_band ORDER BY sort_key LIMIT {LEADERS_PER_BAND}) leaders"""
    leaders: BandLeaders = {}
    for row in execute_sql(db, query, bands=format_array_literal(sorted(bands))).all():
        leaders.setdefault(row.query_band, []).append((row.sort_key, row.page_id))
    return leaders


def find_followers(db: Connection, leader_entries: Sequence[tuple[int, int]]) -> set[int]:
    """Return the articles for which a leader is a candidate that sorts before their current parent, if any.

    `leader_entries` has a band and the leader's sort key for each band that it leads.
    """
    rows = execute_sql(
        db,
        f"""SELECT page_id FROM (
                SELECT page_id, leaders.sort_key
                FROM unnest(CAST(:bands AS bigint[]), CAST(:sort_keys AS bigint[])) leaders (band, sort_key),
                LATERAL (
                    SELECT * FROM bands WHERE band = leaders.band AND sort_key > leaders.sort_key OFFSET 0) followers
                GROUP BY page_id, leaders.sort_key, followers.sort_key
                HAVING count(*) >= followers.sort_key & {MIN_VOTES_MASK} OFFSET 0) pairs
            WHERE (sort_key < (
                SELECT sort_key FROM sketches
                WHERE page_id = (SELECT parent_id FROM duplicate_groups WHERE page_id = pairs.page_id)
            )) IS NOT false""",
        bands=format_array_literal(band for band, _ in leader_entries),
        sort_keys=format_array_literal(sort_key for _, sort_key in leader_entries),
    )
    return set(rows.scalars())
