"""HTML parsing with limits on size and nesting depth. Scripts, styles and SVG are removed first, to save time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit, types
from numpy.typing import NDArray
from selectolax.lexbor import LexborHTMLParser

from newsmill.clean.html.element_flags import ATTRIBUTE_TRIE, FLAGS, TAG_TRIE, Trie
from newsmill.clean.reasons import RejectionReason
from newsmill.formats.encodings import decode_markup
from newsmill.formats.limits import MAX_PAGE_BYTES
from newsmill.records import Page, Rejected

MAX_TAGS = 200_000
MAX_DEPTH = 1_000
# An HTML parser clones each unclosed <b> or <font> into every later block.
_MAX_CLONED_ELEMENTS = 1_000_000
_MAX_REMOVED_SPANS = 8192  # Any further elements are removed after parsing.
_MAX_UNUSED_VALUE_BYTES = 48  # Dates in attributes are shorter than this, and image URLs and JSON are longer.

type ByteArray = NDArray[np.uint8]
LESS_THAN, GREATER_THAN, SLASH, SPACE, EQUALS, QUOTE, APOSTROPHE, EXCLAMATION_MARK, HYPHEN = b"<>/ =\"'!-"
_BLOCK, _RAW_TEXT, _FORMATTING = FLAGS["block"], FLAGS["raw_text"], FLAGS["formatting"]
_VOID, _OPTIONAL_END = FLAGS["void"], FLAGS["optional_end"]
# memchr is vectorised, and numba's loops are not.
_memchr: Any = types.ExternalFunction("memchr", types.intp(types.intp, types.intc, types.intp))


@dataclass(frozen=True, slots=True)
class Document:
    tree: LexborHTMLParser
    style_sheet: bytes  # The content of all <style> elements.


@njit(cache=True)
def has_prefix(html: ByteArray, offset: int, prefix: bytes) -> bool:
    """Return whether the lower-case `prefix` is at `offset`, ignoring case."""
    if offset < 0 or offset + len(prefix) > len(html):
        return False
    index = 0
    while index < len(prefix) and html[offset + index] | 32 == prefix[index]:
        index += 1
    return index == len(prefix)


@njit(cache=True)
def _contains(html: ByteArray, start: int, end: int, word: bytes) -> bool:
    while start < end and not has_prefix(html, start, word):
        start += 1
    return start < end


@njit(cache=True)
def is_letter(byte: int) -> bool:
    return 97 <= byte | 32 <= 122


@njit(cache=True)
def read_name(html: ByteArray, offset: int, trie: Trie) -> tuple[int, int, int]:
    """Return the flags and the hash of the tag or attribute name at `offset`, and the offset after it."""
    state, name_hash = 1, 0
    while (
        offset < len(html)
        and html[offset] > SPACE
        and html[offset] != GREATER_THAN
        and html[offset] != SLASH
        and html[offset] != EQUALS
    ):
        letter = (html[offset] | 32) & 127
        state = trie[state, letter]
        name_hash = name_hash * 31 + letter
        offset += 1
    return trie[state, 0], name_hash, offset


@njit(cache=True)
def find_byte(html: ByteArray, offset: int, byte: int) -> int:
    """Return the index of the first `byte` at or after `offset`, or the end of `html` if there is none."""
    if offset >= len(html):
        return offset
    pointer = _memchr(html.ctypes.data + offset, byte, len(html) - offset)
    return pointer - np.intp(html.ctypes.data) if pointer else len(html)


@njit(cache=True)
def find_comment_end(html: ByteArray, offset: int) -> int:
    offset = find_byte(html, offset + 3, GREATER_THAN)
    while offset < len(html) and not (html[offset - 1] == HYPHEN and html[offset - 2] == HYPHEN):
        offset = find_byte(html, offset + 1, GREATER_THAN)
    return offset


@njit(cache=True)
def _scan_attributes(
    html: ByteArray, offset: int, attribute_trie: Trie, spans: NDArray[Any], span_count: int
) -> tuple[int, int]:
    """Append the long values of unused attributes to `spans`. Return the offset of the tag's end and the span count."""
    name_start = offset
    while offset < len(html) and html[offset] != GREATER_THAN:
        if html[offset] <= SPACE:
            name_start = offset + 1
        elif html[offset - 1] == EQUALS and (html[offset] == QUOTE or html[offset] == APOSTROPHE):
            value_start, offset = offset + 1, find_byte(html, offset + 1, html[offset])
            is_long = offset - value_start > _MAX_UNUSED_VALUE_BYTES
            if is_long and span_count < len(spans) and not read_name(html, name_start, attribute_trie)[0]:
                spans[span_count, 0], spans[span_count, 1] = value_start, offset
                spans[span_count, 2] = spans[span_count, 3] = 0
                span_count += 1
            name_start = offset + 1
        offset += 1
    return min(offset, len(html)), span_count


