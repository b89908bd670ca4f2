"""Segmentation of a page into text blocks and the elements that contain them.

Traversing lexbor's tree from Python takes longer than all the rest of cleaning. Instead, lexbor serialises the repaired
tree, with every element closed and every attribute quoted, and a kernel scans the result in one pass.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.html import element_flags
from newsmill.clean.html.element_flags import (
    CLASS_ATTRIBUTE,
    FLAGS,
    HIDDEN_ATTRIBUTE,
    HREF_ATTRIBUTE,
    MIN_PREFIX_LETTERS,
    NAME_ATTRIBUTE,
    STYLE_ATTRIBUTE,
    Trie,
)
from newsmill.clean.html.inline import BLOCK_SEPARATOR, WORD_SEPARATOR, choose_separator, skip_hidden_element
from newsmill.clean.html.parser import (
    EQUALS,
    EXCLAMATION_MARK,
    GREATER_THAN,
    LESS_THAN,
    QUOTE,
    SLASH,
    SPACE,
    ByteArray,
    find_byte,
    find_comment_end,
    is_letter,
    read_name,
)
from newsmill.clean.html.rewriting import rewrite_body, rewrite_drop_caps
from newsmill.clean.html.styles import (
    DISPLAY_BLOCK,
    DISPLAY_NONE,
    DisplayRules,
    get_class_display,
    get_descendant_flag,
    parse_declarations,
    read_display_rules,
)
from newsmill.clean.text import normalise_line

type RecordArray = NDArray[Any]


def _build_record_dtype(names: str, field_type: type) -> np.dtype[Any]:
    return np.dtype([(name, field_type) for name in names.split()], align=True)


# An element contains text[start:end] and blocks[first_block:stop_block], and its tag is at html[html_offset].
# `inherited_flags` combines its flags with its ancestors'. Elements have the same `style_hash` if they, and also their
# parents, have the same tag and class names. `display` holds the flags of `styles.py`.
ELEMENT_DTYPE = _build_record_dtype(
    """parent depth flags inherited_flags has_class name_hash style_hash html_offset start end first_block stop_block
    display""",
    np.int64,
)
# A block is the text between two line breaks. Its `container` is the innermost element that contains all of it.
BLOCK_DTYPE = _build_record_dtype(
    "start end container link_bytes bold_bytes italic_bytes tags_before images_before", np.int64
)

_BLOCK, _VOID, _IMAGE, _INVISIBLE = FLAGS["block"], FLAGS["void"], FLAGS["image"], FLAGS["invisible"]
_LINK, _BOLD, _ITALIC = FLAGS["link_tag"], FLAGS["bold"], FLAGS["italic"]
_METADATA, _DROP_CAP = FLAGS["date"] | FLAGS["author"], FLAGS["drop_cap"]
_AMPERSAND, _SEMICOLON, _NEWLINE, _A, _G, _L = b"&;\nagl"


@dataclass(frozen=True, slots=True)
class Layout:
    html: bytes
    text: bytes  # UTF-8, one block per line.
    elements: RecordArray
    blocks: RecordArray

    def get_line(self, start: int, end: int) -> str:
        return normalise_line(self.text[start:end].decode(errors="ignore"))

    def get_lines(self, records: RecordArray) -> list[str]:
        """Return the text of each block or element in `records`."""
        return list(map(self.get_line, records["start"].tolist(), records["end"].tolist(), strict=True))

    def filter_blocks(self, block_mask: NDArray[np.bool_]) -> Layout:
        """Return the layout with only the blocks in `block_mask`."""
        new_indices, elements = np.concatenate([[0], block_mask.cumsum()]), self.elements.copy()
        elements["first_block"] = new_indices[elements["first_block"]]
        elements["stop_block"] = new_indices[elements["stop_block"]]
        return replace(self, elements=elements, blocks=self.blocks[block_mask])


@njit(cache=True)
def _parse_class_flags(html: ByteArray, start: int, end: int, trie: Trie) -> tuple[int, int]:
    """Return the hint flags of an attribute value such as "articleBody post-7", and a hash of its letters."""
    flags = class_hash = letter_count = 0
    state = 1
    for offset in range(start, end + 1):
        byte = html[offset]
        if not is_letter(byte) or (byte < 97 <= html[offset - 1]):
            flags |= trie[state, 0]
            state, letter_count = 1, 0
        if is_letter(byte):
            state = trie[state, byte | 32]
            class_hash = class_hash * 31 + byte
            letter_count += 1
            if letter_count >= MIN_PREFIX_LETTERS:
                flags |= trie[state, 0]
    return flags, class_hash


@njit(cache=True)
def _read_attributes(
    html: ByteArray, offset: int, attribute_trie: Trie, class_trie: Trie, display_rules: DisplayRules
) -> tuple[int, int, int, int]:
    """Return a tag's hint flags, a hash of its class names, its display flags, and the offset of its end."""
    flags = class_hash = display = 0
    while offset < len(html) and html[offset] != GREATER_THAN:
        attribute_type, _, offset = read_name(html, offset + 1, attribute_trie)
        if attribute_type == HIDDEN_ATTRIBUTE:
            flags |= _INVISIBLE
        elif attribute_type == HREF_ATTRIBUTE:
            flags |= _LINK
        if offset + 2 < len(html) and html[offset] == EQUALS and html[offset + 1] == QUOTE:
            end = min(find_byte(html, offset + 2, QUOTE), len(html) - 1)
            if attribute_type & NAME_ATTRIBUTE:
                hints, value_hash = _parse_class_flags(html, offset + 2, end, class_trie)
                flags |= hints
                # Ids are unique, so they are not hashed.
                class_hash += value_hash if html[offset - 2] != ord("i") else 0
                if attribute_type & CLASS_ATTRIBUTE:
                    display |= get_class_display(html, offset + 2, end, display_rules)
            elif attribute_type == STYLE_ATTRIBUTE:
                inline_display = parse_declarations(html, offset + 2, end)
                flags |= _INVISIBLE if inline_display == DISPLAY_NONE else 0
                display |= inline_display
            offset = end + 1
    return flags, class_hash, display | (DISPLAY_NONE if flags & _INVISIBLE else 0), offset


