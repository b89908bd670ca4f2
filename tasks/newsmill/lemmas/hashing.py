"""Vectorised word hashing, so that one numpy call slices, looks up or scores thousands of words.

Model files store these hashes, so any change here needs a new `lemmatiser.VERSION`.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from newsmill.numeric.hash_tables import HashIndex

type Array = NDArray[Any]

_BASE = 0x9E3779B97F4A7C15
_MIX_MULTIPLIER = np.uint64(0xD6E8FEB86659FD93)
_WEIGHT_BITS = 19
WEIGHT_COUNT = 2**_WEIGHT_BITS
WEIGHT_SCALE = 64  # Weights are log-odds in fixed point, so their sums are identical on every machine.


def _compute_powers(power_count: int) -> Array:
    """Return two rows: the first `power_count` powers of `_BASE`, and those of its modular inverse."""
    factors = np.array([[_BASE], [pow(_BASE, -1, 2**64)]], np.uint64).repeat(power_count, axis=1)
    factors[:, 0] = 1
    return np.cumprod(factors, axis=1, out=factors)


_PRECOMPUTED_POWERS = _compute_powers(2**17)


class HashedWords:
    """Words joined into one text, with a constant-time polynomial hash of any span."""

    def __init__(self, words: Sequence[str], fold_case: Callable[[str], str] = str) -> None:
        """`fold_case` must preserve the length of the text."""
        self.text = fold_case(" ".join(words))
        self.lengths = np.fromiter(map(len, words), np.intp, len(words))
        self.ends = np.cumsum(self.lengths + 1) - 1
        self.starts = self.ends - self.lengths
        self.code_points = np.frombuffer(self.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        character_count = len(self.code_points)
        self._powers, self._inverse_powers = (
            _PRECOMPUTED_POWERS
            if character_count < _PRECOMPUTED_POWERS.shape[1]
            else _compute_powers(character_count + 1)
        )
        self._prefix_sums = np.zeros(character_count + 1, np.uint64)
        np.cumsum(self._powers[:character_count] * (self.code_points + 1), out=self._prefix_sums[1:])

    def hash_spans(self, starts: Array, ends: Array, suffix_hashes: Array | None = None) -> Array:
        """Return the hash of each span, extended by the string with the hash `suffix_hashes` if that is given."""
        span_hashes: Array = self._prefix_sums.take(ends) - self._prefix_sums.take(starts)
        if suffix_hashes is not None:
            span_hashes += self._powers.take(ends) * suffix_hashes
        span_hashes *= self._inverse_powers.take(starts)
        return span_hashes

    @cached_property
    def hashes(self) -> Array:
        return self.hash_spans(self.starts, self.ends)

    def hash_suffixes(self, length: int) -> Array:
        return self.hash_spans(np.maximum(self.ends - length, self.starts), self.ends)


def hash_tokens(tokens: Sequence[str]) -> Array:
    """Return a 64-bit hash of each of `tokens`. It is salted per process, so it must not be stored."""
    # Python hashes a string's bytes, which are the same for the two characters of "se" and the one of "敳".
    hashes, lengths = (np.fromiter(map(function, tokens), np.int64, len(tokens)) for function in (hash, len))
    return hashes + lengths


def combine_hashes(hashes: Array, *operands: Array | int) -> Array:
    """Combine `hashes` elementwise with `operands`, which are hashes, flags or other unsigned integers."""
    combined_hashes = hashes
    for operand in operands:
        combined_hashes = combined_hashes * _MIX_MULTIPLIER
        combined_hashes += operand
    return combined_hashes


def compute_weight_indices(feature: Array, feature_index: int) -> Array:
    """Return the index in the weight vector for each value of `feature`."""
    indices = feature * np.uint64(_BASE * (2 * feature_index + 1) % 2**64)
    indices += np.uint64(feature_index << 51)
    indices >>= np.uint64(64 - _WEIGHT_BITS)
    return indices.view(np.int64)


def compute_keys(hashes: Array) -> Array:
    keys: Array = ((hashes * _MIX_MULTIPLIER) >> np.uint64(32)).view(np.int64)
    return keys


class RowTable:
    """Rows of small integers by hash. Keys have 32 bits, so one absent word in several thousand collides."""

    def __init__(self, keys: Array, rows: Array) -> None:
        """`keys` must be sorted. An all-zero row is appended at `missing_index`."""
        self.missing_index = len(keys)
        self.rows = np.zeros((len(rows) + 1, rows.shape[1]), rows.dtype)
        self.rows[:-1] = rows
        self._index = HashIndex.from_sorted_keys(keys)

    @classmethod
    def from_hashes(cls, hashes: Array, rows: Array) -> RowTable:
        keys, first_indices = np.unique(compute_keys(hashes), return_index=True)
        return cls(keys, rows[first_indices].astype(np.min_scalar_type(int(rows.max(initial=0)))))

    @property
    def key_deltas(self) -> Array:
        """The differences between consecutive keys, which compress better than the keys."""
        return np.diff(self._index.keys[:-1], prepend=0).astype(np.uint32)

    def find_indices(self, hashes: Array) -> Array:
        return self._index.find_indices(compute_keys(hashes))

    def get_rows(self, hashes: Array) -> Array:
        return self.rows.take(self.find_indices(hashes), axis=0)
