"""Fits the network to labelled sentences."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.entities.crf.features import Features, Tokens
from newsmill.entities.crf.gradients import apply_adagrad_step, backpropagate_windows, compute_crf_gradients
from newsmill.entities.crf.network import FORBIDDEN_SCORE, Weights, apply_layer, embed_words
from newsmill.entities.hashing import Floats, Ints, compute_starts
from newsmill.numeric.adam import apply_adamw_step
from newsmill.numeric.hash_lookup import find_indices
from newsmill.numeric.hash_tables import HashIndex


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    layer_sizes: tuple[int, ...] = (64, 128)  # The word embedding, then each hidden layer.
    window_sizes: tuple[int, ...] = (5, 3)
    max_feature_count: int = 60_000
    epoch_count: int = 24
    min_step_count: int = 300
    sentences_per_batch: int = 32
    learning_rate: float = 0.003
    feature_learning_rate: float = 0.07
    weight_decay: float = 0.05
    dropout: float = 0.25
    feature_dropout: float = 0.2
    piece_dropout: float = 0.1  # Drops a word's whole piece vector.
    dimension_dropout: float = 0.15  # Drops single dimensions of the piece vector.
    rare_word_dropout: float = 0.5  # The probability of dropping the features specific to a rare word.
    margin: float = 1.0  # The score margin required of the correct label in training.
    seed: int = 0


def select_hyperparameters(token_count: int) -> Hyperparameters:
    """Return stronger regularisation and more epochs for a small corpus. A large corpus would underfit with them."""
    return (
        Hyperparameters()
        if token_count > 400_000
        else Hyperparameters(epoch_count=36, weight_decay=0.2, dimension_dropout=0.44, margin=2.0)
    )


class Examples(NamedTuple):
    tokens: Tokens
    labels: Ints  # Label 0 is the background class, such as OUTSIDE.
    features: Features
    vectors: Floats
    transition_mask: NDArray[np.bool_]  # True for valid transitions, in the layout of `Weights.transitions`.


def _gather_ranges(starts: Ints, range_indices: Ints) -> tuple[Ints, Ints]:
    """Return the concatenated indices of the ranges at `range_indices`, and each range's start among them."""
    lengths = starts[range_indices + 1] - starts[range_indices]
    new_starts = compute_starts(lengths)
    return np.arange(new_starts[-1]) + np.repeat(starts[range_indices] - new_starts[:-1], lengths), new_starts


def _select_features(examples: Examples, max_feature_count: int) -> tuple[NDArray[np.uint32], Ints]:
    """Return the keys and token counts of the features that are frequent overall or inside entities."""
    keys, key_indices = np.unique(examples.features.values, return_inverse=True)
    lengths, word_ids = np.diff(examples.features.starts), examples.tokens.word_ids
    counts, entity_counts = (
        np.bincount(key_indices, np.bincount(id_subset, minlength=len(lengths)).repeat(lengths))
        for id_subset in (word_ids, word_ids[examples.labels > 0])
    )
    priorities = counts + 8 * entity_counts
    selected_indices = np.sort(
        np.argsort(-priorities, kind="stable")[: min(max_feature_count, int((priorities > 2).sum()))]
    )
    return keys[selected_indices].astype(np.uint32), counts[selected_indices].astype(np.int64)


def _list_dense_arrays(weights: Weights) -> list[Floats]:
    return [weights.pieces, weights.transitions, *weights.layers, *weights.biases]


