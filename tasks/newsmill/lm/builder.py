"""Builds the files of a language model from training text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from newsmill.errors import NewsmillError
from newsmill.lm.arpa import write_arpa
from newsmill.lm.array_store import open_array_store
from newsmill.lm.backoff_model import estimate_model
from newsmill.lm.corpus import END_ID, SPECIAL_WORDS, Mask
from newsmill.lm.interpolation import compute_perplexity, predict_component, predict_tokens
from newsmill.lm.mixture import CORPUS_COMPONENT, Mixture, fit_mixture
from newsmill.lm.ngrams import Memberships, NgramIndex
from newsmill.lm.options import ModelOptions
from newsmill.lm.pruning import prune_model
from newsmill.lm.training_text import TrainingText
from newsmill.lm.vocabulary import choose_words

ARPA_FILE_NAME, WORDS_FILE_NAME = "lm.arpa", "words.txt"


@dataclass(frozen=True, slots=True)
class HeldOutMetrics:
    """Of the models made without each fold, before pruning. A perplexity is None if no held-out word is known."""

    word_count: int
    oov_rate: float
    perplexity: float | None
    perplexity_gain: float | None  # Over the corpus alone, on the words that it has.


@dataclass(frozen=True, slots=True)
class BuiltModel:
    words: list[str]  # Sorted, without the special words.
    ngram_counts: dict[int, int]
    mixture: Mixture
    held_out: HeldOutMetrics


def build_model(text: TrainingText, options: ModelOptions, fixed_words: Sequence[str], directory: Path) -> BuiltModel:
    """Write `lm.arpa` and `words.txt` to `directory`, which also holds the temporary files."""
    vocabulary = text.corpus.vocabulary
    fixed_ids = [*range(len(SPECIAL_WORDS)), *(vocabulary[word] for word in fixed_words)]
    is_fixed = np.isin(np.arange(len(vocabulary.words)), fixed_ids) if fixed_words else None
    with open_array_store(directory) as model_store:
        with open_array_store(directory) as index_store:
            index = NgramIndex(text.corpus, options.order, index_store)
            mixture = fit_mixture(text, index)
            is_word_kept = _choose_vocabulary(text, mixture, mixture.memberships, options, is_fixed)
            _check_limits(options, int(is_word_kept.sum()))
            token_probabilities = (
                mixture.compute_token_probabilities(text, mixture.memberships) if options.max_ngrams else None
            )
            model = estimate_model(
                index, model_store, mixture.memberships, mixture.statistics, mixture.parameters, token_probabilities
            )
        if options.max_ngrams or not is_word_kept.all():
            prune_model(model, is_word_kept, options.max_ngrams)
        with (directory / ARPA_FILE_NAME).open("wb") as file:
            ngram_counts = write_arpa(model, vocabulary.words, file)
    words = sorted(set(compress(vocabulary.words, is_word_kept)).difference(SPECIAL_WORDS))
    (directory / WORDS_FILE_NAME).write_bytes("\n".join([*words, ""]).encode())
    return BuiltModel(words, ngram_counts, mixture, _measure_held_out_text(text, mixture, options, is_fixed))


def _choose_vocabulary(
    text: TrainingText, mixture: Mixture, memberships: Memberships, options: ModelOptions, is_fixed: Mask | None
) -> Mask:
    if is_fixed is not None:
        return is_fixed
    is_member = memberships > 0
    token_count = text.count_words(is_member) + is_member.sum()
    return choose_words(
        token_count * text.corpus.count_words(mixture.compute_token_probabilities(text, memberships)), options
    )


def _check_limits(options: ModelOptions, unigram_count: int) -> None:
    if options.min_count and unigram_count == len(SPECIAL_WORDS):
        raise NewsmillError(f"No word reaches `--min-count` ({options.min_count:,}). Lower it.")
    if (max_ngrams := options.max_ngrams) and max_ngrams <= unigram_count:
        raise NewsmillError(
            f"`--max-ngrams` ({max_ngrams:,}) must exceed the number of unigrams ({unigram_count:,}). "
            "Raise it, or reduce the vocabulary, for example with `--max-words`."
        )


def _measure_held_out_text(
    text: TrainingText, mixture: Mixture, options: ModelOptions, is_fixed: Mask | None
) -> HeldOutMetrics:
    columns = []
    for fold, statistics in mixture.folds:
        words = statistics.tokens.words
        is_in_vocabulary = _choose_vocabulary(text, mixture, fold.memberships, options, is_fixed)[words]
        is_in_corpus = statistics.unigram_counts[words, CORPUS_COMPONENT] > 0
        probabilities = predict_tokens(statistics, mixture.parameters).probabilities
        columns.append(
            (
                probabilities[is_in_vocabulary & statistics.is_known],
                probabilities[is_in_vocabulary & is_in_corpus],
                predict_component(statistics, CORPUS_COMPONENT)[is_in_vocabulary & is_in_corpus],
                is_in_vocabulary[words != END_ID],
            )
        )
    known, adapted, unadapted, is_in_vocabulary = map(np.concatenate, zip(*columns, strict=True))
    return HeldOutMetrics(
        len(is_in_vocabulary),
        float(1 - is_in_vocabulary.mean()),
        compute_perplexity(known) if len(known) else None,
        1 - compute_perplexity(adapted) / compute_perplexity(unadapted) if len(adapted) else None,
    )
