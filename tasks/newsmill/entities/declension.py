"""Declension paradigms of names: generates a nominative's forms, and lists the analyses of a form."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, StrEnum, auto
from functools import cache
from itertools import chain
from typing import NamedTuple

from newsmill.languages.resources import load_toml

_MIN_STEM_LENGTH = 1
_MAX_ENDING_LENGTH = 6


class Case(IntEnum):
    NOMINATIVE = 0
    GENITIVE = 1
    DATIVE = 2
    ACCUSATIVE = 3
    LOCATIVE = 4
    INSTRUMENTAL = 5


class Gender(StrEnum):
    """An agreement class. PEOPLE is the masculine animate plural, and PLURAL every other plural."""

    ANIMATE = auto()
    INANIMATE = auto()
    FEMININE = auto()
    NEUTER = auto()
    PLURAL = auto()
    PEOPLE = auto()


PERSON_GENDERS = (Gender.ANIMATE, Gender.FEMININE, Gender.PEOPLE)
THING_GENDERS = (Gender.INANIMATE, Gender.FEMININE, Gender.NEUTER, Gender.PLURAL)


class Paradigm(NamedTuple):
    gender: Gender
    cost: float
    stem_pattern: re.Pattern[str]
    endings: list[list[str]]  # The variants of each `Case`, the most common first.

    def decline_word(self, nominative: str, case: Case) -> list[str]:
        """Return the variants of `nominative` in `case`."""
        stem = nominative[: len(nominative) - len(self.endings[Case.NOMINATIVE][0])]
        return [stem + ending for ending in self.endings[case]]


class Analysis(NamedTuple):
    nominative: str
    cases: Sequence[Case]
    paradigm: Paradigm


class ParadigmTable:
    def __init__(self, rows: Iterable[tuple[str, float, str, str]]) -> None:
        self._paradigms = [
            Paradigm(
                Gender(gender),
                cost,
                re.compile(f"(?:{stem_pattern})$"),
                [variants.replace("-", "").split("/") for variants in endings.split()],
            )
            for gender, cost, stem_pattern, endings in rows
        ]
        self._cases_by_ending: dict[str, list[tuple[Paradigm, list[Case]]]] = {}
        for paradigm in self._paradigms:
            for ending in dict.fromkeys(chain.from_iterable(paradigm.endings)):
                cases = [case for case in Case if ending in paradigm.endings[case]]
                self._cases_by_ending.setdefault(ending, []).append((paradigm, cases))

    def analyse_word(self, word: str, genders: Sequence[Gender] = tuple(Gender)) -> Iterator[Analysis]:
        """Yield each analysis of `word` in one of `genders`. The nominative keeps the letter case of `word`."""
        for stem_length in range(max(_MIN_STEM_LENGTH, len(word) - _MAX_ENDING_LENGTH), len(word) + 1):
            if not (entries := self._cases_by_ending.get(word[stem_length:].lower())):
                continue
            stem = word[:stem_length]
            lower_stem = stem.lower()
            for paradigm, cases in entries:
                if paradigm.gender in genders and paradigm.stem_pattern.search(lower_stem):
                    ending = paradigm.endings[Case.NOMINATIVE][0]
                    yield Analysis(stem + (ending.upper() if word.isupper() else ending), cases, paradigm)

    def find_paradigm(self, nominative: str, genders: Sequence[Gender]) -> Paradigm | None:
        """Return the first paradigm of one of `genders` that declines `nominative`."""
        paradigms = [
            analysis.paradigm
            for analysis in self.analyse_word(nominative, genders)
            if Case.NOMINATIVE in analysis.cases
        ]
        return min(paradigms, key=self._paradigms.index, default=None)


class Declension(NamedTuple):
    """A language's `name_declension.toml`."""

    nouns: ParadigmTable
    adjectives: ParadigmTable
    possessives: tuple[str, ...]
    stem_endings: tuple[str, ...]
    adjective_lemma_endings: tuple[str, ...]
    infinitive_endings: tuple[str, ...]
    plural_nouns: frozenset[str]
    unchanged_costs: dict[str, float]
    preposition_cases: dict[str, frozenset[Case]]

    def list_nominatives(self, word: str) -> list[str]:
        """Return `word` and each distinct nominative that it may be a form of, as a noun or an adjective."""
        analyses = (*self.nouns.analyse_word(word), *self.adjectives.analyse_word(word))
        return list(dict.fromkeys([word, *(analysis.nominative for analysis in analyses)]))

    def get_unchanged_cost(self, word: str) -> float:
        """Return the cost of reading `word` as its own base form."""
        lower_word = word.lower()
        for length in range(_MAX_ENDING_LENGTH, 0, -1):
            if (cost := self.unchanged_costs.get(lower_word[-length:])) is not None:
                return cost
        return 0.0


@cache
def load_declension(language: str) -> Declension | None:
    """Return the declension of `language`, or None if it has no `name_declension.toml`."""
    if not (tables := load_toml(language, "name_declension.toml")):
        return None
    preposition_cases: dict[str, frozenset[Case]] = {}
    for case_name, prepositions in tables["prepositions"].items():
        for preposition in prepositions.split():
            preposition_cases[preposition] = preposition_cases.get(preposition, frozenset()) | {Case[case_name.upper()]}
    return Declension(
        ParadigmTable(tables["nouns"]),
        ParadigmTable(tables["adjectives"]),
        tuple(tables["possessives"]),
        tuple(tables["stem_endings"]),
        tuple(tables["adjective_lemma_endings"]),
        tuple(tables["infinitive_endings"]),
        frozenset(tables["plural_nouns"].split()),
        tables["unchanged_costs"],
        preposition_cases,
    )
