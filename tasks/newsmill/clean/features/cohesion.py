"""Lexical cohesion: the share of a block's words that also occur in the page's high-confidence text.

It is low for unrelated news next to an article.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.features.blocks import HASH_SLOT_COUNT
from newsmill.clean.features.relations import SumArray
from newsmill.clean.html.layout import Layout, RecordArray
from newsmill.clean.html.parser import ByteArray, is_letter

_STEM_BYTES = 6  # Shorter words rarely indicate a topic. Longer words are truncated to remove inflection.
_STEM_SLOT_COUNT = 16381
_MULTIPLE_BLOCKS = -1
_MIN_SCORE = 0.02


@njit(cache=True)
def _hash_next_stem(text: ByteArray, offset: int, end: int) -> tuple[int, int]:
    """Return the slot of the next word of at least `_STEM_BYTES`, or 0 if there is none, and the offset after it."""
    stem_hash = word_length = 0
    while offset < end:
        byte = text[offset]
        if is_letter(byte) or byte > 127:
            stem_hash = stem_hash * 31 + (byte | 32) if word_length < _STEM_BYTES else stem_hash
            word_length += 1
        elif word_length >= _STEM_BYTES:
            break
        else:
            stem_hash = word_length = 0
        offset += 1
    return 1 + stem_hash % _STEM_SLOT_COUNT if word_length >= _STEM_BYTES else 0, offset


@njit(cache=True)
def _count_shared_stems(
    text: ByteArray,
    blocks: RecordArray,
    features: RecordArray,
    is_confident: NDArray[np.bool_],
    block_by_stem: NDArray[np.int32],
    counts: SumArray,
) -> None:
    """Write each block's number of shared stems to `counts[0]`, and its number of stems to `counts[1]`.

    `block_by_stem` receives the 1-based index of the confident block that contains each stem, or `_MULTIPLE_BLOCKS`.
    """
    for index in range(len(blocks)):
        if is_confident[index]:
            slot, offset = _hash_next_stem(text, blocks[index].start, blocks[index].end)
            while slot:
                block_by_stem[slot] = (
                    index + 1 if block_by_stem[slot] == 0 or block_by_stem[slot] == index + 1 else _MULTIPLE_BLOCKS
                )
                slot, offset = _hash_next_stem(text, offset, blocks[index].end)
    for index in range(len(blocks)):
        if features[index].score > _MIN_SCORE:
            slot, offset = _hash_next_stem(text, blocks[index].start, blocks[index].end)
            while slot:
                counts[0, index] += block_by_stem[slot] != 0 and block_by_stem[slot] != index + 1
                counts[1, index] += 1
                slot, offset = _hash_next_stem(text, offset, blocks[index].end)


def add_cohesion_features(layout: Layout, features: RecordArray) -> None:
    """Write each block's cohesion to `features`.

    Values are relative to the cohesion of the confident text itself, which depends on its length and language.
    """
    is_confident = (features["score"] > 0.5) & (features["main_distance"] == 0) | (features["title_coverage"] > 0.5)
    block_by_stem, counts = np.zeros(_STEM_SLOT_COUNT + 1, np.int32), np.zeros((2, len(features)))
    _count_shared_stems(
        np.frombuffer(layout.text, np.uint8), layout.blocks, features, is_confident, block_by_stem, counts
    )
    shared_counts, stem_counts = counts
    baseline_share = (shared_counts @ is_confident + 1) / (stem_counts @ is_confident + 5)
    style_slots = layout.elements["style_hash"][layout.blocks["container"]] % HASH_SLOT_COUNT
    features["cohesion"] = (shared_counts / baseline_share + 4) / (stem_counts + 4)
    features["style_cohesion"] = (np.bincount(style_slots, shared_counts)[style_slots] / baseline_share + 8) / (
        np.bincount(style_slots, stem_counts)[style_slots] + 8
    )
