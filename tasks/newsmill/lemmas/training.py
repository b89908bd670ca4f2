"""Trains a lemmatiser.

The rankers must be calibrated for unseen text, so the data is split into folds and each fold's words are looked up in a
lexicon built from the other folds.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from newsmill.errors import NewsmillError
from newsmill.lemmas.features import (
    AMBIGUITY_MARGIN,
    PROFILE_DTYPE,
    build_profiles,
    extract_context_features,
    extract_word_features,
)
from newsmill.lemmas.hashing import Array, compute_keys
from newsmill.lemmas.induction import (
    Examples,
    Pair,
    RuleRegistry,
    build_lexicon,
    find_prefixes,
    sample_dictionary_entries,
    select_dictionary_entries,
)
from newsmill.lemmas.lemmatiser import TrainedLemmatiser
from newsmill.lemmas.lexicon import Candidates, Lexicon, Rules
from newsmill.lemmas.ranking import RankingData, fit, stack_weight_indices
from newsmill.lemmas.words import MAX_WORD_LENGTH, Words, normalise_token

FOLD_COUNT = 5
_TRUSTED_PAIR_COUNT = 10
_PROPER_NOUNS_PER_FOLD = 1_500
_PROPER_NOUN_WEIGHT = 0.2
_FOLD_CHUNK_TOKENS = 1_000  # Consecutive tokens share a fold, since an article repeats its rare words.
_MIN_RECURRING_PAIRS = 500
_IN_SAMPLE_REPEAT_COUNT = 3
_BOUNDARY_ID = -1
_WORD_LEARNING_RATE = 0.1
_CONTEXT_LEARNING_RATE = 0.08


@dataclass(frozen=True, slots=True)
class _Lookup:
    lexicon: Lexicon
    words: Words
    candidates: Candidates
    lemma_rows: Array
    ranking_data: RankingData


@dataclass(frozen=True, slots=True)
class _Fold:
    lookup: _Lookup  # The fold's distinct pairs, looked up in the lexicon of the other folds.
    proper_noun_data: RankingData
    pair_indices: Array  # Each token's index in `lookup`, with `_BOUNDARY_ID` between sentences.
    lemma_hashes: Array  # The hash of each token's expected lemma.


def _encode_sentences(sentences: Iterable[Sequence[Pair]], pair_ids: dict[Pair, int]) -> Array:
    """Return each token's pair id, with `_BOUNDARY_ID` around sentences. Add new pairs to `pair_ids`."""
    corpus_ids = [_BOUNDARY_ID]
    for sentence in sentences:
        corpus_ids += [
            pair_ids.setdefault(pair, len(pair_ids)) for pair in sentence if max(map(len, pair)) <= MAX_WORD_LENGTH
        ]
        corpus_ids.append(_BOUNDARY_ID)
    return np.array(corpus_ids)


def _look_up_forms(lexicon: Lexicon, forms: Sequence[str], lemma_hashes: Array, query_weights: Array) -> _Lookup:
    """Generate the candidates of `forms`, and label those that match `lemma_hashes` as correct."""
    words = Words(forms)
    candidates = lexicon.generate_candidates(words)
    lemma_rows = lexicon.lemmas.get_rows(candidates.lemma_hashes)
    bounds = np.searchsorted(candidates.word_indices, np.arange(len(forms) + 1))
    correct_indices = np.flatnonzero(candidates.lemma_hashes == lemma_hashes[candidates.word_indices])
    word_indices = candidates.word_indices[correct_indices]
    features = stack_weight_indices(extract_word_features(lexicon, words, candidates, lemma_rows))
    ranking_data = RankingData(
        features,
        np.stack([bounds[word_indices], bounds[word_indices + 1], correct_indices], axis=1),
        query_weights[word_indices],
    )
    return _Lookup(lexicon, words, candidates, lemma_rows, ranking_data)


