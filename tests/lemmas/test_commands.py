import gzip
import tracemalloc
from dataclasses import replace
from itertools import product

import pytest

from newsmill.formats.model_file import read_model, write_model
from newsmill.jobs.corpus.search import search_articles
from newsmill.jobs.export.selection import SelectionRequest
from newsmill.jobs.topics.training_data import read_classifier_inputs
from newsmill.lemmas import MODELS_DIRECTORY, get_shipped_lemmatiser
from newsmill.normalise import tokenise
from newsmill.records import LEMMAS, Article
from newsmill.store.layers import read_layer
from tests.support import add_articles, run_all_stages

EMPTY_COLUMNS = "\t_" * 7


def format_conllu(*sentences):
    return "".join(
        "".join(f"{index}\t{form}\t{lemma}{EMPTY_COLUMNS}\n" for index, (form, lemma) in enumerate(pairs, 1)) + "\n"
        for pairs in sentences
    )


@pytest.fixture
def treebank(tmp_path):
    """A synthetic language: -ek is a plural, un- negates, and `saw` is a noun only after `the`."""
    stems = ["".join(letters) for letters in product("bdgklm", "aio", "prst", "a")]
    sentences = [
        pairs
        for stem in stems
        for pairs in (
            [(stem + "ek", stem), ("saw", "see")],
            [("the", "the"), ("saw", "saw"), (f"un{stem}ni", stem + "r")],
        )
    ]
    (path := tmp_path / "train.conllu").write_text(format_conllu(*sentences))
    return path


def test_lemmatise_writes_one_line_per_input_line(newsmill, tmp_path):
    (path := tmp_path / "text.gz").write_bytes(gzip.compress("Vláda jednala.\r\n\r\n# v Praze".encode()))
    assert newsmill("lemmatise", "--lang", "cs", path).out == "vláda jednat .\n\n# v Praha\n"


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_lemmatise_lines_matches_article_tokenisation(language):
    line = "  2024. május 3-án 1,5 %-kal,  např. www.a.cz „Ano“ ... stb."
    lemmatiser = get_shipped_lemmatiser(language)
    expected = " ".join(lemmatiser.lemmatise([tokenise(line, language)])[0])
    assert lemmatiser.lemmatise_lines([line], language).decode() == expected + "\n"


@pytest.mark.parametrize("name", ["a.conllu", "A.CONLLU", "a.txt"])
def test_lemmatise_changes_only_conllu_lemma_column(newsmill, tmp_path, name):
    text = f"# text = x\n1-2\taby\t_{EMPTY_COLUMNS}\n1\tvlády\t{{}}\tNOUN\t_\t_\t0\troot\t_\t_\n"
    text += f"1.1\tje\t_{EMPTY_COLUMNS}\n\n"
    (path := tmp_path / name).write_text(text.format("old"))
    assert newsmill("lemmatise", "--lang", "cs", path).out == text.format("vláda")


def test_trained_model_generalises_suffixes_prefixes_and_context(newsmill, tmp_path, treebank):
    assert newsmill("train", "lemmas", treebank, "--lang", "xx", "--out", tmp_path / "m").code == 0
    (path := tmp_path / "text").write_text("zuvaek saw\nthe saw unzuvani\n")
    assert newsmill("lemmatise", "--lang", "xx", "--model", tmp_path / "m", path).out == "zuva see\nthe saw zuvar\n"
    assert "was trained for xx" in newsmill("lemmatise", "--lang", "cs", "--model", tmp_path / "m", path).err


