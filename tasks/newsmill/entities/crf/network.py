"""Scores each token's labels with a small convolutional network, and decodes them with Viterbi.

A layer projects each input row once per window position, so a token only sums its neighbours' projections. The first
layer's rows are word types, so its matrix product is computed once per type.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from newsmill.entities.crf.features import Features
from newsmill.entities.hashing import Floats, Ints

FORBIDDEN_SCORE = -1e4


class Weights(NamedTuple):
    features: Floats  # Axes: feature, word dimension.
    pieces: Floats  # Axes: piece dimension, word dimension.
    transitions: Floats  # Axes: previous label, next label. The last row and column are the sentence boundary.
    layers: list[Floats]  # Axes: input, window position, output.
    biases: list[Floats]


@njit(cache=True, fastmath=True)
def _add_rows(embeddings: Floats, table: Floats, rows: Ints, starts: Ints) -> None:
    for word in range(len(embeddings)):
        for row in rows[starts[word] : starts[word + 1]]:
            if row >= 0:
                for dimension in range(table.shape[1]):
                    embeddings[word, dimension] += table[row, dimension]


def embed_words(weights: Weights, rows: Features, vectors: Floats) -> Floats:
    embeddings = vectors @ weights.pieces
    _add_rows(embeddings, weights.features, *rows)
    return embeddings


@njit(cache=True, fastmath=True)
def _sum_windows(projections: Floats, bias: Floats, rows: Ints, starts: Ints, lower_bound: float) -> Floats:
    radius, output_size = projections.shape[1] // 2, projections.shape[2]
    outputs = np.empty((len(rows), output_size), np.float32)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for token in range(start, end):
            total = outputs[token]
            for dimension in range(output_size):
                total[dimension] = bias[dimension]
            for neighbour in range(max(start, token - radius), min(end, token + radius + 1)):
                projection = projections[rows[neighbour], neighbour - token + radius]
                for dimension in range(output_size):
                    total[dimension] += projection[dimension]
            for dimension in range(output_size):
                total[dimension] = max(total[dimension], np.float32(lower_bound))
    return outputs


def apply_layer(weights: Weights, depth: int, inputs: Floats, word_ids: Ints, starts: Ints) -> Floats:
    """Return the output of layer `depth`, with one row per token. Every layer but the last applies ReLU."""
    layer = weights.layers[depth]
    projections = (inputs @ layer.reshape(len(layer), -1)).reshape(len(inputs), *layer.shape[1:])
    lower_bound = FORBIDDEN_SCORE if depth == len(weights.layers) - 1 else 0.0
    return _sum_windows(
        projections, weights.biases[depth], np.arange(len(word_ids)) if depth else word_ids, starts, lower_bound
    )


@njit(cache=True, fastmath=True)
def decode_viterbi(scores: Floats, transitions: Floats, starts: Ints) -> Ints:
    label_count = scores.shape[1]
    labels, path_scores = np.empty(len(scores), np.int64), np.empty_like(scores)
    for sentence in range(len(starts) - 1):
        start, end = starts[sentence], starts[sentence + 1]
        for token in range(start, end):
            token_scores = path_scores[token]
            for label in range(label_count):
                token_scores[label] = transitions[label_count, label] if token == start else -1e30
            for previous_label in range(label_count if token > start else 0):
                previous_score = path_scores[token - 1, previous_label]
                for label in range(label_count):
                    token_scores[label] = max(token_scores[label], previous_score + transitions[previous_label, label])
            for label in range(label_count):
                token_scores[label] += scores[token, label]
        next_label = label_count
        for token in range(end - 1, start - 1, -1):
            best_label = 0
            for label in range(1, label_count):
                if path_scores[token, label] + transitions[label, next_label] > (
                    path_scores[token, best_label] + transitions[best_label, next_label]
                ):
                    best_label = label
            labels[token] = next_label = best_label
    return labels