class _TrainingData:
    """The training pairs and dictionary entries, with their induced rules."""

    def __init__(self, pairs: Sequence[Pair], trusted_ids: Array, dictionary: Mapping[str, str]) -> None:
        self._pairs, self._trusted_ids, self._prefixes = pairs, trusted_ids, find_prefixes(pairs)
        self._dictionary_entries = select_dictionary_entries(dictionary, pairs, self._prefixes)
        registry = RuleRegistry(self._prefixes)
        self._training_examples = registry.build_examples(pairs)
        self.dictionary_examples = registry.build_examples(self._dictionary_entries)
        self._rules = Rules(list(registry.rule_ids))

    def build_lexicon(self, corpus_ids: Array, dictionary_examples: Examples) -> Lexicon:
        counts = np.bincount(corpus_ids[corpus_ids != _BOUNDARY_ID], minlength=len(self._pairs))
        counts[self._trusted_ids] += _TRUSTED_PAIR_COUNT
        return build_lexicon(self._rules, self._prefixes, self._training_examples, counts, dictionary_examples)

    def build_in_sample_data(self, lexicon: Lexicon) -> RankingData:
        """Return ranking data for all training pairs, looked up in a `lexicon` that contains them."""
        return _look_up_forms(
            lexicon, [form for form, _ in self._pairs], self._training_examples.lemma_hashes, np.ones(len(self._pairs))
        ).ranking_data

    def build_fold(self, fold_index: int, corpus_ids: Array, other_fold_ids: Array) -> _Fold:
        # News has more proper nouns than a treebank. Sample them from the dictionary, and hold half out.
        partitions = np.where(
            self.dictionary_examples.is_proper_noun,
            compute_keys(self.dictionary_examples.lemma_hashes) % (2 * FOLD_COUNT),
            -2,
        )
        lexicon = self.build_lexicon(other_fold_ids, self.dictionary_examples.select_rows(partitions != 2 * fold_index))
        entry_indices = np.flatnonzero(partitions // 2 == fold_index)
        entry_indices = entry_indices[
            sample_dictionary_entries(self.dictionary_examples.select_rows(entry_indices), _PROPER_NOUNS_PER_FOLD)
        ]
        forms = [self._dictionary_entries[index][0] for index in entry_indices]
        proper_noun_lookup = _look_up_forms(
            lexicon,
            forms,
            self.dictionary_examples.lemma_hashes[entry_indices],
            np.full(len(entry_indices), _PROPER_NOUN_WEIGHT),
        )
        distinct_ids, pair_indices, counts = np.unique(corpus_ids, return_inverse=True, return_counts=True)
        distinct_ids, counts = distinct_ids[1:], counts[1:]  # Skip `_BOUNDARY_ID`.
        lookup = _look_up_forms(
            lexicon,
            [self._pairs[index][0] for index in distinct_ids],
            self._training_examples.lemma_hashes[distinct_ids],
            np.sqrt(counts),
        )
        return _Fold(
            lookup, proper_noun_lookup.ranking_data, pair_indices - 1, self._training_examples.lemma_hashes[corpus_ids]
        )


def _build_context_data(fold: _Fold, weights: Array) -> RankingData:
    lookup = fold.lookup
    scores = weights[lookup.ranking_data.weight_indices].sum(axis=1)
    profiles = np.append(
        build_profiles(lookup.lexicon, lookup.words, lookup.candidates, lookup.lemma_rows, scores)[0],
        np.zeros(1, PROFILE_DTYPE),
    )
    is_correct = profiles["lemma"][fold.pair_indices] == fold.lemma_hashes[:, None]
    indices = np.flatnonzero(
        (fold.pair_indices != _BOUNDARY_ID)
        & (profiles["margin"][fold.pair_indices] < AMBIGUITY_MARGIN)
        & is_correct.any(axis=1)
    )
    features = stack_weight_indices(
        extract_context_features(*(profiles[fold.pair_indices[indices + offset]] for offset in (-1, 0, 1)))
    )
    starts = 2 * np.arange(len(indices))
    queries = np.stack([starts, starts + 2, starts + is_correct[indices, 1]], axis=1)
    return RankingData(features.swapaxes(0, 1).reshape(-1, features.shape[-1]), queries, np.ones(len(indices)))


def _assign_folds(corpus_ids: Array) -> Array:
    """Return each token's fold index, assigning chunks of whole sentences round-robin."""
    sentence_start = np.maximum.accumulate(np.where(corpus_ids == _BOUNDARY_ID, np.arange(len(corpus_ids)), 0))
    fold_indices: Array = (
        sentence_start // max(1, min(_FOLD_CHUNK_TOKENS, len(corpus_ids) // (4 * FOLD_COUNT))) % FOLD_COUNT
    )
    return fold_indices


def _fit_word_weights(folds: Sequence[_Fold], in_sample_data: Sequence[RankingData]) -> Array:
    return fit(
        [
            *(dataset for fold in folds for dataset in (fold.proper_noun_data, fold.lookup.ranking_data)),
            *in_sample_data,
        ],
        _WORD_LEARNING_RATE,
    )


def train_lemmatiser(
    sentences: Iterable[Sequence[Pair]], dictionary: Mapping[str, str], trusted_pairs: Sequence[Pair] = ()
) -> TrainedLemmatiser:
    """Train on `sentences` of (form, lemma) pairs.

    `dictionary` only provides features, and may be empty or contradict them. `trusted_pairs` are added to every fold's
    lexicon.
    """
    pair_ids: dict[Pair, int] = {}
    corpus_ids = _encode_sentences(sentences, pair_ids)
    if not pair_ids:
        raise NewsmillError("The training data has no words with lemmas. Fill in the CoNLL-U LEMMA column.")
    trusted_ids = _encode_sentences([trusted_pairs], pair_ids)[1:-1]
    training_data = _TrainingData(
        [(normalise_token(form), normalise_token(lemma)) for form, lemma in pair_ids], trusted_ids, dictionary
    )
    fold_indices = _assign_folds(corpus_ids)
    folds = [
        training_data.build_fold(
            fold_index,
            np.append(corpus_ids[fold_indices == fold_index], _BOUNDARY_ID),
            corpus_ids[fold_indices != fold_index],
        )
        for fold_index in np.unique(fold_indices[corpus_ids != _BOUNDARY_ID])
    ]
    lexicon = training_data.build_lexicon(corpus_ids, training_data.dictionary_examples)
    # In a word list or a small corpus few forms recur, so the folds have too few examples of known forms.
    recurring_count = np.count_nonzero(np.bincount(corpus_ids[corpus_ids != _BOUNDARY_ID]) > 1)
    in_sample_data = (
        [training_data.build_in_sample_data(lexicon)] * _IN_SAMPLE_REPEAT_COUNT
        if recurring_count < max(len(pair_ids) / 10, _MIN_RECURRING_PAIRS)
        else []
    )
    context_data = [
        _build_context_data(
            fold, _fit_word_weights([other_fold for other_fold in folds if other_fold is not fold], in_sample_data)
        )
        for fold in folds
    ]
    return TrainedLemmatiser(
        lexicon, _fit_word_weights(folds, in_sample_data), fit(context_data, _CONTEXT_LEARNING_RATE)
    )
