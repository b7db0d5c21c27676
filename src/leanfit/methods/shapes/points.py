"""A model of steps and levels becomes a card of whole points."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.blocks import Factor, Score
from leanfit.methods.shapes.search import NOBODY
from leanfit.methods.shapes.walk import Fitted, Walk
from leanfit.methods.shared.small import fit_small
from leanfit.solver.jit import kernel

# The search starts from these sizes of a point, as shares of the widest variable's range over the
# most points. They are a judgement.
UNITS = np.geomspace(0.5, 1.5, 12)
# This ridge keeps a band of few rows near its fitted value. It is a judgement.
_ANCHOR = 0.5


@dataclass(frozen=True)
class Bands:
    """These group a variable's rows by what they contribute: its steps in order, then others."""

    variable: int
    own: Ints  # These are its places among the model's terms.
    design: Floats  # (bands, own)
    member: Floats  # (bands, rows) 0 or 1
    rises: Floats  # A band's rise from the one before must have this sign, unless it is 0.


@dataclass
class Cards:
    walk: Walk
    most: int
    scores: dict[int, Score] = field(default_factory=dict)  # by term

    def of(self, model: Fitted) -> Fitted:
        """Turn each variable into one term, its points, and give all those one coefficient."""
        walk, training = self.walk, self.walk.training
        is_confound = training.plan.is_confound(model.terms)
        if is_confound.all():
            return model
        xt = np.array([walk.columns[term] for term in model.terms.tolist()])
        bands = [self._bands(model, xt, own) for own in self._items(model)]
        member = np.concatenate([one.member for one in bands])
        fitted = np.concatenate([one.design @ model.coef[0, one.own] for one in bands])
        weighted = member * model.curvature
        totals = weighted.sum(axis=1)
        hessian = weighted @ member.T - np.outer(totals, totals / model.curvature.sum())
        starts = np.cumsum([0, *(len(one.design) for one in bands)])
        for first, end in pairwise(starts):
            hessian[first:end, first:end] += _ANCHOR * (np.eye(end - first) - 1 / (end - first))
        rises = np.concatenate([one.rises for one in bands])
        points, unit = _search(hessian, fitted, starts, rises, self.most, UNITS)

        by_variable = zip(bands, np.split(points, starts[1:-1]), strict=True)
        terms = [self._score(model, xt, one, own) for one, own in by_variable if own.any()]
        total = sum((walk.columns[term] for term in terms), np.zeros(training.rows))
        # This ridge shrinks the card as far as the model that it comes from.
        ridge = float((model.ridge * ~is_confound) @ model.coef[0] ** 2) / max(unit, 1e-9) ** 2
        confounds, light = xt[is_confound], model.ridge[is_confound]
        start = np.append(model.coef[0, is_confound], unit)[None], model.intercept
        fit = fit_small(training, np.vstack([confounds, total]), np.append(light, ridge), start)
        if not fit.coef[0, -1] > 0:
            terms, fit = [], fit_small(training, confounds, light)
        ones, free = np.ones(len(terms)), len(light)
        return replace(
            model,
            terms=np.array([*model.terms[is_confound], *terms], np.int64),
            coef=np.append(fit.coef[0, :free], fit.coef[0, free:].sum() * ones)[None],
            intercept=fit.intercept,
            converged=fit.converged,
            ridge=np.append(light, ones * ridge / max(len(terms), 1)),
            sign=np.append(np.zeros(free), ones),
            group=np.append(np.arange(1, free + 1), np.zeros(len(terms), np.int64)),
        )

    def _items(self, model: Fitted) -> Iterator[Ints]:
        """Yield the terms of each item of the card: a variable, or one of its several ticks."""
        constraints = self.walk.training.plan.constraints
        for variable in dict.fromkeys(model.owner[model.owner != NOBODY].tolist()):
            own = np.flatnonzero(model.owner == variable)
            yield from own[:, None] if constraints and variable in constraints.ticks else [own]

    def _bands(self, model: Fitted, xt: Floats, own: Ints) -> Bands:
        variable = int(model.owner[own[0]])
        is_cut, is_on = model.terms[own] >= self.walk.training.terms, xt[own] > 0
        # A row's step is the number of cuts below it. It has one indicator on, at most.
        key = np.where(is_cut, 1, (len(own) + 1) * np.arange(1, len(own) + 1)) @ is_on
        key[~xt[own].any(axis=0)] = -1  # A rare level takes the others' average.
        keys, first = np.unique(key, return_index=True)
        keys, first = keys[keys >= 0], first[keys >= 0]
        rises = np.sign(model.sign[own].sum()) * ((keys > 0) & (keys <= is_cut.sum()))
        return Bands(variable, own, xt[own][:, first].T, 1.0 * (keys[:, None] == key), rises)

    def _score(self, model: Fitted, xt: Floats, bands: Bands, points: Floats) -> int:
        walk, with_ones = self.walk, np.column_stack([bands.design, np.ones(len(points))])
        solution = np.linalg.lstsq(with_ones, points, 1e-10)[0]
        factor = Factor(bands.variable, model.terms[bands.own], solution[:-1], -float(solution[-1]))
        values = Score.rounded(factor.weights @ xt[bands.own] - factor.offset)
        mean = float(values @ walk.training.loss.weights) / len(values)
        term = walk.first_free_term + len(self.scores)
        self.scores[term], walk.columns[term] = Score(factor, mean), values - mean
        return term


