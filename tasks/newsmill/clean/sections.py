"""Detection of page sections that resemble article text: readers' comments, forum posts and appended articles."""

import re
from collections.abc import Iterator
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.html.layout import RecordArray
from newsmill.clean.parsed_page import ParsedPage
from newsmill.clean.selection import IndexArray
from newsmill.languages.page_phrases import compile_phrase_pattern

_MIN_ARTICLE_PROSE = 80  # The `prose_length` that must lie between the headline and another section.
_MIN_FORUM_POSTS, _MAX_APPENDED_ARTICLES = 3, 3
_MAX_CANDIDATES = 20
_MAX_LABEL_CHARACTERS, _MAX_FORUM_DATE_CHARACTERS = 50, 120
_ARTICLE_FLAGS = FLAGS["article_tag"] | FLAGS["article"]
_FORUM_URL = re.compile(
    r"//(?:www\.)?(?:forums?|diskus[ez]|diskuze)\.|/(?:forums?|disku[sz]e|threads?|topic)/|(?:view|show)(?:topic|thread)"
)
_FORUM_SOFTWARE = re.compile(r"phpbb|vbulletin|discourse|xenforo|mybb|simple machines", re.IGNORECASE)
_FULL_DATE = re.compile(r"\d{4}.{0,25}\d:\d\d|\d\. ?\d\d?\. ?\d{4}|\d{4}[-.] ?\d\d[-.] ?\d\d")


def _iter_ancestors(elements: RecordArray, element_index: int) -> Iterator[np.void]:
    """Yield the element `element_index` and its ancestors, innermost first, without the document."""
    while element_index:
        yield (element := elements[element_index])
        element_index = element["parent"]


def _find_branch(parsed_page: ParsedPage, block_index: int, *excluded_indices: int) -> np.void | None:
    """Return the largest element that contains the block `block_index` and none of `excluded_indices`."""
    branch, layout = None, parsed_page.layout
    for element in _iter_ancestors(layout.elements, layout.blocks["container"][block_index]):
        if any(element["first_block"] <= index < element["stop_block"] for index in excluded_indices):
            break
        branch = element
    return branch


def _get_container_field(parsed_page: ParsedPage, name: str) -> NDArray[np.int64]:
    return np.asarray(parsed_page.layout.elements[name][parsed_page.layout.blocks["container"]])


def _find_labels(parsed_page: ParsedPage, text_indices: IndexArray) -> tuple[list[int], list[int]]:
    """Return the indices of the comment headings and of the reply controls near the blocks `text_indices`."""
    if not len(text_indices):
        return [], []
    start = min(parsed_page.headline_index, text_indices[0])
    is_short = parsed_page.features["length"][start : text_indices[-1] + 5] < _MAX_LABEL_CHARACTERS
    indices = start + np.flatnonzero(is_short)
    layout = parsed_page.layout
    offsets = zip(layout.blocks["start"][indices].tolist(), layout.blocks["end"][indices].tolist(), strict=True)
    lines = b"\n".join([layout.text[start:end] for start, end in offsets]).decode(errors="replace").lower().split("\n")
    heading_pattern = compile_phrase_pattern("comment_headings", r"(?:\d+ )?{}(?: ?[(\[:]? ?\d+.{0,15})?:?")
    reply_pattern = compile_phrase_pattern("reply_labels", r"\W{0,3}{}\b[^.]*")
    heading_indices, reply_indices = (
        list(compress(indices.tolist(), map(pattern.fullmatch, lines))) for pattern in (heading_pattern, reply_pattern)
    )
    return heading_indices, [index for index in reply_indices if _is_control(parsed_page, index)]


def _is_control(parsed_page: ParsedPage, block_index: int) -> bool:
    """Return whether the block is a link or a button, unlike an interview's "Answer" label."""
    flags = parsed_page.layout.elements["inherited_flags"][parsed_page.layout.blocks["container"][block_index]]
    return bool(flags & FLAGS["button"] or parsed_page.features["link_share"][block_index] > 0.4)


