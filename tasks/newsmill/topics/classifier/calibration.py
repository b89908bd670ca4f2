"""Corrects probabilities and the threshold for labels that authors left out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsmill.topics.classifier.sparse import FloatArray
from newsmill.topics.examples import THRESHOLD

_TOP_FRACTION, _MIN_TOP_COUNT = 0.15, 30
_MIN_LABEL_RATE, _MIN_THRESHOLD = 0.5, 0.3


class Calibration(NamedTuple):
    label_rate: float = 1.0  # The probability that an article is labelled with a topic that it is about.
    threshold: float = THRESHOLD

    @classmethod
    def fit(cls, probabilities: FloatArray, labels: NDArray[np.bool_]) -> Calibration:
        """Fit to out-of-fold `probabilities`.

        The most probable topics are nearly all correct, so the fraction of them that is labelled estimates the label
        rate (Elkan and Noto, 2008). The threshold that maximises F1 is half of that F1 (Lipton et al., 2014).
        """
        correct_counts = np.cumsum(labels.ravel()[np.argsort(-probabilities.ravel(), kind="stable")])
        label_count = int(correct_counts[-1])
        if label_count < 2 * _MIN_TOP_COUNT:
            return cls()
        top_count = max(int(_TOP_FRACTION * label_count), _MIN_TOP_COUNT)
        label_rate = max(correct_counts[top_count - 1] / top_count, _MIN_LABEL_RATE)
        best_f1 = (2 * correct_counts / (np.arange(1, len(correct_counts) + 1) + label_count)).max()
        threshold = np.clip(best_f1 / 2, _MIN_THRESHOLD, THRESHOLD)
        return cls(round(float(label_rate), 3), round(float(threshold), 3))
