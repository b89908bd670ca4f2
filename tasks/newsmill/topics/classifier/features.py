"""TF-IDF vectors of hashed words, prefixes and word bigrams.

Prefixes replace lemmas, so a model works on raw text in any language and is independent of the lemmatiser. Model files
store these hashes: any change to them requires a new `METHOD` in `classifier.model`.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.numeric.hash_tables import HashIndex
from newsmill.topics.classifier.sparse import Vectors
from newsmill.topics.examples import Text

MAX_TITLE_CHARACTERS, MAX_TEXT_CHARACTERS = (
    300,
    10_000,
)  # The topic is evident early in a text, and these limits bound time and memory.
MAX_FEATURES = 300_000
_LEAD_WORD_COUNT = 30
# The lowest three bits of a key encode the feature type.
_WORD, _PREFIX_4, _PREFIX_6, _BIGRAM, _TITLE_WORD, _TITLE_PREFIX, _LEAD_PREFIX = range(7)
_BIGRAM_WEIGHT, _IDF_POWER = 0.7, 1.3
_SEPARATOR, _IGNORED = 0, 1  # Codes for non-letters: one that ends a word, and one that is skipped within it.
_SLOT_BITS = 15  # The slot count exceeds the maximum number of features in a text.
_BUCKET_BITS = 18
_TERM_FREQUENCY = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


class FeatureCounts(NamedTuple):
    """Article `n` has the features `keys[starts[n] : starts[n + 1]]`, with the matching `frequencies`."""

    starts: NDArray[np.uint32]
    keys: NDArray[np.uint32]
    frequencies: NDArray[np.uint8]


@cache
def _build_letter_table() -> NDArray[np.uint16]:
    """Map each UTF-16 code unit to a lower-case letter without diacritics, so unaccented text hashes the same."""
    letters = np.zeros(1 << 16, np.uint16)
    letters[:0x2000] = [
        ord(unicodedata.normalize("NFD", char.lower())[0])
        if char.isalpha()
        else ord("0")
        if char.isdigit()
        else _SEPARATOR
        for char in map(chr, range(0x2000))
    ]
    letters[0x3040:0xD800] = np.arange(0x3040, 0xD800)
    letters[0x300:0x370] = letters[0xAD] = _IGNORED  # Combining accents and the soft hyphen.
    return letters


@njit(cache=True)
def _hash_words(code_units, title_length, letters, hashes):  # type: ignore[no-untyped-def]
    """Write one article's feature hashes, tagged with their type, to `hashes`, and return their count."""
    hash_count = word_length = word_hash = prefix_4 = prefix_5 = prefix_6 = previous_prefix = body_word_count = 0
    for offset in range(len(code_units)):
        letter = letters[code_units[offset]]
        if letter > _IGNORED:
            word_hash = word_hash * 1_000_003 + letter
            word_length += 1
            prefix_4, prefix_5, prefix_6 = (
                word_hash if word_length <= 4 else prefix_4,
                word_hash if word_length <= 5 else prefix_5,
                word_hash if word_length <= 6 else prefix_6,
            )
        elif letter == _SEPARATOR and word_length:
            hashes[hash_count], hashes[hash_count + 1] = (
                prefix_4 * 8 + _PREFIX_4,
                (previous_prefix * 7_919_000_123 + prefix_5) * 8 + _BIGRAM,
            )
            hashes[hash_count + 2], hashes[hash_count + 3] = prefix_6 * 8 + _PREFIX_6, word_hash * 8 + _WORD
            # A shorter word is fully represented by its prefix feature.
            hash_count += 2 + (word_length >= 4) + (word_length >= 6)
            if offset <= title_length:
                hashes[hash_count], hashes[hash_count + 1] = word_hash * 8 + _TITLE_WORD, prefix_5 * 8 + _TITLE_PREFIX
                hash_count += 2
            else:
                body_word_count += 1
            if body_word_count <= _LEAD_WORD_COUNT:
                hashes[hash_count] = prefix_5 * 8 + _LEAD_PREFIX
                hash_count += 1
            previous_prefix, word_hash, word_length = prefix_5, 0, 0
    return hash_count


@njit(cache=True)
def _count_hashes(code_units, ends, title_lengths, letters, hashes, slots, counts):  # type: ignore[no-untyped-def]
    """Fill `counts` with each article's distinct feature keys and their frequencies.

    `slots` is a hash table of indices into `counts`. Entries of earlier articles count as empty, so it is never
    cleared.
    """
    starts, keys, frequencies = counts
    key_count = 0
    for row in range(len(title_lengths)):
        row_start = key_count
        for hash_index in range(
            _hash_words(code_units[ends[row] : ends[row + 1]], title_lengths[row], letters, hashes)
        ):
            mixed_hash = (hashes[hash_index] ^ (hashes[hash_index] >> 29)) * 0x2545F4914F6CDD1D
            key = (mixed_hash >> 32) & 0xFFFFFFF8 | hashes[hash_index] & 7
            slot = key >> (32 - _SLOT_BITS)
            # The key is written to the next free index as a sentinel, and an empty slot resolves to that index, so the
            # only branch is for collisions.
            keys[key_count], frequencies[key_count] = key, 0
            while keys[np.uint32(key_index := slots[slot] if slots[slot] >= row_start else key_count)] != key:
                slot = (slot + 1) & ((1 << _SLOT_BITS) - 1)
            slots[slot], frequencies[np.uint32(key_index)] = key_index, min(frequencies[np.uint32(key_index)] + 1, 255)
            key_count += key_index == key_count
        starts[row + 1] = key_count


