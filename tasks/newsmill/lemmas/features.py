"""Features of the two log-linear models: one ranks a word's candidates, the other disambiguates in context.

Model files store weights by feature index, so any change here needs a new `lemmatiser.VERSION`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from newsmill.lemmas.hashing import WEIGHT_SCALE, Array, combine_hashes, compute_weight_indices
from newsmill.lemmas.lexicon import Candidates, Lexicon
from newsmill.lemmas.words import Words

AMBIGUITY_MARGIN = 5 * WEIGHT_SCALE // 2
# A word's two best analyses and its context attributes. An all-zero profile is a sentence boundary.
PROFILE_DTYPE = np.dtype(
    [
        ("lemma", np.uint64, 2),
        ("edit", np.uint64, 2),
        ("word_class", np.uint64, 2),
        ("word", np.uint64),
        ("suffix", np.uint64),
        ("first_letter", np.uint16),
        ("last_letter", np.uint16),
        ("margin", np.uint16),
    ],
    align=True,
)


def compute_scores(features: Iterable[Array], weights: Array) -> Array:
    scores: Array = np.zeros((), np.int32)
    for feature_index, feature in enumerate(features):
        scores = scores + weights.take(compute_weight_indices(feature, feature_index))
    return scores


def _hash_edits(lexicon: Lexicon, words: Words, candidates: Candidates) -> Array:
    return combine_hashes(
        lexicon.rules.edit_hashes[candidates.rule_ids],
        (candidates.stem_starts - words.hashed_words.starts[candidates.word_indices]).view(np.uint64),
    )


def extract_word_features(lexicon: Lexicon, words: Words, candidates: Candidates, lemma_rows: Array) -> Iterator[Array]:
    """Yield one array per feature of `candidates`. `lemma_rows` are their rows in `lexicon.lemmas`."""
    hashed_words, word_indices = words.hashed_words, candidates.word_indices
    (
        training_evidence,
        dictionary_evidence,
        ending_evidence,
        proper_training_evidence,
        proper_dictionary_evidence,
        proper_ending_evidence,
        unprefixed_training_evidence,
        unprefixed_dictionary_evidence,
        unprefixed_ending_evidence,
    ) = candidates.evidence
    lemma_count, lemma_dictionary_flags, lemma_shape, lemma_rule, lemma_form_count = lemma_rows.T
    shape, edit = words.shapes[word_indices], _hash_edits(lexicon, words, candidates)
    is_unchanged, has_prefix = edit == 0, candidates.stem_starts > hashed_words.starts[word_indices]
    flags = np.zeros_like(training_evidence)  # One bit per table that has the whole word with this lemma.
    for evidence in (
        training_evidence,
        dictionary_evidence,
        proper_training_evidence,
        proper_dictionary_evidence,
        unprefixed_training_evidence,
        unprefixed_dictionary_evidence,
    ):
        flags = flags * 2 + (evidence > 0)
    word_flags = np.bitwise_or.reduceat(flags, np.flatnonzero(np.diff(word_indices, prepend=-1)))[word_indices]
    lemma_status = combine_hashes(lemma_dictionary_flags, lemma_count > 0)
    new_suffix_hashes = lexicon.rules.new_suffixes.hashes[candidates.rule_ids]
    stem_endings = [
        hashed_words.hash_spans(np.maximum(candidates.stem_ends - length, candidates.stem_starts), candidates.stem_ends)
        for length in (1, 2)
    ]

    yield combine_hashes(training_evidence, is_unchanged, dictionary_evidence)
    yield combine_hashes(flags, word_flags, is_unchanged)
    yield combine_hashes(ending_evidence, word_flags > 0, words.is_capitalised[word_indices])
    yield combine_hashes(proper_ending_evidence, word_flags > 0)
    yield combine_hashes(unprefixed_ending_evidence >> 4, ending_evidence >> 4, lemma_status > 0)
    yield combine_hashes(lemma_count, lemma_dictionary_flags, word_flags > 0, is_unchanged)
    yield combine_hashes(lemma_status, lemma_shape, shape, is_unchanged)
    yield combine_hashes(
        shape, is_unchanged, np.minimum(hashed_words.lengths, 8).view(np.uint64)[word_indices], word_flags > 0
    )
    yield combine_hashes(lemma_form_count, dictionary_evidence, is_unchanged, lemma_count > 0)
    yield combine_hashes(edit, shape)
    yield combine_hashes(edit, lemma_rule)
    yield combine_hashes(edit, stem_endings[0], words.is_capitalised[word_indices])
    yield combine_hashes(new_suffix_hashes, stem_endings[1], lemma_status > 0)
    yield combine_hashes(hashed_words.hash_suffixes(2)[word_indices], flags, is_unchanged, has_prefix)
    yield combine_hashes(hashed_words.hash_suffixes(3)[word_indices], lemma_rule, is_unchanged)
    yield combine_hashes(
        has_prefix,
        unprefixed_training_evidence > 0,
        proper_dictionary_evidence,
        unprefixed_dictionary_evidence,
        lemma_status,
        new_suffix_hashes,
    )
    yield combine_hashes(training_evidence & 15, training_evidence > 48)


def build_profiles(
    lexicon: Lexicon, words: Words, candidates: Candidates, lemma_rows: Array, scores: Array
) -> tuple[Array, Array]:
    """Return each word's profile and the indices of its two best candidates, which are equal unless the word is
    ambiguous.
    """
    first_indices = np.flatnonzero(np.diff(candidates.word_indices, prepend=-1))
    # The low bits carry the candidate index through the maximum, and break ties.
    sort_keys = (scores.astype(np.int64) << 32) | np.arange(len(scores))
    best_keys = np.maximum.reduceat(sort_keys, first_indices)
    sort_keys[best_keys & 0xFFFFFFFF] = -(2**60)
    second_keys = np.maximum.reduceat(sort_keys, first_indices)
    margin = np.minimum((best_keys >> 32) - (second_keys >> 32), AMBIGUITY_MARGIN)
    top_indices = (
        np.stack([best_keys, np.where(margin < AMBIGUITY_MARGIN, second_keys, best_keys)], axis=1) & 0xFFFFFFFF
    )

    profiles = np.zeros(len(first_indices), PROFILE_DTYPE)
    lemma_shape, lemma_rule = lemma_rows[top_indices, 2], lemma_rows[top_indices, 3]
    profiles["lemma"] = candidates.lemma_hashes[top_indices]
    profiles["edit"] = _hash_edits(lexicon, words, candidates)[top_indices]
    profiles["word_class"] = combine_hashes(lemma_rule, lemma_shape, profiles["edit"] == 0)
    profiles["word"], profiles["suffix"] = words.hashed_words.hashes, words.hashed_words.hash_suffixes(2)
    profiles["first_letter"] = words.hashed_words.hash_spans(
        words.hashed_words.starts, np.minimum(words.hashed_words.starts + 1, words.hashed_words.ends)
    )
    profiles["last_letter"] = words.hashed_words.hash_suffixes(1)
    profiles["margin"] = margin
    return profiles, top_indices


def extract_context_features(previous_profiles: Array, profiles: Array, next_profiles: Array) -> Iterator[Array]:
    """Yield one array per feature, with a row for each of the two analyses in `profiles`."""
    rank = np.arange(2, dtype=np.uint64)[:, None].repeat(len(profiles), axis=1)
    analysis = combine_hashes(profiles["lemma"].T, profiles["word"])
    edit = profiles["edit"].T
    word_class = profiles["word_class"].T
    suffix_edit = combine_hashes(edit, profiles["suffix"])
    yield combine_hashes(rank, profiles["margin"] // (WEIGHT_SCALE // 2))
    for neighbour in (previous_profiles, next_profiles):
        yield combine_hashes(suffix_edit, neighbour["word"])
        yield combine_hashes(suffix_edit, neighbour["suffix"])
        yield combine_hashes(word_class, neighbour["word"])
        yield combine_hashes(word_class, neighbour["word_class"][:, 0])
    yield combine_hashes(analysis, previous_profiles["word"])
    yield combine_hashes(suffix_edit, previous_profiles["word_class"][:, 0])
    yield combine_hashes(analysis, next_profiles["suffix"])
    yield combine_hashes(suffix_edit, next_profiles["edit"][:, 0])
    yield combine_hashes(analysis, next_profiles["first_letter"])
    yield combine_hashes(analysis, next_profiles["first_letter"], next_profiles["last_letter"])
