"""Hashed features of a word type. They are context-free, so each is computed once per batch."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numba import njit

from newsmill.entities.hashing import (
    LOWER_CASE,
    SEED,
    UPPER_CASE,
    EncodedWords,
    Ints,
    compute_starts,
    hash_span,
    update_hash,
)
from newsmill.entities.lexicon import Column, Lexicon

(
    _WORD,
    _FOLDED_WORD,
    _SHAPE,
    _LENGTH,
    _PREFIX,
    _SUFFIX,
    _BEFORE_HYPHEN,
    _AFTER_HYPHEN,
    _TRIGRAM,
    _LEXICON,
    _ENDING,
    _STEM,
) = (update_hash.py_func(SEED, 1000 + template) for template in range(12))
_HYPHEN = ord("-")
_MAX_TRIGRAM_LETTERS = 16
_MAX_FEATURES_PER_WORD = 64
_STEM_COLUMN_COUNT = int(Column.LOWER_CASE_FREQUENCY) + 1  # Later columns apply to whole words only.


class Tokens(NamedTuple):
    """Concatenated sentences. Sentence `i` spans `starts[i]` to `starts[i + 1]`."""

    words: list[str]  # The distinct words, which `word_ids` index.
    word_ids: Ints
    starts: Ints


class Features(NamedTuple):
    """Concatenated features. Word `i` has `values[starts[i] : starts[i + 1]]`."""

    values: Ints
    starts: Ints


class _WordIds(dict[str, int]):
    def __missing__(self, word: str) -> int:
        self[word] = word_id = len(self)
        return word_id


def encode_tokens(sentences: Sequence[Sequence[str]]) -> Tokens:
    ids_by_word = _WordIds()
    word_ids = np.fromiter(map(ids_by_word.__getitem__, chain.from_iterable(sentences)), np.int64)
    return Tokens(list(ids_by_word), word_ids, compute_starts(list(map(len, sentences))))


def extract_word_features(encoded_words: EncodedWords, lexicon: Lexicon) -> Features:
    return Features(*_extract_features(*encoded_words, *lexicon.match_prefixes(encoded_words)))


@njit(cache=True)
def _hash_shape(shapes: Ints, start: int, end: int) -> tuple[int, bool]:
    """Return a hash of the word's runs of character classes, and whether it has only lower-case letters."""
    hash_value, run_count = _SHAPE, 0
    for offset in range(start, end):
        if run_count < 6 and (
            offset == start
            or shapes[offset] != shapes[offset - 1]
            or (offset == start + 1 and shapes[offset] == UPPER_CASE)
        ):
            hash_value, run_count = update_hash(hash_value, shapes[offset]), run_count + 1
    return hash_value, run_count == 1 and shapes[start] == LOWER_CASE


@njit(cache=True)
def _append_spelling_features(
    features: Ints, count: int, code_points: Ints, folded_codes: Ints, shapes: Ints, start: int, end: int
) -> int:
    """Append one word's spelling features to `features[:count]`, and return the new count."""
    shape_hash, is_lower_case = _hash_shape(shapes, start, end)
    features[count], features[count + 1] = hash_span(_FOLDED_WORD, folded_codes, start, end), shape_hash
    features[count + 2] = update_hash(update_hash(_LENGTH, shapes[start]), min(end - start, 8))
    count += 3
    for size in range(1, min(end - start, 5)):
        features[count] = hash_span(_SUFFIX, folded_codes, end - size, end)
        count += 1
    for size in range(4 if is_lower_case else 2, min(end - start + 1, 8)):
        features[count] = hash_span(update_hash(_PREFIX, shapes[start]), folded_codes, start, start + size)
        count += 1
    if is_lower_case:
        return count
    features[count] = hash_span(_WORD, code_points, start, end)
    count += 1
    hyphen_offset = end
    for offset in range(start + 1, end - 1):
        hyphen_offset = offset if folded_codes[offset] == _HYPHEN else hyphen_offset
    features[count] = hash_span(_BEFORE_HYPHEN, folded_codes, start, hyphen_offset)
    count += 1
    if hyphen_offset < end:
        features[count] = hash_span(_AFTER_HYPHEN, folded_codes, hyphen_offset, end)
        count += 1
    for offset in range(start, min(end, start + _MAX_TRIGRAM_LETTERS) - 2):
        features[count] = hash_span(_TRIGRAM, folded_codes, offset, offset + 3)
        count += 1
    return count


@njit(cache=True)
def _append_lexicon_features(
    features: Ints,
    count: int,
    values: Ints,
    suffix_lengths: Ints,
    folded_codes: Ints,
    capital_flag: int,
    start: int,
    end: int,
) -> int:
    """Append one word's lexicon features to `features[:count]`, and return the new count."""
    for column in range(len(values)):
        if column < _STEM_COLUMN_COUNT or not suffix_lengths[column]:
            hash_value = update_hash(update_hash(update_hash(_LEXICON, column), values[column]), capital_flag)
            features[count] = update_hash(
                update_hash(hash_value, min(suffix_lengths[column], 4)), end - start - suffix_lengths[column] > 4
            )
            count += 1
    for column in range(Column.PROPER_NOUN.value + 1):
        if values[column]:
            features[count] = hash_span(update_hash(_ENDING, column), folded_codes, end - suffix_lengths[column], end)
            features[count + 1] = hash_span(_STEM, folded_codes, start, end - suffix_lengths[column])
            count += 2
    return count


@njit(cache=True)
def _extract_features(
    code_points: Ints, folded_codes: Ints, shapes: Ints, starts: Ints, values: Ints, suffix_lengths: Ints
) -> tuple[Ints, Ints]:
    features, ends = np.empty(_MAX_FEATURES_PER_WORD * len(values), np.int64), np.zeros_like(starts)
    for word_index in range(len(values)):
        start, end, count = starts[word_index], starts[word_index + 1], ends[word_index]
        if start < end:
            count = _append_spelling_features(features, count, code_points, folded_codes, shapes, start, end)
            count = _append_lexicon_features(
                features,
                count,
                values[word_index],
                suffix_lengths[word_index],
                folded_codes,
                int(shapes[start] == UPPER_CASE),
                start,
                end,
            )
        ends[word_index + 1] = count
    return features[: ends[-1]], ends
