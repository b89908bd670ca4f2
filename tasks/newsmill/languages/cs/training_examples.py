"""Synthetic training examples for what Czech treebanks lack: the case of numbers in digits, and foreign names."""

from collections.abc import Iterator, Sequence
from random import Random

from newsmill.morphology.examples import UNSPECIFIED, Example, TaggedToken
from newsmill.morphology.tagger import Inflection, get_window

_UNITS = ("%", "Kč", "km", "mil.", "tis.", "m", "kg")
_MODIFIERS = ("ADJ", "DET")
_NUMERAL_REPEAT_COUNT = 4
_PHRASE_RATE = 0.5
_UNIT_RATE = 0.3
_FOREIGN_NAMES_PER_NAME = 2
_ATTRIBUTE_RATE = 0.15  # An amount is a genitive attribute less often than other noun phrases are.


def _build_example(forms: list[str], index: int, case: str) -> Example:
    return Example(get_window(forms, index), "NUM", (Inflection(case, UNSPECIFIED, UNSPECIFIED),))


def generate_foreign_name_examples(
    tokens: Sequence[TaggedToken], names: Sequence[str], rng: Random
) -> Iterator[Example]:
    """Yield each proper name of `tokens` at the start of a sentence, replaced by some of `names`."""
    for index, token in enumerate(tokens):
        if token.part_of_speech == "PROPN":
            next_forms = [next_token.form for next_token in tokens[index + 1 :]]
            for name in rng.choices(names, k=_FOREIGN_NAMES_PER_NAME):
                yield Example(get_window([name, *next_forms], 0), "PROPN", (Inflection(*[UNSPECIFIED] * 3),))


def is_genitive_plural(token: TaggedToken) -> bool:
    return token.part_of_speech == "NOUN" and token.inflections[0][::2] == ("Gen", "Plur")


def generate_numeral_examples(
    tokens: Sequence[TaggedToken], counted_nouns: Sequence[str], rng: Random
) -> Iterator[Example]:
    """Yield the spelled-out numerals of `tokens` as digits, and some noun phrases replaced by amounts.

    `counted_nouns` are genitive plurals, which follow a number in the nominative, genitive and accusative alike.
    """
    forms = [token.form for token in tokens]
    for index, token in enumerate(tokens):
        case, _, number = token.inflections[0]
        if case in ("", UNSPECIFIED, "Voc") or token.part_of_speech not in ("NUM", "NOUN"):
            continue
        start = index
        while token.part_of_speech == "NOUN" and start and tokens[start - 1].part_of_speech in _MODIFIERS:
            start -= 1
        previous_tag = tokens[start - 1].part_of_speech if start else ""
        if previous_tag == "NUM":
            continue
        if token.part_of_speech == "NUM":
            if token.lemma != "jeden":
                example = _build_example([*forms[:index], "5", *forms[index + 1 :]], index, case)
                yield from [example] * _NUMERAL_REPEAT_COUNT
        elif rng.random() < (_ATTRIBUTE_RATE if case == "Gen" and previous_tag == "NOUN" else _PHRASE_RATE):
            if case in ("Nom", "Gen", "Acc"):
                phrase = [rng.choice(_UNITS if rng.random() < _UNIT_RATE else counted_nouns)]
            else:
                phrase = forms[start : index + 1] if number == "Plur" else [rng.choice(_UNITS)]
            yield _build_example([*forms[:start], "5", *phrase, *forms[index + 1 :]], start, case)