@njit(cache=True)
def _copy_text(html: ByteArray, offset: int, text: ByteArray, text_length: int) -> tuple[int, int]:
    """Append `html` up to the next tag to `text`, collapsing whitespace and decoding the serialiser's four entities."""
    while offset < len(html) and html[offset] != LESS_THAN:
        byte = html[offset]
        if byte == _AMPERSAND and offset + 1 < len(html):
            first_letter = html[offset + 1]
            byte = (
                _AMPERSAND
                if first_letter == _A
                else LESS_THAN
                if first_letter == _L
                else GREATER_THAN
                if first_letter == _G
                else SPACE
            )
            offset = find_byte(html, offset, _SEMICOLON)
        if byte > SPACE:
            text[text_length] = byte
            text_length += 1
        elif text[text_length - 1] > SPACE and (byte == SPACE or 9 <= byte <= 13):
            text[text_length] = SPACE
            text_length += 1
        offset += 1
    return offset, text_length


@njit(cache=True)
def _end_block(text: ByteArray, text_length: int, blocks: RecordArray, block_index: int) -> int:
    """End the block `block_index` at `text_length`, and return the start of the next block."""
    end = text_length - (text[text_length - 1] == SPACE)
    text[end], blocks[block_index].end, blocks[block_index + 1].start = _NEWLINE, end, end + 1
    return int(end + 1)


