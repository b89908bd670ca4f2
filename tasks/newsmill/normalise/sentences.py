"""Sentence boundary detection. A line break is always a boundary."""

import math
import re
from collections.abc import Iterator
from functools import cache

from newsmill.languages.orthography import get_orthography
from newsmill.languages.verbalisation import get_verbaliser
from newsmill.normalise.clauses import FullStopContext
from newsmill.normalise.tokens import get_token_pattern

# A line break; or terminal punctuation and its closing marks, then any opening marks of the next sentence. Excluding a
# following ASCII lower-case letter rejects most false candidates early.
_BOUNDARY_CANDIDATE = re.compile(
    r"""[.!?…\n\r\u2028\u2029](?:(?<![.!?…])|(?<![.!?…]{2})[.!?…]*+["“”’‘'»«)\]]{0,4}+"""
    r"""(?=(?P<quote> ["”](?=\s))?[^\S\n\r]++(?P<opening>[-–—•*"„“”‚'‘»«(\[¿¡ \xa0]{0,8}+)"""
    r"""(?![a-z])(?P<word>\w{1,30})(?P<next>.?)))"""
)
_ROMAN_NUMERAL = re.compile(r"[IVX]+|X?L[XVI]+")
_NON_WORD_CHARACTER = re.compile(r"[^\w.]")
_CONTEXT_CHARACTERS = 40
_CLAUSE_CHARACTERS = 120


class _FullStop:
    """A full stop before a capital letter or a digit. `preceding_words` end in the token that it is attached to."""

    def __init__(self, candidate: re.Match[str], start: int, preceding_words: list[str], language: str) -> None:
        self._candidate, self._start, self._language = candidate, start, language
        self._orthography = orthography = get_orthography(language)
        self._token = token = preceding_words[-1]
        self._word = token if token.isalnum() else _NON_WORD_CHARACTER.split(token)[-1].lstrip(".")
        self._previous_word = preceding_words[-2] if len(preceding_words) > 1 else ""
        self._next_word = next_word = candidate["word"]
        self._has_sentence_starter = next_word.lower() in orthography.sentence_starters and (
            len(next_word) > 1 or candidate["next"] != "."
        )

    def _build_context(self) -> FullStopContext | None:
        """Return None for a language without a tagger."""
        if not (verbaliser := get_verbaliser(self._language)):
            return None
        text, end, next_start = self._candidate.string, self._candidate.start(), self._candidate.start("word")
        left_text = text[max(self._start, end - _CLAUSE_CHARACTERS) : end].removesuffix(self._word)
        right_text = text[next_start : next_start + _CLAUSE_CHARACTERS]
        return FullStopContext(left_text, right_text, self._orthography, verbaliser)

    def _is_boundary_after_number(self) -> bool:
        """Czech and Hungarian ordinals end in a full stop too."""
        candidate, token, number, next_word = self._candidate, self._token, self._word, self._next_word
        if token.startswith("...") or (not self._previous_word and token.lstrip("(") == number):
            return False  # An item of a list.
        if candidate["opening"].startswith(("-", "–", "—", "(")) and token == number:
            return False  # "(2024. május 3. – Pécs)"
        if token == "1" and next_word.lower() in self._orthography.club_abbreviations:
            return False
        if next_word[0].isdecimal() or (candidate["next"] == "." and _ROMAN_NUMERAL.fullmatch(next_word)):
            return len(number) > 3 and candidate["next"] != "." and not self._orthography.is_regnal_number_first
        if self._has_sentence_starter or token != number or len(number) > 3:
            return True
        if candidate["next"] == ":" and self._previous_word.endswith(":"):
            return True  # "Diváci: 500. Rozhodčí: Novák."
        previous_word = self._previous_word.lower()
        is_list_item = previous_word.endswith((":", ",", ";")) or (previous_word.isdecimal() and len(number) < 3)
        if is_list_item or previous_word in self._orthography.ordinal_cues:
            return False
        return not ((context := self._build_context()) and context.follows_ordinal())

    def _is_boundary_after_abbreviation(self) -> bool:
        word, orthography = self._word.lower(), self._orthography
        if self._token.endswith(f"/{word}") and len(word) == 1:
            return True  # The unit of a rate: "Kč/l."
        if word in orthography.homographs and self._token.isalpha():
            return not self._next_word[0].isdecimal() or self._has_sentence_starter
        if word in orthography.homographs_before_names and (context := self._build_context()):
            return self._has_sentence_starter or context.separates_clauses()
        if word in orthography.non_final_abbreviations:
            return False
        return self._has_sentence_starter or word not in orthography.final_abbreviations

    def _is_boundary_after_capitals(self) -> bool:
        letters, previous_word = self._word.rpartition(".")[2], self._previous_word
        if len(letters) > 1 and not _ROMAN_NUMERAL.fullmatch(letters):
            return True
        if not previous_word or self._has_sentence_starter:
            return bool(previous_word)
        if len(letters) == 1 and (previous_word.lower() in self._orthography.letter_label_cues or "°" in self._token):
            return True
        if self._orthography.is_regnal_number_first or self._token != self._word:
            return False
        if len(letters) > 1:  # A regnal number follows its name.
            return previous_word.istitle()
        # An initial can stand for a surname or a river.
        if (previous_word.istitle() or previous_word == "n.") and (context := self._build_context()):
            return (previous_word == "n." or not context.precedes_name()) and context.separates_clauses()
        return False

    def is_boundary(self) -> bool:
        candidate, next_word = self._candidate, self._next_word
        if candidate["opening"] == "(" and next_word.isdecimal() and len(next_word) < 3 and candidate["next"] == ")":
            return True  # The number of a paragraph.
        if self._word.isdecimal():
            return self._is_boundary_after_number()
        return self._is_boundary_after_capitals() if self._word.isupper() else self._is_boundary_after_abbreviation()


