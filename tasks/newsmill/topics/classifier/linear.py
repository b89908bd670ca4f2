"""One linear SVM per topic, with squared hinge loss, trained by dual coordinate descent (Hsieh et al., 2008).

Topics are solved in blocks of 64, so that one pass over the articles updates them all with SIMD instructions. Time and
memory are linear in the number of articles.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from newsmill.topics.classifier.prefetch import allocate_aligned_zeros, prefetch
from newsmill.topics.classifier.sparse import FloatArray, IndexArray, Postings, Vectors

_BLOCK_SIZE = 64
_PREFETCH_DISTANCE = 12  # In features.
_COST = 3.0  # The SVM's C: the penalty for margin errors relative to the regulariser.
_BIAS_VARIANCE = 0.1
_VARIANCE_SCALE = 0.2  # Variances are quantised to bytes, so that a block's row fills one cache line.
_TOLERANCE = 0.01  # A dual variable whose gradient is within this tolerance is not updated.
_MIN_WEIGHT, _MAX_WEIGHTS = 0.01, 3_000_000
_MAX_WEIGHTS_PER_TOPIC = 15_000


@njit(cache=True)
def _accumulate_document_frequency(vectors, rows, document_frequency):  # type: ignore[no-untyped-def]
    for row in rows:
        for index in range(vectors.starts[row], vectors.starts[row + 1]):
            document_frequency[vectors.columns[index]] += 1


def _compute_document_frequency(vectors: Vectors, rows: IndexArray, feature_count: int) -> NDArray[np.int32]:
    """Return the number of `rows` that contain each feature."""
    document_frequency = np.zeros(feature_count, np.int32)
    _accumulate_document_frequency(vectors, rows, document_frequency)
    return document_frequency


def _compute_prior_variances(
    vectors: Vectors, rows_by_topic: list[IndexArray], document_frequency: NDArray[np.int32], article_count: int
) -> NDArray[np.uint8]:
    """Return the quantised prior variance of each feature's weight per topic, high where their counts correlate.

    This lets a topic with three examples rely on the one entity that they share, rather than on all their words.
    """

    def quantise_variance(log_ratio: FloatArray, overlap: FloatArray | float) -> NDArray[np.uint8]:
        variance = 0.2 + 0.5 * np.abs(log_ratio) + 40 * overlap**3
        return np.rint(np.minimum(variance / _VARIANCE_SCALE, 255)).astype(np.uint8)

    topic_sizes = np.array([len(rows) for rows in rows_by_topic], np.float32)
    variances = allocate_aligned_zeros((len(document_frequency), len(rows_by_topic)), np.uint8)
    variances[:] = quantise_variance(np.log(2 / (topic_sizes + 2)), 0.0)
    for topic, rows in enumerate(rows_by_topic):
        topic_frequency = _compute_document_frequency(vectors, rows, len(document_frequency))
        columns = np.flatnonzero(topic_frequency > 0)
        topic_counts, total_counts = (
            topic_frequency[columns].astype(np.float32),
            document_frequency[columns].astype(np.float32),
        )
        positive_rate = (topic_counts + 2 * total_counts / article_count) / (len(rows) + 2)
        negative_rate = (total_counts - topic_counts + 0.5) / (article_count - len(rows) + 1)
        overlap = topic_counts / np.sqrt((total_counts + 1) * (len(rows) + 1))
        variances[columns, topic] = quantise_variance(np.log(positive_rate / negative_rate), overlap)
    return variances


@njit(cache=True, fastmath=True, error_model="numpy")
def _run_epoch(vectors, order, labels, variances, weights, bias, duals, curvatures):  # type: ignore[no-untyped-def]
    """Optimise the dual variables of each row in `order`, updating `weights` and `bias` in place."""
    starts, columns, values = vectors
    topic_count, damping = len(bias), np.float32(0.5 / _COST)
    margins, steps = np.zeros(topic_count, np.float32), np.zeros(topic_count, np.float32)
    for row in order:
        for topic in range(topic_count):
            margins[topic] = bias[topic]
        for index in range(starts[row], starts[row + 1]):
            column, value, prefetch_offset = (
                columns[index],
                values[index],
                columns[min(index + _PREFETCH_DISTANCE, len(columns) - 1)] * topic_count,
            )
            prefetch(variances, prefetch_offset)
            for line_offset in (0, 16, 32, 48):
                prefetch(weights, prefetch_offset + line_offset)
            for topic in range(topic_count):
                margins[topic] += value * weights[column, topic]
        if curvatures[row, 0] == 0:
            for index in range(starts[row], starts[row + 1]):
                column, square = columns[index], values[index] * values[index] * np.float32(_VARIANCE_SCALE)
                for topic in range(topic_count):
                    curvatures[row, topic] += square * np.float32(variances[column, topic])
        has_changed = False
        for topic in range(topic_count):
            sign, dual = 1.0 if labels[row, topic] else -1.0, duals[row, topic]
            gradient = sign * margins[topic] - 1 + damping * dual
            if abs(gradient) > _TOLERANCE:
                duals[row, topic] = max(dual - gradient / (curvatures[row, topic] + _BIAS_VARIANCE + damping), 0)
            step = (duals[row, topic] - dual) * sign
            bias[topic] += step * _BIAS_VARIANCE
            steps[topic] = step * _VARIANCE_SCALE
            has_changed |= step != 0
        for index in range(starts[row], starts[row + 1] if has_changed else 0):
            column, value = columns[index], values[index]
            for topic in range(topic_count):
                weights[column, topic] += value * steps[topic] * np.float32(variances[column, topic])


def _fit_block(
    vectors: Vectors, rows: IndexArray, labels: NDArray[np.bool_], document_frequency: NDArray[np.int32]
) -> tuple[FloatArray, FloatArray]:
    variances = _compute_prior_variances(
        vectors, [rows[column[rows]] for column in labels.T], document_frequency, len(rows)
    )
    weights, bias = allocate_aligned_zeros(variances.shape, np.float32), np.zeros(labels.shape[1], np.float32)
    duals, curvatures = np.zeros((2, *labels.shape), np.float32)
    rng = np.random.default_rng(0)
    for _ in range(20 if len(rows) < 1000 else 8 if len(rows) < 30_000 else 5):
        _run_epoch(vectors, rng.permutation(rows), labels, variances, weights, bias, duals, curvatures)
    return weights, bias


def fit_linear(
    vectors: Vectors, rows: IndexArray, labels: NDArray[np.bool_], feature_count: int
) -> tuple[Postings, FloatArray]:
    """Train on `rows`, and return each topic's largest weights and its bias."""
    topic_count, document_frequency = labels.shape[1], _compute_document_frequency(vectors, rows, feature_count)
    triplets, biases = [], []
    for block_start in range(0, topic_count, _BLOCK_SIZE):
        block_size = min(_BLOCK_SIZE, topic_count - block_start)
        # A partial block is slower than a padded one, unless it is small.
        block = np.pad(
            labels[:, block_start : block_start + block_size],
            [(0, 0), (0, _BLOCK_SIZE - block_size if block_size > 8 else 0)],
        )
        weights, bias = _fit_block(vectors, rows, np.ascontiguousarray(block), document_frequency)
        columns, targets = _select_largest_weights(
            weights[:, :block_size],
            document_frequency,
            block_size * min(_MAX_WEIGHTS_PER_TOPIC, _MAX_WEIGHTS // topic_count),
        )
        triplets.append((columns.astype(np.int32), (targets + block_start).astype(np.int16), weights[columns, targets]))
        biases.append(bias[:block_size])
        del weights
    columns, targets, values = map(np.concatenate, zip(*triplets, strict=True))
    return Postings.from_triplets(columns, targets, values, feature_count), np.concatenate(biases)


def _select_largest_weights(
    weights: FloatArray, document_frequency: NDArray[np.int32], limit: int
) -> tuple[IndexArray, IndexArray]:
    """Return the feature and topic indices of about `limit` largest weights.

    Weights of frequent features are favoured, since the error from pruning them would accumulate.
    """
    importance = (document_frequency[:, None] ** 0.25).astype(np.float32)
    sample = np.abs(weights[::16]) * importance[::16]
    threshold = _MIN_WEIGHT
    if limit < weights.size:
        threshold = max(threshold, float(np.quantile(sample, 1 - limit / weights.size)))
    feature_thresholds = threshold / np.maximum(importance, 1)
    columns, targets = np.divmod(
        np.flatnonzero((weights > feature_thresholds) | (weights < -feature_thresholds)), weights.shape[1]
    )
    return columns, targets
