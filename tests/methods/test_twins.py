"""Each method against a plain version of itself."""

import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_regression
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, enet_path

from leanfit.methods import elastic_net, kbest, pca, pls
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.shared import lasso_path
from leanfit.solver.path import FittedPath
from tests.methods.folds import links, mixed, models, numeric, replanned, training_of
from tests.solver.reference import FAMILIES, distance, mean_of, newton, problem, violation

each_family = pytest.mark.parametrize("family", FAMILIES)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)])


def ridged(training, x, ridge):
    """scikit-learn's intercept and coefficients at nλ = `ridge`."""
    twin = Ridge(ridge)
    if training.loss.name == "binomial":
        twin = LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=1e-12, max_iter=1000)
    twin.fit(x, training.y[:, 0])
    return np.append(twin.intercept_, twin.coef_)


def terms_of(training, variables):
    starts = training.plan.starts
    return [term for v in sorted(variables) for term in range(starts[v], starts[v + 1])]


def order_of_entry(name, training):
    sets = [variables for *_, variables in models(name, training)][::3]
    kept = set(np.flatnonzero(training.plan.keep).tolist())
    return [v for old, new in zip([kept, *sets], sets, strict=False) for v in new - old]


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


@each_family
@pytest.mark.parametrize("seed", range(4))
def test_kbest_ranks_by_the_f_test(family, seed):
    training = mixed(family, seed)
    x, y = training.x, training.y[:, 0]
    p = list(f_regression(x[:, :6], y)[1])
    for levels in (x[:, 6:9], x[:, 9:]):
        p.append(stats.f_oneway(*(y[level > 0] for level in levels.T)).pvalue)
    assert order_of_entry("kbest", training) == np.argsort(p).tolist()


def test_the_f_test_still_ranks_where_p_underflows():
    r2 = np.linspace(0.01, 0.99, 400)
    one, five = (kbest.log_p_value(r2, np.full(400, rank), 5000) for rank in (1, 5))
    assert (np.diff(one) < 0).all()
    assert (one < five).all()
    # With two degrees of freedom the tail is (1 - R²)^((n - 3) / 2).
    np.testing.assert_allclose(
        kbest.log_p_value(r2, np.full(400, 2), 5000), 2498.5 * np.log1p(-r2), atol=0.01
    )


def test_kbest_passes_over_what_it_cannot_afford():
    training = numeric("gaussian")
    first, second, third, *_ = order_of_entry("kbest", training)
    costs = np.where(np.arange(9) == first, 10.0, 1.0)
    found = models("kbest", replanned(training, costs=costs, sizes=np.array([2.0, 11.0])))
    assert (found[0][3], found[3][3]) == ({second, third}, {first, second})


def naive_stepwise(training, steps):
    x, y, plan = training.x, training.y[:, 0], training.plan
    chosen = np.flatnonzero(plan.keep).tolist()
    for _ in range(steps):
        terms = terms_of(training, chosen)
        theta = newton(x[:, terms], y, plan.family.likelihood.loss, 0.5)
        z = np.column_stack([np.ones(len(y)), x[:, terms]])
        mean = mean_of(plan.family.likelihood.loss, z @ theta)
        weight = mean * (1 - mean) if training.loss.name == "binomial" else 1.0
        noise = 1 if training.loss.name == "binomial" else y @ (y - mean) / len(y)
        inverse = np.linalg.inv((z.T * weight) @ z + np.diag([0] + [0.5] * len(terms)))
        gain = np.full(plan.variables, -1.0)
        for variable in set(range(len(gain))) - set(chosen):
            new = x[:, terms_of(training, [variable])]
            score, cross = new.T @ (y - mean), (new.T * weight) @ z
            variance = (new.T * weight) @ new - cross @ inverse @ cross.T + 0.5 * np.eye(len(score))
            statistic = score @ np.linalg.solve(variance, score) / noise
            gain[variable] = -stats.chi2.logsf(statistic, np.linalg.matrix_rank(new))
        chosen.append(int(np.argmax(gain / plan.sizing.prices)))
    return chosen[-steps:]


@each_family
@pytest.mark.parametrize("seed", range(4))
def test_stepwise_adds_by_the_score_test(family, seed):
    kept = mixed(family, seed, keep=np.arange(8) == 6, sizes=np.arange(2.0, 9))
    for training in (mixed(family, seed), kept, numeric(family, 24, 30, seed)):
        found = order_of_entry("stepwise", training)
        assert found == naive_stepwise(training, len(training.plan.sizes))


@each_family
def test_stepwise_ranks_by_gain_per_cost(family):
    training = mixed(family, costs=np.array([1.0, 9, 2, 4, 1, 7, 3, 2]))
    order = naive_stepwise(training, 8)
    budgets = training.plan.sizing.prices[order].cumsum()
    assert order_of_entry("stepwise", replanned(training, sizes=budgets)) == order


def test_later_logistic_steps_stay_close_to_the_exact_test():
    training = numeric("binomial", 400, 40)
    found, exact = order_of_entry("stepwise", training), naive_stepwise(training, 30)
    assert found[:15] == exact[:15]
    assert len(set(found) - set(exact)) <= 1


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


@each_shape
@each_family
def test_ridge(family, shape):
    training = numeric(family, *shape)
    for key, _, theta, _ in models("ridge", training):
        twin = ridged(training, training.x, training.rows * key.hyperparameter)
        np.testing.assert_allclose(theta, twin, atol=1e-4)


def scores_of(name, count, x, y):
    if name == "pca":
        return PCA(count, svd_solver="full").fit_transform(x)
    return PLSRegression(count, scale=False, tol=1e-22, max_iter=10**4).fit(x, y).x_scores_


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
def test_several_targets(shape):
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
