"""Lookup of the short elements that may hold metadata, such as a date or a tag link."""

from html import unescape

import numpy as np
from numba import njit

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.html.layout import ELEMENT_DTYPE, RecordArray
from newsmill.clean.parsed_page import ParsedPage

MAX_LABEL_LENGTH = 100
_MAX_MATCHES = 50
_EXCLUDED_FLAGS = FLAGS["comments"] | FLAGS["related"] | FLAGS["navigation"]


@njit(cache=True)
def _collect_flagged_elements(elements: RecordArray, flag: int, start: int, stop: int, matches: RecordArray) -> int:
    match_count = 0
    for index in range(len(elements)):
        element = elements[index]
        is_short = element.end - element.start < 2 * MAX_LABEL_LENGTH
        if (
            element.flags & flag
            and start <= element.first_block < stop
            and is_short
            and not element.inherited_flags & _EXCLUDED_FLAGS
        ):
            matches[match_count] = element
            match_count += 1
        if match_count == len(matches) or element.first_block >= stop:
            break
    return match_count


def find_flagged_elements(parsed_page: ParsedPage, flag_name: str, start: int, stop: int) -> RecordArray:
    """Return the short elements that start in the block range `start` to `stop` and have the flag `flag_name`."""
    matches = np.empty(_MAX_MATCHES, ELEMENT_DTYPE)
    return matches[: _collect_flagged_elements(parsed_page.layout.elements, FLAGS[flag_name], start, stop, matches)]


def read_attribute(parsed_page: ParsedPage, html_offset: int, name: str) -> str:
    html = parsed_page.layout.html
    value = html[html_offset : html.find(b">", html_offset)].partition(f' {name}="'.encode())[2].partition(b'"')[0]
    return unescape(value.decode())
