"""Queries that select the articles of a digest."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from newsmill.store.tables import article_topics, articles, duplicates
from newsmill.store.topics.assignments import build_topic_probe

# For topics with more than this multiple of `limit` articles, scanning from the newest article reaches `limit` sooner
# than reading all articles of the topics.
_FREQUENT_TOPIC_FACTOR = 40


class DigestArticle(NamedTuple):
    page_id: int
    original_id: int  # Equal to `page_id` unless the article is a duplicate.
    url: str
    host: str
    title: str
    day: date


def _has_more_assignments(db: Connection, topics: Collection[str], threshold: int) -> bool:
    query = select(article_topics.c.page_id).where(article_topics.c.topic.in_(topics)).offset(threshold)
    return bool(db.scalar(select(query.exists())))


def list_newest_articles(
    db: Connection, since: date, until: date, language: str | None, topics: Collection[str] | None, limit: int
) -> list[DigestArticle]:
    """Return the newest `limit` articles from `since` to `until`, including duplicates, oldest first."""
    candidates = (
        select(*articles.c["page_id", "url", "host", "title", "day", "published"])
        .where(articles.c.day.between(since, until))
        .order_by(articles.c.day.desc(), articles.c.published.desc().nulls_last(), articles.c.url.collate("C").desc())
    )
    if language is not None:
        candidates = candidates.where(articles.c.language == language)
    if topics is not None:
        if _has_more_assignments(db, topics, _FREQUENT_TOPIC_FACTOR * limit):
            sorted_articles = candidates.offset(0).subquery()  # OFFSET 0 forces the planner to sort before filtering.
            candidates = select(sorted_articles).where(build_topic_probe(sorted_articles.c.page_id, topics))
        else:
            topic_page_ids = select(article_topics.c.page_id).where(article_topics.c.topic.in_(topics))
            candidates = candidates.where(articles.c.page_id.in_(topic_page_ids))
    newest_articles = candidates.limit(limit).subquery()
    columns = newest_articles.c
    original_id = select(duplicates.c.original_id).where(duplicates.c.page_id == columns.page_id).scalar_subquery()
    query = select(newest_articles, func.coalesce(original_id, columns.page_id).label("original_id")).order_by(
        columns.day, columns.published.nulls_first(), columns.url.collate("C")
    )
    return [
        DigestArticle(row.page_id, row.original_id, row.url, row.host, row.title, row.day) for row in db.execute(query)
    ]
