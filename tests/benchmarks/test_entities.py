import gzip
from functools import partial

import pytest
from typer.testing import CliRunner

from benchmarks import entities
from newsmill.entities.taggers import train_model
from tests.entities.examples import CONLL


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    # Loading simplemma's dictionary would take most of the time.
    monkeypatch.setattr(entities, "train_model", partial(train_model, use_dictionary=False))
    (directory := tmp_path / "hu_tiny").mkdir()
    for split_name in ("train", "test"):
        (directory / f"{split_name}.conll.gz").write_bytes(gzip.compress(CONLL.encode()))
    return directory


def run_benchmark(*arguments):
    return CliRunner().invoke(entities.app, list(map(str, arguments)), catch_exceptions=False).output


def test_accuracy_benchmark_prints_f1_per_corpus(corpus):
    assert "| hu_tiny | 1.000 | 1.000 |" in run_benchmark("accuracy", corpus)


def test_shipped_benchmark_prints_f1_and_pos_accuracy(corpus, tmp_path):
    empty_columns = "\t_" * 6
    (pos_path := tmp_path / "pos.conllu").write_text(f"1\tA\ta\tDET{empty_columns}\n2\tház\tház\tNOUN{empty_columns}\n")
    output = run_benchmark("shipped", pos_path, corpus)
    assert "| hu_tiny | " in output
    assert "Part-of-speech accuracy: 1.000" in output


def test_paper_benchmark_prints_every_method_and_writes_plot(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(entities, "FEATURE_COUNTS", (20,))
    output = run_benchmark("paper", corpus, "--plot", tmp_path / "plot.svg")
    assert "| baseline |  | 1.000 | 1.000 |" in output
    assert all(f"| {method} | 20 | " in output for method in ("tree", "mlp", "svm"))
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_speed_benchmark_prints_both_taggers(corpus):
    output = run_benchmark("speed", corpus, corpus / "test.conll.gz")
    assert "| newsmill | 1.000 | " in output
    assert "| CRFsuite | 1.000 | " in output
