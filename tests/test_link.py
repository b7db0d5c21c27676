"""Each link's inverse and derivative agree, and stay finite at extreme sums."""

import numpy as np
import pytest

from leanfit import link

SINGLE = [link.IDENTITY, link.LOGIT, link.LOG, link.CLOGLOG]


@pytest.mark.parametrize("one", [*SINGLE, link.SOFTMAX], ids=lambda one: one.name)
def test_mean_slope_is_the_derivative_of_the_mean(one):
    linear, step = np.random.default_rng(0).normal(size=(20, 3)), np.array([1e-6, 0, 0])
    slope = (one.mean(linear + step) - one.mean(linear - step)) / 2e-6
    np.testing.assert_allclose(one.mean_slope(one.mean(linear))[:, 0], slope[:, 0], atol=1e-7)


@pytest.mark.parametrize("one", [link.LOGIT, link.CLOGLOG, link.SOFTMAX, link.CUMULATIVE_LOGIT])
def test_no_sum_makes_an_outcome_impossible(one):
    chances = one.mean(np.array([[1e4, -1e4], [1e300, -1e300]]))
    assert ((chances > 0) & (chances <= 1)).all()
    assert np.isfinite(one.linear(chances)).all()
