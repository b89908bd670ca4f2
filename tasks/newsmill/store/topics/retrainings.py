"""Queries on retrainings, and on the training articles and usage history of their models."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum

import msgspec
from sqlalchemy import Connection, Select, case, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from newsmill.store.connection import execute_sql
from newsmill.store.tables import articles, model_articles, model_uses, promotion_holds, resources, retrainings
from newsmill.topics.metrics import Evaluation

_ROLLBACK_MODEL_COUNT = 5


class RetrainingState(StrEnum):
    """The values are stored in `retrainings.state`."""

    COLLECTED = "collected"
    TRAINED = "trained"
    EVALUATED = "judged"
    SKIPPED = "skipped"
    REFUSED = "refused"
    HELD = "held"
    PROMOTED = "promoted"
    ABANDONED = "abandoned"


@dataclass(frozen=True, slots=True)
class Retraining:
    id: int
    run_id: str
    language: str
    started_at: datetime
    labelled_count: int
    state: RetrainingState
    reason: str
    current_model_id: int | None
    candidate_model_id: int | None
    current_metrics: Evaluation | None
    candidate_metrics: Evaluation | None


_RETRAININGS_QUERY = select(*(retrainings.c[field.name] for field in fields(Retraining)))


def _fetch_retrainings(db: Connection, query: Select[*tuple[object, ...]]) -> list[Retraining]:
    return [msgspec.convert(row, Retraining, from_attributes=True) for row in db.execute(query)]


def _update_retraining(db: Connection, retraining_id: int, state: RetrainingState, **values: object) -> None:
    db.execute(update(retrainings).where(retrainings.c.id == retraining_id).values(state=state.value, **values))


def lock_retraining(db: Connection, retraining_id: int) -> Retraining:
    """Return a retraining, locked against other attempts of the same task until the transaction ends."""
    return _fetch_retrainings(db, _RETRAININGS_QUERY.where(retrainings.c.id == retraining_id).with_for_update())[0]


def list_run_retrainings(db: Connection, run_id: str) -> list[Retraining]:
    query = _RETRAININGS_QUERY.where(retrainings.c.run_id == run_id).order_by(retrainings.c.language)
    return _fetch_retrainings(db, query)


def list_latest_retrainings(db: Connection, limit: int) -> list[Retraining]:
    return _fetch_retrainings(db, _RETRAININGS_QUERY.order_by(retrainings.c.id.desc()).limit(limit))


def find_model_retraining(db: Connection, resource_id: int) -> Retraining | None:
    """Return the retraining that produced the model `resource_id`, or None for an imported model."""
    query = _RETRAININGS_QUERY.where(retrainings.c.candidate_model_id == resource_id)
    return next(iter(_fetch_retrainings(db, query)), None)


def get_last_labelled_counts(db: Connection) -> dict[str, int]:
    """Return each language's number of labelled articles at its latest retraining."""
    latest_ids = select(func.max(retrainings.c.id)).group_by(retrainings.c.language).correlate(None)
    query = select(retrainings.c.language, retrainings.c.labelled_count).where(retrainings.c.id.in_(latest_ids))
    return {row.language: row.labelled_count for row in db.execute(query)}


def add_retraining(
    db: Connection, run_id: str, language: str, labelled_count: int, current_model_id: int | None, plan: bytes
) -> int:
    statement = insert(retrainings).values(
        run_id=run_id,
        language=language,
        labelled_count=labelled_count,
        state=RetrainingState.COLLECTED.value,
        current_model_id=current_model_id,
        plan=plan,
    )
    return int(db.execute(statement.returning(retrainings.c.id)).scalar_one())


def read_plan(db: Connection, retraining_id: int) -> bytes:
    return bytes(db.execute(select(retrainings.c.plan).where(retrainings.c.id == retraining_id)).scalar_one())


def save_candidate(db: Connection, retraining_id: int, candidate_model_id: int) -> None:
    _update_retraining(db, retraining_id, RetrainingState.TRAINED, candidate_model_id=candidate_model_id)


