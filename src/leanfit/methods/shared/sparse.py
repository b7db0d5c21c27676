"""The lasso, the elastic net and the relaxed lasso share these paths, and their points by size.

A path stops once it has outgrown the largest size, or is well past its best. The multiples that say
how far past are judgements, which docs/solver.md lists under "Where paths stop".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.methods.shared.limits import (
    SMALL,
    all_but_separated,
    allowances,
    budget,
    left_out_loss,
    most_spent,
)
from leanfit.methods.shared.marginal import pulls
from leanfit.methods.shared.path import Path
from leanfit.methods.shared.refit import lightest, variables_of
from leanfit.methods.shared.training import (
    Training,
    all_columns,
    assemble,
    columns_for,
    design_of,
    designs,
    shared,
)
from leanfit.solver.problem import Penalties, Solutions
from leanfit.solver.sequence import FitSequence, lambda_max

# These shares of λmax fall to a thousandth, in steps of 6%. Both numbers are a judgement.
FRACTIONS = np.geomspace(1, 1e-3, 118)
_STRIDE = 6  # The penalty falls by 30% in so many points, over which the loss hardly moves.


@dataclass(frozen=True)
class Weights:
    """These multiply each term's penalties.

    A kept term has neither penalty, since shrinking it would let others in at λmax. It has only a
    light ridge, so that its fit stays finite.
    """

    l1: Floats  # This is the variable's cost over the mean, or 0 if it is kept.
    l2: Floats  # This is 1, or 0 if the variable is kept.
    ridge: Floats  # This is 0, unless the variable is kept.


@dataclass(frozen=True)
class Points:
    """These are the fits that a path reached before it stopped."""

    found: Solutions
    lambdas: Floats  # They are in the units of y.
    best: int | None = None  # The path stopped gaining here, unless a size cut it short.


@shared
def weights(training: Training) -> Weights:
    l1 = training.plan.relative_costs
    return Weights(l1, np.sign(l1), lightest(training) * (l1 == 0))


@shared
def entry(training: Training) -> float:
    """Return the lasso's nλ at which the first variable enters, for the scaled y."""
    weight = weights(training)
    return lambda_max(designs(training)[0], weight.l1, weight.ridge)


@shared
def _horizons(training: Training) -> Floats:
    """Return how far along the path each size looks, since variables leave as well as enter."""
    return 1.25 * allowances(training.plan) + 4 * training.plan.typical_cost


def _sequence(training: Training, summed: Floats, l1_ratio: float, limit: float) -> FitSequence:
    weight, l1, l2 = weights(training), summed * l1_ratio, summed * (1 - l1_ratio)
    penalties = Penalties.of_path(l1, l2, weight.l1, weight.l2, weight.ridge)
    return FitSequence(designs(training)[0], penalties, budget(training.plan, limit))


def _lambdas(training: Training, summed: Floats) -> Floats:
    return summed * training.loss.l1_unit / training.rows


def lasso_at(training: Training, summed: Floats) -> Points:
    """Fit the lasso at every one of the penalties nλ = `summed`."""
    return Points(_sequence(training, summed, 1.0, np.inf).advance(), _lambdas(training, summed))


@shared
def lasso_points(training: Training) -> Points:
    """Follow the lasso until it outgrows the largest size, or is large and well past its best."""
    summed = entry(training) * FRACTIONS
    sequence = _sequence(training, summed, 1.0, most_spent(training.plan, _horizons(training)))
    terms, losses = SMALL + _kept_terms(training), dict[int, float]()
    while True:
        found = sequence.advance(terms=terms)
        last = len(found.cost) - 1
        if sequence.finished:
            return Points(
                found, _lambdas(training, summed), last if last + 1 == len(summed) else None
            )
        used = _used(found)
        new = sorted({*range(0, last, 3), last} - set(losses))
        losses.update(zip(new, _left_out_losses(training, found.take(np.array(new))), strict=True))
        best = min(sorted(losses), key=losses.__getitem__)
        past = used[last] > 1.5 * used[best] + 10 and last > best + 3
        if past and not all_but_separated(training, losses[best], losses[0]):
            return Points(found, _lambdas(training, summed), best)
        terms = int(1.25 * used[last])


@shared
def order_of_entry(training: Training) -> Ints:
    """Rank the variables as the lasso takes them, and then the others by their strength alone."""
    coef, starts = lasso_points(training).found.coef, training.plan.starts[:-1]
    points_in = np.maximum.reduceat(np.count_nonzero(coef.any(axis=1), axis=0), starts)
    return np.lexsort((-pulls(training), -points_in))


def _left_out_losses(training: Training, found: Solutions) -> Iterator[float]:
    """Estimate each fit's loss on left-out rows.

    A lasso's degrees of freedom are its terms (Zou, Hastie and Tibshirani 2007).
    """
    columns = columns_for(training, np.any(found.coef, axis=(0, 1)))
    xt, coefs = design_of(training, columns).xt, found.coef.take(columns.terms, 2)
    for coef, intercept, used in zip(coefs, found.intercept, _used(found), strict=True):
        linear = coef @ xt
        yield left_out_loss(training, linear, intercept, training.loss.at(linear, intercept), used)


