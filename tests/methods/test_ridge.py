"""Ridge, the refits and the baseline are compared with scikit-learn's ridge fits."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge

from tests.methods.folds import (
    links,
    mixed,
    models,
    numeric,
    replanned,
    ridged,
    scores_of,
    terms_of,
    training_of,
)
from tests.solver.reference import FAMILIES, mean_of, problem

each_family = pytest.mark.parametrize("family", FAMILIES)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)])


@pytest.mark.parametrize("name", ["kbest", "stepwise", "relaxed"])
@each_family
def test_refits_are_ridge_fits_of_whole_variables(name, family):
    for training in (mixed(family), numeric(family, 16, 40), numeric(family, 10_000, 3)):
        for key, penalty, theta, variables in models(name, training):
            if variables:
                terms = terms_of(training, variables)
                twin = ridged(training, training.x[:, terms], key.variant)
                np.testing.assert_allclose(np.append(theta[0], theta[1:][terms]), twin, atol=1e-4)
                assert penalty == pytest.approx(key.variant / training.rows)


@each_family
def test_no_model_is_the_mean_or_the_kept_variables(family):
    training = mixed(family)
    np.testing.assert_allclose(mean_of(family, links("none", training)), training.y.mean())
    [(key, _, theta, variables)] = models("none", replanned(training, keep=np.arange(8) >= 6))
    assert (key.size, variables) == (2, {6, 7})
    twin = ridged(training, training.x[:, 6:], 0.5)
    np.testing.assert_allclose(theta[[0, *range(7, 16)]], twin, atol=1e-4)


@each_shape
@each_family
def test_ridge_is_scikit_learns(family, shape):
    training = numeric(family, *shape)
    for key, _, theta, _ in models("ridge", training):
        twin = ridged(training, training.x, training.rows * key.hyperparameter)
        np.testing.assert_allclose(theta, twin, atol=1e-4)


@each_shape
def test_each_of_several_targets_gets_its_own_fit(shape):
    x, y = problem("gaussian", *shape)
    y = np.column_stack([y, 1e3 * (x[:, 7] + np.sin(y)), x[:, 2] ** 2])
    training = training_of(x, y, "gaussian", keep=np.arange(x.shape[1]) == 0)
    twins = {
        ("none", 0): (x[:, :1], Ridge(0.5)),
        ("ridge", 9): (x, Ridge(len(x))),
        ("pca", 3): (scores_of("pca", 4, x, y), LinearRegression()),
        ("pls", 3): (scores_of("pls", 4, x, y / y.std(axis=0)), LinearRegression()),
    }
    for (name, candidate), (columns, twin) in twins.items():
        expected = twin.fit(columns, y).predict(columns)
        np.testing.assert_allclose(links(name, training)[candidate].T, expected, rtol=1e-6)
