"""The statistics of interpolated modified Kneser-Ney smoothing (Chen and Goodman, 1998), for several components.

A component is a subset of the corpus's sentences. Discounting divides a context's total count into four masses: what
remains of the n-grams with a count of 1, of 2 and of 3 or more, and the discounts, which go to the lower order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.lm.array_store import Floats, Integers
from newsmill.lm.corpus import Mask
from newsmill.lm.ngrams import SENTENCE_COLUMN, WORD_COLUMN, Memberships, NgramIndex, Partition

COUNT_CLASS_COUNT = 3
TOTAL_COLUMN = COUNT_CLASS_COUNT  # A context's summary is its number of n-grams in each count class, then their total.
_FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # Those of `lmplz --discount_fallback`, for a text too small for estimates.


class Fold(NamedTuple):
    """The training text of `component_count` components, and the sentences that they are to predict."""

    memberships: Memberships
    component_count: int
    is_held_out: Mask


class HeldOutTokens(NamedTuple):
    sentences: Integers
    words: Integers
    counts: Integers  # The adjusted count of the n-gram that ends in the token, by token, order and component.
    summaries: Integers  # The summary of its context, likewise.


@dataclass(frozen=True, slots=True)
class FoldStatistics:
    discounts: Floats  # By order, component and count class.
    unigram_counts: Integers  # By word and component.
    tokens: HeldOutTokens

    @property
    def is_known(self) -> Mask:
        """Whether each held-out token's word is in some component."""
        return np.asarray(self.tokens.counts[:, 0].any(axis=1))

    def select_component(self, component: int) -> FoldStatistics:
        columns = [component]
        tokens = self.tokens._replace(
            counts=self.tokens.counts.take(columns, axis=2), summaries=self.tokens.summaries.take(columns, axis=2)
        )
        return FoldStatistics(self.discounts.take(columns, axis=1), self.unigram_counts.take(columns, axis=1), tokens)


def collect_statistics(index: NgramIndex, folds: Sequence[Fold]) -> list[FoldStatistics]:
    """Count all `folds` in one pass over `index`."""
    collectors = [_StatisticsCollector(fold, index) for fold in folds]
    for partition in index.iter_partitions("Counting n-grams"):
        for collector in collectors:
            collector.add_partition(partition)
    return [collector.finish() for collector in collectors]


def estimate_discounts(counts_of_counts: NDArray[np.int64]) -> Floats:
    """Return the discount of each count class, given the numbers of n-grams with a count of 1, 2, 3 and 4."""
    if counts_of_counts.all():
        counts, ratio = np.arange(1, 4), counts_of_counts[0] / (counts_of_counts[0] + 2 * counts_of_counts[1])
        discounts: Floats = counts - (counts + 1) * ratio * counts_of_counts[1:] / counts_of_counts[:-1]
        if (discounts > 0).all():
            return discounts
    return np.array(_FALLBACK_DISCOUNTS)


class _StatisticsCollector:
    def __init__(self, fold: Fold, index: NgramIndex) -> None:
        self._fold, self._order = fold, index.order
        self._unigram_counts = np.zeros((index.vocabulary_size, fold.component_count), np.int32)
        self._counts_of_counts = np.zeros((index.order, fold.component_count, 4), np.int64)
        self._tokens: list[HeldOutTokens] = []

    def add_partition(self, partition: Partition) -> None:
        windows = np.flatnonzero(self._fold.is_held_out[partition.windows[:, SENTENCE_COLUMN]])
        shape = (len(windows), self._order, self._fold.component_count)
        token_counts, summaries = np.zeros(shape, np.int32), np.zeros((*shape, TOTAL_COLUMN + 1), np.int32)
        for order, counts in partition.count_ngrams(self._fold.memberships, self._unigram_counts).items():
            self._counts_of_counts[order - 1] += _count_counts(counts)
            table = partition.tables[order]
            has_order = table.window_ngrams[windows] >= 0
            ngrams = table.window_ngrams[windows[has_order]]
            contexts, token_contexts = np.unique(
                table.context_offsets.searchsorted(ngrams, "right") - 1, return_inverse=True
            )
            token_counts[has_order, order - 1] = counts[ngrams]
            context_summaries = summarise_contexts(
                counts, table.context_offsets[contexts], table.context_offsets[contexts + 1]
            )
            summaries[has_order, order - 1] = context_summaries[token_contexts]
        sentences, words = partition.windows[windows, SENTENCE_COLUMN], partition.windows[windows, WORD_COLUMN]
        self._tokens.append(HeldOutTokens(sentences, words, token_counts, summaries))

    def finish(self) -> FoldStatistics:
        tokens, counts = HeldOutTokens(*map(np.concatenate, zip(*self._tokens, strict=True))), self._unigram_counts
        tokens.counts[:, 0] = counts[tokens.words]
        tokens.summaries[:, 0] = summarise_contexts(counts, np.zeros(1, np.int32), np.full(1, len(counts), np.int32))
        self._counts_of_counts[0] = _count_counts(counts)
        return FoldStatistics(np.apply_along_axis(estimate_discounts, 2, self._counts_of_counts), counts, tokens)


@njit(cache=True)
def summarise_contexts(counts: Integers, starts: Integers, ends: Integers) -> Integers:
    """Return the summary, by context and component, of the n-grams from each of `starts` to each of `ends`."""
    summaries = np.zeros((len(starts), counts.shape[1], TOTAL_COLUMN + 1), np.int32)
    for context in range(len(starts)):
        for ngram in range(starts[context], ends[context]):
            for component in range(counts.shape[1]):
                count = counts[ngram, component]
                if count > 0:
                    summaries[context, component, min(count, COUNT_CLASS_COUNT) - 1] += 1
                    summaries[context, component, TOTAL_COLUMN] += count
    return summaries


@njit(cache=True)
def _count_counts(counts: Integers) -> NDArray[np.int64]:
    """Return, by component, the numbers of n-grams with a count of 1, 2, 3 and 4."""
    histogram = np.zeros((counts.shape[1], 6), np.int64)
    for ngram in range(len(counts)):
        for component in range(counts.shape[1]):
            histogram[component, min(counts[ngram, component], 5)] += 1
    return histogram[:, 1:5].copy()
