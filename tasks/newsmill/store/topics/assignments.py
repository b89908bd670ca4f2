"""Queries on the topics assigned to articles, and the cached article counts by topic."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select, true, update

from newsmill.records import Assignment, TopicScore
from newsmill.store.bulk import format_array_literal
from newsmill.store.connection import execute_sql
from newsmill.store.tables import article_topics, articles, label_state, topic_counts


@dataclass(frozen=True, slots=True)
class StoredCounts:
    counts: Any  # The JSON value passed to `save_counts`, or None before the first count.
    change_count: int
    is_current: bool
    age_seconds: float


class WeeklyCount(NamedTuple):
    """Stored as a JSON array in `topic_counts`, so the field order is part of the format."""

    language: str
    topic: str
    weeks_ago: int
    article_count: int


def build_topic_probe(page_id_column: ColumnElement[int], topics: Collection[str]) -> ColumnElement[bool]:
    """Return a per-row test that the article has one of `topics`, for ordered scans that stop at a limit."""
    # OFFSET 0 fetches the article's topics before comparing them. Without it, the planner descends each index once
    # for every key in `topics`.
    assigned_topics = (
        select(article_topics.c.topic)
        .where(article_topics.c.page_id == page_id_column)
        .offset(0)
        .correlate_except(article_topics)
        .subquery()
    )
    return exists().where(assigned_topics.c.topic.in_(topics))


def read_urls(db: Connection, page_ids: Sequence[int]) -> dict[int, str]:
    query = select(articles.c.page_id, articles.c.url).where(articles.c.page_id.in_(page_ids))
    return {row.page_id: row.url for row in db.execute(query)}


def index_topics(db: Connection, results: Mapping[int, list[Assignment]]) -> None:
    execute_sql(db, "DELETE FROM model_topics WHERE page_id = ANY(:page_ids)", page_ids=list(results))
    rows = [
        (page_id, assignment.topic, assignment.score, assignment.is_starter)
        for page_id, assignments in results.items()
        for assignment in assignments
    ]
    if rows:
        page_ids, topics, scores, starter_flags = map(list, zip(*rows, strict=True))
        statement = "INSERT INTO model_topics SELECT * FROM unnest(:page_ids, :topics, :scores, :starter_flags)"
        execute_sql(db, statement, page_ids=page_ids, topics=topics, scores=scores, starter_flags=starter_flags)


def read_topics(db: Connection, page_ids: Sequence[int]) -> dict[int, list[TopicScore]]:
    """Return each article's topics by descending score, with scores rounded to three decimals."""
    query = """SELECT page_id, topic, CAST(round(CAST(score AS numeric), 3) AS float) AS rounded_score, origin
               FROM article_topics WHERE page_id = ANY(CAST(:page_ids AS bigint[]))
               ORDER BY rounded_score DESC, topic COLLATE "C" """
    scores_by_page: dict[int, list[TopicScore]] = {page_id: [] for page_id in page_ids}
    for row in execute_sql(db, query, page_ids=format_array_literal(page_ids)).all():
        scores_by_page[row.page_id].append(TopicScore(row.topic, row.rounded_score, row.origin))
    return scores_by_page


def get_latest_day(db: Connection, until: date = date.max) -> date | None:
    """Return the latest article date up to `until`, ignoring dates after tomorrow."""
    query = select(func.max(articles.c.day)).where(articles.c.day <= func.least(until, func.current_date() + 1))
    latest_day: date | None = db.scalar(query)
    return latest_day


def count_by_week(
    db: Connection,
    ancestor_pairs: Sequence[tuple[str, str]],
    last_day: date,
    week_count: int,
    page_id: int | None = None,
) -> list[WeeklyCount]:
    """Count non-duplicate articles, or only `page_id`, by language, topic and weeks before `last_day`.

    Articles outside the last `week_count` weeks get `weeks_ago == week_count`. `ancestor_pairs` pairs each topic with
    itself and with each of its ancestors.
    """
    query = """
        SELECT language, ancestor AS topic,
               CASE WHEN day <= :last_day THEN least((:last_day - day) / 7, :week_count) ELSE :week_count END
                   AS weeks_ago,
               count(*) AS article_count
        FROM (SELECT DISTINCT page_id, ancestor
              FROM article_topics JOIN unnest(:topics, :ancestors) AS pairs (topic, ancestor) USING (topic)) t
        JOIN articles a USING (page_id)
        WHERE (:page_id IS NULL OR page_id = :page_id)
              AND NOT EXISTS (SELECT FROM duplicates d WHERE d.page_id = a.page_id)
        GROUP BY 1, 2, 3"""
    execute_sql(db, "SET LOCAL work_mem = '128MB'")  # With the default, the DISTINCT spills to disk.
    topics, ancestors = map(list, zip(*ancestor_pairs, strict=True))
    rows = execute_sql(
        db, query, topics=topics, ancestors=ancestors, last_day=last_day, week_count=week_count, page_id=page_id
    )
    return [WeeklyCount(**row) for row in rows.mappings()]


def read_counts(db: Connection) -> StoredCounts:
    query = select(
        topic_counts.c.counts,
        topic_counts.c.change_count,
        (topic_counts.c.change_count == label_state.c.change_count).label("is_current"),
        func.date_part("epoch", func.clock_timestamp() - topic_counts.c.counted_at).label("age_seconds"),
    ).join_from(topic_counts, label_state, true())
    return StoredCounts(**db.execute(query).mappings().one())


def try_lock_counts(db: Connection) -> bool:
    """Acquire the counting lock until the transaction ends. Return False if another transaction holds it."""
    return bool(db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtext("newsmill topic counts"), 0))))


def save_counts(db: Connection, counts: object, change_count: int) -> None:
    """Cache `counts`, computed at `change_count`, unless the cache already has a later result."""
    db.execute(
        update(topic_counts)
        .where(topic_counts.c.change_count <= change_count)
        .values(counts=counts, change_count=change_count, counted_at=func.clock_timestamp())
    )
