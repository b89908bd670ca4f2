"""Expansion of titles and ranks, which agree in gender and case with the following name."""

import re
from functools import cache
from itertools import takewhile

from newsmill.languages.casing import load_casing_tables
from newsmill.languages.cs.agreement import extract_phrase, find_governor
from newsmill.languages.cs.lexicon import ADJECTIVE, load_dictionary
from newsmill.languages.cs.morphology import analyse_word, select_form
from newsmill.languages.cs.numerals import ACC, ANIMATE, DAT, FEMININE, GEN, INS, LOC, NOM, Form, decline_noun
from newsmill.languages.cs.wordlists import PREPOSITIONS
from newsmill.languages.verbalisation import (
    LETTER,
    Match,
    build_alternation,
    get_preceding_words,
    load_first_names,
    parse_mapping,
)
from newsmill.morphology.tagger import NOUN_PLACEHOLDER

TITLES = parse_mapping("""
    Dr.=doktor, MUDr.=doktor, JUDr.=doktor, PhDr.=doktor, RNDr.=doktor, MVDr.=doktor, MDDr.=doktor, PaedDr.=doktor
    PharmDr.=doktor, ThDr.=doktor, RSDr.=doktor, Ing.=inženýr, inž.=inženýr, Mgr.=magistr, MgA.=magistr, Bc.=bakalář
    BcA.=bakalář, prof.=profesor, doc.=docent, arch.=architekt, gen.=generál, genmjr.=generálmajor, mjr.=major
    genpor.=generálporučík, plk.=plukovník, pplk.=podplukovník, kpt.=kapitán, npor.=nadporučík, por.=poručík
    ppor.=podporučík, nprap.=nadpraporčík, prap.=praporčík, pprap.=podpraporčík, nstržm.=nadstrážmistr
    stržm.=strážmistr, nrtm.=nadrotmistr, rtm.=rotmistr, čet.=četař, des.=desátník, svob.=svobodník
""")
TITLE = rf"(?:(?i:{build_alternation(TITLES)})|p\.(?= ?[A-ZÁ-Ž]{LETTER})|pí\.)"
_TITLES_BY_KEY = {key.lower(): title for key, title in TITLES.items()} | {"p.": "pan", "pí.": "pan"}
# The ending of a masculine title, and that of its feminine counterpart.
_FEMININE_ENDINGS = parse_mapping("magistr=magistra, mistr=mistryně, ík=ice, pan=paní")
_INITIALS = re.compile(rf"(?: ?{LETTER}\.){{0,3}}")
_UNINFLECTED_ENDING = re.compile(r"[^aeěiíouyým]$")
_ALL_CASES = frozenset(range(6))
_FEMININE_SURNAME_CASES = {"á": {NOM}, "é": {GEN, DAT, LOC}, "ou": {ACC, INS}}
_FEMININE_FIRST_NAME_CASES = {
    "a": {NOM},
    "y": {GEN},
    "ě": {DAT, LOC},
    "e": {NOM, GEN, DAT, LOC},
    "ou": {INS},
    "u": {ACC},
    "i": {GEN, DAT, ACC, LOC},
    "ií": {INS},
    "cí": {INS},
    "ší": {INS},
}
_INDECLINABLE_FEMININE_NAMES = ("dagmar", "ester", "ingrid", "karin", "miriam", "nikol", "rút", "ruth")
_MASCULINE_NAMES_IN_E = ("andré", "josé", "rené")
_MASCULINE_NAMES_IN_A = (
    *("franta", "honza", "jarda", "jirka", "kája", "pepa", "saša", "standa", "tonda", "vojta"),
    *("mustafa", "narendra", "usáma"),
)
_MASCULINE_NAME_CASES = {
    "ovi": {DAT, LOC},
    "mu": {DAT},
    "ho": {GEN, ACC},
    "em": {INS},
    "ým": {INS},
    "ém": {LOC},
    "ím": {LOC, INS},
    "ou": {INS},
    "a": {NOM, GEN, ACC},
    "e": {NOM, GEN, ACC},
    "y": {NOM, GEN},
    "u": {DAT, ACC, LOC},
    "i": {NOM, DAT, LOC},
}


@cache
def _load_feminine_names() -> frozenset[str]:
    names = map(str.lower, load_first_names("cs"))
    return frozenset(name for name in names if name.endswith("a") and name not in _MASCULINE_NAMES_IN_A)


def _get_following_names(match: Match) -> list[str]:
    """Return the names after `match` in lower case, without initials."""
    initials = _INITIALS.match(match.string, match.end())
    words = extract_phrase(match.string, (initials or match).end()).split()[:3]
    return [word.lower() for word in takewhile(lambda word: word.istitle() or word[4:].isupper(), words)]


