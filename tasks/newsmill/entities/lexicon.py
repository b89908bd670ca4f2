"""Context-free word attributes: dictionary entries, word lists and capitalisation counts."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.entities.hashing import SEED, EncodedWords, Ints, encode_words, hash_words, update_hash
from newsmill.entities.inflection import load_inflection
from newsmill.languages.resources import load_toml
from newsmill.numeric.hash_lookup import find_index
from newsmill.numeric.hash_tables import HashIndex

_MIN_STEM_LENGTH = 3
_MIN_WORD_COUNT = 3  # Rarer words count as unseen, so that the training data contains unseen words.
_NAME_LISTS = ("first_names", "surnames", "countries", "places", "organisations", "nationalities", "peoples")


class Column(IntEnum):
    """The lexicon's attributes. Each value is a small integer, and 0 means unknown."""

    COMMON_WORD = 0
    PROPER_NOUN = 1
    NAME_LIST = 2
    WORD_LIST = 3
    LOWER_CASE_FREQUENCY = 4
    FREQUENCY = 5
    CAPITALISED_SHARE = 6
    SENTENCE_INITIAL_SHARE = 7  # Of the capitalised occurrences.


class Lexicon:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = {name: arrays[name] for name in ("lexicon_keys", "lexicon_values")}
        self._hash_index = HashIndex.from_sorted_keys(arrays["lexicon_keys"])

    def match_prefixes(self, encoded_words: EncodedWords) -> tuple[Ints, Ints]:
        """Return, for each word and column, the value of the longest matching prefix and the remaining length."""
        return _match_prefixes(
            encoded_words.folded_codes, encoded_words.starts, self._hash_index, self.arrays["lexicon_values"]
        )


@njit(cache=True)
def _match_prefixes(
    folded_codes: Ints, starts: Ints, hash_index: HashIndex, table: NDArray[np.uint8]
) -> tuple[Ints, Ints]:
    values = np.zeros((len(starts) - 1, table.shape[1]), np.int64)
    suffix_lengths = np.zeros_like(values)
    for word in range(len(values)):
        hash_value, end = SEED, starts[word + 1]
        for offset in range(starts[word], end):
            hash_value = update_hash(hash_value, folded_codes[offset])
            row = find_index(hash_index, hash_value) if offset + 1 >= min(end, starts[word] + _MIN_STEM_LENGTH) else -1
            if row >= 0:
                for column in range(table.shape[1]):
                    if table[row, column]:
                        values[word, column], suffix_lengths[word, column] = table[row, column], end - offset - 1
    return values, suffix_lengths


def _load_dictionary_stems(language: str) -> dict[Column, dict[str, int]]:
    """Return each form in simplemma's dictionary, truncated to the length of its lemma."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES, DefaultDictionaryFactory

    common_stems: dict[str, int] = {}
    proper_stems: dict[str, int] = {}
    if language in SUPPORTED_LANGUAGES:
        for form, lemma in DefaultDictionaryFactory().get_dictionary(language).items():
            (proper_stems if lemma[:1].isupper() else common_stems)[form[: len(lemma)]] = 1
    return {Column.COMMON_WORD: common_stems, Column.PROPER_NOUN: proper_stems}


def _load_word_lists(language: str) -> dict[Column, dict[str, int]]:
    word_lists = load_toml(language, "name_words.toml")
    columns: dict[Column, dict[str, int]] = {Column.NAME_LIST: {}, Column.WORD_LIST: {}}
    for list_id, (list_name, words) in enumerate(word_lists.items(), 1):
        column = columns[Column.NAME_LIST if list_name in _NAME_LISTS else Column.WORD_LIST]
        for word in words.split():
            column[word] = list_id
            if len(word) > _MIN_STEM_LENGTH + 1 and word[-1] in "aeoý":  # A final vowel changes with the case.
                column.setdefault(word[:-1], list_id)
            for ending, replacement in load_inflection(language).alternations.items():
                if len(stem := re.sub(ending, replacement, word)) > _MIN_STEM_LENGTH:
                    column.setdefault(stem, list_id)
    return columns


def _compute_capitalisation_columns(sentences: Iterable[Sequence[str]]) -> dict[Column, dict[str, int]]:
    token_counts: Counter[str] = Counter()
    initial_counts: Counter[str] = Counter()
    for sentence in sentences:
        token_counts.update(sentence)
        if (first_token := next((token for token in sentence if token[:1].isalnum()), ""))[:1].isupper():
            initial_counts[first_token.lower()] += 1
    folded_counts: Counter[str] = Counter()
    for token, count in token_counts.items():
        folded_counts[token.lower()] += count
    frequent_counts = {
        word: count for word, count in folded_counts.items() if count >= _MIN_WORD_COUNT and word[:1].isalpha()
    }
    capitalised_counts = {word: count - token_counts[word] for word, count in frequent_counts.items()}
    return {
        Column.LOWER_CASE_FREQUENCY: {
            word: (token_counts[word].bit_length() + 1) // 2
            for word in folded_counts
            if token_counts[word] > 1 and word[:1].isalpha()
        },
        Column.FREQUENCY: {word: count.bit_length() // 2 for word, count in frequent_counts.items()},
        Column.CAPITALISED_SHARE: {
            word: 1 + round(4 * capitalised_counts[word] / count) for word, count in frequent_counts.items()
        },
        Column.SENTENCE_INITIAL_SHARE: {
            word: 1 + round(4 * initial_counts[word] / count) for word, count in capitalised_counts.items() if count
        },
    }


def build_lexicon(language: str, sentences: Iterable[Sequence[str]], use_dictionary: bool = True) -> Lexicon:
    columns = (
        _load_word_lists(language)
        | _compute_capitalisation_columns(sentences)
        | (_load_dictionary_stems(language) if use_dictionary else {})
    )
    encoded_words = encode_words(list(chain.from_iterable(columns.values())))
    keys, rows = np.unique(hash_words(encoded_words.folded_codes, encoded_words.starts, SEED), return_inverse=True)
    values = np.zeros((len(keys), len(Column)), np.uint8)
    column_indices = np.repeat(list(columns), [len(column) for column in columns.values()])
    values[rows, column_indices] = [value for column in columns.values() for value in column.values()]
    return Lexicon({"lexicon_keys": keys.astype(np.uint32), "lexicon_values": values})
