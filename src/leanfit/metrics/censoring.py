"""Estimate what had happened by a time, with weights that make up for censoring.

The weights are inverse probabilities of being uncensored. One curve of censoring for all rows is
wrong wherever the frail drop out sooner. So, given the predicted risks, the curve is estimated
within bins of rows whose risks are alike. At a tied time, events come before censoring.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import CENSORED, COMPETING, EVENT, Outcome
from leanfit.metrics.metric import row_weights
from leanfit.solver.losses.risk_sets import RiskSets, still_followed

_MOST_MOMENTS = 2_000  # Beyond so many distinct times, neighbours count as tied, to save time.
# These are judgements. There are as many bins as the calibration plot has, but each is large
# enough that some of its rows usually reach the horizon.
_MOST_BINS, _ROWS_IN_A_BIN = 10, 100


@dataclass(frozen=True)
class Censoring:
    """Kaplan and Meier's curve of the chance that a row is still followed."""

    times: Floats  # (times,) These are distinct, and rise.
    moment: Ints  # (rows,) This is the index of each row's time among them.
    weights: Floats  # (rows,) Their mean is 1.
    followed: Floats  # (times,) This is G(t−), the chance of not being censored before each time.

    @classmethod
    def of(cls, outcome: Outcome) -> Self:
        times, moment = np.unique(np.asarray(outcome.time), return_inverse=True)
        weights = row_weights(outcome) / row_weights(outcome).mean()
        return cls(times, moment, weights, still_followed(moment, outcome.values[:, 0], weights))


def risk_sets(outcome: Outcome) -> RiskSets:
    """Return the risk sets that the fits use, with the weights of the scores."""
    weights = row_weights(outcome)
    return RiskSets.of(np.asarray(outcome.time), outcome.values[:, 0], weights / weights.mean())


