"""`fit_path` is tried on hard tables, under the two losses that have an exact reference."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from leanfit import InputError, fit_path
from tests.solver.reference import FAMILIES, distance, newton, problem, violation

each_family = pytest.mark.parametrize("family", FAMILIES)
problems = given(
    family=st.sampled_from(FAMILIES),
    rows=st.integers(8, 120),
    terms=st.integers(1, 60),
    seed=st.integers(0, 10**6),
    correlation=st.sampled_from([0.0, 0.5, 0.95]),
    l1_ratio=st.sampled_from([1.0, 0.5, 0.05, 0.0]),
)


@settings(max_examples=80)
@problems
def test_every_point_is_optimal(family, rows, terms, seed, correlation, l1_ratio):
    x, y = problem(family, rows, terms, seed, correlation)
    path = fit_path(x, y, family, l1_ratio=l1_ratio)
    assert path.unconverged == 0
    assert violation(x, y, family, path, l1_ratio) < 2e-5
    assert distance(x, y, family, path, l1_ratio) < 1e-4


@settings(max_examples=150)
@problems
def test_awkward_columns_and_jumps_in_lambda(family, rows, terms, seed, correlation, l1_ratio):
    x, y = problem(family, rows, terms, seed, correlation)
    random = np.random.default_rng(seed)
    levels = np.eye(3)[random.integers(3, size=rows)]
    awkward = [x[:, 0], -x[:, 0], x[:, :3].sum(axis=1), levels, np.full(rows, 0.1), np.zeros(rows)]
    x = np.column_stack([x, *awkward])
    weights = random.choice([0.3, 1, 1, 4], x.shape[1]) if seed % 2 else np.ones(x.shape[1])
    path = fit_path(x, y, family, 10 ** random.uniform(-4, 0, 4), l1_ratio, weights)
    assert path.unconverged == 0
    assert violation(x, y, family, path, l1_ratio, weights) < 2e-5
    assert not path.coef[:, -2:].any()


@pytest.mark.parametrize(
    ("rows", "terms", "l1_ratio"),
    [(5000, 12, 1.0), (2100, 70, 0.5), (40, 3000, 1.0), (40, 3000, 0.5), (20, 900, 0.02)],
)
@each_family
def test_tall_and_wide(family, rows, terms, l1_ratio):
    x, y = problem(family, rows, terms)
    path = fit_path(x, y, family, l1_ratio=l1_ratio)
    assert violation(x, y, family, path, l1_ratio) < 2e-5
    if l1_ratio > 0.1:
        assert distance(x, y, family, path, l1_ratio) < 1e-4
    else:
        assert np.count_nonzero(path.coef[-1]) > 10 * rows


@pytest.mark.parametrize(
    ("terms", "l1_ratio"), [(9, 1.0), (9, 0.0), (90, 1.0), (700, 0.0), (700, 0.01)]
)
@each_family
def test_columns_of_weight_zero_are_free(family, terms, l1_ratio):
    x, y = problem(family, 40, terms)
    weights = np.linspace(0.5, 2, terms)
    weights[[1, 7]] = 0
    path = fit_path(x, y, family, l1_ratio=l1_ratio, penalty_weights=weights)
    assert violation(x, y, family, path, l1_ratio, weights) < 2e-5
    if l1_ratio:
        assert np.flatnonzero(path.coef[0]).tolist() == [1, 7]
        assert np.count_nonzero(path.coef[1]) > 2


def test_separated_classes_stay_finite_under_a_penalty():
    x, _ = problem("binomial", 60, 6)
    y = x[:, 0] + x[:, 3] > 0.2
    path = fit_path(x, y, lambdas=np.geomspace(0.1, 1e-7, 25))
    assert path.unconverged == 0
    assert distance(x, y, "binomial", path) < 1e-4


def test_a_fit_with_no_minimum_is_counted_and_warned_of():
    x, _ = problem("binomial", 60, 3)
    with pytest.warns(RuntimeWarning, match="1 of 2 fits did not converge"):
        path = fit_path(x, x[:, 0] > 0, lambdas=[0.1, 0])
    assert path.unconverged == 1
    assert np.isfinite(path.coef).all()


def test_a_rare_outcome_and_a_rare_level():
    x, _ = problem("binomial", 3000, 8)
    y = np.zeros(3000)
    y[np.argsort(x[:, 0] + x[:, 1] ** 2)[-6:]] = 1
    x[:, 7] = np.arange(3000) < 5
    x /= x.std(axis=0)
    assert distance(x, y, "binomial", fit_path(x, y)) < 1e-4


def test_no_penalty_is_least_squares():
    x, y = problem("gaussian", 50, 6)
    x = np.column_stack([x, x[:, 0] - x[:, 1]])
    path = fit_path(x, y, "gaussian", [0])
    np.testing.assert_allclose(
        x @ path.coef[0] + path.intercept, LinearRegression().fit(x, y).predict(x)
    )


@pytest.mark.parametrize(("terms", "depth"), [(10, 1e-3), (50, 1e-2)])
@each_family
def test_the_default_grid_starts_where_the_first_column_enters(family, terms, depth):
    x, y = problem(family, 30, terms)
    path = fit_path(x, y, family, l1_ratio=0.5)
    top = np.abs(x.T @ y).max() / 30 / 0.5
    np.testing.assert_allclose(path.lambdas, top * np.geomspace(1, depth, 100))
    assert not path.coef[0].any()
    assert path.coef[1].any()


@each_family
def test_lambdas_keep_their_order(family):
    x, y = problem(family, 50, 7)
    falling = fit_path(x, y, family, [0.2, 0.05, 0.05, 0.01])
    mixed = fit_path(x, y, family, [0.05, 0.01, 0.2, 0.05])
    assert mixed.lambdas.tolist() == [0.05, 0.01, 0.2, 0.05]
    np.testing.assert_array_equal(mixed.coef, falling.coef[[1, 3, 0, 2]])
    np.testing.assert_array_equal(mixed.intercept, falling.intercept[[1, 3, 0, 2]])


@pytest.mark.parametrize("terms", [7, 70])
@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 2), (1, 1e9), (1e-12, 0), (1e100, 1)])
@each_family
def test_arrays_are_taken_as_they_are(family, unit, offset, terms):
    x, y = problem(family, 50, terms)
    plain = fit_path(x, y, family, [0.1, 0.02])
    moved = (x + offset) * unit
    frozen = np.asfortranarray(moved)
    frozen.flags.writeable = False
    for given_x in (moved, frozen, pd.DataFrame(moved), moved.repeat(2, axis=1)[:, ::2]):
        path = fit_path(given_x, y, family, plain.lambdas * unit)
        np.testing.assert_allclose(path.coef * unit, plain.coef, atol=1e-5)
        link = path.coef @ moved.T + path.intercept[:, None]
        np.testing.assert_allclose(link, plain.coef @ x.T + plain.intercept[:, None], atol=1e-4)
    np.testing.assert_array_equal(moved, (x + offset) * unit)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0])
@pytest.mark.parametrize("shape", [(1, 1), (3, 9), (9, 3)])
def test_nothing_to_explain_or_nothing_to_explain_it_with(shape, l1_ratio):
    varied = np.random.default_rng(0).normal(size=shape)
    for x, y in ((varied, np.full(len(varied), 0.1)), (np.full(shape, 0.1), varied[:, 0])):
        path = fit_path(x, y, "gaussian", l1_ratio=l1_ratio)
        assert not path.coef.any()
        np.testing.assert_allclose(path.intercept, y.mean())


def test_the_lasso_thins_the_brain_age_table_and_the_ridge_does_not(public_tables):
    table = pd.read_csv(public_tables / "ixi.csv").sample(frac=1, random_state=42).head(100)
    x = table.filter(like="_volume")
    x, alphas = (x - x.mean()) / x.std(ddof=0), np.array([0.1, 1, 10, 100])
    lasso = fit_path(x, table["Age"], "gaussian", alphas)
    ridge = fit_path(x, table["Age"], "gaussian", alphas / 100, l1_ratio=0)
    assert np.count_nonzero(lasso.coef, axis=1).tolist() == [52, 20, 1, 0]
    assert np.count_nonzero(ridge.coef, axis=1).tolist() == [68] * 4


@each_family
def test_the_lasso_takes_one_of_two_copies(family):
    x, y = problem(family, 100, 6)
    path = fit_path(np.column_stack([x, x, -x]), y, family)
    np.testing.assert_allclose(path.coef[:, :6], fit_path(x, y, family).coef, atol=1e-4)
    assert not path.coef[:, 6:].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_directions_that_lose_their_curvature(seed):
    """An old Hessian overrates them, so short steps there do not mean a small error."""
    random = np.random.default_rng(seed)
    rare = (random.random((800, 12)) < np.geomspace(0.01, 0.5, 12)).astype(float)
    for x in (rare, problem("binomial", 40, 12, seed, 0.999)[0], random.standard_t(1.5, (300, 12))):
        x = (x - x.mean(axis=0)) / x.std(axis=0)
        y = x @ random.normal(size=12) > random.logistic(size=len(x)) / 2
        for l1_ratio in (1.0, 0.0):
            path = fit_path(x, y, lambdas=np.geomspace(10, 1e-6, 60), l1_ratio=l1_ratio)
            assert distance(x, y, "binomial", path, l1_ratio) < 1e-4


@pytest.mark.parametrize("terms", [6, 70])
@each_family
def test_a_free_copy_takes_the_place_of_a_penalised_column(family, terms):
    x, y = problem(family, 60, terms)
    x, weights = np.column_stack([x, x[:, :2]]), np.append(np.ones(terms), [0, 0])
    path = fit_path(x, y, family, [0.02, 0.01], penalty_weights=weights)
    assert violation(x, y, family, path, weights=weights) < 2e-5
    assert not path.coef[:, :2].any()


@pytest.mark.parametrize("seed", range(6))
def test_a_free_column_that_separates_leaves_finite_numbers(seed):
    x = np.random.default_rng(seed).random((200, 12)) < np.geomspace(0.02, 0.5, 12)
    y = np.arange(200) == x[:, 0].argmin()
    with pytest.warns(RuntimeWarning, match="100 of 100 fits did not converge"):
        path = fit_path(x, y, penalty_weights=np.arange(12) > 1)
    assert np.isfinite(path.coef).all()
    assert np.isfinite(path.intercept).all()
    np.testing.assert_allclose(path.lambdas[0], np.abs((y - y.mean()) @ x[:, 2:]).max() / 200, 1e-3)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.0])
def test_no_penalty_on_a_wide_table_is_the_shortest_exact_fit(l1_ratio):
    x, y = problem("gaussian", 20, 30_000)
    units = np.geomspace(0.1, 10, 30_000)
    path = fit_path(x * units, y, "gaussian", [0, 0.5], l1_ratio)
    assert violation(x * units, y, "gaussian", path, l1_ratio) < 1e-8
    np.testing.assert_allclose(path.coef[0] * units, np.linalg.lstsq(x, y - y.mean())[0], atol=1e-9)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.5, 0.0])
@each_family
def test_the_largest_lambda_leaves_the_free_column_alone(family, l1_ratio):
    x, y = problem(family, 60, 4)
    path = fit_path(x, y, family, [1e308], l1_ratio, [0, 1, 1, 1])
    expected = np.append(newton(x[:, :1], y, family, 0.0), [0, 0, 0])
    np.testing.assert_allclose(np.append(path.intercept, path.coef), expected, atol=1e-5)


@each_family
def test_a_wide_ridge_refuses_a_column_that_would_drown_the_rest(family):
    x, y = problem(family, 20, 500)
    x[:, 2] *= 1e9
    with pytest.raises(InputError, match=r"X\[:, 2\] is the largest"):
        fit_path(x, y, family, [0.1], 0)
    weights = np.arange(500) != 2
    path = fit_path(x, y, family, [0.1], 0, weights)
    x[:, 2] /= 1e9
    path.coef[:, 2] *= 1e9
    assert violation(x, y, family, path, 0, weights) < 2e-5
