"""Selection of an article's blocks from their scores."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.features.blocks import hash_next_word
from newsmill.clean.forest import FloatArray
from newsmill.clean.html.layout import Layout, RecordArray
from newsmill.clean.html.parser import ByteArray

type IndexArray = NDArray[np.intp]
_MIN_THRESHOLD = 0.2
_MAX_REPEATABLE_BYTES = 80  # A short line, such as a speaker's name, may legitimately repeat.
_DUPLICATE_TRIGRAM_SHARE = 0.9  # Of a block's word trigrams.


def select_blocks(scores: FloatArray, word_counts: FloatArray) -> IndexArray:
    """Return the indices of the blocks that maximise the expected F1: those whose score exceeds half of that F1.

    The threshold is therefore near 0.5 if the `scores` are confident, and lower if they are all uncertain.
    """
    order = np.flatnonzero(scores > _MIN_THRESHOLD)
    order = order[np.argsort(-scores[order])]
    expected_word_count, sorted_word_counts = scores @ word_counts, word_counts[order]
    half_f1_scores = (scores[order] * sorted_word_counts).cumsum() / (
        sorted_word_counts.cumsum() + expected_word_count + 1
    )
    return np.flatnonzero(scores > half_f1_scores.max(initial=_MIN_THRESHOLD))


@njit(cache=True)
def _flag_duplicate_blocks(
    text: ByteArray,
    blocks: RecordArray,
    block_indices: IndexArray,
    trigram_table: ByteArray,
    is_duplicate: NDArray[np.bool_],
) -> None:
    for index in range(len(block_indices)):
        block = blocks[block_indices[index]]
        word_count = duplicate_count = previous_hash = second_previous_hash = 0
        word_hash, offset = hash_next_word(text, block.start, block.end)
        while word_hash:
            word_count += 1
            if word_count > 2:
                slot = (word_hash + 1009 * previous_hash + 1_000_003 * second_previous_hash) % len(trigram_table)
                duplicate_count += trigram_table[slot]
                trigram_table[slot] = 1
            second_previous_hash, previous_hash = previous_hash, word_hash
            word_hash, offset = hash_next_word(text, offset, block.end)
        is_duplicate[index] = (
            block.end - block.start > _MAX_REPEATABLE_BYTES
            and duplicate_count > _DUPLICATE_TRIGRAM_SHARE * max(word_count - 2, 1)
        )


def remove_duplicate_blocks(layout: Layout, block_indices: IndexArray) -> IndexArray:
    """Return `block_indices` without the blocks that duplicate earlier ones, such as pull quotes or a print version."""
    trigram_table, is_duplicate = np.zeros(2 * len(layout.text) + 1, np.uint8), np.zeros(len(block_indices), np.bool_)
    _flag_duplicate_blocks(
        np.frombuffer(layout.text, np.uint8), layout.blocks, block_indices, trigram_table, is_duplicate
    )
    return block_indices[~is_duplicate]
