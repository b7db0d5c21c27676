"""These properties hold for every method."""

import numpy as np
import pytest

from leanfit.methods.catalogue import CATALOGUE
from leanfit.solver import sequence
from tests.methods.folds import (
    EVERY_METHOD,
    coefficients,
    links,
    mixed,
    models,
    numeric,
    replanned,
    training_of,
)
from tests.solver.reference import FAMILIES, mean_of, problem

METHODS = list(CATALOGUE)[1:]
SIZED = [name for name in METHODS if CATALOGUE[name].selects]
each_method = pytest.mark.parametrize("name", CATALOGUE)
each_sized = pytest.mark.parametrize("name", SIZED)
each_family = pytest.mark.parametrize("family", FAMILIES)
each_shape = pytest.mark.parametrize("shape", [(80, 9), (24, 60)])


def awkward_folds(family):
    x, y = problem(family, 40, 5)
    yield training_of(x[:, :1], y, family)
    yield training_of(x[:, :0], y, family)
    yield training_of(x * 0, y, family)
    yield training_of(np.column_stack([x, x[:, 0], x[:, 1] - x[:, 2], 0 * y]), y, family)
    yield training_of(x, (x[:, 0] > 0) * 1.0 if family == "binomial" else x[:, 0], family)
    yield training_of(x, y, family, sizes=np.empty(0))
    yield training_of(x, y, family, sizes=np.empty(0), keep=np.ones(5, bool))
    yield training_of(x, y, family, costs=np.zeros(5), sizes=np.empty(0))
    yield numeric(family, 2, 4)
    yield numeric(family, 12, 300)
    yield mixed(family)


@pytest.mark.parametrize("name", EVERY_METHOD)
@each_family
@pytest.mark.filterwarnings("error")
def test_awkward_folds_give_one_finite_model_per_candidate(name, family):
    for training in awkward_folds(family):
        keys, path = EVERY_METHOD[name].candidates(training.plan), EVERY_METHOD[name].fit(training)
        assert len(set(keys)) == len(keys) == len(path.penalty)
        assert path.coef.shape == (len(keys), 1, len(path.terms))
        assert path.intercept.shape == (len(keys), 1)
        assert path.coef.flags.c_contiguous
        assert all(np.isfinite(part).all() for part in (path.coef, path.intercept, path.penalty))
        assert path.unconverged == 0
        assert not coefficients(path, training)[..., ~training.x.any(axis=0)].any()


@each_method
@each_shape
@pytest.mark.parametrize(
    ("family", "value", "expected"),
    [("binomial", 0, 0.5), ("binomial", 1, -0.5), ("gaussian", 0.1, 0)],
)
def test_a_constant_target_gives_the_intercept_alone(name, shape, family, value, expected):
    x, _ = problem(family, *shape)
    path = CATALOGUE[name].fit(training_of(x, np.full(len(x), float(value)), family))
    assert len(path.terms) == path.unconverged == 0
    np.testing.assert_allclose(mean_of(family, path.intercept), value + expected / (len(x) + 1))


@each_method
@each_shape
@each_family
def test_column_order_and_empty_columns_change_nothing(name, family, shape):
    plain = numeric(family, *shape)
    x = np.column_stack([plain.x, np.zeros((plain.rows, 2))])
    x = x[:, np.random.default_rng(0).permutation(x.shape[1])]
    other = training_of(x, plain.y, family, sizes=plain.plan.sizes)
    # Its models of every variable are offered only where the sizes reach so far.
    before = links(name, plain)[: len(plain.plan.sizes) if name == "additive" else None]
    np.testing.assert_allclose(links(name, other)[: len(before)], before, atol=1e-7)


@each_method
@each_family
def test_the_order_of_levels_changes_nothing(name, family):
    plain = mixed(family)
    x = plain.x[:, [0, 1, 2, 3, 4, 5, 8, 6, 7, 14, 13, 12, 11, 10, 9]]
    other = training_of(x, plain.y, family, np.diff(plain.plan.starts))
    np.testing.assert_allclose(links(name, other), links(name, plain), atol=1e-7)


