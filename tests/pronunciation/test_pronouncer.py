import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsmill.formats.model_file import pack_model, unpack_model
from newsmill.pronunciation.model import PronunciationModel, get_phonology
from newsmill.pronunciation.phone_sets import PhoneSet
from newsmill.pronunciation.pronouncer import Pronouncer, get_shipped_model
from newsmill.pronunciation.training import align_phones, train_model


def pronounce_word(language, word):
    return Pronouncer(get_shipped_model(language)).pronounce_words([word])[0]


@pytest.mark.parametrize(
    ("language", "word", "expected"),
    [
        ("cs", "hrad", "ɦ r a t"),
        ("cs", "kdo", "ɡ d o"),
        ("cs", "svatba", "s v a d b a"),
        ("cs", "tři", "t r̝̊ ɪ"),
        ("cs", "město", "m ɲ ɛ s t o"),
        ("cs", "banka", "b a ŋ k a"),
        ("cs", "vlk", "v l̩ k"),
        ("cs", "divadlo", "ɟ ɪ v a d l o"),
        ("cs", "politika", "p o l ɪ t ɪ k a"),
        ("cs", "protiklad", "p r o c ɪ k l a t"),
        ("cs", "Googlem", "ɡ uː ɡ l ɛ m"),
        ("cs", "New_York", "ɲ uː j o r k"),
        ("cs", "ODS", "oː d ɛː ɛ s"),
        ("cs", "ods", "oː d ɛː ɛ s"),
        ("cs", "ČNB", "t͡ʃ ɛː ɛ n b ɛː"),
        ("cs", "dph", "d ɛː p ɛː ɦ aː"),
        ("cs", "ÚSTR", "uː ɛ s t ɛː ɛ r"),
        ("cs", "NATO", "n a t o"),
        ("cs", "OPEC", "o p ɛ t͡s"),
        ("cs", "ČEZu", "t͡ʃ ɛ z u"),
        ("cs", "DNES", "d n ɛ s"),
        ("cs", "D1", "d ɛː j ɛ d n a"),
        ("hu", "barátság", "b ɒ r aː t͡ʃː aː ɡ"),
        ("hu", "dobtam", "d o p t ɒ m"),
        ("hu", "asszony", "ɒ sː o ɲ"),
        ("hu", "látja", "l aː cː ɒ"),
        ("hu", "színpad", "s iː m p ɒ d"),
        ("hu", "község", "k ø ʃː eː ɡ"),
        ("hu", "Tóthnak", "t oː t n ɒ k"),
        ("hu", "LMP", "ɛ l ɛ m p eː"),
        ("hu", "SZDSZ", "ɛ z d eː j ɛ s"),
        ("hu", "MÁV", "m aː v"),
        ("hu", "MÁV-val", "m aː vː ɒ l"),
        ("hu", "EU-tól", "ɛ u t oː l"),
        ("hu", "MSZP-s", "ɛ m ɛ s p eː ʃ"),
    ],
)
def test_best_pronunciation(language, word, expected):
    variants, is_guess = pronounce_word(language, word)
    assert (variants[0], is_guess) == (expected, False)


@pytest.mark.parametrize(
    ("language", "word"), [("cs", "Whitaker"), ("cs", "Łukasz"), ("cs", "Москва"), ("hu", "Wycombe")]
)
def test_unknown_foreign_word_is_guess(language, word):
    variants, is_guess = pronounce_word(language, word)
    assert variants
    assert is_guess


@pytest.mark.parametrize("language", ["cs", "hu"])
@settings(derandomize=True, max_examples=150, deadline=None)
@given(word=st.text(max_size=12) | st.text("acdeghilnstyzáčřőCDESZİẞ-'1", max_size=70))
def test_any_word_gets_only_phones_of_inventory(language, word):
    variants = pronounce_word(language, word).variants
    assert set(" ".join(variants).split()) <= set(get_phonology(language).inventory)
    assert variants or not (word.isascii() and word.isalpha())


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_x_sampa_symbols_are_distinct_ascii(language):
    symbols = list(PhoneSet.load("x-sampa", language).symbols.values())
    assert len(set(symbols)) == len(symbols)
    assert "".join(symbols).isascii()


def test_align_phones_assigns_insertions_and_deletions():
    assert align_phones(["a", "", "t", "ɛ"], ["a", "t", "j", "ɛ"]) == ["a", "", "t", "j ɛ"]


def test_trained_model_generalises_edit_and_round_trips():
    references = {f"{onset}atika": [f"{onset} a t ɪ k a"] for onset in "bdfklmnprs"}
    references |= {f"{onset}otil": [f"{onset} o c ɪ l"] for onset in "bdfklmnprs"} | {"gin": ["d ʒ ɪ n"]}
    model = PronunciationModel.from_file(unpack_model(pack_model(train_model("cs", references).to_file())))
    assert model.predict_pronunciations(["vatika", "votil"]) == [["v a t ɪ k a"], ["v o c ɪ l"]]
    assert model.find_exception("Gin") == ["d ʒ ɪ n"]
