"""Selects the part of a pool that best complements it in predicting a sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsmill.lm.array_store import Floats
from newsmill.lm.corpus import Mask
from newsmill.lm.interpolation import compute_perplexity, fit_linear_weight, predict_component
from newsmill.lm.kneser_ney import Fold, collect_statistics
from newsmill.lm.ngrams import NgramIndex, pack_memberships
from newsmill.lm.ranking import Ranker, RankingWeights, create_rankers
from newsmill.lm.training_text import MIN_SAMPLE_WORDS, SampleMasks, TrainingText

SELECTION_ORDER = 3
# Speech differs from news sentence by sentence, whereas news subjects differ by whole articles.
BY_SENTENCE = RankingWeights(1, 0.05, 0.05)
BALANCED = RankingWeights(1, 0.3, 0.3)
BY_ARTICLE = RankingWeights(1, 1, 0.5, feedback=1)
WHOLE_ARTICLES = RankingWeights(0, 1, 0.4, feedback=1)
_SIZE_RATIO = 2
_POOL_SHARES = tuple(0.005 * _SIZE_RATIO**step for step in range(8))


@dataclass(frozen=True, slots=True)
class SentenceSelection:
    is_selected: Mask
    weights: RankingWeights
    word_count: int
    pool_word_count: int
    perplexity_gain: float | None  # Of interpolating the selection with the pool, on held-out parts of the sample.
    fold_selections: list[tuple[Mask, Mask]]  # Each part of the sample, with the selection made without it.


def select_sentences(
    text: TrainingText,
    sample: SampleMasks,
    index: NgramIndex,
    word_count: int | None = None,
    whole_articles: bool = False,
) -> SentenceSelection:
    """Choose the ranking, and the size unless `word_count` is given, by cross-validation on `sample`.

    A sample of under `MIN_SAMPLE_WORDS` words requires `word_count`, and gets a fixed ranking.
    """
    pool_word_count = text.count_words(text.is_in_pool)
    sizes = [word_count] if word_count else [round(share * pool_word_count) for share in _POOL_SHARES]
    rankings = [WHOLE_ARTICLES] if whole_articles else [BALANCED, BY_SENTENCE, BY_ARTICLE]
    parts = text.split_folds(sample.is_sample) if text.count_words(sample.is_sample) >= MIN_SAMPLE_WORDS else []
    rankers = create_rankers(text, [sample.is_sample, *(sample.is_sample & ~part for part in parts)])
    weights, size, gain = rankings[0], sizes[0], None
    if parts:
        gains = np.array([_measure_gains(sample, index, parts, rankers[1:], ranking, sizes) for ranking in rankings])
        ranking_index, size_index = divmod(int(gains.argmax()), len(sizes))
        weights, gain = rankings[ranking_index], float(gains.max())
        size = round(sizes[size_index] * _SIZE_RATIO ** _find_peak_offset(gains[ranking_index], size_index))
    is_selected, *fold_masks = (ranker.take_top(weights, [size])[0] for ranker in rankers)
    fold_selections = list(zip(parts, fold_masks, strict=True))
    return SentenceSelection(
        is_selected, weights, text.count_words(is_selected), pool_word_count, gain, fold_selections
    )


def _find_peak_offset(values: Floats, index: int) -> float:
    """Return how far from `index`, the first maximum of `values`, a parabola through it and its neighbours peaks."""
    if not 0 < index < len(values) - 1:
        return 0
    before, peak, after = values[index - 1 : index + 2].tolist()
    return float((after - before) / (2 * ((peak - before) + (peak - after))))


def _measure_gains(
    sample: SampleMasks,
    index: NgramIndex,
    parts: Sequence[Mask],
    rankers: Sequence[Ranker],
    weights: RankingWeights,
    sizes: Sequence[int],
) -> Floats:
    """Return the relative perplexity reduction from interpolating the pool with the selection of each of `sizes`."""
    folds = []
    for part, ranker in zip(parts, rankers, strict=True):
        memberships = pack_memberships([ranker.text.is_in_pool, *ranker.take_top(weights, sizes)]) * ~sample.is_copy
        folds.append(Fold(memberships, 1 + len(sizes), ranker.text.subsample_fold(part)))
    statistics = collect_statistics(index, folds)
    pool, *selections = (
        np.concatenate([predict_component(fold, component)[fold.is_known] for fold in statistics])
        for component in range(1 + len(sizes))
    )
    if not len(pool):  # The pool consists of the sample's own sentences.
        return np.zeros(len(sizes))
    perplexities = np.array([fit_linear_weight(selection, pool)[1] for selection in selections], np.float64)
    return 1 - perplexities / compute_perplexity(pool)
