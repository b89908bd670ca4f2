"""Kernels for inline elements: skipping hidden text, and separating words that only CSS separates."""

from typing import Any

import numpy as np
from numba import njit

from newsmill.clean.html.element_flags import FLAGS, Trie
from newsmill.clean.html.parser import GREATER_THAN, LESS_THAN, SLASH, ByteArray, find_byte, read_name

NO_SEPARATOR, WORD_SEPARATOR, BLOCK_SEPARATOR = range(3)
# A longer hidden element is the collapsed remainder of the article.
_MAX_HIDDEN_BYTES, _MAX_HIDDEN_TAGS = 300, 20
_MAX_LABEL_BYTES, _MAX_AMOUNT_BYTES = 80, 24
_BLOCK, _VOID = FLAGS["block"], FLAGS["void"]
_OTHER, _PUNCTUATION, _DIGIT, _LOWERCASE, _UPPERCASE, _SYMBOL = range(6)


def _classify_character(character: str) -> int:
    tests = (character in ".,:;!?", character.isdecimal(), character.islower(), character.isupper(), character in "%)")
    return tests.index(True) + 1 if any(tests) else _OTHER


# For the code points that take at most two bytes in UTF-8.
_CHARACTER_CLASSES = np.array([_classify_character(chr(code_point)) for code_point in range(0x800)], np.uint8)


@njit(cache=True)
def skip_hidden_element(html: ByteArray, offset: int, tag_trie: Trie) -> int:
    """Return the offset after the element whose content starts at `offset`, or 0 if it is long or contains a block."""
    depth, text_bytes = 1, 0
    for _ in range(_MAX_HIDDEN_TAGS):
        tag_start = find_byte(html, offset, LESS_THAN)
        text_bytes += tag_start - offset
        if text_bytes > _MAX_HIDDEN_BYTES or tag_start + 2 >= len(html):
            break
        is_end_tag = html[tag_start + 1] == SLASH
        flags, _, offset = read_name(html, tag_start + 1 + is_end_tag, tag_trie)
        if flags & _BLOCK:
            break
        offset = find_byte(html, offset, GREATER_THAN) + 1
        if not flags & _VOID and html[tag_start + 1] != ord("!"):
            depth += -1 if is_end_tag else 1
        if depth == 0:
            return offset
    return 0


@njit(cache=True)
def _get_character_class(text: ByteArray, offset: int) -> int:
    """Return the class of the character that contains the byte at `offset`."""
    if text[offset] < 0x80:
        return int(_CHARACTER_CLASSES[text[offset]])
    offset -= text[offset] & 0xC0 == 0x80
    if text[offset] & 0xE0 != 0xC0:
        return _OTHER
    return int(_CHARACTER_CLASSES[(text[offset] & 0x1F) << 6 | text[offset + 1] & 0x3F])


@njit(cache=True)
def choose_separator(
    text: ByteArray,
    block_start: int,
    text_length: int,
    html: ByteArray,
    offset: int,
    closed_element: Any,
    opened_element: Any,
    has_block_display: bool,
) -> int:
    """Return the separator between `text[block_start:text_length]` and `html[offset:]`, which only tags divide.

    `closed_element` ends and `opened_element` starts at the boundary. Either is the document's element if there is
    none. Editors also put tags inside words, so a separator needs evidence: CSS, a change of case, or a label.
    """
    left, right = _get_character_class(text, text_length - 1), _get_character_class(html, offset)
    left_bytes = text_length - block_start
    is_drop_cap = left == _UPPERCASE and left_bytes <= 1 + (text[block_start] > 0x7F)
    if not _DIGIT <= right <= _UPPERCASE or is_drop_cap:
        return NO_SEPARATOR
    if has_block_display:
        return BLOCK_SEPARATOR
    if left == _OTHER:
        return NO_SEPARATOR
    is_between_elements = closed_element.depth > 0 and opened_element.depth > 0
    has_other_style = is_between_elements and closed_element.name_hash != opened_element.name_hash
    if left == _PUNCTUATION:
        is_after_word = _get_character_class(text, text_length - 2) == _LOWERCASE
        return WORD_SEPARATOR if is_after_word and (right == _UPPERCASE or has_other_style) else NO_SEPARATOR
    starts_word = (right == _UPPERCASE and left in (_LOWERCASE, _SYMBOL)) or (
        is_between_elements and (left == _DIGIT) != (right == _DIGIT)
    )
    if closed_element.depth > 0 and closed_element.start == block_start and left_bytes <= _MAX_LABEL_BYTES:
        is_amount = left_bytes <= _MAX_AMOUNT_BYTES and _get_character_class(text, block_start) == _DIGIT
        if starts_word or has_other_style or (right != _DIGIT and (is_amount or left == _DIGIT)):
            return BLOCK_SEPARATOR
    return WORD_SEPARATOR if starts_word else NO_SEPARATOR
