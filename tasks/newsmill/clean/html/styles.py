"""The `display` rules of a page's embedded style sheets, as far as they affect inline text.

Supported selectors are `.class`, `tag.class` and `.class tag`, outside at-rules.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.clean.html.parser import GREATER_THAN, HYPHEN, SLASH, SPACE, ByteArray, find_byte, has_prefix, is_letter

# A hash table. Each row holds the hash of a class name and its display flags.
type DisplayRules = NDArray[np.int64]
DISPLAY_NONE, DISPLAY_BLOCK = 1, 2  # Each higher bit means that descendants with one tag name are blocks.
_SLOT_COUNT = 1021
_FULL_STOP, _COMMA, _COLON, _UNDERSCORE, _AT_SIGN, _OPENING_BRACE, _CLOSING_BRACE = b".,:_@{}"
_SEMICOLON, _ASTERISK = b";*"
# Conventional class names, whose rules are usually in an external style sheet.
_DEFAULT_STYLE_SHEET = b""".sr-only,.visually-hidden,.visuallyhidden,.screen-reader-text,.screen-reader-only,.offscreen,
.show-for-sr,.element-invisible,.a11y-hidden,.u-visually-hidden,.u-vhide,.vhide,.hidden,.hide,.is-hidden,.u-hidden,
.d-none,.invisible,.tooltiptext,.tooltip-text,.tooltip-content,.tooltip__content{display:none}
.block,.d-block{display:block}"""


@njit(cache=True)
def get_descendant_flag(tag_hash: int) -> int:
    return 4 << tag_hash % 59


@njit(cache=True)
def parse_declarations(css: ByteArray, start: int, end: int) -> int:
    """Return `DISPLAY_NONE`, `DISPLAY_BLOCK` or 0 for the declarations in `css[start:end]`."""
    display = 0
    for offset in range(start + 7, end - 4):
        if css[offset] == _COLON:
            name_end, value_start = offset - (css[offset - 1] == SPACE), offset + 1 + (css[offset + 1] == SPACE)
            if has_prefix(css, name_end - 7, b"display"):
                if has_prefix(css, value_start, b"none"):
                    return DISPLAY_NONE
                if has_prefix(css, value_start, b"block") or has_prefix(css, value_start, b"flex"):
                    display = DISPLAY_BLOCK
            elif (
                has_prefix(css, name_end - 10, b"visibility")
                and has_prefix(css, value_start, b"hidden")
                and css[name_end - 11] != HYPHEN  # "backface-visibility" is another property.
            ):
                return DISPLAY_NONE
    return display


@njit(cache=True)
def _hash_identifier(css: ByteArray, offset: int, end: int) -> tuple[int, int]:
    """Return the hash of the identifier at `offset`, or 0 if there is none, and the offset after it."""
    identifier_hash = 0
    while offset < end and (
        is_letter(css[offset]) or 48 <= css[offset] <= 57 or css[offset] == HYPHEN or css[offset] == _UNDERSCORE
    ):
        identifier_hash = identifier_hash * 31 + (css[offset] | 32)
        offset += 1
    return identifier_hash, offset


@njit(cache=True)
def _add_selector(css: ByteArray, start: int, end: int, display: int, rules: DisplayRules) -> None:
    while start < end and css[start] <= SPACE:
        start += 1
    _, offset = _hash_identifier(css, start, end)
    if offset == end or css[offset] != _FULL_STOP:
        return
    class_hash, offset = _hash_identifier(css, offset + 1, end)
    while offset < end and (css[offset] <= SPACE or css[offset] == GREATER_THAN):
        offset += 1
    tag_hash, offset = _hash_identifier(css, offset, end)
    while offset < end and css[offset] <= SPACE:
        offset += 1
    if offset < end or (tag_hash and display == DISPLAY_NONE):
        return
    slot = class_hash % _SLOT_COUNT
    if rules[slot, 0] == 0 or rules[slot, 0] == class_hash:
        rules[slot, 0] = class_hash
        rules[slot, 1] |= get_descendant_flag(tag_hash) if tag_hash else display


@njit(cache=True)
def _add_rules(css: ByteArray, rules: DisplayRules) -> None:
    start = 0
    while start < len(css):
        if css[start] <= SPACE or css[start] == _CLOSING_BRACE:
            start += 1
        elif has_prefix(css, start, b"/*"):
            start = find_byte(css, start + 3, SLASH) + 1
            while start < len(css) and css[start - 2] != _ASTERISK:
                start = find_byte(css, start, SLASH) + 1
        elif css[start] == _AT_SIGN:
            depth = 0
            while start < len(css) and not (
                (depth == 0 and css[start] == _SEMICOLON) or (depth == 1 and css[start] == _CLOSING_BRACE)
            ):
                depth += int(css[start] == _OPENING_BRACE) - int(css[start] == _CLOSING_BRACE)
                start += 1
            start += 1
        else:
            selectors_end = find_byte(css, start, _OPENING_BRACE)
            rule_end = find_byte(css, selectors_end, _CLOSING_BRACE)
            display = parse_declarations(css, selectors_end + 1, rule_end)
            if display:
                for offset in range(start, selectors_end + 1):
                    if offset == selectors_end or css[offset] == _COMMA:
                        _add_selector(css, start, offset, display, rules)
                        start = offset + 1
            start = rule_end + 1


@njit(cache=True)
def get_class_display(html: ByteArray, offset: int, end: int, rules: DisplayRules) -> int:
    """Return the combined display flags of the class names in `html[offset:end]`."""
    display = 0
    while offset < end:
        class_hash, offset = _hash_identifier(html, offset, end)
        if offset == end or html[offset] <= SPACE:
            slot = class_hash % _SLOT_COUNT
            display |= rules[slot, 1] if rules[slot, 0] == class_hash else 0
        while offset < end and html[offset] > SPACE:
            offset += 1
        offset += 1
    return display


def read_display_rules(style_sheet: bytes) -> DisplayRules:
    rules = np.zeros((_SLOT_COUNT, 2), np.int64)
    _add_rules(np.frombuffer(_DEFAULT_STYLE_SHEET + style_sheet, np.uint8), rules)
    return rules
