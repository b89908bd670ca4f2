import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.entities.base_forms import AnnotatedSentence, build_entities
from newsmill.entities.declension import Case, Gender, load_declension
from newsmill.entities.inflection import generate_mention_keys, make_mention_key
from newsmill.entities.tags import Span
from newsmill.languages.resources import load_toml
from newsmill.lemmas import get_shipped_lemmatiser
from newsmill.normalise import tokenise
from newsmill.records import Entity

ENTITY_CASES = [
    ("hu", "LOC", "Budapesten", "Budapest", "Budapest"),
    ("hu", "LOC", "Buda\xadpesten", "Buda\xadpest", "Buda\xadpest"),
    ("hu", "LOC", "Győrött", "Győr", "Győr"),
    ("hu", "LOC", "Sopron", "Sopron", "Sopron"),
    ("hu", "LOC", "Prágában", "Prága", "Prága"),
    ("hu", "LOC", "Egyesült Államokban", "egyesült állam", "Egyesült Államok"),
    ("hu", "ORG", "MTI-nek", "mti", "MTI"),
    ("hu", "ORG", "OTP Bankkal", "OTP bank", "OTP Bank"),
    ("cs", "LOC", "Praze", "Praha", "Praha"),
    ("cs", "LOC", "České republice", "český republika", "Česká republika"),
    ("cs", "LOC", "Spojených státech", "spojený stát", "Spojené státy"),
    ("cs", "ORG", "Ministerstvu financí", "ministerstvo finance", "Ministerstvo financí"),
    ("cs", "PER", "Václavu Havlovi", "Václav Havel", "Václav Havel"),
    ("cs", "PER", "Evou Novákovou", "Eva Nováková", "Eva Nováková"),
]


@pytest.mark.parametrize(("language", "kind", "surface_form", "lemmas", "base_form"), ENTITY_CASES)
def test_inflected_entity_maps_to_base_form_and_mention_key(language, kind, surface_form, lemmas, base_form):
    words = surface_form.split()
    sentence = AnnotatedSentence(0, words, lemmas.split(), [Span(0, len(words), kind)])
    assert [entity.base for entity in build_entities(surface_form, [sentence], language)] == [base_form]
    assert make_mention_key(base_form) in generate_mention_keys(surface_form.upper().replace("\xad", ""))


def test_build_entities_locates_repeated_token_and_preserves_spacing():
    tokens = ["AT", "és", "AT", "&", "T", "Bank"]
    sentence = AnnotatedSentence(4, tokens, tokens, [Span(2, 6, "ORG")])
    assert build_entities("AT. AT és AT&T\u00a0 Bank", [sentence], "hu") == [Entity(10, 20, "ORG", "AT&T Bank")]


def build_marked_entities(marked_text, kind="PER", language="cs"):
    """Return the entities of `marked_text`, in which each name is in square brackets."""
    tokens, spans = [], []
    for index, part in enumerate(parts := re.split(r"[][]", marked_text)):
        start = len(tokens)
        tokens += tokenise(part, language)
        if index % 2:
            spans.append(Span(start, len(tokens), kind))
    (lemmas,) = get_shipped_lemmatiser(language).lemmatise([tokens])
    return build_entities("".join(parts), [AnnotatedSentence(0, tokens, lemmas, spans)], language)


@pytest.mark.parametrize(
    ("kind", "marked_text", "expected"),
    [
        ("PER", "řekl [Kozina]", "Kozina"),
        ("PER", "podle [Jana Koziny]", "Jan Kozina"),
        ("PER", "podle [Petra Fialy]", "Petr Fiala"),
        ("PER", "řekla [Petra Fialová]", "Petra Fialová"),
        ("PER", "návrh ministra [Františka Filipa]", "František Filip"),
        ("PER", "s [Angelou Merkelovou]", "Angela Merkelová"),
        ("PER", "proti [Ursule von der Leyenové]", "Ursula von der Leyenová"),
        ("PER", "podle [Johna Kerryho]", "John Kerry"),
        ("PER", "kvůli [Jiřímu Černému]", "Jiří Černý"),
        ("PER", "[Havlův] projev", "Havel"),
        ("PER", "většina [Poláků]", "Poláci"),
        ("LOC", "v [Karlových Varech]", "Karlovy Vary"),
        ("LOC", "v [New Yorku]", "New York"),
        ("LOC", "v [Jablonci nad Nisou]", "Jablonec nad Nisou"),
        ("LOC", "do [Budapešti]", "Budapešť"),
        ("LOC", "v [Peru]", "Peru"),
        ("LOC", "na [Jesenicku]", "Jesenicko"),
        ("ORG", "mluvčí [Českých drah]", "České dráhy"),
        ("ORG", "[České dráhy] zdraží", "České dráhy"),
        ("ORG", "v [Bílém domě]", "Bílý dům"),
        ("ORG", "na [Univerzitě Karlově]", "Univerzita Karlova"),
        ("ORG", "v [Radě Evropy]", "Rada Evropy"),
        ("ORG", "podle [Deutsche Bank]", "Deutsche Bank"),
        ("ORG", "od [NASA]", "NASA"),
    ],
)
def test_czech_name_is_converted_to_nominative(kind, marked_text, expected):
    assert [entity.base for entity in build_marked_entities(marked_text, kind)] == [expected]


@pytest.mark.parametrize(
    ("language", "marked_text", "expected"),
    [
        ("cs", "řekl [Jan Kozina], podle [Koziny], proti [Kozinovi], verze [Kozina]", [("Kozina", "Jan Kozina")] * 3),
        ("cs", "řekl [Oleg Kozin], podle [Kozina], proti [Kozinovi]", [("Kozin", "Oleg Kozin")] * 2),
        ("cs", "řekl [Jan Novák] a [Nováková], podle [Nováka]", [("Nováková", None), ("Novák", "Jan Novák")]),
        (
            "cs",
            "[Jan Novák], [Novák], [Petr Novák], [Novák]",
            [("Novák", "Jan Novák"), ("Petr Novák", None), ("Novák", "Petr Novák")],
        ),
        ("hu", "[Orbán Viktor] szerint [Orbánnak]", [("Orbán", "Orbán Viktor")]),
        ("hu", "[Joe Bidennel] és [Bident], [Biden]", [("Biden", "Joe Biden")] * 2),
    ],
)
def test_other_mentions_determine_base_form_and_full_name(language, marked_text, expected):
    entities = build_marked_entities(marked_text, language=language)
    assert [(entity.base, entity.full_name) for entity in entities[1:]] == expected


def test_generated_forms_are_analysed_to_their_nominative():
    nouns = load_declension("cs").nouns
    for surname in load_toml("cs", "name_words.toml")["surnames"].split():
        if paradigm := nouns.find_paradigm(surname, [Gender.ANIMATE, Gender.FEMININE]):
            for case in Case:
                for form in paradigm.decline_word(surname, case):
                    assert any(base == surname and case in cases for base, cases, _ in nouns.analyse_word(form))


@given(
    st.lists(st.text("aáeěiíoůyvchkKAİ-.1\xad", min_size=1, max_size=8), min_size=1, max_size=9),
    st.sampled_from(["PER", "LOC", "ORG"]),
    st.sampled_from(["cs", "hu", "sk"]),
)
def test_any_span_gets_offsets_and_base_form_with_same_word_count(words, kind, language):
    text = " ".join(words)
    (entity,) = build_entities(text, [AnnotatedSentence(0, words, words, [Span(0, len(words), kind)])], language)
    assert (entity.start, entity.end, len(entity.base.split())) == (0, len(text), len(words))
