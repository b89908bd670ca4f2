"""Training of the default classifier. The rescorer is trained on out-of-fold features of the base models."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from newsmill.topics.classifier.base_models import ArticleInputs, BaseModels, build_score_matrix
from newsmill.topics.classifier.calibration import Calibration
from newsmill.topics.classifier.centroids import embed_openings
from newsmill.topics.classifier.features import FeatureCounts, Vocabulary, count_features
from newsmill.topics.classifier.model import Classifier
from newsmill.topics.classifier.rescorer import Rescorer
from newsmill.topics.classifier.sparse import IndexArray
from newsmill.topics.examples import Example, list_topics

_FOLD_COUNT, _MAX_HOLDOUT_ARTICLES = 5, 10_000
_MAX_FOLD_ARTICLES = 50_000  # The margin distribution barely changes beyond this training set size.
_SMALL_GROUP_COUNTS = range(3, 16)
_BATCH_SIZE = 1000
# With more examples of a closed set of topics, embeddings add little accuracy for the time that they take.
_MAX_EMBEDDED_ARTICLES = 5000


def _assign_groups(labels: NDArray[np.bool_], use_rarest: bool) -> IndexArray:
    """Return each article's rarest topic if `use_rarest`, otherwise its most frequent; -1 if it has none."""
    groups, topic_sizes = np.full(len(labels), -1), labels.sum(0)
    for topic in np.argsort(-topic_sizes if use_rarest else topic_sizes, kind="stable"):
        groups[labels[:, topic]] = topic
    return groups


def _subsample_rows(mask: NDArray[np.bool_], max_rows: int) -> IndexArray:
    rows = np.flatnonzero(mask)
    return rows[:: len(rows) // (max_rows + 1) + 1].copy()


def _generate_folds(labels: NDArray[np.bool_], is_open_ended: bool) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Yield pairs of training rows and holdout rows.

    Each topic's articles are split into contiguous runs in input order, so that a story's follow-ups stay in one fold,
    as they do in production. A large collection uses only some of the folds.
    """
    groups, fold_count = _assign_groups(labels, use_rarest=True), max(_FOLD_COUNT, len(labels) // _MAX_HOLDOUT_ARTICLES)
    folds = np.zeros(len(labels), np.int64)
    for topic in np.unique(groups):
        group_rows = np.flatnonzero(groups == topic)
        folds[group_rows] = (np.arange(len(group_rows)) * fold_count // len(group_rows) + topic) % fold_count
    holdout_count = 0
    for fold in np.unique(folds):
        if holdout_count < 0.9 * _MAX_HOLDOUT_ARTICLES and (folds != fold).any():
            holdout_count += (folds == fold).sum()
            yield _subsample_rows(folds != fold, _MAX_FOLD_ARTICLES), np.flatnonzero(folds == fold)
    # A model with few topic groups would assign one to any article. Holding out a whole group gives the rescorer
    # out-of-domain examples.
    groups = _assign_groups(labels, use_rarest=False)
    group_ids, group_sizes = np.unique(groups, return_counts=True)
    if is_open_ended and len(group_ids) in _SMALL_GROUP_COUNTS:
        for fold, group_id in enumerate(group_ids[np.argsort(-group_sizes, kind="stable")][:_FOLD_COUNT]):
            is_held_out = (groups == group_id) | (folds == fold)
            if not is_held_out.all():
                yield (
                    _subsample_rows(~is_held_out, _MAX_FOLD_ARTICLES),
                    _subsample_rows(is_held_out, _MAX_HOLDOUT_ARTICLES // _FOLD_COUNT),
                )


def _fit_rescorer(
    inputs: ArticleInputs, labels: NDArray[np.bool_], feature_count: int, is_open_ended: bool
) -> tuple[Rescorer, Calibration]:
    fold_features, fold_labels = [], []
    for training_rows, holdout_rows in list(_generate_folds(labels, is_open_ended)) or [(np.arange(len(labels)),) * 2]:
        base_models = BaseModels.fit(inputs, training_rows, labels, feature_count)
        candidates, features = base_models.compute_candidate_features(inputs, holdout_rows)
        fold_features.append(features)
        fold_labels.append(labels[holdout_rows[:, None], candidates] & labels[training_rows].max(axis=0)[candidates])
    features, candidate_labels = np.concatenate(fold_features), np.concatenate(fold_labels)
    rescorer = Rescorer.fit(features, candidate_labels)
    return rescorer, Calibration.fit(rescorer.predict_probabilities(features), candidate_labels)


def train_classifier(
    examples: Iterable[Example], is_open_ended: bool = False, similar_model: Classifier | None = None
) -> Classifier:
    """Train on a stream of `examples`, preferably ordered oldest first.

    Set `is_open_ended` if the model will receive articles on other topics too. The rescorer and the calibration of
    `similar_model` are reused if it has the same features, which saves most of the training time.
    """
    batches, embedding_batches, example_topics, starter_scores = [], [], [], []
    uses_embeddings = True
    for batch in batched(examples, _BATCH_SIZE):
        texts = [example.text for example in batch]
        counts = count_features(texts)
        batches.append(FeatureCounts(counts.starts, counts.keys.copy(), counts.frequencies.copy()))
        example_topics += [tuple(example.topics) for example in batch]
        starter_scores += [example.starter_scores for example in batch if example.starter_scores is not None]
        if uses_embeddings := is_open_ended or len(example_topics) <= _MAX_EMBEDDED_ARTICLES:
            embedding_batches.append(embed_openings(texts))
    topics = list_topics(example_topics)
    index_by_topic = {topic: index for index, topic in enumerate(topics)}
    labels = np.zeros((len(example_topics), len(topics)), np.bool_)
    for row, row_topics in enumerate(example_topics):
        labels[row, [index_by_topic[topic] for topic in row_topics]] = True
    vocabulary = Vocabulary.fit(batches)
    inputs = ArticleInputs(
        vocabulary.vectorise(batches),
        np.concatenate(embedding_batches) if uses_embeddings else None,
        build_score_matrix(starter_scores, topics) if starter_scores else None,
    )
    feature_count, uses_starter_scores = len(vocabulary.keys), bool(starter_scores)
    if (
        similar_model
        and bool(similar_model.base_models.centroids) == uses_embeddings
        and similar_model.uses_starter_scores == uses_starter_scores
    ):
        rescorer, calibration = similar_model.rescorer, similar_model.calibration
    else:
        rescorer, calibration = _fit_rescorer(inputs, labels, feature_count, is_open_ended)
    base_models = BaseModels.fit(inputs, np.arange(len(labels)), labels, feature_count)
    return Classifier(topics, vocabulary, base_models, rescorer, is_open_ended, calibration, uses_starter_scores)
