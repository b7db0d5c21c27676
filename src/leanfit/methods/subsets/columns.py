"""The search works on a limited number of columns, however wide the table is.

A block that is too wide is replaced by its leading principal axes. If the columns are still too
many, only the measurements that are strongest alone are searched.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.methods.shared.training import Training, norms

# The search takes a time that grows with the cube of its columns. These keep it near the time of
# the other methods, as the `measurements` benchmark shows.
COLUMNS_PER_ROW, FEWEST_COLUMNS, MOST_COLUMNS = 1.5, 120, 500
# So many principal axes stand for a block that is too wide. Both numbers are a judgement.
FEWEST_AXES, MOST_AXES = 15, 120


@dataclass(frozen=True)
class SearchColumns:
    """The kept terms come first, and then the columns of each measurement that is searched."""

    xt: Floats  # (columns, rows)
    starts: Ints  # (measurements + 1,) measurement m owns the columns starts[m]:starts[m + 1]
    prices: Floats  # (measurements,)
    is_block: Bools  # (measurements,) whether it has several variables
    terms: Ints  # the terms of the design that the columns are made from
    loadings: Floats  # (columns, terms) each column's weight on each of those

    @classmethod
    def of(cls, training: Training) -> Self:
        plan = training.plan
        kept, owner = plan.by_term(plan.keep), plan.by_term(np.arange(plan.variables))
        # List the other terms by measurement, so that measurement m has free[firsts[m]:ends[m]].
        free = np.flatnonzero(~kept & (norms(training) > 0))
        measurement = plan.sizing.measurement[owner]
        free = free[np.argsort(measurement[free], kind="stable")]
        firsts = np.flatnonzero(np.diff(measurement[free], prepend=-1))
        ends, prices = np.append(firsts, len(free))[1:], plan.prices[owner[free[firsts]]]
        is_block = owner[free[firsts]] != owner[free[ends - 1]]
        room = int(np.clip(COLUMNS_PER_ROW * training.rows, FEWEST_COLUMNS, MOST_COLUMNS))
        widths = _widths(np.diff(firsts, append=len(free)), is_block, room, training.rows)
        searched = _promising(training, free, firsts, widths, room)

        parts: list[Ints] = [np.flatnonzero(kept), *(free[firsts[m] : ends[m]] for m in searched)]
        starts = len(parts[0]) + np.append(0, widths[searched].cumsum())
        xt, loadings = _columns(training, parts, starts)
        terms = np.concatenate(parts)
        return cls(xt, starts, prices[searched], is_block[searched], terms, loadings)

    def by_column(self, by_measurement: np.ndarray, kept: float) -> np.ndarray:
        """Give each column its measurement's value along the last axis, or that of `kept`."""
        first = np.full((*by_measurement.shape[:-1], self.starts[0]), kept, by_measurement.dtype)
        return np.concatenate([first, by_measurement.repeat(np.diff(self.starts), -1)], axis=-1)


def _columns(training: Training, parts: list[Ints], starts: Ints) -> tuple[Floats, Floats]:
    """Return `xt` and `loadings`, given the kept terms and then the terms of each measurement."""
    terms, bounds = np.concatenate(parts), np.cumsum([len(part) for part in parts])
    widths = np.diff(starts)
    reduced = widths < np.diff(bounds)
    xt, loadings = np.empty((starts[-1], training.rows)), np.zeros((starts[-1], len(terms)))
    copied = np.append(True, ~reduced)
    columns = np.flatnonzero(copied.repeat(np.diff(starts, prepend=0)))
    places = np.flatnonzero(copied.repeat(np.diff(bounds, prepend=0)))
    xt[columns], loadings[columns, places] = training.xt[terms[places]], 1.0
    for m in np.flatnonzero(reduced):
        own, block = slice(starts[m], starts[m + 1]), training.xt[parts[m + 1]]
        axes = _principal_axes(training.sqrt_weighted(block), widths[m])
        xt[own], loadings[own, bounds[m] : bounds[m + 1]] = axes @ block, axes
    return xt, loadings


def _widths(terms: Ints, is_block: Bools, room: int, rows: int) -> Ints:
    """Return each measurement's number of columns, which is its number of `terms`.

    Blocks share an upper limit, which is the highest that keeps them within `room` columns.
    """
    limits = np.arange(FEWEST_AXES, MOST_AXES + 1)
    fits = np.minimum(terms[is_block], limits[:, None]).sum(axis=1) <= room
    most = min(limits[fits].max(initial=FEWEST_AXES), rows)
    return np.where(is_block, np.minimum(terms, most), terms)


def _promising(training: Training, terms: Ints, firsts: Ints, widths: Ints, room: int) -> Ints:
    """Of too many measurements, return the strongest alone for their price.

    The outputs take turns, so that one with many strong variables cannot crowd out another's.
    """
    if widths.sum() <= room:
        return np.arange(len(firsts))
    counts = np.diff(firsts, append=len(terms))
    variance = np.mean(training.null_residual**2, axis=1, keepdims=True) + 1e-300
    chi_squares = (training.xy[:, terms] / norms(training)[terms]) ** 2 / variance
    # By chance alone, a sum of k of these has a mean of k, and a spread that grows as √k.
    excess = np.add.reduceat(chi_squares - 1, firsts, axis=1) / np.sqrt(counts)
    strength = excess / training.plan.relative_costs[terms[firsts]]
    ranks = np.argsort(np.argsort(-strength, axis=1, kind="stable"), axis=1)
    order = np.argsort(ranks.min(axis=0), kind="stable")
    before = widths[order].cumsum() - widths[order]
    return np.sort(order[before < room])


def _principal_axes(xt: Floats, count: int) -> Floats:
    """Return (count, terms) leading axes. They ignore the outcome, so they cannot overfit."""
    if len(xt) <= xt.shape[1]:
        return np.linalg.eigh(xt @ xt.T)[1][:, -count:].T
    squares, vectors = np.linalg.eigh(xt.T @ xt)
    lengths = np.sqrt(np.where(squares > 1e-10 * squares[-1], squares, np.inf))
    return (vectors / lengths)[:, -count:].T @ xt.T
