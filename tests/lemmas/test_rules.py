import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.formats.conllu import read_blocks
from newsmill.lemmas.czech_conventions import PairConverter, correct_dictionary
from newsmill.lemmas.hashing import HashedWords, RowTable, compute_keys
from newsmill.lemmas.induction import induce_rule

WORDS = st.text("neažb", min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("form", "lemma", "rule"),
    [
        ("neschválili", "schválit", ("ne", "li", "t")),
        ("nesli", "nést", ("", "esli", "ést")),
        ("je", "být", ("", "je", "být")),
    ],
)
def test_induce_rule_preserves_longest_stem(form, lemma, rule):
    assert induce_rule(form, lemma, ["ne", "nej"]) == rule


@given(WORDS, WORDS)
def test_induced_rule_transforms_form_into_lemma(form, lemma):
    prefix, old_suffix, new_suffix = induce_rule(form, lemma, ["ne"])
    assert form.removeprefix(prefix).removesuffix(old_suffix) + new_suffix == lemma


@given(WORDS, WORDS, WORDS)
def test_span_hash_is_independent_of_offset(preceding_word, stem, ending):
    hashed_words = HashedWords([preceding_word, stem, ending, stem + ending])
    assert (
        hashed_words.hash_spans(hashed_words.starts[1:2], hashed_words.ends[1:2], hashed_words.hashes[2:3])
        == hashed_words.hashes[3]
    )


@given(st.sets(st.integers(0, 2**64 - 1), max_size=30), st.integers(0, 30))
def test_row_table_returns_zeros_for_absent_hashes(hash_values, stored_count):
    hashes = np.array(sorted(hash_values), np.uint64)
    hashes = hashes[np.unique(compute_keys(hashes), return_index=True)[1]]
    values = np.arange(1, len(hashes) + 1)
    table = RowTable.from_hashes(hashes[:stored_count], values[:stored_count, None])
    assert table.get_rows(hashes)[:, 0].tolist() == np.where(values <= stored_count, values, 0).tolist()


def test_rebuild_reads_only_freely_licensed_treebanks():
    empty_columns = "\t_" * 7
    lines = [
        "# treebank = Czech-PDTC",
        f"1\tpsi\tpes{empty_columns}",
        "",
        "# treebank = Czech-CAC",
        f"1\t#\t&camount;{empty_columns}",
    ]
    blocks = [block for block in read_blocks(lines, "both") if block.is_freely_licensed]
    assert list(map(PairConverter({}).convert, blocks)) == [[("#", "#")]]


def test_pair_converter_corrects_automatic_lemmas():
    words = ["všech všechen DET", "nemocných mocný ADJ", "nerovnost rovnost NOUN", "dat dato NOUN", "psi pes NOUN"]
    lines = ["\t".join(["1", *word.split(), *"_" * 6]) for word in words]
    pairs = PairConverter({"dat": "datum"}).convert(next(read_blocks(lines, "automatic")))
    assert pairs == [("všech", "všechno"), ("nemocných", "nemocný"), ("psi", "pes")]


def test_czech_dictionary_keeps_feminine_surnames_as_lemmas():
    dictionary = correct_dictionary({"Rusovi": "Rus", "Rusová": "Rus", "Rusové": "Rus"}, [])
    assert dictionary.items() >= {"Rusovi": "Rus", "Rusová": "Rusová", "Rusovou": "Rusová", "Rusové": "Rus"}.items()