@njit(cache=True)
def _update_tag_stack(stack: NDArray[Any], depth: int, name_hash: int, flags: int, is_end_tag: bool) -> int:
    """Apply a tag to `stack` and return the new depth.

    A tag whose end tag is optional, such as <li>, closes the previous one unless a block element was opened since.
    """
    if is_end_tag or flags & _OPTIONAL_END:
        for level in range(depth - 1, -1, -1):
            if stack[level, 0] == name_hash:
                depth = level
                break
            if not is_end_tag and stack[level, 1] & (_BLOCK | _OPTIONAL_END) == _BLOCK:
                break
    stack[depth, 0], stack[depth, 1] = name_hash, flags
    return depth + (not is_end_tag)


@njit(cache=True)
def _find_raw_text_end(html: ByteArray, offset: int, tag_hash: int, trie: Trie) -> tuple[int, bool]:
    """Return the offset of the end tag `tag_hash`, and whether a start tag with the same name precedes it."""
    offset, has_start_tag = find_byte(html, offset, LESS_THAN), False
    while offset + 2 < len(html):
        is_end_tag = html[offset + 1] == SLASH
        _, name_hash, name_end = read_name(html, offset + 1 + is_end_tag, trie)
        if name_hash == tag_hash and is_end_tag:
            return offset, has_start_tag
        has_start_tag |= name_hash == tag_hash
        # A name extends over "<", which may also start the end tag.
        offset = find_byte(html, max(offset + 1, name_end - 1), LESS_THAN)
    return len(html), has_start_tag


