"""Turn the spread of a score into a 95% confidence interval.

These are steps 1 to 3 under "Intervals" in docs/statistics.md. The `coverage` benchmark measures
how often the result holds the truth.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Floats
from leanfit.metrics.metric import Scale
from leanfit.metrics.performance import Estimate

USUAL_SKEW = 0.2  # This is a judgement of how much skew the log scale already makes up for.
TAIL_WEIGHT = 10  # With less, intervals hold under 90% of simulated log-normal truths.
# Both are judgements. Above NEAR_PERFECT, a score of ranking may be too high by what so many rows
# of the rarest class would cost it, if they were ranked wholly wrong.
NEAR_PERFECT = 0.9
UNSEEN_MISRANKED_ROWS = 1.5
_LARGEST_LOG_FACTOR = 30  # This only keeps a bound from overflowing.


@dataclass(frozen=True)
class Draws:
    """One score in each repeat, bootstrap resample and fold. It is NaN where it is undefined.

    Attributes
    ----------
    repeats : (repeats,)
        The score on all rows, in each repeat of the cross-validation.
    resamples : (first few repeats, resamples)
        The score on each bootstrap resample.
    folds : (repeats, folds)
        The score on each test fold, where the repeats are too few to show the noise of fitting.
        Otherwise this is empty.
    skew
        The skewness of the score, as `Metric.skew` estimates it. It is about 1 when one unit holds
        all of the error.
    widening
        A factor on the standard error, for a score that only some of the units define.
    """

    repeats: Floats
    resamples: Floats
    folds: Floats
    skew: float = 0.0
    widening: float = 1.0

    def __sub__(self, other: Self) -> Self:
        """Return the draws of a paired difference, which is taken to have no skew."""
        return type(self)(
            self.repeats - other.repeats,
            self.resamples - other.resamples,
            self.folds - other.folds,
            widening=self.widening,
        )

    def standard_error(self) -> float:
        """Combine the noise of the rows (bootstrap) with that of fitting (between repeats)."""
        defined = np.count_nonzero(np.isfinite(self.resamples).any(axis=1))
        variance = _variance(self.resamples).sum() / max(defined, 1) + _variance(self.repeats)
        if self.folds.size:  # This is the corrected resampled t of Nadeau and Bengio (2003).
            inflation = 1 / self.folds.size + 1 / (self.folds.shape[1] - 1)
            variance = max(variance, inflation * _variance(self.folds.ravel()))
        return self.widening * math.sqrt(variance)


def estimate(
    draws: Draws, multiplier: float, scale: Scale = "plain", rarer: int = 1, most: float = math.inf
) -> Estimate | None:
    """Return the mean score and its interval, or None unless most repeats define the score.

    The interval reaches `multiplier` standard errors to each side on the `scale`, and ends at
    `most`. `rarer` counts the rows of the rarest class.
    """
    known = draws.repeats[np.isfinite(draws.repeats)]
    if 2 * len(known) <= len(draws.repeats):
        return None
    mean = float(known.mean())
    margin = multiplier * draws.standard_error()
    low, high = _bounds(mean, margin, scale, rarer)
    # Errors with a long tail are mostly absent from a sample, which then looks good and steady.
    unseen = TAIL_WEIGHT * max(draws.skew - USUAL_SKEW, 0.0) * margin
    if scale == "log of 1 - x":  # This is R², whose unfavourable end is the lower one.
        low -= unseen
    else:
        high += unseen
    interval = (low, min(high, most)) if math.isfinite(margin) else None
    if len(known) == 1:
        return Estimate(mean, interval)
    lowest, highest = np.percentile(known, [2.5, 97.5]).tolist()
    return Estimate(mean, interval, (lowest, highest))


def _variance(values: Floats) -> Floats:
    """Return the variance of the finite values along the last axis, or 0 for fewer than two."""
    known = np.isfinite(values)
    count = known.sum(axis=-1, keepdims=True)
    values = np.where(known, values, 0)
    deviations = known * (values - values.sum(axis=-1, keepdims=True) / np.maximum(count, 1))
    return np.vecdot(deviations, deviations) / np.maximum(count[..., 0] - 1, 1)


def _bounds(mean: float, margin: float, scale: Scale, rarer: int) -> tuple[float, float]:
    """Carry the margin to the scale by the delta method, and the two bounds back from it."""
    if scale == "logit":
        return _ranking_bounds(mean, margin, rarer)
    if scale == "logit of (1 + x) / 2":
        low, high = _ranking_bounds((1 + mean) / 2, margin / 2, rarer)
        return 2 * low - 1, 2 * high - 1
    if scale == "log":
        return _log_bounds(mean, margin)
    if scale == "log of 1 - x":
        low, high = _log_bounds(1 - mean, margin)
        return 1 - high, 1 - low
    return mean - margin, mean + margin


def _log_bounds(mean: float, margin: float) -> tuple[float, float]:
    factor = math.exp(min(margin / mean, _LARGEST_LOG_FACTOR)) if mean > 0 else 1.0
    return mean / factor, mean * factor


def _logit_bounds(mean: float, margin: float) -> tuple[float, float]:
    if not 0 < mean < 1:
        return mean, mean
    low, high = _log_bounds(mean / (1 - mean), margin / (1 - mean) ** 2)
    return low / (1 + low), high / (1 + high)


def _ranking_bounds(mean: float, margin: float, rarer: int) -> tuple[float, float]:
    """Return the bounds on the logit scale, with two corrections near 1 that are judgements."""
    low, high = _logit_bounds(mean, margin)
    low = max(low, mean - 2 * margin)  # Near 1, the logit scale would reach below chance.
    if mean > NEAR_PERFECT:  # All resamples then agree, yet some new rows will be misranked.
        low = max(0.0, min(low, mean - UNSEEN_MISRANKED_ROWS / rarer))
    return low, high
