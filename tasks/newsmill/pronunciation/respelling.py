"""Rewrites acronyms and foreign words in the orthography of the language."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from anyascii import anyascii

from newsmill.languages.phonology import BOUNDARY
from newsmill.languages.resources import load_toml
from newsmill.pronunciation.model import get_phonology

_MAX_VARIANTS = 4
_MAX_SPELLED_LETTERS = 6  # A longer word in capitals is spelled out only if it has no vowel.
_MAX_AMBIGUOUS_LETTERS = 4  # An acronym up to this length that is read as a word also gets a spelled variant.
_PART = re.compile(r"[^\W\d_]+")
_APOSTROPHE = re.compile("['’`´](.?)")
_AMBIGUOUS_SYLLABLE = re.compile("([dtn])i")
_PALATAL_LETTERS = {"d": "ď", "t": "ť", "n": "ň"}


class Respelling(NamedTuple):
    variants: list[str]  # The best first. IPA is between slashes.
    is_literal: bool = False  # Whether the rules alone apply, without the learnt edits.
    is_foreign: bool = False  # Whether it has a foreign spelling that no entry covers.


def _parse_entries(text: str) -> dict[str, str]:
    return dict(entry.split("=") for entry in text.split())


def _compile_longest_first(keys: Mapping[str, str]) -> re.Pattern[str]:
    return re.compile("|".join(sorted(keys, key=len, reverse=True)))


class Respeller:
    def __init__(self, language: str) -> None:
        data, phonology = load_toml(language, "pronunciation.toml"), get_phonology(language)
        self._alphabet, self._vowel_letters = frozenset(phonology.alphabet), frozenset(phonology.vowel_letters)
        self._letter_names, self._stems = _parse_entries(data["letter_names"]), _parse_entries(data["stems"])
        self._words = {word: value.split("|") for word, value in _parse_entries(data["words"]).items()}
        self._words |= {word.lower(): variants for word, variants in self._words.items()}
        self._letter, self._stem = map(_compile_longest_first, (self._letter_names, self._stems))
        self._hard_stem, self._soft_stem = (
            re.compile("|".join(data.get(key, "").split()) or "(?!)") for key in ("hard_stems", "soft_stems")
        )
        self._pronounceable_acronym, self._syllable_nucleus, self._foreign_spelling = (
            re.compile(data[key]) for key in ("pronounceable_acronym", "syllable_nucleus", "foreign_spelling")
        )

    def respell_word(self, word: str) -> Respelling:
        """Return the readings of `word`, whose parts may be joined by any punctuation. Digits are ignored."""
        if variants := self._words.get(word):
            return Respelling(variants, is_literal=True)
        if match := self._stem.match(word.lower()):
            word = self._stems[match[0]] + word[match.end() :].lower()
        parts = _PART.findall(_APOSTROPHE.sub(lambda apostrophe: apostrophe[1].lower(), word))
        respellings = [
            self._respell_segment(segment, is_suffix=index > 0 and segment.islower())
            for index, segment in enumerate(segment for part in parts for segment in _split_by_case(part))
        ]
        spellings = map(
            BOUNDARY.join, islice(product(*(respelling.variants for respelling in respellings)), _MAX_VARIANTS)
        )
        return Respelling(
            list(filter(None, spellings)),
            bool(match) or any(respelling.is_literal for respelling in respellings),
            not match and any(respelling.is_foreign for respelling in respellings),
        )

    def _respell_segment(self, segment: str, is_suffix: bool) -> Respelling:
        letters = self._fold_letters(segment.lower())
        if is_suffix and len(letters) <= 3 and (len(letters) < 3 or letters not in self._words):
            return Respelling([letters])
        if len(letters) > 1 and (variants := self._words.get(letters)):
            return Respelling(variants, is_literal=True)
        if match := self._stem.match(letters):
            return Respelling([self._stems[match[0]] + letters[match.end() :]], is_literal=True)
        has_nucleus = bool(self._syllable_nucleus.search(letters))
        if not has_nucleus or len(letters) == 1 or (segment.isupper() and len(letters) <= _MAX_SPELLED_LETTERS):
            return Respelling(self._read_acronym(letters, segment.isupper()), is_literal=True)
        is_foreign = letters != segment.lower() or bool(self._foreign_spelling.search(letters))
        letters = self._hard_stem.sub(lambda stem: _AMBIGUOUS_SYLLABLE.sub(r"\1y", stem[0]), letters)
        letters = self._soft_stem.sub(lambda stem: _AMBIGUOUS_SYLLABLE.sub(_palatalise_syllable, stem[0]), letters)
        return Respelling([letters.capitalize() if segment.istitle() else letters], is_foreign=is_foreign)

    def _read_acronym(self, letters: str, is_upper_case: bool) -> list[str]:
        spelled = BOUNDARY.join(self._letter_names[letter] for letter in self._letter.findall(letters))
        if self._pronounceable_acronym.fullmatch(letters):
            return [letters, spelled] if len(letters) <= _MAX_AMBIGUOUS_LETTERS else [letters]
        if len(letters) > 2 or self._vowel_letters.isdisjoint(letters):
            return [spelled]
        return [spelled, letters] if is_upper_case else [letters, spelled]

    def _fold_letters(self, letters: str) -> str:
        """Transliterate the letters that the alphabet lacks."""
        if self._alphabet.issuperset(letters):
            return letters
        folded = "".join(letter if letter in self._alphabet else anyascii(letter).lower() for letter in letters)
        return "".join(filter(self._alphabet.__contains__, folded))


def _palatalise_syllable(syllable: re.Match[str]) -> str:
    return f"{_PALATAL_LETTERS[syllable[1]]}i"


def _split_by_case(part: str) -> list[str]:
    """Split "ČEZu" after the acronym, and "iDNES" and "YouTube" before a capital."""
    if part[1:].islower() or part.isupper():
        return [part]
    cases = "".join("A" if letter.isupper() else "a" for letter in part)
    return [part[match.start() : match.end()] for match in re.finditer("A{2,}|A?a+|A", cases)]


@cache
def get_respeller(language: str) -> Respeller:
    return Respeller(language)
