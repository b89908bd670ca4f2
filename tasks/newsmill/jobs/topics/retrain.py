"""The steps of retraining: collect, train, evaluate and promote.

Each step is one transaction that advances the state of a row in `retrainings`, so it is atomic and idempotent.
The DAG looks up `train`, `evaluate` and `promote` by their task ids.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import batched

import msgspec
from sqlalchemy import Connection

from newsmill.formats.model_file import pack_model, unpack_model
from newsmill.jobs.corpus.models import get_model_name, load_topic_model, switch_model
from newsmill.jobs.engine.resource_cache import ResourceCache
from newsmill.jobs.topics.active_tree import load_active_tree, parse_tree
from newsmill.jobs.topics.training_data import (
    build_neighbours,
    read_classifier_inputs,
    read_scored_examples,
    select_training_sample,
)
from newsmill.store import resources, work_queue
from newsmill.store.connection import connect
from newsmill.store.topics import retrainings
from newsmill.store.topics.labels import count_labelled_stories
from newsmill.store.topics.retrainings import Retraining, RetrainingState
from newsmill.topics import sampling
from newsmill.topics.assignment import TopicAssigner
from newsmill.topics.classifier.model import Classifier
from newsmill.topics.classifier.training import train_classifier
from newsmill.topics.label_mapping import map_labels_to_tree
from newsmill.topics.metrics import ArticleResult, Evaluation, evaluate_results
from newsmill.topics.sampling import LabelledArticle
from newsmill.topics.starter.model import get_starter_model
from newsmill.topics.taxonomy.tree import Tree

log = logging.getLogger(__name__)

_EVALUATION_BATCH_SIZE = 500


# Plans are stored as MessagePack maps, so `rename` keeps the released key.
class Plan(msgspec.Struct, frozen=True, rename={"holdout_ids": "held_out"}):
    """The inputs of a retraining, fixed when it starts."""

    articles: list[LabelledArticle]
    holdout_ids: set[int]  # Empty if the candidate is to be promoted without a comparison.
    tree: bytes

    @property
    def training_articles(self) -> list[LabelledArticle]:
        return [article for article in self.articles if article.page_id not in self.holdout_ids]


def _get_active_model_id(db: Connection, language: str) -> int | None:
    return resources.get_resource_id(resources.read_active_resource_ids(db), "topics", language)


def _finish_retraining(db: Connection, retraining_id: int, state: RetrainingState, reason: str) -> None:
    log.info("%s: %s", state, reason)
    retrainings.end_retraining(db, retraining_id, state, reason)
    retrainings.prune_models(db)


def collect(run_id: str, force: bool = False) -> list[int]:
    """Plan a retraining for each language that has labels, and return the ids of those that are not skipped."""
    with connect() as db:
        if not retrainings.list_run_retrainings(db, run_id):
            retrainings.abandon_unfinished_retrainings(db, "its run never finished.")
            retrainings.prune_models(db)
            for language, labelled_count in sorted(count_labelled_stories(db).items()):
                _plan_retraining(db, run_id, language, labelled_count, force)
            db.commit()
        run_retrainings = retrainings.list_run_retrainings(db, run_id)
    if not run_retrainings:
        log.info("Skipped: no article has a publisher label or a correction.")
    return [retraining.id for retraining in run_retrainings if retraining.state != RetrainingState.SKIPPED]


def _plan_retraining(db: Connection, run_id: str, language: str, labelled_count: int, force: bool) -> None:
    articles, current_model_id = select_training_sample(db, language), _get_active_model_id(db, language)
    holdout_ids = (
        [] if force else sampling.select_holdout_ids(articles, retrainings.read_training_page_ids(db, current_model_id))
    )
    plan = Plan(articles, set(holdout_ids), load_active_tree(db).dump())
    retraining_id = retrainings.add_retraining(
        db, run_id, language, labelled_count, current_model_id, msgspec.msgpack.encode(plan)
    )
    log.info(
        "%s: %d labelled articles, %d sampled, %d held out", language, labelled_count, len(articles), len(holdout_ids)
    )
    if len(articles) < sampling.MIN_ARTICLES:
        reason = f"training needs {sampling.MIN_ARTICLES} labelled articles, and there are {len(articles)}."
    elif not (holdout_ids or force):
        reason = (
            f"a comparison needs {sampling.MIN_ARTICLES} labelled articles that {get_model_name(current_model_id)} "
            "has not seen, and fewer have come. `newsmill retrain --force` trains without one."
        )
    elif not sampling.has_separable_topics(plan.training_articles):
        reason = (
            f"training needs two topics with {sampling.compute_min_examples(len(articles))} labelled articles each."
        )
    else:
        return
    _finish_retraining(db, retraining_id, RetrainingState.SKIPPED, reason)


@contextmanager
def _open_step_transaction(retraining_id: int) -> Iterator[tuple[Connection, Retraining]]:
    with connect() as db:
        yield db, retrainings.lock_retraining(db, retraining_id)
        db.commit()


def _load_plan(db: Connection, retraining: Retraining) -> Plan:
    return msgspec.msgpack.decode(retrainings.read_plan(db, retraining.id), type=Plan)


def _train_model(
    db: Connection, retraining: Retraining, articles: Sequence[LabelledArticle], tree: Tree
) -> tuple[bytes, dict[str, object]]:
    """Train on `articles`, and return the model file and its details. An existing candidate's rescorer is reused."""
    starter, trainable_topics = get_starter_model(tree, retraining.language), sampling.find_trainable_topics(articles)
    candidate = None
    if retraining.candidate_model_id:
        candidate = Classifier.from_file(unpack_model(resources.read_resource_data(db, retraining.candidate_model_id)))
    examples = read_scored_examples(
        db, (LabelledArticle(page_id, labels & trainable_topics) for page_id, labels in articles), starter
    )
    model = train_classifier(examples, is_open_ended=True, similar_model=candidate).to_file(retraining.language)
    neighbours = build_neighbours(db, articles, starter)
    model = replace(
        model,
        meta={**model.meta, "neighbour_topics": neighbours.topics},
        arrays={**model.arrays, **neighbours.to_arrays()},
    )
    details = {"origin": "retrained", "articles": len(articles), "topics": len(trainable_topics)}
    return pack_model(map_labels_to_tree(model, tree, sampling.find_implied_topics(articles, tree))), details


