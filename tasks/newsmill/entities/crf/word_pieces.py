"""Pretrained word-piece embeddings, which generalise to entities that are absent from the training data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.entities.hashing import SEED, EncodedWords, Floats, Ints, encode_words, hash_words, update_hash
from newsmill.numeric.hash_lookup import find_index
from newsmill.numeric.hash_tables import HashIndex

PIECE_ARRAY_NAMES = ("piece_keys", "piece_vectors")
_CONTINUATION_SEED = SEED ^ 1  # The hash seed of a non-initial piece.
_MAX_PIECE_LENGTH = 16
_QUANTISATION_SCALE = 6  # Stored integer units per standard deviation.
_QUANTISATION_STEP = 3  # Shrinks the file. The rounding error is small compared with the dropout in training.


class PieceEmbeddings:
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = {name: arrays[name] for name in PIECE_ARRAY_NAMES}
        # Stored keys are in vocabulary order and may repeat, in which case the last row applies.
        keys = arrays["piece_keys"].astype(np.uint64)
        entries = np.sort(keys << 32 | np.arange(len(keys), dtype=np.uint64))
        entries = entries[np.append(np.diff(entries >> 32) != 0, True)[: len(entries)]]
        self._hash_index, self._rows = HashIndex.from_sorted_keys(entries >> 32), entries.astype(np.uint32)

    def compute_vectors(self, encoded_words: EncodedWords) -> Floats:
        """Return, for each word, its first piece's vector concatenated with the mean of the other pieces' vectors."""
        return _compute_vectors(
            encoded_words.code_points, encoded_words.starts, self._hash_index, self._rows, self.arrays["piece_vectors"]
        )


@njit(cache=True)
def _find_longest_piece(code_points: Ints, start: int, end: int, seed: int, hash_index: HashIndex) -> tuple[int, int]:
    best_index, piece_end, hash_value = -1, start + 1, seed
    for offset in range(start, min(end, start + _MAX_PIECE_LENGTH)):
        hash_value = update_hash(hash_value, code_points[offset])
        key_index = find_index(hash_index, hash_value)
        if key_index >= 0:
            best_index, piece_end = key_index, offset + 1
    return best_index, piece_end


@njit(cache=True, fastmath=True)
def _compute_vectors(
    code_points: Ints, starts: Ints, hash_index: HashIndex, rows: NDArray[np.uint32], table: NDArray[np.int8]
) -> Floats:
    dimension_count = table.shape[1]
    vectors = np.zeros((len(starts) - 1, 2, dimension_count), np.float32)
    for word in range(len(vectors)):
        offset, piece_count = starts[word], 0
        while offset < starts[word + 1]:
            key_index, offset = _find_longest_piece(
                code_points, offset, starts[word + 1], _CONTINUATION_SEED if piece_count else SEED, hash_index
            )
            if key_index >= 0:
                row, vector_index = rows[key_index], min(piece_count, 1)
                for dimension in range(dimension_count):
                    value = np.float32(table[row, dimension]) * np.float32(1 / _QUANTISATION_SCALE)
                    vectors[word, vector_index, dimension] += value
                piece_count += 1
        for dimension in range(dimension_count if piece_count > 2 else 0):
            vectors[word, 1, dimension] *= np.float32(1 / (piece_count - 1))
    return vectors.reshape(len(vectors), 2 * dimension_count)


def reduce_pieces(vocabulary: Sequence[str], embeddings: Floats, dimension_count: int) -> PieceEmbeddings:
    """Project the Latin pieces of a SentencePiece `vocabulary` on the capitalised ones' principal components."""
    unmarked_pieces = [piece.removeprefix("▁") for piece in vocabulary]
    latin_rows = [row for row, piece in enumerate(unmarked_pieces) if piece and max(piece) < "\u0180"]
    vectors = embeddings[latin_rows] / np.linalg.norm(embeddings[latin_rows], axis=1, keepdims=True)
    capitalised_vectors = vectors[[unmarked_pieces[row][0].isupper() for row in latin_rows]]
    components = np.linalg.eigh(np.cov(capitalised_vectors.T))[1][:, ::-1][:, :dimension_count]
    projections = (vectors - vectors.mean(axis=0)) @ components
    encoded_words = encode_words([unmarked_pieces[row] for row in latin_rows])
    initial_keys, continuation_keys = (
        hash_words(encoded_words.code_points, encoded_words.starts, seed) for seed in (SEED, _CONTINUATION_SEED)
    )
    keys = np.where([unmarked_pieces[row] == vocabulary[row] for row in latin_rows], continuation_keys, initial_keys)
    levels = np.rint(projections / projections.std(axis=0) * _QUANTISATION_SCALE / _QUANTISATION_STEP)
    quantised_vectors = (levels * _QUANTISATION_STEP).clip(-126, 126).astype(np.int8)
    return PieceEmbeddings({"piece_keys": keys.astype(np.uint32), "piece_vectors": quantised_vectors})
