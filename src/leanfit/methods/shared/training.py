"""A `Training` is one fold's rows in the solver's form, with the work that methods share."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.design.encode import Encoded
from leanfit.families.family import Family
from leanfit.methods.shared.path import Path, Plan
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.losses.loss import Loss, Observed
from leanfit.solver.problem import Design, Penalties, Solutions
from leanfit.solver.sequence import solve
from leanfit.solver.spectrum import Spectrum

# Large fits stop at an error that is still a small part of any standard error. These numbers are
# judgements, which docs/solver.md gives under "Accuracy".
_LARGE_FIT = 200_000  # rows × terms × linear predictors
_LARGE_CLASSES_TOLERANCE = 1e-3  # Each further digit would cost many passes over the rows.
_LARGE_ROUGH_TOLERANCE = 1e-4

Value = TypeVar("Value")


def loss_of(family: Family) -> type[Loss]:
    return LOSSES[family.likelihood.loss]


def observed(outcome: Outcome, target: int = 0) -> Observed:
    """Return one target of the outcome, as the solver takes it."""
    y, classes = outcome.values[:, target], len(outcome.classes)
    return Observed(y, outcome.weights, outcome.offset, classes, outcome.time, outcome.horizon)


class Training:
    """The methods of one fold all fit these rows. A Training belongs to one thread.

    Parameters
    ----------
    x : array of shape (rows, terms)
        The design, best in column-major order. Each column is centred by its weighted mean. It is
        never changed.
    outcome, plan
        The outcome of those rows, and what is the same in every fold.
    encoded
        The encoder and the rows that gave `x`. Without them, no variable can bend.
    rough
        Whether the models will only be scored and not shipped, so that a large fit may stop sooner.

    Attributes
    ----------
    losses, loss
        The loss of each target, and that of the first.
    null_residual : array of shape (outputs, rows)
        The residuals of the fit with no terms, times √w, in the solver's units. There is an output
        for each target or class.
    xy : array of shape (outputs, terms)
        Minus the gradient of the loss at that fit.
    lightest_ridge
        The ridge nλ that only keeps a fit finite, where the outcome can be separated.
    """

    def __init__(
        self,
        x: Floats,
        outcome: Outcome,
        plan: Plan,
        encoded: Encoded | None = None,
        rough: bool = False,
    ) -> None:
        self.outcome, self.plan, self.encoded, self.rough = outcome, plan, encoded, rough
        self.xt = np.require(x.T, np.float64, ["C", "W"])
        self.x, self.y = self.xt.T, outcome.values
        self.terms, self.rows = self.xt.shape
        self.computed: dict[Callable[..., Any], Any] = {}  # `once_per_fold` fills this in.

        loss_class = loss_of(plan.family)
        self.losses = [loss_class(observed(outcome, target)) for target in range(self.y.shape[1])]
        self.loss = self.losses[0]
        self.lightest_ridge = self.loss.ridges[-1]
        if self.xt.size * self.loss.width > _LARGE_FIT:
            if self.loss.grouped:
                self.loss.tolerance = _LARGE_CLASSES_TOLERANCE
            elif rough and not self.loss.least_squares:
                self.loss.tolerance = _LARGE_ROUGH_TOLERANCE

        # The gradient of least squares has a factor √w, and that of any other loss a factor w.
        self.null_residual = -np.concatenate([loss.null_gradient() for loss in self.losses])
        if self.loss.sqrt_weights is not None and not self.loss.least_squares:
            self.null_residual /= self.loss.sqrt_weights
        self.xy = self.sqrt_weighted(self.null_residual) @ self.x

    def sqrt_weighted(self, by_row: Floats) -> Floats:
        """Multiply by √w along the last axis, so that plain sums of products are weighted ones."""
        return by_row if self.loss.sqrt_weights is None else by_row * self.loss.sqrt_weights


class Columns(NamedTuple):
    """Some terms, with their values in the fold's rows."""

    terms: Ints
    xt: Floats  # (terms, rows)


def all_columns(training: Training) -> Columns:
    return Columns(np.arange(training.terms), training.xt)


def columns_for(training: Training, used: Bools) -> Columns:
    """Return these terms alone if they are few. Otherwise return all, which takes no copy."""
    terms = np.flatnonzero(used)
    if 4 * len(terms) < len(used):
        return Columns(terms, training.xt[terms])
    return all_columns(training)


