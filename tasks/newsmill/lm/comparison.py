"""Compares language models of a selection, a random selection and the whole corpus on a user's sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from newsmill.lm.array_store import Floats
from newsmill.lm.corpus import END_ID, Mask
from newsmill.lm.interpolation import compute_perplexity, fit_linear_weight, predict_component
from newsmill.lm.kneser_ney import Fold, collect_statistics
from newsmill.lm.ngrams import NgramIndex, pack_memberships
from newsmill.lm.training_text import SampleMasks, TrainingText

_SELECTION, _RANDOM, _CORPUS = _COMPONENTS = range(3)


@dataclass(frozen=True, slots=True)
class ModelScore:
    training_name: str
    word_count: int
    perplexity: float
    oov_rate: float  # The fraction of the sample's words that are not in the training text.


@dataclass(frozen=True, slots=True)
class Comparison:
    selection: ModelScore
    random_selection: ModelScore
    whole_corpus: ModelScore
    interpolation: ModelScore
    selection_weight: float  # In the interpolation.
    sample_word_count: int
    held_out_count: int  # Corpus sentences that also occur in the sample.


def compare_models(
    text: TrainingText,
    sample: SampleMasks,
    index: NgramIndex,
    is_selected: Mask,
    fold_selections: Sequence[tuple[Mask, Mask]],
) -> Comparison:
    """Score each part of `sample` in `fold_selections` with its own selection, and report the size of `is_selected`.

    No model is trained on the sample's own sentences.
    """
    is_corpus = text.is_corpus & ~sample.is_copy
    is_random = np.isin(
        text.documents, text.take_random_documents(is_corpus, text.count_words(is_selected & is_corpus))
    )
    folds = [
        Fold(pack_memberships([selection, is_random, is_corpus]) * is_corpus, len(_COMPONENTS), part)
        for part, selection in fold_selections
    ]
    statistics = collect_statistics(index, folds)
    token_order = np.argsort(np.concatenate([fold.tokens.sentences for fold in statistics]), kind="stable")
    is_word = np.concatenate([fold.tokens.words != END_ID for fold in statistics])[token_order]
    is_seen = np.concatenate([fold.tokens.counts[:, 0] > 0 for fold in statistics])[token_order]
    # The vocabulary is the corpus's for all: otherwise a smaller model would skip the hardest words.
    known_tokens = token_order[is_seen[:, _CORPUS]]
    probabilities = [
        np.concatenate([predict_component(fold, component) for fold in statistics])[known_tokens]
        for component in _COMPONENTS
    ]

    def create_score(name: str, mask: Mask, component: int, model_probabilities: Floats) -> ModelScore:
        oov_rate = float(1 - is_seen[is_word, component].mean())
        return ModelScore(name, text.count_words(mask & is_corpus), compute_perplexity(model_probabilities), oov_rate)

    weights = _fit_interpolation_weights(probabilities[_SELECTION], probabilities[_CORPUS])
    interpolated_probabilities = weights * probabilities[_SELECTION] + (1 - weights) * probabilities[_CORPUS]
    return Comparison(
        create_score("selection", is_selected, _SELECTION, probabilities[_SELECTION]),
        create_score("random, of equal size", is_random, _RANDOM, probabilities[_RANDOM]),
        create_score("whole corpus", is_corpus, _CORPUS, probabilities[_CORPUS]),
        create_score("selection and whole", is_corpus, _CORPUS, interpolated_probabilities),
        float(weights.mean()),
        int(is_word.sum()),
        int(sample.is_copy.sum()),
    )


def _fit_interpolation_weights(selection_probabilities: Floats, corpus_probabilities: Floats) -> Floats:
    """Return the selection model's weight at each token. Each half of the sample uses the other half's optimum."""
    is_first_half = np.arange(len(selection_probabilities)) < len(selection_probabilities) // 2
    first_weight, second_weight = (
        fit_linear_weight(selection_probabilities[half], corpus_probabilities[half])[0] if half.any() else 0.0
        for half in (is_first_half, ~is_first_half)
    )
    return np.where(is_first_half, second_weight, first_weight)
