"""Selection of a numeral's case and gender from its left and right context."""

import re
from functools import lru_cache
from typing import NamedTuple

from newsmill.languages.cs.lexicon import ADJECTIVE, ADVERB, NOUN, VERB, Analysis, Forms
from newsmill.languages.cs.morphology import analyse_phrase, analyse_word, get_tagger, predict_cases, select_form
from newsmill.languages.cs.numerals import (
    ACC,
    ANIMATE,
    DAT,
    FEMININE,
    GEN,
    GENDERLESS,
    INANIMATE,
    INS,
    LOC,
    NEUTER,
    NOM,
    NUMBER_WORDS,
    Form,
)
from newsmill.languages.cs.wordlists import (
    APPROXIMATORS,
    COMPARATIVES,
    CONNECTIVES,
    GENITIVE_GOVERNORS,
    LABEL_WORDS,
    MEASURE_NOUNS,
    PREPOSITIONS,
)
from newsmill.languages.verbalisation import LETTER, Match, get_preceding_words
from newsmill.morphology.tagger import ADJECTIVE_PLACEHOLDER, extract_window


class Governor(NamedTuple):
    """The left context of a number, which governs its case."""

    cases: tuple[int, ...]  # The permitted cases, the most probable first.
    preposition: str = ""
    word: str = ""  # The nearest word that is not an approximator, an adjective or another number.
    adjective_forms: Forms = ()


_NOMINATIVE_FIRST = (NOM, ACC, GEN, INS, DAT, LOC)
_GENITIVE_FIRST = (GEN, NOM, ACC, INS, DAT, LOC)
_ACCUSATIVE_FIRST = (ACC, NOM, GEN, INS, DAT, LOC)
_TABLE_CELL_GOVERNOR = Governor(_NOMINATIVE_FIRST)
_PHRASE = re.compile(rf" ?[\"„]?((?:{LETTER}[\w-]{{0,40}} ?){{1,5}})")
_CARDINAL_CUES = (APPROXIMATORS | LABEL_WORDS | {"přes", "kolem", "okolo"}) - {
    "již",
    "už",
    "právě",
    "jeho",
    "její",
    "jejich",
}
_EVENT_NOUN = re.compile(
    r"Dn[yí]|Den\b|Ročník|Festival|Mistrovství|Konferenc|Kongres|Sjezd|Sněm\b|Výročí|Hry|Ples|Veletrh|Slavnost|Setkání"
    r"|Bienále|Rall?ye?|Memoriál|Olympiád|Týden|Noc\b|Běh\b|Pochod|Symfoni|Fórum|Sympozi|Zasedání|Slet|Přehlídk"
)
_DURATION_WORDS = (" let ", " dní ", " dnů ", " týdnů ", " měsíců ", " hodin ", " minut ")
_GENITIVE_VERBS = ("týk", "dotk", "dotýk", "dožil", "dočk", "zbav", "vzdal")
_SIGNS = ("-", "–", "+")
_DEVERBAL_ENDINGS = ("ání", "ení", "ění", "utí", "ytí", "ití", "jetí", "ace")
_MIN_GENITIVE_PROBABILITY = 0.4


def extract_phrase(text: str, offset: int) -> str:
    match = _PHRASE.match(text, offset)
    return match[1] if match else ""


def _is_reflexive(match: Match) -> bool:
    """Return whether the last "se" before `match` is the pronoun rather than the preposition."""
    start = match.string.rfind("se", 0, match.start())
    return get_tagger().tag_part_of_speech(extract_window(match.string, start, start + 2, "se")) != "ADP"


def _is_attribute(match: Match, noun: Analysis, words: list[str]) -> bool:
    """Return whether the number at `match` is a genitive attribute of `noun`, which follows `words`.

    Elsewhere than after these kinds of noun, such attributes are rarer than the tagger's errors.
    """
    is_clause_initial = len(words) < 2 or "," in (words[-1][-1], words[-2][-1])
    is_count = match[0].isdigit() and not match.string.startswith(_DURATION_WORDS, match.end())
    is_candidate = noun.lemma.endswith(_DEVERBAL_ENDINGS) or (
        is_count
        and PREPOSITIONS.keys().isdisjoint(map(str.lower, words[-2:]))
        and (is_clause_initial or {form.case for form in noun.forms} == {INS})
    )
    return is_candidate and predict_cases(match, "5")[GEN] > _MIN_GENITIVE_PROBABILITY