def once_per_fold(compute: Callable[[Training], Value]) -> Callable[[Training], Value]:
    """Store the function's value in the Training, so that every method can reuse it.

    `functools.cached_property` would lock all threads on Python 3.11.
    """

    @wraps(compute)
    def recall(training: Training) -> Value:
        if compute not in training.computed:
            training.computed[compute] = compute(training)
        return training.computed[compute]

    return recall


@once_per_fold
def sqrt_weighted_xt(training: Training) -> Floats:
    return training.sqrt_weighted(training.xt)


@once_per_fold
def gram(training: Training) -> Floats:
    """Return X'WX."""
    return sqrt_weighted_xt(training) @ sqrt_weighted_xt(training).T


@once_per_fold
def norms(training: Training) -> Floats:
    """Return each column's Euclidean norm, without the weights."""
    return np.sqrt(np.vecdot(training.xt, training.xt))


@once_per_fold
def designs(training: Training) -> tuple[Design, ...]:
    """Return the solver's problem for each target. Only least squares can have several."""
    if not training.loss.least_squares:
        return (training.loss.design(training.xt, norms(training), training.xy),)
    xt = sqrt_weighted_xt(training)
    products = gram(training) if training.terms <= training.rows else None
    norm = np.sqrt(np.vecdot(xt, xt) if products is None else products.diagonal())
    targets = zip(training.losses, training.xy[:, None], strict=True)
    return tuple(loss.design(xt, norm, xy, products) for loss, xy in targets)


def design_of(training: Training, columns: Columns) -> Design:
    """Return the solver's problem for the first target, on some of the fold's own terms."""
    whole, (terms, xt) = designs(training)[0], columns
    if len(terms) == training.terms:
        return whole
    xt = training.sqrt_weighted(xt) if training.loss.least_squares else xt
    products = None if whole.gram is None else whole.gram[np.ix_(terms, terms)]
    return whole._replace(
        xt=xt, norm=whole.norm[terms], xy=whole.xy.take(terms, axis=1), gram=products
    )


def solve_targets(by_target: Iterable[Design], penalties: Penalties) -> tuple[Floats, Floats, int]:
    """Return the coefficients of all targets, the intercepts, and how many fits did not converge.

    Several targets are fitted by least squares, which has no intercept in the solver.
    """
    runs = [solve(design, penalties) for design in by_target]
    coef = np.concatenate([run.coef for run in runs], axis=1)
    return coef, runs[0].intercept, sum(run.unconverged for run in runs)


@once_per_fold
def spectrum(training: Training) -> Spectrum:
    """Return the decomposition of the fold's design, which ridge, PCA and PLS share."""
    if training.terms > training.rows:
        return Spectrum.of_wide(sqrt_weighted_xt(training), training.null_residual)
    return Spectrum.of_gram(sqrt_weighted_xt(training), gram(training), training.xy)


def ridge_path(training: Training, n_lambda: Floats) -> Solutions:
    """Fit all the terms and targets at each ridge."""
    if training.loss.least_squares or training.terms > training.rows:
        return spectrum(training).ridge(training.loss, n_lambda)
    return solve(designs(training)[0], Penalties.of_ridge(n_lambda, training.terms))


def assemble(
    training: Training,
    coef: Floats,
    intercept: Floats,
    penalty: Floats,
    unconverged: int = 0,
    columns: Columns | None = None,
) -> Path:
    """Turn the solver's fits into a Path, in the outcome's own units and without unused terms.

    `coef` is (candidates, outputs, columns), and is overwritten. The `columns` are by default all
    the fold's own.
    """
    terms, xt = columns or all_columns(training)
    used = np.flatnonzero(coef.any(axis=(0, 1)))
    if len(training.losses) == 1:
        coef, intercept = training.loss.outputs(coef, intercept, xt)
    else:
        parts = [
            loss.outputs(coef[:, [k]], intercept, xt) for k, loss in enumerate(training.losses)
        ]
        coef, intercept = (np.concatenate(part, axis=1) for part in zip(*parts, strict=True))
    if len(used) < len(xt):
        coef = coef.take(used, axis=2)
    return Path(terms[used], np.ascontiguousarray(coef), intercept, penalty, unconverged)
