"""Chooses the components of a model, and fits their weights on held-out text."""

from dataclasses import dataclass

import numpy as np

from newsmill.lm.array_store import Floats
from newsmill.lm.corpus import Mask
from newsmill.lm.interpolation import create_neutral_parameters, fit_parameters, predict_tokens
from newsmill.lm.kneser_ney import Fold, FoldStatistics, collect_statistics
from newsmill.lm.ngrams import Memberships, NgramIndex, pack_memberships
from newsmill.lm.ranking import Ranker, create_rankers
from newsmill.lm.selection import BY_ARTICLE, BY_SENTENCE
from newsmill.lm.training_text import FOLD_COUNT, MAX_HELD_OUT_WORDS, TrainingText

CORPUS_COMPONENT = 0
_SELECTIONS = {"sentences": (BY_SENTENCE, (0.02, 0.08, 0.3)), "articles": (BY_ARTICLE, (0.01, 0.04, 0.16))}
_MAX_HELD_OUT_SHARE = 0.1  # Of the pool, in one fold.
_MIN_WEIGHT = 1e-3


@dataclass(frozen=True, slots=True)
class Mixture:
    components: dict[str, Mask]  # Each one's sentences, by name.
    memberships: Memberships
    statistics: FoldStatistics
    parameters: Floats
    weights: Floats  # Each component's mean share of the probability of the held-out text.
    folds: list[tuple[Fold, FoldStatistics]]

    def compute_token_probabilities(self, text: TrainingText, memberships: Memberships) -> Floats:
        """Return the probability of one token of each sentence, if components are drawn by weight and tokens evenly."""
        probabilities = np.zeros(len(memberships))
        for component, weight in enumerate(self.weights):
            is_member = (memberships >> component & 1).astype(bool)
            probabilities[is_member] += weight / max(text.count_words(is_member) + is_member.sum(), 1)
        return probabilities


def fit_mixture(text: TrainingText, index: NgramIndex) -> Mixture:
    """Adapt to the sample if `text` has one, else to the pool. The corpus alone is plain modified Kneser-Ney."""
    components = {"corpus": text.is_corpus}
    if (text.is_in_pool != text.is_corpus).any():
        components["selection"] = text.is_in_pool
    if text.samples:
        components, folds = _add_sample_components(text, components)
    else:
        folds = _hold_out_articles(text, components)
    memberships = pack_memberships(list(components.values()))
    final_fold = Fold(memberships, len(components), np.zeros(len(memberships), bool))
    statistics, *fold_statistics = collect_statistics(index, [final_fold, *folds])
    parameters = fit_parameters(fold_statistics) if len(components) > 1 else create_neutral_parameters(index.order, 1)
    shares = sum(predict_tokens(fold, parameters).component_weights * fold.is_known.sum() for fold in fold_statistics)
    weights = np.maximum(shares / (np.sum(shares) or 1), _MIN_WEIGHT)
    fold_pairs = list(zip(folds, fold_statistics, strict=True))
    return Mixture(components, memberships, statistics, parameters, weights / weights.sum(), fold_pairs)


def _add_sample_components(text: TrainingText, base: dict[str, Mask]) -> tuple[dict[str, Mask], list[Fold]]:
    """Return all components, and folds whose components are made without the held-out part of the sample."""
    (sample,), pool_word_count = text.samples, text.count_words(text.is_in_pool)
    if (has_topic := text.is_in_pool & (text.topic_scores > 0)).any():
        base = base | {"topics": has_topic}

    def create_components(is_sample: Mask, ranker: Ranker) -> dict[str, Mask]:
        components = dict(base)
        for unit, (weights, shares) in _SELECTIONS.items():
            masks = ranker.take_top(weights, [round(share * pool_word_count) for share in shares])
            components |= {f"best {share:.0%} by {unit}": mask for share, mask in zip(shares, masks, strict=True)}
        return components | {"sample": is_sample}

    parts, folds = text.split_folds(sample.is_sample), []
    training_samples = [sample.is_sample & ~part for part in parts]
    ranker, *fold_rankers = create_rankers(text, [sample.is_sample, *training_samples])
    for part, is_sample, fold_ranker in zip(parts, training_samples, fold_rankers, strict=True):
        masks = list(create_components(is_sample, fold_ranker).values())
        folds.append(Fold(pack_memberships(masks) * ~sample.is_copy, len(masks), text.subsample_fold(part)))
    return create_components(sample.is_sample, ranker), folds


def _hold_out_articles(text: TrainingText, components: dict[str, Mask]) -> list[Fold]:
    fold_count = FOLD_COUNT if len(components) > 1 else 1  # One component has no weights to fit.
    fold_word_count = min(MAX_HELD_OUT_WORDS, round(_MAX_HELD_OUT_SHARE * text.count_words(text.is_in_pool)))
    documents = text.take_random_documents(text.is_in_pool, fold_count * fold_word_count)
    memberships = pack_memberships(list(components.values()))
    parts = (np.isin(text.documents, part) for part in np.array_split(documents, min(fold_count, len(documents))))
    return [Fold(memberships * ~part, len(components), text.subsample_fold(part)) for part in parts]
