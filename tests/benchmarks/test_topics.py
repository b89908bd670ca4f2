import json

import pytest

from benchmarks import topics
from tests.topics.synthetic import generate_examples


@pytest.fixture
def examples_path(tmp_path):
    examples = generate_examples(["rain", "ski", "tax"], 40)
    path = tmp_path / "examples.jsonl"
    path.write_text("\n".join(json.dumps(text._asdict() | {"topics": sorted(labels)}) for text, labels, _ in examples))
    return path


def parse_rows(table):
    return [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]


def test_benchmark_compares_classifiers(examples_path, capfd):
    pytest.importorskip("sklearn")

    topics.main(["--lang", "cs", str(examples_path), str(examples_path)])

    accuracy_table, calibration_table = capfd.readouterr().out.strip().split("\n\n")
    # The paper's method always assigns three topics, of which one is correct here.
    assert [(name, micro_f1) for name, _, micro_f1, *_ in parse_rows(accuracy_table)] == [
        ("default", "1.000"),
        ("paper", "0.500"),
        ("scikit-learn", "1.000"),
    ]
    score_range, topic_count, _, precision = parse_rows(calibration_table)[-1]
    assert (score_range, topic_count, precision) == ("0.8 to 1.0", "120", "1.000")


def test_benchmark_compares_classifiers_on_sparse_labels(examples_path, capsys):
    topics.main(["--lang", "cs", str(examples_path), str(examples_path), "--sparse", "100"])

    [(article_count, micro_f1, *_)] = parse_rows(capsys.readouterr().out.strip())
    assert (article_count, micro_f1) == ("100", "1.000")


def test_benchmark_reports_training_at_scale(examples_path, capsys, monkeypatch):
    monkeypatch.setattr(topics, "SCALE_TOPIC_COUNT", 4)

    topics.main(["--lang", "cs", str(examples_path), "--scale", "50"])

    [(article_count, topic_count, *_)] = parse_rows(capsys.readouterr().out.strip())
    assert (article_count, topic_count) == ("50", "4")
