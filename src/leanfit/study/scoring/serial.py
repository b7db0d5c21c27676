"""Prewhiten rows in time: remove what their own past predicts, so that the rest is independent.

Unrelated series drift together for long stretches, but their steps do not.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints

# The past is summed up by its means over windows of these lengths, as in Corsi (2009). The last
# time alone would miss a slow drift under fresh noise.
WINDOWS = (1, 4, 16)
_ROUNDS = 3  # The slope and the serial correlation are estimated in turn (Cochrane and Orcutt).


def sums_by(levels: Ints, values: Floats) -> Floats:
    """Sum the (..., rows) values within each level."""
    sums = [np.bincount(levels, line) for line in values.reshape(-1, len(levels))]
    return np.reshape(sums, (*values.shape[:-1], -1))


@dataclass(frozen=True)
class Past:
    """The rows before each row in its own period, since each period has another model."""

    moment: Ints  # (rows,) Points in time are numbered from 0, and none spans two periods.
    period: Ints  # (moments,)
    series: Ints  # (rows,) The rows of one shop or person in one period share a number.
    windows: tuple[int, ...]  # Only the `WINDOWS` that fit twice into a mean period are used.
    rows: Ints  # Only these rows have a past, since the others open their period.

    @classmethod
    def of(cls, times: Ints, periods: Ints, groups: Ints | None) -> Self:
        """Without groups, the rows that have the same place at each time make a series."""
        _, firsts, moment, sizes = np.unique_all(periods * (int(times.max()) + 1.0) + times)
        if groups is None:
            groups = moment.argsort(kind="stable").argsort() - (sizes.cumsum() - sizes)[moment]
        period = periods[firsts]
        length = len(period) / len(np.unique(period))
        windows = tuple(window for window in WINDOWS if 2 * window <= length)
        opens = np.append(True, np.diff(period) > 0) & bool(windows)
        series = groups.astype(np.int64) * (periods.max() + 1) + periods
        return cls(moment, period, series, windows, np.flatnonzero(~opens[moment]))

    def removed_from(self, pair: Floats) -> Floats:
        """Filter the (2, series, rows) errors and predictions alike, for the rows with a past."""
        if not self.windows:
            return pair
        pair = pair - pair.mean(axis=-1, keepdims=True)
        both = np.array([pair, *self._means(pair)])[..., self.rows]
        both -= both.mean(axis=-1, keepdims=True)
        slope = 1.0
        for _ in range(_ROUNDS):
            now, *before = (both[:, 0] - slope * both[:, 1]).reshape(len(both), -1)
            carried = np.linalg.lstsq(np.transpose(before), now)[0]
            errors, predictions = filtered = both[0] - np.tensordot(carried, both[1:], 1)
            slope = np.vdot(errors, predictions) / (np.vdot(predictions, predictions) or 1)
        return filtered

    def _means(self, values: Floats) -> list[Floats]:
        """Return each window's mean of all rows and, if rows share times, of the row's series."""
        by_moment = sums_by(self.moment, values) / np.bincount(self.moment)
        means = [
            _earlier(by_moment, self.period, window)[..., self.moment] for window in self.windows
        ]
        if len(self.period) < len(self.moment):
            by_series = np.lexsort((self.moment, self.series))
            ordered, series = values[..., by_series], self.series[by_series]
            back = by_series.argsort()
            means += [_earlier(ordered, series, window)[..., back] for window in self.windows]
        return means


def _earlier(values: Floats, runs: Ints, window: int) -> Floats:
    """Average up to `window` values before each in its run, or else 0. The `runs` never fall."""
    ends = np.arange(len(runs))
    starts = np.maximum(ends - window, runs.searchsorted(runs))
    before = values.cumsum(axis=-1) - values
    return (before - before[..., starts]) / np.maximum(ends - starts, 1)
