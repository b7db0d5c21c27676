"""`fit_path` is optimal under every loss, with weights and offsets, or says that it is not."""

import numpy as np
import pytest

from leanfit import fit_path
from leanfit.solver.losses.catalogue import LOSSES
from tests.solver.naive import KINDS, family_of, observed, table, weights_and_offset
from tests.solver.reference import close

each_kind = pytest.mark.parametrize("kind", KINDS)


def violation_of(kind, x, y, path, l1_ratio, weights=None, offset=None, factors=1.0):
    """Return the largest violation of the optimality conditions, by the loss's own gradient."""
    loss, worst = LOSSES[family_of(kind)](observed(kind, y, weights=weights, offset=offset)), 0.0
    for penalty, coef, intercept in zip(path.lambdas, path.coef, path.intercept, strict=True):
        coef, intercept = np.atleast_2d(coef), np.atleast_1d(intercept)
        if kind == "gaussian":
            residual = (
                coef @ x.T + intercept + (0 if offset is None else offset) - y
            ) * loss.weights
            drift = residual.sum(axis=1)
        else:
            point = loss.at(
                coef @ x.T, intercept[: len(loss.null_intercept)] - getattr(loss, "shift", 0)
            )
            residual, drift = point.gradient * loss.l2_unit, point.intercept_gradient
        l1, length = penalty * l1_ratio * factors, np.linalg.norm(coef, axis=0)
        slope = residual @ x / len(x) + penalty * (1 - l1_ratio) * factors * coef
        inside = np.linalg.norm(slope + l1 * coef / length.clip(1e-300), axis=0)
        by_term = np.where(length > 0, inside, inside - l1) / loss.l2_unit
        worst = max(worst, by_term.max(), np.abs(drift).max(initial=0) / len(x))
    return worst


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("l1_ratio", [1.0, 0.3, 0.0])
@pytest.mark.parametrize("shape", [(1200, 6), (80, 25), (30, 400)])
@each_kind
def test_every_point_is_optimal_under_every_loss(kind, shape, l1_ratio):
    x, y = table(kind, *shape)
    x, factors = x + 1, np.linspace(0.5, 2, shape[1]) if l1_ratio else 1.0
    for given in ({}, weights_and_offset(kind, len(x))):
        path = fit_path(x, y, family_of(kind), None, l1_ratio, factors * np.ones(shape[1]), **given)
        assert violation_of(kind, x, y, path, l1_ratio, factors=factors, **given) < 5e-5
        assert path.coef[1].any()
        assert not (l1_ratio and path.coef[0].any())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
@each_kind
def test_awkward_columns_and_jumps_in_lambda_under_every_loss(kind, seed):
    x, y = table(kind, 60, 8, seed, 0.9)
    random = np.random.default_rng(seed)
    levels = np.eye(3)[random.integers(3, size=60)]
    x = np.column_stack([x, x[:, 0], -x[:, 0], x[:, :3].sum(axis=1), levels, np.full(60, 0.1)])
    factors = np.arange(15) != 4 if seed % 2 else np.ones(15)
    path = fit_path(x, y, family_of(kind), 10 ** random.uniform(-4, 0, 5), 1.0, factors)
    assert violation_of(kind, x, y, path, 1.0, factors=factors) < 5e-5
    assert not path.coef[..., -1].any()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.01, 0.0])
@pytest.mark.parametrize("shape", [(60, 5), (12, 300)])
@each_kind
def test_whole_weights_are_repeated_rows(kind, shape, l1_ratio):
    """That does not hold under Efron's ties, where a repeated row ties with itself."""
    x, y = table(kind, *shape)
    counts = np.random.default_rng(0).integers(np.arange(len(x)) < 4, 4)
    given = {"family": family_of(kind), "lambdas": [0.3, 0.03], "l1_ratio": l1_ratio}
    weighted = fit_path(x, y, weights=counts * 1e6, ties="breslow", **given)
    repeated = fit_path(x.repeat(counts, 0), y.repeat(counts, 0), ties="breslow", **given)
    close(weighted.coef, repeated.coef)
    close(weighted.intercept, repeated.intercept)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["binomial", "poisson", "multinomial", "ordinal", "cox"])
def test_a_level_with_one_outcome_has_no_finite_fit(kind, seed):
    x, y = table(kind, 150, 3, seed)
    lowest = np.flatnonzero((y[:, 1] if y.ndim == 2 else y) == 0)
    x = np.column_stack([x, np.isin(np.arange(150), lowest[-4:])])
    with pytest.warns(RuntimeWarning, match="1 of 2 fits did not converge"):
        assert np.isfinite(fit_path(x, y, kind, [0.01, 0]).coef).all()
    with pytest.warns(RuntimeWarning, match="2 of 2 fits did not converge"):
        fit_path(x, y, kind, [0.1, 0.01], penalty_weights=[1, 1, 1, 0])


@pytest.mark.filterwarnings("error")
def test_far_rows_do_not_pass_for_separation():
    x, y = table("binomial", 200, 2)
    x[:2, 0] = np.array([-60, 60]) * np.sign(fit_path(x, y, lambdas=[0]).coef[0, 0])
    assert fit_path(x, y, lambdas=[0]).unconverged == 0


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_units_of_an_amount_move_only_its_intercept(unit):
    x, y = table("poisson", 90, 4)
    plain, other = (fit_path(x, y * each, "poisson") for each in (1, unit))
    np.testing.assert_allclose(other.lambdas, plain.lambdas * unit)
    close(other.coef, plain.coef, 1e-8)
    close(other.intercept, plain.intercept + np.log(unit), 1e-8)
