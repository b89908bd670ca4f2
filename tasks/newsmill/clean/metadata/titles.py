"""An article's title, from its metadata and its visible headline."""

import re

import numpy as np

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.parsed_page import ParsedPage
from newsmill.clean.selection import IndexArray
from newsmill.clean.text import compute_word_overlap, normalise_line
from newsmill.records import Page

_MAX_HEADLINE_CHARACTERS = 300
_MIN_WORD_OVERLAP = 0.3
_MAX_SITE_NAME_WORDS, _MAX_BYLINE_BLOCKS = 4, 4
_SEPARATOR = r" (?:[-–—|•·»:/]|::) "
_LAST_SEGMENT = re.compile(rf"{_SEPARATOR}(?!.*{_SEPARATOR})(.{{1,40}})$")
_FIRST_SEGMENT = re.compile(rf"(.{{3,40}}?)(?:{_SEPARATOR}|: )")
_DOMAIN = re.compile(r"[\w-]+\.[a-z]{2,4}", re.IGNORECASE)
_NON_WORD_CHARACTERS = re.compile(r"\W+")


def _fold(text: str) -> str:
    return _NON_WORD_CHARACTERS.sub("", text.lower())


def _find_headline(parsed_page: ParsedPage) -> str:
    """Return the text of the block most likely to be the headline, or an empty string if it is not a heading."""
    layout, row = parsed_page.layout, parsed_page.features[parsed_page.headline_index]
    block = layout.blocks[parsed_page.headline_index]
    flags = layout.elements[block["container"]]["inherited_flags"]
    is_heading = flags & FLAGS["h1_tag"] or (flags & FLAGS["heading_tag"] and row["title_share"] > 0.7)
    is_headline = is_heading or (row["title_share"] == 1 and row["title_coverage"] > 0.5)
    is_short = row["length"] < _MAX_HEADLINE_CHARACTERS
    return layout.get_line(block["start"], block["end"]) if is_headline and is_short else ""


def _find_heading_above_text(parsed_page: ParsedPage, text_indices: IndexArray) -> str:
    """Return the heading just above the first prose in `text_indices`, unless it is the presumed headline."""
    layout = parsed_page.layout
    prose_indices = text_indices[parsed_page.features["prose_length"][text_indices] > 0]
    stop = int(prose_indices[0]) if len(prose_indices) else 0
    start = max(stop - _MAX_BYLINE_BLOCKS, 0)
    if start - _MAX_BYLINE_BLOCKS <= parsed_page.headline_index < stop:
        return ""
    blocks = layout.blocks[start:stop]
    is_heading = layout.elements["inherited_flags"][blocks["container"]] & FLAGS["heading_tag"]
    headings = layout.get_lines(blocks[np.flatnonzero(is_heading)])
    return max(headings, key=len, default="")[:_MAX_HEADLINE_CHARACTERS]


def _remove_site_name(title: str, headline: str, site_names: str) -> str:
    """Return `title` without the site's name and section. `site_names` holds the site's folded names."""
    if headline and title.startswith(headline) and re.match(_SEPARATOR, title[len(headline) :]):
        return headline
    while suffix := _LAST_SEGMENT.search(title):
        if suffix[1] == headline:
            return headline
        is_site_name = _fold(suffix[1]) in site_names or _DOMAIN.fullmatch(suffix[1]) or suffix[0].startswith(" | ")
        if not is_site_name or headline.endswith(suffix[0]):
            break
        title = title[: suffix.start()]
    prefix = _FIRST_SEGMENT.match(title)
    return title[prefix.end() :] if prefix and _fold(prefix[1]) in site_names and prefix[1] not in headline else title


def _is_contradicted(json_ld_title: str, page_title: str, headline: str) -> bool:
    """Return whether `page_title` and `headline` agree, and `json_ld_title` is truncated, a summary or unrelated."""
    if not headline or json_ld_title == headline or _fold(headline) != _fold(page_title):
        return False
    is_truncated = _fold(headline).startswith(_fold(json_ld_title))
    is_summary = len(json_ld_title) > 1.5 * len(headline) + 20
    return is_truncated or is_summary or compute_word_overlap(json_ld_title, headline) == 0


def _choose_title(page_title: str, headline: str, has_open_graph_title: bool) -> str:
    """Return `headline`, unless it is unrelated to `page_title` or one of them only adds a kicker to the other."""
    folded_title, folded_headline = _fold(page_title), _fold(headline)
    if not (headline and page_title) or folded_title == folded_headline:
        return headline or page_title
    has_kicker = folded_headline.endswith(folded_title) or page_title.endswith(f": {headline}")
    if has_open_graph_title and has_kicker and 2 * len(page_title) > len(headline):
        return page_title
    overlap = min(compute_word_overlap(headline, page_title), compute_word_overlap(page_title, headline))
    # Some sites have the same <title> on every page.
    is_generic = len(page_title.split()) < _MAX_SITE_NAME_WORDS <= len(headline.split())
    return headline if overlap > _MIN_WORD_OVERLAP or is_generic else page_title


def find_title(parsed_page: ParsedPage, page: Page, text_indices: IndexArray) -> str:
    """Return the title of the article whose text is in the blocks `text_indices`."""
    structured_data, headline = parsed_page.structured_data, _find_headline(parsed_page)
    site_names = _fold(structured_data.get_first("og:site_name") + "".join(page.url.split("/")[2:3]))
    json_ld_title, page_title = (
        _remove_site_name(structured_data.get_first(*keys), headline, site_names)
        for keys in (["ld:headline"], ["og:title", "twitter:title", "<title>"])
    )
    if json_ld_title and not _is_contradicted(json_ld_title, page_title, headline):
        return json_ld_title
    has_open_graph_title = "og:title" in structured_data.meta_tags
    title = _choose_title(page_title, headline, has_open_graph_title) or normalise_line(page.hints.title or "")
    # Old sites have their name in <title> and <h1>, and the headline in a lower heading.
    may_be_site_name = _fold(title) in site_names or (
        not has_open_graph_title and len(title.split()) <= _MAX_SITE_NAME_WORDS
    )
    return (may_be_site_name and _find_heading_above_text(parsed_page, text_indices)) or title
