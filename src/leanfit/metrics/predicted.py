"""The predictions that a metric scores."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.link import Link


@dataclass(frozen=True)
class Predicted:
    """The predictions of the same rows by several models, or in several repeats.

    Attributes
    ----------
    linear : (models, outputs, rows)
        The linear predictors, with any offset included.
    link
        The link that turns them into probabilities or values.
    intercept_only
        Whether they come from a model with no variables, which ranks all rows alike. Each fold
        fits another intercept, and once pooled these would rank the rows worse than chance.
    levels : (models, outputs, rows) or None
        The part of `linear` that comes from each fold's own baseline, and so must rank no row.
    """

    linear: Floats
    link: Link
    intercept_only: bool = False
    levels: Floats | None = None

    @property
    def mean(self) -> Floats:
        """Return the probabilities or values, as (models, targets or classes, rows)."""
        return self.by_row.swapaxes(1, 2)

    @property
    def by_row(self) -> Floats:
        """Return the probabilities or values, as (models, rows, targets or classes)."""
        return self.link.mean(self.linear.swapaxes(1, 2))

    @property
    def ranking(self) -> Floats:
        """Return the (models, outputs, rows) values by which the rows are ranked."""
        if self.intercept_only:
            return np.zeros(self.linear.shape)
        return self.linear if self.levels is None else self.linear - self.levels

    def models(self, which: slice | list[int]) -> Self:
        """Return the predictions of some of the models."""
        return self._part(which)

    def take(self, rows: Ints) -> Self:
        """Return the predictions of some of the rows."""
        return self._part((..., rows))

    def target(self, index: int) -> Self:
        """Return the predictions of one of several targets."""
        return self._part((slice(None), slice(index, index + 1)))

    def _part(self, index: Any) -> Self:
        levels = None if self.levels is None else self.levels[index]
        return replace(self, linear=self.linear[index], levels=levels)
