"""An article's author, section and keywords, from structured data or else from the visible text."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.metadata.elements import MAX_LABEL_LENGTH, find_flagged_elements, read_attribute
from newsmill.clean.parsed_page import ParsedPage
from newsmill.clean.text import deduplicate_labels
from newsmill.languages.page_phrases import compile_phrase_pattern
from newsmill.records import Page

# Some sites put only the section in news_keywords.
_KEYWORD_KEYS = (("news_keywords", "keywords"), ("ld:keywords",), ("article:tag",), ("parsely-tags",))
_TAG_WORD, _STEM_LENGTH = re.compile(r"\w+"), 5
_TAG_URL = re.compile(
    r"/(?:tags?|temata|th?ema|themen|stitky|stitek|cimke|cimkek|topics?|klicova-slova)/.", re.IGNORECASE
)
_MAX_KEYWORDS = 50


def _parse_author_name(text: str) -> str:
    """Return the name in the byline `text`, or an empty string if it is a URL, an email address or a sentence."""
    label = compile_phrase_pattern("author_labels", r"{}\s+").match(text.lower())
    name = text[label.end() :] if label else text
    return "" if re.search(r"[\d/@]", name) or len(name) > MAX_LABEL_LENGTH else name


def find_author(parsed_page: ParsedPage, body_range: range) -> str | None:
    for key in ("ld:author", "author", "article:author", "dc.creator"):
        if names := deduplicate_labels(map(_parse_author_name, parsed_page.structured_data.iter_values(key))):
            return ", ".join(names)
    flagged_elements = find_flagged_elements(
        parsed_page, "author", min(parsed_page.headline_index, body_range.start), body_range.stop + 5
    )
    lines = parsed_page.layout.get_lines(
        flagged_elements[flagged_elements["inherited_flags"] & (FLAGS["caption"] | FLAGS["figure_tag"]) == 0]
    )
    return next(
        (name for name in map(_parse_author_name, lines) if name[:1].isupper() and not name.endswith(":")), None
    )


def find_section(parsed_page: ParsedPage) -> str | None:
    if section := parsed_page.structured_data.get_first(
        "article:section", "ld:articleSection", "section", "parsely-section"
    ):
        return section[:MAX_LABEL_LENGTH]
    elements = parsed_page.layout.elements
    links = elements.take(np.flatnonzero(elements["inherited_flags"] & FLAGS["breadcrumb"]))
    links = links.take(np.flatnonzero(links["flags"] & FLAGS["link_tag"]))
    # The first breadcrumb links to the front page.
    names = parsed_page.layout.get_lines(links[1:2]) or parsed_page.layout.get_lines(
        find_flagged_elements(parsed_page, "section", parsed_page.headline_index - 3, parsed_page.headline_index + 4)
    )
    return next((name for name in names if 0 < len(name) < 40), None)


def _iter_tag_links(parsed_page: ParsedPage, body_range: range) -> Iterator[tuple[str, bool]]:
    """Yield the text of each tag link before or after `body_range`, and whether it is marked up as a tag.

    Links inside the body are mentions, not tags.
    """
    body_flags = _get_body_flags(parsed_page, body_range)
    for start, stop in ((body_range.stop, body_range.stop + 25), (parsed_page.headline_index - 3, body_range.start)):
        links = find_flagged_elements(parsed_page, "link_tag", start, stop)
        columns = (links[name].tolist() for name in ("html_offset", "inherited_flags", "start", "end"))
        for html_offset, inherited_flags, text_start, text_end in zip(*columns, strict=True):
            flags = inherited_flags & ~body_flags
            if flags & FLAGS["sidebar"]:
                continue
            if (has_tag_markup := bool(flags & FLAGS["tags"])) or _TAG_URL.search(
                read_attribute(parsed_page, html_offset, "href")
            ):
                yield parsed_page.layout.get_line(text_start, text_end).strip("#, "), has_tag_markup


def _get_body_flags(parsed_page: ParsedPage, body_range: range) -> int:
    """Return the flags of the article's wrappers, such as "tag-sport", which do not describe any single link."""
    return int(parsed_page.layout.elements["inherited_flags"][parsed_page.layout.blocks["container"][body_range.start]])


def _has_tag_mentions(tags: Sequence[str], text: str) -> bool:
    """Return whether `text` contains at least a third of `tags`, in any inflection."""
    lowercase_text = text.lower()
    words_by_tag = (_TAG_WORD.findall(tag.lower()) for tag in tags)
    matches_by_tag = (
        [word[: min(max(len(word) - 1, 3), _STEM_LENGTH)] in lowercase_text for word in tag_words]
        for tag_words in words_by_tag
    )
    return 3 * sum(2 * sum(word_matches) > len(word_matches) for word_matches in matches_by_tag) >= len(tags)


def _apply_keyword_limits(labels: Sequence[str]) -> tuple[str, ...]:
    return tuple(label for label in labels if len(label) <= MAX_LABEL_LENGTH)[:_MAX_KEYWORDS]


def _read_metadata_keywords(parsed_page: ParsedPage) -> tuple[str, ...]:
    for keys in _KEYWORD_KEYS:
        if keywords := deduplicate_labels(
            word for value in parsed_page.structured_data.iter_values(*keys) for word in re.split("[,;]", value)
        ):
            return _apply_keyword_limits(keywords)
    return ()


def find_keywords(
    parsed_page: ParsedPage, page: Page, body_range: range, text: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the article's keywords and its tag links.

    A site's list of popular topics resembles an article's tags. Tag links must therefore be mentioned in `text`, unless
    there is only one, which is the category, or they are marked up as tags and the metadata has no keywords.
    """
    metadata_keywords, links = _read_metadata_keywords(parsed_page), list(_iter_tag_links(parsed_page, body_range))
    tags = _apply_keyword_limits(deduplicate_labels(tag for tag, _ in links))
    if len(tags) > 1 and not _has_tag_mentions(tags, text):
        tags = (
            ()
            if metadata_keywords
            else _apply_keyword_limits(deduplicate_labels(tag for tag, has_tag_markup in links if has_tag_markup))
        )
    return metadata_keywords or tags or _apply_keyword_limits(deduplicate_labels(page.hints.keywords)), tags
