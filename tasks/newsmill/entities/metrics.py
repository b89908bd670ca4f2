"""Entity evaluation by term (each token's class) and by phrase (whole entities, as in CoNLL)."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from newsmill.entities.corpora import group_documents
from newsmill.entities.tags import Span, TaggedSentence, Tagger, decode_spans, find_spans_in_batches
from newsmill.metrics import Metrics

type _IndexedSpans = set[tuple[int, Span]]  # Each span with its sentence index.

ALL_CLASSES = "all"


class ClassMetrics(NamedTuple):
    precision: float
    recall: float
    f1: float
    expected_count: int

    @classmethod
    def from_counts(cls, correct_count: int, predicted_count: int, expected_count: int) -> ClassMetrics:
        metrics = Metrics.from_counts(
            correct_count=correct_count, predicted_count=predicted_count, expected_count=expected_count
        )
        # Without rounding, floating-point error would decide how a tie such as 1/32 is printed to four decimals.
        return cls(metrics.precision, metrics.recall, round(metrics.f1, 12), expected_count)


def _compute_class_metrics(predicted_spans: _IndexedSpans, expected_spans: _IndexedSpans) -> dict[str, ClassMetrics]:
    correct_counts, predicted_counts, expected_counts = (
        Counter(span.kind for _, span in spans) + Counter({ALL_CLASSES: len(spans)})
        for spans in (predicted_spans & expected_spans, predicted_spans, expected_spans)
    )
    return {
        kind: ClassMetrics.from_counts(correct_counts[kind], predicted_counts[kind], expected_counts[kind])
        for kind in [*sorted((predicted_counts + expected_counts).keys() - {ALL_CLASSES}), ALL_CLASSES]
    }


def evaluate_spans(
    predicted_spans: Sequence[Sequence[Span]], gold_sentences: Sequence[TaggedSentence]
) -> dict[str, dict[str, ClassMetrics]]:
    """Return the metrics at the "term" and "phrase" levels, for each class and for `ALL_CLASSES`."""
    phrases = [
        {(sentence_index, span) for sentence_index, spans in enumerate(sentence_spans) for span in spans}
        for sentence_spans in (predicted_spans, [decode_spans(sentence.tags) for sentence in gold_sentences])
    ]
    terms = [
        {
            (sentence_index, Span(index, index + 1, span.kind))
            for sentence_index, span in spans
            for index in range(span.start, span.end)
        }
        for spans in phrases
    ]
    return {"term": _compute_class_metrics(*terms), "phrase": _compute_class_metrics(*phrases)}


def evaluate_tagger(tagger: Tagger, gold_sentences: Sequence[TaggedSentence]) -> dict[str, dict[str, ClassMetrics]]:
    documents = group_documents(sentence.tokens for sentence in gold_sentences)
    return evaluate_spans(list(find_spans_in_batches(tagger, documents)), gold_sentences)
