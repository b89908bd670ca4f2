import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.lemmas import MODELS_DIRECTORY, get_shipped_lemmatiser, lemmatiser, read_lemmatiser


def lemmatise_text(text, language):
    return " ".join(get_shipped_lemmatiser(language).lemmatise([text.split()])[0])


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cs", "Poslanci neschválili návrhy VLÁDY", "poslanec schválit návrh vláda"),
        ("cs", "Lidé řekli nejkrásnějšího", "člověk říci krásný"),
        ("cs", "ve středu 5 . září", "v středa 5 . září"),
        ("cs", "Praze pomohl Zemanovi", "Praha pomoci Zeman"),
        ("cs", "v Praze , v OSTRAVĚ a v Česku", "v Praha , v Ostrava a v Česko"),
        ("cs", "s Merkelovou a Gajdůškovou", "s Merkelová a Gajdůšková"),
        ("cs", "pro EU , ANO , NATO a M . Nováka", "pro EU , ANO , NATO a M . Novák"),
        ("cs", "řekl : „ Vláda jedná “", "říci : „ vláda jednat “"),
        ("cs", "* # 3,5 % km www.vlady.cz vlady@listy.example", "* # 3,5 % km www.vlady.cz vlady@listy.example"),
        ("cs", f"ná\xadvrhy {unicodedata.normalize('NFD', 'vlády')}", "návrh vláda"),
        ("cs", "nemocných neděli neteře s Nečasem", "nemocný neděle neteř s Nečas"),
        ("cs", "nesvobody nezájmu nepřátelství", "nesvoboda nezájem nepřátelství"),
        ("cs", "nebezpečných nepřátel a nevelkých", "nebezpečný nepřítel a velký"),
        ("hu", "nyolcvanhat ötvenhat százhat", "nyolcvanhat ötvenhat százhat"),
        ("hu", "Budapesten a legszebb házakban", "Budapest a szép ház"),
        ("hu", "az EU-ban Orbánnal és a KORMÁNYNAK", "az EU Orbán és a kormány"),
        ("en", "The mice were running", "the mouse be run"),
        ("xx", "Some WORDS", "some words"),
    ],
)
def test_shipped_lemmatiser_returns_expected_lemmas(language, text, expected):
    assert lemmatise_text(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "index", "expected"),
    [
        ("cs", "jednání se starostou", 1, "s"),
        ("cs", "vláda se rozhodla", 1, "se"),
        ("hu", "a Pécsen tartott konferencián", 2, "tartott"),
        ("hu", "a miniszter beszédet tartott .", 3, "tart"),
    ],
)
def test_lemmatiser_disambiguates_by_context(language, text, index, expected):
    assert lemmatise_text(text, language).split()[index] == expected


TOKENS = st.text(max_size=80) | st.sampled_from(["se", "je", "Vlády", "ne", "nej", "İİ", "ß", ".", "starostou"])


@pytest.mark.parametrize("language", ["cs", "hu", "en"])
@given(sentences=st.lists(st.lists(TOKENS, max_size=5), max_size=4))
def test_lemmas_are_independent_of_batch(language, sentences):
    batch_lemmas = get_shipped_lemmatiser(language).lemmatise(sentences)
    assert batch_lemmas == [get_shipped_lemmatiser(language).lemmatise([tokens])[0] for tokens in sentences]
    for tokens, lemmas in zip(sentences, batch_lemmas, strict=True):
        assert all(lemma or not token for token, lemma in zip(tokens, lemmas, strict=True))


def test_word_cache_is_bounded_and_thread_safe(monkeypatch):
    monkeypatch.setattr(lemmatiser, "MAX_CACHE_ENTRIES", 10)
    czech_lemmatiser = read_lemmatiser(MODELS_DIRECTORY / "cs.model", "cs")
    with ThreadPoolExecutor(4) as pool:
        lemmas = list(pool.map(lambda number: czech_lemmatiser.lemmatise([["vlády", str(number)]]), range(60)))
    assert lemmas == [[["vláda", str(number)]] for number in range(60)]
    assert czech_lemmatiser._word_ids.id_count <= 12


def test_interrupted_call_leaves_cache_consistent():
    def yield_then_interrupt():
        yield ["parlamentech"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        get_shipped_lemmatiser("cs").lemmatise(yield_then_interrupt())
    assert lemmatise_text("senátech parlamentech", "cs") == "senát parlament"


def test_shipped_models_meet_size_and_import_limits():
    assert sum(path.stat().st_size for path in MODELS_DIRECTORY.iterdir()) < 8_000_000
    code = """import sys, newsmill.lemmas as lemmas
lemmas.get_shipped_lemmatiser("hu").lemmatise([["házak"]])
print({"numba", "scipy", "simplemma", "sqlalchemy"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
