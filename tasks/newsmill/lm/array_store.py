"""Keeps arrays on disk, so that only one partition of a model is in memory at a time."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

type Integers = NDArray[np.int32]
type Floats = NDArray[np.float64]


class ArrayStore:
    """A mapping from keys to arrays that can be appended to, backed by one file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._extents: defaultdict[Hashable, list[tuple[int, int]]] = defaultdict(list)  # Byte offset and row count.
        self._empty_arrays: dict[Hashable, NDArray[Any]] = {}

    def append(self, key: Hashable, rows: NDArray[Any]) -> None:
        if key not in self._empty_arrays:
            self._empty_arrays[key] = rows[:0].copy()
        if len(rows):
            self._extents[key].append((self._file.seek(0, os.SEEK_END), len(rows)))
            self._file.write(np.ascontiguousarray(rows).data)

    def distribute(self, name: Hashable, rows: Integers, partitions: Integers, partition_count: int) -> None:
        """Append each of `rows` to the key `(name, partition)`, keeping their order."""
        sorted_rows, ends = sort_rows(rows, partitions, partition_count)
        for partition, partition_rows in enumerate(np.split(sorted_rows, ends[:-1])):
            self.append((name, partition), partition_rows)

    def read(self, key: Hashable) -> NDArray[Any]:
        empty_array, extents, start = self._empty_arrays[key], self._extents[key], 0
        rows = np.empty((sum(row_count for _, row_count in extents), *empty_array.shape[1:]), empty_array.dtype)
        for offset, row_count in extents:
            self._file.seek(offset)
            self._file.readinto(rows[start : start + row_count].data)  # type: ignore[attr-defined]
            start += row_count
        return rows


@contextmanager
def open_array_store(directory: Path | None) -> Iterator[ArrayStore]:
    """Yield a store in an unnamed file in `directory`, which is freed even if the process is killed."""
    with TemporaryFile(dir=directory) as file:
        yield ArrayStore(file)


@njit(cache=True)
def sort_rows(rows: Integers, keys: Integers, key_count: int) -> tuple[Integers, NDArray[np.int64]]:
    """Return `rows` stably sorted by `keys`, which are below `key_count`, and the end offset of each key's rows."""
    offsets = np.zeros(key_count + 1, np.int64)
    for key in keys:
        offsets[key + 1] += 1
    offsets = offsets.cumsum()
    sorted_rows = np.empty_like(rows)
    for row, key in enumerate(keys):
        offset = offsets[key]
        offsets[key] += 1
        for column in range(rows.shape[1]):
            sorted_rows[offset, column] = rows[row, column]
    return sorted_rows, offsets[:-1]