def _get_post_range(parsed_page: ParsedPage, reply_indices: list[int]) -> range:
    headline_index = parsed_page.headline_index
    first_post = _find_branch(parsed_page, reply_indices[0], reply_indices[1], headline_index)
    last_post = _find_branch(parsed_page, reply_indices[-1], reply_indices[0], headline_index)
    return range(
        reply_indices[0] if first_post is None else first_post["first_block"],
        reply_indices[-1] if last_post is None else last_post["stop_block"],
    )


def _get_comment_range(parsed_page: ParsedPage, label_index: int, prose_indices: IndexArray) -> range:
    """Return the blocks under the label "Comments" at `label_index`, or none if they continue the article."""
    layout, features = parsed_page.layout, parsed_page.features
    earlier_indices, later_indices = (
        prose_indices[prose_indices < label_index],
        prose_indices[prose_indices > label_index],
    )
    if not len(later_indices) or features["link_share"][label_index] > 0.5:
        return range(0)
    ancestors = _iter_ancestors(layout.elements, layout.blocks["container"][label_index])
    stop = next((element["stop_block"] for element in ancestors if element["stop_block"] > later_indices[0]), 0)
    later_indices, styles = later_indices[later_indices < stop], _get_container_field(parsed_page, "style_hash")
    # Names and dates separate comments, whereas an article's paragraphs are adjacent.
    is_separated = len(later_indices) > 1 and np.mean(np.diff(later_indices) > 1) > 0.6
    has_other_style = len(later_indices) > 0 and styles[later_indices[0]] not in styles[earlier_indices]
    is_heading = _get_container_field(parsed_page, "inherited_flags")[label_index] & FLAGS["heading_tag"]
    has_count = features["digit_share"][label_index] > 0
    if is_heading:
        is_comments = has_count or (has_other_style and (is_separated or len(earlier_indices) > 1))
    else:
        is_comments = has_other_style and is_separated and len(earlier_indices) > 1
    return range(label_index, stop if is_comments else 0)


def _find_appended_articles(parsed_page: ParsedPage, prose_indices: IndexArray, start: int) -> list[range]:
    """Return the block ranges of the articles after the block `start` whose markup repeats that of the page's own."""
    headline_index, layout = parsed_page.headline_index, parsed_page.layout
    own_elements = (
        element
        for element in _iter_ancestors(layout.elements, layout.blocks["container"][headline_index])
        if element["stop_block"] > start
    )
    # A heading inside the smallest element with the headline and the text is a subheading.
    if (smallest_element := next(own_elements, None)) is None or smallest_element["stop_block"] >= prose_indices[-1]:
        return []
    ancestors, first_index = [smallest_element, *own_elements], smallest_element["stop_block"]
    flags, styles = (_get_container_field(parsed_page, name) for name in ("inherited_flags", "style_hash"))
    heading_indices = first_index + np.flatnonzero(flags[first_index : prose_indices[-1]] & FLAGS["heading_tag"])
    heading_indices = heading_indices[:_MAX_CANDIDATES]
    # Only a heading that is an <h1> like the headline, or is inside an article element, can start an article.
    required_flags = _ARTICLE_FLAGS | flags[headline_index] & FLAGS["h1_tag"]
    h1_ranges, other_ranges = [], []
    for index in heading_indices[flags[heading_indices] & required_flags != 0].tolist():
        own_hashes = {element["name_hash"] for element in ancestors if element["stop_block"] <= index}
        is_h1 = flags[index] & flags[headline_index] & FLAGS["h1_tag"]
        for element in _iter_ancestors(layout.elements, layout.blocks["container"][index]):
            if element["first_block"] <= start or flags[index] & FLAGS["live"]:
                break
            if not (is_h1 or element["flags"] & _ARTICLE_FLAGS):
                continue
            block_range = range(element["first_block"], element["stop_block"])
            indices = prose_indices[(prose_indices >= block_range.start) & (prose_indices < block_range.stop)]
            if len(indices) < 2 or indices[0] < index:
                continue
            is_twin, is_article = element["name_hash"] in own_hashes, element["flags"] & _ARTICLE_FLAGS
            if is_h1 and (is_twin or is_article or styles[index] == styles[headline_index]):
                h1_ranges.append(block_range)
            elif is_twin and is_article:
                has_date = (flags[index : indices[0]] & FLAGS["date"]).any()
                other_ranges += [block_range] if has_date or element["flags"] & FLAGS["article_tag"] else []
    # A live blog's entries may repeat the markup of its lead too.
    is_live_blog = len(other_ranges) > _MAX_APPENDED_ARTICLES or parsed_page.structured_data.has_json_ld_type(
        "LiveBlog"
    )
    return h1_ranges if is_live_blog else h1_ranges + other_ranges