def _build_governor(match: Match, words: list[str], word: str, adjective_forms: Forms) -> Governor:
    """Build the governor of `match` for the governing `word`, which is preceded by `words`."""
    lowercase_word = word.lower()
    if word in ("se", "to") and any(verb.lower().startswith(_GENITIVE_VERBS) for verb in words[-2:]):
        return Governor(_GENITIVE_FIRST, "", word, adjective_forms)  # "týká se to pěti lodí"
    if word == "se" and words and _is_reflexive(match):
        return Governor(_NOMINATIVE_FIRST, "", word, adjective_forms)
    if word == "S" and words and words[-1].isalpha():
        return Governor(
            _NOMINATIVE_FIRST, "", word
        )  # A letter, since the preposition has no capital inside a sentence.
    if lowercase_word in CONNECTIVES and len(words) > 2 and words[-2].isdigit() and words[-3].lower() in PREPOSITIONS:
        lowercase_word = words[-3].lower()  # "se 3 dětmi a 2 psy"
    if lowercase_word in PREPOSITIONS:
        return Governor(PREPOSITIONS[lowercase_word], lowercase_word, lowercase_word, adjective_forms)
    analysis = analyse_word(word)
    if words[-1:] == ["na"] and word in ("prodej", "pomoc"):  # Adverbial phrases.
        return Governor(_NOMINATIVE_FIRST, "", word, adjective_forms)
    if lowercase_word in MEASURE_NOUNS and PREPOSITIONS.keys().isdisjoint(words[-2:]):
        return Governor(_NOMINATIVE_FIRST, "", word, adjective_forms)  # A label and its value: "výška 120 metrů".
    if (
        analysis.lemma in MEASURE_NOUNS
        or not GENITIVE_GOVERNORS.isdisjoint((analysis.lemma, lowercase_word))
        or (analysis.part_of_speech == NOUN and word == lowercase_word and _is_attribute(match, analysis, words))
    ):
        return Governor(_GENITIVE_FIRST, "", word, adjective_forms)
    return Governor(
        _ACCUSATIVE_FIRST if analysis.part_of_speech == VERB else _NOMINATIVE_FIRST, "", word, adjective_forms
    )


def _is_number(word: str) -> bool:
    return word[0].isdigit() or word in NUMBER_WORDS or (word[0] in _SIGNS and word[1:2].isdigit())


def find_governor(match: Match) -> Governor:
    """Return the governor of the number at `match`.

    The leftward scan skips approximators, adjectives and earlier numbers of a range: "s více než 5 až 10".
    """
    text, start = match.string, match.start()
    is_coordinated = text[start - 1] != " "  # Whether a preceding number is in the same range or list.
    if not is_coordinated and text[start - 2].isdigit():
        return _TABLE_CELL_GOVERNOR
    words = get_preceding_words(match, 70)
    adjective_forms: Forms = ()
    if is_coordinated and len(words) > 1 and words[-1] in _SIGNS and not _is_number(words[-2]):
        words.pop()  # "od -5"
        is_coordinated = False
    while words:
        word = words.pop()
        if (is_coordinated or word[-1] == ",") and _is_number(word):
            is_coordinated = word.isdigit() and len(word) == 3  # The last group of "12 500".
        elif word in CONNECTIVES and words and _is_number(words[-1]):
            is_coordinated = True
        elif word == "než" and words and "ší" in words[-1]:
            break  # "větší než" takes the nominative.
        elif word in APPROXIMATORS or (adjective_forms and analyse_word(word).part_of_speech == ADVERB):
            continue
        elif word == "pol.":
            return Governor(_GENITIVE_FIRST, "", word)
        elif not word.isalpha():
            word = word.lstrip("(\"„“'").rpartition("_")[2]
            return (
                _build_governor(match, [], word, adjective_forms)
                if word.isalpha()
                else Governor(_NOMINATIVE_FIRST, "", word, adjective_forms)
            )
        elif word.startswith(COMPARATIVES):
            return Governor(_GENITIVE_FIRST, "", word)
        elif (analysis := analyse_word(word)).part_of_speech == ADJECTIVE and "ící" not in word:
            adjective_forms = adjective_forms or analysis.forms
        else:
            return _build_governor(match, words, word, adjective_forms)
    return Governor(_NOMINATIVE_FIRST, adjective_forms=adjective_forms)


@lru_cache(maxsize=20_000)
def _compute_genders_by_case(count: int, forms: Forms) -> dict[int, str]:
    """Return the cases, each with its gender, in which `count` can precede a phrase that has `forms`."""
    genders_by_case: dict[int, str] = {}
    last_digit = 0 if 10 < count % 100 < 20 else count % 10
    for case, gender, is_plural in forms:
        if not is_plural:
            if count == 1 or (last_digit == 1 and case in (NOM, ACC)):
                genders_by_case.setdefault(case, gender)
        elif 2 <= count <= 4 or (case in (NOM, ACC) and 2 <= last_digit <= 4):
            genders_by_case.setdefault(case, gender)
        elif count != 1 and case not in (NOM, ACC):
            # From five up, the noun is in the genitive when the number is a subject or an object.
            genders_by_case |= dict.fromkeys((NOM, ACC, GEN) if case == GEN else (case,), GENDERLESS)
    return genders_by_case


