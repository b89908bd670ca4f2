"""Article counts by topic. Counting scans the whole corpus, so the latest result is cached in the store.

These functions may update the cache. The caller commits.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import Connection

from newsmill.jobs.topics.active_tree import load_active_tree
from newsmill.store import work_queue
from newsmill.store.corpus.counts import count_articles_by_language
from newsmill.store.duplicates.groups import read_memberships
from newsmill.store.topics import assignments, labels

TREND_WEEK_COUNT = 12
_MIN_RECOUNT_INTERVAL_SECONDS = 60  # Applies while the classify stage has work, since it changes topics continuously.
_MAX_SMALL_CORPUS_ARTICLES, _RECOUNT_GROWTH_FACTOR = 20_000, 1.25


@dataclass(frozen=True, slots=True)
class TopicCount:
    article_count: int  # Distinct non-duplicate articles in the topic's subtree.
    weekly_counts: tuple[int, ...]  # The same for each of the last `TREND_WEEK_COUNT` weeks, oldest first.


@dataclass(frozen=True, slots=True)
class TopicCounts:
    last_day: date  # The date of the newest article, which ends the last week.
    topics: dict[str, TopicCount]  # Every topic, in tree order.
    is_current: bool


def get_topic_counts(db: Connection, language: str | None = None) -> TopicCounts:
    """Return each topic's total and weekly article counts, refreshing the cache first if it is stale."""
    refresh_counts(db)
    return get_cached_counts(db, language)


def refresh_counts(db: Connection) -> None:
    cache = assignments.read_counts(db)
    is_due = not cache.is_current and not (
        cache.age_seconds < _MIN_RECOUNT_INTERVAL_SECONDS and work_queue.has_work(db, "classify")
    )
    if is_due and assignments.try_lock_counts(db):
        recount_topics(db)


def is_recount_due(db: Connection) -> bool:
    """Return whether a run should end with a recount. A small run on a large corpus defers it to the next read."""
    cache, article_count = assignments.read_counts(db), sum(count_articles_by_language(db).values())
    if cache.counts is None or article_count <= _MAX_SMALL_CORPUS_ARTICLES:
        return not cache.is_current
    return bool(article_count > _RECOUNT_GROWTH_FACTOR * cache.counts["articles"])


def get_cached_counts(db: Connection, language: str | None = None) -> TopicCounts:
    """Return the cached counts even if they are stale, computing them only if the cache is empty."""
    if (cache := assignments.read_counts(db)).counts is None:
        recount_topics(db)
        cache = assignments.read_counts(db)
    weekly_counts = {key: [0] * (TREND_WEEK_COUNT + 1) for key in load_active_tree(db).topics}
    for row_language, key, weeks_ago, article_count in cache.counts["rows"]:
        if key in weekly_counts and language in (None, row_language):
            weekly_counts[key][TREND_WEEK_COUNT - weeks_ago] += article_count
    topic_counts = {key: TopicCount(sum(counts), tuple(counts[1:])) for key, counts in weekly_counts.items()}
    return TopicCounts(date.fromisoformat(cache.counts["last_day"]), topic_counts, cache.is_current)


def recount_topics(db: Connection) -> None:
    """Count the whole corpus and cache the result."""
    change_count = labels.get_change_count(db)
    last_day = assignments.get_latest_day(db) or datetime.now(UTC).date()
    article_count = sum(count_articles_by_language(db).values())
    assignments.save_counts(
        db,
        {"last_day": last_day.isoformat(), "articles": article_count, "rows": _compute_weekly_counts(db, last_day)},
        change_count,
    )


@contextmanager
def track_topic_change(db: Connection, page_id: int) -> Iterator[None]:
    """Apply the block's change to the topics of `page_id` to the cached counts, which avoids a full recount."""
    change_count = labels.increment_change_count(db)
    cache = assignments.read_counts(db)
    if cache.change_count != change_count - 1:
        yield
        return
    if membership := read_memberships(db, [page_id]).get(page_id):
        page_id = membership.original_id  # Only the original of a story is counted.
    last_day = date.fromisoformat(cache.counts["last_day"])
    negated_rows = [
        (language, key, weeks_ago, -article_count)
        for language, key, weeks_ago, article_count in _compute_weekly_counts(db, last_day, page_id)
    ]
    yield
    rows = [*cache.counts["rows"], *negated_rows, *_compute_weekly_counts(db, last_day, page_id)]
    assignments.save_counts(db, {**cache.counts, "rows": rows}, change_count)


def _compute_weekly_counts(db: Connection, last_day: date, page_id: int | None = None) -> list[assignments.WeeklyCount]:
    tree = load_active_tree(db)
    ancestor_pairs = [(key, ancestor) for key in tree.topics for ancestor in (key, *tree.get_ancestors(key))]
    return assignments.count_by_week(db, ancestor_pairs, last_day, TREND_WEEK_COUNT, page_id)