class SectionFinder:
    """Finds the sections of `parsed_page` that are not its article. `text_indices` are the blocks selected so far."""

    def __init__(self, parsed_page: ParsedPage, text_indices: IndexArray) -> None:
        self._parsed_page, self._text_indices = parsed_page, text_indices
        self._heading_indices, self._reply_indices = _find_labels(parsed_page, text_indices)

    def is_forum_thread(self) -> bool:
        parsed_page, text_indices = self._parsed_page, self._text_indices
        structured_data = parsed_page.structured_data
        if structured_data.has_json_ld_type("DiscussionForumPosting") and not structured_data.has_json_ld_article:
            return True
        if _FORUM_SOFTWARE.search(structured_data.get_first("generator")):
            return True
        if structured_data.has_json_ld_article or not len(text_indices):
            return False
        if len(self._reply_indices) >= _MIN_FORUM_POSTS:
            earlier_indices = text_indices[text_indices < _get_post_range(parsed_page, self._reply_indices).start]
            if not parsed_page.features["prose_length"][earlier_indices].any():
                return True
        if not _FORUM_URL.search(parsed_page.url[:500].lower()):
            return False
        # A newspaper's opinion section may be called "forum" too, but only posts have a date each.
        blocks = parsed_page.layout.blocks[max(text_indices[0] - 5, 0) : text_indices[-1] + 5]
        lines = parsed_page.layout.get_lines(blocks[blocks["end"] - blocks["start"] < _MAX_FORUM_DATE_CHARACTERS])
        post_count = max(len(self._reply_indices), sum(bool(_FULL_DATE.search(line)) for line in lines))
        return post_count >= _MIN_FORUM_POSTS

    def find_excluded_blocks(self) -> NDArray[np.bool_]:
        """Return a mask of the blocks of comments and appended articles."""
        parsed_page = self._parsed_page
        is_excluded = np.zeros(len(parsed_page.features), bool)
        first_index = parsed_page.headline_index + 1
        prose_lengths = parsed_page.features["prose_length"][first_index : self._text_indices.max(initial=0) + 1]
        flags = _get_container_field(parsed_page, "inherited_flags")[first_index : first_index + len(prose_lengths)]
        prose_lengths = prose_lengths * (flags & FLAGS["heading_tag"] == 0)
        prose_indices = first_index + np.flatnonzero(prose_lengths)
        if prose_lengths.sum() <= _MIN_ARTICLE_PROSE:
            return is_excluded
        start = first_index + int(np.searchsorted(prose_lengths.cumsum(), _MIN_ARTICLE_PROSE))
        ranges = _find_appended_articles(parsed_page, prose_indices, start)
        label_indices = [index for index in self._heading_indices if index > start][:_MAX_CANDIDATES]
        ranges += [_get_comment_range(parsed_page, index, prose_indices) for index in label_indices]
        if len(reply_indices := [index for index in self._reply_indices if index > start]) > 1:
            ranges.append(_get_post_range(parsed_page, reply_indices))
        for block_range in ranges:
            is_excluded[max(block_range.start, start + 1) : block_range.stop] = True
        return is_excluded
