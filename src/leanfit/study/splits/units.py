"""Deal folds that keep each group whole, and that follow time or are stratified by class."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.study.splits.pairs import Split, Splits
from leanfit.study.splits.periods import forecasts


@dataclass(frozen=True)
class Units:
    """The units that are dealt into folds: groups, points in time, or single rows."""

    of_row: Ints  # (rows,) Units are numbered from 0.
    count: int
    strata: Ints | None = None  # (units,) A unit's stratum is its most over-represented class.
    with_rarest_class: float = np.inf  # Every class occurs in at least this number of units.
    mixed: bool = False  # Some unit has rows of several classes.
    in_time: bool = False  # The units are points in time, numbered from the earliest.
    groups: Ints | None = None  # (rows,) A forecast also keeps each of these on one side.

    @classmethod
    def of(cls, dataset: Dataset, rows: Ints | slice = slice(None)) -> Self:
        """Find the units of these rows, or of all rows."""
        outcome = dataset.outcome.take(rows)
        classes = family_of(outcome).likelihood.strata(outcome)
        groups = None if dataset.groups is None else dataset.groups[rows]
        # Rows of a single moment have no earlier and later, and are split like any others.
        if dataset.order is not None and np.ptp(dataset.order[rows]):
            moments = cls._joined(dataset.order[rows], classes)
            return replace(moments, in_time=True, groups=groups)
        if groups is not None:
            return cls._joined(groups, classes)
        rarest = np.inf if classes is None else np.bincount(classes, minlength=2).min()
        return cls(np.arange(len(outcome)), len(outcome), classes, rarest)

    @classmethod
    def _joined(cls, labels: Ints, classes: Ints | None) -> Self:
        """Make one unit of the rows that share a label."""
        of_row = np.unique_inverse(labels)[1]
        sizes = np.bincount(of_row)
        if classes is None:
            return cls(of_row, len(sizes))
        codes = range(max(2, classes.max() + 1))
        shares = np.array([np.bincount(of_row, classes == code) for code in codes]) / sizes
        overall = np.bincount(classes, minlength=len(codes)) / len(classes)
        units_with_class = np.count_nonzero(shares, axis=1)
        return cls(
            of_row,
            len(sizes),
            strata=(shares - overall[:, None]).round(12).argmax(axis=0),
            with_rarest_class=units_with_class.min(),
            mixed=units_with_class.sum() > len(sizes),
        )

    def folds(self, wanted: int) -> int:
        """Count the folds: as many as are wanted, or as many as can each have every class.

        A few groups become one fold each, unless every fold would then have only one class.
        """
        if self.in_time:
            return min(wanted, self.count - 1)
        if self.mixed and self.count <= wanted:
            return self.count
        return int(min(wanted, max(2, min(self.with_rarest_class, self.count))))

    def can_repeat(self, folds: int) -> bool:
        """Say whether repeats can differ. Identical repeats would understate the variance."""
        return not self.in_time and folds < self.count

    def split(self, wanted: int, repeats: int, seed: int) -> Splits:
        """Split the rows into as many folds as wanted, if they allow it."""
        folds, strata = self.folds(wanted), self.strata
        if self.in_time:
            return forecasts(self.of_row, folds, self.groups)
        if strata is not None and np.bincount(strata, minlength=2).min() < folds:
            strata = None
        dealt = _deal(self.count, strata, folds, repeats, seed).take(self.of_row, axis=1)
        by_repeat = (
            tuple(Split.of(fold_of_row != fold, fold_of_row == fold) for fold in range(folds))
            for fold_of_row in dealt
        )
        return Splits(tuple(by_repeat))

    def thinned(self, split: Split, share: float, seed: int) -> Split:
        """Return the split with the same test rows, and this share of its training units.

        A forecast keeps the latest units. Otherwise each stratum keeps its first units in one
        random order, so that a smaller share lies within a larger one.
        """
        order = np.arange(self.count)[::-1]
        strata = np.zeros(self.count, int)
        if not self.in_time:
            order = np.random.default_rng(seed).permutation(self.count)
            strata = strata if self.strata is None else self.strata

        is_train = np.isin(np.arange(len(self.of_row)), split.train)
        units = order[np.isin(order, self.of_row[is_train])]
        kept = np.zeros(self.count, bool)
        for stratum in np.unique(strata[units]):
            members = units[strata[units] == stratum]
            kept[members[: math.ceil(share * len(members))]] = True
        return Split(np.packbits(is_train & kept[self.of_row]), split.test_bits)


def _deal(count: int, strata: Ints | None, folds: int, repeats: int, seed: int) -> Ints:
    """Return each unit's fold, as (repeats, units).

    These are exactly the folds of scikit-learn's repeated KFold or StratifiedKFold, as a test
    checks. Importing those takes 0.9 s in each process, where a whole check of a small table takes
    1.3 s.
    """
    fold_of_unit = np.empty((repeats, count), np.int32)
    round_robin = np.arange(count, dtype=np.int32) % folds
    if strata is None:
        for repeat, (order,) in enumerate(_shuffles((count,), repeats, seed)):
            fold_of_unit[repeat, order] = np.sort(round_robin)
        return fold_of_unit
    present = np.flatnonzero(np.bincount(strata))
    members = [np.flatnonzero(strata == stratum) for stratum in present]
    members.sort(key=lambda units: units[0])  # Scikit-learn takes classes as they first appear.
    shuffles = _shuffles(tuple(map(len, members)), repeats, seed)
    dealt = 0
    for units, orders in zip(members, zip(*shuffles, strict=True), strict=True):
        fold_of_unit[:, units] = np.sort(round_robin[dealt : dealt + len(units)])[np.array(orders)]
        dealt += len(units)
    return fold_of_unit


@lru_cache(8)
def _shuffles(lengths: tuple[int, ...], repeats: int, seed: int) -> list[list[Ints]]:
    """Return a permutation of each length, for each repeat.

    They are cached since inner splits ask for the same few, and seeding costs more than shuffling.
    """
    random = np.random.RandomState(seed)
    return [[random.permutation(length) for length in lengths] for _ in range(repeats)]
