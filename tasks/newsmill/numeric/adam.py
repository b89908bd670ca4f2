"""The Adam optimiser, with moment decay rates of 0.9 and 0.99.

Every function updates `values` and `moments` in place. `moments` has the shape `(2, *values.shape)` and starts at 0.
"""

from types import EllipsisType

import numpy as np
from numba import njit
from numpy.typing import NDArray

type Floats = NDArray[np.float32]


@njit(inline="always")
def _update_moments(
    moments: Floats, gradient: Floats, index: int | EllipsisType, first_offset: float, second_offset: float
) -> None:
    """Update the moving averages at `index`: one element under numba, or the whole array under numpy."""
    element = gradient[index]
    moments[0, index] += np.float32(0.1) * (element - moments[0, index]) + np.float32(first_offset)
    moments[1, index] += np.float32(0.01) * (element * element - moments[1, index]) + np.float32(second_offset)


def apply_adam_step(values: Floats, moments: Floats, gradient: Floats, learning_rate: float, step: int) -> None:
    """Apply Adam with a bias-corrected second moment and IEEE rounding. `step` starts at 1."""
    _update_moments.py_func(moments, gradient, ..., 0.0, 0.0)
    values -= learning_rate * moments[0] / (np.sqrt(moments[1] / (1 - 0.99**step)) + 1e-6)


@njit(cache=True, fastmath=True, error_model="numpy")
def apply_adamw_step(
    values: Floats, moments: Floats, gradient: Floats, learning_rate: float, weight_decay: float
) -> None:
    """Apply Adam with decoupled `weight_decay` and no bias correction to one-dimensional `values`, in a single pass."""
    for index in range(len(values)):
        # The offsets prevent denormal moments and division by zero.
        _update_moments(moments, gradient, index, 1e-20, 1e-12)
        direction = moments[0, index] / np.sqrt(moments[1, index]) + np.float32(weight_decay) * values[index]
        values[index] -= np.float32(learning_rate) * direction
