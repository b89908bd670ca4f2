"""Removes words and n-grams from a back-off model, and renormalises it."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from newsmill.lm.array_store import Floats
from newsmill.lm.backoff_model import BackoffModel, Singles
from newsmill.lm.corpus import UNKNOWN_ID, Mask

_MIN_MASS = 1e-9
_MIN_SCORE = 1e-30  # Only an n-gram with a removed word scores 0.
_HISTOGRAM_SHIFT = 10  # A non-negative float32's bits sort as it does. The top 21 give the score to one part in 8,000.


def prune_model(model: BackoffModel, is_word_kept: Mask, max_ngrams: int | None) -> None:
    """Remove the words outside `is_word_kept`, and then the n-grams that matter least until `max_ngrams` remain.

    `max_ngrams` includes the unigrams. The removed words' unigram probability goes to `<unk>`. Each remaining n-gram
    keeps its prefix and its suffix, which decoders rely on.
    """
    model.is_word_kept, model.is_pruned = is_word_kept, True
    model.ngram_counts = dict.fromkeys(model.ngram_counts, 0) | {1: int(is_word_kept.sum())}
    min_bin = None if max_ngrams is None else _find_min_bin(model, max_ngrams - model.ngram_counts[1])
    for partition in model.index.iter_partition_indices("Pruning"):
        for order in range(2, model.index.order + 1):
            if min_bin is None:
                is_kept = _has_only_kept_words(model, order, partition)
            else:
                is_kept = _get_bins(model.read_column("scores", order, partition)) >= min_bin
            masses = _ContextMasses(model, order, partition)
            model.ngram_counts[order] += int(is_kept.sum())
            model.write_column("is_kept", order, partition, is_kept)
            model.write_column("pruned_backoff_weights", order, partition, masses.renormalise(is_kept))
    model.unigram_probabilities[UNKNOWN_ID] += model.unigram_probabilities[~is_word_kept].sum()


def _has_only_kept_words(model: BackoffModel, order: int, partition: int) -> Mask:
    return np.asarray(model.is_word_kept[model.read_column("words", order, partition)].all(axis=1))


def _get_bins(scores: Singles) -> np.ndarray:
    return scores.view(np.int32) >> _HISTOGRAM_SHIFT


class _ContextMasses:
    """The n-grams of one order and partition, and the probability that each context leaves to the other words."""

    def __init__(self, model: BackoffModel, order: int, partition: int) -> None:
        self._offsets = model.read_column("context_offsets", order, partition)
        self._probabilities = model.read_column("probabilities", order, partition).astype(np.float64)
        self._suffix_probabilities = model.read_suffix_probabilities(order, partition)
        self._backoff_weights = model.read_column("backoff_weights", order, partition).astype(np.float64)
        self._suffix_masses = np.maximum(1 - self._sum_by_context(self._suffix_probabilities), _MIN_MASS)

    def _sum_by_context(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._offsets[:-1])

    def renormalise(self, is_kept: Mask) -> Singles:
        """Return each context's back-off weight once only the n-grams of `is_kept` remain."""
        masses = self._backoff_weights * self._suffix_masses + self._sum_by_context(self._probabilities * ~is_kept)
        suffix_masses = self._suffix_masses + self._sum_by_context(self._suffix_probabilities * ~is_kept)
        return (masses / suffix_masses).astype(np.float32)

    def compute_relative_entropies(self, context_probabilities: Singles) -> Floats:
        """Return the relative entropy that removing each n-gram alone would cause (Stolcke, 1998)."""
        sizes, probabilities, suffix_probabilities = (
            np.diff(self._offsets),
            self._probabilities,
            self._suffix_probabilities,
        )
        weights, suffix_masses = self._backoff_weights.repeat(sizes), self._suffix_masses.repeat(sizes)
        masses = weights * suffix_masses
        new_weights = (masses + probabilities) / (suffix_masses + suffix_probabilities)
        entropies = probabilities * np.log(probabilities / (new_weights * suffix_probabilities))
        entropies += masses * np.log(weights / new_weights)
        return np.asarray(entropies * context_probabilities.repeat(sizes))


def _find_min_bin(model: BackoffModel, max_count: int) -> int:
    """Write the scores, and return the lowest bin such that at most `max_count` n-grams score in it or above.

    An n-gram scores at least as much as each n-gram whose prefix or suffix it is. Contexts are weighted by their
    observed frequency: Stolcke's estimate from the lower orders is wrong under Kneser-Ney (Chelba et al., 2010).
    """
    histogram, index = np.zeros(1 << 31 - _HISTOGRAM_SHIFT, np.int64), model.index
    for order in range(index.order, 1, -1):
        prefix_scores: Iterator[Singles] = repeat(np.zeros(1, np.float32))
        if order < index.order:
            prefix_scores = model.map_contexts_to_ngrams(order, _iter_context_scores(model, order + 1), 0)
        for partition in index.iter_partition_indices(f"Scoring {order}-grams"):
            context_probabilities = model.read_column("context_probabilities", order, partition)
            entropies = _ContextMasses(model, order, partition).compute_relative_entropies(context_probabilities)
            scores = np.maximum(entropies, _MIN_SCORE).astype(np.float32) * _has_only_kept_words(
                model, order, partition
            )
            scores = np.maximum(scores, next(prefix_scores))
            if order < index.order:
                suffixes = model.read_column("suffixes", order + 1, partition)
                np.maximum.at(scores, suffixes, model.read_column("scores", order + 1, partition))
            model.write_column("scores", order, partition, scores)
            np.add.at(histogram, _get_bins(scores), 1)
    counts_from_bin = histogram[::-1].cumsum()[::-1]
    return max(int((counts_from_bin > max_count).sum()), 1)


def _iter_context_scores(model: BackoffModel, order: int) -> Iterator[Singles]:
    for partition in range(model.index.partition_count):
        context_starts = model.read_column("context_offsets", order, partition)[:-1]
        yield np.maximum.reduceat(model.read_column("scores", order, partition), context_starts)
