"""Stepwise selection is compared with a plain score test at every step."""

import numpy as np
import pytest
from scipy import stats

from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.solver.loss_kernels import hessian_at
from tests.methods.folds import (
    mixed,
    models,
    numeric,
    order_of_entry,
    replanned,
    terms_of,
    weighted,
)
from tests.solver.naive import KINDS
from tests.solver.reference import FAMILIES, mean_of, newton

each_family = pytest.mark.parametrize("family", FAMILIES)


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


def hessian_with_free_intercepts(fit, xt):
    whole, free = hessian_at(fit.training.loss.kernels, fit.point, xt), len(fit.intercept)
    inverse = np.linalg.pinv(whole[:free, :free], rcond=1e-10, hermitian=True)
    return whole[free:, free:] - whole[free:, :free] @ inverse @ whole[:free, free:]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_stepwise_adds_by_the_score_test_under_every_other_loss(kind, seed):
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