def save_metrics(
    db: Connection, retraining_id: int, current_metrics: Evaluation | None, candidate_metrics: Evaluation | None
) -> None:
    _update_retraining(
        db,
        retraining_id,
        RetrainingState.EVALUATED,
        current_metrics=msgspec.to_builtins(current_metrics),
        candidate_metrics=msgspec.to_builtins(candidate_metrics),
    )


def end_retraining(db: Connection, retraining_id: int, state: RetrainingState, reason: str) -> None:
    _update_retraining(db, retraining_id, state, reason=reason, plan=None)


def abandon_unfinished_retrainings(db: Connection, reason: str) -> None:
    statement = update(retrainings).where(retrainings.c.plan.is_not(None))
    db.execute(statement.values(state=RetrainingState.ABANDONED.value, reason=reason, plan=None))


def read_word_counts(db: Connection, page_ids: Sequence[int]) -> dict[int, int]:
    query = select(articles.c.page_id, articles.c.words).where(articles.c.page_id.in_(page_ids))
    return {row.page_id: row.words for row in db.execute(query)}


def save_training_page_ids(db: Connection, resource_id: int, page_ids: Sequence[int]) -> None:
    statement = insert(model_articles).values(resource_id=resource_id, page_ids=list(page_ids))
    updates = {"page_ids": statement.excluded.page_ids}
    db.execute(statement.on_conflict_do_update(index_elements=[model_articles.c.resource_id], set_=updates))


def read_training_page_ids(db: Connection, resource_id: int | None) -> set[int]:
    """Return the ids of a model's training articles and all their duplicates, including those stored later."""
    query = """
        WITH training AS (SELECT unnest(page_ids) AS page_id FROM model_articles WHERE resource_id = :resource_id),
             stories AS (SELECT coalesce(original_id, page_id) AS original_id
                         FROM training LEFT JOIN duplicates USING (page_id))
        TABLE stories UNION SELECT page_id FROM duplicates JOIN stories USING (original_id)"""
    return set(execute_sql(db, query, resource_id=resource_id).scalars())


def record_model_use(db: Connection, resource_id: int) -> None:
    statement = insert(model_uses).values(resource_id=resource_id, used_at=func.clock_timestamp())
    updates = {"used_at": statement.excluded.used_at}
    db.execute(statement.on_conflict_do_update(index_elements=[model_uses.c.resource_id], set_=updates))


def list_held_languages(db: Connection) -> list[str]:
    """Return the languages in which a rollback suspends automatic promotion."""
    return list(db.scalars(select(promotion_holds.c.language).order_by(promotion_holds.c.language)))


def add_hold(db: Connection, language: str) -> None:
    db.execute(insert(promotion_holds).values(language=language).on_conflict_do_nothing())


def release_hold(db: Connection, language: str) -> None:
    db.execute(delete(promotion_holds).where(promotion_holds.c.language == language))


def prune_models(db: Connection) -> None:
    """Delete old retrained models. Imported models are never deleted.

    Each language keeps its most recently active models, for rollbacks, and its newest model that was never active.
    """
    rank = func.row_number().over(
        partition_by=(resources.c.language, model_uses.c.used_at.is_(None)),
        order_by=(model_uses.c.used_at.desc(), resources.c.id.desc()),
    )
    ranking = (
        select(resources.c.id, model_uses.c.used_at, rank.label("rank"))
        .join_from(resources, retrainings, retrainings.c.candidate_model_id == resources.c.id)
        .outerjoin(model_uses, model_uses.c.resource_id == resources.c.id)
        .where(retrainings.c.plan.is_(None))
        .subquery()
    )
    max_rank = case((ranking.c.used_at.is_(None), 1), else_=1 + _ROLLBACK_MODEL_COUNT)
    expired_ids = select(ranking.c.id).where(ranking.c.rank > max_rank)
    db.execute(delete(resources).where(~resources.c.is_active, resources.c.id.in_(expired_ids)))
