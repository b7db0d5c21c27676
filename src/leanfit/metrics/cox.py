"""Fit Cox's model to given predictions, to check their slope and their proportional hazards.

The risk sets treat tied times as Efron does, and competing events as Fine and Gray do.
"""

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.metrics.calibration import NEWTON_STEPS, SETTLED, Linearised, varies
from leanfit.metrics.censoring import risk_sets
from leanfit.solver.losses.risk_sets import RiskSets


def log_relative_risks(linear: Floats) -> Floats:
    """Return each row's log hazard ratio to the highest, raised so that exp cannot give 0."""
    return (linear - linear.max(axis=-1, keepdims=True)).clip(-600)


def relative_risks(linear: Floats) -> Floats:
    """Return each row's hazard ratio to the highest. The last axis holds the rows."""
    return np.exp(log_relative_risks(linear))


def hazard_slope(outcome: Outcome, linear: Floats) -> Linearised:
    """Fit the calibration slope: the coefficient of (repeats, rows) predictors in a Cox model.

    A row's influence is its score residual over the information, as in the robust variance of Lin
    and Wei (1989).
    """
    sets = risk_sets(outcome)
    defined = np.flatnonzero(varies(linear, linear) & sets.event.any())
    x = linear[defined] - linear[defined].mean(axis=1, keepdims=True)
    observed = x @ (sets.event * sets.weights)
    slope = np.zeros((len(x), 1))
    longest_step = 1 / x.std(axis=1, keepdims=True)
    for _ in range(NEWTON_STEPS):
        risk = relative_risks(slope * x)
        at_risk = sets.totals(risk)
        mean = sets.totals(risk * x) / at_risk
        variance = sets.totals(risk * x * x) / at_risk - mean**2
        information = (variance @ sets.counts).clip(1e-300)
        step = (observed - mean @ sets.counts) / information
        step = step[:, None].clip(-longest_step, longest_step)
        slope += step
        # Predictions that order the events perfectly have no finite slope, and their information
        # vanishes as it grows.
        is_finite = information * longest_step[:, 0] ** 2 > SETTLED
        settled = is_finite & (np.abs(step) <= SETTLED * longest_step)[:, 0]
        if settled.all():
            break

    hazard = sets.counts / at_risk
    residuals = sets.event * x - sets.at_own_event(mean)
    residuals -= risk * (x * sets.accrued(hazard) - sets.accrued(hazard * mean))
    fit = Linearised.undefined(*linear.shape)
    repeats = defined[settled]
    fit.estimate[repeats] = slope[settled, 0]
    fit.information[repeats] = information[settled]
    fit.influence[repeats] = residuals[settled] * len(outcome) / information[settled, None]
    return fit


def factors_by_period(sets: RiskSets, cuts: Floats, linear: Floats, parts: Floats) -> Floats:
    """Estimate by what factor each contribution must be multiplied to suit each period alone.

    This is one Newton step from a factor of 1, on the period's Schoenfeld residuals (Grambsch and
    Therneau 1994). `parts` are (parts, rows) contributions to the (rows,) `linear` predictor, and
    `cuts` are the times between the periods. Return the factors and their standard errors, as
    (2, periods, parts). Both are NaN where a part does not vary among those at risk.
    """
    x = parts - parts.mean(axis=1, keepdims=True)
    risk = relative_risks(linear)
    at_risk = sets.totals(risk)
    means = sets.totals(risk * x) / at_risk
    period_of_step = cuts.searchsorted(sets.times[sets.moment], "right")
    factors, errors = [], []
    for period in range(len(cuts) + 1):
        in_period = period_of_step == period
        events = sets.counts * in_period
        score = x @ (sets.weights * sets.at_own_event(in_period)) - means @ events
        expected = sets.weights * risk * sets.accrued(events / at_risk)
        information = (x * expected) @ x.T - (means * events) @ means.T
        covariance = np.linalg.pinv(information, hermitian=True)
        variance = covariance.diagonal()
        defined = variance > 1e-12
        factors.append(np.where(defined, 1 + covariance @ score, np.nan))
        errors.append(np.sqrt(np.where(defined, variance, np.nan)))
    return np.array([factors, errors])


def drift_p_values(factors: Floats, errors: Floats) -> Floats:
    """Test for each part whether one factor suits all periods, from (periods, parts) estimates.

    The periods' estimates are independent, so this is Cochran's Q test of heterogeneity.
    """
    from scipy.special import chdtrc  # Other studies need not wait for this import.

    weights = np.nan_to_num(errors**-2.0)
    factors = np.nan_to_num(factors)
    mean = (weights * factors).sum(axis=0) / weights.sum(axis=0).clip(1e-300)
    freedom = np.count_nonzero(weights, axis=0) - 1
    return chdtrc(freedom.clip(1), (weights * (factors - mean) ** 2).sum(axis=0))
