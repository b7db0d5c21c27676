"""What one fit hands to the next must not change the solution."""

import numpy as np
import pytest
from scipy.special import softmax

from leanfit import fit_path
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.problem import Penalties
from leanfit.solver.sequence import solve
from tests.solver.naive import KINDS, family_of, observed, table


def design_of(kind, x, y, gram=False):
    xt = (x - x.mean(axis=0)).T.copy()
    loss = LOSSES[family_of(kind)](observed(kind, y))
    return loss.design(xt, np.linalg.norm(xt, axis=1), gram=xt @ xt.T if gram else None)


@pytest.mark.parametrize(("kind", "gram"), [("gaussian", True), *((kind, False) for kind in KINDS)])
def test_refits_of_changing_sets_of_terms_are_those_made_alone(kind, gram):
    """With no l1 a coefficient crosses zero freely, and may then be left out."""
    design = design_of(kind, *table(kind, 120, 10, correlation=0.9), gram)
    supports = np.random.default_rng(0).random((40, 10)) < 0.6
    found = solve(design, Penalties.of_ridge(np.full(40, 0.5), 10, supports))
    for coef, support in zip(found.coef, supports, strict=True):
        alone = solve(design, Penalties.of_ridge(np.array([0.5]), 10, support[None]))
        np.testing.assert_allclose(coef, alone.coef[0], atol=1e-4)
        assert not coef[:, ~support].any()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.0])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_the_points_of_a_dense_path_are_those_made_alone(kind, l1_ratio):
    """Most of them are filled in between others."""
    x, y = table(kind, 200, 8)
    top = fit_path(x, y, family_of(kind), l1_ratio=max(l1_ratio, 0.1)).lambdas[0]
    lambdas = top * np.geomspace(1, 1e-4, 400)
    path = fit_path(x, y, family_of(kind), lambdas, l1_ratio)
    for k in range(3, 400, 7):
        alone = fit_path(x, y, family_of(kind), lambdas[[k]], l1_ratio)
        np.testing.assert_allclose(path.coef[k], alone.coef[0], atol=5e-5)
        np.testing.assert_allclose(path.intercept[k], alone.intercept[0], atol=5e-5)
        np.testing.assert_array_equal(path.coef[k] != 0, alone.coef[0] != 0)


def newton_error(x, y, penalty, coef, intercept):
    """Return the size of the exact Newton step from a multinomial lasso fit, over its columns."""
    used = coef.any(axis=0)
    design, beta = np.c_[np.ones(len(x)), x[:, used]], np.c_[intercept, coef[:, used]].T
    p, classes = softmax(design @ beta, axis=1), len(coef)
    residual = (p - np.eye(classes)[y]) / len(x)
    assert (np.linalg.norm(x[:, ~used].T @ residual, axis=1) < penalty * (1 + 1e-4)).all()
    by_row = p[:, :, None] * (np.eye(classes) - p[:, None]) / len(x)
    hessian = np.einsum("ij,iab,ik->jakb", design, by_row, design, optimize=True)
    gradient = design.T @ residual
    for j in range(1, len(beta)):
        length = np.linalg.norm(beta[j])
        unit = beta[j] / length
        gradient[j] += penalty * unit
        hessian[j, :, j] += penalty / length * (np.eye(classes) - np.outer(unit, unit))
    hessian[0, :, 0] += 1  # the intercepts sum to zero
    return np.abs(np.linalg.solve(hessian.reshape(beta.size, -1), gradient.ravel())).max()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("rows", "terms", "classes", "strength", "correlation"),
    [(3000, 8, 9, 2, 0.5), (300, 25, 8, 4, 0.95), (120, 900, 5, 2, 0.3), (400, 12, 2, 2, 0.99)],
)
def test_many_classes_are_fitted_as_closely_as_two(rows, terms, classes, strength, correlation):
    random = np.random.default_rng(0)
    shared, own = random.normal(size=(rows, 1)), random.normal(size=(rows, terms))
    x = correlation**0.5 * shared + (1 - correlation) ** 0.5 * own
    scores = own[:, :6] @ random.normal(0, strength, (6, classes)) - np.arange(classes) / 2
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    y[:classes] = np.arange(classes)
    x[:, -1] = (y == 0) & (own[:, -1] > 1)  # a rare level, found in one class alone
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    path = fit_path(x, y, "multinomial")
    for k in range(9, 100, 15):
        assert newton_error(x, y, path.lambdas[k], path.coef[k], path.intercept[k]) < 1e-4


def test_of_copies_of_a_column_one_enters_for_all_classes():
    x, y = table("multinomial", 200, 3)
    path = fit_path(np.c_[x, x, -x], y, "multinomial")
    assert path.coef.any(axis=1).reshape(100, 3, 3).sum(axis=1).max() == 1
