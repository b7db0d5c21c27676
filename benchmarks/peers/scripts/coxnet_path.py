"""Fit scikit-survival's Cox lasso path, with the interface of adelie_path.py."""

import warnings

from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv


def fit(x, y, lambdas, family, variant, tolerance):
    """`y` has the columns time and event. Coxnet has one family and one variant."""
    model = CoxnetSurvivalAnalysis(alphas=lambdas, l1_ratio=1.0, tol=tolerance, max_iter=10**7)
    with warnings.catch_warnings(action="ignore"):  # It warns that the first model is empty.
        return model.fit(x, Surv.from_arrays(y[:, 1], y[:, 0]))


def coefficients(model, columns):
    return model.coef_.T
