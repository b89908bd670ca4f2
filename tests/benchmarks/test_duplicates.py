import json
import sys

from benchmarks import duplicates


def build_text(sentence_ids):
    return " ".join(" ".join(f"slovo{number}x{index}" for index in range(12)) + " konec." for number in sentence_ids)


def test_duplicates_benchmark_reports_accuracy_and_scaling(tmp_path, monkeypatch, capsys):
    texts = [build_text(range(start, start + 6)) for start in (0, 0, 10, 20)]
    path = tmp_path / "articles.jsonl"
    path.write_text("".join(json.dumps({"title": "Titulek", "text": text}) + "\n" for text in texts))
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", "")  # Restores the variable, which the benchmark sets.
    monkeypatch.setattr(sys, "argv", ["duplicates", str(path), "--sizes", "10", "--copies", "5"])
    duplicates.main()
    output = capsys.readouterr().out
    assert "| newsmill | 1 | 1.000 | 1.000 | 1 | 0 | 1.000 |" in output
    assert "| datasketch, Jaccard 0.3 | 1 | 1.000 | 1.000 | 1 | 0 | 1.000 |" in output
    assert "| one text, numbered | 5 | 4 |" in output
