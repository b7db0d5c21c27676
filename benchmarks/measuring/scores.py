"""Score predictions with scikit-learn, so that leanfit is not its own judge."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, root_mean_squared_error

from leanfit.arrays import Floats


def score(y: Floats, predicted: Floats, binary: bool) -> float:
    """Return leanfit's default metric, which is AUPRC for a binary outcome and otherwise RMSE."""
    return float((average_precision_score if binary else root_mean_squared_error)(y, predicted))


def calibration_slope(y: Floats, predicted: Floats, binary: bool) -> float:
    if not binary:
        return float(np.polyfit(predicted, y, 1)[0])
    log_odds = logit(predicted.clip(1e-15, 1 - 1e-15))[:, None]
    return float(LogisticRegression(C=1e12, tol=1e-8).fit(log_odds, y).coef_.item())
