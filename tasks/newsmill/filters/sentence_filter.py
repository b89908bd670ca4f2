"""Finds the text of an article that is not spoken language, such as tables, URLs, credits and foreign sentences."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import starmap
from operator import attrgetter

from msgspec.structs import replace

from newsmill.filters.foreign_sentences import ForeignSentenceDetector
from newsmill.filters.kinds import FilterKind
from newsmill.filters.line_filter import LineFilter, has_terminator
from newsmill.languages.resources import load_toml
from newsmill.normalise import tokenise
from newsmill.records import FilterAnnotation, Sentence, SpokenSentence

type Sentences = Sequence[Sentence | SpokenSentence]

_MIN_LIST_ROWS, _MAX_ROW_CHARACTERS, _MAX_CREDIT_CHARACTERS = 3, 100, 200
_MAX_LEAD_SENTENCES = 3  # The body starts within this many sentences, allowing for a separator and a note.
_MAX_PROSE_EXPANSION = 1.3  # Spoken length over written length. Sentences with many numbers reach this ratio.
_URL_OR_EMAIL = re.compile(r"://\w|\b[wW]ww\.\w|\w@[\w-]{1,63}\.\w|\w\.[a-z]{2,4}/\w|(?<!\w)@\w")
_match_hashtag = re.compile(r"#[^\W\d]").match
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_FIELD = re.compile(r"\w+: [^\"„].{0,80}$")  # "Místo: radnice"
_NON_DIGIT_BYTES = bytes(set(range(256)) - set(b"0123456789"))
_CAPITAL = "[A-ZÁÄČĎÉĚÍĽŇÓÖŐŘŠŤÚŮÜŰÝŽ]"
_AGENCY = rf"\((?:\w+ ){{0,2}}(?:{_CAPITAL}{{2,5}}|Reuters|Bloomberg|dpa)(?:[/,] ?\w+)*\)"
_DASH_AFTER_BRACKET = re.compile(r"\) ?[-–—]")
_AGENCY_DATELINE = re.compile(rf"(?:[^()\n]{{0,80}}(?:\([^()]{{1,30}}\)[^()]{{1,40}}){{0,3}}){_AGENCY} ?[-–—]+ ?")
_SIGNATURE = re.compile(rf"\(.{{1,60}}\)$|{_CAPITAL}{{2,5}}(?:[/,] ?\w+)*$")


def _is_table_row(written_text: str, is_terminated: bool) -> bool:
    """Return whether `written_text` has column separators, or too few lower-case words for its numbers and names."""
    if "|" in written_text or "\t" in written_text:
        return not is_terminated or written_text.count("|") > 1
    digit_count = len(written_text.encode().translate(None, _NON_DIGIT_BYTES))
    if (
        is_terminated
        and digit_count * 12 < len(written_text)
        and not (":" in written_text and written_text.count(",") > 3)
    ):
        return False
    words = written_text.split()
    # Includes words of caseless scripts.
    lowercase_count = sum([word.islower() or (word.isalpha() and word == word.lower()) for word in words])
    if not is_terminated and (not lowercase_count or _FIELD.match(written_text)):
        return True
    number_count = len(_NUMBER.findall(written_text))
    if not is_terminated and number_count >= lowercase_count:
        return True
    return (number_count >= 4 and number_count > 2 * lowercase_count) or (
        len(words) >= 8 and lowercase_count * 6 < len(words)
    )


def _has_url_marker(written_text: str) -> bool:
    return "/" in written_text or "@" in written_text or "ww." in written_text


def _has_agency_marker(written_text: str) -> bool:
    return ")" in written_text and _DASH_AFTER_BRACKET.search(written_text) is not None


def _find_list_items(text: str, sentences: Sentences) -> set[int]:
    """Return the indices of consecutive short, unterminated lines. These are list items; a heading is alone."""
    short_line_indices = {
        index
        for index, sentence in enumerate(sentences)
        if sentence.end - sentence.start <= _MAX_ROW_CHARACTERS
        and text[sentence.start - 1 : sentence.start] in "\n"
        and not has_terminator(text[sentence.start : sentence.end])
    }
    start_indices = [
        index for index in short_line_indices if short_line_indices.issuperset(range(index, index + _MIN_LIST_ROWS))
    ]
    return {start_index + offset for start_index in start_indices for offset in range(_MIN_LIST_ROWS)}


class SentenceFilter:
    """The filter rules of one language."""

    def __init__(self, language: str) -> None:
        patterns = load_toml(language, "filters.toml")
        self._language, self._foreign_detector = language, ForeignSentenceDetector(language, patterns)
        self._line_filter = LineFilter(patterns)
        labels = "|".join([*patterns.get("credit_labels", ()), "photo|source|author"])
        credit_prefixes = "|".join([rf"(?:{labels}) ?:", *patterns.get("credit_prefixes", ()), "©|copyright "])
        self._match_credit = re.compile(rf"\(?(?:{credit_prefixes})", re.IGNORECASE).match
        self._search_trailing_credit = re.compile(
            rf"(?<=[.!?…]) ?(?i:{labels}) ?: .{{1,60}}$| ?\((?i:{labels}) ?: [^()]{{1,60}}\)\.?$"
        ).search
        self._link_phrases: Sequence[str] = patterns.get("link_phrases", ())
        particles = "".join(f"| {word} " for word in patterns.get("place_name_particles", ()))
        place_name = (
            rf"{_CAPITAL}[^\W\d]++(?:(?:[ /-]|, | / {particles}){_CAPITAL}[^\W\d]++){{0,3}}(?: \([^()]{{1,30}}\))?"
        )
        self._match_place_dateline = re.compile(
            rf"{place_name} [-–—] (?=[\"„]?(?:{_CAPITAL}|\d)\S*+ (?:\S++ ){{3}})"
        ).match

    def annotate_articles(
        self, articles: Iterable[tuple[str, Sentences]], verbalise: Callable[[list[str]], list[str]]
    ) -> list[list[FilterAnnotation]]:
        """Return the annotations of each of `articles`, given as its text and sentences.

        `verbalise` converts the remaining text of trimmed sentences to spoken words.
        """
        annotations_by_article = list(starmap(self._annotate_article, articles))
        spoken_texts = iter(
            verbalise(
                [
                    annotation.remaining_text
                    for annotations in annotations_by_article
                    for annotation in annotations
                    if annotation.remaining_text
                ]
            )
        )
        return [
            [
                replace(annotation, remaining_text=next(spoken_texts)) if annotation.remaining_text else annotation
                for annotation in annotations
            ]
            for annotations in annotations_by_article
        ]

    def _annotate_article(self, text: str, sentences: Sentences) -> list[FilterAnnotation]:
        """Return the annotations of one article, with each `remaining_text` still in written form."""
        annotations, list_indices, has_body_started = [], None, False
        link_phrases = [phrase for phrase in self._link_phrases if phrase in text]
        for index, sentence in enumerate(sentences):
            written_text, spoken_text = text[sentence.start : sentence.end], sentence.spoken
            if (written_text[0] == "#" and _match_hashtag(written_text)) or (
                link_phrases and any(phrase in written_text for phrase in link_phrases)
            ):
                annotations.append(FilterAnnotation(index, FilterKind.ADDRESSES))
                continue
            if has_body_started and self._is_ordinary_prose(written_text, spoken_text):
                continue
            is_terminated = has_terminator(written_text)
            if not is_terminated and list_indices is None:
                list_indices = _find_list_items(text, sentences)
            if dateline_length := self._measure_dateline(
                written_text, not has_body_started and index < _MAX_LEAD_SENTENCES and is_terminated
            ):
                dateline, written_text = written_text[:dateline_length], written_text[dateline_length:]
                annotations.append(
                    FilterAnnotation(index, FilterKind.DATELINES, len(tokenise(dateline, self._language)), written_text)
                )
            elif ":" in written_text and (credit := self._find_trailing_credit(written_text)):
                written_text = written_text[: -len(credit)]
                is_terminated = has_terminator(written_text) or credit.endswith(".")
                annotations.append(
                    FilterAnnotation(index, FilterKind.CREDITS, 0, written_text, len(tokenise(credit, self._language)))
                )
            # A sentence without spoken words is a separator, such as a line of dashes or asterisks.
            if (
                kind := self._classify_sentence(written_text, is_terminated, index in (list_indices or ()))
                if spoken_text
                else FilterKind.TABLES
            ):
                annotations.append(FilterAnnotation(index, kind))
            else:
                has_body_started |= is_terminated
        return self._add_line_annotations(text, sentences, annotations)

    def _add_line_annotations(
        self, text: str, sentences: Sentences, annotations: list[FilterAnnotation]
    ) -> list[FilterAnnotation]:
        """Return `annotations` and those of the line filter, for the sentences that are not removed already."""
        if not (line_matches := list(self._line_filter.iter_matches(text))):
            return annotations
        removed_indices = {annotation.sentence_index for annotation in annotations if not annotation.remaining_text}
        starts = [sentence.start for sentence in sentences]
        line_annotations = [
            FilterAnnotation(index, kind)
            for offsets, kind in line_matches
            for index in range(bisect_left(starts, offsets.start), bisect_left(starts, offsets.stop))
            if index not in removed_indices
        ]
        return sorted(annotations + line_annotations, key=attrgetter("sentence_index"))

    def _is_ordinary_prose(self, written_text: str, spoken_text: str) -> bool:
        """Return whether cheap checks rule out every filter, as they do for most sentences."""
        return bool(
            written_text[-1] == "."
            and 0 < len(spoken_text) < _MAX_PROSE_EXPANSION * len(written_text)
            and not (
                ":" in written_text
                or "|" in written_text
                or _has_url_marker(written_text)
                or _has_agency_marker(written_text)
            )
            and self._foreign_detector.search_native(written_text)
            and not self._match_credit(written_text)
        )

    def _measure_dateline(self, written_text: str, is_lead: bool) -> int:
        """Return the length of the leading place, date and agency, or 0. Without a date, it requires `is_lead`."""
        match = _AGENCY_DATELINE.match(written_text) if _has_agency_marker(written_text) else None
        # "Vít Bárta (VV) - ..." has a party in the agency's position, but it has no date and is not a lead.
        if not (match and (_NUMBER.search(match[0]) or match[0][0] == "(")):
            match = self._match_place_dateline(written_text) if is_lead else None
        return match.end() if match and match.end() < len(written_text) else 0

    def _find_trailing_credit(self, written_text: str) -> str:
        """Return the credit that ends a caption. The splitter does not separate a lower-case or bracketed credit."""
        match = self._search_trailing_credit(written_text)
        return match[0] if match and match.start() and not self._match_credit(written_text) else ""

    def _classify_sentence(self, written_text: str, is_terminated: bool, is_list_item: bool) -> FilterKind | None:
        if len(written_text) <= _MAX_CREDIT_CHARACTERS and (
            self._match_credit(written_text) or (not is_terminated and _SIGNATURE.match(written_text))
        ):
            return FilterKind.CREDITS
        if _has_url_marker(written_text) and _URL_OR_EMAIL.search(written_text):
            return FilterKind.ADDRESSES
        if is_list_item or _is_table_row(written_text, is_terminated):
            return FilterKind.TABLES
        return FilterKind.FOREIGN if self._foreign_detector.is_foreign(written_text) else None
