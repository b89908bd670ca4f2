"""Gradient-boosted trees, stored as full binary trees so that traversal needs no branches."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

type FloatArray = NDArray[np.float32]
_ROWS_PER_CHUNK = 48  # Their features fit in the processor's L1 cache.


@njit(cache=True)
def _add_leaf_values(
    rows: FloatArray,
    split_features: NDArray[np.uint8],
    thresholds: FloatArray,
    leaf_values: FloatArray,
    nodes: NDArray[np.uint32],
    logits: FloatArray,
) -> None:
    """Add each tree's leaf value to `logits`. The children of node n are 2n and 2n + 1.

    A chunk of `rows` descends one level at a time, which lets the processor pipeline them.
    """
    leaf_count = leaf_values.shape[1]
    for start in range(0, len(rows), _ROWS_PER_CHUNK):
        chunk, chunk_logits = rows[start : start + _ROWS_PER_CHUNK], logits[start : start + _ROWS_PER_CHUNK]
        for tree in range(len(leaf_values)):
            for row in range(len(chunk)):
                nodes[row] = 2 + (chunk[row, split_features[tree, 1]] > thresholds[tree, 1])
            level_width = 2
            while level_width < leaf_count:
                for row in range(len(chunk)):
                    node = nodes[row]
                    nodes[row] = 2 * node + (chunk[row, split_features[tree, node]] > thresholds[tree, node])
                level_width *= 2
            for row in range(len(chunk)):
                chunk_logits[row] += leaf_values[tree, np.uint32(nodes[row] - leaf_count)]


@dataclass(frozen=True, slots=True)
class Forest:
    """An ensemble of trees. Each array has one row per tree."""

    split_features: NDArray[np.uint8]
    thresholds: FloatArray
    leaf_values: FloatArray

    def predict_probabilities(self, rows: FloatArray) -> FloatArray:
        logits = np.zeros(len(rows), np.float32)
        _add_leaf_values(
            rows, self.split_features, self.thresholds, self.leaf_values, np.empty(len(rows), np.uint32), logits
        )
        return np.asarray(1 / (1 + np.exp(-logits)), np.float32)
