"""Iterative imputation: chained ridge regressions among the standardised numeric columns."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.design.term_kernels import moments
from leanfit.solver.jit import inner, kernel

ROUNDS = 10  # Ten rounds are also the default of scikit-learn's IterativeImputer.
# This is nλ. It is a judgement: too light to matter, unless the predictors are collinear.
RIDGE = 1.0
# Van Buuren, "Flexible Imputation of Missing Data", advises 15 to 25 predictors.
MOST_PREDICTORS = 20
MOST_FITTED_ROWS = 20_000  # This is a judgement: a thousand rows for each predictor are ample.
_COLUMNS_AT_ONCE = 256


@dataclass(frozen=True)
class Imputer:
    """The chained regressions that were learned from the training rows.

    Attributes
    ----------
    centre, scale : (columns,)
        The mean and the standard deviation of the known values. A constant column has scale 1.
    order : (steps,)
        The column that each step of a round fills.
    predictors : (steps, k)
        The columns from which it is filled.
    weights : (rounds, steps, k + 1)
        The coefficients, with the intercept last.
    """

    centre: Floats
    scale: Floats
    order: Ints
    predictors: Ints
    weights: Floats

    @classmethod
    def fit(cls, numbers: Floats, columns: Ints) -> Self:
        """Learn to fill `columns` of `numbers` (columns, rows), those with fewest blanks first."""
        centre, factor = moments(numbers, np.ones(numbers.shape[1]))
        blanks = np.isnan(numbers).sum(axis=1)
        varies = factor > 0
        scale = np.ones(len(numbers))
        # `moments` counts a blank as a row at the mean, which this takes out again.
        scale[varies] = 1 / (factor[varies] * np.sqrt(1 - blanks[varies] / numbers.shape[1]))

        stride = math.ceil(numbers.shape[1] / MOST_FITTED_ROWS)
        z = (numbers[:, ::stride] - centre[:, None]) / scale[:, None]
        order = columns[np.argsort(blanks[columns], kind="stable")]
        predictors = _most_correlated(z, order)
        weights = np.empty((ROUNDS, len(order), predictors.shape[1] + 1))
        _chained_regressions(z, order, predictors, weights, RIDGE)
        return cls(centre, scale, order, predictors, weights)

    def fill(self, numbers: Floats) -> Floats:
        """Return a copy of the (columns, rows) numbers, with every blank filled in."""
        z = (numbers - self.centre[:, None]) / self.scale[:, None]
        _chained_regressions(z, self.order, self.predictors, self.weights, 0.0)
        z *= self.scale[:, None]
        z += self.centre[:, None]
        return np.where(np.isnan(numbers), z, numbers)


def _most_correlated(z: Floats, columns: Ints) -> Ints:
    """Choose each column's predictors: all the others or, in a wide table, the most correlated."""
    if len(z) <= MOST_PREDICTORS + 1:
        others = np.arange(len(z) - 1)
        return others + (others >= columns[:, None])
    known = np.nan_to_num(z)
    chosen = []
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        batch = columns[start : start + _COLUMNS_AT_ONCE]
        weakness = -np.abs(known[batch] @ known.T)
        weakness[np.arange(len(batch)), batch] = np.inf
        chosen.append(np.sort(weakness.argpartition(MOST_PREDICTORS)[:, :MOST_PREDICTORS]))
    return np.concatenate(chosen)


@inner
def _normal_equations(
    z: Floats,
    target: int,
    predictors: Ints,
    blank: Bools,
    ridge: float,
    system: Floats,
    mean: Floats,
    masked: Floats,
) -> None:
    """Write the upper triangle of a ridge regression on the rows where the target is known.

    The columns are centred. The target comes last, in both `system` and `mean`.
    """
    rows, size = z.shape[1], len(predictors)
    known = 0.0
    for i in range(rows):
        known += 0.0 if blank[i] else 1.0
    for b in range(size + 1):
        column, total = predictors[b] if b < size else target, 0.0
        for i in range(rows):
            masked[i] = 0.0 if blank[i] else z[column, i]
            total += masked[i]
        mean[b] = total / max(known, 1.0)
        for a in range(min(b + 1, size)):
            other, product = predictors[a], 0.0
            for i in range(rows):
                product += masked[i] * z[other, i]
            system[a, b] = product - total * mean[a] + (ridge if a == b else 0.0)


@inner
def _solve(system: Floats, mean: Floats, weight: Floats) -> None:
    """Solve those equations by Gaussian elimination. The intercept is the last weight."""
    size = len(system)
    for pivot in range(size):
        for a in range(pivot + 1, size):
            ratio = system[pivot, a] / system[pivot, pivot]
            for b in range(a, size + 1):
                system[a, b] -= ratio * system[pivot, b]
    weight[size] = mean[size]
    for a in range(size - 1, -1, -1):
        rest = system[a, size]
        for b in range(a + 1, size):
            rest -= system[a, b] * weight[b]
        weight[a] = rest / system[a, a]
        weight[size] -= weight[a] * mean[a]


@kernel
def _chained_regressions(
    z: Floats, order: Ints, predictors: Ints, weights: Floats, ridge: float
) -> None:
    """Fill the blanks of z (columns, rows) by rounds of regressions on `predictors`.

    `weights` is (rounds, steps, predictors + 1), the intercept last. With a `ridge` above 0 each
    step's weights are first learned from the rows where its column is known; otherwise they are
    replayed. After van Buuren and Groothuis-Oudshoorn (2011), without the random draws.
    """
    rows, size = z.shape[1], predictors.shape[1]
    blank = np.empty((len(order), rows), np.bool_)
    for step in range(len(order)):
        for i in range(rows):
            blank[step, i] = np.isnan(z[order[step], i])
    for column in range(len(z)):
        for i in range(rows):
            z[column, i] = z[column, i] if z[column, i] == z[column, i] else 0.0

    system, mean, masked = np.empty((size, size + 1)), np.empty(size + 1), np.empty(rows)
    for round_ in range(len(weights)):
        for step in range(len(order)):
            filled, weight = order[step], weights[round_, step]
            if ridge > 0:
                _normal_equations(
                    z, filled, predictors[step], blank[step], ridge, system, mean, masked
                )
                _solve(system, mean, weight)
            for i in range(rows):
                if blank[step, i]:
                    value = weight[size]
                    for a in range(size):
                        value += weight[a] * z[predictors[step, a], i]
                    z[filled, i] = value
