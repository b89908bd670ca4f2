"""Training examples for the tagger: treebank tokens, and variants that resemble the places where it is used."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import NamedTuple

from newsmill.formats.conllu import Block
from newsmill.morphology.tagger import (
    ADJECTIVE_PLACEHOLDER,
    FINITE_VERB,
    NOUN_PLACEHOLDER,
    WINDOW_RADIUS,
    Inflection,
    build_isolated_window,
    get_window,
)

UNSPECIFIED = "*"  # A feature value that is not annotated, so that every value is correct.

_NOMINAL_PARTS_OF_SPEECH = ("NOUN", "PROPN", "ADJ", "NUM")
_PLACEHOLDERS = {"NOUN": NOUN_PLACEHOLDER, "ADJ": ADJECTIVE_PLACEHOLDER}
_ISOLATED_RATE = 0.15
_SENTENCE_INITIAL_RATE = 0.15
_PLACEHOLDER_RATE = 0.6


class TaggedToken(NamedTuple):
    form: str
    lemma: str
    part_of_speech: str
    inflections: tuple[Inflection, ...]  # Any of them is correct.


class Example(NamedTuple):
    window: list[str]
    part_of_speech: str
    inflections: tuple[Inflection, ...]


def _parse_inflections(part_of_speech: str, features: dict[str, str]) -> tuple[Inflection, ...]:
    if "Case" not in features or part_of_speech == "ADP":
        is_unannotated = part_of_speech in _NOMINAL_PARTS_OF_SPEECH and "Variant" not in features
        return (Inflection(*[UNSPECIFIED if is_unannotated else ""] * 3),)
    genders = features.get("Gender", UNSPECIFIED).replace("Masc", features.get("Animacy", "Anim,Inan"))
    values = features["Case"], genders, features.get("Number", UNSPECIFIED).replace("Dual", "Plur")
    return tuple(map(Inflection._make, product(*(value.split(",") for value in values))))


def parse_tagged_tokens(block: Block) -> list[TaggedToken]:
    """Return the tokens of `block`. A full stop inside the sentence joins its ordinal or abbreviation."""
    tokens: list[TaggedToken] = []
    for index, (_, form, lemma, part_of_speech, _, feature_column, *_) in enumerate(block.words):
        if form == "." and tokens and tokens[-1].form.isalnum() and index < len(block.words) - 1:
            tokens[-1] = tokens[-1]._replace(form=f"{tokens[-1].form}.")
            continue
        features = dict(feature.partition("=")[::2] for feature in feature_column.split("|"))
        is_finite = part_of_speech in ("VERB", "AUX") and (features.get("VerbForm") == "Fin" or "Tense" in features)
        is_finite &= features.get("VerbForm") not in ("Inf", "Conv")
        inflections = _parse_inflections(part_of_speech, features)
        tokens.append(TaggedToken(form, lemma, FINITE_VERB if is_finite else part_of_speech, inflections))
    return tokens


def generate_examples(tokens: Sequence[TaggedToken], rng: Random, has_placeholders: bool) -> Iterator[Example]:
    """Yield each word in its context, and some also alone, at the start of a sentence or as a placeholder."""
    forms = [token.form for token in tokens]
    for index, (form, _, part_of_speech, inflections) in enumerate(tokens):
        if not form[0].isalpha():
            continue
        window = get_window(forms, index)
        yield Example(window, part_of_speech, inflections)
        if len(form) > 3 and rng.random() < _ISOLATED_RATE:
            yield Example(build_isolated_window(form), part_of_speech, inflections)
        if index and len(form) > 2 and (part_of_speech == "PROPN" or rng.random() < _SENTENCE_INITIAL_RATE):
            initial_window = get_window([form[0].upper() + form[1:], *window[WINDOW_RADIUS + 1 :]], 0)
            yield Example(initial_window, part_of_speech, inflections)
        if has_placeholders and part_of_speech in _PLACEHOLDERS and rng.random() < _PLACEHOLDER_RATE:
            masked_window = [*window[:WINDOW_RADIUS], _PLACEHOLDERS[part_of_speech], *window[WINDOW_RADIUS + 1 :]]
            yield Example(masked_window, part_of_speech, inflections)
