import json
import random

import pytest

from benchmarks import export

WORDS_BY_TOPIC = {
    "spo": ["hokejisté", "zápas", "extraliga", "brankář", "hokej", "trenér", "hráč", "vyhrál", "byl", "dnes"],
    "met": ["počasí", "bouřky", "déšť", "meteorologové", "teploty", "vítr", "sníh", "mráz", "byl", "dnes"],
}


@pytest.fixture(autouse=True)
def _restore_process_state(monkeypatch):
    """Undo the benchmark's changes to the environment and the garbage collector."""
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", "")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


def write_articles(path, seed):
    rng = random.Random(seed)
    with path.open("w", encoding="utf-8") as file:
        for topic, words in [*WORDS_BY_TOPIC.items()] * 4:
            text = " ".join(" ".join(rng.choices(words, k=12)).capitalize() + "." for _ in range(4))
            print(json.dumps({"title": "", "text": text, "topics": [topic]}), file=file)
    return str(path)


def parse_rows(output, label):
    return [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith(f"| {label}")]


def test_benchmark_reports_speed_and_peak_memory(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(export, "_OPTIONS_BY_FLAGS", {"--gzip": export._OPTIONS_BY_FLAGS["--gzip"]})

    export.main([write_articles(tmp_path / "train.jsonl", seed=0)])

    output = capsys.readouterr().out
    assert "of 384 words" in output
    [(_, _, command_seconds, peak_megabytes)] = parse_rows(output, "--gzip")
    assert float(command_seconds) > 0
    assert float(peak_megabytes) > 0


def test_benchmark_reports_perplexity_for_detected_and_gold_topics(tmp_path, capsys):
    train_path, test_path = (
        write_articles(tmp_path / "train.jsonl", seed=0),
        write_articles(tmp_path / "test.jsonl", seed=1),
    )

    export.main([train_path, "--test", test_path, "--topics", "met"])

    detected_row, gold_row = parse_rows(capsys.readouterr().out, "met")
    assert detected_row[0] == "met: storms"
    assert gold_row[:3] == ["met", "192", "192"]