class _Trainer:
    def __init__(self, examples: Examples, hyperparameters: Hyperparameters) -> None:
        self.examples = examples
        self.hyperparameters = hyperparameters
        self.rng = np.random.default_rng(hyperparameters.seed)
        self.keys, counts = _select_features(examples, hyperparameters.max_feature_count)
        self.rows = find_indices(HashIndex.from_sorted_keys(self.keys), examples.features.values)
        self.word_counts = np.bincount(examples.tokens.word_ids)
        owner_counts = self.word_counts.repeat(np.diff(examples.features.starts))
        self.is_word_specific = np.append(counts, 0)[self.rows] <= 2 * owner_counts + 1
        self.weights = self._initialise_weights()
        self.moments = [np.zeros((2, array.size), np.float32) for array in _list_dense_arrays(self.weights)]
        self.squared_sums = np.full(len(self.keys), 0.1, np.float32)
        self.dropout_masks = {
            dropout_rate: ((self.rng.random(1 << 20) >= dropout_rate) / (1 - dropout_rate)).astype(np.float32)
            for dropout_rate in (hyperparameters.dropout, hyperparameters.dimension_dropout)
        }

    def _initialise_weights(self) -> Weights:
        def sample_normal(*shape: int, scale: float = 1.0) -> Floats:
            return self.rng.normal(0, scale / math.sqrt(math.prod(shape[:-1]) or 1), shape).astype(np.float32)

        sizes = (*self.hyperparameters.layer_sizes, len(self.examples.transition_mask) - 1)
        return Weights(
            np.zeros((len(self.keys), sizes[0]), np.float32),
            sample_normal(self.examples.vectors.shape[1], sizes[0], scale=0.3),
            np.where(self.examples.transition_mask, 0, FORBIDDEN_SCORE).astype(np.float32),
            [
                sample_normal(input_size, window, output_size)
                for (input_size, output_size), window in zip(
                    pairwise(sizes), self.hyperparameters.window_sizes, strict=True
                )
            ],
            [np.full(size, 0.01, np.float32) for size in sizes[1:]],
        )

    def _sample_dropout_mask(self, values: Floats, dropout_rate: float) -> Floats:
        if 2 * values.size > len(self.dropout_masks[dropout_rate]):
            self.dropout_masks[dropout_rate] = np.resize(self.dropout_masks[dropout_rate], 2 * values.size)
        start = self.rng.integers(len(self.dropout_masks[dropout_rate]) - values.size)
        return self.dropout_masks[dropout_rate][start : start + values.size].reshape(values.shape)

    def _apply_input_dropout(self, word_ids: Ints) -> tuple[Features, Floats]:
        """Return the features and piece vectors of `word_ids` after dropout."""
        hyperparameters, sample_uniform = self.hyperparameters, self.rng.random
        feature_indices, starts = _gather_ranges(self.examples.features.starts, word_ids)
        is_word_dropped = sample_uniform(len(word_ids)) < hyperparameters.rare_word_dropout * 10 / (
            9 + self.word_counts[word_ids]
        )
        is_feature_dropped = (sample_uniform(len(feature_indices)) < hyperparameters.feature_dropout) | (
            self.is_word_specific[feature_indices] & is_word_dropped.repeat(np.diff(starts))
        )
        vectors = self.examples.vectors[word_ids]
        vectors *= self._sample_dropout_mask(vectors, hyperparameters.dimension_dropout)
        vectors[sample_uniform(len(word_ids)) < hyperparameters.piece_dropout] = 0
        return Features(np.where(is_feature_dropped, -1, self.rows[feature_indices]), starts), vectors

    def train_batch(self, sentence_indices: Ints, rate_factor: float) -> None:
        weights, hyperparameters = self.weights, self.hyperparameters
        token_indices, starts = _gather_ranges(self.examples.tokens.starts, sentence_indices)
        word_ids, batch_word_ids = np.unique(self.examples.tokens.word_ids[token_indices], return_inverse=True)
        rows, vectors = self._apply_input_dropout(word_ids)
        values, inputs, gates = embed_words(weights, rows, vectors), [], []
        for depth in range(len(weights.layers)):
            dropout_mask = self._sample_dropout_mask(values, hyperparameters.dropout)
            gates.append(dropout_mask * (values > 0) if depth else dropout_mask)
            inputs.append(values * gates[-1])
            values = apply_layer(weights, depth, inputs[-1], batch_word_ids, starts)
        labels = self.examples.labels[token_indices]
        values[np.arange(len(labels)), labels] -= hyperparameters.margin
        gradient, transition_gradient = compute_crf_gradients(values, weights.transitions, labels, starts)
        layer_gradients: list[Floats] = []
        bias_gradients: list[Floats] = []
        for depth, layer in reversed(list(enumerate(weights.layers))):
            projection_gradient = np.zeros((len(inputs[depth]), *layer.shape[1:]), np.float32)
            backpropagate_windows(
                gradient, np.arange(len(batch_word_ids)) if depth else batch_word_ids, starts, projection_gradient
            )
            bias_gradients.insert(0, gradient.sum(axis=0))
            layer_gradients.insert(0, inputs[depth].T @ projection_gradient.reshape(len(projection_gradient), -1))
            gradient = (
                projection_gradient.reshape(len(projection_gradient), -1) @ layer.reshape(len(layer), -1).T
            ) * gates[depth]
        apply_adagrad_step(
            weights.features, self.squared_sums, gradient, *rows, hyperparameters.feature_learning_rate * rate_factor
        )
        gradients = [vectors.T @ gradient, transition_gradient, *layer_gradients, *bias_gradients]
        for array, moments, array_gradient in zip(_list_dense_arrays(weights), self.moments, gradients, strict=True):
            weight_decay = 0.0 if array is weights.transitions else hyperparameters.weight_decay
            apply_adamw_step(
                array.reshape(-1),
                moments,
                array_gradient.reshape(-1),
                hyperparameters.learning_rate * rate_factor,
                weight_decay,
            )

    def sample_batches(self) -> list[Ints]:
        """Return the batches of all epochs. An epoch has every sentence with an entity, and half of the others."""
        hyperparameters, starts = self.hyperparameters, self.examples.tokens.starts
        has_entity = np.maximum.reduceat(self.examples.labels, starts[:-1]) > 0
        batches: list[Ints] = []
        epoch = 0
        while epoch < hyperparameters.epoch_count or len(batches) < hyperparameters.min_step_count:
            sentence_indices = self.rng.permutation(
                np.flatnonzero(has_entity | (self.rng.random(len(has_entity)) < 0.5))
            )
            batches += np.array_split(
                sentence_indices, -(-len(sentence_indices) // hyperparameters.sentences_per_batch)
            )
            epoch += 1
        return batches


def fit(examples: Examples, hyperparameters: Hyperparameters) -> tuple[NDArray[np.uint32], Weights]:
    """Return the hashes of the selected features, and the trained weights. The result is deterministic."""
    trainer = _Trainer(examples, hyperparameters)
    batches = trainer.sample_batches()
    for step, sentence_indices in enumerate(batches):
        trainer.train_batch(sentence_indices, rate_factor=min((step + 1) / 50, 1.5 * (1 - step / len(batches)), 1.0))
    return trainer.keys, trainer.weights