def _get_cases_by_ending(name: str, endings: dict[str, set[int]]) -> set[int]:
    return next((cases for ending, cases in endings.items() if name.endswith(ending)), set())


def get_name_cases(name: str, gender: str) -> set[int]:
    """Return the cases that the form of `name` permits."""
    if gender == FEMININE:
        return _get_cases_by_ending(name, _FEMININE_SURNAME_CASES | _FEMININE_FIRST_NAME_CASES) or set(_ALL_CASES)
    name = name.title()
    lemma, cases = load_dictionary().get(name), _get_cases_by_ending(name, _MASCULINE_NAME_CASES) or {NOM}
    if name.endswith(("em", "ém", "ím")) and name in load_first_names("cs"):
        return {NOM}  # "Vilém"
    if name[:-1] in load_first_names("cs") or (lemma and lemma != name and lemma[0].isupper()):
        return cases - {NOM} or cases
    return {NOM} if lemma == name and NOM in cases else cases


def _is_feminine_surname(name: str) -> bool:
    """Return whether `name` is a feminine surname.

    The masculine "Svobodou" ends like the feminine "Černou", but is not an adjective.
    """
    if not name.endswith(tuple(_FEMININE_SURNAME_CASES)) or name in _MASCULINE_NAMES_IN_E:
        return False
    return (
        bool(re.search(r"á$|..(?:ov|sk|ck)(?:é|ou)$", name))
        or f"{name.removesuffix('ou').removesuffix('é')}ý" in load_casing_tables("cs")[1]
        or analyse_word(name.rpartition("-")[2]).part_of_speech == ADJECTIVE
    )


def _find_feminine_cases(names: list[str]) -> frozenset[int]:
    """Return the cases in which `names` starts with a feminine name. There are none for "Novák České televizi"."""
    cases = _ALL_CASES
    for index, name in enumerate(names):
        if _is_feminine_surname(name):
            return cases & _get_cases_by_ending(name, _FEMININE_SURNAME_CASES)
        # A masculine "Krejčí" or "Smith" would be inflected along with the first name.
        if index and name.endswith(("čí", "ší")):
            return cases
        if index and _UNINFLECTED_ENDING.search(name) and (cases == {INS} or names[0] in _load_feminine_names()):
            return cases
        if name not in _INDECLINABLE_FEMININE_NAMES:
            cases &= _get_cases_by_ending(name, _FEMININE_FIRST_NAME_CASES)
    return frozenset()


def _inflect_title(title: str, form: Form) -> str:
    if form.gender == ANIMATE:
        endings = ("", "e", "i", "e", "i", "em") if title.endswith("ř") else ("", "a", "ovi", "a", "ovi", "em")
        return title + ("u" if title == "pan" and form.case in (DAT, LOC) else endings[form.case])
    ending = next((ending for ending in _FEMININE_ENDINGS if title.endswith(ending)), "")
    lemma = title.removesuffix(ending) + _FEMININE_ENDINGS.get(ending, "ka")
    if lemma.endswith("a"):
        return decline_noun(lemma).inflect(form.case)
    return lemma if lemma == "paní" or form.case in (NOM, GEN) else lemma[:-1] + ("í" if form.case == INS else "i")


def _find_masculine_cases(names: list[str]) -> frozenset[int]:
    """Return the cases in which the first two of `names` agree. "Mustafa Kemal" is a nominative."""
    first_cases, second_cases, *_ = *(get_name_cases(name, ANIMATE) for name in names), _ALL_CASES, _ALL_CASES
    if second_cases == {NOM} and names[0].endswith("a"):
        return frozenset(second_cases)
    return frozenset(first_cases & second_cases or first_cases)


def expand_titles(match: Match) -> str:
    """Expand a sequence of titles: "s prof. MUDr. Novákovou" is "s profesorkou doktorkou"."""
    titles = [_TITLES_BY_KEY[abbreviation.lower()] for abbreviation in re.findall(rf"{LETTER}+\.", match[0])]
    names, governor = _get_following_names(match), find_governor(match)
    feminine_cases, governed_cases = _find_feminine_cases(names), governor.cases
    *_, preposition, honorific = "", "", *map(str.lower, get_preceding_words(match, 20))
    if honorific == "paní" or match[0].startswith("pí"):
        feminine_cases, governed_cases = feminine_cases or _ALL_CASES, PREPOSITIONS.get(preposition, governed_cases)
    cases, gender = (feminine_cases, FEMININE) if feminine_cases else (_find_masculine_cases(names), ANIMATE)
    forms = [Form(case, gender) for case in sorted(cases.intersection(governed_cases) or cases)]
    form = select_form(match, NOUN_PLACEHOLDER, forms)
    return " ".join(_inflect_title(title, form) for title in titles)
