"""The refits that the report's pictures of the methods are drawn from."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import scale

from leanfit.report.figures.methods import rotation
from leanfit.study.illustrations import straight_design
from leanfit.study.illustrations.illustrate import illustrate
from tests.solver.reference import MIXED
from tests.tables import quick


def table(rows, columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    x[:, 4] = -x[:, 1] + 0.4 * x[:, 4]
    y = x[:, :4] @ [2, 1, -1, 0.3] + random.normal(size=rows)
    return pd.DataFrame(x * 10 + 3).add_prefix("x"), y


def run(x, y, **options):
    return quick(x.assign(y=y), inner_folds=3, **options).result


@pytest.fixture(scope="module")
def numeric():
    x, y = table(300, 6)
    return x, y, illustrate(run(x, y, method=["pca", "pls"]))


@pytest.mark.parametrize("shape", [(120, 6), (40, 60)])
@pytest.mark.parametrize("binary", [False, True])
def test_paths_are_scikit_learns_at_the_penalty_shown(shape, binary):
    x, y = table(*shape)
    y = (y > 0).astype(int) if binary else y
    found = illustrate(run(x, y, method="lasso")).paths
    assert [path.method.name for path in found.paths] == ["lasso", "ridge"]
    assert found.paths[0].kept[0] == 0
    for path in found.paths:
        hyperparameter, ratio = path.hyperparameters[12], path.method.l1_ratio
        if binary:
            twin = LogisticRegression(
                C=hyperparameter, l1_ratio=ratio, solver="saga", tol=1e-9, max_iter=10**5, **MIXED
            )
        else:
            twin = (
                Lasso(hyperparameter, tol=1e-10, max_iter=10**5) if ratio else Ridge(hyperparameter)
            )
        expected = pd.Series(twin.fit(scale(x), y).coef_.ravel(), x.columns)
        assert_allclose(path.coefficients[12], expected[list(found.names)], atol=2e-4)
        assert path.kept[12] == np.count_nonzero(expected)


def test_components_are_scikit_learns(numeric):
    x, y, found = numeric
    z, pca, pls = scale(x), found.components["PCA"], found.components["PLS"]
    assert_allclose(pca.of_variables, PCA().fit(z).explained_variance_ratio_.cumsum())
    assert_allclose(pls.of_outcome[:3], [PLSRegression(k).fit(z, y).score(z, y) for k in (1, 2, 3)])
    expected = x.corrwith(pd.Series(PCA().fit_transform(z)[:, 1]))
    assert_allclose(np.abs(pca.correlations[:, 1]), expected[list(pca.terms)].abs())


def test_the_pair_is_the_most_correlated_and_its_axes_are_principal(numeric):
    x, _, found = numeric
    assert found.pair.names == ("x1", "x4")
    assert found.pair.correlation == pytest.approx(x["x1"].corr(x["x4"]))
    variances, directions = np.linalg.eigh(x[["x1", "x4"]].corr())
    axes = rotation.figure(found).tables["pair-axes"].set_index("view")[["x", "y"]]
    along = axes.loc["variables"].to_numpy() @ directions[:, ::-1]
    assert_allclose(np.abs(along), np.diag(2 * np.sqrt(variances[::-1])), atol=1e-9)
    assert_allclose(axes.loc["components"], np.abs(along), atol=1e-9)


def test_a_sample_keeps_a_rare_class(monkeypatch):
    x, _ = table(600, 5)
    result = run(x, (np.arange(600) % 50 == 7).astype(int), method="kbest")
    monkeypatch.setattr(straight_design, "MOST_ROWS_DRAWN", 100)
    sampled = straight_design.StraightDesign.of(result)
    assert sampled.training.y.shape == (100, 1)
    assert sampled.training.y.sum() == 2
    assert sampled.note == "Fitted to a sample of 100 rows."