def train(retraining_id: int) -> None:
    """Train and store a candidate model, excluding the held-out articles."""
    with _open_step_transaction(retraining_id) as (db, retraining):
        if retraining.state == RetrainingState.COLLECTED:
            plan = _load_plan(db, retraining)
            model_data, details = _train_model(db, retraining, plan.training_articles, parse_tree(plan.tree))
            candidate_id = resources.add_resource(db, "topics", retraining.language, model_data, details)
            retrainings.save_training_page_ids(
                db, candidate_id, [article.page_id for article in plan.training_articles]
            )
            retrainings.save_candidate(db, retraining_id, candidate_id)


def evaluate(retraining_id: int) -> None:
    """Evaluate the current and candidate models on the held-out articles, each combined with the starter model."""
    with _open_step_transaction(retraining_id) as (db, retraining):
        if retraining.state == RetrainingState.TRAINED:
            plan = _load_plan(db, retraining)
            current_metrics, candidate_metrics = (
                _evaluate_models(db, retraining, plan) if plan.holdout_ids else (None, None)
            )
            retrainings.save_metrics(db, retraining_id, current_metrics, candidate_metrics)


def _evaluate_models(db: Connection, retraining: Retraining, plan: Plan) -> list[Evaluation]:
    tree, language = parse_tree(plan.tree), retraining.language
    models = [
        load_topic_model(db, model_id) for model_id in (retraining.current_model_id, retraining.candidate_model_id)
    ]
    # Publishers rarely tag the topics that neither model knows, so the labels cannot evaluate those.
    evaluated_topics = frozenset(tree.topics).intersection(
        topic for model in models if model for topic in model.known_topics
    )
    expected_topics = {
        page_id: topics & evaluated_topics for page_id, topics in plan.articles if page_id in plan.holdout_ids
    }
    results_by_model: list[list[ArticleResult]] = [[], []]
    resource_cache = ResourceCache()
    for batch in batched(expected_topics, _EVALUATION_BATCH_SIZE):
        articles = read_classifier_inputs(db, batch, language, resource_cache)
        for model, results in zip(models, results_by_model, strict=True):
            assignment_lists = TopicAssigner(tree, language, model).assign_topics(list(articles.values()))
            for page_id, assignments in zip(articles, assignment_lists, strict=True):
                assigned_keys = (
                    key
                    for assignment in assignments
                    for key in (assignment.topic, *tree.get_ancestors(assignment.topic))
                )
                topics = [key for key in dict.fromkeys(assigned_keys) if key in evaluated_topics]
                results.append(ArticleResult(topics, topics, expected_topics[page_id]))
    return [evaluate_results(results) for results in results_by_model]


def _decide_promotion(retraining: Retraining) -> tuple[bool, str]:
    """Return whether to promote the candidate, and the reason to store."""
    current_metrics, candidate_metrics = retraining.current_metrics, retraining.candidate_metrics
    candidate_name, baseline_name = (
        f"model {retraining.candidate_model_id}",
        get_model_name(retraining.current_model_id),
    )
    if not (current_metrics and candidate_metrics):
        return True, f"{candidate_name} replaces {baseline_name} without a comparison."
    if not candidate_metrics.article_count:
        return False, "the held-out articles are being processed again, so nothing could be compared."
    reason = (
        f"{candidate_name} has micro-F1 {candidate_metrics.micro.f1:.3f} against {current_metrics.micro.f1:.3f} "
        f"for {baseline_name}, on the {candidate_metrics.article_count:,} newest articles that neither had seen."
    )
    return candidate_metrics.micro.f1 >= current_metrics.micro.f1, reason


def promote(retraining_id: int) -> None:
    """Activate the candidate if it is no worse than the current model and no hold applies.

    It is first retrained on all articles.
    """
    with _open_step_transaction(retraining_id) as (db, retraining):
        if retraining.state != RetrainingState.EVALUATED or not (candidate_id := retraining.candidate_model_id):
            return
        should_promote, reason = _decide_promotion(retraining)
        if not should_promote:
            _finish_retraining(db, retraining_id, RetrainingState.REFUSED, reason)
            return
        plan = _load_plan(db, retraining)
        final_model = _train_model(db, retraining, plan.articles, parse_tree(plan.tree)) if plan.holdout_ids else None
        work_queue.lock_all_pages(db)
        if _get_active_model_id(db, retraining.language) != retraining.current_model_id:
            _finish_retraining(
                db, retraining_id, RetrainingState.ABANDONED, "another model was put to use meanwhile, and it stays."
            )
            return
        if final_model:
            resources.replace_resource(db, candidate_id, *final_model)
            retrainings.save_training_page_ids(db, candidate_id, [article.page_id for article in plan.articles])
        # A retraining without a holdout set was forced by the user, who may promote despite a hold.
        if plan.holdout_ids and retraining.language in retrainings.list_held_languages(db):
            reason += f" Your rollback holds; `newsmill models use {candidate_id}` promotes it."
            _finish_retraining(db, retraining_id, RetrainingState.HELD, reason)
            return
        switch_model(db, candidate_id)
        _finish_retraining(db, retraining_id, RetrainingState.PROMOTED, reason)
