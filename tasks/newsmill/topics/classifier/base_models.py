"""The classifier's first stage: selects each article's candidate topics and computes their features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.topics.classifier.centroids import Centroids
from newsmill.topics.classifier.linear import fit_linear
from newsmill.topics.classifier.neighbours import Neighbours
from newsmill.topics.classifier.sparse import FloatArray, IndexArray, Postings, Vectors, Weights
from newsmill.topics.embeddings.model import Embeddings

CANDIDATE_COUNT = 16


class ArticleInputs(NamedTuple):
    """The representations of a set of articles. A model takes those that it was trained with."""

    vectors: Vectors
    embeddings: Embeddings | None
    starter_scores: FloatArray | None  # By article and topic.


def build_score_matrix(scores: Sequence[Mapping[str, float]], topics: Sequence[str]) -> FloatArray:
    index_by_topic = {topic: index for index, topic in enumerate(topics)}
    matrix = np.zeros((len(scores), len(topics)), np.float32)
    for row, row_scores in enumerate(scores):
        for topic in row_scores.keys() & index_by_topic.keys():
            matrix[row, index_by_topic[topic]] = row_scores[topic]
    return matrix


@njit(cache=True, fastmath=True)
def _compute_cooccurrence_features(candidates, probabilities, conditional_probabilities, pmi, out):  # type: ignore[no-untyped-def]
    """Write each candidate's label co-occurrence features to `out`, weighted by `probabilities`."""
    for row in range(len(candidates)):
        for index, topic in enumerate(candidates[row]):
            max_support = total_support = total_implied = max_missing = total_pmi = min_pmi = max_pmi = np.float32(0)
            for other_index, other_topic in enumerate(candidates[row]):
                probability = probabilities[row, other_index]
                support, weighted_pmi = (
                    conditional_probabilities[other_topic, topic] * probability,
                    pmi[topic, other_topic] * probability,
                )
                max_support, total_support = max(max_support, support), total_support + support
                total_implied += conditional_probabilities[topic, other_topic] * probability
                max_missing = max(
                    max_missing, conditional_probabilities[topic, other_topic] * (np.float32(1) - probability)
                )
                total_pmi, min_pmi, max_pmi = (
                    total_pmi + weighted_pmi,
                    min(min_pmi, weighted_pmi),
                    max(max_pmi, weighted_pmi),
                )
            for feature_index, value in enumerate(
                (max_support, total_support, total_implied, max_missing, total_pmi, min_pmi, max_pmi)
            ):
                out[feature_index, row, index] = value


@dataclass(frozen=True)
class BaseModels:
    """The linear models, the nearest-neighbour index, the centroids and the label co-occurrence counts."""

    weights: Weights
    bias: FloatArray
    neighbours: Neighbours
    cooccurrences: NDArray[np.int32]  # Training article counts by topic pair; the diagonal has per-topic counts.
    article_count: int
    centroids: Centroids | None

    @classmethod
    def fit(cls, inputs: ArticleInputs, rows: IndexArray, labels: NDArray[np.bool_], feature_count: int) -> BaseModels:
        cooccurrences = np.array([labels[rows[column[rows]]].sum(0) for column in labels.T], np.int32)
        weights, bias = fit_linear(inputs.vectors, rows, labels, feature_count)
        neighbours = Neighbours.fit(inputs.vectors, rows, labels, feature_count)
        centroids = None if inputs.embeddings is None else Centroids.fit(inputs.embeddings[rows], labels[rows])
        return cls(Weights(weights, len(bias)), bias, neighbours, cooccurrences, len(rows), centroids)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], article_count: int, feature_count: int, topic_count: int
    ) -> BaseModels:
        labels = arrays["neighbour_labels"].reshape(-1, -(-topic_count // 8))
        neighbours = Neighbours(Postings.from_arrays(arrays, "neighbour", feature_count, len(labels)), labels)
        bias, cooccurrences = arrays["bias"].reshape(topic_count), arrays["together"].reshape(topic_count, topic_count)
        weights = Weights(Postings.from_arrays(arrays, "linear", feature_count, topic_count), topic_count)
        centroids = Centroids.from_arrays(arrays, topic_count) if "embedding_mean" in arrays else None
        return cls(weights, bias, neighbours, cooccurrences, article_count, centroids)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "bias": self.bias,
            "together": self.cooccurrences,
            "neighbour_labels": self.neighbours.labels,
        }
        arrays |= self.centroids.to_arrays() if self.centroids else {}
        return arrays | self.weights.postings.to_arrays("linear") | self.neighbours.postings.to_arrays("neighbour")

    @cached_property
    def _association_matrices(self) -> tuple[FloatArray, FloatArray]:
        """The matrices of P(column topic | row topic) and of pointwise mutual information."""
        cooccurrences = self.cooccurrences.astype(np.float32)
        topic_sizes = cooccurrences.diagonal()
        conditional_probabilities = cooccurrences / (topic_sizes[:, None] + 3)
        pmi = np.log((cooccurrences + 0.5) / (np.outer(topic_sizes, topic_sizes / self.article_count) + 0.5))
        np.fill_diagonal(conditional_probabilities, 0)
        np.fill_diagonal(pmi, 0)
        return conditional_probabilities, pmi

    def compute_candidate_features(self, inputs: ArticleInputs, rows: IndexArray) -> tuple[IndexArray, FloatArray]:
        """Return each row's candidate topics, and a feature vector per candidate whose first element is its margin."""
        vectors, embeddings, starter_scores = inputs
        all_margins = self.weights.multiply(vectors, rows) + self.bias
        priorities = all_margins if starter_scores is None else all_margins + starter_scores[rows] / 2
        candidates = np.ascontiguousarray(np.argsort(-priorities)[:, :CANDIDATE_COUNT])
        margins = np.take_along_axis(all_margins, candidates, 1)
        probabilities = 0.5 + 0.5 * np.tanh(2.5 * (margins + 0.25))
        cooccurrence_features = np.empty((7, *margins.shape), np.float32)
        _compute_cooccurrence_features(candidates, probabilities, *self._association_matrices, cooccurrence_features)
        ranks = np.log1p(np.arange(margins.shape[1]))
        top_margins = [margins[:, [min(rank, margins.shape[1] - 1)]] for rank in range(3)]
        competitor_mass = probabilities.sum(1, keepdims=True) - probabilities
        # Scaled down, so that the final model's 20% larger training set barely shifts it relative to a fold's.
        topic_sizes = np.log1p(self.cooccurrences.diagonal())[candidates] / 10
        lengths = np.log1p(vectors.starts[rows + 1] - vectors.starts[rows])[:, None]
        features = [
            margins,
            ranks,
            margins - top_margins[0],
            *top_margins,
            competitor_mass,
            topic_sizes,
            lengths,
            *cooccurrence_features,
        ]
        features += self.neighbours.compute_vote_features(vectors, rows, candidates)
        if self.centroids and embeddings is not None:
            features += self.centroids.compute_similarity_features(embeddings[rows], candidates)
        if starter_scores is not None:
            candidate_scores = np.take_along_axis(starter_scores[rows], candidates, 1)
            features += [
                4 * candidate_scores,
                np.log(candidate_scores + 0.01),
                starter_scores[rows].max(1, keepdims=True),
            ]
        return candidates, np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
