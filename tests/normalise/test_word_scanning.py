import re

from hypothesis import given
from hypothesis import strategies as st

from newsmill.normalise.word_scanning import PhraseFilter, strip_non_words

WORD = re.compile(r"[^\W\d_]+(?:[-'’_][^\W\d_]+)*")
SENTENCES = st.text("ař -'’_.1", max_size=12) | st.text(st.characters(exclude_characters="\n"))


def test_strip_non_words_keeps_joiners_only_between_letters():
    sentences = ["„Je-li O’Neill v New_Yorku,“ - řekl.", "", "-a- b--c"]
    assert strip_non_words(sentences) == ["Je-li O’Neill v New_Yorku řekl", "", "a b c"]


@given(st.lists(SENTENCES, max_size=4))
def test_strip_non_words_matches_reference_regex(sentences):
    assert strip_non_words(sentences) == [" ".join(WORD.findall(sentence)) for sentence in sentences]


def test_phrase_filter_rejects_sentences_without_phrase():
    sentences = ["", "Letí do New Yorku.", "New je nový.", "vyjímka", "vyjímkami a vyjmíka", "a, a priori"]
    assert PhraseFilter(["New Yorku", "vyjímka", "a priori"]).find_candidates(sentences) == {1, 3, 5}
    assert PhraseFilter([]).find_candidates(sentences) == set()


@given(st.lists(SENTENCES, max_size=4), SENTENCES, SENTENCES, st.lists(SENTENCES, min_size=1, max_size=3))
def test_phrase_filter_has_no_false_negatives(other_sentences, prefix, suffix, phrases):
    assert len(other_sentences) in PhraseFilter(phrases).find_candidates(
        [*other_sentences, f"{prefix} {phrases[-1]} {suffix}", *other_sentences]
    )
