"""Full-text search, and the article lists of the web UI."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    FromClause,
    Select,
    any_,
    cast,
    func,
    literal,
    select,
    tuple_,
)
from sqlalchemy.dialects.postgresql import ARRAY

from newsmill.store.bulk import format_array_literal
from newsmill.store.export.selection import Selection, build_conditions, build_duplicate_condition
from newsmill.store.tables import article_topics, articles, duplicate_groups, mentions, search_terms
from newsmill.store.topics.assignments import build_topic_probe

_MAX_SELECTIVE_MATCHES = 4000


@dataclass(frozen=True, slots=True)
class ArticleListing:
    page_id: int
    url: str
    host: str
    language: str
    title: str
    day: date
    word_count: int
    is_duplicate: bool


class EntityCount(NamedTuple):
    base: str
    kind: str
    article_count: int


def _to_bigint_array(numbers: Iterable[int]) -> ColumnElement[Any]:
    return cast(literal(format_array_literal(numbers)), ARRAY(BigInteger))


def _select_pages_with_words(word_terms: Iterable[Iterable[bytes]]) -> Select[int]:
    term_arrays = (_to_bigint_array(int.from_bytes(term, signed=True) for term in terms) for terms in word_terms)
    return select(search_terms.c.page_id).where(*map(search_terms.c.terms.overlap, term_arrays))


def _read_first_page_ids(db: Connection, index_query: Select[int], limit: int) -> list[int]:
    # Materialising hides the limit from the planner, which would otherwise scan the table for a rare term.
    matches = index_query.cte().prefix_with("MATERIALIZED")
    page_ids: list[int] = db.execute(select(func.array(select(matches).limit(limit).scalar_subquery()))).scalar_one()
    return page_ids


def find_pages_with_terms(db: Connection, terms: Iterable[bytes], limit: int) -> list[int]:
    """Return the ids of up to `limit` pages that have any of `terms`."""
    return _read_first_page_ids(db, _select_pages_with_words([terms]), limit)


def _choose_condition(db: Connection, index_query: Select[int], row_probe: ColumnElement[bool]) -> ColumnElement[bool]:
    """Return a condition on the page ids from `index_query` if it is selective, or else the equivalent `row_probe`.

    The query is run here because the planner's statistics cannot distinguish rare terms from frequent ones.
    """
    page_ids = _read_first_page_ids(db, index_query, _MAX_SELECTIVE_MATCHES + 1)
    if len(page_ids) > _MAX_SELECTIVE_MATCHES:
        return row_probe
    return articles.c.page_id == any_(_to_bigint_array(page_ids))


def _select_listings(source: FromClause) -> Select[*tuple[Any, ...]]:
    return select(
        *source.c["page_id", "url", "host", "language", "title", "day"],
        source.c.words.label("word_count"),
        build_duplicate_condition(source.c.page_id).label("is_duplicate"),
    )


def find_articles(
    db: Connection,
    selection: Selection,
    word_terms: Sequence[Collection[bytes]],
    limit: int,
    before: tuple[date, int] | None,
) -> list[ArticleListing]:
    """Return the newest articles of `selection` that have a term of every word in `word_terms`.

    `before` is the day and page id of the last article on the previous result page.
    """
    conditions = build_conditions(replace(selection, topics=None))
    conditions.append(tuple_(articles.c.day, articles.c.page_id) < (before or (date.max, 0)))
    if word_terms:
        word_query = _select_pages_with_words(word_terms)
        # OFFSET 0 prevents the planner from turning the probe into a join.
        word_probe = word_query.where(search_terms.c.page_id == articles.c.page_id).offset(0).exists()
        conditions.append(_choose_condition(db, word_query, word_probe))
    if selection.topics:
        topic_query = select(article_topics.c.page_id).where(article_topics.c.topic.in_(selection.topics))
        conditions.append(_choose_condition(db, topic_query, build_topic_probe(articles.c.page_id, selection.topics)))
    matches = (
        select(articles)
        .where(*conditions)
        .order_by(articles.c.day.desc(), articles.c.page_id.desc())
        .limit(limit)
        .subquery()
    )
    query = _select_listings(matches).order_by(matches.c.day.desc(), matches.c.page_id.desc())
    return [ArticleListing(**row) for row in db.execute(query).mappings()]


def list_articles(db: Connection, page_ids: Sequence[int]) -> list[ArticleListing]:
    query = _select_listings(articles).where(articles.c.page_id == any_(_to_bigint_array(page_ids)))
    return [ArticleListing(**row) for row in db.execute(query.order_by(articles.c.day, articles.c.url)).mappings()]


def list_duplicate_group(db: Connection, page_id: int, limit: int) -> list[ArticleListing]:
    """Return up to `limit` other members of the duplicate group of `page_id`, always including the original."""
    members = duplicate_groups.alias()
    query = (
        select(members.c.page_id)
        .join_from(duplicate_groups, members, members.c.original_id == duplicate_groups.c.original_id)
        .where(duplicate_groups.c.page_id == page_id, members.c.page_id != page_id)
        .order_by(members.c.page_id != members.c.original_id)
        .limit(limit)
    )
    return list_articles(db, db.scalars(query).all())


def list_top_entities(db: Connection, page_ids: Sequence[int], limit: int) -> list[EntityCount]:
    """Return the `limit` entities that the most articles in `page_ids` mention."""
    base_form, article_count = func.min(mentions.c.base).label("base"), func.count().label("article_count")
    query = (
        select(base_form, mentions.c.kind, article_count)
        .where(mentions.c.page_id == any_(_to_bigint_array(page_ids)))
        .group_by(mentions.c.kind, mentions.c.key)
        .order_by(article_count.desc(), base_form)
        .limit(limit)
    )
    return [EntityCount(**row) for row in db.execute(query).mappings()]
