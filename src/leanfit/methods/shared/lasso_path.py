"""The paths of the lasso and the elastic net, and the fit on them that each size gets.

A path stops once it has outgrown the largest size, or is well past its best fit. The multiples that
say how far past are judgements, which docs/solver.md lists under "Where paths stop".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shared.limits import (
    SMALL_MODEL_TERMS,
    allowances,
    budget,
    left_out_loss,
    nearly_separated,
    solver_limit,
)
from leanfit.methods.shared.marginal import largest_gradients
from leanfit.methods.shared.path import Path
from leanfit.methods.shared.training import (
    Training,
    all_columns,
    assemble,
    columns_for,
    design_of,
    designs,
    once_per_fold,
)
from leanfit.solver.problem import Penalties, Solutions
from leanfit.solver.sequence import FitSequence, lambda_max

# These shares of λmax fall to a thousandth, in steps of 6%. Both numbers are a judgement.
FRACTIONS = np.geomspace(1, 1e-3, 118)
_STRIDE = 6  # The penalty falls by 30% in so many fits, over which the loss hardly moves.


@dataclass(frozen=True)
class L1Path:
    """The fits that a path reached before it stopped."""

    fits: Solutions
    lambdas: Floats  # in the units of y
    best: int | None = None  # the fit at which it stopped gaining, unless a size cut it short

    def terms(self, fit: int) -> int:
        """Count the terms of one fit."""
        return int(np.count_nonzero(self.fits.coef[fit].any(axis=0)))


@once_per_fold
def _penalty_factors(training: Training) -> tuple[Floats, Floats, Floats]:
    """Return each term's `l1_weight`, `l2_weight` and `ridge`, as `Penalties` takes them.

    The L1 penalty is proportional to a variable's cost. A kept term has neither penalty, since
    shrinking it would let others in at λmax. It has only a light ridge, to stay finite.
    """
    l1 = training.plan.relative_costs
    return l1, np.sign(l1), training.lightest_ridge * (l1 == 0)


@once_per_fold
def n_lambda_max(training: Training) -> float:
    """Return the lasso's nλ at which the first variable enters, in the solver's units."""
    l1, _, ridge = _penalty_factors(training)
    return lambda_max(designs(training)[0], l1, ridge)


def small_model_terms(training: Training) -> int:
    """Return the terms up to which every model is fitted, those of kept variables included."""
    return SMALL_MODEL_TERMS + int(np.count_nonzero(training.plan.relative_costs == 0))


@once_per_fold
def _look_ahead(training: Training) -> Floats:
    """Return, for each size, the cost up to which the path is searched for its fit.

    Variables leave as well as enter, so a path can outgrow a size and come back. The margin is a
    judgement.
    """
    return 1.25 * allowances(training.plan) + 4 * training.plan.typical_cost


def _sequence(training: Training, n_lambda: Floats, l1_ratio: float, limit: float) -> FitSequence:
    l1, l2 = n_lambda * l1_ratio, n_lambda * (1 - l1_ratio)
    penalties = Penalties.of_path(l1, l2, *_penalty_factors(training))
    return FitSequence(designs(training)[0], penalties, budget(training.plan, limit))


def _lambdas(training: Training, n_lambda: Floats) -> Floats:
    return n_lambda * training.loss.l1_unit / training.rows


def _count_terms(fits: Solutions) -> Ints:
    return np.count_nonzero(fits.coef.any(axis=1), axis=1)


def lasso_at(training: Training, n_lambda: Floats) -> L1Path:
    """Fit the lasso at every one of these penalties, however large its models grow."""
    fits = _sequence(training, n_lambda, 1.0, np.inf).advance()
    return L1Path(fits, _lambdas(training, n_lambda))


@once_per_fold
def lasso(training: Training) -> L1Path:
    """Follow the lasso until it outgrows the largest size, or is large and well past its best.

    Once it is large, it pauses each time that it has grown by a quarter, to estimate the loss of
    every third fit on left-out rows.
    """
    n_lambda = n_lambda_max(training) * FRACTIONS
    lambdas = _lambdas(training, n_lambda)
    limit = solver_limit(training.plan, _look_ahead(training))
    sequence = _sequence(training, n_lambda, 1.0, limit)
    pause_at = small_model_terms(training)
    losses: dict[int, float] = {}  # by fit
    while True:
        fits = sequence.advance(terms=pause_at)
        last = len(fits.cost) - 1
        if sequence.finished:
            return L1Path(fits, lambdas, last if last + 1 == len(n_lambda) else None)
        terms = _count_terms(fits)
        new = sorted({*range(0, last, 3), last} - set(losses))
        losses.update(zip(new, _left_out_losses(training, fits.take(np.array(new))), strict=True))
        best = min(sorted(losses), key=losses.__getitem__)
        well_past = terms[last] > 1.5 * terms[best] + 10 and last > best + 3
        if well_past and not nearly_separated(training, losses[best], losses[0]):
            return L1Path(fits, lambdas, best)
        pause_at = int(1.25 * terms[last])


def elastic_net(training: Training, fractions: Floats, l1_ratio: float) -> L1Path:
    """Follow the elastic net until it outgrows the largest size, or by far the lasso's best."""
    n_lambda, terms = n_lambda_max(training) / l1_ratio * fractions, training.terms
    if terms > SMALL_MODEL_TERMS and (best := lasso(training).best) is not None:
        # The nearer it is to a ridge, the more terms its own best fit has.
        beyond = (2.75 - 1.25 * l1_ratio) * lasso(training).terms(best)
        terms = max(small_model_terms(training), int(beyond))
    limit = solver_limit(training.plan, _look_ahead(training))
    fits = _sequence(training, n_lambda, l1_ratio, limit).advance(terms=terms)
    return L1Path(fits, _lambdas(training, n_lambda))


