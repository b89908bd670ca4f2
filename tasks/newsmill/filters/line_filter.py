"""Finds the whole lines of an article that are not sentences: labels, captions and diary entries."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from newsmill.filters.kinds import FilterKind

_TERMINATORS, _CLOSING_CHARACTERS = (".", "!", "?", "…", "。"), "\"'“”’‘»«)] "
_MAX_LABEL_WORDS, _MAX_INTRODUCTION_WORDS, _MAX_FRAGMENT_WORDS = 8, 4, 20
_MAX_CAPTION_CHARACTERS = 400
_MAX_FRAGMENT_SHARE = 0.3  # Of the lines. More of them start in lower case in wrapped or uncapitalised text.
_TIME = r"(?:[01]?\d|2[0-4])[:.][0-5]\d"
_DATE = r"(?:\d\d?\. ?[-–] ?)?\d\d?\. ?(?:\d\d?\.|[^\W\d]{4,9})(?: \d{4})?"
_MENU_SYMBOLS = re.compile(r" [&+*•·→](?: |$)")


def has_terminator(written_text: str) -> bool:
    return written_text.rstrip(_CLOSING_CHARACTERS).endswith(_TERMINATORS)


class LineFilter:
    """The line rules of one language, built from the `patterns` of its `filters.toml`."""

    def __init__(self, patterns: Mapping[str, Any]) -> None:
        def join_patterns(key: str) -> str:
            return f"(?:{'|'.join(patterns.get(key, ['(?!)']))})"

        self._match_caption = re.compile(join_patterns("caption_prefixes")).match
        self._search_caption_end = re.compile(rf"{join_patterns('caption_suffixes')}$").search
        self._search_caption_marker = re.compile(rf"\({join_patterns('caption_markers')}\)").search
        day = rf"(?:(?i:{join_patterns('weekdays')}),? )?(?:{_DATE}|(?i:{join_patterns('month_first_dates')}))"
        time = rf"{_TIME}(?: ?[-–] ?{_TIME})?(?: (?:h|hod|hodin|óra)\b\.?)?"
        self._match_diary_entry = re.compile(
            rf"(?:{day}(?:,? (?:od |v )?{time})?|{time})(?: [-–—|•·] (?!\d)|: )"
            rf"|(?:{day},? )?{time},? [(A-ZÁČĎÉÍŇÓÖŐŘŠŤÚÜŰŽ]"
        ).match

    def iter_matches(self, text: str) -> Iterator[tuple[range, FilterKind]]:
        """Yield the offsets and the kind of each line of `text` to remove."""
        lines, start = text.split("\n"), 0
        # In text without sentence punctuation, such as a transcript, the form of a line is no evidence.
        is_punctuated = any(map(has_terminator, lines))
        fragment_count = sum([line[:1].islower() for line in lines])
        has_fragments = is_punctuated and fragment_count <= _MAX_FRAGMENT_SHARE * len(lines)
        for line in lines:
            if line and (kind := self._classify_line(line, is_punctuated, has_fragments)):
                yield range(start, start + len(line)), kind
            start += len(line) + 1

    def _classify_line(self, line: str, is_punctuated: bool, has_fragments: bool) -> FilterKind | None:
        if len(line) > _MAX_CAPTION_CHARACTERS:
            return None
        if self._match_diary_entry(line):
            return FilterKind.TABLES
        if (
            self._match_caption(line)
            or self._search_caption_end(line, max(len(line) - 70, 1))
            or ("(" in line and self._search_caption_marker(line))
        ):
            return FilterKind.CAPTIONS
        word_count = line.count(" ") + 1
        if has_terminator(line):
            is_fragment = line.partition(" ")[0].islower() and line[0].isalpha() and word_count <= _MAX_FRAGMENT_WORDS
            is_label = (has_fragments and is_fragment) or (word_count == 1 and line[0].isdigit())
        else:
            max_word_count = _MAX_INTRODUCTION_WORDS if line[-1] in ":," else _MAX_LABEL_WORDS
            is_label = is_punctuated and (word_count <= max_word_count or bool(_MENU_SYMBOLS.search(line)))
        return FilterKind.LABELS if is_label else None
