"""Risk sets, and sums over them in linear time, which the Cox loss and the scores share.

Tied events come in an unknown order. In Efron's (1977) approximation, the l-th of d denominators
(from l = 0) has l / d of each tied event's risk removed. Each counts for the events' mean weight,
as in R's survival package. Breslow's approximation removes nothing.

After a competing event a row stays at risk, weighted by the chance G(t-) / G(its own time-) that it
would still be followed: Fine and Gray (1999), JASA 94. G is the Kaplan-Meier curve of censoring.
That weight is a product, so the sums are still running ones: Kawaguchi et al. (2021), "Scalable
algorithms for large competing risks data", J. Comput. Graph. Stat. 30.
"""

from typing import NamedTuple, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import driver, inner
from leanfit.solver.products import fill

CENSORED, EVENT, COMPETING = 0, 1, 2


def still_followed(place: Ints, status: Floats, weights: Floats) -> Floats:
    """Return G(t-) at each distinct time, where `place` is each row's index among those times.

    At one time the events come before the censoring, so they are not at risk of it. Only then do
    the weighted events add up to Aalen and Johansen's estimate (Geskus 2011).
    """
    censored = np.bincount(place, weights * (status == CENSORED))[:-1]
    later = np.bincount(place, weights)[::-1].cumsum()[::-1][1:]
    return np.append(1, (later / (later + censored)).cumprod().clip(1e-300))


class RiskSets(NamedTuple):
    """The rows at risk in each *step*, which is one denominator of the partial likelihood.

    There is a step for each event, or under Breslow for each event time. The arrays list the first
    step of every time, in order, and then the other steps. The methods are for use from Python, and
    take any leading axes.
    """

    times: Floats  # (times,) of events, distinct and rising
    weights: Floats  # (rows,)
    event: Floats  # (rows,) 1 for an event, or else 0
    moment: Ints  # (steps,) the index of each step's time
    removed: Floats  # (steps,) l / d
    counts: Floats  # (steps,) the weight of each step's events
    cell: Ints  # (rows,) twice the number of `times` that the row reaches, plus 1 for an event
    competing: Ints  # (competing,) the rows that have a competing event
    competing_weight: Floats  # (competing,) 1 / G(its own time-)
    followed: Floats  # (times,) G(t-)
    cells: Floats  # (2 × times + 2,) scratch

    @classmethod
    def of(cls, time: Floats, status: Floats, weights: Floats, ties: str = "efron") -> Self:
        """Make the risk sets of rows whose status is CENSORED, EVENT or COMPETING."""
        distinct, place = np.unique(time, return_inverse=True)
        event = status == EVENT
        competing = np.flatnonzero(status == COMPETING)
        tied = np.bincount(place[event], minlength=len(distinct))
        has_event = tied > 0
        followed = np.ones(len(distinct))
        if len(competing):
            followed = still_followed(place, status, weights)

        totals = np.bincount(place, weights * event)[has_event]
        steps = tied[has_event] if ties == "efron" else np.ones(len(totals), np.intp)
        moment = np.arange(len(steps)).repeat(steps)
        removed = (np.arange(len(moment)) - (steps.cumsum() - steps)[moment]) / steps[moment]
        order = np.argsort(removed > 0, kind="stable")
        return cls(
            times=distinct[has_event].astype(np.float64),
            weights=weights,
            event=event.astype(np.float64),
            moment=moment[order].astype(np.uint32),
            removed=removed[order],
            counts=(totals / steps)[moment[order]],
            cell=(2 * has_event.cumsum()[place] + event).astype(np.uint32),
            competing=competing,
            competing_weight=1 / followed[place[competing]],
            followed=followed[has_event],
            cells=np.empty(2 * len(steps) + 2),
        )

    def totals(self, by_row: Floats) -> Floats:
        """Return the (..., steps) weighted sums over the rows at risk."""
        weighted = _as_rows(by_row * self.weights)
        out = np.empty((len(weighted), len(self.moment)))
        _totals(self, weighted, np.empty(len(self.times)), out)
        return out.reshape(*by_row.shape[:-1], len(self.moment))

    def accrued(self, by_step: Floats) -> Floats:
        """Return the (..., rows) sums over the steps, as far as each row is at risk in them."""
        return self._by_row(self.by_time(by_step), -self.by_time(by_step * self.removed))

    def at_own_event(self, by_step: Floats) -> Floats:
        """Return the (..., rows) means over the steps that could be each row's own, or else 0."""
        means = self.by_time(by_step) / np.bincount(self.moment)
        return self._by_row(np.zeros(means.shape), means)

    def by_time(self, by_step: Floats) -> Floats:
        """Return the (..., times) sums over the steps of each time."""
        sums = [np.bincount(self.moment, row, len(self.times)) for row in _as_rows(by_step)]
        return np.array(sums, np.float64).reshape(*by_step.shape[:-1], len(self.times))

    def _by_row(self, at_risk: Floats, of_events: Floats) -> Floats:
        out = np.empty((*at_risk.shape[:-1], len(self.cell)))
        _by_rows(self, _as_rows(at_risk), _as_rows(of_events), _as_rows(out))
        return out


