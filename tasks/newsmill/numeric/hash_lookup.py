"""`HashIndex` lookup for numba kernels. It is a separate module so that `hash_tables` does not import numba.

numba's cache does not detect changes in other files: after editing this one, delete its callers' `__pycache__`.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.numeric.hash_tables import HashIndex


@njit(cache=True)
def find_index(hash_index: HashIndex, key: int) -> int:
    """Return the index of `key` among the sorted keys, or -1 if it is absent."""
    keys = hash_index.keys
    index: int = hash_index.bucket_starts[key >> hash_index.shift]
    # The branch-free first step and final `&` make the lookup three to four times as fast.
    index += keys[index] < key
    while keys[index] < key:
        index += 1
    return index if (keys[index] == key) & (index < len(keys) - 1) else -1


@njit(cache=True)
def find_indices(hash_index: HashIndex, keys: NDArray[np.int64]) -> NDArray[np.int64]:
    indices = np.empty_like(keys)
    for position, key in enumerate(keys):
        indices[position] = find_index(hash_index, key)
    return indices
