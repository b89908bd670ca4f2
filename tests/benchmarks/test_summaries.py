import json

import pytest

from benchmarks.summaries import main

SENTENCES = ["Povodeň zaplavila centrum města.", "Hasiči odvezli čtyřicet obyvatel.", "Řeka Otava dál stoupá."]
METHODS = ["news", "lexrank", "tfidf", "sumy's LexRank"]


def parse_rows(table):
    return [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]


def test_benchmark_reports_rouge_and_throughput(tmp_path, capsys):
    pytest.importorskip("sumy")
    path = tmp_path / "extracts.jsonl"
    path.write_text((json.dumps({"text": " ".join(SENTENCES), "summaries": [SENTENCES]}) + "\n") * 2)

    main(["--extracts", str(path), "--articles", str(path)])

    quality_rows, throughput_rows = map(parse_rows, capsys.readouterr().out.strip().split("\n\n"))
    assert [row[:2] for row in quality_rows] == [[method, "1.000"] for method in ["first five sentences", *METHODS]]
    assert [method for method, _ in throughput_rows] == METHODS
