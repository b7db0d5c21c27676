"""A model of steps and levels becomes a card of whole points.

Each variable's rows fall into *bands* that contribute alike. Every band gets from 0 to a few
points, so that the points times one common unit come closest to the model, as its Hessian measures
it. The unit and the intercept are then fitted exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.blocks import Factor, Score
from leanfit.methods.shapes.evidence import NO_VARIABLE
from leanfit.methods.shapes.forward import AdditiveFit, ForwardSearch
from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.solver.jit import inner, kernel

# The search starts from each of these units. They are multiples of the unit at which the widest
# variable has the most points, and are a judgement.
_UNITS = np.geomspace(0.5, 1.5, 12)
# This ridge keeps a band of few rows near its fitted value. It is a judgement.
_BAND_RIDGE = 0.5


@dataclass(frozen=True)
class _Bands:
    """The bands of one item on the card. A number's steps come first, in rising order."""

    variable: int
    places: Ints  # of the item's terms, among the model's
    design: Floats  # (bands, places) those terms' values in each band
    member: Floats  # (bands, rows) 1 if the row is in the band, or else 0
    rises: Floats  # (bands,) the sign that the rise from the band before must have, or 0 for any


@dataclass
class CardMaker:
    """A maker turns the models of one search into cards, and collects the terms that those add."""

    search: ForwardSearch
    most_points: int  # for one item
    scores: dict[int, Score] = field(default_factory=dict)  # by term

    def card(self, model: AdditiveFit) -> AdditiveFit:
        """Turn each item into one term, its points, and give all those one coefficient."""
        if self.search.training.plan.is_confound(model.terms).all():
            return model
        xt = np.array([self.search.columns[term] for term in model.terms.tolist()])
        items = [self._bands(model, xt, places) for places in self._items(model)]
        by_item, unit = _points(model, items, self.most_points)
        terms = [
            self._add_term(model, xt, bands, points)
            for bands, points in zip(items, by_item, strict=True)
            if points.any()
        ]
        return self._fit_unit(model, xt, terms, unit)

    def _items(self, model: AdditiveFit) -> Iterator[Ints]:
        """Yield the places of each item's terms. An item is a variable, or one of its ticks."""
        constraints = self.search.training.plan.constraints
        for variable in dict.fromkeys(model.owner[model.owner != NO_VARIABLE].tolist()):
            places = np.flatnonzero(model.owner == variable)
            has_ticks = constraints and variable in constraints.ticks
            yield from places[:, None] if has_ticks else [places]

    def _bands(self, model: AdditiveFit, xt: Floats, places: Ints) -> _Bands:
        is_cut, is_on = model.terms[places] >= self.search.training.terms, xt[places] > 0
        # A row's key is the number of cuts below it, plus a larger number for each indicator that
        # is on. It has one indicator on, at most.
        key = np.where(is_cut, 1, (len(places) + 1) * np.arange(1, len(places) + 1)) @ is_on
        key[~xt[places].any(axis=0)] = -1  # A rare level has no band, and gets the others' mean.
        keys, first = np.unique(key, return_index=True)
        keys, first = keys[keys >= 0], first[keys >= 0]
        return _Bands(
            variable=int(model.owner[places[0]]),
            places=places,
            design=xt[places][:, first].T,
            member=1.0 * (keys[:, None] == key),
            rises=np.sign(model.sign[places].sum()) * ((keys > 0) & (keys <= is_cut.sum())),
        )

    def _add_term(self, model: AdditiveFit, xt: Floats, bands: _Bands, points: Floats) -> int:
        """Write an item's points as a function of its terms, and return that as a new term."""
        search, with_ones = self.search, np.column_stack([bands.design, np.ones(len(points))])
        solution = np.linalg.lstsq(with_ones, points, 1e-10)[0]
        weights, constant = solution[:-1], float(solution[-1])
        factor = Factor(bands.variable, model.terms[bands.places], weights, -constant)
        values = Score.rounded(factor.weights @ xt[bands.places] - factor.offset)
        mean = float(values @ search.training.loss.weights) / len(values)
        term = search.first_free_term + len(self.scores)
        self.scores[term], search.columns[term] = Score(factor, mean), values - mean
        return term

    def _fit_unit(
        self, model: AdditiveFit, xt: Floats, terms: list[int], unit: float
    ) -> AdditiveFit:
        """Fit the total of these terms beside the confounds, starting from this `unit`."""
        training = self.search.training
        is_confound = training.plan.is_confound(model.terms)
        confounds, confound_ridge = xt[is_confound], model.ridge[is_confound]
        total = sum((self.search.columns[term] for term in terms), np.zeros(training.rows))
        # This ridge gives the card the same penalty as the model that it comes from.
        ridge = float((model.ridge * ~is_confound) @ model.coef[0] ** 2) / max(unit, 1e-9) ** 2
        start = np.append(model.coef[0, is_confound], unit)[None], model.intercept
        columns = np.vstack([confounds, total])
        fit = fit_ridge(training, columns, np.append(confound_ridge, ridge), start)
        if not fit.coef[0, -1] > 0:  # More points must mean more risk, or the card is empty.
            terms, fit = [], fit_ridge(training, confounds, confound_ridge)
        ones, first = np.ones(len(terms)), len(confounds)
        return replace(
            model,
            terms=np.array([*model.terms[is_confound], *terms], np.int64),
            coef=np.append(fit.coef[0, :first], fit.coef[0, first:].sum() * ones)[None],
            intercept=fit.intercept,
            converged=fit.converged,
            ridge=np.append(confound_ridge, ones * ridge / max(len(terms), 1)),
            sign=np.append(np.zeros(first), ones),
            group=np.append(np.arange(1, first + 1), np.zeros(len(terms), np.int64)),
        )


