"""Every straight method under every loss, with weights and offsets."""

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import (
    ElasticNet,
    Lasso,
    LogisticRegression,
    PoissonRegressor,
    Ridge,
)

from leanfit import fit_path
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.methods.shared.illustration import coefficient_path
from leanfit.methods.shared.training import observed
from leanfit.solver.loss_kernels import hessian_at
from tests.methods.folds import EVERY_METHOD, coefficients, links, models, training_of
from tests.solver.naive import KINDS, cumulative_hazard, family_of, mean_loss, slopes, table
from tests.solver.reference import MIXED

STRAIGHT = ["none", "kbest", "stepwise", "relaxed", "lasso", "elastic-net", "ridge", "pca", "pls"]
each_kind = pytest.mark.parametrize("kind", KINDS)
each_method = pytest.mark.parametrize("name", STRAIGHT)


def close(found, expected, tolerance=1e-4):
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


def weighted(kind, rows=90, terms=6, widths=None, seed=0, **changes):
    """A fold with weights and an offset, and what `fit_path` needs for the same problem."""
    (x, y), random = table(kind, rows, terms, seed), np.random.default_rng(seed + 1)
    weights = random.uniform(1, 9, rows)
    exposure = None if kind == "multinomial" else random.uniform(0.5, 3, rows)
    training = training_of(x, y, kind, widths, weights, exposure, **changes)
    given = {"y": y, "family": family_of(kind), "weights": weights}
    return training, given | {"offset": training.outcome.offset}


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


@pytest.mark.parametrize("shape", [(90, 6), (20, 30)])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_components_are_those_of_the_weighted_rows(kind, shape):
    training, given = weighted(kind, *shape)
    x = training.x * np.sqrt(given["weights"])[:, None]
    axes = PCA(2, svd_solver="full").fit(np.vstack([x, -x])).components_
    path = CATALOGUE["pca"].fit(training)
    twin = fit_path(training.x @ axes.T, lambdas=path.penalty[[4]], l1_ratio=0, **given)
    close(path.coef[4], np.broadcast_to(twin.coef[0] @ axes, path.coef[4].shape))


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


def hessian_with_free_intercepts(fit, xt):
    whole, free = hessian_at(fit.training.loss.kernels, fit.point, xt), len(fit.intercept)
    inverse = np.linalg.pinv(whole[:free, :free], rcond=1e-10, hermitian=True)
    return whole[free:, free:] - whole[free:, :free] @ inverse @ whole[:free, free:]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_stepwise_adds_by_the_score_test(kind, seed):
    widths = [1, 3, 1, 1, 2, 1]
    training, _ = weighted(kind, 120, 9, widths, seed)
    owner, ridge, chosen = np.arange(6).repeat(widths), training.loss.ridges[-1], []
    for _ in range(5):
        inside, gains = np.isin(owner, chosen), {}
        fit = fit_ridge(training, training.xt[inside], np.full(inside.sum(), ridge))
        for variable in set(range(6)) - set(chosen):
            new, width = training.xt[owner == variable], training.loss.width
            hessian = hessian_with_free_intercepts(fit, np.vstack([training.xt[inside], new]))
            score = (new @ fit.gradient.T).ravel()
            inverse = np.linalg.inv(hessian + ridge * np.eye(len(hessian)))
            statistic = score @ inverse[-len(score) :, -len(score) :] @ score
            gains[variable] = -stats.chi2.logsf(statistic, len(new) * max(width - 1, 1))
        chosen.append(max(gains, key=gains.get))
    found = [variables for *_, variables in models("stepwise", training)][:15:3]
    assert found == [set(chosen[: size + 1]) for size in range(5)]


def test_kbest_ranks_by_the_analysis_of_variance_among_classes():
    x, y = table("multinomial", 200, 9)
    order = np.argsort(stats.f_oneway(*(x[y == k] for k in range(4))).pvalue)
    found = [variables for *_, variables in models("kbest", training_of(x, y, "multinomial"))]
    assert found[::3] == [set(order[: size + 1].tolist()) for size in range(9)]


@each_kind
def test_a_small_fit_is_optimal_from_any_start(kind):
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
            lambda **hyperparameters: ElasticNet(tol=1e-12, **hyperparameters),
        ),
        ("gaussian", "lasso", lambda **hyperparameters: Lasso(tol=1e-12, **hyperparameters)),
        ("gaussian", "ridge", Ridge),
        (
            "poisson",
            "ridge",
            lambda **hyperparameters: PoissonRegressor(tol=1e-10, **hyperparameters),
        ),
        (
            "multinomial",
            "ridge",
            lambda **hyperparameters: LogisticRegression(tol=1e-10, **hyperparameters),
        ),
        (
            "binomial",
            "elastic-net",
            lambda **hyperparameters: LogisticRegression(
                solver="saga", tol=1e-10, max_iter=10**5, random_state=0, **hyperparameters, **MIXED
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
