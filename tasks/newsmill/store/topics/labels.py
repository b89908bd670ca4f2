"""Queries on labels: the topics that publishers' tags and users' corrections assign to articles."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    CompoundSelect,
    Connection,
    Select,
    delete,
    exists,
    func,
    literal,
    or_,
    select,
    union,
    update,
)
from sqlalchemy.dialects.postgresql import insert

from newsmill.store.connection import execute_sql
from newsmill.store.tables import (
    article_labels,
    articles,
    corrections,
    duplicates,
    group_corrections,
    label_state,
    model_topics,
    removed_topics,
    site_topic_changes,
    site_topics,
)
from newsmill.topics.taxonomy.labels import ANY_TOPIC, LabelSource, Tags

_TAG_BATCH_SIZE = 5000
_TAGS_QUERY = select(
    articles.c.page_id, articles.c.language, articles.c.keywords, articles.c.tag_links, articles.c.section
)
# A story is an article together with its duplicates.
_STORY_ID = func.coalesce(duplicates.c.original_id, articles.c.page_id)
_ARTICLES_WITH_ORIGINALS = articles.outerjoin(duplicates, duplicates.c.page_id == articles.c.page_id)


class StoryLabels(NamedTuple):
    page_id: int
    day: date
    topics: list[str]


class KeywordCount(NamedTuple):
    language: str
    keyword: str
    article_count: int


def _fetch_tags(db: Connection, query: Select[*tuple[object, ...]]) -> dict[int, Tags]:
    return {row.page_id: Tags(row.language, row.keywords, row.tag_links, row.section) for row in db.execute(query)}


def read_tags(db: Connection, page_ids: Sequence[int]) -> dict[int, Tags]:
    return _fetch_tags(db, _TAGS_QUERY.where(articles.c.page_id.in_(page_ids)))


def iter_tag_batches(db: Connection) -> Iterator[dict[int, Tags]]:
    """Yield the tags of every tagged article by page id, in batches."""
    has_tags = or_(articles.c.section.is_not(None), articles.c.keywords + articles.c.tag_links != [])
    query = _TAGS_QUERY.where(has_tags).order_by(articles.c.page_id).limit(_TAG_BATCH_SIZE)
    last_page_id = 0
    while batch := _fetch_tags(db, query.where(articles.c.page_id > last_page_id)):
        yield batch
        last_page_id = max(batch)


def save_publisher_topics(db: Connection, topics_by_page: Mapping[int, Mapping[str, LabelSource]]) -> None:
    """Replace the publisher topics of the pages in `topics_by_page`, writing only the rows that differ."""
    rows = [
        {"page_id": page_id, "topic": topic, "label_sources": label_sources}
        for page_id, topics in topics_by_page.items()
        for topic, label_sources in topics.items()
    ]
    new_rows = "json_to_recordset(:rows) AS n (page_id bigint, topic text, label_sources smallint)"
    for statement in (
        f"""DELETE FROM publisher_topics WHERE page_id = ANY(:page_ids)
            AND (page_id, topic, label_sources) NOT IN (SELECT * FROM {new_rows})""",
        f"""INSERT INTO publisher_topics SELECT page_id, topic, host || ' ' || extract(year FROM day), label_sources
            FROM {new_rows} JOIN articles USING (page_id) ON CONFLICT DO NOTHING""",
    ):
        execute_sql(db, statement, rows=json.dumps(rows), page_ids=list(topics_by_page))


def increment_change_count(db: Connection) -> int:
    """Increment and return the topic change counter, whose row lock also protects `site_topics`.

    No statement that can block on another lock may follow in the transaction.
    """
    statement = update(label_state).values(change_count=label_state.c.change_count + 1)
    return int(db.execute(statement.returning(label_state.c.change_count)).scalar_one())


def get_change_count(db: Connection) -> int:
    return int(db.execute(select(label_state.c.change_count)).scalar_one())


def get_mapping_version(db: Connection) -> str:
    return str(db.execute(select(label_state.c.mapping_version)).scalar_one())


def record_tree_mapping(db: Connection, version: str, topic_keys: Collection[str]) -> None:
    """Store the mapping `version`, hide the topics missing from `topic_keys`, and mark every site as changed."""
    db.execute(update(label_state).values(mapping_version=version))
    db.execute(delete(removed_topics))
    used_topics = union(select(model_topics.c.topic), select(func.unnest(corrections.c.topics))).subquery()
    missing_topics = select(used_topics.c.topic).except_(select(func.unnest(list(topic_keys))))
    db.execute(insert(removed_topics).from_select(["topic"], missing_topics))
    zero_deltas = select(site_topics.c.site, site_topics.c.label_source, site_topics.c.topic, literal(0)).where(
        site_topics.c.topic == ANY_TOPIC
    )
    db.execute(insert(site_topic_changes).from_select(["site", "label_source", "topic", "article_count"], zero_deltas))


def apply_site_changes(db: Connection) -> list[str]:
    """Add the pending deltas to `site_topics` and return the affected sites.

    The caller must hold the lock taken by `increment_change_count`.
    """
    statement = """
        WITH changes AS (DELETE FROM site_topic_changes RETURNING *),
             upsert AS (INSERT INTO site_topics AS s
                        SELECT site, label_source, topic, sum(article_count) FROM changes GROUP BY 1, 2, 3
                        ON CONFLICT (site, label_source, topic)
                        DO UPDATE SET article_count = s.article_count + excluded.article_count)
        SELECT DISTINCT site FROM changes"""
    return list(execute_sql(db, statement).scalars())


def find_repetitive_sites(
    db: Connection, sites: Sequence[str], min_share: float
) -> dict[str, dict[LabelSource, dict[str, int]]]:
    """Return article counts by label source and topic, for the `sites` where a topic has `min_share` of a source."""
    query = """
        SELECT site, json_object_agg(label_source, counts) AS counts_by_source
        FROM (SELECT site, label_source, json_object_agg(topic, article_count) AS counts,
                     max(article_count) FILTER (WHERE topic <> '') >= :min_share * max(article_count) AS is_repetitive
              FROM site_topics WHERE site = ANY(:sites) AND article_count > 0 GROUP BY site, label_source) s
        GROUP BY site HAVING bool_or(is_repetitive)"""
    return {
        row.site: {LabelSource(int(label_source)): counts for label_source, counts in row.counts_by_source.items()}
        for row in execute_sql(db, query, sites=list(sites), min_share=min_share)
    }


def save_site_wide_topics(
    db: Connection, sites: Sequence[str], topics_by_site: Mapping[str, Mapping[str, LabelSource]]
) -> None:
    """Replace the site-wide topics of `sites` with `topics_by_site`."""
    rows = [
        {"site": site, "topic": topic, "label_sources": label_sources}
        for site, topics in topics_by_site.items()
        for topic, label_sources in topics.items()
    ]
    new_rows = "SELECT * FROM json_to_recordset(:rows) AS n (site text, topic text, label_sources smallint)"
    for statement in (
        f"DELETE FROM site_wide_topics WHERE site = ANY(:sites) AND (site, topic, label_sources) NOT IN ({new_rows})",
        f"INSERT INTO site_wide_topics {new_rows} ON CONFLICT DO NOTHING",
    ):
        execute_sql(db, statement, rows=json.dumps(rows), sites=list(sites))


def save_correction(db: Connection, page_id: int, topics: Sequence[str]) -> None:
    statement = insert(corrections).values(page_id=page_id, topics=list(topics), corrected_at=func.clock_timestamp())
    updates = {"topics": statement.excluded.topics, "corrected_at": statement.excluded.corrected_at}
    db.execute(statement.on_conflict_do_update(index_elements=[corrections.c.page_id], set_=updates))


def _select_corrected_ids(page_id: int) -> CompoundSelect[int]:
    """Select the pages whose correction, if any, applies to `page_id`."""
    return union(
        select(literal(page_id, BigInteger)),
        select(group_corrections.c.corrected_id).where(group_corrections.c.page_id == page_id),
    )


def delete_correction(db: Connection, page_id: int) -> None:
    """Delete the corrections of `page_id` and of the other members of its duplicate group."""
    db.execute(delete(corrections).where(corrections.c.page_id.in_(_select_corrected_ids(page_id))))


def is_corrected(db: Connection, page_id: int) -> bool:
    """Return whether a user has set the topics of the article's story, even to an empty list."""
    return bool(db.scalar(select(exists().where(corrections.c.page_id.in_(_select_corrected_ids(page_id))))))


