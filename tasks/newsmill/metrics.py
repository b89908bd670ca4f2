"""Precision, recall and F1."""

from msgspec import Struct


class Metrics(Struct, frozen=True):
    """The field names are keys in stored evaluations."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def from_precision_recall(cls, precision: float, recall: float) -> Metrics:
        """Compute F1 as the harmonic mean of `precision` and `recall`, or 0 if both are 0."""
        return cls(precision, recall, 2 * precision * recall / (precision + recall) if precision + recall else 0.0)

    @classmethod
    def from_counts(cls, *, correct_count: int, predicted_count: int, expected_count: int) -> Metrics:
        """Compute the metrics from item counts. A ratio with a zero denominator is 0."""
        precision, recall = correct_count / max(predicted_count, 1), correct_count / max(expected_count, 1)
        return cls.from_precision_recall(precision, recall)
