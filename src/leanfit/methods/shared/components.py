"""PCA and PLS share this regression on uncorrelated components."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.sizing import ladder
from leanfit.methods.shared.path import Candidate, Path, Plan, settings_of
from leanfit.methods.shared.refit import refit_terms, ridges_of
from leanfit.methods.shared.training import Training, assemble, designs, loss_of, spectrum
from leanfit.solver.problem import Solutions
from leanfit.solver.spectrum import Spectrum

# This limit holds where each number of components takes fits of its own. It is a judgement: with
# more components, a ridge does as well in less time.
_MOST_REFITTED = 86


@dataclass(frozen=True)
class Components:
    """These describe the leading components to readers.

    Their scores are `training.x @ weights.T`.
    """

    weights: Floats  # (count, terms)
    loadings: Floats  # (count, terms) each term's regression on the score; for PCA, the weights
    explained: Floats  # (count,) share of the terms' variance
    target_explained: Floats  # (count,) share of the target's variance; of several, the mean


def _short_of_memory(plan: Plan) -> bool:
    """Tell whether the scores, which an iterative fit needs, would copy a huge design."""
    terms, iterative = int(plan.starts[-1]), not loss_of(plan.family).least_squares
    return iterative and terms < plan.rows and plan.rows * terms > 10_000_000


def counts(plan: Plan, most: float = np.inf) -> Ints:
    """Return the numbers of components to try.

    A huge table stops at half its terms, and then has them all.
    """
    terms = int(plan.starts[-1])
    if not loss_of(plan.family).least_squares:
        most = min(most, _MOST_REFITTED)
    top = int(max(1, min(terms, plan.rows - 1, most)))
    if _short_of_memory(plan) and top > terms // 2:
        return np.append(ladder(terms // 2), terms)
    return ladder(top)


def candidates(method: str, plan: Plan, numbers: Ints) -> tuple[Candidate, ...]:
    loss, size = loss_of(plan.family), plan.sizing.total
    ridges = (None,) if loss.least_squares else ridges_of(plan)
    return tuple(Candidate(method, size, k, ridge) for k in numbers.tolist() for ridge in ridges)


def regress(
    training: Training, find: Callable[[Training, int], Floats], numbers: Ints, wanted: Ints | None
) -> Path:
    """Fit the `wanted` candidates, or all. `find` gives the directions of so many components."""
    if not training.loss.least_squares:
        needed, places = settings_of(wanted, len(numbers), len(ridges_of(training.plan)))
        return _refit(training, find, numbers[needed]).take(places)
    numbers = numbers if wanted is None else numbers[wanted]
    axes, directions = spectrum(training), find(training, numbers.max())
    slopes = axes.xy @ directions.T / (directions**2 @ axes.squares)
    slopes = (np.arange(len(directions)) < numbers[:, None, None]) * slopes
    coef = _in_terms(axes, slopes, directions)
    return assemble(training, coef, np.empty((len(numbers), 0)), np.zeros(len(numbers)))


def _in_terms(axes: Spectrum, slopes: Floats, directions: Floats) -> Floats:
    """Turn (fits, outputs, count) on the components into (fits, outputs, terms)."""
    fits, outputs, count = slopes.shape
    flat = slopes.reshape(fits * outputs, count)
    # A wide design is multiplied by whichever has fewer rows.
    coef = (
        flat @ axes.in_terms(directions) if count < len(flat) else axes.in_terms(flat @ directions)
    )
    return coef.reshape(fits, outputs, len(axes.xt))


def _refit(training: Training, find: Callable[[Training, int], Floats], numbers: Ints) -> Path:
    loss, axes, ridges = training.loss, spectrum(training), ridges_of(training.plan)
    penalty = np.array(ridges * len(numbers)) * (loss.l2_unit / training.rows)
    # All the components span the terms themselves, which need no copy.
    whole = _short_of_memory(training.plan) and numbers[-1] == training.terms
    numbers = numbers[:-1] if whole else numbers
    directions = find(training, numbers.max(initial=0))
    allowed = np.arange(len(directions)) < numbers[:, None]
    found = refit_terms(axes.design(directions, loss), allowed, ridges)
    found = found._replace(coef=_in_terms(axes, found.coef, directions))
    if whole:
        every = np.ones((1, training.terms), np.bool_)
        found = Solutions.joined(found, refit_terms(designs(training)[0], every, ridges))
    return assemble(training, found.coef, found.intercept, penalty, found.unconverged)


def describe(training: Training, directions: Floats) -> Components:
    """Describe these components, each signed so that its largest loading is positive."""
    axes = spectrum(training)
    squares = directions**2 @ axes.squares
    loadings = axes.in_terms(directions * axes.squares / squares[:, None])
    largest = np.array([row[np.abs(row).argmax()] for row in loadings])
    sign = np.sign(largest)[:, None]
    y_squares = (training.y_scaled**2).sum(axis=1, keepdims=True).clip(1e-300)
    return Components(
        sign * axes.in_terms(directions),
        sign * loadings,
        squares * (loadings**2).sum(axis=1) / axes.squares.sum(),
        ((axes.xy @ directions.T) ** 2 / squares / y_squares).mean(axis=0),
    )
