import json

import pytest

from benchmarks import lm
from newsmill.demo.newspaper import load_stories

TEXTS = ["\n".join(story.paragraphs) for story in load_stories("cs")]  # The first twelve are about the weather.


@pytest.fixture
def train_path(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSMILL_DATABASE_URL", "")  # The benchmark sets both variables.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    (path := tmp_path / "train.jsonl").write_text(
        "\n".join(json.dumps({"title": "", "text": text}) for text in TEXTS[8:])
    )
    return str(path)


def read_last_row(capsys):
    return capsys.readouterr().out.strip().splitlines()[-1].strip("| ").replace(",", "").split(" | ")


def test_benchmark_reports_lower_perplexity_for_adapted_model(train_path, tmp_path, capsys):
    (tmp_path / "weather.sample.txt").write_text("\n".join(TEXTS[:6]))
    (tmp_path / "weather.test.txt").write_text("\n".join(TEXTS[6:8]))
    lm.main([train_path, "--pairs", str(tmp_path)])
    name, _, plain_perplexity, adapted_perplexity, _ = read_last_row(capsys)
    assert name == "weather"
    assert float(adapted_perplexity) < float(plain_perplexity)


def test_benchmark_reports_cost_on_synthetic_corpus(train_path, monkeypatch, capsys):
    monkeypatch.setattr(lm, "_WORDS_PER_BATCH", 2000)
    lm.main([train_path, "--words", "4000", "--commands", "lm"])
    word_count, command, cpu_seconds, peak_megabytes, _ = read_last_row(capsys)
    assert (word_count, command) == ("4000", "lm")
    assert min(float(cpu_seconds), float(peak_megabytes)) > 0
