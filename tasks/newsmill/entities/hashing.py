"""Words as arrays of code points, and their hashes.

Model files store these hashes (32-bit FNV-1a over code points), so they must never change.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float32]

SEED = 0x811C9DC5
UPPER_CASE, LOWER_CASE, DIGIT = map(ord, "Xx0")
_CANONICAL_CHARACTERS = dict.fromkeys('„“”»«‚‘’"', '"') | dict.fromkeys("‐‑–—", "-") | dict.fromkeys("0123456789", "0")
_CHARACTERS = [_CANONICAL_CHARACTERS.get(character, character) for character in map(chr, range(0x2030))]
_FOLDED_CODES = np.array([ord(character.lower()[0]) for character in _CHARACTERS])
_SHAPES = np.array(
    [
        UPPER_CASE if character.isupper() else LOWER_CASE if character.isalpha() else ord(character)
        for character in _CHARACTERS
    ]
)


class EncodedWords(NamedTuple):
    """Concatenated words. Word `i` spans `starts[i]` to `starts[i + 1]`."""

    code_points: Ints
    folded_codes: Ints  # Lower-cased, with all digits, dashes and quotation marks mapped to one of each.
    shapes: Ints  # UPPER_CASE, LOWER_CASE, DIGIT or the character itself.
    starts: Ints


def compute_starts(lengths: Sequence[int] | Ints) -> Ints:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def encode_words(words: Sequence[str]) -> EncodedWords:
    code_points = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
    folded_codes, shapes = _FOLDED_CODES.take(code_points, mode="clip"), _SHAPES.take(code_points, mode="clip")
    is_unmapped = code_points >= len(_FOLDED_CODES)
    folded_codes[is_unmapped] = code_points[is_unmapped]
    return EncodedWords(
        code_points, folded_codes, shapes, compute_starts(np.fromiter(map(len, words), np.int64, len(words)))
    )


@njit(cache=True)
def update_hash(hash_value: int, value: int) -> int:
    return ((hash_value ^ value) * 0x01000193) & 0xFFFFFFFF


@njit(cache=True)
def hash_span(hash_value: int, codes: Ints, start: int, end: int) -> int:
    for offset in range(start, end):
        hash_value = update_hash(hash_value, codes[offset])
    return hash_value


@njit(cache=True)
def hash_words(codes: Ints, starts: Ints, seed: int) -> Ints:
    hashes = np.empty(len(starts) - 1, np.int64)
    for word_index in range(len(hashes)):
        hashes[word_index] = hash_span(seed, codes, starts[word_index], starts[word_index + 1])
    return hashes
