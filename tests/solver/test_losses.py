"""One battery for every loss, and each against the programs that its users know."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, softmax
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from statsmodels.miscmodels.ordinal_model import OrderedModel

from leanfit import InputError, fit_path
from leanfit.data.outcome import Outcome
from leanfit.link import CLOGLOG
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.survival import PARTIAL_LOSS
from leanfit.solver.loss_kernels import hessian_at
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.losses.loss import Observed
from tests.solver.naive import KINDS, family_of, mean_loss, observed, slopes, table

each_kind = pytest.mark.parametrize("kind", KINDS)
HERE = Path(__file__).parent
ROWS = pd.read_csv(HERE / "recorded-table.csv")
X, WEIGHTS, OFFSET = ROWS.filter(like="X").to_numpy(), ROWS["weight"].values, ROWS["offset"].values
DEAD = np.column_stack([ROWS["time"], ROWS["status"] == 1])
LINES = [line.split(",") for line in (HERE / "recorded-fits.csv").read_text().splitlines()]
RECORDED = {name: np.array([value for value in values if value], float) for name, *values in LINES}


def extras(kind, rows, seed=0):
    random = np.random.default_rng(seed)
    offset = None if kind == "multinomial" else random.normal(0, 0.5, rows)
    return {"weights": random.uniform(0.1, 5, rows), "offset": offset}


def close(found, expected, tolerance=1e-4):
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


def test_the_battery_has_every_loss():
    assert set(map(family_of, KINDS)) == set(LOSSES)


@pytest.mark.parametrize(("rows", "plain"), [(40, False), (40, True), (1100, False)])
@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "gaussian"])
def test_derivatives_match_finite_differences(kind, rows, plain):
    x, y = table(kind, rows, 18 if rows == 40 else 2)
    given = {} if plain else extras(kind, rows)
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
    loss = LOSSES[kind](observed(kind, table(kind, 40, 2)[1], **extras(kind, 40)))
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


def breach(kind, x, y, path, l1_ratio, weights=None, offset=None, factors=1.0):
    """Of the optimality conditions. The gradient is the loss's own, which is tested above."""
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
def test_every_point_is_optimal(kind, shape, l1_ratio):
    x, y = table(kind, *shape)
    x, factors = x + 1, np.linspace(0.5, 2, shape[1]) if l1_ratio else 1.0
    for given in ({}, extras(kind, len(x))):
        path = fit_path(x, y, family_of(kind), None, l1_ratio, factors * np.ones(shape[1]), **given)
        assert breach(kind, x, y, path, l1_ratio, factors=factors, **given) < 5e-5
        assert path.coef[1].any()
        assert not (l1_ratio and path.coef[0].any())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
@each_kind
def test_awkward_columns_and_jumps_in_lambda(kind, seed):
    x, y = table(kind, 60, 8, seed, 0.9)
    random = np.random.default_rng(seed)
    levels = np.eye(3)[random.integers(3, size=60)]
    x = np.column_stack([x, x[:, 0], -x[:, 0], x[:, :3].sum(axis=1), levels, np.full(60, 0.1)])
    factors = np.arange(15) != 4 if seed % 2 else np.ones(15)
    path = fit_path(x, y, family_of(kind), 10 ** random.uniform(-4, 0, 5), 1.0, factors)
    assert breach(kind, x, y, path, 1.0, factors=factors) < 5e-5
    assert not path.coef[..., -1].any()


@pytest.mark.parametrize("l1_ratio", [1.0, 0.01, 0.0])
@pytest.mark.parametrize("shape", [(60, 5), (12, 300)])
@each_kind
def test_whole_weights_are_repeated_rows(kind, shape, l1_ratio):
    """Not under Efron's ties, where a repeated row ties with itself."""
    x, y = table(kind, *shape)
    counts = np.random.default_rng(0).integers(np.arange(len(x)) < 4, 4)
    given = {"family": family_of(kind), "lambdas": [0.3, 0.03], "l1_ratio": l1_ratio}
    weighted = fit_path(x, y, weights=counts * 1e6, ties="breslow", **given)
    repeated = fit_path(x.repeat(counts, 0), y.repeat(counts, 0), ties="breslow", **given)
    close(weighted.coef, repeated.coef)
    close(weighted.intercept, repeated.intercept)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "cox", "multinomial"])
def test_agrees_with_glmnet(family):
    y = DEAD if family == "cox" else ROWS["classes" if family == "multinomial" else family]
    given = {"weights": WEIGHTS, "offset": None if family == "multinomial" else OFFSET}
    ratio = 1.0 if family == "gaussian" else 0.7  # glmnet mixes them on a rescaled y
    path = fit_path(X, y, family, [0.1, 0.03, 0.005], ratio, ties="breslow", **given)
    ours = np.concatenate([path.intercept[..., None], path.coef], axis=-1)
    close((path.coef if family == "cox" else ours).ravel(), RECORDED[family])


def baseline(y, coef, **more):
    """The cumulative hazard at each event time, from the intercept with that as the horizon."""
    losses = [
        LOSSES["cox"](Observed(y[:, 1], time=y[:, 0], horizon=time, **more))
        for time in np.unique(y[y[:, 1] == 1, 0])
    ]
    return np.exp([loss.outputs(coef[None, None], None, X.T)[1].item() for loss in losses])


def test_agrees_with_r_survival():
    coef = fit_path(X, DEAD, "cox", [0], weights=WEIGHTS).coef[0]
    close(coef, RECORDED["coxph"])
    hazard = baseline(DEAD, coef, weights=WEIGHTS)
    np.testing.assert_allclose(hazard, RECORDED["coxph baseline"], rtol=1e-4)