def _as_rows(values: Floats) -> Floats:
    rows = int(np.prod(values.shape[:-1]))
    return np.ascontiguousarray(values, np.float64).reshape(rows, values.shape[-1])


@driver
def _totals(sets: RiskSets, values: Floats, of_events: Floats, out: Floats) -> None:
    for model in range(len(out)):
        sum_by_step(sets, values[model], out[model], of_events)


@driver
def _by_rows(sets: RiskSets, at_risk: Floats, of_events: Floats, out: Floats) -> None:
    for model in range(len(out)):
        sum_by_row(sets, at_risk[model], of_events[model], out[model])


@inner
def sum_by_step(sets: RiskSets, values: Floats, out: Floats, of_events: Floats) -> None:
    """Sum the values of the rows at risk, at each step. `of_events` is scratch, by time."""
    sum_by_time(sets, values, out, of_events)
    for k in range(len(sets.times), len(sets.moment)):
        out[k] = out[sets.moment[k]] - sets.removed[k] * of_events[sets.moment[k]]


@inner
def sum_by_time(sets: RiskSets, values: Floats, at_risk: Floats, of_events: Floats) -> None:
    """Sum the values of the rows at risk at each event time, and those of its events."""
    cells, times, running = sets.cells, len(sets.times), 0.0
    fill(cells, 0.0)
    for i in range(len(sets.cell)):
        cells[sets.cell[i]] += values[i]
    for j in range(times - 1, -1, -1):
        of_events[j] = cells[2 * j + 3]
        running += cells[2 * j + 2] + of_events[j]
        at_risk[j] = running
    if len(sets.competing):
        fill(cells, 0.0)
        for k in range(len(sets.competing)):
            row = sets.competing[k]
            cells[sets.cell[row]] += values[row] * sets.competing_weight[k]
        running = 0.0
        for j in range(times):
            running += cells[2 * j]
            at_risk[j] += sets.followed[j] * running


@inner
def sum_by_row(sets: RiskSets, at_risk: Floats, of_events: Floats, out: Floats) -> None:
    """Sum, for each row, over the times at which it is at risk. This transposes `sum_by_time`."""
    cells, times, running = sets.cells, len(sets.times), 0.0
    cells[0] = 0.0
    for j in range(times):
        running += at_risk[j]
        cells[2 * j + 2], cells[2 * j + 3] = running, running + of_events[j]
    for i in range(len(sets.cell)):
        out[i] = cells[sets.cell[i]]
    if len(sets.competing):
        cells[2 * times] = running = 0.0
        for j in range(times - 1, -1, -1):
            running += sets.followed[j] * at_risk[j]
            cells[2 * j] = running
        for k in range(len(sets.competing)):
            out[sets.competing[k]] += sets.competing_weight[k] * cells[sets.cell[sets.competing[k]]]
