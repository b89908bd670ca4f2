from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.formats.conllu import read_blocks
from newsmill.formats.model_file import pack_model, unpack_model
from newsmill.languages.casing import train_casing_tables
from newsmill.languages.cs.training_examples import generate_foreign_name_examples, generate_numeral_examples
from newsmill.languages.verbalisation import get_verbaliser
from newsmill.morphology.examples import generate_examples, parse_tagged_tokens
from newsmill.morphology.tagger import (
    WINDOW_RADIUS,
    Inflection,
    Tagger,
    extract_spelling_features,
    extract_window,
    get_window,
    split_context,
)
from newsmill.morphology.training import train_tagger


def parse_sentence(*words):
    """Parse `words`, each a form, a part of speech and features, through CoNLL-U."""
    lines = [
        f"{index}\t{form}\t{form}\t{tag}\t_\t{features}\t_\t_\t_\t_"
        for index, (form, tag, features) in enumerate(map(str.split, words), 1)
    ]
    return parse_tagged_tokens(next(read_blocks(lines, "test")))


@pytest.mark.parametrize(
    ("language", "sentence", "word", "part_of_speech", "inflection"),
    [
        ("cs", "Přišel bez ženy.", "ženy", "NOUN", ("Gen", "Fem", "Sing")),
        ("cs", "Tyto ženy pracují.", "ženy", "NOUN", ("Nom", "Fem", "Plur")),
        ("cs", "Vláda dnes jednala.", "jednala", "FIN", ("", "", "")),
        ("hu", "A házakban laknak.", "házakban", "NOUN", ("Ine", "", "Plur")),
        ("hu", "Tegnap Szegeden jártunk.", "Szegeden", "PROPN", ("Sup", "", "Sing")),
    ],
)
def test_shipped_tagger_tags_word_in_context(language, sentence, word, part_of_speech, inflection):
    tagger, tokens = get_verbaliser(language).get_tagger(), split_context(sentence)
    window = get_window(tokens, tokens.index(word))
    assert (tagger.tag_part_of_speech(window), tagger.tag_inflection(window)) == (part_of_speech, inflection)


def test_trained_tagger_learns_case_from_context():
    sentences = [
        parse_sentence("bez ADP Case=Gen", "ženy NOUN Case=Gen|Gender=Fem|Number=Sing"),
        parse_sentence("ženy NOUN Case=Nom|Gender=Fem|Number=Plur", "pracují VERB VerbForm=Fin"),
    ]
    rng = Random(0)
    examples = [example for tokens in sentences * 50 for example in generate_examples(tokens, rng, True)]
    model = unpack_model(pack_model(train_tagger(examples, extract_spelling_features, "cs", 30)))
    tagger = Tagger(model, extract_spelling_features)
    assert tagger.tag_inflection(get_window(["bez", "ženy"], 1)) == ("Gen", "Fem", "Sing")
    assert tagger.tag_inflection(get_window(["ženy", "pracují"], 0)) == ("Nom", "Fem", "Plur")
    assert tagger.has_finite_verb(["ženy", "pracují"])
    assert not tagger.has_finite_verb(["bez", "ženy"])


def test_parse_tagged_tokens_joins_full_stop_and_expands_alternatives():
    ordinal, pronoun, full_stop = parse_sentence(
        "3 NUM _", ". PUNCT _", "jím PRON Case=Ins|Gender=Fem,Neut", ". PUNCT _"
    )
    assert (ordinal.form, full_stop.form) == ("3.", ".")
    assert pronoun.inflections == (Inflection("Ins", "Fem", "*"), Inflection("Ins", "Neut", "*"))


def test_synthetic_examples_replace_numeral_and_name():
    tokens = parse_sentence("Novák PROPN Case=Nom", "s ADP Case=Ins", "pěti NUM Case=Ins", "psy NOUN Case=Ins")
    numeral_example = next(generate_numeral_examples(tokens, ["lidí"], Random(0)))
    assert numeral_example.window == get_window(["Novák", "s", "5", "psy"], 2)
    assert numeral_example.inflections[0].case == "Ins"
    name_example = next(generate_foreign_name_examples(tokens, ["Smith"], Random(0)))
    assert name_example.window == get_window(["Smith", "s", "pěti", "psy"], 0)


@given(st.text(max_size=200), st.integers(0, 200))
def test_extract_window_centres_token(text, offset):
    window = extract_window(text, offset, offset + 1, "token")
    assert len(window) == 2 * WINDOW_RADIUS + 1
    assert window[WINDOW_RADIUS] == "token"
    assert all(map(extract_spelling_features, window))


def test_train_casing_tables_separates_proper_names_from_common_words():
    tables = train_casing_tables([("Pécsen", "Pécs", "PROPN"), ("Házak", "ház", "NOUN")], ["alma", "Győr"], "hu")
    assert tables.meta == {"common": "alma ház házak", "names": "győr pécs pécsen"}
