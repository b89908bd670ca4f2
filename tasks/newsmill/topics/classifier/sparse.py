"""Sparse vectors and weight matrices. Importing scipy.sparse instead would double a command's start-up time."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.topics.classifier.prefetch import allocate_aligned_zeros, prefetch

type IndexArray = NDArray[np.int64]
type FloatArray = NDArray[np.floating[Any]]
_LANE_COUNT, _GROUP_SIZE = 64, 16


class Vectors(NamedTuple):
    """A CSR matrix: row `n` has `values[starts[n] : starts[n + 1]]` in the corresponding `columns`."""

    starts: NDArray[np.int64]
    columns: NDArray[np.uint32]
    values: NDArray[np.float32]

    def get_row_indices(self) -> IndexArray:
        return np.arange(len(self.starts) - 1)

    def get_row(self, row: int) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]


class Postings(NamedTuple):
    """An inverted index: `entries[starts[n] : starts[n + 1]]` holds the (target, weight) pairs of column `n`."""

    starts: NDArray[np.uint32]
    entries: NDArray[np.int16]
    scale: float  # The real value of a quantised weight of 1.

    @classmethod
    def from_triplets(
        cls, columns: NDArray[Any], targets: NDArray[Any], weights: NDArray[Any], column_count: int
    ) -> Postings:
        scale = float(np.float32(np.abs(weights).max(initial=1e-6) / 32_000))
        entries = np.column_stack([targets.astype(np.int16), np.rint(weights / scale).astype(np.int16)])
        starts = np.cumsum(np.bincount(columns.astype(np.int64) + 1, minlength=column_count + 1)).astype(np.uint32)
        return cls(starts, entries[np.argsort(columns, kind="stable")], scale)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], prefix: str, column_count: int, target_count: int
    ) -> Postings:
        """Load and validate the arrays whose keys start with `prefix`. The kernels do no bounds checks."""
        starts = np.cumsum(np.append(0, arrays[f"{prefix}_sizes"].astype(np.uint16))).astype(np.uint32)
        entries = np.column_stack([arrays[f"{prefix}_targets"], arrays[f"{prefix}_weights"]]).astype(
            np.int16, copy=False
        )
        if (
            len(starts) != column_count + 1
            or starts[-1] != len(entries)
            or (entries[:, 0].view(np.uint16) >= target_count).any()
        ):
            raise ValueError(f"The {prefix} arrays have inconsistent sizes or targets")
        return cls(starts, entries, arrays[f"{prefix}_unit"].item())

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        return {
            f"{prefix}_sizes": np.diff(self.starts).astype(np.uint16),
            f"{prefix}_targets": self.entries[:, 0].copy(),
            f"{prefix}_weights": self.entries[:, 1].copy(),
            f"{prefix}_unit": np.array([self.scale]),
        }


# Its callers must stay in this file: numba's cache does not detect changes to kernels in other files.
@njit(cache=True)
def _accumulate_row(vectors, row, starts, entries, spans, totals):  # type: ignore[no-untyped-def]
    """Add the weighted values of `row` to `totals`. `spans` is a scratch buffer for posting list bounds."""
    columns, values = vectors.columns[vectors.starts[row] :], vectors.values[vectors.starts[row] :]
    span_count = np.uint64(0)
    for index in range(vectors.starts[row + 1] - vectors.starts[row]):
        start, end = starts[columns[index]], starts[columns[index] + np.uint64(1)]
        prefetch(entries, 2 * start)
        spans[span_count, 0], spans[span_count, 1], spans[span_count, 2] = start, end, index
        span_count += np.uint64(end > start)
    for index in range(span_count):
        value = values[spans[index, 2]]
        for entry in range(spans[index, 0], spans[index, 1]):
            totals[np.uint16(entries[entry, 0])] += value * np.float32(entries[entry, 1])


def _allocate_spans(vectors: Vectors) -> NDArray[np.uint32]:
    return np.empty((np.diff(vectors.starts).max(initial=0) + 1, 3), np.uint32)


@njit(cache=True, fastmath=True)
def _multiply_rows(vectors, rows, starts, entries, dense_rows, dense_weights, spans, totals):  # type: ignore[no-untyped-def]
    for output_row, row in enumerate(rows):
        row_totals = totals[output_row]
        _accumulate_row(vectors, row, starts, entries, spans, row_totals)
        span_count = np.uint64(0)
        columns, values = vectors.columns[vectors.starts[row] :], vectors.values[vectors.starts[row] :]
        for index in range(vectors.starts[row + 1] - vectors.starts[row]):
            spans[span_count, 0], spans[span_count, 1] = dense_rows[columns[index]], index
            for lane_offset in (0, _LANE_COUNT // 2):
                prefetch(dense_weights, spans[span_count, 0] * len(row_totals) + lane_offset)
            span_count += np.uint64(spans[span_count, 0] > 0)
        for index in range(span_count):
            dense_row, value = spans[index, 0], values[spans[index, 1]]
            for target in range(len(row_totals)):
                row_totals[target] += value * np.float32(dense_weights[dense_row, target])


class Weights:
    """Postings prepared for multiplication. Long posting lists become dense rows, which are added with SIMD."""

    def __init__(self, postings: Postings, target_count: int) -> None:
        self.postings, self._target_count = postings, target_count
        padded_width, sizes = -(-target_count // _LANE_COUNT) * _LANE_COUNT, np.diff(postings.starts)
        is_dense_column = sizes >= max(padded_width // 8, 12)
        is_dense_entry = np.repeat(is_dense_column, sizes)
        # Zero for a column that stays sparse.
        self._dense_rows = (np.cumsum(is_dense_column) * is_dense_column).astype(np.uint32)
        self._dense_weights = allocate_aligned_zeros((int(is_dense_column.sum()) + 1, padded_width), np.int16)
        dense_entries = postings.entries.compress(is_dense_entry, axis=0)
        self._dense_weights[
            np.repeat(self._dense_rows[is_dense_column], sizes[is_dense_column]), dense_entries[:, 0]
        ] = dense_entries[:, 1]
        self._starts = np.append(0, np.cumsum(sizes * ~is_dense_column, dtype=np.int64)).astype(np.uint32)
        self._entries = postings.entries.compress(~is_dense_entry, axis=0)

    def multiply(self, vectors: Vectors, rows: IndexArray) -> FloatArray:
        """Return the product of the selected `rows` of `vectors` and the weight matrix."""
        totals, spans = np.zeros((len(rows), self._dense_weights.shape[1]), np.float32), _allocate_spans(vectors)
        _multiply_rows(vectors, rows, self._starts, self._entries, self._dense_rows, self._dense_weights, spans, totals)
        return totals[:, : self._target_count] * np.float32(self.postings.scale)


@njit(cache=True)
def _select_top_targets(vectors, rows, starts, entries, spans, totals, top_targets, top_sums):  # type: ignore[no-untyped-def]
    """Write each row's top targets to `top_targets` and their sums to `top_sums`.

    Targets are scanned in groups, since most groups can be skipped on their maximum alone.
    """
    groups = totals.reshape(_GROUP_SIZE, -1)
    bits, group_maxima = (
        groups.view(np.int32),
        np.zeros(groups.shape[1], np.int32),
    )  # Positive floats sort as integers do.
    for output_row, row in enumerate(rows):
        _accumulate_row(vectors, row, starts, entries, spans, totals)
        for member in range(_GROUP_SIZE):
            for group in range(len(group_maxima)):
                group_maxima[group] = max(group_maxima[group], bits[member, group])
        for group, group_maximum in enumerate(group_maxima.view(np.float32)):
            for member in range(_GROUP_SIZE if group_maximum > top_sums[output_row, -1] else 0):
                total, rank = groups[member, group], top_targets.shape[1] - 1
                if total > top_sums[output_row, rank]:
                    while rank and total > top_sums[output_row, rank - 1]:
                        top_targets[output_row, rank], top_sums[output_row, rank] = (
                            top_targets[output_row, rank - 1],
                            top_sums[output_row, rank - 1],
                        )
                        rank -= 1
                    top_targets[output_row, rank], top_sums[output_row, rank] = (
                        member * len(group_maxima) + group,
                        total,
                    )
        totals.fill(0)
        group_maxima.fill(0)


def find_top_targets(
    vectors: Vectors, rows: IndexArray, postings: Postings, target_count: int, count: int, threshold: float
) -> tuple[IndexArray, FloatArray]:
    """Return each row's `count` targets with the highest sums, and those sums, zeroed unless above `threshold`."""
    scaled_threshold = np.float32(threshold / postings.scale)
    top_targets, top_sums = np.zeros((len(rows), count), np.int64), np.full((len(rows), count), scaled_threshold)
    totals = np.zeros(-(-target_count // _GROUP_SIZE) * _GROUP_SIZE, np.float32)
    _select_top_targets(
        vectors, rows, postings.starts, postings.entries, _allocate_spans(vectors), totals, top_targets, top_sums
    )
    return top_targets, top_sums * (top_sums > scaled_threshold) * np.float32(postings.scale)
