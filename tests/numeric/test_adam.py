import numpy as np
import pytest

from newsmill.numeric.adam import apply_adam_step, apply_adamw_step

MINIMUM = np.array([1, -2, 0.5], np.float32)


def test_adam_and_adamw_minimise_quadratic_loss():
    adam_values, adamw_values = np.zeros((2, 3), np.float32)
    adam_moments, adamw_moments = np.zeros((2, 2, 3), np.float32)
    for step in range(1, 501):
        apply_adam_step(adam_values, adam_moments, adam_values - MINIMUM, 0.05, step)
        apply_adamw_step(adamw_values, adamw_moments, adamw_values - MINIMUM, 0.05, 0.0)
    assert adam_values == pytest.approx(MINIMUM, abs=0.01)
    assert adamw_values == pytest.approx(MINIMUM, abs=0.01)


def test_adamw_decays_weights_with_zero_gradient():
    values = MINIMUM.copy()
    apply_adamw_step(values, np.zeros((2, 3), np.float32), np.zeros(3, np.float32), 0.1, 0.5)
    assert values == pytest.approx(0.95 * MINIMUM)
