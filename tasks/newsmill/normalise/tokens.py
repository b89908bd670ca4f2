"""Tokenisation into verbatim substrings, following the conventions of the Czech treebanks and NerKor."""

import re
from functools import cache

from newsmill.languages.orthography import Orthography, get_orthography

# `\w` excludes combining marks and the invisible characters that occur inside words.
COMBINING_MARKS = (
    r"\xad\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u200c\u200d\u2060"
)
_WORD = rf"\w[\w{COMBINING_MARKS}]*+"
# No pattern may look past the first letter or digit after a space: `lemmas.lines` cuts lines there.
# Each repeat that can fail later is bounded, so that no line takes quadratic time.
_URL_OR_EMAIL = (
    r"""(?:https?://|www\.)[^\s<>"„“”«»]*[\w/]"""
    r"|\w[\w.+-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}"
    r"|(?:\w[\w-]{0,40}\.){1,3}(?:cz|sk|hu|com|org|net|eu|info|gov)\b(?:/[\w/.-]*\w)?"
)
_PLAIN_TOKEN = r"[a-zA-ZÀ-ÖØ-öø-ž]++(?= |, )|,"  # Most tokens: trying these first doubles the speed.
_PUNCTUATION = r"\.{2,}|[^\s\xad\u200b-\u200f\u2060\ufeff]"
_SIMPLE_TOKEN = rf"{_PLAIN_TOKEN}|\w++(?=[.:)]?(?: |$))|[()\"-]"
_DEFAULT_TOKEN = rf"{_SIMPLE_TOKEN}|{_URL_OR_EMAIL}|\d++(?:[.,]\d++)++(?!\w)|{_WORD}(?:['’]{_WORD})*+|{_PUNCTUATION}"


def _build_compound_token_pattern(orthography: Orthography) -> str:
    abbreviations = "|".join(
        sorted(
            map(re.escape, orthography.non_final_abbreviations | orthography.final_abbreviations),
            key=lambda pattern: (-len(pattern), pattern),
        )
    )
    not_sentence_final = r"(?![\s\"”’»)]{0,4}$|\.)"  # A sentence-final full stop is a separate token.
    return (
        rf"{_PLAIN_TOKEN}|(?:{_URL_OR_EMAIL})(?:-\w+)?"
        rf"|(?=[\w.]{{1,5}}\.)(?:\d{{1,4}}|[IVXLC]+|[A-ZÁÉÍÓÖŐÚÜŰ]|(?i:{abbreviations}))\.(?:-\w+|(?!\d){not_sentence_final})"
        rf"|{_WORD}(?:(?:-(?!e\b)|[–'’&]|(?<=\d)[.,:/](?=\d)|(?<=\d)[%.]-){_WORD})*+(?:(?<=\d)%|-(?=,? ))?"
        rf"|(?<=\w)-e\b|[%§]-\w+|{_PUNCTUATION}"
    )


@cache
def get_token_pattern(language: str) -> re.Pattern[str]:
    orthography = get_orthography(language)
    # Consuming the leading space avoids trying every alternative at its offset.
    return re.compile(
        f" ?+({_build_compound_token_pattern(orthography) if orthography.has_compound_tokens else _DEFAULT_TOKEN})"
    )


def tokenise(text: str, language: str) -> list[str]:
    return get_token_pattern(language).findall(text)