def bin_count(rows: int) -> int:
    """Count the bins of similar risk that so many rows can fill."""
    return min(max(rows // _ROWS_IN_A_BIN, 1), _MOST_BINS)


def at_horizon(outcome: Outcome, risks: Floats | None = None) -> Outcome:
    """Return the binary outcome of an event by the horizon, with weights for censoring.

    A row whose state is then unknown has a weight of 0. The (repeats, rows) `risks` may be on any
    scale. Without them, one curve of censoring serves all rows.
    """
    weights = np.zeros(len(outcome))
    rows = outcome.rows_reaching_horizon
    if len(rows):
        judged = outcome.take(rows)
        their_risks = None if risks is None else risks[:, rows]
        weights[rows] = row_weights(judged) * _within_bins(_censoring_weights, judged, their_risks)
    values = _happened(outcome)[:, None]
    return replace(outcome, task="binary", values=values, score_weights=weights, time=None)


def incidence(outcome: Outcome, times: Floats) -> Floats:
    """Estimate the cumulative incidence of the event by each time, as Aalen and Johansen do.

    With no competing events, that is 1 less Kaplan and Meier's estimate of survival.
    """
    censoring = Censoring.of(outcome)
    events = np.bincount(censoring.moment, censoring.weights * (outcome.values[:, 0] == EVENT))
    risk = (events / censoring.followed).cumsum() / len(outcome)
    return np.append(0, risk.clip(max=1))[censoring.times.searchsorted(times, "right")]


def incidence_by_group(outcome: Outcome, bands: Ints, groups: Floats) -> Floats:
    """Estimate the risk by the horizon within each group, from that group's own follow-up.

    Each row is in one band of predicted risk in each repeat, and a group is a set of bands. `bands`
    is (repeats, rows), and `groups` is (groups, bands), with a 1 for each band of a group. The
    estimate is Aalen and Johansen's. Where a group's follow-up ends early, it keeps its last value.
    """
    time, status = np.asarray(outcome.time), outcome.values[:, 0]
    beyond = time > (outcome.horizon or 0)
    times, moment = np.unique(np.where(beyond, np.inf, time), return_inverse=True)
    moments = min(len(times), _MOST_MOMENTS)
    # The rows that outlast the horizon must not share a moment with any that were censored before.
    moment = np.where(beyond, moments, moment * moments // len(times))
    shape = (groups.shape[1], moments + 1)
    cell = (bands * (moments + 1) + moment).ravel()

    def weight_of(rows: Bools | bool) -> Floats:
        """Return the (groups, moments) total weight of these rows, by when they end."""
        weights = np.broadcast_to(row_weights(outcome) * rows, bands.shape).ravel()
        return groups @ np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)

    at_risk = weight_of(True)[:, ::-1].cumsum(axis=1)[:, ::-1].clip(1e-300)
    hazard = weight_of((status == EVENT) & ~beyond) / at_risk
    competing_hazard = weight_of((status == COMPETING) & ~beyond) / at_risk
    event_free = (1 - hazard - competing_hazard).clip(0).cumprod(axis=1)
    return hazard[:, 0] + (event_free[:, :-1] * hazard[:, 1:]).sum(axis=1)


def pseudo_values(outcome: Outcome, risks: Floats | None = None) -> Floats:
    """Return for each row the observed risk by the horizon, plus the row's influence on it.

    These are the pseudo-values of the infinitesimal jackknife, and their mean is the observed risk.
    All are NaN if follow-up ends before the horizon. The `risks` are as for `at_horizon`.
    """
    return _within_bins(_pseudo_values, outcome, risks)


def _within_bins(
    by_row: Callable[[Outcome, Censoring], Floats], outcome: Outcome, risks: Floats | None
) -> Floats:
    """Evaluate `by_row` in each bin of risk, with that bin's own curve of censoring."""
    bins = [np.arange(len(outcome))] if risks is None else _bins(outcome, risks.mean(axis=0))
    values = np.empty(len(outcome))
    for rows in bins:
        in_bin = outcome.take(rows)
        values[rows] = by_row(in_bin, Censoring.of(in_bin))
    return values


def _bins(outcome: Outcome, risks: Floats) -> list[Ints]:
    """Divide the rows by risk. A bin whose follow-up ends before the horizon joins a neighbour."""
    count = bin_count(len(risks))
    if count == 1:
        return [np.arange(len(risks))]
    risks = risks.round(9)  # Equal risks can differ by rounding.
    shares = np.arange(1, count) / count - 1e-9
    edges = np.quantile(risks, shares, method="inverted_cdf", weights=row_weights(outcome))
    bin_of_row = edges.searchsorted(risks)

    bins: list[Ints] = []
    waiting = np.empty(0, int)
    for index in np.unique(bin_of_row)[::-1]:
        waiting = np.append(waiting, np.flatnonzero(bin_of_row == index))
        if not _ends_early(outcome.take(waiting)):
            bins.append(waiting)
            waiting = waiting[:0]
    # Rows of the lowest risk may be left over. They join as many of the last bins as they need.
    while len(waiting) and bins and _ends_early(outcome.take(waiting)):
        waiting = np.append(waiting, bins.pop())
    return [*bins, waiting] if len(waiting) else bins


def _ends_early(outcome: Outcome) -> bool:
    """Tell whether follow-up ends in censoring before the horizon, so that no risk is defined."""
    time = np.asarray(outcome.time)
    last_statuses = outcome.values[time == time.max(), 0]
    return bool(time.max() < (outcome.horizon or 0) and CENSORED in last_statuses)


def _pseudo_values(outcome: Outcome, censoring: Censoring) -> Floats:
    inverse_probability = _censoring_weights(outcome, censoring)
    if not inverse_probability.any():
        return np.full(len(outcome), np.nan)
    moment, weights, followed = censoring.moment, censoring.weights, censoring.followed
    happened = _happened(outcome) * inverse_probability
    censored = outcome.values[:, 0] == CENSORED
    # The curve of censoring is itself estimated, which adds a term to each row's influence. A
    # censored row is credited with the risk of those who stayed, and all who could have been
    # censored then are charged that risk times the hazard of censoring.
    risk_after = _later(moment, weights * happened) / _later(moment, weights)
    charge = np.append(risk_after * (1 - followed[1:] / followed[:-1]), 0)
    credit = np.append(risk_after, 0) - charge
    return happened + censored * credit[moment] - (charge.cumsum() - charge)[moment]


def _censoring_weights(outcome: Outcome, censoring: Censoring) -> Floats:
    """Weigh a row 0 if its state at the horizon is unknown, or else 1 / the chance to know it."""
    if _ends_early(outcome):
        return np.zeros(len(outcome))
    moment = censoring.moment
    last = censoring.times.searchsorted(outcome.horizon or 0)
    unknown = (outcome.values[:, 0] == CENSORED) & (moment < last)
    return ~unknown / censoring.followed[np.minimum(moment, last)]


def _happened(outcome: Outcome) -> Floats:
    """Return 1 for each row whose event was seen by the horizon, and 0 for the others."""
    in_time = np.asarray(outcome.time) <= (outcome.horizon or 0)
    return 1.0 * (in_time & (outcome.values[:, 0] == EVENT))


def _later(moment: Ints, by_row: Floats) -> Floats:
    """Sum over the rows that outlast each time but the last."""
    return np.bincount(moment, by_row)[::-1].cumsum()[::-1][1:]
