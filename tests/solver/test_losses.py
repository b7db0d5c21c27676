"""Each loss is compared with its textbook form. `naive.KINDS` lists those that are tested."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from leanfit.solver.loss_kernels import Sample, hessian_at
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.losses.elementary import exp, log, sigmoids
from leanfit.solver.losses.loss import Observed
from leanfit.solver.losses.multinomial import Multinomial
from tests.solver.naive import (
    KINDS,
    family_of,
    mean_loss,
    observed,
    slopes,
    table,
    weights_and_offset,
)
from tests.solver.reference import close


def test_exp_log_and_sigmoids_over_their_ranges():
    wide = np.linspace(-700, 700, 1001)
    np.testing.assert_allclose([exp(x) for x in wide], np.exp(wide), rtol=2e-13)
    np.testing.assert_allclose([log(x) for x in np.exp(wide)], wide, rtol=1e-15, atol=2e-14)
    link = np.linspace(-40, 40, 321)
    found, expected = np.array([sigmoids(x) for x in link]).T, [expit(link), expit(-link)]
    np.testing.assert_allclose(found, expected, rtol=1e-6)
    np.testing.assert_allclose(found, expected, atol=1e-13, rtol=0)


@pytest.mark.parametrize(("rate", "error"), [(1e9, 1e-9), (2.0, 0.1)])
def test_a_sampled_hessian_is_near_the_exact_one(rate, error):
    """A wrong one would only slow the fits, which no other test sees."""
    random, rows = np.random.default_rng(0), 1500
    xt, weights = random.normal(size=(2, rows)), random.uniform(0.5, 2, rows)
    loss = Multinomial(Observed(np.arange(rows) % 3.0, weights, classes=3))
    point = loss.at(random.normal(size=(3, 2)) @ xt, loss.null_intercept)
    sample, found = Sample.empty(rows, 3, 2), np.full((6, 6), np.nan)
    sample.importance[:], sample.rates[:] = 1.0, (rate, rate, rate, 0.1)
    for first, terms in (0, np.arange(1)), (2, np.arange(2)):
        loss.kernels.add_sampled_hessian(xt, terms, first, point.curvature, sample, found)
    kept = np.flatnonzero(np.arange(9) % 3 < 2)
    exact = hessian_at(loss.kernels, point, xt)[np.ix_(kept, kept)]
    np.testing.assert_allclose(np.tril(found), np.tril(exact), atol=error * exact.max())


def test_the_battery_has_every_loss():
    assert set(map(family_of, KINDS)) == set(LOSSES)


@pytest.mark.parametrize(("rows", "plain"), [(40, False), (40, True), (1100, False)])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_derivatives_match_finite_differences(kind, rows, plain):
    x, y = table(kind, rows, 18 if rows == 40 else 2)
    given = {} if plain else weights_and_offset(kind, rows)
    loss, xt = LOSSES[family_of(kind)](observed(kind, y, **given)), x.T.copy()
    free = len(loss.null_intercept)
    theta = np.append(
        loss.null_intercept, np.random.default_rng(1).normal(0, 0.2, len(xt) * loss.width)
    )

    def linear(theta):
        return theta[free:].reshape(-1, loss.width).T @ xt

    def gradient(theta):
        point = loss.at(linear(theta), theta[:free])
        return np.append(point.intercept_gradient, xt @ point.gradient.T)

    def textbook(theta):
        scaled = y / loss.l2_unit
        return rows * mean_loss(
            kind, scaled, loss.weights, linear(theta) + loss.offset, theta[:free]
        )

    point = loss.at(linear(theta), theta[:free])
    close(gradient(theta), slopes(textbook, theta), 1e-6 * rows)
    close(
        gradient(theta), slopes(lambda at: loss.at(linear(at), at[:free]).loss, theta), 1e-6 * rows
    )
    close(hessian_at(loss.kernels, point, xt), slopes(gradient, theta), 1e-6 * rows)
    close(loss.at(0 * linear(theta), loss.null_intercept).intercept_gradient, 0, 1e-9 * rows)


@pytest.mark.parametrize("kind", ["binomial", "gaussian", "poisson", "multinomial", "ordinal"])
def test_the_curvature_is_of_the_derivatives_in_each_linear_predictor(kind):
    loss = LOSSES[kind](observed(kind, table(kind, 40, 2)[1], **weights_and_offset(kind, 40)))
    linear = np.random.default_rng(0).normal(size=(loss.width, 40))
    for k, step in enumerate(1e-5 * np.eye(loss.width)[:, :, None]):
        above, below = (
            loss.at(linear + sign * step, loss.null_intercept).gradient[k] for sign in (1, -1)
        )
        close(loss.at(linear, loss.null_intercept).curvature[k], (above - below) / 2e-5, 1e-6)


@pytest.mark.parametrize(
    ("family", "seen", "link", "expected"),
    [
        ("binomial", Observed(np.zeros(20)), expit, [0.5 / 21]),
        ("poisson", Observed(np.zeros(20)), np.exp, [0.5 / 20]),
        ("multinomial", Observed(np.zeros(20), classes=2), softmax, np.array([20, 0.5]) / 20.5),
        ("ordinal", Observed(np.zeros(20), classes=2), expit, [0.5 / 20.5]),
        ("cox", Observed(np.zeros(20), time=np.ones(20), horizon=1.0), np.exp, [0.5 / 20]),
    ],
)
def test_what_a_fold_lacks_gets_half_a_row(family, seen, link, expected):
    loss = LOSSES[family](seen)
    close(loss.at(np.zeros((loss.width, 20)), loss.null_intercept).intercept_gradient, 0, 1e-9)
    intercept = loss.outputs(
        np.zeros((1, loss.width, 1)), loss.null_intercept[None], np.zeros((1, 20))
    )[1]
    np.testing.assert_allclose(link(intercept[0]), expected)


@pytest.mark.parametrize(
    ("family", "lasso", "ridge"),
    [("binomial", 0.2, 0.2), ("gaussian", 0.1, 5), ("poisson", 0.1, 0.1), ("cox", 0.1, 5)],
)
def test_a_penalty_is_named_as_the_manual_says(family, lasso, ridge):
    hyperparameters = [
        LOSSES[family].hyperparameter(np.array(0.1), 50, with_l1) for with_l1 in (True, False)
    ]
    close(hyperparameters, [lasso, ridge], 1e-12)
