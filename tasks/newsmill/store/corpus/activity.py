"""Queries on corpus activity: articles per day, stage throughput and recent failures."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection, func, literal, select
from sqlalchemy.dialects.postgresql import distinct_on

from newsmill.store.tables import articles, failures, pages, stage_speeds

_MAX_CAUSE_CHARS = 300


@dataclass(frozen=True, slots=True)
class DailyCounts:
    day: date
    article_count: int
    word_count: int


@dataclass(frozen=True, slots=True)
class Failure:
    page_id: int
    url: str
    stage: str
    failed_at: datetime
    traceback: str

    @property
    def cause(self) -> str:
        return self.traceback.strip().rsplit("\n", 1)[-1][:_MAX_CAUSE_CHARS]


def count_articles_by_day(db: Connection, last_day: date, day_count: int) -> list[DailyCounts]:
    """Return the counts of the `day_count` days up to `last_day`, starting at the first day that has an article."""
    query = (
        select(articles.c.day, func.count().label("article_count"), func.sum(articles.c.words).label("word_count"))
        .where(articles.c.day > literal(last_day) - day_count, articles.c.day <= last_day)
        .group_by(articles.c.day)
    )
    counts_by_day = {row["day"]: DailyCounts(**row) for row in db.execute(query).mappings()}
    if not counts_by_day:
        return []
    days = map(date.fromordinal, range(min(counts_by_day).toordinal(), last_day.toordinal() + 1))
    return [counts_by_day.get(day, DailyCounts(day, 0, 0)) for day in days]


def get_stage_speeds(db: Connection) -> dict[str, float]:
    """Return each stage's pages per second per worker, on the latest day that it ran."""
    query = (
        select(stage_speeds.c.stage, (stage_speeds.c.page_count / stage_speeds.c.seconds).label("pages_per_second"))
        .ext(distinct_on(stage_speeds.c.stage))
        .order_by(stage_speeds.c.stage, stage_speeds.c.day.desc())
    )
    return {row.stage: row.pages_per_second for row in db.execute(query)}


def list_recent_failures(db: Connection, limit: int) -> list[Failure]:
    recent_failures = select(failures).order_by(failures.c.failed_at.desc()).limit(limit).subquery()
    query = (
        select(recent_failures, pages.c.url)
        .join_from(recent_failures, pages, pages.c.id == recent_failures.c.page_id)
        .order_by(recent_failures.c.failed_at.desc())
    )
    return [Failure(**row) for row in db.execute(query).mappings()]
