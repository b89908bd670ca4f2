"""Morphological analysis of Czech words. The dictionary lists a word's possible forms, and the tagger ranks them."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from newsmill.formats.model_file import read_model
from newsmill.languages.cs.lexicon import (
    ADJECTIVE,
    ADVERB,
    EMPTY_ANALYSIS,
    NOUN,
    VERB,
    Analysis,
    Forms,
    load_dictionary,
    look_up_word,
)
from newsmill.languages.cs.numerals import ANIMATE, FEMININE, INANIMATE, NEUTER, Form
from newsmill.languages.resources import get_resource_path
from newsmill.languages.verbalisation import Match
from newsmill.morphology.tagger import (
    FINITE_VERB,
    MODEL_KIND,
    Floats,
    Tagger,
    build_isolated_window,
    extract_spelling_features,
    extract_window,
)

_CASES = ("Nom", "Gen", "Dat", "Acc", "Loc", "Ins")
_GENDERS = {"Anim": ANIMATE, "Inan": INANIMATE, "Fem": FEMININE, "Neut": NEUTER}
_PARTS_OF_SPEECH = {"NOUN": NOUN, "ADJ": ADJECTIVE, "ADV": ADVERB, "VERB": VERB, FINITE_VERB: VERB}
_SUPERLATIVE_ADVERBS = ("nejvýše", "nejvíce", "nejméně")
_NOUN_PRIOR = 5  # Most words that the dictionary lacks are nouns.
_MIN_RELATIVE_PROBABILITY = 0.02  # For an unknown word's form, relative to its most probable form.


def extract_features(token: str) -> list[str]:
    features = extract_spelling_features(token)
    if token.isalpha():
        analysis = look_up_word(token)
        is_name = token[0].isupper() and load_dictionary().get(token, "a")[0].isupper()
        features.append(f"name:{is_name}:{token.lower() in load_dictionary()}")
        if analysis:
            form_codes = "".join(f"{case}{gender}{is_plural:d}" for case, gender, is_plural in analysis.forms)
            features += f"{analysis.part_of_speech}:{form_codes}", f"lemma:{analysis.lemma}"
    return features


def _can_be_verb(token: str) -> bool:
    """Return False for the base form of a noun, though "festival" ends like a past participle."""
    analysis = look_up_word(token)
    return token.isalpha() and not (analysis and analysis[:2] == (NOUN, token.lower()))


@cache
def get_tagger() -> Tagger:
    return Tagger(read_model(get_resource_path("cs", "morphology.model"), MODEL_KIND), extract_features, _can_be_verb)


@cache
def _get_form_indices() -> dict[Form, int]:
    """Return the index of each form in the tagger's inflections."""
    return {
        Form(_CASES.index(case), _GENDERS[gender], number == "Plur"): index
        for index, (case, gender, number) in enumerate(get_tagger().inflections)
        if case in _CASES
    }


@cache
def _get_case_matrix() -> Floats:
    return np.array([[inflection.case == case for case in _CASES] for inflection in get_tagger().inflections], "f")


def _predict_inflections(match: Match, token: str) -> Floats:
    return get_tagger().predict_inflections(extract_window(match.string, match.start(), match.end(), token))


def predict_cases(match: Match, token: str) -> list[float]:
    """Return the probability of each case for `token` in the place of `match`."""
    probabilities: list[float] = (_predict_inflections(match, token) @ _get_case_matrix()).tolist()
    return probabilities


def select_form(match: Match, token: str, forms: Sequence[Form]) -> Form:
    """Return the most probable of `forms` for `token` in the place of `match`."""
    if len(forms) == 1:
        return forms[0]
    probabilities, indices = _predict_inflections(match, token).tolist(), _get_form_indices()
    return max(forms, key=lambda form: probabilities[indices[form]] if form in indices else 0)


@lru_cache(maxsize=50_000)
def _guess_analysis(token: str) -> Analysis:
    window = build_isolated_window(token)
    odds = get_tagger().predict_parts_of_speech(window)
    odds["NOUN"] = (odds["NOUN"] + odds.pop("PROPN")) * _NOUN_PRIOR
    part_of_speech = _PARTS_OF_SPEECH.get(max(odds, key=odds.__getitem__))
    if part_of_speech not in (NOUN, ADJECTIVE):
        return Analysis(part_of_speech, token.lower()) if part_of_speech else EMPTY_ANALYSIS
    probabilities = get_tagger().predict_inflections(window).tolist()
    ranking = sorted(((probabilities[index], form) for form, index in _get_form_indices().items()), reverse=True)
    forms = tuple(form for probability, form in ranking if probability > _MIN_RELATIVE_PROBABILITY * ranking[0][0])
    return Analysis(part_of_speech, token.lower(), forms)


@lru_cache(maxsize=100_000)
def analyse_word(token: str) -> Analysis:
    analysis = look_up_word(token)
    # The dictionary has no parts of speech, so an adverb such as "běžně" looks like the noun "sukně".
    if analysis and analysis.lemma.endswith("ě") and _guess_analysis(token).part_of_speech == ADVERB:
        return _guess_analysis(token)
    return analysis or _guess_analysis(token)


@lru_cache(maxsize=50_000)
def analyse_phrase(phrase: str) -> Forms:
    """Return the forms in which the leading adjectives of `phrase` and their noun agree."""
    agreeing_forms: Forms = ()
    for token in phrase.replace("_", " ").split():
        analysis = analyse_word(token.rpartition("-")[2])
        if (
            analysis.part_of_speech == ADVERB
            or token in _SUPERLATIVE_ADVERBS
            or (agreeing_forms and token in ("a", "i", "či", "nebo"))
        ):
            continue
        shared_forms = (
            tuple(form for form in analysis.forms if form in agreeing_forms) if agreeing_forms else analysis.forms
        )
        if not shared_forms:
            break
        agreeing_forms = shared_forms
        if analysis.part_of_speech == NOUN:
            break
    return agreeing_forms
