"""The Cholesky kernels run here as plain Python, against NumPy."""

import numpy as np
import pytest

from leanfit.solver import cholesky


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


@pytest.mark.parametrize("done", [0, 5, 21])
def test_a_factor_is_extended_by_many_rows(done):
    x = np.random.default_rng(0).normal(size=(60, 23))
    factor, expected = np.tril(x.T @ x), np.linalg.cholesky(x.T @ x)
    factor[:done] = expected[:done]
    cholesky.extend(factor, done, 23, np.arange(23), np.ones(23))
    np.testing.assert_allclose(factor, expected, atol=1e-12)
