"""`fit_path` agrees with the programs that its users know. `recorded.R` made R's values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv
from statsmodels.miscmodels.ordinal_model import OrderedModel

from leanfit import fit_path
from leanfit.data.outcome import Outcome
from leanfit.link import CLOGLOG
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.survival import PARTIAL_LOSS
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.losses.loss import Observed
from tests.solver.reference import FAMILIES, MIXED, close, problem

HERE = Path(__file__).parent
ROWS = pd.read_csv(HERE / "recorded-table.csv")
X, WEIGHTS, OFFSET = ROWS.filter(like="X").to_numpy(), ROWS["weight"].values, ROWS["offset"].values
DEAD = np.column_stack([ROWS["time"], ROWS["status"] == 1])
LINES = [line.split(",") for line in (HERE / "recorded-fits.csv").read_text().splitlines()]
RECORDED = {name: np.array([value for value in values if value], float) for name, *values in LINES}
each_family = pytest.mark.parametrize("family", FAMILIES)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson", "cox", "multinomial"])
def test_agrees_with_glmnet(family):
    y = DEAD if family == "cox" else ROWS["classes" if family == "multinomial" else family]
    given = {"weights": WEIGHTS, "offset": None if family == "multinomial" else OFFSET}
    ratio = 1.0 if family == "gaussian" else 0.7  # glmnet mixes them on a rescaled y
    path = fit_path(X, y, family, [0.1, 0.03, 0.005], ratio, ties="breslow", **given)
    ours = np.concatenate([path.intercept[..., None], path.coef], axis=-1)
    close((path.coef if family == "cox" else ours).ravel(), RECORDED[family])


def baseline(y, coef, **more):
    """Return the cumulative hazard at each event time, from the intercept at that horizon."""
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


@pytest.mark.parametrize("l1_ratio", [1.0, 0.4, 0.0])
@pytest.mark.parametrize("shape", [(90, 8), (25, 40)])
@each_family
def test_agrees_with_scikit_learn(family, shape, l1_ratio):
    x, y = problem(family, *shape, seed=3)
    path = fit_path(x, y, family, [0.1, 0.02], l1_ratio)
    for penalty, coef, intercept in zip(path.lambdas, path.coef, path.intercept, strict=True):
        tight = {"tol": 1e-11, "max_iter": 10**6, "l1_ratio": l1_ratio}
        if family == "binomial":
            twin = LogisticRegression(
                C=1 / (len(y) * penalty), solver="saga", random_state=0, **tight, **MIXED
            )
        else:
            twin = ElasticNet(penalty, **tight) if l1_ratio else Ridge(len(y) * penalty)
        twin.fit(x, y)
        np.testing.assert_allclose(coef, twin.coef_.ravel(), atol=1e-4, rtol=0)
        np.testing.assert_allclose(intercept, twin.intercept_, atol=1e-4, rtol=0)
        np.testing.assert_array_equal(coef == 0, twin.coef_.ravel() == 0)