@once_per_fold
def order_of_entry(training: Training) -> Ints:
    """Rank the variables by how long the lasso has them, and then by their strength alone."""
    coef, starts = lasso(training).fits.coef, training.plan.starts[:-1]
    fits_with_it = np.maximum.reduceat(np.count_nonzero(coef.any(axis=1), axis=0), starts)
    return np.lexsort((-largest_gradients(training), -fits_with_it))


def _left_out_losses(training: Training, fits: Solutions) -> Iterator[float]:
    """Estimate each fit's loss on left-out rows.

    A lasso's degrees of freedom are its terms (Zou, Hastie and Tibshirani 2007).
    """
    columns = columns_for(training, np.any(fits.coef, axis=(0, 1)))
    xt, coefs = design_of(training, columns).xt, fits.coef.take(columns.terms, 2)
    for coef, intercept, terms in zip(coefs, fits.intercept, _count_terms(fits), strict=True):
        linear = coef @ xt
        yield left_out_loss(training, linear, intercept, training.loss.at(linear, intercept), terms)


def by_size(training: Training, path: L1Path) -> Ints:
    """Return, for each size, the index of the least penalised fit that is no larger."""
    if training.plan.sizing.blocks:
        return _by_size_with_blocks(training, path.fits)
    cost = path.fits.cost
    searched = np.maximum.accumulate(cost) <= _look_ahead(training)[:, None]
    affordable = searched & (cost <= allowances(training.plan)[:, None])
    return (affordable * np.arange(len(cost))).max(axis=1)


@once_per_fold
def lasso_by_size(training: Training) -> Ints:
    return by_size(training, lasso(training))


def _by_size_with_blocks(training: Training, fits: Solutions) -> Ints:
    """Return, for each size, the fit that it affords with the least `left_out_loss`.

    Once a block is paid for, its other members cost nothing. So the size does not set the penalty,
    and the least penalised fit would be overfitted.
    """
    plan = training.plan
    cost = plan.beyond_kept.size(plan.variables_of(np.any(fits.coef, axis=1)))
    affordable = cost <= allowances(plan)[:, None]
    before_a_rise = np.flatnonzero(np.diff(cost, append=np.inf) > 0)
    tried = np.union1d(np.arange(0, len(cost), _STRIDE), before_a_rise)
    losses = list(_left_out_losses(training, fits.take(tried)))
    return tried[np.where(affordable[:, tried], losses, np.inf).argmin(axis=1)]


def path_of(training: Training, *parts: tuple[L1Path, Ints | slice]) -> Path:
    """Make one Path from the given fits of one or more paths."""
    columns = all_columns(training)
    if training.terms > SMALL_MODEL_TERMS:
        used = [path.fits.coef.any(axis=(0, 1)) for path, _ in parts]
        columns = columns_for(training, np.any(used, axis=0))
    return assemble(
        training,
        np.concatenate([path.fits.coef.take(columns.terms, 2)[taken] for path, taken in parts]),
        np.concatenate([path.fits.intercept[taken] for path, taken in parts]),
        np.concatenate([path.lambdas[taken] for path, taken in parts]),
        sum(path.fits.unconverged for path, _ in parts),
        columns,
    )
