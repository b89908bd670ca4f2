"""Queries on the blocks and keywords that a site puts on many of its pages."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from newsmill.store.bulk import format_array_literal, match_ids
from newsmill.store.connection import execute_sql
from newsmill.store.tables import articles, blocks, duplicates


class PageBlocks(NamedTuple):
    host: str
    blocks: list[int]
    repeated_blocks: list[int]


def read_page_blocks(db: Connection, page_ids: Iterable[int]) -> dict[int, PageBlocks]:
    """Return the blocks of those of `page_ids` that have a repeated one."""
    query = """SELECT page_id, (SELECT host FROM articles a WHERE a.page_id = s.page_id), blocks, repeated
               FROM (SELECT page_id, blocks, ARRAY(SELECT block FROM repeated_blocks WHERE block = ANY(blocks)) repeated
                     FROM sketches WHERE page_id = ANY(:ids) OFFSET 0) s
               WHERE repeated <> '{}'"""
    rows = execute_sql(db, query, ids=format_array_literal(page_ids))
    return {row.page_id: PageBlocks(row.host, row.blocks, row.repeated) for row in rows}


def count_block_stories(db: Connection, block_hashes: Collection[int]) -> dict[int, int]:
    """Return the number of stories that have each block. Duplicates, and articles with one context, count once."""
    story_id = func.coalesce(duplicates.c.original_id, blocks.c.page_id)
    story_count = func.least(func.count(story_id.distinct()), func.count(blocks.c.context.distinct()))
    query = (
        select(blocks.c.block, story_count.label("story_count"))
        .outerjoin_from(blocks, duplicates, duplicates.c.page_id == blocks.c.page_id)
        .where(match_ids(blocks.c.block, block_hashes))
        .group_by(blocks.c.block)
    )
    return {row.block: row.story_count for row in db.execute(query)} if block_hashes else {}


def count_host_articles(db: Connection, host: str) -> int:
    return db.execute(select(func.count()).where(articles.c.host == host)).scalar_one()


def find_site_wide_keywords(db: Connection, host: str, min_share: float, min_article_count: int) -> set[str]:
    """Return the keywords on `min_share` of the articles of `host` that have any, and on `min_article_count`."""
    query = """WITH tagged AS (SELECT keywords FROM articles WHERE host = :host AND keywords <> '{}')
               SELECT keyword FROM tagged, unnest(keywords) keyword GROUP BY keyword
               HAVING count(*) >= greatest(:min_count, :min_share * (SELECT count(*) FROM tagged))"""
    return set(execute_sql(db, query, host=host, min_share=min_share, min_count=min_article_count).scalars())
