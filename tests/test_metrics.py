import pytest

from newsmill.metrics import Metrics


@pytest.mark.parametrize(
    ("correct_count", "predicted_count", "expected_count", "expected"),
    [(1, 1, 4, Metrics(1, 0.25, 0.4)), (0, 0, 3, Metrics(0, 0, 0)), (0, 0, 0, Metrics(0, 0, 0))],
)
def test_metrics_from_counts_handles_zero_denominators(correct_count, predicted_count, expected_count, expected):
    assert expected == Metrics.from_counts(
        correct_count=correct_count, predicted_count=predicted_count, expected_count=expected_count
    )
