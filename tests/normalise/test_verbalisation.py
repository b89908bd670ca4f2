import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.normalise import normalise, normalise_texts, verbalise_texts

SPOKEN_TEXT_PATTERN = re.compile(r"(?:[^\W\d]+(?:[-'’ ][^\W\d]+)*)?")
LANGUAGES = st.sampled_from(["cs", "hu"])
FRAGMENTS = """0 1 2 3 7 10 12 25 31 000 05 1999 2024 123456789012345678 . . , : - – / % § $ € + x ° ² ½ ٣ ① Ⅳ _ ' (
    " v se na od do až a Kč mil. km/h min.
    let letý krát září IV. I. tzv. Ing. Karla č. május án jén es kor Ft Kft. pl. \u0301
    nám. hl. m. n. L. Ústí Č. Budějovice p. por. ml. V. XIX Jan Letní ezer rendű tých .- ‰ gen. de."""
NEWS_TEXTS = st.lists(st.sampled_from([*FRAGMENTS.split(), *" " * 25]), max_size=14).map("".join)
NUMBER_TEMPLATES = {
    "cs": [
        "{}",
        "s {} lidmi",
        "{}. místo",
        "{} Kč",
        "3,{}",
        "{},5 %",
        "{}letý",
        "3:{}",
        "A{}",
        "1/{}",
        "v 8.{}",
        "5-{}",
    ],
    "hu": ["{}", "{}-ben", "{}. hely", "{} Ft", "3,{}", "{}%-kal", "május {}.", "3:{}", "A{}", "1/{}", "8.{}", "5-{}"],
}


def verbalise_text(text, language="cs"):
    return " ".join(sentence.spoken for sentence in normalise(text, language))


@settings(max_examples=1000)
@given(NEWS_TEXTS | st.text(), LANGUAGES)
def test_spoken_text_contains_only_words(text, language):
    for sentence in normalise(text, language):
        assert SPOKEN_TEXT_PATTERN.fullmatch(sentence.spoken)
        assert not any(character.isnumeric() and not character.isalpha() for character in sentence.spoken)


@settings(max_examples=500)
@given(st.data(), LANGUAGES, st.from_regex(r"[1-9][0-9]{0,17}", fullmatch=True))
def test_normalise_drops_no_digit(data, language, number):
    """Mutating any digit must change the output; otherwise that digit was dropped."""
    template, index = data.draw(st.sampled_from(NUMBER_TEMPLATES[language])), data.draw(st.integers(0, len(number) - 1))
    mutated_number = number[:index] + str(int(number[index]) % 9 + 1) + number[index + 1 :]
    assert verbalise_text(template.format(number), language) != verbalise_text(
        template.format(mutated_number), language
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("ne\xadmoc a z\u030cena", "nemoc a žena"),
        ("٣ roky a １２ dní", "tři roky a dvanáct dní"),
        ("10² a H₂O", "deset dva a H dva O"),
        ("snake_case, je-li - ano", "snake case je-li ano"),
        ("--- * ---", ""),
    ],
)
def test_normalise_folds_unicode_variants(written, expected):
    assert verbalise_text(written) == expected


@pytest.mark.parametrize(
    ("language", "written", "expected"),
    [
        ("cs", "Vláda jednala. Praha čeká.", "vláda jednala Praha čeká"),
        ("cs", "Řekl: „Vláda padla.“", "řekl vláda padla"),
        ("cs", "Přišel pan Kovář. Kovář mlčel.", "přišel pan Kovář Kovář mlčel"),
        ("cs", "Evropská unie a NATO.", "Evropská unie a NATO"),
        ("cs", "VLÁDA SCHVÁLILA ROZPOČET ČR", "vláda schválila rozpočet ČR"),
        ("hu", "Budapesten esik. Tegnap sütött.", "Budapesten esik tegnap sütött"),
    ],
)
def test_normalise_lowercases_first_word_unless_proper_name(language, written, expected):
    assert verbalise_text(written, language) == expected


def test_normalise_keeps_digits_without_number_grammar():
    assert verbalise_text("The bus costs $2.50. London waits.", "en") == "the bus costs 2.50 London waits"


def test_normalise_is_independent_of_batching():
    texts = ["Kovář mlčel.", "", "Přišel pan Kovář se 2 psy."]
    assert normalise_texts(texts, "cs") == [normalise(text, "cs") for text in texts]
    assert verbalise_texts(texts, "cs") == [" ".join(verbalise_text(text).split()) for text in texts]


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_long_number_is_verbalised_digit_by_digit(language):
    assert len(verbalise_text("7" * 10_000, language).split()) == 10_000
