"""Accuracy and speed of the topic classifiers compared with scikit-learn, and training at scale.

python -m benchmarks.topics --lang cs TRAIN.jsonl TEST.jsonl
python -m benchmarks.topics --lang cs TRAIN.jsonl TEST.jsonl --sparse 500 2000
python -m benchmarks.topics --lang cs TRAIN.jsonl --scale 200000
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import measure_cpu_seconds, print_table
from newsmill.cli.commands.topics import classify_file
from newsmill.formats.model_file import pack_model, write_model
from newsmill.topics.examples import Example, Prediction, Text, read_examples
from newsmill.topics.metrics import evaluate_model
from newsmill.topics.models import Predictor, train_model

SCALE_TOPIC_COUNT = 450


class SvmBaseline:
    """The standard baseline: sublinear TF-IDF of words, and one LinearSVC per topic."""

    def __init__(self, examples: Sequence[Example]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.preprocessing import MultiLabelBinarizer
        from sklearn.svm import LinearSVC

        self.vectoriser = TfidfVectorizer(min_df=2, sublinear_tf=True, dtype=np.float32)
        binariser = MultiLabelBinarizer()
        vectors = self.vectoriser.fit_transform(" ".join(example.text) for example in examples)
        classifier = OneVsRestClassifier(LinearSVC()).fit(
            vectors, binariser.fit_transform(example.topics for example in examples)
        )
        self.topics = binariser.classes_
        self.weights = np.column_stack([estimator.coef_[0] for estimator in classifier.estimators_]).astype(np.float32)
        self.bias = np.array([estimator.intercept_[0] for estimator in classifier.estimators_])

    def predict(self, texts: Sequence[Text]) -> list[Prediction]:
        margins = self.vectoriser.transform(map(" ".join, texts)) @ self.weights + self.bias
        top_indices = np.argsort(-margins)[:, :16]
        scores = np.take_along_axis(margins, top_indices, 1)
        assigned_counts = np.maximum((scores > -0.2).sum(1), 1)  # A threshold of 0 would lower its recall and F1.
        return list(
            map(Prediction, self.topics[top_indices].tolist(), scores.tolist(), assigned_counts.tolist(), strict=True)
        )

    def explain(self, text: Text, topic: str, limit: int = 10) -> list[str]:
        """Return no words: `Predictor` requires this method, but the benchmark does not evaluate explanations."""
        return []

    def classify_file(self, path: Path) -> None:
        with path.open(encoding="utf-8") as file:
            rows = list(map(json.loads, file))
        for row, prediction in zip(rows, self.predict([Text(row["title"], row["text"]) for row in rows]), strict=True):
            print(
                json.dumps(row | {"topics": prediction.topics, "ranking": prediction.ranking[:10]}, ensure_ascii=False)
            )


def measure_throughput(command: Callable[[Path], None], texts: Sequence[Text], directory: Path) -> float:
    """Return the JSON lines that `command` processes per CPU second, excluding the time of a one-line run."""
    seconds = []
    for batch in (texts[:1], texts[:1], texts):
        lines = (json.dumps(text._asdict(), ensure_ascii=False) + "\n" for text in batch)
        (directory / "in").write_text("".join(lines), encoding="utf-8")
        with (directory / "out").open("w", encoding="utf-8") as output_file, redirect_stdout(output_file):
            seconds.append(measure_cpu_seconds(lambda: command(directory / "in")))
    return len(texts) / (seconds[2] - seconds[1])


def compute_calibration(model: Predictor, test_examples: Sequence[Example]) -> Iterator[tuple[object, ...]]:
    predictions = model.predict([example.text for example in test_examples])
    scores, is_correct = np.array([
        (score, topic in example.topics)
        for prediction, example in zip(predictions, test_examples, strict=True)
        for topic, score in zip(prediction.ranking, prediction.scores, strict=True)
    ]).T  # fmt: skip
    for lower_bound in (0, 0.2, 0.4, 0.6, 0.8):
        if (in_bin := (scores > lower_bound) & (scores <= lower_bound + 0.2)).any():
            yield (
                f"{lower_bound:.1f} to {lower_bound + 0.2:.1f}",
                int(in_bin.sum()),
                scores[in_bin].mean(),
                is_correct[in_bin].mean(),
            )


def compare_classifiers(
    training_examples: list[Example], test_examples: list[Example], language: str, directory: Path
) -> None:
    rows, calibration_rows = [], []
    for name in ("default", "paper", "scikit-learn"):
        start = time.process_time()
        model = (
            SvmBaseline(training_examples)
            if name == "scikit-learn"
            else train_model(training_examples, language, name, None)
        )
        training_seconds, evaluation = time.process_time() - start, evaluate_model(model, test_examples)
        command: Callable[[Path], None]
        if isinstance(model, SvmBaseline):
            command = model.classify_file
        else:
            write_model(directory / "model", model.to_file(language))
            command = partial(classify_file, model=directory / "model")
        if name == "default":
            calibration_rows = list(compute_calibration(model, test_examples))
        throughput = measure_throughput(
            command,
            [example.text for example in (test_examples if name == "paper" else training_examples * 2)],
            directory,
        )
        rows.append(
            (name, evaluation.best_three.f1, evaluation.micro.f1, evaluation.macro_f1, training_seconds, throughput)
        )
    print_table(("Classifier", "Best three, F1", "Micro-F1", "Macro-F1", "Training, CPU s", "Articles a CPU s"), rows)
    print_table(("Score", "Topics", "Mean score", "Share that is right"), calibration_rows)


def compare_on_sparse_labels(
    training_examples: list[Example], test_examples: list[Example], language: str, sample_sizes: Sequence[int]
) -> None:
    """Train on samples with half of their labels removed, and test on complete labels."""
    rows = []
    for sample_size in sample_sizes:
        rng = random.Random(sample_size)
        sample = [training_examples[index] for index in sorted(rng.sample(range(len(training_examples)), sample_size))]
        examples = [
            Example(example.text, topics)
            for example in sample
            if (topics := frozenset(topic for topic in sorted(example.topics) if rng.random() < 0.5))
        ]
        model = train_model(examples, language, "default", None)
        f1_scores = [evaluate_model(predictor, test_examples).micro.f1 for predictor in (model, SvmBaseline(examples))]
        precisions = {
            score_range: precision for score_range, _, _, precision in compute_calibration(model, test_examples)
        }
        rows.append((sample_size, *f1_scores, precisions.get("0.4 to 0.6", ""), precisions.get("0.8 to 1.0", "")))
    print_table(("Articles", "Micro-F1", "scikit-learn's", "Right at 0.4 to 0.6", "Right at 0.8 to 1.0"), rows)


def generate_mixed_examples(source_examples: Sequence[Example], article_count: int) -> Iterator[Example]:
    """Yield articles that mix the lines of two real ones. Each of 450 topics has its own pool of real articles."""
    rng = random.Random(0)
    weights = [1 / rank for rank in range(1, SCALE_TOPIC_COUNT + 1)]
    pools = [source_examples[topic::SCALE_TOPIC_COUNT] or source_examples for topic in range(SCALE_TOPIC_COUNT)]
    for _ in range(article_count):
        topics = rng.choices(range(SCALE_TOPIC_COUNT), weights, k=2)
        first_text, second_text = (rng.choice(pools[topic]).text for topic in topics)
        lines = [line for line in f"{first_text.text}\n{second_text.text}".split("\n") if rng.random() < 0.6]
        # The third label simulates tagging noise.
        labels = frozenset(map(str, [*topics, rng.randrange(SCALE_TOPIC_COUNT)]))
        yield Example(Text(first_text.title, "\n".join(lines)), labels)


def benchmark_training(source_examples: list[Example], article_count: int, language: str) -> None:
    start = time.process_time()
    model = train_model(generate_mixed_examples(source_examples, article_count), language, "default", None)
    model_bytes, training_seconds = pack_model(model.to_file(language)), time.process_time() - start
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    header = ("Articles", "Topics", "Training, CPU s", "Peak memory, MB", "Model, MB")
    print_table(header, [(article_count, len(model.topics), training_seconds, peak_megabytes, len(model_bytes) / 1e6)])


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path, nargs="?")
    parser.add_argument("--lang", required=True)
    parser.add_argument("--scale", type=int, help="train on this number of articles mixed from TRAIN, with 450 topics")
    parser.add_argument(
        "--sparse", type=int, nargs="+", help="train on samples of these sizes with half of their labels"
    )
    options = parser.parse_args(argv)
    training_examples = list(read_examples([options.train]))
    if options.scale:
        benchmark_training(training_examples, options.scale, options.lang)
    elif options.test and options.sparse:
        compare_on_sparse_labels(training_examples, list(read_examples([options.test])), options.lang, options.sparse)
    elif options.test:
        with tempfile.TemporaryDirectory() as directory:
            compare_classifiers(training_examples, list(read_examples([options.test])), options.lang, Path(directory))
    else:
        parser.error("give a test file or --scale")


if __name__ == "__main__":
    main()
