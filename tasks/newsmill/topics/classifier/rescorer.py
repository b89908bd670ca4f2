"""The classifier's second stage: a small network, shared by all topics, maps candidate features to a probability.

It predicts a correction to the linear margin, so with little training data it stays close to that margin.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.numeric.adam import apply_adam_step
from newsmill.topics.classifier.sparse import FloatArray

_HIDDEN_SIZE, _BATCH_SIZE, _EPOCH_COUNT = 48, 128, 25
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 5.0  # An L2 prior on the weights, divided by the number of training articles.
# The keys in a model file, in the order of the fields of `Rescorer`.
_ARRAY_KEYS = ("rescorer_centre", "rescorer_scale", "rescorer_hidden", "rescorer_offset", "rescorer_output")


def _compute_sigmoid(logits: FloatArray) -> FloatArray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


class Rescorer(NamedTuple):
    feature_means: FloatArray
    feature_scales: FloatArray
    hidden_weights: FloatArray
    hidden_bias: FloatArray
    output_weights: FloatArray

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Rescorer:
        return cls(*(arrays[key] for key in _ARRAY_KEYS))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return dict(zip(_ARRAY_KEYS, self, strict=True))

    def _run_forward_pass(self, features: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        # numpy multiplies per article here, so a score does not depend on the rest of its batch.
        inputs = (features - self.feature_means) / self.feature_scales
        activations = np.maximum(inputs @ self.hidden_weights + self.hidden_bias, 0)
        return inputs, activations, _compute_sigmoid(5 * features[..., 0] + 1 + activations @ self.output_weights)

    def predict_probabilities(self, features: FloatArray) -> FloatArray:
        return self._run_forward_pass(features)[-1]

    def _compute_gradients(self, features: FloatArray, labels: NDArray[np.bool_]) -> list[FloatArray]:
        inputs, activations, probabilities = self._run_forward_pass(features)
        errors, activations = (probabilities - labels).ravel() / len(labels), activations.reshape(-1, _HIDDEN_SIZE)
        hidden_errors = errors[:, None] * self.output_weights * (activations > 0)
        return [inputs.reshape(len(errors), -1).T @ hidden_errors, hidden_errors.sum(0), errors @ activations]

    @classmethod
    def fit(cls, features: FloatArray, labels: NDArray[np.bool_]) -> Rescorer:
        """Minimise the log loss with Adam. `features` must come from base models not trained on these articles."""
        rng = np.random.default_rng(0)
        hidden_weights = rng.normal(0, 0.25, (features.shape[-1], _HIDDEN_SIZE)).astype(np.float32)
        parameters = [hidden_weights, np.zeros(_HIDDEN_SIZE, np.float32), np.zeros(_HIDDEN_SIZE, np.float32)]
        rescorer = cls(features.mean((0, 1)), features.std((0, 1)) + 0.1, *parameters)
        parameter_moments = [np.zeros((2, *array.shape), np.float32) for array in parameters]
        step_count = max(_EPOCH_COUNT * len(labels) // _BATCH_SIZE, 200)
        for step in range(1, step_count + 1):
            batch = rng.integers(len(labels), size=_BATCH_SIZE)
            gradients = rescorer._compute_gradients(features[batch], labels[batch])
            for array, moments, gradient in zip(parameters, parameter_moments, gradients, strict=True):
                gradient += _WEIGHT_DECAY / len(labels) * array
                apply_adam_step(array, moments, gradient, _LEARNING_RATE * (1 - step / step_count), step)
                array[np.abs(array) < 1e-9] = 0  # Denormal numbers would slow every prediction.
        return rescorer
