"""Gradients of the network's linear-chain conditional random field loss."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.entities.hashing import Floats, Ints

type Potentials = NDArray[np.float64]


@njit(cache=True, fastmath=True)
def _compute_forward_messages(emissions: Potentials, transition_potentials: Potentials) -> Potentials:
    """Return each token's unnormalised label probabilities, given the preceding tokens."""
    label_count = emissions.shape[1]
    messages = np.zeros_like(emissions)
    for label in range(label_count):
        messages[0, label] = transition_potentials[label_count, label]
    for token in range(1, len(emissions)):
        total = 1e-300
        for previous_label in range(label_count):
            total += messages[token - 1, previous_label] * emissions[token - 1, previous_label]
        for previous_label in range(label_count):
            weight = messages[token - 1, previous_label] * emissions[token - 1, previous_label] / total
            for label in range(label_count):
                messages[token, label] += weight * transition_potentials[previous_label, label]
    return messages


@njit(cache=True, fastmath=True)
def _compute_marginals(
    emissions: Potentials,
    transition_potentials: Potentials,
    reverse_potentials: Potentials,
    marginals: Floats,
    pair_counts: Potentials,
) -> None:
    """Write one sentence's label probabilities to `marginals`.

    Add each transition's expected count, divided by its potential, to `pair_counts`.
    """
    label_count, last_token = emissions.shape[1], len(emissions) - 1
    forward_messages = _compute_forward_messages(emissions, transition_potentials)
    backward_messages = _compute_forward_messages(emissions[::-1].copy(), reverse_potentials)
    for token in range(len(emissions)):
        total, previous_total = 1e-300, 1e-300
        for label in range(label_count):
            backward_messages[last_token - token, label] *= emissions[token, label]
            total += forward_messages[token, label] * backward_messages[last_token - token, label]
            previous_total += forward_messages[token - 1, label] * emissions[token - 1, label]
        for label in range(label_count):
            marginals[token, label] = (
                forward_messages[token, label] * backward_messages[last_token - token, label] / total
            )
        for previous_label in range(label_count if token else 0):
            weight = (
                forward_messages[token - 1, previous_label]
                * emissions[token - 1, previous_label]
                / previous_total
                / total
            )
            for label in range(label_count):
                pair_counts[previous_label, label] += weight * backward_messages[last_token - token, label]


@njit(cache=True)
def _compute_batch_marginals(
    emissions: Potentials,
    transition_potentials: Potentials,
    reverse_potentials: Potentials,
    starts: Ints,
    marginals: Floats,
    pair_counts: Potentials,
) -> None:
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        _compute_marginals(
            emissions[start:end], transition_potentials, reverse_potentials, marginals[start:end], pair_counts
        )


def compute_crf_gradients(scores: Floats, transitions: Floats, labels: Ints, starts: Ints) -> tuple[Floats, Floats]:
    """Return the gradients of the negative log-likelihood of `labels` with respect to `scores` and `transitions`."""
    # A clipped score has an incorrect gradient, which can make training diverge. float64 allows a low clip.
    emissions = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -100), dtype=np.float64)
    transition_potentials = np.exp(transitions, dtype=np.float64)
    score_gradient, transition_gradient = np.empty_like(scores), np.zeros_like(transition_potentials)
    _compute_batch_marginals(
        emissions, transition_potentials, transition_potentials.T.copy(), starts, score_gradient, transition_gradient
    )
    transition_gradient *= transition_potentials
    score_gradient[np.arange(len(labels)), labels] -= 1
    transition_gradient[-1, :-1] = score_gradient[starts[:-1]].sum(axis=0)
    transition_gradient[:-1, -1] = score_gradient[starts[1:] - 1].sum(axis=0)
    non_initial_indices = np.delete(np.arange(len(labels)), starts[:-1])
    np.subtract.at(transition_gradient, (labels[non_initial_indices - 1], labels[non_initial_indices]), 1)
    return score_gradient, transition_gradient.astype(np.float32)


@njit(cache=True, fastmath=True)
def backpropagate_windows(gradient: Floats, rows: Ints, starts: Ints, projection_gradient: Floats) -> None:
    """Add each token's `gradient` to the rows of `projection_gradient` that its window summed."""
    radius = projection_gradient.shape[1] // 2
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for token in range(start, end):
            for neighbour in range(max(start, token - radius), min(end, token + radius + 1)):
                row_gradient = projection_gradient[rows[neighbour], neighbour - token + radius]
                for dimension in range(len(row_gradient)):
                    row_gradient[dimension] += gradient[token, dimension]


@njit(cache=True, fastmath=True)
def apply_adagrad_step(
    table: Floats, squared_sums: Floats, gradient: Floats, rows: Ints, starts: Ints, learning_rate: float
) -> None:
    """Update the `table` rows of each word's features, with one accumulator in `squared_sums` per row."""
    for word in range(len(gradient)):
        squared_norm = np.float32(0)
        for dimension in range(table.shape[1]):
            squared_norm += gradient[word, dimension] * gradient[word, dimension]
        for row in rows[starts[word] : starts[word + 1]]:
            if row >= 0 and squared_norm > 1e-7:
                squared_sums[row] += squared_norm
                step_size = np.float32(learning_rate) / np.sqrt(squared_sums[row])
                for dimension in range(table.shape[1]):
                    table[row, dimension] -= step_size * gradient[word, dimension]
