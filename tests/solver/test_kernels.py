"""The building blocks, run as plain Python against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from leanfit.solver import cholesky
from leanfit.solver.forward import minus_log_p
from leanfit.solver.loss_kernels import Sample, hessian_at
from leanfit.solver.losses.elementary import exp, log, sigmoids
from leanfit.solver.losses.loss import Observed
from leanfit.solver.losses.multinomial import Multinomial


def test_exp_log_and_sigmoids_over_their_ranges():
    wide = np.linspace(-700, 700, 1001)
    np.testing.assert_allclose([exp(x) for x in wide], np.exp(wide), rtol=2e-13)
    np.testing.assert_allclose([log(x) for x in np.exp(wide)], wide, rtol=1e-15, atol=2e-14)
    link = np.linspace(-40, 40, 321)
    found, expected = np.array([sigmoids(x) for x in link]).T, [expit(link), expit(-link)]
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    np.testing.assert_allclose(found, expected, atol=1e-13, rtol=0)


def test_a_factor_of_several_panels():
    x = np.random.default_rng(0).normal(size=(200, 70))
    factor = -x.T @ x
    cholesky.decompose(factor, 70, np.arange(70), np.ones(70), np.empty(70))
    np.testing.assert_allclose(np.tril(factor), np.linalg.cholesky(x.T @ x), atol=1e-12)


@pytest.mark.parametrize("gone", range(6))
def test_a_factor_is_built_shrunk_and_grown(gone):
    x = np.random.default_rng(gone).normal(size=(20, 6))
    matrix = x.T @ x
    factor = -matrix
    cholesky.decompose(factor, 6, np.arange(6), np.ones(6), np.empty(6))
    np.testing.assert_allclose(np.tril(factor), np.linalg.cholesky(matrix))

    order = [*range(gone), *range(gone + 1, 6), gone]
    cholesky.remove(factor, 6, gone, np.empty(6), np.empty(6))
    factor[5] = matrix[gone, order]
    assert cholesky.append(factor, 5)
    np.testing.assert_allclose(np.tril(factor), np.linalg.cholesky(matrix[np.ix_(order, order)]))


@pytest.mark.parametrize("freedom", [1, 2, 3, 8, 99])
def test_the_chi_square_tail(freedom):
    for statistic in (0.01, 1, 30, 1100, 1300):
        expected = -stats.chi2.logsf(statistic, freedom)
        assert minus_log_p(statistic, freedom) == pytest.approx(expected, abs=1e-5)
    beyond = 1e5 + np.arange(0.005, 100, 0.01)  # where the tail itself underflows
    expected = -logsumexp(stats.chi2.logpdf(beyond, freedom), b=0.01)
    assert minus_log_p(1e5, freedom) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("done", [0, 5, 21])
def test_a_factor_is_extended_by_many_rows(done):
    x = np.random.default_rng(0).normal(size=(60, 23))
    factor, expected = np.tril(x.T @ x), np.linalg.cholesky(x.T @ x)
    factor[:done] = expected[:done]
    cholesky.extend(factor, done, 23, np.arange(23), np.ones(23))
    np.testing.assert_allclose(factor, expected, atol=1e-12)


@pytest.mark.parametrize(("rate", "error"), [(1e9, 1e-9), (2.0, 0.1)])
def test_a_sampled_hessian_is_near_the_exact_one(rate, error):
    """A wrong one would only slow the fits, which no other test sees."""
    random, rows = np.random.default_rng(0), 1500
    xt, weights = random.normal(size=(2, rows)), random.uniform(0.5, 2, rows)
    loss = Multinomial(Observed(np.arange(rows) % 3.0, weights, classes=3))
    point = loss.at(random.normal(size=(3, 2)) @ xt, loss.null_intercept)
    sample, found = Sample.empty(rows, 3, 2), np.full((6, 6), np.nan)
    sample.importance[:], sample.rates[:] = 1.0, (rate, rate, rate, 0.1)
    for first, terms in (0, np.arange(1)), (2, np.arange(2)):
        loss.kernels.add_sampled_hessian(xt, terms, first, point.curvature, sample, found)
    kept = np.flatnonzero(np.arange(9) % 3 < 2)
    exact = hessian_at(loss.kernels, point, xt)[np.ix_(kept, kept)]
    np.testing.assert_allclose(np.tril(found), np.tril(exact), atol=error * exact.max())
