"""Text embedding: the sum of the vectors of a text's word pieces, which are found by the unigram algorithm.

Trained topic models store centroids in this space: other vectors require a new `METHOD` in `classifier.model`.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.formats.model_file import ModelFile, read_model
from newsmill.numeric.hash_lookup import find_index
from newsmill.numeric.hash_tables import HashIndex

MODEL_PATH = Path(__file__).with_name("embeddings.model")
WORD_START = "▁"
_WORD_START_CODE = ord(WORD_START)
_MAX_WORD_LENGTH, _MAX_WORD_PIECES = 40, 7
_WORD_CACHE_SIZE = 1 << 17
_HASH_MULTIPLIER, _HASH_MASK = 0x2C9277B5, 0xFFFFFFFF
_UNKNOWN_LETTER_SCORE = -30.0
_GRID_SIZE = 2048  # The product of two vectors on this grid, and each partial sum, fits float32's 24-bit significand.

type Embeddings = NDArray[np.float32]


def hash_prefixes(piece: str) -> list[int]:
    """Return the hash of each non-empty prefix of `piece`, as `_segment_word` computes it."""
    hashes = [0]
    for letter in piece:
        hashes.append((hashes[-1] ^ hashes[-1] >> 15 ^ ord(letter)) * _HASH_MULTIPLIER + 1 & _HASH_MASK)
    return hashes[1:]


@cache
def _build_letter_table() -> NDArray[np.uint16]:
    """Map each UTF-16 code unit to a lower-case Latin letter, or to 0 if it separates words."""
    letters = np.zeros(1 << 16, np.uint16)
    letters[:0x250] = [ord(char.lower()[0]) if char.isalpha() else 0 for char in map(chr, range(0x250))]
    return letters


@njit(cache=True)
def _segment_word(word, segmenter, pieces):  # type: ignore[no-untyped-def]
    """Write the first pieces of the most probable segmentation of `word` to `pieces`, padded with -1."""
    prefix_index, prefix_pieces, scores = segmenter
    # Element `n` describes the best segmentation of `word[n:]`.
    best_scores, best_steps = np.zeros(len(word) + 1, np.float32), np.empty((len(word), 2), np.int64)
    for start in range(len(word) - 1, -1, -1):
        best_scores[start], best_steps[start, 0], best_steps[start, 1] = (
            best_scores[start + 1] + _UNKNOWN_LETTER_SCORE,
            start + 1,
            -1,
        )
        key = 0
        for end in range(start + 1, len(word) + 1):
            key = (key ^ key >> 15 ^ word[end - 1]) * _HASH_MULTIPLIER + 1 & _HASH_MASK
            index = find_index(prefix_index, key)
            if index < 0:
                break
            piece = prefix_pieces[index]
            if piece >= 0 and scores[piece] + best_scores[end] > best_scores[start]:
                best_scores[start], best_steps[start, 0], best_steps[start, 1] = (
                    scores[piece] + best_scores[end],
                    end,
                    piece,
                )
    pieces.fill(-1)
    start = 0
    for index in range(len(pieces)):
        if start < len(word):
            start, pieces[index] = best_steps[start, 0], best_steps[start, 1]


@njit(cache=True, fastmath=True)
def _sum_piece_vectors(letters, ends, segmenter, word_cache, vectors, scales, totals):  # type: ignore[no-untyped-def]
    """Add the vectors of the pieces of each word of `letters[ends[n] : ends[n + 1]]` to `totals[n]`.

    `word_cache` is a direct-mapped cache: a row has a word's 64-bit hash, followed by its pieces.
    """
    word = np.full(_MAX_WORD_LENGTH + 1, _WORD_START_CODE, np.int64)
    for row in range(len(totals)):
        length, word_hash, row_totals = 1, 0, totals[row]
        for letter in letters[ends[row] : ends[row + 1]]:
            if letter and length <= _MAX_WORD_LENGTH:
                word[length] = letter
                word_hash = (word_hash ^ word_hash >> 29 ^ word[length]) * 0x2545F4914F6CDD1D
                length += 1
            if letter or length == 1:
                continue
            slot = word_hash >> 32 & (len(word_cache) - 1)
            if word_cache[slot, 0] != word_hash:
                word_cache[slot, 0] = word_hash
                _segment_word(word[:length], segmenter, word_cache[slot, 1 : _MAX_WORD_PIECES + 1])
            for index in range(1, word_cache.shape[1]):
                piece = word_cache[slot, index]
                if piece >= 0:
                    scale = scales[piece]
                    for dimension in range(vectors.shape[1]):
                        row_totals[dimension] += scale * np.float32(vectors[piece, dimension])
            length, word_hash = 1, 0


def normalise_rows(vectors: Embeddings) -> Embeddings:
    """Scale each row to unit length, and round it to a grid on which dot products are exact.

    A similarity therefore does not depend on the order of summation, which BLAS chooses by batch size.
    """
    norms = np.sqrt(np.square(vectors).sum(-1, keepdims=True)) + np.float32(1e-9)
    return (np.rint(vectors * (_GRID_SIZE / norms)) / _GRID_SIZE).astype(np.float32, copy=False)


class Embedder:
    def __init__(self, model_file: ModelFile) -> None:
        arrays = model_file.arrays
        is_piece = arrays["is_piece"]  # Pieces are stored in the order of their hashes.
        self._segmenter = (
            HashIndex.from_sorted_keys(np.cumsum(arrays["prefix_key_steps"], dtype=np.uint32)),
            np.where(is_piece, np.cumsum(is_piece) - 1, -1).astype(np.int32),
            arrays["scores"].astype(np.float32),
        )
        self._vectors, self._scales = arrays["vectors"], arrays["scales"].astype(np.float32)
        self._word_cache = np.zeros((_WORD_CACHE_SIZE, 1 + _MAX_WORD_PIECES), np.int64)

    def embed_texts(self, texts: Sequence[str]) -> Embeddings:
        """Return a unit vector for each of `texts`, or a zero vector for a text without Latin letters."""
        encoded_texts = [unicodedata.normalize("NFC", f"{text} ").encode("utf-16-le", "replace") for text in texts]
        letters = _build_letter_table().take(np.frombuffer(b"".join(encoded_texts), "<u2"))
        ends = np.cumsum([0, *map(len, encoded_texts)]) // 2
        totals = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        _sum_piece_vectors(letters, ends, self._segmenter, self._word_cache, self._vectors, self._scales, totals)
        return normalise_rows(totals)


@cache
def get_embedder() -> Embedder:
    return Embedder(read_model(MODEL_PATH, "embeddings"))
