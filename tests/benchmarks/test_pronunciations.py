import sys

from benchmarks import pronunciations


def test_pronunciations_benchmark_prints_accuracy(tmp_path, monkeypatch, capsys):
    (path := tmp_path / "test.tsv").write_text("hrad\tɦ r a t\nODS\toː d ɛː ɛ s\n")
    monkeypatch.setattr(sys, "argv", ["pronunciations", f"cs:{path}"])
    monkeypatch.setattr(pronunciations, "measure_cpu_seconds", lambda function: 0.5)
    pronunciations.main()
    assert "| cs | 2 | 0.500 | 0.500 | 1.000 | 1.000 | 1.000 | 4 |" in capsys.readouterr().out
