import json

from benchmarks.starter import main

ARTICLES = [
    {"title": "Vlaky nejezdí", "text": "České dráhy hlásí výluku, nádraží je prázdné.", "topics": ["dpr"]},
    {"title": "Nic se nestalo", "text": "Postavili si stan a šli spát.", "topics": ["spo"]},
    {"title": "Přehled", "text": "Plán zpravodajství.", "topics": ["unmapped"]},
]


def test_benchmark_reports_top_category_metrics(tmp_path, capsys):
    path = tmp_path / "test.jsonl"
    path.write_text("\n".join(map(json.dumps, ARTICLES)))

    main(path)

    values = dict(line.strip("| ").split(" | ") for line in capsys.readouterr().out.strip().splitlines())
    assert values["Articles with a category in the tree"] == "2"
    assert values["Best top category is right"] == "0.500"
    assert values["Precision of assigned top categories"] == "1.000"
    assert values["Recall of assigned top categories"] == "0.500"
