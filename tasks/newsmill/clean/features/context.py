"""Second-pass features, computed from the first-pass scores of the surrounding blocks."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.features.blocks import (
    ANCESTOR_LEVELS,
    HASH_SLOT_COUNT,
    compute_common_ancestor_share,
    find_larger_ancestor,
)
from newsmill.clean.features.cohesion import add_cohesion_features
from newsmill.clean.features.relations import SumArray, add_relation_features, compute_prefix_sums
from newsmill.clean.html.layout import Layout, RecordArray

_NO_TEXT_DISTANCE = 1000
_WINDOW_BLOCKS = 6


@njit(cache=True)
def _compute_group_features(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, prefix_sums: SumArray, style_totals: SumArray
) -> None:
    """Write the scores aggregated over each block's style and ancestors to `features`."""
    text_sums, length_sums = prefix_sums[0], prefix_sums[1]
    total_text = text_sums[-1] + 1
    for index in range(len(blocks)):
        style_slot = elements[blocks[index].container].style_hash % HASH_SLOT_COUNT
        style_totals[style_slot, 0] += text_sums[index + 1] - text_sums[index]
        style_totals[style_slot, 1] += features[index].length
    for index in range(len(blocks)):
        row, element_index, block_count = features[index], blocks[index].container, 1
        style_slot = elements[element_index].style_hash % HASH_SLOT_COUNT
        row.style_text = style_totals[style_slot, 0] / total_text
        row.style_score = style_totals[style_slot, 0] / (style_totals[style_slot, 1] + 1)
        row.text_before = text_sums[index] / total_text
        row.text_after = (text_sums[-1] - text_sums[index + 1]) / total_text
        for level in range(ANCESTOR_LEVELS):
            element_index = find_larger_ancestor(elements, element_index, block_count)
            first_block, stop_block = elements[element_index].first_block, elements[element_index].stop_block
            block_count = stop_block - first_block
            row.ancestor_text[level] = (text_sums[stop_block] - text_sums[first_block]) / total_text
            row.ancestor_score[level] = (text_sums[stop_block] - text_sums[first_block]) / (
                length_sums[stop_block] - length_sums[first_block] + 1
            )


@njit(cache=True)
def _compute_neighbour_features(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, text_sums: SumArray
) -> None:
    block_count = len(blocks)
    previous_text_index = next_text_index = -1
    for index in range(block_count):
        row, reverse_index = features[index], block_count - 1 - index
        if index > 0:
            row.previous_score, features[index - 1].next_score = features[index - 1].score, row.score
        if index > 1:
            row.second_previous_score, features[index - 2].second_next_score = features[index - 2].score, row.score
        row.previous_text_distance = index - previous_text_index if previous_text_index >= 0 else _NO_TEXT_DISTANCE
        row.previous_text_share = compute_common_ancestor_share(
            elements, blocks[index].container, previous_text_index, text_sums
        )
        previous_text_index = index if row.score > 0.5 and row.prose_length else previous_text_index
        row = features[reverse_index]
        row.next_text_distance = next_text_index - reverse_index if next_text_index >= 0 else _NO_TEXT_DISTANCE
        row.next_text_share = compute_common_ancestor_share(
            elements, blocks[reverse_index].container, next_text_index, text_sums
        )
        next_text_index = reverse_index if row.score > 0.5 and row.prose_length else next_text_index


@njit(cache=True)
def _find_main_element_and_style(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, element_scores: SumArray, style_totals: SumArray
) -> tuple[int, int]:
    """Return the element with the most direct text and the style with the most text, discounting low scores."""
    main_index = dominant_style = 0
    for index in range(len(blocks)):
        row, container = features[index], blocks[index].container
        text_length = row.score**3 * min(row.length, 600)
        parent = find_larger_ancestor(elements, container, 1)
        style_slot = elements[container].style_hash % HASH_SLOT_COUNT
        element_scores[parent] += text_length
        style_totals[style_slot] += text_length
        main_index = parent if element_scores[parent] > element_scores[main_index] else main_index
        dominant_style = style_slot if style_totals[style_slot] > style_totals[dominant_style] else dominant_style
    return main_index, dominant_style


@njit(cache=True)
def _compute_continuity_features(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, prefix_sums: SumArray, main_index: int
) -> None:
    """Write to `features` whether the text continues around each block, as it does around an embedded table or list."""
    text_sums, length_sums, dominant_style_sums = prefix_sums[0], prefix_sums[1], prefix_sums[2]
    first_block, stop_block = elements[main_index].first_block, elements[main_index].stop_block
    for index in range(len(blocks)):
        row, start, end = features[index], max(index - _WINDOW_BLOCKS, 0), min(index + 1 + _WINDOW_BLOCKS, len(blocks))
        row.main_distance = index - first_block if index < first_block else max(index + 1 - stop_block, 0)
        row.depth_from_main = elements[blocks[index].container].depth - elements[main_index].depth
        row.dominant_style_before = dominant_style_sums[index]
        row.dominant_style_after = dominant_style_sums[-1] - dominant_style_sums[index + 1]
        row.dominant_style_around = min(row.dominant_style_before, row.dominant_style_after)
        row.score_before = (text_sums[index] - text_sums[start]) / (length_sums[index] - length_sums[start] + 1)
        row.score_after = (text_sums[end] - text_sums[index + 1]) / (length_sums[end] - length_sums[index + 1] + 1)


@njit(cache=True)
def _compute_context_features(
    elements: RecordArray,
    blocks: RecordArray,
    features: RecordArray,
    prefix_sums: SumArray,
    style_totals: SumArray,
    main_index: int,
) -> None:
    """Call three kernels from one, since each kernel that Python calls takes milliseconds to load."""
    _compute_group_features(elements, blocks, features, prefix_sums, style_totals)
    _compute_neighbour_features(elements, blocks, features, prefix_sums[0])
    _compute_continuity_features(elements, blocks, features, prefix_sums, main_index)


def add_context_features(layout: Layout, features: RecordArray, scores: NDArray[np.float32]) -> None:
    features["score"] = scores
    elements, blocks, text_lengths = layout.elements, layout.blocks, features["length"] * scores
    main_index, dominant_style = _find_main_element_and_style(
        elements, blocks, features, np.zeros(len(elements)), np.zeros(HASH_SLOT_COUNT)
    )
    prefix_sums = compute_prefix_sums(
        text_lengths,
        features["length"],
        text_lengths * (elements["style_hash"][blocks["container"]] % HASH_SLOT_COUNT == dominant_style),
    )
    _compute_context_features(elements, blocks, features, prefix_sums, np.zeros((HASH_SLOT_COUNT, 2)), main_index)
    add_relation_features(layout, features, text_lengths, main_relation=main_index)
    add_cohesion_features(layout, features)
