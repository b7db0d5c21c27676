"""PCA and PLS are compared with scikit-learn's."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA

from leanfit import fit_path
from leanfit.methods import pca, pls
from leanfit.methods.catalogue import CATALOGUE
from tests.methods.folds import links, models, numeric, replanned, ridged, scores_of, weighted
from tests.solver.naive import KINDS
from tests.solver.reference import FAMILIES, close

each_family = pytest.mark.parametrize("family", FAMILIES)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)])


@pytest.mark.parametrize("name", ["pca", "pls"])
@each_shape
@each_family
def test_regression_on_components(name, family, shape):
    training = numeric(family, *shape)
    keys = CATALOGUE[name].candidates(training.plan)
    for key, link in zip(keys, links(name, training), strict=True):
        if key.hyperparameter <= 8:
            scores = scores_of(name, key.hyperparameter, training.x, training.y)
            theta = ridged(training, scores, key.variant or 1e-12)
            np.testing.assert_allclose(link[0], theta[0] + scores @ theta[1:], atol=1e-4)


@pytest.mark.parametrize("name", ["pca", "pls"])
def test_a_huge_table_skips_from_half_the_components_to_all(name):
    training = replanned(numeric("binomial"), rows=10**7)
    found = models(name, training)
    assert [key.hyperparameter for key, *_ in found[::3]] == [1, 2, 3, 4, 9]
    np.testing.assert_allclose(links(name, training)[:12], links(name, numeric("binomial"))[:12])
    np.testing.assert_allclose(found[-1][2], ridged(training, training.x, 0.5), atol=1e-4)


@each_shape
def test_components_are_described_as_scikit_learn_does(shape):
    training = numeric("gaussian", *shape)
    found, twin = pca.describe(training, 4), PCA(4, svd_solver="full").fit(training.x)
    np.testing.assert_allclose(found.loadings, twin.components_, atol=1e-9)
    np.testing.assert_allclose(found.explained, twin.explained_variance_ratio_)

    found, twin = (
        pls.describe(training, 4),
        PLSRegression(4, scale=False).fit(training.x, training.y),
    )
    sign = np.sign((found.loadings * twin.x_loadings_.T).sum(axis=1))
    np.testing.assert_allclose(found.loadings.T * sign, twin.x_loadings_, atol=1e-9)
    np.testing.assert_allclose(training.x @ found.weights.T * sign, twin.x_scores_, atol=1e-9)
    assert found.target_explained.sum() == pytest.approx(twin.score(training.x, training.y))


@pytest.mark.parametrize("shape", [(90, 6), (20, 30)])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_components_are_those_of_the_weighted_rows(kind, shape):
    training, given = weighted(kind, *shape)
    x = training.x * np.sqrt(given["weights"])[:, None]
    axes = PCA(2, svd_solver="full").fit(np.vstack([x, -x])).components_
    path = CATALOGUE["pca"].fit(training)
    twin = fit_path(training.x @ axes.T, lambdas=path.penalty[[4]], l1_ratio=0, **given)
    close(path.coef[4], np.broadcast_to(twin.coef[0] @ axes, path.coef[4].shape))
