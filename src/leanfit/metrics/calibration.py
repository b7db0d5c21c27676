"""Fit the calibration slope and intercept, with each row's influence on them for the bootstrap.

The slope is that of the outcome regressed on the linear predictor, through the model's own link.
The intercept, or calibration-in-the-large, is the shift that would make predictions right on
average with the slope fixed at 1. These are the definitions of Van Calster et al. (2019).

Arrays are (repeats, rows). An estimate that the rows do not define is NaN.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.link import Link

NEWTON_STEPS = 50  # This is a judgement. A fit that has a finite answer needs far fewer.
SETTLED = 1e-5  # Newton's error after a step is about the square of that step.


@dataclass(frozen=True)
class Linearised:
    """An estimate with its influence function, so that a bootstrap need not refit it.

    On a resample, the estimate moves by about the weighted mean of the drawn rows' influence.
    """

    estimate: Floats  # (repeats,)
    influence: Floats  # (repeats, rows)
    information: Floats  # (repeats,) This is the inverse of its variance, up to a factor.

    @classmethod
    def undefined(cls, repeats: int, rows: int) -> Self:
        """Return estimates that are all NaN, in new arrays that the caller may fill in."""
        return cls(np.full(repeats, np.nan), np.full((repeats, rows), np.nan), np.zeros(repeats))

    @classmethod
    def mean_of(cls, fits: Sequence[Self]) -> Self:
        """Average several estimates, each of which counts by its information."""
        information = np.array([fit.information for fit in fits])
        with np.errstate(invalid="ignore"):
            shares = information / information.sum(axis=0)
        estimates = np.nan_to_num([fit.estimate for fit in fits])
        influences = np.nan_to_num([fit.influence for fit in fits])
        influence = (shares[..., None] * influences).sum(axis=0)
        return cls((shares * estimates).sum(axis=0), influence, information.sum(axis=0))


@dataclass(frozen=True)
class LinkRegression:
    """A generalised linear model of one outcome on a linear predictor, for all repeats at once.

    Both fits set the weighted residuals to zero by Newton's method, which under a canonical link is
    maximum likelihood. The intercept asks no more of y than a mean, so y may hold pseudo-values.
    """

    y: Floats  # (rows,)
    weights: Floats  # (rows,)
    offset: Floats | float  # (rows,) This part of a linear predictor keeps a slope of 1.
    link: Link

    @property
    def longest_step(self) -> float:
        """Limit Newton's step in the linear predictor. With a straight link, one step is exact."""
        return np.inf if self.link.is_identity else 1.0

    def slope(self, linear: Floats, possible: Bools | bool = True) -> Linearised:
        """Fit the slope. `possible` rules out the repeats that have no finite slope."""
        x = linear - self.offset
        defined = possible & varies(x, linear) & self.y.any()
        fit = Linearised.undefined(*x.shape)
        if not defined.any():
            return fit

        x = x[defined] - x[defined].mean(axis=1, keepdims=True)
        level = np.full((len(x), 1), self._level_alone())
        slope = np.zeros((len(x), 1))
        for _ in range(NEWTON_STEPS):
            residual, weight = self._residuals(self.offset + level + slope * x)
            total = weight.sum(axis=1, keepdims=True)
            # Centred on its weighted mean, x is orthogonal to the level, so the steps separate.
            middle = _dot(weight, x) / total
            centred = x - middle
            curvature = _dot(weight * centred, centred)
            step = _dot(self.weights * residual, centred) / curvature
            # A step that is too long in the typical row can overshoot.
            if np.isfinite(self.longest_step):
                step /= np.maximum(np.abs(step) * np.sqrt(curvature / total) / self.longest_step, 1)
            level += _dot(residual, self.weights) / total - step * middle
            slope += step
            if (np.abs(step) <= SETTLED * np.abs(slope)).all():
                break
        residual, _ = self._residuals(self.offset + level + slope * x)
        fit.estimate[defined] = slope[:, 0]
        fit.information[defined] = curvature[:, 0]
        fit.influence[defined] = residual * centred * (self.weights.sum() / curvature)
        return fit

    def intercept(self, linear: Floats) -> Linearised:
        """Fit the shift of the linear predictor that makes the mean prediction the mean of y."""
        shift = np.zeros((len(linear), 1))
        total = self.weights.sum()
        for _ in range(NEWTON_STEPS):
            residual, weight = self._residuals(linear + shift)
            curvature = weight.sum(axis=1, keepdims=True)
            step = _dot(residual, self.weights) / curvature
            shift += step.clip(-self.longest_step, self.longest_step)
            if np.abs(step).max() <= SETTLED or np.isinf(self.longest_step):
                influence = residual * total / curvature - step
                return Linearised(shift[:, 0], influence, curvature[:, 0])
        return Linearised.undefined(*linear.shape)  # This happens when no row has the event.

    def _level_alone(self) -> float:
        """Fit the level with no slope. Only the log link has an offset."""
        rate = self.weights @ self.y / (self.weights * np.exp(self.offset)).sum()
        return float(self.link.linear(rate))

    def _residuals(self, linear: Floats) -> tuple[Floats, Floats]:
        """Return the residuals, and the weighted curvature of the loss at each row."""
        mean = self.link.mean(linear)
        return self.y - mean, self.weights * self.link.mean_slope(mean)


def varies(x: Floats, like: Floats) -> Bools:
    """Tell for each repeat whether x varies by more than the rounding in numbers `like` these."""
    return np.ptp(x, axis=1) > 1e-12 * np.abs(like).max(axis=1)


def _dot(a: Floats, b: Floats) -> Floats:
    return np.vecdot(a, b)[:, None]
