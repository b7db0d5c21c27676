"""Rows in time are split as a forecast: each period is predicted from earlier rows only."""

import numpy as np

from leanfit.arrays import Bools, Ints
from leanfit.study.splits.pairs import Split, Splits

# The first period holds this share of the rows. On simulated steady series, the score then
# overstated the final model's error by 3%. With the sixth that equal periods give, it did so by 7%;
# and a half leaves few rows to test.
FIRST_SHARE = 1 / 3


def _periods_of(times: Ints, count: int) -> Ints:
    """Cut rows into consecutive periods of about equal size, and return each row's period.

    `times` count from 0 without gaps, and the rows of one time share a period.
    """
    rows_at = np.bincount(times)
    periods = np.arange(min(count, len(rows_at)))
    midpoints = rows_at.cumsum() - rows_at / 2
    starts = midpoints.searchsorted(rows_at.sum() * periods / len(periods))
    # Each period must start after the one before, and leave a time for each later one.
    slack = np.maximum.accumulate(starts - periods).clip(max=len(rows_at) - len(periods))
    return (slack + periods).searchsorted(times, "right") - 1


def forecasts(times: Ints, folds: int, groups: Ints | None) -> Splits:
    """Return splits that test `folds` periods in turn, after a first one that only trains."""
    last_of_first = np.quantile(times, FIRST_SHARE, method="inverted_cdf")
    start = min(last_of_first + 1, times.max() + 1 - folds)
    later, period = times >= start, np.full(len(times), -1)
    period[later] = _periods_of(times[later] - start, folds)
    pairs = [(period < fold, period == fold) for fold in range(folds)]
    if groups is not None:
        pairs = [_groups_apart(*pair, groups, fold) for fold, pair in enumerate(pairs)]
    return Splits((tuple(Split.of(*pair) for pair in pairs),), forecast=True)


def _groups_apart(earlier: Bools, test: Bools, groups: Ints, fold: int) -> tuple[Bools, Bools]:
    """Leave the tested groups out of the training rows.

    If that would lose over half of those rows, only every other group is tested, and the two halves
    take turns from one period to the next.
    """
    if np.isin(groups[earlier], groups[test]).mean() > 0.5:
        test = np.isin(groups, np.unique(groups[test])[fold % 2 :: 2]) & test
    return earlier & ~np.isin(groups, groups[test]), test
