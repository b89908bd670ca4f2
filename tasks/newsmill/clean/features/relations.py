"""Features of each block's position relative to a reference element, such as the headline or the main container.

A block's branch is the largest element that contains the block but not the reference. The branch's class names and
content distinguish a sidebar or a comment from an article paragraph. The common ancestor contains both.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.html.layout import Layout, RecordArray

type SumArray = NDArray[np.float64]
# The monotone constraint of each feature: a higher value may only raise (1) or only lower (-1) the score.
RELATION_CONSTRAINTS = {
    "negative_hint_count": -1,
    "ambiguous_hint_count": -1,
    "positive_hint_count": 0,
    "classed_wrapper_count": 0,
    "ancestor_height": 0,
    "ancestor_size": 0,
    "branch_block_count": 0,
    "branch_density": 0,
    "branch_text": 0,
    "branch_links": 0,
    "links_between": -1,
    "end_hints_between": -1,
    "boilerplate_between": 0,
    "same_article": 0,
    "branch_images": 0,
    "branch_time_count": 0,
}
RELATION_DTYPE = np.dtype([(name, np.float32) for name in RELATION_CONSTRAINTS], align=True)


def _combine_flags(names: str) -> int:
    return sum(FLAGS[name] for name in names.split())


# Each hint is too rare to train on by itself, so hints are also counted in groups.
_NEGATIVE_HINTS = _combine_flags(
    "navigation breadcrumb pager footer sidebar related comments signup consent aside_tag form_tag advert"
)
_AMBIGUOUS_HINTS = _combine_flags(
    "teaser excerpt sharing caption media author meta tags notice box hidden invisible figure_tag button"
)
_POSITIVE_HINTS = _combine_flags("article body content lead")
_ARTICLE = FLAGS["article_tag"]
_END_OF_ARTICLE_HINTS = _combine_flags("comments related tags footer sharing pager")


@njit(cache=True)
def _count_bits(bits: int) -> int:
    bit_count = 0
    while bits:
        bits, bit_count = bits & (bits - 1), bit_count + 1
    return bit_count


@njit(cache=True)
def _compute_relation_features(
    elements: RecordArray, blocks: RecordArray, prefix_sums: SumArray, reference_index: int, relations: RecordArray
) -> None:
    text_sums, length_sums, link_sums = prefix_sums[0], prefix_sums[1], prefix_sums[2]
    end_hint_sums, image_sums, time_sums = prefix_sums[3], prefix_sums[4], prefix_sums[5]
    reference = elements[reference_index]
    for index in range(len(blocks)):
        ancestor = branch = blocks[index].container
        flags = class_count = 0
        while ancestor and not (
            elements[ancestor].first_block <= reference.first_block
            and reference.stop_block <= elements[ancestor].stop_block
        ):
            flags |= elements[ancestor].flags
            class_count += elements[ancestor].has_class
            branch, ancestor = ancestor, elements[ancestor].parent
        first_block, stop_block = (
            (index, index + 1) if branch == ancestor else (elements[branch].first_block, elements[branch].stop_block)
        )
        # The range of blocks between this block and the reference.
        start, end = (
            (index + 1, reference.first_block)
            if index < reference.first_block
            else (min(reference.stop_block, index), index)
        )
        row, length = relations[index], length_sums[stop_block] - length_sums[first_block] + 1
        row.negative_hint_count = _count_bits(flags & _NEGATIVE_HINTS)
        row.ambiguous_hint_count = _count_bits(flags & _AMBIGUOUS_HINTS)
        row.positive_hint_count = _count_bits(flags & _POSITIVE_HINTS)
        row.classed_wrapper_count = class_count
        row.ancestor_height = max(reference.depth - elements[ancestor].depth, 0)
        row.ancestor_size = (elements[ancestor].stop_block - elements[ancestor].first_block) / max(
            reference.stop_block - reference.first_block, 1
        )
        row.branch_block_count = stop_block - first_block
        row.branch_density = (text_sums[stop_block] - text_sums[first_block]) / length
        row.branch_text = (text_sums[stop_block] - text_sums[first_block]) / (text_sums[-1] + 1)
        row.branch_links = (link_sums[stop_block] - link_sums[first_block]) / (stop_block - first_block)
        row.links_between = link_sums[end] - link_sums[start]
        row.end_hints_between = end_hint_sums[end] - end_hint_sums[start]
        row.boilerplate_between = (length_sums[end] - length_sums[start]) - (text_sums[end] - text_sums[start])
        row.same_article = (elements[ancestor].inherited_flags & _ARTICLE != 0) - 2 * (flags & _ARTICLE != 0)
        row.branch_images = (image_sums[stop_block] - image_sums[first_block]) / (stop_block - first_block)
        row.branch_time_count = time_sums[stop_block] - time_sums[first_block]


def compute_prefix_sums(*columns: NDArray[Any]) -> SumArray:
    """Return the prefix sums of `columns`, from which an element's total takes one subtraction."""
    sums = np.zeros((len(columns), len(columns[0]) + 1))
    sums[:, 1:] = columns
    return sums.cumsum(axis=1)


def add_relation_features(
    layout: Layout, features: RecordArray, text_lengths: NDArray[np.float32], **references: int
) -> None:
    """Write relation features to `features`. `references` maps each field name to the index of its reference element.

    `text_lengths` is the estimated amount of article text in each block.
    """
    has_end_hint = layout.elements["inherited_flags"][layout.blocks["container"]] & _END_OF_ARTICLE_HINTS != 0
    prefix_sums = compute_prefix_sums(
        text_lengths,
        features["length"],
        features["link_share"],
        has_end_hint,
        features["images_before"],
        features["has_time"],
    )
    for field, reference_index in references.items():
        _compute_relation_features(layout.elements, layout.blocks, prefix_sums, reference_index, features[field])