@njit(cache=True)
def _scan_tags(
    html: ByteArray, trie: Trie, attribute_trie: Trie, stack: NDArray[Any], spans: NDArray[Any]
) -> tuple[int, bool, int]:
    """Return the number of tags, whether they nest too deeply, and the number of rows written to `spans`.

    Deep nesting would cost the parser quadratic time. Each row of `spans` holds the start and end of markup to remove,
    and the start and end of the style sheet in it.
    """
    offset = tag_count = depth = unclosed_count = clone_count = span_count = svg_span_count = 0
    svg_start = -1
    while True:
        tag_start = find_byte(html, offset, LESS_THAN)
        offset = tag_start + 1
        if offset + 2 >= len(html) or tag_count > MAX_TAGS:
            return tag_count, False, span_count
        is_end_tag = html[offset] == SLASH
        if html[offset] == EXCLAMATION_MARK and html[offset + 1] == HYPHEN:
            tag_count += 1
            offset = find_comment_end(html, offset)
        elif is_letter(html[offset + is_end_tag]):
            name_start = offset + is_end_tag
            flags, name_hash, name_end = read_name(html, name_start, trie)
            tag_span_count = span_count
            offset, span_count = _scan_attributes(html, name_end, attribute_trie, spans, span_count)
            tag_count += not is_end_tag
            is_self_closing = html[offset - 1] == SLASH
            span_start, css_start, css_end = -1, 0, 0
            if flags & _RAW_TEXT and not is_end_tag:
                content_start = offset + 1
                content_end, has_start_tag = _find_raw_text_end(html, content_start, name_hash, trie)
                offset = find_byte(html, content_end, GREATER_THAN)
                is_text_area = has_prefix(html, name_start, b"textarea")
                # A script that writes a <script> tag may continue past the first end tag, so it is left to the parser.
                if not (has_start_tag or is_self_closing or is_text_area or content_end == len(html)):
                    span_start = -1 if _contains(html, name_end, content_start, b"ld+json") else tag_start
                    if has_prefix(html, name_start, b"style"):
                        css_start, css_end = content_start, content_end
            elif name_end - name_start == 3 and has_prefix(html, name_start, b"svg"):
                if is_end_tag and svg_start >= 0:
                    span_start, tag_span_count, svg_start = svg_start, svg_span_count, -1
                elif not (is_end_tag or is_self_closing):
                    svg_start, svg_span_count = tag_start, tag_span_count
            elif (
                name_end - name_start == 8
                and has_prefix(html, name_start, b"template")
                and _contains(html, name_end, offset, b"shadowroot")
            ):
                span_start = tag_start  # Without its start tag, a declarative shadow root is ordinary content.
            if span_start >= 0 or (flags & _VOID and has_prefix(html, name_start, b"meta")):
                span_count = tag_span_count  # The spans inside the element are superseded, or hold metadata.
            if span_start >= 0 and span_count < len(spans):
                spans[span_count, 0], spans[span_count, 1] = span_start, offset + 1
                spans[span_count, 2], spans[span_count, 3] = css_start, css_end
                span_count += 1
            if flags & _FORMATTING:
                unclosed_count = max(unclosed_count - 1, 0) if is_end_tag else unclosed_count + (offset > name_end)
            elif flags & _BLOCK and not is_end_tag:
                clone_count += unclosed_count
                svg_start = -1  # A block element closes an unclosed <svg>.
            if not flags & (_VOID | _RAW_TEXT) and (flags or not is_self_closing):
                depth = _update_tag_stack(stack, depth, name_hash, flags, is_end_tag)
            if depth > MAX_DEPTH or clone_count > _MAX_CLONED_ELEMENTS:
                return tag_count, True, span_count


def _remove_non_text(html: bytes) -> tuple[bytes, bytes, str | None]:
    """Return `html` without scripts, styles, SVG and unused values, its style sheet, and any rejection reason."""
    stack, spans = np.empty((MAX_DEPTH + 1, 2), np.int64), np.empty((_MAX_REMOVED_SPANS, 4), np.int64)
    tag_count, is_too_deep, span_count = _scan_tags(
        np.frombuffer(html, np.uint8), TAG_TRIE, ATTRIBUTE_TRIE, stack, spans
    )
    reason = RejectionReason.TOO_DEEP if is_too_deep else RejectionReason.TOO_LARGE if tag_count > MAX_TAGS else None
    starts, ends, css_starts, css_ends = spans[:span_count].T.tolist()
    # An empty comment replaces each span, so that the bytes around it cannot form a tag.
    markup = b"<!---->".join([html[start:end] for start, end in zip([0, *ends], [*starts, len(html)], strict=True)])
    return markup, b"".join([html[start:end] for start, end in zip(css_starts, css_ends, strict=True)]), reason


def parse_html(page: Page) -> Document | Rejected:
    if len(page.body) > MAX_PAGE_BYTES:
        return Rejected(RejectionReason.TOO_LARGE)
    markup, style_sheet, reason = _remove_non_text(page.body)
    html = decode_markup(markup, page.content_type).encode().replace(b"\0", b"")
    # Decoding may reveal tags, as it does in UTF-16.
    if html != markup:
        html, decoded_style_sheet, reason = _remove_non_text(html)
        style_sheet += decoded_style_sheet
    return Rejected(reason) if reason else Document(LexborHTMLParser(html), style_sheet)
