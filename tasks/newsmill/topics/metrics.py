"""Evaluation of topic assignment: the paper's metrics, micro- and macro-F1, and per-topic counts."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import batched
from typing import NamedTuple

from msgspec import Struct

from newsmill.metrics import Metrics
from newsmill.topics.examples import Example, Prediction
from newsmill.topics.models import Predictor


# Evaluations are stored as JSON, so `rename` maps the fields to their released keys.
class TopicCounts(
    Struct, frozen=True, rename={"expected_count": "due", "assigned_count": "assigned", "correct_count": "right"}
):
    expected_count: int
    assigned_count: int
    correct_count: int

    @property
    def metrics(self) -> Metrics:
        return Metrics.from_counts(
            correct_count=self.correct_count, predicted_count=self.assigned_count, expected_count=self.expected_count
        )


class Evaluation(Struct, frozen=True, rename={"article_count": "articles", "topic_counts": "topics"}):
    article_count: int
    best_three: Metrics  # As in the paper: precision and recall of the top three topics, averaged over articles.
    by_article: Metrics  # The same for the assigned topics.
    micro: Metrics
    macro_f1: float  # Averaged over the topics that are expected for at least one article.
    topic_counts: dict[str, TopicCounts]


class ArticleResult(NamedTuple):
    ranking: Sequence[str]
    assigned_topics: Collection[str]
    expected_topics: frozenset[str]


def evaluate_results(results: Iterable[ArticleResult]) -> Evaluation:
    expected_counts, assigned_counts, correct_counts = Counter[str](), Counter[str](), Counter[str]()
    article_count, sums = 0, [0.0] * 4
    for result in results:
        article_count += 1
        expected_counts.update(result.expected_topics)
        assigned_counts.update(result.assigned_topics)
        correct_counts.update(result.expected_topics.intersection(result.assigned_topics))
        for offset, predicted_topics in ((0, result.ranking[:3]), (2, result.assigned_topics)):
            hit_count = len(result.expected_topics.intersection(predicted_topics))
            sums[offset] += hit_count / max(len(predicted_topics), 1)
            sums[offset + 1] += hit_count / max(len(result.expected_topics), 1)
    means = [total / max(article_count, 1) for total in sums]
    topic_counts = {
        topic: TopicCounts(expected_counts[topic], assigned_counts[topic], correct_counts[topic])
        for topic in sorted({*expected_counts, *assigned_counts})
    }
    micro_metrics = TopicCounts(expected_counts.total(), assigned_counts.total(), correct_counts.total()).metrics
    macro_f1 = sum(topic_counts[topic].metrics.f1 for topic in sorted(expected_counts)) / max(len(expected_counts), 1)
    return Evaluation(
        article_count,
        Metrics.from_precision_recall(*means[:2]),
        Metrics.from_precision_recall(*means[2:]),
        micro_metrics,
        macro_f1,
        topic_counts,
    )


def build_results(predictions: Iterable[Prediction], examples: Iterable[Example]) -> Iterator[ArticleResult]:
    return (
        ArticleResult(prediction.ranking, prediction.topics, example.topics)
        for prediction, example in zip(predictions, examples, strict=True)
    )


def evaluate_model(model: Predictor, examples: Iterable[Example]) -> Evaluation:
    batches = batched(examples, 500)
    return evaluate_results(
        result
        for batch in batches
        for result in build_results(model.predict([example.text for example in batch]), batch)
    )


def format_evaluation(evaluation: Evaluation, baseline: tuple[str, Evaluation] | None = None) -> Iterator[str]:
    """Yield the lines of the evaluation tables. `baseline`, a name and an evaluation, adds a column with its F1."""
    width = max(32, *(len(topic) + 2 for topic in evaluation.topic_counts), 0)
    heading = f"{'precision':>10}{'recall':>8}{'F1':>8}" + (f"{f'F1 of {baseline[0]}':>20}" if baseline else "")

    def format_cells(metrics: Metrics, baseline_metrics: Metrics) -> str:
        return f"{metrics.precision:10.3f}{metrics.recall:8.3f}{metrics.f1:8.3f}" + (
            f"{baseline_metrics.f1:20.3f}" if baseline else ""
        )

    baseline_evaluation = baseline[1] if baseline else evaluation
    yield f"{f'{evaluation.article_count:,} articles':<{width + 9}}{heading}"
    for label, metrics, baseline_metrics in (
        ("best three topics, as in the paper", evaluation.best_three, baseline_evaluation.best_three),
        ("assigned topics, by article", evaluation.by_article, baseline_evaluation.by_article),
        ("assigned topics, micro-average", evaluation.micro, baseline_evaluation.micro),
    ):
        yield f"{label:<{width + 9}}{format_cells(metrics, baseline_metrics)}"
    macro_cells = f"{evaluation.macro_f1:26.3f}" + (f"{baseline_evaluation.macro_f1:20.3f}" if baseline else "")
    yield f"{'assigned topics, macro-average':<{width + 9}}{macro_cells}"
    yield ""
    yield f"{'topic':<{width}}{'articles':>9}{heading}"
    for topic, counts in sorted(evaluation.topic_counts.items(), key=lambda item: (-item[1].expected_count, item[0])):
        baseline_counts = baseline_evaluation.topic_counts.get(topic, TopicCounts(0, 0, 0))
        yield f"{topic:<{width}}{counts.expected_count:9,}{format_cells(counts.metrics, baseline_counts.metrics)}"