def test_agrees_with_rs_finegray_under_heavy_ties():
    y = np.column_stack([np.ceil(ROWS["time"] / 4).clip(upper=4), ROWS["status"]])
    coef = fit_path(X, y, "cox", [0]).coef[0]
    close(coef, RECORDED["finegray"])
    np.testing.assert_allclose(baseline(y, coef), RECORDED["finegray baseline"], rtol=1e-4)

    # The scores use the same risk sets.
    outcome = Outcome(("y",), "survival", y[:, 1:], time=y[:, 0])
    linear = np.array([0 * X @ coef, X @ coef])[:, None]
    losses = PARTIAL_LOSS.scores(outcome, Predicted(linear, CLOGLOG))
    close(-len(y) * losses, RECORDED["finegray likelihood"])


def test_agrees_with_cmprsk():
    y = ROWS[["time", "status"]].to_numpy(float)
    coef = fit_path(X, y, "cox", [0], ties="breslow").coef[0]
    close(coef, RECORDED["crr"])
    hazard = baseline(y, coef, ties="breslow")
    np.testing.assert_allclose(hazard, RECORDED["crr baseline"], rtol=1e-4)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_weighted_fits_agree_with_statsmodels(family):
    y, theirs = ROWS[family].to_numpy(), getattr(sm.families, family.title())()
    twin = sm.GLM(y, sm.add_constant(X), theirs, offset=OFFSET, var_weights=WEIGHTS).fit(tol=1e-12)
    path = fit_path(X, y, family, [0], weights=WEIGHTS, offset=OFFSET)
    close(np.append(path.intercept, path.coef), twin.params)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_cox_agrees_with_statsmodels(ties):
    twin = sm.PHReg(DEAD[:, 0], X, DEAD[:, 1], ties=ties, offset=OFFSET).fit()
    close(fit_path(X, DEAD, "cox", [0], offset=OFFSET, ties=ties).coef[0], twin.params)


@pytest.mark.parametrize("l1_ratio", [1.0, 0.4])
def test_cox_agrees_with_scikit_survival(l1_ratio):
    path = fit_path(X, DEAD, "cox", l1_ratio=l1_ratio, ties="breslow")
    twin = CoxnetSurvivalAnalysis(alphas=path.lambdas[5:45:8], l1_ratio=l1_ratio, tol=1e-14)
    close(path.coef[5:45:8], twin.fit(X, Surv.from_arrays(DEAD[:, 1], DEAD[:, 0])).coef_.T)


def test_classes_agree_with_statsmodels():
    y = ROWS["classes"].to_numpy()
    path = fit_path(X, y, "multinomial", [0])
    ours = np.column_stack([path.intercept[0], path.coef[0]])
    close(ours[1:] - ours[0], sm.MNLogit(y, sm.add_constant(X)).fit(disp=False).params.T)
    close(ours.sum(axis=0), 0, 1e-8)

    model = OrderedModel(y, X, offset=OFFSET, distr="logit")
    twin, path = (
        model.fit(method="newton", disp=False),
        fit_path(X, y, "ordinal", [0], offset=OFFSET),
    )
    close(path.coef[0], twin.params[:4])
    close(path.intercept[0], -model.transform_threshold_params(twin.params)[1:-1])


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_units_of_an_amount_move_only_its_intercept(unit):
    plain, other = (fit_path(X, ROWS["poisson"] * each, "poisson") for each in (1, unit))
    np.testing.assert_allclose(other.lambdas, plain.lambdas * unit)
    close(other.coef, plain.coef, 1e-8)
    close(other.intercept, plain.intercept + np.log(unit), 1e-8)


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


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [1, -1, 1]}, r"weights\[1\] is -1"),
        ({"weights": [1, np.nan, 1]}, r"weights\[1\] is nan"),
        ({"weights": [0, 0, 0]}, "0 in every row"),
        ({"weights": [1, 1]}, "weights must have one value for each of X's 3 rows"),
        ({"weights": [0, 1, 1]}, "in its rows of weight above 0 has only 1"),
        ({"offset": [0, np.inf, 0]}, r"offset\[1\] is inf"),
        ({"offset": [0, 365, 0], "family": "poisson"}, "pass its logarithm"),
        ({"offset": [0, 1, 0], "family": "multinomial"}, "leave offset out"),
        ({"y": [0, -1, 1], "family": "poisson"}, r"y\[1\] is -1"),
        ({"y": [0, 0, 0], "family": "poisson"}, "nothing above 0"),
        ({"y": [1, 2, 3], "family": "ordinal"}, "no row of class 0"),
        ({"y": [0, 0, 0], "family": "multinomial"}, "no row of class 1"),
        ({"y": [0, 0.5, 1], "family": "multinomial"}, "numbered 0, 1, 2"),
        ({"family": "cox"}, "columns time and event"),
        ({"y": [[1, 5], [0, 9], [1, 2]], "family": "cox"}, r"y\[0, 1\] is 5"),
        ({"y": [[5, 1], [-9, 0], [2, 1]], "family": "cox"}, "never negative"),
        ({"y": [[5, 0], [9, 2], [2, 0]], "family": "cox"}, "no event"),
        ({"ties": "exact"}, "'efron' or 'breslow'"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        fit_path(**{"X": [[1, 2], [3, 4], [5, 7]], "y": [0, 1, 1], **change})
