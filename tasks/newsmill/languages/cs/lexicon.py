"""Dictionary lookup of Czech words: part of speech, and the possible cases, genders and numbers.

simplemma's dictionary provides the lemma, the lemma selects the paradigm, and the paradigm maps the ending to forms.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from newsmill.languages.cs import wordlists
from newsmill.languages.cs.numerals import ADJECTIVE_ENDINGS, ANIMATE, FEMININE, INANIMATE, NEUTER, Form
from newsmill.languages.verbalisation import parse_mapping

NOUN, ADJECTIVE, VERB, ADVERB, OTHER = "noun", "adjective", "verb", "adverb", "other"
type Forms = tuple[Form, ...]  # Ordered by gender, the most probable first.


class Analysis(NamedTuple):
    part_of_speech: str
    lemma: str = ""
    forms: Forms = ()


def _parse_form_codes(code: str) -> Forms:
    """Parse `code`. `F2/14` is feminine: case 2 of the singular, or case 1 or 4 of the plural."""
    return tuple(
        Form("123467".index(case), part[0], bool(number_index))
        for part in code.split()
        for number_index, cases in enumerate(part[1:].split("/"))
        for case in cases
    )


def _parse_paradigm(gender: str, endings: str) -> dict[str, Forms]:
    return {ending.strip("-"): _parse_form_codes(gender + cases) for ending, cases in parse_mapping(endings).items()}


_MASCULINE_ENDINGS = "ovi=36, em=7, ěm=7, ů=/2, ům=/3, ech=/6, ích=/6, ách=/6"
_HARD_INANIMATE = _parse_paradigm(INANIMATE, f"-=14, u=236, a=2, e=6, ě=6, y=/147, {_MASCULINE_ENDINGS}") | {
    "i": _parse_form_codes("I6 M/1")
}
_SOFT_INANIMATE = _parse_paradigm(INANIMATE, f"-=14, e=2/14, ě=2/14, {_MASCULINE_ENDINGS}") | {
    "i": _parse_form_codes("I36/7 M/1")
}
_HARD_ANIMATE = _parse_paradigm(ANIMATE, f"-=1, u=362, a=24, e=24/4, y=/47, i=/1, é=/1, {_MASCULINE_ENDINGS}")
_SOFT_ANIMATE = _parse_paradigm(ANIMATE, f"-=1, e=24/4, ě=24/4, i=36/17, é=/1, {_MASCULINE_ENDINGS}")
_ANIMATE_IN_A = _parse_paradigm(ANIMATE, f"a=1, u=4, ou=7, y=2/47, i=/1, é=/1, {_MASCULINE_ENDINGS}")
_ANIMATE_IN_E = _parse_paradigm(ANIMATE, f"e=124/4, i=36/17, é=/1, {_MASCULINE_ENDINGS}")
_FEMININE_IN_A = _parse_paradigm(FEMININE, "a=1, y=2/14, e=36, ě=36, u=4, ou=7, -=/2, ám=/3, ách=/6, ami=/7, ama=/7")
_SOFT_FEMININE_ENDINGS = "í=7/2, ím=/3, em=/3, ích=/6, ech=/6, mi=/7"
_FEMININE_IN_E = _parse_paradigm(FEMININE, f"e=12/14, ě=12/14, i=346, -=/2, {_SOFT_FEMININE_ENDINGS}")
_FEMININE_IN_CONSONANT = _parse_paradigm(FEMININE, f"-=14, e=2/14, ě=2/14, i=236/14, {_SOFT_FEMININE_ENDINGS}")
_NEUTER_ENDINGS = "em=7, ěm=7, ům=/3, ech=/6, ích=/6, ách=/6, -=/2, í=/2, y=/7"
_NEUTER_IN_O = _parse_paradigm(NEUTER, f"o=14, um=14, a=2/14, u=36, e=6, ě=6, i=/7, ím=/3, {_NEUTER_ENDINGS}")
_NEUTER_IN_E = _parse_paradigm(NEUTER, f"e=124/14, ě=124/14, ete=2, ěte=2, i=36/7, a=/14, ím=/3, {_NEUTER_ENDINGS}")
_NEUTER_IN_I = _parse_paradigm(NEUTER, "í=12346/124, ím=7/3, ích=/6, ími=/7")
_IRREGULAR_FORMS = {word: _parse_form_codes(code) for word, code in parse_mapping(wordlists.IRREGULAR_FORMS).items()}
_ADJECTIVE_ENDING = re.compile(
    r".{3}(?:ý|ého|ému|ém|ým|ých|ými|á|é|ího|ímu|ími|[^aáeě]ní(?:ch|m)?|[ší]cí(?:ch|m)?|[vt]ací|[šč]tí|ší(?:ch|m)?|(?:sk|ck|ov|n)ou)$"
)
_VERB_ENDING = re.compile(r".{2}(?:[aieěuyá]l[aoiy]?|[šhdks]l[oi]|šl[ay]|uj[eí])$")
_INFINITIVE = re.compile(r"(?:[aáeěiíýu]t|[éíůá]st|[éíá]zt|ct|moci|říci)$")
_VERBAL_NOUN = re.compile(r".{3}(?:[áeě]ní|[iu]tí)(?:m|ch|mi)?$")
_PARTICIPLE = re.compile(r"(?:[íu]cí(?:ho|mu|m|ch|mi)?|[nt](?:ý|é|ého|ému|ém|ým|ých|ými)|[aeě]n(?:á|ou))$")
EMPTY_ANALYSIS = Analysis(OTHER)


def _build_adjective_paradigm() -> dict[str, Forms]:
    forms_by_ending: dict[str, list[Form]] = {}
    for paradigm in ADJECTIVE_ENDINGS:
        for gender in (INANIMATE, FEMININE, NEUTER, ANIMATE):
            for index, ending in enumerate(paradigm[gender]):
                forms_by_ending.setdefault(ending, []).append(Form(index % 6, gender, index > 5))
    palatalised_forms = dict.fromkeys(("ští", "čtí"), _parse_form_codes("M/1"))
    return {ending: tuple(forms) for ending, forms in forms_by_ending.items()} | palatalised_forms


_ADJECTIVE_PARADIGM = _build_adjective_paradigm()


@cache
def load_dictionary() -> Mapping[str, str]:
    from simplemma.strategies.dictionaries import DEFAULT_DICTIONARY_FACTORY

    return DEFAULT_DICTIONARY_FACTORY.get_dictionary("cs")


def _match_ending(word: str, paradigm: Mapping[str, Forms]) -> Forms:
    for length in (4, 3, 2, 1):
        if len(word) > length and word[-length:] in paradigm:
            return paradigm[word[-length:]]
    return paradigm.get("", ()) if word[-1] not in "aáeéěiíoóuúůyý" else ()


def _has_inflected_form(lemma: str, *endings: str) -> bool:
    """Return whether the dictionary has `lemma` with one of `endings`, allowing for a fleeting vowel."""
    stems = (lemma[:-1],) if lemma[-1] in "aeě" else (lemma, lemma[:-2] + lemma[-1].replace("ň", "n"))
    return any(load_dictionary().get(stem + ending) == lemma for stem in stems for ending in endings)


def _select_consonant_paradigm(lemma: str) -> Mapping[str, Forms]:
    is_soft = lemma[-1] in "cčďjňřšťž"
    if lemma in wordlists.FEMININE_NOUNS or (lemma.endswith("ost") and len(lemma) > 5):
        return _FEMININE_IN_CONSONANT
    if lemma in wordlists.INANIMATE_NOUNS:
        return _SOFT_INANIMATE if is_soft else _HARD_INANIMATE
    if lemma.endswith("um") and not _has_inflected_form(lemma, "y", "u"):
        return _NEUTER_IN_O
    if not _has_inflected_form(lemma, "ů", "em", "u", "ům", "ěm") and (
        _has_inflected_form(lemma, "í") or lemma.endswith(("eň", "ť", "ď"))
    ):
        return _FEMININE_IN_CONSONANT
    if (lemma.endswith("tel") and lemma not in ("hotel", "kostel")) or (
        is_soft and _has_inflected_form(lemma, "ovi", "ové")
    ):
        return _SOFT_ANIMATE
    if is_soft or lemma in ("cíl", "peníz"):
        return _SOFT_INANIMATE
    return (
        _HARD_ANIMATE
        if _has_inflected_form(lemma, "ovi", "ové") and _has_inflected_form(lemma, "a")
        else _HARD_INANIMATE
    )


def _select_noun_paradigm(lemma: str) -> Mapping[str, Forms]:
    if lemma.endswith("a"):
        return _ANIMATE_IN_A if lemma.endswith("ista") or _has_inflected_form(lemma, "ů", "ovi") else _FEMININE_IN_A
    if lemma.endswith(("e", "ě")):
        if lemma in wordlists.NEUTER_NOUNS or lemma.endswith("iště"):
            return _NEUTER_IN_E
        return _ANIMATE_IN_E if _has_inflected_form(lemma, "ů", "em") else _FEMININE_IN_E
    return {"o": _NEUTER_IN_O, "í": _NEUTER_IN_I, "y": _FEMININE_IN_A}.get(lemma[-1]) or _select_consonant_paradigm(
        lemma
    )


def _is_adjective(lemma: str) -> bool:
    if lemma.endswith("í"):
        return f"{lemma}ho" in load_dictionary() or bool(_ADJECTIVE_ENDING.search(lemma) and not lemma.endswith("ání"))
    return lemma.endswith("ý")


def _is_verb(word: str, lemma: str) -> bool:
    """Return whether `word` is a verb. Nouns such as "stát" and "počet" have infinitive endings too."""
    if not _INFINITIVE.search(lemma) or (word.startswith(lemma) and _has_inflected_form(lemma, "ů", "em", "mi")):
        return False
    return not _has_inflected_form(lemma, "ů", "em") or bool(_VERB_ENDING.search(word)) or word[-1] == "í"


def _analyse_known_word(word: str, lemma: str) -> Analysis:
    if _is_adjective(lemma):
        forms = _match_ending(word, _ADJECTIVE_PARADIGM)
        return Analysis(ADJECTIVE if forms else ADVERB if word[-1] in "eěy" else VERB, lemma, forms)
    if _is_verb(word, lemma):
        if _VERBAL_NOUN.search(word):
            return Analysis(NOUN, word, _match_ending(word, _NEUTER_IN_I))
        return (
            Analysis(ADJECTIVE, word, _match_ending(word, _ADJECTIVE_PARADIGM))
            if _PARTICIPLE.search(word)
            else Analysis(VERB, lemma)
        )
    paradigm = _select_noun_paradigm(lemma)
    forms = (
        paradigm.get("", ()) if word == lemma.lower() and word[-1] not in "aeěoíym" else _match_ending(word, paradigm)
    )
    return Analysis(NOUN, lemma, tuple(form for form in forms if form.is_plural) if lemma.endswith("y") else forms)


@lru_cache(maxsize=100_000)
def look_up_word(token: str) -> Analysis | None:
    """Return the analysis of `token`, or None if it is a word that the dictionary lacks."""
    word = token.lower()
    if not word.isalpha() or word in wordlists.FUNCTION_WORDS or word in wordlists.APPROXIMATORS or len(word) < 2:
        return EMPTY_ANALYSIS
    if word in wordlists.ADVERBS:
        return Analysis(ADVERB, word)
    if word in _IRREGULAR_FORMS:
        return Analysis(NOUN, load_dictionary().get(word, word), _IRREGULAR_FORMS[word])
    if adjective_ending := wordlists.DETERMINERS.get(word):
        return Analysis(ADJECTIVE, word, _ADJECTIVE_PARADIGM[adjective_ending])
    if lemma := load_dictionary().get(word) or load_dictionary().get(token):
        return _analyse_known_word(word, lemma)
    if word.startswith("ne") and (lemma := load_dictionary().get(word[2:])):
        return _analyse_known_word(word, lemma)
    return EMPTY_ANALYSIS if token.isupper() else None
