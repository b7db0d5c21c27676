"""Test whether a model's held-out predictions explain what a baseline's got wrong.

The baseline's errors are regressed on the difference between the two predictions, as in a test of
forecast encompassing (Harvey, Leybourne and Newbold 1998). Without a signal the slope is 0. Unlike
a gain in some score, it does not depend on how far a model was shrunk.

A `pair` holds the errors and then the differences, as (2, series, rows). There is a series for
each target or class.
"""

import math
from dataclasses import replace

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.metrics.predicted import Predicted
from leanfit.study.scoring.serial import Past, sums_by

# The first forecasts may not have seen a whole year, and their errors then drift. So the later
# half is also tested alone. This is taken off its z, so that random walks pass no more often.
SECOND_LOOK = 2.0
# This is a judgement: beyond it, a few overconfident predictions would decide the slope.
_MOST_LOG_ODDS = 2.0
_ROUNDING = 1e-18  # A smaller share of a sum of squares is rounding error.


def slope_z(tested: Dataset, test_fold: Ints, model: Predicted, baseline: Predicted) -> float:
    """Return the slope's z statistic, counting only independent units as evidence.

    Parameters
    ----------
    tested : Dataset
        The rows that were predicted. Their groups and times say which of them are independent.
    test_fold : ndarray of shape (repeats, rows)
        The fold that held out each row.
    model, baseline : Predicted
        Held-out predictions from the same folds. The baseline may be any model.
    """
    pair = _pair(tested.outcome, model, baseline)
    weights = _weights(tested.outcome)
    times, groups, periods = tested.order, tested.groups, test_fold[0]
    if times is None:
        return _z_across_or_within(
            pair, weights, np.arange(len(weights)) if groups is None else groups
        )

    def in_time(rows: Ints) -> float:
        past = Past.of(times[rows], periods[rows], None if groups is None else groups[rows])
        prewhitened, with_past = past.removed_from(pair[..., rows]), rows[past.rows]
        units = (labels[with_past] for labels in (times, groups) if labels is not None)
        return min(
            _z_across_or_within(prewhitened, weights[with_past], unit_of_row)
            for unit_of_row in units
        )

    later = np.flatnonzero(periods >= (periods.max() + 1) // 2)
    return max(in_time(np.arange(len(periods))), in_time(later) - SECOND_LOOK)


def slope_z_within(outcome: Outcome, levels: Ints, model: Predicted, baseline: Predicted) -> float:
    """Return the z among rows of the same level, such as a site, whose own mean is ignored."""
    return _z_within(
        _pair(outcome, model, baseline), _weights(outcome), np.unique_inverse(levels)[1]
    )


def _weights(outcome: Outcome) -> Floats:
    return np.ones(len(outcome)) if outcome.weights is None else outcome.weights


def _pair(outcome: Outcome, model: Predicted, baseline: Predicted) -> Floats:
    """Return the errors and the differences, averaged over the repeats to even out the splits."""
    # A case-control sample is evidence as it stands: at a low prevalence its events weigh nothing.
    as_sampled = replace(baseline, linear=baseline.linear - outcome.shift)
    family, differences = family_of(outcome), model.linear - baseline.linear
    errors = family.likelihood.errors(outcome, as_sampled).mean(axis=0)
    if family.abilities.probabilities:
        differences = _MOST_LOG_ODDS * np.tanh(differences / _MOST_LOG_ODDS)
    pair = np.array(np.broadcast_arrays(errors, differences.mean(axis=0)))
    # Targets can be in any units, and several in different ones.
    spread = np.abs(errors).mean(axis=1 if len(outcome.names) > 1 else None, keepdims=True)
    return pair / np.where(spread > 0, spread, 1)


def _z_across_or_within(pair: Floats, weights: Floats, unit_of_row: Ints) -> float:
    """Return the larger z, as an effect can lie between the units or be hidden by their levels."""
    units = np.unique_inverse(unit_of_row)[1]
    count = int(units.max()) + 1
    products = _products(pair, weights, np.zeros(len(units), int))
    across = _as_z(_t(sums_by(units, products)), count - 2)
    return across if count == len(units) else max(across, _z_within(pair, weights, units))


def _z_within(pair: Floats, weights: Floats, units: Ints) -> float:
    """Return the z within units. Even two can tell, if they agree as well as their rows suggest."""
    products = _products(pair, weights, units)
    t = min(_t(products), _t(sums_by(units, products)))
    return _as_z(t, len(units) - int(units.max()) - 2)


def _products(pair: Floats, weights: Floats, levels: Ints) -> Floats:
    """Return what each row adds to the slope and to its variance, as (3, rows).

    These are error × difference and difference², about the means of the row's level, and the
    variance of the first if all errors were equally variable.
    """
    means = sums_by(levels, pair * weights) / np.bincount(levels, weights)
    centred = pair - means[..., levels]
    errors, differences = centred
    if ((centred**2).sum(axis=(1, 2)) <= _ROUNDING * (pair**2).sum(axis=(1, 2))).any():
        return np.zeros((3, len(levels)))
    cross, squares = np.array([errors * differences, differences**2]).sum(axis=1) * weights
    residuals = errors - cross.sum() / squares.sum() * differences
    variances = np.average(residuals**2, axis=1, weights=weights)
    return np.array([cross, squares, variances @ (weights * differences) ** 2])


def _t(products: Floats) -> float:
    """Divide the slope by the larger of its sandwich (HC2) and its classical standard error.

    The sandwich alone is too small for a rare event. A few rows that happen to have no event all
    err alike, and so seem to confirm each other.
    """
    cross, squares, classical = products
    if squares.max() >= (1 - 1e-9) * squares.sum():  # One unit alone cannot confirm itself.
        return 0.0
    leverage = squares / squares.sum()
    sandwich = ((cross - cross.sum() * leverage) ** 2 / (1 - leverage)).sum()
    total, variance = float(cross.sum()), max(sandwich, classical.sum())
    return total / math.sqrt(variance + _ROUNDING * total**2) if total else 0.0


def _as_z(t: float, freedom: int) -> float:
    """Return the z that is as unlikely as Student's t, by the formula of Wallace (1959)."""
    if freedom < 1:
        return 0.0
    z = math.sqrt(freedom * math.log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return math.copysign(z, t)
