"""An article's date of publication, from structured data, the byline, the feed or the URL."""

import re
from collections.abc import Iterator

import numpy as np

from newsmill.clean.html.element_flags import FLAGS
from newsmill.clean.html.layout import RecordArray
from newsmill.clean.metadata.elements import MAX_LABEL_LENGTH, find_flagged_elements, read_attribute
from newsmill.clean.parsed_page import ParsedPage
from newsmill.languages.dates import parse_date
from newsmill.languages.page_phrases import compile_phrase_pattern
from newsmill.records import Page

_DATE_KEYS = (
    "ld:datePublished", "article:published_time", "datepublished", "og:article:published_time", "og:published_time",
    "parsely-pub-date", "pubdate", "publishdate", "publish-date", "publish_date", "dc.date.issued", "dcterms.issued",
    "dcterms.created", "dc.date", "dcterms.date", "date", "sailthru.date", "ld:dateCreated",
)  # fmt: skip
_LABEL_BYTES = 40
_DIGIT = re.compile(r"\d")


def _is_byline_candidate(line: str) -> bool:
    """Return whether `line` can be a byline. Dates in sentences, subheadings and photo credits are unrelated."""
    if re.search(r"\d:\d\d", line):
        return True
    lowercase_word_count = sum(word.isalpha() and word.islower() for word in line.rstrip(".!?").split())
    is_sentence = lowercase_word_count > 1 and re.search(r"[^\W\d][.!?]$", line)
    is_phrase = lowercase_word_count > 2 and not re.search(r"\d{4}", line)
    return not (is_sentence or is_phrase or compile_phrase_pattern("photo_credit_labels").match(line.lower()))


def _remove_update_date(line: str) -> str:
    """Return the part of the byline `line` that is not the date of an update."""
    earlier_text, *later_texts = compile_phrase_pattern("update_labels").split(line.lower(), maxsplit=1)
    if not later_texts:
        return line
    if _DIGIT.search(earlier_text):
        return earlier_text
    return "".join(compile_phrase_pattern("publication_labels", r"{}|[|•·(]").split(later_texts[0], maxsplit=1)[1:])


def _iter_dates(parsed_page: ParsedPage, records: RecordArray) -> Iterator[tuple[int, str, bool]]:
    """Yield the index and text of each block or element in `records`, and whether an update label precedes it."""
    layout = parsed_page.layout
    for index, (start, line) in enumerate(zip(records["start"].tolist(), layout.get_lines(records), strict=True)):
        label = layout.get_line(max(start - _LABEL_BYTES, 0), start).lower()
        label_match = compile_phrase_pattern("update_labels", r"{}\D{0,12}$").search(label)
        publication_pattern = compile_phrase_pattern("publication_labels")
        yield index, line, bool(label_match and not publication_pattern.search(label_match[0] + line.lower()))


def _is_marked_as_update(parsed_page: ParsedPage, element: np.void) -> bool:
    """Return whether `element`, or a parent with little other text, has a class like "updated" but not "published"."""
    parent = parsed_page.layout.elements[element["parent"]]
    return any(
        candidate["flags"] & FLAGS["updated"]
        and candidate["end"] - candidate["start"] < element["end"] - element["start"] + _LABEL_BYTES / 2
        and "publish" not in read_attribute(parsed_page, candidate["html_offset"], "class")
        for candidate in (element, parent)
    )


def _iter_visible_dates(parsed_page: ParsedPage, body_range: range, update_dates: list[str]) -> Iterator[str]:
    """Yield byline texts, nearest to the headline first, and append those of updates to `update_dates`.

    The page header above the headline often shows the fetch date.
    """
    layout, top_index = parsed_page.layout, min(parsed_page.headline_index, body_range.start)
    # The first lines of the text may be a byline that was selected by mistake.
    is_prose = parsed_page.features["prose_length"][body_range.start : body_range.start + 6] > 0
    byline_stop = body_range.start + int(is_prose.argmax()) + 3
    for start, stop in ((top_index, byline_stop), (top_index - 3, top_index), (byline_stop, body_range.stop + 8)):
        elements, update_end = find_flagged_elements(parsed_page, "date", start, stop), 0
        for index, line, has_update_label in _iter_dates(parsed_page, elements):
            element = elements[index]
            values = [read_attribute(parsed_page, element["html_offset"], name) for name in ("datetime", "content")]
            if read_attribute(parsed_page, element["html_offset"], "itemprop") == "datePublished":
                yield from values
            if _is_marked_as_update(parsed_page, element) or has_update_label or element["start"] < update_end:
                update_dates += [*values, line]
                update_end = max(update_end, element["end"])
            elif (publication_text := _remove_update_date(line)) == line:
                yield from (*values, line)
            else:
                update_dates.append(line)
                yield publication_text
        if start >= top_index:
            span = slice(start, stop) if start == top_index else slice(body_range.stop, stop)
            features = parsed_page.features[span]
            is_candidate = (
                (features["length"] < MAX_LABEL_LENGTH)
                & (features["digit_share"] > 0.05)
                & (features["title_share"] < 0.8)
            )
            for _, line, has_update_label in _iter_dates(parsed_page, layout.blocks[span][is_candidate][:20]):
                if _is_byline_candidate(line):
                    update_dates.append(line)
                    yield "" if has_update_label else _remove_update_date(line)


def _iter_date_candidates(parsed_page: ParsedPage, page: Page, body_range: range) -> Iterator[str]:
    update_dates: list[str] = []
    yield from parsed_page.structured_data.iter_values(*_DATE_KEYS)
    yield from _iter_visible_dates(parsed_page, body_range, update_dates)
    yield page.hints.published or ""
    yield from map("-".join, re.findall(r"/((?:19|20)\d\d)[-/]?([01]\d)[-/]?([0-3]\d)(?!\d)", page.url))
    yield from parsed_page.structured_data.iter_values("ld:dateModified", "article:modified_time")
    yield from update_dates


def find_date(parsed_page: ParsedPage, page: Page, body_range: range, language: str) -> str | None:
    dates = (
        parse_date(text, page.fetched_at, language)
        for text in _iter_date_candidates(parsed_page, page, body_range)
        if text
    )
    return next(filter(None, dates), None)
