"""Fits a log-linear model that ranks candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from newsmill.lemmas.hashing import WEIGHT_COUNT, WEIGHT_SCALE, Array, compute_weight_indices

_EPOCH_COUNT = 3
_WEIGHT_DECAY = 0.1


@dataclass(frozen=True, slots=True)
class RankingData:
    """Candidates, and queries that each select one from a contiguous range of them."""

    weight_indices: Array  # One row per candidate.
    queries: Array  # One row per query: the start and end of its range, and the correct candidate.
    query_weights: Array


def stack_weight_indices(features: Iterable[Array]) -> Array:
    return np.stack(
        [
            compute_weight_indices(feature, feature_index).astype(np.int32)
            for feature_index, feature in enumerate(features)
        ],
        axis=-1,
    )


@njit(cache=True)
def _run_adagrad_pass(
    weight_indices: Array, queries: Array, query_weights: Array, state: Array, learning_rate: float
) -> None:
    """Minimise the softmax loss over `queries`. `state` has each weight and its sum of squared gradients."""
    odds = np.zeros(256)
    for query_index in range(len(queries)):
        start, end, correct_candidate = queries[query_index, 0], queries[query_index, 1], queries[query_index, 2]
        total = 0.0
        for candidate in range(start, end):
            score = 0.0
            for weight_index in weight_indices[candidate]:
                score += state[weight_index, 0]
            odds[candidate - start] = np.exp(score)
            total += odds[candidate - start]
        for candidate in range(start, end):
            error = query_weights[query_index] * (odds[candidate - start] / total - (candidate == correct_candidate))
            if abs(error) > 1e-3:
                for weight_index in weight_indices[candidate]:
                    gradient = error + _WEIGHT_DECAY * abs(error) * state[weight_index, 0]
                    state[weight_index, 1] += gradient * gradient
                    state[weight_index, 0] -= learning_rate * gradient / np.sqrt(state[weight_index, 1])


def fit(datasets: Sequence[RankingData], learning_rate: float) -> Array:
    state, rng = np.zeros((WEIGHT_COUNT, 2), np.float32), np.random.RandomState(0)
    state[:, 1] = 1
    orders = [[rng.permutation(len(dataset.queries)) for dataset in datasets] for _ in range(_EPOCH_COUNT)]
    for order in orders:
        # Interleaving the datasets prevents a bias towards the last one.
        for round_index in range(20):
            for dataset, permutation in zip(datasets, order, strict=True):
                query_indices = permutation[round_index::20]
                _run_adagrad_pass(
                    dataset.weight_indices,
                    dataset.queries[query_indices],
                    dataset.query_weights[query_indices],
                    state,
                    learning_rate,
                )
    weights: Array = np.round(state[:, 0] * WEIGHT_SCALE).astype(np.int16)
    return weights
