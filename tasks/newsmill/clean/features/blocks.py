"""Structural and positional features of each block of a page. No feature depends on the vocabulary."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.features.relations import RELATION_DTYPE, SumArray, add_relation_features, compute_prefix_sums
from newsmill.clean.html.element_flags import FLAGS, HINTS
from newsmill.clean.html.layout import Layout, RecordArray
from newsmill.clean.html.parser import EQUALS, SLASH, SPACE, ByteArray, is_letter

ANCESTOR_LEVELS = 3  # An ancestor counts as a level only if it contains more blocks than the previous level.
_BLOCK_FEATURES = """length prose_length word_count link_share bold_share italic_share digit_share uppercase_share
    comma_count full_stop_count ending starts_lowercase title_share title_coverage description_share
    description_coverage is_duplicate tags_before tags_after images_before shares_container previous_length next_length
    previous_link_share next_link_share prose_nearby prose_before headline_distance prose_from_headline
    headline_ancestor_share core_distance core_ancestor_share depth_from_core style_prose style_count style_link_share
    is_teaser page_prose symbol_share has_time time_distance"""
_ANCESTOR_FEATURES = "ancestor_prose ancestor_link_share ancestor_block_count ancestor_density ancestor_offset"
# Derived from the first-pass scores, and used only by the second pass.
_CONTEXT_FEATURES = """score previous_score next_score second_previous_score second_next_score text_before text_after
    previous_text_distance next_text_distance previous_text_share next_text_share style_score style_text main_distance
    depth_from_main dominant_style_before dominant_style_after dominant_style_around score_before score_after cohesion
    style_cohesion"""
_ANCESTOR_CONTEXT_FEATURES = "ancestor_text ancestor_score"
FEATURES_DTYPE = np.dtype(
    [(name, np.float32) for name in _BLOCK_FEATURES.split()]
    + [(name, np.float32, (ANCESTOR_LEVELS,)) for name in _ANCESTOR_FEATURES.split()]
    + [("hints", np.float32, (len(HINTS),))]
    + [(name, RELATION_DTYPE) for name in ("core_relation", "headline_relation")]
    + [(name, np.float32) for name in _CONTEXT_FEATURES.split()]
    + [(name, np.float32, (ANCESTOR_LEVELS,)) for name in _ANCESTOR_CONTEXT_FEATURES.split()]
    + [("main_relation", RELATION_DTYPE)],
    align=True,
)
FIRST_PASS_COLUMN_COUNT = FEATURES_DTYPE.fields["score"][1] // 4  # type: ignore[index]
NO_ENDING, COLON_ENDING, ELLIPSIS_ENDING, QUESTION_ENDING, FULL_STOP_ENDING = range(5)

HASH_SLOT_COUNT = 4093  # Per hash table.
_HINT_COUNT = len(HINTS)
_H1 = FLAGS["h1_tag"]
_HEADING = FLAGS["heading_tag"]
_NON_CONTENT_FLAGS = FLAGS["comments"] | FLAGS["consent"] | FLAGS["invisible"]
_FULL_STOP, _COMMA, _COLON, _QUESTION_MARK, _EXCLAMATION_MARK = b".,:?!"
_PUNCTUATION_LEAD_BYTE = 0xE2  # The first of the three UTF-8 bytes of dashes, curly quotes and "…".


def to_matrix(features: RecordArray) -> NDArray[np.float32]:
    return features.view(np.float32).reshape(len(features), FEATURES_DTYPE.itemsize // 4)


@njit(cache=True)
def hash_next_word(text: ByteArray, offset: int, end: int) -> tuple[int, int]:
    """Return the hash of the next word in `text[offset:end]`, or 0 if there is none, and the offset after it."""
    word_hash = 0
    while offset < end:
        byte = text[offset]
        if is_letter(byte) or 48 <= byte <= 57 or (byte > 127 and byte != _PUNCTUATION_LEAD_BYTE):
            word_hash = (word_hash * 31 + (byte | 32)) & 0xFFFFFFFFFF
        elif word_hash:
            break
        offset += 3 if byte == _PUNCTUATION_LEAD_BYTE else 1
    return word_hash, offset


@njit(cache=True)
def _insert_word_hashes(text: ByteArray, hash_table: ByteArray) -> int:
    word_count = 0
    word_hash, offset = hash_next_word(text, 0, len(text))
    while word_hash:
        hash_table[word_hash % HASH_SLOT_COUNT] = 1
        word_count += 1
        word_hash, offset = hash_next_word(text, offset, len(text))
    return word_count


@njit(cache=True)
def _classify_ending(text: ByteArray, start: int, end: int) -> int:
    """Return the `*_ENDING` constant for `text[start:end]`, ignoring closing quotes and brackets."""
    for offset in range(end - 1, max(end - 6, start), -1):
        byte = text[offset]
        if byte == _FULL_STOP:
            return ELLIPSIS_ENDING if text[offset - 1] == _FULL_STOP else FULL_STOP_ENDING
        if byte == 0xA6 and text[offset - 1] == 0x80:
            return ELLIPSIS_ENDING
        if byte == 0x82 and text[offset - 1] == 0x80:  # The full stop of Chinese and Japanese.
            return FULL_STOP_ENDING
        if byte == _QUESTION_MARK or byte == _EXCLAMATION_MARK or byte == _COLON:  # noqa: SIM109
            return COLON_ENDING if byte == _COLON else QUESTION_ENDING
        if is_letter(byte) or 48 <= byte <= 57:
            break
    return NO_ENDING


@njit(cache=True)
def _compute_text_features(
    text: ByteArray,
    blocks: RecordArray,
    title: ByteArray,
    description: ByteArray,
    hash_tables: ByteArray,
    features: RecordArray,
) -> None:
    """Write each block's text features to `features`.

    The rows of `hash_tables` receive the words of `title`, the words of `description`, and the hashes of the blocks.
    """
    title_word_count = _insert_word_hashes(title, hash_tables[0])
    description_word_count = _insert_word_hashes(description, hash_tables[1])
    for index in range(len(blocks)):
        block, row = blocks[index], features[index]
        length = digit_count = uppercase_count = comma_count = full_stop_count = symbol_count = time_count = 0
        word_count = title_match_count = description_match_count = block_hash = 0
        for offset in range(block.start, block.end):
            byte = text[offset]
            length += (byte & 0xC0 != 0x80) + (byte > _PUNCTUATION_LEAD_BYTE)  # An ideograph counts as two letters.
            digit_count += 48 <= byte <= 57
            uppercase_count += 65 <= byte <= 90
            comma_count += byte == _COMMA
            symbol_count += (byte == _COLON) + (byte == SLASH) + (byte == EQUALS) + (123 <= byte <= 125)
            time_count += byte == _COLON and 48 <= text[offset - 1] <= 57 and 48 <= text[offset + 1] <= 57
            full_stop_count += byte == _FULL_STOP and text[offset + 1] <= SPACE
        word_hash, offset = hash_next_word(text, block.start, block.end)
        while word_hash:
            word_count += 1
            title_match_count += hash_tables[0, word_hash % HASH_SLOT_COUNT]
            description_match_count += hash_tables[1, word_hash % HASH_SLOT_COUNT]
            block_hash = (block_hash * 31 + word_hash) & 0xFFFFFFFFFF
            word_hash, offset = hash_next_word(text, offset, block.end)
        byte_count = block.end - block.start
        row.length, row.word_count = length, word_count
        row.comma_count, row.full_stop_count = comma_count, full_stop_count
        row.digit_share, row.uppercase_share = digit_count / byte_count, uppercase_count / byte_count
        row.link_share, row.bold_share = min(block.link_bytes / byte_count, 1.0), block.bold_bytes / byte_count
        row.italic_share, row.starts_lowercase = block.italic_bytes / byte_count, 97 <= text[block.start] <= 122
        row.title_share = title_match_count / max(word_count, 1)
        row.title_coverage = min(title_match_count / max(title_word_count, 1), 1.0)
        row.description_share = description_match_count / max(word_count, 1)
        row.description_coverage = min(description_match_count / max(description_word_count, 1), 1.0)
        row.ending = _classify_ending(text, block.start, block.end)
        row.is_duplicate, hash_tables[2, block_hash % HASH_SLOT_COUNT] = hash_tables[2, block_hash % HASH_SLOT_COUNT], 1
        row.tags_before, row.images_before = block.tags_before, block.images_before
        row.symbol_share, row.has_time = symbol_count / byte_count, time_count > 0 and length < 40
        # JSON and URLs that sites embed for their scripts have few spaces and many symbols.
        if 2 * symbol_count < word_count // 4 + 8:
            sentence_weight = 1.0 if row.ending or full_stop_count else 0.4
            row.prose_length = max(length * (1 - row.link_share) - 30, 0.0) * sentence_weight


@njit(cache=True)
def find_larger_ancestor(elements: RecordArray, element_index: int, block_count: int) -> int:
    """Return the nearest ancestor-or-self of `element_index` that contains more than `block_count` blocks."""
    while element_index and elements[element_index].stop_block - elements[element_index].first_block <= block_count:
        element_index = elements[element_index].parent
    return element_index


@njit(cache=True)
def compute_common_ancestor_share(
    elements: RecordArray, element_index: int, block_index: int, prefix_sums: SumArray
) -> float:
    """Return the share of the page total in the lowest common ancestor of `element_index` and `block_index`."""
    while element_index and not elements[element_index].first_block <= block_index < elements[element_index].stop_block:
        element_index = elements[element_index].parent
    ancestor = elements[element_index]
    return float((prefix_sums[ancestor.stop_block] - prefix_sums[ancestor.first_block]) / (prefix_sums[-1] + 1))


@njit(cache=True)
def _find_headline_and_core(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, element_scores: SumArray
) -> tuple[int, int]:
    """Return the indices of the most likely headline block and of the core: the element with the most direct prose."""
    headline_index = core_index = 0
    best_score = 0.0
    for index in range(len(blocks)):
        row, container = features[index], blocks[index].container
        flags = elements[container].inherited_flags
        headline_score = (
            2.0 * row.title_share * row.title_coverage**0.5 + 0.7 * (flags & _H1 != 0) + 0.3 * (flags & _HEADING != 0)
        )
        headline_score -= 0.3 * row.link_share + 0.2 * index / len(blocks)
        if headline_score > best_score:
            headline_index, best_score = index, headline_score
        prose_length = row.prose_length * (0.2 if flags & _NON_CONTENT_FLAGS else 1.0)
        for _ in range(2):
            container = find_larger_ancestor(elements, container, 1)
            element_scores[container] += prose_length
            core_index = container if element_scores[container] > element_scores[core_index] else core_index
            block_count = elements[container].stop_block - elements[container].first_block
            container, prose_length = find_larger_ancestor(elements, container, block_count), prose_length / 2
    return headline_index, core_index


@njit(cache=True)
def _compute_ancestor_features(
    elements: RecordArray, blocks: RecordArray, features: RecordArray, prefix_sums: SumArray
) -> None:
    prose_sums, length_sums, link_sums = prefix_sums[0], prefix_sums[1], prefix_sums[2]
    for index in range(len(blocks)):
        row, element_index, block_count = features[index], blocks[index].container, 1
        for level in range(ANCESTOR_LEVELS):
            element_index = find_larger_ancestor(elements, element_index, block_count)
            first_block, stop_block = elements[element_index].first_block, elements[element_index].stop_block
            block_count, length = stop_block - first_block, length_sums[stop_block] - length_sums[first_block] + 1
            row.ancestor_prose[level] = (prose_sums[stop_block] - prose_sums[first_block]) / (prose_sums[-1] + 1)
            row.ancestor_link_share[level] = (link_sums[stop_block] - link_sums[first_block]) / length
            row.ancestor_block_count[level], row.ancestor_offset[level] = block_count, index - first_block
            row.ancestor_density[level] = (prose_sums[stop_block] - prose_sums[first_block]) / length
            # A teaser is a short text below a link to the full article.
            if length < 800 + row.length and block_count < 16:
                for other_index in range(max(first_block, index - 4), index):
                    if features[other_index].link_share > 0.8 and features[other_index].length > 18:
                        row.is_teaser = 1
        # A hint's weight falls with its share of the page, since a page-wide wrapper can have any class name.
        element_index, visited_flags = blocks[index].container, 0
        while element_index and elements[element_index].inherited_flags & ~visited_flags:
            element = elements[element_index]
            new_flags, hint_index = element.flags & ~visited_flags, 0
            visited_flags |= new_flags
            while new_flags and hint_index < _HINT_COUNT:
                if new_flags & 1:
                    row.hints[hint_index] = 1.01 - (
                        prose_sums[element.stop_block] - prose_sums[element.first_block]
                    ) / (prose_sums[-1] + 1)
                new_flags, hint_index = new_flags >> 1, hint_index + 1
            element_index = element.parent


@njit(cache=True)
def _compute_position_features(
    elements: RecordArray,
    blocks: RecordArray,
    features: RecordArray,
    prefix_sums: SumArray,
    style_totals: SumArray,
    headline_index: int,
    core_index: int,
) -> None:
    _compute_ancestor_features(elements, blocks, features, prefix_sums)
    prose_sums, block_count = prefix_sums[0], len(blocks)
    total_prose = prose_sums[-1] + 1
    first_block = elements[core_index].first_block
    stop_block = elements[core_index].stop_block
    for index in range(block_count):
        style_slot, row = elements[blocks[index].container].style_hash % HASH_SLOT_COUNT, features[index]
        style_totals[style_slot, 0] += 1
        style_totals[style_slot, 1] += row.prose_length
        style_totals[style_slot, 2] += row.link_share
    last_time_index = -block_count
    for index in range(block_count):
        row, container = features[index], blocks[index].container
        last_time_index = index if row.has_time else last_time_index
        row.time_distance = min(index - last_time_index, 12)
        if index:
            previous_row = features[index - 1]
            row.previous_length, row.previous_link_share = previous_row.length, previous_row.link_share
            previous_row.next_length, previous_row.next_link_share = row.length, row.link_share
            previous_row.tags_after, row.shares_container = row.tags_before, container == blocks[index - 1].container
        row.prose_nearby = prose_sums[min(index + 4, block_count)] - prose_sums[max(index - 3, 0)] - row.prose_length
        row.page_prose, row.prose_before = total_prose, prose_sums[index] / total_prose
        row.headline_distance = index - headline_index
        row.prose_from_headline = prose_sums[index] - prose_sums[headline_index]
        row.headline_ancestor_share = compute_common_ancestor_share(elements, container, headline_index, prose_sums)
        row.core_distance = index - first_block if index < first_block else max(index + 1 - stop_block, 0)
        row.core_ancestor_share = compute_common_ancestor_share(
            elements, container, (first_block + stop_block) // 2, prose_sums
        )
        row.depth_from_core = elements[container].depth - elements[core_index].depth
        style_slot = elements[container].style_hash % HASH_SLOT_COUNT
        row.style_count, row.style_prose = style_totals[style_slot, 0], style_totals[style_slot, 1] / total_prose
        row.style_link_share = style_totals[style_slot, 2] / style_totals[style_slot, 0]


def compute_block_features(layout: Layout, title: str, description: str) -> tuple[RecordArray, int]:
    """Return the features of each block, and the index of the block most likely to be the headline."""
    elements, blocks = layout.elements, layout.blocks
    features, hash_tables = np.zeros(len(blocks), FEATURES_DTYPE), np.zeros((3, HASH_SLOT_COUNT), np.uint8)
    text, *metadata_bytes = (
        np.frombuffer(data, np.uint8) for data in (layout.text, title.encode(), description.encode())
    )
    _compute_text_features(text, blocks, metadata_bytes[0], metadata_bytes[1], hash_tables, features)
    headline_index, core_index = _find_headline_and_core(elements, blocks, features, np.zeros(len(elements)))
    prefix_sums = compute_prefix_sums(
        features["prose_length"], features["length"], features["length"] * features["link_share"]
    )
    _compute_position_features(
        elements, blocks, features, prefix_sums, np.zeros((HASH_SLOT_COUNT, 3)), headline_index, core_index
    )
    add_relation_features(
        layout,
        features,
        features["prose_length"],
        core_relation=core_index,
        headline_relation=int(blocks["container"][headline_index]),
    )
    return features, headline_index
