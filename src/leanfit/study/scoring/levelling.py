"""Judge predictions within parts of the rows, by making them right on average in each part."""

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.metrics.predicted import Predicted


def levelled(outcome: Outcome, predicted: Predicted, part_of_row: Ints) -> Predicted:
    """Refit each model's intercept in each part, so that only differences within a part count."""
    linear = predicted.linear.copy()
    for part in np.unique(part_of_row):
        rows = np.flatnonzero(part_of_row == part)
        linear[..., rows] += _shifts(outcome.take(rows), predicted.take(rows))[..., None]
    return Predicted(linear, predicted.link)


def _shifts(outcome: Outcome, predicted: Predicted) -> Floats:
    """Return each model's change of intercept.

    A part with no event, or with nothing else, has no finite one. It is given half a row of what it
    lacks.
    """
    calibration = family_of(outcome).calibration
    shifts = calibration.shifts(outcome, predicted)
    if np.isfinite(shifts).all():
        return shifts
    observed, _ = calibration.observed_and_expected(outcome, predicted)
    half = 0.5 / len(outcome)
    level = predicted.link.linear(np.clip(np.nan_to_num(observed, nan=0.5), half, 1 - half))
    return level - predicted.linear.mean(axis=-1)
