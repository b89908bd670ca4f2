"""Candidate nominatives of a mention in a language with declension paradigms. A lower cost is more probable."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from operator import add, itemgetter

from newsmill.entities.declension import PERSON_GENDERS, THING_GENDERS, Case, Declension, Gender, load_declension
from newsmill.languages.resources import load_toml

type Words = tuple[str, ...]
type CaseCosts = tuple[float, ...]  # Indexed by `Case`.

_DEFAULT_CASE_COSTS = (0.0, 0.7, 1.5, 1.2, 3.0, 1.5)
_SUBJECT_CASE_COSTS = (0.0, 3.5, 2.5, 2.2, 5.0, 2.5)
_UNGOVERNED_CASE_COST = 5.0  # For a case that the preceding preposition or title excludes.
_NO_PARADIGM_COST = 1.0
_INDECLINABLE_COST = 3.0  # For an unchanged word in an oblique case.
_ACRONYM_COST = 2.5  # For declining an upper-case word.
_UNSUFFIXED_SURNAME_COST = 1.5  # For a woman's surname in -a, which is more often a man's genitive.
_POSSESSIVE_COST = 2.5
_FOREIGN_MODIFIER_COST = 1.0
_LISTED_NAME_BONUS = 3.5
_LEMMA_BONUS = 1.5
_PERSON_LEMMA_BONUS = 0.7  # The lemmatiser mostly guesses on surnames.
_AGREEMENT_BONUS = 2.0
_MAX_PROBABLE_COST_GAP = 1.5
_MAX_HEAD_INDEX = 5
_MAX_CACHE_ENTRIES = 20_000
_ALL_CASES = tuple(Case)
_NOMINATIVE_ONLY, _OBLIQUE_CASES = _ALL_CASES[:1], _ALL_CASES[1:]
_SUBJECT_OPENERS = frozenset({"", '"', "„", "“", "-", "–", ":", "že", "když", "pokud", "zatímco", "protože", "aby"})


# The base form, its gender, the cases and the cost. A named tuple takes several times as long to construct.
type _Reading = tuple[str, Gender, Sequence[Case], float]
type _Candidates = dict[Words, list[float]]  # Each nominative's cost in each `Case`.


def _add_candidate(candidates: _Candidates, words: Words, cases: Iterable[Case], cost: float) -> None:
    if (costs := candidates.get(words)) is None:
        costs = candidates[words] = [math.inf] * len(_ALL_CASES)
    for case in cases:
        if cost < costs[case]:
            costs[case] = cost


class NominativeAnalyser:
    def __init__(self, declension: Declension, word_lists: dict[str, str]) -> None:
        def read_lists(*list_names: str) -> frozenset[str]:
            return frozenset(word for list_name in list_names for word in word_lists[list_name].split())

        self._declension = declension
        self._first_names = read_lists("first_names")
        self._surnames = read_lists("surnames", "peoples")
        self._titles = read_lists("person_words")
        self._thing_names = read_lists("countries", "places", "organisations")
        self._head_nouns = read_lists("organisation_words", "place_words")
        self._adjectives = read_lists("place_adjectives")
        self._lone_names = self._surnames | self._first_names
        self._list_candidates = lru_cache(_MAX_CACHE_ENTRIES)(self._generate_candidates)
        self._get_leading_readings = lru_cache(_MAX_CACHE_ENTRIES // 10)(self._select_leading_readings)
        self.score_nominatives = lru_cache(_MAX_CACHE_ENTRIES // 4)(self._score_nominatives)
        self._get_head_readings = lru_cache(_MAX_CACHE_ENTRIES // 4)(self._analyse_head)
        self._get_adjective_bases = lru_cache(_MAX_CACHE_ENTRIES // 4)(self._analyse_adjective)
        self._get_unchanged_cost = lru_cache(_MAX_CACHE_ENTRIES)(declension.get_unchanged_cost)
        self.compute_case_costs = lru_cache(_MAX_CACHE_ENTRIES)(self._compute_case_costs)

    def _compute_case_costs(self, previous_word: str, previous_lemma: str, kind: str) -> CaseCosts:
        """Return the cost of each case for a mention after `previous_word`, which is empty at a sentence's start."""
        word, lemma = previous_word.lower(), previous_lemma.lower()
        cases = self._declension.preposition_cases.get(word)
        if kind == "PER" and lemma in self._titles:
            analyses = self._declension.nouns.analyse_word(word, PERSON_GENDERS)
            cases = frozenset(case for base, word_cases, _ in analyses if base == lemma for case in word_cases)
        if cases:
            return tuple(0.0 if case in cases else _UNGOVERNED_CASE_COST for case in _ALL_CASES)
        is_verb = word != lemma and lemma.endswith(self._declension.infinitive_endings)
        return _SUBJECT_CASE_COSTS if is_verb or word in _SUBJECT_OPENERS else _DEFAULT_CASE_COSTS

    def _score_nominatives(
        self, words: Words, lemmas: Words, kind: str, case_costs: CaseCosts
    ) -> Mapping[Words, float]:
        """Return the cost of each candidate nominative of the mention `words`."""
        candidates = self._list_candidates(words, lemmas, kind == "PER")
        return {nominative: min(map(add, costs, case_costs, strict=True)) for nominative, costs in candidates.items()}

    def list_person_nominatives(self, word: str, lemma: str) -> list[str]:
        """Return the probable nominatives of `word` as a person's name without context."""
        costs = self.score_nominatives((word,), (lemma,), "PER", _DEFAULT_CASE_COSTS)
        max_cost = min(costs.values()) + _MAX_PROBABLE_COST_GAP
        return [nominative for (nominative,), cost in costs.items() if cost <= max_cost]

    def decline_persons(self, nominatives: Iterable[str]) -> set[str]:
        """Return every case form of the one-word names `nominatives`."""
        forms = set(nominatives)
        for nominative in sorted(forms):
            for gender in (Gender.ANIMATE, Gender.FEMININE):
                if paradigm := self._declension.nouns.find_paradigm(nominative, [gender]):
                    forms.update(form for case in Case for form in paradigm.decline_word(nominative, case))
        return forms

    def _generate_candidates(self, words: Words, lemmas: Words, is_person: bool) -> _Candidates:
        return self._analyse_person(words, lemmas) if is_person else self._analyse_thing(words, lemmas)

    def _analyse_noun(self, word: str, genders: Sequence[Gender]) -> Iterator[_Reading]:
        """Yield the readings of `word` by paradigm, and as an indeclinable word."""
        get_unchanged_cost = self._get_unchanged_cost
        is_declinable = word[:1].isalpha() and len(word) > 2 and not (word.isupper() and len(word) < 5)
        for base, cases, paradigm in self._declension.nouns.analyse_word(word, genders) if is_declinable else ():
            if len(base) > 2:
                acronym_cost = _ACRONYM_COST if word.isupper() and base != word else 0.0
                yield base, paradigm.gender, cases, paradigm.cost + get_unchanged_cost(base) + acronym_cost
        unchanged_cost = get_unchanged_cost(word) if word[:1].isalpha() else 0.0
        for gender in genders:
            cost = unchanged_cost + (_INDECLINABLE_COST if gender == Gender.PEOPLE else 0.0)
            # Foreign women's names, particles and initials do not decline.
            if not is_declinable or (
                genders == PERSON_GENDERS and (word.islower() or (gender == Gender.FEMININE and word[-1] != "a"))
            ):
                yield word, gender, _ALL_CASES, cost + _NO_PARADIGM_COST
            else:
                yield word, gender, _NOMINATIVE_ONLY, cost + _NO_PARADIGM_COST
                yield word, gender, _OBLIQUE_CASES, cost + _INDECLINABLE_COST

    def _get_list_bonus(self, name: str) -> float:
        """Return the bonus of a listed `name`, which also cancels the cost of an unusual ending (`Peru`)."""
        return _LISTED_NAME_BONUS + self._get_unchanged_cost(name)

    def _analyse_person_word(self, word: str, lemma: str, listed_names: frozenset[str]) -> Iterator[_Reading]:
        lower_lemma = lemma.lower()
        for base, gender, cases, cost in self._analyse_noun(word, PERSON_GENDERS):
            is_feminine = gender == Gender.FEMININE
            # A listed name that ends in a consonant is a man's, so it must not favour the feminine reading.
            if base.capitalize() in listed_names and (not is_feminine or base[-1] in "aáe"):
                cost -= self._get_list_bonus(base)
            if is_feminine or not base.endswith("á"):
                yield base, gender, cases, cost - _PERSON_LEMMA_BONUS * (base.lower() == lower_lemma)

    def _select_leading_readings(self, word: str, lemma: str) -> dict[tuple[Gender, Case], tuple[str, float]]:
        """Return the best base form and its cost in each gender and case of `word`, which precedes a surname."""
        readings = sorted(self._analyse_person_word(word, lemma, self._first_names), key=itemgetter(3))
        return {(gender, case): (base, cost) for base, gender, cases, cost in reversed(readings) for case in cases}

    def _analyse_person(self, words: Words, lemmas: Words) -> _Candidates:
        """Return the candidates in which all `words` agree in gender and case."""
        leading_readings = list(map(self._get_leading_readings, words[:-1], lemmas[:-1], strict=True))
        listed_names = self._surnames if leading_readings else self._lone_names
        candidates: _Candidates = {}
        for base, gender, cases, cost in self._analyse_person_word(words[-1], lemmas[-1], listed_names):
            if gender == Gender.FEMININE and base.endswith("a") and base not in self._first_names:
                cost += _UNSUFFIXED_SURNAME_COST
            if not leading_readings:
                _add_candidate(candidates, (base,), cases, cost)
                continue
            for case in cases:
                nominative, total_cost = [], cost
                for readings in leading_readings:
                    if not (reading := readings.get((gender, case))):
                        break
                    leading_base, leading_cost = reading
                    nominative.append(leading_base)
                    total_cost += leading_cost
                else:
                    _add_candidate(candidates, (*nominative, base), (case,), total_cost)
        if not leading_readings:
            for base, cost in self._analyse_possessive(words[0]):
                _add_candidate(candidates, (base,), _ALL_CASES, cost)
        return candidates

    def _analyse_possessive(self, word: str) -> Iterator[tuple[str, float]]:
        """Yield each owner's name and its cost. A possessive has the stem of the dative: `Havlův`, `Havlovi`."""
        if not word.endswith(self._declension.possessives):
            return
        for ending in filter(word.endswith, self._declension.possessives):
            dative = word.removesuffix(ending) + "ovi"
            for base, gender, cases, cost in self._analyse_person_word(dative, "", self._lone_names):
                if gender == Gender.ANIMATE and Case.DATIVE in cases and base != dative:
                    yield base, cost + _POSSESSIVE_COST

    def _analyse_adjective(self, word: str, lemma: str) -> dict[tuple[Gender, Case], str]:
        if lemma.lower() in self._head_nouns or not lemma.lower().endswith(self._declension.adjective_lemma_endings):
            return {}
        # "Karlových" is a form of both Karlovy and Karlové: the list or the lemma identifies a possessive.
        analyses = sorted(
            self._declension.adjectives.analyse_word(word),
            key=lambda analysis: (
                analysis.nominative in self._adjectives,
                (analysis.paradigm.cost > 0) != lemma.endswith("ý"),
            ),
        )
        return {(paradigm.gender, case): base for base, cases, paradigm in analyses for case in cases}

    def _analyse_head(self, word: str, lemma: str) -> list[_Reading]:
        readings, lower_lemma = [], lemma.lower()
        for base, gender, cases, cost in self._analyse_noun(word, THING_GENDERS):
            if (
                base in self._thing_names
                or (base.isupper() and base.capitalize() in self._thing_names)
                or (gender == Gender.PLURAL and base in self._declension.plural_nouns)
            ):
                cost -= self._get_list_bonus(base)
            lower_base = base.lower()
            confirmation_count = (lower_base == lower_lemma) + (lower_base in self._head_nouns)
            readings.append((base, gender, cases, cost - _LEMMA_BONUS * confirmation_count))
        return readings

    def _analyse_thing(self, words: Words, lemmas: Words) -> _Candidates:
        """Return the candidates in which one noun and its adjectives decline, and the other `words` are unchanged."""
        adjectives = list(map(self._get_adjective_bases, words[: _MAX_HEAD_INDEX + 2], lemmas, strict=False))
        candidates: _Candidates = {}
        for head_index, (head, lemma) in enumerate(zip(words[: _MAX_HEAD_INDEX + 1], lemmas, strict=False)):
            is_common_noun = lemma.lower() in self._head_nouns
            tail = words[head_index + 1 :]
            # After a common noun, an oblique form is its attribute. In a foreign name it shows the name's case.
            tail_cost = self._get_unchanged_cost(tail[-1]) if tail and not is_common_noun else 0.0
            modifier_indices = [*range(head_index), *([head_index + 1] if len(tail) == 1 and is_common_noun else ())]
            agreeing_genders = {gender for index in modifier_indices for gender, _ in adjectives[index]}
            for base, gender, cases, cost in self._get_head_readings(head, lemma):
                # Without an adjective in `gender`, all `cases` have the same nominative and cost.
                for case_group in zip(cases) if gender in agreeing_genders else (cases,):
                    nominative, total_cost = [*words[:head_index], base, *tail], cost + tail_cost
                    for index in modifier_indices:
                        if adjective := adjectives[index].get((gender, case_group[0])):
                            nominative[index] = adjective
                            total_cost -= _AGREEMENT_BONUS
                        elif index < head_index:
                            total_cost += _INDECLINABLE_COST if adjectives[index] else _FOREIGN_MODIFIER_COST
                    _add_candidate(candidates, tuple(nominative), case_group, total_cost)
            is_modifier = adjectives[head_index] or tail[:1] == ("-",) or self._is_foreign_modifier(head, lemma)
            if is_common_noun or not is_modifier:
                break
        return candidates

    def _is_foreign_modifier(self, word: str, lemma: str) -> bool:
        """Return whether `word` may stay unchanged before the declined word, as in `New Yorku`."""
        return word.isascii() and word.lower() == lemma.lower() and word not in self._thing_names


@cache
def get_nominative_analyser(language: str) -> NominativeAnalyser | None:
    """Return the analyser of `language`, or None if the language has no declension paradigms."""
    declension = load_declension(language)
    return declension and NominativeAnalyser(declension, load_toml(language, "name_words.toml"))