def select_cardinal_form(count: int, governor: Governor, phrase: str) -> Form | None:
    """Return the form of `count` as the quantifier of `phrase`, or None if they cannot agree."""
    # Only the last two digits matter, and whether there are more.
    genders_by_case = _compute_genders_by_case(count if count < 100 else 100 + count % 100, analyse_phrase(phrase))
    if not genders_by_case:
        return None
    if (
        count % 1000 == 0
        and count
        and GEN in genders_by_case
        and governor.preposition not in ("", "se", "v", "ve", "po")
    ):
        return Form(governor.cases[0], GENDERLESS)  # "tisíc" is a noun itself: "s dvěma tisíci obyvatel".
    if count > 20 and phrase.startswith("miliony") and not governor.preposition:
        return Form(INS, GENDERLESS)  # A subject or an object would be "milionů".
    case = next(case for case in (*governor.cases, *_NOMINATIVE_FIRST) if case in genders_by_case)
    return Form(case, genders_by_case[case])


def select_default_case(governor: Governor) -> int:
    """Return the case of a number whose noun is abbreviated or absent, and so marks no case."""
    if governor.adjective_forms and not governor.preposition:
        cases = {form.case for form in governor.adjective_forms if form.is_plural}
        if cases == {INS}:
            return INS
    return governor.cases[0]


def select_adjective_form(match: Match, governor: Governor, forms: Forms) -> Form:
    """Return the form of the ordinal or abbreviated adjective at `match`, before a phrase that has `forms`."""
    agreeing_forms = (
        tuple(form for form in forms if form in governor.adjective_forms) or forms or governor.adjective_forms
    )
    governor_analysis = analyse_word(governor.word if governor.word.islower() else "")
    is_attribute = not governor.preposition and governor_analysis.part_of_speech == NOUN
    if not agreeing_forms and is_attribute:
        agreeing_forms = governor_analysis.forms  # It follows its noun: "věty druhé".
    if not agreeing_forms:
        if governor.preposition in ("po", "za") and match[0][0].isdigit():
            return Form(ACC, NEUTER)  # "po šesté", "za druhé"
        return Form(governor.cases[0] if governor.preposition else NOM, INANIMATE)
    cases = _GENITIVE_FIRST if is_attribute else governor.cases
    singular_cases = {form.case for form in agreeing_forms if not form.is_plural}
    if (
        governor.word in CONNECTIVES
        and singular_cases == {DAT, LOC}
        and {"v", "ve", "na"} & {*get_preceding_words(match)}
    ):
        cases = (LOC,)  # "v titulku a 1. odstavci"
    candidates = [form for case in cases for form in agreeing_forms if form.case == case] or [
        form for case in _GENITIVE_FIRST for form in agreeing_forms if form.case == case
    ]
    if is_attribute or match[0][0] in "0123456789IVXL":  # An ordinal seldom has a plural noun.
        candidates = [form for form in candidates if not form.is_plural] or candidates
    if governor.preposition != "na":
        is_verb_argument = not governor.preposition and (
            governor_analysis.part_of_speech == VERB or governor.word == "je"
        )
        candidates = [form for form in candidates if form.case != LOC and is_verb_argument] or candidates[:1]
    return select_form(match, ADJECTIVE_PLACEHOLDER, candidates)


def permits_ordinal(previous_word: str, text: str) -> bool:
    """Return whether an ordinal after `previous_word` can agree with the phrase at the start of `text`."""
    phrase, previous_word = extract_phrase(text, 0), previous_word.lower()
    if not phrase or not previous_word.isalpha() or previous_word in _CARDINAL_CUES:
        return False
    first_word = phrase.split()[0]
    if first_word.isupper():
        return True
    cases = _NOMINATIVE_FIRST if previous_word == "se" else PREPOSITIONS.get(previous_word, _NOMINATIVE_FIRST)
    forms = analyse_phrase(phrase.lower())
    is_subject = analyse_word(first_word.lower()).part_of_speech != ADJECTIVE and any(
        form.case == NOM for form in forms
    )
    if is_subject and not _EVENT_NOUN.match(first_word):
        return False
    return any(form.case in cases and not (form.is_plural and form.gender == ANIMATE) for form in forms)


def select_ranking_form(verb: str) -> Form:
    """Return the form of an ordinal that gives a ranking after `verb`: "skončila pátá"."""
    return Form(NOM, FEMININE if verb.endswith("la") else ANIMATE, verb.endswith("li"))