@each_method
@pytest.mark.parametrize("unit", [1e-12, 1e100])
def test_the_units_of_the_target_change_nothing(name, unit):
    plain = mixed("gaussian")
    other = training_of(plain.x, (plain.y + 50) * unit, "gaussian", np.diff(plain.plan.starts))
    np.testing.assert_allclose(links(name, other) / unit - 50, links(name, plain), atol=1e-9)


@each_sized
@each_shape
@each_family
def test_sizes_cut_short_give_the_same_models(name, family, shape):
    whole = numeric(family, *shape)
    expected = {key: theta for key, _, theta, _ in models(name, whole)}
    for count in (1, 4):
        short = replanned(whole, sizes=whole.plan.sizes[:count])
        for key, _, theta, _ in models(name, short):
            if key.eligible:
                np.testing.assert_array_equal(theta, expected[key])


@each_sized
@each_family
def test_kept_variables_are_in_every_model_and_budgets_hold(name, family):
    costs, keep = np.array([1, 0.1, 0.2, 0, 5, 2, 3, 0.7]), np.isin(np.arange(8), [5, 6])
    training = mixed(family, costs=costs, keep=keep, sizes=np.array([5.1, 5.3, 6, 8, 12]))
    for key, _, _, variables in models(name, training):
        assert {5, 6} <= variables
        assert costs[list(variables)].sum() <= key.size + 1e-9
        if key.size == 12 and key.eligible and name != "additive":  # it stops with the evidence
            assert len(variables) >= 7


@pytest.mark.parametrize("name", ["stepwise", "relaxed", "lasso"])
@each_family
def test_of_two_near_equal_variables_the_cheap_one_wins(name, family):
    x, y = problem(family, 300, 1, seed=1)
    twin = x[:, 0] + np.random.default_rng(5).normal(0, 0.05, 300)
    x = np.column_stack([x, (twin - twin.mean()) / twin.std()])
    for costs in ([1.0, 3.0], [3.0, 1.0]):
        training = training_of(x, y, family, costs=np.array(costs), sizes=np.array([1.0]))
        assert models(name, training)[0][3] == {np.argmin(costs)}


@each_family
def test_methods_that_choose_the_same_variables_tie_exactly(family):
    training = numeric(family)
    kbest, stepwise, relaxed = (links(name, training) for name in SIZED[:3])
    np.testing.assert_array_equal(kbest[-3:], stepwise[-3:])
    np.testing.assert_array_equal(kbest[:3], relaxed[:3])


@each_sized
@each_family
def test_copies_of_a_kept_variable_do_not_overfill_a_size(name, family):
    x, y = problem(family, 100, 1, seed=1)
    x = x + np.random.default_rng(0).normal(0, 0.2, (100, 6))
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    training = training_of(x, y, family, keep=np.arange(6) == 0, sizes=np.array([2.0, 3.0]))
    for key, _, _, variables in models(name, training):
        assert 0 in variables
        assert len(variables) <= key.size


@pytest.mark.parametrize("name", ["relaxed", "lasso", "elastic-net"])
def test_variables_that_cost_nothing_must_earn_their_place(name):
    x, noise = problem("gaussian", 60, 30, correlation=0)[0], np.random.default_rng(1).normal
    y, costs = x[:, 0] + x[:, 1] + x[:, 29] + noise(0, 0.2, 60), 1.0 * (np.arange(30) < 2)
    found = models(name, training_of(x, y, "gaussian", costs=costs, sizes=np.array([1.0])))
    assert 29 in found[0][3]
    assert len(found[0][3]) < 15


@pytest.mark.parametrize("name", METHODS)
def test_fits_that_do_not_converge_are_counted(name, monkeypatch):
    follow = sequence._fit_in_order

    def failing(*arguments):
        result = follow(*arguments)
        next(one for one in arguments if hasattr(one, "converged")).converged[0] = False
        return result

    monkeypatch.setattr(sequence, "_fit_in_order", failing)
    path = CATALOGUE[name].fit(numeric("binomial"))
    solved = {"elastic-net": 3, "additive": len(np.unique(path.coef, axis=0))}.get(name, 1)
    assert path.unconverged == solved
