"""A back-off model on disk, in the partitions of the `NgramIndex` that it was estimated from."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from newsmill.lm.array_store import ArrayStore, Floats, Integers, sort_rows
from newsmill.lm.corpus import END_ID, START_ID
from newsmill.lm.interpolation import get_uniform_probability, interpolate_ngrams
from newsmill.lm.kneser_ney import FoldStatistics
from newsmill.lm.ngrams import SENTENCE_COLUMN, Memberships, NgramIndex

type Singles = NDArray[np.float32]
type Column = Literal[
    "words",  # By n-gram.
    "probabilities",
    "suffixes",
    "scores",
    "is_kept",
    "context_offsets",  # By context.
    "context_probabilities",
    "backoff_weights",
    "pruned_backoff_weights",
]


class BackoffModel:
    """Unigrams are in memory. Each higher order has columns, which are read and written a partition at a time."""

    def __init__(self, index: NgramIndex, store: ArrayStore, unigram_probabilities: Floats) -> None:
        self.index, self._store, self.unigram_probabilities = index, store, unigram_probabilities
        self.is_word_kept = np.ones(index.vocabulary_size, bool)
        self.ngram_counts = dict.fromkeys(range(1, index.order + 1), 0) | {1: index.vocabulary_size}
        self.is_pruned = False
        self._transfer_count = 0

    def read_column(self, column: Column, order: int, partition: int) -> NDArray[Any]:
        return self._store.read((column, order, partition))

    def write_column(self, column: Column, order: int, partition: int, values: NDArray[Any]) -> None:
        self._store.append((column, order, partition), values)

    def read_suffix_probabilities(self, order: int, partition: int) -> Floats:
        lower = self.unigram_probabilities if order == 2 else self.read_column("probabilities", order - 1, partition)
        return np.asarray(lower[self.read_column("suffixes", order, partition)], np.float64)

    def link_contexts(self, order: int, partition: int, last_words: Integers) -> None:
        """Record where the n-grams of `order` are, for the partitions that have them as contexts.

        Partitions must be given in ascending order. The n-grams then arrive sorted by their own reversed context, and
        a stable sort by their last word puts them in the order of the next order's contexts.
        """
        ngrams = np.flatnonzero(last_words != END_ID).astype(np.int32)
        links = np.column_stack([last_words[ngrams], np.full_like(ngrams, partition), ngrams])
        self._store.distribute(
            ("links", order), links, self.index.word_partitions[links[:, 0]], self.index.partition_count
        )

    def map_contexts_to_ngrams(
        self, order: int, context_values: Iterator[Singles], default: float
    ) -> Iterator[Singles]:
        """Take a value for each context of `order + 1`, and yield it for the equal n-gram of `order`, by partition.

        An n-gram that ends a sentence is no context, and gets `default`.
        """
        self._transfer_count += 1
        name, partition_count = ("transfer", self._transfer_count), self.index.partition_count
        for partition, values in enumerate(context_values):
            links = self._store.read((("links", order), partition))
            links = sort_rows(links, links[:, 0].copy(), self.index.vocabulary_size)[0]
            rows = np.column_stack([links[:, 2], values.view(np.int32)])
            self._store.distribute(name, rows, links[:, 1].copy(), partition_count)
        for partition in range(partition_count):
            rows = self._store.read((name, partition))
            ngram_values = np.full(self.read_column("context_offsets", order, partition)[-1], default, np.float32)
            ngram_values[rows[:, 0]] = rows[:, 1].view(np.float32)
            yield ngram_values

    def iter_backoff_weights(self, order: int) -> Iterator[Singles]:
        """Yield the back-off weight of each n-gram of `order`, which is below the highest, by partition."""
        partitions = range(self.index.partition_count)
        column: Column = "pruned_backoff_weights" if self.is_pruned else "backoff_weights"
        context_weights = (self.read_column(column, order + 1, partition) for partition in partitions)
        if order > 1:
            yield from self.map_contexts_to_ngrams(order, context_weights, 1)
            return
        word_weights = np.ones(self.index.vocabulary_size, np.float32)
        for partition, weights in enumerate(context_weights):
            context_starts = self.read_column("context_offsets", 2, partition)[:-1]
            word_weights[self.read_column("words", 2, partition)[context_starts, 0]] = weights
        yield word_weights


def estimate_model(
    index: NgramIndex,
    store: ArrayStore,
    memberships: Memberships,
    statistics: FoldStatistics,
    parameters: Floats,
    token_probabilities: Floats | None = None,
) -> BackoffModel:
    """Merge the components of `memberships`, of which each sentence must be in at least one.

    `statistics` are those of the same components. Pruning needs `token_probabilities`: for each sentence, the
    probability of one of its tokens in the text to be predicted.
    """
    discounts, unigram_counts = statistics.discounts, statistics.unigram_counts
    uniform_probabilities = np.full(index.vocabulary_size, get_uniform_probability(index.vocabulary_size))
    uniform_probabilities[START_ID] = 0
    offsets = np.array([0, index.vocabulary_size], np.int32)
    unigram_probabilities, _ = interpolate_ngrams(
        unigram_counts, offsets, uniform_probabilities, discounts[0], parameters[0]
    )
    model, unused_counts = BackoffModel(index, store, unigram_probabilities), np.zeros_like(unigram_counts)
    for number, partition in enumerate(index.iter_partitions("Estimating probabilities")):
        counts, probabilities = partition.count_ngrams(memberships, unused_counts), unigram_probabilities
        for order, table in partition.tables.items():
            probabilities, backoff_weights = interpolate_ngrams(
                counts.pop(order),
                table.context_offsets,
                probabilities[table.suffixes],
                discounts[order - 1],
                parameters[order - 1],
            )
            model.ngram_counts[order] += len(probabilities)
            model.write_column("words", order, number, words := partition.get_words(order))
            model.write_column("probabilities", order, number, probabilities.astype(np.float32))
            model.write_column("suffixes", order, number, table.suffixes)
            model.write_column("context_offsets", order, number, table.context_offsets)
            model.write_column("backoff_weights", order, number, backoff_weights.astype(np.float32))
            if order < index.order:
                model.link_contexts(order, number, words[:, -1])
            if token_probabilities is not None:
                window_weights = token_probabilities[partition.windows[:, SENTENCE_COLUMN]]
                ngram_weights = np.bincount(table.window_ngrams + 1, window_weights, len(words) + 1)[1:]
                context_weights = np.add.reduceat(ngram_weights, table.context_offsets[:-1])
                model.write_column("context_probabilities", order, number, context_weights.astype(np.float32))
    return model
