"""Orthographic conventions that determine token and sentence boundaries."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from newsmill.languages import SPOKEN_LANGUAGES
from newsmill.languages.resources import import_language_module

_NO_MATCH_PATTERN = re.compile("(?!)")


def parse_word_list(words: str) -> tuple[str, ...]:
    return tuple(words.split())


def parse_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


@dataclass(frozen=True, slots=True)
class Orthography:
    """A language's boundary rules. Words are in lower case, and abbreviations omit their final full stop."""

    non_final_abbreviations: frozenset[str]  # Abbreviations that never end a sentence.
    final_abbreviations: frozenset[str]  # Abbreviations that end a sentence if a sentence starter follows.
    sentence_starters: frozenset[str]  # Words that are capitalised only at the start of a sentence.
    non_starters: frozenset[str] = frozenset()  # Capitalised words that never start a sentence: "40 mil. Kč".
    # Abbreviations that are also words. They are read as words before a capital letter.
    homographs: frozenset[str] = frozenset()
    # Abbreviations that are also words or can end a sentence, and that precede names: "gen. Pavel", "vzácný gen."
    homographs_before_names: frozenset[str] = frozenset()
    conjunctions: frozenset[str] = frozenset()  # Coordinating conjunctions, which can start a clause without a comma.
    ordinal_cues: frozenset[str] = frozenset()  # After these, "3." is an ordinal even if a capital follows.
    club_abbreviations: frozenset[str] = frozenset()  # Before these, "1." is part of a name: "1. FC Slovácko".
    letter_label_cues: frozenset[str] = frozenset()  # After these, "C." is a label, not an initial.
    proper_name_pattern: re.Pattern[str] = _NO_MATCH_PATTERN  # Proper names that start with a common word.
    is_regnal_number_first: bool = False  # "II. Rákóczi Ferenc", as opposed to "Karel IV."
    # Whether hyphens and the full stops of ordinals and abbreviations stay in the token.
    has_compound_tokens: bool = False
    # Replaces the letters that a Western code page substitutes for the language's own. Preserves offsets.
    restore_letters: Callable[[str], str] = str


_DEFAULT_ORTHOGRAPHY = Orthography(
    non_final_abbreviations=parse_word_set(
        "mr mrs ms dr prof st sen rep gov gen lt col sgt capt rev mt vs e.g i.e cf nr bzw ca z.b tzv napr"
    ),
    final_abbreviations=parse_word_set(
        "inc corp co ltd jr sr bros etc no jan feb aug sept oct nov dec a.m p.m u.s u.k u.n usw"
    ),
    sentence_starters=parse_word_set(
        "the a an it he she they we i but and in on this that there der die das es er sie le la les il el"
    ),
    ordinal_cues=parse_word_set("am im vom zum zur der die das dem den des beim"),
)


@cache
def get_orthography(language: str) -> Orthography:
    if language not in SPOKEN_LANGUAGES:
        return _DEFAULT_ORTHOGRAPHY
    orthography: Orthography = import_language_module(language, "orthography").ORTHOGRAPHY
    return orthography
