import json
import tracemalloc
from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsmill.summaries import summarise
from newsmill.summaries.scores import compute_lexrank_scores, compute_tfidf_scores

METHODS = ["news", "tfidf", "lexrank"]
FLOOD = [
    "Povodeň v pondělí zaplavila centrum města Písek a řeka Otava dál stoupá.",
    "Foto: archiv",
    "Povodeň v pondělí zaplavila centrum města Písek a řeka Otava stoupá.",
    "Hasiči kvůli povodni odvezli z centra města čtyřicet obyvatel.",
    "Přihlaste se k odběru našeho pravidelného týdenního zpravodaje.",
    "Řeka Otava má podle hasičů ve městě Písek kulminovat v úterý.",
]


def test_tfidf_matches_paper_formula():
    # N = 3. "a" is in every sentence, "b" in two, "c" and "d" in one. The first sentence's highest count is 2.
    sentences = [["a", "b", "b", "c", "."], ["a", "B", "."], ["a", "a", "a", "d"]]
    expected = [1 / 2 * 0 + 2 / 2 * log(3 / 2) + 1 / 2 * log(3), log(3 / 2), 1 / 3 * log(3)]
    assert compute_tfidf_scores(sentences) == pytest.approx(expected)
    assert summarise(sentences, 2, "tfidf") == [0, 1]


def test_lexrank_matches_dense_solution():
    sentences = [list(letters) for letters in ("ab", "bc", "bcd", "de", "ae")]
    incidence = np.array([[term in sentence for term in "abcde"] for sentence in sentences])
    vectors = incidence * np.log(5 / incidence.sum(axis=0))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors.T - np.eye(5)
    expected = np.linalg.solve(np.eye(5) - 0.85 * cosines / cosines.sum(axis=0), np.full(5, 0.15))
    assert compute_lexrank_scores(sentences) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
@given(st.lists(st.lists(st.sampled_from(["voda", "řeka", "EU", ".", ""]), max_size=4), max_size=8), st.integers(1, 6))
def test_summarise_respects_limit_and_sentence_order(method, sentences, limit):
    indices = summarise(sentences, limit, method)
    assert indices == sorted(set(indices) & set(range(len(sentences))))
    assert len(indices) == min(limit, len(sentences))


@pytest.mark.parametrize("method", METHODS)
def test_summarise_uses_subquadratic_memory(method):
    sentences = [["zápas", f"hráč{index % 30}", f"minuta{index}", "."] for index in range(5000)]
    tracemalloc.start()
    indices = summarise(sentences, 5, method)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(indices) == 5
    assert peak_bytes < 5000**2 / 2


def test_default_method_skips_captions_redundancy_and_boilerplate(newsmill, tmp_path):
    rows = [{"id": 7, "title": "Povodeň", "text": "\n".join(FLOOD)}, {"text": ""}]
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    output = newsmill("summarise", "--lang", "cs", "--sentences", 3, path).out
    assert list(map(json.loads, output.splitlines())) == [
        rows[0] | {"summary": [FLOOD[0], FLOOD[3], FLOOD[5]]},
        {"text": "", "summary": []},
    ]
