"""Risks are sorted once for each outcome, so that every curve over the cut-offs is a look-up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome

# Curves are evaluated at these recalls, or rates of false alarms.
CURVE_GRID = np.linspace(0, 1, 100)
THRESHOLDS = np.arange(1, 100) / 100
SHARE_TOLERANCE = 1e-9  # Rounding can put a cumulative share of the weight off by this much.


@dataclass(frozen=True)
class SortedRisks:
    """The sorted risks of one group of rows: those with the event, or those without it."""

    risks: Floats  # These are (repeats, rows), and rise along each repeat.
    # This (repeats, rows + 1) array sums the weights from each row on. Without weights, it
    # has one line for all repeats.
    tail_weights: Floats

    @classmethod
    def of(cls, risks: Floats, rows: Bools, weights: Floats | None) -> Self:
        risks = risks.compress(rows, axis=1)
        if weights is None:
            return cls(np.sort(risks), np.arange(risks.shape[1], -1, -1.0)[None])
        order = risks.argsort()
        tail_weights = weights[rows][order[:, ::-1]].cumsum(axis=1)[:, ::-1]
        return cls(np.take_along_axis(risks, order, 1), np.pad(tail_weights, ((0, 0), (0, 1))))

    @property
    def weight(self) -> float:
        return float(self.tail_weights[0, 0])

    def rows_from(self, cuts: Floats) -> Ints:
        """Count the rows that reach each of the (repeats, cuts)."""
        below = [own.searchsorted(cut) for own, cut in zip(self.risks, cuts, strict=True)]
        return self.risks.shape[1] - np.array(below)

    def weight_from(self, cuts: Floats) -> Floats:
        """Sum the weights of the rows that reach each of the (repeats, cuts)."""
        return self.weight_of_last(self.rows_from(cuts))

    def weight_of_last(self, rows: Ints) -> Floats:
        """Sum the weights of so many rows from the highest risk down."""
        first = self.risks.shape[1] - rows
        if len(self.tail_weights) == 1:
            return self.tail_weights[0].take(first)
        return np.take_along_axis(self.tail_weights, first, 1)

    def last_with(self, shares: Floats) -> Ints:
        """Find each repeat's last row whose tail holds at least such a share of the weight."""
        after = [
            (-own[:-1]).searchsorted(-shares * self.weight, "right") for own in self.tail_weights
        ]
        return (np.array(after) - 1).clip(0)


@dataclass(frozen=True)
class Ranking:
    events: SortedRisks
    others: SortedRisks

    @classmethod
    def of(cls, risks: Floats, outcome: Outcome) -> Self | None:
        """Sort (repeats, rows) risks, or give None if the rows are all events or all others.

        Blanks and rows of no weight are left out.
        """
        weights, used = outcome.score_weights, ~np.isnan(risks[0])
        if weights is not None:
            used &= weights > 0
        events = outcome.values[:, 0] == 1
        groups = events & used, ~events & used
        if not all(group.any() for group in groups):
            return None
        return cls(*(SortedRisks.of(risks, group, weights) for group in groups))

    @property
    def weight(self) -> float:
        return self.events.weight + self.others.weight

    def at(self, thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        """Give the shares of all rows flagged rightly and wrongly, and the number flagged."""
        cuts = np.broadcast_to(thresholds, (len(self.events.risks), len(thresholds)))
        events, others = self.events.rows_from(cuts), self.others.rows_from(cuts)
        found, false = self.events.weight_of_last(events), self.others.weight_of_last(others)
        means = np.mean([found / self.weight, false / self.weight, events + others], axis=1)
        return means[0], means[1], means[2]
