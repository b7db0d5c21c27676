"""Measure how alike the rows are that share a label, or lie next to each other in time."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import BLANK
from leanfit.data.values.columns import Column, codes_of, sizes_of

# The searches compare at most so many rows and columns, to keep the check quick.
SAMPLE_ROWS = 10_000
SAMPLE_COLUMNS = 40
_SAMPLE_RUNS = 20
# These are judgements.
_LEAST_ICC = 0.3  # A column is alike within units if this share of its variance is between them.
_LEAST_VARIED = 0.05  # A column tells nothing unless this share of the rows is off its mode.
_MOST_MARGIN = 0.6  # This caps the allowance for chance in `_are_crossed`, where units are few.


def sample_of(rows: int) -> Ints:
    """Sample runs of consecutive rows from all over the table, since a unit's rows often adjoin."""
    if rows <= SAMPLE_ROWS:
        return np.arange(rows)
    length = SAMPLE_ROWS // _SAMPLE_RUNS
    starts = np.linspace(0, rows - length, _SAMPLE_RUNS, dtype=int)
    return (starts[:, None] + np.arange(length)).ravel()


@dataclass(frozen=True)
class Semivariances:
    """Half the mean squared difference between two rows. For unrelated rows it is 1."""

    within: Floats  # (columns,) The two rows share a code.
    adjacent: Floats  # (columns,) The second row has the next code.


@dataclass(frozen=True)
class RankedColumns:
    """Some rows of some columns, as standardised ranks, so that no far value decides."""

    names: tuple[str, ...]
    ranks: Floats  # (rows, columns), with NaN where blank

    @classmethod
    def of(cls, columns: Mapping[str, Column], rows: Ints) -> Self:
        """Rank these rows of an even sample of the columns. Those that hardly vary are left out."""
        step = max(1, 1 + (len(columns) - 1) // SAMPLE_COLUMNS)
        varied = {}
        for name in list(columns)[::step]:
            ranks = _standardised_ranks(codes_of(columns[name], rows))
            if ranks is not None:
                varied[name] = ranks
        return cls(tuple(varied), np.array(list(varied.values())).reshape(-1, len(rows)).T)

    def semivariances(self, codes: Ints, without: Collection[str]) -> Semivariances:
        """Compare rows in all columns but those `without`. One with no such pair of rows is NaN."""
        order = np.argsort(codes, kind="stable")[np.count_nonzero(codes == BLANK) :]
        starts = np.flatnonzero(np.diff(codes[order], prepend=BLANK))
        ranks = self.ranks[order][:, [name not in without for name in self.names]]
        known = ~np.isnan(ranks)
        ranks[~known] = 0
        # These three are (codes, columns).
        counts = np.add.reduceat(known.astype(float), starts)
        sums = np.add.reduceat(ranks, starts)
        squares = np.add.reduceat(ranks**2, starts)
        with np.errstate(invalid="ignore", divide="ignore"):
            means, mean_squares = sums / counts, squares / counts
            within = np.nansum(squares - sums * means, 0) / np.maximum(counts - 1, 0).sum(0)
            apart = (mean_squares[1:] + mean_squares[:-1]) / 2 - means[1:] * means[:-1]
            pairs = np.minimum(counts[1:], counts[:-1])
            adjacent = np.nansum(apart * pairs, 0) / pairs.sum(0)
        return Semivariances(within, adjacent)

    def likeness(
        self,
        codes: Ints,
        without: Collection[str],
        fewest: int,
        against: Floats | float = 1.0,
        ordered: bool = False,
    ) -> float:
        """Return the columns' median intraclass correlation, or 0 unless most columns have one.

        It is also 0 with under the `fewest` units, or repeats. `against` is the semivariance of
        rows from different units. For `ordered` codes, that of neighbouring codes is taken instead:
        rows of one age are alike too, but no more so than rows a year apart.
        """
        units = int(np.count_nonzero(sizes_of(codes)))
        repeats = int(np.count_nonzero(codes != BLANK)) - units
        if min(units, repeats) < fewest:
            return 0.0
        semivariances = self.semivariances(codes, without)
        strangers = np.minimum(semivariances.adjacent, 1) if ordered else against
        with np.errstate(invalid="ignore", divide="ignore"):
            correlations = 1 - semivariances.within / strangers
        crossed = _are_crossed(semivariances.within, units, repeats)
        correlations = correlations[np.isfinite(correlations) & ~crossed]
        by_chance = 2 / np.sqrt(repeats)  # This is about two standard errors.
        alike = np.count_nonzero(correlations > max(_LEAST_ICC, by_chance))
        # It takes two signs of a unit, of which a column such as the visit's number may be one.
        if alike + crossed.any() < 2 or alike <= len(correlations) / 2:
            return 0.0
        return float(np.median(correlations))


def _are_crossed(within: Floats, units: int, repeats: int) -> Bools:
    """Mark the columns that every unit runs through, as it does its visits.

    These vary more within units than chance allows, by three standard errors, and say nothing of
    whether the units differ.
    """
    margin = min(3 * np.sqrt(2 / units), _MOST_MARGIN)
    return within > 1 + margin * units / repeats


def _standardised_ranks(codes: Ints) -> Floats | None:
    """Return midranks with mean 0 and variance 1, or None if nearly all rows have one value."""
    counts = sizes_of(codes)
    known = counts.sum()
    if known - counts.max(initial=0) < max(2, _LEAST_VARIED * len(codes)):
        return None
    ranks = counts.cumsum() - (counts + known) / 2
    deviation = np.sqrt(counts @ ranks**2 / (known - 1))
    return np.append(ranks / deviation, np.nan)[codes]
