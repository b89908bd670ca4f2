"""Hash tables that look up thousands of keys in one numpy call.

A dict stalls on a cache miss for each rare key, whereas the cache misses of a vectorised lookup overlap.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Keys = NDArray[np.integer]
type Indices = NDArray[np.intp]

_SENTINEL_KEY = 2**32 - 1


class HashIndex(NamedTuple):
    """An immutable table from a uniformly distributed 32-bit key to its index among the sorted keys.

    A key's top bits select a bucket, which starts a step or two before the key. numba kernels accept the tuple.
    """

    keys: NDArray[np.uint32]  # Sorted, and followed by a sentinel that terminates every probe sequence.
    bucket_starts: NDArray[np.uint32]
    shift: int  # A key's bucket is `key >> shift`.

    @classmethod
    def from_sorted_keys(cls, keys: Keys, bucket_bits: int | None = None) -> HashIndex:
        """Index `keys` in `2 ** bucket_bits` buckets, by default one to two per key."""
        shift = 32 - (bucket_bits or max(len(keys).bit_length(), 1))
        terminated_keys = np.append(keys.astype(np.uint32), np.uint32(_SENTINEL_KEY))
        bucket_sizes = np.bincount(terminated_keys >> shift)
        return cls(terminated_keys, (np.cumsum(bucket_sizes) - bucket_sizes).astype(np.uint32), shift)

    def find_indices(self, keys: Keys) -> Indices:
        """Return the index of each of `keys`. An absent key gets the sentinel's index, which is the key count."""
        indices = self.bucket_starts.take(keys >> self.shift).astype(np.intp)
        pending_indices = np.flatnonzero(self.keys.take(indices) < keys)
        while len(pending_indices):
            indices[pending_indices] += 1
            pending_indices = pending_indices[self.keys[indices[pending_indices]] < keys[pending_indices]]
        return np.where(self.keys.take(indices) == keys, indices, len(self.keys) - 1)


class IdTable:
    """A growable open-addressing table that assigns consecutive ids, starting at 1, to 64-bit hashes."""

    def __init__(self) -> None:
        self.id_count = 0
        self._keys, self._ids = np.zeros(1, np.int64), np.zeros(1, np.int32)

    def assign_ids(self, hashes: NDArray[np.int64]) -> tuple[NDArray[np.int32], Indices]:
        """Return the id of each of `hashes`, and the index of one occurrence of each new hash, in id order."""
        self._reserve_capacity(self.id_count + len(hashes))
        slots = self._insert_keys(np.where(hashes == 0, 1, hashes))
        unassigned_indices = np.flatnonzero(self._ids.take(slots) == 0)
        new_indices = unassigned_indices[np.unique(slots[unassigned_indices], return_index=True)[1]]
        self.id_count += len(new_indices)
        self._ids[slots[new_indices]] = np.arange(self.id_count - len(new_indices), self.id_count) + 1
        return self._ids.take(slots), new_indices

    def _insert_keys(self, keys: NDArray[np.int64]) -> Indices:
        """Return the slot of each of `keys`, inserting the new ones by linear probing."""
        slot_mask = len(self._keys) - 1
        slots = keys & slot_mask
        pending_indices = np.flatnonzero(self._keys.take(slots) != keys)
        while len(pending_indices):
            insertions = pending_indices[self._keys[slots[pending_indices]] == 0]
            # If several keys collide in an empty slot, one write wins and the other keys probe further.
            self._keys[slots[insertions]] = keys[insertions]
            pending_indices = pending_indices[self._keys[slots[pending_indices]] != keys[pending_indices]]
            slots[pending_indices] = (slots[pending_indices] + 1) & slot_mask
        return slots

    def _reserve_capacity(self, key_count: int) -> None:
        if 4 * key_count > len(self._keys):
            occupied_slots = np.flatnonzero(self._keys)
            keys, ids, slot_count = self._keys[occupied_slots], self._ids[occupied_slots], 4 << key_count.bit_length()
            self._keys, self._ids = np.zeros(slot_count, np.int64), np.zeros(slot_count, np.int32)
            self._ids[self._insert_keys(keys)] = ids