def _points(model: AdditiveFit, items: list[_Bands], most: int) -> tuple[list[Floats], float]:
    """Return the points of each item's bands, and their unit."""
    member = np.concatenate([bands.member for bands in items])
    fitted = np.concatenate([bands.design @ model.coef[0, bands.places] for bands in items])
    weighted = member * model.curvature
    totals = weighted.sum(axis=1)
    # This is the Hessian in the bands' values, with the intercept free.
    hessian = weighted @ member.T - np.outer(totals, totals / model.curvature.sum())
    starts = np.cumsum([0, *(len(bands.design) for bands in items)])
    for first, end in pairwise(starts):
        hessian[first:end, first:end] += _BAND_RIDGE * (np.eye(end - first) - 1 / (end - first))
    rises = np.concatenate([bands.rises for bands in items])
    points, unit = _best_points(hessian, fitted, starts, rises, most, _UNITS)
    return np.split(points, starts[1:-1]), unit


@inner
def _ascend(
    hessian: Floats, h_fitted: Floats, rises: Floats, most: int, points: Floats, h_points: Floats
) -> tuple[float, float]:
    """Make the best change of one band by one point, until none raises (p' H fitted)² / p' H p.

    Return that ratio, and the best unit. `h_fitted` is H fitted, and `h_points` is scratch for Hp.
    """
    count, cross, squares = len(points), 0.0, 0.0
    for b in range(count):
        h_points[b] = 0.0
        for other in range(count):
            h_points[b] += hessian[b, other] * points[other]
        cross += points[b] * h_fitted[b]
        squares += points[b] * h_points[b]
    explained = cross * cross / squares if cross > 0 and squares > 1e-6 else 0.0
    while True:
        band, change = -1, 0.0
        for b in range(count):
            for step in (-1.0, 1.0):
                moved = points[b] + step
                turns = b > 0 and rises[b] * (moved - points[b - 1]) < 0
                turns |= b + 1 < count and rises[b + 1] * (points[b + 1] - moved) < 0
                new_cross = cross + step * h_fitted[b]
                new_squares = squares + 2 * step * h_points[b] + hessian[b, b]
                allowed = 0 <= moved <= most and not turns and new_cross > 0 and new_squares > 1e-6
                if allowed and new_cross * new_cross / new_squares > explained * (1 + 1e-9):
                    band, change, explained = b, step, new_cross * new_cross / new_squares
        if band < 0:
            return explained, cross / squares
        cross += change * h_fitted[band]
        squares += 2 * change * h_points[band] + hessian[band, band]
        points[band] += change
        for b in range(count):
            h_points[b] += change * hessian[band, b]


@inner
def _extremes(values: Floats) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, high


@kernel
def _best_points(
    hessian: Floats, fitted: Floats, starts: Ints, rises: Floats, most: int, units: Floats
) -> tuple[Floats, float]:
    """Find whole points p and their unit u with a low (up − fitted)' H (up − fitted).

    With u at its best, that is to raise (p' H fitted)² / p' H p. A local search does so, from the
    rounding of `fitted` at each of the `units`. Item i has the bands starts[i]:starts[i + 1], of
    which the lowest ends with 0 points.
    """
    count, widest = len(fitted), 0.0
    lowest, span, h_fitted = np.empty(count), np.empty(count), np.zeros(count)
    for item in range(len(starts) - 1):
        low, high = _extremes(fitted[starts[item] : starts[item + 1]])
        for b in range(starts[item], starts[item + 1]):
            lowest[b], span[b], widest = low, high - low, max(widest, high - low)
    for b in range(count):
        for other in range(count):
            h_fitted[b] += hessian[b, other] * fitted[other]

    best, most_explained, best_unit = np.zeros(count), 0.0, 0.0
    points, scratch = np.empty(count), np.empty(count)
    for multiple in units:
        unit = multiple * widest / most + 1e-300
        for b in range(count):  # Start each item in the middle of the range, to move either way.
            points[b] = (fitted[b] - lowest[b]) / unit + (most - span[b] / unit) // 2
            points[b] = min(max((points[b] + 0.5) // 1, 0.0), most)
        explained, unit = _ascend(hessian, h_fitted, rises, most, points, scratch)
        if explained > most_explained * (1 + 1e-9):
            most_explained, best_unit = explained, unit
            for b in range(count):
                best[b] = points[b]
    for item in range(len(starts) - 1):
        low, _ = _extremes(best[starts[item] : starts[item + 1]])
        for b in range(starts[item], starts[item + 1]):
            best[b] -= low
    return best, best_unit