@cache
def _get_abbreviations(language: str) -> frozenset[str]:
    orthography = get_orthography(language)
    return orthography.non_final_abbreviations.union(
        orthography.final_abbreviations, orthography.homographs, orthography.homographs_before_names
    )


def _is_boundary(text: str, start: int, candidate: re.Match[str], language: str) -> bool:
    next_word, punctuation, offset = candidate["word"], candidate[0], candidate.start()
    if next_word[0].islower() or next_word.lower() in get_orthography(language).non_starters:
        return False
    if punctuation[0] != "." or punctuation.startswith(".."):
        return not (len(punctuation) == 2 and punctuation[1] in ")]" and text[offset - 1 : offset] in "([")  # "(!)"
    preceding_words = text[
        start if offset - start < _CONTEXT_CHARACTERS else offset - _CONTEXT_CHARACTERS : offset
    ].rsplit(None, 2)
    if not preceding_words:
        return False
    last_word = preceding_words[-1]
    is_plain_word = last_word.isalpha() and last_word.islower() and last_word not in _get_abbreviations(language)
    return is_plain_word or _FullStop(candidate, start, preceding_words, language).is_boundary()


def _find_boundaries(text: str, language: str) -> Iterator[int]:
    start = quote_scan_offset = quote_count = 0
    for candidate in _BOUNDARY_CANDIDATE.finditer(text):
        if candidate["word"] is None:
            start = quote_scan_offset = candidate.end()
            quote_count = 0
            yield start
        elif _is_boundary(text, start, candidate, language):
            start = candidate.end()
            # With a space on both sides, only parity distinguishes a closing quote from an opening one.
            if candidate["quote"]:
                quote_count += text.count('"', quote_scan_offset, start)
                quote_scan_offset = start
                if quote_count % 2 or candidate["quote"][1] == "”":
                    start = candidate.end("quote")
            yield start
    yield len(text)


def _iter_sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    start = 0
    for end in _find_boundaries(text, language):
        if sentence := text[start:end].lstrip():
            start = end - len(sentence)
            yield start, start + len(sentence.rstrip())
        start = end


def find_sentence_spans(text: str, language: str) -> list[tuple[int, int]]:
    """Return the start and end offset of each sentence in `text`."""
    return list(_iter_sentence_spans(text, language))


def split_sentences(text: str, language: str, token_limit: float = math.inf) -> list[tuple[int, int, list[str]]]:
    """Return the start offset, end offset and tokens of each sentence that has tokens.

    The result ends with the sentence in which the token count reaches `token_limit`.
    """
    find_tokens = get_token_pattern(language).findall
    sentences, token_count = [], 0
    for start, end in _iter_sentence_spans(text, language):
        if tokens := find_tokens(text[start:end]):
            sentences.append((start, end, tokens))
            token_count += len(tokens)
            if token_count >= token_limit:
                break
    return sentences
