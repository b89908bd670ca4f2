"""Queries that select and count the articles of an export."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from sqlalchemy import (
    REAL,
    ColumnElement,
    Connection,
    ScalarSelect,
    Select,
    Subquery,
    Table,
    and_,
    any_,
    case,
    cast,
    exists,
    func,
    or_,
    select,
    true,
    union_all,
)
from sqlalchemy.dialects.postgresql import distinct_on

from newsmill.store.connection import execute_sql
from newsmill.store.tables import (
    article_topics,
    articles,
    duplicate_groups,
    duplicates,
    failures,
    layers,
    mentions,
    sketches,
    work,
)

_BATCH_SIZE = 500


@dataclass(frozen=True, slots=True)
class Selection:
    """Filters on articles. An article must match every field that is not None, and any one entry of a list."""

    language: str | None = None
    topics: list[str] | None = None  # Includes all subtopics, as does `excluded_topics`.
    excluded_topics: list[str] | None = None
    min_score: float | None = None
    since: date | None = None
    until: date | None = None
    hosts: list[str] | None = None
    mention_keys: list[str] | None = None


class SelectedArticle(NamedTuple):
    page_id: int
    url: str
    language: str


@dataclass(frozen=True, slots=True)
class OmittedCounts:
    """Numbers of pages that may match a selection but are not exported."""

    duplicate_count: int
    # Topic and entity filters cannot be applied to unfinished pages, and no filter to those not yet cleaned.
    pending_count: int
    failed_count: int


def _select_missing_layers(queue: Table) -> Select[int]:
    """Select the pages in `queue` that lack the layer of that stage. A stale layer can still be exported."""
    has_layer = exists().where(layers.c.page_id == queue.c.page_id, layers.c.stage == queue.c.stage)
    return select(queue.c.page_id).where(~has_layer)


def _build_finished_condition() -> ColumnElement[bool]:
    unfinished_pages = union_all(_select_missing_layers(work), _select_missing_layers(failures)).subquery()
    return ~exists().where(unfinished_pages.c.page_id == articles.c.page_id)


def _build_host_condition(hosts: Sequence[str]) -> ColumnElement[bool]:
    """Return a condition that matches `hosts` and their subdomains."""
    patterns = ["%." + host.replace("_", "\\_") for host in hosts]
    return ("." + articles.c.host).like(any_(func.array(select(func.unnest(patterns)).scalar_subquery())))


def build_duplicate_condition(page_id_column: ColumnElement[int]) -> ColumnElement[bool]:
    return exists().where(duplicates.c.page_id == page_id_column)


def _build_group_topic_condition(topics: Sequence[str]) -> ColumnElement[bool]:
    """Return the condition that any member of the article's duplicate group has one of `topics`."""
    members = duplicate_groups.alias("members")
    original_ids = (
        select(members.c.original_id)
        .join_from(members, article_topics, article_topics.c.page_id == members.c.page_id)
        .where(article_topics.c.topic.in_(topics))
    )
    return exists().where(
        duplicate_groups.c.page_id == articles.c.page_id, duplicate_groups.c.original_id.in_(original_ids)
    )


def build_conditions(selection: Selection) -> list[ColumnElement[bool]]:
    """Return the conditions on `articles` that implement `selection`."""
    conditions: list[ColumnElement[bool]] = []
    has_topic = exists().where(article_topics.c.page_id == articles.c.page_id)
    if selection.language is not None:
        conditions.append(articles.c.language == selection.language)
    if selection.excluded_topics is not None:
        conditions.append(~has_topic.where(article_topics.c.topic.in_(selection.excluded_topics)))
        conditions.append(~_build_group_topic_condition(selection.excluded_topics))
    if selection.since is not None:
        conditions.append(articles.c.day >= selection.since)
    if selection.until is not None:
        conditions.append(articles.c.day <= selection.until)
    if selection.hosts is not None:
        conditions.append(_build_host_condition(selection.hosts))
    if selection.mention_keys is not None:
        has_mention = exists().where(mentions.c.page_id == articles.c.page_id)
        conditions.append(has_mention.where(mentions.c.key.in_(selection.mention_keys)))
    topic_conditions: list[ColumnElement[bool]] = []
    if selection.topics is not None:
        topic_conditions.append(article_topics.c.topic.in_(selection.topics))
    if selection.min_score is not None:
        topic_conditions.append(article_topics.c.score >= cast(selection.min_score, REAL))
    if topic_conditions:
        conditions.append(has_topic.where(*topic_conditions))
    return conditions


