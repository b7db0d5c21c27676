"""Widen the interval of the folds' held-out score, so that it holds the final model's score.

Most allowances grow with the final model's optimism: how much better it scores on its own rows
than the folds' models did on unseen ones. The coverage benchmark is their test.
"""

import math
from dataclasses import replace

import numpy as np

from leanfit.metrics.intervals import Draws
from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate

# This share of a difference in optimism counts as a standard error. It was tuned on the coverage
# benchmark.
UNCERTAIN_OPTIMISM = 0.75


def for_more_rows(estimate: Estimate, metric: Metric, apparent: float, folds: int) -> Estimate:
    """Move the favourable end, as the final model is also trained on the rows that a fold held out.

    `apparent` is the final model's score on its own rows. If error falls as 1/rows, the further
    rows are worth optimism / (2 × folds − 1). Where variables are still being discovered it falls
    faster, hence optimism / folds.
    """
    if estimate.interval is None:
        return estimate
    low, high = estimate.interval
    gain = max(0.0, metric.sign * (float(apparent) - estimate.mean)) / folds
    interval = (low, min(high + gain, 1.0)) if metric.sign > 0 else (max(low - gain, 0.0), high)
    return replace(estimate, interval=interval)


def for_stratified_folds(estimate: Estimate, classes: int, rows: int) -> Estimate:
    """Move the upper end of a log loss, which stratified folds flatter.

    Each test fold has the same shares of the classes as its training rows, so the error in those
    shares goes unseen. It is worth χ²(classes − 1) / rows, and twice its mean covers most of that.
    """
    if estimate.interval is None:
        return estimate
    low, high = estimate.interval
    return replace(estimate, interval=(low, high + 2 * (classes - 1) / rows))


def difference(held_out: Draws, apparent: Draws, multiplier: float) -> Estimate:
    """Estimate the paired difference in score between two ways to choose a model.

    `held_out` is the difference between their folds' models on unseen rows, and `apparent` that
    between their final models on all rows. The folds can pick alike where the final models differ,
    and `held_out` alone would then show no variance at all.
    """
    mean, apparent_error = float(held_out.repeats.mean()), apparent.standard_error()
    optimism = float(apparent.repeats[0]) - mean
    # The corrected t overstates the noise of a difference. The other two errors come from the same
    # rows, so they do not add up.
    error = max(replace(held_out, folds=np.empty(0)).standard_error(), apparent_error)
    margin = multiplier * math.hypot(error, UNCERTAIN_OPTIMISM * optimism)
    if math.isnan(margin):  # A single period shows no spread.
        return Estimate(mean, None)
    low, high = mean - margin, mean + margin
    if apparent_error == 0:  # Both rules have the same final model.
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(mean, (low, high))


def within_reach(paired: Estimate, first: Estimate, second: Estimate) -> Estimate:
    """Narrow a difference's interval to what the intervals of its two scores allow."""
    if not (paired.interval and first.interval and second.interval):
        return paired
    low = max(paired.interval[0], first.interval[0] - second.interval[1])
    high = min(paired.interval[1], first.interval[1] - second.interval[0])
    return replace(paired, interval=(low, high))
