"""Trains the tagger. An example may have several correct classes, and the loss is on their total probability."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from newsmill.formats.model_file import ModelFile
from newsmill.morphology.examples import UNSPECIFIED, Example
from newsmill.morphology.tagger import MODEL_KIND, WINDOW_RADIUS, FeatureExtractor, Floats, Inflection
from newsmill.numeric.adam import apply_adam_step

_EMBEDDING_SIZE = 40
_HIDDEN_SIZE = 160
_BATCH_SIZE = 384
_MIN_FEATURE_COUNT = 4
_MIN_INFLECTION_COUNT = 5
_FEATURE_DROPOUT = 0.2
_LEARNING_RATE = 0.003
_EMBEDDING_LEARNING_RATE = 0.12


@dataclass(frozen=True, slots=True)
class _Dataset:
    features: list[str]
    parts_of_speech: list[str]
    inflections: list[Inflection]
    token_features: NDArray[np.int32]  # A row of feature ids per distinct token, padded with -1.
    windows: NDArray[np.int32]  # A row of token ids per example.
    targets: NDArray[np.bool_]  # A row per example: its correct parts of speech, then its correct inflections.


def _list_inflections(label_counts: Counter[tuple[str, tuple[Inflection, ...]]]) -> list[Inflection]:
    """Return the frequent inflections. The gender is empty in a language that annotates none."""
    counts: Counter[Inflection] = Counter()
    for (_, inflections), count in label_counts.items():
        counts.update(dict.fromkeys(inflections, count))
    if all(inflection.gender in ("", UNSPECIFIED) for inflection in counts):
        counts = Counter({inflection._replace(gender=""): count for inflection, count in counts.items()})
    return sorted(key for key, count in counts.items() if count >= _MIN_INFLECTION_COUNT and UNSPECIFIED not in key)


def _build_inflection_mask(labels: Sequence[Inflection], classes: Sequence[Inflection]) -> list[bool]:
    mask = [
        any(
            all(value in (UNSPECIFIED, other) for value, other in zip(label, inflection, strict=True))
            for label in labels
        )
        for inflection in classes
    ]
    return mask if any(mask) else [True] * len(classes)


def _encode_examples(examples: Iterable[Example], extract_features: FeatureExtractor) -> _Dataset:
    token_ids: dict[str, int] = {}
    window_ids: list[int] = []
    labels = []
    for window, part_of_speech, example_inflections in examples:
        window_ids += [token_ids.setdefault(token, len(token_ids)) for token in window]
        labels.append((part_of_speech, example_inflections))
    windows = np.array(window_ids, np.int32).reshape(len(labels), -1)
    features_by_token = list(map(extract_features, token_ids))
    feature_counts: Counter[str] = Counter()
    token_counts = np.bincount(windows.ravel()) / windows.shape[1]
    for token_features, count in zip(features_by_token, token_counts.tolist(), strict=True):
        feature_counts.update(dict.fromkeys(token_features, count))
    features = sorted(feature for feature, count in feature_counts.items() if count >= _MIN_FEATURE_COUNT)
    feature_ids = {feature: index for index, feature in enumerate(features)}
    feature_matrix = np.full((len(token_ids), max(map(len, features_by_token))), -1, np.int32)
    for row, token_features in zip(feature_matrix, features_by_token, strict=True):
        row[: len(token_features)] = [feature_ids.get(feature, -1) for feature in token_features]
    label_counts = Counter(labels)
    parts_of_speech, inflections = sorted({label[0] for label in label_counts}), _list_inflections(label_counts)
    masks = np.array(
        [
            [tag == label[0] for tag in parts_of_speech] + _build_inflection_mask(label[1], inflections)
            for label in label_counts
        ]
    )
    label_ids = {label: index for index, label in enumerate(label_counts)}
    targets = masks[[label_ids[label] for label in labels]]
    return _Dataset(features, parts_of_speech, inflections, feature_matrix, windows, targets)


def _compute_score_gradient(scores: Floats, targets: NDArray[np.bool_]) -> Floats:
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    correct_odds = odds * targets
    gradient: Floats = odds / odds.sum(axis=1, keepdims=True) - correct_odds / correct_odds.sum(axis=1, keepdims=True)
    return gradient


class _Network:
    def __init__(self, dataset: _Dataset) -> None:
        self._dataset, self._rng = dataset, np.random.default_rng(0)
        input_size, output_size = (2 * WINDOW_RADIUS + 1) * _EMBEDDING_SIZE, dataset.targets.shape[1]
        self.embeddings = self._draw_weights(0.02, len(dataset.features), _EMBEDDING_SIZE)
        self.layers = {
            "hidden_weights": self._draw_weights(input_size**-0.5, input_size, _HIDDEN_SIZE),
            "hidden_bias": self._draw_weights(0, _HIDDEN_SIZE),
            "output_weights": self._draw_weights(_HIDDEN_SIZE**-0.5, _HIDDEN_SIZE, output_size),
            "output_bias": self._draw_weights(0, output_size),
        }
        self._moments = [np.zeros((2, *weights.shape), np.float32) for weights in self.layers.values()]
        self._squared_gradients = np.full(len(dataset.features), 0.1, np.float32)

    def _draw_weights(self, deviation: float, *shape: int) -> Floats:
        return self._rng.standard_normal(shape, np.float32) * np.float32(deviation)

    def _sample_features(self, indices: NDArray[np.intp]) -> tuple[NDArray[np.intp], csr_array]:
        """Return the ids of the features that survive dropout, and their matrix with a row per window token."""
        feature_ids = self._dataset.token_features[self._dataset.windows[indices].ravel()]
        is_kept = self._rng.random(feature_ids.shape, np.float32) >= _FEATURE_DROPOUT
        is_kept[:, 0] = True  # The only feature of a placeholder or a number.
        is_kept &= feature_ids >= 0
        kept_ids = feature_ids[is_kept]
        is_active = np.zeros(len(self.embeddings), bool)
        is_active[kept_ids] = True
        values = np.full(feature_ids.shape, 1 / (1 - _FEATURE_DROPOUT), np.float32)
        values[:, 0] = 1
        active_ids, row_bounds = np.flatnonzero(is_active), np.append(0, np.cumsum(is_kept.sum(axis=1)))
        columns = np.cumsum(is_active)[kept_ids] - 1
        return active_ids, csr_array((values[is_kept], columns, row_bounds), (len(feature_ids), len(active_ids)))

    def train_batch(self, indices: NDArray[np.intp], step: int, rate_factor: float) -> None:
        hidden_weights, hidden_bias, output_weights, output_bias = self.layers.values()
        active_ids, feature_matrix = self._sample_features(indices)
        inputs = (feature_matrix @ self.embeddings[active_ids]).reshape(len(indices), -1)
        hidden = np.maximum(inputs @ hidden_weights + hidden_bias, 0)
        scores, targets = hidden @ output_weights + output_bias, self._dataset.targets[indices]
        heads = slice(len(self._dataset.parts_of_speech)), slice(len(self._dataset.parts_of_speech), None)
        score_gradient = np.hstack([_compute_score_gradient(scores[:, head], targets[:, head]) for head in heads])
        hidden_gradient = (score_gradient @ output_weights.T) * (hidden > 0)
        embedding_gradient = feature_matrix.T @ (hidden_gradient @ hidden_weights.T).reshape(-1, _EMBEDDING_SIZE)
        gradients = inputs.T @ hidden_gradient, hidden_gradient.sum(0), hidden.T @ score_gradient, score_gradient.sum(0)
        for weights, moments, gradient in zip(self.layers.values(), self._moments, gradients, strict=True):
            # The offset prevents denormal moments, which are slow.
            apply_adam_step(weights, moments, gradient + np.float32(1e-12), _LEARNING_RATE * rate_factor, step)
        self._squared_gradients[active_ids] += np.square(embedding_gradient).mean(axis=1)
        rates = _EMBEDDING_LEARNING_RATE * rate_factor / np.sqrt(self._squared_gradients[active_ids])
        self.embeddings[active_ids] -= rates[:, None] * embedding_gradient


def train_tagger(
    examples: Iterable[Example], extract_features: FeatureExtractor, language: str, epoch_count: int
) -> ModelFile:
    dataset = _encode_examples(examples, extract_features)
    network, rng = _Network(dataset), np.random.default_rng(0)
    batch_count = -(-len(dataset.windows) // _BATCH_SIZE)
    for epoch in range(epoch_count):
        for index, indices in enumerate(np.array_split(rng.permutation(len(dataset.windows)), batch_count)):
            step = epoch * batch_count + index
            network.train_batch(indices, step + 1, 1 - step / (epoch_count * batch_count))
    # Embeddings are stored in 8 bits, and the hidden weights absorb their scale.
    scale = np.abs(network.embeddings).max() / 127
    arrays = network.layers | {"hidden_weights": network.layers["hidden_weights"] * scale}
    meta = {
        "features": "\n".join(dataset.features),
        "parts_of_speech": dataset.parts_of_speech,
        "inflections": dataset.inflections,
    }
    return ModelFile(
        MODEL_KIND, language, meta, {**arrays, "embeddings": np.round(network.embeddings / scale).astype(np.int8)}
    )