def begin_snapshot(db: Connection) -> None:
    """Begin a read-only transaction that reads one snapshot. `db` must have no open transaction."""
    execute_sql(db, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL cursor_tuple_fraction = 1")


def _select_story_members(selection: Selection) -> Subquery:
    """Select the finished articles of `selection`, each with the id of its story and its priority in that story."""
    sort_key = select(sketches.c.sort_key).where(sketches.c.page_id == duplicates.c.page_id).scalar_subquery()
    return (
        select(
            *articles.c["page_id", "url", "language", "day"],
            func.coalesce(duplicates.c.original_id, articles.c.page_id).label("story_id"),
            case((duplicates.c.page_id.is_not(None), sort_key)).label("sort_key"),
        )
        .outerjoin_from(articles, duplicates, duplicates.c.page_id == articles.c.page_id)
        .where(*build_conditions(selection), _build_finished_condition())
        .subquery()
    )


def has_articles(db: Connection, selection: Selection) -> bool:
    return db.execute(select(select(_select_story_members(selection)).exists())).scalar_one()


def select_articles(db: Connection, selection: Selection) -> Iterator[list[SelectedArticle]]:
    """Yield the finished articles of `selection` in batches, ordered by day and URL.

    Of the matching members of a duplicate group, only the original is yielded, or else the longest.
    """
    members = _select_story_members(selection)
    stories = (
        select(members)
        .ext(distinct_on(members.c.story_id))
        .order_by(members.c.story_id, members.c.sort_key.nulls_first())
        .subquery()
    )
    query = (
        select(*stories.c[SelectedArticle._fields])
        .order_by(stories.c.day, stories.c.url.collate("C"))
        .execution_options(yield_per=_BATCH_SIZE)
    )
    for rows in db.execute(query).partitions(_BATCH_SIZE):
        yield list(map(SelectedArticle._make, rows))


def count_omitted_articles(db: Connection, selection: Selection) -> OmittedCounts:
    metadata_selection = replace(selection, topics=None, excluded_topics=None, min_score=None, mention_keys=None)
    is_candidate = or_(articles.c.page_id.is_(None), and_(true(), *build_conditions(metadata_selection)))

    def build_unfinished_count(queue: Table) -> ScalarSelect[int]:
        unfinished_pages = _select_missing_layers(queue).subquery()
        return (
            select(func.count(unfinished_pages.c.page_id.distinct()))
            .outerjoin_from(unfinished_pages, articles, articles.c.page_id == unfinished_pages.c.page_id)
            .where(is_candidate)
            .scalar_subquery()
        )

    members = _select_story_members(selection)
    duplicate_count = select(func.count() - func.count(members.c.story_id.distinct())).scalar_subquery()
    query = select(
        duplicate_count.label("duplicate_count"),
        build_unfinished_count(work).label("pending_count"),
        build_unfinished_count(failures).label("failed_count"),
    )
    return OmittedCounts(**db.execute(query).mappings().one())


def count_stale_pages(db: Connection) -> int:
    """Return the number of pages with a layer that is enqueued for recomputation."""
    is_same_layer = and_(layers.c.page_id == work.c.page_id, layers.c.stage == work.c.stage)
    return db.execute(select(func.count(work.c.page_id.distinct())).join_from(work, layers, is_same_layer)).scalar_one()


def has_host(db: Connection, host: str) -> bool:
    return bool(db.scalar(select(select(articles.c.page_id).where(_build_host_condition([host])).exists())))


def has_language(db: Connection, language: str) -> bool:
    return bool(db.scalar(select(exists().where(articles.c.language == language))))


def sample_article_topics(db: Connection, language: str, sample_size: int = 2000) -> list[list[str]]:
    """Return the topics of each of `sample_size` articles in `language`, sampled deterministically by URL hash."""
    sample = (
        select(articles.c.page_id)
        .where(articles.c.language == language)
        .order_by(func.md5(articles.c.url))
        .limit(sample_size)
        .subquery()
    )
    topics = select(article_topics.c.topic).where(article_topics.c.page_id == sample.c.page_id).scalar_subquery()
    return list(db.scalars(select(func.array(topics)).select_from(sample)))