def count_features(texts: Sequence[Text]) -> FeatureCounts:
    titles = [
        title[:MAX_TITLE_CHARACTERS].encode("utf-16-le", "replace")[: 2 * MAX_TITLE_CHARACTERS] for title, _ in texts
    ]
    bodies = [text[:MAX_TEXT_CHARACTERS].encode("utf-16-le", "replace")[: 2 * MAX_TEXT_CHARACTERS] for _, text in texts]
    code_units = np.frombuffer(
        b"\0\0".join([*(part for pair in zip(titles, bodies, strict=True) for part in pair), b""]), "<u2"
    )
    title_lengths = np.array([len(title) // 2 for title in titles], np.int64)
    ends = np.cumsum([0, *(title_lengths + [len(body) // 2 + 2 for body in bodies])])
    capacity = len(code_units) + (2 * MAX_TITLE_CHARACTERS + _LEAD_WORD_COUNT) * len(
        texts
    )  # Only the title and the lead can have more features than code units.
    counts = FeatureCounts(
        np.zeros(len(texts) + 1, np.uint32), np.empty(capacity, np.uint32), np.empty(capacity, np.uint8)
    )
    hashes, slots = np.empty(1 << _SLOT_BITS, np.int64), np.full(1 << _SLOT_BITS, -1, np.int32)
    _count_hashes(code_units, ends, title_lengths, _build_letter_table(), hashes, slots, counts)
    return FeatureCounts(counts.starts, counts.keys[: counts.starts[-1]], counts.frequencies[: counts.starts[-1]])


@njit(cache=True, fastmath=True)
def _compute_tfidf(counts, bucket_starts, vocabulary_keys, idf, term_frequency, vectors):  # type: ignore[no-untyped-def]
    """Write the normalised TF-IDF vectors of `counts` to `vectors`.

    `bucket_starts` and `vocabulary_keys` are the arrays of a `HashIndex`. Unlike in `find_index`, each lookup step has
    its own branch-free loop, so that cache misses overlap.
    """
    starts, keys, frequencies = counts
    ends, columns, values = vectors
    for row in range(len(starts) - 1):
        row_keys, row_frequencies = keys[starts[row] : starts[row + 1]], frequencies[starts[row] : starts[row + 1]]
        row_columns, weights = columns[ends[row] :], values[ends[row] :]
        for index in range(len(row_keys)):
            row_columns[index] = bucket_starts[row_keys[index] >> np.uint32(32 - _BUCKET_BITS)]
        for index in range(len(row_keys)):
            row_columns[index] += vocabulary_keys[row_columns[index]] < row_keys[index]
        match_count, squared_norm = np.uint64(0), np.float32(1e-12)
        for index in range(len(row_keys)):
            column = np.uint32(row_columns[index] + (vocabulary_keys[row_columns[index]] < row_keys[index]))
            while vocabulary_keys[column] < row_keys[index]:
                column = np.uint32(column + 1)
            row_columns[match_count], weights[match_count] = column, term_frequency[row_frequencies[index]]
            match_count += np.uint64(vocabulary_keys[column] == row_keys[index])
        for index in range(match_count):
            weights[index] *= idf[row_columns[index]]
        for index in range(match_count):
            squared_norm += weights[index] * weights[index]
        for index in range(match_count):
            weights[index] /= np.sqrt(squared_norm)
        ends[row + 1] = ends[row] + np.int64(match_count)


class Vocabulary:
    """A model's feature keys in sorted order, with their inverse document frequencies."""

    def __init__(self, keys: NDArray[np.uint32], idf: NDArray[np.float32]) -> None:
        self.keys, self.idf = keys, idf
        self._index = HashIndex.from_sorted_keys(keys, _BUCKET_BITS)

    @classmethod
    def fit(cls, batches: Sequence[FeatureCounts]) -> Vocabulary:
        """Select the most frequent features that occur in at least two articles (three for bigrams)."""
        partitions = []
        for partition in range(16):  # Sorting all keys at once would double the memory that training needs.
            keys = np.concatenate([batch.keys[batch.keys >> 28 == partition] for batch in batches])
            keys, document_frequency = np.unique(keys, return_counts=True)
            priority = document_frequency / np.where(keys & 7 == _BIGRAM, 3, 2)
            top_indices = np.sort(np.argsort(-priority[priority >= 1], kind="stable")[: MAX_FEATURES // 16])
            partitions.append((keys[priority >= 1][top_indices], document_frequency[priority >= 1][top_indices]))
        keys, document_frequency = map(np.concatenate, zip(*partitions, strict=True))
        article_count = sum(len(batch.starts) - 1 for batch in batches)
        type_weights = np.where(keys & 7 == _BIGRAM, _BIGRAM_WEIGHT, 1)
        idf = (1 + np.log(article_count / document_frequency)) ** _IDF_POWER * type_weights
        return cls(keys, idf.astype(np.float16).astype(np.float32))

    def vectorise(self, batches: list[FeatureCounts]) -> Vectors:
        """Return unit-length vectors. `batches` is emptied in the process, to limit peak memory."""
        row_count, capacity = sum(len(batch.starts) - 1 for batch in batches), sum(len(batch.keys) for batch in batches)
        starts = np.zeros(row_count + 1, np.int64)
        columns, values = np.empty(capacity, np.uint32), np.empty(capacity, np.float32)
        row_offset = 0
        while batches:
            batch = batches.pop(0)
            output_view = Vectors(starts[row_offset:], columns, values)
            _compute_tfidf(batch, self._index.bucket_starts, self._index.keys, self.idf, _TERM_FREQUENCY, output_view)
            row_offset += len(batch.starts) - 1
        return Vectors(starts, columns[: starts[-1]], values[: starts[-1]])
