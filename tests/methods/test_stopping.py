"""Large models that have stopped gaining are not fitted, and that changes no winner."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from leanfit.design.sizing import ladder
from leanfit.methods import ridge, stepwise
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.methods.shared import lasso_path, size_limit
from leanfit.methods.shared.limits import left_out_loss
from tests.methods.folds import coefficients, training_of
from tests.solver.naive import table

STOPPING = ["kbest", "stepwise", "relaxed", "lasso", "elastic-net", "ridge"]


def simulated(effects, widths):
    """Return a function that makes a fold of 400 rows, and one that gives a held-out log loss."""
    random = np.random.default_rng(0)
    parts = [np.eye(k)[random.integers(k, size=3400)] for k in widths if k > 1]
    x = np.column_stack([random.normal(size=(3400, widths.count(1))), *parts])
    x = (x - x[:400].mean(axis=0)) / x[:400].std(axis=0)
    y = 1.0 * (random.random(3400) < expit(x[:, :effects].sum(axis=1) * 2.5 / effects**0.5))

    def held_out(coef, intercept):
        return np.logaddexp(0, (1 - 2 * y[400:]) * (coef @ x[400:].T + intercept)).mean(axis=1)

    sizes = ladder(len(widths)).astype(float)
    return lambda: training_of(x[:400], y[:400], "binomial", widths, sizes=sizes), held_out


@pytest.mark.parametrize(
    ("effects", "widths"), [(4, [1] * 200), (60, [1] * 150), (3, [1] * 4 + [30] * 8)]
)
def test_stopping_keeps_small_models_and_the_best(effects, widths, monkeypatch):
    fold, held_out = simulated(effects, widths)
    training = fold()
    stopped = {name: CATALOGUE[name].fit(training) for name in STOPPING}
    for module in (lasso_path, size_limit, ridge):
        monkeypatch.setattr(module, "SMALL_MODEL_TERMS", 10**6)
    training, spared = fold(), 0
    for name, path in stopped.items():
        whole = CATALOGUE[name].fit(training)
        ours, theirs = (coefficients(each, training)[:, 0] for each in (path, whole))
        keys = CATALOGUE[name].candidates(training.plan)
        small = [key.size <= (30 if max(widths) == 1 else 4) for key in keys]
        np.testing.assert_allclose(ours[small], theirs[small], atol=1e-4)
        assert (
            held_out(ours, path.intercept).min() <= held_out(theirs, whole.intercept).min() + 1e-4
        )
        spared += len(np.unique(ours, axis=0)) < len(np.unique(theirs, axis=0))
    assert spared >= 5 or effects == 60


def test_an_overfitted_refit_has_the_heaviest_ridge_and_says_so():
    training = simulated(3, [1] * 4 + [30] * 8)[0]()
    path = CATALOGUE["kbest"].fit(training)
    terms, ridges = np.count_nonzero(path.coef[:, 0], axis=1), path.penalty * training.rows
    assert terms.max() > 60 and np.allclose(ridges[terms > 60], 24)
    np.testing.assert_allclose(ridges[:9], [24, 4, 0.5] * 3)
    used = path.coef[-1, 0] != 0
    twin = LogisticRegression(C=1 / 24, tol=1e-10).fit(
        training.x[:, path.terms[used]], training.y[:, 0]
    )
    np.testing.assert_allclose(path.coef[-1, 0, used], twin.coef_[0], atol=1e-4)


@pytest.mark.parametrize("kind", ["gaussian", "binomial"])
def test_among_very_many_stepwise_finds_one_that_shows_only_beside_another(kind, monkeypatch):
    random = np.random.default_rng(1)
    x = random.normal(size=(500, 903))
    x[:, 800] = (x[:, 700] + x[:, 800]) / 2**0.5
    linear = 3 * (x[:, 800] * 2**0.5 - x[:, 700]) + x[:, 600]  # alone, column 700 is unrelated
    y = linear + random.logistic(size=500)
    x, y = x - x.mean(axis=0), y if kind == "gaussian" else 1.0 * (y > 0)
    own = {"widths": [3] + [1] * 900, "keep": np.arange(901) == 5, "sizes": np.arange(2.0, 7)}

    def fitted():
        training = training_of(x, y, kind, **own)
        return coefficients(CATALOGUE["stepwise"].fit(training), training)[:, 0]

    screened = fitted()
    assert np.flatnonzero(screened[8]).tolist() == [7, 600, 700, 800]
    monkeypatch.setattr(stepwise, "FEWEST_SEARCHED", 1000)
    np.testing.assert_allclose(screened[:9], fitted()[:9], atol=1e-4)


@pytest.mark.parametrize("kind", ["gaussian", "binomial", "poisson"])
def test_the_left_out_loss_is_close_to_leaving_each_row_out(kind):
    x, y = table(kind, 150, 15, correlation=0)
    training, light = training_of(x, y, kind), np.full(15, 1e-6)
    fit = fit_ridge(training, training.xt, light)
    linear = fit.coef @ training.xt
    estimate = left_out_loss(training, linear, fit.intercept, fit.point, 16)
    for row in range(150):
        weights = np.where(np.arange(150) == row, 1e-12, 1.0)
        rest = training_of(x, y, kind, weights=weights)
        other = fit_ridge(rest, rest.xt, light)
        coef, intercept = rest.loss.outputs(other.coef[None].copy(), other.intercept[None], rest.xt)
        linear[0, row] = coef[0, 0] @ rest.x[row] + intercept[0, 0]
    shift = training.loss.outputs(fit.coef[None].copy(), 0 * fit.intercept[None], training.xt)[1]
    unit = training.loss.l1_unit if kind == "gaussian" else 1
    exact = training.loss.at((linear - shift) / unit, 0 * fit.intercept).loss
    assert estimate - fit.point.loss == pytest.approx(exact - fit.point.loss, rel=0.3)


@pytest.mark.parametrize("name", ["kbest", "pls"])
def test_many_rows_of_classes_are_refitted_under_the_middle_ridge_alone(name):
    x, y = table("multinomial", 200, 5)
    usual, long = training_of(x, y, "multinomial"), training_of(x, y, "multinomial", rows=2000)
    method = CATALOGUE[name]
    assert method.candidates(long.plan) == method.candidates(usual.plan)[1::3]
    expected = coefficients(method.fit(usual), usual)[1::3]
    np.testing.assert_allclose(coefficients(method.fit(long), long), expected, atol=1e-4)
