"""These metrics score a predicted number."""

import math
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.metrics.metric import MeanMetric, row_weights
from leanfit.metrics.predicted import Predicted

# This is a judgement: the least skewness of one unit's error. A few units cannot show a long tail.
LEAST_SKEW = 1.0


def squared_errors(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return the (models, targets, rows) squared errors."""
    errors = predicted.mean - outcome.values.T
    return np.square(errors, out=errors)


def _absolute_errors(outcome: Outcome, predicted: Predicted) -> Floats:
    errors = predicted.mean - outcome.values.T
    return np.abs(errors, out=errors)


def _deviances(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return each row's Poisson deviance, 2 (y log(y / μ) − y + μ), where 0 log 0 is 0."""
    y = outcome.values.T
    log_y = np.log(y, out=np.zeros(y.shape), where=y > 0)
    return 2 * (y * (log_y - predicted.linear) - y + predicted.mean)


def _squared_deviations(outcome: Outcome) -> Floats:
    """Return the (targets, rows) squared deviations from the mean."""
    # Less its first value, a constant target is exactly 0, however its mean would be rounded.
    y = (outcome.values - outcome.values[0]).T
    return (y - outcome.average(y)[:, None]) ** 2


def variance_of(outcome: Outcome) -> Floats:
    """Return the variance of each target, or NaN for a constant."""
    variance = outcome.average(_squared_deviations(outcome))
    return np.where(variance > 0, variance, np.nan)


def _r2_pseudo_values(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return R² plus each row's influence on it, so that their mean is R² to first order.

    The exact ratio will not do, since a small resample can have next to no variance to divide by.
    """
    errors = squared_errors(outcome, predicted)
    variance = variance_of(outcome)[:, None]
    unexplained = outcome.average(errors)[..., None] / variance
    return 1 - unexplained - (errors - unexplained * _squared_deviations(outcome)) / variance


@dataclass(frozen=True, kw_only=True)
class _Error(MeanMetric):
    """A mean of errors that have no upper bound, and so can have a long tail."""

    def skew(self, outcome: Outcome, predicted: Predicted, unit_of_row: Ints) -> float:
        errors = -self.sign * self.by_row(outcome, predicted.models([0]))[0].mean(axis=0)
        deviations = np.bincount(
            unit_of_row, row_weights(outcome) * (errors - outcome.average(errors))
        )
        largest = np.abs(deviations).max()
        if not largest > 0:
            return 0.0
        # The skewness of a mean of n units is that of one unit, divided by √n.
        scaled = deviations / largest
        observed = (scaled**3).sum() / (scaled @ scaled) ** 1.5
        return max(float(observed), LEAST_SKEW / math.sqrt(len(deviations)))


@dataclass(frozen=True, kw_only=True)
class _ShareExplained(_Error):
    """R² as 1 − MSE / variance in the scored rows. It is negative for a poor model."""

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        errors = outcome.average(squared_errors(outcome, predicted))
        return (1 - errors / variance_of(outcome)).mean(axis=1)


RMSE = _Error(
    name="rmse",
    label="RMSE",
    meaning="RMSE is the typical error, in the outcome's units: lower is better.",
    sign=-1,
    scale="log",
    has_units=True,
    by_row=squared_errors,
    finish=np.sqrt,
)
MAE = _Error(
    name="mae",
    label="MAE",
    meaning="MAE is the average error, in the outcome's units: lower is better.",
    sign=-1,
    scale="log",
    has_units=True,
    by_row=_absolute_errors,
)
R2 = _ShareExplained(
    name="r2",
    label="R²",
    meaning="R² is the share of the outcome's variance that is predicted: 1 is perfect.",
    sign=1,
    scale="log of 1 - x",
    by_row=_r2_pseudo_values,
)
DEVIANCE = _Error(
    name="deviance",
    label="deviance",
    meaning="Deviance weighs each error against the count that was expected: lower is better.",
    sign=-1,
    scale="log",
    has_units=True,
    by_row=_deviances,
)
