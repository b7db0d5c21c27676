"""A `Training` is one fold's rows in the solver's form, with the work that methods share."""

from collections.abc import Callable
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

# With a coefficient for each class, every digit costs passes over the rows. With so many cells
# times classes, fits stop at an error that is still a small part of any standard error. Both
# numbers are a judgement.
_LARGE, _ROUGH = 200_000, 1e-3
_ROUGH_IF_ASKED = 1e-4  # Other losses stop here, where a model will not be shipped.

Value = TypeVar("Value")


def loss_of(family: Family) -> type[Loss]:
    return LOSSES[family.likelihood.loss]


def observed(outcome: Outcome, target: int = 0) -> Observed:
    """Return the outcome as the solver takes it."""
    y, classes = outcome.values[:, target], len(outcome.classes)
    return Observed(y, outcome.weights, outcome.offset, classes, outcome.time, outcome.horizon)


class Training:
    """These are the rows of one fit.

    `x` is (rows, terms), column-major, each column centred by its weighted mean. It is not
    changed. A Training belongs to one thread.
    """

    def __init__(
        self,
        x: Floats,
        outcome: Outcome,
        plan: Plan,
        encoded: Encoded | None = None,
        rough: bool = False,
    ) -> None:
        self.encoded = encoded  # This is where x came from.
        self.rough = rough
        self.xt = np.require(x.T, np.float64, ["C", "W"])
        self.x, self.y, self.outcome, self.plan = self.xt.T, outcome.values, outcome, plan
        self.terms, self.rows = self.xt.shape
        self.memory: dict[Callable[..., Any], Any] = {}

        kind = loss_of(plan.family)
        self.losses = [kind(observed(outcome, target)) for target in range(self.y.shape[1])]
        self.loss = self.losses[0]
        if self.xt.size * self.loss.width > _LARGE:
            if self.loss.grouped:
                self.loss.tolerance = _ROUGH
            elif rough and not self.loss.least_squares:
                self.loss.tolerance = _ROUGH_IF_ASKED
        self.weights = None if outcome.weights is None else self.loss.weights  # Their mean is 1.

        # This is what no model explains, in the solver's units, by target or class.
        self.y_scaled = -np.concatenate([loss.null_gradient() for loss in self.losses])
        if self.loss.sqrt_weights is not None and not self.loss.least_squares:
            self.y_scaled /= self.loss.sqrt_weights
        self.xy = self.in_balance(self.y_scaled) @ self.x  # This is minus the gradient there.

    def in_balance(self, by_row: Floats) -> Floats:
        """Multiply by √w, so that plain sums of products are weighted ones.

        `y_scaled` has that factor already.
        """
        return by_row if self.loss.sqrt_weights is None else by_row * self.loss.sqrt_weights


class Columns(NamedTuple):
    terms: Ints
    xt: Floats  # (terms, rows)


def all_columns(training: Training) -> Columns:
    return Columns(np.arange(training.terms), training.xt)


def columns_for(training: Training, used: Bools) -> Columns:
    """Return these terms alone if they are few. Otherwise return all, which takes no copy."""
    terms = np.flatnonzero(used)
    return (
        Columns(terms, training.xt[terms]) if 4 * len(terms) < len(used) else all_columns(training)
    )


def shared(compute: Callable[[Training], Value]) -> Callable[[Training], Value]:
    """Compute once per Training. (`functools.cached_property` locks all threads on Python 3.11.)"""

    @wraps(compute)
    def recall(training: Training) -> Value:
        if compute not in training.memory:
            training.memory[compute] = compute(training)
        return training.memory[compute]

    return recall


@shared
def balanced(training: Training) -> Floats:
    return training.in_balance(training.xt)


@shared
def gram(training: Training) -> Floats:
    return balanced(training) @ balanced(training).T


@shared
def norms(training: Training) -> Floats:
    return np.sqrt(np.vecdot(training.xt, training.xt))


@shared
def designs(training: Training) -> tuple[Design, ...]:
    """Return the solver's problem for each target."""
    if not training.loss.least_squares:
        return (training.loss.design(training.xt, norms(training), training.xy),)
    xt = balanced(training)
    products = gram(training) if training.terms <= training.rows else None
    norm = np.sqrt(np.vecdot(xt, xt) if products is None else products.diagonal())
    targets = zip(training.losses, training.xy[:, None], strict=True)
    return tuple(loss.design(xt, norm, xy, products) for loss, xy in targets)


def design_of(training: Training, columns: Columns) -> Design:
    """Return the solver's problem for the first target, on some of the fold's own terms."""
    whole, (terms, xt) = designs(training)[0], columns
    if len(terms) == training.terms:
        return whole
    xt = training.in_balance(xt) if training.loss.least_squares else xt
    products = None if whole.gram is None else whole.gram[np.ix_(terms, terms)]
    return whole._replace(
        xt=xt, norm=whole.norm[terms], xy=whole.xy.take(terms, axis=1), gram=products
    )


@shared
def spectrum(training: Training) -> Spectrum:
    """Return the decomposition of the fold's design, which ridge, PCA and PLS share."""
    if training.terms > training.rows:
        return Spectrum.of_wide(balanced(training), training.y_scaled)
    return Spectrum.of_gram(balanced(training), gram(training), training.xy)


def ridge_path(training: Training, summed: Floats) -> Solutions:
    """Fit all the terms and targets, at the ridges nλ = `summed`."""
    if training.loss.least_squares or training.terms > training.rows:
        return spectrum(training).ridge(training.loss, summed)
    return solve(designs(training)[0], Penalties.of_ridge(summed, training.terms))


def assemble(
    training: Training,
    coef: Floats,
    intercept: Floats,
    penalty: Floats,
    unconverged: int = 0,
    columns: Columns | None = None,
) -> Path:
    """Make a Path from solutions on these columns, which by default are all the fold's own.

    `coef` is (candidates, width or targets, columns), and is overwritten.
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
