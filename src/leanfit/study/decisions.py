"""Measure what a stored threshold does to each subgroup, and how far the subgroups differ."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import FEWEST_NAMED_ROWS, Dataset
from leanfit.families.catalogue import family_of
from leanfit.metrics.metric import row_weights
from leanfit.metrics.performance import Estimate
from leanfit.metrics.predicted import Predicted
from leanfit.model.display.card import card
from leanfit.model.fitted import Model
from leanfit.model.prediction.intervals import NORMAL_95
from leanfit.study.result import Result
from leanfit.study.scoring.subgroups import each_subgroup

# These are shares of all rows, of those with the event, and of those without it.
SHARES = ("flagged", "missed", "falsely_flagged")


@dataclass(frozen=True)
class Decisions:
    """What the threshold does in one subgroup, and how far that is from the reference group."""

    column: str
    level: str
    rows: int
    shares: Mapping[str, Estimate]  # It has those of `SHARES` that rest on enough rows.
    reference: str  # This is the column's largest subgroup.
    gaps: Mapping[str, Estimate]  # Each is a share less that of the reference.


def held_out_decisions(result: Result) -> tuple[Decisions, ...]:
    """Judge the recommended model, by the held-out predictions of the folds' models."""
    choice = result.recommended_choice
    if choice.model.threshold is None:
        return ()
    [cut] = risk_cuts(choice.model, np.array([choice.model.threshold]))
    return decisions_by_subgroup(result.tested, choice.predicted, cut)


def risk_cuts(model: Model, thresholds: Floats) -> Floats:
    """Return the held-out risk from which each threshold flags a row.

    A card has only a few risks. All thresholds between two of them flag the same totals, so they
    get one cut, midway between those risks.
    """
    if model.per_point is None or not model.variables:
        return thresholds
    risks = np.array([risk for _, risk in card(model).risks])
    cuts = np.array([0, *(risks[:-1] + risks[1:]) / 2, np.inf])
    return cuts[risks.searchsorted(thresholds)]


def decisions_by_subgroup(
    dataset: Dataset, predicted: Predicted, threshold: float | None
) -> tuple[Decisions, ...]:
    """Apply the threshold in each subgroup that has enough rows to be shown."""
    if threshold is None:
        return ()
    risks, groups = predicted.mean[:, 0], dataset.groups
    columns: dict[str, list[tuple[str, int, dict[str, Estimate]]]] = {}
    for column, level, rows in each_subgroup(dataset.subgroups):
        if len(rows) >= FEWEST_NAMED_ROWS:
            units = rows if groups is None else groups[rows]
            shares = _shares(dataset.outcome.take(rows), risks[:, rows], threshold, units)
            columns.setdefault(column, []).append((level, len(rows), shares))
    decisions = []
    for column, subgroups in columns.items():
        reference, _, of_reference = max(subgroups, key=lambda subgroup: subgroup[1])
        for level, size, shares in subgroups:
            compared = [name for name in shares if name in of_reference and level != reference]
            gaps = {name: _gap(shares[name], of_reference[name]) for name in compared}
            decisions.append(Decisions(column, level, size, shares, reference, gaps))
    return tuple(decisions)


def _shares(outcome: Outcome, risks: Floats, threshold: float, units: Ints) -> dict[str, Estimate]:
    """Estimate one subgroup's `SHARES`. It has its own censoring weights, as dropout may vary."""
    known = family_of(outcome).scoring.at_horizon(outcome, risks)
    flagged = (risks >= threshold).mean(axis=0)
    event, weights = known.values[:, 0], row_weights(known)
    parts: Sequence[tuple[Floats, Floats]] = (
        (flagged, row_weights(outcome)),
        (1 - flagged, weights * event),
        (flagged, weights * (1 - event)),
    )
    return {
        name: _share(marks, among, units)
        for name, (marks, among) in zip(SHARES, parts, strict=True)
        if np.count_nonzero(among) >= FEWEST_NAMED_ROWS
    }


def _share(marks: Floats, weights: Floats, units: Ints) -> Estimate:
    """Return a weighted share, with Wilson's interval at the effective number of rows.

    That number is Kish's, or smaller if the variance between the units shows a design effect.
    """
    weights = weights / weights.sum()
    share = float(np.clip(weights @ marks, 0, 1))
    variance = np.square(np.bincount(units, weights * (marks - share))).sum()
    rows = 1 / (weights @ weights)
    if variance > 1e-20:
        rows = min(rows, share * (1 - share) / variance)
    low, high = map(float, wilson(np.array(share), np.array(rows)))
    return Estimate(share, (min(max(low, 0), share), max(min(high, 1), share)))


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Return the ends of Wilson's (1927) 95% interval of a proportion."""
    z2_per_row = NORMAL_95**2 / rows
    centre = (share + z2_per_row / 2) / (1 + z2_per_row)
    margin = np.sqrt((z2_per_row * share * (1 - share)).clip(0) + z2_per_row**2 / 4) / (
        1 + z2_per_row
    )
    return centre - margin, centre + margin


def _gap(first: Estimate, second: Estimate) -> Estimate:
    """Join two shares' intervals by Newcombe's (1998) method 10."""
    assert first.interval and second.interval
    gap = first.mean - second.mean
    below = math.hypot(first.mean - first.interval[0], second.interval[1] - second.mean)
    above = math.hypot(first.interval[1] - first.mean, second.mean - second.interval[0])
    return Estimate(gap, (gap - below, gap + above))