def _used(found: Solutions) -> Ints:
    """Count the terms of each fit."""
    return np.count_nonzero(found.coef.any(axis=1), axis=1)


def _kept_terms(training: Training) -> int:
    return int(np.count_nonzero(weights(training).l1 == 0))


@dataclass(frozen=True)
class Reach:
    """This says how large a model is worth fitting, beyond the kept variables."""

    cost: float
    terms: int


@shared
def _lassos_best(training: Training) -> Reach | None:
    """Return the size of the lasso's best point, if it has one."""
    points = lasso_points(training)
    found, best = points.found, points.best
    return None if best is None else Reach(float(found.cost[best]), int(_used(found)[best]))


@shared
def reach(training: Training) -> Reach:
    """Return the reach of refitted models.

    They shrink less than the lasso, so their best is smaller.
    """
    plan, widths = training.plan, np.diff(training.plan.starts)
    cost, limit = (SMALL / 2 + 1e-9) * plan.typical_cost, most_spent(plan, allowances(plan))
    # A variable enters with all its terms, of which the lasso may need few.
    widest = int(widths.max(initial=0))
    terms = max(2 * SMALL, training.rows // 20)
    small = limit <= cost and (widest == 1 or training.terms <= terms + widest)
    if small or training.terms <= SMALL or (best := _lassos_best(training)) is None:
        return Reach(limit, training.terms)
    cost = max(cost, 1.3 * best.cost)
    return Reach(min(cost, limit), max(terms, 3 * best.terms) + widest)


def crowded(training: Training) -> float:
    """Return the terms past which a refit overfits, so that only its heaviest ridge could win."""
    if training.loss.least_squares or training.terms <= SMALL:  # Then all ridges cost little.
        return np.inf
    best = _lassos_best(training)
    return np.inf if best is None else max(SMALL + _kept_terms(training), 2 * best.terms)


def within_reach(training: Training, chosen: Bools) -> Bools:
    """Give each size that is out of reach the last set of variables that was not."""
    plan, limit = training.plan, reach(training)
    if limit.terms == training.terms and limit.cost >= most_spent(plan, allowances(plan)):
        return chosen
    new = chosen & ~plan.keep
    fits = (new @ plan.prices <= limit.cost) & (new @ np.diff(plan.starts) <= limit.terms)
    fits[:1] = True
    return chosen[np.maximum.accumulate(fits * np.arange(len(fits)))]


def elastic_points(training: Training, fractions: Floats, l1_ratio: float) -> Points:
    """Follow the elastic net until it outgrows the largest size, or by far the lasso's best."""
    summed, terms = entry(training) / l1_ratio * fractions, training.terms
    if terms > SMALL and (best := _lassos_best(training)) is not None:
        beyond = (2.75 - 1.25 * l1_ratio) * best.terms  # It keeps more terms than the lasso.
        terms = max(SMALL + _kept_terms(training), int(beyond))
    sequence = _sequence(training, summed, l1_ratio, most_spent(training.plan, _horizons(training)))
    return Points(sequence.advance(terms=terms), _lambdas(training, summed))


def by_size(training: Training, points: Points) -> Ints:
    """Return, for each size, the least penalised point that is no larger."""
    if training.plan.sizing.blocks:
        return _by_blocks(training, points.found)
    cost = points.found.cost
    in_sight = np.maximum.accumulate(cost) <= _horizons(training)[:, None]
    fits = in_sight & (cost <= allowances(training.plan)[:, None])
    return (fits * np.arange(len(cost))).max(axis=1)


@shared
def lasso_by_size(training: Training) -> Ints:
    return by_size(training, lasso_points(training))


def _by_blocks(training: Training, found: Solutions) -> Ints:
    """For each size, return the point that it affords with the least `left_out_loss`.

    The members of a block that is bought cost nothing, so the size does not set the penalty.
    """
    plan, points = training.plan, np.arange(len(found.cost))
    cost = plan.beyond_kept.size(variables_of(plan, np.any(found.coef, axis=1)))
    fits = cost <= allowances(plan)[:, None]
    tried = np.union1d(points[::_STRIDE], np.flatnonzero(np.diff(cost, append=np.inf) > 0))
    losses = list(_left_out_losses(training, found.take(tried)))
    return tried[np.where(fits[:, tried], losses, np.inf).argmin(axis=1)]


def path_of(training: Training, *parts: tuple[Points, Ints | slice]) -> Path:
    """Make one Path from the given points of one or more sequences."""
    columns = all_columns(training)
    if training.terms > SMALL:
        used = [points.found.coef.any(axis=(0, 1)) for points, _ in parts]
        columns = columns_for(training, np.any(used, axis=0))
    return assemble(
        training,
        np.concatenate([points.found.coef.take(columns.terms, 2)[rows] for points, rows in parts]),
        np.concatenate([points.found.intercept[rows] for points, rows in parts]),
        np.concatenate([points.lambdas[rows] for points, rows in parts]),
        sum(points.found.unconverged for points, _ in parts),
        columns,
    )
