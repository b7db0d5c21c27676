"""The lasso, the elastic net and the relaxed lasso take the right fits from their paths."""

import numpy as np
import pytest
from sklearn.linear_model import enet_path

from leanfit.methods import elastic_net
from leanfit.methods.shared import lasso_path
from leanfit.solver.path import FittedPath
from tests.methods.folds import mixed, models, numeric
from tests.solver.reference import FAMILIES, distance, violation

each_family = pytest.mark.parametrize("family", FAMILIES)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)])


@each_shape
@pytest.mark.parametrize("name", ["lasso", "elastic-net"])
def test_a_size_is_the_least_penalised_point_that_is_no_larger(name, shape):
    training = numeric("gaussian", *shape)
    x, y = training.x, training.y[:, 0]
    scaled = (y - y.mean()) / y.std()
    fractions = lasso_path.FRACTIONS if name == "lasso" else elastic_net.FRACTIONS
    paths = {}
    for key, penalty, theta, _ in models(name, training):
        ratio = key.variant or 1.0
        alphas = np.abs(x.T @ scaled).max() / len(y) / ratio * fractions
        if ratio not in paths:
            twin = enet_path(x, scaled, l1_ratio=ratio, alphas=alphas, tol=1e-10, max_iter=10**6)
            paths[ratio] = twin[1].T
        if key.eligible:
            point = np.flatnonzero((np.abs(paths[ratio]) > 1e-12).sum(axis=1) <= key.size)[-1]
            assert penalty == pytest.approx(alphas[point] * y.std())
            np.testing.assert_allclose(theta[1:] / y.std(), paths[ratio][point], atol=1e-5)


def as_fitted_path(found):
    thetas = np.array([theta for _, _, theta, _ in found])
    return FittedPath(np.array([model[1] for model in found]), thetas[:, 1:], thetas[:, 0], 0)


@each_shape
def test_logistic_l1_candidates_are_optimal_for_their_penalty(shape):
    training = numeric("binomial", *shape)
    x, y = training.x, training.y[:, 0]
    found = models("lasso", training) + models("elastic-net", training)
    for ratio in (None, *elastic_net.L1_RATIOS):
        path = as_fitted_path([model for model in found if model[0].variant == ratio])
        assert violation(x, y, "binomial", path, ratio or 1) < 2e-5
        assert distance(x, y, "binomial", path, ratio or 1) < 1e-4


@each_family
def test_the_classic_lasso_has_two_hundred_fixed_penalties(family):
    training = numeric(family)
    x, y, found = training.x, training.y[:, 0], models("classic-lasso", training)
    path, hyperparameters = (
        as_fitted_path(found),
        np.array([key.hyperparameter for key, *_ in found]),
    )
    if family == "binomial":
        np.testing.assert_allclose(hyperparameters, np.logspace(-2.1, 0.9, 200))
        np.testing.assert_allclose(path.lambdas, 1 / (80 * hyperparameters))
    else:
        np.testing.assert_allclose(hyperparameters, np.logspace(0, -3, 200))
        np.testing.assert_allclose(path.lambdas, np.abs(x.T @ y).max() / 80 * hyperparameters)
    assert violation(x, y, family, path) < 2e-5


@each_family
def test_relaxed_has_the_lassos_variables(family):
    training = mixed(family)
    lasso = {key.size: used for key, *_, used in models("lasso", training) if key.eligible}
    assert all(used == lasso[key.size] for key, *_, used in models("relaxed", training))