@njit(cache=True)
def _scan_html(
    html: ByteArray,
    tag_trie: Trie,
    attribute_trie: Trie,
    class_trie: Trie,
    display_rules: DisplayRules,
    text: ByteArray,
    elements: RecordArray,
    blocks: RecordArray,
) -> tuple[int, int, int]:
    """Fill `text`, `elements` and `blocks`, and return their lengths. Element 0 represents the document."""
    offset = current_index = block_count = container = 0
    # Since the last text: the outermost element closed, the first opened, and the display flags of all those.
    closed_index = opened_index = boundary_display = 0
    text_length = element_count = blocks[0].start = 1
    while offset < len(html):
        if html[offset] != LESS_THAN:
            if text[text_length - 1] > SPACE and (closed_index or opened_index):
                separator = choose_separator(
                    text, blocks[block_count].start, text_length, html, offset,
                    elements[closed_index], elements[opened_index], boundary_display & DISPLAY_BLOCK != 0,
                )  # fmt: skip
                if separator == WORD_SEPARATOR:
                    text[text_length] = SPACE
                    text_length += 1
                elif separator == BLOCK_SEPARATOR:
                    text_length = _end_block(text, text_length, blocks, block_count)
                    block_count += 1
                    for index in range(opened_index or element_count, element_count):
                        elements[index].start = elements[index].end = text_length
                        elements[index].first_block = elements[index].stop_block = block_count
            closed_index = opened_index = boundary_display = 0
        block, previous_length = blocks[block_count], text_length
        offset, text_length = _copy_text(html, offset, text, text_length)
        if text_length - previous_length > (text[text_length - 1] == SPACE):
            block.container = container = current_index if previous_length == block.start else container
            inherited_flags = elements[current_index].inherited_flags
            block.link_bytes += text_length - previous_length if inherited_flags & _LINK else 0
            block.bold_bytes += text_length - previous_length if inherited_flags & _BOLD else 0
            block.italic_bytes += text_length - previous_length if inherited_flags & _ITALIC else 0
        if offset + 2 >= len(html):
            break
        if html[offset + 1] != SLASH and not is_letter(html[offset + 1]):
            offset = (
                find_comment_end(html, offset + 1)
                if html[offset + 1] == EXCLAMATION_MARK
                else find_byte(html, offset, GREATER_THAN)
            ) + 1
            continue
        html_offset, is_end_tag = offset, html[offset + 1] == SLASH
        flags, name_hash, offset = read_name(html, offset + 1 + is_end_tag, tag_trie)
        hints, class_hash, display, offset = _read_attributes(html, offset, attribute_trie, class_trie, display_rules)
        offset += 1
        # Sites hide a date or an author that is only meant for machines, which is still metadata.
        if display & DISPLAY_NONE and not (flags | hints) & (_BLOCK | _VOID | _METADATA):
            element_end = skip_hidden_element(html, offset, tag_trie)
            if element_end:
                offset = element_end
                continue
        if flags & _BLOCK and text_length > block.start:
            text_length = _end_block(text, text_length, blocks, block_count)
            block_count += 1
            block = blocks[block_count]
        if not is_end_tag and text_length == block.start:
            block.tags_before += 1
            block.images_before += flags & _IMAGE != 0
        if flags & _VOID:
            elements[0].flags |= hints & _DROP_CAP  # An image has no element of its own.
            continue
        if is_end_tag:
            element = elements[current_index]
            element.end, element.stop_block = text_length, block_count + (text_length > block.start)
            container = element.parent if container == current_index else container
            if element.end > element.start:
                closed_index, boundary_display = current_index, boundary_display | element.display
            current_index = element.parent
        else:
            element, parent = elements[element_count], elements[current_index]
            element.parent, element.depth, element.html_offset = current_index, parent.depth + 1, html_offset
            element.start, element.first_block = text_length, block_count
            # The classes of <body> describe the whole page: "has-sidebar".
            element.flags = flags | hints if current_index else 0
            element.inherited_flags = element.flags | parent.inherited_flags
            element.name_hash, element.has_class = name_hash + class_hash, class_hash != 0
            element.style_hash = element.name_hash * 1_000_003 + parent.name_hash
            element.display = display | parent.display & ~(DISPLAY_NONE | DISPLAY_BLOCK)
            element.display |= DISPLAY_BLOCK if parent.display & get_descendant_flag(name_hash) else 0
            opened_index, boundary_display = opened_index or element_count, boundary_display | element.display
            current_index = element_count
            element_count += 1
    elements[0].end, elements[0].stop_block = text_length, block_count
    return text_length, element_count, block_count


def _segment_html(html: bytes, display_rules: DisplayRules) -> Layout:
    html_bytes = np.frombuffer(html, np.uint8)
    max_record_count = np.count_nonzero(html_bytes == LESS_THAN) + 1
    text = np.zeros(len(html) + 2, np.uint8)
    elements = np.zeros(max_record_count, ELEMENT_DTYPE)
    blocks = np.zeros(max_record_count, BLOCK_DTYPE)
    tries = element_flags.TAG_TRIE, element_flags.ATTRIBUTE_TRIE, element_flags.CLASS_TRIE
    text_length, element_count, block_count = _scan_html(html_bytes, *tries, display_rules, text, elements, blocks)
    return Layout(html, text[:text_length].tobytes(), elements[:element_count], blocks[:block_count])


def build_layout(tree: LexborHTMLParser, style_sheet: bytes = b"") -> Layout:
    """Return the layout of the page's body. Scripts and other non-text elements are removed from `tree`."""
    display_rules = read_display_rules(style_sheet)
    if not (body := tree.body):
        return _segment_html(b"", display_rules)
    rewrite_body(body)
    layout = _segment_html((body.html or "").encode(), display_rules)
    # Selecting by class name is slow and drop caps are rare, so the flags decide whether to look for them.
    if (layout.elements["flags"] & _DROP_CAP).any() and rewrite_drop_caps(body):
        return _segment_html((body.html or "").encode(), display_rules)
    return layout