@pytest.mark.parametrize(
    "pairs", [[("went", "go")], [("went", "go"), *[(f"w{index}ent",) * 2 for index in range(2000)]]]
)
def test_train_accepts_single_pair_or_word_list(newsmill, tmp_path, pairs):
    (path := tmp_path / "one.conllu").write_text(format_conllu(pairs))
    assert newsmill("train", "lemmas", path, "--lang", "xx", "--out", tmp_path / "m").code == 0
    (path := tmp_path / "text").write_text("went home\n")
    assert newsmill("lemmatise", "--lang", "xx", "--model", tmp_path / "m", path).out == "go home\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 psi pes _ _ _ _ _ _ _", "line 2: expected 10 tab-separated CoNLL-U columns, but found 1"),
        (f"x\tpsi\tpes{EMPTY_COLUMNS}", "line 2: the ID column must be a word index, but is 'x'"),
        (f"2\t\tpes{EMPTY_COLUMNS}", "line 2: the FORM column is empty"),
        (f"2\tpsi\t_{EMPTY_COLUMNS}", "no words with lemmas"),
    ],
)
def test_train_reports_line_and_cause_for_malformed_file(newsmill, tmp_path, line, cause):
    (path := tmp_path / "bad.conllu").write_text(f"1\ta\t_{EMPTY_COLUMNS}\n{line}\n")
    result = newsmill("train", "lemmas", path, "--lang", "xx", "--out", tmp_path / "m")
    assert (result.code, cause in result.err, (tmp_path / "m").exists()) == (1, True, False)


@pytest.mark.parametrize(("meta", "message"), [({"version": 99}, "newer newsmill"), ({"rules": []}, "corrupt")])
def test_lemmatise_rejects_newer_or_corrupt_model(newsmill, tmp_path, meta, message):
    model = read_model(MODELS_DIRECTORY / "cs.model")
    write_model(tmp_path / "m", replace(model, meta={**model.meta, **meta}))
    assert message in newsmill("lemmatise", "--lang", "cs", "--model", tmp_path / "m", tmp_path / "m").err


def test_lemmatise_stage_uses_stored_model(newsmill, db, treebank):
    [page_id] = add_articles(db, {"https://a.example/1": Article("T", "zuvaek saw", "xx")}).values()
    assert read_layer(db, LEMMAS, [page_id]) == {page_id: [["zuvaek", "saw"]]}
    db.commit()
    assert newsmill("train", "lemmas", treebank, "--lang", "xx").code == 0
    run_all_stages()
    assert read_layer(db, LEMMAS, [page_id]) == {page_id: [["zuva", "see"]]}


@pytest.mark.parametrize("language", ["cs", "hu"])
def test_lemmatise_lines_bounds_memory_for_long_line(language):
    lines = ["vlády", "Vlády jednaly 3-án, např. na www.a.cz. " * 10_000, "", "v Praze"]
    lemmatiser = get_shipped_lemmatiser(language)
    expected = [" ".join(lemmas) for lemmas in lemmatiser.lemmatise(tokenise(line, language) for line in lines)]
    tracemalloc.start()
    output = lemmatiser.lemmatise_lines(lines, language)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert output.decode().splitlines() == expected
    assert peak_bytes < 40 * len(lines[1])
    assert lemmatiser.lemmatise_lines(["\t" * 200_000], language) == b"\n"


def test_search_and_classifier_lemmatise_titles_with_stored_model(newsmill, db, treebank):
    assert newsmill("train", "lemmas", treebank, "--lang", "xx").code == 0
    [page_id] = add_articles(db, {"https://a.example/1": Article("zuvaek", "the saw", "xx")}).values()
    assert [hit.page_id for hit in search_articles(db, "zuva", SelectionRequest("xx"), 10)] == [page_id]
    assert read_classifier_inputs(db, [page_id], "xx")[page_id].title_lemmas == ["zuva"]


def test_title_only_lemma_change_updates_search_and_topics(newsmill, db, treebank):
    [page_id] = add_articles(db, {"https://a.example/1": Article("zuvaek", "the the", "xx")}).values()
    original_lemmas = dict(read_layer(db, LEMMAS, [page_id]))
    assert search_articles(db, "zuva", SelectionRequest("xx"), 10) == []
    db.commit()
    assert newsmill("train", "lemmas", treebank, "--lang", "xx").code == 0
    assert run_all_stages()["classify"] == {"done": 1}
    assert read_layer(db, LEMMAS, [page_id]) == original_lemmas
    assert [hit.page_id for hit in search_articles(db, "zuva", SelectionRequest("xx"), 10)] == [page_id]
