"""Writes a back-off model in the ARPA text format."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import IO

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.lm.array_store import Integers
from newsmill.lm.backoff_model import BackoffModel, Singles

_LINES_PER_WRITE = 100_000
_DECIMAL_COUNT = 5
_ZERO_LOGARITHM = -99.0  # The format's convention for a probability of 0.
_MAX_NUMBER_BYTES = len("-99.") + _DECIMAL_COUNT
_TAB, _NEWLINE, _SPACE, _MINUS, _POINT, _ZERO = b"\t\n -.0"


def write_arpa(model: BackoffModel, words: Sequence[str], file: IO[bytes]) -> dict[int, int]:
    """Write `model`, whose ids index `words`, and return the number of n-grams by order.

    An order without n-grams is omitted, except that KenLM requires a bigram section.
    """
    ngram_counts = {order: count for order, count in model.ngram_counts.items() if count or order == 2}
    file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % entry for entry in ngram_counts.items()))
    spellings = np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)
    spelling_offsets = np.concatenate([[0], np.flatnonzero(spellings == _NEWLINE) + 1])
    for order in ngram_counts:
        file.write(b"\n\\%d-grams:\n" % order)
        for ngrams, values in _iter_entries(model, order, has_backoff=order + 1 in ngram_counts):
            for start in range(0, len(ngrams), _LINES_PER_WRITE):
                lines = slice(start, start + _LINES_PER_WRITE)
                with np.errstate(divide="ignore"):
                    logarithms = np.maximum(np.log10(values[lines]), _ZERO_LOGARITHM)
                file.write(_format_lines(ngrams[lines], logarithms, spellings, spelling_offsets).data)
    file.write(b"\n\\end\\\n")
    return ngram_counts


def _iter_entries(model: BackoffModel, order: int, has_backoff: bool) -> Iterator[tuple[Integers, Singles]]:
    """Yield the word ids of the kept n-grams, and for each a row of its probability and any back-off weight."""
    backoff_columns = ([weights] for weights in model.iter_backoff_weights(order)) if has_backoff else repeat([])
    if order == 1:
        values = np.column_stack([model.unigram_probabilities.astype(np.float32), *next(backoff_columns)])
        yield np.flatnonzero(model.is_word_kept).astype(np.int32).reshape(-1, 1), values[model.is_word_kept]
        return
    for partition in model.index.iter_partition_indices(f"Writing {order}-grams"):
        values = np.column_stack([model.read_column("probabilities", order, partition), *next(backoff_columns)])
        kept = model.read_column("is_kept", order, partition) if model.is_pruned else slice(None)
        yield model.read_column("words", order, partition)[kept], values[kept]


@njit(cache=True)
def _format_lines(
    ngrams: Integers, logarithms: Singles, spellings: NDArray[np.uint8], spelling_offsets: NDArray[np.int64]
) -> NDArray[np.uint8]:
    word_ids = ngrams.ravel()
    starts, ends = spelling_offsets[word_ids], spelling_offsets[word_ids + 1]
    text, size = np.empty((ends - starts).sum() + logarithms.size * (_MAX_NUMBER_BYTES + 1), np.uint8), 0
    for line in range(len(ngrams)):
        size = _format_number(logarithms[line, 0], text, size)
        for position in range(ngrams.shape[1]):
            text[size] = _SPACE if position else _TAB
            size += 1
            token = line * ngrams.shape[1] + position
            for offset in range(starts[token], ends[token] - 1):
                text[size] = spellings[offset]
                size += 1
        if logarithms.shape[1] > 1 and logarithms[line, 1] != 0:
            text[size] = _TAB
            size = _format_number(logarithms[line, 1], text, size + 1)
        text[size] = _NEWLINE
        size += 1
    return text[:size]


@njit(cache=True, inline="always")
def _format_number(value: float, text: NDArray[np.uint8], offset: int) -> int:
    """Write `value`, whose magnitude is below 100, to `text` at `offset`, and return the offset after it."""
    digits = int(abs(value) * 10.0**_DECIMAL_COUNT + 0.5)
    if value < 0:
        text[offset] = _MINUS
        offset += 1
    point_offset = offset + (2 if digits >= 10 ** (_DECIMAL_COUNT + 1) else 1)
    for position in range(point_offset + _DECIMAL_COUNT, offset - 1, -1):
        if position == point_offset:
            text[position] = _POINT
        else:
            text[position] = _ZERO + digits % 10
            digits //= 10
    return point_offset + _DECIMAL_COUNT + 1
