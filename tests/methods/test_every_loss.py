"""Every method of plain lines works under every loss, with weights and offsets."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, Lasso, LogisticRegression, PoissonRegressor, Ridge

from leanfit import fit_path
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.methods.shared.illustration import coefficient_path
from leanfit.methods.shared.training import observed
from tests.methods.folds import EVERY_METHOD, coefficients, links, training_of, weighted
from tests.solver.naive import KINDS, cumulative_hazard, mean_loss, slopes, table
from tests.solver.reference import MIXED, close

STRAIGHT = ["none", "kbest", "stepwise", "relaxed", "lasso", "elastic-net", "ridge", "pca", "pls"]
each_kind = pytest.mark.parametrize("kind", KINDS)
each_method = pytest.mark.parametrize("name", STRAIGHT)


@pytest.mark.parametrize("shape", [(90, 6), (20, 30)])
@pytest.mark.parametrize("name", ["kbest", "stepwise", "relaxed", "lasso", "ridge"])
@each_kind
def test_candidates_are_what_fit_path_gives(kind, name, shape):
    training, given = weighted(kind, *shape)
    path = CATALOGUE[name].fit(training)
    coef = coefficients(path, training)
    assert path.unconverged == 0
    assert coef.shape[1] == training.plan.targets
    for at in (-1, -5, -9) if name != "ridge" else (3, 9):
        used = coef[at].any(axis=0) | (name == "lasso")
        twin = fit_path(
            training.x[:, used], lambdas=path.penalty[[at]], l1_ratio=name == "lasso", **given
        )
        close(coef[at][:, used], np.broadcast_to(twin.coef[0], coef[at][:, used].shape))
        if given["family"] != "cox":
            close(path.intercept[at], twin.intercept[0])


@each_method
@each_kind
def test_equal_weights_of_any_size_are_no_weights(kind, name):
    x, y = table(kind, 50, 5)
    plain = links(name, training_of(x, y, kind))
    close(links(name, training_of(x, y, kind, weights=np.full(50, 1e7))), plain, 1e-6)


@each_method
@pytest.mark.parametrize("kind", ["cox", "competing"])
def test_a_cox_intercept_is_the_log_of_the_baseline_at_the_horizon(kind, name):
    training, given = weighted(kind)
    linear = links(name, training)[-1, 0] + given["offset"]
    seen = observed(training.outcome)
    hazard = cumulative_hazard(seen.time, seen.y, seen.weights, linear, seen.horizon)
    assert hazard == pytest.approx(1)


@pytest.mark.parametrize("name", [*STRAIGHT, "classic-lasso"])
@each_kind
@pytest.mark.filterwarnings("error")
def test_awkward_folds_give_finite_models(kind, name):
    x, y = table(kind, 40, 5)
    gap, same = np.where(y == 1, 2, y), np.zeros_like(y)
    folds = [
        training_of(x[:, :0], y, kind),
        training_of(x * 0, y, kind),
        training_of(np.column_stack([x, x[:, 0], x[:, 1] - x[:, 2]]), y, kind),
        training_of(x, y, kind, keep=np.arange(5) < 2, sizes=np.array([3.0, 4.0])),
        training_of(x, same, kind),
        training_of(x, same + 1, kind),
        training_of(x, y if kind == "binomial" else gap, kind),
        training_of(x, y, kind),
        training_of(*table(kind, 5, 60), kind),
    ]
    for training in folds:
        path = EVERY_METHOD[name].fit(training)
        models = len(EVERY_METHOD[name].candidates(training.plan))
        assert path.coef.shape == (models, training.plan.targets, len(path.terms))
        assert all(np.isfinite(part).all() for part in (path.coef, path.intercept, path.penalty))
        assert path.unconverged == 0
        if kind == "ordinal":
            assert (np.diff(path.intercept) < 0).all()


@each_kind
def test_a_ridge_fit_is_optimal_from_any_start(kind):
    training, given = weighted(kind)
    xt, ridge, loss = training.xt[:3] * 0.3, np.array([0.5, 8, 2]), training.loss
    fit = fit_ridge(training, xt, ridge)
    close(fit.gradient @ xt.T, -ridge * fit.coef, 1e-3)
    warm = fit_ridge(training, xt, ridge, (fit.coef * [2, 0, -1], fit.intercept + 0.1))
    close(warm.coef, fit.coef)
    if kind != "gaussian":

        def textbook(coef):
            linear = coef.reshape(fit.coef.shape) @ xt + loss.offset
            y = given["y"] / loss.l2_unit
            return loss.rows * mean_loss(kind, y, loss.weights, linear, fit.intercept)

        close(slopes(textbook, fit.coef.ravel()), -(ridge * fit.coef).ravel(), 1e-3)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0])
@each_kind
def test_the_picture_of_a_path_is_what_fit_path_gives(kind, l1_ratio):
    training, given = weighted(kind)
    penalties, coef = coefficient_path(training, l1_ratio, 7)
    twin = fit_path(training.x, lambdas=penalties, l1_ratio=l1_ratio, **given).coef
    close(coef, np.broadcast_to(twin.reshape(7, -1, 6), coef.shape))
    assert np.abs(coef[0]).max() < 0.3 * np.abs(coef[-1]).max()


@pytest.mark.parametrize(
    ("kind", "name", "twin"),
    [
        (
            "gaussian",
            "elastic-net",
            lambda **setting: ElasticNet(tol=1e-12, **setting),
        ),
        ("gaussian", "lasso", lambda **setting: Lasso(tol=1e-12, **setting)),
        ("gaussian", "ridge", Ridge),
        (
            "poisson",
            "ridge",
            lambda **setting: PoissonRegressor(tol=1e-10, **setting),
        ),
        (
            "multinomial",
            "ridge",
            lambda **setting: LogisticRegression(tol=1e-10, **setting),
        ),
        (
            "binomial",
            "elastic-net",
            lambda **setting: LogisticRegression(
                solver="saga", tol=1e-10, max_iter=10**5, random_state=0, **setting, **MIXED
            ),
        ),
    ],
)
def test_a_setting_reproduces_the_model_in_scikit_learn(kind, name, twin):
    x, y = table(kind, 90, 12)
    training, method = training_of(x, y, kind), CATALOGUE[name]
    path, key = method.fit(training), method.candidates(training.plan)[9]
    setting = method.setting(key, path.penalty[9], training.plan.family, training.outcome)
    close(coefficients(path, training)[9], np.atleast_2d(twin(**setting).fit(x, y).coef_))