@kernel
def _search(
    hessian: Floats, fitted: Floats, starts: Ints, rises: Floats, most: int, units: Floats
) -> tuple[Floats, float]:
    """Find the points p and their unit u with the least (up − fitted)' H (up − fitted).

    From a rounding at each unit, the best change of one band by one point is made until none helps.
    With u at its best, that is to raise (p' H fitted)² / p' H p.
    """
    count, widest = len(fitted), 0.0
    lowest, span, pull = np.empty(count), np.empty(count), np.zeros(count)
    for variable in range(len(starts) - 1):
        low, high = np.inf, -np.inf
        for b in range(starts[variable], starts[variable + 1]):
            low, high = min(low, fitted[b]), max(high, fitted[b])
        for b in range(starts[variable], starts[variable + 1]):
            lowest[b], span[b], widest = low, high - low, max(widest, high - low)
    for b in range(count):
        for other in range(count):
            pull[b] += hessian[b, other] * fitted[other]

    best, best_fit, best_unit = np.zeros(count), 0.0, 0.0
    points, pushed = np.empty(count), np.empty(count)
    for share in units:
        unit = share * widest / most + 1e-300
        for b in range(count):  # Start in the middle of the range, to move either way.
            points[b] = (fitted[b] - lowest[b]) / unit + (most - span[b] / unit) // 2
            points[b] = min(max((points[b] + 0.5) // 1, 0.0), most)
        along = length = 0.0
        for b in range(count):
            pushed[b] = 0.0
            for other in range(count):
                pushed[b] += hessian[b, other] * points[other]
            along += points[b] * pull[b]
            length += points[b] * pushed[b]
        fit = along * along / length if along > 0 and length > 1e-6 else 0.0
        while True:
            band, change = -1, 0.0
            for b in range(count):
                for step in (-1.0, 1.0):
                    moved = points[b] + step
                    turns = b > 0 and rises[b] * (moved - points[b - 1]) < 0
                    turns |= b + 1 < count and rises[b + 1] * (points[b + 1] - moved) < 0
                    top, bottom = (
                        along + step * pull[b],
                        length + 2 * step * pushed[b] + hessian[b, b],
                    )
                    allowed = 0 <= moved <= most and not turns and top > 0 and bottom > 1e-6
                    if allowed and top * top / bottom > fit * (1 + 1e-9):
                        band, change, fit = b, step, top * top / bottom
            if band < 0:
                break
            along += change * pull[band]
            length += 2 * change * pushed[band] + hessian[band, band]
            points[band] += change
            for b in range(count):
                pushed[b] += change * hessian[band, b]
        if fit > best_fit * (1 + 1e-9):
            best_fit, best_unit = fit, along / length
            for b in range(count):
                best[b] = points[b]
    for variable in range(len(starts) - 1):
        low = np.inf
        for b in range(starts[variable], starts[variable + 1]):
            low = min(low, best[b])
        for b in range(starts[variable], starts[variable + 1]):
            best[b] -= low
    return best, best_unit