def read_labels(db: Connection, language: str, limit: int | None = None) -> list[StoryLabels]:
    """Return the labelled stories in `language`, oldest first. With `limit`, return only that many of the newest.

    A story is represented by its original if that is labelled, or else by a tagged duplicate.
    """
    query = """
        SELECT page_id, day, topics FROM (
            SELECT DISTINCT ON (coalesce(original_id, page_id)) page_id, day, topics, url
            FROM (SELECT page_id, array_agg(topic) AS topics FROM article_labels GROUP BY page_id) labels
            JOIN articles USING (page_id) LEFT JOIN duplicates USING (page_id)
            WHERE language = :language
            ORDER BY coalesce(original_id, page_id), original_id IS NOT NULL, url COLLATE "C"
        ) stories ORDER BY day DESC, md5(url) DESC LIMIT :limit"""
    rows = execute_sql(db, query, language=language, limit=limit).all()
    return [StoryLabels(row.page_id, row.day, row.topics) for row in reversed(rows)]


def count_labelled_stories(db: Connection) -> dict[str, int]:
    """Return the number of labelled stories in each language."""
    query = (
        select(articles.c.language, func.count(_STORY_ID.distinct()).label("story_count"))
        .select_from(_ARTICLES_WITH_ORIGINALS)
        .where(articles.c.page_id.in_(select(article_labels.c.page_id)))
        .group_by(articles.c.language)
    )
    return {row.language: row.story_count for row in db.execute(query)}


def find_frequent_keywords(
    db: Connection, language: str | None, site_wide_share: float, min_site_articles: int
) -> list[KeywordCount]:
    """Return the most frequent keywords, tag links and sections, excluding site-wide ones.

    A keyword is site-wide if it is on `site_wide_share` of a host's tagged articles, and the host has at least
    `min_site_articles` of them.
    """
    query = """
        WITH host_counts AS (SELECT host, count(*) AS tagged_count FROM articles
                             WHERE keywords || tag_links <> '{}' GROUP BY host),
             keyword_counts AS (
                 SELECT host, language, keyword, count(*) AS use_count,
                        count(*) FILTER (WHERE keyword = section) AS section_count
                 FROM articles, LATERAL (SELECT DISTINCT unnest(keywords || tag_links || section)) tags (keyword)
                 WHERE keyword IS NOT NULL AND (:language IS NULL OR language = :language) GROUP BY 1, 2, 3)
        SELECT language, keyword, CAST(sum(use_count) AS bigint) AS article_count
        FROM keyword_counts LEFT JOIN host_counts USING (host)
        WHERE coalesce(tagged_count, 0) < :min_articles OR use_count - section_count < :share * tagged_count
        GROUP BY language, keyword ORDER BY article_count DESC, keyword COLLATE "C", language LIMIT 20000"""
    rows = execute_sql(db, query, language=language, share=site_wide_share, min_articles=min_site_articles)
    return [KeywordCount(**row) for row in rows.mappings()]
